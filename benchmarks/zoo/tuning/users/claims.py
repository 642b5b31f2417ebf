"""A short way to write many checks of one setting."""

from dataclasses import dataclass, field
from typing import Any

from benchmarks.zoo.cases import Check, Setting


@dataclass(frozen=True)
class Claims:
    """Makes checks that share a setting, a label and some options."""

    setting: Setting
    holds: bool
    options: dict[str, Any] = field(default_factory=dict)

    def __call__(
        self, name: str, estimator: Any, target: Any, models: Any = None, *, why: str, **more: Any
    ) -> Check:
        options = self.options | more
        return Check(name, self.setting, self.holds, why, estimator, target, models, options)


def true_and_false(setting: Setting, **options: Any) -> tuple[Claims, Claims]:
    return Claims(setting, True, options), Claims(setting, False, options)
