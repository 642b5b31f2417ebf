"""One regression model, in which m(X) is the mean of Y, and whose truth is known."""

import json
import math
import re
from collections.abc import Callable
from dataclasses import KW_ONLY, MISSING, dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from ratecheck.arrays import Array, as_rows
from ratecheck.naming import checksum, substitutions
from ratecheck.problems.formulas import Vectorised, function_of
from ratecheck.problems.regression import adaptation
from ratecheck.problems.regression.degenerate import DegenerateDesign
from ratecheck.problems.regression.designs import UNIFORM, Design
from ratecheck.problems.regression.given_designs import MatrixDesign
from ratecheck.problems.regression.integration import Mean, even_points
from ratecheck.problems.regression.noise import OUTCOMES, draw_noise, read_noise
from ratecheck.problems.regression.options import (
    as_point,
    as_text,
    design_from,
    is_on_the_cube,
    one_each,
    parts_of,
    read_design,
    read_sigma,
    shown,
)
from ratecheck.problems.regression.shapes import coordinate_names
from ratecheck.problems.regression.targets import read_target
from ratecheck.problems.regression.targets.base import Target
from ratecheck.siblings import theory
from ratecheck.validation import flag, number_between, whole_number

SMOOTHNESS_RANGE = (0.05, 20)
WANDER = 0.1  # of generated models: half a bin, even where there are only five to a side


