"""Expectations over trajectories: sum out a track's slots from the last to the first."""

from collections.abc import Callable
from operator import add
from typing import NamedTuple

from symcheck.kernel.errors import OutOfRange
from symcheck.kernel.monomials import TableProduct, Value, collect, merged
from symcheck.kernel.tables import Axis, Table, combine, contract, gather, product

Assignments = dict[Axis, Table]


class ProcessOnModel(NamedTuple):
    """A process on one model."""

    track: str
    origin: int
    # The probability of a slot given the earlier ones, whose values may be assigned.
    weight: Callable[[Axis, Assignments], Table]
    # The (sort, time) of slots that are summed without a weight, because the product already holds one.
    weighted: frozenset[tuple[str, int]] = frozenset()
    steady: bool = True  # Markov, and the same at every time


def order(slot: Axis) -> int:
    """Rank slots as they are drawn: state, action, next state, and then the reward's outcome."""
    assert isinstance(slot.time, int)
    return 3 * slot.time + {"action": 2, "outcome": 4}.get(slot.sort, 0)


def _sum_out(
    monomial: TableProduct, slot: Axis, chain: ProcessOnModel, weights: dict[Axis, Table]
) -> tuple[tuple[Table, ...], list[Table]]:
    """Return the tables that the sum leaves alone, and those that it makes."""
    outside = tuple(table for table in monomial.tables if slot not in table.slots)
    inside = [table for table in monomial.tables if slot in table.slots]
    if (slot.sort, slot.time) not in chain.weighted:
        assignments = {} if chain.steady else dict(table.assignment for table in outside if table.assignment)
        if assignments or slot not in weights:
            weights[slot] = chain.weight(slot, assignments)
        inside.append(weights[slot] if not assignments else weights.pop(slot))
    setter = next((table for table in inside if table.assignment and table.assignment[0] == slot), None)
    if setter is None or setter.assignment is None:
        return outside, [contract(inside, slot)]
    return outside, [gather(table, {slot: setter.assignment[1]}) for table in inside if table is not setter]


def eliminate(value: Value, chain: ProcessOnModel, after: int | None = None) -> Value:
    """Take the expectation over the chain's slots, or only over those that follow the state at time `after`."""
    weights: dict[Axis, Table] = {}
    while slots := {slot for monomial in value for slot in monomial.slots() if slot.name == chain.track}:
        slot = max(slots, key=order)
        assert isinstance(slot.time, int)
        if after is not None and order(slot) <= 3 * after:
            break
        if slot.time < chain.origin:
            raise OutOfRange("it refers to a time before the start")
        result: Value = []
        # Products that agree on all earlier factors are added here, so they share the rest of the work.
        shared: dict[object, tuple[TableProduct, Table]] = {}
        for monomial in value:
            if not any(slot in table.slots for table in monomial.tables):
                result.append(monomial)
                continue
            outside, made = _sum_out(monomial, slot, chain, weights)
            if len(made) != 1 or made[0].assignment or len(value) == 1:
                result.append(TableProduct(merged([*outside, *made]), monomial.pending))
                continue
            earlier = tuple(table for table in outside if table.axes)
            message = product([*(table for table in outside if not table.axes), *made])
            key = (frozenset(earlier), id(monomial.pending), message.slots)
            if key in shared:
                message = combine(add, shared[key][1], message)
            shared[key] = (TableProduct(earlier, monomial.pending), message)
        value = result + [
            TableProduct(merged([*rest.tables, message]), rest.pending) for rest, message in shared.values()
        ]
    return collect(value)
