import pytest

from ratecheck import journal


@pytest.fixture(autouse=True)
def unlisted(monkeypatch):
    """Keep the checker's own trials, many of them refuted on purpose, out of the summary table."""
    monkeypatch.setattr(journal, "listeners", [])
