"""Check an estimator's rate of convergence by simulation."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from ratecheck.checks.procedure import shrinking
from ratecheck.checks.procedure.experiments import Experiment
from ratecheck.checks.procedure.inquiry import Inquiry
from ratecheck.checks.procedure.study import conclude, pursue
from ratecheck.checks.replay import replay_line
from ratecheck.checks.studies import Folder, Study, carry_out, effective_seed
from ratecheck.engine.estimator import Estimator
from ratecheck.engine.runners import Runner
from ratecheck.inference.trends import GAP, Criterion
from ratecheck.problems.arguments import EXAMPLES, Request
from ratecheck.problems.rates import rate_text
from ratecheck.protocol import Limits, Scenario
from ratecheck.reports.verdict import Verdict
from ratecheck.validation import flag


def check_rate(
    estimator: Any,
    target: Any,
    models: Any = None,
    *,
    rate: Any = None,
    sharp: bool = False,
    seed: int = 0,
    max_n: float | None = None,
    min_n: float | None = None,
    gap: float = GAP,
    loss: str | float = "mae",
    examples: int = EXAMPLES,
    sampler: str = "auto",
    shrink: bool = True,
    name: str | None = None,
    seconds: float | None = None,
    n_jobs: int | None = None,
    checkpoint: Folder | None = None,
    progress: bool | None = None,
) -> Verdict:
    """Judge by simulation whether the estimator's error falls as theory says.

    Parameters
    ----------
    estimator : a function of X and y, a scikit-learn regressor, or a function that returns one
    target : "E[g(m)]", "P(m > t)", "sigma^2", "m(x0)", "L2", "sup" or another that the manual
        lists, or a function of the model; or, in place of both target and models, a `Problem`,
        a list of them or a strategy of them
    models : a strategy (by default `models()`), a `Model`, a list of them, or `worst_case()`
    rate : a formula in n, in place of the rate that theory derives
    sharp : also refute an error that falls faster
    seed : the same seed gives the same numbers
    max_n, min_n : bounds on the sample size
    gap : the shortfall in the exponent that must not pass; 0.05 is thorough
    loss : "mae", "rmse", "median", or a quantile of |error| such as 0.9
    examples : how many models to take from a strategy
    sampler : "local" draws only the rows nearest x0, "full" whole samples; "auto" finds out
    shrink : after a refutation on a generated model, look for a simpler one
    name : what the verdict calls the estimator; by default, its own name or source
    n_jobs : how many of joblib's workers to use, -1 for all; the numbers stay the same
    checkpoint : a folder in which to keep finished work, from which a rerun resumes
    progress : whether to show the time left; by default, only on a terminal

    After Ctrl-C, `last_verdict()` returns what had been found.

    Examples
    --------
    >>> from ratecheck import Model
    >>> check_rate(lambda X, y: y.mean(), "E[m]", Model("1 + x"), max_n=4096).outcome
    'agrees'
    """
    seed, rate = effective_seed(seed), rate_text(rate)
    criterion, limits = Criterion.read(gap, sharp, loss), Limits.read(min_n, max_n)
    options = {"rate": rate, "sharp": sharp, "seed": seed, "gap": gap, "loss": loss}
    options |= {"max_n": limits.max_n, "min_n": limits.min_n, "sampler": sampler}
    scenarios = Request(target, models, sampler=sampler).scenarios(seed, examples)
    study = RateStudy(
        Estimator(estimator, name), scenarios, criterion, limits, flag("shrink", shrink), options
    )
    return carry_out(study, seconds, n_jobs, checkpoint, progress)


def assert_rate(estimator: Any, target: Any, models: Any = None, **options: Any) -> Verdict:
    """Do as `check_rate`, but raise AssertionError with the explanation unless it agrees."""
    __tracebackhide__ = True
    return check_rate(estimator, target, models, **options).require()


@dataclass
class RateStudy(Study[Verdict]):
    estimator: Estimator
    scenarios: list[Scenario]
    criterion: Criterion
    limits: Limits
    shrink: bool
    options: dict[str, Any]
    inquiries: list[Inquiry] = field(default_factory=list)

    def run(self, runner: Runner) -> None:
        def start(scenario: Scenario) -> Inquiry:
            ladder = scenario.ladder(self.options["rate"], self.limits, self.estimator.asked)
            return Inquiry(
                Experiment(self.estimator, ladder, self.options["seed"], runner), self.criterion
            )

        self.inquiries += map(start, self.scenarios)
        pursue(self.inquiries)
        for index, inquiry in enumerate(self.inquiries):
            if self.shrink and inquiry.is_refuted:
                self.inquiries[index] = shrinking.shrink(inquiry, start)

    def result(self, cut_short: str | None = None) -> Verdict | None:
        outcome, found = conclude(self.inquiries)
        if not found:
            return None
        ladder, findings = found[0][0].experiment.ladder, [finding for _, finding in found]
        scenario = ladder.scenario
        if outcome == "refuted":
            findings[0] = replace(
                findings[0], advice=scenario.advice(self.estimator.given, self.estimator.asked)
            )
        elif cut_short:
            outcome, findings[0] = (
                "inconclusive",
                findings[0].withheld(cut_short, "running it to the end"),
            )
        return Verdict(
            outcome,
            tuple(findings),
            self.estimator.name,
            scenario.target,
            self.criterion.sharp,
            self.criterion.loss.name,
            self.options["seed"],
            replay_line(check_rate, self.estimator, scenario.code(), self.options),
            ladder.derivation(),
            scenario.source,
        )

    def settled(self) -> tuple[int, int]:
        return sum(inquiry.is_settled for inquiry in self.inquiries), len(self.scenarios)

    def outstanding(self) -> Iterator[tuple[int, float]]:
        for inquiry in self.inquiries:
            for stream in [] if inquiry.is_settled else list(inquiry.experiment.streams.values()):
                yield stream.experiment.rows, stream.replications
