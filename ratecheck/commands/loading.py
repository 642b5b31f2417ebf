"""Load the user's code by name, and keep what it prints out of the command's own output."""

import contextlib
import ctypes
import gc
import os
import runpy
import sys
from collections.abc import Iterator
from functools import reduce
from importlib import import_module
from inspect import ismodule
from pathlib import Path
from typing import Any

REFERENCE = "module:name or file.py:name"
Files = dict[Path, dict[str, Any]]  # the names of each file that has been run


@contextlib.contextmanager
def output_diverted() -> Iterator[None]:
    """Send to standard error whatever the estimator prints: in Python, in C, or in a worker."""
    sys.stdout.flush()
    original = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        if os.name == "posix":
            ctypes.CDLL(None).fflush(None)
        os.dup2(original, 1)
        os.close(original)


@contextlib.contextmanager
def never_collected() -> Iterator[None]:
    """Hide all objects so far from the garbage collector, now and at exit.

    Libraries leave little garbage as they load, and searching them for it is slow.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def add_to_path(*references: str) -> None:
    """Let the user's code import from beside its files, and from the current folder."""
    modules = [reference.rpartition(":")[0].removesuffix(":") for reference in references]
    folders = [Path(module).resolve().parent for module in modules if module.endswith(".py")]
    sys.path[:0] = map(str, [*folders, Path.cwd()])


def load(reference: str, files: Files) -> Any:
    """Return what "module:name" or "file.py:name" refers to."""
    module, _, name = reference.rpartition(":")
    module = module.removesuffix(":")  # pytest's file.py::name
    if not module or not name:
        raise ValueError(f"name it as module:name or file.py:name, got {reference!r}")
    is_file = module.endswith(".py")
    if is_file and not Path(module).is_file():
        raise FileNotFoundError(f"there is no file {module!r} in {Path.cwd()}")
    add_to_path(reference)
    try:
        if is_file and (path := Path(module).resolve()) not in files:
            files[path] = runpy.run_path(module)
        names = files[path] if is_file else vars(import_module(module))
    except (Exception, SystemExit) as error:
        raise ImportError(f"cannot load {module}: {type(error).__name__}: {error}") from None
    first, *attributes = name.split(".")
    try:
        return reduce(getattr, attributes, names[first])
    except (KeyError, AttributeError):
        public = [key for key, value in names.items() if not ismodule(value) and key[0] != "_"]
        raise ImportError(f"{module} has no {name!r}; it has {', '.join(public[:20])}") from None
