"""The choices behind generated examples are ours, whatever the version of Hypothesis."""

import math
import random

import pytest
from hypothesis import strategies as st

from ratecheck.problems.generation import generate


def values(strategy, count=50, seed=0):
    return [example.value for example in generate(strategy, count, seed)]


@pytest.mark.parametrize("seed", [0, 7])
def test_the_simplest_example_comes_first_and_the_seed_alone_decides_the_rest(seed):
    generator = random.Random(seed)
    expected = [3] + [generator.randint(3, 10**6) for _ in range(23)]
    assert values(st.integers(3, 10**6), 24, seed) == expected


def test_floats_fill_their_range_and_reach_its_ends():
    drawn = values(st.floats(0.5, 2), 200)
    assert (min(drawn), max(drawn[1:])) == (0.5, 2)
    assert {math.floor(4 * value) for value in drawn} == set(range(2, 9))


@pytest.mark.parametrize(
    ("strategy", "is_valid"),
    [
        (st.integers(min_value=5), lambda n: 5 <= n < 2000),
        (st.integers(max_value=-(10**30)), lambda n: n <= -(10**30)),
        (st.floats(), lambda x: abs(x) < 2000),
        (st.floats(0, exclude_min=True, allow_infinity=False), lambda x: 0 < x < 2000),
        (st.integers(0, 99).filter(lambda n: n % 2), lambda n: n % 2),
        (st.text("ab", min_size=2, max_size=5), lambda t: 2 <= len(t) <= 5 and not t.strip("ab")),
        (st.binary(min_size=1), len),
        (st.lists(st.integers(0, 9), min_size=3, unique=True), lambda x: len(set(x)) >= 3),
    ],
)
def test_any_strategy_gives_valid_and_varied_examples(strategy, is_valid):
    drawn = values(strategy)
    assert all(map(is_valid, drawn))
    assert len(set(map(repr, drawn))) > 10


def test_an_example_knows_the_call_that_built_it():
    def make(sigma):
        return object()

    first, _ = generate(st.builds(make, sigma=st.floats(0.5, 2)), 2, 0)
    assert first.built_by == "make(sigma=0.5)"
