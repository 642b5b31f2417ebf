"""Time the neighbour estimators against the same estimators written on other libraries' trees.

    python benchmarks/neighbours.py                     # everything
    python benchmarks/neighbours.py --work moment --d 3 --n 1000 10000 --data uniform
    python benchmarks/neighbours.py --scaling

Both sides start from X and y, so tree building counts, and so do our input checks. The peers
are spared checking inputs and averaging ties, and get the best of several tunings.
"""

import argparse
import itertools
import math
import statistics
import tracemalloc
from collections import defaultdict
from functools import partial

import numpy as np
from pykdtree.kdtree import KDTree as PyKDTree
from scipy.spatial import KDTree as ScipyKDTree
from sklearn.neighbors import KDTree as SklearnKDTree
from timing import against_fastest_peer, cpu_seconds

import estimators

# A small sample is timed among others. Alone, the processor would learn its branches by heart.
ROWS_A_TURN = 5000

DATA = {
    "uniform": lambda rng, n, d: rng.random((n, d)),
    "gaussian": lambda rng, n, d: rng.standard_normal((n, d)),
    "beta": lambda rng, n, d: rng.beta(2, 5, (n, d)),
    "t4": lambda rng, n, d: rng.standard_t(4, (n, d)),
    "heavy-tailed": lambda rng, n, d: rng.standard_cauchy((n, d)),
    "clustered": lambda rng, n, d: rng.choice(rng.random((20, d)), n) + rng.normal(0, 0.01, (n, d)),
    "duplicated": lambda rng, n, d: rng.choice(rng.random((n // 10, d)), n),
}


def pykdtree_search(X, points, k, leaf):
    return PyKDTree(X, leafsize=leaf).query(points, k, sqr_dists=True)[1]


def scipy_search(X, points, k, leaf):
    return ScipyKDTree(X, leaf, balanced_tree=False, compact_nodes=False).query(points, k)[1]


def sklearn_search(X, points, k, leaf):
    return SklearnKDTree(X, leaf).query(points, k, return_distance=False)


PEERS = {
    "pykdtree/16": partial(pykdtree_search, leaf=16),
    "pykdtree/48": partial(pykdtree_search, leaf=48),
    "scipy": partial(scipy_search, leaf=32),
    "scikit-learn": partial(sklearn_search, leaf=30),
}


def moment(X, y):
    return (
        lambda: estimators.neighbour_moment(X, y),
        lambda search: y @ y[search(X, X, 2)[:, 1]] / len(y),
    )


def variance(X, y):
    return (
        lambda: estimators.residual_variance(X, y),
        lambda search: np.mean((y - y[search(X, X, 2)[:, 1]]) ** 2) / 2,
    )


def graph(X, y, k=10):
    return lambda: estimators.nearest_neighbours(X, k), lambda search: search(X, X, k + 1)[:, 1:]


def means(X, y, k):
    return (
        lambda: estimators.neighbour_means(X, y, k),
        lambda search: y[search(X, X, k + 1)[:, 1:]].mean(axis=1),
    )


def regression(X, y, count):
    points, k = (X[:count] + X[-count:]) / 2, math.isqrt(len(X))
    return (
        lambda: estimators.neighbour_regression(X, y, points, k),
        lambda search: y[search(X, points, k)].mean(axis=1),
    )


# Each gives our call, and the same estimator as a function of a peer's search.
WORK = {
    "moment": moment,
    "variance": variance,
    "means-5": partial(means, k=5),
    "means-root-n": lambda X, y: means(X, y, math.isqrt(len(X))),
    "graph-10": graph,
    "regression-1": partial(regression, count=1),
    "regression-100": partial(regression, count=100),
}


def in_default_run(work, data, d, n):
    """Leave out the rows on which the peers take many seconds."""
    if data != "uniform":
        return work in ("moment", "means-5", "means-root-n") and n in (1000, 10**4) and d <= 8
    if work == "moment":
        return n <= (10**6 if d <= 3 else 10**5 if d <= 5 else 10**4)
    return n <= (10**5 if d <= 3 and work != "means-root-n" else 10**4 if d <= 8 else 10**3)


def call_each(calls, *arguments):
    for call in calls:
        call(*arguments)


def sample(data, d, n, seed=0):
    rng = np.random.default_rng([d, n, seed])
    return DATA[data](rng, n, d), rng.standard_normal(n)


def compare(rows, peers):
    print(f"{'work':15}{'data':13}{'d':>3}{'n':>9}{'ns/row':>9}{'peer':>9}{'ratio':>7}  fastest")
    ratios = defaultdict(list)
    for work, data, d, n in rows:
        seeds = range(max(1, ROWS_A_TURN // n))
        ours, theirs = zip(*(WORK[work](*sample(data, d, n, seed)) for seed in seeds), strict=True)
        rivals = {"ours": partial(call_each, ours)}
        rivals |= {name: partial(call_each, theirs, PEERS[name]) for name in peers}
        seconds = cpu_seconds(rivals, budget=0.3)
        peer, ratio = against_fastest_peer(seconds)
        times = "".join(f"{1e9 * seconds[name] / (n * len(seeds)):9.0f}" for name in ("ours", peer))
        print(f"{work:15}{data:13}{d:3}{n:9}{times}{ratio:7.1f}  {peer}", flush=True)
        if 2 <= d <= 5 and n >= 1000:
            ratios[work].append(ratio)
            if work.startswith(("moment", "variance", "means")):
                ratios["1-NN estimators and kNN means"].append(ratio)
    for work, values in ratios.items():
        mean = statistics.geometric_mean(values)
        print(f"{work}, d = 2 to 5, n >= 1000: geometric mean {mean:.1f}, least {min(values):.1f}")


def scaling():
    print("From n = 1e5 to 1e6, uniform data")
    for work, d in itertools.product(("moment", "means-5"), (1, 2, 3)):
        calls = {n: WORK[work](*sample("uniform", d, n))[0] for n in (10**5, 10**6)}
        small, large = cpu_seconds(calls).values()
        few, many = map(peak_bytes, calls.values())
        print(
            f"{work:8} d = {d}: time x{large / small:.1f}, memory x{many / few:.1f}, "
            f"{many / 10**6:.0f} bytes a row"
        )


def peak_bytes(call):
    tracemalloc.start()
    call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--work", nargs="+", choices=WORK, default=WORK)
    parser.add_argument("--data", nargs="+", choices=DATA, default=DATA)
    parser.add_argument("--d", nargs="+", type=int, default=(1, 2, 3, 4, 5, 8, 20))
    parser.add_argument("--n", nargs="+", type=int, help="run these sizes, however slow")
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument("--scaling", action="store_true", help="time and memory as n grows")
    options = parser.parse_args()
    if options.scaling:
        return scaling()
    sizes = options.n or [10**power for power in range(2, 7)]
    rows = itertools.product(options.work, options.data, options.d, sizes)
    compare((row for row in rows if options.n or in_default_run(*row)), options.peers)


if __name__ == "__main__":
    main()
