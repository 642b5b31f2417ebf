"""Check the exact properties, all at once or as one pytest test each."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import pytest

from ratecheck import journal
from ratecheck.checks.properties.laws import LAWS, STRICT_LAWS
from ratecheck.checks.properties.results import PropertyResult, PropertyVerdict
from ratecheck.checks.properties.search import least_rows, search
from ratecheck.checks.properties.trials import Counterexample, Failed, Trial
from ratecheck.checks.replay import replay_line
from ratecheck.checks.sources import effective_seed
from ratecheck.modelling.model import MOST_DIMENSIONS
from ratecheck.modelling.targets import Target
from ratecheck.simulation.batches import global_generators_kept
from ratecheck.simulation.subjects import Subject
from ratecheck.validation import flag, one_of, whole_number

_ALL_LAWS = LAWS | STRICT_LAWS


def check_properties(
    estimator: Any,
    target: str,
    *,
    d: int = 1,
    s: float = 1,
    waive: Mapping[str, str] | None = None,
    strict: bool = False,
    only: str | Iterable[str] | None = None,
    examples: int = 10,
    seed: int = 0,
) -> PropertyVerdict:
    """Check what must hold exactly on every sample, such as that row order does not matter.

    Parameters
    ----------
    estimator, target : as for `check_rate`
    d, s : the dimension of X, and the smoothness that the estimator is told
    waive : properties to leave out, each with its reason: {"row order": "splits the sample"}
    strict : also demand "tie order" and "narrow integers"
    only : the properties to check, in place of all
    examples : how many samples each property is tried on
    seed : the same seed gives the same samples

    Examples
    --------
    >>> check_properties(lambda X, y: y.mean(), "E[m]").outcome
    'agrees'
    >>> check_properties(lambda X, y: y[1:].mean(), "E[m]").failed
    ['row order']
    """
    subject, waivers = Subject(estimator, Target.read(target)), _read_waivers(waive)
    names, seed = _chosen(strict, only), effective_seed(seed)
    examples = whole_number("examples", examples, least=1, most=100_000)
    trial = Trial(subject, whole_number("d", d, least=1, most=MOST_DIMENSIONS), s)
    with global_generators_kept():
        found = _results(trial, [name for name in names if name not in waivers], examples, seed)
    results = {name: found.get(name) or PropertyResult("waived", waivers[name]) for name in names}

    options: dict[str, Any] = {"d": d, "s": s, "waive": waivers or None, "strict": strict}
    options |= {"only": None if only is None else names, "examples": examples, "seed": seed}
    replay = replay_line(check_properties, subject, None, options)
    verdict = PropertyVerdict(results, subject.name, subject.target.text, replay)
    journal.publish(verdict)
    return verdict


def parametrize_with_properties(
    estimators: Any,
    target: str,
    *,
    waive: Mapping[str, str] | None = None,
    strict: bool = False,
    **options: Any,
) -> pytest.MarkDecorator:
    """Return a decorator that makes one test for each estimator and property.

    `estimators` is one estimator or a list. The options are those of `check_properties`. A waived
    property is reported as an expected failure, and one that does not apply is skipped.

    Examples
    --------
    >>> @parametrize_with_properties(lambda X, y: y.mean(), "E[m]")
    ... def test_mean(estimator, check):
    ...     check(estimator)
    """
    goal, waivers, cases = Target.read(target), _read_waivers(waive), []
    names = _chosen(strict, options.pop("only", None))
    if isinstance(estimators, list | tuple) and not estimators:
        raise ValueError("estimators is empty, so nothing would be tested; pass at least one")
    for estimator in estimators if isinstance(estimators, list | tuple) else [estimators]:
        label = Subject(estimator, goal).name
        for name in names:
            check = partial(_assert_property, target=target, name=name, **options)
            marks = [pytest.mark.xfail(reason=waivers[name], run=False)] if name in waivers else []
            test_id = f"{label}-{name.replace(' ', '_')}"
            cases.append(pytest.param(estimator, check, id=test_id, marks=marks))
    return pytest.mark.parametrize(("estimator", "check"), cases)


def _assert_property(estimator: Any, *, target: str, name: str, **options: Any) -> None:
    __tracebackhide__ = True
    verdict = check_properties(estimator, target, only=name, **options)
    if not verdict:
        raise AssertionError(verdict.explain())
    if verdict.properties[name].status == "not applicable":
        pytest.skip(f"{name!r} does not apply to {verdict.estimator} for {target}")


def _results(trial: Trial, names: list[str], examples: int, seed: int) -> dict[str, PropertyResult]:
    try:
        rows = least_rows(trial, seed)
    except Failed as failure:
        detail = f"on ordinary samples with d={trial.model.d}, it {failure}"
        return dict.fromkeys(names, PropertyResult("not checked", detail))
    results = {}
    for name in names:
        found = search(trial, _ALL_LAWS[name], rows, examples, seed)
        if isinstance(found, Counterexample):
            results[name] = PropertyResult("fails", found.fault, found)
        else:
            results[name] = PropertyResult("holds" if found else "not applicable")
    return results


def _chosen(strict: bool, only: str | Iterable[str] | None) -> list[str]:
    if only is None:
        return list(_ALL_LAWS if flag("strict", strict) else LAWS)
    names = [
        one_of("only", name, _ALL_LAWS) for name in ([only] if isinstance(only, str) else only)
    ]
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
    return {one_of("a waived property", name, _ALL_LAWS): why for name, why in waive.items()}
