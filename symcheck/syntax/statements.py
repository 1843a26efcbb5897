"""Cut a formula into statements: chains of expressions with relation signs between them."""

import re
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from symcheck.documents.model import Token
from symcheck.documents.source import Span
from symcheck.syntax import spellings as sp
from symcheck.syntax.parser import parse
from symcheck.syntax.segments import (
    DEFINITION,
    QUANTIFIER,
    SEQUEL,
    Link,
    Segment,
    is_reason,
    joins,
    prose,
    rows_of,
)
from symcheck.syntax.tree import Node, Unreadable

PROVISO = re.compile(r"(if|when|assuming|provided|for)\b")
REMEMBERED_TREES = 4_096
_trees: dict[Hashable, Node | Unreadable] = {}


@dataclass
class Expression:
    tokens: list[Token] = field(default_factory=list)
    # Why it is a guess that these tokens are the whole expression.
    doubt: str | None = None
    # The whole piece of the source that it was read from, with the commands that wrap its ends.
    written: Span | None = None

    @property
    def span(self) -> Span:
        return self.written or Span(min(token.start for token in self.tokens), max(token.end for token in self.tokens))

    @cached_property
    def parsed(self) -> Node | Unreadable:
        try:
            return parse(self.tokens)
        except Unreadable as error:
            return error
        except RecursionError:
            return Unreadable("it is nested too deeply", self.span)

    @cached_property
    def spelling(self) -> Hashable:
        """All that its tree depends on, but for the place. Two bars mean a norm only where they touch."""
        return tuple([(x.text, x.text == "|" and x.start - self.tokens[0].start) for x in self.tokens])

    @property
    def placeless(self) -> Node | Unreadable:
        """The tree of this expression or of one that is spelled the same, so its spans are of no use."""
        if len(_trees) > REMEMBERED_TREES:
            _trees.clear()
        return _trees.get(self.spelling) or _trees.setdefault(self.spelling, self.parsed)

    @property
    def tree(self) -> Node:
        if isinstance(self.parsed, Unreadable):
            raise self.parsed.with_traceback(None)
        return self.parsed


@dataclass
class Statement:
    """There is one more side than there are signs. An empty first side continues the previous block's chain."""

    sides: list[Expression]
    signs: list[Token] = field(default_factory=list)
    # What follows "for" or "if", such as `t < T`.
    conditions: list[Expression] = field(default_factory=list)
    explains: bool = False  # it follows "where"
    # Why the statement may not be claimed outright: it is a premise or a constraint, say.
    doubt: str | None = None
    # The arrow and the words that stand directly before it. Words are in lower case, without punctuation.
    link: Link = ""
    words: str = ""
    # The words after it, and the math without a sign that they speak of.
    remarks: list[str] = field(default_factory=list)
    asides: list[Expression] = field(default_factory=list)

    @property
    def doubt_of_start(self) -> str | None:
        """Words before the first sign may name a left side of their own, rather than continue the last chain."""
        is_named = self.words and not self.sides[0].tokens and not SEQUEL.fullmatch(self.words)
        return f"“{self.words}” may stand for another left side" if is_named else None


