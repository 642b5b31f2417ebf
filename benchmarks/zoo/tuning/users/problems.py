"""Checks on problems outside regression."""

import math

import numpy as np
from scipy.stats import differential_entropy, norm

from benchmarks.zoo.tuning.users import classification, densities, locations, series, treatments
from benchmarks.zoo.tuning.users.claims import true_and_false
from benchmarks.zoo.tuning.users.densities import GRID, KURTOTIC
from ratecheck import Problem

true, false = true_and_false("problem")

CLAW = Problem(densities.CLAW.sample, densities.CLAW.density(GRID))
BIMODAL = Problem(densities.BIMODAL.sample, densities.BIMODAL.density(GRID))
EXPONENTIAL_AT_ZERO = Problem(locations.exponential, 1.0)
NORMAL_ENTROPY = Problem(locations.normal, float(norm.entropy()))
NORMAL_CENTRE = Problem(locations.normal, 0.0)
PARETO_MEAN = Problem(locations.pareto, 3.0)
TAIL_INDEX = Problem(locations.frechet, 0.5)
AVERAGE_EFFECT = Problem(treatments.observational, 1.0)
SAMPLE_EFFECT = Problem(treatments.with_known_propensity)
EXCESS_RISK = Problem(
    classification.two_classes, classification.BAYES_RISK, error=classification.excess_risk
)

