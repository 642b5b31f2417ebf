"""Have Hypothesis generate the models of one check: varied, and the same for the same seed."""

import re
from collections import Counter
from typing import Any

from hypothesis import HealthCheck, Phase, Verbosity, given, seed, settings
from hypothesis.internal.conjecture.providers import AVAILABLE_PROVIDERS, HypothesisProvider
from hypothesis.strategies import SearchStrategy

from ratecheck.modelling.designs import UNIFORM
from ratecheck.modelling.model import Model

_CANDIDATES_FOR_EACH = 2  # from which the most varied models are kept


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


def generate(strategy: SearchStrategy[Model], count: int, random_seed: int) -> list[Model]:
    """Return up to `count` distinct models. They are judged afterwards, out of Hypothesis' sight.

    Left to judge them, it would hunt for unlucky samples and shrink towards them.
    """
    candidates: list[Model] = []

    @seed(random_seed)
    @reproducibly(max_examples=count * _CANDIDATES_FOR_EACH, phases=[Phase.generate])
    @given(strategy)
    def collect(model: Model) -> None:
        candidates.append(model)

    collect()
    for model in candidates:
        if not isinstance(model, Model):
            raise TypeError(f"the strategy must generate ratecheck.Model objects, got {model!r}")
    return _most_varied(list(dict.fromkeys(candidates)), count)


def _most_varied(candidates: list[Model], count: int) -> list[Model]:
    """Keep, one at a time, the model whose traits are rarest among those kept so far."""
    traits = {model: _traits(model) for model in candidates}
    seen: Counter[tuple[str, Any]] = Counter()
    kept: list[Model] = []
    while traits and len(kept) < count:
        kept.append(max(traits, key=lambda model: sum(0.5 ** seen[t] for t in traits[model])))
        seen.update(traits.pop(kept[-1]))
    return kept


def _traits(model: Model) -> list[tuple[str, Any]]:
    functions = frozenset(re.findall(r"[a-z]+(?=\()", model.m if isinstance(model.m, str) else ""))
    return [
        ("functions", functions),
        ("uniform", model.design == UNIFORM),
        ("lopsided", "x*" not in str(model.design) and model.design != UNIFORM),
        ("class", (model.d, model.s, model.nu)),
        ("noise", model.noise),
        ("sigma", model.sigma),
    ]
