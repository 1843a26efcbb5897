"""The instructor's derivation, checked. Every kind of exercise starts from it."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from symcheck.api.chains import SIGNS, displayed, read_line
from symcheck.api.setting import Setting
from symcheck.api.spelling import markdown_rows
from symcheck.documents.data_files import DataError
from symcheck.syntax.spellings import RELATIONS
from symcheck.syntax.statements import Expression

_SIGNED = re.compile(r"[\s&]*([<>]=|\\[a-zA-Z]+|.)(.*)", re.S)
_CLOSERS = ("}", ")", "]", "\\right", " ")


class SolutionLine(NamedTuple):
    relation: str  # to the line above; empty in the first
    written: str
    expression: Expression


class Solution:
    def __init__(self, lines: Sequence[str], notation: str, directives: Sequence[str], name: str) -> None:
        if len(lines) < 2:
            raise DataError("`lines` needs a first line and at least one step")
        self.notation = notation
        self.lines = [self._line(number, text) for number, text in enumerate(lines, 1)]
        self.setting = Setting(f"{notation}\n\n{self.display(numbered=False)}", directives, name)
        steps = self.setting.report.steps
        for number, step in enumerate(steps, len(lines) - len(steps) + 1):
            if step.verdict != "holds" and (number > 1 or step.verdict != "defines"):
                where = f"line {number}" if number > 1 else f"`{step.left} {step.relation} {step.right}` in `notation`"
                raise DataError(f"{where} must hold, but its verdict is `{step.verdict}`: {step.message}")

    def _line(self, number: int, text: str) -> SolutionLine:
        relation = ""
        if number > 1:
            signed = _SIGNED.fullmatch(text)
            if not signed or (relation := RELATIONS.get(signed[1], "")) not in SIGNS:
                raise DataError(f"line {number} must start with one of {', '.join(SIGNS.values())}")
            text = signed[2]
        return SolutionLine(relation, " ".join(text.split()), read_line(text, self.notation))

    def line(self, number: int) -> SolutionLine:
        if not 1 <= number <= len(self.lines):
            raise DataError(f"there is no line {number}; the lines are 1 to {len(self.lines)}")
        return self.lines[number - 1]

    def expanded(self, latex: str) -> str:
        """Write out the instructor's macros."""
        texts = [token.text for token in displayed(latex, self.notation).tokens]
        # A stray space in the sheet's source would show where a slip was made.
        pairs = (pair for pair in pairwise([*texts, ""]) if pair[0] != " " or pair[1] not in _CLOSERS)
        return "".join(x + " " * (x[0] == "\\" and x[-1].isalpha() and following.isalpha()) for x, following in pairs)

    def display(self, changes: dict[int, str] | None = None, numbered: bool = True) -> str:
        """Return the derivation as Markdown, with other text on some lines."""
        return markdown_rows(
            f"&{SIGNS.get(line.relation, '')} {self.expanded((changes or {}).get(number, line.written))}"
            + f" && ({number})" * numbered
            for number, line in enumerate(self.lines, 1)
        )
