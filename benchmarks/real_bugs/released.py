"""Calls into real releases, as their users would write them.

This file also runs alone, inside each release's environment, where it answers calls on a pipe.
So each function imports its own package.
"""

import pickle
import sys
from unittest.mock import Mock

import numpy as np


def robust_deviation(x):
    from sklearn.covariance import MinCovDet

    return np.sqrt(MinCovDet(random_state=0).fit(x[:, None]).covariance_[0, 0])


def noise_variance(X, y):
    from pygam import LinearGAM

    return LinearGAM().fit(X, y).distribution.scale ** 2


def mutual_information(X, y):
    from sklearn.feature_selection import mutual_info_regression

    return mutual_info_regression(X, y, random_state=0)[0]


def kernel_density(X, x0):
    from sklearn.neighbors import KernelDensity

    return np.exp(KernelDensity(bandwidth="silverman").fit(X).score_samples([[x0]])[0])


def bayesian_prediction(X, y, new):
    from sklearn.linear_model import BayesianRidge

    (mean,), (deviation,) = BayesianRidge().fit(X, y).predict(new, return_std=True)
    return mean - 1.96 * deviation, mean + 1.96 * deviation


def xi_test(x, y):
    from xicor.xicor import Xi

    return Xi(x, y).pval_asymptotic(ties=len(set(y)) < len(y))


def distance_correlation_test(x, y):
    from hyppo.independence import Dcorr

    return Dcorr().test(x, y)[1]


def superiority_in_summary(x, y):
    from statsmodels.stats.nonparametric import rank_compare_2indep

    return [float(end) for end in rank_compare_2indep(x, y).summary().data[1][-2:]]


def t_interval(x, null):
    import pandas as pd
    from scipy.stats import _stats_py

    # These releases predate any scipy and pandas for Python 3.11. Neither patch touches a number.
    sys.modules["scipy.stats.stats"], pd.DataFrame.from_records = _stats_py, pd.DataFrame
    sys.modules["outdated"] = Mock()  # or pingouin would look online for updates
    from pingouin import ttest

    return ttest(x, float(null))["CI95%"].iloc[0]


def restricted_mean(time, observed, horizon):
    from lifelines import KaplanMeierFitter
    from lifelines.utils import restricted_mean_survival_time

    # Given the fitter in place of its curve, it takes a second to integrate.
    curve = KaplanMeierFitter().fit(time, observed).survival_function_
    mean, variance = restricted_mean_survival_time(curve, float(horizon), return_variance=True)
    return mean - 1.96 * np.sqrt(variance), mean + 1.96 * np.sqrt(variance)


def sheather_jones(x):
    from KDEpy.bw_selection import improved_sheather_jones

    return improved_sheather_jones(x[:, None])


def serve(function):
    """Answer calls until the pipe closes. Arrays come as bytes, which any numpy can read."""
    calls, answers, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    while calls.peek():
        arrays = [
            np.frombuffer(data, dtype).reshape(shape).copy()
            for data, dtype, shape in pickle.load(calls)
        ]
        try:
            answer = np.asarray(function(*arrays), float).tolist()
        except Exception as error:
            answer = repr(error)
        pickle.dump(answer, answers)
        answers.flush()


if __name__ == "__main__":
    serve(globals()[sys.argv[1]])
