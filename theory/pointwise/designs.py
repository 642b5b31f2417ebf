"""How much mass a design puts within h of x0, from its density nu or its integral F."""

from dataclasses import dataclass

import sympy as sp

from ..algebra.calculus import derivative, tail_integral
from ..algebra.constants import raised
from ..algebra.expansion import H_VANISHES, leading_term
from ..algebra.facts import Facts, outcome_of
from ..algebra.monomials import Term, X, growth, largest
from ..errors import CannotDerive, FormulaError
from ..formulas.arguments import parse_argument
from ..formulas.parsing import Formula, as_number
from ..formulas.printing import show
from ..formulas.symbols import h, n, symbol
from .closed_forms import antiderivative

Sides = Formula | tuple[Formula, Formula]

_PER_H = Term(sp.S.One, X)
_t = sp.Symbol("t", positive=True)  # not the real t that a formula may hold


def read_in_h(formula: Formula, role: str) -> sp.Expr:
    """Parse a function of the distance h to x0."""
    expression = as_number(parse_argument(formula, role))
    if expression.has(n):
        raise FormulaError(f"{role} cannot depend on n, got {show(expression)}")
    if expression.has(symbol("x")) or (expression.has(symbol("t")) and not expression.has(h)):
        raise FormulaError(f"write {role} in h, the distance to x0, got {show(expression)}")
    return expression


def positive_near_zero(formula: sp.Expr, role: str, facts: Facts) -> Term:
    """Return the leading term as h tends to 0, which must be positive."""
    term = outcome_of(leading_term, formula, H_VANISHES, facts)
    if isinstance(term, CannotDerive):
        raise CannotDerive(f"cannot expand {role} = {show(formula)} near 0: {term}")
    sign = facts.sign(term.coefficient)
    if sign <= 0:
        raise CannotDerive(f"{role} = {show(formula)} is {'negative' if sign else 'zero'} near 0")
    return tidy(term, facts)


def tidy(term: Term, facts: Facts) -> Term:
    return Term(raised(term.coefficient, sp.S.One, facts), term.monomial)


@dataclass(frozen=True)
class Side:
    """One side of x0: F exactly, and the equivalents of nu and F."""

    F: sp.Expr
    leading_nu: Term
    leading_F: Term


@dataclass(frozen=True)
class Design:
    """The formulas for the left and the right of x0; `role` says whether they are nu or F."""

    role: str
    formulas: tuple[sp.Expr, sp.Expr]

    @staticmethod
    def read(nu: Sides | None, F: Sides | None) -> "Design":
        if (nu is None) == (F is None):
            raise FormulaError(
                "give either nu, the design's density at distance h from x0, or its integral F; "
                "nu = 1 is a uniform design"
            )
        role, given = ("F", F) if nu is None else ("nu", nu)
        sides = given if isinstance(given, tuple | list) else (given, given)
        if len(sides) != 2:
            raise FormulaError(f"{role} is one formula or a pair (left, right), got {len(sides)}")
        left, right = (read_in_h(side, role) for side in sides)
        if left == right == 0:
            raise CannotDerive(f"{role} is zero on both sides of x0, so there is nothing to see")
        return Design(role, (left, right))

    def with_values(self, values: dict[sp.Symbol, sp.Expr]) -> "Design":
        return Design(self.role, tuple(x.xreplace(values) for x in self.formulas))

    def sides(self, facts: Facts) -> list[Side]:
        """Return the sides that have any mass."""
        formulas = [formula for formula in self.formulas if formula != 0]
        found = {x: self._side(facts.apply(x), facts) for x in dict.fromkeys(formulas)}
        return [found[formula] for formula in formulas]

    def _side(self, formula: sp.Expr, facts: Facts) -> Side:
        lead = positive_near_zero(formula, self.role, facts)
        if self.role == "F":
            if growth(lead.monomial, facts) >= 0:
                raise CannotDerive(f"F = {show(formula)} does not tend to 0 with h, as a mass must")
            slope = derivative(Term(-lead.coefficient, lead.monomial), facts)
            return Side(formula, tidy(slope.times(_PER_H), facts), lead)
        integral = tail_integral(lead.times(_PER_H.inverse()), facts)
        if integral is None:
            raise CannotDerive(f"nu = {show(formula)} is not integrable at 0, so it is no density")
        integral = tidy(integral, facts)
        F = antiderivative(formula, integral.at(1 / h), facts)
        if F is None:
            F = sp.Integral(formula.xreplace({h: _t}), (_t, 0, h))
        return Side(F, lead, integral)


def total(terms: list[Term], facts: Facts) -> Term:
    """Return the equivalent of a sum of positive terms."""
    top = largest((term.monomial for term in terms), facts)
    heavy = (term.coefficient for term in terms if not growth(term.monomial / top, facts))
    return Term(sp.Add(*heavy), top)
