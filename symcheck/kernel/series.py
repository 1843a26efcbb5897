"""Infinite sums in closed form.

Each index is made to stand for a place on the time line. The factors around a place form a cluster, and there are
finitely many ways to lay the clusters out. Between two of them lies a gap of any length, which sums to (I - cM)^-1:
M is one move of the chains, and c is the product of the bases whose exponents grow with the gap.
"""

from collections.abc import Iterator
from typing import NamedTuple

from symcheck.core.terms import OUTER_TRACK
from symcheck.kernel import linear, times
from symcheck.kernel.budget import spend
from symcheck.kernel.chains import eliminate
from symcheck.kernel.errors import OutOfRange, Unsupported
from symcheck.kernel.model import Model
from symcheck.kernel.monomials import Pending, Run, TableProduct, Value, derivative, merged, substituted, time_of_slot
from symcheck.kernel.numbers import ONE, Number, integer_power
from symcheck.kernel.tables import Axis, Table, contract, gather, identity, product, scalar, size_of, spread
from symcheck.kernel.times import Time

TANGLED = "the indices of an infinite sum are combined in a way that has no closed form here"


class TimeLine(NamedTuple):
    places: dict[int, int]  # the value of each index when every gap is empty
    gaps_before: dict[int, int]
    gaps: tuple[int, ...]  # the time of each gap


def _slot_times(monomial: TableProduct) -> list[Time]:
    assert monomial.pending is not None
    ends = [end for run in monomial.pending.runs for end in (run.low, run.end)]
    return [time_of_slot(slot) for slot in monomial.slots()] + ends


def _moving_tracks(monomial: TableProduct) -> set[str]:
    assert monomial.pending is not None
    tracks = {slot.name for slot in monomial.slots() if not isinstance(slot.time, int)}
    return tracks | {slot.name for run in monomial.pending.runs for slot in run.table.slots}


def is_complete(monomial: TableProduct) -> bool:
    """Whether every index has its sum, and every track that an index moves along has its law."""
    pending = monomial.pending
    if pending is None:
        return False
    used = _slot_times(monomial) + [exponent for _, exponent in pending.powers]
    used += [time for limit in pending.limits for time in limit]
    used += [end for _, low, high in pending.sums for end in (low, high) if end is not None]
    summed = {index for index, _, _ in pending.sums}
    known = {OUTER_TRACK, *(chain.track for chain in pending.chains)}
    return all(index in summed for time in used for index, _ in times.parts(time)) and _moving_tracks(monomial) <= known


def _as_places(monomial: TableProduct) -> TableProduct:
    """Change variables so that each time is one index plus a constant, and turn the ranges into limits."""
    assert monomial.pending is not None
    for index, low, high in monomial.pending.sums:
        assert monomial.pending is not None
        if isinstance(low, int) and low < 0:
            raise Unsupported("an infinite sum starts below zero")
        used = _slot_times(monomial) + [time for limit in monomial.pending.limits for time in limit]
        own = times.time_of(index)
        forms = {times.parts(time) for time in used if index in dict(times.parts(time))} or {times.parts(own)}
        form = times.Moving(forms.pop())
        direction = form[index]
        if forms or abs(direction) != 1 or (direction < 0 and high is None):
            raise Unsupported(TANGLED)
        rest = times.plus(form, own, -direction)
        tables, pending = substituted(monomial, {index: times.plus(0, times.plus(own, rest, -1), direction)})
        assert pending is not None
        ends = [None if end is None else times.plus(rest, end, direction) for end in (low, high)][::direction]
        limits = tuple((x, y) for x, y in ((ends[0], own), (own, ends[1])) if x is not None and y is not None)
        monomial = TableProduct(tables, pending._replace(limits=pending.limits + limits))
    return monomial


def _index(time: Time) -> int | None:
    if isinstance(time, int):
        return None
    (index, multiple), *others = times.parts(time)
    if others or multiple != 1:
        raise Unsupported(TANGLED)
    return index


def _layouts(monomial: TableProduct, model: Model) -> Iterator[TimeLine]:
    pending = monomial.pending
    assert pending is not None
    tracks = _moving_tracks(monomial) | {chain.track for chain in pending.chains}
    marks: list[Time] = [chain.origin for chain in pending.chains] or [0]
    marks += [model.constant_from()] if OUTER_TRACK in tracks else []
    marks += [end for run in pending.runs for end in (run.low, run.end)]
    # With y + 1 marked too, x <= y has the same truth for every length of a gap between them.
    marks += [time for x, y in pending.limits for time in (x, y, times.plus(y, 1))]
    for slot in monomial.slots():
        if slot.name in tracks:
            marks += [time_of_slot(slot), times.plus(time_of_slot(slot), int(slot.sort != "state"))]
    offsets: dict[int | None, list[int]] = {}
    for mark in marks:
        offsets.setdefault(_index(mark), []).append(times.constant(mark))
    extents = {index: (min(offsets[index]), max(offsets[index])) for index, _, _ in pending.sums}
    earliest = min(offsets[None]) - sum(high - low for low, high in extents.values())
    limits = [(_index(x), times.constant(x), _index(y), times.constant(y)) for x, y in pending.limits]

    def allowed(places: dict[int, int]) -> bool:
        at: dict[int | None, int] = {None: 0} | dict(places.items())
        return all(at[i] + x <= at[j] + y for i, x, j, y in limits if i in at and j in at)

    def extend(layout: TimeLine, last: tuple[int, int], reach: int) -> Iterator[TimeLine]:
        if len(layout.places) == len(extents):
            yield layout
        for index, (low, high) in extents.items():
            if index in layout.places:
                continue
            for start in range(last[0] + (index < last[1]), reach + 1):
                spend(20)
                places = {**layout.places, index: start - low}
                if allowed(places):
                    gaps = (*layout.gaps, reach) if start == reach else layout.gaps
                    longer = TimeLine(places, {**layout.gaps_before, index: len(gaps)}, gaps)
                    yield from extend(longer, (start, index), max(reach, start + high - low))

    return extend(TimeLine({}, {}, ()), (earliest, -1), max(offsets[None]))


