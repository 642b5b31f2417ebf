"""Run a function of `released.py` in a virtual environment that holds one release.

Old releases need numpy 1, and ratecheck needs numpy 2, so they cannot share a process.
"""

import pickle
import subprocess
import sys
import venv
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path

import numpy as np

from benchmarks.real_bugs import released


@dataclass(frozen=True)
class Release:
    """A function of `released.py`, and what pip installs for it: the package under test first."""

    function: Callable
    requirements: str

    def __str__(self) -> str:
        return self.requirements.split()[0].replace("==", " ")

    def install(self, folder: Path) -> Path:
        """Return the environment's interpreter, after building it in `folder` if it is new."""
        home = folder / str(self).replace(" ", "-")
        python, receipt = home / "bin" / "python", home / f"{self.requirements}.installed"
        if not receipt.exists():
            venv.create(home, symlinks=True)
            pip = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-compile"]
            subprocess.run([*pip, *self.requirements.split()], check=True)
            receipt.touch()
        return python


@contextmanager
def served(function: Callable, python: Path | str) -> Iterator[Callable]:
    """Yield a stand-in for `function` that has the interpreter `python` compute its answers."""
    command = [python, "-I", "-W", "ignore", released.__file__, function.__name__]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:

        @wraps(function)
        def call(*arguments, **named):
            arrays = map(np.asarray, (*arguments, *named.values()))
            pickle.dump([(a.tobytes(), a.dtype.str, a.shape) for a in arrays], server.stdin)
            server.stdin.flush()
            answer = pickle.load(server.stdout)
            if isinstance(answer, str):
                raise RuntimeError(answer)
            return answer

        try:
            yield call
        finally:
            server.kill()
