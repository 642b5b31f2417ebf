"""Our Sobol points against scipy's, on which stored baselines rest."""

import numpy as np
import pytest
from scipy.stats import qmc

from ratecheck.problems.regression.options import MOST_DIMENSIONS
from ratecheck.problems.regression.sobol import Sobol


@pytest.mark.parametrize(("d", "seed"), [(1, 0), (2, 0), (3, 7), (MOST_DIMENSIONS, 0)])
def test_the_points_are_scipys_to_the_last_bit(d, seed):
    ours, theirs = Sobol(d, seed), qmc.Sobol(d, bits=52, seed=seed)
    for count in (2**14, 1, 1000):
        assert np.array_equal(ours.random(count), theirs.random(count))
