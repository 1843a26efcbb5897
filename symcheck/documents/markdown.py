"""Find the math and the directives in Markdown and its dialects."""

import re

from symcheck.documents import dollars, environments, fences, limits, macro_tables, markdown_prose, restructured_text
from symcheck.documents.collector import Collector
from symcheck.documents.definitions import DEFINERS
from symcheck.documents.dollars import LIST_MARKER
from symcheck.documents.escapes import Dialect
from symcheck.documents.expansion import Expander
from symcheck.documents.layout import Placement, Surroundings
from symcheck.documents.limits import ExpansionError
from symcheck.documents.lines import CODE_BLOCK, FORMULA, Mask
from symcheck.documents.source import Source, Span
from symcheck.documents.stream import Stream
from symcheck.documents.tokens import plain_spacing

# `\\[2pt]` is a row break, not the start of a formula.
_NOT_A_ROW_GAP = r"(?![-\d. ]{1,12}[a-z]{2}\])"
_MARKUP = re.compile(
    rf"^[ \t>]*+(?:{LIST_MARKER}[ \t]+)?"
    rf"(?P<fence>(?P<bar>`{{3,}}+|~{{3,}}+|:{{3,}}+(?=\s*\{{(?:math|eval-rst|include)\}}))(?P<info>[^`\n]*+)$)"
    r"|(?P<indented>(?:\A|^[ \t]*+\n)(?=(?: {4}| {0,3}\t)[ \t]*+\S))"
    r"|^[ \t]*+(?:%(?P<line_comment>[ \t]*symcheck:.*)|\[(?://|comment)\]: (?:#|<>) \((?P<link_comment>.*)\))"
    r"|(?P<percents>(?<!%)%%(?!%))"
    r"|(?=[$\\`<{])(?:(?P<pair>\$\$)|(?P<dollar>\$)|(?P<bracket>\\{1,2}[\[(])"
    rf"{_NOT_A_ROW_GAP}"
    r"|\\{1,2}begin\{(?P<environment>[a-zA-Z]+\*?)\}|(?P<command>\\[a-zA-Z]+)|\\[^\n]"
    r"|\{math\}`(?P<role>[^`]+)`|(?P<code>`+)"
    r"|(?P<comment><!--|\{/\*|\{%-?\s*comment\s*-?%\})"
    r"|<script\s+type=.math/tex(?P<script>[^<>]*)>"
    r"|(?:<|\{%-?\s*|\{\{<\s*)(?P<verbatim>pre|code|script|style|highlight)(?=[\s>])"
    r"|\{\{<\s*include\s+(?P<include>[^\s<>]+)\s*>\}\}"
    r"|(?:\{\{[<%]|\{%)\s*(?P<shortcode>(?:katex|math|latex)\b[^{}\n]*)(?:[>%]\}\}|%\}))",
    re.M,
)
_COMMENT_ENDS = {"<!": r"-->", "{/": r"\*/\}", "{%": r"\{%-?\s*endcomment\s*-?%\}"}
_SHORTCODE_END = r"\{\{[<%]\s*/\s*(?:katex|math|latex)\s*[>%]\}\}|\{%\s*end(?:katex|math|latex)\s*%\}"
_DELIMITED = re.compile(r"\s*(?:\$|\\{1,2}[\[(])")
_RST_FENCE = re.compile(r"\{eval-rst\}|eval_rst|\{=rst\}")
_INDENTED_LINES = re.compile(r"(?:(?: {4}| {0,3}\t).*(?:\n|\Z)|[ \t]*\n)*+")
_HOLDS_INDENTED_TEXT = re.compile(
    rf"[ >]*(?:{LIST_MARKER}\s|\(?\w{{1,4}}[.)]\s|!!!|\?\?\?|=== |:|<|\[\^|\{{[%{{])| +\S"
)
_CONTAINER_EDGE = re.compile(r"(<(?:div|details|section)\b|^:{3,}+[ \t]*\S)|</(?:div|details|section)>|^:{3,}", re.M)
_WITHOUT_INDENTED_CODE = (".mdx", ".txt")
_SLIDES = re.compile(r"--- *\n(?:(?!---).*\n){0,60}?.*(?:\bmarp: *true|revealjs|beamer|ioslides|slidy|xaringan)")
_FRONT_MATTER = re.compile(r"--- *\n([\w#].*?\n)--- *$", re.S | re.M)
_LONGEST_FRONT_MATTER = 2 * limits.MACRO_TABLE_BYTES
_LINE_END = re.compile(r"[ \t]*$", re.M)
_DISPLAY = Placement(display=True)


def read(source: Source, collector: Collector) -> None:
    read_cell(source, collector, inline_pairs=dollars.writes_symbols_in_pairs(plain_spacing(source.text)))


