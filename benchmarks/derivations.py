"""Solve bandwidth equations with `theory` and with `sympy.solve`; count the right answers.

    python benchmarks/derivations.py

Each call runs in a fresh fork of one warmed-up process, with sympy's cache cleared, and is
timed in CPU seconds. Both sides are given F, so sympy has nothing to integrate. An answer is
right if, at the values below, it holds the smallest root to 9 digits; sympy may list other
roots beside it. The reference root comes from a scan and bisection in mpmath.
"""

import collections
import multiprocessing
import signal
import statistics
import time

import sympy as sp
from mpmath import mp
from sympy.core.cache import clear_cache

import theory

CPU_SECONDS = 20
VALUES = {"n": 10**6, "s": "3/4", "r": 2, "beta": "1/2", "alpha": "3/2", "gamma": "1/2"}
L = "log(1/h)"
PROBLEMS = [
    ("h", "h"),
    ("3*h**2", "4*h**3"),
    ("sqrt(h)", "sqrt(h)/2"),
    ("r*h**s", "h"),
    ("r*h**s", "h**(beta + 1)"),
    ("h**0.73", "h**1.37"),
    ("h + h**2", "h"),
    ("h**s + h**2", "h"),
    ("h", "h - sin(h)"),
    ("h", "erf(h)"),
    ("h", "exp(-1/h)"),
    ("r*h**s", "exp(-1/h**alpha)"),
    ("h", "uppergamma(-1, 1/h)"),
    ("h", f"h*{L}"),
    ("h", f"h/{L}"),
    ("h", f"1/{L}"),
    (f"h*{L}", f"h*{L}"),
    (f"h*{L}**2", f"h**2*{L}"),
    (f"2*h**2/{L}", f"h*{L}"),
    (f"sqrt(h)*{L}**2", f"1/(2*{L}**2)"),
    ("h", f"h*log({L})"),
    ("r*h**s", f"h**(beta + 1)*{L}"),
    ("r*h**s", f"{L}**(1 - alpha)/(alpha - 1)"),
    (f"r*h**s*{L}**gamma", f"h**(beta + 1)*{L}**alpha"),
]

SYMBOLS = {name: sp.Symbol(name, positive=True) for name in ("h", *VALUES)}
h, n = SYMBOLS["h"], SYMBOLS["n"]


def equation(omega, F):
    return sp.sympify(f"2*n*({F})*({omega})**2 - 1", locals=SYMBOLS, rational=True)


def at_values(expression):
    given = {x: sp.Rational(VALUES[x.name]) for x in expression.free_symbols if x.name in VALUES}
    return expression.subs(given)


def smallest_root(omega, F):
    f = sp.lambdify(h, at_values(equation(omega, F)), "mpmath")
    with mp.workdps(60):
        grid = (mp.exp(-j / mp.mpf(8)) for j in range(320, 0, -1))
        high = next(x for x in grid if f(x) > 0)
        return float(mp.findroot(f, (high * mp.exp(-0.125), high), "bisect", verify=False))


def ours(omega, F):
    """The derivation with its working, and the exact root."""
    found = theory.pointwise_rate(omega, F=F, assume="alpha > 1, beta > 0, gamma > 0")
    found.explain()
    names = {x.name for x in found.equation.free_symbols}
    return [sp.Float(found.bandwidth_at(**{x: VALUES[x] for x in VALUES if x in names}))]


def theirs(omega, F):
    return sp.solve(equation(omega, F), h)


def attempt(solver, problem, pipe):
    signal.setitimer(signal.ITIMER_PROF, CPU_SECONDS)  # its signal ends this process
    clear_cache()
    start = time.process_time()
    try:
        roots = solver(*problem)
    except (NotImplementedError, ValueError):
        roots = []
    seconds = time.process_time() - start
    signal.setitimer(signal.ITIMER_PROF, 0)
    pipe.send((seconds, [complex(at_values(root).evalf(20)) for root in roots]))


def score(solver, problem, truth):
    receiver, sender = multiprocessing.Pipe(duplex=False)
    child = multiprocessing.get_context("fork").Process(
        target=attempt, args=(solver, problem, sender)
    )
    child.start()
    child.join()
    seconds, roots = receiver.recv() if child.exitcode == 0 else (CPU_SECONDS, [])
    if any(abs(root / truth - 1) < 1e-9 for root in roots):
        return "right", seconds
    return "wrong" if roots else "none", seconds


def main():
    for solver in (ours, theirs):  # pay for lazy imports outside the timings
        solver("5*h**3", f"h**2/{L}")
    rows = []
    for problem in PROBLEMS:
        truth = smallest_root(*problem)
        scores = [score(solver, problem, truth) for solver in (ours, theirs)]
        rows.append(("log" in "".join(problem), *scores))
        cells = "".join(f"{outcome:>8} {seconds:7.3f} s" for outcome, seconds in scores)
        print(f"{problem[0]:<24}{problem[1]:<36}{cells}", flush=True)
    for name, column in (("theory", 1), ("sympy.solve", 2)):
        outcomes = collections.Counter(row[column][0] for row in rows)
        print(f"{name}: {dict(outcomes)} in {sum(row[column][1] for row in rows):.2f} s")
    for has_log, label in ((True, "with"), (False, "without")):
        pairs = [(a[1], b[1]) for kind, a, b in rows if kind == has_log]
        ratios = [b / a for a, b in pairs]
        overall = sum(b for _, b in pairs) / sum(a for a, _ in pairs)
        print(
            f"sympy's time over ours, {len(pairs)} problems {label} logarithms: {overall:.1f} in "
            f"all, median {statistics.median(ratios):.1f}, least {min(ratios):.1f}"
        )


if __name__ == "__main__":
    main()