class _Splitter:
    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self.open: Statement | None = None  # the chain that a row may continue
        self.closed = False  # whether its last expression has ended
        self.link: Link = ""
        self.words = ""
        self.words_have_row = False  # then they may introduce the next row

    def extend(self, statement: Statement, segment: Segment) -> None:
        for token, outside in segment.tokens:
            tokens = statement.sides[-1].tokens
            # A sign at the end of one row is often repeated at the start of the next.
            if outside and token.text in sp.RELATION_SIGNS:
                if tokens or not statement.signs or statement.signs[-1].text != token.text:
                    statement.signs.append(token)
                    statement.sides.append(Expression())
            elif not (
                token is segment.tokens[0][0] and token.text in "+-·" and tokens and tokens[-1].text == token.text
            ):
                tokens.append(token)
            elif token.text == "-":
                statement.sides[-1].doubt = "it is unclear whether a minus sign is only repeated on the next row"
        self.closed = False

    def start(self, segment: Segment) -> Statement:
        self.statements.append(Statement([Expression()], link=self.link, words=self.words))
        self.link, self.words = "", ""
        self.extend(self.statements[-1], segment)
        return self.statements[-1]

    def first_of_row(self, segment: Segment, next_row_continues: bool) -> Statement:
        first, chain = segment.tokens[0][0].text, self.open
        if chain is not None:
            last = chain.sides[-1].tokens
            minus_starts_anew = first == "-" and segment.signs and segment.lead != "row&"
            if not last or joins(last[-1].text) or (joins(first) and not minus_starts_anew):
                self.extend(chain, segment)
                return chain
            if not segment.signs and not self.closed:
                chain.sides[-1].doubt = "it is unclear whether the next row continues this expression"
                if segment.lead == "row&" or not next_row_continues:
                    self.extend(chain, segment)
                    return chain
        self.open = self.start(segment)
        return self.open

    def take_prefix(self, segments: list[Segment]) -> list[Expression]:
        """Remove the "for all ..." or "if ..." that a row starts with, and return its conditions."""
        lead = segments[0]
        if not QUANTIFIER.match(lead.words or ""):
            return []
        opens_with_claim = (lead.words or "").startswith("for ") and lead.signs and not lead.gives_range
        if self.open and not opens_with_claim and not self._claims(segments[1:]):
            return []
        last_claim = max((i for i, x in enumerate(segments) if x.signs and not x.qualifies), default=0)
        count = next(
            i
            for i, x in enumerate(segments)
            if i >= last_claim or (i and x.signs and not x.qualifies and x.lead != "text and")
        )
        conditions = [Expression(segment.content) for segment in segments[:count] if segment.signs]
        self.link = lead.link or self.link
        del segments[:count]
        segments[0].lead = "text so"
        return conditions

    @staticmethod
    def _claims(segments: list[Segment]) -> bool:
        return any(segment.signs and not segment.qualifies for segment in segments)

    def later_statement(self, segment: Segment, current: Statement | None, mode: str) -> Statement:
        statement = self.start(segment)
        statement.explains = mode == "where"
        if mode == "remark" and current and not statement.link:
            statement.doubt = f"it follows the words “{segment.words}”" if segment.words else "it is part of a remark"
        if current is None or (not mode and segment.lead != "column"):
            self.open = statement
        return statement

    def hear(self, segment: Segment, *, own_row: bool) -> None:
        """Keep the arrow and the words before a segment until it is known whether they open a statement."""
        self.link = segment.link or self.link
        if segment.said:
            self.remark()
            self.words, self.words_have_row = segment.said, own_row

    def remark(self) -> None:
        """The words that were last heard open no statement, so they comment on the one before."""
        if self.words and self.statements:
            self.statements[-1].remarks.append(self.words)
        self.words = ""

    def row(self, segments: list[Segment], next_row_continues: bool) -> None:
        has_math = any(segment.tokens for segment in segments)
        if len(segments) > 1 and not segments[0].tokens and segments[0].lead == "text so":
            self.hear(segments.pop(0), own_row=False)
        premises = self.take_prefix(segments)
        current: Statement | None = None
        mode = ""  # what the last words introduced: a "condition", a "where" clause or a "remark"
        universal = False  # whether that condition began with "for"
        for segment, following in zip(segments, [*segments[1:], None], strict=True):
            self.hear(segment, own_row=not has_math)
            if segment.lead == "intertext":
                continue
            words, target = segment.words, current or self.open
            goes_on = mode == "condition" and words in ("and", "with")
            if words is not None and not goes_on:
                mode, universal = _mode_after(words), words.startswith("for")
                if target and mode == "remark" and PROVISO.match(words):
                    target.doubt = f"it is claimed only “{words}”"
            # After "for all s and", only another range is a condition.
            is_claim = goes_on and universal and words == "and" and segment.signs and not segment.gives_range
            # Math that only leads into words, as in `& Σ η(s) \\text{ is a constant}`, is part of the remark.
            leads_in = (
                current
                and not segment.signs
                and following
                and following.words
                and following.words.startswith(("is ", "are "))
            )
            first = segment.tokens[0][0].text if segment.tokens else ""
            is_tag = segment.is_tag and not segment.lead.startswith("row")
            if not first or is_tag or (leads_in and first not in sp.BINARY_SIGNS):
                self.closed = self.closed or not segment.lead.startswith("row")
                self.set_aside(segment, target, is_tag=is_tag)
            elif target and words is not None and _continues(segment, mode, in_row=current is not None):
                self.extend(target, segment)
                current = target
            elif target and not is_claim and _is_condition(segment, mode, follows_claim=current is not None):
                (target.conditions if segment.signs else target.asides).append(Expression(segment.content))
                mode, self.closed = mode if mode == "where" else "condition", True
            elif current is None and (words is None or segment.signs[:1] == [0]):
                current = self.first_of_row(segment, next_row_continues)
            elif current and not current.signs and segment.lead == "comma" and not mode:
                # `x, y ≤ z` claims something of x too.
                current.sides[-1].tokens.append(segment.tokens[0][0]._replace(text=","))
                self.extend(current, segment)
            elif segment.signs or current is None or segment.lead == "implies":
                current = self.later_statement(segment, current, "remark" if mode == "condition" else mode)
                current.conditions += premises
            else:
                self.stray(segment, current, mode)
            if first:
                self.remark()
                self.link = self.link if mode == "condition" else ""
        if not self.words_have_row:
            self.remark()

    def set_aside(self, segment: Segment, target: Statement | None, *, is_tag: bool) -> None:
        if target and is_tag:
            self.remark()
            target.remarks += filter(None, [" ".join(filter(None, map(prose, segment.content)))])
        elif target and segment.tokens:
            target.asides.append(Expression(segment.content))

    def stray(self, segment: Segment, current: Statement, mode: str) -> None:
        """Take math without a sign that follows an expression. It joins that, unless it is clearly part of a remark."""
        opener, tokens = segment.opener, current.sides[-1].tokens
        if opener is None and mode != "remark":
            tokens += [segment.tokens[0][0]._replace(text=",")] * (segment.lead == "comma") + segment.content
        elif opener is None or mode != "remark" or (segment.follows_open_remark and segment.set_off):
            current.asides.append(Expression(segment.content))
        else:
            tokens += [opener._replace(text="\\remark"), *segment.content]


