"""No estimator's largest risk at a point is below Φ(-1)^(1/p)·ω(h_n), at any n.

The functions ±(ω(h_n) - ω(|x|))₊ are in the class and 2ω(h_n) apart at x0. Given the design, the
best test between them errs with probability Φ(-√T), where T = Σf(X_i)²/σ² has mean at most 1.
"""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import ndtr

from estimators import local_polynomial
from tests.claims.evidence import assert_mean, assert_mean_between, examples, generator, twentieths
from tests.claims.windows import PowerProblem, betas, kernels, smoothnesses
from theory import lower_risk_constant

windows = st.integers(10, 100)


def two_point_samples(problem, replications):
    """Yield the design, the bump there, the sign that was drawn for it, and the responses."""
    rng = generator(problem)
    for sign in rng.choice([-1, 1], replications):
        x = problem.nearest(rng)
        bump = np.maximum(problem.rate - problem.omega(x), 0)
        yield x, bump, sign, rng.normal(sign * bump, problem.sigma)


def best_test(problem, replications):
    """Return T, and whether the likelihood ratio picks the wrong sign, in each replication."""
    samples = two_point_samples(problem, replications)
    rows = [(bump @ bump, sign * (bump @ y) <= 0) for _, bump, sign, y in samples]
    energy, is_wrong = np.transpose(rows)
    return energy / problem.sigma**2, is_wrong


@examples(4)
@given(smoothnesses, betas, st.integers(30, 100))
def test_the_best_test_errs_at_least_as_often_as_phi_of_minus_one(s, beta, window):
    T, is_wrong = best_test(PowerProblem(s, beta, window), 3000)
    assert_mean(is_wrong - ndtr(-np.sqrt(T)), 0, sees=0.07)
    assert_mean_between(T, 0, 1)
    assert_mean_between(ndtr(-np.sqrt(T)), float(lower_risk_constant(1)), 1 / 2)


def test_a_design_that_explodes_brings_that_error_close_to_the_bound():
    T, _ = best_test(PowerProblem(s=2, beta=-0.9, window=100), 1000)
    bound = float(lower_risk_constant(1))
    assert_mean_between(ndtr(-np.sqrt(T)), bound, 1.1 * bound)


@examples(5)
@given(smoothnesses, betas, windows, kernels, twentieths(0, 1), st.integers(1, 2))
def test_no_shrunken_window_average_gets_below_the_bound(s, beta, window, kernel, shrinkage, p):
    problem = PowerProblem(s, beta, window)
    options = {"h": problem.bandwidth, "degree": 0, "kernel": kernel, "ridge": True}
    losses = [
        abs(shrinkage * local_polynomial(x, y, 0, **options) / problem.rate - sign) ** p
        for x, _, sign, y in two_point_samples(problem, 1000)
    ]
    assert_mean_between(losses, float(lower_risk_constant(p) ** p), np.inf)
