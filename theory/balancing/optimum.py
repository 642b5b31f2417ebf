"""The result of balancing a bound."""

from dataclasses import dataclass, field, replace

import sympy as sp

from ..algebra.assumptions import read_values
from ..errors import FormulaError
from ..formulas.parsing import Formula
from ..formulas.printing import show
from ..working import Derivation


@dataclass(frozen=True, kw_only=True)
class Balance(Derivation):
    """The order of the best tuning parameter, `optimum`, and of the bound there, `rate`.

    Where just two terms decide them, `minimiser` and `minimum` are the same quantities with
    their constants. Otherwise those are None.
    """

    optimum: sp.Expr
    minimiser: sp.Expr | None
    minimum: sp.Expr | None
    _assumed: tuple[sp.Rel, ...] = field(default=(), repr=False, compare=False)

    def optimum_at(self, n: Formula, **values: Formula) -> float:
        """Return `optimum` as a number, to tune an estimator with. Name any symbols' values."""
        known = read_values(values | {"n": n}, self.optimum.free_symbols, self._assumed)
        value = self.optimum.subs(known).evalf()
        if not (value.is_Number and value.is_positive):
            given = ", ".join(f"{name}={number}" for name, number in sorted(known.items(), key=str))
            raise FormulaError(f"the optimum {show(self.optimum)} has no positive value at {given}")
        return float(value)


def with_values(best: Balance, values: dict[sp.Expr, sp.Expr]) -> Balance:
    """Return a balance of orders with its stand-in symbols replaced by what they stand for."""
    return replace(
        best,
        optimum=best.optimum.xreplace(values),
        rate=best.rate.xreplace(values),
        exponent=best.exponent.xreplace(values),
        steps=tuple(step.with_values(values) for step in best.steps),
    )
