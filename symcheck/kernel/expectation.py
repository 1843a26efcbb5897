"""Conditional expectations: the joint law divided by the probability of the condition."""

from symcheck.kernel import times
from symcheck.kernel.chains import ProcessOnModel, eliminate, order
from symcheck.kernel.errors import OutOfRange, Unsupported
from symcheck.kernel.model import Model
from symcheck.kernel.monomials import (
    Pending,
    TableProduct,
    Value,
    merged,
    multiply,
    on_new_track,
    raised,
    retimed,
    time_of_slot,
)
from symcheck.kernel.tables import Axis, Table
from symcheck.kernel.times import Time


def _own_runs(monomial: TableProduct, track: str) -> list[Time]:
    runs = monomial.pending.runs if monomial.pending else ()
    return [run.low for run in runs if any(slot.name == track for slot in run.table.slots)]


def _joint(value: Value, chain: ProcessOnModel, model: Model) -> Value:
    """Return the unconditional mean. Products at times that an index decides are left pending."""
    fixed, later = [], []
    for monomial in value:
        moving = any(slot.name == chain.track and not isinstance(slot.time, int) for slot in monomial.slots())
        if not moving and not _own_runs(monomial, chain.track):
            fixed.append(monomial)
            continue
        if not chain.steady:
            raise Unsupported("an infinite sum needs a Markov process that is the same at every time")
        start = ("state", chain.origin)
        weights = [] if start in chain.weighted else [chain.weight(model.axis(chain.track, *start), {})]
        pending = monomial.pending or Pending()
        pending = pending._replace(chains=(*pending.chains, chain._replace(weighted=chain.weighted | {start})))
        later.append(on_new_track(TableProduct(merged([*monomial.tables, *weights]), pending), chain.track))
    return eliminate(fixed, chain) + later


def _starts_by(monomial: TableProduct, track: str, start: Time) -> bool:
    """Whether a product surely involves none of the track's slots before `start`."""
    sums = monomial.pending.sums if monomial.pending else ()
    for time in [time_of_slot(slot) for slot in monomial.slots() if slot.name == track] + _own_runs(monomial, track):
        for index, low, _ in sums:
            if dict(times.parts(time)).get(index, 0) > 0:
                time = times.substitute(time, {index: low})
        lead = times.plus(time, start, -1)
        # An index that is still free belongs to an enclosing sum, and is never negative.
        summed = {index for index, _, _ in sums}
        if times.constant(lead) < 0 or any(multiple < 0 or index in summed for index, multiple in times.parts(lead)):
            return False
    return True


def _assigned_slots(given: TableProduct, track: str) -> list[Axis]:
    """Return the track's slots that are given a value which does not depend on the track."""
    assignments = [table.assignment for table in given.tables if table.assignment]
    return [
        slot for slot, value in assignments if slot.name == track and all(other.name != track for other in value.slots)
    ]


def _restart(body: Value, given: TableProduct, chain: ProcessOnModel) -> tuple[Time, list[Table]] | None:
    """Find a given state that screens the body off from the past. Return its time and the conditions from there on."""
    starts = [time_of_slot(slot) for slot in _assigned_slots(given, chain.track) if slot.sort == "state"]
    for start in sorted(starts, key=times.constant, reverse=True):
        later = [table for table in given.tables if _starts_by(TableProduct((table,)), chain.track, start)]
        past = [
            slot for table in given.tables if table not in later for slot in table.slots if slot.name == chain.track
        ]
        if past and not all(isinstance(slot.time, int) and isinstance(start, int) for slot in past):
            continue
        if any(times.constant(time_of_slot(slot)) < chain.origin for slot in past):
            continue
        screened = all(order(slot) <= 3 * times.constant(start) + 1 for slot in past)
        if screened and all(_starts_by(monomial, chain.track, start) for monomial in body):
            return start, later
    return None


def _shifted(monomial: TableProduct, track: str, start: Time) -> TableProduct:
    def earlier(slot: Axis) -> Axis:
        return slot.at(times.plus(time_of_slot(slot), start, -1)) if slot.name == track else slot

    tables, pending = retimed(monomial, lambda time: time, earlier)
    if pending:
        runs = [
            run._replace(low=times.plus(run.low, start, -1), end=times.plus(run.end, start, -1))
            if any(slot.name == track for slot in run.table.slots)
            else run
            for run in pending.runs
        ]
        pending = pending._replace(runs=tuple(runs))
    return TableProduct(tables, pending)


def expectation(body: Value, given: Value | None, chain: ProcessOnModel, markov: bool, model: Model) -> Value:
    if given is None:
        return _joint(body, chain, model)
    can_restart = markov and model.positive and len(given) == 1 and not given[0].pending
    if can_restart and (restart := _restart(body, given[0], chain)):
        start, conditions = restart
        if isinstance(start, int) and start < chain.origin:
            raise OutOfRange("it refers to a time before the start")
        given = [TableProduct(tuple(conditions))]
        if not isinstance(start, int):
            if not chain.steady:
                raise Unsupported("an infinite sum needs a Markov process that is the same at every time")
            body, given = ([_shifted(monomial, chain.track, start) for monomial in value] for value in (body, given))
            start = 0
        first = frozenset((slot.sort, start) for slot in _assigned_slots(given[0], chain.track) if slot.time == start)
        chain = chain._replace(origin=start, weighted=first - {("outcome", start)})
    return multiply(_joint(multiply(body, given), chain, model), raised(_joint(given, chain, model), -1))
