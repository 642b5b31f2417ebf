"""A regression model with its target, as one kind of problem."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ratecheck.arrays import magnitudes
from ratecheck.naming import checksum
from ratecheck.problems.rates import FormulaRate, no_default_rate
from ratecheck.problems.regression import ladders
from ratecheck.problems.regression.allowances import Allowance, allowance
from ratecheck.problems.regression.experiments import RegressionExperiment
from ratecheck.problems.regression.families import WorstCase
from ratecheck.problems.regression.locality import rows_read
from ratecheck.problems.regression.model import Model
from ratecheck.problems.regression.simplification import simpler_models
from ratecheck.problems.regression.targets.base import Target
from ratecheck.problems.regression.targets.points import PointValue
from ratecheck.problems.regression.tuning import PointTuner, Tuning
from ratecheck.protocol import Experiment, Ladder, Limits, Pilot, Rate, Scenario, Theory, UseInstead

SAMPLERS = ("auto", "local", "full")
_TRIALS, _CURVE_TRIALS = 16, 1  # paired replications that find a family's worst member
_PROBE, _TRIAL = 2, 3  # streams of random numbers


class RegressionScenario(Scenario):
    """A generated model is adapted to the target; one that a user wrote is not."""

    only_when: str | None = None  # the feature without which this relative was no counterexample

    def __init__(self, model: Model, target: Target, sampler: str = "auto") -> None:
        kind = type(model)
        if ignored := [m for m in ("sample", "truth") if getattr(kind, m) is not getattr(Model, m)]:
            raise TypeError(
                f"{kind.__name__} overrides Model.{ignored[0]}, which checks do not call; pass "
                "your own sampler and truth as rc.Problem(sample, truth)"
            )
        self._given, self.estimand, self.sampler = model, target, sampler
        self.source = self.model = model.adapted_to(target)
        if target.outcomes and self.model.noise != target.outcomes:
            raise ValueError(
                f"{target.text!r} needs a Model with noise={target.outcomes!r}, or rc.models(); "
                f"got {model}"
            )
        self.target, self.seed, self.is_generated = target.text, self.model.seed, model.adaptable
        self.is_nonparametric = model.adaptable and target.is_nonparametric
        self.has_signed_errors = target.has_signed_errors

    def __str__(self) -> str:
        return str(self.source)

    @cached_property
    def tuner(self) -> Any:
        return self.estimand.tuner(self.model)

    def at(self, n: int) -> Experiment:
        return RegressionExperiment(self.model, self.estimand, self.tuner.at(n))

    def ladder(self, rate: Any, limits: Limits, asked: Collection[str]) -> Ladder:
        claim, tuner = self._claim(rate), self.tuner
        if self.sampler == "local" and not isinstance(tuner, PointTuner):
            raise ValueError("sampler='local' needs the target 'm(x0)' and d=1; leave it out")
        may_be_local = self.sampler == "local" or (self.sampler == "auto" and "x0" in asked)
        is_local = may_be_local and isinstance(tuner, PointTuner)
        if is_local and (windows := ladders.windows(tuner, limits)):
            return LocalLadder(self, claim, windows, rate is None, tuple(asked), limits)
        sizes = ladders.whole_samples(tuner, limits, self.estimand.least_window)
        return RegressionLadder(self, claim, sizes, rate is None, tuple(asked))

    def hardest(self, tuning: Tuning, risk: Callable[[Model], float]) -> Model:
        """Return the model on which a size is judged, given a way to find the risk on one."""
        return self.model

    def code(self) -> tuple[str, list[str]]:
        target, notes = self.estimand.code
        return f"{target}, rc.{self}", notes + self.model.substitutions()

    def simpler(self) -> Iterator[Scenario]:
        for relative, feature in simpler_models(self._given):
            model = relative.adapted_to(self.estimand)
            scenario = RegressionScenario(model, self.estimand, self.sampler)
            scenario.only_when = feature
            yield scenario

    def recipe(self) -> Mapping[str, Any]:
        return self.model.recipe()

    def advice(self, estimator: Any, asked: Collection[str]) -> str | None:
        takes_data_alone = (
            callable(estimator) and bool(set(asked) & {"X", "x", "y"}) and "x0" not in asked
        )
        if isinstance(self.estimand, PointValue) and takes_data_alone:
            return "x0 was not passed; if it is needed, name x0 as a parameter with no default"
        return self.only_when and f"on this model, the fault is clear only when {self.only_when}"

    def _claim(self, rate: Any) -> Rate:
        model = self.model
        if rate is None and (needed := self.estimand.unmet_hypothesis(model)):
            raise no_default_rate(self.target, needed, model)
        if rate is None and isinstance(self.tuner, PointTuner):
            return self.tuner.rate
        known = {"d": model.d, "s": model.s, "margin": model.margin}
        known["sigma"] = model.noise_level or 1
        return FormulaRate(self.tuner.derived.rate if rate is None else rate, **known)


class WorstCaseScenario(RegressionScenario):
    """At each size, the member of the family on which the estimator does worst."""

    def __init__(self, family: WorstCase, target: Target, sampler: str = "auto") -> None:
        super().__init__(family.representative, target, sampler)
        self.source = self.family = family
        self.seed = checksum(repr(family))

    def hardest(self, tuning: Tuning, risk: Callable[[Model], float]) -> Model:
        return self.family.hardest(self.estimand, tuning.h, risk)

    def members(self, n: int) -> list[Scenario]:
        models = self.family.members(self.estimand, self.tuner.at(n).h)
        return [RegressionScenario(model, self.estimand) for model in models]


@dataclass(frozen=True)
class RegressionLadder(Ladder):
    scenario: RegressionScenario
    is_derived: bool
    asked: tuple[str, ...]

    @property
    def knows_its_bias(self) -> bool:
        return self.scenario.model.covariates.is_standard and self.scenario.estimand.has_known_bias

    def experiment(self, scale: float, pilot: Pilot) -> Experiment:
        """Find a family's worst member on samples of its own, lest the choice inflate its risk."""
        tuning, target = self.scenario.tuner.at(self.n(scale)), self.scenario.estimand
        seeds = [(_TRIAL, i) for i in range(_CURVE_TRIALS if target.is_curve else _TRIALS)]

        def risk(member: Model) -> float:
            errors = pilot(self._on(member, tuning, pilot), seeds)
            return float(np.nan_to_num(magnitudes(errors, target.norm).mean(), nan=np.inf))

        return self._on(self.scenario.hardest(tuning, risk), tuning, pilot)

    def _on(self, model: Model, tuning: Tuning, pilot: Pilot) -> RegressionExperiment:
        return RegressionExperiment(model, self.scenario.estimand, tuning, resolves_edges=True)

    def theory(self, scale: float) -> Theory:
        scenario, claim = self.scenario, super().theory(scale)
        model, target, tuning = scenario.model, scenario.estimand, scenario.tuner.at(claim.n)
        allowed = (
            allowance(target, model, tuning)
            if self.knows_its_bias and not model.nu
            else Allowance()
        )
        if scenario.source is not model:  # a family's waves are scaled to the bandwidth
            allowed = allowed._replace(sound_bias=1.0)
        if self.sampler == "full" and not scenario.tuner.is_near_its_limit(tuning, self.asked):
            allowed = allowed._replace(tolerated=math.inf)
        levels = allowed.tolerated_bias / claim.rate, allowed.tolerated / claim.rate
        return Theory(claim.n, claim.scale, claim.rate, allowed.sound_bias, *levels)

    def derivation(self) -> str | None:
        return self.scenario.tuner.derived.explain() if self.is_derived else None


