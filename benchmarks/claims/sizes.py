"""Tests of true nulls, at the level 5%. Each case is (test, sampler, n)."""
# ruff: noqa: E501

from math import sqrt

import numpy as np
from scipy import special, stats


def two_sided(z):
    return 2 * special.ndtr(-abs(z))


def t_test(x):
    return 2 * special.stdtr(len(x) - 1, -abs(x.mean() / x.std(ddof=1) * sqrt(len(x))))


def student(x, y):
    freedom = len(x) + len(y) - 2
    pooled = (len(x) * x.var() + len(y) * y.var()) / freedom
    t = (x.mean() - y.mean()) / sqrt(pooled * (1 / len(x) + 1 / len(y)))
    return 2 * special.stdtr(freedom, -abs(t))


def welch(x, y):
    return stats.ttest_ind(x, y, equal_var=False)


def variance_ratio(x, y):
    p = special.fdtr(len(x) - 1, len(y) - 1, x.var(ddof=1) / y.var(ddof=1))
    return 2 * min(p, 1 - p)


def unit_variance(x):
    p = special.chdtr(len(x) - 1, len(x) * x.var())
    return 2 * min(p, 1 - p)


def classical_slope(x, y):
    return two_sided(x @ y / sqrt((x @ x) * y.var()))


def sandwich_slope(x, y):
    return two_sided(x @ y / sqrt(np.sum((x * y) ** 2)))


def permutation(x, y, rng, shuffles=199, own=1):
    pooled = rng.permuted(np.tile(np.concatenate([x, y]), (shuffles, 1)), axis=1)
    gaps = pooled[:, : len(x)].mean(axis=1) - pooled[:, len(x) :].mean(axis=1)
    return (own + np.sum(abs(gaps) >= abs(x.mean() - y.mean()))) / (own + shuffles)


def wald_proportion(x, p):
    return two_sided((x.mean() - p) / sqrt(max(x.var(), 1e-12) / len(x)))


def fisher(x, y):
    return stats.fisher_exact([[x.sum(), (~x).sum()], [y.sum(), (~y).sum()]])


def pearson_counts(x, lost=1):
    counts = np.bincount(x, minlength=6)
    return special.chdtrc(6 - lost, np.sum((counts - len(x) / 6) ** 2) / (len(x) / 6))


def one(law, *parameters, less=0):
    return lambda n, rng: getattr(rng, law)(*parameters, size=n) - less


def two(law, *parameters):
    return lambda n, rng: tuple(getattr(rng, law)(*parameters, size=(2, n)))


def groups(times, spread):
    """A group of n with this standard deviation, and one `times` as large with 1."""
    return lambda n, rng: (rng.normal(0, spread, n), rng.normal(size=times * n))


def coins(p):
    return lambda n, rng: rng.random(n) < p


def paired(correlation):
    def sample(n, rng):
        x = rng.normal(size=n)
        return x, correlation * x + sqrt(1 - correlation**2) * rng.normal(size=n)

    return sample


def moving_average(weight):
    return lambda n, rng: np.convolve(rng.normal(size=n + 1), [1, weight], "valid")


