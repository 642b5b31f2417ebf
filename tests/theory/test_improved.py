"""The improved rates against a numerical search, and the variances against values found by hand."""

import numpy as np
import pytest
import sympy as sp
from scipy.spatial import KDTree

from theory import (
    CannotDerive,
    functional_rate,
    improved_rate,
    limiting_variance,
    shared_neighbour_count,
    symbol,
)

m, x = symbol("m"), symbol("x")


@pytest.mark.parametrize(
    ("method", "s", "last"),
    [("difference", 1, 4), ("extrapolated", 2, 8), ("one-step", 1, 2), ("second-order", 1, 4)],
)
def test_the_last_dimension_with_a_root_n_rate(method, s, last):
    assert improved_rate(method, d=last, s=s).exponent == -sp.S.Half
    assert improved_rate(method, d=last + 1, s=s).exponent > -sp.S.Half


@pytest.mark.parametrize(("d", "s"), [(1, 0.2), (3, 0.5), (3, 1), (7, 1)])
def test_second_order_rate_is_the_best_over_all_powers_of_n(d, s):
    power = np.linspace(0, 1, 100_001)
    bias = (power - 1) * s / d
    best = np.max([-2 * power, bias - power, 3 * bias], axis=0).min()
    found = improved_rate("second-order", d=d, s=s).exponent
    assert float(found) == pytest.approx(max(best, -2 * s / d, -0.5), abs=1e-4)
    assert found < functional_rate("exp(m)", d=d, s=s).exponent


@pytest.mark.parametrize("method", ["difference", "extrapolated", "one-step", "second-order"])
def test_a_symbolic_dimension_agrees_with_a_number(method):
    general = improved_rate(method, d="d")
    assert "constants" not in general.explain()  # a bound on orders has none
    for d in (1, 9):
        assert general.exponent.subs(symbol("d"), d) == improved_rate(method, d=d).exponent


def test_the_explanation_states_hypotheses_and_saturation():
    explanation = improved_rate("difference", d=6, s=3).explain()
    assert "Assume a bounded design" in explanation
    assert "only up to s = 1" in explanation
    assert "exponent -1/3" in explanation


@pytest.mark.parametrize("d", [1, 2, 4])
def test_shared_neighbour_count_matches_a_sample_on_the_torus(d):
    X = np.random.default_rng(d).random((40_000, d))
    degrees = np.bincount(KDTree(X, boxsize=1).query(X, 2)[1][:, 1], minlength=len(X))
    assert float(shared_neighbour_count(d)) == pytest.approx(degrees.var(), abs=0.025)


@pytest.mark.parametrize(
    ("method", "expected"),
    [
        ("one-step", 34 / 45 + 28 / 3),
        ("product", 34 / 45 + 4.5 * 7 / 3 + 5 / 3),
        ("difference", 34 / 45 + 28 / 3 + 5 / 3 + 1 / 4),
    ],
)
def test_variances_for_a_straight_line(method, expected):
    def mean(formula):
        return sp.integrate(formula.subs(m, 1 + x), (x, 0, 1))

    assert float(limiting_variance(method, d=1, sigma=1, mean=mean)) == pytest.approx(expected)


def test_what_has_no_formula_is_refused():
    with pytest.raises(CannotDerive, match="g must be a smooth formula"):
        limiting_variance("one-step", d=1, g="m > 0")
    with pytest.raises(CannotDerive, match=r"E\[m\^2\] only"):
        limiting_variance("product", d=1, g="exp(m)")
    with pytest.raises(ValueError, match="method must be one of"):
        improved_rate("plug-in", d=1)
