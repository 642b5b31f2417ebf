"""A density at a point and as a whole, and its entropy."""

import numpy as np

import ratecheck as rc
from benchmarks.zoo.features.parts import Claim


def kernel(X, x0, h):
    weights = np.maximum(1 - ((X - x0) / h) ** 2, 0) * (0.75 / h)
    return weights.prod(axis=1).mean()


def standardised_without_the_jacobian(X, x0, n):
    return kernel((X - x0) / X.std(), 0, n**-0.2)


def rule_of_thumb(X, x0, n):
    return kernel(X, x0, 2.34 * X.std() * n**-0.2)  # the normal reference, for this kernel


def _polygon(x, x0, width):
    start = x.min() - 1.5 * width
    counts = np.append(np.bincount(((x - start) / width).astype(int)), 0)
    return np.interp(x0, start + width * (np.arange(len(counts)) + 0.5), counts) / len(x) / width


def frequency_polygon(X, x0, h):
    return _polygon(X[:, 0], x0, h)


def root_n_bins(X, x0, n):
    return _polygon(X[:, 0], x0, np.ptp(X) / n**0.5)


def log_spacings(X, n, guard=0.0):
    return np.log(n * (np.diff(np.sort(X[:, 0])) + guard)).mean() + np.euler_gamma


def guarded_against_log_zero(X, n):
    return log_spacings(X, n, guard=1e-8)


def entropy_of_a_normal(X):
    return np.log(2 * np.pi * np.e * X.var()) / 2


POINT, WHOLE = Claim("f(x0)", "f(x0)", rc.densities()), Claim("density", "L2", rc.densities())
CUSPS, ENTROPY = Claim("f(x0) at cusps", "f(x0)", rc.densities(s=1)), Claim("entropy", "entropy")

CASES = [
    POINT.true_of(kernel, "a bias of h^2 and a spread of (n h)^(-1/2), at h = n^(-1/5)"),
    POINT.false_of(standardised_without_the_jacobian, "it tends to sd(X) times the density"),
    Claim("f(x0) in d = 2", "f(x0)", rc.densities(d=2)).true_of(kernel, "as in d = 1"),
    CUSPS.true_of(kernel, "a bias of h and a spread of (n h)^(-1/2), at h = n^(-1/3)"),
    CUSPS.false_of(rule_of_thumb, "at a cusp its bias is n^(-1/5), against n^(-1/3)"),
    POINT.true_of(rule_of_thumb, "its bandwidth is of the order n^(-1/5)"),
    WHOLE.true_of(frequency_polygon, "it has the bias and spread of a kernel"),
    WHOLE.false_of(root_n_bins, "n^(1/2) rows in a bin leave n^(-1/4), against n^(-2/5)"),
    ENTROPY.true_of(
        log_spacings, "n f(x) times a spacing is exponential, up to a bias of log(n)/n"
    ),
    ENTROPY.false_of(
        guarded_against_log_zero, "spacings fall below the guard, soon at small scales"
    ),
    ENTROPY.false_of(entropy_of_a_normal, "any other law has less entropy"),
]
