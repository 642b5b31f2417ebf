"""Cut the real line into the intervals on which g is one real, smooth formula.

Working from the innermost function outwards, a piece is cut wherever g could change branch or be
singular. Between the cuts, one point tells which branch applies and whether g is real.
"""

import functools
import itertools
from typing import NamedTuple

import sympy as sp

from ..algebra.expansion import BRANCHING
from ..algebra.facts import Facts
from ..algebra.polynomials import degree_bound, variables
from ..errors import CannotDerive
from ..formulas.printing import show
from ..formulas.symbols import m
from ..formulas.syntax import quote

MAX_PIECES = 64
# Exact roots of a polynomial of higher degree are slow to compare and to expand around.
MAX_DEGREE_OF_A_CUT = 6
# So are those of a cubic or higher whose coefficients, made whole, have more digits.
MAX_DIGITS_OF_A_CUT = 30

_ENTIRE = (sp.exp, sp.sin, sp.cos, sp.sinh, sp.cosh, sp.tanh, sp.atan, sp.erf, sp.erfc)


class Piece(NamedTuple):
    low: sp.Expr
    high: sp.Expr
    formula: sp.Expr

    @property
    def inside(self) -> sp.Expr:
        if self.low is -sp.oo:
            return sp.S.Zero if self.high is sp.oo else self.high - 1
        return self.low + 1 if self.high is sp.oo else (self.low + self.high) / 2


def smooth_pieces(g: sp.Expr) -> list[Piece]:
    """Return, from left to right, the open intervals on which g is one real, smooth formula."""
    done: list[Piece] = []
    pending = [Piece(-sp.oo, sp.oo, g)]
    while pending:
        if len(done) + len(pending) > MAX_PIECES:
            raise CannotDerive(f"it has more than {MAX_PIECES} pieces")
        piece = pending.pop()
        pieces = _refine(piece, piece.formula)
        if pieces is None:
            done.append(piece)
        else:
            pending += reversed(pieces)
    return done


def _refine(piece: Piece, node: sp.Basic) -> list[Piece] | None:
    """Cut, simplify or drop a piece at the innermost node that needs it; None if none does."""
    if node.is_Atom or not node.has(m):
        return None
    is_piecewise = isinstance(node, sp.Piecewise)
    relations = list(sp.ordered(node.args[0].cond.atoms(sp.Rel))) if is_piecewise else []
    for part in [x.lhs - x.rhs for x in relations] if is_piecewise else node.args:
        if (pieces := _refine(piece, part)) is not None:
            return pieces
    if node.is_Add or node.is_Mul or isinstance(node, _ENTIRE):
        return None
    if node.is_Pow and node.exp.is_Integer and node.exp > 0:
        return None

    if is_piecewise:
        switches = [relation.lhs - relation.rhs for relation in relations]
    elif isinstance(node, sp.Min | sp.Max):
        switches = [a - b for a, b in itertools.combinations(node.args, 2)]
    elif isinstance(node, sp.asin | sp.acos):
        switches = [1 - node.args[0], 1 + node.args[0]]
    elif isinstance(node, sp.tan):  # only its principal branch is kept
        switches = [sp.pi / 2 - node.args[0], sp.pi / 2 + node.args[0]]
    elif node.is_Pow or isinstance(node, (sp.log, *BRANCHING)):
        switches = [node.args[0]]
    elif isinstance(node, sp.floor | sp.ceiling):
        raise CannotDerive("it jumps infinitely often; write the jumps that matter as comparisons")
    else:
        raise CannotDerive(f"nothing is known about the smoothness of {node.func}")
    roots = {root for switch in switches for root in _roots(switch)}
    cuts = sorted(root for root in roots if _is_within(root, piece))
    if cuts:
        ends = itertools.pairwise([piece.low, *cuts, piece.high])
        return [Piece(low, high, piece.formula) for low, high in ends]

    here = {m: piece.inside}
    if isinstance(node, BRANCHING):
        formula = piece.formula.xreplace({node: _branch(node, here)})
        return [] if formula.has(sp.nan, sp.zoo) else [piece._replace(formula=formula)]
    signs = {Facts().sign(switch.xreplace(here)) for switch in switches}
    return None if signs == {1} or (node.is_Pow and node.exp.is_Integer) else []


