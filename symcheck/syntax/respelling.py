"""Changes of spelling that go before and after the cleaning of a formula, and need no knowledge of its commands."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Sequence

from symcheck.documents.model import Token
from symcheck.syntax import spellings as sp

_GAPS = ("\\\\", "\\quad", "&", ".")


def like(token: Token, text: str, last: Token | None = None) -> Token:
    if last is None:
        return token if token.text == text else Token(text, token.start, token.end, token.literal)
    return Token(text, min(token.start, last.start), max(token.end, last.end), token.literal and last.literal)


def decomposed(tokens: Sequence[Token]) -> list[Token]:
    """Spell Unicode scripts, accents and italics the TeX way."""
    result: list[Token] = []
    script = ""
    for token in tokens:
        text = token.text
        if text.isascii() or len(text) > 1 or text in sp.ALIASES:
            result.append(token)
            script = ""
            continue
        kind = unicodedata.decomposition(text).partition(" ")[0]
        plain = unicodedata.normalize("NFKD", text)
        if kind in ("<sub>", "<super>"):
            opening = [] if script == kind else [like(token, "_" if kind == "<sub>" else "^"), like(token, "{")]
            result = result[:-1] if script == kind else result
            result += [*opening, like(token, plain), like(token, "}")]
        elif text in sp.COMBINING_ACCENTS and result:
            result.insert(-1, like(result[-1], sp.COMBINING_ACCENTS[text], token))
        elif len(plain) == 2 and plain[1] in sp.COMBINING_ACCENTS:
            result += [like(token, sp.COMBINING_ACCENTS[plain[1]]), like(token, plain[0])]
        elif re.search("SCRIPT|DOUBLE-STRUCK", name := unicodedata.name(text, "")) and kind == "<font>" and text != "ℓ":
            result += [like(token, "\\mathcal" if "SCRIPT" in name else "\\mathbb"), like(token, plain)]
        else:
            result.append(like(token, plain) if kind in ("<font>", "<wide>") and text != "ℓ" else token)
        script = kind
    return result


def read_angle_brackets(tokens: list[Token]) -> None:
    """Read `<x, y>` as an inner product where `<` can't be a relation."""
    for place, token in enumerate(tokens):
        before = tokens[place - 1].text if place else "&"
        if token.text == "<" and before in ("&", "\\\\", "(", *sp.RELATION_SIGNS, *sp.BINARY_SIGNS):
            end = next((i for i in range(place + 1, len(tokens)) if tokens[i].text in sp.RELATION_SIGNS), place)
            if tokens[end].text[0] == ">" and any(part.text == "," for part in tokens[place:end]):
                tokens[place] = like(token, "⟨")
                tokens[end : end + 1] = [like(tokens[end], text) for text in ("⟩", tokens[end].text[1:]) if text]


def read_left_arrows(tokens: list[Token]) -> None:
    """A long left arrow is an implication only between two relations. Elsewhere it assigns."""
    arrows = [place for place, token in enumerate(tokens) if token.text == "\\impliedby"]
    signs = top_level_signs(tokens, brackets=False) if arrows else []
    for place, end in zip(arrows, [*arrows[1:], len(tokens)], strict=False):
        following = bisect_left(signs, place)
        opens = all(token.text in ("&", "\\quad") for token in tokens[: min(place, 9)])
        if not ((following or opens) and following < len(signs) and signs[following] < end):
            tokens[place] = like(tokens[place], "<-")


def without_stray_marks(tokens: list[Token]) -> list[Token]:
    """Drop punctuation before a closing bracket, and read a closing bar that closes nothing as a plain one."""
    kept, opened = list[Token](), 0
    for token, following in zip(tokens, [*(x.text for x in tokens[1:]), ""], strict=False):
        opened += (token.text == "\\lvert") - (token.text == "\\rvert")
        if opened < 0:
            token, opened = like(token, "|"), 0
        ends_operand = bool(kept) and sp.ends_operand(kept[-1].text)
        if not (
            token.text in (".", ",")
            and ends_operand
            and following in ("]", ")", "\\}")
            and token.text + following != ",)"
        ):
            kept.append(token)
    return kept


def without_end_marks(tokens: list[Token]) -> list[Token]:
    """Drop each mark that ends a row, unless it may be a blank to fill in."""
    kept: list[Token] = []
    for place, token in enumerate(tokens):
        if token.text in sp.END_MARKS:
            ends = all(later.text in _GAPS for later in tokens[place + 1 : place + 2])
            before = kept[-1].text if kept else "="
            is_blank = before in sp.RELATION_SIGNS | sp.BINARY_SIGNS or (token.text == "□" and before not in _GAPS)
            if ends and not is_blank:
                continue
        kept.append(token)
    return kept


def top_level_signs(tokens: Sequence[Token], *, brackets: bool = True) -> list[int]:
    """Return the places of the relation signs outside all braces and, with `brackets`, outside all brackets."""
    openers, closers = (sp.OPENERS, sp.CLOSERS) if brackets else (("{",), ("}",))
    depth, places = 0, []
    for place, token in enumerate(tokens):
        depth = max(depth + (token.text in openers) - (token.text in closers), 0)
        if not depth and token.text in sp.RELATION_SIGNS:
            places.append(place)
    return places
