"""Check by simulation that a test rejects a true null no more often than its level allows."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ratecheck.arrays import Array
from ratecheck.checks.counting import CountingStudy, SequentialCount
from ratecheck.checks.options import sample_sizes
from ratecheck.checks.replay import replay_line
from ratecheck.checks.studies import Folder, carry_out, effective_seed, start_budget
from ratecheck.engine.batches import Failure
from ratecheck.engine.estimator import Estimator
from ratecheck.inference.coverage import TESTS, CoverageTest, Tally
from ratecheck.problems.arguments import EXAMPLES, Request
from ratecheck.protocol import BadEstimator, Experiment, Sample, Scenario, numbers_in
from ratecheck.reports.size import USUAL_LEVELS, ModelSize, SizeVerdict, conclude
from ratecheck.validation import flag, number_between

_ROUNDING = 1e-9  # relative; a p-value of 1 - 0.95 is one of 0.05


def check_size(
    test: Any,
    problem: Any,
    models: Any = None,
    *,
    alpha: float = 0.05,
    n: int | Iterable[int] = 2000,
    seed: int = 0,
    sharp: bool = False,
    examples: int = EXAMPLES,
    shrink: bool = True,
    name: str | None = None,
    seconds: float | None = None,
    n_jobs: int | None = None,
    checkpoint: Folder | None = None,
    progress: bool | None = None,
) -> SizeVerdict:
    """Judge by simulation whether a test rejects a true null too often.

    At the level 5%, a size of 5.5% agrees, 6.25% is not refuted, and 8% is.

    Parameters
    ----------
    test : callable
        It is called as an estimator is, and returns a p-value or a result with a `.pvalue`.
    problem, models
        A `Problem` on whose samples the null is true, or a list or a strategy of them. It needs no
        truth. Or a target and its models, as for `check_rate`.
    alpha : float
        The test rejects where its p-value is at most this; from 0.001 to 0.5.
    n : int or list of int
        The sample size, or several at each of which the level must hold.
    sharp : bool
        Also refute a test that rejects too rarely, as a conservative or discrete one does. At the
        level 5%, a size of 4.5% then agrees, 4% is not refuted, and 3% is.
    seed, examples, shrink, name, seconds, n_jobs, checkpoint, progress
        As in `check_rate`.

    Returns
    -------
    SizeVerdict
        The outcome at `alpha`, with the rejection rates at 1%, 5% and 10%.

    Notes
    -----
    The procedure is that of `check_coverage`, with a rejection as a miss. A p-value that is NaN or
    outside [0, 1] is a failed replication, and makes a pass inconclusive.

    References
    ----------
    A. Ramdas, P. Grünwald, V. Vovk and G. Shafer (2023). Game-theoretic statistics and safe
    anytime-valid inference. Statistical Science 38(4), 576-601.

    Examples
    --------
    >>> from math import erfc
    >>> from ratecheck import Problem
    >>> def z_test(x):
    ...     return erfc(abs(x.mean()) / x.std(ddof=1) * (len(x) / 2) ** 0.5)
    >>> null = Problem(lambda n, rng: rng.normal(size=n))
    >>> [check_size(z_test, null, n=n).outcome for n in (5, 500)]
    ['refuted', 'agrees']
    """
    budget = start_budget(seconds)
    method, seed = Estimator(test, name), effective_seed(seed)
    alpha, sizes = number_between("alpha", alpha, 0.001, 0.5), sample_sizes(n)
    claim = CoverageTest(1 - alpha, flag("sharp", sharp), TESTS)
    options = {
        "alpha": alpha,
        "n": sizes if len(sizes) > 1 else sizes[0],
        "sharp": claim.sharp,
        "seed": seed,
    }

    def start(scenario: Scenario, n: int) -> SequentialSize:
        return SequentialSize(method, scenario, n, seed, claim, record_p_value)

    def report(parts: list[SequentialSize], cut_short: str | None) -> SizeVerdict:
        found, lead = tuple(part.result(alpha) for part in parts), parts[0].scenario
        replay = replay_line(check_size, method, lead.code(), options)
        outcome, reason, advice = conclude(found, claim, cut_short)
        return SizeVerdict(outcome, method.name, lead.target, replay, reason, advice, found)

    scenarios = Request(problem, models).scenarios(seed, examples)
    study = CountingStudy(method, scenarios, sizes, start, report, flag("shrink", shrink))
    return carry_out(study, scenarios, budget, n_jobs, checkpoint, progress)


def assert_size(test: Any, problem: Any, models: Any = None, **options: Any) -> SizeVerdict:
    """Do as `check_size`, but fail a test unless it agrees.

    Parameters
    ----------
    test, problem, models, **options
        As in `check_size`.

    Returns
    -------
    SizeVerdict
        One that agrees.

    Raises
    ------
    AssertionError
        With the explanation, if it is refuted or inconclusive.

    Examples
    --------
    >>> from ratecheck import Problem
    >>> null = Problem(lambda n, rng: rng.random(n))
    >>> verdict = assert_size(lambda x: x.max() ** len(x), null, n=10)
    """
    __tracebackhide__ = True
    return check_size(test, problem, models, **options).require()


def record_p_value(experiment: Experiment, result: Any, sample: Sample) -> float:
    given = getattr(result, "pvalue", result)
    values = numbers_in(given)
    if values is None or values.size != 1 or np.asarray(given).dtype == bool:
        raise BadEstimator(
            f"returned {result!r:.80}; it must return one p-value, or a result with that as "
            "its .pvalue"
        )
    if not 0 <= (p := values.item()) <= 1 + _ROUNDING:
        raise Failure("the p-value is not a number from 0 to 1")
    return p


def rejections(p_values: Array, alpha: float) -> Array:
    """Return 1 where the test rejects and 0 where it does not; NaN stays."""
    return np.heaviside(alpha * (1 + _ROUNDING) - p_values, 1)


class SequentialSize(SequentialCount):
    def count(self) -> Tally:
        return self._tally_at(1 - self.test.level)

    def result(self, alpha: float) -> ModelSize:
        tallies = {level: self._tally_at(level) for level in sorted({*USUAL_LEVELS, alpha})}
        return ModelSize(
            self.scenario.source,
            str(self.scenario),
            self.n,
            self.outcome,
            self.replications,
            self.failures,
            alpha,
            tallies,
        )

    def _tally_at(self, alpha: float) -> Tally:
        rejected = rejections(self.stream.results.values, alpha)
        return Tally(int(np.sum(rejected == 1)), 0, int(np.isfinite(rejected).sum()))
