"""Over Lipschitz functions on a line, the largest L2 risk falls as n^(-1/3) at best.

It takes a window of n^(2/3) rows. A wider one loses to bias, and a narrower one to noise.
"""

import numpy as np
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.neighbors import KNeighborsRegressor

import ratecheck as rc
from estimators import neighbour_regression
from tests.claims.evidence import assert_refuted


def regressogram(X, y, x0, n):
    bins = round(n ** (1 / 3))
    cells = (X[:, 0] * bins).astype(int)
    return (np.bincount(cells, y, bins) / np.bincount(cells, None, bins))[(x0 * bins).astype(int)]


def neighbours(exponent):
    def k_neighbours(n):
        return KNeighborsRegressor(round(n**exponent))

    return k_neighbours


@pytest.mark.parametrize("estimator", [neighbours(2 / 3), regressogram], ids=["knn", "bins"])
def test_windows_of_n_to_the_two_thirds_rows_attain_the_rate(estimator):
    rc.assert_rate(estimator, "L2", rc.worst_case(), max_n=8192)


@pytest.mark.parametrize("exponent", [0.85, 1 / 3], ids=["too many", "too few"])
def test_another_number_of_neighbours_is_refuted(exponent):
    """This takes large n, where a wide window is cheap for our estimator but not scikit-learn's."""

    def mistuned(X, y, x0, n):
        return neighbour_regression(X, y, x0, round(n**exponent))

    assert_refuted(mistuned, "L2", rc.worst_case())


def test_the_constant_fit_is_refuted():
    assert_refuted(DummyRegressor(), "L2", rc.worst_case(), max_n=16384)


@pytest.mark.parametrize(("adaptable", "outcome"), [(True, "agrees"), (False, "inconclusive")])
def test_neighbours_are_not_refuted_in_sup_where_flat_edges_delay_their_bias(adaptable, outcome):
    wave = "3 - 0.75*sin(7*(x - 0.37) + 1) + 0.5625*(x - 0.37)"
    model = rc.Model(wave, sigma=0.5, noise="bounded", design="3 - 2*x", adaptable=adaptable)
    # Even adapted, the bias drifts by 0.04 at the top, so noise can make a check inconclusive.
    outcomes = [rc.check_rate(neighbour_regression, "sup", model, seed=s).outcome for s in range(3)]
    assert "refuted" not in outcomes
    assert outcomes.count(outcome) >= 2
