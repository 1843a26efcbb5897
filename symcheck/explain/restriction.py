"""A model with some of its states, actions or other elements taken out."""

from dataclasses import replace

from symcheck.core.terms import MATRIX_DOMAINS
from symcheck.kernel.model import Key, Shape
from symcheck.kernel.numbers import Number
from symcheck.kernel.points import Point
from symcheck.search.sampling import vertex


def _resized(shape: Shape, sort: str, size: int) -> Shape:
    if sort in ("state", "action", "outcome"):
        return shape._replace(**{f"{sort}s": size})  # type: ignore[arg-type]
    return shape._replace(sets=tuple((dict(shape.sets) | {sort: size}).items()))


def _value(key: Key, value: Number, sort: str, kept: list[int]) -> Number:
    family = key.family
    if family.domain == "choice":
        return value if family.choice_sort != sort else kept.index(value) if value in kept else 0
    if family.sorts[-1:] != (sort,):
        return value
    if family.domain in MATRIX_DOMAINS:
        return tuple(tuple(value[i][j] for j in kept) for i in kept)
    if family.domain != "distribution":
        return value
    total = sum(value[place] for place in kept)
    return tuple(value[place] / total for place in kept) if total else vertex(len(kept), 0)


def restricted(point: Point, sort: str, keeps_last: bool, size: int) -> Point:
    """Keep evenly spaced elements, so that each kind of element keeps its share."""
    kept = [(place + keeps_last) * point.shape.size(sort) // size - keeps_last for place in range(size)]
    values = {}
    for key, value in point.values.items():
        own = [x for x, other in zip(key.args, key.family.sorts, strict=False) if other == sort]
        if all(x in kept for x in own):
            args = (kept.index(x) if other == sort else x for x, other in zip(key.args, key.family.sorts, strict=False))
            values[Key(key.family, tuple(args))] = _value(key, value, sort, kept)
    path = {slot: x if slot[0] != sort else kept.index(x) if x in kept else 0 for slot, x in point.path.items()}
    return replace(point, shape=_resized(point.shape, sort, size), values=values, path=path)
