"""The pytest plugin: one table of all verdicts, reports, baselines, and a choice of seed.

It loads in every pytest run, so it imports nothing heavy until there is a verdict to show.
"""

import json
import sys
from collections.abc import Generator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import pytest

import ratecheck
from ratecheck import journal

_RESTART = pytest.StashKey[list[str]]()


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    # pytest rewrites the asserts of every package that comes with a plugin. It goes by name, so
    # it would rewrite a user's own `estimators`, which numba then cannot compile.
    marked: set[str] = getattr(pluginmanager.rewrite_hook, "_must_rewrite", set())
    marked -= {"estimators", "theory"}

    group = parser.getgroup("ratecheck")
    group.addoption(
        "--rate-seed",
        type=int,
        default=0,
        metavar="N",
        help="add N to the seed of every check, to see the verdicts on other samples",
    )
    group.addoption(
        "--rate-seconds", type=float, metavar="S", help="the budget of each check that has none"
    )
    group.addoption(
        "--rate-report", metavar="DIR", help="write the verdicts to DIR as HTML, JSON and LaTeX"
    )
    group.addoption(
        "--rate-update-baselines",
        action="store_true",
        help="record the risks that the risk_baseline fixture compares with; "
        "--update-baselines does the same, unless the project has an option of that name",
    )


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, parser: pytest.Parser, args: list[str]
) -> Generator[None, None, None]:
    given = early_config.invocation_params
    if joined := _with_outside_folder_joined(given.args, given.dir):
        # pytest took the folder for a test path, and looked for its settings there. This run
        # is emptied, and starts another.
        early_config.stash[_RESTART], args[:] = joined, ["--noconftest"]
        early_config.known_args_namespace = parser.parse_known_args(args)
    yield
    short = "--update-baselines"
    if short in args and short in parser.parse_known_and_unknown_args(args)[1]:
        args[:] = ["--rate-update-baselines" if word == short else word for word in args]


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    if _RESTART not in config.stash:
        return None
    return pytest.main(config.stash[_RESTART], config.invocation_params.plugins)


def _with_outside_folder_joined(words: Sequence[str], here: Path) -> list[str] | None:
    """Return the words with `--rate-report=DIR` as one, if they were two and DIR is not in here."""
    for index, (option, folder) in enumerate(pairwise(map(str, words))):
        if option == "--rate-report" and not (here / folder).resolve().is_relative_to(here):
            return [*words[:index], f"{option}={folder}", *words[index + 2 :]]
    return None


def pytest_configure(config: pytest.Config) -> None:
    if (offset := config.getoption("rate_seed")) < 0:
        raise pytest.UsageError(f"--rate-seed must be 0 or more, got {offset}")
    if (seconds := config.getoption("rate_seconds")) is not None and not seconds >= 0.01:
        raise pytest.UsageError(f"--rate-seconds must be at least 0.01, got {seconds}")
    folder = None
    if (name := config.getoption("rate_report")) and not hasattr(config, "workerinput"):
        from ratecheck.reports.files import writable_folder

        try:
            folder = writable_folder(name)
        except OSError as error:
            raise pytest.UsageError(f"--rate-report: {error}") from None
    config.pluginmanager.register(Collector(offset, seconds, folder), "ratecheck-collector")


@pytest.fixture
def risk_baseline(request: pytest.FixtureRequest) -> "ratecheck.RiskBaseline":
    """Compare an estimator's mean squared error with that recorded by --update-baselines."""
    chain = request.node.listchain()
    names = [node.name for node in chain if isinstance(node, pytest.Class | pytest.Item)]
    return ratecheck.RiskBaseline.beside(
        request.path, ".".join(names), update=request.config.getoption("rate_update_baselines")
    )


class Collector:
    """Carries verdicts to the summary on test reports, as JSON text, which xdist passes on."""

    def __init__(self, seed_offset: int, seconds: float | None, folder: Path | None) -> None:
        self.verdicts: list[dict[str, Any]] = []
        self._folder = folder
        self._page: Path | None = None
        self._test = ""
        self._unsent: list[str] = []
        self._outer = journal.seed_offset, journal.seconds, journal.listeners
        journal.seed_offset, journal.seconds, journal.listeners = seed_offset, seconds, [self._hear]

    def _hear(self, verdict: Any) -> None:
        self._unsent.append(json.dumps(verdict.to_dict(), default=lambda value: value.tolist()))

    def _receive(self, test: str, texts: list[str]) -> None:
        self.verdicts += [{"test": test} | json.loads(text) for text in texts]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._test = nodeid

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, pytest.TestReport]:
        report = yield
        if self._unsent:
            report.rate_verdicts, self._unsent = self._unsent, []
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self._receive(report.nodeid, getattr(report, "rate_verdicts", []))

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        self._receive(self._test, self._unsent)  # a test that Ctrl-C ended makes no report
        self.verdicts.sort(key=lambda verdict: verdict["test"])
        if self._folder and not session.config.getoption("collectonly"):
            from ratecheck.reports.folder import write_report

            self._page = write_report(self.verdicts, self._folder)

    def pytest_terminal_summary(self, terminalreporter: Any, config: pytest.Config) -> None:
        if self.verdicts:
            from ratecheck.reports.summary import summary_table

            terminalreporter.section("ratecheck")
            colour = config.get_terminal_writer().hasmarkup
            encoding = sys.stdout.encoding or "utf-8"
            table = summary_table(self.verdicts, colour=colour)
            # For one sign that the console lacks, pytest would escape the line breaks too.
            terminalreporter.write(table.encode(encoding, "backslashreplace").decode(encoding))
        if self._page:
            terminalreporter.write_line(f"ratecheck report: {self._page}")

    def pytest_unconfigure(self) -> None:
        journal.seed_offset, journal.seconds, journal.listeners = self._outer
