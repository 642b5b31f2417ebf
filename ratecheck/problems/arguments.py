"""Turn the arguments of a check into its scenarios. Only here is every kind of problem known."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from hypothesis.strategies import SearchStrategy

from ratecheck.problems.custom import CustomScenario, Problem
from ratecheck.problems.custom_properties import CustomTrial
from ratecheck.problems.densities.model import Density
from ratecheck.problems.densities.strategies import densities
from ratecheck.problems.generation import Example, generate, most_varied
from ratecheck.problems.regression import strategies
from ratecheck.problems.regression.families import WorstCase
from ratecheck.problems.regression.model import Model
from ratecheck.problems.regression.properties import RegressionTrial
from ratecheck.problems.regression.scenarios import SAMPLERS, RegressionScenario, WorstCaseScenario
from ratecheck.problems.regression.targets import read_target
from ratecheck.problems.stated import StatedModel, StatedScenario
from ratecheck.problems.treatments.model import Treatment
from ratecheck.problems.treatments.strategies import treatments
from ratecheck.problems.trials import Apply, Trial
from ratecheck.protocol import Scenario
from ratecheck.siblings import theory
from ratecheck.validation import one_of, whole_number

EXAMPLES = 12  # from a strategy: a kind that is one in three is all but sure to be there
_CANDIDATES_FOR_EACH = 2  # from which the most varied are kept
PROPERTIES, STRICT_PROPERTIES = RegressionTrial.properties, RegressionTrial.strict_properties
_STATED_MODELS = (Density, Treatment)
# Of the targets that no regression model has.
_OWN_STRATEGIES: dict[str, Callable[..., SearchStrategy[Any]]] = {
    "entropy": densities,
    "ATE": treatments,
}


class Request:
    """A target with its models, or problems in place of both: singly, in lists or as strategies."""

    def __init__(self, target: Any, models: Any = None, *, sampler: str = "auto") -> None:
        self._sampler = one_of("sampler", sampler, SAMPLERS)
        self._target: Any = None
        if isinstance(target, Problem | SearchStrategy | list | tuple):
            if models is not None:
                raise TypeError(
                    f"a Problem stands for both the target and the models, but got {models!r:.80} "
                    "too; leave that out, and give options by name"
                )
            if sampler == "local":
                raise ValueError("sampler='local' needs the target 'm(x0)', not a Problem")
            self.entries = list(_flattened(target, "the list of problems"))
        else:
            self._target = target
            self._estimand = None if _name(target) in _OWN_STRATEGIES else read_target(target)
            models = strategy_for(target)() if models is None else models
            self.entries = list(_flattened(models, "models"))

    @property
    def target(self) -> str | None:
        """The target's text, or the name that the problems share."""
        if self._target:
            return self._estimand.text if self._estimand else self._target.strip()
        names = {getattr(entry, "name", None) for entry in self.entries}
        return names.pop() if len(names) == 1 else None

    def scenarios(self, seed: int, examples: int = EXAMPLES) -> list[Scenario]:
        count = whole_number("examples", examples, least=1, most=1000)
        return [
            scenario
            for entry in self.entries
            for example in _examples(entry, seed, count)
            for scenario in self._scenarios(*example)
        ]

    def recipes(self) -> list[Any]:
        """Say what was asked for, in terms that do not depend on Hypothesis' choices.

        Of a strategy, that is the arguments which all its models share.
        """
        return [self._recipe(entry) for entry in self.entries]

    def rebuilt(self, recipe: Mapping[str, Any]) -> Scenario | None:
        """Return the scenario that a baseline stored, unless it holds code, which is not kept."""
        if self._target is None:
            return None
        for kind in _STATED_MODELS:
            if kind.__name__ in recipe:
                return StatedScenario(kind(**recipe[kind.__name__]), self._target)
        return None if recipe["m"] is None else self._scenarios(Model(**recipe), None)[0]

    def trials(
        self, apply: Apply, asked: Sequence[str], d: int, s: float, seed: int
    ) -> list[Trial]:
        """Return what the exact properties are tried on."""
        if self._target and self._estimand:
            return [RegressionTrial(apply, asked, self._estimand, d, s)]
        if self._target:
            generated = Request(self._target, strategy_for(self._target)(d=d, s=s))
            return [CustomTrial(apply, asked, each) for each in generated.scenarios(seed, 2)]
        return [CustomTrial(apply, asked, scenario) for scenario in self.scenarios(seed)]

    def _scenarios(self, source: object, built_by: str | None) -> list[Scenario]:
        if self._target is None:
            if isinstance(source, Problem):
                return [CustomScenario(source, built_by)]
            hint = "; models need a target before them" * isinstance(
                source, Model | WorstCase | StatedModel
            )
            raise TypeError(
                f"expected a target such as 'L2', or an rc.Problem; got {source!r:.80}{hint}"
            )
        if isinstance(source, StatedModel):
            if self._sampler == "local":
                raise ValueError("sampler='local' needs a regression model; leave it out")
            return [StatedScenario(source, self._target)]
        estimand = self._estimand or read_target(self._target)
        if isinstance(source, Model):
            return [RegressionScenario(source, estimand, self._sampler)]
        if isinstance(source, WorstCase):
            families = source.by_noise_level()
            return [WorstCaseScenario(family, estimand, self._sampler) for family in families]
        hint = "; a Problem goes in place of the target" * isinstance(source, Problem)
        raise TypeError(
            "models must be a strategy such as rc.models(d=2), a Model, a list of them, or "
            f"rc.worst_case(); got {source!r:.80}{hint}"
        )

    def _recipe(self, entry: object) -> Any:
        if isinstance(entry, Model | StatedModel):
            return entry.recipe()
        if isinstance(entry, SearchStrategy):
            values = [example.value for example in _examples(entry, 0, EXAMPLES)]
            recipes = [value.recipe() for value in values if isinstance(value, Model)]
            recipes += [_flat_recipe(value) for value in values if isinstance(value, StatedModel)]
            first, *others = recipes or [{}]
            shared = [name for name in first if all(o.get(name) == first[name] for o in others)]
            return {"strategy": {name: first[name] for name in shared}}
        return repr(entry)


def strategy_for(target: Any) -> Callable[..., SearchStrategy[Any]]:
    """Return the function that generates a target's models, if a call names none."""
    name = _name(target)
    if name == "m'(x0)":
        return partial(strategies.models, s=2)
    return _OWN_STRATEGIES.get(name, strategies.models)


def _name(target: Any) -> str:
    """Return theory's name for a target; none for a function, or for a mistake."""
    with suppress(theory.FormulaError):
        return theory.read_target(target).name
    return ""


def _flat_recipe(model: StatedModel) -> dict[str, Any]:
    return model.recipe()[type(model).__name__]


def _flattened(entries: Any, name: str) -> Iterator[Any]:
    if not isinstance(entries, Iterable) or isinstance(entries, str):
        yield entries
        return
    if not (entries := list(entries)):
        raise ValueError(f"{name} is empty, so nothing would be checked; pass at least one")
    for entry in entries:
        yield from _flattened(entry, name)


def _examples(entry: object, seed: int, count: int) -> list[Example]:
    if not isinstance(entry, SearchStrategy):
        return [Example(entry, None)]
    candidates = generate(entry, count * _CANDIDATES_FOR_EACH, seed)
    models = [value for value, _ in candidates if isinstance(value, Model | StatedModel)]
    if len(models) == len(candidates):
        return [Example(model, None) for model in most_varied(models, count)]
    distinct = {built_by or id(value): Example(value, built_by) for value, built_by in candidates}
    return list(distinct.values())[:count]
