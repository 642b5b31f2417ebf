"""Read a modulus and a design, and solve their bandwidth equation in every case."""

import functools
from dataclasses import dataclass, field, fields

import sympy as sp

from ..algebra.assumptions import Assumptions, declared_signs, facts_from, read_assumptions
from ..algebra.cases import Cases
from ..errors import FormulaError
from ..formulas.arguments import parse_value
from ..formulas.parsing import Formula
from ..formulas.printing import show
from ..formulas.symbols import h, n
from ..numerics.arithmetic import Number
from ..numerics.precision import precision
from ..working import Step, steps_by_case
from .asymptotics import Findings, Problem, bias_equals_noise, solve_case
from .designs import Design, Sides, read_in_h
from .finite_n import numeric_equation, sample_size


@dataclass(frozen=True, kw_only=True)
class PointwiseRate(Findings):
    """The solution of the bandwidth `equation`.

    Attributes
    ----------
    bandwidth, rate
        Asymptotic equivalents of h_n and omega(h_n), with their constants.
    closed_form
        h_n exactly, as a power or by Lambert's W; None if neither applies.
    mass
        F(h) summed over both sides of x0.
    s, beta
        The indices of regular variation of omega and nu; beta is oo for a Γ-varying design.
    slow_omega, slow_nu, rho
        Equivalents of omega(h)/h^s and nu(h)/h^beta, and the auxiliary function of a Γ-varying
        design; None where they do not apply. For unequal sides, nu is their mean.
    degree
        The degree of the local polynomial: the largest integer strictly below s.
    theorem, hypothesis
        "Theorem 1" or "Theorem 2" of the paper, or None outside their hypotheses; and what the
        symbols must still satisfy for it to apply.
    """

    equation: sp.Eq
    _problem: Problem = field(repr=False)

    @precision()
    def bandwidth_at(self, n: Formula, **values: Formula) -> Number:
        """Return the smallest root at this n, to at least 12 digits. Name any symbols' values."""
        return numeric_equation(self._problem, values).solve(sample_size(n))[0]

    @precision()
    def rate_at(self, n: Formula, **values: Formula) -> Number:
        """Return omega at the smallest root at this n."""
        return numeric_equation(self._problem, values).solve(sample_size(n))[1]


def pointwise_rate(
    omega: Formula,
    *,
    nu: Sides | None = None,
    F: Sides | None = None,
    sigma: Formula = 1,
    assume: Assumptions = None,
) -> PointwiseRate:
    """Solve the bandwidth equation for a modulus and a design, each a formula in h.

    Parameters
    ----------
    omega : str
        The modulus of continuity at x0.
    nu, F : str or pair
        The design, as its density at distance h from x0 or as the integral of that; give one. A
        pair gives the left and the right of x0, with 0 for a side without mass.
    sigma : number or formula
        The standard deviation of the noise.
    assume : str or list of str, optional
        Comparisons that the symbols satisfy, such as "beta > -1".

    Returns
    -------
    PointwiseRate
        The bandwidth and the minimax rate, with the working.

    References
    ----------
    S. Gaïffas (2005). Convergence rates for pointwise curve estimation with a degenerate design.
    Mathematical Methods of Statistics 14(1).

    Examples
    --------
    >>> found = pointwise_rate("r*h^s", nu="h^beta", assume="beta > -1")
    >>> found.exponent
    -s/(beta + 2*s + 1)
    >>> round(float(found.bandwidth_at(1000, r=1, s=1, beta=0)), 13)
    0.0793700525984
    """
    modulus, noise = read_in_h(omega, "omega"), parse_value(sigma, "sigma")
    if not modulus.has(h):
        raise FormulaError(f"omega must be a formula in h that vanishes at 0, got {show(modulus)}")
    if noise.has(h, n) or noise.is_positive is False:
        raise FormulaError(f"sigma must be a positive constant, got {show(noise)}")
    sides = [x for side in (nu, F) for x in (side if isinstance(side, tuple | list) else [side])]
    assumptions = (*read_assumptions(assume, (h, n)), *declared_signs(omega, sigma, *sides))
    return _derive(Problem(modulus, Design.read(nu, F), noise, assumptions))


@functools.lru_cache(maxsize=256)
def _derive(problem: Problem) -> PointwiseRate:
    omega, design, sigma, assumptions = problem
    scales = [x.as_independent(h, as_Add=False)[0] for x in problem.formulas if x != 0]
    facts, assumed = facts_from(assumptions, scales)
    cases = Cases(functools.partial(solve_case, problem), facts)

    left, right = design.formulas
    given = f"Given {{omega(h) =}} and {{{design.role}(h) =}}"
    if left == right:
        steps = [Step(given + ".", omega, left)]
    else:
        steps = [Step(given + " on the left, {} on the right.", omega, left, right)]
    outcomes = cases.merged(lambda case: (case.bandwidth, case.rate, case.theorem))
    steps += steps_by_case(assumed, outcomes)
    theorems = {getattr(outcome, "theorem", None) for _, outcome in outcomes} - {None}
    names = [x.name for x in fields(Findings) if x.name not in ("steps", "theorem", "hypothesis")]
    found = {name: cases.piecewise(name) for name in names}
    covered = cases.merged(lambda case: (case.hypothesis,))
    return PointwiseRate(
        **found,
        equation=bias_equals_noise(omega, sigma, found["mass"]),
        theorem=" or ".join(sorted(map(str, theorems))) or None,
        hypothesis=sp.Or(*(when & getattr(x, "hypothesis", sp.false) for when, x in covered)),
        steps=tuple(steps),
        _problem=problem,
    )
