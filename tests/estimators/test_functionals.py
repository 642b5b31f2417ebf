"""Estimates of functionals: exact properties first, then errors and coverage by simulation."""

import itertools
from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import i0
from scipy.stats import binomtest

from estimators import (
    estimate_functional,
    estimate_noise_variance,
    estimate_second_moment,
    explained_variance,
    neighbour_plugin,
    residual_variance,
)
from estimators.functionals.compiled.comparison import compare
from estimators.functionals.compiled.neighbourhoods import keep_neighbourhoods
from estimators.neighbours.compiled import arrange

seeds, dimensions = st.integers(0, 2**32), st.integers(1, 3)
ESTIMATORS = [
    partial(estimate_functional, g=np.exp),
    estimate_second_moment,
    estimate_noise_variance,
    explained_variance,
]


def summary(estimate):
    return np.array([estimate.value, estimate.standard_error, *estimate.interval])


def wave(rng, n, d, sigma, shape=4):
    """E[m] = 0, E[m²] = 1/2 and E[exp(m)] = I₀(1), under skewed noise."""
    X = rng.random((n, d))
    noise = (rng.gamma(shape, size=n) - shape) / np.sqrt(shape)
    return X, np.sin(2 * np.pi * X[:, :2].sum(axis=1)) + sigma * noise


def covers(estimate, truth):
    return estimate.interval[0] <= truth <= estimate.interval[1]


@given(seeds, dimensions, st.sampled_from([3, 12]), st.booleans())
def test_products_are_averaged_over_every_way_of_breaking_ties(seed, d, levels, jitter):
    rng = np.random.default_rng(seed)
    X, y = rng.integers(0, levels, (7, d)).astype(float), rng.normal(size=7)
    X += jitter * rng.random(X.shape)
    neighbourhoods, measured = keep_neighbourhoods(arrange(X), X, 3, 5)
    found = compare(neighbourhoods, y, 3, 5)
    distances = np.linalg.norm(X - X[0], axis=1)
    orders = np.array(list(itertools.permutations(range(1, 7))))
    orders = orders[(np.diff(distances[orders]) >= 0).all(axis=1)]
    for j, count in enumerate((3, 5)):
        differences = (y[0] - y[orders[:, :count]]).T
        products = [a * b for a, b in itertools.combinations(differences, 2)]
        assert found[2 + j][0] == pytest.approx(np.mean(products))
        assert found[j][0] == pytest.approx(differences.mean())
        assert measured[j][0] == pytest.approx(distances[orders[0, :count]].mean())


@given(seeds, dimensions, st.integers(3, 200), st.sampled_from([1, 2, 7, 1000]))
def test_row_order_does_not_matter_even_with_ties(seed, d, n, levels):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, levels, (n, d)) * [1, 0.5, 0.1][:d]
    y, order = np.sin(X.sum(axis=1)) + rng.normal(size=n), rng.permutation(n)
    for estimator in ESTIMATORS:
        assert summary(estimator(X[order], y[order])) == pytest.approx(summary(estimator(X, y)))


@given(seeds, dimensions)
def test_squaring_gives_the_second_moment_and_a_linear_g_the_mean(seed, d):
    X, y = wave(np.random.default_rng(seed), 300, d, 0.5)
    second_moment = estimate_second_moment(X, y)
    assert summary(estimate_functional(X, y, np.square)) == pytest.approx(summary(second_moment))
    assert second_moment.value + estimate_noise_variance(X, y).value == pytest.approx(np.mean(y**2))
    mean = estimate_functional(X, y, lambda m: m)
    assert mean.value == pytest.approx(y.mean())
    assert mean.standard_error == pytest.approx(y.std(ddof=1) / np.sqrt(300), rel=0.01)


