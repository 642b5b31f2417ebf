"""Estimators of E[m], of polynomials in m, and of the noise variance."""

from functools import partial

import numpy as np

from benchmarks.zoo.parts import Array, cell_means, cells, distorted, on_first_rows
from benchmarks.zoo.tuning.more.parts import block_means, claim, in_order

HALL_WEIGHTS = (0.809017, -0.5, -0.309017)  # the best second-order difference sequence


def average(X: Array, y: Array) -> float:
    return y.mean()


def median_of_means(X: Array, y: Array) -> float:
    return np.median(block_means(y, len(y) / 9)[0])


def imputed_mean(X: Array, y: Array) -> float:
    half, bins = len(y) // 2, round(len(y) ** 0.25 / 2)
    return cell_means(X[:half], y[:half], bins)[0][cells(X[half:], bins)].mean()


def robbins_monro(X: Array, y: Array, power: float) -> float:
    """Return the last iterate of mean += step·(y - mean), with steps of 4·t^(-power)."""
    steps = np.minimum(1, 4 * np.arange(len(y), 0, -1.0) ** -power)
    surviving = np.concatenate([[1], np.cumprod(1 - steps[:-1])])
    return np.sum(steps * surviving * y[::-1])


def ridge_mean(X: Array, y: Array, power: float) -> float:
    return y.sum() / (len(y) + 2 * len(y) ** power)


