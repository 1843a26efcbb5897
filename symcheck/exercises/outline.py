"""The instructor's proof as a yardstick: where a line stands on it, and whether a student's stride along it is fair.

Any true line could stand between the two ends of a true claim, so length and truth alone earn nothing. A stride is
measured by the instructor's steps that it spans, and by the facts that the prover needs for each of the student's own.
"""

import re
from collections import Counter
from collections.abc import Sequence
from enum import Enum
from itertools import pairwise, permutations

from symcheck.api.setting import Setting
from symcheck.core import terms as t
from symcheck.documents import Token
from symcheck.prove.facts import Fact
from symcheck.syntax.statements import Expression
from symcheck.syntax.tree import Sum

# The facts that are the idea of a step, each with the words by which a student would name it.
KEY_FACTS = {
    Fact.BELLMAN: "bellman",
    Fact.OPTIMALITY: "bellman|optimal",
    Fact.STATIONARITY: "stationar",
    Fact.CHAIN_RULE: "chain rule|factori",
    Fact.GEOMETRIC_SERIES: "geometric",
    Fact.TELESCOPING: "telescop",
    Fact.SPLITTING: "telescop|re-?index",
    Fact.TRIANGLE: "triangle|jensen|h.e?lder",
    Fact.MAXIMUM: "at most the (largest|max)|h.e?lder",
    Fact.OPTIMUM: "optimal",
    Fact.JENSEN: "jensen|concav|convex",
    Fact.HYPOTHESIS: "assumption|hypothesis",
}
NEAR = 3  # symbols by which a line may differ from the one that it was meant to be
MOST_TERMS = 4


class Stride(Enum):
    FAIR = "fair"
    LEAP = "leap"
    UNSURE = "unsure"


def spelled(tokens: Sequence[Token]) -> list[str]:
    """Return the tokens that a copy would keep."""
    return [token.text for token in tokens if token.text not in ("(", ")", "[", "]", "{", "}", "·")]


def distance(first: Sequence[Token], second: Sequence[Token]) -> int:
    ours, theirs = Counter(spelled(first)), Counter(spelled(second))
    return ((ours - theirs) + (theirs - ours)).total()


