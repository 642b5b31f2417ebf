"""scipy's frozen distributions as text, such as "stats.t(3)".

As text, a law can stand in a repr, in a baseline and on a command line. Reading it runs no code:
the name must be one of scipy's distributions, and the arguments must be literals.
"""

import ast
import re
from functools import lru_cache
from typing import Any

import numpy as np

from ratecheck.naming import call_of

Law = Any  # a frozen distribution; scipy has no public type for one

_CALL = re.compile(r"\s*(?:scipy\.)?(?:stats\.)?(\w+\(.*\))\s*", re.DOTALL)
_JOINT_PARAMETERS = {
    "multivariate_normal": ("mean", "cov", "allow_singular"),
    "multivariate_t": ("loc", "shape", "df"),
    "dirichlet": ("alpha",),
    "multinomial": ("n", "p"),
}


def as_law(value: object) -> Law | None:
    """Return the frozen distribution that a value is or names, if there is one.

    Examples
    --------
    >>> float(as_law("t(3)").var()), as_law("exp(x)")
    (3.0, None)
    """
    if isinstance(value, str):
        return _named(value)
    if hasattr(value, "rvs") and callable(value):
        name = getattr(value, "name", None) or family(value)
        raise TypeError(f"a distribution must be frozen; call it, as in stats.{name}(...)")
    return value if hasattr(value, "rvs") else None


def law_text(law: Law) -> str | Law:
    """Return the call that makes a law; or the law itself, if it is of the user's own class."""
    from scipy import stats  # slow to import

    name = family(law)
    if name in _JOINT_PARAMETERS:
        values = {key: _literal(getattr(law, key)) for key in _JOINT_PARAMETERS[name]}
        return call_of(f"stats.{name}", **{k: v for k, v in values.items() if v is not False})
    if not hasattr(law, "dist") or type(law.dist) is not type(getattr(stats, name, None)):
        return law
    arguments = [repr(_literal(value)) for value in law.args]
    return call_of(f"stats.{name}", *arguments, **{k: _literal(v) for k, v in law.kwds.items()})


def family(law: Law) -> str:
    """Return scipy's name for a law, such as "t" or "dirichlet"."""
    if hasattr(law, "dist"):
        return law.dist.name
    return type(law).__name__.removesuffix("_frozen").removesuffix("_gen")


def is_univariate(law: Law) -> bool:
    return hasattr(law, "ppf")


def check_univariate(name: str, law: Law) -> None:
    """Refuse a joint law, and parameters that scipy answers with NaN."""
    if not is_univariate(law) or np.ndim(law.median()) or not np.isfinite(law.median()):
        raise ValueError(
            f"{name} must be the law of one number, with valid parameters, such as stats.t(3); "
            f"got {law_text(law)}"
        )


def finite_moments(law: Law) -> int:
    """Return 4, 2, 1 or 0: the highest of these orders at which a univariate law has a moment."""
    is_finite = np.isfinite(law.stats("mvk"))
    return (0, 1, 2, 4)[int(is_finite.cumprod().sum())]


@lru_cache(maxsize=256)
def _named(text: str) -> Law | None:
    try:
        call = ast.parse(_CALL.sub(r"\1", text), mode="eval").body
        if not (isinstance(call, ast.Call) and isinstance(call.func, ast.Name)):
            return None
        arguments = [ast.literal_eval(argument) for argument in call.args]
        keywords = {str(each.arg): ast.literal_eval(each.value) for each in call.keywords}
    except (SyntaxError, ValueError, RecursionError):  # a formula, then
        return None
    from scipy import stats  # slow to import

    distribution = getattr(stats, call.func.id, None)
    if not hasattr(distribution, "rvs"):
        return None
    try:
        return distribution(*arguments, **keywords)  # type: ignore[misc]
    except (TypeError, ValueError) as error:
        raise ValueError(f"scipy refuses the parameters of {text!r}: {error}") from None


def _literal(value: Any) -> Any:
    return np.asarray(value).tolist()
