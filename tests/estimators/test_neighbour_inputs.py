"""What the neighbour estimators accept, and what they say when they refuse."""

import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from estimators import (
    in_degrees,
    nearest_neighbours,
    neighbour_means,
    neighbour_moment,
    neighbour_plugin,
    neighbour_regression,
    residual_variance,
)

X = np.array([[0.0, 0], [1, 0], [1, 0], [3, 2], [7, 1]])
y = np.array([1.0, 0, 1, 1, 0])

SUPERVISED = {
    "means": lambda X, y: neighbour_means(X, y, 2),
    "moment": lambda X, y: neighbour_moment(X, y, 3),
    "plugin": lambda X, y: neighbour_plugin(X, y, np.exp, 2),
    "variance": residual_variance,
    "regression": lambda X, y: neighbour_regression(X, y, X, 2),
}
ESTIMATORS = SUPERVISED | {
    "graph": lambda X, y: nearest_neighbours(X, 2),
    "degrees": lambda X, y: in_degrees(X, 2),
}


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


FORMS = {
    "list": np.ndarray.tolist,
    "int8": lambda a: a.astype(np.int8),
    "float32": lambda a: a.astype(np.float32),
    "big-endian": lambda a: a.astype(">f8"),
    "object": lambda a: a.astype(object),
    "column-major": np.asfortranarray,
    "strided": lambda a: np.repeat(a, 2, axis=0)[::2],
    "read-only": read_only,
    "data frame": lambda a: pd.DataFrame(a, index=[9, 3, 3, 0, 5]),
    "nullable": lambda a: pd.DataFrame(a).astype("Int64"),
}


@pytest.mark.parametrize("design", [X, X[:, 0].copy()], ids=["plane", "line"])
@pytest.mark.parametrize("name", ESTIMATORS)
def test_any_form_of_the_data_gives_the_same_and_is_left_alone(name, design):
    arguments = design.copy(), y.copy()
    expected = ESTIMATORS[name](*arguments)
    assert_array_equal(arguments[0], design)
    assert_array_equal(arguments[1], y)
    for form in FORMS.values():
        assert_array_equal(np.ravel(ESTIMATORS[name](form(design), form(y))), np.ravel(expected))


def test_booleans_count_as_zero_and_one():
    assert residual_variance(X > 0, pd.Series(y > 0)) == residual_variance(np.sign(X), y)


@pytest.mark.parametrize("name", ESTIMATORS)
@pytest.mark.parametrize(
    ("design", "error", "message"),
    [
        ([0, np.nan, 2, 3, 4], ValueError, "X must be finite, but row 1 holds nan"),
        (np.where(X == 2, -np.inf, X), ValueError, "X must be finite, but row 3 holds -inf"),
        ([0, 1, None, 3, 4], ValueError, "row 2"),
        (np.ma.masked_equal(X, 7), ValueError, "row 4"),
        ([], ValueError, "X is empty"),
        (np.empty((5, 0)), ValueError, "X is empty"),
        (np.zeros((5, 2, 2)), ValueError, r"got \(5, 2, 2\)"),
        (3.0, ValueError, r"got \(\)"),
        ([[0, 1], [2]], TypeError, "X must be a rectangular array"),
        (list("12345"), TypeError, "real numbers"),
        (X * 1j, TypeError, "complex"),
        (np.where(X == 7, -1.79e308, X), ValueError, "marks a missing value"),
    ],
)
def test_a_bad_design_is_refused(name, design, error, message):
    with pytest.raises(error, match=message):
        ESTIMATORS[name](design, y)


@pytest.mark.parametrize("name", SUPERVISED)
@pytest.mark.parametrize(
    ("response", "message"),
    [
        ([1, 2, np.inf, 4, 5], "y must be finite, but row 2 holds inf"),
        (y[:4], "X has 5 rows and y has 4"),
        (X, r"y must have shape .* got \(5, 2\)"),
    ],
)
def test_a_bad_response_is_refused(name, response, message):
    with pytest.raises(ValueError, match=message):
        SUPERVISED[name](X, response)


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda: nearest_neighbours(X, 5), ValueError, "k = 5 and n = 5"),
        (lambda: in_degrees([1.0]), ValueError, "k = 1 and n = 1"),
        (lambda: neighbour_means(X, y, 9), ValueError, "k = 9 and n = 5"),
        (lambda: neighbour_means(X, y, 0), ValueError, "k must be at least 1, got 0"),
        (lambda: neighbour_means(X, y, 2.5), TypeError, "k must be an integer, got 2.5"),
        (lambda: neighbour_means(X, y, True), TypeError, "k must be an integer, got True"),
        (lambda: neighbour_means(X, y, np.array([1, 2])), TypeError, "k must be an integer"),
        (lambda: neighbour_moment(X, y, 6), ValueError, "order = 6 and n = 5"),
        (lambda: neighbour_moment(X, y, 0), ValueError, "order must be at least 1"),
        (lambda: residual_variance([1], [1]), ValueError, "at least 2 rows"),
        (lambda: neighbour_regression(X, y, [0, 0], 6), ValueError, "k = 6 and n = 5"),
        (lambda: neighbour_regression(X, y, [0, 0, 0], 1), ValueError, r"\(G, 2\), got \(3,\)"),
        (lambda: neighbour_regression(X, y, 0.5, 1), ValueError, r"\(G, 2\), got \(\)"),
        (lambda: neighbour_regression(y, y, X, 1), ValueError, r"\(G, 1\), got \(5, 2\)"),
        (lambda: neighbour_regression(y, y, np.nan, 1), ValueError, "x0 must be finite"),
        (lambda: neighbour_plugin(X, y, math.exp, 2), TypeError, "g must be vectorised"),
        (lambda: neighbour_plugin(X, y, lambda m: max(m, 0), 2), TypeError, "must be vectorised"),
        (lambda: neighbour_plugin(X, y, np.sum, 2), ValueError, "g must be vectorised"),
        (lambda: neighbour_plugin(X, y, "exp(m)", 2), TypeError, "g must be a vectorised"),
    ],
)
def test_a_bad_argument_is_named(call, error, message):
    with pytest.raises(error, match=message):
        call()


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr("estimators.neighbours.compiled.MOST_ROWS", 4)
    with pytest.raises(ValueError, match="at most 4 rows, got 5"):
        nearest_neighbours(X)


@pytest.mark.parametrize(
    ("design", "x0", "shape"),
    [
        (y, 0.5, ()),
        (y, [0.5], (1,)),
        (y, [[0.5], [2]], (2,)),
        (y, [], (0,)),
        (X, [0, 1], ()),
        (X, [[0, 1]], (1,)),
        (X, np.empty((0, 2)), (0,)),
    ],
)
def test_regression_gives_one_value_a_point(design, x0, shape):
    assert np.shape(neighbour_regression(design, y, x0, np.int32(2))) == shape
