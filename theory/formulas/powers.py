"""Raise to a power without stalling on a decimal exponent.

sympy keeps 0.35^0.7312 as the 10,000th root of an integer with thousands of digits, and
a few more decimal places make that integer too large to compute.
"""

import sympy as sp

# A root of a number is exact up to this order, and a decimal beyond it.
HIGHEST_EXACT_ROOT = 1000
DECIMAL_DIGITS = 60


def power(base: sp.Expr, exponent: sp.Expr) -> sp.Expr:
    """Return base^exponent, taking the root of a numeric factor one prime at a time."""
    if not exponent.is_Rational or exponent.q == 1:
        return base**exponent
    number, rest = base.as_independent(*base.free_symbols, as_Add=False)
    if number == 1 or number.is_zero:
        return base**exponent
    if number.is_negative:
        number, rest = -number, -rest
    if exponent.q > HIGHEST_EXACT_ROOT:
        return number.evalf(DECIMAL_DIGITS) ** exponent * rest**exponent
    rational, irrational = number.as_coeff_Mul(rational=True)
    primes = sp.factorrat(rational, limit=1000)
    roots = [sp.Integer(prime) ** (times * exponent) for prime, times in primes.items()]
    return sp.Mul(*roots, irrational**exponent, rest**exponent)