def _is_within(point: sp.Expr, piece: Piece) -> bool:
    return (
        point not in (piece.low, piece.high)
        and bool(piece.low < point)
        and bool(point < piece.high)
    )


def _branch(node: sp.Expr, here: dict) -> sp.Expr:
    if isinstance(node, sp.Piecewise):
        value, condition = node.args[0]
        if condition.xreplace(here):
            return value
        return sp.Piecewise(*node.args[1:]) if node.args[1:] else sp.nan
    if isinstance(node, sp.Min | sp.Max):
        pick = max if isinstance(node, sp.Max) else min
        return pick(node.args, key=lambda argument: argument.xreplace(here))
    sign = Facts().sign(node.args[0].xreplace(here))
    return sign * node.args[0] if isinstance(node, sp.Abs) else node.func(sign, *node.args[1:])


@functools.lru_cache(maxsize=1024)
def _roots(formula: sp.Expr) -> tuple[sp.Expr, ...]:
    """Return points that include every real zero, by peeling off one function at a time."""
    if not formula.has(m) or formula.is_positive or formula.is_negative:
        return ()
    if formula.is_Mul:
        return tuple(root for factor in formula.args for root in _roots(factor))
    if formula.is_Pow:
        return _roots(formula.base)
    unknowns = [unknown for unknown in variables(formula) if unknown.has(m)]
    if len(unknowns) != 1 or degree_bound(formula) > MAX_DEGREE_OF_A_CUT:
        raise CannotDerive(f"cannot find exactly where {show(formula)} changes sign")
    (inner,), y = unknowns, sp.Dummy(real=True)
    polynomial = sp.Poly(formula.xreplace({inner: y}).as_numer_denom()[0], y)
    if polynomial.degree() < 1:
        return ()
    if polynomial.domain in (sp.ZZ, sp.QQ):
        size = polynomial.primitive()[1].max_norm()
        if polynomial.degree() > 2 and size > 10**MAX_DIGITS_OF_A_CUT:
            raise CannotDerive(
                f"to find where {quote(show(formula))} changes sign, "
                f"round its constants to at most {MAX_DIGITS_OF_A_CUT} digits"
            )
        levels = polynomial.real_roots()
    elif polynomial.degree() <= 2:
        levels = [root for root in sp.roots(polynomial) if root.is_real is not False]
    else:
        raise CannotDerive(f"cannot find exactly where {show(formula)} changes sign")
    if inner == m:
        return tuple(levels)
    return tuple(root for level in levels for root in _preimages(inner, level))


def _preimages(function: sp.Expr, level: sp.Expr) -> tuple[sp.Expr, ...]:
    inverses = {sp.exp: sp.log, sp.log: sp.exp, sp.tanh: sp.atanh, sp.sinh: sp.asinh}
    inverses |= {sp.atan: sp.tan, sp.tan: sp.atan, sp.asin: sp.sin, sp.acos: sp.cos}
    argument = function.args[0]
    if function.is_Pow and not function.exp.has(m):
        values = [level ** (1 / function.exp)] if level >= 0 else []
    elif function.is_Pow and not argument.has(m):
        argument, values = function.exp, [sp.log(level) / sp.log(argument)]
    elif function.func in inverses:
        values = [inverses[function.func](level)]
    elif isinstance(function, sp.cosh):
        values = [sp.acosh(level), -sp.acosh(level)]
    elif isinstance(function, sp.sin | sp.cos) and abs(level) > 1:
        values = []
    elif isinstance(function, sp.sin | sp.cos):
        raise CannotDerive(f"{show(function)} equals {level} infinitely often")
    else:
        raise CannotDerive(f"cannot find exactly where {show(function)} equals {level}")
    real = [x for x in values if (x.evalf() if x.is_number else x).is_real is not False]
    return tuple(root for value in real for root in _roots(argument - value))
