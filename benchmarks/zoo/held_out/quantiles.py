"""Quantiles, robust locations and extremes."""

import numpy as np
from hypothesis import strategies as st
from numpy.random import Generator

import ratecheck as rc
from benchmarks.zoo.cases import Check
from benchmarks.zoo.held_out.smoothers import Array


def weibull_quantile(shape: float, level: float) -> rc.Problem:
    truth = (-np.log1p(-level)) ** (1 / shape)

    def sample(n: int, rng: Generator) -> rc.Sample:
        return rc.Sample(rng.weibull(shape, n), truth=truth, level=level)

    return rc.Problem(sample, name=f"quantile {level} of Weibull({shape})")


def upper_endpoint(power: float) -> rc.Problem:
    """Return a law on [0, 1] with mass u^power within u of 1."""
    return rc.Problem(
        lambda n, rng: 1 - rng.random(n) ** (1 / power), 1.0, name=f"tail of power {power}"
    )


def hollow(n: int, rng: Generator) -> Array:
    """Draw from the density |x| on [−1, 1]."""
    u = rng.uniform(-1, 1, n)
    return np.sign(u) * np.sqrt(np.abs(u))


def huber(x: Array) -> float:
    """Take three Newton steps from the median, on the scale of the median absolute deviation."""
    centre = np.median(x)
    bend = 2 * np.median(np.abs(x - centre))
    for _ in range(3):
        residuals = x - centre
        centre += np.clip(residuals, -bend, bend).sum() / np.sum(np.abs(residuals) < bend)
    return float(centre)


def hill(x: Array, k: int) -> float:
    top = np.partition(x, -k - 1)[-k - 1 :]
    return float(np.mean(np.log(top[1:] / top[0])))


CASES = [
    Check(
        "sample quantiles of Weibull laws",
        setting="problem",
        holds=True,
        why="The density is positive at each quantile.",
        estimator=lambda x, level: np.quantile(x, level),
        target=st.builds(
            weibull_quantile, st.sampled_from([0.5, 1, 3]), st.sampled_from([0.05, 0.5, 0.9, 0.99])
        ),
        options={"rate": "n^(-1/2)"},
    ),
    Check(
        "Huber's location of a Cauchy law",
        setting="problem",
        holds=True,
        why="The score is bounded and the law symmetric.",
        estimator=huber,
        target=rc.Problem(lambda n, rng: 2 + rng.standard_cauchy(n), 2.0),
        options={"rate": "n^(-1/2)"},
    ),
    Check(
        "Hill's index from n^(2/3) Fréchet extremes",
        setting="problem",
        holds=True,
        why="The bias k/n and the spread 1/√k are both n^(-1/3).",
        estimator=lambda x, n: hill(x, round(n ** (2 / 3))),
        target=rc.Problem(lambda n, rng: rng.exponential(size=n) ** -0.5, 0.5),
        options={"rate": "n^(-1/3)"},
    ),
    Check(
        "Hill's index from the top 2% of Student's law",
        setting="problem",
        holds=False,
        why="A fixed share leaves the bias of the second-order term.",
        estimator=lambda x, n: hill(x, int(np.ceil(n / 50))),
        target=rc.Problem(lambda n, rng: rng.standard_t(3, n), 1 / 3),
        options={"rate": "n^(-1/4)"},
    ),
    Check(
        "mean of a Pareto law of index 1.5",
        setting="problem",
        holds=False,
        why="The variance is infinite, and the error has a stable limit at n^(-1/3).",
        estimator=lambda x: x.mean(),
        target=rc.Problem(lambda n, rng: rng.pareto(1.5, n), 2.0),
        options={"rate": "n^(-1/2)"},
    ),
    Check(
        "median where the density vanishes",
        setting="problem",
        holds=False,
        why="The distribution is quadratic at its median, so the error is n^(-1/4).",
        estimator=lambda x: np.median(x),
        target=rc.Problem(hollow, 0.0),
        options={"rate": "n^(-1/2)"},
    ),
    Check(
        "maximum for three endpoints",
        setting="problem",
        holds=False,
        why="For the tail of power 1.25 the error is n^(-4/5).",
        estimator=lambda x: x.max(),
        target=[upper_endpoint(0.8), upper_endpoint(1), upper_endpoint(1.25)],
        options={"rate": "1/n"},
    ),
]
