"""Estimators that come with randomness or compiled code of their own."""

import pickle
import random
import subprocess
import sys
from importlib import import_module

import numba
import numpy as np
import pytest
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import TransformedTargetRegressor
from sklearn.ensemble import RandomForestRegressor, StackingRegressor, VotingRegressor
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline, make_pipeline

import ratecheck as rc
from ratecheck.engine import user_code
from ratecheck.engine.batches import Batch, record_error
from ratecheck.engine.estimator import Estimator
from ratecheck.problems.arguments import Request


def errors(estimator, seed=0, count=4):
    """Return errors that are the estimates themselves, since m and the noise are 0."""
    (scenario,) = Request("m(x0)", rc.Model("0", sigma=0)).scenarios(0)
    results = Batch(Estimator(estimator), scenario.at(20), record_error, count, (seed,)).run()
    assert not results.failures
    return results.values.tolist()


class Guess(RegressorMixin, BaseEstimator):
    """Predicts a random number."""

    def __init__(self, random_state=None):
        self.random_state = random_state

    def fit(self, X, y):
        self.guess_ = np.random.default_rng(self.random_state).random()
        return self

    def predict(self, X):
        return np.full(len(X), self.guess_)


class HomeMade:
    def __init__(self):
        self.generator, self.parts = np.random.default_rng(0), [self]

    def fit(self, X, y):
        pass

    def predict(self, X):
        return self.generator.random(len(X))


@pytest.mark.parametrize(
    "regressor",
    [
        Guess(0),
        Guess(None),
        Guess(np.random.default_rng(0)),
        lambda n: Guess(0),
        make_pipeline(TransformedTargetRegressor(Guess(0))),
        GridSearchCV(Pipeline([("last", Ridge())]), {"last": [Guess(0)]}, cv=2),
        HomeMade(),
    ],
    ids=["fixed", "none", "generator", "factory", "nested", "in a grid", "home-made"],
)
def test_a_regressors_randomness_is_drawn_afresh_from_the_seed(regressor):
    before = None if callable(regressor) else pickle.dumps(regressor)
    first = errors(regressor)
    assert len({*first, *errors(regressor, seed=1)}) == 8
    assert errors(regressor) == first
    assert before is None or pickle.dumps(regressor) == before


def test_the_members_of_an_ensemble_get_different_seeds():
    members = [("a", RandomForestRegressor(1)), ("b", RandomForestRegressor(1))]

    class Difference(VotingRegressor):
        def predict(self, X):
            first, second = self.estimators_
            return np.full(len(X), first.random_state - second.random_state)

    assert all(errors(Difference(members)))


@pytest.mark.parametrize("random_state", [0, None])
def test_a_forest_is_repeatable_and_may_depend_on_the_order_of_rows(random_state):
    forest = RandomForestRegressor(2, random_state=random_state)
    verdict = rc.check_properties(forest, "L2", only=["repeatable", "row order"], examples=2)
    assert [result.status for result in verdict.properties.values()] == ["holds", "not applicable"]


def test_an_unused_random_state_excuses_nothing():
    class FirstRow(Guess):
        def fit(self, X, y):
            self.guess_ = y[0]

    assert rc.check_properties(FirstRow(0), "L2", only="row order").failed == ["row order"]


def test_a_regressor_may_gain_predict_only_when_fitted():
    stack = StackingRegressor([("neighbours", KNeighborsRegressor())], cv=2)
    assert errors(stack, count=1) == errors(lambda n: stack, count=1) == [0]


def test_the_ids_of_properties_hold_no_address():
    def weights(distances):
        return 1 / (1 + distances)

    regressors = [KNeighborsRegressor(weights=weights), Guess(np.random.RandomState(0))]
    cases = rc.parametrize_with_properties(regressors, "L2", only="shift").args[1]
    assert [case.id for case in cases] == [
        "KNeighborsRegressor(weights=weights)-shift",
        "Guess(random_state=RandomState(MT19937))-shift",
    ]


def test_compiled_randomness_follows_the_seed_and_is_restored():
    @numba.njit
    def draw(seed):
        if seed:
            np.random.seed(seed)
        return np.random.random(), random.random()

    def spread(X, y):
        return np.diff(np.sort([*draw(0), np.random.random(), random.random()])).min()

    draw(1)
    following = draw(0)[0]
    draw(1)
    rc.check_rate(spread, "E[m]", rc.Model("0"), max_n=64)
    assert draw(0)[0] == following
    assert errors(spread) == errors(spread) != errors(spread, seed=1)
    assert all(errors(spread))  # no two of the four generators repeat each other


def test_so_does_that_of_a_numba_first_imported_inside_the_estimator():
    script = """
import functools, numpy as np, ratecheck as rc

@functools.cache
def compiled():
    import numba
    return numba.njit(lambda: np.random.random())

def noisy(X, y):
    return y.mean() + compiled()() / len(y) ** 0.5

first, second = (rc.check_rate(noisy, "E[m]", rc.Model("x"), max_n=64) for _ in range(2))
assert first.slope == second.slope
"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_users_own_extension_class_reaches_workers_with_their_python(monkeypatch, tmp_path):
    is_library = user_code.is_library
    monkeypatch.setattr(  # as if they had written numpy.random, with its Cython
        user_code, "is_library", lambda name: is_library(name) and "numpy.random" not in name
    )
    (tmp_path / "unsent.py").write_text(
        "from numpy.random import SeedSequence\ndef answer(): return SeedSequence(42).entropy"
    )
    monkeypatch.syspath_prepend(tmp_path)
    parcel = user_code.pack(import_module("unsent").answer, "answer")
    load = "import pickle, sys; print(pickle.load(sys.stdin.buffer)())"
    assert subprocess.check_output([sys.executable, "-c", load], input=parcel).strip() == b"42"
