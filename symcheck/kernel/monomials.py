"""Values in factored form: a sum of products of small tables, so that trajectories are never enumerated."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial, reduce
from operator import add, mul
from typing import TYPE_CHECKING, NamedTuple

from flint import fmpq

from symcheck.kernel import times
from symcheck.kernel.budget import spend
from symcheck.kernel.errors import Unsupported
from symcheck.kernel.numbers import ZERO, Number, integer_power, is_one, level_of, rate_of, value_of
from symcheck.kernel.tables import OPERATION_COST, Axis, Table, combine, contract, gather, identity, product, scalar
from symcheck.kernel.times import Time

if TYPE_CHECKING:
    from symcheck.kernel.chains import ProcessOnModel


class Run(NamedTuple):
    """The product of a table over the times from `low` up to `end`, exclusive. Its slots are at times 0 and 1."""

    table: Table
    low: Time
    end: Time


class Pending(NamedTuple):
    """The part of a product that can't be computed until every index in it has been summed."""

    sums: tuple[tuple[int, Time, Time | None], ...] = ()  # (index, low, high), the innermost first
    limits: tuple[tuple[Time, Time], ...] = ()  # a factor 1 where x <= y, and 0 elsewhere
    powers: tuple[tuple[Number, Time], ...] = ()
    runs: tuple[Run, ...] = ()
    chains: "tuple[ProcessOnModel, ...]" = ()  # expectations still to take
    differentiate: int = 0  # the level of a derivative that is still to be taken


class TableProduct(NamedTuple):
    tables: tuple[Table, ...]
    pending: Pending | None = None

    def slots(self) -> set[Axis]:
        return set().union(*[table.slots for table in self.tables])


Value = list[TableProduct]
Products = dict[tuple[Table, Table], Table | None]


def of(table: Table) -> Value:
    return [TableProduct((table,))]


def constant(number: Number) -> Value:
    return of(scalar(number))


def merged(tables: Iterable[Table], products: Products | None = None) -> tuple[Table, ...]:
    """Multiply the tables that involve the same slots, and drop those that cancel. Assignments stay apart.

    With `products`, equal pairs give one and the same table, which lets later sums share their work.
    """
    groups: dict[object, Table] = {}
    products = {} if products is None else products
    for table in tables:
        key = object() if table.assignment else table.slots
        other = groups.pop(key, None)
        if other is None:
            groups[key] = table
            continue
        if (other, table) not in products:
            both = combine(mul, other, table)
            # A table over one slot may be a start distribution, whose sum has no other weight.
            products[other, table] = None if len(both.slots) > 1 and all(map(is_one, both.data)) else both
        if kept := products[other, table]:
            groups[key] = kept
    return tuple(groups.values())


def retimed(monomial: TableProduct, time: Callable[[Time], Time], slot: Callable[[Axis], Axis]) -> TableProduct:
    """Apply `time` to the bounds and exponents, and `slot` to the slots of the tables."""
    tables = tuple(gather(table, {axis: identity(slot(axis)) for axis in table.slots}) for table in monomial.tables)
    if (old := monomial.pending) is None:
        return TableProduct(tables)
    pending = old._replace(
        sums=tuple((index, time(low), None if high is None else time(high)) for index, low, high in old.sums),
        limits=tuple((time(x), time(y)) for x, y in old.limits),
        powers=tuple((base, time(exponent)) for base, exponent in old.powers),
        runs=tuple(Run(run.table, time(run.low), time(run.end)) for run in old.runs),
    )
    return TableProduct(tables, pending)


def substituted(monomial: TableProduct, values: dict[int, Time]) -> TableProduct:
    def time(old: Time) -> Time:
        return times.substitute(old, values)

    return retimed(monomial, time, lambda axis: axis.at(time(time_of_slot(axis))))


def time_of_slot(axis: Axis) -> Time:
    assert axis.time is not None
    return axis.time


def on_new_track(monomial: TableProduct, track: str) -> TableProduct:
    """Give a pending expectation a track that no other factor uses."""
    assert monomial.pending is not None
    new = f"·{times.fresh_index()}"

    def move(table: Table) -> Table:
        return gather(
            table,
            {axis: identity(Axis(new, axis.sort, axis.size, axis.time)) for axis in table.slots if axis.name == track},
        )

    pending = monomial.pending._replace(
        runs=tuple(run._replace(table=move(run.table)) for run in monomial.pending.runs),
        chains=tuple(chain._replace(track=new) if chain.track == track else chain for chain in monomial.pending.chains),
    )
    return TableProduct(tuple(map(move, monomial.tables)), pending)


def _renamed_apart(monomial: TableProduct) -> TableProduct:
    assert monomial.pending is not None
    new = {index: times.fresh_index() for index, _, _ in monomial.pending.sums}
    for chain in monomial.pending.chains:
        monomial = on_new_track(monomial, chain.track)
    tables, pending = substituted(monomial, {old: times.time_of(index) for old, index in new.items()})
    assert pending is not None
    return TableProduct(tables, pending._replace(sums=tuple((new[i], low, high) for i, low, high in pending.sums)))


