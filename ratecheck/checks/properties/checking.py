"""Check the exact properties, all at once or as one pytest test each."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial
from typing import Any

import pytest

from ratecheck import journal
from ratecheck.checks.properties.search import least_rows, search
from ratecheck.checks.replay import replay_line
from ratecheck.checks.studies import OUT_OF_TIME, effective_seed, start_budget
from ratecheck.engine.batches import exit_refused, seed_global_generators
from ratecheck.engine.estimator import Estimator
from ratecheck.engine.execution import prepared
from ratecheck.engine.runners import Budget
from ratecheck.engine.supervision import Crash, OutOfTime, Supervised
from ratecheck.problems.arguments import PROPERTIES, STRICT_PROPERTIES, Request
from ratecheck.problems.trials import Call, Counterexample, Failed, Trial
from ratecheck.protocol import Experiment, Sample
from ratecheck.reports.progress import Status, showing_progress
from ratecheck.reports.properties import PropertyResult, PropertyVerdict
from ratecheck.validation import flag, one_of, whole_number

Run = Callable[[Callable[[], Any]], Any]
_NAMES = [*PROPERTIES, *STRICT_PROPERTIES]
_WORST_FIRST = ("fails", "not checked", "holds", "not applicable")


def check_properties(
    estimator: Any,
    target: Any,
    *,
    d: int = 1,
    s: float = 1,
    waive: Mapping[str, str] | None = None,
    strict: bool = False,
    only: str | Iterable[str] | None = None,
    examples: int = 10,
    seed: int = 0,
    name: str | None = None,
    seconds: float | None = None,
    progress: bool | None = None,
) -> PropertyVerdict:
    """Check what must hold exactly on every sample, such as that row order does not matter.

    Parameters
    ----------
    estimator, target, name, seconds, progress
        As for `check_rate`.
    d, s
        The dimension of X, and the smoothness that the estimator is told.
    waive : dict, optional
        Properties to leave out, each with its reason: {"row order": "splits the sample"}.
    strict : bool
        Also demand "tie order" and "narrow integers".
    only : str or list of str, optional
        The properties to check, in place of all.
    examples : int
        How many samples each property is tried on.
    seed : int
        The same seed gives the same samples.

    Returns
    -------
    PropertyVerdict
        The result for each property, with a counterexample of a few rows where one fails.

    Examples
    --------
    >>> check_properties(lambda X, y: y.mean(), "E[m]").outcome
    'agrees'
    >>> check_properties(lambda X, y: y[1:].mean(), "E[m]").failed
    ['row order']
    """
    budget = start_budget(seconds)
    method, request, waivers = Estimator(estimator, name), Request(target), _read_waivers(waive)
    names, seed = _chosen(strict, only), effective_seed(seed)
    examples = whole_number("examples", examples, least=1, most=100_000)

    def apply(experiment: Experiment, sample: Sample, call: Call) -> Any:
        estimate = method.bind(experiment, sample, call.own_seed)
        seed_global_generators(call.global_seed)
        with exit_refused(experiment):
            return estimate(sample)

    results = {each: PropertyResult("not applicable") for each in names if each not in waivers}
    trials = request.trials(apply, method.asked, d, s, seed)
    shown, done = trials[0], 0
    with (
        prepared(),
        method.named_in_errors(),
        _place(method, trials, budget) as run,
        showing_progress(progress, method.name, lambda: Status(f"{done} searched", None)),
    ):
        for trial in trials:
            for each, found in _results(run, trial, list(results), examples, seed):
                done += 1
                if _WORST_FIRST.index(found.status) < _WORST_FIRST.index(results[each].status):
                    results[each], shown = found, trial if found.status == "fails" else shown
    results = {each: results.get(each) or PropertyResult("waived", waivers[each]) for each in names}

    options: dict[str, Any] = {"d": d, "s": s, "waive": waivers or None, "strict": strict}
    options |= {"only": None if only is None else names, "examples": examples, "seed": seed}
    replay = replay_line(check_properties, method, shown.code, options)
    verdict = PropertyVerdict(results, method.name, request.target, replay)
    journal.publish(verdict)
    return verdict


def parametrize_with_properties(
    estimators: Any,
    target: Any,
    *,
    waive: Mapping[str, str] | None = None,
    strict: bool = False,
    **options: Any,
) -> pytest.MarkDecorator:
    """Return a decorator that makes one test for each estimator and property.

    A waived property is reported as an expected failure, and one that does not apply is skipped.

    Parameters
    ----------
    estimators : callable or list
        One estimator or several.
    target, waive, strict, **options
        As in `check_properties`.

    Returns
    -------
    pytest.MarkDecorator
        For a test that takes `estimator` and `check`.

    Examples
    --------
    >>> @parametrize_with_properties(lambda X, y: y.mean(), "E[m]")
    ... def test_mean(estimator, check):
    ...     check(estimator)
    """
    Request(target)  # so that a bad one fails when the tests are collected
    waivers, cases = _read_waivers(waive), []
    names = _chosen(strict, options.pop("only", None))
    if isinstance(estimators, list | tuple) and not estimators:
        raise ValueError("estimators is empty, so nothing would be tested; pass at least one")
    for estimator in estimators if isinstance(estimators, list | tuple) else [estimators]:
        label = Estimator(estimator).name
        for name in names:
            check = partial(_assert_property, target=target, only=name, **options)
            marks = [pytest.mark.xfail(reason=waivers[name], run=False)] if name in waivers else []
            test_id = f"{label}-{name.replace(' ', '_')}"
            cases.append(pytest.param(estimator, check, id=test_id, marks=marks))
    return pytest.mark.parametrize(("estimator", "check"), cases)


def _assert_property(estimator: Any, *, target: Any, only: str, **options: Any) -> None:
    __tracebackhide__ = True
    verdict = check_properties(estimator, target, only=only, **options)
    if verdict.properties[only].status == "not applicable":
        pytest.skip(f"{only!r} does not apply to {verdict.estimator} here")
    verdict.require()


@contextmanager
def _place(estimator: Estimator, trials: list[Trial], budget: Budget | None) -> Iterator[Run]:
    """Yield a way to do work: here or, under a budget, in a process that can be ended."""
    if budget is None:
        yield lambda work: work()
        return
    with closing(Supervised(trials)) as process:
        try:
            yield lambda work: process.run(work, estimator.name, budget.deadline)
        except Crash as crash:
            raise ChildProcessError(f"{estimator.name} {crash}") from None


def _results(
    run: Run, trial: Trial, names: list[str], examples: int, seed: int
) -> Iterator[tuple[str, PropertyResult]]:
    waiting = names.copy()
    try:
        rows = run(partial(least_rows, trial, seed))
        for name in names:
            yield name, run(partial(_result, trial, name, rows, examples, seed))
            waiting.remove(name)
    except Failed as failure:
        detail = f"on ordinary {trial.samples_are}, it {failure}"
        yield from ((name, PropertyResult("not checked", detail)) for name in waiting)
    except OutOfTime:
        yield from ((name, PropertyResult("not checked", OUT_OF_TIME)) for name in waiting)


def _result(trial: Trial, name: str, rows: int, examples: int, seed: int) -> PropertyResult:
    demands = {**trial.properties, **trial.strict_properties}
    found = name in demands and search(trial, demands[name], rows, examples, seed)
    if isinstance(found, Counterexample):
        return PropertyResult("fails", found.fault, found)
    return PropertyResult("holds" if found else "not applicable")


def _chosen(strict: bool, only: str | Iterable[str] | None) -> list[str]:
    if only is None:
        return list(_NAMES if flag("strict", strict) else PROPERTIES)
    names = [one_of("only", name, _NAMES) for name in ([only] if isinstance(only, str) else only)]
    if not names:
        raise ValueError("only is empty; name at least one property, or leave it out")
    return names


def _read_waivers(waive: Mapping[str, str] | None) -> dict[str, str]:
    if waive is None:
        return {}
    if not isinstance(waive, Mapping) or not all(
        isinstance(reason, str) and reason.strip() for reason in waive.values()
    ):
        raise ValueError(
            "waive must give each property a reason, as in {'row order': 'splits the sample'}; "
            f"got {waive!r}"
        )
    return {one_of("a waived property", name, _NAMES): why for name, why in waive.items()}
