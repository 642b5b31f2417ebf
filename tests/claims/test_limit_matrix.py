"""Gaïffas' matrix (4.1) is the limit of a local polynomial's normal matrix, per row in the window.

Its entries are E[U^(j+l)·K(U)], where |U| has the density (β + 1)·u^β on (0, 1).
"""

import numpy as np
import pytest
import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import ratecheck as rc
from tests.claims.evidence import assert_mean, examples, generator, twentieths
from tests.claims.windows import KERNELS, betas, kernels, slow_average
from theory import limit_matrix, smallest_eigenvalue, symbol

degrees = st.integers(0, 3)


@examples(5)
@given(twentieths(-0.75, 3), degrees, kernels, st.sampled_from([1, 2]))
def test_the_normal_matrix_of_a_sample_tends_to_it(beta, degree, kernel, sides):
    model = rc.Model("0", nu=(f"h^({beta})" if sides == 2 else "0", f"h^({beta})"))
    X, _ = model.sample(300_000, generator(beta, degree, kernel))
    u = X[np.abs(X) <= 0.7] / 0.7
    limit = limit_matrix(beta, degree, kernel, sides=sides)
    weights, basis = KERNELS[kernel](u), np.vander(u, degree + 1, increasing=True)
    for i, j in np.ndindex(limit.shape):
        assert_mean(weights * basis[:, i] * basis[:, j], float(limit[i, j]), sees=0.012)


@examples(15)
@given(betas, degrees, kernels, twentieths(-2, 2))
def test_a_logarithm_in_the_design_leaves_it_and_its_smallest_eigenvalue_is_positive(
    beta, degree, kernel, log_power
):
    mass = slow_average(beta + 1, log_power, depth=1e7)
    moments = [
        0 if j % 2 else slow_average(beta + 1 + j, log_power, 1e7, KERNELS[kernel]) / mass
        for j in range(2 * degree + 1)
    ]
    matrix = np.array([moments[j : j + degree + 1] for j in range(degree + 1)])
    assert np.array(limit_matrix(beta, degree, kernel), float) == pytest.approx(matrix, rel=1e-4)
    smallest = float(smallest_eigenvalue(beta, degree, kernel))
    assert smallest == pytest.approx(np.linalg.eigvalsh(matrix)[0], rel=1e-4)
    assert smallest > 0


def test_the_rectangular_kernel_has_these_eigenvalues():
    beta = symbol("beta")
    assert smallest_eigenvalue(beta, 0) == sp.Rational(1, 2)
    assert sp.simplify(smallest_eigenvalue(beta, 1) - (beta + 1) / (2 * (beta + 3))) == 0
