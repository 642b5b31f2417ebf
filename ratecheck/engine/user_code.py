"""Tell the user's own code from installed libraries, and pack it for workers."""

import os
import site
import sys
import sysconfig
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

_OUR_PACKAGES = ("ratecheck", "theory", "estimators")


def is_library(module: str | None) -> bool:
    """Whether a loaded module was installed, or came with Python, and so is not being edited."""
    if module in sys.builtin_module_names:
        return True
    file = getattr(sys.modules.get(module or ""), "__dict__", {}).get("__file__")
    return module != "__main__" and isinstance(file, str) and file.startswith(_library_folders())


def pack(work: Any, name: str) -> bytes:
    """Pickle `work` with the user's code inside it.

    A worker may be unable to import a test file, or may hold an older version of a module.
    """
    import cloudpickle

    registered = cloudpickle.list_registry_pickle_by_value()
    own = [
        module
        for key, module in sys.modules.copy().items()
        if getattr(module, "__dict__", {}).get("__file__", None)
        and not is_library(key)
        and key == module.__name__
        and key not in registered
    ]
    try:
        for module in own:
            cloudpickle.register_pickle_by_value(module)
        with suppress(Exception):  # a module with a lock or a handle has to be imported there
            return cloudpickle.dumps(work)
    finally:
        for module in own:
            cloudpickle.unregister_pickle_by_value(module)
    try:
        return cloudpickle.dumps(work)
    except Exception as error:
        raise TypeError(
            f"{name} cannot be sent to workers ({error}); create that object inside the "
            "estimator, or set n_jobs=1"
        ) from None


@cache
def _library_folders() -> tuple[str, ...]:
    folders = [sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages()]
    folders += [entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
    folders += [str(Path(__file__).parents[2] / package) for package in _OUR_PACKAGES]
    return tuple(os.path.join(folder, "") for folder in folders)