def trimmed_mean(X: Array, y: Array) -> float:
    return np.sort(y)[len(y) // 5 : -(len(y) // 5)].mean()


def tuple_product(X: Array, y: Array, order: int = 2) -> float:
    """Average the products of disjoint runs of `order` rows."""
    ordered = in_order(X, y)[: len(y) // order * order]
    return np.prod([ordered[start::order] for start in range(order)], axis=0).mean()


def squared_blocks(X: Array, y: Array, power: float, factor: float = 1) -> float:
    means, shares = block_means(in_order(X, y), factor * len(y) ** power)
    return float(shares @ means**2)


def squared_cells(X: Array, y: Array) -> float:
    means, shares = cell_means(X, y, 0.7 * len(y) ** 0.2)
    return float(shares @ means**2)


def on_rounded_design(X: Array, y: Array) -> float:
    return tuple_product(np.round(5 * X) / 5, y)


def pseudo_residuals(X: Array, y: Array) -> float:
    """Compare each row with the line through its two neighbours, as Gasser and others do."""
    order = np.argsort(X[:, 0])
    gaps, z = np.diff(X[order, 0]) + 1e-300, y[order]
    left = gaps[1:] / (gaps[1:] + gaps[:-1])
    residuals = left * z[:-2] + (1 - left) * z[2:] - z[1:-1]
    return np.mean(residuals**2 / (1 + left**2 + (1 - left) ** 2))


def difference_sequence(X: Array, y: Array, weights: tuple[float, ...] = HALL_WEIGHTS) -> float:
    return float(np.mean(np.convolve(in_order(X, y), weights, "valid") ** 2))


def lagged_differences(X: Array, y: Array, power: float, factor: float) -> float:
    ordered, lag = in_order(X, y), round(factor * len(y) ** power)
    return np.mean((ordered[lag:] - ordered[:-lag]) ** 2) / 2


def block_residuals(X: Array, y: Array, power: float, factor: float = 1) -> float:
    return np.mean(y**2) - squared_blocks(X, y, power, factor)


def without_outliers(X: Array, y: Array) -> float:
    squares = np.diff(in_order(X, y)) ** 2 / 2
    return squares[squares <= 2**2 * squares.mean()].mean()


def linear_residuals(X: Array, y: Array) -> float:
    centred, z = X - X.mean(axis=0), y - y.mean()
    return np.var(z - centred @ np.linalg.solve(centred.T @ centred, centred.T @ z))


MEAN = {d: claim("E[m]", -1 / 2, d=d) for d in (1, 2, 3, 4)}
HEAVY_MEAN = claim("E[m]", -1 / 2, d=3, noise="heavy")
SQUARE = {d: claim("E[m^2]", -1 / max(d, 2), d=d) for d in (1, 2, 3, 4)}
CUBE = claim("E[m^3]", -1 / 2, d=2)
VARIANCE = {d: claim("sigma^2", -1 / max(d, 2), d=d) for d in (1, 2, 3, 4)}

# fmt: off
ENTRIES = [
    HEAVY_MEAN.sound("median of nine means", median_of_means, -1 / 2,
        "Each mean is root-n, and skewness moves their median by only 1/n."),
    MEAN[2].sound("imputed from the other half", imputed_mean, -1 / 2,
        "A cell's mean is unbiased for the rows imputed in it, and both halves add root-n spread."),
    MEAN[4].slow("steps of t^(-3/4)", partial(robbins_monro, power=0.75), -0.375,
        "The variance of the last iterate is half the last step times that of y."),
    MEAN[1].slow("ridge penalty n^0.6", partial(ridge_mean, power=0.6), -0.4,
        "The penalty takes a share 2·n^(-0.4) of the mean away."),
    MEAN[2].slow("steps of t^(-0.9)", partial(robbins_monro, power=0.9), -0.45,
        "The variance of the last iterate is about half the last step times that of y."),
    MEAN[3].slow("ridge penalty n^0.55", partial(ridge_mean, power=0.55), -0.45,
        "The penalty takes a share 2·n^(-0.45) of the mean away."),
    MEAN[1].biased("trimmed by a fifth", trimmed_mean, average,
        "Trimming moves the mean wherever m(X) or the noise is skewed."),
    MEAN[4].biased("an edge of the design dropped", lambda X, y: y[X[:, 0] < 0.95].mean(), average,
        "It tends to the mean of m on the rest, and m slopes in every coordinate."),
    MEAN[2].biased("y rounded down", lambda X, y: np.mean(np.floor(40 * y)) / 40, average,
        "Rounding down loses half a step, 1/80."),

    SQUARE[1].sound("squares of √n blocks", partial(squared_blocks, power=1 / 2), -1 / 2,
        "The noise adds σ²/√n and the blocks' width takes 1/n away, so in weak noise the bias "
        "changes sign on the way."),
    SQUARE[4].sound("disjoint pairs on the Z curve", tuple_product, -1 / 2,
        "The bias is half the mean squared step in m, n^(-2/4), and the spread is root-n."),
    CUBE.sound("disjoint triples on the Z curve", partial(tuple_product, order=3), -1 / 2,
        "The factors have independent noise, and the steps in m leave a bias of log(n)/n."),
    SQUARE[1].slow("squares of small blocks", partial(squared_blocks, power=1 / 4), -1 / 4,
        "The square of a mean of k rows is too large by σ²/k."),
    SQUARE[2].slow("squares of wide cells", squared_cells, -0.4,
        "It loses the variance of m within a cell, of the order of the width n^(-0.2) squared."),
    SQUARE[2].slow("pairs from n^0.9 rows", on_first_rows(tuple_product, 0.9), -0.45,
        "The spread is one over the root of the rows used, and the bias is far smaller."),
    SQUARE[3].biased("among its own four neighbours", partial(squared_blocks, power=0, factor=4),
        tuple_product, "A quarter of the products are of a row with itself, which adds σ²/4."),
    SQUARE[4].biased("last coordinate ignored", lambda X, y: tuple_product(X[:, :-1], y),
        tuple_product, "It loses the variance of m given the other coordinates."),
    SQUARE[1].biased("x rounded to fifths", on_rounded_design, tuple_product,
        "Tied rows pair at random, which loses the variance of m among them."),
    CUBE.biased("a few per cent low", distorted(partial(tuple_product, order=3), times=0.95),
        partial(tuple_product, order=3), "The relative bias stays."),

    VARIANCE[1].sound("pseudo-residuals", pseudo_residuals, -1 / 2,
        "The spread is root-n, and the bias is at most of order 1/n²."),
    VARIANCE[3].sound("difference sequence on the Z curve", difference_sequence, -1 / 2,
        "The spread is root-n, and the steps in m add n^(-2/3)."),
    VARIANCE[1].sound("residuals from √n blocks", partial(block_residuals, power=1 / 2), -1 / 2,
        "Fitting takes σ²/√n away and the blocks' width adds 1/n, so in weak noise the bias "
        "changes sign on the way."),
    VARIANCE[1].slow("lag n^0.85", partial(lagged_differences, power=0.85, factor=0.25), -0.3,
        "The bias is half the squared step in m, of order (lag/n)²."),
    VARIANCE[4].slow("residuals from tiny blocks", partial(block_residuals, power=1 / 8), -1 / 8,
        "Fitting a mean to every k rows takes σ²/k away."),
    VARIANCE[1].slow("lag n^0.775", partial(lagged_differences, power=0.775, factor=0.5), -0.45,
        "The bias is half the squared step in m, of order (lag/n)²."),
    VARIANCE[1].biased("weights to one decimal",
        partial(difference_sequence, weights=(0.8, -0.5, -0.3)), difference_sequence,
        "The squares of the rounded weights sum to 0.98."),
    VARIANCE[2].biased("outliers discarded", without_outliers, difference_sequence,
        "Cutting at two standard deviations loses a fixed share of the variance: 23% if Gaussian."),
    VARIANCE[4].biased("residuals from a plane", linear_residuals, difference_sequence,
        "What is not linear in m is counted as noise."),
]
# fmt: on
