"""Gaïffas' §5.5: why Theorem 1 stops at s = 1 when β = -1.

The window's mass then gathers at x0, the normal matrix tends to a singular one, and only degree 0,
the Nadaraya-Watson estimator, is left.
"""

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

from estimators import local_polynomial
from tests.claims.evidence import examples, generator, twentieths
from tests.claims.windows import KERNELS, kernels, slow_average
from theory import limit_matrix, pointwise_rate, symbol


@given(kernels, st.integers(40, 200), twentieths(0.5, 1))
def test_degree_0_is_the_nadaraya_watson_estimator(kernel, n, h):
    x, y = np.linspace(-1, 1, n) ** 3, generator(n, h).normal(size=n)
    fit = local_polynomial(x, y, 0, h=h, degree=0, kernel=kernel)
    assert fit == pytest.approx(np.average(y, weights=KERNELS[kernel](x / h)))


@examples(15)
@given(twentieths(0.1, 4), twentieths(-3, 2), kernels)
def test_a_slowly_varying_factor_drops_out_of_an_average_against_a_power(alpha, log_power, kernel):
    limit = float(limit_matrix(f"{alpha} - 1", 0, kernel)[0]) / alpha
    average = slow_average(alpha, log_power, 1e7, KERNELS[kernel])
    assert average == pytest.approx(limit, rel=1e-4)


@pytest.mark.parametrize("depth", [1e3, 1e6])
def test_without_the_power_the_average_diverges_unless_the_kernel_vanishes_at_0(depth):
    assert slow_average(0, -2, depth, KERNELS["triangular"]) == pytest.approx(depth, rel=0.01)
    assert slow_average(0, -2, depth, lambda y: y) == pytest.approx(1, rel=0.01)


@pytest.mark.parametrize("kernel", KERNELS)
def test_at_beta_minus_one_only_the_first_entry_of_the_matrix_survives(kernel):
    beta, K = symbol("beta"), KERNELS[kernel]
    singular = np.diag([K(0), 0, 0])
    limit = limit_matrix(beta, 2, kernel).applyfunc(sp.cancel).subs(beta, -1)
    assert np.array(limit, float) == pytest.approx(singular)
    moments = [slow_average(j, -2, 1e7, K) / slow_average(0, -2, 1e7) for j in (0, 2, 4)]
    assert moments == pytest.approx(np.diag(singular), abs=1e-5)


def test_theorem_1_covers_beta_minus_one_only_up_to_s_1():
    nu = "1/(h*log(1/h)^2)"
    assert [pointwise_rate(omega, nu=nu).theorem for omega in ("h", "h^2")] == ["Theorem 1", None]
