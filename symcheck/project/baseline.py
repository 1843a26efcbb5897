"""Failing and unchecked steps that a project has accepted for now.

An entry names a step by its text and verdict, not by its line, so it survives edits elsewhere in the file.
"""

import json
import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from symcheck.checking.results import FileReport, Step
from symcheck.project import baseline_version_1

VERSION = 2
DEFAULT_NAME = "symcheck-baseline.json"


class BaselineError(Exception):
    """A baseline file can't be read or written."""


class _Entry(NamedTuple):
    verdict: str
    left: str
    relation: str
    right: str
    # The format that it was written in. It keeps that until its file is recorded again.
    version: int = VERSION

    def matched_as(self) -> tuple[str, ...]:
        """Leave out white space, so that reformatting a formula doesn't make its problem new."""
        return tuple("".join(part.split()) for part in self[:4])

    def as_json(self) -> dict[str, object]:
        return {name: value for name, value in self._asdict().items() if (name, value) != ("version", VERSION)}


def _read_entry(entry: dict[str, object], version: int) -> _Entry:
    verdict, left, relation, right = (str(entry[field]) for field in _Entry._fields[:4])
    return _Entry(verdict, left, relation, right, 1 if entry.get("version", version) == 1 else VERSION)


def _entry(step: Step) -> _Entry:
    return _Entry(step.verdict, " ".join(step.left.split()), step.relation, " ".join(step.right.split()))


def _problems(file: FileReport) -> list[Step]:
    return [step for step in file.steps if step.verdict in ("fails", "unchecked") and not step.expected]


class Baseline:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._files: dict[str, list[_Entry]] = {}

    @classmethod
    def read(cls, path: Path) -> "Baseline":
        baseline = cls(path)
        try:
            content = json.loads(path.read_text("utf-8-sig"))
            if (version := content["version"]) not in (1, VERSION):
                raise BaselineError(f"the baseline has version {version}; this symcheck reads 1 and {VERSION}")
            for name, entries in content["files"].items():
                baseline._files[name] = [_read_entry(entry, version) for entry in entries]
        except FileNotFoundError as error:
            raise BaselineError("the baseline doesn't exist; `--write-baseline` creates it") from error
        except OSError as error:
            raise BaselineError(f"the baseline can't be read: {error.strerror}") from error
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
            raise BaselineError("this is not a symcheck baseline") from error
        return baseline

    def mark(self, file: FileReport) -> int:
        """Mark the steps that the baseline accepts, and count the file's entries that match no step any more."""
        # Each entry accepts one step, so a new copy of a known mistake is a new problem.
        entries = self._files.get(self._name(file), [])
        unused = Counter(entry.matched_as() for entry in entries if entry.version == VERSION)
        for step in _problems(file):
            key = _entry(step).matched_as()
            step.baselined = unused[key] > 0
            unused[key] -= step.baselined
        old = [baseline_version_1.OldEntry(*entry.matched_as()[1:]) for entry in entries if entry.version == 1]
        return unused.total() + baseline_version_1.mark(old, _problems(file), file.steps)

    def record(self, files: Iterable[FileReport]) -> None:
        """Accept the problems of these files and no others of theirs. Other files keep their entries."""
        recorded: dict[str, Counter[_Entry]] = {}
        for file in files:
            if not any(problem.error for problem in file.problems):
                # A file that two others include has two reports.
                entries = recorded.setdefault(self._name(file), Counter())
                entries |= Counter(map(_entry, _problems(file)))
        self._files |= {name: sorted(entries.elements()) for name, entries in recorded.items()}

    def write(self) -> None:
        files = {
            name: [entry.as_json() for entry in entries]
            for name, entries in sorted(self._files.items())
            if entries and (self.path.parent / name).exists()
        }
        try:
            self.path.write_text(json.dumps({"version": VERSION, "files": files}, indent=2) + "\n", newline="\n")
        except OSError as error:
            raise BaselineError(f"the baseline can't be written: {error.strerror}") from error

    def _name(self, file: FileReport) -> str:
        return Path(os.path.relpath(os.path.realpath(file.path), os.path.realpath(self.path.parent))).as_posix()
