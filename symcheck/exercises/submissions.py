"""Read a student's files. Their directives have no effect, and they can include only one another."""

import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from symcheck.documents import SUFFIXES, Directive, Document, Loader, Math
from symcheck.documents.limits import NOTEBOOK_BYTES
from symcheck.documents.model import Edge, Part, Words
from symcheck.exercises.students import files_in

MOST_FILES = 200
_READ = SUFFIXES | {".sty", ".cls"}
_ANSWER_HEADINGS = ("answer", "answers", "final answer", "solution")


class Ungradable(Exception):
    """A submission that a person has to look at. The message says why."""


class Submission(NamedTuple):
    """A submission, or its section on one problem."""

    parts: list[Part]
    remarks: tuple[str, ...] = ()  # on what was ignored
    unread: str = ""  # why some of the work may be missing here

    @property
    def formulas(self) -> list[Math]:
        return [part for part in self.parts if isinstance(part, Math)]

    @property
    def words(self) -> str:
        return "".join(part.text for part in self.parts if isinstance(part, Words))

    @property
    def text(self) -> str:
        pieces = (
            x.text if isinstance(x, Words) else x.source.excerpt(x.span)
            for x in self.parts
            if isinstance(x, Words | Math)
        )
        return "".join(pieces)

    def _heading(self) -> int:
        places = (
            i
            for i, x in enumerate(self.parts)
            if isinstance(x, Edge) and x.name.lower().strip(" :.") in _ANSWER_HEADINGS
        )
        return next(places, -1)

    def final(self) -> "Submission":
        """Return what follows the heading "Answer", or all if there is none."""
        return self._replace(parts=self.parts[self._heading() + 1 :])

    def without(self, sheet: "Submission") -> "Submission":
        """Leave out what was copied from the sheet, above the heading "Answer"."""
        printed, end = set(map(_spelling, sheet.parts)), max(self._heading(), 0)
        return self._replace(parts=[x for x in self.parts[:end] if _spelling(x) not in printed] + self.parts[end:])


def _spelling(part: Part) -> str | None:
    if isinstance(part, Math):
        return "".join(token.text for token in part.tokens).replace(" ", "")
    return " ".join(part.text.split()) if isinstance(part, Words) else None


def _answer(documents: list[Document]) -> Submission:
    problems = [problem for document in documents for problem in document.problems]
    if errors := [problem.message for problem in problems if problem.error]:
        raise Ungradable(errors[0])
    parts: list[Part] = []
    for document in documents:
        # Of several files, each may be named for its problem.
        name = Path(document.source.path).stem.replace("_", " ")
        parts += [Edge(document.source, 0, "heading", True, name, -9)] * (len(documents) > 1) + document.flow
    remarks = [f"The directive `{part.name}` has no effect here." for part in parts if isinstance(part, Directive)]
    remarks += [f"Warning: {problem.message}." for problem in problems]
    unread = next((problem.message for problem in problems if "was not read" in problem.message), "")
    return Submission(parts, tuple(dict.fromkeys(remarks))[:10], unread)


def from_text(text: str, name: str = "answer.md") -> Submission:
    return _answer([Loader(trusted=False).text(text, name)])


def _unpacked(archive: Path, folder: Path) -> Iterator[Path]:
    """Write out the files of text. No name in the archive can lead out of the folder."""
    try:
        with zipfile.ZipFile(archive) as opened:
            members = [x for x in opened.infolist() if PurePosixPath(x.filename).suffix.lower() in _READ]
            if len(members) > MOST_FILES or sum(member.file_size for member in members) > NOTEBOOK_BYTES:
                raise Ungradable(
                    f"`{archive.name}` holds more than {MOST_FILES} files or {NOTEBOOK_BYTES // 10**6} MB of text"
                )
            opened.extractall(folder, members)
    except (zipfile.BadZipFile, zlib.error, OSError, RuntimeError, EOFError) as error:
        raise Ungradable(f"`{archive.name}` can't be unpacked: {error}") from None
    yield from files_in(folder)


def _from_unpacked(paths: list[Path]) -> Submission:
    paths = [path.absolute() for path in paths if path.suffix.lower() in _READ]
    if len(paths) > MOST_FILES:
        raise Ungradable(f"it has more than {MOST_FILES} files")
    loader = Loader(trusted=False, own_files=frozenset(paths))
    documents = {path: loader.file(path) for path in paths if path.suffix.lower() in SUFFIXES}
    included = {path for document in documents.values() for path in document.included}
    roots = [document for path, document in documents.items() if path not in included]
    if not roots:
        raise Ungradable(f"it has no file among {' '.join(sorted(SUFFIXES))}")
    return _answer(roots)


def from_files(paths: list[Path]) -> Submission:
    # A link could lead to the key, or to another student's work.
    if any(path.is_symlink() for path in paths):
        raise Ungradable("the submission holds a symbolic link")
    archives = [path for path in paths if path.suffix.lower() == ".zip"]
    if not archives:
        return _from_unpacked(paths)
    with TemporaryDirectory() as scratch:
        unpacked = [x for place, path in enumerate(archives) for x in _unpacked(path, Path(scratch, str(place)))]
        return _from_unpacked([*paths, *unpacked])
