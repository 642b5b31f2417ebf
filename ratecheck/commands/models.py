"""The target and the models of a study, from the command line."""

import argparse
from collections.abc import Callable
from functools import partial
from inspect import signature
from typing import Any

import ratecheck
from ratecheck.commands import outcomes
from ratecheck.commands.loading import Files, load

_MODEL_OPTIONS = (
    *("d", "s", "margin", "sigma", "noise", "design", "dependence", "nu", "omega", "x0"),
    *("heteroscedastic", "dependent", "monotone", "scale", "linear"),
)
_KINDS = ("m", "worst_case", "densities", "treatments")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "target",
        help='"E[g(m)]", "P(m > t)", "sigma^2", "Var(m)", "R^2", "m(x0)", "m\'(x0)", L2, sup, '
        '"excess risk", "f(x0)", entropy or ATE; or, as file.py:name, a Problem or a function of '
        "the model",
    )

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


def read(arguments: argparse.Namespace, files: Files) -> tuple[Any, Any]:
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
