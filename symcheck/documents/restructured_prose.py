"""The words and the outline of reStructuredText, from a text whose formulas, code and comments are masked."""

import re

from symcheck.documents.flow import Flow
from symcheck.documents.lines import LineProse, TextLine, lines_of, unseen
from symcheck.documents.source import Source

_ADORNMENT = re.compile(r"([!-/:-@\[-`{-~])\1{2,}+\s*")
_ITEM = re.compile(r"\s*+(?:(?:[-+*]|\(?[\d#]{1,9}[.)])\s+)++")
_DIRECTIVE = re.compile(r"\s*+\.\.\s++(?:([\w:-]+?) ?::(?:\s|$))?(.*)")
_TITLED = re.compile(r"admonition|topic|sidebar|rubric|dropdown|prf:\w+|proof:\w+|theorem|lemma|example|exercise")
_ARGUMENT_IS_NO_TEXT = frozenset(["figure", "image", "only", "container", "class", "toctree", "default-role", "role"])
_REFERENCE = re.compile(r":(?:ref|eq|numref|doc|cite[\w:]*|prf:ref):`[^`]*`|\[[#*\w]+\]_")
_MARKUP = re.compile(
    r":[\w:-]{1,40}:(?=`)|(?: <[^<>`]*>)?`_{0,2}|(?<![\\*])(?:\*++(?=\S)|(?<=\S)\*++)|\\ ?|(?<=:):(?=\s*(?:\x02|$))"
)


def read(source: Source, masked: str, offset: int) -> Flow:
    prose = _RestructuredProse(source)
    lines = list(lines_of(masked, offset))
    end = offset + len(masked)
    for line, following in zip(lines, [*lines[1:], TextLine(end, "")], strict=True):
        prose.line(line, following)
    prose.flow.close_all(end)
    return prose.flow


class _RestructuredProse(LineProse):
    def __init__(self, source: Source) -> None:
        super().__init__(source)
        # A title's level is the order in which its style first appears.
        self.levels: dict[tuple[str, bool], int] = {}
        self.overlined = False

    def without_markup(self, text: str) -> str:
        return _MARKUP.sub(unseen, _REFERENCE.sub(lambda gap: " " * len(gap[0]), text))

    def line(self, line: TextLine, following: TextLine) -> None:
        flow, text = self.flow, line.text
        self.dedent(line)
        if self.is_markup(text):
            return
        if not text.strip():
            flow.break_paragraph(line.start)
        elif _ADORNMENT.fullmatch(text):
            self.overlined = bool(following.text.strip())
            if not self.overlined:
                flow.mark(line.start, "rule")
        elif flow.starts_paragraph and (underline := _ADORNMENT.fullmatch(following.text)):
            level = self.levels.setdefault((underline[1], self.overlined), len(self.levels) + 1)
            flow.mark(line.start, "heading", self.name(line), level)
            self.overlined, self.is_underline = False, True
        else:
            self._text(line)

    def _text(self, line: TextLine) -> None:
        if item := _ITEM.match(line.text):
            self.flow.break_paragraph(line.start)
            line = TextLine(line.start, " " * item.end() + line.text[item.end() :])
        if directive := _DIRECTIVE.match(line.text):
            if not (name := (directive[1] or "").lower()):
                return
            self.flow.open(line.start, "environment", name, self.indent(line))
            self.takes_options, line = True, line.group(directive, 2)
            if _TITLED.fullmatch(name):
                self.title(line)
            if _TITLED.fullmatch(name) or name in _ARGUMENT_IS_NO_TEXT:
                return
        self.say(line)
        self.end_line(line)
