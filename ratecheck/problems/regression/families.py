"""Hard models that change with n. A minimax rate is a claim about the worst of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from operator import itemgetter
from typing import Any

import numpy as np

from ratecheck.problems.regression import shapes
from ratecheck.problems.regression.model import WANDER, Model
from ratecheck.problems.regression.targets.base import Target

_LEVEL = 1.0
_MOST_STEPS, _REFINEMENTS = 5, 2  # of the grid of periods; a coarser one makes the risk jump with n


@dataclass(frozen=True, repr=False)
class WorstCase:
    """Waves of every period from the bandwidth to the whole domain, each as steep as s allows."""

    d: int
    s: float
    nu: Any
    sigmas: tuple[float | str, ...]

    @cached_property
    def representative(self) -> Model:
        """A member that has the design, modulus and noise of them all."""
        return self._wave(1, trough=0)

    def by_noise_level(self) -> list["WorstCase"]:
        """Split the family. Strong noise would hide the bias that weak noise shows."""
        return [replace(self, sigmas=(sigma,)) for sigma in self.sigmas]

    def members(self, target: Target, bandwidth: float) -> list[Model]:
        """Return models that span the family at the sample size with this bandwidth."""
        return [m for count in self._grid(target, bandwidth) for m in self._with(count, target)]

    def hardest(self, target: Target, bandwidth: float, risk: Callable[[Model], float]) -> Model:
        """Return the member of greatest risk: on a coarse grid, then beside the hardest so far."""
        grid = counts = self._grid(target, bandwidth)
        ratio, tried = grid[-1] ** (1 / (len(grid) - 1)), dict[int, tuple[float, Model]]()
        for _ in range(_REFINEMENTS + 1):
            for count in counts:
                if count not in tried and 1 <= count <= grid[-1]:
                    risks = [(risk(member), member) for member in self._with(count, target)]
                    tried[count] = max(risks, key=itemgetter(0))
            best, ratio = max(tried, key=lambda count: tried[count][0]), ratio**0.5
            counts = [round(best / ratio), round(best * ratio)]
        return tried[best][1]

    def _grid(self, target: Target, bandwidth: float) -> list[int]:
        """Return numbers of slopes across the cube, from one up to one for each bandwidth."""
        most = target.most_slopes(bandwidth)
        steps = min(math.ceil(math.log(most, 3)), _MOST_STEPS)
        return [round(most ** (step / steps)) for step in range(steps + 1)]

    def _with(self, slopes: int, target: Target) -> list[Model]:
        """Return the members with this many slopes."""
        wave = self._wave(slopes, target.trough(self.representative, slopes))
        wave = replace(wave, wander=WANDER if self.nu is None and not target.is_curve else 0)
        ways = range(target.ways_to_meet(wave))
        adapted = [replace(wave, adaptable=True).adapted_to(target, way) for way in ways]
        return list(dict.fromkeys(adapted)) or [wave]

    def _wave(self, slopes: int, trough: float) -> Model:
        offsets = [shapes.shifted(name, -trough) for name in shapes.coordinate_names(self.d)]
        waves = shapes.total(0, [shapes.sawtooth(t, self.s, 2 / slopes) for t in offsets])
        m = shapes.total(_LEVEL, [shapes.times(float(shapes.decimal(self.d**-0.5)), waves)])
        return Model(m, d=self.d, s=self.s, nu=self.nu, sigma=self.sigmas[0])

    def __repr__(self) -> str:
        sigma = self.sigmas[0] if len(self.sigmas) == 1 else self.sigmas
        nu = "" if self.nu is None else f", nu={self.nu!r}"
        return f"worst_case(d={self.d}, s={self.s:g}{nu}, sigma={sigma!r})"


def worst_case(d: int = 1, s: float = 1, nu: Any = None, *, sigma: Any = (0.1, 1)) -> WorstCase:
    """Return a family of waves, of which a check judges the largest risk at each n.

    Parameters
    ----------
    d, s, nu
        As in `Model`.
    sigma : float or tuple of float
        One noise level or several; each is judged by itself.

    Returns
    -------
    WorstCase
        To pass to `check_rate` as its `models`.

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
