"""Look for a small edit under which a false step holds. The search is counted, and stops at the first good edit."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from symcheck.checking.readings import Question
from symcheck.explain.candidates import ranked
from symcheck.explain.catalogue import CATALOGUE
from symcheck.explain.edits import Edit
from symcheck.explain.failures import Angle, Failure, with_side
from symcheck.explain.triviality import is_bound, is_datum, is_hollow_bound, is_trivial
from symcheck.syntax.tree import Node, Unreadable

# The share of a step's reads that goes to the likeliest reading of the file, and to each further one.
SHARES = (1, 1 / 4, 1 / 4)
USUAL_TOKENS = 120  # a longer step gets fewer reads, since each costs more
FULL_JUDGEMENTS = 4


class Suspect(NamedTuple):
    """A side that may hold the slip, and the other step that it belongs to."""

    side: int
    handicap: float = 0
    neighbour: Question | None = None
    # Whether an edit can be hoped to leave that other step true.
    may_suit_neighbour: bool = False
    # That other step holds as it is, so an edit that breaks it mends nothing.
    confirmed: bool = False


class Repair(NamedTuple):
    edit: Edit
    side: int
    suits_neighbour: bool


@dataclass
class EditSearch:
    failure: Failure
    judgements: int = FULL_JUDGEMENTS

    def first_repair(self, trials: Iterable[tuple[Suspect, Edit]], angle: Angle, reads: int) -> Repair | None:
        """Return the first edit that suits both steps, or else the first that mends this one."""
        failure, fallback = self.failure, None
        seen = {(0, failure.question.left), (1, failure.question.right)}
        for suspect, edit in trials:
            if not reads or not self.judgements:
                break
            if fallback and suspect.neighbour and not suspect.may_suit_neighbour:
                continue
            line = failure.lines[suspect.side].edited(edit)
            tree = line.expression.parsed if line else None
            if tree is None or isinstance(tree, Unreadable) or (suspect.side, tree) in seen:
                continue
            seen.add((suspect.side, tree))
            reads -= 1
            if repair := self._checked(suspect, edit, tree, angle):
                if repair.suits_neighbour:
                    return repair
                fallback = fallback or repair
        return fallback

    def _checked(self, suspect: Suspect, edit: Edit, tree: Node, angle: Angle) -> Repair | None:
        failure, question = self.failure, self.failure.with_side(suspect.side, tree)
        if not failure.may_hold(question, angle):
            return None
        if is_trivial(question, failure.question) or is_hollow_bound(question.meaning(angle.choices).claim):
            return None
        self.judgements -= 1
        choices = failure.reading_that_holds(question, angle)
        if choices is None:
            return None
        other = suspect.neighbour and with_side(suspect.neighbour, 1 - suspect.side, tree)
        suits = other is None or failure.readings.judged(other, choices).judgement.verdict == "holds"
        return Repair(edit, suspect.side, suits) if suits or not suspect.confirmed else None


def _trials(failure: Failure, suspects: list[Suspect], angle: Angle) -> Iterator[tuple[Suspect, Edit]]:
    kinds = [kind for kind in CATALOGUE if kind.mends_bounds or not is_bound(failure.question.relation)]
    found = [
        (rank + suspect.handicap, suspect, edit)
        for suspect in suspects
        if failure.lines[suspect.side].is_editable
        for rank, edit in ranked(failure.site(suspect.side), kinds, angle.symptoms, angle.strays(suspect.side))
    ]
    return ((suspect, edit) for _, suspect, edit in sorted(found, key=lambda trial: trial[0]))


def find_slip(failure: Failure, suspects: list[Suspect], reads: int) -> Repair | None:
    """`reads` is how many edited lines may be read."""
    if is_datum(failure.question):
        return None
    search = EditSearch(failure)
    tokens = sum(len(line.expression.tokens) for line in failure.lines)
    reads = reads * USUAL_TOKENS // max(tokens, USUAL_TOKENS)
    # The reading under which the step is least wrong is the likeliest.
    angles = sorted(failure.angles[: len(SHARES)], key=lambda angle: (angle.point is None, sum(angle.symptoms[:3])))
    repairs = (
        search.first_repair(_trials(failure, suspects, angle), angle, int(reads * share))
        for angle, share in zip(angles, SHARES, strict=False)
    )
    return next(filter(None, repairs), None)
