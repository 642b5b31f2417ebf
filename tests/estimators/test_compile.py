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
