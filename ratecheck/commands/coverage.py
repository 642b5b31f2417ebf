"""`ratecheck coverage`: check that intervals cover as often as they claim."""

import argparse

from ratecheck.commands import outcomes, simulation
from ratecheck.commands.loading import REFERENCE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "estimator", nargs=1, help=f"a function that returns an interval, as {REFERENCE}"
    )
    parser.add_argument("--n", type=float, nargs="+", help="the sample sizes (default 2000)")
    parser.add_argument("--level", type=outcomes.number, help="the coverage claimed (default 0.95)")
    parser.add_argument("--sharp", action="store_true", help="also refute too high a coverage")
    parser.add_argument("--max-width", type=float, help="times as wide as needed (default 3)")
    outcomes.add_output_arguments(parser)
    simulation.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    return simulation.run(arguments, "check_coverage", ("n", "level", "sharp", "max_width"))
