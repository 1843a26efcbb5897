"""Decide that a polynomial is zero for all values of its integers.

Monomials that differ only in their integers share a skeleton. With an unknown x for each place of an integer in it, and
one for each free integer, a monomial is a power series: an instance with the integer n in that place is x^n. Over a
cone, the series is geometric, and so a rational function. If those add up to zero, then each instance of the skeleton
has the total weight zero. That covers telescoping, shifted indices, exchanged sums and geometric series at once.
"""

from collections.abc import Container, Iterator
from math import prod
from typing import NamedTuple

from symcheck.kernel.errors import Unsupported
from symcheck.kernel.numbers import ONE, Number, integer_power
from symcheck.prove import algebra as a
from symcheck.prove.algebra import Atom, Head, Monomial, Polynomial
from symcheck.prove.facts import Fact, note, recorded
from symcheck.prove.integers import ANYWHERE, Form, Limits, cones, equal, implies, limits_of, variables_of
from symcheck.prove.labelling import Key, skeleton
from symcheck.prove.rules import LONGEST_WRITTEN_WALK, tidy, written_out
from symcheck.prove.scalars import Scalars, is_scalar

LONGEST_WRITTEN_PRODUCT = 8
# The prover derives the Bellman equation from these, where an author would just use it.
BEHIND_BELLMAN = {Fact.DEFINITION_OF_VALUES, Fact.GEOMETRIC_SERIES, Fact.REORDERING, Fact.MOVES}
Places = list[tuple[Atom, Form]]


def _is_growth(factor: Atom, exponent: a.Exponent) -> bool:
    base = factor.args[0] if factor.head is a.POWER else None
    return isinstance(base, Atom) and is_scalar(base, exponent)


class Series(NamedTuple):
    monomial: Monomial
    orders: list[Places]  # its integers, in each order that fits the skeleton

    @property
    def growths(self) -> list[tuple[Head, Form]]:
        """The constants that are raised to its integers."""
        powers = ((x.args[0], x.args[1], n) for x, n in self.monomial.atoms.items() if _is_growth(x, n))
        return [
            (x.head, Form(0).plus(form, int(n)))
            for x, form, n in powers
            if isinstance(x, Atom) and isinstance(form, Form)
        ]

    def restricted(self, limits: Limits) -> "Series":
        return self._replace(monomial=self.monomial._replace(limits=self.monomial.limits | limits))


def _is_bounded(factor: Atom) -> bool:
    """Whether an atom has finitely many values, or those of a chain, as its integers grow."""
    if factor.head is a.CHAIN:
        return not any(isinstance(x, Form) and x.parts for x in a.parts_of(factor.args[:1]))
    is_element = factor.head.sort != "real"
    return is_element or all(
        _is_bounded(x) if isinstance(x, Atom) else not (isinstance(x, Form) and x.parts) for x in factor.args
    )


def _require_decay(series: Series, direction: int, values: dict[int, Form]) -> None:
    """Only a series that converges absolutely may be rearranged."""
    rates = [(head, n) for head, form in series.growths if (n := form.substituted(values).multiple(direction))]
    moving = (x for x, form in series.orders[0] if form.substituted(values).multiple(direction))
    is_damped = any(head.is_rate for head, _ in rates) and all(head.is_fraction and n > 0 for head, n in rates)
    if not is_damped or not all(map(_is_bounded, moving)):
        raise Unsupported("a series is not known to converge")


def _generating_function(series: Series, free: list[int], scalars: Scalars) -> Number:
    monomial, total = series.monomial, 0 * ONE
    shared = [(scalars.value(head), form) for head, form in series.growths]
    shared += [(scalars.unknown(("free", name)), Form(0, ((name, 1),))) for name in free]
    for values in cones([*free, *sorted(monomial.counters)], monomial.limits):
        directions = variables_of(values.values())
        for endless in set(directions) - set(variables_of(values[name] for name in free)):
            _require_decay(series, endless, values)
        for order in series.orders:
            powers = shared + [(scalars.unknown(place), form) for place, (_, form) in enumerate(order)]
            powers = [(base, form.substituted(values)) for base, form in powers]
            ratios = (
                prod((integer_power(x, form.multiple(name)) for x, form in powers), start=ONE) for name in directions
            )
            first = prod((integer_power(x, form.constant) for x, form in powers), start=ONE)
            total += prod((integer_power(1 - ratio, -1) for ratio in ratios), start=first)
    return total * scalars.coefficient(monomial) * (ONE / len(series.orders))


