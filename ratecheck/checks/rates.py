"""Check an estimator's rate of convergence by simulation."""

from collections.abc import Mapping
from typing import Any

from ratecheck.checks.rate_study import RateStudy
from ratecheck.checks.replay import replay_line
from ratecheck.checks.studies import Folder, carry_out, effective_seed, start_budget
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
    estimator : callable or scikit-learn estimator
        A function of the sample, an object with `fit`, or a function that returns such an object.
        It gets `n`, `rng` and other hints by naming them as parameters without a default.
    target : Problem, str or callable
        A `Problem`, or a list or a strategy of them. Or what to estimate on `models`: "E[g(m)]",
        "P(m > t)", "sigma^2", "m(x0)", "L2", "sup", another target that the manual lists, or a
        function of the model.
    models : strategy, Model or list, optional
        By default `models()`. It may also be `densities()`, `treatments()` or `worst_case()`.
    rate : str or theory.Derivation, optional
        A formula in n, in place of the problem's rate or theory's. On models it may use d, s,
        margin and sigma. A sum is held to its slowest term.
    sharp : bool
        Also refute an error that falls faster. Otherwise the rate is an upper bound.
    seed : int
        The same seed gives the same numbers, unless the verdict is `limited`.
    max_n, min_n : int, optional
        The sample sizes for which the claim is made; `max_n` is at least 64. A slow estimator needs
        neither, since the check forecasts what each size would cost. No size up to `max_n` is
        skipped for its time, and a claim can be refuted at that size.
    gap : float
        The shortfall in the exponent that must not pass. 0.05 is thorough, and dearer.
    loss : str or float
        "mae" (mean absolute error), "rmse", "median", or a quantile of the absolute error.
    examples : int
        How many models or problems to take from a strategy.
    sampler : {"auto", "local", "full"}
        For "m(x0)": "local" draws only the rows nearest x0, and "full" whole samples.
    shrink : bool
        After a refutation on a generated model, look for a simpler one.
    replications : dict, optional
        About how many to run at each n, as in {100: 500, 400: 500, 1600: 500}, in place of the
        check's own choice. Counts are rounded up to whole batches.
    name : str, optional
        What the verdict calls the estimator; by default, its own name or source.
    seconds : float, optional
        A budget of wall time, at the end of which the verdict so far is returned.
    n_jobs : int, optional
        How many of joblib's workers to use; -1 for every core.
    checkpoint : path, optional
        A folder in which to keep finished work, from which a rerun resumes.
    progress : bool, optional
        Whether to show the time left; by default, only on a terminal.

    Returns
    -------
    Verdict
        "agrees", "refuted" or "inconclusive", with the evidence.

    Notes
    -----
    A rate holds if risk / rate stays bounded as n grows. The check simulates at rising sizes, and
    weighs the slope of that ratio by sequential likelihood ratios, whose error rates follow from
    Ville's inequality. One refuted model refutes the claim.

    After Ctrl-C, `last_verdict()` returns what had been found.

    References
    ----------
    A. Ramdas, P. Grünwald, V. Vovk and G. Shafer (2023). Game-theoretic statistics and safe
    anytime-valid inference. Statistical Science 38(4), 576-601.

    Examples
    --------
    >>> from ratecheck import Model, Problem
    >>> endpoint = Problem(lambda n, rng: rng.random(n), truth=1, rate="1/n")
    >>> check_rate(lambda x: 2 * x.mean(), endpoint).outcome
    'refuted'
    >>> check_rate(lambda X, y: y.mean(), "E[m]", Model("1 + x")).outcome
    'agrees'
    """
    budget = start_budget(seconds)
    seed, rate = effective_seed(seed), rate_text(rate)
    criterion, limits = Criterion.read(gap, sharp, loss), Limits.read(min_n, max_n)
    options = {"rate": rate, "sharp": sharp, "seed": seed, "gap": gap, "loss": loss}
    options |= {"max_n": limits.max_n, "min_n": limits.min_n, "sampler": sampler}
    scenarios = Request(target, models, sampler=sampler).scenarios(seed, examples)
    method, design = Estimator(estimator, name), _read_design(replications)

    def replay(scenario: Scenario, pinned: dict[str, Any]) -> str:
        return replay_line(check_rate, method, scenario.code(), options | pinned)

    shrink = flag("shrink", shrink) and not design
    study = RateStudy(method, scenarios, rate, criterion, limits, seed, shrink, design, replay)
    return carry_out(study, scenarios, budget, n_jobs, checkpoint, progress)


def assert_rate(estimator: Any, target: Any, models: Any = None, **options: Any) -> Verdict:
    """Do as `check_rate`, but fail a test unless it agrees.

    Parameters
    ----------
    estimator, target, models, **options
        As in `check_rate`.

    Returns
    -------
    Verdict
        One that agrees.

    Raises
    ------
    AssertionError
        With the explanation, if it is refuted or inconclusive.

    Examples
    --------
    >>> from ratecheck import Model
    >>> verdict = assert_rate(lambda X, y: y.mean(), "E[m]", Model("1 + x"))
    """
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
