"""The held-out part of the zoo: true and false claims on which the verdicts are never tuned.

The labels are model-labelled, and were written without running the checker on any case. A label
is the asymptotic truth on the case's own model, and `why` argues it. A claim about a strategy or a
list is false if it fails on some of its members.

A claim is labelled false only if both of these hold:

1. Its exponent is out by at least 0.1, or the error does not vanish.
2. The fault matters within reach. At the largest size (the cap, the top of the table, or else
   n = 262,144) the faulty term is at least half as large as the rest of the error. A sharp claim
   that is too modest has no faulty term; there the faster fall has set in by that size.

Nothing else was selected for ease: there are U-shaped risk curves, slow approaches to the limit,
rounded tuning parameters and heavy tails. A case that leads to a change in the checker moves to
the tuning part.
"""

from benchmarks.zoo.cases import Check, Table
from benchmarks.zoo.held_out import (
    capped_problems,
    capped_regression,
    densities,
    generated_curves,
    generated_functionals,
    learning,
    quantiles,
    series,
    sharp,
    tables_parametric,
    tables_smoothing,
    treatments,
    written_curves,
    written_numbers,
)

CASES: list[Check | Table] = [
    *generated_functionals.CASES,
    *generated_curves.CASES,
    *written_curves.CASES,
    *written_numbers.CASES,
    *sharp.CASES,
    *densities.CASES,
    *quantiles.CASES,
    *treatments.CASES,
    *learning.CASES,
    *series.CASES,
    *capped_regression.CASES,
    *capped_problems.CASES,
    *tables_parametric.CASES,
    *tables_smoothing.CASES,
]

__all__ = ["CASES"]
