"""One observational study whose average treatment effect is known, and the experiment on it."""

import math
from collections.abc import Collection, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from ratecheck.arrays import Array
from ratecheck.problems.regression.designs import UNIFORM
from ratecheck.problems.regression.model import Model
from ratecheck.problems.regression.noise import OUTCOMES
from ratecheck.problems.regression.options import as_text
from ratecheck.problems.regression.targets import read_target
from ratecheck.problems.stated import StatedModel, numbers_from
from ratecheck.protocol import Experiment, Sample, Truth

_LEAST_OVERLAP = 0.01  # of the propensity from 0 and 1; weights beyond 100 delay root-n too long


@dataclass(frozen=True, repr=False)
class Treatment(StatedModel):
    """Y = baseline(X) + A·effect(X) + σ·ε, where A is 1 with probability propensity(X).

    The target "ATE" is the mean of effect(X). The repr rebuilds the model.

    Parameters
    ----------
    propensity, baseline, effect : str
        Formulas in x1, x2, … (x for d = 1).
    s : float
        The Hölder smoothness of all three that the claim may assume.
    d, sigma, noise, design, dependence
        As in `Model`, given as numbers, text or scipy's laws.

    Examples
    --------
    >>> study = Treatment("0.2 + 0.6*x1", "x1 + x2", "x1^2")
    >>> X, a, y = study.sample(100, rng=0)
    >>> round(study.truth("ATE"), 6)
    0.333333
    """

    propensity: Any
    baseline: Any
    effect: Any
    _: KW_ONLY
    d: int = 2
    s: float = 2
    sigma: float | str = 1
    noise: Any = "gaussian"
    design: Any = UNIFORM
    dependence: float = 0

    targets: ClassVar = {"ATE": "ATE"}

    def __post_init__(self) -> None:
        for name in ("propensity", "baseline", "effect"):
            vars(self)[name] = as_text(name, getattr(self, name))
        control = self.control
        if control.substitutions() or control.noise in OUTCOMES:
            raise ValueError(
                "a Treatment adds its noise to y, and its design has a name or a formula; "
                f"for {control}, write an rc.Problem"
            )
        for name in ("d", "s", "sigma", "noise", "design", "dependence"):
            vars(self)[name] = getattr(control, name)
        if self.is_generated:  # most are never used, so their formulas are read later
            return
        self.gain.sample(1)
        if self.overlap <= 0:
            raise ValueError(
                f"the propensity {self.propensity!r} must lie strictly between 0 and 1, or some "
                "units could never be compared; shift or rescale it"
            )

    def sample(self, n: int, rng: Any = None) -> tuple[Array, np.ndarray, Array]:
        """Draw X, of shape (n, d), a, which is True for the treated, and y."""
        rng = np.random.default_rng(rng)
        X, y = self.control.sample(n, rng)
        a = rng.random(len(y)) < self.assignment.regression(X)
        y += a * self.gain.regression(X)
        return X, a, y

    def truth(self, target: str = "ATE") -> float:
        """Return the average treatment effect."""
        self.name_of(target)
        return self.gain.truth("E[m]")

    @cached_property
    def control(self) -> Model:
        """The regression model of y without the treatment."""
        shared = {"d": self.d, "s": self.s, "design": self.design, "dependence": self.dependence}
        return Model(
            self.baseline, sigma=self.sigma, noise=self.noise, adaptable=self.is_generated, **shared
        )

    @cached_property
    def assignment(self) -> Model:
        return replace(self.control, m=self.propensity)

    @cached_property
    def gain(self) -> Model:
        return replace(self.control, m=self.effect)

    @property
    def overlap(self) -> float:
        """How near the propensity comes to 0 or 1."""
        propensities = self.assignment.typical_values
        return float(min(propensities.min(), 1 - propensities.max()))

    def experiment(self, target: str, n: int) -> Experiment:
        return TreatmentExperiment(self, n)

    def unmet_hypothesis(self, target: str) -> str | None:
        if self.overlap < _LEAST_OVERLAP:
            return f"a propensity between {_LEAST_OVERLAP} and {1 - _LEAST_OVERLAP}"
        return read_target("E[m]").unmet_hypothesis(self.control)

    def simpler(self) -> Iterator[tuple[Self, str | None]]:
        plain = replace(self, propensity="0.5", effect="1", noise="gaussian")
        yield plain, None
        yield replace(plain, effect=self.effect), "the effect varies"
        yield replace(plain, propensity=self.propensity), "the treatment is confounded"
        yield replace(self, noise="gaussian"), "the treatment is confounded and the effect varies"

    def traits(self) -> list[tuple[str, object]]:
        formulas = (self.propensity, self.baseline, self.effect)
        bends = tuple(tuple(mark in each for mark in ("^", "abs", "cos")) for each in formulas)
        return [
            ("bends", bends),
            ("propensity bends", any(bends[0])),
            ("class", (self.d, self.s)),
            ("sigma", self.sigma),
            ("noise", self.noise),
        ]


@dataclass(frozen=True, eq=False)
class TreatmentExperiment(Experiment):
    model: Treatment
    n: int

    data_names = ("X", "a", "y")

    def draw(self, count: int, rng: np.random.Generator) -> Iterator[Sample]:
        model, n = self.model, self.n
        hints = model.tuning("ATE", n, float(model.control.covariates.widths.mean()))
        hints["propensity"] = model.assignment.regression
        X, a, y = model.sample(count * n, rng)
        for rows in (slice(start, start + n) for start in range(0, count * n, n)):
            yield Sample(X[rows], a[rows], y[rows], truth=0.0, **hints)

    def error(self, result: Any, sample: Sample) -> float | Array:
        return numbers_from(result, 1)

    def shared_truth(self, accuracy: float = math.inf) -> Truth:
        return read_target("E[m]").truth(self.model.gain, accuracy=accuracy)

    def identity(self) -> object:
        return repr(self.model), self.n, self.setting(("h", "k"))

    def setting(self, asked: Collection[str]) -> list[float]:
        tuning = self.model.tuning("ATE", self.n)
        return [tuning[name] if name in asked else 0 for name in ("h", "k")]