@dataclass(frozen=True, repr=False)
class Model:
    """A regression function, a design and a noise law. Its repr rebuilds it.

    Parameters
    ----------
    m : str or callable
        A formula in x (x1, x2, … for d > 1), or a callable from an (n, d) array to n values.
    d : int
        The dimension, at most 50. A matrix or a joint design brings its own.
    sigma : float or str
        The standard deviation of the noise, a number or a formula in x.
    s, margin : float
        The Hölder smoothness, and the exponent in `P(|m(X) - t| < u) ≲ u^margin`. They are your
        claim about m, and are not verified.
    noise : str or distribution
        "gaussian", "bounded" (uniform), "skewed" (the cube of a uniform), "heavy" (Student's t₅) or
        a frozen scipy distribution, which is standardised. Or "bernoulli" or "poisson", for
        outcomes whose mean is m.
    design : str, distribution or array_like
        "uniform" on the unit cube, a positive density in x that need not be normalised, or a frozen
        scipy distribution, for every coordinate or one for each. Or a multivariate distribution, or
        a matrix whose rows are drawn.
    dependence : float
        The rank correlation of each coordinate with the one before, to within 0.01. The margins
        stay, and a density bounded below stays so.
    nu : str or pair of str, optional
        Instead of `design`, the density's shape around x0 = 0, in h; or a pair (left, right).
    x0 : float or array_like, optional
        The point of the target "m(x0)"; the centre of the design by default.
    omega : str, optional
        The modulus of continuity at x0, a formula in h; h^s by default.
    wander : float
        How far m, and x0 with it, move between replications, so that bin edges average out.
    adaptable : bool
        Whether a check may move and rescale m to suit its target, as for generated models.
    monotone : bool
        Whether m rises in every coordinate, and must still do so when it is adapted.
    name : str, optional
        Shown in its repr, to tell callable models apart.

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
    sigma: float | str = 1
    s: float = 1
    margin: float = 1
    noise: Any = "gaussian"
    design: Any = UNIFORM
    dependence: float = 0
    nu: Any = None
    x0: Any = None
    omega: Any = None
    wander: float = 0
    adaptable: bool = False
    monotone: bool = False
    name: str | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        design, d = read_design(self.design, self.d)
        cleaned = {
            "m": self.m
            if callable(self.m) and not isinstance(self.m, sp.Basic)
            else as_text("m", self.m),
            "d": d,
            "sigma": read_sigma(self.sigma),
            "s": number_between("s", self.s, *SMOOTHNESS_RANGE),
            "margin": number_between("margin", self.margin, 0.01, 100),
            "noise": read_noise(self.noise),
            "design": design,
            "dependence": number_between("dependence", self.dependence, -0.99, 0.99),
            "nu": as_text("nu", self.nu),
            "x0": None if self.x0 is None else as_point(self.x0, d, is_on_the_cube(design)),
            "omega": as_text("omega", self.omega),
            "wander": number_between("wander", self.wander, 0, 0.5),
            "monotone": flag("monotone", self.monotone),
        }
        for name, value in cleaned.items():
            object.__setattr__(self, name, value)
        if self.noise in OUTCOMES and self.sigma != 1:
            raise ValueError(
                f"m decides the variance of {self.noise} outcomes; leave out sigma={self.sigma!r}"
            )
        if not self.adaptable:  # most generated models are never used, so they are read later
            self._read_formulas()

    def sample(self, n: int, rng: Any = None) -> tuple[Array, Array]:
        """Draw X, of shape (n, d), and y. `rng` is a numpy Generator or a seed."""
        rng = np.random.default_rng(rng)
        X = self.covariates.sample(whole_number("n", n, least=0), rng)
        return X, self.respond(X, rng)

    def respond(self, X: Array, rng: np.random.Generator) -> Array:
        """Draw a response at each row of X."""
        if outcomes := OUTCOMES.get(self.noise):
            return outcomes.draw(rng, self._mean_outcomes(X)).astype(float)
        y = draw_noise(self.noise, rng, len(X))
        y *= self._noise_sizes(X)
        y += self.regression(X)
        return y

    def variance(self, X: ArrayLike) -> Array:
        """Return the variance of y at each row of X."""
        X = as_rows(X, self.d)
        if outcomes := OUTCOMES.get(self.noise):
            return outcomes.variance(self._mean_outcomes(X))
        return np.full(len(X), self._noise_sizes(X) ** 2)

    def regression(self, X: ArrayLike) -> Array:
        """Return m at each row of X."""
        X = as_rows(X, self.d)
        if not callable(self.m):
            return self.formula.at_rows(X)
        values = np.asarray(self.m(X.copy()), dtype=float)
        if values.shape not in {(len(X),), (len(X), 1)}:
            raise ValueError(
                f"m must return one value for each row of an (n, d) array, but for shape {X.shape} "
                f"it returned shape {values.shape}; read coordinate j as X[:, j]"
            )
        return values.ravel()

    def truth(self, target: Any) -> Any:
        """Return the true value of a target: a number, or for a gradient an array."""
        wanted = read_target(target)
        accuracy = 1e5 * wanted.truth(self).rounding  # seven digits
        value = wanted.truth(self, accuracy=accuracy).value
        return value if np.ndim(value) else float(value)

    def adapted_to(self, target: Target, way: int | None = None) -> "Model":
        """Return the model that a check of this target uses. One that a user wrote is unchanged."""
        return adaptation.adapted(self, target, way) if self.adaptable else self

    def recipe(self) -> dict[str, Any]:
        """Return the arguments that rebuild it, in JSON's types. If some cannot be, m is null."""
        arguments = {"m": self.m} | self._options()
        arguments.pop("name", None)
        if self.substitutions() or callable(self.m):
            arguments["m"] = None
            arguments |= {} if callable(self.m) else {"formula": self.m}
        if type(self) is not Model:  # its methods are code too
            arguments |= {"m": None, "subclass": repr(self)}
        return json.loads(json.dumps(arguments, default=lambda x: getattr(x, "digest", None)))

    def traits(self) -> list[tuple[str, object]]:
        """Return the respects in which the models of one check should differ."""
        formula = self.m if isinstance(self.m, str) else ""
        return [
            ("functions", frozenset(re.findall(r"[a-z]+(?=\()", formula))),
            ("uniform", self.design == UNIFORM),
            ("lopsided", "x*" not in str(self.design) and self.design != UNIFORM),
            ("class", (self.d, self.s, self.nu)),
            ("noise", self.noise),
            ("sigma", self.sigma),
            *[("dependence", self.dependence)] * bool(self.dependence),
        ]

    def substitutions(self) -> list[str]:
        """Say what a reader must fill in before its text can be run."""
        notes = substitutions(self.m, "m") if callable(self.m) else []
        if isinstance(self.design, MatrixDesign):
            notes.append(
                "substitute your {} × {} matrix for `matrix`".format(*self.design.rows.shape)
            )
        if any(hasattr(part, "rvs") for part in (self.noise, *parts_of(self.design))):
            notes.append("substitute your own distribution for `law`")
        return notes

    def expectation(self, g: Callable[[Array], Array], jump: float = 0) -> Mean:
        """Return E[g(m(X))], which can be refined. `jump` is the largest step of g."""

        def integrand(X: Array) -> Array:
            values = self.regression(X)
            result = g(values)
            if not np.isfinite(result).all():
                raise ValueError(
                    f"{g} is not finite at m = {values[~np.isfinite(result)][0]:.4g}, a value of "
                    f"{self}; shift or rescale m so that it stays within the domain"
                )
            return result

        return self.covariates.mean_of(integrand, jump)

    @cached_property
    def seed(self) -> int:
        """A number that is the same in every process. Code and data count by m's values."""
        if not (callable(self.m) or self.substitutions()):
            return checksum(repr(self))
        return checksum(f"{self.recipe()} {[f'{m:.6g}' for m in self.typical_values[:64]]}")

    @cached_property
    def integrals(self) -> dict[str, Mean]:
        """The expectations found so far, by name."""
        return {}

    @cached_property
    def covariates(self) -> Design:
        """The distribution of X."""
        if self.nu is None:
            return design_from(self.design, self.d, self.dependence)
        if self.d != 1 or self.design != UNIFORM or self.x0 not in (None, 0) or self.wander:
            raise ValueError(
                f"nu={self.nu!r} describes a whole design in one dimension around x0 = 0; "
                "leave d, design, x0 and wander at their defaults"
            )
        left, right = one_each("nu", self.nu, 2)
        return DegenerateDesign((left, right))

    @cached_property
    def point(self) -> Array:
        """x0, as an array of d coordinates."""
        return np.full(self.d, self.covariates.centre if self.x0 is None else self.x0, dtype=float)

    @property
    def has_constant_noise(self) -> bool:
        return not (isinstance(self.sigma, str) or self.noise in OUTCOMES)

    @cached_property
    def noise_level(self) -> float:
        """sigma or, where the noise varies, the root of its mean variance to a few digits."""
        if self.has_constant_noise:
            return float(self.sigma)
        return math.sqrt(self.variance(self.typical_points).mean())

    @cached_property
    def modulus(self) -> Vectorised:
        """ω, as a vectorised function of h."""
        return function_of("h", "h^s" if self.omega is None else self.omega, s=self.s)

    @cached_property
    def widest_bandwidth(self) -> float:
        """How far from x0 the design and ω keep their shape; a logarithm in ω turns it down."""
        return min(self.covariates.radius / 2, 0.1 if self.modulus.expression.has(sp.log) else 1)

    @property
    def typical_points(self) -> Array:
        """Evenly spread points of the design."""
        return self.covariates.transform(even_points(2048, self.d))

    @cached_property
    def typical_values(self) -> Array:
        """m at the typical points."""
        return self.regression(self.typical_points)

    @cached_property
    def formula(self) -> Vectorised:
        """m, if it is a formula, as a function of the columns of X."""
        return self._in_coordinates(self.m)

    @cached_property
    def _sigma_formula(self) -> Vectorised:
        return self._in_coordinates(self.sigma)

    def _in_coordinates(self, formula: Any) -> Vectorised:
        columns = {"x1": 0} | {name: axis for axis, name in enumerate(coordinate_names(self.d))}
        return Vectorised(theory.parse(formula, variables=columns), columns)

    def _noise_sizes(self, X: Array) -> float | Array:
        if not isinstance(self.sigma, str):
            return self.sigma
        return self._within("sigma", self._sigma_formula.at_rows(X), X, math.inf)

    def _mean_outcomes(self, X: Array) -> Array:
        name = f"m, the mean of {self.noise} outcomes,"
        return self._within(name, self.regression(X), X, OUTCOMES[self.noise].most)

    def _within(self, name: str, values: Array, X: Array, most: float) -> Array:
        """Checked on every sample, since no finite set of points proves it for a formula."""
        if not 0 <= values.min(initial=0) <= values.max(initial=0) <= min(most, 1e100):
            row = np.argmin((values >= 0) & (values <= min(most, 1e100)))
            raise ValueError(
                f"{name} must be {'finite and at least 0' if most > 1 else 'between 0 and 1'}, but "
                f"is {values[row]:.4g} at {X[row].round(4).tolist()} in {self}; shift or rescale it"
            )
        return values

    def _read_formulas(self) -> None:
        """Fail now, not in the middle of a check, on a formula that cannot be used."""
        X = self.covariates.sample(257, np.random.default_rng(0))
        values = self.regression(X)
        if not np.isfinite(values).all():
            where = X[~np.isfinite(values)][0].round(4).tolist()
            raise ValueError(f"m must be finite on the whole design, but not at {where} in {self}")
        self.variance(X)
        is_confined = self.wander and self.covariates.is_standard
        if is_confined and self.wander > min(*self.point, *(1 - self.point)):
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
        return self._call(shown)

    def __str__(self) -> str:
        """As its repr, but a matrix is never written out."""
        return self._call(lambda x: str(x) if isinstance(x, MatrixDesign) else shown(x))

    def _call(self, show: Callable[[Any], str]) -> str:
        options = [f"{name}={show(value)}" for name, value in self._options().items()]
        return f"{type(self).__name__}({', '.join([show(self.m), *options])})"
