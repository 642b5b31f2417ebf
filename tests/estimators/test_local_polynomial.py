"""Local polynomials against the normal equations, solved in many digits."""

import itertools
import warnings

import mpmath as mp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from estimators import EmptyWindowWarning, local_polynomial, two_window_mean

KERNELS = {
    "rectangular": lambda u: mp.mpf(1) / 2 * (abs(u) <= 1),
    "triangular": lambda u: max(1 - abs(u), 0),
    "epanechnikov": lambda u: 3 * max(1 - u**2, 0) / 4,
    "biweight": lambda u: 15 * max(1 - u**2, 0) ** 2 / 16,
    "triweight": lambda u: 35 * max(1 - u**2, 0) ** 3 / 32,
    "tricube": lambda u: 70 * max(1 - abs(u) ** 3, 0) ** 3 / 81,
    "cosine": lambda u: mp.pi / 4 * mp.cospi(u / 2) * (abs(u) <= 1),
    "gaussian": mp.npdf,
}
seeds = st.integers(0, 2**32)


@mp.workdps(80)
def exact_fit(X, y, x0, h, degree, kernel, ridge=False):
    X, x0 = np.reshape(X, (len(y), -1)), np.ravel(x0)
    left, right = np.broadcast_to(h, 2).tolist()
    powers = [p for p in itertools.product(range(degree + 1), repeat=len(x0)) if sum(p) <= degree]
    matrix, vector, count = mp.zeros(len(powers)), mp.zeros(len(powers), 1), 0
    for row, response in zip(X, y, strict=True):
        offset = [mp.mpf(float(a)) - float(b) for a, b in zip(row, x0, strict=True)]
        u = mp.norm(offset) / (left if offset[0] < 0 else right)
        count += u <= 1
        if weight := KERNELS[kernel](u):
            scaled = [t / max(left, right) for t in offset]
            basis = mp.matrix([mp.fprod(map(pow, scaled, p)) for p in powers])
            matrix += basis * basis.T * weight
            vector += basis * weight * float(response)
    if ridge and min(mp.eigsy(matrix)[0]) <= mp.sqrt(count):
        matrix += mp.eye(len(powers)) * mp.sqrt(count)
    return float(mp.lu_solve(matrix, vector)[0])


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize(("degree", "h"), [(0, 0.3), (1, (0.2, 0.5)), (3, 0.4), (7, 0.9)])
def test_a_point_and_a_grid_match_the_exact_fit(kernel, degree, h):
    rng = np.random.default_rng(degree)
    x, y, grid = rng.random(30), rng.normal(size=30), rng.random(20)
    options = {"h": h, "degree": degree, "kernel": kernel}
    expected = pytest.approx(exact_fit(x, y, grid[0], **options), rel=1e-9)
    assert local_polynomial(x, y, grid[0], **options) == expected
    assert local_polynomial(x, y, grid, **options)[0] == expected


@pytest.mark.parametrize(("d", "degree"), [(2, 0), (2, 3), (3, 2)])
@pytest.mark.parametrize("scale", [1, 1e-200, 1e200])
def test_windows_are_euclidean_and_the_degree_is_total(d, degree, scale):
    rng = np.random.default_rng(d)
    X, y, grid = scale * rng.random((50, d)), rng.normal(size=50), scale * rng.random((15, d))
    grid[0], h = scale / 2, 0.6 * scale
    expected = pytest.approx(exact_fit(X, y, grid[0], h, degree, "epanechnikov"), rel=1e-9)
    assert local_polynomial(X, y, grid[0], h=h, degree=degree) == expected
    assert local_polynomial(X, y, grid, h=h, degree=degree)[0] == expected


