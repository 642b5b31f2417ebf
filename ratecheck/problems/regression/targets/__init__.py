"""What can be estimated from a regression model, and the class for each name."""

import inspect
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from ratecheck.naming import code_for
from ratecheck.problems.regression.targets.base import Target
from ratecheck.problems.regression.targets.curves import ExcessRisk, LargestError, SquareNorm
from ratecheck.problems.regression.targets.functionals import Functional, Threshold, theory_of_g
from ratecheck.problems.regression.targets.own import OwnTarget
from ratecheck.problems.regression.targets.points import Derivative, PointValue
from ratecheck.problems.regression.targets.variances import (
    ExplainedShare,
    NoiseVariance,
    SignalVariance,
)
from ratecheck.siblings import theory

_KINDS: dict[str, Callable[[str], Target]] = {
    "sigma^2": NoiseVariance,
    "Var(m)": SignalVariance,
    "R^2": ExplainedShare,
    "m(x0)": PointValue,
    "m'(x0)": Derivative,
    "L2": SquareNorm,
    "sup": LargestError,
    "excess risk": ExcessRisk,
}


def read_target(given: Any) -> Target:
    """Return the target that a text names, or that a function of the model computes."""
    if callable(given):
        try:
            inspect.signature(given).bind(None)
        except TypeError:
            raise TypeError(
                f"a function as the target must take the model alone, got {code_for(given):.80}; "
                "pass a sampler as rc.Problem(sample, truth)"
            ) from None
        return OwnTarget(code_for(given, "target"), given)
    try:
        target = theory.read_target(given)
    except theory.FormulaError as error:
        raise theory.FormulaError(
            f"{error}. For anything else, pass a function of the model, or "
            "rc.Problem(sample, truth), in place of the target"
        ) from None
    return _target(target.name, target.text)


@lru_cache(maxsize=256)
def _target(name: str, text: str) -> Target:
    if name in _KINDS:
        return _KINDS[name](text)
    if name != "functional":
        raise ValueError(
            f"a regression model has no {text!r}; check 'entropy' on rc.densities(), "
            "and 'ATE' on rc.treatments()"
        )
    return Threshold(text) if theory_of_g(text).kind == "indicator" else Functional(text)
