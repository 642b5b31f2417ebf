"""Check by simulation that an estimator's intervals cover the truth as often as they claim."""

import math
from collections.abc import Iterable
from typing import Any

from ratecheck.checks.counting import CountingStudy
from ratecheck.checks.coverage_study import SequentialCoverage, record_interval
from ratecheck.checks.options import sample_sizes
from ratecheck.checks.replay import replay_line
from ratecheck.checks.studies import Folder, carry_out, effective_seed, start_budget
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
    estimator : callable
        As for `check_rate`, but it returns (low, high), or a result with that `.interval`.
    target, models
        As for `check_rate`. The truth must be one number.
    level : float
        The coverage that the intervals claim, from 0.5 to 0.999.
    n : int or list of int
        The sample size, or several at each of which the intervals must cover.
    sharp : bool
        Also refute intervals that cover too often. At the level 95%, a coverage of 96% then agrees,
        97% is not refuted, and 98.5% is.
    max_width : float
        Intervals more than this many times as wide as needed, on the median model, are
        inconclusive. The width needed is what is left once each end is moved inwards until it
        misses as often as the level allows.
    seed, examples, shrink, name, seconds, n_jobs, checkpoint, progress
        As in `check_rate`.

    Returns
    -------
    CoverageVerdict
        The outcome, with the coverage on each model and size.

    Notes
    -----
    At the level 95%, each model is sampled, the most doubtful first, until one of these happens.

    1. The misses are 500 times likelier under a coverage of 94% than of 90%: the model agrees.
    2. They are 1,000 times likelier under 90% than under 93%, and so again on fresh seeds: the
       claim is refuted.
    3. About 6,300 replications have shown neither: the model is inconclusive.

    The check agrees if every model does and no replication failed, by raising, giving NaN, or
    giving its ends in the wrong order. By Ville's inequality, a model with a coverage of 93% or
    more is refuted at most once in a million checks, and one with 90% or less agrees at most once
    in 500. At other levels the three coverages keep their odds of a miss relative to the claim: at
    99% they are 98.8%, 98.6% and 97.9%.

    Sampling stops when the evidence is in, so the coverage shown for one model leans a little
    towards its outcome. The bias shown is that of the intervals' midpoints.

    References
    ----------
    A. Ramdas, P. Grünwald, V. Vovk and G. Shafer (2023). Game-theoretic statistics and safe
    anytime-valid inference. Statistical Science 38(4), 576-601.

    Examples
    --------
    >>> from ratecheck import Model
    >>> def normal_interval(X, y):
    ...     margin = 1.96 * y.std() / len(y) ** 0.5
    ...     return y.mean() - margin, y.mean() + margin
    >>> check_coverage(normal_interval, "E[m]", Model("1 + x")).outcome
    'agrees'
    """
    budget = start_budget(seconds)
    method, seed = Estimator(estimator, name), effective_seed(seed)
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
        return SequentialCoverage(method, scenario, n, seed, test, record_interval)

    def report(parts: list[SequentialCoverage], cut_short: str | None) -> CoverageVerdict:
        found, lead = tuple(part.result() for part in parts), parts[0]
        outcome, reason, advice = conclude(found, test, max_width, cut_short)
        replay = replay_line(check_coverage, method, lead.scenario.code(), options)
        return CoverageVerdict(
            outcome, method.name, lead.scenario.target, replay, reason, advice, found, test.level
        )

    scenarios = Request(target, models).scenarios(seed, examples)
    study = CountingStudy(method, scenarios, sizes, start, report, shrink)
    return carry_out(study, scenarios, budget, n_jobs, checkpoint, progress)


def assert_coverage(
    estimator: Any, target: Any, models: Any = None, **options: Any
) -> CoverageVerdict:
    """Do as `check_coverage`, but fail a test unless it agrees.

    Parameters
    ----------
    estimator, target, models, **options
        As in `check_coverage`.

    Returns
    -------
    CoverageVerdict
        One that agrees.

    Raises
    ------
    AssertionError
        With the explanation, if it is refuted or inconclusive.

    Examples
    --------
    >>> from ratecheck import Problem
    >>> normal = Problem(lambda n, rng: rng.normal(size=n), truth=0)
    >>> verdict = assert_coverage(lambda x: (x.mean() - 0.196, x.mean() + 0.196), normal, n=100)
    """
    __tracebackhide__ = True
    return check_coverage(estimator, target, models, **options).require()
