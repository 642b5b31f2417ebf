"""Check by simulation that error / rate tends to a stated law, constant included."""

import math
from typing import Any

import numpy as np

from ratecheck.checks.limit_study import LimitStudy, SequentialLimit
from ratecheck.checks.options import require_fixed
from ratecheck.checks.replay import replay_line
from ratecheck.checks.studies import Folder, carry_out, effective_seed, start_budget
from ratecheck.engine.estimator import Estimator
from ratecheck.inference.limits import LEVELS, Law
from ratecheck.naming import code_for
from ratecheck.problems.arguments import EXAMPLES, Request
from ratecheck.problems.laws import as_law
from ratecheck.problems.rates import rate_text
from ratecheck.protocol import Limits, Scenario
from ratecheck.reports.limit import LimitVerdict
from ratecheck.validation import whole_number

_STEP, _FIRST_N, _USUAL_STEPS = 4, 256, 5  # so up to n = 262,144
_LOWEST_N, _MOST_ROWS = 16, 2**26


def check_limit(
    estimator: Any,
    target: Any,
    models: Any = None,
    *,
    law: Any,
    rate: Any = None,
    seed: int = 0,
    min_n: int | None = None,
    max_n: int | None = None,
    examples: int = EXAMPLES,
    name: str | None = None,
    seconds: float | None = None,
    n_jobs: int | None = None,
    checkpoint: Folder | None = None,
    progress: bool | None = None,
) -> LimitVerdict:
    """Judge by simulation whether error / rate tends to `law` on every model.

    A standard deviation that stays off by 15%, or a centre by a quarter of one, is refuted. While
    the distance to the law shrinks, the check goes on to larger samples.

    Parameters
    ----------
    estimator, target, models
        As for `check_rate`. The error, the estimate less the truth, must be one number.
    law : distribution or callable
        A frozen continuous distribution of scipy, or a function from a model or problem to one.
    rate : str, optional
        A formula in n, whose constants count; by default the problem's, or theory's.
    min_n, max_n : int, optional
        The first sample size, by default 256, and the largest that may be reached, 262,144.
    seed, examples, name, seconds, n_jobs, checkpoint, progress
        As in `check_rate`.

    Returns
    -------
    LimitVerdict
        The outcome and, after a refutation, whether the centre, scale or shape is wrong.

    Notes
    -----
    A weighted line is fitted through the Q-Q plot, from the 1% quantile to the 99%. Its height is
    the centre, its slope the scale, and the root mean square of its residuals the shape. Centre and
    shape are in the law's standard deviations, or IQR/1.349 if its tails are very heavy.

    The distance to the law is the length of the three together, with a bootstrap standard error. A
    centre of 0.25, a scale of 1.15 and a shape of 0.12 are each a distance of 1; Laplace's law
    against Gauss's has the shape 0.13. Sizes rise by factors of four.

    1. From n = 4,096, a model agrees if the distance is surely below 0.9 and has settled.
    2. From n = 16,384, the claim is refuted if the distance is surely above 0.4, and over the last
       three steps has surely fallen more slowly than n^(-0.08).
    3. Otherwise the check goes on to the next size, and at `max_n` it is inconclusive.

    Under a lower `max_n`, the last size decides. A failed replication makes a pass inconclusive.

    Examples
    --------
    >>> from scipy import stats
    >>> from ratecheck import Problem
    >>> endpoint = Problem(lambda n, rng: rng.random(n), truth=0, rate="1/n")
    >>> check_limit(np.min, endpoint, law=stats.expon()).outcome
    'agrees'
    >>> check_limit(np.min, endpoint, law=stats.expon(scale=2)).faults
    ['scale']
    """
    budget = start_budget(seconds)
    method, seed, sizes = Estimator(estimator, name), effective_seed(seed), _sizes(min_n, max_n)
    scenarios = Request(target, models, sampler="full").scenarios(seed, examples)
    require_fixed(scenarios, sizes[0])
    laws = {scenario: _distribution(law, scenario) for scenario in scenarios}
    parts = [
        SequentialLimit(
            method,
            scenario,
            scenario.ladder(rate, Limits(), method.asked).rate,
            Law(laws[scenario]),
            code_for(laws[scenario]),
            sizes,
            seed,
        )
        for scenario in scenarios
    ]

    def replay(scenario: Scenario) -> str:
        options = {"rate": rate_text(rate), "min_n": min_n, "max_n": max_n, "seed": seed}
        return replay_line(check_limit, method, scenario.code(), {"law": laws[scenario]} | options)

    study = LimitStudy(method, parts, replay)
    return carry_out(study, scenarios, budget, n_jobs, checkpoint, progress)


def assert_limit(estimator: Any, target: Any, models: Any = None, **options: Any) -> LimitVerdict:
    """Do as `check_limit`, but fail a test unless it agrees.

    Parameters
    ----------
    estimator, target, models, **options
        As in `check_limit`.

    Returns
    -------
    LimitVerdict
        One that agrees.

    Raises
    ------
    AssertionError
        With the explanation, if it is refuted or inconclusive.

    Examples
    --------
    >>> from scipy import stats
    >>> from ratecheck import Problem
    >>> endpoint = Problem(lambda n, rng: rng.random(n), truth=0, rate="1/n")
    >>> verdict = assert_limit(np.min, endpoint, law=stats.expon())
    """
    __tracebackhide__ = True
    return check_limit(estimator, target, models, **options).require()


def _sizes(min_n: int | None, max_n: int | None) -> list[int]:
    """Return at least three sizes, each about four times the last."""
    first = (
        _FIRST_N if min_n is None else whole_number("min_n", min_n, least=2, most=_MOST_ROWS / 16)
    )
    if max_n is None:
        last = min(max(_FIRST_N * _STEP**_USUAL_STEPS, first * _STEP**3), _MOST_ROWS)
    else:
        last = whole_number("max_n", max_n, least=_STEP * (min_n or _LOWEST_N), most=_MOST_ROWS)
    if min_n is None:
        first = min(first, max(last // _STEP**3, _LOWEST_N))
    steps = max(2, round(math.log(last / first, _STEP)))
    return [round(n) for n in np.geomspace(first, last, steps + 1)]


def _distribution(law: Any, scenario: Scenario) -> Any:
    stated = law(scenario.source) if callable(law) and not hasattr(law, "ppf") else law
    stated = as_law(stated) or stated
    if not hasattr(stated, "ppf") or hasattr(stated, "pmf"):
        raise TypeError(
            "law must be a frozen continuous distribution, such as scipy.stats.norm(0, 2), or a "
            f"function from the model or problem to one; got {code_for(stated):.80}"
        )
    with np.errstate(all="ignore"):
        quantiles = np.asarray(stated.ppf(LEVELS[:, None]))
        is_spread = quantiles.size == len(LEVELS) and (np.diff(quantiles.ravel()) > 0).all()
    if not is_spread:
        raise ValueError(
            f"the law {code_for(stated):.80} has no rising quantiles; give it one finite centre, "
            "and one positive scale"
        )
    return stated
