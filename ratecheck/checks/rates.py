"""Check an estimator's rate of convergence by simulation."""

from dataclasses import replace
from os import PathLike
from typing import Any

import sympy as sp

from ratecheck import journal
from ratecheck.checks.replay import replay_line
from ratecheck.checks.sources import EXAMPLES, adapted, effective_seed, gather
from ratecheck.modelling.model import Model
from ratecheck.modelling.numeric import formula_text
from ratecheck.modelling.targets import Target
from ratecheck.reports.progress import showing_progress
from ratecheck.reports.verdict import Verdict
from ratecheck.simulation.experiments import SAMPLERS, Experiment, Setup
from ratecheck.simulation.ladders import Limits
from ratecheck.simulation.runners import running
from ratecheck.simulation.subjects import Subject
from ratecheck.validation import flag, one_of
from ratecheck.verdicts import shrinking
from ratecheck.verdicts.inquiry import Inquiry
from ratecheck.verdicts.study import conclude, pursue
from ratecheck.verdicts.trends import GAP, Standard

_POINT_NOT_GIVEN = "x0 was not passed; if it is needed, name x0 as a parameter with no default"


def check_rate(
    estimator: Any,
    target: str,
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
    n_jobs: int | None = None,
    checkpoint: str | PathLike[str] | None = None,
    progress: bool | None = None,
) -> Verdict:
    """Judge by simulation whether the estimator's error falls as theory says.

    Parameters
    ----------
    estimator : a function of X and y, a scikit-learn regressor, or a function that returns one
    target : "E[g(m)]", "P(m > t)", "sigma^2", "m(x0)", "L2" or "sup"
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
    n_jobs : how many of joblib's workers to use, -1 for all; the numbers stay the same
    checkpoint : a folder in which to keep finished work, from which a rerun resumes
    progress : whether to show the time left; by default, only on a terminal

    After Ctrl-C, `last_verdict()` returns what had been found.

    Examples
    --------
    >>> check_rate(lambda X, y: y.mean(), "E[m]", Model("1 + x"), max_n=4096).outcome
    'agrees'
    """
    goal, seed = Target.read(target), effective_seed(seed)
    standard, limits = Standard.read(gap, sharp, loss), Limits.read(min_n, max_n)
    sampler, shrink = one_of("sampler", sampler, SAMPLERS), flag("shrink", shrink)
    rate = getattr(rate, "rate", rate)  # a result of theory.balance will do
    rate = formula_text(rate) if isinstance(rate, sp.Basic) else rate
    options = {"rate": rate, "sharp": sharp, "seed": seed, "gap": gap, "loss": loss}
    options |= {"max_n": limits.max_n, "min_n": limits.min_n, "sampler": sampler}
    subject, inquiries = Subject(estimator, goal), list[Inquiry]()
    journal.latest = None
    try:
        with (
            running(n_jobs, checkpoint) as runner,
            showing_progress(progress, subject.name, inquiries) as runner.watch,
        ):
            setup = Setup(subject, rate, seed, limits, sampler, runner)
            sources = gather(models, seed, examples)
            for source in sources:
                experiment = Experiment(setup, adapted(source, goal))
                generated = experiment.source is not source
                inquiries.append(Inquiry(experiment, standard, generated=generated))
            pursue(inquiries)
            for index, source in enumerate(sources):
                if shrink and inquiries[index].is_refuted and isinstance(source, Model):
                    inquiries[index] = shrinking.shrink(inquiries[index], source)
    except KeyboardInterrupt as interrupt:
        if any(inquiry.trend.all_rungs for inquiry in inquiries):
            journal.publish(partial := _cut_short(_verdict(inquiries, options)))
            interrupt.add_note(f"{partial.explain()}\nratecheck.last_verdict() returns this.")
        raise
    verdict = _verdict(inquiries, options)
    journal.publish(verdict)
    return verdict


def assert_rate(estimator: Any, target: str, models: Any = None, **options: Any) -> Verdict:
    """Do as `check_rate`, but raise AssertionError with the explanation unless it agrees."""
    __tracebackhide__ = True
    verdict = check_rate(estimator, target, models, **options)
    if not verdict:
        raise AssertionError(verdict.explain())
    return verdict


def _verdict(inquiries: list[Inquiry], options: dict[str, Any]) -> Verdict:
    outcome, found = conclude(inquiries)
    lead = found[0][0]
    setup, source = lead.experiment.setup, lead.experiment.source
    subject = setup.subject
    findings = [finding for _, finding in found]
    if outcome == "refuted" and subject.ignores_the_point:
        findings[0] = replace(findings[0], advice=_POINT_NOT_GIVEN)
    verdict = Verdict(
        outcome,
        tuple(findings),
        subject.name,
        subject.target.text,
        lead.standard.sharp,
        lead.standard.loss.name,
        setup.seed,
        replay=replay_line(check_rate, subject, source, options),
        model=source,
    )
    if setup.rate is None:
        verdict = replace(verdict, derivation=lead.experiment.ladder.scaling.derived.explain())
    return verdict


def _cut_short(verdict: Verdict) -> Verdict:
    """Withhold a pass, which the rest of the check might have overturned."""
    if verdict.outcome == "refuted":
        return verdict
    lead = verdict.finding.withheld("the check was interrupted", "running it to the end")
    return replace(verdict, outcome="inconclusive", findings=(lead, *verdict.findings[1:]))
