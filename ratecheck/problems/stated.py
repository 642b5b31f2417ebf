"""What densities and treatments share: a model stated in plain values, and a rate from theory."""

import json
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from dataclasses import MISSING, dataclass, field, fields
from functools import lru_cache
from typing import Any, ClassVar, Self

from ratecheck.naming import checksum
from ratecheck.problems.formulas import function_of
from ratecheck.problems.rates import FormulaRate, no_default_rate
from ratecheck.protocol import (
    BadEstimator,
    Experiment,
    Ladder,
    Limits,
    Scenario,
    Theory,
    numbers_in,
)
from ratecheck.siblings import theory


@dataclass(frozen=True, kw_only=True, repr=False)
class StatedModel(ABC):
    """A model whose arguments are numbers and text, so that its repr and its recipe rebuild it."""

    d: int
    s: float
    is_generated: bool = field(default=False, compare=False)

    targets: ClassVar[Mapping[str, str]]  # each target as users write it, by theory's name for it
    smoothed: ClassVar[Collection[str]] = ()  # the targets that are values of a function

    @abstractmethod
    def experiment(self, target: str, n: int) -> Experiment:
        """Return the experiment for a target, which has theory's name."""

    @abstractmethod
    def unmet_hypothesis(self, target: str) -> str | None:
        """Return what theory's rate needs and the model lacks, if anything."""

    @abstractmethod
    def simpler(self) -> Iterator[tuple[Self, str | None]]:
        """Yield relatives, the simplest first, each with the one feature that it keeps, if any."""

    @abstractmethod
    def traits(self) -> list[tuple[str, object]]:
        """Return the respects in which the models of one check should differ."""

    def roughness(self, target: str, n: int) -> float:
        """Return w(h) / h^s for a smoothed target, where w is the model's own modulus."""
        return 1.0

    def name_of(self, target: object) -> str:
        """Return theory's name for a target, if it is one of this model's."""
        name = "" if callable(target) else theory.read_target(target).name  # type: ignore[arg-type]
        if name not in self.targets:
            raise ValueError(
                f"the targets of a {type(self).__name__} are "
                f"{', '.join(map(repr, self.targets.values()))}; got {target!r}. For anything "
                "else, pass rc.Problem(model.sample, truth)"
            )
        return name

    def derive(self, target: str) -> theory.FunctionalRate | theory.CurveRate:
        return _derive(target, self.d, self.s)

    def tuning(self, target: str, n: int, unit: float = 1) -> dict[str, Any]:
        """Return the hints d and s, and theory's h and k. `unit` is the spread of X."""
        k = _neighbours(self.derive(target).k, n)
        hints = {"d": self.d, "s": int(self.s) if self.s % 1 == 0 else self.s}
        return hints | {"h": unit * (k / n) ** (1 / self.d), "k": max(1, min(round(k), n - 1))}

    def arguments(self) -> dict[str, Any]:
        """Return the arguments that differ from their defaults, the positional ones first."""
        stated = sorted((f for f in fields(self) if f.compare), key=lambda f: f.kw_only is True)
        values = {f.name: (getattr(self, f.name), f.default) for f in stated}
        return {k: v for k, (v, default) in values.items() if default is MISSING or v != default}

    def recipe(self) -> dict[str, Any]:
        return {"m": None, type(self).__name__: json.loads(json.dumps(self.arguments()))}

    def __repr__(self) -> str:
        shown = (f"{name}={value!r}".removesuffix(".0") for name, value in self.arguments().items())
        return f"{type(self).__name__}({', '.join(shown)})"


class StatedScenario(Scenario):
    """`only_when` names the feature without which a simpler relative was no counterexample."""

    source: StatedModel
    target: str

    def __init__(self, model: StatedModel, target: str, only_when: str | None = None) -> None:
        self.name, self._only_when = model.name_of(target), only_when
        self.source, self.target = model, target.strip()
        self.seed, self.is_generated = checksum(repr(model)), model.is_generated
        self.is_nonparametric = model.is_generated and self.name in model.smoothed

    def at(self, n: int) -> Experiment:
        return self.source.experiment(self.name, n)

    def ladder(self, rate: Any, limits: Limits, asked: Collection[str]) -> Ladder:
        model, derived = self.source, self.source.derive(self.name)
        if rate is None and (needed := model.unmet_hypothesis(self.name)):
            raise no_default_rate(self.target, needed, model)
        claim = FormulaRate(derived.rate if rate is None else rate, d=model.d, s=model.s)
        return _Ladder(self, claim, limits.sizes(), derived.explain() if rate is None else None)

    def code(self) -> tuple[str, list[str]]:
        return f"{self.target!r}, rc.{self.source!r}", []

    def simpler(self) -> Iterator[Scenario]:
        relatives: dict[StatedModel, str | None] = {}
        for relative, feature in self.source.simpler() if self.is_generated else ():
            relatives.setdefault(relative, feature)
        for relative, feature in relatives.items():
            if feature or relative != self.source:
                yield StatedScenario(relative, self.target, feature)

    def recipe(self) -> Mapping[str, Any]:
        return self.source.recipe()

    def advice(self, estimator: Any, asked: Collection[str]) -> str | None:
        return self._only_when and f"on this model, the fault is clear only when {self._only_when}"


@dataclass(frozen=True)
class _Ladder(Ladder):
    scenario: StatedScenario
    working: str | None

    @property
    def knows_its_bias(self) -> bool:
        return self.scenario.name in self.scenario.source.smoothed

    def theory(self, scale: float) -> Theory:
        """A smoother's bias follows w(h), which nears h^s only once h resolves the model."""
        rough = self.scenario.source.roughness(self.scenario.name, round(scale))
        return super().theory(scale)._replace(sound_bias=rough)

    def derivation(self) -> str | None:
        return self.working


def numbers_from(result: Any, count: int, wanted: str = "a number") -> Any:
    """Return an estimator's result as a float or, if it should hold several, as an array."""
    if isinstance(result, float) and count == 1:
        return result
    values = numbers_in(result)
    if values is None or values.size != count:
        got = f"an array of shape {values.shape}" if values is not None else f"{result!r:.80}"
        raise BadEstimator(
            f"returned {got}; it must return {wanted}, or a result with that as its .value"
        )
    return values.ravel() if count > 1 else values.item()


@lru_cache(maxsize=256)
def _derive(target: str, d: int, s: float) -> theory.FunctionalRate | theory.CurveRate:
    return theory.target_rate(target, d=d, s=s)


@lru_cache(maxsize=1024)
def _neighbours(formula: Any, n: int) -> float:
    return float(function_of("n", formula)(float(n)))
