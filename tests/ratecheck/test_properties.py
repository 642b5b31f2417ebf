"""The exact properties pass sound estimators, and each catches the fault that it is for."""

import json
import random
from functools import partial

import numpy as np
import pytest
from scipy.spatial import KDTree
from sklearn.linear_model import LinearRegression
from sklearn.neighbors import KNeighborsRegressor

import estimators
import ratecheck as rc
from ratecheck import journal

pytestmark = pytest.mark.filterwarnings("ignore::estimators.EmptyWindowWarning")


def rice(X, y):
    return np.mean(np.diff(y[np.argsort(X[:, 0])]) ** 2) / 2


def two_windows(X, y, x0, h):
    return estimators.two_window_mean(X, y, x0, h=h / 2, rho=h / 2)


OURS = [
    (estimators.neighbour_moment, "E[m^2]", 1),
    (estimators.neighbour_moment, "E[m^2]", 3),
    (partial(estimators.neighbour_moment, order=3), "E[m^3]", 2),
    (estimators.neighbour_plugin, "E[exp(m)]", 2),
    (estimators.neighbour_plugin, "E[abs(m)]", 1),
    (estimators.neighbour_plugin, "P(m > 0.5)", 1),
    (estimators.residual_variance, "sigma^2", 1),
    (estimators.residual_variance, "sigma^2", 2),
    (estimators.estimate_functional, "E[exp(m)]", 1),
    (estimators.estimate_functional, "E[log(m)]", 2),
    (estimators.estimate_second_moment, "E[m^2]", 2),
    (estimators.estimate_noise_variance, "sigma^2", 2),
    (estimators.neighbour_regression, "m(x0)", 2),
    (estimators.neighbour_regression, "sup", 1),
    (estimators.local_polynomial, "m(x0)", 1),
    (estimators.local_polynomial, "L2", 2),
    (estimators.balanced_polynomial, "m(x0)", 1),
    (estimators.lepski, "m(x0)", 1),
    (two_windows, "m(x0)", 1),
]


@pytest.mark.parametrize(("estimator", "target", "d"), OURS)
def test_our_estimators_have_even_the_strict_properties(estimator, target, d):
    verdict = rc.check_properties(estimator, target, d=d, strict=True, examples=5)
    assert verdict, verdict.explain()
    assert verdict.properties["tie order"].status == "holds"


