"""`ratecheck check`: check an estimator from a module or a file."""

import argparse
import contextlib
import ctypes
import os
import runpy
import sys
from collections.abc import Iterator
from functools import reduce
from importlib import import_module
from inspect import ismodule
from pathlib import Path
from typing import Any

import ratecheck
from ratecheck import journal
from ratecheck.commands import outcomes

_MODEL_OPTIONS = ("d", "s", "margin", "sigma", "noise", "design", "nu", "omega", "x0")

Files = dict[Path, dict[str, Any]]  # the names of each file that has been run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("estimator", help="module:name or file.py:name")
    parser.add_argument(
        "target",
        help='"E[g(m)]", "P(m > t)", "sigma^2", "m(x0)", L2 or sup; or a Problem, as file.py:name',
    )
    parser.add_argument("--rate", help="a formula in n, in place of theory's rate")
    parser.add_argument("--name", help="what to call the estimator")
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

    study = parser.add_argument_group("long studies")
    study.add_argument("--n-jobs", "-j", type=int, help="how many cores to use; -1 for all")
    study.add_argument("--checkpoint", metavar="DIR", help="keep finished work here, and resume")
    study.add_argument(
        "--progress",
        action=argparse.BooleanOptionalAction,
        help="show the time left (default: on a terminal)",
    )


def run(arguments: argparse.Namespace) -> int:
    folder = outcomes.report_folder(arguments)
    names = ("rate", "sharp", "gap", "loss", "seed", "max_n", "min_n", "examples", "sampler")
    options = outcomes.given(arguments, (*names, "name", "n_jobs", "checkpoint", "progress"))
    journal.latest = None
    try:
        with _output_diverted():
            files: Files = {}
            estimator = load(arguments.estimator, files)
            problem = _problem(arguments, files)
            verdict = ratecheck.check_rate(estimator, *problem, **options)
    except SystemExit as stop:  # its code would read as a verdict
        raise ValueError(f"the estimator called sys.exit({stop.code!r}); raise instead") from None
    except KeyboardInterrupt:
        if journal.latest is not None:
            outcomes.show([journal.latest], folder, json=arguments.json)
        elif arguments.json:
            print(journal.as_json({"error": "interrupted before any result"}))
        raise
    return outcomes.show([verdict], folder, json=arguments.json)


@contextlib.contextmanager
def _output_diverted() -> Iterator[None]:
    """Send to standard error whatever the estimator prints: in Python, in C, or in a worker."""
    sys.stdout.flush()
    original = os.dup(1)
    os.dup2(2, 1)
    try:
        with contextlib.redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        if os.name == "posix":
            ctypes.CDLL(None).fflush(None)
        os.dup2(original, 1)
        os.close(original)


def load(reference: str, files: Files) -> Any:
    """Return what "module:name" or "file.py:name" refers to."""
    place, _, name = reference.rpartition(":")
    place = place.removesuffix(":")  # pytest's file.py::name
    if not place or not name:
        raise ValueError(f"name it as module:name or file.py:name, got {reference!r}")
    is_file = place.endswith(".py")
    if is_file and not Path(place).is_file():
        raise FileNotFoundError(f"there is no file {place!r} in {Path.cwd()}")
    sys.path[:0] = [str(Path(place).resolve().parent)] * is_file + [str(Path.cwd())]
    try:
        if is_file and (path := Path(place).resolve()) not in files:
            files[path] = runpy.run_path(place)
        names = files[path] if is_file else vars(import_module(place))
    except (Exception, SystemExit) as error:
        raise ImportError(f"cannot load {place}: {type(error).__name__}: {error}") from None
    first, *attributes = name.split(".")
    try:
        return reduce(getattr, attributes, names[first])
    except (KeyError, AttributeError):
        public = [key for key, value in names.items() if not ismodule(value) and key[0] != "_"]
        raise ImportError(f"{place} has no {name!r}; it has {', '.join(public[:20])}") from None


def _problem(arguments: argparse.Namespace, files: Files) -> tuple[Any, Any]:
    """Return the target and the models of a check."""
    options = outcomes.given(arguments, _MODEL_OPTIONS)
    if ":" not in arguments.target:
        return arguments.target, _models(arguments, options)
    stray = [*options, *["m"] * (arguments.m is not None), *["worst-case"] * arguments.worst_case]
    if stray:
        raise ValueError(f"--{stray[0]} describes a model, and cannot go with {arguments.target}")
    return load(arguments.target, files), None


def _models(arguments: argparse.Namespace, options: dict[str, Any]) -> Any:
    if len(options.get("nu", ())) == 1:
        options["nu"] = options["nu"][0]
    if arguments.m is not None:
        return ratecheck.Model(arguments.m.strip(), **options)
    if not arguments.worst_case:
        return ratecheck.models(**options)
    if unused := sorted(set(options) - {"d", "s", "nu", "sigma"}):
        raise ValueError(f"--worst-case takes --d, --s, --nu and --sigma, but not --{unused[0]}")
    return ratecheck.worst_case(**options)
