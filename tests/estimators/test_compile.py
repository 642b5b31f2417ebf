"""Loops are compiled late, once, and wherever the package is installed."""

import os
import shutil
import subprocess
import sys

import pytest

from estimators.compiled import jit

CALLER = """
from compiled.jit import jit
from other.compiled.callee import step

@jit
def advance(x):
    return step(x)

print(advance(1), sum(advance.stats.cache_hits.values()))
"""
CALLEE = """
from compiled.jit import inlined

@inlined
def step(x):
    return x + {}
"""


@pytest.fixture
def folder(tmp_path):
    """A package laid out as ours is, in which a loop calls one from another folder."""
    (tmp_path / "compiled").mkdir()
    (tmp_path / "other/compiled").mkdir(parents=True)
    shutil.copy(jit.__file__, tmp_path / "compiled")
    (tmp_path / "caller.py").write_text(CALLER)
    (tmp_path / "other/compiled/callee.py").write_text(CALLEE.format(1))
    return tmp_path


def start(folder, **variables):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    command = [sys.executable, folder / "caller.py"]
    return subprocess.Popen(command, env=inherited | variables, stdout=subprocess.PIPE, text=True)


def answer_and_cache_hits(process):
    return tuple(map(int, process.communicate()[0].split()))


def test_importing_the_estimators_does_not_import_numba():
    code = "import sys, estimators; sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_cache_filled_by_two_at_once_is_reused_until_a_callee_changes(folder):
    together = [start(folder), start(folder)]
    assert [answer_and_cache_hits(process)[0] for process in together] == [2, 2]
    assert answer_and_cache_hits(start(folder)) == (2, 1)
    (folder / "other/compiled/callee.py").write_text(CALLEE.format(10))
    assert answer_and_cache_hits(start(folder)) == (11, 0)


def test_loops_run_where_no_cache_can_be_written(folder):
    blocked = folder / "__pycache__"
    blocked.touch()  # A file in the folder's place stops even the superuser.
    process = start(folder, HOME=str(blocked), XDG_CACHE_HOME=str(blocked))
    assert answer_and_cache_hits(process) == (2, 0)


@pytest.mark.parametrize(("files", "length"), [("*.nbi", 0), ("*.nbc", 100)])
def test_a_cache_file_that_was_cut_short_is_replaced(folder, files, length):
    start(folder).communicate()
    [file] = (folder / "__pycache__").glob(files)
    os.truncate(file, length)
    assert answer_and_cache_hits(start(folder)) == (2, 0)
    assert answer_and_cache_hits(start(folder)) == (2, 1)


def test_cached_loops_load_without_the_compiler():
    """One of these loops allocates, and the other does not."""
    calls = "neighbour_moment(np.eye(3), [1, 2, 3]); local_polynomial([0, 1, 2], [1, 2, 3], 1, h=2)"
    imports = "import sys, numpy as np; from estimators import *"
    exec(f"{imports}; {calls}", {})  # Fill the cache.
    code = f"{imports}; {calls}; sys.exit('numba.np.linalg' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_turning_numba_off_is_refused_with_the_remedy():
    command = [sys.executable, "-c", "import estimators; estimators.in_degrees([0, 1, 3])"]
    variables = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    message = subprocess.run(command, env=variables, capture_output=True, text=True).stderr
    assert "RuntimeError: NUMBA_DISABLE_JIT is set" in message
    assert "unset it" in message
