"""Compile kernels with numba, and keep the machine code on disk.

Importing numba is slow, so a module of kernels is imported by the function that first needs it.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numba


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile a function at its first call: `@kernel`, or `@kernel(...)` with numba's options.

    Division by zero gives inf or NaN, as in numpy.
    """
    if function is None:
        return partial(kernel, **options)
    compiled = numba.njit(function, error_model="numpy", nogil=True, **options)
    with suppress(RuntimeError):  # No folder is writeable: each process compiles for itself.
        compiled.enable_caching()
    return compiled
