"""Kernels: the weight of an observation that lies u bandwidths from the point of interest."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from estimators._inputs import Floats, apply_vectorised

KernelLike = str | Callable[[Floats], ArrayLike]


@dataclass(frozen=True)
class Kernel:
    """A weight function, with what is known of its form.

    Unless it has tails, `weight` is called only on [-1, 1]. A `piece_degree` says that, to
    rounding error, it is a polynomial of that degree between consecutive integers.
    """

    weight: Callable[[Floats], Floats]
    piece_degree: int | None = None
    has_tails: bool = False


def _tricube(u: Floats) -> Floats:
    inner = 1 - np.abs(u * u * u)
    return 70 / 81 * inner * inner * inner


# Each integrates to 1. The scale matters to the ridge alone.
NAMED = {
    "rectangular": Kernel(lambda u: np.full(u.shape, 0.5), 0),
    "triangular": Kernel(lambda u: 1 - np.abs(u), 1),
    "epanechnikov": Kernel(lambda u: 0.75 * (1 - u * u), 2),
    "biweight": Kernel(lambda u: 15 / 16 * (1 - u * u) ** 2, 4),
    "triweight": Kernel(lambda u: 35 / 32 * (1 - u * u) ** 2 * (1 - u * u), 6),
    "tricube": Kernel(_tricube, 9),
    "cosine": Kernel(lambda u: np.pi / 4 * np.sin(np.pi / 2 * (1 - np.abs(u))), 12),
    "gaussian": Kernel(lambda u: np.exp(-0.5 * u * u) / np.sqrt(2 * np.pi), 14, has_tails=True),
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

    return Kernel(weight, has_tails=_dies_away_beyond_one(kernel))


def _dies_away_beyond_one(kernel: Callable[[Floats], ArrayLike]) -> bool:
    """Tell a kernel with tails from a formula, such as 1 - u², that is meant for [-1, 1]."""
    with np.errstate(all="ignore"):
        tails = apply_vectorised(kernel, BEYOND_THE_WINDOW.flatten(), "kernel").reshape(2, -1)
        falling = (tails >= 0).all() and (np.diff(tails) <= 0).all()
    return bool(falling and (tails[:, -1] < tails[:, 0]).any())
