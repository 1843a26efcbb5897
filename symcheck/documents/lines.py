"""What the passes over the prose of Markdown and of reStructuredText share: a masked text, read line by line."""

import html
import re
from collections.abc import Iterator
from typing import NamedTuple

from symcheck.documents.flow import QED, Flow
from symcheck.documents.source import Source, Span

# Each stands in for one character, so that positions are kept.
UNSEEN, FORMULA, CODE_BLOCK = "\x00", "\x01", "\x02"
_PIECE = re.compile(rf"(?P<qed>{QED})|(?P<formula>\x01+)|(?P<block>\x02+)|(?:(?!{QED})[^\x00-\x02])++")
_OPTION = re.compile(r"\s*:[\w-]+:(?:\s|$)")
_LABEL = re.compile(
    r"[\x00 ]*+(?:(\*{1,3}+|_{1,3}+)(?=\S)(?P<starred>.{1,200}?)(?<=\S)\1"
    r"|<(b|strong|i|em)>(?P<tagged>.{1,200}?)</\3>|\\(?:textbf|textit|emph|paragraph)\{(?P<braced>[^{}]{1,200})\})"
)
_NAME_PART = re.compile(r"(\x01+)|[^\x00-\x02]+")


class Mask:
    """The stretches of a text that are not prose."""

    def __init__(self) -> None:
        self._stretches: list[tuple[Span, str]] = []

    def cover(self, span: Span, filler: str = UNSEEN) -> int:
        self._stretches.append((span, filler))
        return span.end

    def over(self, text: str, part: Span) -> str:
        pieces, done = [], part.start
        for (start, end), filler in self._stretches:
            if end > done:
                pieces += [text[done:start], filler * (end - max(start, done))]
                done = end
        return "".join([*pieces, text[done : part.end]])


class TextLine(NamedTuple):
    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def indentation(self) -> int:
        return len(self.text[: len(self.text) - len(self.text.lstrip())].expandtabs(4))

    def after(self, count: int) -> "TextLine":
        return TextLine(self.start + count, self.text[count:])

    def group(self, match: re.Match[str], name: str | int) -> "TextLine":
        return TextLine(self.start + match.start(name), match[name])


def lines_of(text: str, offset: int) -> Iterator[TextLine]:
    for line in text.split("\n"):
        yield TextLine(offset, line)
        offset += len(line) + 1


def unseen(match: re.Match[str]) -> str:
    return UNSEEN * len(match[0])


class LineProse:
    """Turns lines into words. A subclass knows the markup."""

    def __init__(self, source: Source) -> None:
        self.flow = Flow(source)
        # The open edges that end where the indentation does, each with its own indentation.
        self.indented: list[int] = []
        self.takes_options = self.is_underline = False

    def is_markup(self, text: str) -> bool:
        """Whether a line is the underline of a heading, or an option of the directive above it."""
        found = self.is_underline or bool(self.takes_options and _OPTION.match(text))
        self.is_underline, self.takes_options = False, self.takes_options and found
        return found

    def without_markup(self, text: str) -> str:
        """Return a text of the same length."""
        raise NotImplementedError

    def name(self, line: TextLine) -> str:
        """Return a title as it is seen, with its formulas as they are written."""
        source = self.flow.source
        return "".join(
            source.excerpt(Span(line.start + part.start(), line.start + part.end())) if part[1] else part[0]
            for part in _NAME_PART.finditer(self.without_markup(line.text))
        )

    def dedent(self, line: TextLine) -> None:
        while self.indented and line.text.strip() and line.indentation <= self.indented[-1]:
            self.flow.close(line.start, f"indented {self.indented.pop()}")

    def indent(self, line: TextLine) -> str:
        """Return the key of an edge that lasts while lines are indented past this one."""
        self.indented.append(line.indentation)
        return f"indented {line.indentation}"

    def title(self, line: TextLine) -> None:
        """Take the title of a box."""
        if line.text.strip():
            self.flow.mark(line.start, "label", self.name(line))
            self.flow.starts_paragraph = False
            self.say(line)
            self.flow.break_paragraph(line.end)

    def say(self, line: TextLine) -> None:
        flow = self.flow
        if flow.starts_paragraph and (label := _LABEL.match(line.text)):
            flow.mark(line.start, "label", self.name(line.group(label, label.lastgroup or 0)))
        for piece in _PIECE.finditer(self.without_markup(line.text)):
            span = Span(line.start + piece.start(), line.start + piece.end())
            if piece["qed"]:
                flow.mark(span.start, "qed")
            elif piece["formula"]:
                flow.starts_paragraph = False
            elif piece["block"]:
                flow.break_paragraph(span.start)
            else:
                flow.say(span, html.unescape(piece[0]).replace("\n", " "))

    def end_line(self, line: TextLine) -> None:
        self.flow.say(Span(line.end, line.end), " ")
