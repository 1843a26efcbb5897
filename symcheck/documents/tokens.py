"""Characters to TeX tokens."""

import re
from collections.abc import Iterable

from symcheck.documents.model import Token

ZERO_WIDTH = "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\u2061\u2062\u2063\u2064\ufe0e\ufe0f\ufeff"
# A blank line in LaTeX. It never leaves this package.
PARAGRAPH = "\n\n"
SPACES = (" ", PARAGRAPH)
# Commands whose argument is text, in which `$` starts a nested formula and `\_` is an underscore.
TEXT_COMMANDS = frozenset(
    "\\" + name
    for name in re.findall(
        r"\w+",
        "text textrm textbf textit textsf texttt textsc textup textnormal emph mbox hbox fbox tag intertext"
        " shortintertext",
    )
)

_TOKEN = re.compile(rf"(\s[\s{ZERO_WIDTH}]*)|(\\\s)|\\[a-zA-Z]+|\\.|[^{ZERO_WIDTH}]", re.S)
_SPELLINGS = {1: " ", 2: "\\ "}
_INVISIBLE = re.compile(rf"\r(?=\n)|[^\S\r\n\t ]|[{ZERO_WIDTH}]")


def tokenize(text: str, offset: int = 0) -> tuple[Token, ...]:
    """Split text into TeX tokens, with positions counted from `offset`. Macros and `%` get no special treatment."""
    return tuple(
        [
            Token(
                _SPELLINGS[match.lastindex] if match.lastindex else match[0],
                offset + match.start(),
                offset + match.end(),
            )
            for match in _TOKEN.finditer(text)
        ]
    )


def tidy(tokens: Iterable[Token]) -> tuple[Token, ...]:
    """Leave one " " for each run of white space, and none at either end."""
    kept: list[Token] = []
    for token in tokens:
        if token.text not in SPACES:
            kept.append(token)
        elif kept and kept[-1].text != " ":
            kept.append(token if token.text == " " else token._replace(text=" "))
    return tuple(kept[:-1] if kept and kept[-1].text == " " else kept)


def spell(tokens: Iterable[Token]) -> str:
    return "".join(token.text for token in tokens).strip()


def plain_spacing(text: str) -> str:
    r"""Return a text of the same length whose only white space is " ", tab and `\n`, for finding structure."""
    return _INVISIBLE.sub(" ", text).replace("\r", "\n")
