"""Keep finished batches on disk, so that a study that was killed resumes where it stopped.

The procedure is deterministic, so resuming is running it again and finding its batches here.
They are rows of one SQLite file, whose journal undoes a write that was cut short.
"""

import json
import sqlite3
import time
from collections import Counter
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import fields, replace
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from ratecheck.modelling.model import Model
from ratecheck.simulation.batches import Batch, Estimates
from ratecheck.simulation.fingerprints import fingerprint
from ratecheck.simulation.sampling import draw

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
    """The stored batches of one estimator. Any number of studies may share a folder."""

    def __init__(self, folder: Any) -> None:
        self._path = Path(folder).expanduser() / FILE_NAME
        self._unwritten: list[tuple[str, bytes, str]] = []
        self._written_at = time.monotonic()
        self._estimator: str | None = None
        self._model_keys: dict[Model, str] = {}
        self._size_keys: dict[Hashable, str] = {}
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

    def load(self, batch: Batch) -> Estimates | None:
        query, key = "SELECT estimates, failures FROM batches WHERE key = ?", self._key(batch)
        with self._explained():
            row = self._database.execute(query, [key]).fetchone()
        if row is None:
            return None
        values = np.frombuffer(row[0], "<f8").astype(float)
        if batch.size.points is not None:
            values = values.reshape(batch.count, -1)
        return Estimates(values, Counter(json.loads(row[1])))

    def save(self, batch: Batch, estimates: Estimates) -> None:
        values = estimates.values.astype("<f8").tobytes()
        self._unwritten.append((self._key(batch), values, json.dumps(estimates.failures)))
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
        model, size = batch.model, batch.size
        if self._estimator is None:
            subject, release = batch.subject, metadata.version("ratecheck")
            self._estimator = fingerprint(subject.estimator, subject.target.text, release)
        if model not in self._model_keys:
            recipe = [getattr(model, field.name) for field in fields(model)]
            self._model_keys[model] = fingerprint(self._estimator, recipe, _answer(batch))
        if (kind := (model, size.n, batch.rows)) not in self._size_keys:
            X, y = draw(model, size, batch.rows, 1, np.random.default_rng(0))
            numbers = map(_rounded, [X[0, :16], y[0, :16], size.h, size.points])
            self._size_keys[kind] = fingerprint(self._model_keys[model], size.k, *numbers)
        return fingerprint(self._size_keys[kind], size.n, batch.rows, batch.count, batch.entropy)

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
    first, second = (_rounded(replace(batch, count=1).run().values) for _ in range(2))
    return first if first == second else None


def _rounded(values: Any) -> bytes:
    """Drop the last digits, in which processors may differ."""
    mantissas, exponents = np.frexp(np.asarray(values, dtype=float))
    return np.nan_to_num(mantissas).astype("<f4").tobytes() + exponents.astype("<i2").tobytes()
