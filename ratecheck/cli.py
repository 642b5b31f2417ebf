"""The `ratecheck` command. Exit codes: 0 agrees, 1 refuted, 2 bad input, 3 inconclusive."""

import argparse
import json
import sys
import traceback
from collections.abc import Sequence
from importlib import metadata

from ratecheck.commands import check, derive

BAD_INPUT, INTERRUPTED = 2, 130
_COMMANDS = {
    "check": (check, "check an estimator's rate by simulation"),
    "derive": (derive, "derive a rate, and show the working"),
}


def main(argv: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="ratecheck", description=__doc__)
    parser.add_argument("--version", action="version", version=metadata.version("ratecheck"))
    subparsers = parser.add_subparsers(dest="command", required=True)
    for name, (command, summary) in _COMMANDS.items():
        command.add_arguments(subparsers.add_parser(name, help=summary, description=summary))
    arguments = parser.parse_args(argv)
    try:
        return _COMMANDS[arguments.command][0].run(arguments)
    except KeyboardInterrupt:
        return INTERRUPTED
    except (ValueError, TypeError, ImportError, OSError) as error:
        print(f"ratecheck {arguments.command}: {error}", file=sys.stderr)
        if arguments.json:
            print(json.dumps({"error": str(error)}))
    except Exception:  # our own fault; Python's exit code, 1, would read as a refutation
        traceback.print_exc()
    return BAD_INPUT
