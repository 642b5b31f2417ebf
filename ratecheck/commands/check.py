"""`ratecheck check`: check an estimator from a module or a file."""

import argparse
import contextlib
import runpy
import sys
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import Any

import ratecheck
from ratecheck.commands import outcomes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("estimator", help="module:name or file.py:name")
    parser.add_argument("target", help='"E[g(m)]", "P(m > t)", "sigma^2", "m(x0)", L2 or sup')
    parser.add_argument("--rate", help="a formula in n, in place of theory's rate")
    outcomes.add_arguments(parser)

    models = parser.add_argument_group("models (generated, unless --m or --worst-case is given)")
    kind = models.add_mutually_exclusive_group()
    kind.add_argument("--m", help="one regression function, a formula in x (or x1, x2, ...)")
    kind.add_argument("--worst-case", action="store_true", help="hard models that change with n")
    models.add_argument("--d", type=int, help="the dimension (default 1)")
    models.add_argument("--s", type=outcomes.number, help="the smoothness (default 1)")
    models.add_argument("--margin", type=outcomes.number, help="the margin exponent (default 1)")
    models.add_argument("--sigma", type=outcomes.number, help="the noise level")
    models.add_argument("--noise", help="gaussian, bounded, skewed or heavy")
    models.add_argument("--design", help="the density of each coordinate, a formula in x")
    models.add_argument("--nu", nargs="+", help="the design's shape at x0, in h; or left and right")
    models.add_argument("--omega", help="the modulus of continuity at x0, a formula in h")
    models.add_argument("--x0", type=outcomes.number, help="the point of m(x0)")

    simulation = parser.add_argument_group("simulation")
    simulation.add_argument("--seed", type=int)
    simulation.add_argument("--max-n", type=float, help="the largest sample size")
    simulation.add_argument("--min-n", type=float, help="the smallest sample size")
    simulation.add_argument("--examples", type=int, help="how many models to generate")
    simulation.add_argument("--sampler", help="auto, local (only the rows nearest x0) or full")


def run(arguments: argparse.Namespace) -> int:
    check_rate = ratecheck.check_rate  # loads `theory` before the user's folder could hide it
    names = ("rate", "sharp", "gap", "loss", "seed", "max_n", "min_n", "examples", "sampler")
    with contextlib.redirect_stdout(sys.stderr):  # the estimator may print
        estimator, models = load(arguments.estimator), _models(arguments)
        verdict = check_rate(
            estimator, arguments.target, models, **outcomes.given(arguments, names)
        )
    return outcomes.show(verdict, arguments)


def load(reference: str) -> Any:
    """Return what "module:name" or "file.py:name" refers to."""
    place, _, name = reference.rpartition(":")
    place = place.removesuffix(":")  # pytest's file.py::name
    if not place or not name:
        raise ValueError(f"name the estimator as module:name or file.py:name, got {reference!r}")
    is_file = place.endswith(".py")
    if is_file and not Path(place).is_file():
        raise FileNotFoundError(f"there is no file {place!r} in {Path.cwd()}")
    sys.path[:0] = [str(Path(place).resolve().parent)] * is_file + [str(Path.cwd())]
    try:
        names = runpy.run_path(place) if is_file else vars(import_module(place))
    except (Exception, SystemExit) as error:
        raise ImportError(f"cannot load {place}: {type(error).__name__}: {error}") from None
    first, *attributes = name.split(".")
    try:
        return reduce(getattr, attributes, names[first])
    except (KeyError, AttributeError):
        public = [key for key, value in names.items() if callable(value) and key[0] != "_"]
        raise ImportError(f"{place} has no {name!r}; it has {', '.join(public[:20])}") from None


def _models(arguments: argparse.Namespace) -> Any:
    names = ("d", "s", "margin", "sigma", "noise", "design", "nu", "omega", "x0")
    options = outcomes.given(arguments, names)
    if len(options.get("nu", ())) == 1:
        options["nu"] = options["nu"][0]
    if arguments.m is not None:
        return ratecheck.Model(arguments.m, **options)
    if not arguments.worst_case:
        return ratecheck.models(**options)
    if unused := sorted(set(options) - {"d", "s", "nu", "sigma"}):
        raise ValueError(f"--worst-case takes --d, --s, --nu and --sigma, but not --{unused[0]}")
    return ratecheck.worst_case(**options)
