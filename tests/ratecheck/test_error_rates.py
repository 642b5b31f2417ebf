"""A quick, seeded part of the studies in benchmarks/."""

import pytest

import ratecheck as rc
from benchmarks import synthetic_errors
from benchmarks.zoo import HALVES

QUICK = [
    "E[m], d=1: a bias that swings",
    "E[m], d=1: plus a constant",
    "sigma^2, d=3: a coordinate ignored",
    "E[exp(m)], d=2: bins of n^0.22 rows",
    "L2, models(d=1, s=1): n^0.22 bins",
]


@pytest.mark.parametrize("name", QUICK)
def test_the_zoo_is_judged_rightly(name):
    (entry,) = [entry for entry in HALVES["tuning"] if entry.name == name]
    verdict = rc.check_rate(entry.estimator, entry.target, entry.models, shrink=False)
    assert verdict.outcome == ("agrees" if entry.kind == "sound" else "refuted"), verdict


def test_coarse_bins_that_start_luckily_at_a_threshold_are_not_refuted():
    # Among this seed's models is one whose risk / theory doubles steadily, from a low level.
    (entry,) = [e for e in HALVES["tuning"] if e.name == "P(m > 0.5), d=2: dyadic bins"]
    verdict = rc.check_rate(entry.estimator, entry.target, entry.models, seed=201, max_n=200_000)
    assert verdict.outcome != "refuted", verdict


@pytest.mark.parametrize(("gap", "outcome"), [(0, "agrees"), (0.1, "refuted")])
def test_synthetic_errors_are_judged_rightly(gap, outcome):
    problem = synthetic_errors.power_law("Gaussian", gap)
    outcomes = [synthetic_errors.check(problem, seed).outcome for seed in range(100)]
    assert outcomes.count(outcome) >= 93
    assert gap or "refuted" not in outcomes