def _continues(segment: Segment, mode: str, *, in_row: bool) -> bool:
    """Tell whether math that starts with an operator carries on the expression before the words."""
    first = segment.tokens[0][0].text
    if first == "-":
        return in_row and (mode == "remark" or not segment.signs)
    return first in sp.BINARY_SIGNS or first == "*"


def _is_condition(segment: Segment, mode: str, *, follows_claim: bool) -> bool:
    if segment.lead == "implies":
        return False
    return (mode == "condition" and bool(segment.words or not segment.signs)) or (follows_claim and segment.qualifies)


def _mode_after(words: str) -> str:
    if QUANTIFIER.fullmatch(words) or re.match("for (all|any|every|each) ", words):
        return "condition"
    return "where" if DEFINITION.fullmatch(words) else "" if SEQUEL.fullmatch(words) else "remark"


def _drop_reasons(statement: Statement) -> None:
    """Make one step of `x = {by definition} = y`."""
    for place in reversed(range(1, len(statement.signs))):
        signs = [sign.text for sign in statement.signs[place - 1 : place + 1]]
        if is_reason(statement.sides[place].tokens) and ("=" in signs or signs[0] == signs[1]):
            statement.remarks += filter(None, map(prose, statement.sides[place].tokens))
            del statement.sides[place], statement.signs[place - (signs[0] == "=")]


def statements(tokens: Sequence[Token]) -> list[Statement]:
    """Split cleaned tokens. A statement may have no sign: the next block can continue it."""
    rows = rows_of(tokens)
    splitter = _Splitter()
    continues = [False]
    for row in reversed(rows):
        continues.append(continues[-1] if row[0].lead == "intertext" else row[0].signs[:1] == [0])
    continues.pop()
    for row in rows:
        splitter.row(row, continues.pop())
    splitter.remark()
    for statement in splitter.statements:
        _drop_reasons(statement)
        if "->" in [sign.text for sign in statement.signs[1:-1]]:
            statement.doubt = "it is one side of an implication"
    return splitter.statements
