"""CPU time and peak memory on ten million rows, beside `pandas.read_csv` when told the format.

python benchmarks/tables.py [ROWS]

Each call runs in a process of its own, and is counted whole, with its imports.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

_A_PIECE = 200_000  # rows; a forked process starts at its parent's peak of memory


def save(path, rows, *, methods=(), failures=0.0, **style):
    """Write the rows as R would, in order of size."""
    rng = np.random.default_rng(0)
    for start in range(0, rows, _A_PIECE):
        index = np.arange(start, start + _A_PIECE)
        n = 100 * 4 ** (4 * index // rows)
        error = np.where(rng.random(n.size) < failures, np.nan, rng.normal(size=n.size) / n**0.5)
        columns = {"method": np.take(methods, index % len(methods))} if methods else {}
        frame = pd.DataFrame({"rep": index, **columns, "n": n, "error": error})
        frame.to_csv(path, mode="a", header=not start, index=False, na_rep="NA", **style)


def cost(code):
    """Return the least CPU seconds and megabytes of three runs."""
    runs, quiet = [], [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    for _ in range(3):
        child = os.posix_spawn(
            sys.executable, [sys.executable, "-c", code], os.environ, file_actions=quiet
        )
        _, status, usage = os.wait4(child, 0)
        assert status == 0, code
        runs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return np.min(runs, axis=0)


TABLES = {
    "write.csv": ({}, {}, None),
    "write.csv2, 1% failed": ({"failures": 0.01}, {"sep": ";", "decimal": ","}, None),
    "three methods": ({"methods": ("mean", "median", "trimmed")}, {}, "method"),
}

if __name__ == "__main__":
    rows = int(float(sys.argv[1])) if len(sys.argv) > 1 else 10**7
    for name, (contents, style, by) in TABLES.items():
        with tempfile.TemporaryDirectory() as folder:
            path = str(Path(folder, "table.csv"))
            save(path, rows, **contents, **style)
            peer = cost(f"import pandas; pandas.read_csv({path!r}, **{style})")
            print(f"{name}: pandas {peer[0]:.1f} s, {peer[1]:.0f} MB")
            words = ["table", path, "--rate", "n^(-1/2)", *["--by", by] * bool(by)]
            for call, code in {
                "read_table": f"import ratecheck; ratecheck.read_table({path!r}, by={by!r})",
                "the command": f"from ratecheck.cli import main; assert main({words}) != 2",
            }.items():
                ours = cost(code)
                time, memory = ours / peer
                print(f"  {call}: {ours[0]:.1f} s ({time:.2f}x), {ours[1]:.0f} MB ({memory:.2f}x)")
