"""Cut a formula into statements: chains of expressions with relation signs between them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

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
PROVISO = re.compile(r"(if|when|assuming|provided|for)\b")
ARITHMETIC = re.compile(r"(plus|minus|times|over|divided|squared)\b")
CONSTRAINT = re.compile(r"s t|subject|such")
CONNECTIVES = {"\\implies": "implies", "\\forall": "text for all", "\\exists": "text such that"}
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
    """A stretch of a row between separators."""

    # What sets it off: "row", "row&", "space", "column", "comma", "implies", or "text" and the words before it.
    lead: str
    tokens: list[tuple[Token, bool]] = field(default_factory=list)

    @property
    def signs(self) -> list[int]:
        return [i for i, (token, outside) in enumerate(self.tokens) if outside and token.text in sp.RELATION_SIGNS]

    @property
    def words(self) -> str | None:
        return self.lead[5:] if self.lead.startswith("text") else None

    @property
    def expression(self) -> Expression:
        return Expression([token for token, _ in self.tokens])

    @property
    def qualifies(self) -> bool:
        """Whether it only gives a variable's range, as `s ∈ S` and `t = 0` do."""
        texts = [token.text for token, _ in self.tokens]
        ordered = len(self.signs) == 2 and self.signs[1] - self.signs[0] == 2 and texts[self.signs[0]][0] == "<"
        subject = (
            texts[self.signs[0] + 1] if ordered and self.signs[0] == 1 else texts[0] if self.signs[:1] == [1] else ""
        )
        return [texts[place] for place in self.signs] == ["in"] or subject in INDEX_LETTERS

    @property
    def is_tag(self) -> bool:
        """Whether it is a number or a reason in brackets, such as `(2)` or `(\\text{by linearity})`."""
        tokens = [(token, outside) for token, outside in self.tokens if token.text != "…"]
        texts = [token.text for token, _ in tokens]
        if len(texts) < 2 or texts[0] not in "([" or any(outside for _, outside in tokens[1:]):
            return False
        inside = texts[1:-1]
        numbered = len(inside) <= 1 and all(text[0].isdigit() or text == "*" for text in inside)
        return numbered or inside[0].startswith("\\text{") or inside[0] == "\\because"


def _separator(token: Token, last: str, later: list[str], quantified: bool) -> str | None:
    """Return the kind of separator that a token outside all brackets is, if any."""
    text, following = token.text, next((x for x in later if x not in LAYOUT), "")
    if text in LAYOUT:
        return "space" if text == "\\quad" else "column"
    if text == ".":
        ends = not following or later[0] in LAYOUT or following.startswith(("\\text{", "\\forall"))
        return "comma" if ends else None
    if text in PUNCTUATION or (text == ":" and (quantified or not following)):
        return "comma"
    if text in CONNECTIVES:
        return CONNECTIVES[text]
    if (words := _prose(token)) is None or _joins(last) or (last and ARITHMETIC.match(words)):
        return None
    keyword = any(pattern.fullmatch(words) for pattern in (QUANTIFIER, DEFINITION, SEQUEL))
    is_name = text[6:-1].isalnum() and text.isascii() and not keyword
    return None if is_name and (last or _joins(following) or following in ("(", "[", "'")) else f"text {words}"


def _segments(row: list[tuple[Token, bool]]) -> Iterator[_Segment]:
    segment = _Segment("row&" if row[0][0].text in LAYOUT else "row")
    texts = [token.text for token, _ in row]
    quantified = False
    for place, (token, outside) in enumerate(row):
        last, later = segment.tokens[-1][0].text if segment.tokens else "", texts[place + 1 : place + 9]
        lead = _separator(token, last, later, quantified) if outside else None
        quantified = quantified or bool(lead and QUANTIFIER.match(lead.removeprefix("text ")))
        if lead in ("space", "column"):
            following = next((x for x in later if x not in LAYOUT), "")
            if not last or _joins(last) or _joins(following) or last in sp.PREFIX_OPERATORS:
                continue
        if lead is None:
            segment.tokens.append((token, outside))
        elif segment.tokens or (segment.words is not None and lead != "comma"):
            yield segment
            segment = _Segment(lead)
        elif lead != "comma":
            segment.lead = "text so" if lead == "implies" and segment.lead.startswith("row") else lead
    yield segment