@pytest.mark.parametrize(("offset", "unit"), [(1e6, 1), (0, 2.0**-900), (0, 2.0**900)])
def test_offsets_and_units_do_not_matter(offset, unit):
    X, y = wave(np.random.default_rng(0), 500, 2, 0.5)
    moved = offset + unit * X, offset + unit * y
    assert summary(explained_variance(*moved)) == pytest.approx(summary(explained_variance(X, y)))
    estimate = estimate_functional(*moved, lambda m: np.exp((m - offset) / unit))
    assert summary(estimate) == pytest.approx(summary(estimate_functional(X, y, np.exp)))


def test_a_column_in_small_units_is_not_taken_for_noise():
    X, y = wave(np.random.default_rng(0), 3000, 2, 0.3)
    X = np.column_stack([X * [1e4, 1e-3], np.full(3000, 1e9)])
    assert estimate_noise_variance(X, y).value == pytest.approx(0.09, rel=0.2)


@pytest.mark.parametrize("outlier", [99999, -1e37])
def test_one_outlier_does_not_hide_its_column(outlier):
    X, y = wave(np.random.default_rng(0), 3000, 2, 0.3)
    X[0, 0] = outlier
    assert estimate_noise_variance(X, y).value == pytest.approx(0.09, rel=0.2)
    X[0, 0] = 1e300
    with pytest.raises(ValueError, match="column 0 of X holds a value over"):
        estimate_noise_variance(X, y)


@pytest.mark.parametrize(("direction", "fewest_caveats"), [([1, 0], 1), ([1, 1], 16)])
def test_rows_without_close_neighbours_widen_the_interval_and_say_so(direction, fewest_caveats):
    """A wave along one column is partly followed by the trend, so needs the caveat less often."""
    rng = np.random.default_rng(0)
    estimates = [
        estimate_noise_variance(X, np.sin(X @ direction) + 0.5 * rng.normal(size=2000))
        for X in rng.standard_cauchy((20, 2000, 2))
    ]
    assert sum(covers(estimate, 0.25) for estimate in estimates) >= 16
    assert sum("no close neighbours" in str(estimate) for estimate in estimates) >= fewest_caveats


def test_replicates_give_the_pooled_variance():
    rng = np.random.default_rng(0)
    x = np.repeat([0, 1, 2, 3], 25_000)
    y = 10 * (x % 2) + rng.normal(size=len(x))
    pooled = y.reshape(4, -1).var(axis=1, ddof=1).mean()
    assert estimate_noise_variance(x, y).value == pytest.approx(pooled)


@pytest.mark.parametrize(("d", "sigma"), [(1, 1), (2, 0.3)])
@pytest.mark.parametrize(("shape", "widest"), [(4, 1.4), (1e6, 1.17)], ids=["skewed", "normal"])
def test_intervals_cover_and_are_no_wider_than_they_need_be(d, sigma, shape, widest):
    """Skewed noise may cost width: at 500 rows it looks like the start of a lognormal tail."""
    rng = np.random.default_rng(0)
    samples = [wave(rng, 500, d, sigma, shape) for _ in range(300)]
    truths = i0(1), 0.5, sigma**2, 0.5 / (0.5 + sigma**2)
    for estimator, truth in zip(ESTIMATORS, truths, strict=True):
        estimates = [estimator(*sample) for sample in samples]
        hits = sum(covers(estimate, truth) for estimate in estimates)
        assert binomtest(hits, 300, 0.93, alternative="less").pvalue > 1e-4
        values, errors, lows, highs = np.transpose([summary(estimate) for estimate in estimates])
        assert errors.mean() / values.std() == pytest.approx(1, abs=0.17)
        assert np.mean(highs - lows) / (2 * 1.96 * values.std()) < widest


def test_the_plugin_is_beaten_by_half_in_three_dimensions():
    rng, n = np.random.default_rng(0), 20_000
    errors = []
    for _ in range(6):
        X = rng.random((n, 3))
        y = X[:, 0] + 1.5 * rng.normal(size=n)
        pair = estimate_functional(X, y, np.exp).value, neighbour_plugin(X, y, np.exp, 12)
        errors.append(np.array(pair) - (np.e - 1))
    ours, plugin = np.linalg.norm(errors, axis=0)
    assert ours < plugin / 2


