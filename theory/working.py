"""The steps of a derivation, shown as text or as LaTeX."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import sympy as sp
from sympy.printing.precedence import PRECEDENCE
from sympy.printing.str import StrPrinter

from theory.errors import CannotDerive
from theory.formulas import Formula, parse

SHOWN_DIGITS = 12

_RELATIONS = {"~": r"\sim", "=": "="}
_SLOT = re.compile(r"\{(?:([^{}]+) ([~=]))?\}")
_GREEK = re.compile(r"\b(?=(?:omega|nu|rho|beta)\b)")


class _Printer(StrPrinter):
    def _print_Relational(self, relation: sp.Rel) -> str:
        operator = "=" if relation.rel_op == "==" else relation.rel_op
        return f"{self._print(relation.lhs)} {operator} {self._print(relation.rhs)}"

    def _print_And(self, conjunction: sp.And) -> str:
        return self.stringify(sp.ordered(conjunction.args), " and ", PRECEDENCE["And"])


def show(expression: Formula, *, latex: bool = False) -> str:
    """Return a formula as people type it, or as LaTeX.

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


class Step:
    """A sentence with a slot for each formula: `{}`, or `{h_n ~}` to give it a left-hand side."""

    def __init__(self, sentence: str, *formulas: sp.Basic, indent: int = 0) -> None:
        self.sentence, self.formulas, self.indent = sentence, formulas, indent

    def with_values(self, values: dict[sp.Expr, sp.Expr]) -> "Step":
        return Step(self.sentence, *(x.xreplace(values) for x in self.formulas), indent=self.indent)

    def render(self, latex: bool) -> str:
        formulas = iter(self.formulas)

        def fill(slot: re.Match[str]) -> str:
            name, relation = slot.groups()
            formula = show(next(formulas), latex=latex)
            if not latex:
                return f"{name} {relation} {formula}" if name else formula
            left = _GREEK.sub(r"\\", f"{name} {_RELATIONS[relation]} ") if name else ""
            return rf"}}{left}{formula}\text{{"

        line = _SLOT.sub(fill, self.sentence)
        if latex:
            return r"\quad " * self.indent + rf"\text{{{line}}}".replace(r"\text{}", "")
        return "  " * self.indent + line


def steps_by_case(outcomes: Iterable[tuple[sp.Basic, Any]]) -> list[Step]:
    """Return the steps of each case under its condition, or the reason that it has none."""
    steps = []
    for condition, outcome in outcomes:
        if isinstance(outcome, CannotDerive):
            steps.append(Step("If {}, there is no answer: {}.", condition, _Words(str(outcome))))
        elif condition is sp.true:
            steps += outcome.steps
        else:
            steps.append(Step("If {}:", condition))
            steps += [Step(x.sentence, *x.formulas, indent=1) for x in outcome.steps]
    return steps


class _Words(sp.Symbol):
    """Plain words in the place of a formula."""

    def _latex(self, printer: object) -> str:
        escaped = re.sub(r"([#$%&_{}])", r"\\\1", self.name.replace("\\", "").replace("^", "**"))
        return rf"\text{{{escaped}}}"


@dataclass(frozen=True, kw_only=True)
class Derivation:
    """A rate, the signed power of n in it, and the steps that led there."""

    rate: sp.Expr
    exponent: sp.Expr
    steps: tuple[Step, ...] = field(repr=False, compare=False)

    def explain(self, *, latex: bool = False) -> str:
        """Return the derivation step by step, as text or as a LaTeX `aligned` environment."""
        lines = [step.render(latex) for step in self.steps]
        if latex:
            return "\\begin{aligned}\n&" + " \\\\\n&".join(lines) + "\n\\end{aligned}"
        return "\n".join(lines)

    def _repr_latex_(self) -> str:
        return f"$${self.explain(latex=True)}$$"
