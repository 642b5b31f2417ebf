"""The result of balancing a bound."""

from dataclasses import dataclass

import sympy as sp

from theory.errors import FormulaError
from theory.formulas.arguments import parse_value
from theory.formulas.parsing import Formula
from theory.formulas.printing import show
from theory.working import Derivation


@dataclass(frozen=True, kw_only=True)
class Balance(Derivation):
    """The order of the best tuning parameter, `optimum`, and of the bound there, `rate`.

    Where just two terms decide them, `minimiser` and `minimum` are the same quantities with
    their constants. Otherwise those are None.
    """

    optimum: sp.Expr
    minimiser: sp.Expr | None
    minimum: sp.Expr | None

    def optimum_at(self, n: Formula, **values: Formula) -> float:
        """Return `optimum` as a number, to tune an estimator with. Name any symbols' values."""
        known = {name: parse_value(value, name) for name, value in (values | {"n": n}).items()}
        if missing := sorted({x.name for x in self.optimum.free_symbols}.difference(known)):
            raise FormulaError(
                f"the optimum needs a number for every symbol, such as {missing[0]}=1"
            )
        value = self.optimum.subs({x: known[x.name] for x in self.optimum.free_symbols}).evalf()
        if not (value.is_Number and value.is_positive):
            given = ", ".join(f"{name}={number}" for name, number in known.items())
            raise FormulaError(f"the optimum {show(self.optimum)} has no positive value at {given}")
        return float(value)
