"""An author's LaTeX as MathML that is safe to put in a page."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from html import escape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from symcheck.documents import Token, tokenize
from symcheck.documents.source import Span
from symcheck.report.converter_input import MARK, respelled, shown
from symcheck.report.terminal import printable
from symcheck.syntax.excerpts import balanced, latex

# The converter passes on links, styles and markup from its input, so only what is listed here gets through.
_ELEMENTS = re.compile(
    r"math|m(i|n|o|text|space|row|frac|sqrt|root|style|padded|phantom|sub|sup|subsup|under|over|underover|table|tr|td)"
)
_ATTRIBUTES = re.compile(
    r"accent|accentunder|displaystyle|fence|form|largeop|linethickness|[lr]space|m(in|ax)size|movablelimits"
    r"|scriptlevel|separator|stretchy|symmetric|width"
)
_VALUE = re.compile(r"[a-z]+|-?\d(\.\d+)?(em|ex|pt|px)?")
_REFERENCE = re.compile(r"&#x([0-9A-Fa-f]{1,5});")
# Browsers ignore these variants, and draw the Unicode letters of that style instead.
_ALPHABETS = {
    "bold": "BOLD",
    "bold-italic": "BOLD ITALIC",
    "double-struck": "DOUBLE-STRUCK",
    "fraktur": "FRAKTUR",
    "script": "SCRIPT",
}
_SUM_AND_PRODUCT = ("&#x02211;", "&#x0220F;")
_LONGEST_FORMULA = 5000
_MOST_GROWTH = 12


def typeset(tokens: Sequence[Token], marked: Span | None = None) -> str | None:
    """Return a `<math>` element, with the tokens in `marked` highlighted, or None if it can't be typeset."""
    plain = _converted(tokens)
    if plain is None or marked is None:
        return plain
    for first, end in _ranges(tokens, marked):
        opening, closing = tokenize(rf"{{\color{{{MARK}}}"), tokenize("}")
        # Braces around a piece can change how the rest is read, so the text must come out the same.
        wrapped = _converted([*tokens[:first], *opening, *tokens[first:end], *closing, *tokens[end:]])
        if wrapped and _layout(wrapped) == _layout(plain):
            return wrapped
    return plain


def _ranges(tokens: Sequence[Token], marked: Span) -> Iterator[tuple[int, int]]:
    """Yield ever wider runs of tokens around a span. An empty span stands for the token after it."""
    touched = [n for n, x in enumerate(tokens) if x.start < max(marked.end, marked.start + 1) and x.end > marked.start]
    for growth in range(_MOST_GROWTH if touched else 0):
        for before in range(growth + 1):
            first, end = max(touched[0] - before, 0), touched[-1] + 1 + growth - before
            piece, after = tokens[first:end], tokens[end : end + 1]
            is_whole = piece[0].text not in "_^" and not (after and after[0].text in "_^'")
            if is_whole and len(balanced(piece)) == len(piece) and any(x.text != " " for x in piece):
                yield first, end


def _layout(mathml: str) -> str:
    return re.sub(r"</?(?:mrow|mstyle)[^>]*>|(?<=<mo) [^>]*", "", mathml)


def _converted(tokens: Sequence[Token]) -> str | None:
    if not tokens or len(tokens) > _LONGEST_FORMULA:
        return None
    try:
        root = convert_to_element(latex(respelled(tokens)), display="block")
        root.set("displaystyle", "true")
        return _serialise(root)
    except Exception:  # the converter's errors share no base class
        return None


def _serialise(element: Element, variant: str = "") -> str:
    tag = element.tag if _ELEMENTS.fullmatch(element.tag) else "mrow"
    if tag == "msubsup" and element[0].text in _SUM_AND_PRODUCT:
        tag = "munderover"
    variant = element.get("mathvariant", variant)
    kept = {k: v for k, v in element.items() if _ATTRIBUTES.fullmatch(k) and _VALUE.fullmatch(v)}
    text = _REFERENCE.sub(lambda match: chr(int(match[1], 16)), element.text or "")
    if text.startswith("\\") and len(text) > 1:
        tag, (text, is_known) = "mo" if tag == "mo" else "mi", shown(text)
        kept |= {} if is_known else {"class": "unknown"}
    elif variant in _ALPHABETS:
        text = "".join(_styled(letter, _ALPHABETS[variant]) for letter in text)
    elif variant == "normal" and tag == "mi":
        kept["mathvariant"] = variant
    if element.get("mathcolor") == MARK:
        kept["class"] = "marked"
    elif "strike" in element.get("notation", ""):
        kept["class"] = "struck"
    elif element.get("columnalign") == "left":
        kept["class"] = "left"
    attributes = "".join(f' {name}="{value}"' for name, value in kept.items())
    children = "".join(_serialise(child, variant) for child in element)
    return f"<{tag}{attributes}>{escape(printable(text))}{children}</{tag}>"


def _styled(letter: str, alphabet: str) -> str:
    name = re.sub(r"LATIN |GREEK |LETTER ", "", unicodedata.name(letter, ""))
    for prefix in (f"MATHEMATICAL {alphabet}", alphabet):
        try:
            return unicodedata.lookup(f"{prefix} {name}")
        except KeyError:
            continue
    return letter
