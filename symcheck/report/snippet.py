"""Source lines with underlined spans."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from symcheck.documents.source import Source, Span
from symcheck.report.findings import Label
from symcheck.report.terminal import Style, printable, width

_ROWS_AT_EACH_END = 3  # of a span that is too long to show whole


class _ShownLine(NamedTuple):
    """A source line, or the part of it that fits the screen."""

    start: int
    end: int
    line: int


class _Underline(NamedTuple):
    first: int  # columns on the screen
    last: int
    text: str
    primary: bool


def margin_width(source: Source, labels: Sequence[Label]) -> int:
    return len(str(max(source.position(label.span.end)[0] for label in labels)))


def snippet(source: Source, labels: Sequence[Label], style: Style, tone: str) -> Iterator[str]:
    """Draw the lines that the labels touch. Primary labels are painted in `tone`."""
    margin = margin_width(source, labels)
    room = max(style.width - margin - 3, 20)
    underlines: dict[_ShownLine, list[_Underline]] = {}
    for label in labels:
        rows = _rows(source, label.span, room)
        if len(rows) > 2 * _ROWS_AT_EACH_END + 1:
            del rows[_ROWS_AT_EACH_END:-_ROWS_AT_EACH_END]
        for row in rows:
            underlines.setdefault(row, []).append(_underline(source, row, label, row == rows[-1]))

    def gutter(number: object = "") -> str:
        return style.paint(f"{number:>{margin}} |", "margin")

    yield gutter()
    previous = None
    for row in sorted(underlines):
        if previous and source.text[previous.end : row.start].strip():
            yield style.paint("...", "margin")
        continues = previous is not None and previous.line == row.line
        yield f"{gutter('' if continues else row.line)} {_shown(source.text[row.start : row.end])}".rstrip()
        for marks in _draw(sorted(underlines[row]), room, style, tone):
            yield f"{gutter()} {marks}"
        previous = row


def _shown(text: str) -> str:
    return printable(text.replace("\t", "    "))


def _rows(source: Source, span: Span, room: int) -> list[_ShownLine]:
    """Find the rows on which a span shows something; for an empty span, the row where it stands."""
    first, last = source.position(span.start)[0], source.position(span.end)[0]
    rows = [row for line in range(first, last + 1) for row in _wrap(source, line, room)]
    touched = [row for row in rows if source.text[max(row.start, span.start) : min(row.end, span.end)].strip()]
    return touched or [row for row in rows if row.start <= span.start][-1:]


def _wrap(source: Source, line: int, room: int) -> Iterator[_ShownLine]:
    starts, text = source.line_starts, source.text
    start = starts[line - 1]
    end = start + len(text[start : starts[line] if line < len(starts) else None].rstrip())
    used, after_space = 0, start
    for offset in range(start, end):
        cells = width(_shown(text[offset]))
        if used + cells > room:
            cut = after_space if after_space - start > (offset - start) // 2 else offset
            yield _ShownLine(start, cut, line)
            start, used = cut, width(_shown(text[cut:offset]))
        used += cells
        if text[offset] == " ":
            after_space = offset + 1
    yield _ShownLine(start, end, line)


def _underline(source: Source, row: _ShownLine, label: Label, is_last_row: bool) -> _Underline:
    start = min(max(row.start, label.span.start), row.end)
    covered = source.text[start : min(row.end, label.span.end)]
    indent = covered[: len(covered) - len(covered.lstrip())]
    first = width(_shown(source.text[row.start : start] + indent))
    last = first + max(width(_shown(covered.strip())), 1)
    return _Underline(first, last, printable(label.text) if is_last_row else "", label.primary)


def _draw(underlines: list[_Underline], room: int, style: Style, tone: str) -> Iterator[str]:
    """Draw one row's underlines. The last text follows its underline if it fits; the others hang below."""

    def compose(pieces: list[tuple[int, str, bool]]) -> str:
        drawn, column = "", 0
        for start, text, primary in pieces:
            drawn += " " * (start - column) + style.paint(text, tone if primary else "margin")
            column = max(start, column) + width(text)
        return drawn

    marks, column = [], 0
    for first, last, _, primary in underlines:
        # Sides that come from one macro call share a span.
        if last > column:
            marks.append((max(first, column), ("^" if primary else "-") * (last - max(first, column)), primary))
            column = last
    hanging = [underline for underline in underlines if underline.text]
    if underlines[-1].text and column + 1 + width(underlines[-1].text) <= room:
        inline = hanging.pop()
        marks.append((column + 1, inline.text, inline.primary))
    yield compose(marks)
    while hanging:
        lowest = hanging.pop()
        stems = [(underline.first, "|", underline.primary) for underline in hanging]
        yield compose([*stems, (lowest.first, lowest.text, lowest.primary)])
