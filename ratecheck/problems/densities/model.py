"""One density whose values and entropy are known, and the experiments on it."""

import math
from collections.abc import Collection, Iterator
from dataclasses import KW_ONLY, dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from ratecheck.arrays import Array, as_rows
from ratecheck.problems import laws
from ratecheck.problems.densities.mixture import Mixture
from ratecheck.problems.stated import StatedModel, numbers_from
from ratecheck.protocol import BadProblem, Experiment, Sample, Truth
from ratecheck.validation import number_between, whole_number

NORMAL = "stats.norm()"
_ROUNDING = 1e-12  # relative error that floating point alone explains
_LEAST_POINTS, _POINTS_A_BANDWIDTH = 128, 8  # at which the whole density is judged
_STEPS = (1, 0.7, 0.45, 0.25)  # of a modulus, as shares of h; one alone could match a period
_SMOOTHEST = 1e-4  # roughness, relative to the density, below which it counts as flat
_THINNING = 64  # of a sorted sample, which leaves its points evenly spread


@dataclass(frozen=True, repr=False)
class Density(StatedModel):
    """The law of X = location + scale·Z, where Z's first coordinate follows a mixture.

    Each further coordinate of Z is `correlation` times the one before, plus normal noise of
    variance 1 - correlation². The repr rebuilds the model.

    Parameters
    ----------
    mixture : distribution, str or list
        A frozen continuous distribution of scipy, its text such as "gamma(3)", or several.
    weights : list of float, optional
        Those of the components; equal by default.
    d, correlation
        The dimension, and the correlation above.
    s : float
        The Hölder smoothness. It is your claim, and is not verified.
    location, scale : float
        Those of every coordinate.
    x0 : float, optional
        The point of "f(x0)", or its first coordinate; by default, the first component's median.
    wander : float
        How far X, and x0 with it, move between replications of "f(x0)", in units of `scale`.

    Examples
    --------
    >>> model = Density(["norm(-1, 0.5)", "norm(1, 0.5)"], scale=1000)
    >>> model.sample(100, rng=0).shape
    (100, 1)
    >>> round(model.truth("entropy"), 4)
    8.2663
    """

    mixture: Any
    _: KW_ONLY
    weights: Any = None
    d: int = 1
    s: float = 2
    correlation: float = 0
    location: float = 0
    scale: float = 1
    x0: Any = None
    wander: float = 0

    targets: ClassVar = {"m(x0)": "f(x0)", "L2": "L2", "entropy": "entropy"}
    smoothed = ("m(x0)", "L2")

    def __post_init__(self) -> None:
        parts = self.mixture if isinstance(self.mixture, list | tuple) else [self.mixture]
        d = whole_number("d", self.d, least=1, most=50)
        x0 = None if self.x0 is None else _numbers("x0", self.x0, -1e100, {1, d})
        vars(self).update(
            mixture=tuple(map(_component, parts or [None])),
            d=d,
            s=number_between("s", self.s, 0.05, 20),
            correlation=number_between("correlation", self.correlation, -0.999, 0.999),
            location=number_between("location", self.location, -1e100, 1e100),
            scale=number_between("scale", self.scale, 1e-100, 1e100),
            x0=x0[0] if x0 and len(x0) == 1 else x0,
            wander=number_between("wander", self.wander, 0, 10),
        )
        if self.weights is not None:
            vars(self)["weights"] = _numbers("weights", self.weights, 1e-9, {len(parts)})
        if self.correlation and d == 1:
            raise ValueError(f"correlation={self.correlation:g} needs d of at least 2")

    def sample(self, n: int, rng: Any = None) -> Array:
        """Draw X, of shape (n, d). `rng` is a numpy Generator or a seed."""
        rng, n = np.random.default_rng(rng), whole_number("n", n, least=0)
        X = np.empty((n, self.d))
        X[:, 0] = self.first.sample(n, rng)
        for axis in range(1, self.d):
            X[:, axis] = self.correlation * X[:, axis - 1] + rng.normal(0, self._step, n)
        X *= self.scale
        X += self.location
        return X

    def pdf(self, X: ArrayLike) -> Array:
        """Return the density at each row of X."""
        Z = (as_rows(X, self.d) - self.location) / self.scale
        steps = (Z[:, 1:] - self.correlation * Z[:, :-1]) / self._step
        others = np.exp(-(steps**2) / 2) / (math.sqrt(2 * math.pi) * self._step * self.scale)
        return self.first.pdf(Z[:, 0]) / self.scale * others.prod(axis=1)

    def truth(self, target: str) -> float:
        """Return the true value of "f(x0)" or "entropy"."""
        if (name := self.name_of(target)) == "L2":
            raise ValueError(f"the truth of {target!r} is f itself; call model.pdf(points)")
        if name == "m(x0)":
            return float(self.pdf(self.point)[0])
        of_a_step = math.log(math.sqrt(2 * math.pi * math.e) * self._step)
        return self.first.entropy[0] + (self.d - 1) * of_a_step + self.d * math.log(self.scale)

    @cached_property
    def first(self) -> Mixture:
        """The law of Z's first coordinate."""
        return Mixture(self.mixture, self.weights)

    @cached_property
    def point(self) -> Array:
        """x0, as d coordinates. Those not given are at their means, given the first."""
        if isinstance(self.x0, tuple):
            return np.array(self.x0)
        median = self.scale * self.first.components[0].median()
        offset = median if self.x0 is None else self.x0 - self.location
        return self.location + offset * self.correlation ** np.arange(self.d)

    def experiment(self, target: str, n: int) -> Experiment:
        return DensityExperiment(self, target, n)

    def unmet_hypothesis(self, target: str) -> str | None:
        if target == "m(x0)" and not self.truth(target) < math.inf:
            return "a finite density at x0"
        if target == "entropy" and min(map(laws.finite_moments, self.first.components)) < 4:
            return "a law with 4 moments"
        return None

    def roughness(self, target: str, n: int) -> float:
        """w is the largest typical ⌈s⌉-th difference along the first axis, over steps up to h."""
        if target not in self.smoothed:
            return 1.0
        experiment, order = DensityExperiment(self, target, n), math.ceil(self.s)
        h = experiment.tuning["h"] / self.scale
        around = (experiment.points[:, :1] - self.location) / self.scale + h * np.linspace(
            -0.5, 0.5, 5
        )
        offsets = h * np.outer(_STEPS, np.arange(order + 1) - order / 2)
        values = self.first.pdf(np.add.outer(around.ravel(), offsets).ravel())
        values = np.nan_to_num(values, posinf=0).reshape(-1, *offsets.shape)
        modulus = math.sqrt((np.diff(values, order) ** 2).mean(axis=0).max())
        return max(modulus / h**self.s, _SMOOTHEST / self.first.spread ** (self.s + 1))

    def simpler(self) -> Iterator[tuple[Self, str | None]]:
        x0 = float(f"{(self.point[0] - self.location) / self.scale:.6g}")
        standard = replace(self, correlation=0, location=0, scale=1, x0=x0)
        normal = replace(standard, mixture=NORMAL, weights=None, x0=None)
        yield normal, None
        yield replace(normal, scale=self.scale), "the scale is far from 1"
        yield replace(normal, location=self.location / self.scale), "the data are not centred"
        yield replace(normal, correlation=self.correlation), "the coordinates are dependent"
        yield standard, "the density is not normal"

    def traits(self) -> list[tuple[str, object]]:
        families = frozenset(text.partition("(")[0] for text in self.mixture)
        return [
            ("mixture", self.mixture),
            ("families", families),
            ("class", (self.d, self.s)),
            ("scale", self.scale),
            ("is centred", not self.location),
            ("correlation", self.correlation),
        ]

    @property
    def _step(self) -> float:
        return math.sqrt(1 - self.correlation**2)


