"""Check current estimators of public packages against what their documentation claims.

python -m benchmarks.real_bugs.current [NAME ...]

It needs DoubleML, KDEpy, lifelines and rdrobust beside the test dependencies.
"""

import sys
import warnings
from collections import Counter

import doubleml
import KDEpy
import lifelines
import numpy as np
import pandas as pd
import rdrobust
import statsmodels.api as sm
from scipy import stats
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
from statsmodels.stats import diagnostic, proportion

import ratecheck as rc
from benchmarks.real_bugs import checks, released
from benchmarks.real_bugs.bugs import outcome
from benchmarks.real_bugs.checks import ASYMPTOTIC_TEST, ROOT_N, coverage, normals, rate, size


def line(n, rng):
    x = rng.normal(size=n)
    return x, 2 * x + rng.normal(size=n)


def fan(n, rng):
    x = rng.normal(size=n)
    return x, 2 * x + np.sqrt(1 + x**2) * rng.normal(size=n)


def jump(n, rng):
    x = rng.uniform(-1, 1, n)
    return x, np.sin(2 * x) + (x > 0) * (1 + x**2) + rng.normal(0, 0.5, n)


def proportional_hazards(n, rng):
    x = rng.normal(size=n)
    life, exit = rng.exponential(np.exp(-x / 2)), rng.exponential(2, n)
    return pd.DataFrame({"x": x, "time": np.minimum(life, exit), "observed": life <= exit})


def two_cohorts(n, rng):
    return tuple(checks.lifetimes(None, False).sample(n, rng)[:2] for _ in range(2))


def scipy_survival(time, observed, horizon):
    curve = stats.ecdf(stats.CensoredData.right_censored(time, ~observed)).sf
    return tuple(float(end.evaluate(horizon)) for end in curve.confidence_interval())


def ols_interval(x, y):
    return tuple(sm.OLS(y, sm.add_constant(x)).fit(cov_type="HC3").conf_int()[1])


def median_regression(x, y):
    return tuple(sm.QuantReg(y, sm.add_constant(x)).fit().conf_int()[1])


def univariate_kde(X, x0):
    return sm.nonparametric.KDEUnivariate(X[:, 0]).fit().evaluate(x0)[0]


def doubly_robust(X, a, y):
    data = doubleml.DoubleMLData.from_arrays(X, y, a.astype(int))
    return doubleml.DoubleMLIRM(data, LinearRegression(), LogisticRegression(C=1e6)).fit().coef[0]


def partially_linear(X, d, y):
    data = doubleml.DoubleMLData.from_arrays(X, y, d)
    fit = doubleml.DoubleMLPLR(data, LinearRegression(), LinearRegression()).fit()
    return tuple(fit.confint().iloc[0])


def confounded_dose(n, rng):
    X = rng.normal(size=(n, 2))
    d = X[:, 0] + rng.normal(size=n)
    return X, d, 2 * d + X.sum(axis=1) + rng.normal(size=n)


def discontinuity(x, y):
    return tuple(rdrobust.rdrobust(y, x).ci.loc["Robust"])


def band_at(horizon, fit):
    return tuple(fit.confidence_interval_.loc[:horizon].iloc[-1])


def kaplan_meier(time, observed, horizon):
    return band_at(horizon, lifelines.KaplanMeierFitter().fit(time, observed))


def nelson_aalen(time, observed, horizon):
    return band_at(horizon, lifelines.NelsonAalenFitter().fit(time, observed))


def cox(frame):
    fit = lifelines.CoxPHFitter().fit(frame, "time", "observed")
    return tuple(fit.confidence_intervals_.loc["x"])


def log_rank(first, second):
    return lifelines.statistics.logrank_test(first[0], second[0], first[1], second[1]).p_value


def one_interval(problem, n=500):
    """For a slow estimator: one problem, one size, and only a shortfall refutes."""
    return [coverage(problem, n=n, sharp=False)]


SURVIVAL = checks.lifetimes(np.exp(-checks.HAZARD), False)
PROPORTIONS = [rc.Problem(lambda n, rng, p=p: (rng.binomial(n, p), n), p) for p in (0.1, 0.5)]
NORMAL_SAMPLES = normals(lambda location, scale, n: location)

