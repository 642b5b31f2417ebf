"""Write files so that a reader, or a crash, never meets half of one."""

import tempfile
import uuid
from pathlib import Path


def write_atomically(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace")
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def writable_folder(name: str | Path, contents: str = "a report") -> Path:
    """Create the folder and try it, so that a bad one is reported before any work is done."""
    folder = Path(name).expanduser().absolute()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise OSError(
            f"cannot write {contents} in {folder}: {error.strerror}; choose another folder"
        ) from None
    return folder