def _times(left: TableProduct, right: TableProduct, products: Products) -> TableProduct:
    spend(OPERATION_COST)
    pending = left.pending or right.pending
    if left.pending and right.pending:
        right = _renamed_apart(right)
        x, y = left.pending, right.pending or Pending()
        if x.differentiate and y.differentiate:
            raise Unsupported("it multiplies two gradients under an infinite sum")
        joined = (x.sums + y.sums, x.limits + y.limits, x.powers + y.powers, x.runs + y.runs, x.chains + y.chains)
        pending = Pending(*joined, x.differentiate or y.differentiate)
    return TableProduct(merged(left.tables + right.tables, products), pending)


def multiply(left: Value, right: Value) -> Value:
    products: Products = {}
    result = [_times(x, y, products) for x in left for y in right]
    return collect(result) if len(left) > 1 and len(right) > 1 else result


def _within_one_move(slots: frozenset[Axis]) -> bool:
    """Whether the slots are among the state, action, outcome and next state of one move."""
    if len({(axis.name, times.parts(time_of_slot(axis))) for axis in slots}) > 1:
        return False
    starts = [times.constant(time_of_slot(axis)) for axis in slots]
    ends = [start + (axis.sort != "state") for start, axis in zip(starts, slots, strict=True)]
    return not slots or max(ends) - min(starts) <= 1


def collect(monomials: Iterable[TableProduct]) -> Value:
    """Add up the products that fit in one small table."""
    groups: list[tuple[frozenset[Axis], list[TableProduct]]] = []
    result: Value = []
    for monomial in monomials:
        slots = frozenset(monomial.slots())
        if monomial.pending or any(table.assignment for table in monomial.tables) or not _within_one_move(slots):
            result.append(monomial)
            continue
        spend(3 * len(groups))
        for place, (known, members) in enumerate(groups):
            if slots == known or _within_one_move(known | slots):
                groups[place] = (known | slots, members)
                members.append(monomial)
                break
        else:
            groups.append((slots, [monomial]))
    return result + [members[0] if len(members) == 1 else TableProduct((dense(members),)) for _, members in groups]


def dense(value: Value) -> Table:
    if len(value) == 1 and len(value[0].tables) == 1 and not value[0].pending:
        return value[0].tables[0]
    if any(monomial.pending for monomial in value):
        raise Unsupported("an infinite sum is used other than through sums and products")
    tables = [product(monomial.tables) for monomial in value]
    return reduce(lambda left, right: combine(add, left, right), tables) if tables else scalar(ZERO)


def sum_over(value: Value, axis: Axis) -> Value:
    result = []
    for tables, pending in value:
        inside = [table for table in tables if axis in table.axes]
        summed = contract(inside, axis) if inside else scalar(fmpq(axis.size))
        result.append(TableProduct(merged([*(table for table in tables if axis not in table.axes), summed]), pending))
    return collect(result) if len(result) > 1 else result


def gathered(value: Value, values: dict[Axis, Table]) -> Value:
    return [TableProduct(merged([gather(table, values) for table in tables]), pending) for tables, pending in value]


def mapped(monomial: TableProduct, function: Callable[[Number], Number]) -> TableProduct:
    """Apply a function to each factor. Along a trajectory most factors share their entries, and so the work."""
    done: dict[int, list[Number]] = {}
    for table in monomial.tables:
        if id(table.data) not in done:
            done[id(table.data)] = table.map(function).data
    return TableProduct(tuple(Table(table.axes, done[id(table.data)]) for table in monomial.tables))


def raised(value: Value, exponent: int) -> Value:
    if len(value) == 1 and not value[0].pending:
        return [mapped(value[0], lambda x: integer_power(x, exponent))]
    if exponent > 0 and (len(value) > 2 or any(monomial.pending for monomial in value)):
        return reduce(multiply, (value for _ in range(exponent)))
    return raised(of(dense(value)), exponent)


def derivative(monomial: TableProduct, level: int) -> Iterator[TableProduct]:
    """Apply the product rule. Where pending parts may vary too, that waits until they are computed."""
    tables, pending = monomial
    if pending and pending.differentiate:
        raise Unsupported("it takes a second derivative under an infinite sum")
    if pending and (pending.runs or pending.chains or any(level_of(base) == level for base, _ in pending.powers)):
        yield TableProduct(tables, pending._replace(differentiate=level))
        return
    varies = [level in map(level_of, table.data) for table in tables]
    value, rate = (partial(part, level=level) for part in (value_of, rate_of))
    values = [table.map(value) if varying else table for table, varying in zip(tables, varies, strict=True)]
    for place, table in enumerate(tables):
        if varies[place]:
            yield TableProduct((*values[:place], table.map(rate), *values[place + 1 :]), pending)
