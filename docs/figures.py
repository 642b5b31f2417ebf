"""Draw the tutorial's figures from the tutorial's own code: python docs/figures.py"""

import contextlib
import re
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import ratecheck as rc

DOCS = Path(__file__).resolve().parent
SCRIPT = re.compile(r"```python\n# (\w+\.py)\n(.*?)```", re.DOTALL)

with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    for name, code in SCRIPT.findall((DOCS / "tutorial.md").read_text("utf-8")):
        with open(name, "a", encoding="utf-8") as script:
            script.write(code)
    sys.path.insert(0, folder)
    paper = import_module("paper")
    paper.study.plot().savefig(DOCS / "risk.png", dpi=150)
    rc.check_rate(paper.plug_in, paper.hump).plot().savefig(DOCS / "verdict.png", dpi=150)
