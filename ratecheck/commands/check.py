"""`ratecheck check`: check the rate of an estimator from a module or a file."""

import argparse

from ratecheck.commands import outcomes, simulation
from ratecheck.commands.loading import REFERENCE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("estimator", nargs=1, help=REFERENCE)
    simulation.add_ladder_arguments(parser)
    parser.add_argument("--sampler", help="auto, local (only the rows nearest x0) or full")
    outcomes.add_arguments(parser)
    simulation.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    names = ("rate", "sharp", "gap", "loss", "max_n", "min_n", "sampler")
    return simulation.run(arguments, "check_rate", names)
