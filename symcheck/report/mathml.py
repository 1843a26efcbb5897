"""An author's LaTeX as MathML that is safe to put in a page."""

import re
import unicodedata
from html import escape
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element

from symcheck.report.terminal import printable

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
# Common commands that the converter gets wrong, and spellings that it knows.
_RESPELLINGS = {
    r"\\arg(?![a-zA-Z])": r"\\operatorname{arg}",
    r"\\operatorname\s*\*": r"\\operatorname",
    r"\\math(bbm|ds)(?![a-zA-Z])": r"\\mathbb",
    r"\\label\s*\{[^{}]*\}": "",
}
_LONGEST_FORMULA = 5000


def typeset(latex: str) -> str | None:
    """Return a `<math>` element, or None if the formula can't be typeset."""
    if not latex.strip() or len(latex) > _LONGEST_FORMULA:
        return None
    for pattern, spelling in _RESPELLINGS.items():
        latex = re.sub(pattern, spelling, latex)
    try:
        root = convert_to_element(latex, display="block")
        if any((identifier.text or "").startswith("\\") for identifier in root.iter("mi")):
            return None  # a command that the converter doesn't know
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
    if variant in _ALPHABETS:
        text = "".join(_styled(letter, _ALPHABETS[variant]) for letter in text)
    elif variant == "normal" and tag == "mi":
        kept["mathvariant"] = variant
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
