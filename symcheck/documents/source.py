"""An author's file, and places in it."""

import re
from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple


class Span(NamedTuple):
    """A range of characters in `Source.text`."""

    start: int
    end: int


@dataclass(frozen=True)
class Source:
    """The decoded text of a file (line endings as saved, no byte-order mark), or of one notebook cell."""

    path: str
    text: str
    cell: int | None = None

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(r"\r\n?|\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """Return the line and column of an offset, both counted from 1."""
        line = bisect_right(self.line_starts, offset)
        return line, offset - self.line_starts[line - 1] + 1

    def line(self, number: int) -> tuple[int, str]:
        """Return the offset of a line, counted from 1, and its text without the line end."""
        start, end = [*self.line_starts[number - 1 : number + 1], len(self.text), len(self.text)][:2]
        return start, self.text[start:end].rstrip("\r\n")

    def excerpt(self, span: Span) -> str:
        return self.text[span.start : span.end]
