"""What a submission earns, and why."""

from dataclasses import dataclass
from typing import NamedTuple

from symcheck.api.setting import Ruling
from symcheck.report.counterexample import facts, side_values


class Part(NamedTuple):
    """One equal share of the points."""

    name: str
    credit: float  # from 0 to 1

    @property
    def passed(self) -> bool:
        return self.credit == 1


class Exhibit(NamedTuple):
    """A step that the feedback is about, in LaTeX. A false one has the values of its sides on a model."""

    caption: str
    left: str
    relation: str
    right: str
    values: tuple[str, str] | None = None
    model: str = ""


class Marks(NamedTuple):
    parts: tuple[Part, ...]
    feedback: tuple[str, ...]
    needs_review: bool = False
    exhibits: tuple[Exhibit, ...] = ()

    def for_a_person(self, reason: str) -> "Marks":
        if self.needs_review:
            return self
        return self._replace(feedback=(f"A person will grade this: {reason}.", *self.feedback), needs_review=True)


@dataclass(frozen=True)
class Grade:
    """With `needs_review`, the score is only what is certain so far, and a person decides the rest."""

    max_score: float
    parts: tuple[Part, ...]
    feedback: tuple[str, ...]
    needs_review: bool
    exhibits: tuple[Exhibit, ...] = ()

    @property
    def score(self) -> float:
        return round(self.max_score * sum(part.credit for part in self.parts) / len(self.parts), 4)


def whole(credit: float, feedback: str, *exhibits: Exhibit) -> Marks:
    return Marks((Part("Answer", credit),), (feedback,), exhibits=exhibits)


def for_review(reason: str) -> Marks:
    return Marks((Part("Answer", 0),), ()).for_a_person(reason)


def refuted(exhibit: Exhibit, ruling: Ruling) -> Exhibit:
    example = ruling.counterexample()
    return exhibit._replace(values=side_values(example), model=", ".join(facts(example)))


def refutation(exhibit: Exhibit, left: str = "the left side", right: str = "the right side") -> str:
    assert exhibit.values is not None
    ours, theirs = exhibit.values
    return f"With {exhibit.model}: " * bool(exhibit.model) + f"{left} is {ours}, but {right} is {theirs}."
