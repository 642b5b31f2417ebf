"""Kernels: the weight of an observation that lies u bandwidths from the point of interest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from estimators._inputs import Floats, Integers, Vectorised, apply_vectorised

KernelLike = str | Vectorised


@dataclass(frozen=True, eq=False)
class Kernel:
    """A weight function, with what is known of its form.

    `weight` is called only for |u| up to the `support`, which is 1 or inf. A `piece_degree` says
    that, to rounding error, it is a polynomial of that degree on each side of 0. Its `exponents`
    are (a, b) if it is a multiple of (1 - |u|^a)^b, and (0, 0) for the Gaussian.
    """

    weight: Callable[[Floats], Floats]
    piece_degree: int | None = None
    support: float = 1.0
    exponents: tuple[int, int] | None = None

    def relative_weights(self, u: Floats, sizes: Integers | None = None) -> Floats:
        """Return the weights up to a common factor, so that Gaussian ones cannot all underflow.

        If u runs through several windows, of these sizes, each has its own factor.
        """
        if self is not GAUSSIAN:
            return self.weight(u)
        distance = np.abs(u)
        if sizes is None:
            nearest = distance.min()
        else:
            nearest = np.minimum.reduceat(distance, sizes.cumsum() - sizes).repeat(sizes)
        with np.errstate(over="ignore"):
            return np.exp(-0.5 * (distance - nearest) * (distance + nearest))


def _hump(height: float, a: int, b: int) -> Kernel:
    return Kernel(lambda u: height * (1 - np.abs(u) ** a) ** b, a * b, exponents=(a, b))


# Each integrates to 1. The scale matters to the ridge alone.
NAMED = {
    "rectangular": _hump(1 / 2, 1, 0),
    "triangular": _hump(1, 1, 1),
    "epanechnikov": _hump(3 / 4, 2, 1),
    "biweight": _hump(15 / 16, 2, 2),
    "triweight": _hump(35 / 32, 2, 3),
    "tricube": _hump(70 / 81, 3, 3),
    "cosine": Kernel(lambda u: np.pi / 4 * np.sin(np.pi / 2 * (1 - np.abs(u))), 12),
    "gaussian": Kernel(lambda u: np.exp(-0.5 * u * u) / np.sqrt(2 * np.pi), None, np.inf, (0, 0)),
}
RECTANGULAR, GAUSSIAN = NAMED["rectangular"], NAMED["gaussian"]

# Where a user's kernel is tried for tails, on either side.
BEYOND_THE_WINDOW = np.outer([-1, 1], [1.001, 1.5, 2, 4, 100])


def as_kernel(kernel: Any) -> Kernel:
    """Return the kernel with this name, or wrap a user's function."""
    if isinstance(kernel, str):
        if kernel not in NAMED:
            raise ValueError(
                f"kernel must be a callable or one of {', '.join(NAMED)}, got {kernel!r}"
            )
        return NAMED[kernel]

    def weight(u: Floats) -> Floats:
        weights = apply_vectorised(kernel, u, "kernel")
        valid = (weights >= 0) & (weights < np.inf)
        if not valid.all():
            first = valid.argmin()
            raise ValueError(
                f"kernel must be finite and not negative, but at {u[first]} it is {weights[first]}"
            )
        return weights

    return Kernel(weight, support=np.inf if _dies_away_beyond_one(kernel) else 1.0)


def _dies_away_beyond_one(kernel: Vectorised) -> bool:
    """Tell a kernel with tails from a formula, such as 1 - u², that is meant for [-1, 1]."""
    with np.errstate(all="ignore"):
        tails = apply_vectorised(kernel, BEYOND_THE_WINDOW.flatten(), "kernel").reshape(2, -1)
        falling = (tails >= 0).all() and (np.diff(tails) <= 0).all()
    return bool(falling and (tails[:, -1] < tails[:, 0]).any())