ESTIMATORS = {
    "scipy gaussian_kde": (lambda X, x0: stats.gaussian_kde(X[:, 0])(x0)[0], checks.DENSITY),
    "scipy differential_entropy": (
        lambda X: stats.differential_entropy(X[:, 0]),
        [rate("entropy", rc.densities(), rate="n^(-1/4)", examples=4)],
    ),
    "scipy theilslopes": (
        lambda x, y: stats.theilslopes(y, x)[2:],
        one_interval(rc.Problem(line, 2), n=[30, 100]),
    ),
    "scipy quantile_test": (
        lambda x: tuple(stats.quantile_test(x).confidence_interval()),
        one_interval(NORMAL_SAMPLES, n=checks.EXACT),
    ),
    "scipy ecdf": (scipy_survival, [coverage(SURVIVAL)]),
    "scipy chatterjeexi": (lambda x, y: stats.chatterjeexi(x, y).pvalue, ASYMPTOTIC_TEST),
    "scipy brunnermunzel": (lambda x, y: stats.brunnermunzel(x, y).pvalue, ASYMPTOTIC_TEST),
    "scipy cramervonmises_2samp": (
        lambda x, y: stats.cramervonmises_2samp(x, y).pvalue,
        size(checks.UNTIED, checks.ASYMPTOTIC),
    ),
    "statsmodels OLS": (ols_interval, [coverage([rc.Problem(line, 2), rc.Problem(fan, 2)])]),
    "statsmodels QuantReg": (median_regression, one_interval(rc.Problem(fan, 2))),
    "statsmodels proportion_confint": (
        lambda count, total: proportion.proportion_confint(count, total, method="wilson"),
        [coverage(PROPORTIONS)],
    ),
    "statsmodels lilliefors": (
        lambda x: diagnostic.lilliefors(x)[1],
        size(NORMAL_SAMPLES, checks.EXACT),
    ),
    "statsmodels qn_scale": (lambda x: sm.robust.scale.qn_scale(x), checks.DEVIATION),
    "statsmodels Huber": (lambda x: float(sm.robust.scale.Huber()(x)[1]), checks.DEVIATION),
    "statsmodels KDEUnivariate": (univariate_kde, checks.DENSITY),
    "scikit-learn MinCovDet": (released.robust_deviation, checks.DEVIATION),
    "scikit-learn KernelDensity": (released.kernel_density, checks.DENSITY),
    "scikit-learn IsotonicRegression": (
        IsotonicRegression(out_of_bounds="clip"),
        [rate("L2", rc.Model("x + x^2"), rate="n^(-1/3)")],
    ),
    "scikit-learn KNeighborsRegressor": (
        lambda k: KNeighborsRegressor(k),
        [rate("L2", rc.models(d=2), examples=2, max_n=16384)],
    ),
    "DoubleML IRM": (doubly_robust, [rate("ATE", rc.treatments(), rate=ROOT_N, examples=2)]),
    "DoubleML PLR": (partially_linear, one_interval(rc.Problem(confounded_dose, 2))),
    "rdrobust": (discontinuity, one_interval(rc.Problem(jump, 1), n=1000)),
    "KDEpy silvermans_rule": (
        lambda x: KDEpy.bw_selection.silvermans_rule(x[:, None]),
        checks.BANDWIDTH,
    ),
    "KDEpy improved_sheather_jones": (released.sheather_jones, checks.BANDWIDTH),
    "KDEpy NaiveKDE": (
        lambda X, x0: KDEpy.NaiveKDE(bw="silverman").fit(X).evaluate(np.array([x0]))[0],
        [rate("f(x0)", rc.densities(), examples=2, max_n=4096)],
    ),
    "lifelines KaplanMeierFitter": (kaplan_meier, one_interval(SURVIVAL)),
    "lifelines NelsonAalenFitter": (
        nelson_aalen,
        one_interval(checks.lifetimes(checks.HAZARD, False)),
    ),
    "lifelines CoxPHFitter": (cox, one_interval(rc.Problem(proportional_hazards, 0.5), n=200)),
    "lifelines logrank_test": (log_rank, size([rc.Problem(two_cohorts)], [200])[:1]),
}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    results = {name: outcome(name, *ESTIMATORS[name]) for name in sys.argv[1:] or ESTIMATORS}
    for name, result in results.items():
        print(f"{name:36}{result}")
    print(dict(Counter(results.values())))
