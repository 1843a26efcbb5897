"""Cut a formula into rows, and each row into the stretches between its separators and words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate

from symcheck.documents.model import Token
from symcheck.syntax import spellings as sp

PUNCTUATION = (",", ";", ".", "，", "。")
LAYOUT = ("&", "\\quad")
QUANTIFIER = re.compile(r"for( (all|any|every|each))?|if|when|whenever|provided|assuming")
DEFINITION = re.compile(r"where|with|let|here")
SEQUEL = re.compile(r"and|so|hence|thus|therefore|then|i e|or|also|equivalently|and (so|hence|thus)")
ARITHMETIC = re.compile(r"(plus|minus|times|over|divided|squared)\b")
CONNECTIVES = {"\\implies": "implies", "\\forall": "text for all", "\\exists": "text such that"}
INDEX_LETTERS = frozenset("hijklmnt")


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


def joins(text: str) -> bool:
    return text in sp.BINARY_SIGNS or text in sp.RELATION_SIGNS or text in ("^", "_", "|", "\\mid")


@dataclass
class Segment:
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
    def content(self) -> list[Token]:
        return [token for token, _ in self.tokens]

    @property
    def qualifies(self) -> bool:
        """Whether it only gives a variable's range, as `s ∈ S` and `t = 0` do."""
        bare = Segment(self.lead, [entry for entry in self.tokens if entry[0].text != "'"])
        texts, signs = [token.text for token in bare.content], bare.signs
        ordered = signs == [1, 3] and texts[1][0] == "<"
        subject = texts[2] if ordered else texts[0] if signs[:1] == [1] else ""
        return [texts[place] for place in signs] == ["in"] or subject in INDEX_LETTERS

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
    if (words := _prose(token)) is None or (joins(last) and last != "|") or (last and ARITHMETIC.match(words)):
        return None
    keyword = any(pattern.fullmatch(words) for pattern in (QUANTIFIER, DEFINITION, SEQUEL))
    is_name = text[6:-1].isalnum() and text.isascii() and not keyword
    return None if is_name and (last or joins(following) or following in ("(", "[", "'")) else f"text {words}"


def _segments(row: list[tuple[Token, bool]]) -> Iterator[Segment]:
    segment = Segment("row&" if row[0][0].text in LAYOUT else "row")
    texts = [token.text for token, _ in row]
    quantified = False
    for place, (token, outside) in enumerate(row):
        last, later = segment.tokens[-1][0].text if segment.tokens else "", texts[place + 1 : place + 9]
        lead = _separator(token, last, later, quantified) if outside else None
        quantified = quantified or bool(lead and QUANTIFIER.match(lead.removeprefix("text ")))
        if lead in ("space", "column"):
            following = next((x for x in later if x not in LAYOUT), "")
            if not last or joins(last) or joins(following) or last in sp.PREFIX_OPERATORS:
                continue
        if lead is None:
            segment.tokens.append((token, outside))
        elif segment.tokens or (segment.words is not None and lead != "comma"):
            yield segment
            segment = Segment(lead)
        elif lead != "comma":
            segment.lead = "text so" if lead == "implies" and segment.lead.startswith("row") else lead
    yield segment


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


def rows_of(tokens: Sequence[Token]) -> list[list[Segment]]:
    rows = [row for row in _rows(_unwrapped(tokens)) if any(token.text not in (*LAYOUT, "…") for token, _ in row)]
    return [list(_segments(row)) for row in rows]
