"""Keep finished batches on disk, so that a study that was killed resumes where it stopped.

The procedure is deterministic, so resuming is running it again and finding its batches here.
They are rows of one SQLite file, whose journal undoes a write that was cut short.

No digest of code can see a changed file, library or setting. So the first batch of each experiment,
its witness, is always computed afresh, and its numbers are part of the key of all the others.
"""

import sqlite3
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from ratecheck.engine.batches import Batch, Results
from ratecheck.engine.fingerprints import fingerprint

FILE_NAME, VERSION = "checkpoint.sqlite", 1
_WRITE_EVERY = 1.0  # seconds: the most finished work that a kill can lose
_PATIENCE = 600  # seconds to wait for another process's write
_SCHEMA = "CREATE TABLE IF NOT EXISTS batches (key TEXT PRIMARY KEY, estimates BLOB, failures TEXT)"


class Checkpoint:
    """The stored batches of any estimators. Any number of studies may share a folder."""

    def __init__(self, folder: Any) -> None:
        self._path = Path(folder).expanduser() / FILE_NAME
        self._unwritten: list[tuple[str, bytes, str]] = []
        self.reused = self.computed = 0  # replications
        self._written_at = time.monotonic()
        self._keys: dict[Batch, str] = {}
        with self._explained():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._path, timeout=_PATIENCE)
            try:
                (version,) = self._database.execute("PRAGMA user_version").fetchone()
                if version > VERSION:
                    raise sqlite3.DataError(f"its format, {version}, needs a newer ratecheck")
                with self._database as database:
                    database.execute("BEGIN IMMEDIATE")
                    database.execute(_SCHEMA)
                    if len(database.execute("PRAGMA table_info(batches)").fetchall()) == 3:
                        database.execute("ALTER TABLE batches ADD COLUMN checksum TEXT")
                    database.execute(f"PRAGMA user_version = {VERSION}")
            except sqlite3.Error:
                self._database.close()
                raise

    def witnesses(self, batches: Sequence[Batch]) -> list[int]:
        """Return the index of the first batch of each experiment that has had no witness yet."""
        first = {_kind(batch): index for index, batch in reversed(list(enumerate(batches)))}
        return sorted(index for kind, index in first.items() if kind not in self._keys)

    def note_witness(self, batch: Batch, results: Results) -> None:
        study = batch.estimator.given, batch.experiment.identity(), batch.record
        self._keys[_kind(batch)] = fingerprint(*study, _release(), results.values)
        self.computed += batch.count

    def load(self, batch: Batch) -> Results | None:
        query, key = "SELECT estimates, checksum FROM batches WHERE key = ?", self._key(batch)
        with self._explained():
            stored, checksum = self._database.execute(query, [key]).fetchone() or (None, None)
        if not isinstance(stored, bytes) or checksum != fingerprint(key, stored):
            return None
        values = np.frombuffer(stored, "<f8").astype(float)
        self.reused += batch.count
        return Results(
            values.reshape(batch.count, -1) if len(values) > batch.count else values, Counter()
        )

    def save(self, batch: Batch, results: Results) -> None:
        """Keep a batch unless something failed in it: that may have been the machine's fault."""
        self.computed += batch.count
        if not results.failures:
            key, values = self._key(batch), results.values.astype("<f8").tobytes()
            self._unwritten.append((key, values, fingerprint(key, values)))
        if time.monotonic() - self._written_at > _WRITE_EVERY:
            self._write()

    def close(self) -> None:
        try:
            self._write()
        finally:
            self._database.close()

    def _write(self) -> None:
        with self._explained(), self._database as database:
            database.executemany("REPLACE INTO batches VALUES (?, ?, '{}', ?)", self._unwritten)
        self._unwritten, self._written_at = [], time.monotonic()

    def _key(self, batch: Batch) -> str:
        return fingerprint(self._keys[_kind(batch)], batch.count, batch.entropy)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError, UnicodeError) as error:
            raise OSError(
                f"cannot use the checkpoint {self._path}: {error}; choose another folder"
            ) from None


def _kind(batch: Batch) -> Batch:
    return replace(batch, count=0, entropy=())


@cache
def _release() -> str:
    return metadata.version("ratecheck")
