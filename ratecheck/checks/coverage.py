"""Check by simulation that an estimator's intervals cover the truth as often as they claim."""

import math
from collections.abc import Callable
from functools import partial
from statistics import median
from typing import Any

from ratecheck import journal
from ratecheck.checks.sources import EXAMPLES, effective_seed, gather
from ratecheck.modelling.adaptation import adapt
from ratecheck.modelling.model import Model
from ratecheck.modelling.targets import Target
from ratecheck.reports.coverage import CoverageVerdict, ModelCoverage
from ratecheck.simulation.batches import global_generators_kept
from ratecheck.simulation.intervals import Intervals
from ratecheck.simulation.subjects import Subject
from ratecheck.validation import number_between, whole_number
from ratecheck.verdicts.coverage import TOO_HIGH, TOO_LOW, CoverageTest, Tally, width_ratio
from ratecheck.verdicts.findings import Outcome

_STEP, _LOOKS = 32, 16  # a look at a model follows 32 more replications, or a sixteenth more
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
    test = CoverageTest(number_between("level", level, 0.5, 0.999), bool(sharp))
    n = whole_number("n", n, least=2, most=_MOST_ROWS)
    max_width = number_between("max_width", max_width, 1, math.inf)
    if goal.is_curve:
        raise ValueError(f"an interval covers a number, not {target!r}; check 'm(x0)' instead")
    subject, inquiries = Subject(estimator, goal), []
    for source in gather(models, seed, examples):
        if not isinstance(source, Model):
            raise TypeError(f"coverage is judged at one n, on fixed models; got {source!r}")
        inquiries.append(_Inquiry(partial(Intervals, subject, adapt(source, goal), n, seed), test))
    with global_generators_kept():
        _pursue(inquiries)

    found = sorted((inquiry.result() for inquiry in inquiries if inquiry.attempts), key=_urgency)
    pooled = sum((each.tally for each in found), Tally(0, 0, 0))
    outcome, reason, advice = _conclude(found, pooled, test, max_width)
    options = {"level": test.level, "n": n, "sharp": test.sharp, "max_width": max_width}
    defaults = check_coverage.__kwdefaults__ or {}
    arguments = [subject.name, repr(goal.text), f"rc.{found[0].model!r}"]
    arguments += [f"{key}={value!r}" for key, value in options.items() if value != defaults[key]]
    replay = f"rc.check_coverage({', '.join(arguments)}, seed={seed})"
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
        replay.replace("max_width=inf", "max_width=float('inf')"),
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


class _Inquiry:
    """One model, sampled until it is decided. A refutation starts again on fresh seeds."""

    def __init__(self, stream: Callable[[int], Intervals], test: CoverageTest) -> None:
        self._stream, self._test = stream, test
        self._runs = [stream(0)]
        self.tally = Tally(0, 0, 0)
        self.outcome: Outcome | None = None

    @property
    def attempts(self) -> int:
        return sum(run.attempts for run in self._runs)

    @property
    def lowest_coverage(self) -> float:
        """The least that is plausible; 0 while a refutation waits to be confirmed."""
        return self.tally.interval[0] if len(self._runs) == 1 else 0

    @property
    def may_be_bad(self) -> bool:
        return self.lowest_coverage < self._test.coverage_at(TOO_LOW.bad)

    def advance(self) -> None:
        run = self._runs[-1]
        run.extend(max(_STEP, run.attempts // _LOOKS))
        self.tally = Tally.of(*run.against_truth())
        self.outcome = self._test.decide(self.tally)
        if self.outcome == "refuted" and len(self._runs) == 1:
            self._runs.append(self._stream(1))
            self.outcome = None
            self.advance()
        elif self.outcome is None:
            mostly_fails = 2 * run.failures.total() > run.attempts
            if mostly_fails or run.attempts >= self._test.most_replications:
                self.outcome = "inconclusive"

    def result(self) -> ModelCoverage:
        last, (first, *others) = self._runs[-1], [run.failures for run in self._runs]
        failures = sum(others, first)
        outcome = self.outcome or "inconclusive"
        if failures and outcome == "agrees":
            outcome = "inconclusive"
        ratio = width_ratio(last.against_truth()[0], self._test.level)
        return ModelCoverage(last.model, outcome, self.tally, ratio, self.attempts, failures)


def _pursue(inquiries: list[_Inquiry]) -> None:
    """Sample the model that may cover least, until one is refuted or all that matter are decided.

    Once one is inconclusive the check cannot agree, so only those that look refutable go on.
    """
    while not any(inquiry.outcome == "refuted" for inquiry in inquiries):
        waiting = [inquiry for inquiry in inquiries if inquiry.outcome is None]
        if any(inquiry.outcome == "inconclusive" for inquiry in inquiries):
            waiting = [inquiry for inquiry in waiting if inquiry.may_be_bad]
        if not waiting:
            return
        min(waiting, key=lambda inquiry: inquiry.lowest_coverage).advance()


def _urgency(each: ModelCoverage) -> tuple[bool, bool, bool, float]:
    return (
        each.outcome != "refuted",
        not each.failures,
        each.outcome == "agrees",
        each.tally.interval[1],
    )


def _conclude(
    found: list[ModelCoverage], pooled: Tally, test: CoverageTest, max_width: float
) -> tuple[Outcome, str, str]:
    """Return the outcome, its reason, and what to make of it."""
    lead = found[0]
    if lead.outcome == "refuted":
        if (lead.tally.coverage or 0) > test.level:
            return "refuted", "the intervals cover too often", "the standard error is too large"
        below, above = lead.tally.below, lead.tally.above
        is_lopsided = min(below, above) < max(below, above) / 3
        advice = "the misses are lopsided, as from a bias" if is_lopsided else "they are too narrow"
        return "refuted", "the intervals cover too rarely", advice
    if lead.failures:
        return "inconclusive", "some replications failed", "mend those, and check again"
    bad = test.coverage_at(TOO_LOW.bad)
    if lead.outcome == "inconclusive":
        advice = "a larger n would show whether it comes closer to the level"
        return "inconclusive", "the coverage is too near the limit of what is tolerated", advice
    seen = f"would have seen a coverage of {bad:.1%} on any one model"
    if pooled.interval[0] < test.coverage_at(TOO_HIGH.good):
        return "agrees", "the intervals cover as claimed", seen
    ratio = median(each.width_ratio for each in found)
    width = f"{ratio:.2g} times as wide as needed" if ratio < 1e3 else "far wider than needed"
    if ratio > max_width:
        advice = "if that is intended, pass max_width=float('inf'); sharp=True refutes them"
        return "inconclusive", f"the intervals cover, but are {width}", advice
    return "agrees", f"the intervals cover, but are conservative: {width}", seen
