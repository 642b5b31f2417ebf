"""The checks that a maintainer would keep for each kind of estimator.

They belong to the kind, not to a bug: every test of independence meets the same nulls, and every
interval the same sizes. A kind's checks run in order, until one refutes.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy import stats

import ratecheck as rc

UNITS = [(0, 1), (1000, 50), (0, 0.01)]  # location and scale: standard, far from zero, small
EXACT, ASYMPTOTIC = [10, 300], [200, 2000]  # the sample sizes for a claim of either sort
ROOT_N = "n^(-1/2)"
MEAN_LIFE = HORIZON = 100


@dataclass(frozen=True)
class Check:
    """A check of ratecheck with all its arguments but the estimator."""

    function: Callable
    arguments: tuple
    options: dict = field(default_factory=dict)

    def __str__(self) -> str:
        return self.function.__name__.removeprefix("check_")

    def __call__(self, estimator, seconds: float) -> rc.Result:
        budget = {} if self.function is rc.check_properties else {"seconds": seconds}
        return self.function(estimator, *self.arguments, **self.options, **budget)


def rate(*arguments, max_n=65536, **options):
    return Check(rc.check_rate, arguments, {"max_n": max_n, **options})


def properties(target):
    return Check(rc.check_properties, (target,), {"strict": isinstance(target, list)})


def coverage(*arguments, n=ASYMPTOTIC, sharp=True, **options):
    return Check(rc.check_coverage, arguments, {"n": n, "sharp": sharp, **options})


def size(nulls, n):
    """The level must hold at 5% and at 1%; on the first null and the last n, from below too."""
    return [
        Check(rc.check_size, (nulls,), {"n": n}),
        Check(rc.check_size, (nulls[0],), {"n": n[-1], "sharp": True}),
        Check(rc.check_size, (nulls[0],), {"n": n[-1], "alpha": 0.01}),
    ]


def normals(truth, units=UNITS, **options):
    """Normal samples in each of the units, with `truth(location, scale, n)` to be estimated."""

    def normal(location, scale):
        def sample(n, rng):
            return rc.Sample(rng.normal(location, scale, n), truth=truth(location, scale, n))

        return rc.Problem(sample, name=f"N({location}, {scale}²)", **options)

    return [normal(*each) for each in units]


def mean_with_null(location, scale):
    """A normal sample, and a hypothesised mean, which should not move the interval."""
    return rc.Problem(lambda n, rng: (rng.normal(location, scale, n), location + scale), location)


def correlated(location, scale, rho=0.6):
    def sample(n, rng):
        x, noise = rng.normal(size=(2, n))
        return location + scale * x[:, None], rho * x + np.sqrt(1 - rho**2) * noise

    return rc.Problem(sample, truth=-np.log(1 - rho**2) / 2, rate=ROOT_N)


def next_response(location, scale):
    def sample(n, rng):
        x, noise = rng.normal(size=(2, n + 1))
        X, y = location + scale * x[:, None], 2 * x + noise
        return rc.Sample(X[1:], y[1:], X[:1], truth=y[0])

    return rc.Problem(sample)


def shifted_groups(shift):
    def sample(n, rng):
        return rng.normal(shift, 1, n), rng.normal(0, 1, 2 * n)

    return rc.Problem(sample, truth=stats.norm.cdf(shift / np.sqrt(2)))


def two_binomials(p, q):
    return rc.Problem(lambda n, rng: (rng.binomial(n, p), rng.binomial(n, q), n), truth=p / q)


def lifetimes(truth, in_whole_days):
    """Exponential lives, of which a third are censored."""

    def sample(n, rng):
        life, exit = rng.exponential(MEAN_LIFE, n), rng.exponential(2 * MEAN_LIFE, n)
        if in_whole_days:
            life, exit = np.ceil(life), np.ceil(exit)
        return np.minimum(life, exit), life <= exit, HORIZON

    return rc.Problem(sample, truth)


def instrumented(strength):
    def sample(n, rng):
        z, confounder, noise = rng.normal(size=(3, n))
        x = strength * z + confounder
        return z, x, 2 * x + confounder + noise

    return rc.Problem(sample, truth=2)


def two_periods(n, rng):
    treated, after = np.arange(n) % 2, np.arange(n) // 2 % 2
    return treated, after, treated + after + 2 * treated * after + rng.normal(size=n)


def independent(law):
    return rc.Problem(lambda n, rng: (law(n, rng), law(n, rng)), name=f"{law.__name__} pairs")


def continuous(n, rng):
    return rng.normal(size=n)


def ordinal(n, rng):
    return rng.integers(5, size=n).astype(float)


def binary(n, rng):
    return rng.integers(2, size=n).astype(float)


UNTIED = [independent(continuous)]
TIED_OR_NOT = [independent(law) for law in (continuous, ordinal, binary)]
PAIRS = [correlated(*each) for each in UNITS]
HAZARD = HORIZON / MEAN_LIFE
DAILY_HAZARD = HORIZON * (1 - np.exp(-1 / MEAN_LIFE))  # the sum of each day's risk
RESTRICTED_MEAN = MEAN_LIFE * (1 - np.exp(-HAZARD))

DEVIATION = [rate(normals(lambda location, scale, n: scale, rate=ROOT_N))]
NORMAL_ENTROPY = [
    rate(normals(lambda location, scale, n: np.log(2 * np.pi * np.e * scale**2) / 2, rate=ROOT_N))
]
# The bandwidth that minimises a Gaussian kernel's asymptotic MISE, at the slowest usual rate.
BANDWIDTH = [
    rate(
        normals(
            lambda location, scale, n: scale * (4 / 3 / n) ** 0.2,
            error=lambda bandwidth, best: np.log(bandwidth / best),
            rate="n^(-1/10)",
        )
    )
]
DENSITY = [rate("f(x0)", rc.densities(), examples=4)]
NOISE_VARIANCE = [properties("sigma^2"), rate("sigma^2", rc.models(s=2), examples=2, max_n=4096)]
INFORMATION = [properties(PAIRS), rate(PAIRS, max_n=16384)]
WEIGHTED_EFFECT = [rate("ATE", rc.treatments(linear="propensity"), examples=4)]

EFFECT_INTERVAL = [coverage("ATE", rc.treatments(linear="both"), examples=4)]
MEAN_INTERVAL = [coverage(normals(lambda location, scale, n: location))]
# Without the small unit, since the interval is reported to two decimals.
T_INTERVAL = [coverage([mean_with_null(*each) for each in UNITS[:2]], n=EXACT)]
PREDICTION_INTERVAL = [coverage([next_response(*each) for each in UNITS])]
SUPERIORITY_INTERVAL = [coverage([shifted_groups(shift) for shift in (0, 1)])]
RISK_RATIO_INTERVAL = [coverage([two_binomials(*p) for p in [(0.5, 0.5), (0.3, 0.1), (0.6, 0.8)]])]
HAZARD_INTERVAL = [coverage([lifetimes(HAZARD, False), lifetimes(DAILY_HAZARD, True)])]
RESTRICTED_MEAN_INTERVAL = [coverage(lifetimes(RESTRICTED_MEAN, False))]
INSTRUMENTED_INTERVAL = [coverage([instrumented(strength) for strength in (1, 3)])]
INTERACTION_INTERVAL = [coverage(rc.Problem(two_periods, truth=2), n=EXACT)]

# Two independent samples of one law are a null both of independence and of equal location.
EXACT_TEST = size(UNTIED, EXACT)
ASYMPTOTIC_TEST = size(TIED_OR_NOT, ASYMPTOTIC)
