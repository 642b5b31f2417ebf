"""`ratecheck check`: check an estimator from a module or a file."""

import argparse
import contextlib
import ctypes
import gc
import os
import runpy
import sys
from collections.abc import Callable, Iterator
from functools import partial, reduce
from importlib import import_module
from inspect import ismodule, signature
from pathlib import Path
from typing import Any

import ratecheck
from ratecheck import journal
from ratecheck.commands import outcomes

_MODEL_OPTIONS = (
    *("d", "s", "margin", "sigma", "noise", "design", "dependence", "nu", "omega", "x0"),
    *("heteroscedastic", "dependent", "monotone", "scale", "linear"),
)
_KINDS = ("m", "worst_case", "densities", "treatments")

Files = dict[Path, dict[str, Any]]  # the names of each file that has been run


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("estimator", help="module:name or file.py:name")
    parser.add_argument(
        "target",
        help='"E[g(m)]", "P(m > t)", "sigma^2", "Var(m)", "R^2", "m(x0)", "m\'(x0)", L2, sup, '
        '"excess risk", "f(x0)", entropy or ATE; or, as file.py:name, a Problem or a function of '
        "the model",
    )
    parser.add_argument("--rate", help="a formula in n, in place of theory's rate")
    parser.add_argument("--name", help="what to call the estimator")
    outcomes.add_arguments(parser)

    models = parser.add_argument_group("models (generated, unless --m or --worst-case is given)")
    kind = models.add_mutually_exclusive_group()
    kind.add_argument("--m", help="one regression function, a formula in x (or x1, x2, ...)")
    kind.add_argument("--worst-case", action="store_true", help="hard models that change with n")
    kind.add_argument("--densities", action="store_true", help="densities; X comes alone")
    kind.add_argument("--treatments", action="store_true", help="confounded studies, for ATE")
    models.add_argument("--d", type=int, help="the dimension (default 1)")
    models.add_argument("--s", type=outcomes.number, help="the smoothness (default 1)")
    models.add_argument("--margin", type=outcomes.number, help="the margin exponent (default 1)")
    models.add_argument(
        "--sigma", type=_number_or_formula, help="the noise level, or a formula in x"
    )
    models.add_argument(
        "--noise",
        help='gaussian, bounded, skewed, heavy, bernoulli, poisson, or a law such as "t(3)"',
    )
    models.add_argument(
        "--design",
        help='a density in x, a law such as "beta(2, 5)", or a matrix: file.csv or file.py:name',
    )
    models.add_argument("--dependence", type=outcomes.number, help="of the coordinates, with --m")
    models.add_argument("--nu", nargs="+", help="the design's shape at x0, in h; or left and right")
    models.add_argument("--omega", help="the modulus of continuity at x0, a formula in h")
    models.add_argument("--x0", type=outcomes.number, help="the point of m(x0)")
    for name, meaning in (
        ("heteroscedastic", "noise whose size varies"),
        ("dependent", "dependent coordinates"),
        ("monotone", "rising curves"),
    ):
        models.add_argument(f"--{name}", action="store_const", const=True, help=meaning)
    models.add_argument("--scale", type=outcomes.number, help="of densities (default: several)")
    models.add_argument(
        "--linear", help="in treatments: either (default), propensity, outcomes, both or neither"
    )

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
            _add_to_path(arguments.estimator, arguments.target)  # first, for a `theory` of theirs
            with _never_collected():
                check_rate = ratecheck.check_rate
            files: Files = {}
            estimator = load(arguments.estimator, files)
            verdict = check_rate(estimator, *_problem(arguments, files), **options)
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


@contextlib.contextmanager
def _never_collected() -> Iterator[None]:
    """Hide all objects so far from the garbage collector, now and at exit.

    Libraries leave little garbage as they load, and searching them for it is slow.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def _add_to_path(*references: str) -> None:
    """Let the user's code import from beside its files, and from the current folder."""
    places = [reference.rpartition(":")[0].removesuffix(":") for reference in references]
    folders = [Path(place).resolve().parent for place in places if place.endswith(".py")]
    sys.path[:0] = map(str, [*folders, Path.cwd()])


def load(reference: str, files: Files) -> Any:
    """Return what "module:name" or "file.py:name" refers to."""
    place, _, name = reference.rpartition(":")
    place = place.removesuffix(":")  # pytest's file.py::name
    if not place or not name:
        raise ValueError(f"name it as module:name or file.py:name, got {reference!r}")
    is_file = place.endswith(".py")
    if is_file and not Path(place).is_file():
        raise FileNotFoundError(f"there is no file {place!r} in {Path.cwd()}")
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
    kinds = [kind for kind in _KINDS if getattr(arguments, kind) not in (None, False)]
    target = load(arguments.target, files) if ":" in arguments.target else arguments.target
    if not (isinstance(target, str) or callable(target)):
        if stray := [*options, *kinds]:
            raise ValueError(
                f"{_flag(stray[0])} describes a model, and cannot go with {arguments.target}"
            )
        return target, None
    if len(options.get("nu", ())) == 1:
        options["nu"] = options["nu"][0]
    if "design" in options:
        options["design"] = _design(options["design"], files)
    return target, _models(arguments, target, kinds, options)


def _models(
    arguments: argparse.Namespace, target: Any, kinds: list[str], options: dict[str, Any]
) -> Any:
    from ratecheck.problems.arguments import strategy_for  # slow to import, and --help needs none

    make: Callable[..., Any]
    if arguments.m is not None:
        make, label = partial(ratecheck.Model, arguments.m.strip()), "--m"
    elif kinds:
        make, label = getattr(ratecheck, kinds[0]), _flag(kinds[0])
    else:
        make, label = strategy_for(target), f"{arguments.target} on generated models"
    known = [name for name in signature(make).parameters if name in _MODEL_OPTIONS]
    if unused := [name for name in options if name not in known]:
        *most, last = map(_flag, known)
        raise ValueError(f"{label} takes {', '.join(most)} and {last}, but not --{unused[0]}")
    return make(**options)


def _design(text: str, files: Files) -> Any:
    """Return the matrix or the object that a text names; or the text, if it is a formula."""
    if not text.lower().endswith(".csv"):
        return load(text, files) if ":" in text else text
    import numpy as np

    rows = np.genfromtxt(text, delimiter=",", ndmin=2, encoding="utf-8-sig")
    return rows[1:] if np.isnan(rows[:1]).all() else rows  # below any header


def _number_or_formula(text: str) -> float | str:
    try:
        return outcomes.number(text)
    except ValueError:
        return text


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
