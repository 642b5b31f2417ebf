"""Checks whose right verdict is known from the literature, each on many seeds.

python -m benchmarks.known_answers [--seeds 10] [--only TEXT]
"""

import argparse
import time
from collections import Counter
from functools import partial

import numpy as np
from sklearn.neighbors import KNeighborsRegressor
from threadpoolctl import threadpool_limits

import estimators
import ratecheck as rc


def balanced(X, y, x0, omega, sigma, s):
    degree = int(np.ceil(s)) - 1
    return estimators.balanced_polynomial(X, y, x0, omega=omega, sigma=sigma, degree=degree)


def window_mean(X, y, x0, h):
    return estimators.local_polynomial(X, y, x0, h=h, degree=0, kernel="rectangular")


def regressogram(X, y, x0, n):
    bins = round(n ** (1 / 3))
    cells = (X[:, 0] * bins).astype(int)
    return (np.bincount(cells, y) / np.bincount(cells))[(x0 * bins).astype(int)]


def at_a_point():
    for beta in ("-1/2", "0", "1", "3"):
        for s in (0.5, 1, 2, 3):
            models = rc.models(s=s, nu=f"h^({beta})")
            yield f"H_n, beta={beta}, s={s}", "agrees", balanced, models, {"sharp": True}
    for nu in ("1/(h*log(1/h)^2)", "exp(-1/h)"):
        yield f"H_n, nu={nu}", "agrees", balanced, rc.models(nu=nu), {"sharp": True}
    far = rc.Model("2 + abs(x)", nu="exp(-1/h)", sigma=0.1)
    options = {"sharp": True, "min_n": 1e75, "max_n": 1e300}
    yield "H_n, nu=exp(-1/h), to n=1e300", "agrees", balanced, far, options

    def with_h(rule):
        return lambda X, y, x0, n: window_mean(X, y, x0, rule(n))

    yield "h = n^(-1/3), beta=1", "refuted", with_h(lambda n: n ** (-1 / 3)), rc.models(nu="h"), {}
    yield "degree 0, s=2, one-sided", "refuted", window_mean, rc.models(s=2, nu=(0, 1)), {}
    yield "a fixed bandwidth", "refuted", with_h(lambda n: 0.2), rc.models(), {}
    yield "a fixed k", "refuted", partial(estimators.neighbour_regression, k=20), rc.models(), {}


def in_l2():
    def neighbours(power):
        return lambda n: KNeighborsRegressor(round(n**power))

    yield "KNeighborsRegressor, k = n^(2/3)", "agrees", neighbours(2 / 3)
    yield "a regressogram", "agrees", regressogram
    yield "KNeighborsRegressor, k = n^0.85", "refuted", neighbours(0.85)
    yield "KNeighborsRegressor, k = n^(1/3)", "refuted", neighbours(1 / 3)
    yield "the constant fit", "refuted", lambda X, y, x0: np.full(len(x0), y.mean())


def root_n():
    for d in (1, 2, 3):
        yield "estimate_functional", "E[exp(m)]", d
    yield "estimate_second_moment", "E[m^2]", 6
    yield "estimate_noise_variance", "sigma^2", 6


def cases():
    """Yield a name, the right outcome, and a check that needs only its seed."""
    for name, outcome, estimator, models, options in at_a_point():
        check = partial(rc.check_rate, estimator, "m(x0)", models, shrink=False, **options)
        yield f"m(x0): {name}", outcome, check
    for name, outcome, estimator in in_l2():
        yield f"L2: {name}", outcome, partial(rc.check_rate, estimator, "L2", rc.worst_case())
    few = {"examples": 4}  # these estimators take milliseconds a call
    for name, target, d in root_n():
        arguments = getattr(estimators, name), target, rc.models(d=d, s=2)
        check = partial(rc.check_rate, *arguments, rate="n^(-1/2)", max_n=16384, **few)
        yield f"root-n: {name}, d={d}", "agrees", check
    for target, d in (("E[exp(m)]", 1), ("E[exp(m)]", 2), ("E[m^2]", 3)):
        arguments = estimators.estimate_functional, target, rc.models(d=d, s=2)
        yield f"coverage: {target}, d={d}", "agrees", partial(rc.check_coverage, *arguments, **few)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", default="", help="cases whose name contains this")
    arguments = parser.parse_args()
    for name, expected, check in cases():
        if arguments.only not in name:
            continue
        start = time.process_time()
        verdicts = [check(seed=arguments.first_seed + i) for i in range(arguments.seeds)]
        seconds = (time.process_time() - start) / arguments.seeds
        counts = dict(Counter(verdict.outcome for verdict in verdicts))
        print(f"{name:46} should be {expected:8}{seconds:6.1f} s a check  {counts}", flush=True)
        for verdict in verdicts:
            if verdict.outcome != expected:
                print(verdict.explain(), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
