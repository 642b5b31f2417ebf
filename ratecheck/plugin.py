"""The pytest plugin: one table of all verdicts, and an option to change the seed.

It loads in every pytest run, so it imports nothing heavy until there is a verdict to show.
"""

import json
from collections.abc import Generator
from typing import Any

import pytest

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


def pytest_configure(config: pytest.Config) -> None:
    if (offset := config.getoption("rate_seed")) < 0:
        raise pytest.UsageError(f"--rate-seed must be 0 or more, got {offset}")
    config.pluginmanager.register(Collector(offset), "ratecheck-collector")


class Collector:
    """Carries verdicts to the summary on test reports, as JSON text, which xdist passes on."""

    def __init__(self, seed_offset: int) -> None:
        self.verdicts: list[dict[str, Any]] = []
        self._unsent: list[str] = []
        self._outer = journal.seed_offset, journal.listeners
        journal.seed_offset, journal.listeners = seed_offset, [self._hear]

    def _hear(self, verdict: Any) -> None:
        self._unsent.append(json.dumps(verdict.to_dict()))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(self) -> Generator[None, Any, Any]:
        report = yield
        if self._unsent:
            report.rate_verdicts, self._unsent = self._unsent, []
        return report

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        for text in getattr(report, "rate_verdicts", ()):
            self.verdicts.append({"test": report.nodeid} | json.loads(text))

    def pytest_terminal_summary(self, terminalreporter: Any, config: pytest.Config) -> None:
        if self.verdicts:
            from ratecheck.reports.summary import summary_table

            self.verdicts.sort(key=lambda verdict: verdict["test"])
            terminalreporter.section("ratecheck")
            colour = config.get_terminal_writer().hasmarkup
            terminalreporter.write(summary_table(self.verdicts, colour=colour))

    def pytest_unconfigure(self) -> None:
        journal.seed_offset, journal.listeners = self._outer
