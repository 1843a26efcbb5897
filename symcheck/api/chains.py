"""A document's formulas as bare chains of expressions, without any of the meanings that the document gives them."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

from symcheck.documents import Loader, Math
from symcheck.documents.data_files import DataError
from symcheck.documents.source import Span
from symcheck.syntax import excerpts
from symcheck.syntax.blocks import block_of, join
from symcheck.syntax.statements import Expression
from symcheck.syntax.tree import Unreadable

_SIDE_NAME = re.compile(r"(?:the)?([lr]hs|(?:left|right)(?:hand)?side)")
SIGNS = {"=": "=", "<=": r"\le", "<": "<", ">=": r"\ge", ">": ">"}


class Link(NamedTuple):
    """An expression, and the sign that leads to it from the one before."""

    sign: str
    expression: Expression
    math: Math
    offset: int

    @property
    def relation(self) -> str:
        return self.sign.strip(":")

    @property
    def line(self) -> int:
        return self.math.source.position(self.offset)[0]

    @property
    def latex(self) -> str:
        return excerpts.latex(excerpts.excerpt(self.math, self.expression.span)) if self.expression.tokens else ""


@dataclass(eq=False)
class Chain:
    links: list[Link] = field(default_factory=list)
    # Why it is not a plain claim: it can't be read, or it carries a condition.
    doubt: str | None = None

    @property
    def is_displayed(self) -> bool:
        return self.links[0].math.display


def _named(words: str, ends: Sequence[Expression], place: Span) -> Expression | None:
    name = _SIDE_NAME.fullmatch(re.sub(r"\\text\{|[\s.}-]", "", words.lower()))
    return replace(ends[name[1][0] == "r"], written=place) if name and ends else None


def _resolved(side: Expression, ends: Sequence[Expression]) -> Expression:
    return (side.tokens and _named("".join(token.text for token in side.tokens), ends, side.span)) or side


def chains(formulas: Iterable[Math], ends: Sequence[Expression] = ()) -> list[Chain]:
    """A chain runs on into a formula that starts with a relation. `LHS` and `RHS` stand for the two `ends`."""
    blocks = [block_of(math) for math in formulas]
    for earlier, later in pairwise(blocks):
        join(earlier, later)
    found: list[Chain] = []
    for block in blocks:
        for statement in block.statements:
            first, opening = _resolved(statement.sides[0], ends), block.math.span.start
            if not first.tokens:
                first = _named(statement.words, ends, Span(opening, opening)) or first
            if first.tokens or block.fault or not found:
                start = first.span.start if first.tokens else opening
                found.append(Chain([Link("=", first, block.math, start)]))
            chain = found[-1]
            for sign, side in zip(statement.signs, statement.sides[1:], strict=True):
                chain.links.append(Link(sign.text, _resolved(side, ends), block.math, sign.start))
            if block.fault:
                chain.doubt = block.fault.message
            elif any(x.tokens[1].text != "in" for x in statement.conditions if len(x.tokens) > 1):
                chain.doubt = "it carries a condition"
            chain.doubt = chain.doubt or statement.doubt or (None if first.tokens else statement.doubt_of_start)
    return found


def displayed(latex: str, macros: str = "") -> Math:
    """Read a formula under the macros that a Markdown text defines."""
    document = Loader(trusted=False).text(f"{macros}\n\n$$\n{latex}\n$$\n")
    math = document.items[-1] if document.items else None
    commented = "%" in latex.replace(r"\%", "")
    if commented or not isinstance(math, Math) or document.source.excerpt(math.span).strip() != latex.strip():
        raise DataError(f"`{latex}` is not one formula")
    return math


def read_line(latex: str, macros: str = "") -> Expression:
    """Read one expression, or raise `DataError`."""
    found = chains([displayed(latex, macros)])
    if len(found) != 1 or len(found[0].links) != 1 or found[0].doubt:
        raise DataError(f"`{latex}` is not one expression")
    expression = found[0].links[0].expression
    if isinstance(expression.parsed, Unreadable):
        raise DataError(f"`{latex}` can't be read: {expression.parsed.message}")
    return expression
