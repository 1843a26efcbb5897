"""Find and read the documents that a list of paths stands for."""

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from symcheck.checking.bugs import describe_bug
from symcheck.documents import SUFFIXES, Document, Problem
from symcheck.documents.source import Source
from symcheck.project.main_files import MainFiles
from symcheck.project.settings import Settings, SettingsError, loader_for, settings_for
from symcheck.report.outcome import path_problem

_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


class Target(NamedTuple):
    """A document to check, and those of its files that the run was asked about."""

    path: Path
    document: Document
    settings: Settings
    asked: tuple[Path, ...] = ()

    @property
    def sources(self) -> set[str]:
        """The real paths of the file, and of the files that it includes."""
        return {os.path.realpath(path) for path in (self.path, *self.document.included)}

    @property
    def chapters(self) -> tuple[Path, ...]:
        """The files that were asked for, unless the whole document was."""
        return () if self.path in self.asked else self.asked


@dataclass
class Plan:
    targets: list[Target] = field(default_factory=list)
    searched: list[Path] = field(default_factory=list)  # the folders among the paths
    problems: list[Problem] = field(default_factory=list)


def load(path: Path) -> Target:
    try:
        return Target(path, loader_for(path).file(path), settings_for(path))
    except SettingsError as error:
        problem = path_problem(str(path), f"the file was not checked, as its settings are wrong: {error}")
    except Exception as error:
        problem = bug(path, error)
    return Target(path, Document(Source(str(path), ""), problems=[problem]), Settings())


def bug(path: Path, error: Exception) -> Problem:
    """Report a crash as that file's error, so that the other files are still checked."""
    return path_problem(str(path), f"the file was not checked, owing to {describe_bug(error)}")


def discover(paths: Sequence[Path], *, force_exclude: bool = False) -> Plan:
    """Read each file once, in the order of the paths. `force_exclude` applies `exclude` to the paths themselves."""
    plan = Plan()
    files: dict[str, Path] = {}
    named = set()
    for path in paths:
        if force_exclude and _is_left_out(path):
            continue
        if os.path.isdir(path):
            plan.searched.append(path)
            for found in sorted(_search(path, plan.problems), key=lambda found: (os.path.islink(found), found)):
                files.setdefault(os.path.realpath(found), found)
        else:
            files[os.path.realpath(path)] = path
            named.add(os.path.realpath(path))
    plan.targets = _documents(files, named)
    return plan


def _settings(path: Path) -> Settings:
    with suppress(SettingsError):  # reported when a file is loaded
        return settings_for(path)
    return Settings()


def _is_macro_file(path: Path) -> bool:
    return os.path.realpath(path) in map(os.path.realpath, _settings(path).macros)


def _is_left_out(path: Path) -> bool:
    return _settings(path).excludes(path) or _is_macro_file(path)


def _search(root: Path, problems: list[Problem]) -> Iterator[Path]:
    folders, links = [root], list[Path]()
    visited = set()
    # Links come last, so that a folder that can be reached in two ways keeps its own name.
    while folders or links:
        folder = (folders or links).pop()
        if (real := Path(os.path.realpath(folder))) in visited:
            continue
        visited.add(real)
        try:
            entries = sorted(folder.iterdir())
        except OSError as error:
            problems.append(path_problem(str(folder), f"the folder can't be read: {error.strerror}"))
            continue
        settings = _settings(folder)
        # Asking for an excluded folder by name overrides the setting.
        overridden = settings.excludes(root)
        for entry in entries:
            if entry.name.startswith(".") or (not overridden and settings.excludes(entry)):
                continue
            if not os.path.isdir(entry):
                if entry.suffix.lower() in SUFFIXES and not _is_macro_file(entry):
                    yield entry
            elif not _holds_packages(entry) and not real.is_relative_to(os.path.realpath(entry)):
                (links if os.path.islink(entry) else folders).append(entry)


def _holds_packages(folder: Path) -> bool:
    return folder.name == "node_modules" or any(os.path.exists(folder / mark) for mark in _ENVIRONMENT_MARKS)


def _documents(files: dict[str, Path], named: set[str]) -> list[Target]:
    """Check each file as a part of the document that holds it, whether or not that one is in the run."""
    loaded = {real: load(path) for real, path in files.items()}
    sources = {real: target.sources for real, target in loaded.items()}
    finder = MainFiles()

    def outermost(real: str) -> str:
        for path in finder.candidates(loaded[real].path):
            if (other := os.path.realpath(path)) not in loaded and not _is_left_out(path):
                loaded[other] = load(path)
                sources[other] = loaded[other].sources
            if sources[real] < sources.get(other, set()):
                return outermost(other)
        return real

    main_of: dict[str, str] = {}
    # Outer files first. Of files that include one another in a cycle, one stays.
    for real in sorted(files, key=lambda real: -len(sources[real])):
        if real not in main_of:
            main = outermost(real)
            main_of |= {source: main for source in sources[real] if source not in main_of}
    asked: dict[str, list[Path]] = {}
    for real, path in files.items():
        main = main_of[real]
        if real in named or real == main or main not in files:
            asked.setdefault(main, []).append(path)
    return [loaded[main]._replace(asked=tuple(paths)) for main, paths in asked.items()]
