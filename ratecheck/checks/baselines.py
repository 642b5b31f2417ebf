"""Catch a change that makes an estimator worse and leaves its rate alone."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import fields
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from hypothesis.strategies import SearchStrategy

from ratecheck import journal
from ratecheck.checks import baseline_files as files
from ratecheck.checks.sources import EXAMPLES, adapted, gather
from ratecheck.modelling.families import WorstCase
from ratecheck.modelling.model import Model
from ratecheck.modelling.targets import Target
from ratecheck.reports.comparison import RECORD, Comparison
from ratecheck.reports.files import writable_folder
from ratecheck.simulation.pairing import PairedRun, size_for
from ratecheck.simulation.runners import Runner, running
from ratecheck.simulation.subjects import Subject
from ratecheck.validation import number_between, whole_number
from ratecheck.verdicts.comparisons import (
    BLOCKS,
    FIRST_REPLICATIONS,
    LAST_REPLICATIONS,
    MARGIN,
    Change,
    wanted_precision,
)


class RiskBaseline:
    """The baselines in one JSON file. The fixture `risk_baseline` gives each test its own."""

    def __init__(self, path: str | PathLike[str], *, update: bool = False) -> None:
        self.path, self.update = Path(path), update
        self._checks: Counter[str] = Counter()

    @classmethod
    def beside(cls, module: Path, test: str, *, update: bool) -> "RiskBaseline":
        """Name the file after the test, in a way that no file system confuses with another."""
        stem = re.sub(r"[^a-z0-9_]+", "-", test.lower())[:80].strip("-")
        if stem != test:
            stem += "-" + hashlib.sha256(ascii(test).encode()).hexdigest()[:8]
        return cls(module.parent / "baselines" / module.stem / f"{stem}.json", update=update)

    def check(
        self,
        estimator: Any,
        target: str,
        models: Any = None,
        *,
        n: int = 1024,
        margin: float = MARGIN,
        seed: int = 0,
        examples: int = EXAMPLES,
        replications: int | None = None,
        name: str | None = None,
        n_jobs: int | None = None,
    ) -> Comparison:
        """Raise AssertionError if the estimator's mean squared error has risen since recording.

        Parameters
        ----------
        estimator, target, models, seed, examples, n_jobs : as in `check_rate`
        n : the sample size
        margin : the rise that is tolerated, as a share
        replications : for each model; by default, enough to catch a rise of 30%
        name : the baseline's name in the file; by default, the target
        """
        __tracebackhide__ = True
        subject = Subject(estimator, Target.read(target))
        n, seed = whole_number("n", n, least=8, most=2**24), whole_number("seed", seed, least=0)
        margin = number_between("margin", margin, 0, 10)
        examples = whole_number("examples", examples, least=1)
        if replications is not None:
            asked = whole_number(
                "replications", replications, least=1, most=files.MOST_REPLICATIONS
            )
            replications = -(-asked // BLOCKS) * BLOCKS
        key = self._key(str(name or subject.target.text))
        stored = files.read(self.path).get(key)
        if stored is None and not self.update:
            raise AssertionError(
                f"there is no baseline {key!r} in {self.path}; run {RECORD}, and commit the file"
            )
        if self.update:
            writable_folder(self.path.parent, "a baseline")
        entries = list(_entries(models))
        current = cache(lambda: list(_models(entries, subject, n, seed, examples)))
        request = {"target": subject.target.text, "n": n, "seed": seed, "examples": examples}
        request |= {"replications": replications, "models": [_described(e) for e in entries]}

        with running(n_jobs) as runner:
            if stored is None or self.update:
                runs = [PairedRun(subject, m, n, (seed, i), None) for i, m in enumerate(current())]
                _run_until_precise(runs, replications, runner)
                result = _result(subject, n, runs)
                if result:
                    recorded = [_stored(run, (seed, i)) for i, run in enumerate(runs)]
                    files.write(self.path, key, {"request": request, "models": recorded})
            else:
                if changed := [
                    item for item in request if request[item] != stored["request"].get(item)
                ]:
                    raise self._outdated(f"with another value of `{changed[0]}`")
                runs = [self._rebuilt(entry, subject, n, current) for entry in stored["models"]]
                result = _compared(subject, n, runs, stored["models"], margin, runner)
        journal.publish(result)
        if not result:
            raise AssertionError(result.explain())
        return result

    def _key(self, name: str) -> str:
        self._checks[name] += 1
        return name if self._checks[name] == 1 else f"{name} #{self._checks[name]}"

    def _rebuilt(
        self, entry: dict[str, Any], subject: Subject, n: int, current: Callable[[], list[Model]]
    ) -> PairedRun:
        """Return the recorded run. A callable m cannot be stored, so it comes from the test."""
        __tracebackhide__ = True
        if entry["model"]["m"] is None:
            candidates = [model for model in current() if files.recipe(model) == entry["model"]]
        else:
            try:
                candidates = [Model(**entry["model"])]
            except (TypeError, ValueError) as error:
                raise files.damaged(self.path, error) from None
        for model in candidates:
            run = PairedRun(subject, model, n, entry["seed"], entry["truth"])
            if _same(run.setting(), entry["setting"]):
                return run
        raise self._outdated("for another regression function, or other values of h, k or x0")

    def _outdated(self, how: str) -> AssertionError:
        return AssertionError(
            f"the baseline in {self.path} was recorded {how}, so it cannot be compared; "
            f"run {RECORD} on a version of the estimator that you trust"
        )


def _entries(models: Any) -> Iterator[Any]:
    if isinstance(models, Iterable) and not isinstance(models, str):
        for entry in list(models) or gather([], 0):  # which refuses an empty list
            yield from _entries(entry)
    else:
        yield models


def _models(
    entries: list[Any], subject: Subject, n: int, seed: int, examples: int
) -> Iterator[Model]:
    for entry in entries:
        for source in gather(entry, seed, examples):
            source = adapted(source, subject.target)
            if isinstance(source, WorstCase):
                bandwidth = size_for(source.representative, subject, n).h
                yield from source.members(subject.target, bandwidth)
            else:
                yield source


def _described(entry: Any) -> Any:
    """Say what the test asks for, in terms that do not depend on Hypothesis' choices.

    Of a strategy, that is the arguments which all its models share.
    """
    if isinstance(entry, Model):
        return files.recipe(entry)
    if entry is None or isinstance(entry, SearchStrategy):
        first, *others = [files.recipe(m) for m in gather(entry, 0) if isinstance(m, Model)]
        names = [field.name for field in fields(Model)]
        shared = [name for name in names if all(o.get(name) == first.get(name) for o in others)]
        return {"strategy": {name: first[name] for name in shared if name in first}}
    return repr(entry)


def _run(runs: list[PairedRun], counts: list[int], runner: Runner) -> None:
    pairs = list(zip(runs, counts, strict=True))
    runner.prefetch(batch for run, count in pairs for batch in run.missing(count))
    for run, count in pairs:
        run.extend(count, runner)


def _run_until_precise(runs: list[PairedRun], replications: int | None, runner: Runner) -> None:
    wanted = wanted_precision(len(runs))
    count, most = replications or FIRST_REPLICATIONS, replications or LAST_REPLICATIONS
    while runs and count <= most:
        _run(runs, [count] * len(runs), runner)
        runs = [run for run in runs if not run.failures and run.precision > wanted]
        count *= 2


def _compared(
    subject: Subject,
    n: int,
    runs: list[PairedRun],
    stored: list[Any],
    margin: float,
    runner: Runner,
) -> Comparison:
    _run(runs, [entry["replications"] for entry in stored], runner)
    if any(run.failures for run in runs):
        return _result(subject, n, runs)
    new, old = [_blocks(run) for run in runs], [entry["losses"] for entry in stored]
    paired = all(_same(t.samples(), e["samples"]) for t, e in zip(runs, stored, strict=True))
    return _result(subject, n, runs, Change.measure(np.array(new), np.array(old), margin), paired)


def _result(
    subject: Subject,
    n: int,
    runs: list[PairedRun],
    change: Change | None = None,
    paired: bool = True,
) -> Comparison:
    models = tuple(repr(run.model) for run in runs)
    total = sum(len(run.losses) for run in runs)
    failures = sum((run.failures for run in runs), Counter[str]())
    return Comparison(subject.name, subject.target.text, n, models, total, change, paired, failures)


def _stored(run: PairedRun, seed: tuple[int, ...]) -> dict[str, Any]:
    return {
        "model": files.recipe(run.model),
        "seed": seed,
        "replications": len(run.losses),
        "truth": run.truth,
        "setting": _rounded(run.setting(), 10),
        "samples": _rounded(run.samples(), 10),
        "losses": _rounded(_blocks(run), 5),
    }


def _blocks(run: PairedRun) -> list[float]:
    return run.losses.reshape(BLOCKS, -1).mean(axis=1).tolist()


def _rounded(values: list[float], digits: int) -> list[float]:
    return [float(f"{value:.{digits}g}") for value in values]


def _same(figures: list[float], stored: list[float]) -> bool:
    return len(figures) == len(stored) and np.allclose(figures, stored, rtol=1e-8, atol=0)
