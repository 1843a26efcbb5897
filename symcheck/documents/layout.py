"""What the text around a formula says about it: whether it is shown on its own, or continues another."""

import re
from typing import NamedTuple

from symcheck.documents.escapes import TEMPLATE_TAG
from symcheck.documents.source import Span
from symcheck.documents.tokens import plain_spacing

# How far to look along a line, so that one long line costs no more than many short ones.
_LINE_REACH = 200

_HTML_TAG = r"</?[a-zA-Z][^<>\n]*>"
_DECORATION = re.compile(rf"{TEMPLATE_TAG}|{_HTML_TAG}|<!--.*?-->|&(?:nbsp|emsp|ensp);|\*\*|\\(?:noindent|q?quad)\b")
_LABEL = r"\{#[^{}\n]*\}|\([\w.:*-]{1,40}\)|:eqlabel:`[^`\n]*`|\\(?:label|tag)\{[^{}\n]*\}"
_NOTHING_MORE = re.compile(rf"(?:{_LABEL}|[\s.,;，。\\]|%.*)*+")
_RELATION = r"(?:[:<]?=|[<≤≥≈∝]|\\(?:leq?|geq?|approx|propto|doteq|equiv)(?![a-zA-Z]))"
_SIGN_BEFORE = re.compile(rf"[ \t>]*({_RELATION}[ \t]*)")
_SIGN_FIRST = re.compile(rf"(?:\s|&|\\(?:displaystyle|q?quad|[,;! ]))*+(?:{_RELATION}|>)")
_ANY_RELATION = re.compile(rf"{_RELATION}|[>≠≐≔≜]|\\(?:neq?|[lg]t|[lg]eqslant|coloneqq|triangleq)(?![a-zA-Z])")
_INNERMOST_BRACKETS = re.compile(r"(?<=[_^])\{[^{}]*\}|\([^()]*\)|\[[^\[\]]*\]")
_ALIGNED = re.compile(rf"\\begin\{{(?:align|split|gather|eqnarray|multline|array\}}[^$]{{0,400}}?&\s*{_RELATION})")
_MARKER = r"(?:[-+*]|(?:\d{1,9}|#)[.)])"
_ITEM = re.compile(rf"(?:{_MARKER}[ \t]*)+")
_LIST_ABOVE = re.compile(rf"^[ \t>]*{_MARKER} ", re.M)
_HARD_BREAK = r"(?:  |\\|<br ?/?>)"
_MARKUP_BREAK_BEFORE = re.compile(rf"(?:\n[ \t>]*|{_HARD_BREAK}|^#.*)\n\Z", re.M)
_MARKUP_BREAK_AFTER = re.compile(rf".*(?:\Z|{_HARD_BREAK}\n|\n[ \t>]*(?:\n|\Z|{_MARKER} |#|:::|```|[=≤≥$]))")
_LATEX_BREAK_BEFORE = re.compile(
    r"(?:\\item(?:<[^<>]*>)?(?:\[[^\]]*\])?|\\\\(?:\[[^\]]*\])?|\\(?:par|newline)|\n[ \t]*\n"
    r"|\\(?:begin|end|frametitle)(?:\{[^{}]*\}|\[[^\]]*\])+)"
    r"(?:\s|%.*\n|\\(?:pause|centering|noindent|q?quad|\w+skip|[hv]space\*?\{[^{}]*\}))*+\Z"
)
_LATEX_BREAK_AFTER = re.compile(
    r"(?:[ \t.,;]|%.*|\\pause|\n(?![ \t]*\n))*+(?:\n|\\\\|\\(?:item|par|newline|begin|end|vspace|\w+skip)\b|\}|\Z)"
)
_MORE_MATH = re.compile(r"\s*(?:[-+*/=<>×·−^_$\d]|\\{1,2}\()")


class Surroundings(NamedTuple):
    """What stands before and after a formula on its first and last line."""

    start: int
    before: str
    after: str

    @classmethod
    def around(cls, text: str, outer: Span) -> "Surroundings":
        before = plain_spacing(text[max(outer.start - _LINE_REACH, 0) : outer.start]).rpartition("\n")[2]
        after = plain_spacing(text[outer.end : outer.end + _LINE_REACH]).partition("\n")[0]
        return cls(outer.start - len(before), before, _DECORATION.sub("", after))

    @property
    def lead(self) -> str:
        """The words before the formula."""
        return _DECORATION.sub("", self.before).lstrip(" \t>").rstrip()

    @property
    def ends(self) -> bool:
        return bool(_NOTHING_MORE.fullmatch(self.after))


class Placement(NamedTuple):
    """The part that a formula in inline delimiters plays."""

    display: bool = False
    alone: bool = False
    continues: bool = False
    # Where the relation sign of a line such as `= $x$` stands.
    sign: int | None = None
    fault: str | None = None


def fills_markup_line(text: str, outer: Span, *, on_slide: bool) -> bool:
    """Tell whether a formula of Markdown or reStructuredText has a line of a list or a slide to itself."""
    line = Surroundings.around(text, outer)
    if not line.ends or not (_ITEM.fullmatch(line.lead) or not line.lead):
        return False
    above = plain_spacing(text[max(line.start - _LINE_REACH, 0) : line.start].replace("\r\n", "\n"))
    below = plain_spacing(text[outer.end : outer.end + _LINE_REACH].replace("\r\n", "\n"))
    in_list = line.before.lstrip(">").startswith(("  ", "\t")) and _LIST_ABOVE.search(above)
    starts = line.lead or ((on_slide or in_list) and _MARKUP_BREAK_BEFORE.search(above))
    return bool(starts and _MARKUP_BREAK_AFTER.match(below))


def fills_latex_line(text: str, outer: Span) -> bool:
    """Tell whether the typeset line of a formula holds nothing else."""
    before = plain_spacing(text[max(outer.start - _LINE_REACH, 0) : outer.start])
    after = plain_spacing(text[outer.end : outer.end + _LINE_REACH])
    return bool(_LATEX_BREAK_BEFORE.search(before) and _LATEX_BREAK_AFTER.match(after))


def inline_role(line: Surroundings, content: str, *, doubled: bool = False, listed: bool = False) -> Placement:
    """`listed` says that the formula fills its own line of a list or a slide."""
    sign = _SIGN_BEFORE.fullmatch(line.before)
    if not sign and (_ALIGNED.search(content) or (listed and _holds_relation(content))):
        return Placement(display=True, alone=line.ends and not line.lead)
    if not sign and line.lead:
        return Placement()
    if sign or (_SIGN_FIRST.match(content) and (doubled or line.ends)):
        fault = "the line goes on outside the formula" if _MORE_MATH.match(line.after) else None
        return Placement(True, line.ends, True, line.start + sign.start(1) if sign else None, fault)
    return Placement(line.ends and (doubled or content.lstrip().startswith(r"\displaystyle")), line.ends)


def _holds_relation(content: str) -> bool:
    """A sign in a subscript or an argument doesn't count."""
    for _ in range(4):
        content = _INNERMOST_BRACKETS.sub("", content)
    return bool(_ANY_RELATION.search(content))
