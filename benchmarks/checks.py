"""The speed of drawing samples, of the checker itself, of whole checks, and of starting up.

python -m benchmarks.checks [drawing] [overhead] [whole] [starting] [waiting] [--against CHECKOUT]
"""

import argparse
import itertools
import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
from pykdtree.kdtree import KDTree

import estimators
import ratecheck as rc
from benchmarks.timing import cpu_seconds
from ratecheck.problems.arguments import Request
from ratecheck.problems.regression import experiments

ROWS = 2**15  # as in one batch of a check
CHECK = ["check", "estimators:neighbour_moment", "E[m^2]", "--d", "2"]
COMMAND = f"from ratecheck.cli import main; main({CHECK})"
WARM = """
import time, estimators, ratecheck as rc

for _ in range(2):
    start = time.process_time()
    rc.check_rate(estimators.neighbour_moment, "E[m^2]", rc.models(d=2))
print(time.process_time() - start)
"""
USER_TESTS = """
import pytest, estimators, ratecheck as rc

@pytest.mark.parametrize("seed", range(8))
def test_second_moment(seed):
    rc.assert_rate(estimators.neighbour_moment, "E[m^2]", rc.models(d=2), seed=seed)
"""


def drawing():
    print("| Models | ns a row | Against plain numpy: mean | worst model |\n|---|---|---|---|")
    rng = np.random.default_rng(0)

    def plain(d):
        X = rng.random((ROWS, d))
        return X, np.sin(2 * np.pi * X[:, 0]) + rng.standard_normal(ROWS)

    for options in (
        {"d": 1},
        {"d": 1, "s": 0.5},
        {"d": 2, "s": 2},
        {"d": 3},
        {"d": 8},
        {"nu": "h"},
    ):
        times = []
        for scenario in Request("E[m^2]", rc.models(**options)).scenarios(seed=1):
            model = scenario.model
            rivals = {
                "ours": lambda m=model: m.sample(ROWS, rng),
                "plain": lambda m=model: plain(m.d),
            }
            times.append(list(cpu_seconds(rivals).values()))
        ours, theirs = np.transpose(times)
        ratios = ours / theirs
        nanoseconds = ours.mean() / ROWS * 1e9
        print(f"| {options} | {nanoseconds:.0f} | {ratios.mean():.2f} | {ratios.max():.2f} |")


def overhead():
    print("| Check | Drawing, s | The checker itself, s | Ratio |\n|---|---|---|---|")
    spent = dict.fromkeys(("drawing", "estimating"), 0.0)

    def timed(function, account):
        def wrapper(*arguments):
            start = time.perf_counter()
            result = function(*arguments)
            spent[account] += time.perf_counter() - start
            return result

        return wrapper

    mean = timed(lambda X, y: y.sum() / len(y), "estimating")
    with mock.patch.object(experiments, "draw", timed(experiments.draw, "drawing")):
        for d in (1, 3):
            rc.check_rate(mean, "E[m]", rc.models(d=d), seed=99)
            spent.update(drawing=0, estimating=0)
            start = time.perf_counter()
            for seed in range(5):
                rc.check_rate(mean, "E[m]", rc.models(d=d), seed=seed)
            own = (time.perf_counter() - start - sum(spent.values())) / 5
            draws = spent["drawing"] / 5
            print(f"| the sample mean, d = {d} | {draws:.2f} | {own:.2f} | {own / draws:.2f} |")


def whole():
    print("| Check | Ours, s | With pykdtree, s | Ratio |\n|---|---|---|---|")

    def with_pykdtree(X, y):
        return np.mean(y * y[KDTree(X).query(X, k=2)[1][:, 1]])

    def checking(estimator, d):
        seeds = itertools.cycle(range(3))
        return lambda: rc.check_rate(estimator, "E[m^2]", rc.models(d=d), seed=next(seeds))

    for d in (1, 3):
        rivals = {
            "ours": checking(estimators.neighbour_moment, d),
            "peer": checking(with_pykdtree, d),
        }
        ours, theirs = cpu_seconds(rivals, turns=3, budget=60).values()
        print(f"| `neighbour_moment`, d = {d} | {ours:.2f} | {theirs:.2f} | {theirs / ours:.1f} |")


def starting(others, turns=5):
    """Start-up is the CPU time of the command, less that of the same check in a warm process."""
    print("| Checkout | Warm check, s | Start-up, s | Least | Most |\n|---|---|---|---|---|")

    def spent():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def run(checkout):
        warm = float(subprocess.check_output([sys.executable, "-c", WARM], cwd=checkout))
        before = spent()
        subprocess.check_output([sys.executable, "-c", COMMAND], cwd=checkout)
        return warm, spent() - before - warm

    checkouts = [Path(__file__).parents[1], *others]
    rounds = [[run(checkout) for checkout in checkouts] for _ in range(turns + 1)]
    timed = np.transpose(rounds[1:], (1, 2, 0))  # the first round fills the caches on disk
    for checkout, (warm, extra) in zip(checkouts, timed, strict=True):
        figures = np.median(warm), np.median(extra), extra.min(), extra.max()
        print(f"| {checkout} | {' | '.join(f'{figure:.2f}' for figure in figures)} |")


def waiting():
    print("| Command | Wall time, s |\n|---|---|")
    check = ["ratecheck", *CHECK]
    commands = {
        "`ratecheck --help`": ["ratecheck", "--help"],
        "`ratecheck derive`": ["ratecheck", "derive", "E[exp(m)]", "--d", "2"],
        "the first check, compiling": check,
        "the same check again": check,
        "eight checks, `pytest -n 0`": ["pytest", "-n", "0"],
        "eight checks, `pytest -n 2`": ["pytest", "-n", "2"],
    }
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "test_mine.py").write_text(USER_TESTS)
        environment = os.environ | {"NUMBA_CACHE_DIR": folder}
        for name, command in commands.items():
            start = time.perf_counter()
            subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
            print(f"| {name} | {time.perf_counter() - start:.1f} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--against", nargs="+", default=[], help="other checkouts, to start up too")
    arguments = parser.parse_args()
    parts = {
        "drawing": drawing,
        "overhead": overhead,
        "whole": whole,
        "starting": partial(starting, arguments.against),
        "waiting": waiting,
    }
    for name in arguments.parts or parts:
        parts[name]()
        print(flush=True)
