"""Times and huge integers, which float64 would round."""

from datetime import datetime, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from estimators import local_polynomial, nearest_neighbours, neighbour_means, neighbour_regression
from tests.estimators import brute_force

NOW = 1_700_000_000_000_000_000  # In nanoseconds. Floats of this size are 256 apart.
STEPS, y = np.array([0, 100, 101, 110]), [0, 1, 2, 30]

FORMS = {
    "int64": lambda t: NOW + t,
    "least int64": lambda t: -(2**63) + t,
    "greatest uint64": lambda t: np.uint64(2**64 - 200) + t.astype(np.uint64),
    "Python integers": lambda t: [10**30 + int(step) for step in t],
    "nullable": lambda t: pd.Series(NOW + t, dtype="Int64"),
    "list with floats": lambda t: [[NOW + int(step), 0.5] for step in t],
    "frame with floats": lambda t: pd.DataFrame({"time": NOW + t, "dose": 0.5}),
    "datetime64": lambda t: (NOW + t).astype("datetime64[ns]"),
    "timedelta64": lambda t: (NOW + t).astype("timedelta64[ns]"),
    "days": lambda t: np.datetime64("2024-02-01") + t,
    "time zone": lambda t: pd.Series(pd.to_datetime(NOW + t, utc=True).tz_convert("Asia/Tokyo")),
    "datetime": lambda t: [datetime(2024, 2, 1) + timedelta(microseconds=int(step)) for step in t],
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_only_differences_matter(form):
    assert neighbour_means(form(STEPS), y, 1).tolist() == [1, 2, 1, 2]
    points = form(np.array([49, 50, 51, 106]))
    assert neighbour_regression(form(STEPS), y, points, 1).tolist() == [0, 0.5, 1, 30]


@given(
    st.lists(st.tuples(st.integers(0, 600), st.integers(0, 600)), min_size=4, max_size=8),
    st.tuples(*[st.integers(-(2**63), 2**63 - 601)] * 2),
)
def test_each_column_has_its_own_origin(steps, origin):
    point, *X = np.add(steps, origin).tolist()
    y = np.arange(len(X)) ** 2.0
    assert nearest_neighbours(X, 2).tolist() == brute_force.graph(X, 2)
    assert_allclose(neighbour_regression(X, y, point, 2), brute_force.regression(X, y, point, 2))


def test_x0_may_be_finer_than_x():
    assert neighbour_regression([NOW, NOW + 256], [0, 1], NOW + 127, 1) == 0
    assert neighbour_regression([NOW, NOW + 512], [0, 1], NOW + 257, 1) == 1
    days = np.array(["2024-02-01", "2024-02-02"], "datetime64[D]")
    assert neighbour_regression(days, [0, 1], np.datetime64("2024-02-01T12"), 1) == 0.5
    assert neighbour_regression(days, [0, 1], pd.Timestamp("2024-02-01 12:00:00.000000001"), 1) == 1


DATES = np.datetime64("1500-01-01") + STEPS


@pytest.mark.parametrize(
    ("X", "x0", "error", "message"),
    [
        ([0, 1, NOW, NOW + 1], 0, ValueError, f"{NOW} and {NOW + 1}, which float64 cannot"),
        (pd.to_datetime([0, 1, None, 3]), 0, ValueError, "X has no time in row 2"),
        (np.ma.masked_array(DATES, [0, 1, 0, 0]), 0, ValueError, "X has no time in row 1"),
        (DATES, pd.NaT, ValueError, "x0 has no time"),
        (DATES, 3.5, TypeError, r"X holds datetime64\[D\] values, so x0 must too, got 3.5"),
        (DATES, np.datetime64(NOW, "ns"), ValueError, "one coarser unit"),
        (pd.DataFrame({"day": DATES, "dose": 0.5}), 0, TypeError, "X mixes times with other"),
    ],
)
def test_what_cannot_be_measured_is_refused(X, x0, error, message):
    with pytest.raises(error, match=message):
        neighbour_regression(X, y, x0, 1)


def test_a_smoother_refuses_integers_that_it_would_merge():
    with pytest.raises(ValueError, match="subtract a typical row from X"):
        local_polynomial(NOW + STEPS, y, NOW + 100, h=50)
