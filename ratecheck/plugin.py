"""The pytest plugin: one table of all verdicts, reports, baselines, and a choice of seed.

It loads in every pytest run, so it imports nothing heavy until there is a verdict to show.
"""

import json
from collections.abc import Generator
from pathlib import Path
from typing import Any

import pytest

import ratecheck
from ratecheck import journal


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("ratecheck")
    group.addoption(
        "--rate-seed",
        type=int,
        default=0,
        metavar="N",
        help="add N to the seed of every check, to see the verdicts on other samples",
    )
    group.addoption(
        "--rate-report", metavar="DIR", help="write the verdicts to DIR as HTML, JSON and LaTeX"
    )
    group.addoption(
        "--update-baselines",
        action="store_true",
        help="record the risks that the risk_baseline fixture compares with",
    )


def pytest_configure(config: pytest.Config) -> None:
    if (offset := config.getoption("rate_seed")) < 0:
        raise pytest.UsageError(f"--rate-seed must be 0 or more, got {offset}")
    folder = None
    if (name := config.getoption("rate_report")) and not hasattr(config, "workerinput"):
        from ratecheck.reports.files import writable_folder

        try:
            folder = writable_folder(name)
        except OSError as error:
            raise pytest.UsageError(f"--rate-report: {error}") from None
    config.pluginmanager.register(Collector(offset, folder), "ratecheck-collector")


@pytest.fixture
def risk_baseline(request: pytest.FixtureRequest) -> Any:
    """Compare an estimator's mean squared error with that recorded by --update-baselines."""
    chain = request.node.listchain()
    names = [node.name for node in chain if isinstance(node, pytest.Class | pytest.Item)]
    return ratecheck.RiskBaseline.beside(
        request.path, ".".join(names), update=request.config.getoption("update_baselines")
    )


class Collector:
    """Carries verdicts to the summary on test reports, as JSON text, which xdist passes on."""

    def __init__(self, seed_offset: int, folder: Path | None) -> None:
        self.verdicts: list[dict[str, Any]] = []
        self._folder = folder
        self._page: Path | None = None
        self._test = ""
        self._unsent: list[str] = []
        self._outer = journal.seed_offset, journal.listeners
        journal.seed_offset, journal.listeners = seed_offset, [self._hear]

    def _hear(self, verdict: Any) -> None:
        self._unsent.append(json.dumps(verdict.to_dict(), default=lambda value: value.tolist()))

    def _receive(self, test: str, texts: list[str]) -> None:
        self.verdicts += [{"test": test} | json.loads(text) for text in texts]

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self._test = nodeid

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, Any]:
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
            terminalreporter.write(summary_table(self.verdicts, colour=colour))
        if self._page:
            terminalreporter.write_line(f"ratecheck report: {self._page}")

    def pytest_unconfigure(self) -> None:
        journal.seed_offset, journal.listeners = self._outer
