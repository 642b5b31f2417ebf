"""Run the examples of the README and the manual, and follow their links.

A `python` block is run or, if its first line is `# name.py`, added to that file. What a `pycon` or
a `console` block prints must match the page, where "..." stands for any text. Each row of a
Markdown table that is printed must be on the page.
"""

import doctest
import inspect
import re
import shlex
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

import ratecheck as rc
from ratecheck import journal

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"^```(python|pycon|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", re.MULTILINE)
LINK = re.compile(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)")
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def run_commands(text):
    for command, shown in COMMAND.findall(text):
        program, *words = shlex.split(command)
        program = shutil.which(program, path=sysconfig.get_path("scripts")) or program
        done = subprocess.run([program, *words], capture_output=True, encoding="utf-8")
        matches = doctest.OutputChecker().check_output(shown, done.stdout, FLAGS)
        print(done.stdout)
        assert matches, done.stdout + done.stderr
        assert done.returncode == (1 if shown.startswith("REFUTED") else 0), done.stderr


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))], ids=lambda p: p.name
)
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(journal, "seed_offset", 0)  # the pages print the numbers of seed 0
    text, names = page.read_text("utf-8"), {"__name__": page.stem}
    for index, (language, code) in enumerate(BLOCK.findall(text)):
        if language == "console":
            run_commands(code)
        elif language == "pycon":
            session = doctest.DocTestParser().get_doctest(code, {}, f"block {index}", page.name, 0)
            session.globs = names
            runner = doctest.DocTestRunner(optionflags=FLAGS)
            assert not runner.run(session, clear_globs=False).failed
        elif named := re.match(r"# (\w+\.py)\n", code):
            with open(named[1], "a", encoding="utf-8") as script:
                script.write(code)
        else:
            exec(compile(code, page.name, "exec"), names)
    rows = re.findall(r"^\| .*", capsys.readouterr().out, re.MULTILINE)
    assert [row for row in rows if row not in text] == []
    for name, test in list(names.items()):
        if name.startswith("test_") and not inspect.signature(test).parameters:
            test()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in LINK.findall(prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_reference_has_every_public_name():
    listed = re.findall(r":: ratecheck\.(\w+)", (ROOT / "docs" / "api.md").read_text("utf-8"))
    assert sorted(listed) == sorted(rc.__all__)
