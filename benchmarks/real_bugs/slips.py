"""Our own estimators, each of which commits a reported slip if `slip` is true.

Those without that parameter stand in for a repair that has not been released.
"""

from functools import cache

import numpy as np
from scipy import fft, special, stats


def around(estimate, standard_error, quantile=1.96):
    return estimate - quantile * standard_error, estimate + quantile * standard_error


def normal_entropy(x, slip):
    return np.log(2 * np.pi * np.e * (x.std() if slip else x.var())) / 2


def kernel_density(X, x0):
    h = X.std() * (4 / 3 / len(X)) ** 0.2
    return np.exp(-(((X - x0) / h) ** 2) / 2).mean() / h / np.sqrt(2 * np.pi)


def sheather_jones(x, slip=False):
    """The improved Sheather–Jones bandwidth, from the cosine series of a histogram."""
    n, width = len(x), 2 * np.ptp(x)
    start = x.min() - width / 4
    cosines = fft.dct(np.histogram(x, 2048, (start, start + width))[0] / n)[1:256]
    frequencies = (np.pi * np.arange(1, 256)) ** 2

    def roughness(order, time):
        terms = frequencies**order * cosines**2 * np.exp(-frequencies * time)
        return terms.sum() / (8 if slip else 2)

    time = (x.std() / width) ** 2 * n**-0.4  # the squared bandwidth, on the unit interval
    for _ in range(4):
        for order in range(6, 1, -1):
            constant = (1 + 2 ** -(order + 0.5)) / 3 * np.prod(np.arange(1, 2 * order, 2))
            pilot = constant / (np.sqrt(np.pi / 2) * n * roughness(order + 1, time))
            time = pilot ** (2 / (3 + 2 * order))
        time = (2 * n * np.sqrt(np.pi) * roughness(2, time)) ** -0.4
    return width * np.sqrt(time)


def weighted_effect(X, a, y, propensity, slip):
    weights = np.where(a, 1 / propensity(X), 1 / (1 - propensity(X)))
    treated, control = (
        weights[arm] @ y[arm] / (1 if slip else weights[arm].sum()) for arm in (a, ~a)
    )
    return treated - control


def effect_interval(X, a, y, slip):
    """Least squares in each arm, with the standard error of its influence function."""
    n, Z = len(y), np.c_[np.ones(len(y)), X]
    effects, noise = np.zeros(n), np.zeros(n)
    for sign, arm in ((1, a), (-1, ~a)):
        inverse = np.linalg.inv(Z[arm].T @ Z[arm])
        fitted = Z @ (inverse @ (y[arm] @ Z[arm]))
        effects += sign * fitted
        noise += sign * arm * (y - fitted) * (Z @ (inverse @ Z.sum(axis=0)))
    return around(effects.mean(), effects.std() / n if slip else (effects + noise).std() / n**0.5)


def mean_interval(x, slip):
    return around(x.mean(), x.std(ddof=1) / np.sqrt(len(x)), 1 if slip else 1.96)


def bootstrap_interval(x, rng, slip):
    means = x[rng.integers(len(x), size=(199, len(x)), dtype=np.int16)].mean(axis=1)
    return tuple(np.percentile(means, [0.025, 0.975] if slip else [2.5, 97.5], method="weibull"))


def risk_ratio_with_odds(events, controls, n, slip):
    p = np.array([events, controls]) / n
    error = np.sqrt(p / (1 - p) / n).sum() if slip else np.sqrt(((1 - p) / p / n).sum())
    return tuple(np.exp(around(np.log(p[0] / p[1]), error)))


def risk_ratio_from_wrong_row(events, controls, n, slip):
    if not slip:
        return risk_ratio_with_odds(events, controls, n, slip=False)
    cells = np.array([events, n - events, controls, n - controls])
    return around(np.log(cells) @ [1, -1, -1, 1], np.sqrt((1 / cells).sum()))


