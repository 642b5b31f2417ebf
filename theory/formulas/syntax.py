"""Build a sympy expression from the nodes of a syntax tree that are on an allow-list.

Each step is checked against the limits before the next, so that `9^9^9^9` is refused at once.
"""

import ast
import decimal
from collections.abc import Callable

import sympy as sp
from sympy.logic.boolalg import Boolean

from ..errors import FormulaError
from .powers import power
from .symbols import POSITIVE_NAMES, symbol

MAX_NESTING = 32
MAX_EXPONENT = 1000
MAX_DIGITS = 1000
# sympy expands a gamma function of integer order term by term.
MAX_ORDER = 50

_CONSTANTS = {"pi": sp.pi, "e": sp.E, "E": sp.E}
_COMPARISONS = {
    ast.Lt: sp.Lt,
    ast.LtE: sp.Le,
    ast.Gt: sp.Gt,
    ast.GtE: sp.Ge,
    ast.Eq: sp.Eq,
    ast.NotEq: sp.Ne,
}
_SYMPY_NAMES = "exp sin cos tan sinh cosh tanh asin acos atan erf erfc sign floor ceiling Abs"
# Each function with the numbers of arguments that it takes.
_FUNCTIONS: dict[str, tuple[Callable[..., sp.Expr], range]] = {
    **{name.lower(): (getattr(sp, name), range(1, 2)) for name in _SYMPY_NAMES.split()},
    "log": (sp.log, range(1, 3)),
    "log2": (lambda x: sp.log(x, 2), range(1, 2)),
    "log10": (lambda x: sp.log(x, 10), range(1, 2)),
    "log1p": (lambda x: sp.log(1 + x), range(1, 2)),
    "sqrt": (lambda x: power(x, sp.S.Half), range(1, 2)),
    "min": (sp.Min, range(2, 21)),
    "max": (sp.Max, range(2, 21)),
    "heaviside": (sp.Heaviside, range(1, 3)),
    "gamma": (sp.gamma, range(1, 2)),
    "uppergamma": (sp.uppergamma, range(2, 3)),
    "expint": (sp.expint, range(2, 3)),
    "indicator": (lambda x: x, range(1, 2)),
}
_SLOW_TO_EVALUATE = {"abs", "sign", "sin", "cos", "min", "max"}
_ALIASES = {
    "ln": "log",
    "arcsin": "asin",
    "arccos": "acos",
    "arctan": "atan",
    "ceil": "ceiling",
    "sgn": "sign",
    "minimum": "min",
    "maximum": "max",
    "i": "indicator",
    "1": "indicator",
}


def indicator(expression: sp.Basic) -> sp.Expr:
    """Return a condition as 1 where it holds and 0 elsewhere, and a quantity unchanged."""
    if isinstance(expression, sp.Expr):
        return expression
    return sp.Piecewise((1, expression), (0, True))


def quote(formula: object) -> str:
    text = str(formula)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def exact_number(text: str) -> sp.Rational:
    if "/" in text:  # a Fraction
        numerator, denominator = text.split("/")
        return exact_number(numerator) / exact_number(denominator)
    try:
        value = decimal.Decimal(text)
    except decimal.InvalidOperation:
        value = decimal.Decimal("nan")
    if not value.is_finite() or abs(value.adjusted()) > MAX_DIGITS or len(text) > MAX_DIGITS:
        raise FormulaError(f"{quote(text)} is not a real number of at most {MAX_DIGITS} digits")
    return sp.Rational(*value.as_integer_ratio())


