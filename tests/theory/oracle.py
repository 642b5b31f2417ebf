"""Confirm a symbolic answer by plain numerics at an enormous n."""

import sympy as sp
from mpmath import mp
from scipy.integrate import quad

from tests.theory.problems import log_sum, real


def with_values(expression, values):
    by_name = {x: values[x.name] for x in expression.free_symbols if x.name in values}
    return expression.subs({x: sp.Rational(value) for x, value in by_name.items()})


def log_at(expression, log_n):
    """Return the logarithm of a formula in n alone."""
    if expression.is_Mul:
        return mp.fsum(log_at(factor, log_n) for factor in expression.args)
    if expression.is_Pow and expression.exp.is_Rational:
        return mp.mpf(expression.exp.p) / expression.exp.q * log_at(expression.base, log_n)
    function = sp.lambdify([list(expression.free_symbols)], expression, "mpmath")
    return mp.log(function([mp.exp(log_n)] * len(expression.free_symbols)))


def log_mass(side, role, L):
    if role == "F":
        return side.formula.log(L)
    here, (_, unit) = side.formula.log(L) - L, side.stretch(L, mp.zero)
    if here < -(10**160):  # a flat side, nothing beside the other one at any n in use
        return here

    def integrand(t):
        step, slope = side.stretch(L, mp.mpf(t))
        return float(mp.exp(side.formula.log(L + step) - L - step - here) * slope / unit)

    return here + mp.log(unit * quad(integrand, 0, 45, epsabs=0, epsrel=1e-10, points=[2, 10])[0])


def root_is_within(problem, log_n, L, tolerance):
    """Does bias^2 / noise^2 cross 1, upwards in h, within a factor exp(tolerance) of exp(-L)?"""

    def excess(L):
        left, right = problem.sides
        masses = [log_mass(left, problem.role, L)]
        if right:
            masses.append(masses[0] if right is left else log_mass(right, problem.role, L))
        return log_n + log_sum(masses) + 2 * (problem.omega.log(L) - mp.log(real(problem.sigma)))

    return excess(L + tolerance) < 0 < excess(L - tolerance)


def log_minimum(problem, log_n):
    """Minimise a bound over u by golden section."""
    shrink = (mp.sqrt(5) - 1) / 2
    low, high = log_n / 1000, 10 * log_n
    left, right = high - shrink * (high - low), low + shrink * (high - low)
    at_left, at_right = problem.log(log_n, left), problem.log(log_n, right)
    while high - low > 1e-3:
        if at_left < at_right:
            high, right, at_right = right, left, at_left
            left = high - shrink * (high - low)
            at_left = problem.log(log_n, left)
        else:
            low, left, at_left = left, right, at_right
            right = low + shrink * (high - low)
            at_right = problem.log(log_n, right)
    return at_left
