"""Cut a formula into statements: chains of expressions with relation signs between them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from symcheck.documents.model import Token
from symcheck.source import Span
from symcheck.syntax import spellings as sp
from symcheck.syntax.parser import parse
from symcheck.syntax.tree import Node, Unreadable

PUNCTUATION = (",", ";", ".", "，", "。")
LAYOUT = ("&", "\\quad")
QUANTIFIER = re.compile(r"for( (all|any|every|each))?|if|when|whenever|provided|assuming")
DEFINITION = re.compile(r"where|with|let|here")
SEQUEL = re.compile(r"and|so|hence|thus|therefore|then|i e|or|also|equivalently|and (so|hence|thus)")
INDEX_LETTERS = frozenset("hijklmnt")


@dataclass
class Expression:
    tokens: list[Token] = field(default_factory=list)
    # Why it is a guess that these tokens are the whole expression.
    doubt: str | None = None

    @property
    def span(self) -> Span:
        return Span(min(token.start for token in self.tokens), max(token.end for token in self.tokens))

    @cached_property
    def parsed(self) -> Node | Unreadable:
        try:
            return parse(self.tokens)
        except Unreadable as error:
            return error
        except RecursionError:
            return Unreadable("it is nested too deeply", self.span)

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


def _prose(token: Token) -> str | None:
    return " ".join(re.findall(r"\w+", token.text[6:-1].lower())) if token.text.startswith("\\text{") else None


def _rows(tokens: Sequence[Token]) -> list[list[tuple[Token, bool]]]:
    """Split at row breaks, and mark the tokens that are outside all brackets."""
    rows: list[list[tuple[Token, bool]]] = [[]]
    matched, stack = {}, []
    for place, token in enumerate(tokens):
        if token.text in sp.OPENERS:
            stack.append(place)
        elif token.text in sp.CLOSERS:
            # A bracket that is never closed must not hide the relation signs after it.
            while token.text == "}" and stack and tokens[stack[-1]].text != "{":
                stack.pop()
            if stack and (token.text == "}" or tokens[stack[-1]].text != "{"):
                matched[stack.pop()] = place
    closes_at, braced_until = -1, -1
    for place, token in enumerate(tokens):
        outside = place > closes_at
        if outside and place in matched:
            closes_at = matched[place]
        if token.text == "{":
            braced_until = max(braced_until, matched.get(place, place))
        if outside and token.text == "\\\\":
            rows.append([])
        elif outside or place < braced_until or token.text not in (*LAYOUT, "\\\\"):
            rows[-1].append((token, outside))
    return rows


def _joins(text: str) -> bool:
    return text in sp.BINARY_SIGNS or text in sp.RELATION_SIGNS or text in ("^", "_", "|", "\\mid")


@dataclass
class _Segment:
    lead: str  # what sets it off: "row", "row&", "space", "comma", "implies", "for all", or the words before it
    tokens: list[tuple[Token, bool]] = field(default_factory=list)

    @property
    def signs(self) -> list[int]:
        return [i for i, (token, outside) in enumerate(self.tokens) if outside and token.text in sp.RELATION_SIGNS]


def _segments(row: list[tuple[Token, bool]]) -> Iterator[_Segment]:
    segment = _Segment("row&" if row and row[0][0].text in LAYOUT else "row")
    texts = [token.text for token, _ in row]
    for place, (token, outside) in enumerate(row):
        text, lead = token.text, None
        last = segment.tokens[-1][0].text if segment.tokens else ""
        if not outside:
            segment.tokens.append((token, outside))
            continue
        following = next((x for x in texts[place + 1 : place + 9] if x not in LAYOUT), "")
        if text in LAYOUT:
            if not last or _joins(last) or _joins(following) or last in sp.PREFIX_OPERATORS:
                continue
            lead = "space"
        elif text in PUNCTUATION:
            lead = (
                "comma"
                if text != "."
                or following in ("", "\\forall")
                or texts[place + 1] in LAYOUT
                or following.startswith("\\text{")
                else None
            )
        elif text == ":" and not following:
            lead = "comma"
        elif text in ("\\implies", "\\forall"):
            lead = "implies" if text == "\\implies" else "for"
        elif (words := _prose(token)) is not None and not _joins(last):
            keyword = any(pattern.fullmatch(words) for pattern in (QUANTIFIER, DEFINITION, SEQUEL))
            name = text[6:-1].isalnum() and text.isascii() and not keyword
            used = _joins(following) or following in ("(", "[", "'")
            if not name or (not last and not used):
                lead = f"text {words}"
        if lead is None:
            segment.tokens.append((token, outside))
        elif segment.tokens or segment.lead.startswith("text"):
            if segment.tokens or lead not in ("space", "comma"):
                yield segment
                segment = _Segment(lead)
        elif lead not in ("space", "comma") and not (lead == "implies" and segment.lead.startswith("row")):
            segment.lead = lead
        elif lead == "implies":
            segment.lead = "text so"
    yield segment


def _is_remark(segment: _Segment) -> bool:
    """Whether a segment is a tag or a reason in brackets, such as `(2)` or `(\\text{by linearity})`."""
    texts = [token.text for token, _ in segment.tokens]
    bracketed = len(texts) > 1 and texts[0] in ("(", "[") and not any(outside for _, outside in segment.tokens[1:])
    inside = texts[1:-1]
    tag = len(inside) <= 1 and all(x[0].isdigit() or x == "*" for x in inside)
    return bracketed and (tag or inside[0].startswith("\\text{") or inside[0] == "\\because")


class _Splitter:
    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self.open: Statement | None = None  # the chain that a row may continue
        self.closed = False  # whether its last expression has ended

    def extend(self, statement: Statement, segment: _Segment) -> None:
        for token, outside in segment.tokens:
            if outside and token.text in sp.RELATION_SIGNS:
                # A sign at the end of one row is often repeated at the start of the next.
                if not (statement.signs and not statement.sides[-1].tokens and statement.signs[-1].text == token.text):
                    statement.signs.append(token)
                    statement.sides.append(Expression())
            else:
                tokens = statement.sides[-1].tokens
                if not (
                    tokens and token is segment.tokens[0][0] and token.text in "+·" and tokens[-1].text == token.text
                ):
                    tokens.append(token)
        self.closed = False

    def start(self, segment: _Segment, doubt: str | None = None) -> Statement:
        statement = Statement([Expression()], doubt=doubt)
        self.statements.append(statement)
        self.extend(statement, segment)
        return statement

    def first_of_row(self, segment: _Segment, next_row_continues: bool) -> Statement:
        first, chain = segment.tokens[0][0].text, self.open
        if chain is not None:
            last = chain.sides[-1].tokens
            minus_starts_anew = first == "-" and segment.signs and segment.lead != "row&"
            if (
                first in sp.RELATION_SIGNS
                or not last
                or _joins(last[-1].text)
                or (_joins(first) and not minus_starts_anew)
            ):
                self.extend(chain, segment)
                return chain
            if not segment.signs and not self.closed:
                chain.sides[-1].doubt = "it is unclear whether the next row continues this expression"
                if segment.lead == "row&" or not next_row_continues:
                    self.extend(chain, segment)
                    return chain
        self.open = self.start(segment)
        return self.open

    def row(self, segments: list[_Segment], next_row_continues: bool) -> None:
        current: Statement | None = None
        mode = ""
        for segment in segments:
            words = segment.lead.removeprefix("text ")
            in_words = segment.lead.startswith("text")
            target = current or self.open
            if QUANTIFIER.fullmatch(words):
                mode = "condition" if target else "prefix"
            elif (
                in_words and target and re.match(r"(if|when|assuming|provided|for(?! all| any| every| each))\b", words)
            ):
                target.doubt, mode = f"it is claimed only “{words}”", "remark"
            elif in_words and target and QUANTIFIER.match(words):
                mode = "condition"
            elif in_words:
                mode = "where" if DEFINITION.fullmatch(words) else "" if SEQUEL.fullmatch(words) else "remark"
            if not segment.tokens or (segment.lead not in ("row", "row&") and _is_remark(segment)):
                self.closed = self.closed or not segment.lead.startswith("row")
                continue
            tokens = [token for token, _ in segment.tokens]
            signs = [tokens[place].text for place in segment.signs]
            qualifies = signs == ["in"] or (segment.signs[:1] == [1] and tokens[0].text in INDEX_LETTERS)
            if mode == "prefix" and (not signs or qualifies):
                continue
            if target and (mode == "condition" or (current and qualifies)):
                if signs:
                    target.conditions.append(Expression(tokens))
                self.closed = True
            elif current is None and (not in_words or tokens[0].text in sp.RELATION_SIGNS):
                current = self.first_of_row(segment, next_row_continues)
            elif signs or current is None:
                constraint = re.match(r"s t|subject|such", words) or (mode == "remark" and current)
                doubt = f"it follows the words “{words}”" if constraint and in_words else None
                if segment.lead == "implies" and current:
                    doubt = current.doubt = "it is one side of an implication"
                statement = self.start(segment, doubt)
                statement.explains = mode == "where"
                if current is None or mode == "":
                    self.open = statement
                current = statement
            elif mode != "remark":
                separator = [Token(",", tokens[0].start, tokens[0].end)] if segment.lead == "comma" else []
                current.sides[-1].tokens += separator + tokens


def statements(tokens: Sequence[Token]) -> list[Statement]:
    """Split cleaned tokens. A statement may have no sign: the next block can continue it."""
    rows = [list(_segments(row)) for row in _rows(tokens) if any(token.text not in LAYOUT for token, _ in row)]
    splitter = _Splitter()
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        splitter.row(row, following is not None and following[0].signs[:1] == [0])
    for statement in splitter.statements:
        if "->" in [sign.text for sign in statement.signs[1:-1]]:
            statement.doubt = "it is one side of an implication"
    return splitter.statements
