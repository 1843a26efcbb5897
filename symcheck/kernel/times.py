"""Times that depend on the index of a series that has not been summed yet."""

from itertools import count
from typing import NamedTuple

_indices = count()


class Affine(NamedTuple):
    """A constant plus multiples of indices. It has at least one index: a plain time is an `int`."""

    parts: tuple[tuple[int, int], ...]
    constant: int


Time = int | Affine


def fresh_index() -> int:
    return next(_indices)


def time_of(index: int) -> Affine:
    return Affine(((index, 1),), 0)


def parts(time: Time) -> tuple[tuple[int, int], ...]:
    return () if isinstance(time, int) else time.parts


def constant(time: Time) -> int:
    return time if isinstance(time, int) else time.constant


def plus(left: Time, right: Time, times: int = 1) -> Time:
    """Return left + times * right."""
    offset = constant(left) + times * constant(right)
    if isinstance(right, int):
        return offset if isinstance(left, int) else Affine(left.parts, offset)
    merged = dict(parts(left))
    for index, multiple in right.parts:
        merged[index] = merged.get(index, 0) + times * multiple
    remaining = tuple(sorted(item for item in merged.items() if item[1]))
    return Affine(remaining, offset) if remaining else offset


def substitute(time: Time, values: dict[int, Time]) -> Time:
    if isinstance(time, int):
        return time
    result: Time = time.constant
    for index, multiple in time.parts:
        result = plus(result, values[index] if index in values else time_of(index), multiple)
    return result
