"""A piece of a formula as LaTeX that stands on its own, with macros expanded."""

from collections.abc import Iterable, Sequence

from symcheck.documents import Math, Token
from symcheck.documents.source import Span
from symcheck.syntax import spellings as sp

_PARTNERS = {"}": "{", "\\right": "\\left", "\\end": "\\begin"}


def excerpt(math: Math, span: Span) -> tuple[Token, ...]:
    inside = [place for place, token in enumerate(math.tokens) if span.start <= token.start and token.end <= span.end]
    return balanced(math.tokens[inside[0] : inside[-1] + 1]) if inside else ()


def _length(tokens: Sequence[Token], place: int) -> int:
    """Count the tokens to leave out with an opener or a closer. The bracket after `\\left` stays."""
    rest = [token.text for token in tokens[place : place + 40]]
    if rest[0] in ("\\begin", "\\end") and "}" in rest:
        end = rest.index("}") + 1
        has_columns = rest[0] == "\\begin" and "".join(rest[2 : end - 1]) in sp.TAKES_COLUMNS and "}" in rest[end:]
        return rest.index("}", end) + 1 if has_columns else end
    return 2 if rest[0] in ("\\left", "\\right") and rest[1:2] == ["."] else 1


def balanced(tokens: Sequence[Token]) -> tuple[Token, ...]:
    """Leave out what opens or closes beyond these tokens, and the row and column marks of the display around them."""
    opened: list[int] = []
    marks: list[tuple[int, tuple[int, ...]]] = []  # each with the openers around it
    unmatched = []
    for place, token in enumerate(tokens):
        if token.text in _PARTNERS.values():
            opened.append(place)
        elif token.text in ("&", "\\\\"):
            marks.append((place, tuple(opened)))
        elif token.text in _PARTNERS:
            partners = [x for x in opened if tokens[x].text == _PARTNERS[token.text]]
            if partners:
                opened.remove(partners[-1])
            else:
                unmatched.append(place)
    gone = {x for place in (*opened, *unmatched) for x in range(place, place + _length(tokens, place))}
    gone |= {place for place, around in marks if all(x in gone or tokens[x].text == "\\left" for x in around)}
    return tuple(token for place, token in enumerate(tokens) if place not in gone)


def latex(tokens: Iterable[Token]) -> str:
    return "".join(x.text + " " * (x.text[0] == "\\" and x.text[-1].isalpha()) for x in tokens)