class Outline:
    """`lines` run in the student's direction, in which each stands in `relation` to the later ones."""

    def __init__(self, setting: Setting, lines: Sequence[Expression], relation: str) -> None:
        self.setting, self.relation = setting, relation.rstrip("=") + "="
        self.lines = [
            x for before, x in zip([None, *lines], lines, strict=False) if not (before and self._same(before, x))
        ]
        self.last = len(self.lines) - 1

    def _same(self, first: Expression, second: Expression) -> bool:
        term = self.setting.term(first.parsed)
        return (
            term is not None
            and term is self.setting.term(second.parsed)
            and distance(first.tokens, second.tokens) <= NEAR
        )

    def alike(self, first: Expression, second: Expression) -> bool:
        return self.setting.alike(first.parsed, second.parsed)

    def position(self, line: Expression) -> int | None:
        """Return which of the lines it is. Of several that rearrange one another, only the spelling can tell."""
        alike = [place for place, own in enumerate(self.lines) if self.alike(line, own)]
        if len(alike) < 2:
            return next(iter(alike), None)
        term = self.setting.term(line.parsed)
        place = min(
            alike,
            key=lambda x: (
                self.setting.term(self.lines[x].parsed) is not term,
                distance(line.tokens, self.lines[x].tokens),
            ),
        )
        is_near = (
            self.setting.term(self.lines[place].parsed) is term
            or distance(line.tokens, self.lines[place].tokens) <= NEAR + len(line.tokens) // 8
        )
        return place if is_near else None

    def nearest(self, line: Expression, low: int, high: int) -> int | None:
        """Return the line between two others that a wrong one was meant to be."""
        near = [
            x
            for x in range(low + 1, high)
            if distance(line.tokens, self.lines[x].tokens) <= min(NEAR, len(line.tokens) // 3)
        ]
        return near[0] if len(near) == 1 else None

    def ideas(self, first: Expression, second: Expression) -> frozenset[Fact] | None:
        """Return the key facts that lead from one line to another, or None if the prover finds no way."""
        facts = self.facts(first, second)
        return None if facts is None else facts.intersection(KEY_FACTS)

    def facts(self, first: Expression, second: Expression) -> frozenset[Fact] | None:
        ruling = self.setting.rule(first.parsed, "=", second.parsed)
        return (
            ruling if ruling.verdict == "holds" else self.setting.rule(first.parsed, self.relation, second.parsed)
        ).facts

    def _largest(self) -> int:
        return max(1, *(len(self.ideas(*step) or ()) for step in pairwise(self.lines)))

    def _real_steps(self, lines: Sequence[Expression]) -> int:
        return sum(not self.alike(*step) for step in pairwise(lines))

    def _is_termwise(self, low: int, high: int) -> bool:
        """Whether each step changes another term of a sum, so that taking them at once hides none."""
        first, second = self.lines[low].parsed, self.lines[high].parsed
        if not (
            isinstance(first, Sum) and isinstance(second, Sum) and len(first.terms) == len(second.terms) <= MOST_TERMS
        ):
            return False
        for order in permutations(second.terms):
            changed = [(x, y) for x, y in zip(first.terms, order, strict=True) if not self.setting.alike(x, y)]
            if len(changed) >= high - low and all(self.setting.rule(x, "=", y).verdict == "holds" for x, y in changed):
                return True
        return False

    def may_merge(self, low: int, high: int) -> bool:
        """Whether one step may lead from one of the lines to a later one."""
        span = high - low
        if span == 1 or span == self.last:
            return span == 1
        if 2 * span <= self.last:
            return span == 2 or len(self.ideas(self.lines[low], self.lines[high]) or ()) <= self._largest()
        is_routine = self.ideas(self.lines[low], self.lines[high]) == frozenset() and not self._expected(low, high)
        is_one_idea = span == 2 and self._real_steps(self.lines[low : high + 1]) <= 1 <= self._real_steps(self.lines)
        return (is_routine and bool(self._expected(0, self.last))) or is_one_idea or self._is_termwise(low, high)

    def _expected(self, low: int, high: int) -> set[Fact]:
        return {fact for step in pairwise(self.lines[low : high + 1]) for fact in self.ideas(*step) or ()}

    def _is_padded(self, line: Expression, ends: Sequence[Expression]) -> bool:
        """Whether a line is one of the ends with something added or multiplied in."""
        term = self.setting.term(line.parsed)
        for end in filter(None, (self.setting.term(x.parsed) for x in ends)):
            own = set(end.children) if type(end) is type(term) else {end}
            if isinstance(term, t.Add | t.Mul) and not isinstance(end, t.Num) and own < set(term.children):
                return True
        return False

    def stride(self, low: int, high: int, between: Sequence[Expression], aside: frozenset[Fact], words: str) -> Stride:
        """Judge the way from one line to another over the student's own, with the facts shown or named beside it."""
        if self.may_merge(low, high):
            return Stride.FAIR
        span, ends = high - low, (self.lines[low], self.lines[high])
        lines, ideas = [ends[0], *between, ends[1]], self.ideas(*ends)
        expected, real = self._expected(low, high), self._real_steps(self.lines[low : high + 1])
        named = {fact for fact in expected if fact in aside or re.search(KEY_FACTS[fact], words, re.I)}
        is_algebra = not real
        steps = sum(not self._same(*step) for step in pairwise(lines)) if is_algebra else self._real_steps(lines)
        if any(self._is_padded(line, ends) for line in between):
            return Stride.UNSURE
        if steps < 2:
            is_explained = named == expected and bool(expected or aside)
            if span < self.last and is_explained and (span == 2 or real == 1 or expected <= aside):
                return Stride.FAIR
            is_close = span < self.last and (span == 2 or real <= 1)
            return Stride.UNSURE if is_close or named or aside or (between and is_algebra) else Stride.LEAP
        sizes = [self.ideas(*step) for step in pairwise(lines)]
        if ideas is not None and any(size is None or len(size) > self._largest() for size in sizes):
            return Stride.UNSURE
        is_divided = ideas is not None and len(ideas) > 1 and not any(size is None or size >= ideas for size in sizes)
        needed = real or span
        return Stride.FAIR if is_divided or steps >= needed or (named and named == expected) else Stride.UNSURE