# fmt: off
CASES = [
    true("claw: Silverman's bandwidth", densities.kernel_density(densities.silverman),
        CLAW, rate="n^(-2/5)",
        why="h is of order n^(-1/5), so the rate holds once h is narrower than the claws."),
    true("bimodal: Scott's histogram", densities.histogram("scott"),
        BIMODAL, rate="n^(-1/3)",
        why="Bias and spread are both of the order of a bin's width."),
    true("kurtotic: density at the peak",
        densities.kernel_density_at_zero(lambda x: 0.2 * len(x) ** -0.2),
        Problem(KURTOTIC.sample, float(KURTOTIC.density(0))), rate="n^(-2/5)",
        why="The bias is h², and the spread (nh)^(-1/2)."),
    true("Grenander inside the support", densities.grenander(1),
        Problem(locations.exponential, math.exp(-1)), rate="n^(-1/3)",
        why="Where the density has a slope, n^(1/3) times the error tends to Chernoff's law."),
    true("entropy: Kozachenko–Leonenko", densities.kozachenko_leonenko,
        NORMAL_ENTROPY, rate="n^(-1/2)",
        why="In one dimension the bias is negligible beside a spread of n^(-1/2)."),
    true("entropy: Vasicek's window of √n", lambda x: differential_entropy(x, method="vasicek"),
        Problem(locations.uniform, 0.0), rate="n^(-1/2)",
        why="With a window of m spacings the bias is 1/m + m/n, and the spread is smaller."),
    true("99% quantile of a lognormal", lambda x: np.quantile(x, 0.99),
        Problem(locations.lognormal, math.exp(norm.ppf(0.99))), rate="n^(-1/2)",
        why="The density is positive at the quantile."),
    true("shorth at the cube root", locations.shorth,
        NORMAL_CENTRE, rate="n^(-1/3)",
        why="The midpoint of the shortest half is a cube-root estimator."),
    true("Pareto mean at the cube root", locations.mean,
        PARETO_MEAN, rate="n^(-1/3)",
        why="With a tail index of 3/2, n^(1/3) times the error tends to a stable law with a mean."),
    true("Hill on n^(2/3) rows", locations.hill(lambda n: n ** (2 / 3)),
        TAIL_INDEX, rate="n^(-1/3)",
        why="For a Fréchet law the bias is k/n, and the spread k^(-1/2)."),
    true("effect: n^(1/3) strata", treatments.stratified(lambda n: n ** (1 / 3)),
        AVERAGE_EFFECT, rate="n^(-1/2)",
        why="The confounding left in a stratum is its squared width, n^(-2/3)."),
    true("effect: augmented weighting with a wrong outcome model", treatments.augmented_weighting,
        SAMPLE_EFFECT, rate="n^(-1/2)",
        why="The true propensities remove the bias of the fitted lines."),
    true("excess risk: discriminant analysis", classification.discriminant,
        EXCESS_RISK, rate="1/n",
        why="The excess risk is quadratic in the rule's error of n^(-1/2)."),
    true("autoregression of 0.98", series.lag_one_slope,
        Problem(series.autoregression(0.98), 0.98), rate="n^(-1/2)",
        why="The series is stable, so the bias is 1/n and the spread n^(-1/2)."),
    true("unit root", series.lag_one_slope,
        Problem(series.autoregression(1), 1.0), rate="1/n",
        why="n times the error tends to the Dickey–Fuller law."),

    false("bimodal: h = 0.15", densities.kernel_density(lambda x: 0.15),
        BIMODAL, rate="n^(-2/5)",
        why="It tends to the density smoothed by a fixed kernel."),
    false("claw: Sturges' histogram", densities.histogram("sturges"),
        CLAW, rate="n^(-1/3)",
        why="There are only log n bins, so the bias falls more slowly than any power."),
    false("reflected kernel at the boundary", densities.reflected_at_zero,
        EXPONENTIAL_AT_ZERO, rate="n^(-2/5)",
        why="The reflected density has a corner at 0, where the bias is h = n^(-1/5)."),
    false("Grenander at the boundary", densities.grenander(0),
        EXPONENTIAL_AT_ZERO, rate="n^(-1/3)",
        why="It tends in law to the truth divided by a uniform variable."),
    false("entropy: Vasicek's window of 20",
        lambda x: differential_entropy(x, window_length=min(20, len(x) // 3), method="vasicek"),
        NORMAL_ENTROPY, rate="n^(-1/2)",
        why="The mean logarithm of a sum of 40 spacings leaves a bias of about -1/80."),
    false("entropy: histogram with n^(2/3) bins", densities.histogram_entropy,
        Problem(lambda n, rng: np.sqrt(rng.random(n)), 0.5 - math.log(2)), rate="n^(-1/2)",
        why="Miller's bias is bins/2n, of order n^(-1/3)."),
    false("median where the density vanishes", lambda x: np.median(x),
        Problem(locations.v_shaped, 0.0), rate="n^(-1/2)",
        why="The distribution function is quadratic at the median, so the error is n^(-1/4)."),
    false("shorth at root n", locations.shorth,
        NORMAL_CENTRE, rate="n^(-1/2)",
        why="The error is n^(-1/3)."),
    false("Pareto mean at root n", locations.mean,
        PARETO_MEAN, rate="n^(-1/2)",
        why="The variance is infinite, and the error n^(-1/3)."),
    false("Hill on the top tenth", locations.hill(lambda n: n / 10),
        TAIL_INDEX, rate="n^(-1/3)",
        why="The threshold does not move out, so a bias of about 0.013 stays."),
    false("effect: ten strata", treatments.stratified(lambda n: 10),
        AVERAGE_EFFECT, rate="n^(-1/2)",
        why="Some confounding stays within each stratum."),
    false("effect: propensities clipped at 0.1", treatments.clipped_weighting,
        SAMPLE_EFFECT, rate="n^(-1/2)",
        why="A quarter of the population has its weights cut, at every n."),
    false("excess risk: naive Bayes", classification.naive_bayes,
        EXCESS_RISK, rate="1/n",
        why="It ignores the correlations, and tends to a rule that is not Bayes'."),
    false("autoregression seen through noise", series.lag_one_slope,
        Problem(series.autoregression(0.6, measurement_sd=0.15), 0.6), rate="n^(-1/2)",
        why="The noise shrinks the limit by 1.4%."),
    false("mean of a long-memory series", locations.mean,
        Problem(series.fractional_noise(0.65), 0.0), rate="n^(-1/2)",
        why="With a Hurst index of 0.65 the spread is exactly n^(-0.35)."),
]
# fmt: on
