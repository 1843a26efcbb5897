"""Decide where the `$` and `$$` formulas of a Markdown text end, and which `$$` are displayed."""

import re

from symcheck.documents.layout import Surroundings
from symcheck.documents.source import Span

BLANK_LINE = re.compile(r"\n[ \t>]*\n")
LIST_MARKER = r"(?:[-+*]|\d{1,9}[.)])"

_NEXT_PAIR = re.compile(r"(?:[^\\$]|\\.|\$(?!\$))*+\$\$", re.S)
_NEXT_DOLLAR = re.compile(
    r"(?:\\(?:text[a-z]*|mbox)\{[^{}$\n]*+(?:\$[^$\n]++\$[^{}$\n]*+)++\}|[^\\$`\n]|\\.|\n(?![ \t>]*\n))*+\$", re.S
)
_MATH_SIGN = re.compile(r"[\\=^_{}&]")
_WORDS = re.compile(r"[^\W\d_]{2}[,;]? [^\W\d_]{3}|[^\W\d_]{3},? [^\W\d_]{2}|^[ >]*[A-Za-z]{3,}[:,.]? *$|[一-鿿]{2}")
_INLINE_OR_COMMENT = re.compile(r"\$[^$]*\$|%.*")
_NEW_BLOCK = re.compile(r"[ \t>]*(?:#{1,6} |```|~~~|:::)")
_DISPLAY_LINE = re.compile(r"\n[ \t>]*(?:\\{1,2}\[|\\begin\{(?:equation|align\b|gather\b|multline\b|eqnarray)|~~~|:::)")
_CODE_OR_MATH = re.compile(
    r"^[ \t]*```[^`{\n]*\n(?s:.{0,20000}?)```|`[^`\n]+`|\\\$"
    r"|\$\$(?P<pair>(?:[^$]|\$(?!\$))*+)\$\$|(?P<single>\$[^$\n]+\$)",
    re.M,
)
_SYMBOL = re.compile(r"(?:(?!\\(?:[lg]eq?|approx|propto|doteq|equiv|begin|def|newcommand)\b)[^=<>≤≥≈\n]){1,40}")
_MARKERS_ONLY = re.compile(rf"(?:(?:{LIST_MARKER}|:|\[!\w+\])[ \t>]*)*")


def looks_like_math(text: str) -> bool:
    return bool(_MATH_SIGN.search(text)) or any(sign in text for sign in "<>≤≥")


def _is_prose(line: str) -> bool:
    line = _INLINE_OR_COMMENT.sub("", line)
    return not _MATH_SIGN.search(line) and bool(_WORDS.search(line))


def first_prose_line(text: str, span: Span) -> int | None:
    """Return where the first line starts, after the opening one, that can't be part of a formula."""
    first, *lines = text[span.start : span.end].split("\n")
    position, depth = span.start + len(first), first.count("{") - first.count("}")
    after_blank = False
    for line in lines:
        if _NEW_BLOCK.match(line) or ((depth <= 0 or after_blank) and _is_prose(line)):
            return position
        after_blank = not line.strip(" \t>")
        depth += line.count("{") - line.count("}")
        position += len(line) + 1
    return None


def closing_pair(text: str, start: int) -> tuple[int, bool]:
    """Return where the formula that starts after a `$$` ends, and whether a `$$` closes it there."""
    pair = _NEXT_PAIR.match(text, start)
    end = pair.end() - 2 if pair else len(text)
    prose = first_prose_line(text, Span(start, end))
    if pair and prose is None and not opens_another(text, Span(start, end)):
        return end, True
    return open_formula_end(text, Span(start, end if prose is None else prose)), False


def open_formula_end(text: str, span: Span) -> int:
    blank = BLANK_LINE.search(text, *span)
    return blank.start() if blank else span.end


def opens_another(text: str, content: Span) -> bool:
    """Tell whether the `$$` after `content` is laid out as the start of a formula."""
    line = Surroundings.around(text, Span(content.end, content.end + 2))
    if line.start <= content.start:
        return False
    rest = line.after.strip()
    if not line.lead and not line.ends and not rest.startswith("$$") and rest.count("$$") % 2 == 1:
        return True
    blanks = list(BLANK_LINE.finditer(text, *content))
    if not blanks:
        return False
    # A formula with a blank line before its closer usually has one after its opener too.
    return (
        not text[blanks[-1].end() : content.end].strip(" \t>")
        and bool(text[content.start : blanks[0].start()].strip())
        and not _ends_paragraph(text, content.end + 2)
    )


def _ends_paragraph(text: str, position: int) -> bool:
    following = text[position : position + 400].split("\n", 2)
    return not any(line.strip(" \t>") for line in following[:2])


def closing_dollar(text: str, start: int) -> int | None:
    """Return where the formula that starts after a `$` ends, or None if that was a plain dollar sign."""
    match = _NEXT_DOLLAR.match(text, start)
    if not match:
        return None
    end = match.end() - 1
    content, following = text[start:end], text[end + 1 : end + 2]
    if not content.strip():
        return None
    if _DISPLAY_LINE.search(content):
        return None
    loose = content[-1].isspace()
    if loose and content[0].isdigit() and _WORDS.search(content) and r"\text" not in content:
        return None
    if following == "$" and (loose or "\n" in content or content[-1] in ":.,>" or _is_prose(content)):
        return None
    if following.isdigit() and (content[0].isdigit() or not looks_like_math(content)):
        return None
    if (loose or content[0].isspace() or content[0].isdigit()) and _is_prose(content):
        return None
    return None if loose and content[0].isdigit() and not looks_like_math(content) else end


def writes_symbols_in_pairs(text: str) -> bool:
    """Tell whether a file writes the symbols in its sentences with `$$`, as Jekyll does."""
    symbols = singles = 0
    for match in _CODE_OR_MATH.finditer(text):
        singles += match["single"] is not None
        if (content := match["pair"]) and _SYMBOL.fullmatch(content):
            line = Surroundings.around(text, Span(*match.span()))
            symbols += not (_MARKERS_ONLY.fullmatch(line.lead) and line.ends) and not line.lead.endswith("$$")
    # One or two among many `$...$` are more likely short displays.
    return symbols >= max(min(singles, 3), 1)


def stands_apart(text: str, outer: Span, *, follows_display: bool, single_dollars: bool) -> bool:
    """Tell whether `$$` is displayed in a file that also uses it inline. `single_dollars`: it has used `$` as well."""
    line = Surroundings.around(text, outer)
    lead = line.lead
    if follows_display or _MARKERS_ONLY.fullmatch(lead):
        return True
    if lead.endswith("|") and line.after.lstrip().startswith("|"):
        return True
    content = text[outer.start + 2 : outer.end - 2].strip(" \t>")
    if content.startswith("\n") or content.endswith("\n"):
        return True
    if not line.ends:
        return False
    if lead.endswith((":", "：", ".", "。")) or r"\begin" in content:
        return True
    return single_dollars and _ends_paragraph(text, outer.end)
