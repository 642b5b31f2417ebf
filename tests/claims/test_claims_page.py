"""docs/claims.md names tests that exist, and leaves out no file of claims."""

import ast
import re
from pathlib import Path

FOLDER = Path(__file__).parent
PAGE = (FOLDER.parents[1] / "docs" / "claims.md").read_text(encoding="utf-8")
NAMED = re.findall(r"\b(test_\w+\.py)(?:::(\w+))?", PAGE)


def names_defined_in(file):
    tree = ast.parse((FOLDER / file).read_text(encoding="utf-8"))
    return {getattr(statement, "name", None) for statement in tree.body}


def test_the_page_names_each_file_of_claims_and_no_other():
    files = {path.name for path in FOLDER.glob("test_*.py")} - {Path(__file__).name}
    assert {file for file, _ in NAMED} == files


def test_every_test_that_the_page_names_exists():
    tests = [(file, name) for file, name in NAMED if name]
    assert tests
    assert [(file, name) for file, name in tests if name not in names_defined_in(file)] == []
