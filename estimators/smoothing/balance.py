"""Gaïffas' bandwidth H_n, at which the bias ω(h) meets the noise σ/√N(h), and its estimator.

N(h) counts the rows within h of x0. H_n is either the distance of a row, where N jumps, or the
point between two rows where ω catches up. Three stages find it: fixed probes bracket it at any
scale, the rows inside the bracket narrow that to one gap, and secant steps close the gap down
to two adjacent floats. Each stage calls ω on a whole array.
"""

import math
from dataclasses import replace

import numpy as np

from estimators._inputs import Floats, Vectorised, apply_vectorised
from estimators.smoothing.arguments import Side, require_line
from estimators.smoothing.compiled.windows import distances
from estimators.smoothing.kernels import RECTANGULAR
from estimators.smoothing.smoother import Smoother

# Probes are dense near 1, where a modulus such as h·log(1/h) rises and falls again.
UP_TO_ONE = np.concatenate(
    [2.0 ** np.arange(-1022, -30, 32), 2.0 ** np.arange(-30, -6, 0.5), np.arange(1, 65) / 64]
)
ABOVE_ONE = 1 / UP_TO_ONE[::-1]

# A secant step probes these many floats away from its guess, and evenly across the gap.
_STRIDES = np.concatenate([np.arange(1, 16), 2 ** np.arange(4, 56)])
AROUND_THE_GUESS = np.concatenate([-_STRIDES, [0], _STRIDES])
ACROSS_THE_GAP = np.arange(1, 16) / 16


def bandwidth_at(X: Floats, point: Floats, omega: Vectorised, sigma: float, side: Side) -> float:
    """Return H_n at one point."""
    radii = _sorted_distances(X, point, side)
    h = _first_balance(radii, omega, sigma, UP_TO_ONE)
    if h is None:
        raise ValueError(
            f"no bandwidth h ≤ 1 has omega(h) ≥ sigma/√N(h): sigma is {sigma:g} and "
            f"N(1) is {np.count_nonzero(radii <= 1)} at x0 = {point.squeeze().tolist()}; "
            "collect more rows, or rescale X to the unit interval"
        )
    return h


def balanced_fit(
    smoother: Smoother, point: Floats, omega: Vectorised, sigma: float, each_side: bool
) -> float:
    """Return the fit within H_n of one point, in a window that is never empty."""

    def bandwidth(side: Side) -> float:
        radii = _sorted_distances(smoother.X, point, side)
        return (
            _first_balance(radii, omega, sigma, UP_TO_ONE)
            or _first_balance(radii, omega, sigma, ABOVE_ONE)
            or radii.max(initial=UP_TO_ONE[0])
        )

    reach = (bandwidth("left"), bandwidth("right")) if each_side else (bandwidth("both"),) * 2
    value = smoother.at(point, reach)
    if math.isnan(value):  # All rows are on the edge, where this kernel is 0: weigh them alike.
        return replace(smoother, kernel=RECTANGULAR).at(point, reach)
    return value


def _sorted_distances(X: Floats, point: Floats, side: Side) -> Floats:
    if side == "both":
        radii = np.abs(X[:, 0] - point[0]) if len(point) == 1 else distances(X, point)
    else:
        require_line(len(point), "a bandwidth for one side")
        offsets = X[:, 0] - point[0] if side == "right" else point[0] - X[:, 0]
        radii = offsets.compress(offsets >= 0)
    radii.sort()
    return radii


def _first_balance(radii: Floats, omega: Vectorised, sigma: float, probes: Floats) -> float | None:
    """Return the least h in the range of the probes with ω(h)·√N(h) ≥ σ, if there is one."""

    def narrow(h: Floats) -> tuple[Floats, Floats]:
        """Return the first h that qualifies and the one before it, and ω at both."""
        bias = apply_vectorised(omega, h, "omega")
        noise = sigma / np.sqrt(radii.searchsorted(h, "right"))
        qualifies = (bias >= noise) & (bias < np.inf)
        first = qualifies.argmax()
        pair = slice(max(first - 1, 0), first + qualifies[first])
        return h[pair], bias[pair]

    with np.errstate(all="ignore"):
        gap, bias = narrow(probes)
        if not len(gap) and not (apply_vectorised(omega, UP_TO_ONE, "omega") >= 0).any():
            raise ValueError("omega must bound |m(x) - m(x0)|, but is NaN or negative for h ≤ 1")
        if len(gap) == 2:
            start, stop = radii.searchsorted(gap, "right")
            gap, bias = narrow(np.concatenate([gap[:1], radii[start:stop], gap[1:]]))
        while len(gap) == 2 and math.nextafter(gap[0], math.inf) < gap[1]:
            noise = sigma / np.sqrt(radii.searchsorted(gap[0], "right"))
            gap, bias = narrow(_secant_probes(gap, bias, noise))
    return float(gap[-1]) if len(gap) else None


def _secant_probes(gap: Floats, bias: Floats, noise: float) -> Floats:
    """Return floats across the gap, densest where a power law through its ends meets the noise."""
    share = np.log(noise / bias[0]) / np.log(bias[1] / bias[0])
    guess = gap[0] * (gap[1] / gap[0]) ** share if 0 <= share < 1 else gap[1]
    # Positive floats are ordered as their bits are, and consecutive ones differ there by 1.
    low, high = bits = gap.view(np.int64)
    across = low + ((high - low) * ACROSS_THE_GAP).astype(np.int64)
    probes = np.concatenate([bits, across, guess.view(np.int64) + AROUND_THE_GUESS])
    probes.sort()
    return probes[probes.searchsorted(low) : probes.searchsorted(high) + 1].view(np.float64)
