"""Powers, logarithms and exponentials of constants, kept as products of simple powers.

sympy will not distribute a power over factors whose signs only `Facts` knows.
"""

from collections import defaultdict

import sympy as sp

from ..formulas.powers import DECIMAL_DIGITS, power
from .facts import Facts
from .polynomials import normal

# A number to a higher power than this is kept as a decimal.
HIGHEST_EXACT_POWER = 64


def raised(constant: sp.Expr, exponent: sp.Expr, facts: Facts) -> sp.Expr:
    """Return |constant| to a power, with each base appearing once."""
    return _product({base: x * exponent for base, x in _factors(constant, facts).items()})


def logarithm(constant: sp.Expr, facts: Facts) -> sp.Expr:
    """Return the logarithm of a positive constant as a sum of simple ones."""
    return sp.Add(*(x * sp.log(base) for base, x in _factors(constant, facts).items()))


def exponential(constant: sp.Expr) -> sp.Expr:
    """Return exp(constant), with each multiple of a logarithm turned into a power."""
    masks = {log: sp.Dummy() for log in sorted(constant.atoms(sp.log), key=sp.default_sort_key)}
    masked = constant.xreplace(masks)
    exponents = {log.args[0]: masked.diff(mask) for log, mask in masks.items()}
    if any(x.has(*masks.values()) for x in exponents.values()):
        return sp.exp(constant)
    rest = masked.xreplace(dict.fromkeys(masks.values(), sp.S.Zero))
    return _product(exponents) * sp.exp(rest)


def _product(exponents: dict[sp.Expr, sp.Expr]) -> sp.Expr:
    factors = []
    for base, exponent in exponents.items():
        exponent = normal(exponent)
        is_huge = base.is_number and exponent.is_Rational and abs(exponent) > HIGHEST_EXACT_POWER
        factors.append(power(base.evalf(DECIMAL_DIGITS) if is_huge else base, exponent))
    if any(factor.is_Float for factor in factors):
        factors = [x.evalf(DECIMAL_DIGITS) if x.is_number else x for x in factors]
    return sp.Mul(*factors)


def _factors(constant: sp.Expr, facts: Facts) -> dict[sp.Expr, sp.Expr]:
    """Return the exponent of each positive base in |constant|."""
    exponents: dict[sp.Expr, sp.Expr] = defaultdict(lambda: sp.S.Zero)
    pending = [(constant, sp.S.One)]
    while pending:
        base, exponent = pending.pop()
        if base.is_Add:
            base = normal(base)
        if base.is_Mul:
            pending += [(factor, exponent) for factor in base.args]
        elif base.is_Pow or isinstance(base, sp.exp):
            pending.append((base.base, base.exp * exponent))
        elif base.is_Rational:
            for prime, times in sp.factorrat(abs(base), limit=1000).items():
                exponents[sp.Integer(prime)] += times * exponent
        else:
            exponents[facts.sign(base) * base] += exponent
    return exponents
