"""What counts as evidence for a claim, where the checker's own verdict is not used.

Each statistical assertion has a stated chance of failing on a true claim. Seeds come from the
drawn parameters, so Hypothesis cannot hunt for an unlucky sample, and `--rate-seed` moves them.
"""

import zlib

import numpy as np
from hypothesis import Phase, settings
from hypothesis import strategies as st
from scipy import stats

import ratecheck as rc
from ratecheck import journal

# For one assertion. A t-test on skewed values errs up to a thousand times as often as it says.
FALSE_ALARM = 1e-9

# For costly estimators: a check starts low, and has one rung left to settle a close call.
SMALL_SIZES = {"min_n": 128, "max_n": 8192}


def examples(count):
    """Return the settings for a claim that simulates: few examples, and no shrinking."""
    return settings(max_examples=count, phases=[Phase.explicit, Phase.generate])


def twentieths(low, high):
    """Return a strategy of short decimals, which a formula reads exactly."""
    return st.integers(round(20 * low), round(20 * high)).map(lambda count: count / 20)


def generator(*recipe):
    return np.random.default_rng([journal.seed_offset, zlib.crc32(repr(recipe).encode())])


def margin_of_error(values):
    return stats.t.isf(FALSE_ALARM / 2, len(values) - 1) * stats.sem(values)


def assert_mean(values, expected, *, sees, slack=0):
    """Assert that independent values have this mean, give or take `slack` for a finite n.

    The assertion also fails if it is too blunt to reject a sample mean that is off by `sees`.
    """
    allowed = margin_of_error(values) + slack
    assert allowed <= sees, f"too blunt: it allows {allowed:.3g}, and should see {sees:.3g}"
    assert abs(np.mean(values) - expected) <= allowed, (
        f"the mean is {np.mean(values):.5g} ± {allowed:.2g}, not {expected:.5g}"
    )


def assert_mean_between(values, low, high):
    """Assert that the whole confidence interval for the mean lies between the bounds."""
    mean, margin = np.mean(values), margin_of_error(values)
    assert low <= mean - margin <= mean + margin <= high, (
        f"the mean is {mean:.5g} ± {margin:.2g}, not between {low:.5g} and {high:.5g}"
    )


def assert_probability(events, expected):
    """Assert by the exact binomial test that independent events have this probability."""
    count, law = np.count_nonzero(events), stats.binom(len(events), expected)
    assert min(law.cdf(count), law.sf(count - 1)) > FALSE_ALARM / 2, (
        f"{count} of {len(events)} is no share of {expected:.5g}"
    )


def assert_refuted(estimator, target, models, **options):
    verdict = rc.check_rate(estimator, target, models, shrink=False, **options)
    assert verdict.outcome == "refuted", verdict.explain()


def assert_judged(outcome, errors_by_size, rate, name, *, sharp=True):
    """Assert the verdict on the claim that errors, listed under each n, fall as `rate`."""
    n = [size for size, errors in errors_by_size.items() for _ in errors]
    errors = np.concatenate(list(errors_by_size.values()))
    verdict = rc.judge(n, errors, rate, sharp=sharp, name=name)
    assert verdict.outcome == outcome, verdict.explain()
