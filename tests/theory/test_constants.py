import math

import pytest
import sympy as sp
from scipy import integrate, stats

import theory
from theory.neighbours import levenshtein_bound


@pytest.mark.parametrize(("d", "kissing"), [(1, 2), (2, 6), (3, 12), (4, 24), (24, 196560)])
def test_in_degree_bound_is_k_kissing_numbers(d, kissing):
    assert theory.in_degree_bound(d, 3) == 3 * kissing


def test_levenshtein_bound_is_attained_by_the_hexagonal_e8_and_leech_lattices():
    assert [levenshtein_bound(d) for d in (2, 8, 24)] == [6, 240, 196560]


def test_in_degree_bound_grows_with_every_dimension():
    bounds = [theory.in_degree_bound(d) for d in [*range(1, 130), 1000, 5000]]
    assert bounds == sorted(set(bounds))
    assert theory.in_degree_bound(128) > 218_044_170_240  # a known configuration


@pytest.mark.parametrize("arguments", [(0,), (2.5,), (2, 0), ("2",), (True,)])
def test_in_degree_bound_needs_whole_numbers(arguments):
    with pytest.raises(ValueError, match="whole number"):
        theory.in_degree_bound(*arguments)


def test_risk_constants():
    assert float(theory.lower_risk_constant(2)) == pytest.approx(math.sqrt(stats.norm.cdf(-1)))
    # Degree 1, rectangular, uniform: sup K = 1/2 and the eigenvalue is 1/6.
    expected = math.sqrt(2 + 2 * math.sqrt(2 / math.pi)) * math.sqrt(2) * 3
    assert float(theory.upper_risk_constant(2, 0, 1)) == pytest.approx(expected)
    limits = [float(theory.exact_mse_constant(1, beta)) for beta in (0, 2, 9)]
    assert limits == pytest.approx([1.25, 1.5625, 1.826], abs=1e-3)


def test_kernel_that_peaks_away_from_zero():
    # sup K = 1/4, and at degree 0 the eigenvalue is the integral of K, 1/6.
    ratio = theory.upper_risk_constant(1, 0, 0, "u*(1 - u)") / theory.noise_moment(1)
    assert float(ratio) == pytest.approx(1.5)


def test_kernel_that_is_not_a_polynomial():
    corner = integrate.quad(lambda u: 0.5 * u**1.5 * math.cos(u), 0, 1)[0]
    assert float(theory.limit_matrix("-1/2", 1, "cos(u)")[1, 1]) == pytest.approx(corner)


def test_symbolic_beta():
    beta = theory.symbol("beta")
    assert sp.cancel(theory.smallest_eigenvalue("beta", 1) - (beta + 1) / (2 * (beta + 3))) == 0
    with pytest.raises(theory.CannotDerive, match="needs a number for beta"):
        theory.smallest_eigenvalue("beta", 2)


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [((-1, 1), "above -1"), ((0, 1, "gauss"), "kernels are"), ((0, 1, "u - 1"), "non-negative")],
)
def test_limit_matrix_refusals(arguments, reason):
    with pytest.raises(ValueError, match=reason):
        theory.limit_matrix(*arguments)
