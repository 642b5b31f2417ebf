"""Check an estimator's rate of convergence by simulation."""

from collections.abc import Mapping
from typing import Any

from ratecheck.checks.rate_study import RateStudy
from ratecheck.checks.replay import replay_line
from ratecheck.checks.studies import Folder, carry_out, effective_seed
from ratecheck.engine.estimator import Estimator
from ratecheck.inference.reading import GAP, Criterion
from ratecheck.problems.arguments import EXAMPLES, Request
from ratecheck.problems.rates import rate_text
from ratecheck.protocol import Limits, Scenario
from ratecheck.reports.verdict import Verdict
from ratecheck.validation import flag, whole_number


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
    replications: Mapping[float, int] | None = None,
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
    replications : how many to run at each n, as in {100: 500, 400: 500, 1600: 500}, in place of
        the check's own choice
    seconds : a budget, within which the best verdict so far is returned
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
    subject, design = Estimator(estimator, name), _read_design(replications)

    def replay(scenario: Scenario, pinned: dict[str, Any]) -> str:
        return replay_line(check_rate, subject, scenario.code(), options | pinned)

    shrink = flag("shrink", shrink) and not design
    study = RateStudy(subject, scenarios, rate, criterion, limits, seed, shrink, design, replay)
    return carry_out(study, seconds, n_jobs, checkpoint, progress)


def assert_rate(estimator: Any, target: Any, models: Any = None, **options: Any) -> Verdict:
    """Do as `check_rate`, but raise AssertionError with the explanation unless it agrees."""
    __tracebackhide__ = True
    return check_rate(estimator, target, models, **options).require()


def _read_design(replications: Mapping[float, int] | None) -> dict[float, int] | None:
    if replications is None:
        return None
    if not (isinstance(replications, Mapping) and replications):
        raise ValueError(
            f"replications must give a count for each n, as in {{100: 500, 400: 500}}; "
            f"got {replications!r}"
        )
    for n in replications:
        whole_number("each n of replications", n, least=2)
    return {n: whole_number("replications", count, least=1) for n, count in replications.items()}