class _Splitter:
    def __init__(self) -> None:
        self.statements: list[Statement] = []
        self.open: Statement | None = None  # the chain that a row may continue
        self.closed = False  # whether its last expression has ended

    def extend(self, statement: Statement, segment: _Segment) -> None:
        for token, outside in segment.tokens:
            tokens = statement.sides[-1].tokens
            # A sign at the end of one row is often repeated at the start of the next.
            if outside and token.text in sp.RELATION_SIGNS:
                if tokens or not statement.signs or statement.signs[-1].text != token.text:
                    statement.signs.append(token)
                    statement.sides.append(Expression())
            elif not (
                token is segment.tokens[0][0] and token.text in "+·" and tokens and tokens[-1].text == token.text
            ):
                tokens.append(token)
        self.closed = False

    def start(self, segment: _Segment) -> Statement:
        self.statements.append(Statement([Expression()]))
        self.extend(self.statements[-1], segment)
        return self.statements[-1]

    def first_of_row(self, segment: _Segment, next_row_continues: bool) -> Statement:
        first, chain = segment.tokens[0][0].text, self.open
        if chain is not None:
            last = chain.sides[-1].tokens
            minus_starts_anew = first == "-" and segment.signs and segment.lead != "row&"
            if not last or _joins(last[-1].text) or (_joins(first) and not minus_starts_anew):
                self.extend(chain, segment)
                return chain
            if not segment.signs and not self.closed:
                chain.sides[-1].doubt = "it is unclear whether the next row continues this expression"
                if segment.lead == "row&" or not next_row_continues:
                    self.extend(chain, segment)
                    return chain
        self.open = self.start(segment)
        return self.open

    def take_prefix(self, segments: list[_Segment]) -> list[Expression]:
        """Remove the "for all ..." or "if ..." that a row starts with, and return its conditions."""
        if not QUANTIFIER.match(segments[0].words or "") or (self.open and not self._claims(segments[1:])):
            return []
        last_claim = max((i for i, x in enumerate(segments) if x.signs and not x.qualifies), default=0)
        count = next(
            i
            for i, x in enumerate(segments)
            if i >= last_claim or (i and x.signs and not x.qualifies and x.lead != "text and")
        )
        conditions = [segment.expression for segment in segments[:count] if segment.signs]
        del segments[:count]
        segments[0].lead = "text so"
        return conditions

    @staticmethod
    def _claims(segments: list[_Segment]) -> bool:
        return any(segment.signs and not segment.qualifies for segment in segments)

    def later_statement(self, segment: _Segment, current: Statement | None, mode: str) -> Statement:
        statement = self.start(segment)
        statement.explains = mode == "where"
        if CONSTRAINT.match(segment.words or "") or (mode == "remark" and current):
            statement.doubt = f"it follows the words “{segment.words}”" if segment.words else "it is part of a remark"
        if segment.lead == "implies" and current:
            statement.doubt = current.doubt = "it is one side of an implication"
        if current is None or (not mode and segment.lead != "column"):
            self.open = statement
        return statement

    def row(self, segments: list[_Segment], next_row_continues: bool) -> None:
        premises = self.take_prefix(segments)
        current: Statement | None = None
        mode = ""  # what the last words introduced: a "condition", a "where" clause or a "remark"
        for segment, following in zip(segments, [*segments[1:], None], strict=True):
            words, target = segment.words, current or self.open
            if words is not None and not (mode == "condition" and words in ("and", "with")):
                mode = _mode_after(words)
                if target and mode == "remark" and PROVISO.match(words):
                    target.doubt = f"it is claimed only “{words}”"
            # Math that only leads into words, as in `& Σ η(s) \\text{ is a constant}`, is part of the remark.
            leads_in = (
                current
                and not segment.signs
                and following
                and following.words
                and following.words.startswith(("is ", "are "))
            )
            if not segment.tokens or leads_in or (segment.is_tag and not segment.lead.startswith("row")):
                self.closed = self.closed or not segment.lead.startswith("row")
            elif current and words is not None and segment.tokens[0][0].text in "+-" and mode == "remark":
                self.extend(current, segment)
            elif target and ((mode == "condition" and (words or not segment.signs)) or (current and segment.qualifies)):
                target.conditions += [segment.expression] if segment.signs else []
                mode, self.closed = mode if mode == "where" else "condition", True
            elif current is None and (words is None or segment.signs[:1] == [0]):
                current = self.first_of_row(segment, next_row_continues)
            elif segment.signs or current is None:
                current = self.later_statement(segment, current, "remark" if mode == "condition" else mode)
                current.conditions += premises
            elif mode != "remark" and words is None:
                first = segment.tokens[0][0]
                current.sides[-1].tokens += [first._replace(text=",")] * (
                    segment.lead == "comma"
                ) + segment.expression.tokens


def _mode_after(words: str) -> str:
    if QUANTIFIER.fullmatch(words) or re.match("for (all|any|every|each) ", words):
        return "condition"
    return "where" if DEFINITION.fullmatch(words) else "" if SEQUEL.fullmatch(words) else "remark"


def _unwrapped(tokens: Sequence[Token]) -> Sequence[Token]:
    """Take off a brace that only gathers a system of equations, or brackets around a whole equation."""
    depths = list(accumulate((token.text in sp.OPENERS) - (token.text in sp.CLOSERS) for token in tokens))
    if len(tokens) > 2 and tokens[0].text in ("(", "[", "\\{") and 0 not in depths[:-1]:
        has_sign = any(
            depth == 1 and token.text in sp.RELATION_SIGNS for depth, token in zip(depths, tokens, strict=True)
        )
        if has_sign and (not depths[-1] or tokens[0].text == "\\{"):
            return tokens[1 : -1 if not depths[-1] else None]
    return tokens


def statements(tokens: Sequence[Token]) -> list[Statement]:
    """Split cleaned tokens. A statement may have no sign: the next block can continue it."""
    filled = [row for row in _rows(_unwrapped(tokens)) if any(token.text not in (*LAYOUT, "…") for token, _ in row)]
    rows = [list(_segments(row)) for row in filled]
    splitter = _Splitter()
    for row, following in zip(rows, [*rows[1:], None], strict=False):
        splitter.row(row, following is not None and following[0].signs[:1] == [0])
    for statement in splitter.statements:
        if "->" in [sign.text for sign in statement.signs[1:-1]]:
            statement.doubt = "it is one side of an implication"
    return splitter.statements