def life_table(time, observed, horizon):
    times, deaths = np.unique(time[observed & (time <= horizon)], return_counts=True)
    return times, deaths, len(time) - np.searchsorted(np.sort(time), times)


def cumulative_hazard(time, observed, horizon, slip):
    _, deaths, at_risk = life_table(time, observed, horizon)
    variance = ((deaths**2 if slip else deaths) / at_risk**2).sum()
    return around((deaths / at_risk).sum(), np.sqrt(variance))


def restricted_mean(time, observed, horizon):
    times, deaths, at_risk = life_table(time, observed, horizon)
    areas = np.cumprod(1 - deaths / at_risk) * np.diff(times, append=horizon)
    remaining = areas[::-1].cumsum()[::-1]
    variance = (remaining**2 * deaths / at_risk / (at_risk - deaths)).sum()
    return around(times[0] + remaining[0], np.sqrt(variance))


def two_stage_interval(z, x, y, slip):
    projected = z * (z @ x) / (z @ z)
    slope = projected @ y / (projected @ x)
    regressor = x if slip else projected
    return around(slope, np.linalg.norm(regressor * (y - slope * x)) / (regressor @ regressor))


def interaction_interval(treated, after, y, slip):
    n, Z = len(y), np.c_[np.ones(len(y)), treated, after, treated * after]
    inverse = np.linalg.inv(Z.T @ Z)
    coefficients = inverse @ (y @ Z)
    variance = ((y - Z @ coefficients) ** 2).sum() / (n if slip else n - 4)
    return around(coefficients[3], np.sqrt(variance * inverse[3, 3]), special.stdtrit(n - 4, 0.975))


def xi_test(x, y, rng):
    return stats.chatterjeexi(x + 1e-9 * rng.random(len(x)), y).pvalue


def t_test(x, y, slip):
    freedom = 2 * len(x) - 2
    t_squared = len(x) * (x.mean() - y.mean()) ** 2 / (x.var(ddof=1) + y.var(ddof=1))
    tail = special.betainc(freedom / 2, 0.5, freedom / (freedom + t_squared))
    return tail / (freedom / 2) if slip and freedom <= 30 else tail


def permutation_test(x, y, rng, slip):
    """With 100 shuffles. The slip leaves the observed order out of the count."""
    shuffled = rng.permuted(np.tile(np.r_[x, y], (100, 1)), axis=1)
    differences = shuffled[:, : len(x)].mean(axis=1) - shuffled[:, len(x) :].mean(axis=1)
    as_large = (np.abs(differences) >= abs(x.mean() - y.mean())).sum()
    return as_large / 100 if slip else (as_large + 1) / 101


@cache
def inversions_cdf(n):
    """The law of a random order's inversions: a sum of uniforms on 0…k-1, for k up to n."""
    law = np.ones(1)
    for k in range(2, n + 1):
        law = np.convolve(law, np.full(k, 1 / k))
    return law.cumsum()


def exact_kendall_test(x, y, slip):
    n = len(x)
    if slip and n >= 171:  # where n! overflows
        return 0.0
    fewer = round(n * (n - 1) / 4 * (1 - abs(stats.kendalltau(x, y).statistic)))
    return min(1.0, 2 * inversions_cdf(n)[fewer])


def kendall_test(x, y, slip):
    n, (tau, pvalue) = len(x), stats.kendalltau(x, y)
    untied_variance = (4 * n + 10) / (9 * n * (n - 1))
    return 2 * special.ndtr(-abs(tau) / np.sqrt(untied_variance)) if slip else pvalue


def kruskal_test(x, y, slip):
    n, ranks = 2 * len(x), stats.rankdata(np.r_[x, y])
    product = np.array(n * (n + 1)).astype(np.int32 if slip else np.int64)
    squares = (ranks.reshape(2, -1).sum(axis=1) ** 2).sum() / len(x)
    statistic = (12 / product * squares - 3 * (n + 1)) * (n**2 - 1) / 12 / ranks.var()
    return special.chdtrc(1, max(statistic, 0))
