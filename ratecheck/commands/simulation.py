"""What the commands that simulate share: the options of a study, and running it."""

import argparse
import math
import sys
from collections.abc import Callable
from typing import Any

import ratecheck
from ratecheck import journal
from ratecheck.commands import models, outcomes
from ratecheck.commands.loading import Files, add_to_path, load, never_collected, output_diverted

_STUDY_OPTIONS = ("name", "seed", "examples", "seconds", "n_jobs", "checkpoint", "progress")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--name", help="what to call the estimator")
    models.add_arguments(parser)

    simulation = parser.add_argument_group("simulation")
    simulation.add_argument("--seed", type=int)
    simulation.add_argument("--examples", type=int, help="how many models to generate")

    study = parser.add_argument_group("long studies")
    study.add_argument("--seconds", type=float, help="stop after this long, with what was found")
    study.add_argument("--n-jobs", "-j", type=int, help="how many cores to use; -1 for all")
    study.add_argument("--checkpoint", metavar="DIR", help="keep finished work here, and resume")
    study.add_argument(
        "--progress",
        action=argparse.BooleanOptionalAction,
        help="show the time left (default: on a terminal)",
    )


def add_ladder_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rate", help="a formula in n, in place of theory's rate")
    parser.add_argument("--min-n", type=float, help="the smallest sample size")
    parser.add_argument("--max-n", type=float, help="the largest sample size")


def _one_estimator(references: list[str], files: Files) -> object:
    return load(references[0], files)


def run(
    arguments: argparse.Namespace,
    study: str,
    names: tuple[str, ...],
    load_estimator: Callable[[list[str], Files], object] = _one_estimator,
    loaded: Callable[[Files], dict[str, Any]] = lambda files: {},
) -> int:
    """Call the function `study` with the options in `names`, and any that must be `loaded`."""
    folder = outcomes.report_folder(arguments)
    options = outcomes.given(arguments, (*names, *_STUDY_OPTIONS))
    if sys.platform == "linux":  # where it costs little to keep the estimator from our exit code
        options.setdefault("seconds", math.inf)
    journal.latest = None
    try:
        with output_diverted():
            add_to_path(*arguments.estimator, arguments.target)  # before we import our `theory`
            with never_collected():
                function = getattr(ratecheck, study)
            files: Files = {}
            estimator = load_estimator(arguments.estimator, files)
            target, given_models = models.read(arguments, files)
            result = function(estimator, target, given_models, **options, **loaded(files))
    except KeyboardInterrupt:
        if journal.latest is not None:
            outcomes.show([journal.latest], folder, json=arguments.json)
        elif arguments.json:
            print(journal.as_json({"error": "interrupted before any result"}))
        raise
    return outcomes.show([result], folder, json=arguments.json)
