"""√n times the error of the 1-NN estimators of E[m²] is normal, with the variance theory derives.

The terms that the neighbour graph adds are often a small part of the whole. So each estimator is
also compared, sample by sample, with the efficient oracle mean(2·m·y - m²). Its excess over the
oracle is uncorrelated with it, and must have the variance that those terms alone predict.
"""

import numpy as np
import pytest
import sympy as sp
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy import stats

import ratecheck as rc
from estimators import neighbour_moment, residual_variance
from theory import limiting_variance, symbol

N, REPLICATIONS = 1000, 1000
TOLERANCE = 0.25  # Four standard errors of a variance, and 7% for the boundary at this n.
KURTOSIS = {"gaussian": 3, "bounded": 1.8}
ESTIMATORS = {
    "product": neighbour_moment,
    "difference": lambda X, y: np.mean(y**2) - residual_variance(X, y),
}


def simulate(model, n, replications):
    """Return √n times the oracle's estimates, and each estimator's."""
    rng, rows = np.random.default_rng(0), []
    for _ in range(replications):
        X, y = model.sample(n, rng)
        m = model.regression(X)
        rows.append([np.mean(2 * m * y - m**2), *(f(X, y) for f in ESTIMATORS.values())])
    oracle, *others = np.sqrt(n) * np.transpose(rows)
    return oracle, dict(zip(ESTIMATORS, others, strict=True))


def limit(method, model):
    values = model.regression(model.sample(100_000, rng=1)[0])

    def mean(formula):
        return float(np.mean(sp.lambdify(symbol("m"), formula)(values)))

    options = {"sigma": model.sigma, "kurtosis": KURTOSIS[model.noise], "mean": mean}
    return float(limiting_variance(method, d=model.d, **options))


def normal_law(method):
    return lambda model: stats.norm(0, limit(method, model) ** 0.5)


@pytest.mark.parametrize("method", ESTIMATORS)
@pytest.mark.parametrize("d", [1, 2, 3])
def test_the_limit_is_normal_with_the_derived_variance(d, method):
    model = rc.Model("1 + 2*x1" if d > 1 else "1 + 2*x", d=d, sigma=1.5, noise="bounded")
    options = {"rate": "n^(-1/2)", "min_n": 128, "max_n": 2048}
    rc.assert_limit(ESTIMATORS[method], "E[m^2]", model, law=normal_law(method), **options)


def test_the_product_estimator_is_not_efficient():
    options = {"law": normal_law("one-step"), "min_n": 64, "max_n": 1024}
    assert rc.check_limit(neighbour_moment, "E[m^2]", rc.Model("x"), **options).faults == ["scale"]


@pytest.mark.parametrize("d", [1, 2, 3])
@settings(max_examples=3, phases=[Phase.generate])
@given(data=st.data())
def test_variances_reach_their_limits(d, data):
    model = data.draw(rc.models(d=d, sigma=1, noise=st.sampled_from(list(KURTOSIS))))
    oracle, estimates = simulate(model, N, REPLICATIONS)
    efficient = limit("one-step", model)
    assert oracle.var() == pytest.approx(efficient, rel=TOLERANCE)
    for method, values in estimates.items():
        whole = limit(method, model)
        assert values.var() == pytest.approx(whole, rel=TOLERANCE)
        assert np.var(values - oracle) == pytest.approx(whole - efficient, rel=TOLERANCE)


@pytest.mark.parametrize(("level", "noise"), [(0, "gaussian"), (0, "bounded"), (3, "gaussian")])
def test_each_graph_constant_is_needed_on_a_flat_model(level, noise):
    """At level 0 only mutual pairs and the kurtosis count; at level 3, mostly shared neighbours."""
    model = rc.Model(str(level), sigma=1, noise=noise)
    oracle, estimates = simulate(model, 200, 8000)
    for method, values in estimates.items():
        excess = limit(method, model) - limit("one-step", model)
        assert np.var(values - oracle) == pytest.approx(excess, rel=0.07)
