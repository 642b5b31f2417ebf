"""Designs that users bring: scipy's distributions, and the rows of a matrix."""

import hashlib
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from ratecheck.arrays import Array
from ratecheck.problems import laws
from ratecheck.problems.formulas import look_up
from ratecheck.problems.laws import Law
from ratecheck.problems.regression.designs import UNIFORM, Design, link, margin_with_density
from ratecheck.problems.regression.integration import Exact, Mean

_REACH = 7.0  # in normal scores; a quantile table leaves out a probability of 1e-12 on each side
_NODES, _CELLS = 2**12, 2**16  # quantiles that scipy computes, and those that are interpolated
_MOST_ATOMS = 2**18
_LONGEST_REPR = 1000  # numbers of a matrix, as in numpy


class _LawMargin:
    """A univariate law with its quantiles in a table, since scipy's take up to 1 ms each."""

    def __init__(self, law: Law) -> None:
        from scipy import interpolate, special  # slow to import

        laws.check_univariate("a coordinate's design", law)
        self.law, self._scores, self.is_continuous = law, special.ndtri, hasattr(law.dist, "pdf")
        if self.is_continuous:
            nodes, cells = (np.linspace(-_REACH, _REACH, count + 1) for count in (_NODES, _CELLS))
            self._table = interpolate.PchipInterpolator(nodes, law.ppf(special.ndtr(nodes)))(cells)
        else:
            self._table = _atoms(law)
            self._cumulative = law.pmf(self._table[:-1]).cumsum()

    def quantile(self, probability: Array) -> Array:
        if not self.is_continuous:
            return self._table[np.searchsorted(self._cumulative, probability, "right")]
        position = (self._scores(probability) / _REACH + 1) * (_CELLS / 2)
        return look_up(self._table, position.clip(0, _CELLS - 1e-6))

    def has_density_at(self, x: float | Array) -> bool:
        return self.is_continuous and bool(np.all(self.law.pdf(x) > 0))

    @cached_property
    def is_bounded_below(self) -> bool:
        low, high = self.law.support()
        return high - low < np.inf and self.has_density_at(np.linspace(low, high, 257))


def _atoms(law: Law) -> Array:
    """Return the values of a discrete law. scipy's `ppf` can exhaust the memory on a long tail."""
    if hasattr(law.dist, "xk"):
        return law.dist.xk - law.dist.xk[0] + float(law.support()[0])
    values = law.median() + np.arange(-_MOST_ATOMS // 2, _MOST_ATOMS // 2)
    masses = law.pmf(values)
    if masses.sum() < 1 - 1e-9:
        raise ValueError(
            f"{laws.law_text(law)} has too many values to list; pass a large sample of it instead"
        )
    return values[masses > 0]


_margin_with_law = lru_cache(maxsize=32)(_LawMargin)


class MarginalDesign(Design):
    """A law for each coordinate: one of scipy's, or a density on [0, 1]."""

    def __init__(self, margins: tuple[Any, ...], dependence: float = 0) -> None:
        self.d, self._dependence = len(margins), dependence
        found = {axis: laws.as_law(margin) for axis, margin in enumerate(margins)}
        self._laws = {axis: _margin_with_law(law) for axis, law in found.items() if law}
        self._margins = [
            self._laws.get(axis) or margin_with_density("1" if margin == UNIFORM else margin)
            for axis, margin in enumerate(margins)
        ]
        self.is_bounded_below = all(margin.is_bounded_below for margin in self._laws.values())
        self.has_light_tails = all(laws.finite_moments(law) == 4 for law in found.values() if law)

    def transform(self, uniforms: Array) -> Array:
        if self._dependence:
            link(uniforms, self._dependence)
        for axis, margin in enumerate(self._margins):
            uniforms[:, axis] = margin.quantile(uniforms[:, axis])
        return uniforms

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        if self._dependence or len(self._laws) < self.d:
            return super().sample(n, rng)
        columns = [margin.law.rvs(size=n, random_state=rng) for margin in self._laws.values()]
        return np.stack(columns, axis=1, dtype=float)

    def has_density_at(self, x0: Array) -> bool:
        return all(
            self._laws[axis].has_density_at(x) if axis in self._laws else 0 <= x <= 1
            for axis, x in enumerate(x0)
        )


class JointDesign(Design):
    """A multivariate law. Its truths are integrated by plain Monte Carlo, unless it is normal."""

    def __init__(self, law: Law) -> None:
        self._law, self._is_normal = law, laws.family(law) == "multivariate_normal"
        self.d = self.sample(2, np.random.default_rng(0)).shape[1]
        self.has_light_tails = getattr(law, "df", np.inf) > 4

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        rows = self._law.rvs(size=max(n, 2), random_state=rng)  # scipy would squeeze a single row
        return np.asarray(rows, dtype=float).reshape(max(n, 2), -1)[:n]

    def transform(self, uniforms: Array) -> Array:
        from scipy import special  # slow to import

        if not self._is_normal:
            return self.sample(len(uniforms), np.random.default_rng(uniforms[0].view(np.uint64)))
        variances, axes = np.linalg.eigh(self._law.cov)
        root = axes * np.sqrt(variances.clip(0)) @ axes.T
        return self._law.mean + special.ndtri(uniforms.clip(1e-16)) @ root

    def has_density_at(self, x0: Array) -> bool:
        """Other laws than these two live on a simplex, a sphere or a lattice."""
        spread = {"multivariate_normal": "cov", "multivariate_t": "shape"}.get(
            laws.family(self._law)
        )
        return bool(spread and np.linalg.matrix_rank(getattr(self._law, spread)) == self.d)


class MatrixDesign(Design):
    """The rows of a matrix, drawn with replacement. Its truths are exact means over them."""

    def __init__(self, matrix: object) -> None:
        try:
            rows = np.array(matrix, dtype=float, order="C")
        except (TypeError, ValueError) as error:
            raise ValueError(
                f"a design matrix must hold numbers in rows of equal length: {error}"
            ) from None
        if rows.ndim > 2 or not rows.size or not np.isfinite(rows).all():
            raise ValueError(
                f"a design matrix needs a row of finite numbers for each point, got shape "
                f"{rows.shape} with {np.sum(~np.isfinite(rows))} missing; drop or fill those rows"
            )
        self.rows = rows.reshape(len(rows), -1)
        self.d = self.rows.shape[1]
        self.digest = hashlib.sha256(self.rows.tobytes()).hexdigest()[:16]

    def transform(self, uniforms: Array) -> Array:
        return self.rows.take((uniforms[:, 0] * len(self.rows)).astype(np.intp), axis=0)

    def sample(self, n: int, rng: np.random.Generator) -> Array:
        return self.rows.take(rng.integers(len(self.rows), size=n), axis=0)

    def mean_of(self, function: Callable[[Array], Array], jump: float = 0) -> Mean:
        return Exact(float(function(self.rows).mean()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MatrixDesign) and (self.d, self.digest) == (other.d, other.digest)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __repr__(self) -> str:
        return repr(self.rows.tolist()) if self.rows.size <= _LONGEST_REPR else str(self)

    def __str__(self) -> str:
        return "matrix"
