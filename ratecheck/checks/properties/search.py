"""Have Hypothesis look for a counterexample, and shrink it.

Only samples of a fair size can refute, since a sound estimator may do anything with three rows.
Once one has, the smallest part of it that still shows the fault is the counterexample.
"""

import random
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
from hypothesis import Phase, find
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

from ratecheck.checks.properties.laws import Law
from ratecheck.checks.properties.trials import Call, Counterexample, Failed, Trial
from ratecheck.modelling.generation import reproducibly

Recipe = tuple[int, ...]
Build = Callable[..., Call]
Found = tuple[Call, Counterexample] | None

_LEAST_ROWS = (128, 512, 2048)  # tried in turn, for an estimator that needs many
_PROBES = 3
_PARTS_TRIED = 100
_DECIMALS = (1, 2, 3, 4, 6)


def least_rows(trial: Trial, seed: int) -> int:
    """Return a sample size at which the estimator works, or raise its last failure."""

    def probe(n: int) -> int:
        for index in range(_PROBES):
            trial.estimate(trial.sample(n, (seed, index)))
        return n

    for n in _LEAST_ROWS[:-1]:
        with suppress(Failed):
            return probe(n)
    return probe(_LEAST_ROWS[-1])


def search(trial: Trial, law: Law, rows: int, examples: int, seed: int) -> Counterexample | bool:
    """Return a small counterexample or, if there is none, whether the law was put to the test."""
    was_tested = False

    def counterexample(call: Call) -> Counterexample | None:
        nonlocal was_tested
        with suppress(Failed):  # on the unchanged sample, so there is nothing to compare with
            for result in law(trial, call):
                if isinstance(result, Counterexample):
                    return result
                was_tested |= result
        return None

    def find_among(recipes: st.SearchStrategy[Recipe], build: Build, **options: Any) -> Found:
        return _find(recipes, build, counterexample, seed, **options)

    samples = st.tuples(st.integers(rows, 2 * rows), st.integers(0, 2**16))
    found = find_among(
        samples,
        lambda n, index: trial.sample(n, (seed, index)),
        max_examples=examples,
        phases=[Phase.generate],
    )
    if found is None:
        return was_tested

    # Runs of rows reach a fault that needs many; single rows can then be deleted.
    for parts in (_runs, _subsets):
        whole, n = found[0], len(found[0].y)
        smaller = n > 2 and find_among(
            parts(n),
            lambda *kept, whole=whole: whole.rows(np.array(kept)),
            max_examples=_PARTS_TRIED,
            phases=[Phase.generate, Phase.shrink],
        )
        found = smaller or found
    return next(filter(None, map(counterexample, _rounded(found[0]))), found[1])


def _runs(n: int) -> st.SearchStrategy[Recipe]:
    def run(count: int, first: int) -> Recipe:
        return tuple(row % n for row in range(first, first + count))

    return st.builds(run, st.integers(2, n), st.integers(0, n - 1))


def _subsets(n: int) -> st.SearchStrategy[Recipe]:
    return st.lists(st.sampled_from(range(n)), min_size=2, max_size=n, unique=True).map(tuple)


def _find(
    recipes: st.SearchStrategy[Recipe],
    build: Build,
    counterexample: Callable[[Call], Counterexample | None],
    seed: int,
    **options: Any,
) -> Found:
    @cache  # Hypothesis needs the same answer twice, which a random estimator would not give
    def attempt(recipe: Recipe) -> Found:
        call = build(*recipe)
        return (call, found) if (found := counterexample(call)) else None

    def fails(recipe: Recipe) -> bool:
        return attempt(recipe) is not None

    quiet = reproducibly(**options)
    try:
        return attempt(find(recipes, fails, settings=quiet, random=random.Random(seed)))
    except NoSuchExample:
        return None


def _rounded(call: Call) -> Iterator[Call]:
    """Yield the call with shorter numbers, as long as they tie no rows."""
    for decimals in _DECIMALS:
        X, y, x0 = (values.round(decimals) for values in (call.X, call.y, call.x0))
        if len(np.unique(X)) == X.size and len(np.unique(y)) == y.size and X.max() < 1:
            yield replace(call, X=X, y=y, x0=x0)
