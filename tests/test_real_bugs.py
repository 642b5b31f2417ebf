"""A quick part of benchmarks/real_bugs, which installs nothing."""

import sys

import numpy as np
import pytest

from benchmarks.real_bugs import released
from benchmarks.real_bugs.bugs import BUGS, outcome
from benchmarks.real_bugs.environments import served


@pytest.mark.parametrize("report", ["torcheeg#71", "effectsize#584", "lifelines#8", "lpirfs#48"])
def test_a_reported_slip_is_refuted_and_its_repair_agrees(report):
    checks, faulty, repaired = BUGS[report]
    assert outcome(report, faulty, checks) == "refuted"
    assert outcome(report, repaired, checks) == "agrees"


def test_another_interpreter_is_sent_the_data_as_they_are_and_passes_on_its_errors():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(50, 2)).T.copy().T, rng.integers(9, size=50)  # X is stored by columns
    with served(released.mutual_information, sys.executable) as remote:
        with pytest.raises(RuntimeError, match="inconsistent numbers of samples"):
            remote(X, y[1:])
        assert remote(X + y[:, None], y) == released.mutual_information(X + y[:, None], y) > 0
