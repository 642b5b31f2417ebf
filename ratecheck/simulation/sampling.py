"""Draw many samples at once: whole, or only their rows nearest x0."""

import numpy as np

from ratecheck.modelling.model import Model
from ratecheck.modelling.numeric import Array
from ratecheck.simulation.sizes import Size


def draw(
    model: Model, size: Size, rows: int, count: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return X, of shape (count, rows, d), and y. Fewer rows than n are those nearest x0."""
    if rows == size.n:
        X, y = model.sample(count * rows, rng)
    else:
        # The probability out to the next row is a uniform order statistic, a ratio of gammas.
        # Given that, the nearer rows are independent draws from the design inside it.
        inside = rng.standard_gamma(rows + 1, (count, 1))
        reach = inside / (inside + rng.standard_gamma(size.n - rows, (count, 1)))
        X = within(model, size, (reach * rng.random((count, rows))).ravel(), rng)
        y = model.respond(X, rng)
    return X.reshape(count, rows, model.d), y.reshape(count, rows)


def within(model: Model, size: Size, mass: Array, rng: np.random.Generator) -> Array:
    """Return the points that have probability `mass` nearer to x0 than themselves.

    Near means within an interval that the two sides share as they share the window. Once one
    side has run out, the interval grows on the other.
    """
    x0 = float(model.point[0])
    left, right = model.law.masses(x0, size.h)
    share = left / (left + right)
    all_left, all_right = model.law.masses(x0, 1)
    goes_left = rng.random(len(mass)) < share
    to_left, to_right = share * mass, (1 - share) * mass
    signed = np.where(goes_left, -to_left, to_right)
    if to_left.max() > all_left or to_right.max() > all_right:
        signed = np.where(to_left > all_left, mass - all_left, signed)
        signed = np.where(to_right > all_right, all_right - mass, signed)
    return model.law.beside(x0, signed)
