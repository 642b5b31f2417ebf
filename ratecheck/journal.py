"""What checks share with the pytest plugin. It imports little, so the plugin loads at no cost."""

import json
from collections.abc import Callable
from typing import Any

# Added to every check's seed; set by pytest's --rate-seed.
seed_offset = 0

# The budget of a check that has none of its own; set by pytest's --rate-seconds.
seconds: float | None = None

# Each is called with every verdict.
listeners: list[Callable[[Any], None]] = []

latest: Any = None


def publish(verdict: Any) -> None:
    global latest
    latest = verdict
    for listener in listeners:
        listener(verdict)


def last_verdict() -> Any:
    """Return the result of the latest check, also if Ctrl-C ended it.

    Returns
    -------
    Result or None
        After Ctrl-C, what it had found by then, or None if that was nothing.
    """
    return latest


def as_json(record: Any, indent: int | None = None) -> str:
    """Return strictly valid JSON: numpy's numbers as plain ones, NaN and infinity as null."""
    lenient = json.dumps(record, default=lambda value: value.tolist())
    return json.dumps(json.loads(lenient, parse_constant=lambda name: None), indent=indent)
