"""Checks of the numbers and options that users pass."""

import math
from collections.abc import Collection
from numbers import Real
from typing import Any


def whole_number(name: str, value: Any, *, least: int, most: float = math.inf) -> int:
    """Return `value` as an int; a float such as 1e5 will do."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and value % 1 == 0 and least <= value <= most):
        limits = f"of at least {least}" if most == math.inf else f"from {least} to {most:g}"
        raise ValueError(f"{name} must be a whole number {limits}, got {value!r}")
    return int(value)


def number_between(name: str, value: Any, least: float, most: float) -> float:
    """Return `value` as a float within the closed range."""
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and least <= float(value) <= most):
        raise ValueError(f"{name} must be a number from {least:g} to {most:g}, got {value!r}")
    return float(value)


def flag(name: str, value: object) -> bool:
    """Return `value` as a bool. Text is refused, since "False" would count as true."""
    if value not in (True, False, None):
        raise ValueError(f"{name} must be True or False, got {value!r}")
    return bool(value)


def one_of(name: str, value: object, choices: Collection[str]) -> str:
    """Return `value` if it is among the choices."""
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}")
    return value
