"""Draw many samples at once: whole, or only their rows nearest x0."""

import numpy as np

from ratecheck.arrays import Array
from ratecheck.problems.regression.model import Model
from ratecheck.problems.regression.tuning import Tuning


def draw(
    model: Model,
    tuning: Tuning,
    rows: int,
    count: int,
    rng: np.random.Generator,
    shifts: Array | None = None,
) -> tuple[Array, Array]:
    """Return X, of shape (count, rows, d), and y. Fewer rows than n are those nearest x0.

    `shifts`, of shape (count, d), moves x0 and m together in each sample.
    """
    if rows == tuning.n:
        X = model.covariates.sample(count * rows, rng)
    else:
        # The probability out to the next row is a uniform order statistic, a ratio of gammas.
        # Given that, the nearer rows are independent draws from the design inside it.
        inside = rng.standard_gamma(rows + 1, (count, 1))
        reach = inside / (inside + rng.standard_gamma(tuning.n - rows, (count, 1)))
        x0 = model.point[0] + (0 if shifts is None else shifts)
        X = within(model, tuning, x0, reach * rng.random((count, rows)), rng)
    X = X.reshape(count, rows, model.d)
    unmoved = X if shifts is None else X - shifts[:, None]
    return X, model.respond(unmoved.reshape(-1, model.d), rng).reshape(count, rows)


def within(
    model: Model, tuning: Tuning, x0: float | Array, mass: Array, rng: np.random.Generator
) -> Array:
    """Return the points that have probability `mass` nearer to x0 than themselves.

    Near means within an interval that the two sides share as they share the window. Once one
    side has run out, the interval grows on the other.
    """
    left, right = model.covariates.masses(x0, tuning.h)
    share = left / (left + right)
    all_left, all_right = model.covariates.masses(x0, 1)
    to_left, to_right = share * mass, (1 - share) * mass
    signed = np.where(rng.random(mass.shape) < share, -to_left, to_right)
    if np.any(to_left > all_left) or np.any(to_right > all_right):
        signed = np.where(to_left > all_left, mass - all_left, signed)
        signed = np.where(to_right > all_right, all_right - mass, signed)
    return model.covariates.beside(x0, signed)
