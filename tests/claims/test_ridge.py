"""Gaïffas' Definition 4: the ridge acts only if the normal matrix has an eigenvalue below √N.

That happens until the window holds about 1/λ² rows, where λ is the limit's smallest eigenvalue.
"""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from estimators import local_polynomial
from tests.claims.evidence import examples, generator
from tests.claims.windows import kernels
from theory import smallest_eigenvalue


def error_on_a_polynomial(degree, kernel, rows):
    x = np.linspace(-1, 1, round(rows))
    y = 10 + x * np.polyval(generator(degree).uniform(-1, 1, degree), x)
    return local_polynomial(x, y, 0, h=1, degree=degree, kernel=kernel, ridge=True) - 10


@examples(12)
@given(st.integers(1, 3), kernels)
def test_polynomials_are_reproduced_only_once_the_window_is_full_enough(degree, kernel):
    enough = float(smallest_eigenvalue(0, degree, kernel)) ** -2
    assert error_on_a_polynomial(degree, kernel, 1.3 * enough) == pytest.approx(0, abs=1e-9)
    assert error_on_a_polynomial(degree, kernel, 0.7 * enough) < -0.01