def read_cell(source: Source, collector: Collector, *, inline_pairs: bool) -> None:
    """`inline_pairs` says that the file writes its inline symbols with `$$`."""
    if front_matter := _FRONT_MATTER.match(plain_spacing(source.text[:_LONGEST_FRONT_MATTER])):
        macro_tables.read_yaml(source, Span(*front_matter.span(1)), collector)
    _MarkdownReader(source, collector, inline_pairs).run()


class _MarkdownReader:
    """One pass over the text. Each `_on_...` method handles one kind of markup and returns where to go on."""

    def __init__(self, source: Source, collector: Collector, inline_pairs: bool) -> None:
        self.source = source
        self.collector = collector
        self.text = plain_spacing(source.text)
        self.inline_pairs = inline_pairs
        self.has_slides = bool(_SLIDES.match(self.text))
        self.mask = Mask()
        self.prose_fences: list[str] = []
        self.found: dict[str, re.Match[str] | None] = {}
        self.display_end = -1
        self.single_dollars = False
        # What was found out about indented text, and up to where.
        self.indentation_known_to = self.open_containers = 0
        self.in_list = False

    def run(self) -> None:
        position = 0
        while match := _MARKUP.search(self.text, position):
            if match.lastgroup == "indented" and match.end() == position:
                # An indented first line: the empty match must not be found again.
                position = self._on_indented(match) or 1
            else:
                position = getattr(self, f"_on_{match.lastgroup}")(match) if match.lastgroup else match.end()
        masked = self.mask.over(self.text, Span(0, len(self.text)))
        self.collector.flow.interleave(markdown_prose.read(self.source, masked, self.collector.macros))

    def _hide(self, match: re.Match[str], end: int) -> int:
        return self.mask.cover(Span(match.start(), end))

    def _find(self, pattern: str, start: int) -> re.Match[str] | None:
        """Search for a closing mark, without passing over the same text twice."""
        match = self.found.get(pattern)
        if pattern not in self.found or (match and match.start() < start):
            match = self.found[pattern] = re.compile(pattern, re.M).search(self.text, start)
        return match

    def _dialect(self, start: int, *, doubled: bool = False) -> Dialect:
        before = Surroundings.around(self.text, Span(start, start)).before
        words = before.lstrip(" \t>")
        return Dialect(True, before.count(">", 0, len(before) - len(words)), words.startswith("|"), doubled)

    def _display(self, span: Span, outer: Span, fault: str | None = None, *, doubled: bool = False) -> int:
        self.collector.formula(self.source, span, outer, self._dialect(outer.start, doubled=doubled), _DISPLAY, fault)
        self.display_end = outer.end
        return self.mask.cover(outer, FORMULA)

    def _inline(self, span: Span, outer: Span, *, doubled: bool = False) -> int:
        dialect = self._dialect(outer.start, doubled=doubled)
        self.collector.inline_formula(self.source, span, outer, dialect, on_slide=self.has_slides)
        return self.mask.cover(outer, FORMULA)

    def _left_open(self, opener: re.Match[str], start: int, limit: int) -> int:
        prose = dollars.first_prose_line(self.text, Span(opener.end(), limit))
        end = dollars.open_formula_end(self.text, Span(opener.end(), limit if prose is None else prose))
        return self._display(Span(start, end), Span(opener.start(), end), f"`{opener[0]}` is never closed")

    def _on_pair(self, match: re.Match[str]) -> int:
        start = match.end()
        end, closed = dollars.closing_pair(self.text, start)
        if not closed:
            return self._left_open(match, start, end)
        span, outer = Span(start, end), Span(match.start(), end + 2)
        follows = self.display_end >= max(outer.start - 8, 0)
        follows = follows and not self.text[self.display_end : outer.start].strip(" ,;")
        if not self.inline_pairs or dollars.stands_apart(
            self.text, outer, follows_display=follows, single_dollars=self.single_dollars
        ):
            return self._display(span, outer)
        return self._inline(span, outer)

    def _on_dollar(self, match: re.Match[str]) -> int:
        start = match.end()
        if self.text.startswith("`", start):
            end = self.text.find("`", start + 1)
            if end > 0 and self.text.startswith("$", end + 1):
                return self._inline(Span(start + 1, end), Span(match.start(), end + 2))
        closer = dollars.closing_dollar(self.text, start)
        if closer is None:
            return start
        self.single_dollars = True
        return self._inline(Span(start, closer), Span(match.start(), closer + 1))

    def _on_bracket(self, match: re.Match[str]) -> int:
        opener, start = match[0], match.end()
        closer, doubled = opener[:-1] + {"(": ")", "[": "]"}[opener[-1]], len(opener) == 3
        stops = rf"{re.escape(closer)}|(?<!\\){re.escape(opener)}{_NOT_A_ROW_GAP}|\$\$|\Z"
        stop = re.compile(stops + (r"|\n[ \t>]*\n" if opener[-1] == "(" else "")).search(self.text, start)
        assert stop is not None
        span, outer = Span(start, stop.start()), Span(match.start(), stop.end())
        closed = stop[0] == closer
        if opener[-1] == "(":
            return self._inline(span, outer, doubled=doubled) if closed else start
        # Markdown also writes a plain bracket this way, as in `\[1\]`.
        if not dollars.looks_like_math(
            self.text[start : span.end if closed else dollars.open_formula_end(self.text, span)]
        ):
            return start
        if closed:
            return self._display(span, outer, doubled=doubled)
        return start if Surroundings.around(self.text, outer).lead else self._left_open(match, start, span.end)

    def _on_environment(self, match: re.Match[str]) -> int:
        name = match["environment"]
        known = name in environments.MATH | environments.INNER or self.collector.macros.get(match[0])
        if not known and not environments.seems_to_hold_math(name, self.text, match.end()):
            return match.end()
        edges = re.compile(rf"\\(begin|end)\{{{re.escape(name)}\}}|\$\$|\Z")
        depth = 1
        for edge in edges.finditer(self.text, match.end()):
            depth += 1 if edge[1] == "begin" else -1
            if depth == 0 and edge[1]:
                span = Span(match.start(), edge.end())
                return self._display(span, span, None if known else environments.unknown(name))
            if not edge[1] or name in environments.MATH or depth > 8:
                break
        return self._left_open(match, match.start(), edge.start())

    def _on_command(self, match: re.Match[str]) -> int:
        if match[0] not in DEFINERS:
            return match.end()
        stream = Stream(self.collector.budget, self.source.text, Span(match.start(), len(self.text)))
        command = stream.next()
        assert command is not None
        stream.budget.start_formula()
        try:
            Expander(stream, self.collector.macros, in_math=False).step(command)
        except ExpansionError as error:
            self.collector.warn(self.source, Span(*match.span()), str(error))
            return match.end()
        return self._hide(match, stream.position)

    def _on_role(self, match: re.Match[str]) -> int:
        return self._inline(Span(*match.span("role")), Span(*match.span()))

    def _on_code(self, match: re.Match[str]) -> int:
        # A stray backtick must not hide the display that follows it.
        stops = rf"(?<!`)(`{{{len(match[0])}}})(?!`)|\n[ \t>]*(?:\n|\$\$|\\\[|\\begin|```)"
        stop = re.compile(stops).search(self.text, match.end(), match.end() + 5_000)
        return self._hide(match, stop.end()) if stop and stop[1] else match.end()

    def _on_comment(self, match: re.Match[str]) -> int:
        closer = self._find(_COMMENT_ENDS[match[0][:2]], match.end())
        if not closer:
            self.collector.warn(self.source, Span(*match.span()), f"`{match[0]}` is never closed")
            return match.end()
        self.collector.comment(self.source, Span(match.end(), closer.start()))
        return self._hide(match, closer.end())

    def _on_percents(self, match: re.Match[str]) -> int:
        """Pass over a comment of Obsidian. Two stray `%%` must not hide the formulas between them."""
        closer = self._find(r"(?<!%)%%(?!%)", match.end())
        if not closer or not self.source.path.lower().endswith(".md"):
            return match.end()
        inside = Span(match.end(), closer.start())
        if self.text.find("\n", *inside) >= 0 and not _LINE_END.match(self.text, closer.end()):
            return match.end()
        self.collector.comment(self.source, inside)
        return self._hide(match, closer.end())

    def _on_line_comment(self, match: re.Match[str]) -> int:
        self.collector.comment(self.source, Span(*match.span(match.lastgroup or 0)))
        return self._hide(match, match.end())

    _on_link_comment = _on_line_comment

    def _on_verbatim(self, match: re.Match[str]) -> int:
        name = match["verbatim"]
        closer = self._find(rf"</{name}>|end{name}\s*-?%\}}|/\s*{name}\s*>\}}\}}", match.end())
        if closer and name == "script":
            macro_tables.read_script(self.source, Span(match.end(), closer.start()), self.collector)
        return self._hide(match, closer.end()) if closer else match.end()

    def _on_script(self, match: re.Match[str]) -> int:
        return self._tagged(match, self._find("</script>", match.end()))

    def _on_shortcode(self, match: re.Match[str]) -> int:
        if _DELIMITED.match(self.text, match.end()):
            return match.end()
        closer = self._find(_SHORTCODE_END, match.end())
        # Some themes use a lone shortcode to switch math on for the page.
        display = self._find(r"\$\$", match.end())
        if closer and display and display.start() < closer.start():
            return match.end()
        return self._tagged(match, closer)

    def _tagged(self, opener: re.Match[str], closer: re.Match[str] | None) -> int:
        if not closer:
            return opener.end()
        span, outer = Span(opener.end(), closer.start()), Span(opener.start(), closer.end())
        line = Surroundings.around(self.text, outer)
        if "display" in opener[0] or (not line.lead and line.ends):
            return self._display(span, outer)
        return self._inline(span, outer)

    def _on_include(self, match: re.Match[str]) -> int:
        name = match["include"].strip("\"'")
        self.collector.include(self.source, Span(*match.span()), [name], read)
        return self._hide(match, match.end())

    def _on_fence(self, match: re.Match[str]) -> int:
        bar, info = match["bar"], match["info"].strip()
        if not info and self.prose_fences and bar.startswith(self.prose_fences[-1]):
            self.prose_fences.pop()
            return match.end()
        if fences.holds_prose(info, self.source.path):
            self.prose_fences.append(bar)
            return match.start("info")
        closer = self._find(rf"^[ \t>]*+{bar[0]}{{{len(bar)},}}+[ \t]*$", match.end())
        if re.match(r"\{?math\b", info):
            return self._math_fence(match, closer)
        if not closer:
            message = "this code fence is never closed, so nothing after it is checked"
            self.collector.warn(self.source, Span(*match.span("bar")), message)
            return self._hide(match, len(self.text))
        if _RST_FENCE.match(info):
            self._embedded_rst(match, Span(match.end(), closer.start()))
        elif info.startswith("{include}"):
            text = info.removeprefix("{include}") + self.text[match.end() : closer.start()]
            self.collector.include_directive(self.source, Span(*match.span("info")), text, read)
        return self.mask.cover(Span(match.start("bar"), closer.end()), CODE_BLOCK)

    def _math_fence(self, fence: re.Match[str], closer: re.Match[str] | None) -> int:
        opening = fence.start("bar")
        start = fences.after_options(self.text, Span(fence.end(), closer.start() if closer else len(self.text)))
        if not closer:
            end = dollars.open_formula_end(self.text, Span(start, len(self.text)))
            return self._display(Span(start, end), Span(opening, end), "the math fence is never closed")
        body = Span(start, max(start, closer.start() - 1))
        spans = [body]
        if name := re.match(r"\s*\{math\}", fence["info"]):
            spans = [Span(fence.start("info") + name.end(), fence.end()), *fences.equations(self.text, body)]
        for span in spans:
            outer = Span(span.start, closer.end() if span is spans[-1] else span.end)
            self.collector.formula(self.source, span, outer, self._dialect(opening), _DISPLAY)
        self.display_end = closer.end()
        return self.mask.cover(Span(opening, closer.end()), FORMULA)

    def _embedded_rst(self, fence: re.Match[str], body: Span) -> None:
        if self._dialect(fence.start("bar")).quote_depth:
            self.collector.warn(self.source, Span(*fence.span("info")), "reStructuredText in a quote is not checked")
        else:
            with self.collector.reading(self.source, body.start):
                restructured_text.read_part(self.source, self.text, body, self.collector)

    def _on_indented(self, match: re.Match[str]) -> int:
        start = match.end()
        if self.source.path.lower().endswith(_WITHOUT_INDENTED_CODE) or self._in_container(start):
            return start
        block = _INDENTED_LINES.match(self.text, start)
        assert block is not None
        if block[0].lstrip().startswith(("$$", r"\[", r"\begin")):
            message = "this formula is not checked: indenting it makes it a code block"
            self.collector.warn(self.source, Span(start, start + len(block[0].rstrip())), message)
        self.mask.cover(Span(start, start + len(block[0].rstrip())), CODE_BLOCK)
        return block.end()

    def _in_container(self, position: int) -> bool:
        """Tell whether indented text at `position` belongs to a list, a callout or an HTML element."""
        passed = self.text[self.indentation_known_to : position]
        self.indentation_known_to = position
        for edge in _CONTAINER_EDGE.finditer(passed):
            self.open_containers = max(self.open_containers + (1 if edge[1] else -1), 0)
        for paragraph in reversed(dollars.BLANK_LINE.split(passed)):
            if lines := [
                line for line in paragraph.split("\n") if line.strip() and not line.startswith(("    ", "\t"))
            ]:
                self.in_list = any(map(_HOLDS_INDENTED_TEXT.match, lines)) and not lines[-1].startswith("#")
                break
        return self.in_list or self.open_containers > 0 or bool(self.prose_fences)
