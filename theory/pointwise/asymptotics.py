"""Solve the bandwidth equation asymptotically, under facts that settle every sign."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import sympy as sp

from ..algebra.assumptions import comparison
from ..algebra.calculus import invert
from ..algebra.constants import raised
from ..algebra.facts import Facts, outcome_of
from ..algebra.monomials import VANISHING, Term, X, growth, index
from ..algebra.polynomials import normal
from ..algebra.series import Algebra, Series, refine
from ..errors import CannotDerive
from ..formulas.printing import show
from ..formulas.symbols import h, n
from ..working import Derivation, Step
from .closed_forms import exact_bandwidth
from .designs import Design, Side, positive_near_zero, tidy, total


class Problem(NamedTuple):
    omega: sp.Expr
    design: Design
    sigma: sp.Expr
    assumptions: tuple[sp.Rel, ...]

    @property
    def formulas(self) -> tuple[sp.Expr, ...]:
        return self.omega, self.sigma, *self.design.formulas


@dataclass(frozen=True, kw_only=True)
class Findings(Derivation):
    """The answer in one case. `PointwiseRate` describes the attributes."""

    bandwidth: sp.Expr
    closed_form: sp.Expr | None
    mass: sp.Expr
    s: sp.Expr
    beta: sp.Expr
    slow_omega: sp.Expr | None
    slow_nu: sp.Expr | None
    rho: sp.Expr | None
    degree: sp.Expr | None
    hypothesis: sp.Basic
    theorem: str | None


def bias_equals_noise(omega: sp.Expr, sigma: sp.Expr, mass: sp.Expr) -> sp.Eq:
    root = sp.Pow(n * mass, -sp.S.Half, evaluate=False)
    return sp.Eq(omega, root if sigma == 1 else sp.Mul(sigma, root, evaluate=False), evaluate=False)


def solve_case(problem: Problem, facts: Facts) -> Findings:
    """Return the equivalents of the bandwidth and the rate, from the leading terms alone."""
    omega, sigma = facts.apply(problem.omega), facts.apply(problem.sigma)
    modulus = positive_near_zero(omega, "omega", facts)
    noise = positive_near_zero(sigma, "sigma", facts).coefficient
    if growth(modulus.monomial, facts) >= 0:
        raise CannotDerive(f"omega = {show(omega)} does not tend to 0 with h, as a modulus must")
    sides = problem.design.sides(facts)
    mass, exact_mass = total([x.leading_F for x in sides], facts), sp.Add(*(x.F for x in sides))
    density = total([side.leading_nu for side in sides], facts)
    s, beta = (normal(-index(term.monomial, facts)) for term in (modulus, density))
    bandwidth, rate = _equivalents(modulus, mass, noise, s, facts)
    exponent = index(rate.monomial, facts)

    def slow_part(term: Term, power: sp.Expr) -> sp.Expr | None:
        return None if power is sp.oo else term.times(Term(sp.S.One, X**power)).at(1 / h)

    rho = tidy(mass.times(density.inverse()), facts).at(1 / h) if beta is sp.oo else None
    theorem, hypothesis, verdict = _theorem(s, beta, facts)
    found = Findings(
        bandwidth=bandwidth.at(n),
        rate=rate.at(n),
        exponent=exponent,
        closed_form=exact_bandwidth(omega**2 * exact_mass / sigma**2, facts),
        mass=exact_mass,
        s=s,
        beta=beta,
        slow_omega=slow_part(modulus, s),
        slow_nu=slow_part(Term(density.coefficient / 2, density.monomial), beta),
        rho=rho,
        degree=None if s is sp.oo else sp.S.Zero if s == 0 else sp.ceiling(s) - 1,
        theorem=theorem,
        hypothesis=hypothesis,
        steps=(),
    )
    steps = [
        *_describe(modulus, sides, found),
        Step(
            "Bias equals noise at the smallest root of {}.",
            bias_equals_noise(omega, sigma, exact_mass),
        ),
        *_conclude(found),
        verdict,
    ]
    return replace(found, steps=tuple(steps))


def _equivalents(
    modulus: Term, mass: Term, sigma: sp.Expr, s: sp.Expr, facts: Facts
) -> tuple[Term, Term]:
    """Solve 1/(omega^2·mass) ~ n/sigma^2 for x = 1/h, and return the bandwidth and the rate."""
    signal = modulus.times(modulus).times(mass)
    target = Series({X: signal.coefficient / sigma**2}, (X * VANISHING,))

    def attempt(algebra: Algebra) -> tuple[Term, Term]:
        root = invert(signal.monomial**-1, target, algebra)
        if s is sp.oo:  # omega is too sensitive to h, so read the rate off the other side
            scale = sigma * raised(mass.coefficient, -sp.S.Half, facts)
            rate = root.leading(mass.monomial**-sp.S.Half).times(Term(scale, X**-sp.S.Half))
        else:
            rate = root.leading(modulus.monomial)
            rate = Term(rate.coefficient * modulus.coefficient, rate.monomial)
        return tidy(root.leading(X**-1), facts), tidy(rate, facts)

    found = outcome_of(refine, attempt, facts)
    if isinstance(found, CannotDerive):
        raise CannotDerive(
            f"the leading terms, omega ~ {show(modulus.at(1 / h))} and "
            f"F ~ {show(mass.at(1 / h) / 2)}, do not determine the bandwidth and the rate to "
            "within a factor that tends to 1; the theorems need omega to vary as a positive power"
        )
    return found


def _theorem(s: sp.Expr, beta: sp.Expr, facts: Facts) -> tuple[str | None, sp.Basic, Step]:
    """Return the theorem that makes this the minimax rate, its open hypothesis, and a sentence."""
    outside = "This is outside the hypotheses of Gaïffas' theorems, so it may not be minimax. "
    if s in (0, sp.oo):
        return None, sp.false, Step(outside + "They need a finite, positive index s.")
    name = "Theorem 2" if beta is sp.oo else "Theorem 1"
    applies = f"By {name} of Gaïffas (2005) this is the minimax rate"
    if beta not in (-1, sp.oo):
        return name, sp.true, Step(applies + ".")
    condition = comparison(s - 1, {-1, 0}) if not s.is_number else s <= 1
    if not facts.given(s - 1, {1}).are_consistent():
        return name, sp.true, Step(applies + ".")
    if not facts.given(s - 1, {-1, 0}).are_consistent():
        return None, sp.false, Step(outside + "For this design they need s at most 1, not {}.", s)
    return name, condition, Step(applies + ", provided that {}.", condition)


def _describe(modulus: Term, sides: list[Side], found: Findings) -> list[Step]:
    if found.s is sp.oo:
        steps = [Step("Near 0, {omega(h) ~} vanishes faster than any power.", modulus.at(1 / h))]
    else:
        sentence = "Near 0, omega has index {} and slowly varying part {}; the degree is {}."
        steps = [Step(sentence, found.s, found.slow_omega, found.degree)]
    if found.beta is sp.oo:
        steps.append(Step("The design is Gamma-varying, with {rho(h) ~}.", found.rho))
    else:
        sentence = "The design has index {} and slowly varying part {}."
        steps.append(Step(sentence, found.beta, found.slow_nu))
    masses = [side.leading_F.at(1 / h) for side in sides]
    if len(sides) == 2 and sides[0] != sides[1]:
        return [*steps, Step("Its mass is {F(h) ~} on the left and {} on the right.", *masses)]
    which = "each side" if len(sides) == 2 else "its only side"
    return [*steps, Step(f"Its mass on {which} is {{F(h) ~}}.", masses[0])]


def _conclude(found: Findings) -> list[Step]:
    exact, bandwidth = found.closed_form, found.bandwidth
    if isinstance(exact, sp.Piecewise):
        steps = [Step("If {} then, exactly, {h_n =}.", when, x) for x, when in exact.args]
    else:
        steps = [Step("Exactly, {h_n =}.", exact)] if exact is not None else []
    if exact != bandwidth:
        steps.append(Step("As n grows, {h_n ~}.", bandwidth))
    rate = Step("The rate is {omega(h_n) ~}, with exponent {}.", found.rate, found.exponent)
    return [*steps, rate]
