"""A claimed rate, as a formula in n."""

import math
from functools import lru_cache
from typing import Any

import sympy as sp

from ratecheck.problems.formulas import Vectorised, expression_in, formula_text, function_of
from ratecheck.siblings import theory

_HUGE_N = 1e60  # where the slowest term of a rate is the largest


class FormulaRate:
    """A claimed rate in n. A sum is held to its slowest term, which is all that it promises.

    Examples
    --------
    >>> rate = FormulaRate("n^(-1/2) + n^(-1/d)", d=4)
    >>> rate.text, rate.at(16)
    ('n^(-1/4)', 0.5)
    """

    def __init__(self, formula: Any, **known: float) -> None:
        expression = expression_in("n", getattr(formula, "rate", formula), **known)
        self.text, self.at_each = _slowest_term(expression)
        self._expression, self.full_text = expression, formula_text(expression)

    def at(self, n: float) -> float:
        return self._positive(self.at_each, n)

    def in_full(self, n: float) -> float:
        """Return the formula as it was written, with its constants and all its terms."""
        return self._positive(function_of("n", self._expression), n)

    def _positive(self, function: Vectorised, n: float) -> float:
        value = float(function(float(n)))
        if not 0 < value < math.inf:
            raise ValueError(
                f"the rate {self.text} must be positive, but is {value:g} at n = {n:g}"
            )
        return value


def no_default_rate(target: str | None, needed: str, model: object) -> ValueError:
    """Return the error for a model that breaks a hypothesis of the target's theorem."""
    return ValueError(
        f"the default rate of {target!r} needs {needed}, which is not so on {model}; "
        "give the rate yourself, as in rate='n^(-1/3)'"
    )


def rate_text(rate: Any) -> Any:
    """Return a rate from sympy, or a result of `theory.balance`, as it would be typed."""
    rate = getattr(rate, "rate", rate)
    return formula_text(rate) if isinstance(rate, sp.Basic) else rate


@lru_cache(maxsize=256)
def _slowest_term(rate: sp.Expr) -> tuple[str, Vectorised]:
    n = theory.symbol("n")
    if not isinstance(rate, sp.Expr) or not rate.has(n):
        raise ValueError(f"rate must be a formula in n, such as 'n^(-1/2)', got {rate}")
    terms = sp.Add.make_args(sp.expand_mul(rate))
    if len(terms) > 1:
        rate = max(terms, key=lambda term: abs(float(function_of("n", term)(_HUGE_N))))
    coefficient, rest = rate.as_coeff_Mul()
    rate = rest if coefficient > 0 else rate  # a constant factor makes no claim
    function = function_of("n", rate)
    large, huge = abs(function([_HUGE_N**0.5, _HUGE_N]))
    if huge > large or huge == math.inf:
        raise ValueError(
            f"rate is the size of the error, but {formula_text(rate)} grows with n; "
            f"did you mean {formula_text(1 / rate)}?"
        )
    base, exponent = rate.as_base_exp()
    return f"n^({exponent})" if base == n else formula_text(rate), function