@dataclass(frozen=True, eq=False)
class DensityExperiment(Experiment):
    """`target` has theory's name, so "m(x0)" is the density at x0."""

    model: Density
    target: str
    n: int

    data_names = ("X",)

    @cached_property
    def tuning(self) -> dict[str, Any]:
        return self.model.tuning(self.target, self.n, self.model.scale * self.model.first.spread)

    @cached_property
    def points(self) -> Array:
        """x0, as rows. For the whole density they are spread as the data are."""
        model = self.model
        if self.target != "L2":
            return model.point[None]
        bandwidths = model.scale * model.first.spread / self.tuning["h"]
        count = max(_LEAST_POINTS, min(round(_POINTS_A_BANDWIDTH * bandwidths), self.n))
        X = model.sample(_THINNING * count, rng=0)
        return X[np.argsort(X[:, 0])[_THINNING // 2 :: _THINNING]]

    def draw(self, count: int, rng: np.random.Generator) -> Iterator[Sample]:
        model = self.model
        samples = model.sample(count * self.n, rng).reshape(count, self.n, model.d)
        reach = model.wander * model.scale * (self.target == "m(x0)")
        for X, shift in zip(samples, rng.uniform(-reach, reach, (count, model.d)), strict=True):
            yield Sample(X + shift if reach else X, truth=0.0, **self.tuning, **self._x0(shift))

    def error(self, result: Any, sample: Sample) -> float | Array:
        if self.target == "entropy":
            return numbers_from(result, 1)
        points = np.reshape(sample.hints["x0"], (-1, self.model.d))
        if hasattr(result, "score_samples"):  # scikit-learn's log density
            result = np.exp(result.score_samples(points))
        return numbers_from(result, len(points), f"the density at the {len(points)} point(s) of x0")

    def true_value(self, sample: Sample) -> float | Array:
        if self.target == "L2":
            raise BadProblem("an interval covers a number, not 'L2'; check 'f(x0)'")
        return sample.truth

    def shared_truth(self, accuracy: float = math.inf) -> Truth:
        model = self.model
        value = model.pdf(self.points) if self.target == "L2" else model.truth(self.target)
        error = model.first.entropy[1] if self.target == "entropy" else 0.0
        return Truth(value, error, _ROUNDING * float(np.abs(value).mean()))

    def identity(self) -> object:
        return repr(self.model), self.target, self.n, [f"{x:.6g}" for x in self.setting(("h", "k"))]

    def setting(self, asked: Collection[str]) -> list[float]:
        tuning = [self.tuning[name] if name in asked else 0 for name in ("h", "k")]
        return [*tuning, len(self.points)]

    def _x0(self, shift: Array) -> dict[str, Any]:
        """Return the hint x0: one point or many, and a number each if d = 1."""
        if self.target == "entropy":
            return {}
        points = self.points + shift
        x0 = points[:, 0] if self.model.d == 1 else points
        return {"x0": x0 if self.target == "L2" else x0[0]}


def _component(given: object) -> str:
    law = laws.as_law(given)
    text = law and laws.law_text(law)
    if not (isinstance(text, str) and hasattr(getattr(law, "dist", None), "pdf")):
        raise ValueError(
            "a component must be one of scipy's continuous laws of one number, such as "
            f"stats.gamma(3); got {text or given!r}. For another, write an rc.Problem"
        )
    laws.check_univariate("a component", law)
    return text


def _numbers(name: str, given: Any, least: float, counts: set[int]) -> tuple[float, ...]:
    values = tuple(number_between(name, x, least, 1e100) for x in np.atleast_1d(given).tolist())
    if len(values) not in counts:
        raise ValueError(f"{name} needs {' or '.join(map(str, counts))} entries, got {given!r}")
    return values
