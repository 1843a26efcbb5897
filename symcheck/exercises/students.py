"""Whose work is in a folder of submissions, also under the names that Canvas and Gradescope give."""

import os
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import yaml

from symcheck.documents import SUFFIXES
from symcheck.documents.data_files import DataError, read_text

# The student's name, perhaps LATE, the student's number, the file's number, and its own name.
_CANVAS = re.compile(r"(?P<name>[^_]+)(?:_LATE)?_(?P<id>\d+)_\d+_.+", re.I)
_GRADESCOPE_LIST = "submission_metadata.yml"


class Student(NamedTuple):
    files: list[Path]
    # What the course's platform says, if anything.
    name: str = ""
    id: str = ""
    email: str = ""

    @property
    def aliases(self) -> list[str]:
        return [x for x in (self.name, self.id, self.email, self.email.partition("@")[0]) if x]


def _visible(names: list[str]) -> list[str]:
    return sorted(name for name in names if not name.startswith((".", "__MACOSX")))


def files_in(folder: Path) -> list[Path]:
    found = []
    for root, folders, names in os.walk(folder):
        folders[:] = _visible(folders)
        found += [Path(root, name) for name in _visible(names)]
    return found


def _gradescope_fields(path: Path) -> dict[str, dict[str, str]]:
    """Of a group, the first member is named."""
    try:
        entries = yaml.load(read_text(path), yaml.BaseLoader)
        return {folder: entry[":submitters"][0] for folder, entry in entries.items() if entry[":submitters"]}
    except (DataError, yaml.YAMLError, AttributeError, LookupError, TypeError):
        return {}


def find(folder: Path) -> dict[str, Student]:
    """A student has a file or a folder, which bears their name. Canvas gives each of several files its own."""
    groups: dict[str, list[Path]] = defaultdict(list)
    for name in _visible(os.listdir(folder)):
        entry, canvas = folder / name, _CANVAS.fullmatch(name)
        if name != _GRADESCOPE_LIST:
            groups[f"{canvas['name']}/{canvas['id']}" if canvas else name if entry.is_dir() else entry.stem].append(
                entry
            )
    listed, found = _gradescope_fields(folder / _GRADESCOPE_LIST), {}
    for key, entries in groups.items():
        files = [
            x for entry in entries for x in (files_in(entry) if entry.is_dir() and not entry.is_symlink() else [entry])
        ]
        first = min(entries, key=lambda entry: entry.suffix.lower() not in SUFFIXES)
        if canvas := _CANVAS.fullmatch(first.name):
            found[first.name if first.is_dir() else first.stem] = Student(files, canvas["name"], canvas["id"])
        else:
            found[key] = Student(files, *(listed.get(key, {}).get(field, "") for field in (":name", ":sid", ":email")))
    return found
