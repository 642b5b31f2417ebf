"""Gaïffas' §5.4: on a Γ-varying design, two windows that miss x0 still reach the rate.

They have radius ρ(h_n) around x0 ± h_n, and hold e - 1/e times as many rows as lie within h_n.
"""

import math

import numpy as np
import pytest

from estimators import two_window_mean
from tests.claims.evidence import assert_mean, generator
from tests.claims.windows import FlatDesign

DESIGN = FlatDesign()
ROWS_GAINED = math.e - 1 / math.e


@pytest.mark.parametrize("n", [1e30, 1e100, 1e300])
def test_the_error_tends_to_the_rate_times_one_plus_a_smaller_noise(n):
    h = DESIGN.bandwidth(n, np.sqrt, sigma=1)
    rng, rate, errors = generator(n), math.sqrt(h), []
    for _ in range(1500):
        x = DESIGN.nearest(n, round(4 / rate**2) + 50, rng)
        y = rng.normal(1 + np.sqrt(np.abs(x)))
        errors.append((two_window_mean(x, y, 0, h=h, rho=h**2) - 1) / rate)
    assert_mean(errors, 1, slack=h, sees=0.15)
    assert_mean(ROWS_GAINED * (np.array(errors) - 1) ** 2, 1, slack=3 * h, sees=0.4)


def test_rows_at_x0_play_no_part():
    n, rng = 1e30, generator("rows at x0")
    h = DESIGN.bandwidth(n, np.sqrt, sigma=1)
    x = np.append(DESIGN.nearest(n, 400, rng), [0, 0])
    assert two_window_mean(x, np.abs(x) < h / 2, 0, h=h, rho=h**2) == 0
