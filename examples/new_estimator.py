"""Take a new estimator from its error bound to a figure and a table, written to the folder out/.

The estimator is the least-squares fit of a broken line with `pieces` equal pieces. On a twice
smooth curve its bias is of order pieces^-2, and its spread of order sqrt(pieces/n).
"""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import ratecheck as rc
import theory

BEST = theory.balance("pieces^-2 + sqrt(pieces/n)", over="pieces")


@cache
def knots(n):
    return np.linspace(0, 1, round(2 * BEST.optimum_at(n)) + 1)


def hats(x, knots):
    """Return the basis at x: each function is 1 at one knot and 0 at the others."""
    return np.column_stack([np.interp(x, knots, heights) for heights in np.eye(len(knots))])


def broken_line(X, y, x0, n):
    heights, *_ = np.linalg.lstsq(hats(X[:, 0], knots(n)), y)
    return np.interp(x0, knots(n), heights)


def main(models, out):
    out.mkdir(exist_ok=True)
    print(BEST.explain(), end="\n\n")
    print(rc.check_properties(broken_line, "L2", s=2), end="\n\n")

    verdict = rc.assert_rate(broken_line, "L2", models, rate=BEST, sharp=True)
    print(verdict, end="\n\n")

    # The first run records the risk, and later runs fail if it has risen.
    path = out / "baseline.json"
    print(rc.RiskBaseline(path, update=not path.exists()).check(broken_line, "L2", models))

    verdict.plot().savefig(out / "broken_line.pdf")
    pd.DataFrame(verdict.records()).to_csv(out / "broken_line.csv", index=False)


if __name__ == "__main__":
    main(rc.models(s=2), Path("out"))
