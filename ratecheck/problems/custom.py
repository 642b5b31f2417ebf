"""A problem of the user's own: a sampler, a truth, and an error."""

import inspect
import math
import traceback
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ratecheck.arrays import Array
from ratecheck.naming import call_of, captured, checksum, code_for, essence, substitutions
from ratecheck.problems.rates import FormulaRate, rate_text
from ratecheck.protocol import (
    BadEstimator,
    BadProblem,
    Experiment,
    Ladder,
    Limits,
    Sample,
    Scenario,
    Truth,
    numbers_in,
)
from ratecheck.validation import flag

_ROUNDING = 1e-14  # relative error that floating point alone explains


class Problem:
    """Any estimation problem that can be simulated.

    Parameters
    ----------
    sample : callable
        `sample(n, rng)` returns the estimator's arguments: a tuple of them, a single one, or a
        `Sample`, which can carry a truth of its own and hints. They are not copied, so copy a fixed
        design if the estimator may change it.
    truth : object, optional
        Only `error` sees it.
    error : callable, optional
        `error(estimate, truth)` returns a number, or an array whose size is its root mean square
        and whose length depends on n alone. By default it is estimate - truth.
    rate : str, optional
        The claimed rate, a formula in n, for checks that give none.
    name : str, optional
        What verdicts call it; by default, the call that built it.
    exchangeable : bool
        Whether the order of the rows means nothing; `check_properties` then demands it.

    Examples
    --------
    >>> from ratecheck import check_rate
    >>> median = Problem(lambda n, rng: rng.normal(size=n), truth=0, rate="n^(-1/2)")
    >>> check_rate(np.median, median).outcome
    'agrees'
    """

    def __init__(
        self,
        sample: Callable[[int, np.random.Generator], Any],
        truth: Any = None,
        *,
        error: Callable[[Any, Any], Any] | None = None,
        rate: Any = None,
        name: str | None = None,
        exchangeable: bool = False,
    ) -> None:
        _check_callable("sample", sample, "n, rng")
        if error is not None:
            _check_callable("error", error, "estimate, truth")
        if rate is not None:
            FormulaRate(rate)  # so that a bad formula fails here
        self.sample, self.truth, self.error, self.rate = sample, truth, error, rate_text(rate)
        self.name, self.exchangeable = name, flag("exchangeable", exchangeable)

    def __repr__(self) -> str:
        options = {"truth": self.truth, "error": self.error, "rate": self.rate, "name": self.name}
        options["exchangeable"] = self.exchangeable or None
        given = {name: value for name, value in options.items() if value is not None}
        return call_of("Problem", code_for(self.sample, "sample"), **given)


class CustomScenario(Scenario):
    """A `Problem`. `built_by` is the call by which a strategy made it, where that is known."""

    source: Problem

    def __init__(self, problem: Problem, built_by: str | None = None) -> None:
        self.source, self._built_by = problem, built_by
        values = captured(problem.sample) + captured(problem.error)
        self._values = f" with {', '.join(values)}" * bool(values)
        self.seed = checksum(f"{essence(problem.sample)} {code_for(problem.truth):.40}")
        self.has_signed_errors = problem.error is None
        self.target = None if problem.name is None else str(problem.name)

    def __str__(self) -> str:
        return self._built_by or repr(self.source) + self._values

    def at(self, n: int) -> Experiment:
        return CustomExperiment(self.source, n)

    def ladder(self, rate: Any, limits: Limits, asked: Collection[str]) -> Ladder:
        if rate is None and self.source.rate is None:
            raise ValueError(
                f"theory knows no rate for {self}; pass one, such as rate='n^(-1/2)', to the check "
                "or to the Problem"
            )
        return Ladder(self, FormulaRate(self.source.rate if rate is None else rate), limits.sizes())

    def code(self) -> tuple[str, list[str]]:
        if self._built_by:
            return self._built_by, []
        problem = self.source
        notes = substitutions(problem.sample, "sample")
        notes += [] if problem.error is None else substitutions(problem.error, "function")
        if "<" in code_for(problem.truth):
            return "problem", ["substitute the verdict's .model for `problem`"]
        return f"rc.{problem!r}", notes


