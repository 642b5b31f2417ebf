"""Simpler relatives of a generated model, to try as a counterexample."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ratecheck.problems.regression import shapes
from ratecheck.problems.regression.designs import UNIFORM
from ratecheck.problems.regression.model import Model
from ratecheck.problems.regression.noise import NOISES, OUTCOMES


def simpler_models(model: Model) -> Iterator[tuple[Model, str | None]]:
    """Yield relatives, the simplest first. Like the model, they still need adapting to a target.

    Each curve comes plain, and then with one feature at a time, which is named beside it. Binary or
    count outcomes and the user's own design always stay, since the claim may be about them alone.
    """
    if not model.adaptable:
        return
    design = UNIFORM if model.covariates.is_standard else model.design
    noise = model.noise if model.noise in OUTCOMES else "gaussian"
    sigma = model.sigma
    if isinstance(sigma, str):
        sigma = float(shapes.decimal(model.noise_level, 1))
    plain = replace(model, design=design, noise=noise, sigma=sigma, dependence=0)
    terms = shapes.terms_of(model.m)
    first = next(index for index, term in enumerate(terms) if "x" in term)
    curves = [plain]
    if not model.monotone:  # a wave rises only together with its slope
        curves.insert(0, replace(plain, m=shapes.total(0, terms[: first + 1])))
    if model.covariates.is_standard:
        line = " + ".join(shapes.coordinate_names(model.d)[: 2 if model.dependence else 1])
        curves.insert(0, replace(plain, m=line, omega=None))

    relatives: dict[Model, str | None] = {}
    for curve in curves:
        relatives.setdefault(curve, None)
        for feature, changes in _features(model).items():
            relatives.setdefault(replace(curve, **changes), feature)
    for relative in (replace(model, noise=noise), replace(model, design=design)):
        relatives.setdefault(relative, None)
    yield from ((each, why) for each, why in relatives.items() if why or each != model)


def _features(model: Model) -> dict[str, dict[str, Any]]:
    features: dict[str, dict[str, Any]] = {}
    if isinstance(model.sigma, str):
        features["the noise varies"] = {"sigma": model.sigma}
    if model.dependence:
        features["the coordinates are dependent"] = {"dependence": model.dependence}
    if model.noise not in {*NOISES, *OUTCOMES}:
        features["the noise is not Gaussian"] = {"noise": model.noise}
    return features
