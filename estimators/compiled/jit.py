"""Compile functions with numba, and keep the machine code on disk."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

if numba.config.DISABLE_JIT:
    raise RuntimeError(
        "NUMBA_DISABLE_JIT is set, but the estimators use vector instructions that only run "
        "compiled; unset it, and debug a function of your own through its .py_func"
    )

# Casts for use in compiled code, where every integer plays the part of an int.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
unsigned: Callable[[Any], int] = np.uint32  # type: ignore[assignment]


def jit(function: Callable[..., Any], **options: Any) -> Any:
    """Compile a function at its first call.

    Division by zero gives inf or NaN, as in numpy. Always pass it the same types: processes
    that compile it for different types at the same moment can swap each other's cache files.
    """
    # numba names cache files after the function, and overlooks changes to the code it calls.
    function.__qualname__ += "_" + _fingerprint()
    compiled = numba.njit(
        function, error_model="numpy", nogil=True, no_cfunc_wrapper=True, **options
    )
    with suppress(RuntimeError):  # No folder is writeable: each process compiles for itself.
        compiled._cache = _Cache(function)
    return compiled


def lean_jit(function: Callable[..., Any]) -> Any:
    """Compile a function that allocates nothing, and so need not count references to arrays."""
    return jit(function, _nrt=False)


def inner_jit(*fastmath: str) -> Callable[[Callable[..., Any]], Any]:
    """Do as `lean_jit` for compiled callers only, taking these liberties with rounding."""
    return partial(jit, fastmath=set(fastmath), _nrt=False, no_cpython_wrapper=True)


def inlined(function: Callable[..., Any]) -> Any:
    """Compile a function that allocates nothing into those that call it."""
    return numba.njit(
        function,
        error_model="numpy",
        forceinline=True,
        no_cpython_wrapper=True,
        no_cfunc_wrapper=True,
        _nrt=False,
    )


class _Cache(FunctionCache):
    """numba's cache of one function, made quick to load. A file that fails costs only time."""

    def load_overload(self, signature: object, context: object) -> object:
        # numba would first import all that it can compile, scipy.linalg included, which takes
        # far longer than the loading. Finished code needs only numba's memory allocator.
        rtsys.initialize(context)
        try:
            return self._load_overload(signature, context)
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError, EOFError, UnpicklingError):  # A full disk, or a damaged index.
            super().save_overload(signature, compiled)


@cache
def _fingerprint() -> str:
    """Return a digest of the package's `compiled` folders, which take no code from outside."""
    files = sorted(Path(__file__).parents[1].glob("**/compiled/*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:8]
