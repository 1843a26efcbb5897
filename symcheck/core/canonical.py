"""Make terms that differ only in the names of bound variables, or in the order of sums and products, identical.

A binder's variable is named by its height: one more than the highest binder below it. So it has no name of its own,
and no binder can capture the variable of one around it.
"""

from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from typing import Any
from zlib import crc32

from symcheck.core import build
from symcheck.core import terms as t

# The new names of the variables and the tracks that are bound around a term.
Names = frozenset[tuple[t.Var | str, Any]]
BINDERS = (t.Over, t.Range, t.SlotSum, t.Expect, t.At, t.Recursion, t.FixedPoint, t.Listing, t.ByEntry, t.Limit)
REMEMBERED = 16_384


@lru_cache(REMEMBERED)
def _height(term: t.Term) -> int:
    return max(map(_height, term.children), default=0) + isinstance(term, BINDERS)


@lru_cache(REMEMBERED)
def _tracks(term: t.Term) -> frozenset[str]:
    own = [term.track] if isinstance(term, t.Slot | t.Process) else []
    return frozenset(own).union(*map(_tracks, term.children))


@lru_cache(REMEMBERED)
def _rank(term: t.Term) -> int:
    """Return a number to sort by. Unlike the hash of a text, it is the same in every process."""
    return hash((crc32(type(term).__name__.encode()), *map(_rank_of_part, term.parts)))


def _rank_of_part(part: object) -> int:
    if isinstance(part, tuple):
        return hash(tuple(map(_rank_of_part, part)))
    if isinstance(part, int | Fraction):
        return hash(part)
    return _rank(part) if isinstance(part, t.Term) else crc32(str(part).encode())


def _without(names: Names, variables: Iterable[t.Var | str]) -> Names:
    hidden = set(variables)
    return frozenset(pair for pair in names if pair[0] not in hidden)


def _binding(names: Names, binder: t.Term, *variables: t.Var | str) -> Names:
    """Name the variables of a binder."""
    label = f"{t.LOCAL}{_height(binder)}"
    new = [
        (old, label if isinstance(old, str) else t.Var(label + "'" * place, old.sort))
        for place, old in enumerate(variables)
    ]
    return _without(names, variables) | frozenset(new)


def _part(part: Any, names: Names) -> Any:
    if isinstance(part, tuple):
        return tuple(_part(item, names) for item in part)
    return _renamed(part, names) if isinstance(part, t.Term) else part


def _rebuilt(term: t.Term, names: Names) -> t.Term:
    return type(term)(*_part(term.parts, names))


def _around(inner: t.Term, names: Names, variables: Iterable[t.Var]) -> t.Term:
    """Rename from outside the variables that a term depends on without showing them."""
    new = dict(names)
    return build.at(inner, {var: new[var] for var in sorted(variables, key=_rank) if var in new})


def _renamed(term: t.Term, names: Names) -> t.Term:
    if not term.children:
        return dict(names).get(term, term) if isinstance(term, t.Var) else term
    used = frozenset(pair for pair in names if pair[0] in term.free or pair[0] in _tracks(term))
    return _canonical(term, used)


@lru_cache(REMEMBERED)
def _canonical(term: t.Term, names: Names) -> t.Term:
    match term:
        case t.Add() | t.Mul():
            combine = build.add if isinstance(term, t.Add) else build.mul
            flat = combine(*_part(term.children, names))
            return combine(*sorted(flat.children, key=_rank)) if type(flat) is type(term) else flat
        case t.Slot(track, sort, time):
            return t.Slot(dict(names).get(track, track), sort, _renamed(time, names))
        case t.Process(track):
            laws = _without(names, (t.TIME, *t.MOVE, t.OUTCOME))
            return t.Process(dict(names).get(track, track), *_part(term.parts[1:], laws))
        case t.Named(name, operands, args):
            return t.Named(name, _part(operands, _without(names, t.MOVE)), _part(args, names))
        case t.Over(_, var) | t.Limit(var):
            return _rebuilt(term, _binding(names, term, var))
        case t.Range(operator, var, low, high, body):
            inner = _binding(names, term, var)
            return t.Range(operator, _part(var, inner), _part(low, names), _part(high, names), _part(body, inner))
        case t.Listing(var, low, high, body):
            inner = _binding(names, term, var)
            return t.Listing(_part(var, inner), _part(low, names), _part(high, names), _part(body, inner))
        case t.ByEntry(counter, element, body):
            inner = _binding(names, term, counter)
            return t.ByEntry(_part(counter, inner), _part(element, names), _part(body, inner))
        case t.Applied(name, args, inputs, spans):
            inner = _without(names, (axis for axes in spans for axis in axes))
            return t.Applied(name, _part(args, names), _part(inputs, inner), spans)
        case t.OfMatrix(_, rows, columns):
            return _rebuilt(term, _without(names, rows + columns))
        case t.SlotSum(track):
            inner = _binding(names, term, track)
            return t.SlotSum(dict(inner)[track], *_part(term.parts[1:], inner))
        case t.Expect(process):
            return _rebuilt(term, _binding(names, term, process.track))
        case t.At(body, variables, values):
            inner = _binding(_without(names, variables), term, *(var for var in variables if var.is_local))
            return t.At(_renamed(body, inner), _part(variables, inner), _part(values, names))
        case t.Solve(rows, columns):
            return _around(_rebuilt(term, _without(names, rows + columns)), names, rows)
        case t.Optimal():
            return _around(_rebuilt(term, _without(names, t.MOVE)), names, [t.STATE])
        case t.Recall(_, _, axes):
            return _around(_rebuilt(term, _without(names, axes)), names, axes)
        case t.FixedPoint(name):
            axes = tuple(var for var in term.free if t.is_finite(var.sort))
            return _around(_rebuilt(term, _binding(_without(names, axes), term, name)), names, axes)
        case t.Recursion(name, indices, body, args):
            axes = tuple(var for var in body.free if t.is_finite(var.sort))
            inner = _binding(_without(names, axes), term, name, *indices)
            return _around(
                t.Recursion(_part(name, inner), _part(indices, inner), _part(body, inner), _part(args, names)),
                names,
                axes,
            )
    return _rebuilt(term, names)


def canonical(term: t.Term) -> t.Term:
    return _renamed(term, frozenset())


def fingerprint(term: t.Term) -> int:
    """Return a number that tells a term from others, and is the same in every process."""
    return _rank(canonical(term))