@pytest.mark.parametrize("d", [3, 6])
def test_most_of_the_bias_of_plain_differences_is_gone(d):
    X = np.random.default_rng(0).random((8000, d))
    m = np.sin(2 * np.pi * X[:, 0]) + X[:, -1] ** 2
    assert estimate_noise_variance(X, m).value < residual_variance(X, m) / 4


@pytest.mark.parametrize(
    ("g", "m", "truth"),
    [
        (lambda m: m > 0.5, lambda x: x, 0.5),
        (lambda m: m > 0.5, lambda x: 0.5 - 0.1 * x, 0),
        (lambda m: m > 0.5, lambda x: 0.5 + 0 * x, 0),
        (np.abs, np.zeros_like, 0),
    ],
)
def test_a_jump_or_a_kink_gets_no_confident_wrong_interval(g, m, truth):
    rng = np.random.default_rng(0)
    estimates = [
        estimate_functional(x, m(x) + rng.normal(size=2000), g) for x in rng.random((30, 2000))
    ]
    assert sum(covers(estimate, truth) for estimate in estimates) >= 24
    assert sum("g is not smooth" in str(estimate) for estimate in estimates) >= 24


def test_a_pilot_may_leave_the_domain_of_g():
    rng = np.random.default_rng(0)
    truth = 1.2 * np.log(1.2) - 0.2 * np.log(0.2) - 1
    samples = [(x, 0.2 + x + rng.normal(size=500)) for x in rng.random((30, 500))]
    assert sum(covers(estimate_functional(*sample, np.log), truth) for sample in samples) >= 24


def test_leaving_the_domain_of_g_is_reported():
    x = np.linspace(-1, 3, 1000)
    assert "domain of g" in str(estimate_functional(x, x, np.sqrt))
    with pytest.raises(ValueError, match="g is not finite around -5"):
        estimate_functional(x, x - 4, np.log)


@pytest.mark.parametrize(("d", "cause"), [(5, "varies too much"), (20, "too far apart")])
def test_an_unresolved_function_widens_the_interval_and_says_so(d, cause):
    rng = np.random.default_rng(0)
    X = rng.random((2000, d))
    m = np.cos(2 * np.pi * (X[:, 0] + X[:, 1]))  # No trend in one column can follow it.
    estimate = estimate_noise_variance(X, m + 0.1 * rng.normal(size=2000))
    assert covers(estimate, 0.01)
    assert cause in str(estimate)


def test_a_wave_along_one_column_is_resolved_in_five_dimensions():
    rng = np.random.default_rng(0)
    estimates = [
        estimate_noise_variance(X, np.cos(4 * np.pi * X[:, 0]) + 0.1 * rng.normal(size=2000))
        for X in rng.random((30, 2000, 5))
    ]
    assert sum(covers(estimate, 0.01) for estimate in estimates) >= 25
    assert np.median([np.ptp(estimate.interval) for estimate in estimates]) < 0.004


def test_timestamps_keep_their_digits():
    rng = np.random.default_rng(0)
    ticks = rng.integers(0, 2000, 500)
    y = np.sin(ticks / 50) + 0.1 * rng.normal(size=500)
    expected = pytest.approx(summary(estimate_noise_variance(ticks, y)))
    assert summary(estimate_noise_variance(np.datetime64("2024", "ns") + ticks, y)) == expected


def test_a_constant_response():
    x, y = np.arange(100), np.full(100, 2.0)
    assert estimate_functional(x, y, np.exp).interval == pytest.approx((np.exp(2), np.exp(2)))
    assert estimate_noise_variance(x, y).interval == (0, 0)
    with pytest.raises(ValueError, match="no variance to explain"):
        explained_variance(x, y)


def test_small_samples_are_flagged_and_tiny_ones_refused():
    X, y = wave(np.random.default_rng(0), 20, 1, 1)
    assert "only 20 rows" in str(estimate_second_moment(X, y))
    with pytest.raises(ValueError, match="at least 3 rows, got n = 2"):
        estimate_second_moment(X[:2], y[:2])
