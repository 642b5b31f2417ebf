"""How to call a user's estimator, and how to read what it returns."""

import contextlib
import copy
import difflib
import inspect
import traceback
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ratecheck.modelling.model import Model
from ratecheck.modelling.numeric import Array
from ratecheck.modelling.targets import Target
from ratecheck.simulation.sizes import Size

PARAMETERS = ("n", "d", "s", "x0", "h", "k", "g", "omega", "sigma", "rng")
_RESPONSES = ("y", "endog")
_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)


class BadEstimator(TypeError):
    """The estimator cannot be checked as it is written. This is no failed replication."""


def failure_text(error: Exception) -> str:
    """Return an exception with the line of the estimator that led to it."""
    ours = Path(__file__).parent
    frames = traceback.walk_tb(error.__traceback__)
    places = ((Path(frame.f_code.co_filename), line) for frame, line in frames)
    where = next((f" ({file.name}:{line})" for file, line in places if file.parent != ours), "")
    kind = MemoryError if isinstance(error, MemoryError) else type(error)  # numpy has its own
    return f"{kind.__name__}: {error}"[:300] + where


class Subject:
    """An estimator of a target: a callable, a scikit-learn regressor, or a factory of one."""

    def __init__(self, estimator: Any, target: Target) -> None:
        self.estimator, self.target, self.name = estimator, target, _name(estimator)
        self.is_regressor = _is_regressor(estimator) and not inspect.isclass(estimator)
        if not (self.is_regressor or callable(estimator)):
            raise BadEstimator(
                f"the estimator must be a callable or have fit and predict, got {estimator!r:.80}"
            )
        self.takes_data, self.asks_for = False, list[str]()
        if not self.is_regressor:
            self.takes_data, self.asks_for = _read_signature(estimator, self.name)
        for name in self.asks_for:
            self._check_available(name)

    @property
    def ignores_the_point(self) -> bool:
        """Whether it is a function that estimates m(x0) without asking for x0."""
        asks = not self.takes_data or "x0" in self.asks_for
        return self.target.name == "m(x0)" and not asks

    def parameters(self, model: Model, size: Size, seed: int) -> dict[str, Any]:
        """Return the values of PARAMETERS. Those that take work are None unless asked for."""
        asked = self.asks_for
        return {
            "n": size.n,
            "d": model.d,
            "s": int(model.s) if model.s % 1 == 0 else model.s,
            "x0": as_argument(model.point) if size.points is None else size.points,
            "h": size.h,
            "k": size.k,
            "sigma": model.sigma,
            "g": self.target.g if "g" in asked else None,
            "omega": model.modulus if "omega" in asked else None,
            "rng": np.random.default_rng([seed, 1]) if "rng" in asked else None,
        }

    def bind(self, values: Mapping[str, Any]) -> Callable[[Array, Array], Any]:
        """Return the estimator as a function of X and y alone, given the values of PARAMETERS."""
        if self.is_regressor:
            return partial(self._predict, self.estimator, values["x0"])
        asked = {name: values[name] for name in self.asks_for}
        estimator, takes_data = self.estimator, self.takes_data
        copies_points = isinstance(asked.get("x0"), np.ndarray)

        def estimate(X: Array, y: Array) -> Any:
            if copies_points:  # the estimator may sort or centre them in place
                asked["x0"] = values["x0"].copy()
            result = estimator(X, y, **asked) if takes_data else estimator(**asked)
            if not hasattr(result, "predict"):
                return result
            is_fitted = takes_data and not _is_unfitted_sklearn(result)
            return self._predict(result, values["x0"], X, y, is_fitted=is_fitted)

        return estimate

    def read(self, result: Any, points: int | None) -> Any:
        """Return a result as one number or, for a curve, as an array of `points` numbers."""
        value = getattr(result, "value", result)
        shape: tuple[int, ...] = ()
        with contextlib.suppress(TypeError, ValueError):
            array = np.asarray(np.ma.filled(value, np.nan) if np.ma.isMaskedArray(value) else value)
            shape = array.shape
            if value is not None and array.dtype.kind in "biufO":
                return array.astype(float).reshape(points or ())
        wanted = f"an array of {points} numbers, one for each point of x0" if points else "a number"
        got = f"an array of shape {shape}" if shape else f"{result!r:.80}"
        raise BadEstimator(
            f"{self.name} returned {got}; for the target {self.target.text!r} it must return "
            f"{wanted}, or a result with that as its .value"
        )

    def _predict(
        self, regressor: Any, x0: Any, X: Array, y: Array, *, is_fitted: bool = False
    ) -> Any:
        if self.target.is_global:
            raise BadEstimator(
                f"{self.name} is a regressor, which estimates 'm(x0)', 'L2' or 'sup'; for "
                f"{self.target.text!r} wrap it in a function of X and y that returns a number"
            )
        if not is_fitted:
            is_sklearn = hasattr(regressor, "__sklearn_clone__")
            regressor = regressor.__sklearn_clone__() if is_sklearn else copy.deepcopy(regressor)
            regressor.fit(X, y)
        return regressor.predict(np.array(x0).reshape(-1, X.shape[1]))

    def _check_available(self, name: str) -> None:
        if name not in PARAMETERS:
            guesses = difflib.get_close_matches(name.lower(), PARAMETERS, n=1)
            raise BadEstimator(
                f"{self.name} has a parameter {name!r} without a default"
                + "".join(f" (did you mean {guess!r}?)" for guess in guesses)
                + f"; give it a default, or use one of the names {', '.join(PARAMETERS)}"
            )
        withheld = {
            "sigma": self.target.name == "sigma^2",
            "g": self.target.name != "functional",
            "x0": self.target.is_global,
        }
        if withheld.get(name):
            raise BadEstimator(
                f"{self.name} asks for {name!r}, which the target {self.target.text!r} does not "
                "supply; remove that parameter or give it a default"
            )