def _adds_up_to_zero(group: list[Series]) -> bool:
    forms = [form for x in group for form in (*x.monomial.limits, *(y for _, y in (*x.orders[0], *x.growths)))]
    free = [name for name in variables_of(forms) if not any(name in x.monomial.counters for x in group)]
    scalars = Scalars()
    if sum(_generating_function(series, free, scalars) for series in group):
        return False
    depths = [len(series.monomial.counters) for series in group]
    if max(depths, default=0) and not group[0].orders[0]:
        note(Fact.GEOMETRIC_SERIES if any(series.growths for series in group) else Fact.REORDERING)
    elif len(set(depths)) > 1:
        deepest = [series.monomial.counters for series in group if len(series.monomial.counters) == max(depths)]
        note(Fact.TELESCOPING if len(set(deepest)) < len(deepest) else Fact.SPLITTING)
    elif any(depths):
        note(Fact.REORDERING)
    return True


def _short_walks(group: list[Series]) -> tuple[list[Series], Polynomial]:
    """Write out the walks that are shorter than the longest one is at least. Return the rest, and what was written."""
    lengths = [
        (x.args[1], series.monomial.limits) for series in group for x in series.monomial.atoms if x.head.kind == "walk"
    ]
    longest = 1
    while longest <= LONGEST_WRITTEN_WALK and any(
        isinstance(x, Form) and implies(limits, x.shifted(-longest - 1)) for x, limits in lengths
    ):
        longest += 1
    tails, written = [], list[Monomial]()
    for series in group:
        for walk in [x for x, exponent in series.monomial.atoms.items() if x.head.kind == "walk" and exponent == 1]:
            (matrix, length, start, end), rest = walk.args, a.without(series.monomial, walk)
            assert isinstance(matrix, Atom) and isinstance(length, Form)
            for moves in range(longest):
                if here := a.times((rest,), a.where(equal(length, Form(moves)))):
                    written += a.times(here, written_out(matrix, moves, start, end))
            series = series.restricted(limits_of(length.shifted(-longest)))
        tails.append(series)
    return tails, tuple(written)


def _vanishes(polynomial: Polynomial) -> bool:
    groups: dict[tuple[int, Key], list[Series]] = {}
    while True:
        for monomial in polynomial:
            numbers = (x for x, exponent in monomial.atoms.items() if is_scalar(x, exponent) or _is_growth(x, exponent))
            key, orders = skeleton(a.without(monomial, *numbers))
            walks = sum(x.head.kind == "walk" for x in monomial.atoms)
            groups.setdefault((walks, key), []).append(Series(monomial, orders))
        if not groups:
            return True
        # Writing a walk out gives a skeleton with fewer of them.
        walks, key = max(groups, key=lambda key: key[0])
        group, polynomial = groups.pop((walks, key)), ()
        if not _adds_up_to_zero(group):
            tails, written = _short_walks(group)
            if not walks or not _adds_up_to_zero(tails):
                return False
            note(Fact.BELLMAN if any(x.growths for x in group) else Fact.MOVES)
            polynomial = tidy(written)


def _without_offsets(factor: Atom, exponent: a.Exponent) -> Polynomial | None:
    """A product up to n + 1 is that up to n, times one more factor."""
    if factor.head is not a.PREFIX:
        return None
    pattern, end = factor.args
    assert isinstance(pattern, Atom) and isinstance(end, Form)
    if pattern.head.is_indicator or abs(end.constant) > LONGEST_WRITTEN_PRODUCT or (end.parts and not end.constant):
        return None
    steps, sign = range(min(end.constant, 0), max(end.constant, 0)), 1 if end.constant > 0 else -1
    last = (a.of_atom(a.put(pattern, {a.TICK: Form(step, end.parts)}), sign * exponent) for step in steps)
    return a.times(a.of_atom(Atom(a.PREFIX, (pattern, Form(0, end.parts))), exponent * bool(end.parts)), *last)


