"""Spot the error: one line of the derivation has a slip, and the student names that line."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import islice, zip_longest
from random import Random
from typing import NamedTuple

from symcheck.api.chains import displayed, read_line
from symcheck.documents.data_files import DataError
from symcheck.exercises.grades import Exhibit, Marks, for_review, refutation, refuted, whole
from symcheck.exercises.solution import Solution
from symcheck.exercises.submissions import Submission
from symcheck.explain.lines import Line
from symcheck.explain.seeding import slips
from symcheck.syntax.tree import Node, Symbol, descendants

_LABELLED = re.compile(r"\bline\s*:\s*\(?\d", re.I)
_CLAUSE = re.compile(r"[.;!?\n]\s|\n|,(?!\s*(?:[\d(]|or\b|and\b))|\b(?:but|while|whereas|because|since|so)\b", re.I)
_NUMBERS = re.compile(
    r"\b(from |after |unlike |than )?(?:lines?|steps?)[\s:]*"
    r"(\(?\d{1,4}\b\)?(?:(?:\W|or|and|to|line)+\(?\d{1,4}\b\)?)*)",
    re.I,
)
_APPROVAL = re.compile(r"\b(fine|ok|okay|correct|right|valid|true|good|follows?|holds?)\b", re.I)
_OBJECTION = re.compile(r"n['’]t\b|\b(not|no|wrong|false|fails?|slip|error|mistake|should|missing|incorrect)\b", re.I)
_NO_FAULT = re.compile(
    r"\b(no|not( \w+){0,3}|nothing) (slip|error|mistake|wrong|false|problem)\b|\bnot (in |on )?line\b", re.I
)


def named_lines(text: str) -> set[int]:
    """Return the lines that an answer blames. Those that it clears, or only refers to, don't count."""
    clauses = _CLAUSE.split(text)
    blamed: set[int] = set()
    for clause in [x for x in clauses if _LABELLED.search(x)] or clauses:
        if not _NO_FAULT.search(clause) and (_OBJECTION.search(clause) or not _APPROVAL.search(clause)):
            blamed.update(
                int(x) for refers, own in _NUMBERS.findall(clause) if not refers for x in re.findall(r"\d+", own)
            )
    bare = re.fullmatch(r"\W*(\d{1,4})\W*", text)
    return {int(bare[1])} if bare else blamed


class Variant(NamedTuple):
    line: int
    latex: str  # what stands on that line instead
    slip: str
    counterexample: str


def _accented(node: Node) -> set[Symbol]:
    """Return the symbols, such as π̃ and s', that would give a slip away if the derivation had them nowhere else."""
    symbols = (x for x in descendants(node) if isinstance(x, Symbol) and (x.accent or x.primes))
    return {Symbol(x.name, x.accent, x.primes) for x in symbols}


class Spot:
    def __init__(self, solution: Solution) -> None:
        if len(solution.lines) < 3:
            raise DataError("with fewer than three lines there is only one place for the error")
        self.solution = solution

    @cached_property
    def _editable(self) -> list[Line]:
        """The lines without the instructor's macros, as the sheet shows them."""
        texts = (self.solution.expanded(line.written) for line in self.solution.lines)
        return [Line(displayed(text), read_line(text)) for text in texts]

    def _variants_of(self, number: int, random: Random) -> Iterator[Variant]:
        solution, setting = self.solution, self.solution.setting
        above, line = solution.line(number - 1), solution.line(number)
        familiar = {x for other in solution.lines for x in _accented(other.expression.tree)}
        others = self._editable[: number - 1] + self._editable[number:]
        taken: list[Node] = []
        for latex, slip in slips(self._editable[number - 1], others, random):
            try:
                tree = read_line(latex).tree
            except DataError:
                continue
            if not _accented(tree) <= familiar or any(setting.alike(tree, other) for other in taken):
                continue
            if (ruling := setting.rule(above.expression.tree, line.relation, tree)).verdict == "fails":
                taken.append(tree)
                exhibit = refuted(Exhibit("", above.written, line.relation, latex), ruling)
                yield Variant(number, latex, slip, refutation(exhibit, f"line {number - 1}", f"line {number}"))

    def variants(self, count: int, seed: int) -> list[Variant]:
        """Spread the slips evenly over the lines, so that no line is a good guess."""
        random = Random(seed)
        numbers = random.sample(range(2, len(self.solution.lines) + 1), len(self.solution.lines) - 1)
        rounds = zip_longest(*(self._variants_of(number, random) for number in numbers))
        found = list(islice((variant for row in rounds for variant in row if variant), count))
        if len(found) < count:
            raise DataError(f"this derivation has only {len(found)} different slips; ask for fewer, or add lines")
        return random.sample(found, count)

    def task(self, variant: Variant) -> str:
        return (
            "One line has a slip. Name the first line that does not follow from the one above it, "
            f"by writing `Line:` and its number.\n\n{self.solution.display({variant.line: variant.latex})}"
        )

    def mark(self, answer: Submission, variant: Variant) -> Marks:
        if len(named := named_lines(answer.final().text)) != 1:
            return for_review("the answer must name exactly one line, as in `Line: 3`")
        if (number := named.pop()) != variant.line:
            return whole(False, f"Line {number} is not the first that fails to follow from the one above it.")
        return whole(True, f"Right: in line {number}, {variant.slip}. {variant.counterexample}")
