"""Confirm each refutation of a current estimator with a plain loop, and without ratecheck.

python -m benchmarks.real_bugs.confirmations FOLDER
"""

import subprocess
import sys
import warnings
from pathlib import Path

import numpy as np
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.diagnostic import lilliefors

from benchmarks.real_bugs import released
from benchmarks.real_bugs.environments import Release, served

QN = "import numpy as np, statsmodels.robust as r; print(r.scale.qn_scale(np.random.randn({})))"


def share(events):
    low, high = stats.binomtest(int(sum(events)), len(events)).proportion_ci()
    return f"{np.mean(events):.1%} [{low:.1%}, {high:.1%}] of {len(events)}"


def quantile_regression(rng):
    def covers():
        x = rng.normal(size=500)
        y = np.hypot(1, x) * rng.normal(size=500)
        low, high = sm.QuantReg(y, sm.add_constant(x)).fit(vcov="robust").conf_int()[1]
        return low <= 0 <= high

    # The sandwich needs E[f(0|x) x²]; one density for all rows gives E[f(0|x)] E[x²] in its place.
    ratio = stats.norm.expect(lambda x: x**2 / np.hypot(1, x))
    ratio /= stats.norm.expect(lambda x: 1 / np.hypot(1, x))
    print(f"QuantReg covers {share([covers() for _ in range(1000)])}")
    print(f"  in the limit, {2 * stats.norm.cdf(1.96 * ratio) - 1:.1%}")


def normality_test(rng):
    for n in (200, 300, 400):
        rejects = [lilliefors(rng.normal(size=n))[1] <= 0.05 for _ in range(10_000)]
        print(f"lilliefors at n = {n} rejects {share(rejects)}")


def robust_scale():
    for n in (40_000, 65_536):
        run = subprocess.run([sys.executable, "-c", QN.format(n)], capture_output=True, text=True)
        print(f"qn_scale at n = {n}: exit code {run.returncode}, output {run.stdout.strip()!r}")


def bandwidths(rng):
    x = rng.normal(size=65_536)
    for scale in (50, 1, 0.01):
        density = released.kernel_density(scale * x[:, None], 0) / stats.norm(0, scale).pdf(0)
        bandwidth = released.sheather_jones(scale * x) / (scale * (4 / 3 / len(x)) ** 0.2)
        print(f"scale {scale}: KernelDensity / truth {density:.3f}, ISJ / optimum {bandwidth:.3f}")


def additive_model(folder):
    rng = np.random.default_rng(0)
    X = rng.random((200, 1))
    y = X[:, 0] + rng.normal(0, 0.3, 200)
    release = Release(released.noise_variance, "pygam==0.12.0")
    with served(release.function, release.install(folder)) as variance:
        for offset in (0, 1e8, 1e10):
            print(f"pyGAM's noise variance with y plus {offset:g}: {variance(X, y + offset):.5f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(0)
    quantile_regression(rng)
    normality_test(rng)
    robust_scale()
    bandwidths(rng)
    additive_model(Path(sys.argv[1]))
