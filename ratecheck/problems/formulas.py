"""Formulas as vectorised functions.

The common operations are evaluated straight from the expression tree. Against `lambdify`
that saves milliseconds a model, and lets whole and half powers avoid numpy's slow `power`.
"""

import operator
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import reduce
from typing import Any

import numpy as np
import sympy as sp
from numpy.typing import ArrayLike

from ratecheck.arrays import Array
from ratecheck.siblings import theory

Evaluator = Callable[[Sequence[Array]], Any]

_ELEMENTWISE = {sp.Abs: np.abs} | {
    getattr(sp, name): getattr(np, name)
    for name in ("sign", "sin", "cos", "tanh", "exp", "log", "floor")
}
_FOLDED: dict[type, Any] = {
    sp.Add: np.add,
    sp.Mul: np.multiply,
    sp.Max: np.maximum,
    sp.Min: np.minimum,
    sp.And: np.logical_and,
    sp.Or: np.logical_or,
    sp.StrictGreaterThan: np.greater,
    sp.StrictLessThan: np.less,
    sp.GreaterThan: np.greater_equal,
    sp.LessThan: np.less_equal,
}
_LARGEST_UNROLLED_POWER = 8
_ROWS_A_CHUNK = 2**13


class Vectorised:
    """A formula that takes arrays and returns a float array of their shape. It pickles.

    `arguments` gives the position of each variable among the arrays.

    Examples
    --------
    >>> Vectorised(theory.parse("m^2 + 1"), {"m": 0})([1, 2])
    array([2., 5.])
    """

    def __init__(self, expression: sp.Expr, arguments: Mapping[str, int]) -> None:
        self.expression, self.arguments = expression, arguments
        self._evaluate = _evaluator(theory.as_number(expression), arguments)

    def __call__(self, *values: ArrayLike) -> Array:
        arrays = [np.asarray(value, dtype=float) for value in values]
        with np.errstate(all="ignore"):
            result = self._evaluate(arrays)
        if np.shape(result) != arrays[0].shape or self.expression.is_Symbol:
            return np.full(arrays[0].shape, result)
        return result

    def at_rows(self, X: Array) -> Array:
        """Return its value at each row of X, whose columns are its arguments."""
        values = np.empty(len(X))
        for rows in chunks(len(X)):
            values[rows] = self(*X[rows].T)
        return values

    def __reduce__(self) -> tuple[type, tuple[sp.Expr, Mapping[str, int]]]:
        return Vectorised, (self.expression, self.arguments)

    def __repr__(self) -> str:
        return str(self.expression)


def function_of(variable: str, formula: Any, **known: float) -> Vectorised:
    """Return a formula in one variable as a vectorised function."""
    return Vectorised(expression_in(variable, formula, **known), {variable: 0})


def expression_in(variable: str, formula: Any, **known: float) -> sp.Expr:
    """Parse a formula, and put in the values of the other symbols that it may use."""
    expression = theory.parse(formula, variables=[variable, *known])
    return expression.xreplace({theory.symbol(name): theory.parse(x) for name, x in known.items()})


def formula_text(expression: sp.Basic) -> str:
    """Return an expression as people type it."""
    return str(expression).replace("**", "^")


def chunks(rows: int) -> list[slice]:
    """Split rows into pieces whose temporary arrays stay in the cache and off the system's heap."""
    return [slice(start, start + _ROWS_A_CHUNK) for start in range(0, rows, _ROWS_A_CHUNK)]


def look_up(table: Array, position: Array) -> Array:
    """Interpolate linearly in `table` at fractional indices below its last."""
    index = position.astype(np.intp)
    below, rise = table.take(index), table[1:].take(index)
    rise -= below
    rise *= position - index
    rise += below
    return rise


def _evaluator(node: sp.Basic, arguments: Mapping[str, int]) -> Evaluator:
    if node.is_Symbol:
        return operator.itemgetter(arguments[node.name])
    if node.is_number:
        is_fraction = node.is_Rational and node.p.bit_length() < 1000  # rounds as Python's own do
        value = complex(node.p / node.q if is_fraction else node)
        constant = np.float64(np.nan if value.imag else value.real)
        return lambda _: constant
    if node.func in _FOLDED:
        combine, parts = _FOLDED[node.func], [_evaluator(part, arguments) for part in node.args]
        return lambda values: _fold(combine, (part(values) for part in parts))
    if node.func in _ELEMENTWISE:
        apply, inner = _ELEMENTWISE[node.func], _evaluator(node.args[0], arguments)
        return lambda values: apply(inner(values))
    if node.is_Pow:
        return _power(node, arguments)
    if node.is_Piecewise and len(node.args) == 2 and node.args[1].cond == sp.true:
        parts = [_evaluator(part, arguments) for part in (*node.args[0][::-1], node.args[1].expr)]
        return lambda values: np.where(*(part(values) for part in parts))
    symbols = list(node.free_symbols)
    general = sp.lambdify(symbols, node, ["scipy", "numpy"])
    return lambda values: general(*(values[arguments[symbol.name]] for symbol in symbols)) + 0.0


def _fold(combine: np.ufunc, operands: Iterator[Any]) -> Any:
    """Combine two or more operands, reusing the first array that this makes."""
    result = combine(next(operands), next(operands))
    for operand in operands:
        result = combine(result, operand, out=result if result.ndim else None)
    return result


def _power(node: sp.Pow, arguments: Mapping[str, int]) -> Evaluator:
    base, halves = _evaluator(node.base, arguments), 2 * node.exp
    if not (halves.is_Integer and 0 < halves <= 2 * _LARGEST_UNROLLED_POWER):
        exponent = _evaluator(node.exp, arguments)
        return lambda values: np.power(base(values), exponent(values))
    whole, half = divmod(int(halves), 2)

    def unrolled(values: Sequence[Array]) -> Any:
        factor = base(values)
        return reduce(operator.mul, [factor] * whole + ([np.sqrt(factor)] if half else []))

    return unrolled
