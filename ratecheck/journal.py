"""What checks share with the pytest plugin. It imports nothing, so the plugin loads at no cost."""

from collections.abc import Callable
from typing import Any

# Added to every check's seed; set by pytest's --rate-seed.
seed_offset = 0

# Each is called with every verdict.
listeners: list[Callable[[Any], None]] = []


def publish(verdict: Any) -> None:
    for listener in listeners:
        listener(verdict)
