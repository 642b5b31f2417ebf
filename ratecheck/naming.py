"""Show the user's functions and values as they were written, the same in every process."""

import ast
import inspect
import linecache
import re
import zlib
from contextlib import suppress
from functools import lru_cache, partial
from numbers import Number
from types import FunctionType
from typing import Any

import numpy as np

_LONGEST_ARRAY = 8  # entries that are written out
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def code_for(value: Any, unknown: str = "function") -> str:
    """Return Python that stands for the value; `unknown`, for a lambda whose source is lost.

    Examples
    --------
    >>> code_for(partial(np.quantile, q=0.25)), code_for(np.array([1.0, 2.0]))
    ('partial(quantile, q=0.25)', 'np.array([1.0, 2.0])')
    """
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not np.isfinite(value):
        return f"float('{value}')"
    if isinstance(value, np.ndarray):
        is_short = value.size <= _LONGEST_ARRAY
        return f"np.array({value.tolist()})" if is_short else f"<array of shape {value.shape}>"
    if type(value) is tuple:
        return f"({', '.join(map(code_for, value))}{',' * (len(value) == 1)})"
    if isinstance(value, partial):
        arguments = [code_for(value.func, unknown), *map(code_for, value.args)]
        return call_of("partial", *arguments, **value.keywords)
    if _is_frozen(value):
        return call_of(f"stats.{value.dist.name}", *map(code_for, value.args), **value.kwds)
    if isinstance(value, FunctionType) and value.__name__ == "<lambda>":
        return _source_of_lambda(value) or unknown
    if isinstance(name := getattr(value, "__name__", None), str):
        return name
    if type(value).__repr__ is object.__repr__:
        return f"{type(value).__name__}()"
    text = re.sub(r"<function (?:\S*\.)?(\S+) at 0x\w+>", r"\1", " ".join(repr(value).split()))
    return re.sub(r" at 0x\w+", "", text)


def call_of(function: str, /, *arguments: str, **keywords: object) -> str:
    """Return a call, given the code of its positional arguments and the values of the others."""
    named = [f"{name}={code_for(value)}" for name, value in keywords.items()]
    return f"{function}({', '.join([*arguments, *named])})"


def captured(function: object) -> list[str]:
    """Return, as "sigma=2.0", the plain values in a function's closure and defaults."""
    if not isinstance(function, FunctionType):
        return []
    parameters = inspect.signature(function, follow_wrapped=False).parameters.values()
    values = {parameter.name: parameter.default for parameter in parameters}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # the variable is not set yet
            values[name] = cell.cell_contents
    return _plain(values)


def essence(function: object) -> str:
    """Return text that tells functions apart, whether or not their source can be found.

    A lambda's is the same if its variables come from a closure, or are substituted in a replay.
    """
    if not (isinstance(function, FunctionType) and function.__name__ == "<lambda>"):
        return f"{code_for(function)} {captured(function)}"
    code = function.__code__
    values = _plain({name: function.__globals__.get(name) for name in code.co_names})
    numbers = [constant for constant in code.co_consts if isinstance(constant, Number)]
    names = sorted(code.co_names + code.co_freevars)
    return f"{names} {numbers} {sorted(values + captured(function))}"


def substitutions(function: object, unknown: str) -> list[str]:
    """Say what a reader must fill in before `code_for(function, unknown)` can be run."""
    code = code_for(function, unknown)
    notes = [f"substitute your function for `{unknown}`"] if code == unknown else []
    if "<locals>" in getattr(function, "__qualname__", "") and (values := captured(function)):
        notes.append(
            f"{'the lambda' if code.startswith('lambda') else code} has {', '.join(values)}"
        )
    return notes


def printable(text: str) -> str:
    r"""Write out the control codes that a terminal would obey, and what UTF-8 cannot encode.

    Examples
    --------
    >>> print(printable("σ² \x1b[2J"))
    σ² \x1b[2J
    """
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="backslashreplace"))


def _plain(values: dict[str, object]) -> list[str]:
    return [
        f"{name}={code_for(value)}"
        for name, value in values.items()
        if isinstance(value, Number | str | tuple | np.ndarray) or _is_frozen(value)
    ]


def _is_frozen(value: object) -> bool:
    """Whether it is one of scipy's distributions, with its parameters."""
    return all(hasattr(value, name) for name in ("dist", "args", "kwds"))


def _source_of_lambda(function: FunctionType) -> str | None:
    """Find the innermost lambda whose body holds all of the function's instructions."""
    code = function.__code__
    spans = [
        ((line, column), (last_line, last_column))
        for line, last_line, column, last_column in code.co_positions()
        if last_column and last_line and line and column is not None
    ]
    source = "".join(linecache.getlines(inspect.getfile(code), function.__globals__))
    candidates = [
        node
        for node in _lambdas_in(source)
        if node.lineno == code.co_firstlineno
        and all(
            (node.body.lineno, node.body.col_offset) <= start
            and end <= (node.body.end_lineno, node.body.end_col_offset)
            for start, end in spans
        )
    ]
    if not candidates or (not spans and len(candidates) > 1):
        return None
    return ast.unparse(max(candidates, key=lambda node: node.col_offset))


@lru_cache(maxsize=16)
def _lambdas_in(source: str) -> list[ast.Lambda]:
    try:
        return [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Lambda)]
    except SyntaxError:  # the file has been edited since it was loaded
        return []
