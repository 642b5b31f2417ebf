"""Open a table in any format."""

import bz2
import csv
import gzip
import io
import lzma
import warnings
import zlib
from collections.abc import Callable, Hashable, Mapping
from importlib import import_module
from os import PathLike
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from ratecheck.tables.columns import Missing, TableRequest
from ratecheck.tables.sheets import Sheet
from ratecheck.tables.text import read_text
from ratecheck.validation import one_of

Source: TypeAlias = str | PathLike[str] | pd.DataFrame
_COMPRESSIONS = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}


def open_sheet(source: Source, request: TableRequest) -> Sheet:
    if isinstance(source, pd.DataFrame):
        return _from_frame(source, request)
    if not isinstance(source, str | PathLike):
        raise TypeError(f"a table is a path or a pandas data frame, got {source!r:.80}")
    path = Path(source).expanduser()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of mixed types, R's classes and Excel's styles
        if path.suffix.lower() in _FORMATS:
            return _choose(*_load(path), request)
        try:
            return _from_text(path, request)
        except (csv.Error, EOFError, zlib.error, lzma.LZMAError, gzip.BadGzipFile) as problem:
            raise ValueError(f"the file is damaged: {problem}") from None


def name_of(source: Source) -> str:
    if isinstance(source, pd.DataFrame):
        return "the table"
    path = Path(source)
    return (path.with_suffix("") if path.suffix.lower() in _COMPRESSIONS else path).stem


def _from_text(path: Path, request: TableRequest) -> Sheet:
    # Suspect rows are read twice, which a pipe does not allow.
    with path.open("rb") if path.is_file() else io.BytesIO(path.read_bytes()) as raw:
        stream = _COMPRESSIONS.get(path.suffix.lower(), lambda raw: raw)(raw)  # type: ignore[operator]
        with io.TextIOWrapper(stream, request.options.encoding, "backslashreplace") as file:
            return read_text(file, request)


def _from_frame(frame: pd.DataFrame, request: TableRequest) -> Sheet:
    if any(name is not None and name not in frame.columns for name in frame.index.names):
        frame = frame.reset_index(allow_duplicates=True)
    header = [" ".join(map(str, n)) if isinstance(n, tuple) else str(n) for n in frame.columns]
    try:
        plan = request.plan(header)
    except Missing as missing:
        raise Missing(
            f"the header lacks {missing}; it has {', '.join(map(repr, header)):.400}. Name the "
            "columns with options such as n, error, estimate and truth"
        ) from None
    if frame.empty:
        raise ValueError("the table has no rows")
    frame = frame.set_axis(range(len(header)), axis="columns").set_axis(range(1, len(frame) + 1))
    for position in frame.columns[frame.dtypes == "object"]:
        if not isinstance(frame[position].iloc[0], Hashable):  # lists, as R's sapply may leave
            if position in (*plan.values, *plan.labels):
                raise ValueError(
                    f"column {header[position]!r} holds lists; save one value in each cell"
                )
            frame[position] = None
    return Sheet(header, frame, plan, request.options.decimal or ".", "row")


def _from_worksheet(cells: pd.DataFrame, request: TableRequest) -> Sheet:
    """Read it as text, since a worksheet has titles, notes and totals too."""
    mark = request.options.decimal or "."
    spelt = cells.map(lambda cell: str(cell).replace(".", mark) if type(cell) is float else cell)
    text = spelt.to_csv(header=False, index=False, sep=";", na_rep="NA", lineterminator="\n")
    return read_text(io.StringIO(text), request)


def _choose(
    tables: Mapping[str, pd.DataFrame],
    read: Callable[[pd.DataFrame, TableRequest], Sheet],
    request: TableRequest,
) -> Sheet:
    """Return the one sheet, or R object, that has the columns."""
    if not tables:
        raise ValueError("the file holds no data frame; save one, with a row for each replication")
    if request.options.sheet is not None:
        return read(tables[one_of("sheet", request.options.sheet, list(tables))], request)
    found: dict[str, Sheet] = {}
    problems = []
    for name, table in tables.items():
        try:
            found[name] = read(table, request)
        except Missing as problem:
            problems.append(f"in {name!r}, " * (len(tables) > 1) + str(problem))
    if len(found) > 1:
        raise ValueError(
            f"{', '.join(map(repr, found))} each hold results; choose with the option `sheet`"
        )
    if not found:
        raise Missing("\n".join(problems))
    return found.popitem()[1]


def _load(
    path: Path,
) -> tuple[dict[str, pd.DataFrame], Callable[[pd.DataFrame, TableRequest], Sheet]]:
    package, load, read = _FORMATS[path.suffix.lower()]
    try:
        import_module(package)
    except ImportError:
        raise ImportError(f"to read {path.name}, pip install 'ratecheck[tables]'") from None
    path.open("rb").close()  # so that a missing file is reported as one
    try:
        objects = load(path)
    except Exception as problem:  # each reader has exceptions of its own
        raise ValueError(
            f"this is no {path.suffix} file that can be read: {problem!r:.200}"
        ) from None
    # An R matrix arrives as an array of xarray's.
    frames = {k: v.to_pandas() if hasattr(v, "to_pandas") else v for k, v in objects.items()}
    return {str(k): v for k, v in frames.items() if isinstance(v, pd.DataFrame)}, read


def _excel(path: Path) -> Mapping[str, object]:
    options = {"header": None, "dtype": object, "keep_default_na": False, "engine": "openpyxl"}
    return pd.read_excel(path, sheet_name=None, **options)


def _parquet(path: Path) -> Mapping[str, object]:
    return {path.stem: pd.read_parquet(path)}


def _r(path: Path) -> Mapping[str, object]:
    from ratecheck.tables.r_files import read_objects

    return read_objects(path)


_FORMATS = {
    ".xlsx": ("openpyxl", _excel, _from_worksheet),
    ".parquet": ("pyarrow", _parquet, _from_frame),
    ".rds": ("rdata", _r, _from_frame),
    ".rda": ("rdata", _r, _from_frame),
    ".rdata": ("rdata", _r, _from_frame),
}
