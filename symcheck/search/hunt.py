"""The hunt for a counterexample: generic models, then extreme ones, then local search on the gap."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import cycle
from random import Random

from symcheck.core.terms import Var
from symcheck.kernel.analysis import Analysis
from symcheck.kernel.budget import Budget
from symcheck.kernel.errors import Inadmissible, OutOfRange, OverLimit
from symcheck.kernel.model import Shape
from symcheck.kernel.points import Point, Witness
from symcheck.kernel.trials import UNMET, Outcome, Trial
from symcheck.search import moves
from symcheck.search.meeting import Meeting
from symcheck.search.sampling import Sampler, hints_of

Integers = dict[Var, int]
# Two states or two actions hide real errors, and so does a square shape.
GENERIC_SHAPES = (Shape(3, 3, 2), Shape(5, 2, 3), Shape(2, 5, 4))
_SMALL_SIZES = ((2, 2), (1, 2), (2, 2), (2, 1), (3, 2), (2, 3), (1, 1), (2, 2), (1, 3), (3, 1), (3, 1))
WILD_SHAPES = tuple(Shape(*size) for size in (*_SMALL_SIZES, (4, 2), (1, 8), (6, 1)))
WIDE_SHAPES = (Shape(4, 1), Shape(6, 1), Shape(1, 6))
SET_SIZES = (2, 3, 4)
ATTEMPTS = ("generic", "positive", "generic", "positive", *["wild"] * 8)
CLIMBS = ((10, 12), (4, 35), (2, 70))  # how many starts, and how many steps from each
SEARCH_WORK = 400_000


class Refuted(Exception):
    def __init__(self, witness: Witness) -> None:
        self.witness = witness


class Search:
    """Each method returns quietly, or raises `Refuted`."""

    def __init__(self, analysis: Analysis, seed: int) -> None:
        self.analysis, self.random = analysis, Random(seed)
        self.valuations, self.all_valuations = analysis.valuations(self.random)
        self.admitted = 0  # models that counted, but for those with a single state or action
        self.unmet = 0  # those that the hypotheses ruled out
        self.reached: set[Var] = set()  # the integers that have counted with a value past 1
        self.undecided, self.hints = False, hints_of(analysis)
        self.meeting = Meeting(analysis, self.random)
        self.signs: set[int] = set()  # of left - right
        self.refusal = "no values of its variables make sense"
        self.settles = 8 + min(max(analysis.index_literals, default=0), 40)

    def _shape(self, shape: Shape, mood: str) -> Shape:
        """Give the other sets sizes. In a generic model they differ, as equal ones would hide a mixed-up matrix."""
        sorts = self.analysis.open_sorts
        sizes = self.random.sample(SET_SIZES, len(SET_SIZES)) if sorts else []
        if mood != "generic" and sorts:
            sizes = [self.random.choice((1, 2, 2, 3)) for _ in sizes]
        return Shape(*(self.analysis.claim.shape or shape[:2]), shape.outcomes, tuple(zip(sorts, cycle(sizes))))

    def _trial(self, shape: Shape, mood: str, settles: int, integers: Integers | None = None) -> Trial:
        shape = self._shape(shape, mood)
        zeros = mood == "wild" and not (self.analysis.general or self.analysis.sampled) and self.random.random() < 0.3
        sampler = Sampler(self.random, shape, mood, zeros or mood == "sticky", self.hints)
        return self._meeting_trial(Point(shape, integers or {}, settles=settles), sampler)

    def _meeting_trial(self, point: Point, sampler: Sampler) -> Trial:
        if self.meeting.is_needed:
            point = self.meeting.met(point, sampler)
        return Trial(self.analysis, point, sampler)

    def _run(self, trial: Trial, integers: Integers) -> Outcome | None:
        try:
            outcome = trial.run(integers)
        except Inadmissible as refusal:
            if isinstance(refusal, OutOfRange) and integers in self.valuations:
                self.valuations.remove(integers)
            self.unmet += str(refusal) == UNMET
            if not isinstance(refusal, OutOfRange) or not self.valuations:
                self.refusal = str(refusal)
            return None
        if outcome.witness:
            raise Refuted(outcome.witness)
        self.admitted += min(trial.start.shape[:2]) > 1 or self.analysis.claim.shape is not None
        self.reached |= {var for var, value in integers.items() if value > 1}
        self.undecided |= outcome.undecided
        self.signs |= trial.signs
        return outcome

    def _some(self, trial: Trial, valuations: Iterable[Integers], wanted: int) -> int:
        """Try valuations until `wanted` of them have counted; return how many did."""
        counted = refused = 0
        for integers in valuations:
            before = len(self.valuations)
            counted += self._run(trial, integers) is not None
            refused += len(self.valuations) == before
            if counted == wanted or (not counted and refused > 8):
                break
        return counted

    def _shuffled(self) -> list[Integers]:
        return self.random.sample(self.valuations, len(self.valuations))

    def generic(self, shape: Shape, count: int) -> bool:
        """Try one generic model at a few values of the integers. Return whether it counted."""
        for mood in ATTEMPTS:
            trial = self._trial(shape, mood, self.settles)
            try:
                counted = self._some(trial, self._shuffled(), count)
            except OverLimit:
                # Without the Markov property, long histories fit only on small shapes.
                if not self.analysis.general or not self.analysis.integers:
                    raise
                counted = self._some(trial, list(self.valuations), count)
            if counted:
                return True
        return False

    def glance(self) -> None:
        """Try the cheapest point at which most false identities already fail."""
        small = sorted(self.valuations, key=lambda integers: sum(abs(value - 1) for value in integers.values()))
        self._some(self._trial(Shape(2, 2), "generic", 3), small, 1)

    def stunted(self) -> Var | None:
        """Return an integer that makes sense only at 0 or 1, where ranges are empty and anything would hold."""
        assumed = {var for test in self.analysis.integer_conditions for var in test.free}
        for var in self.analysis.integers:
            for mood in ATTEMPTS:
                larger = [] if var in self.reached | assumed else [x for x in self.valuations if x[var] > 1]
                if larger:
                    self._some(self._trial(Shape(2, 2), mood, self.settles), larger, 1)
            if var not in self.reached | assumed:
                return var
        return None

    def every_valuation(self, size: tuple[int, int]) -> None:
        for mood in ATTEMPTS:
            if self._some(self._trial(Shape(*size), mood, self.settles), list(self.valuations), len(self.valuations)):
                return

    def at(self, size: tuple[int, int], integers: Integers, attempts: int) -> None:
        for _ in range(attempts):
            self._run(self._trial(Shape(*size), "generic", self.settles), integers)

    def hunt(self, attempts: int, budget: Budget) -> None:
        is_bound = self.analysis.claim.relation not in ("=", "propto")
        starts = self.extremes(attempts, budget, SEARCH_WORK * (1 + is_bound))
        if is_bound:
            self.climb(starts, budget, 3 * SEARCH_WORK)

    def extremes(self, attempts: int, budget: Budget, allowance: float) -> list[tuple[float, Point]]:
        """Try extreme models. Return those that counted, with how near each came to refuting the claim."""
        found: list[tuple[float, Point]] = []
        stop = budget.spent + allowance
        for attempt in range(8 * attempts):
            if not self.valuations or len(found) >= attempts or (budget.spent > stop and attempt >= 6):
                break
            mood, shape = ("low", "high", "wild")[min(attempt, 2)], WILD_SHAPES[attempt % len(WILD_SHAPES)]
            if self.analysis.takes_limits and attempt % 3 == 2:
                # A chain may have several classes, each with a long run of its own.
                mood, shape = "sticky", Shape(2 + attempt % 2, 2)
            elif self.analysis.compares_choices and attempt % 3 > (self.analysis.claim.relation != "="):
                # Two greedy choices differ only where actions are nearly as good, or good only in the long run.
                mood, shape = (("positive", Shape(3, 4)), ("far-sighted", Shape(5, 3)))[attempt % 2]
            elif self.analysis.claim.relation != "=" and attempt % 5 == 4:
                # Two distributions can be far apart in sum, though near in every entry.
                mood, shape = "alike", self.random.choice(WIDE_SHAPES)
            integers = self.valuations[int(len(self.valuations) * self.random.random() ** 2)]
            trial = self._trial(shape, mood, self.random.randint(1, 4), integers)
            if outcome := self._run(trial, integers):
                found.append((outcome.nearness, trial.point(integers)))
        return found

    def climb(self, starts: list[tuple[float, Point]], budget: Budget, allowance: float) -> None:
        """Improve many starts a little, then fewer and fewer of them further."""
        for count, steps in CLIMBS:
            starts = [
                self._climbed(*start, steps, budget, allowance / len(CLIMBS) / count)
                for start in _promising(starts, count)
            ]

    def _climbed(
        self, nearness: float, point: Point, steps: int, budget: Budget, allowance: float
    ) -> tuple[float, Point]:
        stop, best = budget.spent + allowance, None
        for _ in range(steps):
            if budget.spent > stop or not point.values:
                break
            moved = self._moved(point)
            trial = self._meeting_trial(moved, Sampler(self.random, point.shape, "generic"))
            if best:
                trial.reuse(best)
            outcome = self._run(trial, moved.integers)
            if outcome and outcome.nearness >= nearness:
                nearness, point, best = outcome.nearness, trial.point(moved.integers), trial
        return nearness, point

    def _moved(self, point: Point) -> Point:
        if len(self.valuations) > 1 and self.random.random() < 0.1:
            return replace(point, integers=self.random.choice(self.valuations))
        return moves.nearby(self.analysis, point, self.random)


def _promising(starts: list[tuple[float, Point]], count: int) -> list[tuple[float, Point]]:
    """Take the best start of each shape before the second best of any: some bounds fail only with a third state."""
    places: Counter[Shape] = Counter()
    ranked = []
    for start in sorted(starts, key=lambda start: -start[0]):
        places[start[1].shape] += 1
        ranked.append((places[start[1].shape], start))
    return [start for _, start in sorted(ranked, key=lambda item: (item[1][0] == -1, item[0]))[:count]]
