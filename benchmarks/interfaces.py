"""What each public call costs in a running process, under pytest and from the command line.

    python -m benchmarks.interfaces

Each row is one check of a textbook estimator, in CPU seconds. The last two columns are whole
processes, so they include starting Python and importing.
"""

import os
import runpy
import subprocess
import tempfile
import time
from pathlib import Path

METHODS = """
import math
import numpy as np
import ratecheck as rc

normal = rc.Problem(lambda n, rng: rng.normal(size=n), 0.0, rate="n^(-1/2)")
def norm():
    from scipy import stats  # slow, so only where it is used
    return stats.norm()
def mean(x): return x.mean()
def median(x): return np.median(x)
def interval(x): return x.mean() + np.array([-1.96, 1.96]) / len(x) ** 0.5
def z_squared(x): return len(x) * x.mean() ** 2
def p_value(x): return math.erfc((z_squared(x) / 2) ** 0.5)
both = {"mean": mean, "median": median}
def rice(X, y): return np.mean(np.diff(y[np.argsort(X[:, 0])]) ** 2) / 2
"""
CALLS = {
    "rc.check_rate(mean, normal)": "check m.py:mean m.py:normal",
    "rc.check_rate(rice, 'sigma^2')": "check m.py:rice sigma^2",
    "rc.check_coverage(interval, normal, n=50)": "coverage m.py:interval m.py:normal --n 50",
    "rc.check_coverage(interval, normal, n=50_000)": "coverage m.py:interval m.py:normal --n 50000",
    "rc.check_size(p_value, normal, n=50)": "size m.py:p_value m.py:normal --n 50",
    "rc.check_size(p_value, normal, n=50_000)": "size m.py:p_value m.py:normal --n 50000",
    "rc.check_limit(mean, normal, law=norm())": "limit m.py:mean m.py:normal --law norm(0,1)",
    "rc.compare(both, normal, n=[50])": ("compare m.py:mean m.py:median m.py:normal --n 50"),
    "rc.compare(both, normal, n=[50_000])": ("compare m.py:mean m.py:median m.py:normal --n 50000"),
    "rc.check_properties(mean, normal)": None,
    "rc.check_properties(rice, 'sigma^2')": None,
}


def seconds_of_a_process(words, folder):
    before = os.times()
    done = subprocess.run(words, cwd=folder, capture_output=True)
    after = os.times()
    if done.returncode:
        raise RuntimeError((done.stdout + done.stderr).decode())
    return f"{sum(after[2:4]) - sum(before[2:4]):.2f}"


def main():
    print("| Call | Python | pytest | Command line |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "m.py").write_text(METHODS)
        names = runpy.run_path(f"{folder}/m.py")
        for call, command in CALLS.items():
            eval(call, names)  # imports what the call needs
            start = time.process_time()
            eval(call, names)
            cells = [f"`{call[3:]}`", f"{time.process_time() - start:.2f}"]
            Path(folder, "test_m.py").write_text(f"{METHODS}\ndef test_it(): {call}\n")
            cells.append(seconds_of_a_process(["pytest", "test_m.py"], folder))
            words = ["ratecheck", *command.split()] if command else None
            cells.append(seconds_of_a_process(words, folder) if words else "")
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
