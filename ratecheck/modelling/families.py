"""Hard models that change with n. A minimax rate is a claim about the worst of them."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ratecheck.modelling import shapes
from ratecheck.modelling.adaptation import WAYS_TO_MEET, adapt
from ratecheck.modelling.model import WANDER, Model, coordinate_names
from ratecheck.modelling.targets import Target

_LEVEL = 1.0
_WHOLE_DOMAIN = 2.0  # the period of a wave that only rises across the cube
_MOST_PERIODS = 7


@dataclass(frozen=True, repr=False)
class WorstCase:
    """Waves of every period from the bandwidth to the whole domain, each as steep as s allows."""

    d: int
    s: float
    nu: Any
    sigmas: tuple[float, ...]

    @cached_property
    def representative(self) -> Model:
        """A member that has the design, modulus and noise of them all."""
        return self._member(_WHOLE_DOMAIN)

    def by_noise_level(self) -> list["WorstCase"]:
        """Split the family. Strong noise would hide the bias that weak noise shows."""
        return [replace(self, sigmas=(sigma,)) for sigma in self.sigmas]

    def members(self, target: Target, bandwidth: float) -> list[Model]:
        """Return the models that compete at the sample size with this bandwidth."""
        finest = min(2 * bandwidth, _WHOLE_DOMAIN / 2)
        count = min(math.ceil(math.log2(_WHOLE_DOMAIN / finest)) + 1, _MOST_PERIODS)
        periods = np.geomspace(finest, _WHOLE_DOMAIN, count).tolist()
        if target.name == "functional" and target.derive(self.representative).kind == "indicator":
            periods = [_WHOLE_DOMAIN / 2, _WHOLE_DOMAIN]  # finer waves have no uniform margin
        wander = WANDER if self.nu is None and not target.is_curve else 0
        members = [replace(self._member(period), wander=wander) for period in periods]
        if target.name != "functional":
            return members
        ways = range(WAYS_TO_MEET if target.derive(self.representative).breaks else 1)
        fitted = (adapt(replace(m, adaptable=True), target, way) for m in members for way in ways)
        return list(dict.fromkeys(fitted))

    def _member(self, period: float) -> Model:
        """Return a wave with a trough at x0; on the cube, the longest is a slope through it."""
        names = coordinate_names(self.d)
        at_centre = self.nu is None and period < _WHOLE_DOMAIN
        offsets = [shapes.shifted(name, -0.5 if at_centre else 0) for name in names]
        waves = shapes.total(0, [shapes.sawtooth(t, self.s, period) for t in offsets])
        m = shapes.total(_LEVEL, [shapes.times(float(shapes.decimal(self.d**-0.5)), waves)])
        return Model(m, d=self.d, s=self.s, nu=self.nu, sigma=self.sigmas[0])

    def __repr__(self) -> str:
        sigma = self.sigmas[0] if len(self.sigmas) == 1 else self.sigmas
        nu = "" if self.nu is None else f", nu={self.nu!r}"
        return f"worst_case(d={self.d}, s={self.s:g}{nu}, sigma={sigma!r})"


def worst_case(d: int = 1, s: float = 1, nu: Any = None, *, sigma: Any = (0.1, 1)) -> WorstCase:
    """Return a family of which a check judges the largest risk at each n.

    `sigma` is one noise level or several; each is judged by itself.

    Examples
    --------
    >>> worst_case(d=2)
    worst_case(d=2, s=1, sigma=(0.1, 1.0))
    """
    levels = [Model("0", d=d, s=s, nu=nu, sigma=level) for level in np.atleast_1d(sigma).tolist()]
    if not levels:
        raise ValueError(f"sigma must hold at least one noise level, got {sigma!r}")
    first = levels[0]
    return WorstCase(first.d, first.s, first.nu, tuple(level.sigma for level in levels))
