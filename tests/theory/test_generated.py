"""Symbolic answers to generated problems agree with numerics that know no asymptotics.

`--hypothesis-profile thorough` runs 2,000 problems, half of each kind.
"""

from hypothesis import given, reject, settings
from mpmath import mp

from tests.theory.oracle import log_at, log_minimum, root_is_within, with_values
from tests.theory.problems import bound_problems, pointwise_problems
from theory import balance, pointwise_rate
from theory.algebra.facts import TooHard

# The profile's examples are shared between the two tests.
PROBLEMS = settings().max_examples // 2


def confirm_pointwise(problem):
    design = tuple(side.formula.text if side else 0 for side in problem.sides)
    found = pointwise_rate(problem.omega.text, **{problem.role: design}, sigma=problem.sigma)
    bandwidth, rate = (with_values(x, problem.values) for x in (found.bandwidth, found.rate))

    # An equivalent with log(log(n)) in it is only good to about 1/log(log(n)) = 1/345.
    tolerance = 0.05 if problem.has_iterated_log else 1e-7
    with mp.workdps(230):
        log_n = mp.mpf(10) ** 150
        L = -log_at(bandwidth, log_n)
        assert root_is_within(problem, log_n, L, tolerance)
        assert abs(log_at(rate, log_n) - problem.omega.log(L)) < 4 * tolerance
        exponent = float(with_values(found.exponent, problem.values))
        assert abs(log_at(rate, log_n) / log_n - exponent) < 1e-12

    with mp.workdps(80):
        exact = found.bandwidth_at(10**60, **problem.values)
        assert root_is_within(problem, mp.log(10**60), -mp.log(exact), 1e-9)
        if found.closed_form is not None:
            closed = with_values(found.closed_form, problem.values | {"n": 10**60})
            assert not closed.is_finite or abs(mp.mpf(closed.evalf(30)) / exact - 1) < 1e-12


def confirm_balance(problem):
    found = balance(problem.text, over=problem.over, assume=problem.assume)
    optimum, rate = (with_values(x, problem.values) for x in (found.optimum, found.rate))

    # Between these sizes, an error of 0.01 in a power of log(n) moves a ratio by exp(0.7).
    with mp.workdps(90):
        gaps = []
        for log_n in (mp.mpf(10) ** 30, mp.mpf(10) ** 60):
            least, claimed = log_minimum(problem, log_n), log_at(rate, log_n)
            attained = problem.log(log_n, abs(log_at(optimum, log_n)))
            gaps.append((least - claimed, attained - claimed))
        assert all(abs(before - after) < 0.35 for before, after in zip(*gaps, strict=True))

        minimum = found.minimum and with_values(found.minimum, problem.values)
        if minimum is not None and minimum.free_symbols:
            assert abs(log_at(minimum, log_n) - least) < 0.01


@settings(max_examples=PROBLEMS)
@given(pointwise_problems())
def test_bandwidth_and_rate_solve_the_equation(problem):
    confirm_pointwise(problem)


@settings(max_examples=PROBLEMS)
@given(bound_problems())
def test_optimum_attains_the_smallest_bound(problem):
    try:
        confirm_balance(problem)
    except TooHard:  # a few long bounds have more cases than the stated limit
        reject()