@dataclass(frozen=True)
class LocalLadder(RegressionLadder):
    """Only the rows near x0 are drawn, so `scales` count a window's rows, and n may be huge."""

    limits: Limits

    sampler = "local"
    usual_scale = ladders.USUAL_WINDOW

    def n(self, scale: float) -> int | float:
        return ladders.n_for_window(self.scenario.tuner, scale, self.limits)

    def scale_of(self, n: float) -> float:
        known = {self.n(scale): scale for scale in self.scales}
        if n not in known:
            raise ValueError(
                f"near x0, n must be one of {list(known)}, got {n}; or use sampler='full'"
            )
        return known[n]

    def theory(self, scale: float) -> Theory:
        claim = super().theory(scale)
        return claim._replace(scale=self.scenario.tuner.at(claim.n).window)

    def _on(self, model: Model, tuning: Tuning, pilot: Pilot) -> RegressionExperiment:
        scenario = self.scenario
        whole = super()._on(model, tuning, pilot)
        rows = rows_read(
            whole,
            lambda probe, trial: pilot(probe, [(_PROBE, trial)]),
            forced=scenario.sampler == "local",
        )
        if rows is None:
            sizes = ladders.whole_samples(
                scenario.tuner, self.limits, scenario.estimand.least_window
            )
            raise UseInstead(
                RegressionLadder(scenario, self.rate, sizes, self.is_derived, self.asked)
            )
        return RegressionExperiment(model, scenario.estimand, tuning, rows)
