"""What the commands that give a verdict share: their options, their output, their exit code."""

import argparse
import json
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

EXIT_CODES = {"agrees": 0, "refuted": 1, "inconclusive": 3}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sharp", action="store_true", help="also refute a faster fall")
    parser.add_argument("--gap", type=number, help="the gap in the exponent to resolve (0.1)")
    parser.add_argument("--loss", type=_loss, help="mae (default), rmse, median, or a quantile")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def number(text: str) -> float:
    """Read a decimal or a fraction such as 1/2."""
    try:
        return float(Fraction(text)) if "/" in text else float(text)
    except ZeroDivisionError:
        raise ValueError(text) from None


def given(arguments: argparse.Namespace, names: Iterable[str]) -> dict[str, Any]:
    """Return the options that the user set, so that the others keep the library's defaults."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def show(verdict: Any, arguments: argparse.Namespace) -> int:
    """Print the verdict, and return the exit code."""
    print(json.dumps(verdict.to_dict()) if arguments.json else verdict.explain())
    return EXIT_CODES[verdict.outcome]


def _loss(text: str) -> str | float:
    return text.lower() if text.isalpha() else number(text)
