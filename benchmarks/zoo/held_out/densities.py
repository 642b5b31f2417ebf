"""Densities, modes and entropies."""

import numpy as np
from numpy.random import Generator
from scipy import stats
from scipy.ndimage import gaussian_filter1d
from scipy.optimize import isotonic_regression
from scipy.special import entr

import ratecheck as rc
from benchmarks.zoo.cases import Check
from benchmarks.zoo.held_out.smoothers import Array, midpoints

LINE, UNIT = np.linspace(-3, 3, 301), midpoints(257)
CLAWS = np.linspace(-1, 1, 5)


def claw(n: int, rng: Generator) -> Array:
    """Draw from Marron and Wand's claw: half standard normal, half five narrow peaks."""
    z = rng.normal(size=n)
    return np.where(rng.random(n) < 0.5, z, rng.choice(CLAWS, n) + z / 10)


def claw_density(x: Array) -> Array:
    return stats.norm.pdf(x) / 2 + stats.norm.pdf(x[:, None], CLAWS, 0.1).sum(axis=1) / 10


def normal(n: int, rng: Generator) -> Array:
    return rng.normal(size=n)


def exponential(n: int, rng: Generator) -> Array:
    return rng.exponential(size=n)


def beta_density(a: float, b: float) -> rc.Problem:
    return rc.Problem(
        lambda n, rng: rng.beta(a, b, n), stats.beta.pdf(UNIT, a, b), name=f"Beta({a}, {b})"
    )


def growing_alphabet(n: int, rng: Generator) -> rc.Sample:
    """Draw from n^(3/4) equally likely symbols."""
    symbols = round(n**0.75)
    return rc.Sample(rng.integers(symbols, size=n), truth=np.log(symbols))


def silverman_estimate(x: Array, n: int) -> Array:
    """Smooth a fine histogram with a normal kernel of width 0.9·sd·n^(-1/5)."""
    h = 0.9 * x.std() * n**-0.2
    bins = round(100 / h)
    counts = np.histogram(x, bins, (-5, 5))[0]
    smooth = gaussian_filter1d(counts * bins / (10 * n), h * bins / 10)
    return np.interp(LINE, 10 * midpoints(bins) - 5, smooth)


def histogram(x: Array, points: Array, rule: str) -> Array:
    heights, edges = np.histogram(x, rule, density=True)
    return np.pad(heights, 1)[np.searchsorted(edges, points)]


def reflected_at_zero(x: Array, n: int) -> float:
    h = 0.5 * n**-0.2
    return float(np.sqrt(2 / np.pi) * np.mean(np.exp(-((x / h) ** 2) / 2)) / h)


def grenander(x: Array, point: float) -> float:
    """Return the slope at a point of the least concave majorant of the empirical distribution."""
    ordered = np.sort(x)
    gaps = isotonic_regression(np.diff(ordered, prepend=0)).x
    return float(1 / (len(x) * gaps[np.searchsorted(ordered, point)]))


def chernoff_mode(x: Array) -> float:
    """Return the centre of the interval of length 2 that holds the most points."""
    ordered = np.sort(x)
    held = np.searchsorted(ordered, ordered + 2) - np.arange(len(x))
    return float(ordered[np.argmax(held)] + 1)


def kozachenko_leonenko(x: Array, n: int) -> float:
    gaps = np.diff(np.sort(x), prepend=-np.inf, append=np.inf)
    return float(np.mean(np.log(2 * (n - 1) * np.minimum(gaps[1:], gaps[:-1]))) + np.euler_gamma)


def vasicek(x: Array, n: int, m: int = 20) -> float:
    ordered = np.pad(np.sort(x), m, mode="edge")
    return float(np.mean(np.log(n * (ordered[2 * m :] - ordered[: -2 * m]) / (2 * m))))


NORMAL_ENTROPY = rc.Problem(normal, np.log(2 * np.pi * np.e) / 2)

CASES = [
    Check(
        "Silverman's rule on the claw",
        setting="problem",
        holds=True,
        why="The rule oversmooths the claws for long, but it is of order n^(-1/5).",
        estimator=silverman_estimate,
        target=rc.Problem(claw, claw_density(LINE)),
        options={"rate": "n^(-2/5)"},
    ),
    Check(
        "Freedman–Diaconis histograms of three beta densities",
        setting="problem",
        holds=True,
        why="The densities are Lipschitz, and the width is of order n^(-1/3).",
        estimator=lambda x: histogram(x, UNIT, "fd"),
        target=[beta_density(2, 2), beta_density(2, 5), beta_density(8, 3)],
        options={"rate": "n^(-1/3)"},
    ),
    Check(
        "Grenander's estimator inside the support",
        setting="problem",
        holds=True,
        why="Where the density has a slope, the error has Chernoff's limit at n^(-1/3).",
        estimator=lambda x: grenander(x, 1),
        target=rc.Problem(exponential, np.exp(-1)),
        options={"rate": "n^(-1/3)"},
    ),
    Check(
        "Chernoff's mode",
        setting="problem",
        holds=True,
        why="The density is symmetric, so there is no bias, and the spread is n^(-1/3).",
        estimator=chernoff_mode,
        target=rc.Problem(normal, 0.0),
        options={"rate": "n^(-1/3)"},
    ),
    Check(
        "Kozachenko–Leonenko entropy",
        setting="problem",
        holds=True,
        why="In one dimension the bias is of smaller order than the spread n^(-1/2).",
        estimator=kozachenko_leonenko,
        target=NORMAL_ENTROPY,
        options={"rate": "n^(-1/2)"},
    ),
    Check(
        "Sturges' histogram of a normal density",
        setting="problem",
        holds=False,
        why="The width of a bin falls only as 1/√log n.",
        estimator=lambda x: histogram(x, LINE, "sturges"),
        target=rc.Problem(normal, stats.norm.pdf(LINE)),
        options={"rate": "n^(-1/3)"},
    ),
    Check(
        "reflected kernel at the edge of an exponential density",
        setting="problem",
        holds=False,
        why="Reflection makes a kink, so the bias is h, n^(-1/5).",
        estimator=reflected_at_zero,
        target=rc.Problem(exponential, 1.0),
        options={"rate": "n^(-2/5)"},
    ),
    Check(
        "Grenander's estimator at zero",
        setting="problem",
        holds=False,
        why="It tends in law to f(0) over a uniform variable.",
        estimator=lambda x: grenander(x, 0),
        target=rc.Problem(exponential, 1.0),
        options={"rate": "n^(-1/3)", "loss": "median"},
    ),
    Check(
        "Vasicek's entropy with spacings of 20",
        setting="problem",
        holds=False,
        why="The bias tends to ψ(40) − log 40, about −0.0126.",
        estimator=vasicek,
        target=NORMAL_ENTROPY,
        options={"rate": "n^(-1/2)"},
    ),
    Check(
        "plug-in entropy of a growing alphabet",
        setting="problem",
        holds=False,
        why="The bias is symbols over 2n, n^(-1/4).",
        estimator=lambda x, n: entr(np.bincount(x) / n).sum(),
        target=rc.Problem(growing_alphabet),
        options={"rate": "n^(-1/2)"},
    ),
]
