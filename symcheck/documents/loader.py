"""Turn a file or a text into a document, under the macros and directives of its settings."""

from dataclasses import dataclass, replace
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

from symcheck.documents import files
from symcheck.documents.collector import Collector, Reader
from symcheck.documents.expansion import built_in_macros
from symcheck.documents.macros import Snapshot
from symcheck.documents.model import Document, Problem
from symcheck.documents.source import Source, Span

_FORMATS = {
    **dict.fromkeys([".md", ".markdown", ".txt", ".qmd", ".rmd", ".mdx"], "markdown"),
    ".tex": "latex",
    ".rst": "restructured_text",
    ".ipynb": "notebook",
}
# In lower case; a file's suffix may be in any case.
SUFFIXES = frozenset(_FORMATS)
SETTINGS_PATH = "<settings>"


@dataclass(frozen=True)
class Loader:
    """Reads documents. Bad input never raises: it becomes a problem of the document."""

    macro_files: tuple[Path, ...] = ()
    directives: tuple[str, ...] = ()
    folder: Path | None = None  # that of the settings
    site_files: tuple[Path, ...] = ()  # These may hold macros too. Nobody named them, so a fault is only a warning.
    # An untrusted document can make the loader read no other file than its own, given by their absolute paths.
    trusted: bool = True
    own_files: frozenset[Path] = frozenset()

    def file(self, path: Path) -> Document:
        try:
            return self.text(files.read_text(path), str(path))
        except files.UnreadableError as error:
            return Document(Source(str(path), ""), problems=[_unreadable(str(path), error)])

    def text(self, text: str, name: str = "notes.md") -> Document:
        """Read a text in the format that the suffix of `name` stands for; Markdown if it is not a known one."""
        try:
            files.check_size(name, len(text))
        except files.UnreadableError as error:
            return Document(Source(name, ""), problems=[_unreadable(name, error)])
        source = Source(name, text)
        preamble = _preamble((*self.site_files, *self.macro_files))
        collector = Collector(source, preamble.macros, trusted=self.trusted, own_files=self.own_files)
        found = {str(path) for path in self.site_files}
        collector.document.problems += [
            replace(x, error=False) if x.source.path in found else x for x in preamble.problems
        ]
        collector.document.consulted += preamble.stamps
        for directive in self.directives:
            collector.directive(Source(SETTINGS_PATH, directive), Span(0, len(directive)), self.folder)
        with collector.reading(source, 0):
            _reader(name)(source, collector)
        return collector.finish()


def _reader(name: str) -> Reader:
    module = _FORMATS.get(Path(name).suffix.lower(), "markdown")
    read: Reader = import_module(f"symcheck.documents.{module}").read
    return read


def _unreadable(name: str, error: files.UnreadableError) -> Problem:
    return Problem(Source(name, ""), Span(0, 0), f"the file {error}")


class _Preamble(NamedTuple):
    macros: Snapshot
    problems: list[Problem]
    stamps: dict[Path, tuple[int, int] | None]


_preambles: dict[tuple[Path, ...], _Preamble] = {}


def _preamble(paths: tuple[Path, ...]) -> _Preamble:
    key = tuple(path.absolute() for path in paths)
    known = _preambles.get(key)
    if known is None or any(files.stamp(path) != stamp for path, stamp in known.stamps.items()):
        known = _preambles[key] = _read_preamble(key)
    return known


def _read_preamble(paths: tuple[Path, ...]) -> _Preamble:
    macros, problems = built_in_macros(), []
    stamps = {path: files.stamp(path) for path in paths}
    for path in paths:
        try:
            source = Source(str(path), files.read_text(path))
        except files.UnreadableError as error:
            problems.append(Problem(Source(str(path), ""), Span(0, 0), f"the macro file {path.name} {error}"))
            continue
        collector = Collector(source, macros, trusted=True)
        if path.suffix.lower() in _FORMATS:
            _reader(path.name)(source, collector)
        else:
            import_module("symcheck.documents.macro_tables").read(source, collector)
            problems += collector.document.problems
        macros = collector.macros.snapshot()
        stamps |= {included: files.stamp(included) for included in collector.document.consulted}
    return _Preamble(macros, problems, stamps)
