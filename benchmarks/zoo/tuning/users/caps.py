"""Checks whose samples are capped at 500 to 4,096 rows."""

from benchmarks.zoo.parts import knn
from benchmarks.zoo.tuning.users import classification, densities, locations, treatments
from benchmarks.zoo.tuning.users import functions as f
from benchmarks.zoo.tuning.users.claims import true_and_false
from benchmarks.zoo.tuning.users.densities import GRID, SKEWED
from benchmarks.zoo.tuning.users.functionals import (
    in_sample_residuals,
    rice,
    variance_within_cells,
)
from benchmarks.zoo.tuning.users.smoothers import (
    cubic_spline,
    local_linear,
    nadaraya_watson,
    neighbours,
    polynomial,
    regressogram,
)
from estimators import neighbour_plugin
from ratecheck import Model, Problem, models

true, false = true_and_false("cap")

SKEWED_DENSITY = Problem(SKEWED.sample, SKEWED.density(GRID))
CAUCHY_CENTRE = Problem(locations.cauchy, 0.0)

# fmt: off
GENERATED = [
    true("capped: neighbours in the plane", knn,
        "L2", models(d=2), max_n=1000,
        why="The bias is at most (k/n)^(1/2), which theory's k balances with k^(-1/2)."),
    true("capped: local linear", local_linear(lambda n: 0.25 * n**-0.2, "gaussian"),
        "L2", models(s=2), max_n=2000,
        why="The bias is h² up to the edges, and the spread (nh)^(-1/2)."),
    true("capped: Rice", rice,
        "sigma^2", models(), max_n=500,
        why="The bias is n^(-2), and the spread n^(-1/2)."),
    true("capped: neighbour plug-in", neighbour_plugin,
        "E[exp(m)]", models(d=2), max_n=4096,
        why="Theory's k balances the bias 1/k from noise with the bias (k/n)^(1/2)."),
    true("capped: regressogram in sup", regressogram(lambda n: n ** (1 / 3)),
        "sup", models(), max_n=1024, rate="sqrt(log(n))*n^(-1/3)",
        why="The bias is a bin's width, and the largest noise that times the root of log n."),

    false("capped: k = 5 in the plane", neighbours(lambda n: 5),
        "L2", models(d=2), max_n=1000,
        why="The spread stays at σ/√5."),
    false("capped: Gaussian kernel of width 0.1", nadaraya_watson(lambda n: 0.1, "gaussian"),
        "L2", models(), max_n=4096,
        why="It tends to m smoothed by a fixed kernel."),
    false("capped: residuals of a 7-row running mean", in_sample_residuals(7),
        "sigma^2", models(), max_n=500,
        why="Each row helps to fit itself, so it tends to 6σ²/7."),
    false("capped: neighbour plug-in with k = 5", lambda X, y, g: neighbour_plugin(X, y, g, 5),
        "E[m^2]", models(d=2), max_n=2000,
        why="The variance of a neighbour mean, σ²/5, stays as a bias."),
    false("capped: a cubic polynomial", polynomial(3),
        "L2", models(), max_n=2048,
        why="No cubic is a cusp, a hinge or a wave."),
]

WRITTEN = [
    true("capped: regressogram on Doppler", regressogram(lambda n: 2 * n ** (1 / 3)),
        "L2", Model(f.DOPPLER, sigma=0.1), max_n=2000,
        why="Bias and spread are both at most of the order of a bin's width."),
    true("capped: local linear on Härdle", local_linear(lambda n: 0.08 * n**-0.2, "gaussian"),
        "L2", Model(f.HARDLE, sigma=0.32, s=2), max_n=500,
        why="The bias is h² up to the edges, and the spread (nh)^(-1/2)."),
    true("capped: Rice on the bump", rice,
        "sigma^2", Model(f.BUMP, sigma=0.4), max_n=1000,
        why="The bias is n^(-2), and the spread n^(-1/2)."),
    true("capped: cubic spline on Gu and Wahba", cubic_spline(lambda n: 2 * n**0.2),
        "L2", Model(f.GU_WAHBA, sigma=2, s=2), max_n=4096,
        why="The spread is (pieces/n)^(1/2) = n^(-2/5), and the bias n^(-4/5)."),

    false("capped: cubic spline with 10 pieces", cubic_spline(lambda n: 10),
        "L2", Model(f.SINE_BUMP, sigma=0.3, s=2), max_n=1000,
        why="It tends to the nearest such spline, which is too stiff for the bump."),
    false("capped: k = 10 on Härdle", neighbours(lambda n: 10),
        "L2", Model(f.HARDLE, sigma=0.32), max_n=2000,
        why="The spread stays at σ/√10."),
    false("capped: variance within 10 bins", variance_within_cells(lambda n: 10),
        "sigma^2", Model("sin(5*x)", sigma=0.3), max_n=500,
        why="The variance of m within a bin, about 0.01, is counted as noise."),
    false("capped: fixed window at a corner", nadaraya_watson(lambda n: 0.03, "gaussian"),
        "m(x0)", Model(f.CORNER, sigma=0.5), max_n=4096,
        why="A bias of 0.048 stays."),
]

PROBLEMS = [
    true("capped: change point", locations.change_point,
        Problem(locations.shifted_mean, 0.4), rate="1/n", max_n=1000,
        why="The peak of the cumulative sum is a bounded number of rows from the change."),
    true("capped: Hodges–Lehmann", locations.hodges_lehmann,
        CAUCHY_CENTRE, rate="n^(-1/2)", max_n=500,
        why="It is asymptotically normal for any symmetric, square-integrable density."),
    true("capped: Silverman's bandwidth", densities.kernel_density(densities.silverman),
        SKEWED_DENSITY, rate="n^(-2/5)", max_n=4096,
        why="The bias is h², and the spread (nh)^(-1/2)."),
    true("capped: principal axis", classification.principal_axis,
        Problem(classification.one_class, classification.LEADING_AXIS,
            error=classification.sine_of_angle), rate="n^(-1/2)", max_n=2000,
        why="The leading eigenvalue is simple, so the axis is as accurate as the covariance."),

    false("capped: maximum score at root n", locations.maximum_score,
        Problem(locations.dose_response, 0.5), rate="n^(-1/2)", max_n=4096,
        why="The best split of a smooth response curve is a cube-root estimator."),
    false("capped: Cauchy mean", locations.mean,
        CAUCHY_CENTRE, rate="n^(-1/2)", max_n=1000,
        why="The mean has the same law at every n."),
    false("capped: effect in four strata", treatments.stratified(lambda n: 4),
        Problem(treatments.observational, 1.0), rate="n^(-1/2)", max_n=2000,
        why="Some confounding stays within each stratum."),
    false("capped: bandwidth of order n^(-1/2)", densities.kernel_density(lambda x: len(x) ** -0.5),
        SKEWED_DENSITY, rate="n^(-2/5)", max_n=2000,
        why="The spread is (nh)^(-1/2) = n^(-1/4)."),
]
# fmt: on

CASES = [*GENERATED, *WRITTEN, *PROBLEMS]
