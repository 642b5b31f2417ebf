"""Write a formula as people type it, or as LaTeX."""

from collections import defaultdict

import sympy as sp
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from .parsing import Formula, parse

SHOWN_DIGITS = 12


class _Printer(StrPrinter):
    def _print_Relational(self, relation: sp.Rel) -> str:
        operator = "=" if relation.rel_op == "==" else relation.rel_op
        return f"{self._print(relation.lhs)} {operator} {self._print(relation.rhs)}"

    def _print_And(self, conjunction: sp.And) -> str:
        return self.stringify(sp.ordered(conjunction.args), " and ", PRECEDENCE["And"])


def show(expression: Formula, *, latex: bool = False) -> str:
    """Return a formula as people type it, or as LaTeX.

    Parameters
    ----------
    expression : str, number or sympy expression
        The formula.
    latex : bool
        Whether to write LaTeX.

    Returns
    -------
    str
        The text.

    Examples
    --------
    >>> show("n**(-2/5)")
    'n^(-2/5)'
    """
    if not isinstance(expression, sp.Basic | sp.MatrixBase):
        expression = parse(expression)
    decimals = {x: sp.Float(x, SHOWN_DIGITS) for x in expression.atoms(sp.Float)}
    expression = expression.xreplace(decimals).replace(lambda x: x.is_Mul, _gather_powers)
    return sp.latex(expression) if latex else _Printer().doprint(expression).replace("**", "^")


def _gather_powers(product: sp.Mul) -> sp.Expr:
    """Write a^(2/q)·b^(-1/q) as (a^2/b)^(1/q)."""
    others, groups = [], defaultdict(list)
    for factor in product.args:
        if factor.is_Pow and factor.exp.free_symbols:
            multiple, unit = factor.exp.as_coeff_Mul()
            groups[unit].append((factor.base, multiple))
        else:
            others.append(factor)
    if all(len(powers) == 1 for powers in groups.values()):
        return product
    for unit, powers in groups.items():
        common = sp.gcd_list([multiple for _, multiple in powers])
        common *= -1 if all(multiple < 0 for _, multiple in powers) else 1
        base = sp.Mul(*(base ** (multiple / common) for base, multiple in powers))
        others.append(sp.Pow(base, common * unit, evaluate=False))
    return sp.Mul(*others)
