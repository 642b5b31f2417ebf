"""How long slow estimators wait for a verdict, with no options, and how much memory they take.

    python -m benchmarks.costly_estimators [--against CHECKOUT] [--patience 330] [NAME ...]

Each check runs in a process of its own. With `--against`, it also runs in a checkout of another
version, which is stopped after `--patience` seconds of CPU time or 8 GB. DoubleML must be installed
for its rows.
"""

import argparse
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern
from sklearn.kernel_ridge import KernelRidge
from sklearn.svm import SVR

import ratecheck as rc

# A Laplace kernel's space is H¹, so a fixed kernel with a ridge of n^(1/3) is tuned for s = 1.
REGRESSORS = {
    "tuned forest": lambda k: RandomForestRegressor(min_samples_leaf=k // 4),
    "default forest": RandomForestRegressor(),
    "tuned kernel ridge": lambda n: KernelRidge(kernel="laplacian", alpha=0.1 * n ** (1 / 3)),
    "Gaussian process": lambda n: GaussianProcessRegressor(
        Matern(nu=0.5), alpha=0.1 * n ** (1 / 3), optimizer=None
    ),
    "default kernel ridge": KernelRidge(kernel="rbf"),
    "default SVR": SVR(),
}


def trial(n, rng):
    X = rng.random((n, 2))
    a = rng.random(n) < 1 / (1 + np.exp(1 - 2 * X[:, 0]))
    return X, a * 1.0, np.sin(3 * X[:, 0]) + a + rng.normal(size=n)


def double_ml(X, a, y, n):
    import doubleml

    forest = {"n_estimators": 20, "min_samples_leaf": round(n**0.5)}
    learners = RandomForestRegressor(**forest), RandomForestClassifier(**forest)
    data = doubleml.DoubleMLData.from_arrays(X, y, a)
    return doubleml.DoubleMLIRM(data, *learners, n_folds=2).fit()


def check(name):
    if name in REGRESSORS:
        return rc.check_rate(REGRESSORS[name], "L2")
    effect = rc.Problem(trial, 1.0, rate="n^(-1/2)")
    if name == "DoubleML rate":
        return rc.check_rate(lambda X, a, y, n: double_ml(X, a, y, n).coef, effect, seconds=120)
    return rc.check_coverage(
        lambda X, a, y, n: double_ml(X, a, y, n).confint().to_numpy(), effect, seconds=120
    )


def measured(name, checkout, patience):
    """Return the outcome, the seconds of CPU and of wall time, and the peak memory in GB."""

    def limit():
        resource.setrlimit(resource.RLIMIT_CPU, (patience, patience))
        resource.setrlimit(resource.RLIMIT_DATA, (8 * 10**9, 8 * 10**9))

    words, start = [sys.executable, "-P", __file__, "--here", name], time.monotonic()
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    process = subprocess.Popen(words, env=environment, stdout=subprocess.PIPE, preexec_fn=limit)
    outcome, usage = process.stdout.read().decode().strip(), os.wait4(process.pid, 0)[2]
    cpu, wall = usage.ru_utime + usage.ru_stime, time.monotonic() - start
    return outcome or "no verdict", cpu, wall, usage.ru_maxrss / 1e6


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names", nargs="*", default=[*REGRESSORS, "DoubleML rate", "DoubleML coverage"]
    )
    parser.add_argument("--against", type=Path)
    parser.add_argument("--patience", type=int, default=330)
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    for name in arguments.names:
        if arguments.here:
            print(verdict := check(name), file=sys.stderr)
            print(verdict.outcome)
            continue
        other = [arguments.against] if arguments.against and name in REGRESSORS else []
        runs = [
            measured(name, where, arguments.patience)
            for where in [Path(__file__).parents[1], *other]
        ]
        cells = ["{}, {:.0f} s ({:.0f} s wall), {:.1f} GB".format(*run) for run in runs]
        ratio = [f"{runs[0][1] / runs[1][1]:.2f}"] if other else []
        print(f"| {' | '.join([name, *cells, *ratio])} |", flush=True)


if __name__ == "__main__":
    main()
