"""Read a file as text, or say why that can't be done."""

import errno
import os
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

from symcheck.documents import limits

_unsaved: ContextVar[Mapping[str, str] | None] = ContextVar("unsaved", default=None)


class UnreadableError(Exception):
    """Its message completes the sentence "The file ..."."""


class ContentError(UnreadableError):
    """The file is there, but its text can't be had."""


def size_limit(name: str) -> int:
    return limits.NOTEBOOK_BYTES if name.lower().endswith(".ipynb") else limits.FILE_BYTES


def check_size(name: str, size: int) -> None:
    if size > size_limit(name):
        raise ContentError(f"is larger than the limit of {size_limit(name) // 1_000_000} MB")


@contextmanager
def unsaved(texts: Mapping[Path, str]) -> Iterator[None]:
    """Let an editor's buffers stand in for their files."""
    token = _unsaved.set({os.path.abspath(path): text for path, text in texts.items()})
    try:
        yield
    finally:
        _unsaved.reset(token)


def _buffer(path: Path) -> str | None:
    texts = _unsaved.get()
    return texts.get(os.path.abspath(path)) if texts else None


def read_text(path: Path) -> str:
    if (text := _buffer(path)) is not None:
        check_size(path.name, len(text))
        return text
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise ContentError("is not a regular file")
        check_size(path.name, status.st_size)
        text = path.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        byte = error.object[error.start]
        raise ContentError(f"is not UTF-8 (byte 0x{byte:02x} on line {line}); save it as UTF-8") from None
    except (FileNotFoundError, NotADirectoryError, ValueError):
        raise UnreadableError("does not exist") from None
    except OSError as error:
        reason = "is a loop of symbolic links" if error.errno == errno.ELOOP else f"can't be read: {error.strerror}"
        raise ContentError(reason) from None
    if "\0" in text:
        raise ContentError("is not UTF-8 text (it holds zero bytes, as UTF-16 does); save it as UTF-8")
    return text


def stamp(path: Path) -> tuple[int, int] | None:
    """Return a value that changes when the file does."""
    if (text := _buffer(path)) is not None:
        return hash(text), len(text)
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size
