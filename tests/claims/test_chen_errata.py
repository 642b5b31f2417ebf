"""Where Chen's note needs correcting, the printed form fails and the corrected one holds."""

import sympy as sp
from hypothesis import given
from hypothesis import strategies as st

import ratecheck as rc
from estimators import neighbour_plugin
from tests.claims.evidence import assert_mean, assert_refuted, examples, generator
from theory import balance, functional_rate, symbol

n, s, d = map(symbol, "nsd")


def with_the_printed_k(X, y, g, n, s, d):
    return neighbour_plugin(X, y, g, round(n ** (s / (2 * s + d))))


def test_the_best_k_is_the_square_of_the_printed_one():
    best = balance("k^(-1/2) + (k/n)^(s/d)", over="k")
    printed = n ** (s / (2 * s + d))
    assert sp.simplify(best.optimum / printed**2).is_constant(n)
    assert sp.simplify(best.exponent + s / (2 * s + d)) == 0


def test_the_printed_k_is_refuted_on_the_tent_where_it_halves_the_exponent():
    tent = rc.Model("1/2 - abs(x - 1/2)", sigma=0.25)
    assert_refuted(with_the_printed_k, "P(m > 0.5)", tent)
    rc.assert_rate(with_the_printed_k, "P(m > 0.5)", tent, rate="n^(-1/6)", sharp=True)


def test_a_straight_line_hides_the_misprint():
    rc.assert_rate(with_the_printed_k, "P(m > 0.5)", rc.Model("x", sigma=0.25))


def test_the_printed_decomposition_counts_the_product_of_the_noises_twice():
    m, delta, own_noise, their_noise = sp.symbols("m delta epsilon_i epsilon_N")
    own, theirs = m + own_noise, m + delta + their_noise
    printed = m**2 + m * delta + their_noise * own + own_noise * theirs
    corrected = m**2 + m * delta + their_noise * own + own_noise * (m + delta)
    assert sp.expand(printed - own * theirs) == own_noise * their_noise
    assert sp.expand(corrected - own * theirs) == 0


@examples(10)
@given(st.integers(1, 4), st.integers(1, 6), st.integers(1, 12))
def test_no_smoothness_or_margin_beats_root_n_and_neighbours_saturate_at_s_2(d, s, margin):
    usable, floor = sp.Integer(min(s, 2)), -sp.Rational(1, 2)
    smooth = functional_rate("exp(m)", d=d, s=s)
    threshold = functional_rate("m > 0.5", d=d, s=s, margin=margin)
    assert smooth.exponent == max(floor, -usable / (usable + d))
    assert threshold.exponent == max(floor, -usable * margin / (2 * usable + d))


def test_without_a_margin_the_threshold_plugin_is_not_consistent():
    """If m rests on the threshold the truth is 0, and half the averages lie above it."""
    rng, k = generator("no margin"), 256
    estimates = [
        neighbour_plugin(x, rng.normal(0.5, 1, len(x)), lambda m: m > 0.5, k)
        for x in rng.random((100, 4096))
    ]
    assert_mean(estimates, 1 / 2, sees=0.12)
