"""`ratecheck limit`: check that error / rate tends to a stated law."""

import argparse
from typing import Any

from ratecheck.commands import outcomes, simulation
from ratecheck.commands.loading import REFERENCE, Files, load


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("estimator", nargs=1, help=REFERENCE)
    parser.add_argument(
        "--law",
        required=True,
        help=f'a distribution of scipy.stats, as "norm(0, 2)"; or {REFERENCE}',
    )
    simulation.add_ladder_arguments(parser)
    outcomes.add_output_arguments(parser)
    simulation.add_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    def loaded(files: Files) -> dict[str, Any]:
        text = arguments.law
        return {"law": load(text, files) if ":" in text else text}

    return simulation.run(arguments, "check_limit", ("rate", "min_n", "max_n"), loaded=loaded)