def _placed(table: Table, values: dict[int, Time], model: Model, by: int = 0) -> Table:
    def place(slot: Axis) -> Table:
        if isinstance(slot.time, int) and values:
            return identity(slot)
        time = times.constant(times.substitute(time_of_slot(slot), values)) + by
        if time < 0:
            raise OutOfRange("it refers to a time before the start")
        return model.slot(slot.at(time))

    return gather(table, {slot: place(slot) for slot in table.slots})


def _cross_gap(monomial: TableProduct, pending: Pending, step: list[Table], time: int, model: Model) -> TableProduct:
    """Sum over the length of a gap, which stands between the states at `time` and `time + 1`."""
    slots = monomial.slots().union(*(table.slots for table in step))
    moving = {slot.name for table in step for slot in table.slots}
    before, after = [], []
    for chain in pending.chains:
        state, action, outcome = (model.axis(chain.track, sort, time) for sort in ("state", "action", "outcome"))
        following = state.at(time + 1)
        if following in slots or chain.track in moving:
            if outcome in slots:
                step = [contract([*step, chain.weight(outcome, {})], outcome)]
            step = [*step, chain.weight(following, {})]
            if any(action in table.slots for table in step):
                step = [contract([*step, chain.weight(action, {})], action)]
            before.append(state)
            after.append(following)
    size = size_of(before)
    entries = spread(product(step), (*before, *after))
    matrix = [entries[i : i + size] for i in range(0, size * size, size)]
    linear.check_convergence(matrix, model.unit_unknowns)
    message = product(table for table in monomial.tables if not table.slots.isdisjoint(after))
    others = tuple(axis for axis in message.axes if axis not in after)
    data = spread(message, (*others, *after))
    solved = linear.solve(linear.complement(matrix), [data[i : i + size] for i in range(0, len(data), size)])
    earlier = gather(
        Table((*others, *after), [x for solution in solved for x in solution]),
        {new: identity(old) for old, new in zip(before, after, strict=True)},
    )
    return TableProduct(merged([*(table for table in monomial.tables if table.slots.isdisjoint(after)), earlier]))


def _sum_layout(monomial: TableProduct, layout: TimeLine, model: Model) -> Value:
    pending = monomial.pending
    assert pending is not None
    # On the stretched time line each gap takes one step, so the states on its two sides are distinct.
    stretched: dict[int, Time] = {index: place + layout.gaps_before[index] for index, place in layout.places.items()}
    gaps = [time + count for count, time in enumerate(layout.gaps)]
    coefficient: Number = ONE
    for base, exponent in pending.powers:
        coefficient *= integer_power(base, times.constant(times.substitute(exponent, dict(layout.places))))

    def covered(run: Run) -> range:
        low, end = (times.constant(times.substitute(time, stretched)) for time in (run.low, run.end))
        if end < low:
            raise OutOfRange("a range has negative length")
        return range(low, end)

    tables = [scalar(coefficient), *(_placed(table, stretched, model) for table in monomial.tables)]
    tables += [_placed(run.table, {}, model, time) for run in pending.runs for time in covered(run) if time not in gaps]
    value = [TableProduct(merged(tables))]
    for count, time in reversed(list(enumerate(gaps))):
        for chain in pending.chains:
            value = eliminate(value, chain, after=time + 1)
        ratio: Number = ONE
        for base, exponent in pending.powers:
            growth = sum(multiple for index, multiple in times.parts(exponent) if layout.gaps_before[index] > count)
            ratio *= integer_power(base, growth)
        step = [scalar(ratio), *(_placed(run.table, {}, model, time) for run in pending.runs if time in covered(run))]
        # A series whose terms are all zero converges whatever its ratio.
        alive = [term for term in value if not any(table.is_zero() for table in term.tables)]
        value = [_cross_gap(term, pending, step, time, model) for term in alive]
    for chain in pending.chains:
        value = eliminate(value, chain)
    return value


def summed(monomial: TableProduct, model: Model) -> Value:
    """Compute a complete product."""
    monomial = _as_places(monomial)
    value = [term for layout in _layouts(monomial, model) for term in _sum_layout(monomial, layout, model)]
    if monomial.pending and monomial.pending.differentiate:
        return [term for whole in value for term in derivative(whole, monomial.pending.differentiate)]
    return value