def meaning(factor: Atom, exponent: a.Exponent = 1) -> Polynomial | None:
    """Return what a power of an atom abbreviates, if anything."""
    inner = factor.args[0] if factor.args else None
    if exponent < 1 or factor.head.is_scalar:
        return None
    if factor.head.kind == "whole":
        note(*factor.head.facts)
        return a.times(a.expansion(factor), a.of_atom(factor, exponent - 1))
    if not isinstance(inner, Atom) or factor.head not in (a.ABS, a.BELOW, a.MAX):
        return None
    if factor.head is a.BELOW:
        return a.minus(a.ONE, a.atom(a.ABOVE, inner))
    if factor.head is a.ABS:
        signed = a.times(a.minus(a.atom(a.ABOVE, inner), a.atom(a.BELOW, inner)), a.expansion(inner))
        return a.times(signed, a.of_atom(factor, exponent - 1))
    return a.times(a.expansion(inner, best_element(inner)), a.of_atom(factor, exponent - 1))


def best_element(whole: Atom) -> Atom:
    """Return the first element at which a whole with one hole is largest."""
    sort = next(x.head.sort for x in whole.args if isinstance(x, Atom) and x.head.kind == "hole 0")
    if whole.head.best is None:
        return Atom(a.of_sort("argmax", sort), (whole,))
    note(Fact.OPTIMALITY)
    best: Atom = a.put(whole.head.best, dict(zip(whole.head.variables, whole.args, strict=True)))
    return best


def _replaced(polynomial: Polynomial, unfolds: bool) -> Iterator[Monomial]:
    for monomial in polynomial:
        for factor, exponent in monomial.atoms.items():
            parts = _without_offsets(factor, exponent) or (meaning(factor, exponent) if unfolds else None)
            if parts is not None:
                yield from _replaced(a.times((a.without(monomial, factor),), parts), unfolds)
                break
        else:
            yield monomial


def shortened(polynomial: Polynomial) -> Polynomial:
    """Tidy it, with the last factors of each product over time written out."""
    return tidy(tuple(_replaced(polynomial, unfolds=False)))


def _cleared(polynomial: Polynomial, limits: Limits, nonzero: Container[Atom]) -> Polynomial:
    """Multiply by each denominator that no sum covers."""
    lowest: dict[Atom, a.Exponent] = {}
    for monomial in polynomial:
        for factor, exponent in monomial.atoms.items():
            if (
                factor.head.kind == "whole"
                and not factor.head.is_scalar
                and exponent < 0
                and a.is_outside(factor, monomial)
            ):
                lowest[factor] = min(exponent, lowest.get(factor, 0))
    return a.times(
        polynomial,
        *(a.of_atom(x, -n) for x, n in lowest.items() if x in nonzero or a.is_nonzero(x, polynomial, limits)),
    )


def is_zero(polynomial: Polynomial, limits: Limits = ANYWHERE, nonzero: Container[Atom] = ()) -> bool:
    """Whether it is shown to be zero within the limits: as it stands, or else with all abbreviations unfolded."""
    with recorded() as used:
        polynomial = shortened(a.times(polynomial, a.where(limits)))
        try:
            vanishes = _vanishes(polynomial)
            for _ in range(0 if vanishes else 3):
                unfolded = tuple(_replaced(_cleared(polynomial, limits, nonzero), unfolds=True))
                if unfolded == polynomial or (vanishes := _vanishes(polynomial := tidy(unfolded))):
                    break
        except Unsupported:
            vanishes = False
    if vanishes:
        note(*used - BEHIND_BELLMAN if {Fact.BELLMAN, Fact.DEFINITION_OF_VALUES} <= used else used)
    return vanishes
