"""One regression model, Y = m(X) + σ·ε, whose truth is known."""

import json
from collections.abc import Callable
from dataclasses import KW_ONLY, MISSING, dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp

from ratecheck.arrays import Array
from ratecheck.naming import checksum, code_for
from ratecheck.problems.formulas import Vectorised, chunks, formula_text, function_of
from ratecheck.problems.regression.degenerate import DegenerateDesign
from ratecheck.problems.regression.designs import UNIFORM, CubeDesign
from ratecheck.problems.regression.integration import Integral, even_points
from ratecheck.problems.regression.noise import NOISES
from ratecheck.problems.regression.shapes import coordinate_names
from ratecheck.problems.regression.targets import Target, read_target
from ratecheck.siblings import theory
from ratecheck.validation import number_between, one_of, whole_number

MOST_DIMENSIONS = 50
SMOOTHNESS_RANGE = (0.05, 20)
WANDER = 0.1  # of generated models: half a bin, even where there are only five to a side


@dataclass(frozen=True, repr=False)
class Model:
    """A regression function, a design and a noise law. Its repr rebuilds it.

    Parameters
    ----------
    m : a formula in x (x1, x2, … for d > 1), or a callable from an (n, d) array to n values
    d : the dimension
    sigma : the standard deviation of the noise
    s, margin : the Hölder smoothness and the margin exponent that the claim may assume
    noise : "gaussian", "bounded", "skewed" or "heavy"
    design : "uniform" on the unit cube, a density in x for every coordinate, or one for each
    nu : instead of `design`, the density's shape around x0 = 0, in h; or a pair (left, right)
    x0 : the point of the target "m(x0)"; the centre of the design by default
    omega : the modulus of continuity at x0, a formula in h; h^s by default
    wander : how far m, and x0 with it, move between replications, so that bin edges average out
    adaptable : whether a check may move and rescale m to suit its target, as for generated models
    name : shown in its repr, to tell callable models apart

    Examples
    --------
    >>> model = Model("1 + x", sigma=0.5)
    >>> X, y = model.sample(100, rng=0)
    >>> X.shape, y.shape
    ((100, 1), (100,))
    >>> round(model.truth("E[m^2]"), 6)
    2.333333
    """

    m: Any
    _: KW_ONLY
    d: int = 1
    sigma: float = 1
    s: float = 1
    margin: float = 1
    noise: str = "gaussian"
    design: Any = UNIFORM
    nu: Any = None
    x0: Any = None
    omega: Any = None
    wander: float = 0
    adaptable: bool = False
    name: str | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        cleaned = {
            "m": self.m
            if callable(self.m) and not isinstance(self.m, sp.Basic)
            else _as_text("m", self.m),
            "d": whole_number("d", self.d, least=1, most=MOST_DIMENSIONS),
            "sigma": number_between("sigma", self.sigma, 0, 1e100),
            "s": number_between("s", self.s, *SMOOTHNESS_RANGE),
            "margin": number_between("margin", self.margin, 0.01, 100),
            "noise": one_of("noise", self.noise, NOISES),
            "design": _as_text("design", self.design),
            "nu": _as_text("nu", self.nu),
            "x0": None if self.x0 is None else _as_point(self.x0, self.d),
            "omega": _as_text("omega", self.omega),
            "wander": number_between("wander", self.wander, 0, 0.5),
        }
        for name, value in cleaned.items():
            object.__setattr__(self, name, value)
        if not self.adaptable:  # most generated models are never used, so they are read later
            self._read_formulas()

    def sample(self, n: int, rng: Any = None) -> tuple[Array, Array]:
        """Draw X, of shape (n, d), and y. `rng` is a numpy Generator or a seed."""
        rng = np.random.default_rng(rng)
        X = self.covariates.transform(rng.random((whole_number("n", n, least=0), self.d)))
        return X, self.respond(X, rng)

    def respond(self, X: Array, rng: np.random.Generator) -> Array:
        """Draw a response at each row of X."""
        y = NOISES[self.noise](rng, len(X))
        y *= self.sigma
        y += self.regression(X)
        return y

    def regression(self, X: Any) -> Array:
        """Return m at each row of X."""
        X = np.asarray(X, dtype=float)
        if X.ndim > 2 or ((X.ndim == 2 or self.d > 1) and X.shape[-1:] != (self.d,)):
            raise ValueError(f"X must have shape (n, {self.d}), got {X.shape}")
        X = X.reshape(-1, self.d)
        if not callable(self.m):
            values = np.empty(len(X))
            for rows in chunks(len(X)):
                values[rows] = self._formula(*X[rows].T)
            return values
        values = np.asarray(self.m(X.copy()), dtype=float)
        if values.shape not in {(len(X),), (len(X), 1)}:
            raise ValueError(
                f"m must return one value for each row of an (n, d) array, but for shape {X.shape} "
                f"it returned shape {values.shape}; read coordinate j as X[:, j]"
            )
        return values.ravel()

    def truth(self, target: str) -> float:
        """Return the true value of a target that is a number."""
        wanted = read_target(target)
        accuracy = 1e5 * wanted.truth(self).rounding  # seven digits
        return float(wanted.truth(self, accuracy=accuracy).value)

    def adapted_to(self, target: Target, way: int | None = None) -> "Model":
        """Return the model that a check of this target uses. One that a user wrote is unchanged."""
        if not self.adaptable:
            return self
        return replace(self, adaptable=False, **target.adaptation(self, way))

    def recipe(self) -> dict[str, Any]:
        """Return the arguments that rebuild it, in JSON's types. A callable m becomes null."""
        arguments = {"m": self.m} | self._options()
        arguments.pop("name", None)
        if type(self) is not Model:  # its methods are code too
            arguments |= {"m": None, "subclass": repr(self)}
        return json.loads(json.dumps(arguments, default=lambda function: None))

    def expectation(self, g: Vectorised, jump: float = 0) -> Integral:
        """Return E[g(m(X))], which can be refined. `jump` is the largest step of g."""

        def integrand(uniforms: Array) -> Array:
            values = self.regression(self.covariates.transform(uniforms))
            result = g(values)
            if not np.isfinite(result).all():
                raise ValueError(
                    f"{g} is not finite at m = {values[~np.isfinite(result)][0]:.4g}, a value of "
                    f"{self}; shift or rescale m so that it stays within the domain"
                )
            return result

        return Integral(integrand, self.d, jump)

    @cached_property
    def seed(self) -> int:
        """A number that is the same in every process. A callable m counts by its values."""
        if not callable(self.m):
            return checksum(repr(self))
        return checksum(f"{self.recipe()} {[f'{m:.6g}' for m in self.typical_values[:64]]}")

    @cached_property
    def integrals(self) -> dict[Target, tuple[Integral, float]]:
        """The expectations found so far, each with the typical size of its integrand."""
        return {}

    @cached_property
    def covariates(self) -> CubeDesign | DegenerateDesign:
        """The distribution of X."""
        if self.nu is None:
            return CubeDesign(_one_each("design", self.design, self.d))
        if self.d != 1 or self.design != UNIFORM or self.x0 not in (None, 0) or self.wander:
            raise ValueError(
                f"nu={self.nu!r} describes a whole design in one dimension around x0 = 0; "
                "leave d, design, x0 and wander at their defaults"
            )
        left, right = _one_each("nu", self.nu, 2)
        return DegenerateDesign((left, right))

    @cached_property
    def point(self) -> Array:
        """x0, as an array of d coordinates."""
        centre = 0.5 if self.nu is None else 0.0
        return np.full(self.d, centre if self.x0 is None else self.x0, dtype=float)

    @cached_property
    def modulus(self) -> Vectorised:
        """ω, as a vectorised function of h."""
        return function_of("h", "h^s" if self.omega is None else self.omega, s=self.s)

    @cached_property
    def widest_bandwidth(self) -> float:
        """How far from x0 the design and ω keep their shape; a logarithm in ω turns it down."""
        return min(self.covariates.radius / 2, 0.1 if self.modulus.expression.has(sp.log) else 1)

    @cached_property
    def typical_values(self) -> Array:
        """m at evenly spread points of the design."""
        return self.regression(self.covariates.transform(even_points(2048, self.d)))

    @cached_property
    def _formula(self) -> Vectorised:
        columns = {"x1": 0} | {name: axis for axis, name in enumerate(coordinate_names(self.d))}
        return Vectorised(theory.parse(self.m, variables=columns), columns)

    def _read_formulas(self) -> None:
        """Fail now, not in the middle of a check, on a formula that cannot be used."""
        X = self.covariates.transform(np.random.default_rng(0).random((257, self.d)))
        values = self.regression(X)
        if not np.isfinite(values).all():
            where = X[~np.isfinite(values)][0].round(4).tolist()
            raise ValueError(f"m must be finite on the whole design, but not at {where} in {self}")
        if self.wander > min(*self.point, *(1 - self.point)):
            raise ValueError(f"wander={self.wander:g} would take x0 out of the unit cube; lower it")
        if self.omega is not None and not self.modulus(1e-9) > 0:
            raise ValueError(f"omega must be positive for small h, got {self.omega!r}")

    def _options(self) -> dict[str, Any]:
        """Return the keyword arguments that differ from their defaults."""
        options = [each for each in fields(self) if each.default is not MISSING]
        values = {each.name: (getattr(self, each.name), each.default) for each in options}
        return {name: value for name, (value, default) in values.items() if value != default}

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "integrals"}

    def __hash__(self) -> int:
        return self.seed

    def __repr__(self) -> str:
        options = [f"{name}={_shown(value)}" for name, value in self._options().items()]
        return f"{type(self).__name__}({', '.join([_shown(self.m), *options])})"


def _as_text(name: str, formula: Any) -> Any:
    """Return formulas as text, the form in which a repr shows them."""
    if isinstance(formula, sp.Basic):
        return formula_text(theory.parse(formula))
    if isinstance(formula, list | tuple):
        return tuple(_as_text(name, part) for part in formula)
    if callable(formula):
        raise TypeError(f"{name} must be a formula, as text or from sympy, not a function")
    return formula if formula is None else str(formula)


def _as_point(x0: Any, d: int) -> float | tuple[float, ...]:
    if np.ndim(x0) == 0:
        return number_between("x0", x0, 0, 1)
    return _one_each("x0", tuple(number_between("x0", x, 0, 1) for x in x0), d)


def _one_each(name: str, value: Any, count: int) -> tuple[Any, ...]:
    if not isinstance(value, tuple):
        return (value,) * count
    if len(value) != count:
        raise ValueError(f"{name} needs one entry or {count}, got {len(value)}: {value!r}")
    return value


def _shown(value: str | float | tuple[Any, ...] | Callable[..., Any]) -> str:
    return code_for(value, "m") if callable(value) else repr(value).removesuffix(".0")
