"""Measure several estimators on the same samples, for the simulation section of a paper."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from ratecheck.checks.comparison_study import ComparisonStudy, Setting
from ratecheck.checks.options import require_fixed, sample_sizes
from ratecheck.checks.panels import Panel, TimedPanel
from ratecheck.checks.replay import with_notes
from ratecheck.checks.studies import Folder, carry_out, effective_seed, start_budget
from ratecheck.naming import call_of
from ratecheck.problems.arguments import EXAMPLES, Request
from ratecheck.protocol import Scenario
from ratecheck.reports.comparison import Comparison
from ratecheck.validation import number_between, whole_number


def compare(
    estimators: Mapping[str, Any],
    target: Any,
    models: Any = None,
    *,
    n: int | Iterable[int],
    replications: int | None = None,
    alpha: float | None = None,
    seed: int = 0,
    examples: int = EXAMPLES,
    name: str | None = None,
    seconds: float | None = None,
    n_jobs: int | None = None,
    checkpoint: Folder | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Measure each estimator on every model and sample size. Nothing is judged.

    Parameters
    ----------
    estimators : dict
        From names to estimators, each called as in `check_rate` on its own copy of the sample. One
        may return an estimate, a pair (low, high), a result with `.value` and `.interval`, or one
        with `.pvalue`.
    target, models
        As for `check_rate`. A dict of models or problems gives them the names that are printed.
    n : int or list of int
        The sample sizes.
    replications : int, optional
        For each model and size. By default they go on until every ratio of RMSEs is good to 3% (its
        95% interval), every RMSE to 6%, and every coverage or power to 2 points. That takes from
        200 to at most 20,000, and the table says if they were not enough.
    alpha : float, optional
        Says that the functions return p-values, and at what level their power is measured.
    seed, examples, name, seconds, n_jobs, checkpoint, progress
        As in `check_rate`.

    Returns
    -------
    Comparison
        The measures with their Monte Carlo errors, as records, tables and figures.

    Notes
    -----
    The measures are those of Morris, White and Crowther, by the formulas of the R package rsimsum.
    The customary error of a standard deviation assumes normal estimates; where their kurtosis is
    above about 4, their fourth moment is used. One call in 50 is repeated for the timings, from 3
    to 31 in all.

    References
    ----------
    T. P. Morris, I. R. White and M. J. Crowther (2019). Using simulation studies to evaluate
    statistical methods. Statistics in Medicine 38(11), 2074-2102.

    Examples
    --------
    >>> import numpy as np
    >>> from ratecheck import Problem
    >>> normal = Problem(lambda n, rng: rng.normal(size=n), truth=0)
    >>> study = compare({"mean": np.mean, "median": np.median}, normal, n=101)
    >>> 1.15 < study.ratios(to="mean")[1]["ratio"] < 1.35
    True
    """
    budget = start_budget(seconds)
    if not isinstance(estimators, Mapping) or not estimators:
        raise TypeError(
            "estimators must be a dict from names to estimators, such as "
            f"{{'mean': np.mean, 'median': np.median}}; got {estimators!r:.80}"
        )
    members = {str(label): given for label, given in estimators.items()}
    sizes, seed = sample_sizes(n), effective_seed(seed)
    if replications is not None:
        replications = whole_number("replications", replications, least=2, most=10**8)
    if alpha is not None:
        alpha = number_between("alpha", alpha, 1e-6, 0.5)
    panel, timed = Panel(members, name, alpha is not None), TimedPanel(members, name, False)
    named = _named(target, models, seed, examples)
    require_fixed(list(named.values()), sizes[0])
    settings = [
        Setting(panel, timed, scenario, label, size, seed, replications, alpha or 0.05)
        for label, scenario in named.items()
        for size in sizes
    ]
    replay, (first, *others) = None, named.values()
    if not others:
        code, notes = first.code()
        options = {"n": sizes, "replications": replications, "alpha": alpha, "seed": seed}
        given = {key: value for key, value in options.items() if value is not None}
        call = call_of("rc.compare", panel.code, code, **given)
        replay = with_notes(call, panel.substitutions + notes)
    targets = {scenario.target for scenario in named.values()}
    study = ComparisonStudy(panel, settings, targets.pop() if len(targets) == 1 else None, replay)
    return carry_out(study, list(named.values()), budget, n_jobs, checkpoint, progress)


def _named(target: Any, models: Any, seed: int, examples: int) -> dict[str, Scenario]:
    """Return the scenarios by name: a dict's key, a problem's own name, or the code of either."""
    if isinstance(models, Mapping) and models:
        requests = {str(key): Request(target, entry) for key, entry in models.items()}
    elif isinstance(target, Mapping) and target:
        requests = {str(key): Request(entry, models) for key, entry in target.items()}
    else:
        requests = {"": Request(target, models)}
    pairs = [
        (str(key or getattr(scenario.source, "name", None) or scenario), scenario)
        for key, request in requests.items()
        for scenario in request.scenarios(seed, examples)
    ]
    counts, seen = Counter(label for label, _ in pairs), Counter[str]()
    named = {}
    for label, scenario in pairs:
        seen[label] += 1
        named[label + f" ({seen[label]})" * (counts[label] > 1)] = scenario
    return named
