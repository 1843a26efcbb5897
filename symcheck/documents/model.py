"""What every reader produces: the math, the directives, the words and the outline of a document."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

from symcheck.documents.source import Source, Span


class Token(NamedTuple):
    r"""One TeX token after macro expansion: a command (`\sum`, `\\`, `\{`), one character, or " " for white space.

    A token from a macro's body has the span of the whole call and is not `literal`; an argument keeps its own span.
    """

    text: str
    start: int
    end: int
    literal: bool = True


@dataclass(frozen=True)
class Math:
    r"""One formula, without its `$$`, `\[` or `equation` wrapper. Other environments keep `\begin` and `\end`."""

    source: Source
    span: Span
    tokens: tuple[Token, ...]
    display: bool
    # Why the tokens can't be trusted (never closed, a macro that never ends). They are then the unexpanded ones.
    fault: str | None = None
    outer: Span = field(default=Span(0, 0), compare=False, repr=False)  # with the delimiters
    # The text that was read to get this formula, and how to read it again.
    extent: Span = field(default=Span(0, 0), compare=False, repr=False)
    reread: "Callable[[Source, Span], Math] | None" = field(default=None, compare=False, repr=False)

    def with_edit(self, span: Span, replacement: str) -> "Math":
        """Return this formula as it would be read, with the same macros, if `span` of the source were replaced."""
        if self.reread is None:
            raise ValueError("this formula was not read from a document")
        text = self.source.text
        source = replace(self.source, text=text[: span.start] + replacement + text[span.end :])
        growth = len(source.text) - len(text)
        start, end = self.extent
        if span.start <= end:
            end = max(end, span.end) + growth
        if span.start < start:
            start = start + growth if span.end <= start else span.start
        edited = self.reread(source, Span(start, end))
        return replace(edited, display=self.display)


@dataclass(frozen=True)
class Directive:
    """A `symcheck:` comment. `text` is all that follows the name, and `tokens` is the same with macros expanded."""

    source: Source
    span: Span
    name: str
    text: str
    tokens: tuple[Token, ...]
    folder: Path | None = None  # where its file names start, if not beside its source
    # The row of the formula that it stands in or trails. None outside formulas, and before a formula's first row.
    row: Span | None = None


@dataclass(frozen=True)
class Words:
    r"""The running text between two other parts, as a reader sees it. "\n\n" ends a paragraph or a list item."""

    source: Source
    span: Span
    text: str


EdgeKind = Literal["heading", "environment", "box", "rule", "qed", "label"]


@dataclass(frozen=True)
class Edge:
    """A place where the outline changes.

    An environment or a box opens and then closes, under one name, within its source. A heading, a rule and a label
    (a run-in head, or the title of a box) only open, and the mark that ends a proof only closes.
    """

    source: Source
    offset: int
    kind: EdgeKind
    opens: bool
    name: str = ""
    level: int = 0  # of a heading; the lower, the further out


Part = Math | Directive | Words | Edge


@dataclass(frozen=True)
class Problem:
    """Something wrong with a file itself, rather than with a step."""

    source: Source
    span: Span
    message: str
    # An error makes the run exit with 2; anything else is a warning.
    error: bool = True


@dataclass
class Document:
    source: Source
    items: list[Math | Directive] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    # The other files that were read as part of it.
    included: list[Path] = field(default_factory=list)
    # Every path that was tried, macro files too: a change to any of them may change the document.
    consulted: list[Path] = field(default_factory=list)
    # The items, with the words and the edges between them, in reading order.
    flow: list[Part] = field(default_factory=list)
