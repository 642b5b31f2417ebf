"""Catch a change that makes an estimator worse and leaves its rate alone."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from ratecheck.checks import baseline_files as files
from ratecheck.checks.baseline_study import BaselineStudy, PairedRun, same_figures
from ratecheck.checks.studies import Folder, carry_out, start_budget
from ratecheck.engine.estimator import Estimator
from ratecheck.inference.changes import BLOCKS, MARGIN
from ratecheck.problems.arguments import EXAMPLES, Request
from ratecheck.protocol import Scenario
from ratecheck.reports.baseline import RECORD, BaselineVerdict
from ratecheck.reports.files import writable_folder
from ratecheck.validation import number_between, whole_number


class RiskBaseline:
    """The baselines in one JSON file. The fixture `risk_baseline` gives each test its own.

    Parameters
    ----------
    path : path
        The file.
    update : bool
        Whether `check` records a baseline, in place of comparing with one.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> from ratecheck import Model
    >>> claim = lambda X, y: y.mean(), "E[m]", Model("x")
    >>> with TemporaryDirectory() as folder:
    ...     recorded = RiskBaseline(f"{folder}/mean.json", update=True).check(*claim, n=16)
    ...     round(RiskBaseline(f"{folder}/mean.json").check(*claim, n=16).ratio, 3)
    1.0
    """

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
        target: Any,
        models: Any = None,
        *,
        n: int = 1024,
        margin: float = MARGIN,
        seed: int = 0,
        examples: int = EXAMPLES,
        replications: int | None = None,
        name: str | None = None,
        seconds: float | None = None,
        n_jobs: int | None = None,
        checkpoint: Folder | None = None,
        progress: bool | None = None,
    ) -> BaselineVerdict:
        """Raise AssertionError if the estimator's mean squared error has risen since recording.

        Parameters
        ----------
        estimator, target, models
            As for `check_rate`. Whole samples are drawn, and the loss of a curve is its squared
            norm.
        n : int
            The sample size. Make one check for each size that matters.
        margin : float
            The rise that is tolerated, as a share.
        replications : int, optional
            For each model; by default, enough to catch a rise of 30%. Fewer are cheaper, and more
            often inconclusive.
        name : str, optional
            The baseline's name in the file; by default, the target. Repeats are numbered, so name
            checks that may change places.
        seed, examples, seconds, n_jobs, checkpoint, progress
            As in `check_rate`.

        Returns
        -------
        BaselineVerdict
            With the `ratio` of the new mean squared error to the old.
        """
        __tracebackhide__ = True
        budget = start_budget(seconds)
        method, request = Estimator(estimator), Request(target, models)
        n, seed = whole_number("n", n, least=8, most=2**24), whole_number("seed", seed, least=0)
        margin = number_between("margin", margin, 0, 10)
        examples = whole_number("examples", examples, least=1)
        if replications is not None:
            asked = whole_number(
                "replications", replications, least=1, most=files.MOST_REPLICATIONS
            )
            replications = -(-asked // BLOCKS) * BLOCKS
        key = self._key(str(name or request.target or "problem"))
        stored = files.read(self.path).get(key)
        question: dict[str, object] = {"target": request.target, "n": n, "seed": seed}
        question |= {
            "examples": examples,
            "replications": replications,
            "models": request.recipes(),
        }

        @cache
        def current() -> list[Scenario]:
            return [
                each for family in request.scenarios(seed, examples) for each in family.members(n)
            ]

        if self.update:
            writable_folder(self.path.parent, "a baseline")
            runs = [PairedRun(method, each, n, (seed, i)) for i, each in enumerate(current())]
        elif stored is None:
            raise AssertionError(
                f"there is no baseline {key!r} in {self.path}; run {RECORD}, and commit the file"
            )
        elif changed := [
            item for item in question if question[item] != stored["request"].get(item)
        ]:
            raise self._outdated(f"with another value of `{changed[0]}`")
        else:
            runs = [self._rebuilt(entry, method, n, request, current) for entry in stored["models"]]
        study = BaselineStudy(method, request.target, runs, replications, margin)
        scenarios = [run.scenario for run in runs]
        result = carry_out(study, scenarios, budget, n_jobs, checkpoint, progress).require()
        if self.update:
            files.write(
                self.path, key, {"request": question, "models": [run.entry() for run in runs]}
            )
        return result

    def _key(self, name: str) -> str:
        self._checks[name] += 1
        return name if self._checks[name] == 1 else f"{name} #{self._checks[name]}"

    def _rebuilt(
        self,
        entry: dict[str, Any],
        estimator: Estimator,
        n: int,
        request: Request,
        current: Callable[[], list[Scenario]],
    ) -> PairedRun:
        """Return the recorded run. Code cannot be stored, so a scenario with any is the test's."""
        __tracebackhide__ = True
        try:
            rebuilt = request.rebuilt(entry["model"])
        except (TypeError, ValueError) as error:
            raise files.damaged(self.path, error) from None
        for scenario in [rebuilt] if rebuilt else current():
            run = PairedRun(estimator, scenario, n, tuple(entry["seed"]), entry)
            is_alike = rebuilt or scenario.recipe() == entry["model"]
            if is_alike and same_figures(run.setting(), entry["setting"]):
                return run
        raise self._outdated(
            "for another regression function or sampler, or other values of h, k or x0"
        )

    def _outdated(self, how: str) -> AssertionError:
        return AssertionError(
            f"the baseline in {self.path} was recorded {how}, so it cannot be compared; "
            f"run {RECORD} on a version of the estimator that you trust"
        )
