"""The line of Python that repeats a check."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ratecheck.simulation.subjects import Subject


def replay_line(
    check: Callable[..., Any], subject: Subject, model: Any, options: dict[str, Any]
) -> str:
    """Return the call of `check` on this model, with its seed and the options not at default."""
    defaults = {**(check.__kwdefaults__ or {}), "seed": None}
    arguments = [subject.name, repr(subject.target.text)]
    arguments += [] if model is None else [f"rc.{model!r}"]
    arguments += [f"{name}={_literal(x)}" for name, x in options.items() if x != defaults[name]]
    return f"rc.{check.__name__}({', '.join(arguments)})"


def _literal(value: Any) -> str:
    if value == math.inf:
        return "float('inf')"
    return repr(value.item() if isinstance(value, np.generic) else value)
