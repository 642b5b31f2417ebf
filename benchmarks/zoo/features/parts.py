"""What the cases share."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from benchmarks.zoo.cases import Check


@dataclass(frozen=True)
class Claim:
    """A target on some models. Its methods make cases."""

    label: str
    target: Any
    models: Any = None
    options: dict[str, Any] = field(default_factory=dict)

    def true_of(self, estimator, why):
        return self._case(True, estimator, why)

    def false_of(self, estimator, why):
        return self._case(False, estimator, why)

    def _case(self, holds, estimator, why):
        name = f"{self.label}: {estimator.__name__.replace('_', ' ')}"
        check = estimator, self.target, self.models, self.options
        return Check(name, "generated", holds, why, *check)


def mean(X, y):
    return y.mean()


def in_order(X, y):
    return y[np.argsort(X[:, 0])]


def rice(X, y):
    return np.mean(np.diff(in_order(X, y)) ** 2) / 2


def cells_of(x, count):
    """Return each point's cell, among equal ones on [0, 1]."""
    return np.clip(x * count, 0, count - 1).astype(int)


def cell_means(cells, y, count):
    return np.bincount(cells, y, count) / np.maximum(np.bincount(cells, minlength=count), 1)
