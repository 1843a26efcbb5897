"""Cut a formula into rows, and each row into the stretches between its separators and words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise
from typing import Literal

from symcheck.documents.model import Token
from symcheck.syntax import spellings as sp
from symcheck.syntax.respelling import top_level_signs

PUNCTUATION = (",", ";", ".", "，", "。")
LAYOUT = ("&", "\\quad")
QUANTIFIER = re.compile(r"for( (all|any|every|each))?|if|when|whenever|provided|assuming")
DEFINITION = re.compile(r"where|with|let|here")
SEQUEL = re.compile(r"and|so|hence|thus|therefore|then|i e|or|also|equivalently|and (so|hence|thus)")
CONSTRAINT = re.compile(r"s t|subject|such")
ARITHMETIC = re.compile(r"(plus|minus|times|over|divided|multiplied|scaled|squared)\b")
CONNECTIVES = dict.fromkeys(sp.ARROWS, "implies") | {"\\forall": "text for all", "\\exists": "text such that"}
Link = Literal["", "implies", "iff", "implied-by"]
LINKS: dict[str, Link] = {"\\implies": "implies", "\\iff": "iff", "\\impliedby": "implied-by"}
INTERTEXT = "\\intertext{"
_OPENS_REMARK = re.compile(r"\\text\{(?:\s*[(\[,;]|  |in small print)")
INDEX_LETTERS = frozenset("hijklmnt")


def prose(token: Token) -> str | None:
    """Return the words of a text token, in lower case and without punctuation."""
    if not token.text.startswith(("\\text{", INTERTEXT)):
        return None
    return " ".join(re.findall(r"\w+", token.text.partition("{")[2].lower()))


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
        elif outside or (
            (place < braced_until or token.text not in (*LAYOUT, "\\\\")) and not token.text.startswith(INTERTEXT)
        ):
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
    link: Link = ""
    # The token of the words or the connective that it follows.
    opener: Token | None = None
    # Whether a gap or a bracket parts those words from the math before them.
    set_off: bool = False

    @property
    def said(self) -> str:
        """The words before it that the author wrote out."""
        if self.opener is None:
            return ""
        return "therefore" if self.opener.text == "\\therefore" else prose(self.opener) or ""

    @property
    def follows_open_remark(self) -> bool:
        """Whether the words before it break off, so that it may be their object: "by the definition of"."""
        return self.opener is not None and not self.opener.text[:-1].rstrip().endswith((")", "]"))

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
    def gives_range(self) -> bool:
        """Whether it bounds a plain variable, as a side condition does."""
        texts = [token.text for token in self.content]
        subject = texts[: self.signs[0]] if self.signs else texts
        is_plain = not any(text in ("(", "[") or text.isupper() or text in sp.PREFIX_OPERATORS for text in subject)
        return self.qualifies or (is_plain and all(texts[place] != "=" for place in self.signs))

    @property
    def is_tag(self) -> bool:
        """Whether it is a number or a reason in brackets, such as `(2)` or `(\\text{by linearity})`."""
        tokens = [(token, outside) for token, outside in self.tokens if token.text != "…"]
        texts = [token.text for token, _ in tokens]
        if len(texts) < 2 or texts[0] not in "([" or any(outside for _, outside in tokens[1:]):
            return False
        inside = texts[1:-1]
        numbered = len(inside) <= 1 and all(text[0].isdigit() or text == "*" for text in inside)
        is_reason = inside[0] in ("\\because", "\\forall") if inside else False
        return numbered or is_reason or inside[0].startswith("\\text{")

    @property
    def quotes_an_equation(self) -> bool:
        """Whether it is one equation in round brackets, as a reason beside a step is."""
        texts, is_bracketed = [x.text for x in self.content], not any(outside for _, outside in self.tokens[1:])
        return (
            is_bracketed and texts[:1] == ["("] and [texts[1 + i] for i in top_level_signs(self.content[1:-1])] == ["="]
        )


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
    if text.startswith(INTERTEXT):
        return "intertext"
    if text in CONNECTIVES:
        return CONNECTIVES[text]
    if (words := prose(token)) is None or (joins(last) and last != "|") or (last and ARITHMETIC.match(words)):
        return None
    keyword = any(pattern.fullmatch(words) for pattern in (QUANTIFIER, DEFINITION, SEQUEL))
    is_name = text[6:-1].isalnum() and text.isascii() and not keyword
    return None if is_name and (last or joins(following) or following in ("(", "[", "'")) else f"text {words}"


def _segments(row: list[tuple[Token, bool]]) -> Iterator[Segment]:
    segment = Segment("row&" if row[0][0].text in LAYOUT else "row")
    texts = [token.text for token, _ in row]
    quantified = in_remark = False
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
            continue
        if segment.tokens or (segment.words is not None and lead != "comma"):
            yield from _without_glued_claim(segment)
            segment = Segment(lead)
        elif lead != "comma":
            segment.lead = "text so" if lead == "implies" and segment.lead.startswith("row") else lead
        segment.link = LINKS.get(token.text, segment.link)
        if lead not in ("comma", "space", "column"):
            segment.opener = token
            in_remark = (
                in_remark
                or not place
                or texts[place - 1] in (*LAYOUT, *PUNCTUATION)
                or bool(_OPENS_REMARK.match(token.text))
            )
            segment.set_off = in_remark
    yield from _without_glued_claim(segment)


def _without_glued_claim(segment: Segment) -> Iterator[Segment]:
    r"""Cut `\forall s \in S \; V(s) = ...` where the range ends, although only a thin space shows that."""
    signs, tokens = segment.signs, segment.tokens
    if signs and QUANTIFIER.match(segment.words or ""):
        is_universal = (segment.words or "").startswith("for")
        for place, ((last, _), (token, outside)) in enumerate(pairwise(tokens[: signs[-1]]), 1):
            spaced = token.start - last.end > 1
            starts = sp.starts_operand(token.text) or token.text in ("|", "\\|", "∇")
            if not (outside and starts and sp.ends_operand(last.text)):
                continue
            after_range = place > signs[0] + 1
            after_set = after_range and tokens[signs[0]][0].text == "in" and token.text not in sp.OPENERS
            if after_set or (spaced and (after_range or (is_universal and place < signs[0]))):
                yield replace(segment, tokens=tokens[:place])
                yield Segment("space", tokens[place:])
                return
    yield segment


def _opened(segment: Segment) -> list[Segment]:
    """Take the brackets off a relation that is one side of an implication."""
    tokens = segment.tokens
    is_group = len(tokens) > 2 and tokens[0][0].text in ("(", "[") and not any(outside for _, outside in tokens[1:])
    inside = _rows(segment.content[1:-1])[0] if is_group and not segment.is_tag else []
    if not any(outside and token.text in sp.RELATION_SIGNS for token, outside in inside):
        return [segment]
    first, *rest = _segments(inside)
    if first.words is not None:
        return [replace(segment, tokens=[]), first, *rest]
    return [replace(segment, tokens=first.tokens), *rest]


def _with_sides_opened(row: list[Segment]) -> list[Segment]:
    arrows = [segment.opener is not None and segment.opener.text in sp.ARROWS for segment in row]
    signless = not any(segment.signs for segment in row)
    return [
        part
        for place, segment in enumerate(row)
        for part in (_opened(segment) if signless or any(arrows[place : place + 2]) else [segment])
    ]


def _with_unknown_sign(row: list[tuple[Token, bool]]) -> list[tuple[Token, bool]]:
    """In a row without a relation, take an unknown command or sign between two expressions for one."""
    shown = [(place, token.text) for place, (token, _) in enumerate(row) if token.text not in LAYOUT]
    if shown[0][1] in ("+", "·") or any(outside and token.text in sp.RELATION_SIGNS for token, outside in row):
        return row
    for (_, before), (place, text), (_, after) in zip([(0, ""), *shown], shown, shown[1:], strict=False):
        has_left = (
            sp.ends_operand(before) or before in ("|", "\\|") if before else place > 0 and after not in sp.OPENERS
        )
        has_right = sp.starts_operand(after) or after in ("-", "|", "\\|") or sp.is_unknown(after)
        if row[place][1] and sp.is_unknown(text) and has_left and has_right:
            return [*row[:place], (row[place][0]._replace(text="other"), True), *row[place + 1 :]]
    return row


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


def is_reason(tokens: Sequence[Token]) -> bool:
    """Whether some tokens are one bracket with a reason in it, as in `= {by definition} =`."""
    texts = [token.text for token in tokens]
    depths = list(accumulate((text in sp.OPENERS) - (text in sp.CLOSERS) for text in texts))
    if len(texts) < 3 or texts[0] not in ("\\{", "[", "(") or depths[-1] or 0 in depths[:-1]:
        return False
    has_phrase = texts[0] == "\\{" and any(" " in (prose(token) or "") for token in tokens) and ":" not in texts
    return has_phrase or sp.is_text(texts[1])


def _without_reasons(row: list[Segment], continues: bool, is_alone: bool) -> list[Segment]:
    """Drop a bracketed reason from the left of a row that continues a chain, and one in symbols from its right."""
    first = row[0]
    lead = replace(first, tokens=first.tokens[: first.signs[0]]) if first.signs else None
    if (
        continues
        and lead
        and (lead.quotes_an_equation or is_reason(lead.content) or (lead.is_tag and len(lead.tokens) > 2))
    ):
        row = [replace(first, lead="row&", tokens=first.tokens[len(lead.tokens) :]), *row[1:]]
    has_reason = (
        len(row) > 1 and row[0].signs and row[-1].lead in ("space", "column", "comma") and row[-1].quotes_an_equation
    )
    return row[:-1] if has_reason and not is_alone else row


def rows_of(tokens: Sequence[Token]) -> list[list[Segment]]:
    rows = [row for row in _rows(_unwrapped(tokens)) if any(token.text not in (*LAYOUT, "…") for token, _ in row)]
    # A row after an operator or a sign is the rest of an expression.
    ends = ["", *(next(x.text for x, _ in reversed(row) if x.text not in LAYOUT) for row in rows)]
    found = [
        list(_segments(row if joins(end) else _with_unknown_sign(row))) for row, end in zip(rows, ends, strict=False)
    ]
    if any(token.text in sp.ARROWS for token in tokens):
        return list(map(_with_sides_opened, found))
    return [_without_reasons(row, continues=place > 0, is_alone=len(found) == 1) for place, row in enumerate(found)]
