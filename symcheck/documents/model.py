"""What every reader produces: the math and the directives of a document, in reading order."""

from dataclasses import dataclass, field
from typing import NamedTuple

from symcheck.source import Source, Span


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
    # Inline math in the paragraph right after a display, when that paragraph explains it ("where ...").
    explains_previous: bool = False
    # Why the tokens can't be trusted (never closed, a macro that never ends). They are then the unexpanded ones.
    fault: str | None = None


@dataclass(frozen=True)
class Directive:
    """A `symcheck:` comment. `text` is all that follows the name, and `tokens` is the same with macros expanded."""

    source: Source
    span: Span
    name: str
    text: str
    tokens: tuple[Token, ...]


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
