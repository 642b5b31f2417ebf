"""Keep finished batches on disk, so that a study that was killed resumes where it stopped.

The procedure is deterministic, so resuming is running it again and finding its batches here.
They are rows of one SQLite file, whose journal undoes a write that was cut short.
"""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from ratecheck.engine.batches import Batch, Results
from ratecheck.engine.fingerprints import fingerprint

FILE_NAME, VERSION = "checkpoint.sqlite", 1
_WRITE_EVERY = 1.0  # seconds: the most finished work that a kill can lose
_PATIENCE = 600  # seconds to wait for another process's write
_SCHEMA = f"""
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS batches (key TEXT PRIMARY KEY, estimates BLOB, failures TEXT);
    PRAGMA user_version = {VERSION};
    COMMIT;
"""


class Checkpoint:
    """The stored batches of any estimators. Any number of studies may share a folder."""

    def __init__(self, folder: Any) -> None:
        self._path = Path(folder).expanduser() / FILE_NAME
        self._unwritten: list[tuple[str, bytes, str]] = []
        self._written_at = time.monotonic()
        self._keys: dict[Batch, str] = {}
        with self._explained():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(self._path, timeout=_PATIENCE)
            try:
                (version,) = self._database.execute("PRAGMA user_version").fetchone()
                if version > VERSION:
                    raise sqlite3.DataError(f"its format, {version}, needs a newer ratecheck")
                self._database.executescript(_SCHEMA)
            except sqlite3.Error:
                self._database.close()
                raise

    def load(self, batch: Batch) -> Results | None:
        query, key = "SELECT estimates, failures FROM batches WHERE key = ?", self._key(batch)
        with self._explained():
            row = self._database.execute(query, [key]).fetchone()
        if row is None:
            return None
        values = np.frombuffer(row[0], "<f8").astype(float)
        if len(values) > batch.count:
            values = values.reshape(batch.count, -1)
        return Results(values, Counter(json.loads(row[1])))

    def save(self, batch: Batch, results: Results) -> None:
        values = results.values.astype("<f8").tobytes()
        self._unwritten.append((self._key(batch), values, json.dumps(results.failures)))
        if time.monotonic() - self._written_at > _WRITE_EVERY:
            self._write()

    def close(self) -> None:
        try:
            self._write()
        finally:
            self._database.close()

    def _write(self) -> None:
        with self._explained(), self._database as database:
            database.executemany("INSERT OR IGNORE INTO batches VALUES (?, ?, ?)", self._unwritten)
        self._unwritten, self._written_at = [], time.monotonic()

    def _key(self, batch: Batch) -> str:
        if (kind := replace(batch, count=1, entropy=())) not in self._keys:
            release = metadata.version("ratecheck")
            study = batch.estimator.given, batch.experiment.identity(), batch.record.__qualname__
            self._keys[kind] = fingerprint(*study, release, _answer(kind))
        return fingerprint(self._keys[kind], batch.count, batch.entropy)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise OSError(
                f"cannot use the checkpoint {self._path}: {error}; choose another folder"
            ) from None


def _answer(batch: Batch) -> bytes | None:
    """Return the estimate on one sample, if it can be repeated.

    It shows changes that the code does not: in a file that is read, or a program that is called.
    """
    first, second = (_rounded(batch.run().values) for _ in range(2))
    return first if first == second else None


def _rounded(values: Any) -> bytes:
    """Drop the last digits, in which processors may differ."""
    mantissas, exponents = np.frexp(np.asarray(values, dtype=float))
    return np.nan_to_num(mantissas).astype("<f4").tobytes() + exponents.astype("<i2").tobytes()
