"""Text for a terminal: colours, character widths, and characters that must not reach it."""

import unicodedata
from typing import NamedTuple

_CODES = {"error": "1;31", "warning": "1;33", "passed": "1;32", "margin": "1;34", "help": "1;36", "strong": "1"}
# Controls, invisible formatting (such as right-to-left overrides), lone surrogates and line separators.
_HIDDEN_CATEGORIES = ("Cc", "Cf", "Cs", "Zl", "Zp")


class Style(NamedTuple):
    colour: bool = False
    width: int = 120
    triage: bool = False  # whether a long report is cut down to its failures and an overview

    def paint(self, text: str, role: str) -> str:
        return f"\x1b[{_CODES[role]}m{text}\x1b[0m" if self.colour and text else text


PLAIN = Style()


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey or hide, and put the text on one line."""
    return text if text.isprintable() else "".join(map(_printable_character, text))


def _printable_character(character: str) -> str:
    if character in "\t\r\n":
        return " "
    hidden = unicodedata.category(character) in _HIDDEN_CATEGORIES or character in "\ufffe\uffff"  # XML bars these two
    return f"<U+{ord(character):04X}>" if hidden else character


def width(text: str) -> int:
    """Count the terminal cells that printable text takes."""
    return len(text) if text.isascii() else sum(map(_character_width, text))


def _character_width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