@pytest.mark.parametrize(("offset", "scale"), [(4e9, 1), (0, 1e-300), (-1e300, 1e295)])
@pytest.mark.parametrize(("level", "unit"), [(1e12, 1), (0, 1e-300), (0, 1e300)])
def test_offsets_and_scales_cost_no_digits(offset, scale, level, unit):
    rng = np.random.default_rng(1)
    x, y = offset + scale * rng.random(30), level + unit * rng.normal(size=30)
    grid, h = offset + scale * np.linspace(0.5, 0.9, 20), 0.4 * scale
    exact = exact_fit(x, y, grid[0], h, 2, "epanechnikov")
    expected = pytest.approx(exact, abs=1e-10 * unit + np.spacing(level), rel=0)
    assert local_polynomial(x, y, grid[0], h=h, degree=2) == expected
    assert local_polynomial(x, y, grid, h=h, degree=2)[0] == expected


@given(seeds, st.sampled_from(list(KERNELS)), st.integers(0, 4), st.sampled_from([0.05, 0.25, 3]))
def test_a_grid_equals_its_points_on_awkward_designs(seed, kernel, degree, h):
    rng = np.random.default_rng(seed)
    designs = [rng.standard_cauchy(300), rng.integers(-8, 8, 300) / 4, rng.random(300) ** 20]
    x, y, grid = designs[seed % 3], rng.normal(size=300), rng.integers(-24, 24, 30) / 16
    options = {"h": h, "degree": degree, "kernel": kernel}
    with warnings.catch_warnings(action="ignore", category=EmptyWindowWarning):
        one_by_one = [local_polynomial(np.sort(x), y, point, **options) for point in grid]
        together = local_polynomial(np.sort(x), y, grid, **options)
    np.testing.assert_allclose(together, one_by_one, rtol=1e-4, atol=1e-7)


@pytest.mark.parametrize("kernel", ["rectangular", "tricube", "gaussian"])
@pytest.mark.parametrize(("n", "degree"), [(3, 0), (60, 0), (20, 1), (90, 1), (40, 3)])
def test_the_ridge_follows_its_definition(kernel, n, degree):
    rng = np.random.default_rng(n)
    x, y = rng.uniform(-1.1, 1.1, n), 10 + rng.normal(size=n)
    fit = local_polynomial(x, y, 0, h=1, degree=degree, kernel=kernel, ridge=True)
    assert fit == pytest.approx(exact_fit(x, y, 0, 1, degree, kernel, ridge=True), rel=1e-11)


@pytest.mark.parametrize(
    ("own", "name"),
    [
        (lambda u: np.maximum(1 - u**2, 0), "epanechnikov"),
        (lambda u: (1 - u**2) ** 2, "biweight"),
        (lambda u: np.abs(u) <= 1, "rectangular"),
        (np.ones_like, "rectangular"),
        (lambda u: np.exp(-(u**2) / 2), "gaussian"),
    ],
)
def test_a_users_kernel_matches_its_namesake(own, name):
    rng = np.random.default_rng(2)
    x, y, grid = rng.random(200), rng.normal(size=200), np.linspace(0, 1, 20)
    expected = local_polynomial(x, y, grid, h=0.1, kernel=name)
    np.testing.assert_allclose(
        local_polynomial(x, y, grid, h=0.1, kernel=own), expected, atol=1e-10
    )


def test_an_empty_window_gives_nan_and_a_warning_or_with_the_ridge_zero():
    x, y = [0, 1, 9], [4, 6, 8]
    with pytest.warns(EmptyWindowWarning, match="empty at x0 = 5.0"):
        assert np.isnan(local_polynomial(x, y, 5, h=0.5))
    with pytest.warns(EmptyWindowWarning, match="and at 19 other points"):
        assert np.isnan(local_polynomial(x, y, [0] + [5] * 20, h=0.5)).sum() == 20
    assert local_polynomial(x, y, [5] * 20, h=0.5, ridge=True).tolist() == [0] * 20


def test_a_singular_window_is_fitted_at_the_degree_it_supports():
    assert local_polynomial([5, 5, 5], [1, 2, 6], 6, h=2) == pytest.approx(3)
    assert local_polynomial([1, 1, 2, 2], [0, 2, 3, 5], 3, h=9, degree=10**9) == pytest.approx(7)
    on_a_line = np.outer([0.1, 0.2, 0.7], [1, 3])
    assert local_polynomial(on_a_line, [1, 2, 6], [0, 1], h=5, kernel="rectangular") == (
        pytest.approx(3)
    )


