"""Have Hypothesis look for a counterexample, and shrink it.

Only samples of a fair size can refute, since a sound estimator may do anything with three rows.
Once one has, the smallest part of it that still shows the fault is the counterexample.
"""

import random
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from itertools import repeat
from typing import Any

import numpy as np
from hypothesis import Phase, find
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

from ratecheck.problems.generation import reproducibly
from ratecheck.problems.trials import Call, Counterexample, Failed, Property, Trial

Recipe = tuple[int, ...]
Build = Callable[..., Call]
Found = tuple[Call, Counterexample] | None

_LEAST_ROWS = (128, 512, 2048)  # tried in turn, for an estimator that needs many
_PROBES = 3
_PARTS_TRIED = 100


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


def search(
    trial: Trial, demand: Property, rows: int, examples: int, seed: int
) -> Counterexample | bool:
    """Return a small counterexample or, if there is none, whether the property applied."""
    was_tested = False

    def counterexample(call: Call) -> Counterexample | None:
        nonlocal was_tested
        with suppress(Failed):  # on the unchanged sample, so there is nothing to compare with
            for result in demand(trial, call):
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

    # Shrink to consecutive rows first, which suits a fault that needs many; then drop single rows.
    for parts in (_runs, _subsets):
        whole, n = found[0], found[0].length
        smaller = n > 2 and find_among(
            parts(n),
            lambda *kept, whole=whole: whole.rows(np.array(kept)),
            max_examples=_PARTS_TRIED,
            phases=[Phase.generate, Phase.shrink],
        )
        found = smaller or found
    return next(filter(None, map(counterexample, found[0].shortened())), found[1])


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

    try:
        with reproducibly(repeat(random.Random(seed)), **options) as quiet:
            return attempt(find(recipes, fails, settings=quiet, random=random.Random(seed)))
    except NoSuchExample:
        return None