def clustered(n, rng):
    return (rng.normal(0, 0.5, (n // 10, 1)) + rng.normal(size=(n // 10, 10))).ravel()


def fanning(n, rng):
    x = rng.normal(size=n)
    return x, x * rng.normal(size=n)


def walks(n, rng):
    return tuple(rng.normal(size=(2, n)).cumsum(axis=1))


def five(n, rng):
    return rng.normal(size=(5, n))


def least_of(rows):
    return min(map(t_test, rows))


NORMAL, NORMALS, DIE = one("normal"), two("normal"), one("integers", 6)

SOUND = {
    "t": (t_test, NORMAL, 5),
    "t, uniform": (t_test, one("uniform", -1, 1), 50),
    "t, exponential": (t_test, one("exponential", less=1), 1000),
    "t, Cauchy": (t_test, one("standard_cauchy"), 50),
    "z": (lambda x, n: two_sided(x.mean() * sqrt(n)), NORMAL, 10),
    "one-sided z": (lambda x, n: special.ndtr(x.mean() * sqrt(n)), NORMAL, 10),
    "one-sided z, inside the null": (lambda x, n: special.ndtr(x.mean() * sqrt(n)), one("normal", 0.2), 10),
    "Student": (student, groups(3, 1), 10),
    "Student, equal groups": (student, groups(1, 3), 100),
    "Student, the large group wider": (student, groups(3, 0.3), 10),
    "Student, positive pairing": (student, paired(0.5), 30),
    "Welch": (welch, groups(3, 3), 15),
    "paired t": (lambda x, y: t_test(x - y), paired(-0.6), 20),
    "Mann–Whitney": (stats.mannwhitneyu, two("exponential"), 25),
    "Wilcoxon": (lambda x: stats.wilcoxon(x), one("laplace"), 60),
    "sign": (lambda x, n: min(1, 2 * special.bdtr(min(sum(x > 0), sum(x < 0)), n, 0.5)), NORMAL, 15),
    "exact binomial": (lambda x, n: stats.binomtest(int(x.sum()), n, 0.3), coins(0.3), 20),
    "Fisher": (fisher, lambda n, rng: tuple(rng.random((2, n)) < 0.4), 15),
    "Wald, proportion": (lambda x: wald_proportion(x, 0.4), coins(0.4), 2000),
    "chi-square": (pearson_counts, DIE, 300),
    "variance": (unit_variance, NORMAL, 20),
    "F": (variance_ratio, NORMALS, 20),
    "F, uniform": (variance_ratio, two("uniform"), 40),
    "Kolmogorov": (lambda x: stats.ks_1samp(x, special.ndtr), NORMAL, 40),
    "Kolmogorov, fitted": (lambda x: stats.ks_1samp((x - x.mean()) / x.std(), special.ndtr), NORMAL, 40),
    "Shapiro": (lambda x: stats.shapiro(x), NORMAL, 30),
    "Pearson": (stats.pearsonr, NORMALS, 12),
    "slope": (classical_slope, NORMALS, 300),
    "sandwich": (sandwich_slope, fanning, 500),
    "permutation": (permutation, two("exponential"), 10),
    "Bonferroni": (lambda rows: min(1, 5 * least_of(rows)), five, 10),
    "Fisher's combination": (lambda rows: special.chdtrc(10, -2 * np.log([*map(t_test, rows)]).sum()), five, 10),
    "t on cluster means": (lambda x: t_test(x.reshape(-1, 10).mean(axis=1)), clustered, 100),
}  # fmt: skip

BROKEN = {
    "Student, the small group wider": (student, groups(3, 3), 15),
    "Student, half as wide again": (student, groups(4, 1.5), 20),
    "Student, negative pairing": (student, paired(-0.6), 30),
    "z for t": (lambda x, n: two_sided(x.mean() / x.std(ddof=1) * sqrt(n)), NORMAL, 5),
    "z with the biased variance": (lambda x, n: two_sided(x.mean() / x.std() * sqrt(n)), NORMAL, 10),
    "one tail, chosen afterwards": (lambda x: t_test(x) / 2, NORMAL, 30),
    "sd 15% too small": (lambda x, n: two_sided(x.mean() * sqrt(n) / 0.85), NORMAL, 10),
    "variance for sd": (lambda x, n: two_sided(x.mean() * sqrt(n) / x.var()), one("normal", 0, 0.5), 50),
    "t, lognormal": (t_test, one("lognormal", less=np.exp(0.5)), 15),
    "t, exponential": (t_test, one("exponential", less=1), 8),
    "t, dependent": (t_test, moving_average(0.5), 100),
    "t, clustered": (t_test, clustered, 200),
    "t, copied rows": (lambda x: t_test(np.tile(x, 2)), NORMAL, 30),
    "t, after trimming": (lambda x: t_test(np.sort(x)[4:-4]), NORMAL, 40),
    "median with the mean's error": (lambda x, n: two_sided(np.median(x) * sqrt(n)), NORMAL, 101),
    "two looks": (lambda x, n: min(t_test(x[: n // 2]), t_test(x)), NORMAL, 100),
    "five looks": (lambda x: min(t_test(x[:k]) for k in range(20, 101, 20)), NORMAL, 100),
    "best of two": (lambda x, y: least_of([x, y]), NORMALS, 20),
    "best of five": (least_of, five, 10),
    "combining copies": (lambda x: special.chdtrc(4, -4 * np.log(t_test(x))), NORMAL, 20),
    "F, Laplace": (variance_ratio, two("laplace"), 40),
    "variance, exponential": (unit_variance, one("exponential"), 50),
    "Mann–Whitney, unequal spreads": (stats.mannwhitneyu, groups(4, 4), 15),
    "Wilcoxon, skewed about its mean": (lambda x: stats.wilcoxon(x), one("exponential", less=1), 60),
    "Wald, rare events": (lambda x: wald_proportion(x, 0.05), coins(0.05), 30),
    "chi-square, freedom lost twice": (lambda x: pearson_counts(x, lost=3), DIE, 300),
    "Kolmogorov, with ties": (lambda x: stats.ks_1samp(x.round(), special.ndtr), NORMAL, 40),
    "slope, fanning noise": (classical_slope, fanning, 200),
    "spurious regression": (stats.pearsonr, walks, 50),
    "permutation, 9 shuffles and no +1": (lambda x, y, rng: permutation(x, y, rng, 9, 0), NORMALS, 10),
    "permutation, unequal spreads": (permutation, groups(3, 3), 8),
    "split at the best point": (lambda x, n: min(student(x[:k], x[k:]) for k in (10, 20, 30)), NORMAL, 40),
}  # fmt: skip
