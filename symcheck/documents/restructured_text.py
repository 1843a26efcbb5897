"""Find the math and the directives in reStructuredText."""

import re

from symcheck.documents import restructured_prose
from symcheck.documents.collector import Collector
from symcheck.documents.escapes import Dialect
from symcheck.documents.layout import Placement
from symcheck.documents.lines import CODE_BLOCK, FORMULA, UNSEEN, Mask
from symcheck.documents.source import Source, Span
from symcheck.documents.tokens import plain_spacing

_MARKUP = re.compile(
    r"^(?P<margin>[ \t]*+(?:(?:[-+*]|[\d#]{1,9}[.)])[ \t]+)*+)\.\.(?:[ \t]+|$)(?:(?P<name>[\w:-]+?)[ ]?::(?=\s|\Z))?"
    r"|(?P<literal>::[ \t]*$)|(?P<in_table>\|[ \t]+\.\. math::)|\\.|``(?:[^`\n]|`(?!`)|\n(?![ \t]*\n))*+``"
    r"|(?P<role>:[\w-]{1,40}:)?`(?P<content>(?:[^`\n]|\n(?![ \t]*\n))++)`(?P<suffix>:math:|_)?",
    re.M,
)
_CODE = frozenset(
    ["code", "code-block", "sourcecode", "literalinclude", "doctest", "testcode", "ipython", "raw", "plot"]
)
_WITH_BLOCK = _CODE | {"math", "symcheck", "include"}
_LINE = re.compile(r"\n([ \t]*+)(.*)")
_OPTIONS = re.compile(r"(?:\s*+:[\w-]+:(?:[ \t].*|$))*+", re.M)
_PARAGRAPH = re.compile(r"\S.*(?:\n[ \t]*+\S.*)*+")
# It only ends what came before, and the indented text after it is a quotation.
_EMPTY_COMMENT = re.compile(r"\n[ \t]*\n")
_LINK_OR_NOTE = re.compile(r"[_\[|]")


def read(source: Source, collector: Collector) -> None:
    read_part(source, plain_spacing(source.text), Span(0, len(source.text)), collector)


def read_part(source: Source, text: str, part: Span, collector: Collector) -> None:
    """`text` is the source's text with plain spacing."""
    position, end = part
    math_by_default, mask = False, Mask()
    while match := _MARKUP.search(text, position, end):
        position = match.end()
        if match["content"]:
            if ":math:" in (match["role"], match["suffix"]) or (
                math_by_default and not (match["role"] or match["suffix"])
            ):
                collector.inline_formula(source, Span(*match.span("content")), Span(*match.span()), Dialect())
                mask.cover(Span(*match.span()), FORMULA)
        elif match[0].startswith("``"):
            mask.cover(Span(*match.span()))
        elif match["in_table"]:
            collector.warn(source, Span(*match.span()), "a math directive inside a grid table is not checked")
        elif match["literal"]:
            line = text[text.rfind("\n", 0, position) + 1 : position]
            margin = re.match(r"[ \t]*(?:(?:[-+*]|[\d#]+[.)])[ \t]+)*", line)
            if margin and not line.lstrip().startswith(".."):
                position = mask.cover(Span(position, _block_end(text, Span(position, end), margin[0])), CODE_BLOCK)
        elif match["margin"] is not None:
            name = (match["name"] or "").lower()
            if name == "default-role":
                math_by_default = text[position : position + 80].partition("\n")[0].strip() == "math"
            elif name in _WITH_BLOCK or not (name or _LINK_OR_NOTE.match(text, position)):
                block = Span(position, _block_end(text, Span(position, end), match["margin"]))
                position = block.end
                if name == "math":
                    _math_directive(source, text, block, collector)
                elif name == "include":
                    collector.include_directive(source, block, text[block.start : block.end], read)
                elif name == "symcheck":
                    collector.directive(source, block)
                elif not name and _EMPTY_COMMENT.match(text, block.start):
                    position = block.start
                elif not name:
                    collector.comment(source, block)
                filler = FORMULA if name == "math" else CODE_BLOCK if name in _CODE else UNSEEN
                mask.cover(Span(match.end("margin"), position), filler)
    collector.flow.interleave(restructured_prose.read(source, mask.over(text, part), part.start))


def _block_end(text: str, rest: Span, margin: str) -> int:
    """Return the end of the first line of `rest` and of the lines after it that are indented past `margin`."""
    end = text.find("\n", *rest)
    if end < 0:
        return rest.end
    for line in _LINE.finditer(text, end, rest.end):
        if line[2]:
            if len(line[1].expandtabs()) <= len(margin.expandtabs()):
                break
            end = line.end()
    return end


def _math_directive(source: Source, text: str, block: Span, collector: Collector) -> None:
    """Read the formulas of a directive. A blank line separates two, unless it lies inside an environment."""
    start, depth = None, 0
    for paragraph in _PARAGRAPH.finditer(text, *block):
        first, last = paragraph.span()
        if start is None:
            options = _OPTIONS.match(text, first, last)
            start = options.end() if options else first
            if trailing := re.search(r"\n[ \t]*:[\w-]+:", text[start:last]):
                last = start + trailing.start()
        depth += paragraph[0].count(r"\begin") - paragraph[0].count(r"\end")
        if depth <= 0 or paragraph.end() == block.end:
            span = Span(start, last)
            collector.formula(source, span, span, Dialect(), Placement(display=True))
            start, depth = None, 0
