"""The reading of a ladder, and the plan that follows from it, on tables of figures."""

import math

import pytest

from ratecheck.inference.planning import Means, plan
from ratecheck.inference.reading import Criterion, Reading, Trend, read
from ratecheck.inference.statistics import Statistic
from ratecheck.inference.summaries import Summary

SIZES = [256 * 4**step for step in range(7)]
FLAT = [1] * 7


def powers(drift, start=1):
    return [start * 4 ** (drift * step) for step in range(7)]


def ladder(bias=None, spread=None, replications=2000, **allowances):
    """Summaries of normal errors, in units of root-n. The shorter list sets the length."""
    bias, spread = bias or [0] * 7, spread or [0.01] * 7
    sizes = []
    for step, (n, b, s) in enumerate(zip(SIZES, bias, spread, strict=False)):
        values = math.hypot(b, s), b, s
        figures = [Statistic(v, s / replications**0.5, replications - 1) for v in values]
        allowed = {name: levels[step] for name, levels in allowances.items()}
        sizes.append(Summary(n, n, n**-0.5, replications, {}, replications, *figures, **allowed))
    return sizes


UNRESOLVED = [0.45, 0.69, 1.0, 1.5, 2.1, 3.0, 4.0]
READINGS = {
    "flat": (ladder(spread=FLAT), Trend.BOUNDED),
    "falling": (ladder(spread=powers(-0.2)), Trend.BOUNDED),
    "flat, from few errors": (ladder(spread=FLAT[:3], replications=20), Trend.NOISY),
    "slow by the gap": (ladder(spread=powers(0.1)), Trend.TOO_SLOW),
    "a constant bias": (ladder(powers(0.5, 0.1), FLAT), Trend.TOO_SLOW),
    "a bias that grows under falling noise": (
        ladder([0.02, 0.07, 0.11, 0.27, 0.40], powers(-1 / 6, 1.6)),
        Trend.UNSETTLED,
    ),
    "a bias that grows as fast as the spread falls": (
        ladder([0.21, 0.27, 0.30, 0.42, 0.47, 0.53], [0.9, 0.82, 0.76, 0.67, 0.63, 0.56]),
        Trend.UNSETTLED,
    ),
    "a passing term, and then a rise": (
        ladder(spread=[5.7, 2.4, 1.0, 0.75, 1.1, 1.7, 2.6]),
        Trend.TOO_SLOW,
    ),
    "the same, seen only to its turn": (ladder(spread=[5.7, 2.4, 1.0, 0.75, 1.1]), Trend.UNSETTLED),
    "a bias that changes sign and grows": (
        ladder([181, 11, 1.0, -0.42, -1.1, -2.3, -4.6]),
        Trend.TOO_SLOW,
    ),
    "a bias that passes, over a flat spread": (ladder(powers(-1.5, 100), FLAT), Trend.BOUNDED),
    "a rise that slows": (ladder([0.81, 1.29, 1.91, 2.52, 3.08, 3.5, 3.9]), Trend.UNSETTLED),
    "a rise that has ended": (ladder([0.3, 0.6, 0.9, 1, 1.02, 1.03, 1.03]), Trend.BOUNDED),
    "bins that double": (ladder([1, 1.4, 1.9, 1.1, 1.45, 1.9, 1.1]), Trend.BOUNDED),
    "a steady rise of the bias": (ladder(UNRESOLVED), Trend.TOO_SLOW),
    "the same, on a model as unresolved": (
        ladder(UNRESOLVED, sound_bias=UNRESOLVED),
        Trend.ALLOWED,
    ),
    "the same, below theory's level": (ladder(UNRESOLVED, tolerated=[5] * 7), Trend.ALLOWED),
    "a spread is not excused by the modulus": (
        ladder(spread=UNRESOLVED, sound_bias=UNRESOLVED, tolerated_bias=[5] * 7),
        Trend.TOO_SLOW,
    ),
    "two sizes": (ladder(spread=FLAT[:2]), Trend.TOO_FEW),
    "no error": (ladder(spread=[0] * 7), Trend.EXACT),
}
SHARP_READINGS = {
    "flat": (ladder(spread=FLAT), Trend.BOUNDED),
    "both parts fall": (ladder(powers(-0.3), powers(-0.2)), Trend.TOO_FAST),
    "only the spread is flat": (ladder(powers(-0.5, 100), FLAT), Trend.BOUNDED),
    "only the bias is flat": (ladder(FLAT, powers(-0.2, 5)), Trend.BOUNDED),
    "too slow": (ladder(spread=powers(0.2)), Trend.TOO_SLOW),
}


