"""`ratecheck size`: check that a test rejects a true null no more often than it claims."""

import argparse

from ratecheck.commands import outcomes, simulation
from ratecheck.commands.loading import REFERENCE


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "estimator",
        nargs=1,
        metavar="test",
        help=f"a function that returns a p-value, as {REFERENCE}",
    )
    parser.add_argument("--n", type=float, nargs="+", help="the sample sizes (default 2000)")
    parser.add_argument("--alpha", type=outcomes.number, help="the level (default 0.05)")
    parser.add_argument("--sharp", action="store_true", help="also refute a conservative test")
    outcomes.add_output_arguments(parser)
    simulation.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    return simulation.run(arguments, "check_size", ("n", "alpha", "sharp"))
