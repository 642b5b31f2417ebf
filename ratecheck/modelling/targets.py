"""What an estimator aims at, and the rate that it is held to."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import sympy as sp

import theory
from ratecheck.modelling.numeric import Vectorised, expression_in, formula_text, function_of

_HUGE_N = 1e60  # where the slowest term of a rate is the largest


@dataclass(frozen=True)
class Target:
    """`name` is "functional", "sigma^2", "m(x0)", "L2" or "sup"; `text` is as the user typed it."""

    name: str
    text: str

    @staticmethod
    def read(text: str) -> "Target":
        target = theory.read_target(text)
        return _target(target.name, target.text)

    @property
    def is_curve(self) -> bool:
        return self.name in ("L2", "sup")

    @property
    def is_global(self) -> bool:
        return self.name in ("functional", "sigma^2")

    @property
    def is_threshold(self) -> bool:
        """Whether g jumps, as in P(m > t)."""
        return self.name == "functional" and _derive(self.text, 1, 1, 1).kind == "indicator"

    @cached_property
    def g(self) -> Vectorised:
        """The function whose mean is a functional's value."""
        return function_of("m", theory.read_target(self.text).g)

    def derive(self, model: Any) -> Any:
        """Return theory's result for this target at the model's d, s and margin."""
        return _derive(self.text, model.d, model.s, model.margin)


_target = lru_cache(maxsize=256)(Target)


@lru_cache(maxsize=256)
def _derive(text: str, d: int, s: float, margin: float) -> Any:
    return theory.target_rate(text, d=d, s=s, margin=margin)


class Rate:
    """A claimed rate in n. A sum is held to its slowest term, which is all that it promises.

    Examples
    --------
    >>> rate = Rate("n^(-1/2) + n^(-1/d)", d=4)
    >>> rate.text, rate.at(16)
    ('n^(-1/4)', 0.5)
    """

    def __init__(self, formula: Any, **known: float) -> None:
        expression = expression_in("n", getattr(formula, "rate", formula), **known)
        self.text, self.at_each = _slowest_term(expression)

    def at(self, n: float) -> float:
        value = float(self.at_each(float(n)))
        if not 0 < value < math.inf:
            raise ValueError(
                f"the rate {self.text} must be positive, but is {value:g} at n = {n:g}"
            )
        return value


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
