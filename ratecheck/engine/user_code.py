"""Tell the user's own code from installed libraries, and pack it for workers."""

import io
import os
import site
import sys
import sysconfig
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

_OUR_PACKAGES = ("ratecheck", "theory", "estimators")
_inherited: list[object] = []  # by this process, from the one that forked it


def is_library(module: str | None) -> bool:
    """Whether a loaded module was installed, or came with Python, and so is not being edited."""
    if module in sys.builtin_module_names:
        return True
    file = _file_of(sys.modules.get(module or ""))
    return module != "__main__" and file.startswith(_library_folders())


def pack(work: Any, name: str, inherited: Sequence[object] = ()) -> bytes:
    """Pickle `work` with the user's code inside it, apart from what the worker has inherited.

    A worker may be unable to import a test file, or may hold an older version of a module.
    """
    import cloudpickle

    places = {id(thing): place for place, thing in enumerate(inherited)}

    class Pickler(cloudpickle.Pickler):
        def reducer_override(self, thing: object) -> Any:
            if id(thing) in places:
                return _inherited_at, (places[id(thing)],)
            return super().reducer_override(thing)

    def pickled() -> bytes:
        Pickler(file := io.BytesIO()).dump(work)
        return file.getvalue()

    registered = cloudpickle.list_registry_pickle_by_value()
    modules = [] if inherited else _own_python_modules()  # a fork has them as they are
    own = [module for module in modules if module.__name__ not in registered]
    try:
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        with suppress(Exception):  # a module with a lock or a handle has to be imported there
            return pickled()
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
    try:
        return pickled()
    except Exception as error:
        raise TypeError(
            f"{name} or its problem cannot be sent to workers ({error}); create that object inside "
            "the function that uses it, or set n_jobs=1"
        ) from None


def inherit(things: Sequence[object]) -> None:
    _inherited[:] = things


def _inherited_at(place: int) -> object:
    return _inherited[place]


def _own_python_modules() -> list[ModuleType]:
    """Leave out compiled extensions, and the packages above them, which would take them along."""
    own = {
        name: module
        for name, module in sys.modules.copy().items()
        if _file_of(module) and not is_library(name) and name == module.__name__
    }
    compiled = [f"{name}." for name in own if _file_of(own[name]).endswith((".so", ".pyd"))]
    return [own[name] for name in own if not any(c.startswith(f"{name}.") for c in compiled)]


def _file_of(module: object) -> str:
    file = getattr(module, "__dict__", {}).get("__file__")
    return file if isinstance(file, str) else ""


@cache
def _library_folders() -> tuple[str, ...]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    folders += [entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
    folders += [str(Path(__file__).parents[2] / package) for package in _OUR_PACKAGES]
    return tuple(os.path.join(folder, "") for folder in folders)
