"""Read students' work. Only its formulas count: its directives, definitions and includes have no effect."""

import os
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from symcheck.documents import SUFFIXES, Directive, Document, Loader, Math

ANSWER_HEADING = "## Answer"
_HEADING = re.compile(r"^[#% ]+Answer[ \r]*$", re.M)
_LOADER = Loader(trusted=False)


class Ungradable(Exception):
    """A submission that a person has to look at. The message says why."""


class Answer(NamedTuple):
    """What follows the sheet's last section heading, or the whole file if it has none."""

    text: str
    formulas: list[Math]
    ignored: tuple[str, ...]


def _answer(document: Document) -> Answer:
    if errors := [problem.message for problem in document.problems if problem.error]:
        raise Ungradable(errors[0])
    heading = _HEADING.search(document.source.text)
    start = heading.end() if heading else 0
    items = [item for item in document.items if item.source is not document.source or item.span.start >= start]
    ignored = [f"The directive `{item.name}` has no effect here." for item in items if isinstance(item, Directive)]
    ignored += [f"Warning: {problem.message}." for problem in document.problems]
    formulas = [item for item in items if isinstance(item, Math)]
    return Answer(document.source.text[start:], formulas, tuple(dict.fromkeys(ignored))[:10])


def from_text(text: str, name: str) -> Answer:
    return _answer(_LOADER.text(text, name))


def from_files(paths: list[Path]) -> Answer:
    # A link could lead to the key, or to another student's work.
    if any(path.is_symlink() for path in paths):
        raise Ungradable("the submission holds a symbolic link")
    documents = [path for path in paths if path.suffix.lower() in SUFFIXES]
    if len(documents) != 1:
        raise Ungradable(f"it needs one file among {' '.join(sorted(SUFFIXES))}, and has {len(documents)}")
    return _answer(_LOADER.file(documents[0]))


def _visible(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith("."))


def find(folder: Path) -> dict[str, list[Path]]:
    """Return each student's files. A student has a file or a folder, which bears their name."""
    found: dict[str, list[Path]] = defaultdict(list)
    for entry in (folder / name for name in _visible(os.listdir(folder))):
        if entry.is_symlink() or not entry.is_dir():
            found[entry.stem].append(entry)
        else:
            found[entry.name] += [Path(root, name) for root, _, names in os.walk(entry) for name in _visible(names)]
    return dict(found)
