"""Evaluate a claim at one exact point. Every `fails` comes from here."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from itertools import compress, product
from random import Random
from typing import NamedTuple, Protocol

from flint import arb, ctx

from symcheck.core.terms import COMPONENT, MATRIX_DOMAINS, Element, Param, Term, Var, is_finite
from symcheck.kernel import numbers
from symcheck.kernel.analysis import Analysis
from symcheck.kernel.errors import Inadmissible, OutOfRange
from symcheck.kernel.evaluate import SIGNS, Evaluator
from symcheck.kernel.linear import definiteness
from symcheck.kernel.model import ExactModel, Key
from symcheck.kernel.numbers import Number
from symcheck.kernel.points import Point, Witness
from symcheck.kernel.tables import Axis, Table, spread, union
from symcheck.kernel.tables import product as product_of

UNMET = "no model was found that meets the hypotheses"
ASSUMED_INDICES = 9


Interval = tuple[Number | None, Number | None]


class Proposer(Protocol):
    """Suggests the values that a point leaves open. A counterexample is vetted, so it need not be trusted."""

    random: Random
    zeros: bool  # whether it may give a probability the value 0

    def draw(self, key: Key, interval: Interval) -> Number: ...


def _within(end: arb, sign: str) -> Number:
    """Return a rational that is surely on the allowed side of a bound, and very near it."""
    margin = (end.rad() + abs(end.mid()) / 2**60).mid().fmpq()
    return end.mid().fmpq() + (margin if sign[0] == ">" else -margin)


class TrialResult(NamedTuple):
    witness: Witness | None
    # A strict relation between balls that overlap can be neither confirmed nor refuted.
    undecided: bool = False


class Trial:
    """One model, on which a claim is tried at any values of its free integers."""

    def __init__(self, analysis: Analysis, point: Point, sampler: Proposer) -> None:
        self.analysis, self.start, self.sampler = analysis, point, sampler
        rows = [row for key, row in point.values.items() if key.family.domain == "distribution"]
        positive = not sampler.zeros and all(all(row) for row in rows)
        self.walked, self.walk_seed = dict(point.path), sampler.random.getrandbits(32)
        self.model = ExactModel(point.shape, point.settles, self._draw, self._walk, positive)
        self.evaluator = Evaluator(self.model, analysis.replacements)
        self.precision = 384 + 8 * min(analysis.largest_literal, 500) + 4 * analysis.largest_literal.bit_length()
        self.assumed_up_to = 0
        self.signs: set[int] = set()
        self.ratio: tuple[Number, Number] | None = None

    def reuse(self, earlier: "Trial") -> None:
        """Take over the values that don't depend on the parameters in which an earlier trial differs."""
        values = self.start.values
        changed = {key.family.name for key, value in earlier.model.values.items() if values.get(key) is not value}
        changed |= self.analysis.applied
        changed |= {
            name for name, (_, body) in self.analysis.replacements.items() if self.analysis.behind(body) & changed
        }
        for key, value in earlier.evaluator.known.items():
            term = key[0] if isinstance(key, tuple) else key
            # Inside a recursion, a term depends on more than it shows.
            if changed.isdisjoint(term.parameters) and all(var.sort != "function" for var in term.scalars):
                self.evaluator.known[key] = value
        self.model.values.update(values)
        self.model.path.update(earlier.model.path)
        self.model.endless = earlier.model.endless

    def interval(self, key: Key) -> Interval:
        bounds = self.analysis.bounds.get(key.family.name, ())
        ends = [(sign, self.evaluator.table(term, {}).data[0]) for sign, term in bounds]
        exact = [(sign, _within(end, sign) if isinstance(end, arb) else end) for sign, end in ends]
        lows, highs = ([end for sign, end in exact if sign[0] == side] for side in "><")
        return reduce(numbers.maximum, lows) if lows else None, reduce(numbers.minimum, highs) if highs else None

    def _draw(self, key: Key) -> Number:
        if key in self.start.values:
            return self.start.values[key]
        return self.sampler.draw(key, self.interval(key) if key.family.name in self.analysis.bounds else (None, None))

    def _is_allowed(self, sort: str, time: int, element: int) -> bool:
        """Whether the distributions that assumptions set let the trajectory take this value."""
        for law in self.analysis.given_laws:
            sorts = [arg.result for arg in law.args]
            if sorts[-1] != sort or "int" in sorts or (law.role == "start") != ((sort, time) == ("state", 0)):
                continue
            before = time - (sort == "state")
            indices = [*(self.model.on_path(earlier, before) for earlier in sorts[:-1]), element]
            if not self.evaluator.table(
                Param(law.name, law.role, law.domain, tuple(map(Element, sorts, indices))), {}
            ).data[0]:
                return False
        return True

    def _walk(self, sort: str, time: int, sample: int | None) -> int:
        if sample is not None:
            return hash((self.walk_seed, sample, time, len(sort))) // 8 % self.start.shape.size(sort)
        if (sort, time) not in self.walked:
            everything = range(self.start.shape.size(sort))
            allowed = [element for element in everything if self._is_allowed(sort, time, element)] or everything
            # A hash of integers, so that the order in which times are asked for makes no difference.
            self.walked[sort, time] = allowed[hash((self.walk_seed, time, len(sort))) // 8 % len(allowed)]
        return self.walked[sort, time]

    def point(self, integers: dict[Var, int]) -> Point:
        return replace(
            self.start, integers=integers, values=self.start.values | self.model.values, path=dict(self.model.path)
        )

    def _check_assumptions(self, integers: dict[Var, int]) -> None:
        if not all(all(self.evaluator.table(test, dict(integers)).data) for test in self.analysis.integer_conditions):
            raise OutOfRange("no values of the integers satisfy the assumptions")
        # A hypothesis for all indices is checked at the first few, and as far as the step's own integers reach.
        reach = max([ASSUMED_INDICES, *(value + 3 for value in integers.values())])
        for test in self.analysis.conditions if reach > self.assumed_up_to else ():
            ends = [
                index for index in range(reach) if len(test.scalars) < 2 or not ASSUMED_INDICES <= index < reach - 4
            ]
            for values in product(ends, repeat=len(test.scalars)):
                try:
                    holds = all(self.evaluator.table(test, dict(zip(test.scalars, values, strict=True))).data)
                except OutOfRange:
                    continue
                if not holds:
                    raise Inadmissible(UNMET)
        self.assumed_up_to = max(reach, self.assumed_up_to)

    def _is_valid(self, key: Key, value: Number) -> bool:
        family = key.family
        if family.domain == "distribution":
            return sum(value) == 1 and all(x >= 0 for x in value)
        if family.domain == "choice":
            return value in family.choices(self.model.shape)
        if family.domain in MATRIX_DOMAINS:
            is_symmetric = value == tuple(zip(*value, strict=True))
            return is_symmetric and definiteness(list(map(list, value))) >= MATRIX_DOMAINS.index(family.domain) - 1
        low, high = self.interval(key)
        if (low is not None and value < low) or (high is not None and value > high):
            return False
        if family.domain != "unit":
            return family.domain != "positive" or value > 0
        # An assumed bound replaces the default one on its side, or both if it lies beyond them.
        above = value > 0 or low is not None or (high is not None and high <= 0)
        below = value < 1 or high is not None or (low is not None and low >= 1)
        return bool(above and below and (family.role != "discount" or 0 <= value <= 1))

    def _check_model(self) -> None:
        """A counterexample must be a valid MDP, with a trajectory that is possible in it."""
        if not all(self._is_valid(key, value) for key, value in list(self.model.values.items())):
            raise Inadmissible("a parameter is out of its range")
        has_zeros = not self.model.positive or self.analysis.given_laws
        if has_zeros and self.model.path and not all(self._path_probabilities()):
            raise Inadmissible("the trajectory has probability zero")

    def _path_probabilities(self) -> Iterator[Number]:
        last = max(time for _, time in self.model.path) + 1
        for time in range(max(last, self.model.settles + 1) if self.model.endless else last):
            state, action, outcome = (self.model.on_path(sort, time) for sort in ("state", "action", "outcome"))
            following = self.model.on_path("state", time + 1)
            yield self._is_allowed("state", time, state) and self._is_allowed("action", time, action)
            yield self._is_allowed("state", time + 1, following)
            for (family, args), row in self.model.values.items():
                if family.domain != "distribution":
                    continue
                known = tuple(x for x, sort in zip(args, family.sorts, strict=False) if sort != "int")
                if family.role == "start" and time < 2:
                    yield row[state]
                elif (
                    family.role in ("policy", "transition", "reward")
                    and known == (state, action, following)[: len(known)]
                ):
                    yield row[{"state": following, "action": action}.get(family.sorts[-1], outcome)]

    def _side(self, term: Term, integers: dict[Var, int]) -> Table:
        if COMPONENT not in term.free:
            return self.evaluator.table(term, dict(integers))
        parts = [self.evaluator.table(term, integers | {COMPONENT: component}) for component in range(2)]
        axes = union(parts)
        return Table((Axis(COMPONENT.name, "event", 2), *axes), [x for part in parts for x in spread(part, axes)])

    def made(self, integers: dict[Var, int]) -> Table:
        """Return 1 for the states and actions at which the claim is made, and 0 for the others."""
        with ctx.workprec(self.precision):
            made = product_of(self.evaluator.table(test, dict(integers)) for test in self.analysis.instances)
        if not any(made.data):
            raise Inadmissible(UNMET)
        return made

    def sides(self, integers: dict[Var, int]) -> tuple[Table, Table]:
        claim = self.analysis.claim
        with ctx.workprec(self.precision):
            self._check_assumptions(integers)
            left, right = (self._side(side, integers) for side in (claim.left, claim.right))
        # A variable stays free even where a zero factor has made its axis vanish.
        free = sorted(
            (var for var in claim.left.free | claim.right.free if is_finite(var.sort)), key=lambda var: var.name
        )
        axes = tuple(dict.fromkeys([*union((left, right, self.made(integers))), *map(self.evaluator.axis, free)]))
        return Table(axes, spread(left, axes)), Table(axes, spread(right, axes))

    def _breaks_proportion(self, left: Number, right: Number) -> bool:
        if numbers.sign(left) != numbers.sign(right):
            return True
        if self.ratio is None and numbers.sign(left):
            self.ratio = (left, right)
        return self.ratio is not None and numbers.sign(left * self.ratio[1] - right * self.ratio[0]) != 0

    def run(self, integers: dict[Var, int]) -> TrialResult:
        relation = self.analysis.claim.relation
        left, right = self.sides(integers)
        undecided = False
        made = spread(self.made(integers), left.axes)
        with ctx.workprec(self.precision):
            for place, (x, y) in compress(enumerate(zip(left.data, right.data, strict=True)), made):
                difference = x - y
                if relation == "propto":
                    false = self._breaks_proportion(x, y)
                else:
                    sign = numbers.sign(difference)
                    self.signs.add(sign)
                    false = sign not in SIGNS[relation]
                    if false and not sign and not numbers.is_zero(difference):
                        false, undecided = False, True
                if false:
                    self._check_model()
                    elements = list(product(*(range(axis.size) for axis in left.axes)))[place]
                    named = {axis.name: element for axis, element in zip(left.axes, elements, strict=True)}
                    return TrialResult(Witness(self.point(integers), named, x, y, self.model.endless))
        return TrialResult(None, undecided)