class Builder:
    """Builds a sympy expression from the syntax tree of `source`."""

    def __init__(self, source: str) -> None:
        self.source = source

    def build(self, node: ast.expr, depth: int) -> sp.Basic:
        if depth > MAX_NESTING:
            raise FormulaError(f"it nests more than {MAX_NESTING} deep")
        depth += 1
        match node:
            case ast.Constant(value=bool(truth)):
                return sp.true if truth else sp.false
            case ast.Constant(value=int() | float()):
                return exact_number(self.source[node.col_offset : node.end_col_offset])
            case ast.Name(id=name):
                if name in ("inf", "oo", "nan"):
                    raise FormulaError(f"{name} is not a finite number")
                if name.lower() in _FUNCTIONS and name.lower() != "gamma":
                    raise FormulaError(f"{name} is a function; write {name}(...)")
                return _CONSTANTS.get(name) or symbol("lambda" if name == "lambda_" else name)
            case ast.UnaryOp(op=ast.UAdd()):
                return self.value(node.operand, depth)
            case ast.UnaryOp(op=ast.USub()):
                return -self.value(node.operand, depth)
            case ast.UnaryOp(op=ast.Not()):
                return sp.Not(self.condition(node.operand, depth))
            case ast.BinOp(op=ast.Add() | ast.Sub()):
                return _bounded(sp.Add(*self.chain(node, ast.Add, ast.Sub, depth)))
            case ast.BinOp(op=ast.Mult() | ast.Div()):
                return _bounded(sp.Mul(*self.chain(node, ast.Mult, ast.Div, depth)))
            case ast.BinOp(op=ast.Pow()):
                base, exponent = self.value(node.left, depth), self.value(node.right, depth)
                return _bounded(power(base, _small_exponent(exponent)))
            case ast.BoolOp(op=op, values=values):
                join = sp.And if isinstance(op, ast.And) else sp.Or
                return join(*(self.condition(value, depth) for value in values))
            case ast.Compare(ops=ops):
                sides = [self.value(side, depth) for side in (node.left, *node.comparators)]
                if any(side.has(sp.Piecewise) for side in sides):
                    raise FormulaError("a comparison cannot contain another; join them with `and`")
                links = zip(ops, sides, sides[1:], strict=False)
                return sp.And(*(_COMPARISONS[type(op)](a, b) for op, a, b in links))
            case ast.IfExp(test=test, body=body, orelse=otherwise):
                return self.piecewise([(body, test), (otherwise, ast.Constant(True))], depth)
            case ast.Call(func=ast.Name(id=name) | ast.Constant(value=1 as name), keywords=[]):
                return self.call(str(name), node.args, depth)
            case ast.Call():
                raise FormulaError("a bracket follows a value; write a product as 2*(h + 1)")
            case ast.Tuple():
                raise FormulaError("it has a stray comma or empty brackets; write decimals as 0.5")
        raise FormulaError("it holds something other than arithmetic, functions and comparisons")

    def value(self, node: ast.expr, depth: int) -> sp.Expr:
        return indicator(self.build(node, depth))

    def condition(self, node: ast.expr, depth: int) -> Boolean:
        condition = self.build(node, depth)
        if isinstance(condition, sp.Expr):
            raise FormulaError(f"{condition} stands where a comparison such as m > 0 is needed")
        return condition

    def chain(self, node: ast.expr, forward: type, inverse: type, depth: int) -> list[sp.Expr]:
        """Return the operands of a sum or product, so that its length does not count as depth."""
        operands = []
        while isinstance(node, ast.BinOp) and isinstance(node.op, forward | inverse):
            operand = self.value(node.right, depth)
            if isinstance(node.op, inverse):
                operand = -operand if inverse is ast.Sub else _bounded(1 / operand)
            operands.append(operand)
            node = node.left
        return [self.value(node, depth), *reversed(operands)]

    def piecewise(self, pieces: list[tuple[ast.expr, ast.expr]], depth: int) -> sp.Expr:
        pairs = [(self.value(value, depth), self.condition(when, depth)) for value, when in pieces]
        return _bounded(sp.Piecewise(*pairs))

    def call(self, name: str, nodes: list[ast.expr], depth: int) -> sp.Expr:
        key = _ALIASES.get(name.lower(), name.lower())
        if key == "piecewise":
            pairs = [x.elts for x in nodes if isinstance(x, ast.Tuple) and len(x.elts) == 2]
            if not pairs or len(pairs) < len(nodes):
                raise FormulaError("write it as Piecewise((value, condition), ..., (value, True))")
            return self.piecewise([(value, when) for value, when in pairs], depth)
        if name == "gamma":
            raise FormulaError("gamma is a symbol; write gamma*(...), or Gamma(...) for Euler's")
        if key not in _FUNCTIONS:
            raise FormulaError(
                f"{name} is not a known function; write a product as {name}*(...), "
                f"or use one of {', '.join(sorted(_FUNCTIONS))}, Piecewise"
            )
        function, counts = _FUNCTIONS[key]
        if len(nodes) not in counts:
            wanted = counts[0] if len(counts) == 1 else f"{counts[0]} to {counts[-1]}"
            raise FormulaError(f"{name} was given {len(nodes)} arguments and takes {wanted}")
        if key == "indicator":
            return indicator(self.condition(nodes[0], depth))
        arguments = [self.value(node, depth) for node in nodes]
        first = arguments[0]
        if key in ("exp", "sinh", "cosh"):
            _small_exponent(first)
        if key in ("gamma", "uppergamma", "expint") and first.is_number and abs(first) > MAX_ORDER:
            raise FormulaError(f"the order of {name} is limited to {MAX_ORDER}")
        if key in _SLOW_TO_EVALUATE and any(map(_is_shifted_variable, arguments)):
            return function(*arguments, evaluate=False)
        return _bounded(function(*arguments))


def _is_shifted_variable(argument: sp.Expr) -> bool:
    """Is it like 2*x - 1, of which sympy would spend milliseconds finding nothing to simplify?"""
    shift, rest = argument.as_coeff_Add()
    slope, factors = rest.as_coeff_mul()
    is_signed = any(x.is_Symbol and x.name not in POSITIVE_NAMES for x in factors)
    return is_signed and shift.p != 0 and slope.p > 0


def _small_exponent(exponent: sp.Expr) -> sp.Expr:
    constant = exponent if exponent.is_number else exponent.as_coeff_Add()[0]
    if abs(constant) > MAX_EXPONENT:
        size = sp.N(constant, 3)
        raise FormulaError(f"it has an exponent of {size}, and the limit is {MAX_EXPONENT}")
    return exponent


def _bounded(expression: sp.Expr) -> sp.Expr:
    """Return the result of one step, provided that the next step can safely use it."""
    for factor in sp.Mul.make_args(expression):
        if factor.is_Piecewise and factor.has(sp.zoo, sp.nan):
            raise FormulaError("it divides by zero in one of its pieces")
        if factor.is_Rational:
            too_long = max(abs(factor.p), factor.q).bit_length() > 3.33 * MAX_DIGITS
        elif factor.is_number:
            value = factor.evalf(5)
            if not (value.is_real and value.is_finite):
                raise FormulaError("it divides by zero, or takes a value that is not real")
            too_long = value != 0 and abs(sp.log(abs(value))) > 2.31 * MAX_DIGITS
        else:
            too_long = False
        if too_long:
            raise FormulaError(f"it makes a number of more than {MAX_DIGITS} digits")
        if factor.is_Pow:
            _small_exponent(factor.exp)
    return expression
