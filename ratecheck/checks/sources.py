"""Turn the `models` argument of a check into the models that it runs on."""

from collections.abc import Iterable
from typing import Any

from hypothesis.strategies import SearchStrategy

from ratecheck import journal
from ratecheck.modelling import strategies
from ratecheck.modelling.adaptation import adapt
from ratecheck.modelling.families import WorstCase
from ratecheck.modelling.generation import generate
from ratecheck.modelling.model import Model
from ratecheck.modelling.targets import Target
from ratecheck.validation import whole_number

EXAMPLES = 12  # models from a strategy: a kind that is one in three is all but sure to be there

Source = Model | WorstCase


def effective_seed(seed: int) -> int:
    """Return the user's seed, moved by pytest's --rate-seed."""
    return whole_number("seed", seed, least=0) + journal.seed_offset


def gather(models: Any, seed: int, examples: int = EXAMPLES) -> list[Source]:
    """Return the models as given or generated, before any is adapted to a target."""
    if models is None:
        models = strategies.models()
    if isinstance(models, SearchStrategy):
        return list(generate(models, whole_number("examples", examples, least=1, most=1000), seed))
    if isinstance(models, Model):
        return [models]
    if isinstance(models, WorstCase):
        return list(models.by_noise_level())
    if isinstance(models, Iterable) and not isinstance(models, str):
        entries = list(models)
        if any(entry is None for entry in entries):
            raise TypeError(f"each entry of models must be a Model, got None in {entries!r:.80}")
        sources = [source for entry in entries for source in gather(entry, seed, examples)]
        if not sources:
            raise ValueError("models is empty; pass at least one Model, or leave it out")
        return sources
    raise TypeError(
        "models must be a strategy such as rc.models(d=2), a Model, a list of them, or "
        f"rc.worst_case(); got {models!r:.80}"
    )


def adapted(source: Source, target: Target) -> Source:
    return adapt(source, target) if isinstance(source, Model) else source
