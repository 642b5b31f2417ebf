"""Check by simulation that an estimator's intervals cover the truth as often as they claim."""

import math
from collections.abc import Iterable
from typing import Any

from ratecheck.checks.counting import CountingStudy
from ratecheck.checks.coverage_study import SequentialCoverage, record_interval
from ratecheck.checks.options import sample_sizes
from ratecheck.checks.replay import replay_line
from ratecheck.checks.studies import Folder, carry_out, effective_seed
from ratecheck.engine.estimator import Estimator
from ratecheck.inference.coverage import CoverageTest
from ratecheck.problems.arguments import EXAMPLES, Request
from ratecheck.protocol import Scenario
from ratecheck.reports.coverage import CoverageVerdict, conclude
from ratecheck.validation import flag, number_between


def check_coverage(
    estimator: Any,
    target: Any,
    models: Any = None,
    *,
    level: float = 0.95,
    n: int | Iterable[int] = 2000,
    seed: int = 0,
    sharp: bool = False,
    max_width: float = 3,
    examples: int = EXAMPLES,
    shrink: bool = True,
    name: str | None = None,
    seconds: float | None = None,
    n_jobs: int | None = None,
    checkpoint: Folder | None = None,
    progress: bool | None = None,
) -> CoverageVerdict:
    """Judge by simulation whether the estimator's intervals cover the truth on every model.

    At the level 95%, a coverage of 94% agrees, 93% is not refuted, and 90% is.

    Parameters
    ----------
    estimator : as for `check_rate`, but returns (low, high) or a result with that `.interval`
    target : "E[g(m)]", "P(m > t)", "sigma^2" or "m(x0)"; or problems whose truth is a number
    models : a strategy (by default `models()`), a `Model`, or a list of them
    level : the coverage that the intervals claim
    n : the sample size, or a list of sizes at each of which they must cover
    sharp : also refute intervals that cover too often
    max_width : intervals more than this many times as wide as needed are inconclusive
    seed, examples, shrink, name, seconds, n_jobs, checkpoint, progress : as in `check_rate`

    Examples
    --------
    >>> from ratecheck import Model
    >>> def normal_interval(X, y):
    ...     margin = 1.96 * y.std() / len(y) ** 0.5
    ...     return y.mean() - margin, y.mean() + margin
    >>> check_coverage(normal_interval, "E[m]", Model("1 + x")).outcome
    'agrees'
    """
    subject, seed = Estimator(estimator, name), effective_seed(seed)
    test = CoverageTest(number_between("level", level, 0.5, 0.999), flag("sharp", sharp))
    sizes, shrink = sample_sizes(n), flag("shrink", shrink)
    max_width = number_between("max_width", max_width, 1, math.inf)
    options = {
        "level": test.level,
        "n": sizes if len(sizes) > 1 else sizes[0],
        "sharp": test.sharp,
        "max_width": max_width,
        "seed": seed,
    }

    def start(scenario: Scenario, n: int) -> SequentialCoverage:
        return SequentialCoverage(subject, scenario, n, seed, test, record_interval)

    def report(parts: list[SequentialCoverage], cut_short: str | None) -> CoverageVerdict:
        found, lead = tuple(part.result() for part in parts), parts[0]
        outcome, reason, advice = conclude(found, test, max_width, cut_short)
        replay = replay_line(check_coverage, subject, lead.scenario.code(), options)
        return CoverageVerdict(
            outcome, subject.name, lead.scenario.target, replay, reason, advice, found, test.level
        )

    scenarios = Request(target, models).scenarios(seed, examples)
    study = CountingStudy(subject, scenarios, sizes, start, report, shrink)
    return carry_out(study, seconds, n_jobs, checkpoint, progress)


def assert_coverage(
    estimator: Any, target: Any, models: Any = None, **options: Any
) -> CoverageVerdict:
    """Do as `check_coverage`, but raise AssertionError with the explanation unless it agrees."""
    __tracebackhide__ = True
    return check_coverage(estimator, target, models, **options).require()
