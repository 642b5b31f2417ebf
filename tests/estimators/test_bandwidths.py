"""The bandwidth H_n against its closed form, and the estimators that choose their own window."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import lambertw

from estimators import balanced_bandwidth, balanced_polynomial, lepski

seeds = st.integers(0, 2**32)


def closed_form(distances, inverse_omega, sigma):
    counts = np.arange(1, len(distances) + 1)
    return np.maximum(np.sort(distances), inverse_omega(sigma / np.sqrt(counts))).min()


def identity(h):
    return h


@given(seeds, st.floats(0.1, 4), st.sampled_from([1, 1e-30, 1e-290]), st.floats(0, 0.9))
def test_bandwidth_matches_its_closed_form_at_any_scale_in_few_calls(seed, s, scale, zeros):
    rng = np.random.default_rng(seed)
    x = scale * rng.uniform(-1, 1, 200) ** 3 * (rng.random(200) > zeros)
    calls = []

    def omega(h):
        calls.append(h)
        return (h / scale) ** s

    expected = closed_form(np.abs(x), lambda t: scale * t ** (1 / s), 0.7)
    h = balanced_bandwidth(x, 0, omega=omega, sigma=0.7)
    assert h == pytest.approx(expected, rel=1e-14, abs=0)
    assert len(calls) <= 5
    assert balanced_bandwidth(x[np.abs(x) <= h], 0, omega=omega, sigma=0.7) == h


@given(seeds, st.integers(30, 500))
def test_a_modulus_that_falls_again_gives_its_first_crossing(seed, n):
    x = np.random.default_rng(seed).uniform(0, 0.3, n)

    def inverse(t):
        return np.where(t < 1 / np.e, np.exp(lambertw(-t, -1).real), np.inf)

    h = balanced_bandwidth(x, 0, omega=lambda h: h * np.log(1 / h), sigma=1)
    assert h == pytest.approx(closed_form(x, inverse, 1), rel=1e-12)


def test_each_side_counts_its_own_rows_and_those_at_x0():
    x = [2 - 0.75, 2, 2.1, 2.2, 2.3]
    assert balanced_bandwidth(x, 2, omega=identity, sigma=1, side="left") == 0.75
    assert balanced_bandwidth(x, 2, omega=identity, sigma=1, side="right") == 0.5


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sigma": 5}, r"no bandwidth h ≤ 1 .* N\(1\) is 2"),
        ({"side": "left"}, r"N\(1\) is 0"),
        ({"sigma": 0}, "sigma must be a positive number"),
        ({"side": "up"}, "side must be"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        balanced_bandwidth([0.1, 0.2, 7], 0, **{"omega": identity, "sigma": 1} | options)


@given(seeds, st.integers(1, 3), st.sampled_from([0, 0.3]))
def test_the_row_on_the_edge_counts(seed, d, centre):
    rng = np.random.default_rng(seed)
    X, y, x0 = rng.uniform(-1, 1, (80, d)), rng.normal(size=80), np.full(d, centre).squeeze()
    distances = np.linalg.norm(X - x0, axis=1)
    inside = distances <= closed_form(distances, identity, 1)
    estimate = balanced_polynomial(X, y, x0, omega=identity, sigma=1, degree=0)
    assert estimate == pytest.approx(y[inside].mean())


@given(seeds)
def test_a_bandwidth_for_each_side(seed):
    rng = np.random.default_rng(seed)
    left, right, y = rng.random(20) ** 0.5, rng.random(200), rng.normal(size=220)
    x = np.concatenate([-left, right])
    inside = (-closed_form(left, identity, 1) <= x) & (x <= closed_form(right, identity, 1))
    estimate = balanced_polynomial(x, y, 0, omega=identity, sigma=1, each_side=True)
    assert estimate == pytest.approx(np.polyfit(x[inside], y[inside], 1)[1])


def test_the_balanced_window_is_never_empty():
    options = {"omega": identity, "sigma": 0.1, "degree": 0}
    assert balanced_polynomial([0.5, 0.9], [3, 9], 0, kernel="triangular", **options) == 3
    assert balanced_polynomial([0.5, 0.9], [3, 9], 0, each_side=True, **options) == 3
    assert balanced_polynomial([50, 90], [3, 9], 0, **options) == 3
    assert balanced_polynomial([50, 90], [3, 9], 0, omega=np.tanh, sigma=9, degree=0) == 6


@pytest.mark.parametrize(("s", "beta"), [(0.5, -0.5), (1, 0), (1, 2), (2, 0)])
def test_lepski_stays_near_the_minimax_risk_without_knowing_it(s, beta):
    rng, n = np.random.default_rng(0), 4000
    errors = []
    for _ in range(60):
        x = rng.choice([-1, 1], n) * rng.random(n) ** (1 / (beta + 1))
        errors.append(lepski(x, 5 + np.abs(x) ** s + 0.3 * rng.normal(size=n), 0) - 5)
    minimax = (0.3**2 / n) ** (s / (1 + 2 * s + beta))
    assert np.sqrt(np.mean(np.square(errors))) < np.sqrt(np.log(n)) * minimax


def test_lepski_uses_the_whole_sample_on_a_line():
    rng = np.random.default_rng(0)
    x, noise = rng.uniform(-1, 1, 2000), rng.normal(size=(40, 2000))
    errors = [lepski(x, 3 * x + row, 0, sigma=1) for row in noise]
    assert np.median(np.abs(errors)) < 1.5 / np.sqrt(2000)


@given(seeds)
def test_lepski_ignores_units_row_order_and_distant_rows(seed):
    rng = np.random.default_rng(seed)
    x = rng.integers(-200, 200, 2000) / 256
    y = 20 * np.abs(x) + rng.normal(size=2000)
    near = rng.permutation(np.flatnonzero(np.abs(x) < 0.4))
    rescaled = lepski(x[near] * 2.0**-900, 7 + 1e200 * y[near], 0)
    assert rescaled / 1e200 == pytest.approx(lepski(x, y, 0))


@pytest.mark.parametrize("degree", [1, 2])
@pytest.mark.parametrize(
    ("column", "value"),
    [
        (np.ones_like, 1),
        (lambda x: np.arange(len(x)) % 2, 1),
        (lambda x: 3 * x, 0.75),
        (lambda x: 3 * x, 0.751),
    ],
    ids=["constant", "indicator", "collinear", "beside the line"],
)
def test_lepski_stays_local_when_a_column_has_no_slope_of_its_own(column, value, degree):
    rng = np.random.default_rng(0)
    x = rng.random(4000)
    X, y = np.column_stack([x, column(x)]), np.sin(6 * x) + 0.1 * rng.normal(size=4000)
    assert lepski(X, y, [0.25, value], degree=degree) == pytest.approx(np.sin(1.5), abs=0.05)


def test_lepski_on_tiny_and_degenerate_samples():
    assert lepski([1], [4], 0) == 4
    assert lepski([5, 5, 5], [1, 2, 6], 0) == pytest.approx(3)
    assert lepski([0, 0, 1, 2], [1, 3, 50, 0], 0, sigma=1) == pytest.approx(2)
    assert lepski(np.arange(9), np.full(9, 2), [0, 4]).tolist() == [2, 2]


@pytest.mark.parametrize("omega", [lambda h: -h, lambda h: h * np.nan], ids=["negative", "nan"])
def test_a_modulus_without_values_is_refused_rather_than_given_every_row(omega):
    x = np.linspace(-1, 1, 50)
    with pytest.raises(ValueError, match="NaN or negative"):
        balanced_polynomial(x, x, 0, omega=omega, sigma=1)
