"""The constants in Gaïffas' bounds on the risk of a local polynomial.

The risk is (E|error|^p)^(1/p), and each constant is its limit or bound in units of the rate
omega(h_n).
"""

import sympy as sp
from mpmath import mp
from mpmath.libmp import dps_to_prec

from .errors import CannotDerive, FormulaError
from .formulas.arguments import above, parse_argument, parse_number, whole_number
from .formulas.parsing import Formula, as_number
from .formulas.printing import show
from .formulas.symbols import symbol
from .numerics.precision import precision

DIGITS = 30
MAX_DEGREE = 20
MAX_MOMENT = 100
# The matrix is as ill-conditioned as Hilbert's, which at the highest degree costs 30 digits.
WORKING_DIGITS = 80
# A kernel that does not peak at 0 is searched on this many points, and then more finely.
PEAK_GRID = 200

KERNELS = {
    "rectangular": "1/2",
    "epanechnikov": "3/4 * (1 - u^2)",
    "triangular": "1 - u",
    "tricube": "70/81 * (1 - u^3)^3",
}

_u = symbol("u")


def limit_matrix(
    beta: Formula, degree: int, kernel: Formula = "rectangular", *, sides: int = 2
) -> sp.ImmutableMatrix:
    """Return the limit of the local polynomial's normal matrix, per point in the window.

    Parameters
    ----------
    beta : number or formula
        The index of the design: abs(U) has density (beta + 1) u^beta on (0, 1).
    degree : int
        That of the polynomial.
    kernel : str
        An even kernel K, by name or as a formula in u on [0, 1].
    sides : {1, 2}
        Whether U lies on one side of 0 or on both.

    Returns
    -------
    sympy.Matrix
        Entry (j, l) is E[U^(j+l) K(U)].

    References
    ----------
    S. Gaïffas (2005). Convergence rates for pointwise curve estimation with a degenerate design.
    Mathematical Methods of Statistics 14(1).

    Examples
    --------
    >>> limit_matrix(beta=0, degree=1)
    Matrix([
    [1/2,   0],
    [  0, 1/6]])
    """
    index, K = above(beta, "beta", -1), _kernel(kernel)
    if whole_number("degree", degree, 0) > MAX_DEGREE or sides not in (1, 2):
        raise FormulaError(
            f"degree is at most {MAX_DEGREE} and sides is 1 or 2, got {degree} and {sides}"
        )
    moments = [0 if j % 2 and sides == 2 else _moment(K, index, j) for j in range(2 * degree + 1)]
    return sp.ImmutableMatrix(degree + 1, degree + 1, lambda i, j: moments[i + j])


def smallest_eigenvalue(
    beta: Formula, degree: int, kernel: Formula = "rectangular", *, sides: int = 2
) -> sp.Expr:
    """Return the smallest eigenvalue of `limit_matrix`: exactly if that is diagonal.

    Parameters
    ----------
    beta, degree, kernel, sides
        As in `limit_matrix`.

    Returns
    -------
    sympy.Expr
        The eigenvalue.

    Examples
    --------
    >>> smallest_eigenvalue("beta", degree=1)
    (beta + 1)/(2*(beta + 3))
    """
    matrix = limit_matrix(beta, degree, kernel, sides=sides)
    if matrix.is_diagonal():
        return matrix[-1, -1]  # moments on [-1, 1] fall with their order
    if matrix.free_symbols:
        raise CannotDerive(f"at degree {degree} the eigenvalue needs a number for beta, got {beta}")
    with precision(dps_to_prec(WORKING_DIGITS)):
        values = mp.eigsy(mp.matrix(matrix.evalf(WORKING_DIGITS).tolist()), eigvals_only=True)
        return sp.Float(min(values), DIGITS)


def noise_moment(p: Formula) -> sp.Expr:
    """Return `m(p) = E(1 + |Z|)^p` for a standard normal Z: exactly if p is whole.

    Parameters
    ----------
    p : number
        The order of the moment.

    Returns
    -------
    sympy.Expr
        The moment.

    Examples
    --------
    >>> noise_moment(1)
    sqrt(2)/sqrt(pi) + 1
    """
    order = parse_number(above(p, "p", 0), "p")
    if order > MAX_MOMENT:
        raise FormulaError(f"p is at most {MAX_MOMENT}, got {p}")
    if order.is_Integer:
        absolute = [sp.sqrt(2**j / sp.pi) * sp.gamma(sp.S(j + 1) / 2) for j in range(order + 1)]
        return sp.Add(*(sp.binomial(order, j) * x for j, x in enumerate(absolute)))
    with precision(dps_to_prec(DIGITS + 10)):
        power = mp.mpf(order.evalf(DIGITS + 10))
        total = mp.quad(lambda z: 2 * (1 + z) ** power * mp.npdf(z), [0, 2, 6, 12, 24, 48])
        return sp.Float(total, DIGITS)


