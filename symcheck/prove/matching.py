"""Find one monomial as a factor of another."""

from collections.abc import Container, Iterator, Set
from typing import Any

from symcheck.kernel.budget import spend
from symcheck.prove.algebra import Argument, Atom, Exponent, Index, Monomial, mentions
from symcheck.prove.integers import Form

Values = dict[Any, Argument]


def _unified(pattern: Argument, target: Argument, unknowns: Container[Any], values: Values) -> Values | None:
    if isinstance(pattern, Atom):
        found: Values | None = values if isinstance(target, Atom) and pattern.head is target.head else None
        for own, other in zip(pattern.args, target.args if isinstance(target, Atom) else (), strict=False):
            found = None if found is None else _unified(own, other, unknowns, found)
        return found
    if isinstance(pattern, Index):
        if pattern in unknowns and pattern not in values:
            return values | {pattern: target}
        return values if values.get(pattern, pattern) == target else None
    assert isinstance(target, Form)
    open_ones = [(name, multiple) for name, multiple in pattern.parts if name in unknowns and name not in values]
    if len(open_ones) == 1 and open_ones[0][1] == 1:
        value = target.minus(pattern.substituted(values | {open_ones[0][0]: Form(0)}))
        return values | {open_ones[0][0]: value} if value.is_sure else None
    return values if not open_ones and pattern.substituted(values) == target else None


def factorings(pattern: Monomial, unknowns: Set[Any], target: Monomial) -> Iterator[tuple[Values, Monomial]]:
    """Yield values for the unknowns, and the monomial that gives the target when it is multiplied by the pattern."""
    if pattern.counters or pattern.limits:
        return
    factors, variables = list(pattern.atoms.items()), unknowns | pattern.indices

    def extend(place: int, values: Values, rest: dict[Atom, Exponent]) -> Iterator[tuple[Values, dict[Atom, Exponent]]]:
        if place == len(factors):
            yield values, {x: exponent for x, exponent in rest.items() if exponent}
            return
        factor, exponent = factors[place]
        for other, available in rest.items():
            if other.head is factor.head and available * exponent >= exponent * exponent:
                spend(2)
                if (found := _unified(factor, other, variables, values)) is not None:
                    yield from extend(place + 1, found, rest | {other: available - exponent})

    for values, rest in extend(0, {}, target.atoms):
        # What the pattern sums over, the target must sum over too, and have nowhere else.
        own = {values[index] for index in pattern.indices}
        others = [*rest, *(value for name, value in values.items() if name not in pattern.indices)]
        others += [x for factor in pattern.atoms for x in target.indices - variables if mentions(factor, x)]
        is_private = len(own) == len(pattern.indices) and own <= target.indices
        if is_private and not any(mentions(arg, index) for index in target.indices & own for arg in others):
            coefficient = target.coefficient / pattern.coefficient
            yield values, target._replace(coefficient=coefficient, atoms=rest, indices=target.indices - own)
