"""Claims as statisticians bring them, half true and half false in each setting.

The cases are model-labelled. A label is the asymptotic truth on the case's own model. A false claim
is off by 0.1 or more in the exponent, or its error does not vanish. Where the error is too large,
its faulty term is at least half as large as the rest at the cap, at the top of the table, or
otherwise at n = 262,144.
"""

from benchmarks.zoo.cases import Check, Table
from benchmarks.zoo.tuning.users import caps, problems, sharp, tables, written

CASES: list[Check | Table] = [
    *written.CASES,
    *sharp.CASES,
    *problems.CASES,
    *caps.CASES,
    *tables.CASES,
]
