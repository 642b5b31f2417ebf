"""Checks that once got a wrong verdict, each with the outcomes that are acceptable for it."""

import numpy as np
from sklearn.kernel_ridge import KernelRidge
from sklearn.neighbors import KNeighborsRegressor

from benchmarks.zoo.cases import Check, Table
from benchmarks.zoo.tuning.users.functionals import (
    binned_plugin,
    in_sample_residuals,
    rice,
    variance_within_cells,
)
from benchmarks.zoo.tuning.users.functions import BUMP, DOPPLER
from benchmarks.zoo.tuning.users.smoothers import cosine_series, cubic_spline, dyadic
from estimators import local_polynomial, neighbour_regression
from ratecheck import Model, models, worst_case

AGREES = frozenset({"agrees"})
REFUTED = frozenset({"refuted"})
NOT_AGREES = frozenset({"refuted", "inconclusive"})
NOT_REFUTED = frozenset({"agrees", "inconclusive"})

QUIET_SINE = Model("sin(20*x)", sigma=0.01)
QUIET_DOPPLER = Model(DOPPLER, sigma=0.01)
PLATEAU = {100: 0.172, 200: 0.096, 500: 0.070, 1000: 0.067, 2000: 0.067}  # mean L2 errors


def plateau_error(n: int, rng: np.random.Generator) -> float:
    """Scatter the mean by a quarter of itself. A gamma law keeps the norm positive."""
    return PLATEAU[n] * rng.gamma(16) / 16


def huge_error(n: int, rng: np.random.Generator) -> float:
    return 1e299 * n**-0.25 * rng.normal()


# fmt: off
_ANSWERS: list[tuple[Check | Table, frozenset[str]]] = [
    (Check("default neighbours on Doppler", "written", False,
        "The spread stays at σ/√5.",
        KNeighborsRegressor(), "L2", QUIET_DOPPLER), REFUTED),
    (Check("twenty neighbours", "written", False,
        "The spread stays at σ/√20.",
        KNeighborsRegressor(20), "L2", QUIET_SINE), REFUTED),
    (Check("in-sample residuals", "written", False,
        "Each row helps to fit itself, so it tends to 20σ²/21.",
        in_sample_residuals(21), "sigma^2", QUIET_SINE), REFUTED),
    (Check("spline with ten pieces", "generated", False,
        "It tends to the nearest such spline.",
        cubic_spline(lambda n: 10), "L2", models(s=2)), NOT_AGREES),
    (Check("ridged cosine series", "generated", False,
        "A ridge in proportion to n shrinks the level by 1% and every wave by 2%.",
        cosine_series(lambda n: n ** (1 / 3), ridge=lambda n: 0.01 * n), "L2", worst_case()),
        REFUTED),
    (Check("degrees of freedom forgotten", "generated", False,
        "With a mean fitted to every 50 rows, it tends to 0.98σ².",
        variance_within_cells(lambda n: (n / 50) ** 0.25, degrees_of_freedom=False),
        "sigma^2", models(d=4)), NOT_AGREES),
    (Check("default kernel ridge", "cap", False,
        "A Gaussian kernel of fixed width learns a cusp only at a logarithmic rate.",
        KernelRidge(kernel="rbf"), "L2", models(d=1), {"examples": 3, "max_n": 1024}), NOT_AGREES),
    (Check("first row at a high level", "written", False,
        "One row has the same error at every n.",
        lambda X, y: y[0], "E[m]", Model("1e12 + x")), NOT_AGREES),
    (Table("table with a plateau", False,
        "The error settles at 0.067.",
        plateau_error, "n^(-1/3)", tuple(PLATEAU)), NOT_AGREES),
    (Table("table of huge errors", False,
        "The error is n^(-1/4), whatever its unit.",
        huge_error, "n^(-1/2)"), REFUTED),
    (Check("theory's neighbours on Doppler", "written", True,
        "The spread is k^(-1/2), and the bias at most k/n on any Lipschitz function.",
        neighbour_regression, "L2", Model(DOPPLER, sigma=0.1)), NOT_REFUTED),
    (Check("theory's bandwidth on the bump", "written", True,
        "The bias is h² once the window is inside the bump, and the spread (nh)^(-1/2).",
        local_polynomial, "L2", Model(BUMP, sigma=0.4, s=2)), NOT_REFUTED),
    (Check("growing spline under a cap", "cap", True,
        "With n^(1/5) pieces the spread is n^(-2/5), and the bias no larger.",
        cubic_spline(lambda n: n**0.2), "L2", models(s=2), {"max_n": 500}), NOT_REFUTED),
    (Check("lucky dyadic bins", "written", True,
        "The crossing is off by a few bins at most, though coarse bins all leave it 0.005 off.",
        binned_plugin(lambda n: dyadic(n ** (1 / 3))), "P(m > 0.495)", Model("x", sigma=0.1)),
        NOT_REFUTED),
    (Check("sharp Rice on Doppler", "sharp", True,
        "The bias of n^(-2) leads at first, and then leaves a spread of n^(-1/2).",
        rice, "sigma^2", QUIET_DOPPLER, {"sharp": True}), AGREES),
]
# fmt: on

ROWS = {case.name: (case, outcomes) for case, outcomes in _ANSWERS}
CASES = [case for case, _ in _ANSWERS]
