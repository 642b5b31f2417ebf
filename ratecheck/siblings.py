"""Our package `theory`, even in a project whose own module has taken that name.

The folder that holds `ratecheck` is this module's path, so ours is then imported as
`ratecheck.siblings.theory`. That is why its modules import each other by relative names.
"""

from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

_FOLDER = Path(__file__).parents[1]
__path__ = [str(_FOLDER)]


def _is_ours(name: str) -> bool:
    origin = getattr(find_spec(name), "origin", None) or ""
    return Path(origin).resolve() == (_FOLDER / name / "__init__.py").resolve()


if TYPE_CHECKING or _is_ours("theory"):
    import theory as theory
else:
    theory = import_module(f"{__name__}.theory")