@pytest.mark.parametrize("name", READINGS)
def test_a_ladder_is_read_rightly(name):
    sizes, trend = READINGS[name]
    assert read(sizes, Criterion()).trend is trend


@pytest.mark.parametrize(("replications", "trend"), [(8, Trend.NOISY), (80, Trend.TOO_SLOW)])
def test_only_the_rise_beyond_what_the_model_allows_counts_as_evidence(replications, trend):
    bias, allowed = [1, 1.7, 2.3, 3.1, 4.4], [1, 1.7, 2, 2.1, 2.1]
    sizes = ladder(bias, [0.3 * each for each in bias], replications, sound_bias=allowed)
    assert read(sizes, Criterion()).trend is trend


@pytest.mark.parametrize("name", SHARP_READINGS)
def test_a_sharp_claim_stands_if_either_part_is_flat(name):
    sizes, trend = SHARP_READINGS[name]
    assert read(sizes, Criterion(sharp=True)).trend is trend


def test_a_pass_needs_the_likelihood_ratio_that_its_chance_of_error_calls_for():
    """On two equal ends a factor of 16 apart, the drift's variance is 2 / R / log(16)²."""
    needed = 2 * math.log(2000) * 2 / math.log(16) ** 2 / 0.1**2
    trends = [
        read(ladder(spread=FLAT[:3], replications=round(needed * share)), Criterion()).trend
        for share in (0.95, 1.05)
    ]
    assert trends == [Trend.NOISY, Trend.BOUNDED]


def planned(trend, sizes=5, cost=lambda n: n, rise=0, may_hide=False, replications=100, **means):
    summaries = ladder(spread=powers(rise)[:sizes], replications=replications)
    reading = Reading(trend, summaries, may_hide=may_hide)
    means = Means({n: cost(n) for n in SIZES}, **{"most_cost": 1e8, "reach": 65536} | means)
    return plan({size.n: size for size in summaries}, reading, Criterion(), means)


@pytest.mark.parametrize(
    ("trend", "options", "sizes"),
    [
        (Trend.BOUNDED, {}, []),
        (Trend.BOUNDED, {"sizes": 3}, [16384]),
        (Trend.BOUNDED, {"replications": 4}, SIZES[:5]),
        (Trend.BOUNDED, {"replications": 4, "share": 1 / 12}, []),
        (Trend.BOUNDED, {"may_hide": True}, [262144]),
        (Trend.BOUNDED, {"may_hide": True, "patience": False}, []),
        (Trend.NOISY, {}, [256]),
        (Trend.NOISY, {"cost": lambda n: 1}, SIZES[:5]),
        (Trend.NOISY, {"most_cost": 1}, [262144]),
        (Trend.UNSETTLED, {}, [262144]),
        (Trend.ALLOWED, {"sizes": 7}, []),
        (Trend.TOO_SLOW, {"rise": 0.5}, [262144]),
        (Trend.TOO_SLOW, {"rise": 0.5, "knows_its_bias": True}, []),
        (Trend.TOO_SLOW, {"rise": 0.1, "knows_its_bias": True}, [262144]),
        (Trend.TOO_SLOW, {"rise": 0.1, "sizes": 7}, []),
    ],
)
def test_the_plan_follows_the_reading(trend, options, sizes):
    assert list(planned(trend, **options)) == sizes


def test_dearer_sizes_get_fewer_replications():
    linear, cubic = (
        plan(
            {},
            Reading(Trend.TOO_FEW),
            Criterion(),
            Means({n: n**power for n in SIZES}, 1e30, 65536),
        )
        for power in (1, 3)
    )
    assert linear[256] > linear[1024] > cubic[1024]
