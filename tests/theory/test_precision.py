"""mpmath's precision belongs to the user: we neither use it nor leave it changed."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from mpmath import mp

import theory

FIGURES = """
import sys, mpmath
mpmath.mp.dps = digits = int(sys.argv[1])
import theory, ratecheck as rc
from ratecheck.problems.regression.tuning import PointTuner

for nu in ("h*log(1/h)", "exp(-1/h)"):
    tuner = PointTuner(rc.Model("abs(x)", nu=nu, sigma=0.3, omega="1.7*h"))
    print(tuner.at(12345), tuner.window(12345))
print(float(theory.pointwise_rate("h^0.7", nu="1 - cos(h)").rate_at("10^7/3")))
print(theory.log_density("1 - cos(h)")(12.3), theory.mutual_neighbour_share(3))
print(theory.balance("h^1.3 + log(n)/sqrt(n*h)", over="h").optimum_at(12345))
print(float(theory.upper_risk_constant(1.5, 0.3, 2, "u*(1 - u^2)")))
assert mpmath.mp.dps == digits
"""


def test_a_low_precision_changes_no_figure():
    low, usual = (subprocess.check_output([sys.executable, "-c", FIGURES, d]) for d in ("2", "15"))
    assert low == usual


def test_threads_get_exact_roots_and_leave_the_precision_alone():
    rate, sizes, bits = theory.pointwise_rate("h", nu="1"), range(1001, 1061), mp.prec
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as threads:
            roots = list(threads.map(rate.bandwidth_at, sizes))
    finally:
        sys.setswitchinterval(interval)
    assert mp.prec == bits
    assert list(map(float, roots)) == pytest.approx([(2 * n) ** (-1 / 3) for n in sizes], rel=1e-14)
