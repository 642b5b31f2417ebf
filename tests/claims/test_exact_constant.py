"""A window average of f = r|x - x0|^s has MSE / ω(h_n)² → 1 + ((β + 1)/(β + 1 + s))².

The paper has only bounds. This limit is exact, so it can fail on either side.
"""

import numpy as np
import pytest
from hypothesis import given
from scipy import stats

import ratecheck as rc
from estimators import balanced_bandwidth
from tests.claims.evidence import assert_mean, examples, generator, twentieths
from tests.claims.windows import PowerProblem, betas
from theory import exact_mse_constant


@examples(6)
@given(twentieths(0.25, 1), betas, twentieths(0.1, 10), twentieths(1, 10))
def test_with_the_noise_averaged_out_the_constant_is_met_to_a_few_per_cent(s, beta, sigma, r):
    problem = PowerProblem(s, beta, window=10_000, sigma=sigma, r=r)
    rng, squared_errors = generator(problem), []
    for _ in range(60):
        x = problem.nearest(rng)
        h = balanced_bandwidth(x, 0, omega=problem.omega, sigma=sigma)
        bias = problem.estimate(x, problem.omega(x))
        squared_errors.append(bias**2 + sigma**2 / np.count_nonzero(np.abs(x) <= h))
    scaled = np.divide(squared_errors, problem.rate**2)
    assert_mean(scaled, float(exact_mse_constant(s, beta)), slack=0.001, sees=0.025)


@pytest.mark.parametrize("beta", [0, 9])
def test_noisy_errors_are_normal_with_unit_variance_and_the_rest_of_the_constant_as_bias(beta):
    """Here n counts the rows within h_n, so ω(h_n) is n^(-1/2)."""

    def sample(n, rng):
        problem = PowerProblem(s=1, beta=beta, window=n)
        x = problem.nearest(rng)
        return problem, x, rng.normal(1 + problem.omega(x), problem.sigma)

    window = rc.Problem(sample, truth=1, rate="n^(-1/2)")
    bias = float(exact_mse_constant(1, beta) - 1) ** 0.5
    rc.assert_limit(PowerProblem.estimate, window, law=stats.norm(bias, 1), min_n=50, max_n=800)
