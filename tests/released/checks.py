"""A spread of checks. Commit 4199870 wrote the files in stored/ by running this script."""

import json
from functools import partial
from pathlib import Path

import numpy as np

import ratecheck as rc

STORED = Path(__file__).parent / "stored"


def mean(X, y):
    return y.mean()


def own_neighbour(X, y):
    return np.mean(y * y)


def rice(X, y):
    return np.mean(np.diff(y[np.argsort(X[:, 0])]) ** 2) / 2


def cell_means(X, y, n):
    cells = (X[:, 0] * round(n ** (1 / 3))).astype(int)
    return np.bincount(cells, y) / np.maximum(np.bincount(cells), 1), cells


def regressogram(X, y, x0, n):
    means, _ = cell_means(X, y, n)
    return means[np.minimum((x0 * len(means)).astype(int), len(means) - 1)]


def binned_plugin(X, y, g, n):
    means, cells = cell_means(X, y, n)
    return g(means)[cells].mean()


def window_mean(X, y, x0, h):
    return y[np.abs(X[:, 0] - x0) <= h].mean()


def jittered(X, y, rng):
    return y.mean() + (rng.normal() + np.random.normal()) / len(y)


def interval(X, y, z=1.96):
    return y.mean() + np.array([-z, z]) * y.std() / len(y) ** 0.5


def unsorted(X, y):
    return np.mean(np.diff(y) ** 2) / 2


def square(X):
    return X[:, 0] ** 2


def table(exponent):
    n = np.repeat([100, 400, 1600, 6400], 500)
    return rc.judge(n, np.random.default_rng(0).normal(size=n.size) * n**exponent, "n^(-1/2)")


LINE, WAVE = rc.Model("1 + x"), rc.Model("sin(3*x)", sigma=0.5, design="1 + x", noise="skewed")
WANDERING = rc.Model("2*x", sigma=0.5, x0=0.4, wander=0.1)
VANISHING = rc.Model("2 + abs(x)", nu="h")
CHECKS = {
    "a mean": partial(rc.check_rate, jittered, "E[m]", [LINE, WAVE]),
    "a variance, sharp": partial(rc.check_rate, rice, "sigma^2", WAVE, sharp=True, loss="rmse"),
    "a bias": partial(rc.check_rate, own_neighbour, "E[m^2]", rc.Model("x1", d=2), max_n=4096),
    "a threshold": partial(rc.check_rate, binned_plugin, "P(m > 1)", WANDERING),
    "a point": partial(rc.check_rate, window_mean, "m(x0)", WANDERING),
    "a vanishing design": partial(rc.check_rate, window_mean, "m(x0)", VANISHING),
    "a curve": partial(rc.check_rate, regressogram, "L2", WAVE),
    "a largest error": partial(rc.check_rate, regressogram, "sup", LINE),
    "the worst case": partial(rc.check_rate, regressogram, "L2", rc.worst_case(sigma=1)),
    "a sound table": partial(table, -0.5),
    "a slow table": partial(table, -0.25),
    "honest intervals": partial(rc.check_coverage, interval, "E[m]", [LINE, WAVE], n=200),
    "narrow intervals": partial(rc.check_coverage, partial(interval, z=1), "E[m]", LINE, n=200),
    "properties": partial(rc.check_properties, unsorted, "sigma^2"),
}
BASELINES = {
    "generated": (rice, "sigma^2", rc.models(d=1)),
    "random": (jittered, "E[m]", [LINE, rc.Model(square)]),
    "threshold": (binned_plugin, "P(m > 1)", WANDERING),
    "point": (window_mean, "m(x0)", [WANDERING, VANISHING]),
    "worst case": (regressogram, "L2", rc.worst_case(sigma=1)),
    "largest error": (regressogram, "sup", WAVE),
}


def baseline(name, path, update=False):
    options = {"n": 256, "examples": 3, "replications": 64, "name": name}
    return rc.RiskBaseline(path, update=update).check(*BASELINES[name], **options)


def checkpointed(folder):
    return rc.check_rate(mean, "E[m]", LINE, max_n=512, checkpoint=folder)


if __name__ == "__main__":
    from ratecheck.reports.folder import write_report

    for name in BASELINES:
        baseline(name, STORED / "baselines.json", update=True)
    checkpointed(STORED)
    write_report([{"test": name} | check().to_dict() for name, check in CHECKS.items()], STORED)
    for page in ("report.html", "report.tex"):
        (STORED / page).unlink()
    report = STORED / "report.json"
    report.write_text(json.dumps(json.loads(report.read_text())) + "\n")
