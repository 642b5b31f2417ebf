"""The inner product, for compiled code."""

from estimators._inputs import Floats
from estimators.compiled.jit import inner_jit


@inner_jit("reassoc")
def dot(a: Floats, b: Floats) -> float:
    """Return a @ b, without the import of scipy that numba's own would need."""
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total
