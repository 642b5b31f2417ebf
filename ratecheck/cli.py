"""The `ratecheck` command. Exit codes: 0 agrees, 1 refuted, 2 bad input, 3 inconclusive."""

import argparse
import io
import json
import re
import sys
import traceback
from collections.abc import Sequence
from importlib import metadata
from typing import NoReturn

from ratecheck.commands import check, compare, coverage, derive, limit, size, table

BAD_INPUT, INTERRUPTED = 2, 130
_COMMANDS = {
    "check": (check, "check an estimator's rate by simulation"),
    "limit": (limit, "check that error / rate tends to a stated law"),
    "coverage": (coverage, "check that intervals cover as often as they claim"),
    "size": (size, "check that a test holds its level"),
    "compare": (compare, "measure several estimators on the same samples"),
    "derive": (derive, "derive a rate, and show the working"),
    "table": (table, "measure or judge what R, Julia or MATLAB simulated"),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """Raise, so that a bad option is reported like any other bad input."""
        raise ValueError(f"{message}; see {self.prog} --help")


def _not_an_option(word: str) -> str:
    """Put a space before a formula such as -x^2, which argparse would take for an option."""
    return f" {word}" if re.match(r"-(?!-|h$|j)", word) else word


def main(argv: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if argv is None else list(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack a sign that we print
        sys.stdout.reconfigure(errors="backslashreplace")
    parser = _Parser(prog="ratecheck", description=__doc__)
    parser.add_argument("--version", action="version", version=metadata.version("ratecheck"))
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, (command, summary) in _COMMANDS.items():
        command.add_arguments(subparsers.add_parser(name, help=summary, description=summary))
    try:
        arguments, unknown = parser.parse_known_args(map(_not_an_option, words))
        if unknown:
            stray = " ".join(word.strip() for word in unknown)
            subparsers.choices[arguments.command].error(f"unrecognized arguments: {stray}")
        return _COMMANDS[arguments.command][0].run(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except (ValueError, TypeError, ImportError, OSError) as error:
        problem = str(error)
    except Exception as error:  # Python's exit code, 1, would read as a refutation
        traceback.print_exc()
        problem = f"unexpected {type(error).__name__}: {error}"
    program = f"ratecheck {words[0]}" if words and words[0] in _COMMANDS else "ratecheck"
    from ratecheck.naming import printable  # it loads numpy, which --help does not need

    print(printable(f"{program}: {problem}"), file=sys.stderr)
    if "--json" in words:
        print(json.dumps({"error": problem}))
    return BAD_INPUT
