"""The line of Python that repeats a check."""

from collections.abc import Callable, Sequence
from typing import Any

from ratecheck.engine.estimator import Estimator
from ratecheck.naming import call_of


def replay_line(
    check: Callable[..., object],
    estimator: Estimator,
    problem: tuple[str, Sequence[str]],
    options: dict[str, Any],
) -> str:
    """Return the call of `check`, with its seed and the options that are not at their defaults.

    `problem` is the code of its arguments, and notes. A comment says what must be substituted.
    """
    defaults = {**(check.__kwdefaults__ or {}), "seed": None}
    options = options | {"name": None if estimator.name == estimator.code else estimator.name}
    changed = {name: value for name, value in options.items() if value != defaults.get(name)}
    code, notes = problem[0], [*estimator.substitutions, *problem[1]]
    return with_notes(call_of(f"rc.{check.__name__}", estimator.code, code, **changed), notes)


def with_notes(call: str, notes: Sequence[str]) -> str:
    return f"{call}  # {'; '.join(notes)}" if notes else call