@pytest.mark.parametrize("degree", [3, 4, 5])
def test_rounding_does_not_hide_that_a_window_is_singular(degree):
    grid = np.random.default_rng(degree).uniform(-0.7, 0.7, 3000)
    options = {"h": 1.0, "degree": degree, "kernel": "tricube"}
    x, y = np.array([-0.1, 0.2]), np.array([1.0, 4.0])
    np.testing.assert_allclose(local_polynomial(x, y, grid, **options), 2 + 10 * grid, atol=1e-9)
    one_by_one = [local_polynomial(x, y, point, **options) for point in grid]
    np.testing.assert_allclose(one_by_one, 2 + 10 * grid, atol=1e-9)


@pytest.mark.parametrize("c", [1e-8, 1, 1e8])
def test_units_do_not_change_the_fit(c):
    steps = np.arange(6)
    assert local_polynomial(c * steps, 3 + 2 * steps, 0, h=4 * c) == pytest.approx(3, rel=1e-14)


def test_gaussian_weights_do_not_all_underflow():
    assert local_polynomial([0, 1], [4, 6], 100, h=0.1, degree=0, kernel="gaussian") == 6


def test_the_result_is_shaped_like_x0():
    x = np.arange(5.0)
    assert isinstance(local_polynomial(x, x, 2, h=2), float)
    assert local_polynomial(x, x, [2], h=2).shape == (1,)
    assert local_polynomial(x[:, None], x[:, None], x[:, None], h=2).shape == (5,)
    assert local_polynomial(x, x, [], h=2).shape == (0,)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"h": 0}, "h must be a positive number, got 0"),
        ({"h": -1.5}, "got -1.5"),
        ({"h": np.nan}, "h must be finite"),
        ({"h": (1, 0)}, "the right h"),
        ({"h": (1, 2, 3)}, "pair"),
        ({"degree": -1}, "degree must be at least 0"),
        ({"kernel": "box"}, "one of rectangular"),
        ({"kernel": lambda u: u}, "not negative"),
        ({"x0": np.nan}, "x0 must be finite"),
        ({"x0": [[1, 2]]}, "x0 must have shape"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        local_polynomial([0, 1, 2], [1, 2, 3], **{"x0": 1, "h": 2} | options)


@pytest.mark.parametrize("kernel", ["rectangular", "epanechnikov", "gaussian"])
@pytest.mark.parametrize("rho", [0.1, 0.7])
def test_two_windows_add_their_weights(kernel, rho):
    rng = np.random.default_rng(3)
    x, y, K = rng.uniform(1, 3, 60), rng.normal(size=60), KERNELS[kernel]
    weights = [float(K((t - 2.5) / rho) + K((t - 1.5) / rho)) for t in x]
    mean = two_window_mean(x, y, 2, h=0.5, rho=rho, kernel=kernel)
    assert mean == pytest.approx(np.average(y, weights=weights))


def test_two_empty_windows_give_nan_and_a_warning():
    with pytest.warns(EmptyWindowWarning, match="widen rho"):
        assert np.isnan(two_window_mean([0, 5], [1, 2], 0, h=1, rho=0.1))


@pytest.mark.parametrize("name", ["X", "y"])
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_missing_value_far_outside_the_window_is_still_refused(name, bad):
    sample = {"X": np.arange(200.0), "y": np.ones(200)}
    sample[name][150] = bad
    with pytest.raises(ValueError, match=f"{name} must be finite, but row 150"):
        local_polynomial(**sample, x0=3, h=5)


@pytest.mark.parametrize("kernel", ["tricube", "gaussian"])
def test_thousands_of_rows_match_weighted_least_squares(kernel):
    rng = np.random.default_rng(4)
    x, y, grid = rng.random(3001), rng.normal(size=3001), np.linspace(0.3, 1, 15)
    u = (x - 0.3) / 0.25
    weights = np.exp(-(u**2) / 2) if kernel == "gaussian" else np.maximum(1 - abs(u) ** 3, 0) ** 3
    expected = pytest.approx(np.polyfit(u, y, 2, w=np.sqrt(weights))[-1], rel=1e-9)
    assert local_polynomial(x, y, 0.3, h=0.25, degree=2, kernel=kernel) == expected
    assert local_polynomial(x, y, grid, h=0.25, degree=2, kernel=kernel)[0] == expected


@pytest.mark.parametrize("kernel", ["epanechnikov", "cosine", "gaussian"])
@pytest.mark.parametrize(("degree", "h"), [(0, 0.01), (1, (0.03, 0.01)), (2, 0.3), (5, 0.2)])
def test_every_point_of_a_dense_grid_matches_weighted_least_squares(kernel, degree, h):
    rng = np.random.default_rng(5)
    x, y, grid = rng.random(2000).round(3), rng.normal(size=2000), rng.uniform(0.1, 0.9, 150)
    left, right = np.broadcast_to(h, 2)
    expected = []
    for offsets in x - grid[:, None]:
        u = offsets / np.where(offsets < 0, left, right)
        weights = {
            "epanechnikov": np.maximum(1 - u**2, 0),
            "cosine": np.cos(np.pi / 2 * u) * (abs(u) < 1),
            "gaussian": np.exp(-(u**2) / 2),
        }[kernel]
        expected.append(np.polyfit(offsets, y, degree, w=np.sqrt(weights))[-1])
    fits = local_polynomial(x, y, grid, h=h, degree=degree, kernel=kernel)
    np.testing.assert_allclose(fits, expected, rtol=0, atol=1e-10)


def test_huge_responses_just_outside_the_windows_cost_no_digits():
    x, grid = np.linspace(0.75, 0.975, 40), np.linspace(0.976, 0.98, 20)
    fits = local_polynomial([0.7, *x, 1.3], [1e15, *(2 * x), -1e15], grid, h=0.27)
    np.testing.assert_allclose(fits, 2 * grid, rtol=1e-12)


def test_a_gaussian_grid_far_from_every_row_takes_the_nearest():
    grid = np.concatenate([-np.logspace(1, 12, 450), 1 + np.logspace(1, 12, 450)])
    fits = local_polynomial([0, 1], [4, 6], grid, h=(0.1, 0.2), degree=0, kernel="gaussian")
    assert fits.tolist() == [4] * 450 + [6] * 450


@pytest.mark.parametrize("ridge", [False, True])
@pytest.mark.parametrize("kernel", ["epanechnikov", "gaussian"])
@pytest.mark.parametrize("units", [[1e5, 1e-3], [1e-200, 1, 1e200]])
def test_a_bandwidth_for_each_column_matches_the_exact_fit_in_its_units(units, kernel, ridge):
    rng = np.random.default_rng(6)
    U, y = rng.random((60, len(units))), rng.normal(size=60)
    grid, h = rng.uniform(0.3, 0.7, (15, len(units))), rng.uniform(0.4, 0.8, len(units))
    expected = [exact_fit(U / h, y, point / h, 1, 1, kernel, ridge) for point in grid[:3]]
    options = {"h": h * units, "kernel": kernel, "ridge": ridge}
    assert local_polynomial(U * units, y, grid * units, **options)[:3] == pytest.approx(expected)
    assert local_polynomial(U * units, y, grid[0] * units, **options) == pytest.approx(expected[0])


def test_an_ellipsoid_holds_the_rows_on_its_edge():
    X, y = [[3, 0], [0, -49], [3, 49], [4, 0]], [1, 2, 100, 100]
    options = {"h": (3, 49), "degree": 0, "kernel": "rectangular"}
    assert local_polynomial(X, y, [0, 0], **options) == 1.5
    assert local_polynomial(X, y, np.zeros((20, 2)), **options).tolist() == [1.5] * 20


@pytest.mark.parametrize(
    ("h", "message"), [((1, 2), "each of the 3 columns"), ((1, 0, 1), "h for column 1 .* got 0")]
)
def test_bad_bandwidths_for_the_columns_are_named(h, message):
    with pytest.raises(ValueError, match=message):
        local_polynomial(np.eye(3), [1, 2, 3], [0, 0, 0], h=h)
