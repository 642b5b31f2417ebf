"""Have Hypothesis generate the models or problems of one check, the same for the same seed.

A strategy turns a series of simple choices into a value. Hypothesis' own way of making those
choices changes with its version, and borrows constants from whichever modules are loaded, so the
models of a check would depend on the tests before it. A backend of ours makes them instead.
"""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import repeat
from random import Random
from typing import Any, NamedTuple

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis.control import current_build_context
from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS, PrimitiveProvider
from hypothesis.strategies import SearchStrategy
from hypothesis.vendor.pretty import RepresentationPrinter

# One for each example. Hypothesis hands a backend no seed.
_GENERATORS: ContextVar[Iterator[Random]] = ContextVar("generators")
_ENDLESS = 2**64  # a wider range is taken to have no end, and only its part nearest 0 is used
_AT_AN_END = 0.2  # the share of floats that are an end of their range
_EXTRA_LENGTH = 8  # of text or bytes, beyond the least allowed


class SeededChoices(PrimitiveProvider):
    """Hypothesis' documented interface for a backend, with choices that are nearly uniform."""

    @contextmanager
    def per_test_case_context_manager(self) -> Iterator[None]:
        self._random = next(_GENERATORS.get())
        yield

    def draw_boolean(self, p: float = 0.5) -> bool:
        return self._random.random() < p

    def draw_integer(
        self, min_value: int | None = None, max_value: int | None = None, **_: object
    ) -> int:
        low = -math.inf if min_value is None else min_value
        high = math.inf if max_value is None else max_value
        return self._random.randint(*map(int, self._finite(low, high)))

    def draw_float(
        self, *, min_value: float = -math.inf, max_value: float = math.inf, **_: object
    ) -> float:
        ends = self._finite(min_value, max_value)
        if self.draw_boolean(_AT_AN_END):
            return float(self._random.choice(ends))
        return float(min(self._random.uniform(*ends), ends[1]))

    def draw_string(self, intervals: Any, *, min_size: int = 0, max_size: int = _ENDLESS) -> str:
        return "".join(map(chr, self._some(intervals, min_size, max_size)))

    def draw_bytes(self, min_size: int = 0, max_size: int = _ENDLESS) -> bytes:
        return bytes(self._some(range(256), min_size, max_size))

    def _finite(self, low: float, high: float) -> tuple[float, float]:
        if high - low <= _ENDLESS:
            return low, high
        centre, reach = min(max(0, low), high), 2 ** self._random.randint(0, 10)
        return max(low, centre - reach), min(high, centre + reach)

    def _some(self, codes: Sequence[int], least: int, most: int) -> list[int]:
        count = self._random.randint(least, min(most, least + _EXTRA_LENGTH)) if len(codes) else 0
        return self._random.choices(codes, k=count)


AVAILABLE_PROVIDERS["ratecheck"] = f"{__name__}.{SeededChoices.__name__}"


class _Simplest(Random):
    """Chooses False, and the number nearest 0."""

    def random(self) -> float:
        return math.nextafter(1, 0)

    def randint(self, a: Any, b: Any) -> Any:
        return min(max(0, a), b)

    uniform = randint


@contextmanager
def reproducibly(generators: Iterator[Random], **options: Any) -> Iterator[settings]:
    """Yield settings under which Hypothesis is silent, and each example uses the next generator."""
    token = _GENERATORS.set(generators)
    try:
        yield settings(
            backend="ratecheck",
            database=None,
            deadline=None,
            derandomize=False,
            verbosity=Verbosity.quiet,
            suppress_health_check=list(HealthCheck),
            **options,
        )
    finally:
        _GENERATORS.reset(token)


class Example(NamedTuple):
    """A generated value, and the call that built it, such as "make(sigma=2.0)", if known."""

    value: object
    built_by: str | None


def generate(strategy: SearchStrategy[object], count: int, random_seed: int) -> list[Example]:
    """Return up to `count` examples. They are judged afterwards, out of Hypothesis' sight.

    Left to judge them, it would hunt for unlucky samples and shrink towards them.
    """
    examples: list[Example] = []

    def generators() -> Iterator[Random]:
        if not examples:  # later versions of Hypothesis begin with the simplest by themselves
            yield _Simplest()
        yield from repeat(Random(random_seed))

    @seed(random_seed)
    @given(strategy)
    def collect(value: object) -> None:
        examples.append(Example(value, _built_by(value)))

    with reproducibly(generators(), max_examples=count, phases=[Phase.generate]) as quiet:
        quiet(collect)()
    return examples


def _built_by(value: object) -> str | None:
    """Return what Hypothesis would print for a falsifying example, unless that says no more.

    Only its own printer knows the arguments that `builds` or `map` passed.
    """
    printer = RepresentationPrinter(context=current_build_context())
    printer.pretty(value)
    call = " ".join(printer.getvalue().split()).replace("( ", "(").replace(", )", ")")
    is_informative = "<" not in call and not call.startswith(f"{type(value).__name__}(")
    return call if is_informative else None


def most_varied(candidates: list[Any], count: int) -> list[Any]:
    """Keep, one at a time, the model whose `traits()` are rarest among those kept so far."""
    traits = {model: model.traits() for model in candidates}
    seen: Counter[tuple[str, object]] = Counter()
    kept: list[Any] = []
    while traits and len(kept) < count:
        kept.append(max(traits, key=lambda model: sum(0.5 ** seen[t] for t in traits[model])))
        seen.update(traits.pop(kept[-1]))
    return kept
