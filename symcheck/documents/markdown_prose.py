"""The words and the outline of Markdown, from a text whose formulas, code and comments are masked."""

import re

from symcheck.documents import text_commands as commands
from symcheck.documents.dollars import LIST_MARKER
from symcheck.documents.flow import Flow
from symcheck.documents.lines import UNSEEN, LineProse, TextLine, lines_of, unseen
from symcheck.documents.macros import Macros, title_of
from symcheck.documents.source import Source

_FRONT_MATTER = re.compile(r"(---|\+\+\+) *\n(?=[\w\"'#-]+ ?[:=])(?:.*\n){1,200}?(?:\1|\.\.\.) *$", re.M)
_QUOTES = re.compile(rf"(?:[ \t]*+(?:{LIST_MARKER} +)?>)*+")
_CALLOUT = re.compile(r"\s*\[!([\w-]+)\][+-]?(.*)")
_ITEM = re.compile(rf"\s*+(?:{LIST_MARKER}(?:\s+|$)(?:\[[ xX]\] )?)++")
_HEADING = re.compile(r"\s*+(#{1,6})(?:\s++(.*)|$)|\s*+<h([1-6])\b[^<>]*>(.*)")
_HEADING_END = re.compile(r"(?:\s#+|\{[#.:-][^{}]*\})\s*$")
_UNDERLINE = re.compile(r" {0,3}(=+|-{2,})\s*")
_RULE = re.compile(r"\s*+(?:([-*_])(?:\s*+\1){2,}+|<hr\b[^<>]*>|\+\+\+)\s*")
_FENCE = re.compile(r"\s*+(`{3,}+|~{3,}+|:{3,}+)\s*+(.*)")
_DIRECTIVE = re.compile(r"\{([a-zA-Z][\w:-]*)\}(.*)")
_ADMONITION = re.compile(r"\s*+(?:!!!|\?\?\?\+?)\s++([^\"]*)(?:\"(.*)\")?")
_NO_PROSE = re.compile(r"\s*+(?:\[[^\]^][^\]]*\]:\s*\S+.*|\([\w:.-]+\)=\s*|\|[\s|:-]*)")
_TAG = re.compile(
    r"<(?P<closes>/)?(?P<element>div|details|section|blockquote|aside)\b(?P<attributes>[^<>]*)>"
    r"|\\(?P<command>begin|end)\{(?P<environment>[a-zA-Z]+\*?)\}|(?P<item>\\item\b|</?(?:p|li|summary)\b[^<>]*>)"
)
_CLASS_OR_ID = re.compile(r"\b(?:class|id)\s*=\s*(?:\"([^\"]*)\"|'([^']*)'|(\S+))")
_REFERENCE = "|".join(re.escape(name) for name in sorted(commands.REFERENCES | {r"\label"}))
_GAPS = re.compile(rf"(?:{_REFERENCE})(?:\[[^\[\]]*\])?\{{[^{{}}]*\}}|\\@ref\([^()]*\)|\[@[^\[\]]*\]|<br\s*/?>|\|")
_MARKUP = re.compile(
    r"</?[a-zA-Z][^<>]*>|\{%[^{}]*%\}|\{\{[<%][^{}]*\}\}|\{[#.:][^{}]*\}|\{[\w:-]+\}(?=\x00)|\[\^[^\[\]]*\]:?"
    r"|!\[[^\[\]]*\]\([^()]*\)|\[(?=[^\[\]]*\][(\[])|\](?:\([^()]*\)|\[[^\[\]]*\])"
    r"|(?<![\\*])(?:\*++(?=\S)|(?<=\S)\*++)|(?<![\w\\])_++(?=\S)|(?<=[^\s\\_])_++(?!\w)|~~|==(?=\w)|(?<=\w)=="
    r"|\\(?!qed|square|blacksquare)[a-zA-Z]+\*?|\\(?=\W|_|$)|(?<!\\)[{}]"
)


def read(source: Source, masked: str, macros: Macros) -> Flow:
    prose = _MarkdownProse(source, macros)
    if front := _FRONT_MATTER.match(masked):
        masked = unseen(front) + masked[front.end() :]
    lines = list(lines_of(masked, 0))
    for line, following in zip(lines, [*lines[1:], TextLine(len(masked), "")], strict=True):
        prose.line(line, following)
    prose.flow.close_all(len(masked))
    return prose.flow


