"""One check whose right verdict is known, and the setting in which it is scored."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

import ratecheck as rc

Setting = Literal["generated", "written", "sharp", "problem", "cap", "table"]


@dataclass(frozen=True)
class Check:
    """The arguments of a `check_rate`. `holds` says if the claim is true, and `why` argues it."""

    name: str
    setting: Setting
    holds: bool
    why: str
    estimator: Any
    target: Any
    models: Any = None
    options: dict[str, Any] = field(default_factory=dict)

    def run(self, seed: int) -> rc.Verdict:
        options = {"shrink": False, "seed": seed} | self.options
        return rc.check_rate(self.estimator, self.target, self.models, **options)


@dataclass(frozen=True)
class Table:
    """A simulation as a paper would run it, for `judge`. `error(n, rng)` is one replication."""

    name: str
    holds: bool
    why: str
    error: Callable[[int, np.random.Generator], float]
    rate: str
    sizes: tuple[int, ...] = (100, 200, 500, 1000, 2000)
    replications: int = 500
    setting: Setting = "table"

    def run(self, seed: int) -> rc.Verdict:
        n, rng = np.repeat(self.sizes, self.replications), np.random.default_rng(seed)
        return rc.judge(n, [self.error(int(size), rng) for size in n], self.rate, name=self.name)