@dataclass(frozen=True, eq=False)
class CustomExperiment(Experiment):
    problem: Problem
    n: int

    @property
    def has_own_error(self) -> bool:
        return self.problem.error is not None

    def draw(self, count: int, rng: np.random.Generator) -> Iterator[Sample]:
        """Yield one sample at a time, since nothing says how large they are."""
        sampler, truth = self.problem.sample, self.problem.truth
        for _ in range(count):
            try:
                drawn = sampler(self.n, rng)
            except Exception as error:
                raise self._raised("sampler", error) from error
            if drawn is None:
                raise self._fault("sampler", "returned None", "return the estimator's arguments")
            if isinstance(drawn, Sample):
                own = truth if drawn.truth is None else drawn.truth
                yield Sample(*drawn.arguments, truth=own, **drawn.hints)
            else:
                yield (
                    Sample(*drawn, truth=truth)
                    if isinstance(drawn, tuple)
                    else Sample(drawn, truth=truth)
                )

    def error(self, result: Any, sample: Sample) -> float | Array:
        if self.problem.error is None:
            truth = sample.truth
            if type(truth) in (int, float) and isinstance(result, float) and math.isfinite(truth):
                return result - truth  # the usual case, a finite number, without numpy's overhead
            return self._difference(result, sample)
        try:
            error = self.problem.error(result, sample.truth)
        except Exception as raised:
            raise self._raised("error", raised) from raised
        if isinstance(error, float):
            return error
        if (values := numbers_in(error)) is None or not values.size:
            raise self._fault("error", f"returned {error!r:.80}", "return a number or an array")
        return _flat(values)

    def true_value(self, sample: Sample) -> float | Array:
        if isinstance(sample.truth, float):
            truth: float | Array | None = sample.truth if math.isfinite(sample.truth) else None
        else:
            values = numbers_in(sample.truth)
            truth = None if values is None or not np.isfinite(values).all() else values
        if truth is None:
            raise self._fault(
                "truth", f"is {sample.truth!r:.80}", "give it as finite numbers, or give error="
            )
        return truth

    def shared_truth(self, accuracy: float = math.inf) -> Truth:
        truth = None if self.problem.error else numbers_in(self.problem.truth)
        size = 0.0 if truth is None or not truth.size else float(np.abs(truth).mean())
        return Truth(rounding=_ROUNDING * size)

    def _difference(self, result: Any, sample: Sample) -> float | Array:
        truth = self.true_value(sample)
        if isinstance(result, float) and isinstance(truth, float):
            return result - truth
        if (estimate := numbers_in(result)) is None or not estimate.size:
            raise BadEstimator(
                f"returned {result!r:.80}; it must return a number or an array, unless the "
                "Problem has an error= that can judge this"
            )
        estimate, truth = np.squeeze(estimate), np.squeeze(truth)
        if truth.ndim and estimate.shape != truth.shape:
            if np.isnan(estimate).all():
                return math.nan
            raise BadEstimator(
                f"returned shape {estimate.shape}, but the truth has shape {truth.shape}"
            )
        return _flat(estimate - truth)

    def _raised(self, part: str, error: Exception) -> BadProblem:
        frames = traceback.extract_tb(error.__traceback__)[1:2]
        where = "".join(f" ({Path(frame.filename).name}:{frame.lineno})" for frame in frames)
        remedy = "lower max_n" if isinstance(error, MemoryError) else "mend the problem"
        return self._fault(part, f"raised {type(error).__name__}: {error}"[:300] + where, remedy)

    def _fault(self, part: str, what: str, remedy: str) -> BadProblem:
        return BadProblem(
            f"at n = {self.n}, the problem's {part} {what}; this is a fault of {self.problem!r}, "
            f"not of the estimator: {remedy}"
        )


def _flat(values: Array) -> float | Array:
    return values.item() if values.size == 1 else values.ravel()


def _check_callable(name: str, function: Any, parameters: str) -> None:
    try:
        inspect.signature(function).bind(None, None)
    except ValueError:  # compiled functions may have no signature
        return
    except TypeError:
        raise TypeError(
            f"{name} must be a function of ({parameters}), got {code_for(function):.80}"
        ) from None
