"""Compare the estimators of functionals with Chen's: coverage, error and time.

Run `python benchmarks/functionals.py coverage`, `awkward`, `error` or `time`. Every replication
draws a new sample, and rivals see the same samples. Truths come from 2^20 scrambled Sobol points,
except in `awkward`, whose cases are in `designs`.
"""

import argparse
from functools import partial
from importlib import import_module
from itertools import cycle

import numpy as np
from scipy.stats import qmc
from threadpoolctl import threadpool_limits
from timing import cpu_seconds

import estimators as est

SHAPES = {
    "tilted plane": lambda X: 2 + X @ np.cos(np.arange(X.shape[1])),
    "ridge wave": lambda X: 2 + np.sin(3 * np.pi * X.mean(axis=1) + 1),
    "two periods": lambda X: 2 + 0.7 * np.cos(4 * np.pi * X[:, 0]) + 0.5 * X[:, -1],
    "product": lambda X: 2.5 + np.cos(2 * np.pi * X).prod(axis=1),
    "bump": lambda X: 1.5 + 1.5 * np.exp(-8 * ((X - 0.4) ** 2).sum(axis=1)),
    "cusp": lambda X: 1.5 + np.linalg.norm(X - 0.3, axis=1) ** 0.5,
}
DESIGNS = {
    "uniform": lambda U: U,
    "sloping": lambda U: np.sqrt(0.25 + 2 * U) - 0.5,
    "peaked": lambda U: U + 0.08 * np.sin(2 * np.pi * U),
}
NOISES = {
    "Gaussian": lambda rng, n: rng.normal(size=n),
    "uniform": lambda rng, n: rng.uniform(-1, 1, n) * np.sqrt(3),
    "skewed": lambda rng, n: rng.exponential(size=n) - 1,
}
FUNCTIONS = {
    "exp": np.exp,
    "square": np.square,
    "sin": np.sin,
    "tanh": lambda m: np.tanh(m - 2),
    "log": np.log,
    "cube": lambda m: m * m * m,
}


class Model:
    def __init__(self, d, shape, sigma, design, noise):
        self.name = f"d = {d}, {shape}, σ = {sigma}, {design} design, {noise} noise"
        self.d, self.sigma = d, sigma
        self.m, self.design, self.noise = SHAPES[shape], DESIGNS[design], NOISES[noise]
        self.values = self.m(self.design(qmc.Sobol(d, seed=0).random_base2(20)))

    def sample(self, n, rng):
        X = self.design(rng.random((n, self.d)))
        return X, self.m(X) + self.sigma * self.noise(rng, n)