def as_argument(point: Array) -> float | Array:
    return float(point[0]) if len(point) == 1 else point


def _is_regressor(candidate: Any) -> bool:
    return hasattr(candidate, "fit") and hasattr(candidate, "predict")


def _is_unfitted_sklearn(regressor: Any) -> bool:
    """Follow scikit-learn's convention: fitting sets attributes that end in an underscore."""
    if hasattr(regressor, "__sklearn_is_fitted__"):
        return not regressor.__sklearn_is_fitted__()
    is_sklearn = hasattr(regressor, "__sklearn_clone__")
    return is_sklearn and not any(name.endswith("_") for name in vars(regressor))


def _read_signature(estimator: Callable[..., Any], name: str) -> tuple[bool, list[str]]:
    """Return whether the callable takes X and y, and which other parameters it needs."""
    try:
        parameters = list(inspect.signature(estimator).parameters.values())
    except ValueError:  # compiled functions may have none
        return True, []

    def required(among: list[inspect.Parameter]) -> list[str]:
        return [p.name for p in among if p.default is p.empty and p.kind not in _VARIADIC]

    names = [parameter.name for parameter in parameters]
    if _is_regressor(estimator) or not names:
        return False, required(parameters)
    if names[0] in PARAMETERS and not set(names[1:2]) & set(_RESPONSES):
        return False, required(parameters)
    if names[0].lower() in _RESPONSES and len(names) > 1:
        raise BadEstimator(
            f"{name} takes {names[0]} first, but is given X and then y; "
            "swap its parameters, or wrap it as lambda X, y: ..."
        )
    leading = [parameter for parameter in parameters[:2] if parameter.kind in _POSITIONAL]
    if len(leading) < 2 and all(p.kind != p.VAR_POSITIONAL for p in parameters):
        raise BadEstimator(
            f"{name}{inspect.signature(estimator)} must take X and y as its first two "
            f"parameters, or only parameters named {', '.join(PARAMETERS)}"
        )
    return True, required(parameters[len(leading) :])


def _name(estimator: Any) -> str:
    """Return the name by which a replay line refers to the estimator."""
    if hasattr(estimator, "get_params") and not inspect.isclass(estimator):
        return " ".join(repr(estimator).split())
    if isinstance(estimator, partial):
        shown = [f"{key}={getattr(v, '__name__', v)}" for key, v in estimator.keywords.items()]
        return f"partial({', '.join([_name(estimator.func), *shown])})"
    name = getattr(estimator, "__name__", f"{type(estimator).__name__}()")
    return "estimator" if name == "<lambda>" else name
