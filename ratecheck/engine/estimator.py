"""How to call a user's estimator on a sample."""

import copy
import difflib
import inspect
import itertools
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ratecheck.naming import code_for, substitutions
from ratecheck.protocol import BadEstimator, Experiment, Sample

_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
_RESPONSES = ("y", "endog")
_PLAIN = frozenset({type(None), bool, int, float, str, np.ndarray})
_SPREAD = 2654435761  # times consecutive numbers, modulo 2^31, gives seeds that are far apart


class Estimator:
    """A function of the data, an object with scikit-learn's `fit`, or a factory of one.

    `asked` are its parameters without a default: the data, and the hints that it wants.
    """

    def __init__(self, given: Any, name: str | None = None) -> None:
        self.given, self.code = given, code_for(given, "estimator")
        self.name = self.code if name is None else str(name)
        self.substitutions = substitutions(given, "estimator")
        self._is_model = hasattr(given, "fit") and not inspect.isclass(given)
        if not (self._is_model or callable(given)):
            raise BadEstimator(
                f"the estimator must be a callable or have fit and predict, got {given!r:.80}"
            )
        parameters = [] if self._is_model else _parameters(given)
        # Names and kinds only, since a default may be something that workers cannot be sent.
        self._parameters = [(p.name, p.kind) for p in parameters]
        self.asked = [
            p.name for p in parameters if p.default is p.empty and p.kind not in _VARIADIC
        ]

    def bind(self, experiment: Experiment, first: Sample, seed: int) -> Callable[[Sample], Any]:
        """Return the estimator as a function of samples like `first`.

        `seed` is for its own randomness: the parameter `rng`, or a regressor's `random_state`.
        """
        given, seeds = self.given, (k * _SPREAD % 2**31 for k in itertools.count(seed + 1))
        if self._is_model:
            return lambda sample: _fitted(given, sample, seeds)
        hints = ["n", *first.hints, "rng"]
        takes_data = self._takes_data(hints, experiment.data_names)
        data = self._data_parameters(len(first.arguments), experiment) if takes_data else []
        wanted = [name for name in self.asked if name not in data]
        self._check_supplied(wanted, hints)
        supplied: dict[str, Any] = {"n": experiment.n}
        if "rng" in wanted:
            supplied["rng"] = np.random.default_rng([seed, 1])

        def estimate(sample: Sample) -> Any:
            arguments = sample.arguments if takes_data else ()
            if wanted:
                available = supplied | sample.hints
                result = given(*arguments, **{name: _own_copy(available[name]) for name in wanted})
            else:
                result = given(*arguments)
            if hasattr(result, "fit") and (not takes_data or _is_unfitted_sklearn(result)):
                return _fitted(result, sample, seeds)
            return result

        return estimate

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        """Put its name before a `BadEstimator`, which says only what it does wrong."""
        try:
            yield
        except BadEstimator as fault:
            raise BadEstimator(f"{self.name} {fault}") from None

    def _takes_data(self, hints: Collection[str], data_names: tuple[str, ...]) -> bool:
        """A factory is a class with `fit`, or a function whose parameters begin with a hint."""
        names = [name for name, _ in self._parameters]
        if hasattr(self.given, "fit") or not names:
            return False
        if names[0] not in hints:
            return True
        if data_names:
            return bool(set(names[1:2]) & {*data_names, *_RESPONSES})
        return not set(self.asked) <= set(hints)

    def _data_parameters(self, count: int, experiment: Experiment) -> list[str]:
        leading = [name for name, kind in self._parameters[:count] if kind in _POSITIONAL]
        data = " and ".join(experiment.data_names) or f"the sample's {count} argument(s)"
        for name, given in zip(leading[:-1], experiment.data_names, strict=False):
            if name.lower() in _RESPONSES and given not in _RESPONSES:
                raise BadEstimator(
                    f"takes {name} in place of {given}, but is given {data}; swap its parameters, "
                    f"or wrap it as lambda {', '.join(experiment.data_names)}: ..."
                )
        takes_any = any(kind == inspect.Parameter.VAR_POSITIONAL for _, kind in self._parameters)
        if len(leading) < count and not takes_any:
            raise BadEstimator(f"must take {data} as its first parameters, but has only {leading}")
        return leading

    def _check_supplied(self, wanted: list[str], hints: list[str]) -> None:
        for name in wanted:
            if name not in hints:
                guesses = difflib.get_close_matches(name.lower(), hints, n=1)
                raise BadEstimator(
                    f"has a parameter {name!r} without a default, which this check "
                    "does not supply"
                    + "".join(f" (did you mean {guess!r}?)" for guess in guesses)
                    + f"; give it a default, or use one of the names {', '.join(hints)}"
                )


def _parameters(function: Callable[..., Any]) -> list[inspect.Parameter]:
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:  # compiled functions may have no signature
        return [inspect.Parameter("data", inspect.Parameter.VAR_POSITIONAL)]


def _own_copy(hint: Any) -> Any:
    """Samples may share an array, which the estimator may sort or centre in place."""
    return hint.copy() if isinstance(hint, np.ndarray) else hint


def _fitted(model: Any, sample: Sample, seeds: Iterator[int]) -> Any:
    is_sklearn = hasattr(model, "__sklearn_clone__")
    model = model.__sklearn_clone__() if is_sklearn else copy.deepcopy(model)
    _reseed(model, seeds)
    model.fit(*sample.arguments)
    return model


def _reseed(model: object, seeds: Iterator[int]) -> None:
    """Give a new copy, and the models within it, randomness of their own.

    Otherwise all replications share one randomisation, and the risk is not averaged over it.
    Attributes are walked directly, since `set_params` takes longer than a small fit.
    """
    parts, seen = [model], set()
    for part in parts:
        if id(part) in seen or isinstance(part, type):
            continue
        seen.add(id(part))
        if isinstance(part, list | tuple | dict):
            members = part.values() if isinstance(part, dict) else part
            parts += [member for member in members if type(member) not in _PLAIN]
        elif hasattr(part, "fit"):
            state = getattr(part, "__dict__", {})
            if "n_features_in_" in state:  # fitted and frozen, so it may be the user's original
                continue
            if "random_state" in state and hasattr(part, "get_params"):
                state["random_state"] = next(seeds)
            for name, value in state.items():
                if type(value) in _PLAIN:
                    continue
                if isinstance(value, np.random.Generator | np.random.RandomState):
                    state[name] = type(value)(np.random.PCG64(next(seeds)))
                parts.append(value)


def _is_unfitted_sklearn(model: Any) -> bool:
    """Follow scikit-learn's convention: fitting sets attributes that end in an underscore."""
    if hasattr(model, "__sklearn_is_fitted__"):
        return not model.__sklearn_is_fitted__()
    is_sklearn = hasattr(model, "__sklearn_clone__")
    return is_sklearn and not any(name.endswith("_") for name in vars(model))
