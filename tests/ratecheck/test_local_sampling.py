import numpy as np
import pytest
from scipy import stats

import ratecheck as rc
from ratecheck.problems.regression.sampling import draw
from ratecheck.problems.regression.tuning import PointTuner

VANISHING = rc.Model("2 + abs(x)", nu="h")


def window_mean(X, y, x0, h):
    return y[np.abs(X[:, 0] - x0) <= h].mean()


@pytest.mark.parametrize(
    "model",
    [
        VANISHING,
        rc.Model("x", nu=("h^2", "h^(-1/2)")),
        rc.Model("x", design="1 + 2*x", x0=0.3),
        rc.Model("x", x0=0.02),
    ],
    ids=repr,
)
def test_both_samplers_give_the_same_distribution_of_errors(model):
    size, rng = PointTuner(model).at(1500), np.random.default_rng(0)
    x0, estimates, counts = model.point[0], [], []
    for rows in (size.n, round(2 * size.window)):
        X, y = draw(model, size, rows, 1500, rng)
        inside = np.abs(X[..., 0] - x0) <= size.h
        estimates.append((y * inside).sum(axis=1) / inside.sum(axis=1))
        counts.append(inside.sum(axis=1))
    assert stats.ks_2samp(*estimates).pvalue > 1e-6
    assert stats.ks_2samp(*counts, method="asymp").pvalue > 1e-6


@pytest.mark.parametrize(
    ("nu", "n"), [("5*h^3", 1e9), ("exp(-1/h)", 1e200), ("1/(h*log(1/h)^2)", 1e5)]
)
def test_the_window_holds_as_many_points_as_the_bandwidth_equation_says(nu, n):
    model = rc.Model("x", nu=nu, sigma=0.5, omega="3*h")
    size = PointTuner(model).at(n)
    X, _ = draw(model, size, round(2 * size.window), 200, np.random.default_rng(1))
    mean_count = np.mean((np.abs(X) <= size.h).sum(axis=1))
    expected = (0.5 / (3 * size.h)) ** 2
    assert mean_count == pytest.approx(expected, abs=5 * np.sqrt(expected / 200), rel=2e-3)


def test_a_local_estimator_is_given_only_the_nearest_rows():
    rows = {}

    def recording(X, y, x0, h, n):
        rows[n] = len(X)
        return window_mean(X, y, x0, h)

    verdict = rc.check_rate(recording, "m(x0)", VANISHING, sharp=True)
    assert verdict
    assert "only the rows nearest x0" in verdict.explain()
    assert max(rows) > 1e8 > 1e5 > max(rows.values())


@pytest.mark.parametrize(
    "estimator",
    [
        lambda X, y, x0: window_mean(X, y, x0, len(X) ** -0.25),
        lambda X, y, x0, h: window_mean(X, y, x0, h * X.std() / 0.707),
        lambda X, y, x0, h: window_mean(X[::2], y[::2], x0, h),
    ],
    ids=["counts rows", "reads distant rows", "depends on order"],
)
def test_an_estimator_that_distant_rows_change_gets_full_samples(estimator):
    verdict = rc.check_rate(estimator, "m(x0)", VANISHING)
    assert (verdict.outcome, verdict.finding.sampler) == ("agrees", "full")


def test_an_option_overrides_the_choice_of_sampler():
    verdict = rc.check_rate(window_mean, "m(x0)", VANISHING, sampler="full", max_n=8192)
    assert (verdict.outcome, verdict.finding.sampler) == ("agrees", "full")


def test_full_samples_cannot_refute_a_logarithmic_rate():
    model = rc.Model("2 + abs(x)", nu="exp(-1/h)", sigma=2)
    verdict = rc.check_rate(lambda X, y: y.mean(), "m(x0)", model, max_n=65536)
    assert verdict.outcome == "inconclusive"


def test_max_n_bounds_the_full_size_too():
    assert max(rc.check_rate(window_mean, "m(x0)", VANISHING, max_n=1e7).sizes) <= 1e7
