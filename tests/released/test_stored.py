"""What commit 4199870 found and stored, today's code finds and opens."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest

import ratecheck as rc
from ratecheck import journal
from tests.released import checks

REPORT = json.loads((checks.STORED / "report.json").read_text())
RECORDS = {record.pop("test"): record for record in REPORT["verdicts"]}


@pytest.fixture(autouse=True)
def as_when_stored(monkeypatch):
    monkeypatch.setattr(journal, "listeners", [])
    monkeypatch.setattr(journal, "seed_offset", 0)


@pytest.mark.parametrize("name", checks.CHECKS)
def test_a_check_keeps_its_outcome_and_its_keys(name):
    record, stored = checks.CHECKS[name]().to_dict(), RECORDS[name]
    assert record["outcome"] == stored["outcome"]
    assert set(record) >= set(stored)


@pytest.mark.parametrize("name", [name for name, record in RECORDS.items() if "findings" in record])
def test_a_stored_verdict_opens_whole(name):
    verdict = rc.Verdict.from_dict(RECORDS[name])
    assert verdict.explain() == RECORDS[name]["explanation"]
    assert verdict.slope == RECORDS[name]["slope"]
    assert len(verdict.records()) == sum(len(f["rungs"]) for f in RECORDS[name]["findings"])
    assert "<img" in verdict._repr_html_()


@pytest.mark.parametrize("name", checks.BASELINES)
def test_a_stored_baseline_stays_paired(name):
    result = checks.baseline(name, checks.STORED / "baselines.json")
    assert result.paired
    assert result.ratio == pytest.approx(1, abs=1e-4)


def test_a_stored_checkpoint_opens_and_loses_nothing(tmp_path):
    def batches():
        with closing(sqlite3.connect(tmp_path / "checkpoint.sqlite")) as database:
            return set(database.execute("SELECT key, estimates, failures FROM batches"))

    shutil.copy(checks.STORED / "checkpoint.sqlite", tmp_path)
    before = batches()
    assert checks.checkpointed(tmp_path) == checks.checkpointed(None)
    assert batches() >= before > set()
