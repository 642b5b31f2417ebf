"""A quick, seeded part of the studies in benchmarks/."""

import pytest

from benchmarks import synthetic_errors
from benchmarks.zoo import tuning
from benchmarks.zoo.tuning.users import audit

QUICK = [
    "E[m], d=1: plus a constant",
    "sigma^2, d=3: a coordinate ignored",
    "E[exp(m)], d=2: bins of n^0.22 rows",
    "L2, models(d=1, s=1): n^0.22 bins",
    "L2, models(d=1, s=1): nearest neighbours",
]


@pytest.mark.parametrize("name", QUICK)
def test_the_zoo_is_judged_rightly(name):
    (case,) = [case for case in tuning.CASES if case.name == name]
    assert case.run(seed=0).outcome == ("agrees" if case.holds else "refuted")


@pytest.mark.parametrize("name", audit.ROWS)
def test_a_check_that_misleads_simpler_procedures_is_judged_rightly(name):
    case, acceptable = audit.ROWS[name]
    verdict = case.run(seed=0)
    assert verdict.outcome in acceptable, verdict


@pytest.mark.parametrize(
    ("gap", "outcome", "wrong"), [(0, "agrees", "refuted"), (0.1, "refuted", "agrees")]
)
def test_synthetic_errors_are_judged_rightly(gap, outcome, wrong):
    problem = synthetic_errors.power_law("Gaussian", gap)
    outcomes = [synthetic_errors.check(problem, seed).outcome for seed in range(50)]
    assert outcomes.count(outcome) >= 46
    assert wrong not in outcomes
