"""What a sample from a generated problem costs, against the numpy that one would write for it.

python -m benchmarks.sampling
"""

from functools import partial

import numpy as np
from scipy import stats

import ratecheck as rc
from benchmarks.timing import cpu_seconds
from ratecheck.problems.arguments import Request

ROWS, SIZES = 2**18, (256, 4096, 2**18)
BATCH = 2**14  # rows that a check draws at once, if its samples are small
MATRIX = np.random.default_rng(0).normal(size=(1000, 3))
COVARIANCE = np.array([[1, 0.5], [0.5, 1]])


def varying(n, rng):
    X = rng.random((n, 1))
    return X, np.sin(3 * X[:, 0]) + (0.1 + X[:, 0]) * rng.standard_normal(n)


def binary(n, rng):
    X = rng.random((n, 1))
    return X, (rng.random(n) < 0.1 + 0.8 * X[:, 0]).astype(float)


def counts(n, rng):
    X = rng.random((n, 1))
    return X, rng.poisson(1 + 4 * X[:, 0]).astype(float)


def gamma_noise(n, rng):
    X = rng.random((n, 1))
    return X, X[:, 0] + (rng.gamma(2, size=n) - 2) / 2**0.5


def dependent(n, rng):
    X = rng.random((n, 2))
    moved = np.abs(X[:, 0] + 2 / np.pi * np.arctan(np.tan(np.pi * (X[:, 1] - 0.5)) / 3))
    X[:, 1] = np.minimum(moved, 2 - moved)
    return X, X[:, 0] * X[:, 1] + rng.standard_normal(n)


def normal_design(n, rng):
    X = rng.standard_normal((n, 2))
    return X, X[:, 0] * X[:, 1] + rng.standard_normal(n)


def joint(n, rng):
    X = rng.standard_normal((n, 2)) @ np.linalg.cholesky(COVARIANCE).T
    return X, X[:, 0] * X[:, 1] + rng.standard_normal(n)


def matrix(n, rng):
    X = MATRIX[rng.integers(len(MATRIX), size=n)]
    return X, X[:, 0] * X[:, 1] + rng.standard_normal(n)


def two_modes(n, rng):
    return 1000 * rng.normal(np.where(rng.random(n) < 0.5, -1, 1), 0.5)[:, None]


def skewed(n, rng):
    return rng.gamma(3, 1000, (n, 1))


def study(n, rng):
    X = rng.random((n, 2))
    a = rng.random(n) < 1 / (1 + np.exp(2 - 4 * X[:, 0]))
    return X, a, X[:, 0] + X[:, 1] + a * X[:, 0] ** 2 + rng.standard_normal(n)


PAIRS = [
    (varying, "E[m]", rc.Model("sin(3*x)", sigma="0.1 + x")),
    (binary, "E[m]", rc.Model("0.1 + 0.8*x", noise="bernoulli")),
    (counts, "E[m]", rc.Model("1 + 4*x", noise="poisson")),
    (gamma_noise, "E[m]", rc.Model("x", noise=stats.gamma(2))),
    (dependent, "E[m]", rc.Model("x1*x2", d=2, dependence=0.5)),
    (normal_design, "E[m]", rc.Model("x1*x2", d=2, design=stats.norm())),
    (joint, "E[m]", rc.Model("x1*x2", design=stats.multivariate_normal(cov=COVARIANCE))),
    (matrix, "E[m]", rc.Model("x1*x2", design=MATRIX)),
    (two_modes, "f(x0)", rc.Density(["norm(-1, 0.5)", "norm(1, 0.5)"], scale=1000, wander=0.5)),
    (skewed, "entropy", rc.Density("gamma(3)", scale=1000)),
    (study, "ATE", rc.Treatment("1/(1 + exp(2 - 4*x1))", "x1 + x2", "x1^2")),
]


def ours(experiment, rng):
    count = max(1, BATCH // experiment.n)
    for _ in range(ROWS // experiment.n // count):
        for _ in experiment.draw(count, rng):
            pass


def plain(sample, n, rng):
    for _ in range(ROWS // n):
        sample(n, rng)


def main():
    rng = np.random.default_rng(0)
    print("| Problem | " + " | ".join(f"n = {n:,}" for n in SIZES) + " |")
    print("|---" * (len(SIZES) + 1) + "|")
    for sample, target, model in PAIRS:
        (scenario,), ratios = Request(target, model).scenarios(0), []
        for n in SIZES:
            rivals = {
                "ours": partial(ours, scenario.at(n), rng),
                "numpy": partial(plain, sample, n, rng),
            }
            seconds = cpu_seconds(rivals)
            ratios.append(f"{seconds['ours'] / seconds['numpy']:.1f}")
        print(f"| {sample.__name__.replace('_', ' ')} | {' | '.join(ratios)} |", flush=True)


if __name__ == "__main__":
    main()