def models(d):
    """Yield each shape once; noise levels, designs and noises rotate, differently for each d."""
    for i, (shape, sigma) in enumerate(zip(SHAPES, cycle(np.roll([0.1, 1, 0.3], d)), strict=False)):
        yield Model(
            d, shape, sigma, list(DESIGNS)[(i + i // 3) % 3], list(NOISES)[(d + i // 2) % 3]
        )


def coverage(options, rng):
    for n in options.sizes or [2000]:
        for model in (model for d in options.dimensions or [1, 2, 3] for model in models(d)):
            signal = model.values.var()
            tasks = {
                name: (partial(est.estimate_functional, g=g), g(model.values).mean())
                for name, g in FUNCTIONS.items()
            }
            tasks["σ²"] = est.estimate_noise_variance, model.sigma**2
            tasks["share"] = est.explained_variance, signal / (signal + model.sigma**2)
            hits = dict.fromkeys(tasks, 0)
            for _ in range(options.replications):
                X, y = model.sample(n, rng)
                for name, (estimator, truth) in tasks.items():
                    low, high = estimator(X, y).interval
                    hits[name] += low <= truth <= high
            shares = (
                f"{name} {100 * hit / options.replications:.1f}" for name, hit in hits.items()
            )
            print(*shares, f"n = {n}, {model.name}", sep="  ", flush=True)


def awkward(options, rng):
    print("Coverage in percent, and the median width of the interval for σ², over σ²")
    for case in import_module(f"designs.{options.part}").CASES:
        estimators = {
            "σ²": est.estimate_noise_variance,
            "share": est.explained_variance,
            "g": partial(est.estimate_functional, g=case.g),
        }
        truths = np.array(case.truths())
        for n in (n for n in options.sizes or [500, 2000] if n <= case.most_rows):
            samples = (case.sample(n, rng) for _ in range(options.replications))
            ends = [[each(*sample).interval for each in estimators.values()] for sample in samples]
            low, high = np.moveaxis(ends, -1, 0)
            shares = 100 * np.mean((low <= truths) & (truths <= high), axis=0)
            cells = (f"{name} {share:5.1f}" for name, share in zip(estimators, shares, strict=True))
            width = np.median(high - low, axis=0)[0] / truths[0]
            print(*cells, f"width {width:4.2f}", f"n = {n}, {case.name}", sep="  ", flush=True)


def rivals(X, y):
    """Return our estimator and Chen's for each target."""
    k = round(len(X) ** (1 / (1 + X.shape[1])))
    return {
        "E[exp(m)]": (
            lambda: est.estimate_functional(X, y, np.exp).value,
            lambda: est.neighbour_plugin(X, y, np.exp, k),
        ),
        "E[m²]": (
            lambda: est.estimate_second_moment(X, y).value,
            lambda: est.neighbour_moment(X, y),
        ),
        "σ²": (
            lambda: est.estimate_noise_variance(X, y).value,
            lambda: est.residual_variance(X, y),
        ),
    }


def error(options, rng):
    print("√n × RMSE, ours / Chen's")
    for model in (model for d in options.dimensions or [3] for model in models(d)):
        truths = [[np.exp(model.values).mean()], [np.mean(model.values**2)], [model.sigma**2]]
        for n in options.sizes or [1000, 10_000, 100_000]:
            estimates = []
            for _ in range(options.replications):
                pairs = rivals(*model.sample(n, rng))
                estimates.append([[call() for call in pair] for pair in pairs.values()])
            risks = np.sqrt(n * np.mean((np.array(estimates) - truths) ** 2, axis=0))
            cells = (f"{name} {a:.3g} / {b:.3g}" for name, (a, b) in zip(pairs, risks, strict=True))
            print(*cells, f"n = {n}, {model.name}", sep="  ", flush=True)


def time(options, rng):
    print("CPU milliseconds, ours / Chen's")
    for d in options.dimensions or [1, 3, 6]:
        for n in options.sizes or [64, 4096, 100_000]:
            X = rng.random((n, d))
            if options.skewed:  # Also correlated, and partly discrete: every metric is tried.
                X = np.exp(rng.normal(size=(n, 1)) + 0.3 * rng.normal(size=(n, d)))
                X[:, -1] = X[:, -1].round()
            cells = []
            for name, pair in rivals(X, np.sin(X[:, 0]) + rng.normal(size=n)).items():
                ours, chens = cpu_seconds(dict(zip(("ours", "Chen's"), pair, strict=True))).values()
                cells.append(f"{name} {1e3 * ours:.3g} / {1e3 * chens:.3g}")
            print(*cells, f"n = {n}, d = {d}", sep="  ", flush=True)


def main():
    studies = {study.__name__: study for study in (coverage, awkward, error, time)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--sizes", type=int, nargs="+")
    parser.add_argument("--dimensions", type=int, nargs="+")
    parser.add_argument("--replications", type=int, default=100)
    parser.add_argument("--part", choices=["held_out", "tuning"], default="held_out")
    parser.add_argument("--skewed", action="store_true", help="time an awkward design")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with threadpool_limits(1):
        studies[options.study](options, np.random.default_rng(options.seed))


if __name__ == "__main__":
    main()
