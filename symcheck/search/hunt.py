"""The hunt for a counterexample: generic models, extreme ones, evolution, and then large sizes."""

from collections.abc import Iterable
from contextlib import suppress
from itertools import cycle, islice
from math import inf
from random import Random
from typing import NamedTuple

from symcheck.core.terms import Var
from symcheck.kernel.analysis import Analysis
from symcheck.kernel.budget import limited, remaining
from symcheck.kernel.errors import Inadmissible, NotRational, OutOfRange, OverLimit, Unsupported
from symcheck.kernel.model import Shape
from symcheck.kernel.points import Point, Witness
from symcheck.kernel.trials import UNMET, Trial, TrialResult
from symcheck.search import ladder
from symcheck.search.genes import Layout
from symcheck.search.meeting import Meeting
from symcheck.search.sampling import Sampler, hints_of

Integers = dict[Var, int]
# Two states or two actions hide real errors, and so does a square shape.
GENERIC_SHAPES = (Shape(3, 3, 2), Shape(5, 2, 3), Shape(2, 5, 4))
_SMALL_SIZES = ((2, 2), (1, 2), (2, 2), (2, 1), (3, 2), (2, 3), (1, 1), (2, 2), (1, 3), (3, 1), (3, 1))
WILD_SHAPES = tuple(Shape(*size) for size in (*_SMALL_SIZES, (4, 2), (1, 8), (6, 1)))
FIRST_STYLES = ("low", "high", "far above", "far below", "wild")
SET_SIZES = (2, 3, 4)
ATTEMPTS = ("generic", "positive", "generic", "positive", *["wild"] * 8)
EXTREME_WORK = 300_000
RUNG_WORK = 300_000  # for one evaluation; an identity gets less, and a claim about numbers alone more
EVOLUTION_WORK, CONFIRMATION_WORK = 150_000, 3_000_000


class Refuted(Exception):
    def __init__(self, witness: Witness) -> None:
        self.witness = witness


class Reach(NamedTuple):
    """The largest sizes that were tried, or 0 for what a claim does not have."""

    states: int = 0
    actions: int = 0
    elements: int = 0  # of any other set
    integers: int = 0

    def with_point(self, point: Point, analysis: Analysis) -> "Reach":
        groups = ({"state"} & analysis.sorts, {"action"} & analysis.sorts, analysis.open_sorts)
        sizes = [*(max(map(point.shape.size, x), default=0) for x in groups), max(point.integers.values(), default=0)]
        return Reach(*map(max, self, sizes))


