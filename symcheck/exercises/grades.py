"""What a submission earns, and why."""

from dataclasses import dataclass
from typing import NamedTuple

from symcheck.api.setting import Ruling
from symcheck.report.counterexample import facts, side_values


class Part(NamedTuple):
    """One equal share of the points."""

    name: str
    passed: bool


class Marks(NamedTuple):
    parts: tuple[Part, ...]
    feedback: tuple[str, ...]
    needs_review: bool = False


@dataclass(frozen=True)
class Grade:
    """With `needs_review`, the score is only what is certain so far, and a person decides the rest."""

    max_score: float
    parts: tuple[Part, ...]
    feedback: tuple[str, ...]
    needs_review: bool

    @property
    def score(self) -> float:
        return round(self.max_score * sum(part.passed for part in self.parts) / len(self.parts), 4)


def whole(passed: bool, feedback: str) -> Marks:
    return Marks((Part("Answer", passed),), (feedback,))


def for_review(reason: str) -> Marks:
    return whole(False, f"Not graded: {reason}.")._replace(needs_review=True)


def refutation(ruling: Ruling, left: str, right: str) -> str:
    example = ruling.counterexample()
    ours, theirs = side_values(example)
    return f"With {', '.join(facts(example))}: {left} is {ours}, but {right} is {theirs}."
