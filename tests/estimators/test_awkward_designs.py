"""The functionals on skewed, correlated and categorical columns, and on skewed responses."""

import numpy as np
import pytest
from scipy.stats import binomtest

from estimators import estimate_functional, estimate_noise_variance, explained_variance
from estimators.functionals.columns import sort_sample
from estimators.functionals.compiled.coordinates import whiten
from estimators.functionals.trend import fit_trend

EFFECTS = np.random.default_rng(30).normal(size=1000)
REPLICATIONS = 250


# Each design returns X and m.
def six_decades(rng, n):
    u, v = rng.random((2, n))
    return np.c_[10 ** (6 * u), v], 2 * u + v


def six_decades_with_an_interaction(rng, n):
    u, v = rng.random((2, n))
    return np.c_[10 ** (6 * u), v], np.sin(6 * u + 4 * v)


def correlated(rng, n):
    X = np.sqrt(0.99) * rng.normal(size=(n, 1)) + 0.1 * rng.normal(size=(n, 3))
    return X, np.cos(7 * (X[:, 0] - X[:, 1]))


def lognormal(rng, n):
    Z = rng.normal(size=(n, 3))
    return np.exp(Z), Z.sum(axis=1) / 2


def categories(rng, n):
    codes = rng.integers(0, 30, n)
    return codes, EFFECTS[codes]


def categories_and_a_slope(rng, n):
    codes, u = rng.integers(0, 30, n), rng.random(n)
    return np.c_[codes, u], EFFECTS[codes] + u


def a_slope_for_each_category(rng, n):
    codes, u = rng.integers(0, 20, n), rng.random(n)
    return np.c_[codes, u, rng.random(n)], 2 * EFFECTS[codes] * u


def assert_coverage(estimates, truth):
    """Fail if coverage is clearly under 93%. A true 84% fails nine times in ten."""
    hits = sum(low <= truth <= high for low, high in (each.interval for each in estimates))
    assert binomtest(hits, len(estimates), 0.93, alternative="less").pvalue > 1e-3


def assert_all_three_cover(samples, m, noise_variance):
    """Return the median width for the noise variance, as a share of it."""
    share = m.var() / (m.var() + noise_variance)
    assert_coverage([explained_variance(*sample) for sample in samples], share)
    assert_coverage([estimate_functional(*sample, np.sin) for sample in samples], np.sin(m).mean())
    estimates = [estimate_noise_variance(*sample) for sample in samples]
    assert_coverage(estimates, noise_variance)
    return np.median([np.ptp(estimate.interval) for estimate in estimates]) / noise_variance


@pytest.mark.parametrize(
    ("design", "n", "widest"),
    [
        (six_decades, 1000, 2),
        (six_decades_with_an_interaction, 1000, 2),
        (correlated, 200, 3.5),
        (lognormal, 200, 2),
        (categories, 200, 2),
        (categories_and_a_slope, 200, 2),
        (a_slope_for_each_category, 1000, 3.5),
    ],
)
def test_intervals_cover_without_growing_useless(design, n, widest):
    """Widths are in units of the one that knowing m would give."""
    rng = np.random.default_rng(0)
    designs = (design(rng, n) for _ in range(REPLICATIONS))
    samples = [(X, m + 0.3 * rng.normal(size=n)) for X, m in designs]
    width = assert_all_three_cover(samples, design(rng, 10**6)[1], 0.09)
    assert width < widest * 2 * 1.96 * np.sqrt(2 / n)


@pytest.mark.parametrize("n", [500, 5000])
def test_intervals_cover_when_y_is_lognormal(n):
    rng = np.random.default_rng(0)
    samples = [(x, np.exp(2 * x + rng.normal(size=n))) for x in rng.random((REPLICATIONS, n))]
    m = np.exp(2 * np.linspace(0, 1, 10**5) + 0.5)
    assert_all_three_cover(samples, m, np.mean(m**2) * (np.e - 1))


def test_too_many_categories_widen_the_interval_and_say_so():
    rng = np.random.default_rng(0)
    estimates = [
        estimate_noise_variance(codes, EFFECTS[codes] + 0.3 * rng.normal(size=500))
        for codes in rng.integers(0, 1000, (40, 500))
    ]
    assert_coverage(estimates, 0.09)
    assert all("more categories" in str(estimate) for estimate in estimates)


def test_the_trend_takes_no_noise_with_it():
    """Here it has a coefficient for every third row."""
    rng = np.random.default_rng(0)
    values = []
    for codes in rng.integers(0, 100, (200, 300)):
        X = np.c_[codes, rng.random((300, 2))]
        values.append(estimate_noise_variance(X, EFFECTS[codes] + rng.normal(size=300)).value)
    assert np.mean(values) == pytest.approx(1, abs=0.06)


def test_the_units_of_a_column_do_not_matter():
    rng = np.random.default_rng(0)
    X, m = correlated(rng, 500)
    y = m + 0.3 * rng.normal(size=500)
    expected = pytest.approx(estimate_noise_variance(X, y).interval, rel=1e-4)
    assert estimate_noise_variance(X * [1.4, 1e-7, 33], y).interval == expected


def test_a_categorical_trend_is_least_squares_on_dummies():
    rng = np.random.default_rng(0)
    X = np.c_[rng.integers(0, 30, 400), rng.integers(0, 2, 400)].astype(float)
    X = np.c_[X, 1 - X[:, 1]]
    columns, y, *_ = sort_sample(X, EFFECTS[X[:, 0].astype(int)] + rng.normal(size=400))
    trend = fit_trend(columns, y)
    dummies = np.hstack([x[:, None] == np.unique(x) for x in columns.X.T]).astype(float)
    coefficients, _, rank, _ = np.linalg.lstsq(dummies, y)
    assert trend.residuals == pytest.approx(y - dummies @ coefficients)
    assert (trend.categorical, trend.df) == ([0], 400 - rank)
    assert trend.probe @ trend.probe == pytest.approx(rank)


def test_whitening_gives_mahalanobis_distances_and_drops_exact_relations():
    X, _ = correlated(np.random.default_rng(0), 50)
    white = whiten(np.c_[X, X[:, 0] - X[:, 1]], 0.4)
    offset = X[0] - X[1]
    assert white.shape == (50, 3)
    expected = offset @ np.linalg.solve(np.cov(X.T, bias=True), offset)
    assert np.sum((white[0] - white[1]) ** 2) == pytest.approx(expected)


def test_a_column_with_many_zeros_is_not_taken_for_categories():
    """The zeros are less noisy than the rest, which would fool an F ratio every time."""
    rng = np.random.default_rng(0)
    x = rng.lognormal(size=1000) * (rng.random(1000) < 0.4)
    columns, y, *_ = sort_sample(x[:, None], rng.normal(size=1000) * np.where(x > 0, 1, 0.3))
    assert fit_trend(columns, y).categorical == []


def test_a_functional_stays_unbiased_where_categories_have_one_row():
    """The rare ones have the highest m, and there the trend fits the noise exactly."""
    rng, n = np.random.default_rng(0), 1000
    codes = np.r_[np.arange(150), 150 + np.arange(n - 150) % 50]
    m = np.where(codes < 150, 2.0, EFFECTS[codes] / 2)
    codes = rng.permutation(200)[codes]
    values = [
        estimate_functional(
            np.c_[codes, rng.random((n, 2))], m + rng.normal(size=n) / 2, np.exp
        ).value
        for _ in range(100)
    ]
    assert np.mean(values) == pytest.approx(np.exp(m).mean(), abs=0.04)
