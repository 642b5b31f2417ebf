"""A digest of everything that an estimator is made of, the same in every process.

It follows a function into its code, defaults and closure, the globals that it names and the
modules that it imports, and an object into its class and state. An installed library counts by
its version. Comments, line numbers and file names do not count.
"""

import dis
import hashlib
import importlib
import random
import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

from ratecheck.engine.user_code import is_library

_ATOMS = (type(None), type(...), bool, int, float, complex, str)
# Entries of a class or module that say where it is, or that Python fills in as it runs.
_INCIDENTAL = frozenset({
    "__builtins__", "__cached__", "__dict__", "__doc__", "__file__", "__firstlineno__",
    "__loader__", "__module__", "__path__", "__slotnames__", "__spec__", "__warningregistry__",
    "__weakref__", "_abc_impl",
})  # fmt: skip


def fingerprint(*things: Any) -> str:
    """Return a digest that changes if any of the things, or anything that they use, does.

    Examples
    --------
    >>> def scaled_mean(factor):
    ...     return lambda X, y: factor * y.mean()
    >>> [fingerprint(scaled_mean(1)) == fingerprint(scaled_mean(factor)) for factor in (1, 2)]
    [True, False]
    """
    digest, queue = hashlib.sha256(), deque(things)
    seen: dict[int, tuple[int, Any]] = {}  # holds each object, so that its id is not reused
    while queue:
        thing = queue.popleft()
        if type(thing) in _ATOMS:
            digest.update(f"{thing!a};".encode())
        elif type(thing) in (bytes, bytearray):
            digest.update(b"bytes %d;" % len(thing) + thing)
        elif id(thing) in seen:
            digest.update(b"again %d;" % seen[id(thing)][0])
        else:
            if not isinstance(thing, tuple | frozenset | CodeType):  # Python shares these at will
                seen[id(thing)] = len(seen), thing
            parts = _parts(thing)
            digest.update(f"{type(thing).__name__} {len(parts)};".encode())
            queue.extend(parts)
    return digest.hexdigest()


def _parts(thing: Any) -> list[Any]:
    if type(thing) in (tuple, list):
        return list(thing)
    if type(thing) in (dict, MappingProxyType):
        return list(thing.items())
    if type(thing) in (set, frozenset):
        return sorted(thing, key=lambda item: ascii(item) if type(item) in _ATOMS else str(item))
    if type(thing) is np.ndarray and not thing.dtype.hasobject:
        return [str(thing.dtype), thing.shape, thing.tobytes()]
    if isinstance(thing, CodeType):
        names = thing.co_names, thing.co_varnames, thing.co_argcount, thing.co_kwonlyargcount
        return [thing.co_code, thing.co_consts, thing.co_exceptiontable, *names]
    if isinstance(thing, FunctionType):
        return _function_parts(thing)
    if isinstance(thing, ModuleType):
        return _installed(thing.__name__) or _namespace(thing)
    if isinstance(thing, type):
        installed = "<locals>" not in thing.__qualname__ and _installed(thing.__module__)
        return [thing.__qualname__, installed or (thing.__bases__, _namespace(thing))]
    return _object_parts(thing)


def _function_parts(function: FunctionType) -> list[Any]:
    code, namespace = function.__code__, function.__globals__
    installed = _installed(namespace.get("__name__"))
    if installed and "<locals>" not in code.co_qualname:
        return [*installed, code.co_qualname]
    parts = [code, function.__defaults__, function.__kwdefaults__, vars(function)]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # the variable is not set yet
            parts.append(cell.cell_contents)
    return parts + (installed or list(_globals_used(code, namespace)))


def _globals_used(code: CodeType, namespace: dict[str, Any]) -> Iterator[Any]:
    instructions = [i for i in dis.get_instructions(code) if i.opname != "EXTENDED_ARG"]
    for index, instruction in enumerate(instructions):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield namespace.get(instruction.argval)
        elif instruction.opname == "IMPORT_NAME":
            level, names = (earlier.argval for earlier in instructions[index - 2 : index])
            with suppress(Exception):  # the import may be an optional one
                yield importlib.__import__(instruction.argval, namespace, None, names or (), level)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _globals_used(constant, namespace)


def _object_parts(thing: Any) -> list[Any]:
    if thing is np.random.mtrand._rand or thing is random._inst:
        return []  # every batch seeds these
    if isinstance(thing, MethodType):
        return [thing.__func__, thing.__self__]
    if isinstance(thing, property):
        return [thing.fget]
    if isinstance(thing, cached_property):
        return [thing.func]
    if isinstance(thing, staticmethod | classmethod):
        return [thing.__func__]
    state = getattr(thing, "__dict__", {})
    if "__wrapped__" in state and is_library(type(thing).__module__):  # a cache, or numba
        return [type(thing), state["__wrapped__"], state.get("targetoptions")]
    try:
        recipe = thing.__reduce_ex__(4)
    except Exception:  # a lock, an open file or a handle
        return [type(thing), getattr(thing, "__name__", None), state]
    if isinstance(recipe, str):
        return [type(thing), recipe, _installed(getattr(thing, "__module__", None))]
    return [type(thing), *recipe[:3], *(list(items or ()) for items in recipe[3:5])]


def _namespace(owner: Any) -> list[Any]:
    return sorted(item for item in vars(owner).items() if item[0] not in _INCIDENTAL)


def _installed(module: str | None) -> list[str]:
    """Return what identifies a library's module; nothing, if it is the user's own."""
    if module is None or not is_library(module):
        return []
    package = sys.modules.get(module.partition(".")[0])
    return [module, str(getattr(package, "__dict__", {}).get("__version__"))]
