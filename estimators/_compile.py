"""Compile kernels with numba, and keep the machine code on disk.

Importing numba is slow, so a module of kernels is imported by the function that first needs it.
"""

import hashlib
import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any

import numba
import numpy as np

# Casts for use in kernels, where every integer plays the part of an int.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
unsigned: Callable[[Any], int] = np.uint32  # type: ignore[assignment]


def kernel(function: Callable[..., Any] | None = None, **options: Any) -> Any:
    """Compile a function at its first call: `@kernel`, or `@kernel(...)` with numba's options.

    Division by zero gives inf or NaN, as in numpy. Always pass a kernel the same types: processes
    that compile it for different types at the same moment can swap each other's cache files.
    """
    if function is None:
        return partial(kernel, **options)
    # numba names cache files after the function, and overlooks changes to the code it calls.
    function.__qualname__ += "_" + _fingerprint(Path(inspect.getfile(function)).parent)
    compiled = numba.njit(
        function, error_model="numpy", nogil=True, no_cfunc_wrapper=True, **options
    )
    with suppress(RuntimeError):  # No folder is writeable: each process compiles for itself.
        compiled.enable_caching()
    return compiled


def lean_kernel(function: Callable[..., Any]) -> Any:
    """Compile a kernel that allocates nothing, and so need not count references to its arrays."""
    return kernel(function, _nrt=False)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a function that allocates nothing into the kernels that call it."""
    return numba.njit(
        function,
        error_model="numpy",
        forceinline=True,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        _nrt=False,
    )


@cache
def _fingerprint(folder: Path) -> str:
    """Return a digest of the source files in a folder."""
    sources = (file.read_bytes() for file in sorted(folder.glob("*.py")))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:8]
