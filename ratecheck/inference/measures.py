"""The performance measures of a simulation study, each with its Monte Carlo standard error.

They are those of Morris, White and Crowther (2019), Statistics in Medicine 38, by the formulas of
the R package rsimsum. Each takes one row for each of at least two replications, none of which
failed. An error is an estimate less its truth: a number, or a row of them for a curve.
"""

import math

import numpy as np
from scipy.special import ndtri

from ratecheck.arrays import Array, magnitudes
from ratecheck.inference.statistics import Statistic

_NEAR_NORMAL = 1.25  # times the customary error of a standard deviation: a kurtosis of about 4


def mean(values: Array) -> Statistic:
    count = len(values)
    return Statistic(float(values.mean()), float(values.std(ddof=1)) / count**0.5, count - 1)


def median(values: Array) -> Statistic:
    """Return the median, with an error from the order statistics that bracket it."""
    reach = 0.5 / math.sqrt(len(values))
    low, middle, high = np.quantile(values, [0.5 - reach, 0.5, 0.5 + reach]).tolist()
    return Statistic(middle, (high - low) / 2)


def proportion(events: np.ndarray) -> Statistic:
    share = float(events.mean())
    return Statistic(share, math.sqrt(share * (1 - share) / len(events)))


def bias(errors: Array) -> Statistic:
    """Return the mean error; for curves, its root mean square, less what noise adds to that."""
    if errors.ndim == 1:
        return mean(errors)
    centre = errors.mean(axis=0)
    noise = float(errors.var(axis=0, ddof=1).mean()) / len(errors)
    size = math.sqrt(max(float(np.mean(centre**2)) - noise, 0))
    direction = centre / (np.sqrt(np.mean(centre**2)) or 1)
    return Statistic(size, mean(errors @ direction / len(centre)).error)


def empirical_se(errors: Array) -> Statistic:
    """Return the standard deviation; for curves, its root mean square.

    Its customary Monte Carlo error, sd/√(2(R − 1)), holds for normal estimates. Where their fourth
    moment shows that to be much too small, as for a maximum, the error comes from that moment.
    """
    count = len(errors)
    spread = rmse(errors - errors.mean(axis=0)).times(math.sqrt(count / (count - 1)))
    customary = spread.value / math.sqrt(2 * (count - 1))
    is_near_normal = errors.ndim == 1 and spread.error < _NEAR_NORMAL * customary
    return Statistic(spread.value, customary) if is_near_normal else spread


def mse(errors: Array, norm: str = "L2") -> Statistic:
    return mean(magnitudes(errors, norm) ** 2)


def rmse(errors: Array, norm: str = "L2") -> Statistic:
    """Return the root mean square error.

    Examples
    --------
    >>> rmse(np.array([1.0, -7.0])).value
    5.0
    """
    square = mse(errors, norm)
    root = math.sqrt(square.value)
    return Statistic(root, square.error / (2 * root or 1), square.freedom)


def model_se(standard_errors: Array) -> Statistic:
    """Return the root mean square of the standard errors that the method itself reported."""
    return rmse(standard_errors)


def wald_intervals(errors: Array, standard_errors: Array, level: float) -> Array:
    """Return the ends of estimate ± z·se, less the truth."""
    margins = ndtri((1 + level) / 2) * standard_errors
    return np.column_stack([errors - margins, errors + margins])


def coverage(intervals: Array) -> Statistic:
    """Return how often the truth is covered, given each interval's ends less the truth."""
    return proportion((intervals[:, 0] <= 0) & (intervals[:, 1] >= 0))


def width(intervals: Array) -> Statistic:
    return mean(intervals[:, 1] - intervals[:, 0])


def precision_gain(errors: Array, reference: Array, *, paired: bool = True) -> Statistic:
    """Return by how many per cent the reference's variance exceeds that of these estimates."""
    ratio = float(reference.var(ddof=1) / errors.var(ddof=1))
    correlation = float(np.corrcoef(errors, reference)[0, 1]) if paired else 0
    shares = 2 / (len(errors) - 1) + 2 / (len(reference) - 1)
    return Statistic(100 * (ratio - 1), 100 * ratio * math.sqrt(shares * (1 - correlation**2)))


def log_rmse_ratio(sizes: Array, reference: Array, *, paired: bool = True) -> Statistic:
    """Return the logarithm of a ratio of RMSEs, given the sizes of the errors.

    By the delta method, it varies as half the mean of e²/MSE less the same for the reference. On
    the same samples, most of that cancels.
    """
    squares, others = sizes**2, reference**2
    own, other = squares / squares.mean(), others / others.mean()
    error = mean(own - other).error if paired else math.hypot(mean(own).error, mean(other).error)
    freedom = min(len(own), len(other)) - 1
    return Statistic(float(np.log(squares.mean() / others.mean())) / 2, error / 2, freedom)
