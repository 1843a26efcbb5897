"""Displayed formulas as statements, with the chains that run from one block into the next."""

from dataclasses import dataclass

from symcheck.documents import Math, Token
from symcheck.documents.source import Span
from symcheck.syntax.cleaning import clean
from symcheck.syntax.extents import widen_sides
from symcheck.syntax.segments import LINKS, Link
from symcheck.syntax.spellings import ARROWS, BINARY_SIGNS, CLOSERS, OPENERS, RELATIONS, ends_operand, is_text
from symcheck.syntax.statements import Expression, Statement, statements
from symcheck.syntax.tree import Unreadable

STEP_SIGNS = ("=", ":=", "=:", "<=", "<", ">=", ">", "!=", "approx", "loose", "other", "propto", "≻", "≺")


@dataclass
class Block:
    math: Math
    statements: list[Statement]
    fault: Unreadable | None = None
    open_link: Link = ""  # an arrow at its very end, which leads to the next block


def _unreadable(math: Math, fault: Unreadable) -> Block:
    """Give each relation sign that can be seen a step, and the block one if there is none."""
    depth, signs = 0, []
    for token in math.tokens:
        depth += (token.text == "{") - (token.text == "}")
        if depth <= 0 and RELATIONS.get(token.text) in STEP_SIGNS:
            signs.append(token._replace(text=RELATIONS[token.text]))
    signs = signs[:100] or [Token("=", math.span.start, min(math.span.start + 1, math.span.end))]
    return Block(math, [Statement([Expression() for _ in range(len(signs) + 1)], signs)], fault)


def _hidden_sign(tokens: list[Token]) -> Token | None:
    """Find a relation in braces or in brackets that are no function's arguments and no subscript."""
    if not tokens or tokens[0].text in ("+", "-", "·"):
        return None
    bare: list[bool] = []
    for place, token in enumerate(tokens):
        before = tokens[place - 1].text if place else ""
        if token.text == "\\group" and all(bare):
            return next((x for x in tokens[place:] if x.text in STEP_SIGNS), token._replace(text="="))
        if token.text in OPENERS:
            is_tag = place + 1 < len(tokens) and is_text(tokens[place + 1].text)
            bare.append(
                token.text in "(["
                and not (is_tag or ends_operand(before) or (before[1:].isalpha() and before not in ARROWS))
            )
        elif token.text in CLOSERS:
            del bare[-1:]
        elif bare and all(bare) and token.text in STEP_SIGNS:
            return token
    return None


def block_of(math: Math) -> Block:
    if math.fault:
        return _unreadable(
            math, Unreadable(math.fault, Span(math.span.start, min(math.span.end, math.span.start + 80)))
        )
    try:
        tokens = clean(math.tokens)
        found = statements(tokens)
    except Unreadable as error:
        return _unreadable(math, error)
    except RecursionError:
        return _unreadable(math, Unreadable("it is nested too deeply", math.span))
    if not any(statement.signs for statement in found) and (sign := _hidden_sign(tokens)):
        fault = Unreadable("a relation seems to stand inside braces or brackets", Span(sign.start, sign.end))
        return Block(math, [Statement([Expression(), Expression()], [sign])], fault)
    widen_sides(found, math)
    last = next((token.text for token in reversed(tokens) if token.text not in ("\\quad", "\\\\", "&")), "")
    return Block(math, found, open_link=LINKS.get(last, ""))


def join(earlier: Block, later: Block) -> None:
    """Carry a trailing arrow over, and move the start of a block that begins with `+` to what it continues."""
    if earlier.fault or not earlier.statements or not later.statements or earlier.math.source != later.math.source:
        return
    later.statements[0].link = later.statements[0].link or earlier.open_link
    last, first = earlier.statements[-1].sides[-1], later.statements[0].sides[0]
    if not last.tokens or not first.tokens:
        return
    if first.tokens[0].text in ("+", "·", "⊙", "/") or last.tokens[-1].text in ("+", "-", "·", "⊙", "/"):
        start = last.span.start
        if later.statements[0].signs and first.tokens[0].text not in BINARY_SIGNS:
            last.doubt = "it is unclear whether the next formula continues this expression"
        last.tokens += first.tokens[first.tokens[0].text == last.tokens[-1].text :]
        last.written = Span(start, first.span.end)
        first.tokens, first.written = [], None
    elif first.tokens[0].text == "-" and not later.statements[0].signs:
        last.doubt = "it is unclear whether the next formula continues this expression"


def compose(first: str, second: str) -> str | None:
    """Return the relation between the two ends of two steps."""
    first, second = (sign.strip(":") for sign in (first, second))
    if "=" in (first, second):
        return second if first == "=" else first
    if first[0] == second[0] and first[0] in "<>":
        return min(first, second)
    return "propto" if first == second == "propto" else None
