"""Several estimators as one, so that a sample is drawn once and each meets its own copy of it."""

import copy
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from math import isfinite, nan
from typing import Any

import numpy as np

from ratecheck.arrays import Array
from ratecheck.checks.coverage_study import record_interval
from ratecheck.checks.size import record_p_value
from ratecheck.engine.batches import PartialFailure, failure_text, record_error
from ratecheck.engine.estimator import Estimator
from ratecheck.protocol import BadEstimator, BadProblem, Experiment, Sample, numbers_in

# An estimator's part of a row holds these, and then its error: a number, or those of a curve.
LOW, HIGH, STANDARD_ERROR, P_VALUE, ERROR = range(5)
_NOTHING = [nan] * ERROR


class Panel(Estimator):
    """Its result is a row, with a part for each member. With `p_values`, a number is a p-value."""

    def __init__(self, members: Mapping[str, Any], name: str | None, p_values: bool) -> None:
        self.members = [Estimator(given, label) for label, given in members.items()]
        self.given = type(self).__name__, list(members.items()), p_values
        self.code = f"{{{', '.join(f'{each.name!r}: {each.code}' for each in self.members)}}}"
        self.name = ", ".join(members) if name is None else str(name)
        self.substitutions = [note for each in self.members for note in each.substitutions]
        self.asked = [hint for each in self.members for hint in each.asked]
        self._p_values = p_values

    def bind(self, experiment: Experiment, first: Sample, seed: int) -> Callable[[Sample], Any]:
        calls, own = self._bound(experiment, first, seed), Sample()
        read = _p_value if self._p_values else _answer

        def run(sample: Sample) -> list[float]:
            parts: list[list[float]] = []
            causes: list[str] = []
            own.hints = sample.hints  # each is copied as it is asked for
            for call in calls:
                own.arguments = (*map(_copied, sample.arguments),)
                try:
                    parts.append(read(experiment, call(own), sample))
                except BadEstimator as fault:
                    raise BadEstimator(f"{self.members[len(parts)].name} {fault}") from None
                except BadProblem:
                    raise
                except Exception as error:
                    causes.append(f"{len(parts)} {failure_text(error)}")
                    parts.append([])
            row, width = [], len(max(parts, key=len) if causes else parts[0])
            for part in parts:
                row += part if len(part) == width else _padded(part, width)
            if causes:
                raise PartialFailure(causes, row)
            return row

        return run

    def split(self, values: Array, failures: Counter[str]) -> Iterator[tuple[Array, Counter[str]]]:
        """Yield each member's columns, and the causes of its failures."""
        if values.ndim == 1:  # all failed
            values = np.full((len(values), (ERROR + 1) * len(self.members)), np.nan)
        for index, columns in enumerate(np.hsplit(values, len(self.members))):
            mark = f"{index} "
            own = {c.removeprefix(mark): k for c, k in failures.items() if c.startswith(mark)}
            yield columns, Counter(own)

    @contextmanager
    def named_in_errors(self) -> Iterator[None]:
        """An error names the member at fault."""
        yield

    def _bound(
        self, experiment: Experiment, first: Sample, seed: int
    ) -> list[Callable[[Sample], Any]]:
        calls = []
        for member in self.members:
            with member.named_in_errors():
                calls.append(member.bind(experiment, first, seed))
        return calls


class TimedPanel(Panel):
    """Its row holds the seconds that each member took, which no seed repeats; NaN if it raised."""

    def bind(self, experiment: Experiment, first: Sample, seed: int) -> Callable[[Sample], Any]:
        calls = self._bound(experiment, first, seed)
        return lambda sample: [_seconds(call, sample) for call in calls]


def record_row(experiment: Experiment, row: Sequence[float], sample: Sample) -> Sequence[float]:
    return row


def _answer(experiment: Experiment, result: Any, sample: Sample) -> list[float]:
    """Read whichever it is: an estimate, an interval, a result with both, or that of a test."""
    if isinstance(result, float):
        error = experiment.error(result, sample)
        if isinstance(error, float) and isfinite(error):  # the usual case, kept quick
            return [nan, nan, nan, nan, error]
    if hasattr(result, "pvalue"):
        return _p_value(experiment, result, sample)
    part = [*_NOTHING, nan]
    if hasattr(result, "interval") or _is_interval(experiment, result, sample):
        part[LOW], part[HIGH] = record_interval(experiment, result, sample)
        if not hasattr(result, "value"):
            return part
    if isinstance(standard_error := getattr(result, "standard_error", None), float):
        part[STANDARD_ERROR] = standard_error
    return part[:ERROR] + np.ravel(record_error(experiment, result, sample)).tolist()


def _p_value(experiment: Experiment, result: Any, sample: Sample) -> list[float]:
    return [*_NOTHING[:P_VALUE], record_p_value(experiment, result, sample), nan]


def _is_interval(experiment: Experiment, result: Any, sample: Sample) -> bool:
    """Whether it is two numbers, where one is estimated."""
    if experiment.has_own_error or (values := numbers_in(result)) is None:
        return False
    return values.size == 2 and np.size(sample.truth) == 1


def _padded(part: list[float], width: int) -> list[float]:
    if part:
        raise BadProblem(
            f"on one sample, the estimators' errors have {len(part) - ERROR} and {width - ERROR} "
            "entries; have them all estimate the same thing"
        )
    return [nan] * width


def _copied(argument: Any) -> Any:
    return argument.copy("K") if type(argument) is np.ndarray else copy.deepcopy(argument)


def _seconds(call: Callable[[Sample], Any], sample: Sample) -> float:
    own = Sample(*map(_copied, sample.arguments), **sample.hints)
    with suppress(Exception):
        start = time.perf_counter()
        call(own)
        return time.perf_counter() - start
    return nan