def random_split(X, y, rng):
    order = rng.permutation(len(y))
    return y[order[: len(y) // 2]].mean()


def needs_300_rows(X, y):
    if len(y) < 300:
        raise ValueError("too few rows")
    return y.mean()


def histogram(X, y, x0):
    bins = (X[:, 0] * 5).astype(int)
    return (np.bincount(bins, y) / np.bincount(bins))[(x0 * 5).astype(int)]


def zero_on_an_empty_window(X, y, x0):
    inside = np.abs(X[:, 0] - x0) < 0.1
    return y[inside].sum() / max(inside.sum(), 1)


def product_without_rows_at_distance_0(X, y):
    distances = np.abs(X - X.T)
    distances[distances == 0] = np.inf
    return np.mean(y * y[distances.argmin(axis=1)])


@pytest.mark.parametrize(
    ("estimator", "target"),
    [
        (rice, "sigma^2"),
        (random_split, "E[m]"),
        (needs_300_rows, "E[m]"),
        (lambda X, y: 3 * y.mean() - 2, "E[3*m - 2]"),
        (histogram, "L2"),
        (zero_on_an_empty_window, "m(x0)"),
        (product_without_rows_at_distance_0, "E[m^2]"),
        (KNeighborsRegressor(15), "m(x0)"),
        (lambda k: KNeighborsRegressor(k), "L2"),
        (LinearRegression(), "sup"),
    ],
)
def test_plain_sound_code_raises_no_alarm(estimator, target):
    verdict = rc.check_properties(estimator, target, examples=5)
    assert verdict, verdict.explain()


def sorts_in_place(X, y):
    y.sort()
    return y.mean()


def second_nearest_as_neighbour(X, y):
    return np.mean(y * y[KDTree(X).query(X, 2)[1][:, 1]])


def divides_by_spacings(X, y):
    order = np.argsort(X[:, 0])
    slopes = np.diff(y[order]) / np.diff(X[order, 0])
    return y.mean() + 0 * slopes.sum()


def stores_means_in_the_type_of_y(X, y):
    means = np.empty_like(y)
    means[:] = y.mean()
    return means.mean()


def adds_a_large_constant(X, y):
    return np.mean(y + 1e6) - 1e6


def expands_the_square(X, y):
    ordered = y[np.argsort(X[:, 0])]
    first, second = ordered[:-1], ordered[1:]
    return (first @ first + second @ second - 2 * first @ second) / (2 * len(first))


def expands_the_distance(X, y, x0, k):
    return y[np.argsort(X[:, 0] ** 2 - 2 * X[:, 0] * x0 + x0**2)[:k]].mean()


PLANTED = [
    ("input unchanged", sorts_in_place, "E[m]"),
    ("repeatable", lambda X, y: np.random.choice(y, 1000).mean(), "E[m]"),
    ("repeatable", lambda X, y: y.mean() + y.std() * random.random() / len(y), "E[m]"),
    ("repeatable", lambda X, y: np.random.default_rng().choice(y, 1000).mean(), "E[m]"),
    ("row order", lambda X, y: np.mean(np.diff(y) ** 2) / 2, "sigma^2"),
    ("shift", lambda X, y: y.sum() / (len(y) + 1), "E[m]"),
    ("shift", lambda X, y: np.mean(y**2) - estimators.neighbour_moment(X, y), "sigma^2"),
    ("scale", lambda X, y: rice(X, y) + 1e-4, "sigma^2"),
    ("scale", lambda X, y: estimators.neighbour_moment(X, np.clip(y, -50, 50)), "E[m^2]"),
    ("duplicates", second_nearest_as_neighbour, "E[m^2]"),
    ("duplicates", divides_by_spacings, "E[m]"),
    ("integers", stores_means_in_the_type_of_y, "E[m]"),
    ("float32", adds_a_large_constant, "E[m]"),
    ("large offsets", expands_the_square, "sigma^2"),
    ("large offsets", expands_the_distance, "m(x0)"),
]


@pytest.mark.parametrize(("name", "estimator", "target"), PLANTED)
def test_a_planted_fault_fails_its_own_property_alone_on_a_few_rows(name, estimator, target):
    verdict = rc.check_properties(estimator, target, examples=4)
    assert verdict.failed == [name], verdict.explain()
    assert verdict.outcome == "refuted"
    assert not verdict
    rows = verdict.properties[name].counterexample.call.y
    assert len(rows) <= 12
    assert f"y = {rows.tolist()}" in verdict.explain()


def test_the_ridge_of_the_literature_is_not_shift_equivariant():
    ridged = partial(estimators.local_polynomial, degree=2, ridge=True)
    assert rc.check_properties(ridged, "m(x0)", only=["shift", "scale"]).failed == ["shift"]


def test_integer_covariates_that_are_truncated_are_caught():
    def standardises_in_the_type_of_x(X, y):
        scaled = X.copy()
        scaled[:] = X / (X.max() or 1)  # exact on 0 and 1
        return estimators.residual_variance(scaled, y)

    verdict = rc.check_properties(standardises_in_the_type_of_x, "sigma^2", only="narrow integers")
    assert "with X as int64" in verdict.properties["narrow integers"].detail


def test_strict_properties_catch_what_plain_numpy_does():
    verdict = rc.check_properties(rice, "sigma^2", strict=True, examples=4)
    assert verdict.failed == ["tie order", "narrow integers"]


@pytest.mark.parametrize(
    ("target", "shift", "scale"),
    [
        ("E[m^2]", "not applicable", "holds"),
        ("E[exp(m)]", "holds", "not applicable"),
        ("E[log(m)]", "not applicable", "holds"),
        ("E[sin(m)]", "not applicable", "not applicable"),
        ("E[m^2 + m]", "not applicable", "not applicable"),
        ("P(m > 0.5)", "not applicable", "holds"),
    ],
)
def test_only_the_equivariance_that_the_target_implies_is_demanded(target, shift, scale):
    verdict = rc.check_properties(lambda X, y, g: g(y).mean(), target, only=["shift", "scale"])
    assert [result.status for result in verdict.properties.values()] == [shift, scale]


def test_a_fault_that_needs_many_rows_shrinks_to_the_fewest_that_show_it():
    def drops_rows_past_20(X, y):
        return y[:20].mean()

    result = rc.check_properties(drops_rows_past_20, "E[m]", only="row order").properties
    assert len(result["row order"].counterexample.call.y) == 21


def test_a_waiver_needs_a_reason_and_shows_it():
    def first_half(X, y):
        return y[: len(y) // 2].mean()

    verdict = rc.check_properties(first_half, "E[m]", waive={"row order": "splits the sample"})
    assert verdict
    assert "row order: waived, splits the sample" in verdict.explain()
    for waive in (["row order"], {"row order": " "}):
        with pytest.raises(ValueError, match="a reason"):
            rc.check_properties(first_half, "E[m]", waive=waive)
    with pytest.raises(ValueError, match=r"'row order'.*got 'order'"):
        rc.check_properties(first_half, "E[m]", waive={"order": "misspelt"})


def test_an_estimator_that_never_works_is_inconclusive():
    verdict = rc.check_properties(lambda X, y: X[:, 1] @ y, "E[m]")
    assert verdict.outcome == "inconclusive"
    assert "d=1, it raises IndexError" in verdict.explain()


def test_the_replay_line_repeats_the_published_verdict(monkeypatch):
    heard = []
    monkeypatch.setattr(journal, "listeners", [heard.append])
    np.random.seed(5)
    verdict = rc.check_properties(expands_the_square, "sigma^2", examples=3, seed=7)
    assert np.random.random() == np.random.RandomState(5).random()
    assert heard == [verdict]
    record = json.loads(json.dumps(verdict.to_dict()))
    assert record["explanation"] == verdict.explain()
    assert record["properties"]["large offsets"]["counterexample"]["y"]
    monkeypatch.setattr(journal, "seed_offset", 0)
    assert eval(verdict.replay).to_dict() == verdict.to_dict()


def test_the_decorator_makes_one_test_of_each_property(pytester):
    pytester.makepyfile("""
        import ratecheck as rc

        def first_half(X, y):
            return y[: len(y) // 2].mean() ** 2

        @rc.parametrize_with_properties(
            [first_half], "E[m^2]", waive={"float32": "doubles only"}, examples=2
        )
        def test_it(estimator, check):
            check(estimator)
    """)
    result = pytester.runpytest("-v")
    result.assert_outcomes(passed=6, failed=1, skipped=1, xfailed=1)
    result.stdout.fnmatch_lines(["*first_half-row_order* FAILED*", "*with the rows reversed*"])


def test_an_empty_list_of_estimators_is_refused_rather_than_skipped():
    with pytest.raises(ValueError, match="nothing would be tested"):
        rc.parametrize_with_properties([], "E[m]")
