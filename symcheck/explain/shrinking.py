"""Make a counterexample small. Each pass only proposes; the kernel's replay accepts what still fails."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice, product

from flint import fmpq

from symcheck.checking.counterexamples import counterexample
from symcheck.checking.results import Counterexample
from symcheck.core import terms as t
from symcheck.core.claims import Claim
from symcheck.explain.probing import witness_on
from symcheck.explain.restriction import restricted
from symcheck.kernel.analysis import Analysis
from symcheck.kernel.budget import limited
from symcheck.kernel.errors import NoValue
from symcheck.kernel.evaluate import family_of
from symcheck.kernel.model import Key, Shape, Values
from symcheck.kernel.numbers import Number, is_zero
from symcheck.kernel.points import Point, Witness
from symcheck.kernel.tables import spread
from symcheck.kernel.trials import Trial
from symcheck.resolve import vocabulary
from symcheck.search.completion import generic_trial, replay
from symcheck.search.sampling import vertex

SHRINK_WORK = 500_000
SIZES = ((1, 1), (1, 2), (2, 1), (2, 2), (1, 3), (3, 1), (2, 3), (3, 2), (3, 3))
LARGEST_SET, MOST_SHAPES = 3, 30
SIMPLE_REALS = [fmpq(0), fmpq(1), fmpq(-1), fmpq(1, 2), fmpq(2), fmpq(3), fmpq(-2), fmpq(10), fmpq(1, 10), fmpq(100)]
SIMPLE_SHARES = [fmpq(1, 2), fmpq(1, 3), fmpq(2, 3), fmpq(1, 4), fmpq(3, 4), fmpq(1, 10), fmpq(9, 10), fmpq(99, 100)]


def _of_smallest_shape(analysis: Analysis, witness: Witness) -> Witness:
    known, sorts = witness.point.shape, analysis.open_sorts
    ranges = [range(1, min(known.size(sort), LARGEST_SET) + 1) for sort in sorts]
    sets = [tuple(zip(sorts, sizes, strict=True)) for sizes in sorted(product(*ranges), key=sum)]
    outcomes = (1, 2) if "outcome" in analysis.sorts else (1,)
    sizes = [x for x in SIZES if x[0] * x[1] <= known.states * known.actions]
    for sort, place in (("state", 0), ("action", 1)) if sorts and not analysis.claim.shape else ():
        sizes = [x for x in sizes if x[place] == 1 or sort in analysis.sorts]
    shapes = (Shape(*size, count, others) for size, count, others in product(sizes, outcomes, sets))
    found = (witness_on(analysis.claim, shape) for shape in islice(shapes, MOST_SHAPES))
    return next(filter(None, found), witness)


def _simple_matrices(size: int) -> Iterator[Number]:
    """Yield the identity, then matrices with 1, 2, ... on the diagonal and one number everywhere else."""
    for slope, rest in ((0, 0), (1, 0), (1, 1)):
        yield tuple(tuple(fmpq(1 + slope * i if i == j else rest) for j in range(size)) for i in range(size))
    yield tuple(tuple(fmpq(2 * (i == j)) for j in range(size)) for i in range(size))


def _simple_values(key: Key, value: Number) -> list[Number]:
    """List what could stand for a value, the simplest first."""
    match key.family.domain:
        case "distribution":
            size = len(value)
            corners = [vertex(size, place) for place in range(size)]
            leaning = [(share, *[(1 - share) / (size - 1)] * (size - 1)) for share in SIMPLE_SHARES if size > 1]
            return [*corners, (fmpq(1, size),) * size, *leaning]
        case "choice":
            return [0]
        case "symmetric" | "semidefinite" | "definite":
            return list(_simple_matrices(len(value)))
        case "unit":
            return [*SIMPLE_SHARES, *SIMPLE_REALS]
    return [*SIMPLE_REALS, fmpq(value.floor()), fmpq(value.ceil())]


def _with_integer(point: Point, var: t.Var, value: int) -> Point:
    return replace(point, integers=point.integers | {var: value})


class _Shrinker:
    def __init__(self, analysis: Analysis, witness: Witness) -> None:
        self.analysis, self.best = analysis, witness

    def accepts(self, point: Point) -> bool:
        found = self.best if point == self.best.point else replay(self.analysis, point)
        self.best = found or self.best
        return found is not None

    def accepts_values(self, values: Values) -> bool:
        return self.accepts(replace(self.best.point, values=self.best.point.values | values))

    def drop_elements(self) -> None:
        fixed = ("state", "action") if self.analysis.claim.shape else ()
        for sort in (x for x in ("action", "state", "outcome", *self.analysis.open_sorts) if x not in fixed):
            for keeps_last in (False, True):
                self._bisect(
                    partial(restricted, self.best.point, sort, keeps_last), 1, self.best.point.shape.size(sort)
                )

    def _bisect(self, point_at: Callable[[int], Point], low: int, high: int) -> None:
        """Accept the least number from `low` on that seems to do. The best point so far is that at `high`."""
        if low < high and not self.accepts(point_at(low)):
            bisect_left(range(high), True, low + 1, key=lambda x: self.accepts(point_at(x)))

    def lower_integers(self) -> None:
        for var, value in self.best.point.integers.items():
            point = self.best.point
            lower = range(vocabulary.ends_a_range(var.name), min(value, 8))
            if not any(self.accepts(_with_integer(point, var, x)) for x in lower):
                self._bisect(partial(_with_integer, point, var), 8, value)

    def shorten_path(self) -> None:
        if self.best.endless:
            any(self.accepts(replace(self.best.point, settles=x)) for x in range(self.best.point.settles))
        point = self.best.point
        if not self.accepts(replace(point, path=dict.fromkeys(point.path, 0))):
            for slot in point.path:
                self.accepts(replace(self.best.point, path=self.best.point.path | {slot: 0}))

    def simplify_values(self) -> None:
        # Probabilities come last: while they are generic, the most rewards can be zero.
        families = dict.fromkeys(key.family for key in self.best.point.values)
        for family in sorted(families, key=lambda family: (family.domain == "distribution", family.role != "discount")):
            options = {key: _simple_values(key, x) for key, x in self.best.point.values.items() if key.family == family}
            if not self.accepts_values({key: simple[0] for key, simple in options.items()}):
                for key, simple in reversed(options.items()):
                    any(self.accepts_values({key: value}) for value in simple)


def _shown_values(trial: Trial, witness: Witness) -> tuple[Number, Number]:
    left, right = trial.sides(witness.point.integers)
    place = 0
    for axis in left.axes:
        place = place * axis.size + witness.elements[axis.name]
    return left.data[place], right.data[place]


def _idle(analysis: Analysis, witness: Witness) -> frozenset[Key]:
    """Return parameters that can all be drawn anew together without moving either side."""
    idle: set[Key] = set()
    # One draw tells nothing about a maximum, and ∝ compares more than the two values.
    for key in () if analysis.piecewise or analysis.claim.relation == "propto" else witness.point.values:
        kept = {other: value for other, value in witness.point.values.items() if other != key and other not in idle}
        with suppress(NoValue):
            left, right = _shown_values(generic_trial(analysis, replace(witness.point, values=kept), 1), witness)
            if is_zero(left - witness.left) and is_zero(right - witness.right):
                idle.add(key)
    return frozenset(idle)


def _assumed_values(trial: Trial) -> Iterator[tuple[Key, Number]]:
    """Yield the parameters that an assumption sets, which the model itself never draws."""
    params = (x for x in trial.analysis.terms if isinstance(x, t.Param) and x.name in trial.analysis.replacements)
    for param in {param.name: param for param in params}.values():
        variables, body = trial.analysis.replacements[param.name]
        if all(t.is_finite(var.sort) for var in variables):
            axes = tuple(trial.evaluator.axis(var) for var in variables)
            entries = iter(spread(trial.evaluator.table(body, {}), axes))
            in_rows = param.domain == "distribution"
            for args in product(*(range(axis.size) for axis in axes[: len(axes) - in_rows])):
                value = tuple(next(entries) for _ in range(axes[-1].size)) if in_rows else next(entries)
                yield Key(family_of(param), args), value


def _as_read(analysis: Analysis, witness: Witness) -> Witness:
    """Keep the part of the trajectory that the sides read, and add the parameters that assumptions set."""
    trial = generic_trial(analysis, witness.point)
    with suppress(NoValue):
        trial.sides(witness.point.integers)
        values = witness.point.values | dict(_assumed_values(trial))
        return replace(witness, point=replace(witness.point, values=values, path=dict(trial.model.path)))
    return witness


def smallest(claim: Claim, witness: Witness) -> Witness:
    """Return a witness with few states and actions, small integers and simple numbers."""
    analysis = Analysis(claim)
    shrinker = _Shrinker(analysis, _of_smallest_shape(analysis, witness))
    with limited(2 * SHRINK_WORK):
        shrinker.drop_elements()
        shrinker.lower_integers()
    with limited(SHRINK_WORK):
        shrinker.shorten_path()
        shrinker.simplify_values()
    return shrinker.best


def presented(claim: Claim, witness: Witness) -> Counterexample:
    analysis = Analysis(claim)
    with limited(SHRINK_WORK):
        shown = _as_read(analysis, witness)
        return counterexample(shown, _idle(analysis, witness))
