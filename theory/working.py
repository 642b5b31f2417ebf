"""The steps of a derivation, shown as text or as LaTeX."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import sympy as sp

from .errors import CannotDerive
from .formulas.printing import show

_RELATIONS = {"~": r"\sim", "=": "="}
_SLOT = re.compile(r"\{(?:([^{}]+) ([~=]))?\}")
_GREEK = re.compile(r"\b(?=(?:omega|nu|rho|beta)\b)")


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


def steps_by_case(
    assumed: Sequence[sp.Basic], outcomes: Iterable[tuple[sp.Basic, Any]]
) -> list[Step]:
    """Return what is assumed, and then each case's steps or the reason that it has none."""
    steps = [Step("Assume {}.", sp.And(*assumed))] if assumed else []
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