class Search:
    """Each method returns quietly, or raises `Refuted`."""

    def __init__(self, analysis: Analysis, seed: int) -> None:
        self.analysis, self.random = analysis, Random(seed)
        self.valuations, self.all_valuations = analysis.valuations(self.random)
        self.admitted = 0  # models that counted, but for those with a single state or action
        self.unmet = 0  # those that the hypotheses ruled out
        self.reached: set[Var] = set()  # the integers that have counted with a value past 1
        self.reach = Reach()
        self.undecided, self.hints = False, hints_of(analysis)
        self.meeting = Meeting(analysis, self.random)
        self.signs: set[int] = set()  # of left - right
        self.refusal = "no values of its variables make sense"
        self.settles = 8 + min(max(analysis.index_literals, default=0), 40)

    def _shape(self, shape: Shape, style: str) -> Shape:
        """Give the other sets sizes. In a generic model they differ, as equal ones would hide a mixed-up matrix."""
        sorts = self.analysis.open_sorts
        sizes = self.random.sample(SET_SIZES, len(SET_SIZES)) if sorts else []
        if style != "generic" and sorts:
            sizes = [self.random.choice((1, 2, 2, 3)) for _ in sizes]
        return Shape(*(self.analysis.claim.shape or shape[:2]), shape.outcomes, tuple(zip(sorts, cycle(sizes))))

    def _trial(self, shape: Shape, style: str, settles: int, integers: Integers | None = None) -> Trial:
        shape = self._shape(shape, style)
        zeros = style == "wild" and not (self.analysis.general or self.analysis.sampled) and self.random.random() < 0.3
        sampler = Sampler(self.random, shape, style, zeros or style == "sticky", self.hints)
        return self._meeting_trial(Point(shape, integers or {}, settles=settles), sampler)

    def _meeting_trial(self, point: Point, sampler: Sampler) -> Trial:
        if self.meeting.is_needed:
            point = self.meeting.met(point, sampler)
        return Trial(self.analysis, point, sampler)

    def _run(self, trial: Trial, integers: Integers) -> TrialResult | None:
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
        self.reach = self.reach.with_point(Point(trial.start.shape, integers), self.analysis)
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
        for style in ATTEMPTS:
            trial = self._trial(shape, style, self.settles)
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

    def try_smallest(self) -> None:
        """Try the cheapest point at which most false identities already fail."""
        small = sorted(self.valuations, key=lambda integers: sum(abs(value - 1) for value in integers.values()))
        self._some(self._trial(Shape(2, 2), "generic", 3), small, 1)

    def integer_without_room(self) -> Var | None:
        """Return an integer that makes sense only at 0 or 1, where ranges are empty and anything would hold."""
        assumed = {var for test in self.analysis.integer_conditions for var in test.free}
        for var in self.analysis.integers:
            for style in ATTEMPTS:
                larger = [] if var in self.reached | assumed else [x for x in self.valuations if x[var] > 1]
                if larger:
                    self._some(self._trial(Shape(2, 2), style, self.settles), larger, 1)
            if var not in self.reached | assumed:
                return var
        return None

    def every_valuation(self, size: tuple[int, int]) -> None:
        for style in ATTEMPTS:
            if self._some(self._trial(Shape(*size), style, self.settles), list(self.valuations), len(self.valuations)):
                return

    def at(self, size: tuple[int, int], integers: Integers, attempts: int) -> None:
        for _ in range(attempts):
            self._run(self._trial(Shape(*size), "generic", self.settles), integers)

    def extremes(self, attempts: int) -> None:
        """Try exact models with ties, zeros and parameters at the far ends of their ranges."""
        counted, stop = 0, remaining() - EXTREME_WORK
        for attempt in range(8 * attempts):
            if not self.valuations or counted >= attempts or (remaining() < stop and attempt >= 6):
                break
            style, shape = FIRST_STYLES[min(attempt, len(FIRST_STYLES) - 1)], WILD_SHAPES[attempt % len(WILD_SHAPES)]
            if self.analysis.takes_limits and attempt % 3 == 2:
                # A chain may have several classes, each with a long run of its own.
                style, shape = "sticky", Shape(2 + attempt % 2, 2)
            integers = self.valuations[int(len(self.valuations) * self.random.random() ** 2)]
            counted += self._run(self._trial(shape, style, self.random.randint(1, 4), integers), integers) is not None

    def _evolve(self, layout: Layout, integers: Integers, generations: int) -> bool:
        """Return whether batches could be used and met the hypotheses. The caller pays for one evaluation."""
        from symcheck.search.evolution import Population  # numpy takes long to import

        point = Point(layout.shape, integers, settles=self.random.randint(1, 4))
        try:
            population = Population(self.analysis, layout, point, self.random.getrandbits(32))
        except (Inadmissible, Unsupported, NotRational, OverflowError):
            return False
        if not population.kinds:
            return False
        for trial in population.suspects(min(generations, 1 + EVOLUTION_WORK // population.work)):
            with limited(CONFIRMATION_WORK), suppress(OverLimit):
                self._run(trial, integers)
        if population.meets_hypotheses:
            self.reach = self.reach.with_point(point, self.analysis)
        return population.meets_hypotheses

    def _on_rung(self, layout: Layout, integers: Integers, generations: int, work: int) -> float:
        """Return the work of one evaluation."""
        with limited(work) as budget, suppress(OverLimit, RecursionError):
            if not (generations and self._evolve(layout, integers, generations)):
                sampler = Sampler(self.random, layout.shape, "generic")
                self._run(self._meeting_trial(Point(layout.shape, integers, settles=self.settles), sampler), integers)
            return budget.spent
        return inf

    def evolve(self, generations: int, sizes: int | None = None) -> bool:
        """Search small models. Return whether batches could be used."""
        found = False
        for layout, integers in islice(ladder.small(self.analysis, self.valuations, self.random), sizes):
            with limited(RUNG_WORK), suppress(OverLimit):
                found |= self._evolve(layout, integers, generations)
        return found

    def climb(self, generations: int) -> None:
        """Try large sets and long horizons: by evolution, or with no generations on generic models."""
        work = 3 * RUNG_WORK if not self.analysis.sorts else RUNG_WORK if generations else RUNG_WORK // 3
        for growth, rungs in ladder.large(self.analysis, self.valuations, self.random):
            for rung in rungs:
                if growth * self._on_rung(*rung, generations, work) > work:
                    break
