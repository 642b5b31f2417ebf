"""Have Hypothesis generate the models or problems of one check, the same for the same seed."""

from typing import Any, NamedTuple

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis.control import current_build_context
from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS, HypothesisProvider
from hypothesis.strategies import SearchStrategy
from hypothesis.vendor.pretty import RepresentationPrinter


class ReproducibleProvider(HypothesisProvider):
    """Hypothesis' own choices, less the constants it collects from whichever modules are loaded.

    Those would make the models of a check depend on the tests that ran before it.
    """

    def _maybe_draw_constant(self, *arguments: Any, **options: Any) -> None:
        return None


AVAILABLE_PROVIDERS["ratecheck"] = f"{__name__}.{ReproducibleProvider.__name__}"


def reproducibly(**options: Any) -> settings:
    """Return settings under which Hypothesis is silent, and depends on nothing but its seed."""
    return settings(
        backend="ratecheck",
        database=None,
        deadline=None,
        derandomize=False,
        verbosity=Verbosity.quiet,
        suppress_health_check=list(HealthCheck),
        **options,
    )


class Example(NamedTuple):
    """A generated value, and the call that built it, such as "make(sigma=2.0)", if known."""

    value: object
    built_by: str | None


def generate(strategy: SearchStrategy[object], count: int, random_seed: int) -> list[Example]:
    """Return up to `count` examples. They are judged afterwards, out of Hypothesis' sight.

    Left to judge them, it would hunt for unlucky samples and shrink towards them.
    """
    examples: list[Example] = []

    @seed(random_seed)
    @reproducibly(max_examples=count, phases=[Phase.generate])
    @given(strategy)
    def collect(value: object) -> None:
        examples.append(Example(value, _built_by(value)))

    collect()
    return examples


def _built_by(value: object) -> str | None:
    """Return what Hypothesis would print for a falsifying example, unless that says no more."""
    printer = RepresentationPrinter(context=current_build_context())
    printer.pretty(value)
    call = " ".join(printer.getvalue().split()).replace("( ", "(").replace(", )", ")")
    is_informative = "<" not in call and not call.startswith(f"{type(value).__name__}(")
    return call if is_informative else None
