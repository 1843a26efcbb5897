"""Dense tables over finite variables. A term is evaluated for all values of its finite variables at once."""

from array import array
from collections.abc import Callable, Iterable, Sequence
from functools import cache, lru_cache, reduce
from itertools import repeat
from math import prod
from operator import add, mul
from weakref import WeakValueDictionary

from flint import fmpq

from symcheck.kernel.budget import MAX_TABLE_ENTRIES, spend
from symcheck.kernel.errors import OverLimit
from symcheck.kernel.numbers import ONE, Batch, Number, check_size, has_sign, is_zero, value_of
from symcheck.kernel.times import Time

OPERATION_COST = 25
_axes: "WeakValueDictionary[object, Axis]" = WeakValueDictionary()


class Axis:
    """A finite variable or, with a time, a trajectory's variable; `name` is then its track. Axes are interned."""

    __slots__ = ("__weakref__", "name", "size", "sort", "time")
    name: str
    sort: str
    size: int
    time: Time | None

    def __new__(cls, name: str, sort: str, size: int, time: Time | None = None) -> "Axis":
        axis = _axes.get((name, sort, size, time))
        if axis is None:
            axis = _axes[name, sort, size, time] = super().__new__(cls)
            axis.name, axis.sort, axis.size, axis.time = name, sort, size, time
        return axis

    def at(self, time: Time) -> "Axis":
        return Axis(self.name, self.sort, self.size, time)


@lru_cache(maxsize=8192)
def _slots(axes: tuple[Axis, ...]) -> frozenset[Axis]:
    return frozenset([axis for axis in axes if axis.time is not None])


class Table:
    """Values in row-major order. They are numbers, or Python integers that name states and actions."""

    __slots__ = ("assignment", "axes", "data", "slots")

    def __init__(
        self, axes: tuple[Axis, ...], data: list[Number], assignment: "tuple[Axis, Table] | None" = None
    ) -> None:
        self.axes, self.data = axes, data
        self.slots = _slots(axes)
        # Set when this is the indicator that a slot has some value: summing over the slot is then a substitution.
        self.assignment = assignment

    def map(self, function: Callable[[Number], Number]) -> "Table":
        spend(OPERATION_COST + 3 * len(self.data))
        return Table(self.axes, [function(x) for x in self.data])

    def is_zero(self) -> bool:
        return all(map(is_zero, self.data))


def scalar(value: Number) -> Table:
    return Table((), [value])


@cache
def _counting(size: int) -> list[int]:
    return list(range(size))


@lru_cache(maxsize=4096)
def identity(axis: Axis) -> Table:
    return Table((axis,), _counting(axis.size))


def size_of(axes: Iterable[Axis]) -> int:
    size = prod([axis.size for axis in axes])
    if size > MAX_TABLE_ENTRIES:
        raise OverLimit(f"it needs a table of more than {MAX_TABLE_ENTRIES:,} entries")
    return size


def union(tables: Iterable[Table]) -> tuple[Axis, ...]:
    return tuple(dict.fromkeys([axis for table in tables for axis in table.axes]))


@lru_cache(maxsize=4096)
def _joined(first: tuple[Axis, ...], second: tuple[Axis, ...]) -> tuple[Axis, ...]:
    return tuple(dict.fromkeys(first + second))


@lru_cache(maxsize=1024)
def _offsets(source: tuple[Axis, ...], target: tuple[Axis, ...]) -> Sequence[int]:
    """For each entry of a table over `target`, where it lies in one over `source`; other source axes are at 0."""
    size_of(target)
    strides, stride = {}, 1
    for axis in reversed(source):
        strides[axis], stride = stride, stride * axis.size
    offsets = [0]
    for axis in target:
        steps = [strides.get(axis, 0) * i for i in range(axis.size)]
        offsets = [offset + step for offset in offsets for step in steps]
    return offsets if len(offsets) < 256 else array("I", offsets)


def spread(table: Table, axes: tuple[Axis, ...]) -> list[Number]:
    data = table.data
    return data if axes == table.axes else [data[i] for i in _offsets(table.axes, axes)]


def _charge(data: Sequence[Number]) -> None:
    last = data[-1]
    bits = last.height_bits() if type(last) is fmpq else check_size(value_of(last))
    if bits > 500:
        check_size(last)
    spend(OPERATION_COST + len(data) * (1 + bits // 60 + (bits // 500) ** 2))


def combine(function: Callable[[Number, Number], Number], left: Table, right: Table) -> Table:
    axes = left.axes if left.axes == right.axes or not right.axes else _joined(left.axes, right.axes)
    data = list(map(function, spread(left, axes), spread(right, axes) if right.axes else repeat(right.data[0])))
    _charge(data)
    return Table(axes, data)


def product(tables: Iterable[Table]) -> Table:
    ordered = sorted(tables, key=lambda table: len(table.data))
    return reduce(lambda left, right: combine(mul, left, right), ordered) if ordered else scalar(ONE)


def rows(table: Table, axis: Axis) -> tuple[tuple[Axis, ...], list[list[Number]]]:
    """Return the other axes and, for each of their values, the entries along `axis`."""
    others = tuple([other for other in table.axes if other != axis])
    data = spread(table, (*others, axis))
    return others, [data[i : i + axis.size] for i in range(0, len(data), axis.size)]


def fold(function: Callable[[Number, Number], Number], table: Table, axis: Axis) -> Table:
    others, lines = rows(table, axis)
    _charge(table.data)
    return Table(others, [reduce(function, line) for line in lines])


def contract(tables: Iterable[Table], axis: Axis) -> Table:
    return fold(add, product(tables), axis)


def entry(data: list[Number], place: Number) -> Number:
    return place.apply("entry", data, place) if isinstance(place, Batch) else data[int(place)]


def gather(table: Table, values: dict[Axis, Table]) -> Table:
    """Put the states or actions that `values` hold in the place of some axes."""
    if values.keys().isdisjoint(table.axes):
        return table
    indices = [values[axis] if axis in values else identity(axis) for axis in table.axes]
    axes = union(indices)
    spend(OPERATION_COST)
    if len(axes) == len(indices) and all(index.axes and index.data is _counting(len(index.data)) for index in indices):
        data = table.data
    else:
        offsets: list[Number] = [0] * size_of(axes)
        spend(len(offsets))
        for axis, index in zip(table.axes, indices, strict=True):
            offsets = [offset * axis.size + i for offset, i in zip(offsets, spread(index, axes), strict=True)]
        data = [table.data[x] if type(x) is int else entry(table.data, x) for x in offsets]
    assignment = None
    if table.assignment:
        slot = values.get(table.assignment[0]) or identity(table.assignment[0])
        value = gather(table.assignment[1], values)
        if slot.slots and slot.data is _counting(len(slot.data)) and slot.axes[0] not in value.axes:
            assignment = (slot.axes[0], value)
    return Table(axes, data, assignment)


def indicator(left: Table, right: Table) -> Table:
    return combine(lambda x, y: has_sign(x - y, (0,)), left, right)


def assigning(slot: Axis, value: Table) -> Table:
    table = indicator(identity(slot), value)
    return Table(table.axes, table.data, None if slot in value.axes else (slot, value))