def upper_risk_constant(
    p: Formula, beta: Formula, degree: int, kernel: Formula = "rectangular", *, sides: int = 2
) -> sp.Expr:
    """Return m(p)^(1/p)·sqrt(degree + 1)·sup K / lambda, which the risk eventually stays below.

    It holds where the approximating polynomial passes through f(x0). It can be very loose.

    Parameters
    ----------
    p : number
        As in `lower_risk_constant`.
    beta, degree, kernel, sides
        As in `limit_matrix`.

    Returns
    -------
    sympy.Expr
        The bound, in units of omega(h_n).

    References
    ----------
    S. Gaïffas (2005). Convergence rates for pointwise curve estimation with a degenerate design.
    Mathematical Methods of Statistics 14(1).

    Examples
    --------
    >>> upper_risk_constant(1, beta=0, degree=0) == noise_moment(1)
    True
    """
    eigenvalue = smallest_eigenvalue(beta, degree, kernel, sides=sides)
    spread = noise_moment(p) ** (1 / above(p, "p", 0))
    return spread * sp.sqrt(degree + 1) * _peak(_kernel(kernel)) / eigenvalue


def lower_risk_constant(p: Formula) -> sp.Expr:
    """Return Φ(-1)^(1/p), below which no estimator's largest risk falls, at any n.

    Parameters
    ----------
    p : number or formula
        The risk is the p-th root of the p-th absolute moment of the error.

    Returns
    -------
    sympy.Expr
        The bound, in units of omega(h_n).

    Examples
    --------
    >>> round(float(lower_risk_constant(1)), 3)
    0.159
    """
    return (sp.erfc(1 / sp.sqrt(2)) / 2) ** (1 / above(p, "p", 0))


def exact_mse_constant(s: Formula, beta: Formula) -> sp.Expr:
    """Return the limit of MSE/omega(h_n)^2 for a window average of `f = r|x - x0|^s`.

    Parameters
    ----------
    s, beta : number or formula
        The smoothness, and the index of the design at x0.

    Returns
    -------
    sympy.Expr
        The limit.

    Examples
    --------
    >>> exact_mse_constant(s=1, beta=0)
    5/4
    """
    mass = above(beta, "beta", -1) + 1
    return 1 + (mass / (mass + above(s, "s", 0))) ** 2


def _kernel(kernel: Formula) -> sp.Expr:
    if isinstance(kernel, str) and kernel.isalpha() and len(kernel) > 1:
        if kernel.lower() not in KERNELS:
            raise FormulaError(f"the kernels are {', '.join(KERNELS)} or a formula, got {kernel!r}")
        kernel = KERNELS[kernel.lower()]
    formula = as_number(parse_argument(kernel, "the kernel"))
    if len(formula.free_symbols) > 1:
        raise FormulaError(f"a kernel is a formula in one variable, got {show(formula)}")
    formula = formula.xreplace(dict.fromkeys(formula.free_symbols, _u))
    formula = formula.xreplace({sp.Abs(_u): _u})
    samples = [formula.xreplace({_u: sp.Rational(i, 8)}) for i in range(8)]
    if not all(x.is_nonnegative for x in samples) or not any(samples):
        raise FormulaError(f"a kernel is non-negative on [0, 1] and not 0, got {show(formula)}")
    return formula


def _moment(kernel: sp.Expr, beta: sp.Expr, order: int) -> sp.Expr:
    if kernel.is_polynomial(_u):
        terms = sp.Poly(kernel, _u).terms()
        return sp.factor((beta + 1) * sp.Add(*(c / (beta + order + i + 1) for (i,), c in terms)))
    if not beta.is_number:
        raise CannotDerive(f"a kernel that is not a polynomial needs a number for beta, got {beta}")
    K = sp.lambdify(_u, kernel, "mpmath")
    with precision(dps_to_prec(WORKING_DIGITS)):
        root = 1 / mp.mpf((beta + 1).evalf(WORKING_DIGITS))  # u = v^root is the law of |U|
        value, error = mp.quad(lambda v: v ** (root * order) * K(v**root), [0, 1], error=True)
        if error > value * mp.mpf(10) ** -DIGITS:
            raise CannotDerive(f"the kernel {show(kernel)} must be smooth on (0, 1)")
        return sp.Float(value, WORKING_DIGITS)


@precision()
def _peak(kernel: sp.Expr) -> sp.Expr:
    """Return the largest value of a kernel: its value at 0 unless that is clearly exceeded."""
    K = sp.lambdify(_u, kernel, "mpmath")
    best = max(mp.linspace(0, 1, PEAK_GRID, endpoint=False), key=K)
    if best == 0:
        return kernel.xreplace({_u: sp.S.Zero})
    nearby = mp.linspace(best - 1 / PEAK_GRID, best + 1 / PEAK_GRID, 10 * PEAK_GRID + 1)
    return sp.Float(max(map(K, nearby)), 10)
