"""Find the main file of which a chapter is a part."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path

from symcheck.documents import SUFFIXES, files
from symcheck.project.sites import folders_above

FOLDERS_SEARCHED = 4
_MAY_INCLUDE = SUFFIXES - {".ipynb"}
_NAMED_ROOT = re.compile(r"^%\s*!\s*TeX\s+root\s*=\s*(.+?)\s*$|^\s*\\documentclass\[(.+?)\]\{subfiles\}", re.I | re.M)
_CLASS = re.compile(r"^[^%\n]*\\documentclass\b(?!.*\{subfiles\})", re.M)
_LATEX_INCLUDE = re.compile(r"\\(?:input|include|subfile|(?:sub)?import)\b")
_MARKUP_INCLUDE = re.compile(r"\{\{<\s*include\s|\{include\}|\.\. include::")


def _text(path: Path) -> str:
    with suppress(files.UnreadableError):  # reported if the file is checked
        return files.read_text(path)
    return ""


def _is_latex(path: Path) -> bool:
    return path.suffix.lower() == ".tex"


@lru_cache(maxsize=8192)
def _unlikeliness(path: Path, stamp: object) -> tuple[bool, bool] | None:
    """Rank a file as a main file. Return None if it includes no other."""
    text = _text(path)
    includes = (_LATEX_INCLUDE if _is_latex(path) else _MARKUP_INCLUDE).search(text)
    return (not _CLASS.search(text), path.stem not in ("main", "index")) if includes else None


def _includers(folder: Path) -> dict[Path, tuple[bool, bool]]:
    with suppress(OSError):
        notes = (x for x in sorted(folder.iterdir()) if x.suffix.lower() in _MAY_INCLUDE and not x.name.startswith("."))
        return {path: rank for path in notes if (rank := _unlikeliness(path, files.stamp(path)))}
    return {}


class MainFiles:
    """Lists each folder once."""

    def __init__(self) -> None:
        self._includers = cache(_includers)

    def candidates(self, chapter: Path) -> Iterator[Path]:
        """Yield the files that may include a chapter, the likeliest first."""
        text = _text(chapter) if _is_latex(chapter) else ""
        if _CLASS.search(text) or chapter.suffix.lower() not in _MAY_INCLUDE:
            return
        if named := _NAMED_ROOT.search(text):
            root = chapter.parent / (named[1] or named[2])
            yield Path(os.path.normpath(root if root.suffix else f"{root}.tex"))
        folders = islice(folders_above(chapter), FOLDERS_SEARCHED)
        ranks = {path: rank for folder in folders for path, rank in self._includers(folder).items()}
        for path in sorted(ranks, key=ranks.__getitem__):
            if _is_latex(path) == _is_latex(chapter):
                yield path if chapter.is_absolute() else Path(os.path.relpath(path))