class _MarkdownProse(LineProse):
    def __init__(self, source: Source, macros: Macros) -> None:
        super().__init__(source)
        self.macros = macros
        self.quote_depth = 0

    def without_markup(self, text: str) -> str:
        return _MARKUP.sub(unseen, _GAPS.sub(lambda gap: " " * len(gap[0]), text))

    def line(self, line: TextLine, following: TextLine) -> None:
        flow = self.flow
        self.dedent(line)
        line = self._quotes(line)
        text = line.text
        if self.is_markup(text):
            return
        if not text.strip():
            flow.break_paragraph(line.start)
        elif _RULE.fullmatch(text):
            flow.mark(line.start, "rule")
        elif heading := _HEADING.match(text):
            title = line.group(heading, heading.lastindex or 0) if heading.lastindex != 1 else TextLine(line.end, "")
            title = title._replace(text=_HEADING_END.sub("", title.text))
            flow.mark(line.start, "heading", self.name(title), len(heading[1] or "") or int(heading[3]))
        elif admonition := _ADMONITION.match(text):
            flow.open(line.start, "box", admonition[1], self.indent(line))
            self.title(line.group(admonition, 2) if admonition[2] else TextLine(line.end, ""))
        elif not _NO_PROSE.fullmatch(text):
            self._text(line, following)

    def _text(self, line: TextLine, following: TextLine) -> None:
        flow = self.flow
        if item := _ITEM.match(line.text):
            flow.break_paragraph(line.start)
            line = line.after(item.end())
        underline = _UNDERLINE.fullmatch(following.text)
        if fence := _FENCE.match(line.text):
            self._fence(line, fence)
        elif underline and flow.starts_paragraph and not item and re.match(r"\s*[^\s<\x00-\x02]", line.text):
            flow.mark(line.start, "heading", self.name(line), 1 if "=" in underline[1] else 2)
            self.is_underline = True
        else:
            self._tagged(line)

    def _quotes(self, line: TextLine) -> TextLine:
        """Open and close quotes, and return the line without its marks."""
        marks = _QUOTES.match(line.text)
        assert marks is not None
        depth, rest = marks[0].count(">"), line.after(marks.end())
        # A line of text directly under a quoted paragraph belongs to it.
        starts_block = any(pattern.match(rest.text) for pattern in (_HEADING, _ITEM, _FENCE, _RULE, _TAG))
        lazy = rest.text.strip() and not self.flow.starts_paragraph and not starts_block
        while self.quote_depth > depth and not lazy:
            self.flow.close(line.start, f"quote {self.quote_depth}")
            self.quote_depth -= 1
        callout = _CALLOUT.match(rest.text) if depth > self.quote_depth else None
        while self.quote_depth < depth:
            self.quote_depth += 1
            name = callout[1].lower() if callout and self.quote_depth == depth else ""
            self.flow.open(line.start, "box", name, f"quote {self.quote_depth}")
        if callout:
            self.title(rest.group(callout, 2))
            return TextLine(line.end, "")
        return rest

    def _fence(self, line: TextLine, fence: re.Match[str]) -> None:
        key, info = fence[1][0], fence[2].strip(" :")
        if not info.strip(UNSEEN + " "):
            self.flow.close(line.start, key)
        elif directive := _DIRECTIVE.match(line.text, fence.start(2)):
            self.flow.open(line.start, "environment", directive[1], key)
            if directive[1] not in ("only", "figure", "div", "grid", "ifconfig"):
                self.title(line.group(directive, 2))
            self.takes_options = True
        else:
            self.flow.open(line.start, "box", re.sub(r"[{}\x00-\x02]|(?<!\w)[.#]", "", info), key)

    def _tagged(self, line: TextLine) -> None:
        flow, done = self.flow, 0
        for tag in _TAG.finditer(line.text):
            self.say(TextLine(line.start + done, line.text[done : tag.start()]))
            offset, done = line.start + tag.start(), tag.end()
            if tag["item"]:
                flow.break_paragraph(offset)
            elif tag["closes"] or tag["command"] == "end":
                flow.close(offset, tag["element"] or tag["environment"])
            elif name := tag["environment"]:
                flow.open(offset, "environment", title_of(name, self.macros) or name.rstrip("*"), name)
            else:
                classes = " ".join("".join(found) for found in _CLASS_OR_ID.findall(tag["attributes"]))
                flow.open(offset, "box", classes, tag["element"])
        self.say(line.after(done))
        self.end_line(line)
