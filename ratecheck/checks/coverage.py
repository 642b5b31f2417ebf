"""Check by simulation that an estimator's intervals cover the truth as often as they claim."""

import math
from functools import partial
from typing import Any

from ratecheck import journal
from ratecheck.checks.replay import replay_line
from ratecheck.checks.sources import EXAMPLES, effective_seed, gather
from ratecheck.modelling.adaptation import adapt
from ratecheck.modelling.model import Model
from ratecheck.modelling.targets import Target
from ratecheck.reports.coverage import CoverageVerdict
from ratecheck.simulation.batches import global_generators_kept
from ratecheck.simulation.intervals import Intervals
from ratecheck.simulation.subjects import Subject
from ratecheck.validation import flag, number_between, whole_number
from ratecheck.verdicts.coverage import CoverageTest, Tally
from ratecheck.verdicts.coverage_study import CoverageInquiry, conclude, pursue, urgency

_MOST_ROWS = 10**7


def check_coverage(
    estimator: Any,
    target: str,
    models: Any = None,
    *,
    level: float = 0.95,
    n: int = 2000,
    seed: int = 0,
    sharp: bool = False,
    max_width: float = 3,
    examples: int = EXAMPLES,
) -> CoverageVerdict:
    """Judge by simulation whether the estimator's intervals cover the truth on every model.

    At the level 95%, a coverage of 94% agrees, 93% is not refuted, and 90% is.

    Parameters
    ----------
    estimator : as for `check_rate`, but returns (low, high) or a result with that `.interval`
    target : "E[g(m)]", "P(m > t)", "sigma^2" or "m(x0)"
    models : a strategy (by default `models()`), a `Model`, or a list of them
    level : the coverage that the intervals claim
    n : the sample size
    seed : the same seed gives the same numbers
    sharp : also refute intervals that cover too often
    max_width : intervals more than this many times as wide as needed are inconclusive
    examples : how many models to take from a strategy

    Examples
    --------
    >>> def normal_interval(X, y):
    ...     margin = 1.96 * y.std() / len(y) ** 0.5
    ...     return y.mean() - margin, y.mean() + margin
    >>> check_coverage(normal_interval, "E[m]", Model("1 + x")).outcome
    'agrees'
    """
    goal, seed = Target.read(target), effective_seed(seed)
    test = CoverageTest(number_between("level", level, 0.5, 0.999), flag("sharp", sharp))
    n = whole_number("n", n, least=2, most=_MOST_ROWS)
    max_width = number_between("max_width", max_width, 1, math.inf)
    if goal.is_curve:
        raise ValueError(f"an interval covers a number, not {target!r}; check 'm(x0)' instead")
    subject, inquiries = Subject(estimator, goal), []
    for source in gather(models, seed, examples):
        if not isinstance(source, Model):
            raise TypeError(f"coverage is judged at one n, on fixed models; got {source!r}")
        inquiries.append(
            CoverageInquiry(partial(Intervals, subject, adapt(source, goal), n, seed), test)
        )
    with global_generators_kept():
        pursue(inquiries)

    found = sorted((inquiry.result() for inquiry in inquiries if inquiry.attempts), key=urgency)
    pooled = sum((each.tally for each in found), Tally(0, 0, 0))
    outcome, reason, advice = conclude(found, pooled, test, max_width)
    options = {"level": test.level, "n": n, "sharp": test.sharp, "max_width": max_width}
    verdict = CoverageVerdict(
        outcome,
        reason,
        advice,
        found[0].tally if outcome == "refuted" else pooled,
        tuple(found),
        subject.name,
        goal.text,
        test.level,
        n,
        replay_line(check_coverage, subject, found[0].model, options | {"seed": seed}),
    )
    journal.publish(verdict)
    return verdict


def assert_coverage(
    estimator: Any, target: str, models: Any = None, **options: Any
) -> CoverageVerdict:
    """Do as `check_coverage`, but raise AssertionError with the explanation unless it agrees."""
    __tracebackhide__ = True
    verdict = check_coverage(estimator, target, models, **options)
    if not verdict:
        raise AssertionError(verdict.explain())
    return verdict
