"""Simpler relatives of a generated model, to try as a counterexample."""

from collections.abc import Iterator
from dataclasses import replace

from ratecheck.problems.regression import shapes
from ratecheck.problems.regression.designs import UNIFORM
from ratecheck.problems.regression.model import Model


def simpler_models(model: Model) -> Iterator[Model]:
    """Yield relatives, the simplest first. Like the model, they still need adapting to a target."""
    if not model.adaptable:
        return
    plain = replace(model, design=UNIFORM, noise="gaussian")
    terms = shapes.terms_of(model.m)
    feature = next(index for index, term in enumerate(terms) if "x" in term)
    relatives = [
        replace(plain, m="x" if model.d == 1 else "x1", omega=None),
        replace(plain, m=shapes.total(0, terms[: feature + 1])),
        plain,
        replace(model, noise="gaussian"),
        replace(model, design=UNIFORM),
    ]
    yield from (relative for relative in dict.fromkeys(relatives) if relative != model)
