"""Read an error bound, and balance it in every case."""

from collections.abc import Sequence

import sympy as sp

from ..algebra.assumptions import Assumptions, declared_signs, facts_from, read_assumptions
from ..algebra.cases import Cases
from ..algebra.facts import Facts
from ..errors import CannotDerive, FormulaError
from ..formulas.arguments import parse_argument, parse_value
from ..formulas.parsing import Formula
from ..formulas.printing import show
from ..formulas.symbols import n
from ..working import Step, steps_by_case
from .crossings import Search
from .optimum import Balance


def balance(bound: Formula, *, over: str | sp.Symbol, assume: Assumptions = None) -> Balance:
    """Minimise a sum of positive terms in n and the tuning parameter `over`, as n grows.

    Parameters
    ----------
    bound : str
        A formula in n and the tuning parameter.
    over : str
        The name of that parameter.
    assume : str or list of str, optional
        Comparisons that the other symbols satisfy, such as "s > 1".

    Returns
    -------
    Balance
        The order of the best parameter and of the bound there, with the working.

    Raises
    ------
    CannotDerive
        If no optimum can be justified.

    Examples
    --------
    >>> best = balance("k^(-1/2) + (k/n)^(s/d)", over="k")
    >>> best.optimum, best.exponent
    (n**(2*s/(d + 2*s)), -s/(d + 2*s))
    """
    formula, name = parse_value(bound, "the bound"), parse_argument(over, "over")
    if not name.is_Symbol or name == n:
        raise FormulaError(f"`over` names the tuning parameter, such as h or k, got {over!r}")
    for variable in (name, n):
        if not formula.has(variable):
            raise CannotDerive(f"the bound {show(formula)} does not depend on {variable}")
    tuning = sp.Symbol(name.name, positive=True)
    formula = formula.xreplace({name: tuning})
    scales = [term.as_independent(n, tuning, as_Add=False)[0] for term in sp.Add.make_args(formula)]
    declared = [relation for relation in declared_signs(bound) if not relation.has(name)]
    facts, assumed = facts_from(read_assumptions(assume, (n, name)) + declared, scales)
    return minimise(formula, tuning, facts, assumed, keep_constants=True)


def minimise(
    formula: sp.Expr,
    tuning: sp.Symbol,
    facts: Facts,
    assumed: Sequence[sp.Basic] = (),
    keep_constants: bool = False,
) -> Balance:
    """Balance a parsed bound. The constants of its minimum mean nothing if it is only an order."""
    cases = Cases(
        lambda facts: Search(facts.apply(formula), tuning, facts, keep_constants).solve(), facts
    )
    steps = [Step("Minimise {} over {} as n grows.", formula, tuning)]
    steps += steps_by_case(assumed, cases.merged(lambda case: (case.optimum, case.rate)))
    fields = ("rate", "exponent", "optimum", "minimiser", "minimum")
    found = {field: cases.piecewise(field) for field in fields}
    return Balance(**found, steps=tuple(steps), _assumed=tuple(assumed))
