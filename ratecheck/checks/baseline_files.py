"""The JSON file of one test's baselines. It is data: nothing in it is run."""

import json
import math
import re
from pathlib import Path
from typing import Any

from ratecheck.inference.changes import BLOCKS
from ratecheck.reports.files import write_atomically

FORMAT, VERSION = "ratecheck-baseline", 1
MOST_REPLICATIONS = 2**20


def read(path: Path) -> dict[str, Any]:
    """Return the file's baselines by name; none, if there is no file."""
    if not path.exists():
        return {}
    try:
        document = json.loads(path.read_bytes())
        _require(document["format"] == FORMAT, "format")
        if document["version"] <= VERSION:
            for baseline in document["baselines"].values():
                _validate(baseline)
            return document["baselines"]
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise damaged(path, error) from None
    raise ValueError(
        f"{path} has version {document['version']} of the baseline format, and this ratecheck "
        f"reads version {VERSION}; upgrade ratecheck. The file was left as it is"
    )


def write(path: Path, name: str, baseline: dict[str, Any]) -> None:
    """Store one baseline beside the file's others."""
    document = {"format": FORMAT, "version": VERSION, "baselines": read(path) | {name: baseline}}
    text = json.dumps(document, indent=1, allow_nan=False)
    # A list of numbers goes on one line.
    text = re.sub(r"\[\n[-+.,e\d\s]+\]", lambda match: json.dumps(json.loads(match[0])), text)
    write_atomically(path, text + "\n")


def damaged(path: Path, error: Exception) -> ValueError:
    return ValueError(
        f"{path} is damaged ({type(error).__name__}: {error}), and was left as it is; restore it "
        "from version control, or delete it and run pytest --rate-update-baselines"
    )


def _validate(baseline: dict[str, Any]) -> None:
    _require(isinstance(baseline["request"], dict), "request")
    _require(isinstance(baseline["models"], list) and len(baseline["models"]) > 0, "models")
    for entry in baseline["models"]:
        count, losses = entry["replications"], entry["losses"]
        _require(isinstance(entry["model"]["m"], str | None), "model")
        _require(
            type(count) is int and count in range(BLOCKS, MOST_REPLICATIONS + 1, BLOCKS),
            "replications",
        )
        _require(len(losses) == BLOCKS and all(0 < loss < math.inf for loss in losses), "losses")
        _require(all(type(word) is int and word >= 0 for word in entry["seed"]), "seed")
        _require(entry["truth"] is None or math.isfinite(entry["truth"]), "truth")
        for name in ("setting", "samples"):
            _require(all(map(math.isfinite, entry[name])), name)


def _require(holds: bool, name: str) -> None:
    if not holds:
        raise ValueError(f"bad {name!r}")
