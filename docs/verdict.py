"""Draw the README's figure: python docs/verdict.py"""

from pathlib import Path

import estimators
import ratecheck as rc


def oversmoothed_fit(X, y, x0, n):
    """A bandwidth of n^(-1/5) suits two derivatives, but these models have only one."""
    return estimators.local_polynomial(X, y, x0, h=n ** (-1 / 5) / 2, degree=1)


if __name__ == "__main__":
    verdict = rc.check_rate(oversmoothed_fit, "m(x0)", rc.models(s=1), sampler="full")
    print(verdict)
    verdict.plot().savefig(Path(__file__).with_suffix(".png"), dpi=150)
