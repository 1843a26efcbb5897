"""The rules that simplify one monomial. Each is an equation that holds for every size, and returns None where it does
not apply.
"""

from collections.abc import Callable
from fractions import Fraction

from symcheck.kernel.errors import Unsupported
from symcheck.prove import algebra as a
from symcheck.prove.algebra import Argument, Atom, Index, Monomial, Polynomial, mentions
from symcheck.prove.facts import Fact, note
from symcheck.prove.integers import Form, is_empty
from symcheck.prove.labelling import Key, key_of
from symcheck.prove.matching import factorings

LONGEST_WRITTEN_WALK = 8


def _rank(arg: Argument) -> Key:
    return (1, arg.head.serial, *map(_rank, arg.args)) if isinstance(arg, Atom) else (2 + isinstance(arg, Form), *arg)


def _deltas(monomial: Monomial) -> Polynomial | None:
    """δ(x, y) f(y) = δ(x, y) f(x), and a sum over y then leaves f(x). An indicator is its own square."""
    for factor, exponent in monomial.atoms.items():
        if factor.head.is_indicator and exponent != 1:
            if exponent < 0:
                raise Unsupported("it divides by an indicator")
            return (monomial._replace(atoms=monomial.atoms | {factor: 1}),)
        if factor.head is not a.DELTA:
            continue
        x, y = sorted(factor.args, key=lambda arg: (arg in monomial.indices, _rank(arg)))
        rest = a.without(monomial, factor)
        if x == y or all(isinstance(arg, Atom) and arg.head.kind.startswith("element") for arg in (x, y)):
            return (rest,) * (x == y)
        if isinstance(y, Index) and not mentions(x, y):
            if y in monomial.indices:
                return (a.with_values(rest, {y: x})._replace(indices=monomial.indices - {y}),)
            rest = a.with_values(rest, {y: x})
        if factor.args != (x, y) or rest.atoms.keys() != monomial.atoms.keys() - {factor}:
            return a.times((rest,), a.atom(a.DELTA, x, y))
    return None


def _only_use(index: Argument, monomial: Monomial, *users: Atom) -> bool:
    """Whether a summed index stands once in each of some atoms, as an argument of its own, and nowhere else."""
    return (
        isinstance(index, Index)
        and index in monomial.indices
        and all(monomial.atoms[x] == 1 and sum(mentions(arg, index) for arg in x.args) == 1 for x in users)
        and not any(mentions(x, index) for x in monomial.atoms if x not in users)
    )


def _sums(monomial: Monomial) -> Polynomial | None:
    """A law sums to 1, and a constant to a multiple of itself. A sum over a set of known size is written out."""
    for factor in monomial.atoms:
        if factor.head.is_law and _only_use(factor.args[-1], monomial, factor):
            note(Fact.TOTAL_PROBABILITY)
            return (a.without(monomial, factor)._replace(indices=monomial.indices - {factor.args[-1]}),)
    for index in sorted(monomial.indices):
        rest = monomial._replace(indices=monomial.indices - {index})
        if index.sort.isdigit():
            elements = (Atom(a.of_sort(f"element {place}", index.sort)) for place in range(int(index.sort)))
            return tuple(a.with_values(rest, {index: element}) for element in elements)
        if not any(mentions(factor, index) for factor in monomial.atoms):
            return a.times((rest,), a.atom(a.of_sort("size", index.sort)))
    return None


def _powers(monomial: Monomial) -> Polynomial | None:
    """c^m c^n = c^(m + n), with the constant part of the exponent set apart."""
    powers = [factor for factor in monomial.atoms if factor.head is a.POWER]
    for factor in powers:
        base, exponent = factor.args
        kin = [other for other in powers if other.args[0] == base]
        assert isinstance(base, Atom) and isinstance(exponent, Form)
        is_tidy = len(kin) == monomial.atoms[factor] == 1 and exponent.parts and not exponent.constant
        if not is_tidy and all(monomial.atoms[other] % 1 == 0 for other in kin):
            total = Form(0)
            for other in kin:
                assert isinstance(other.args[1], Form)
                total = total.plus(other.args[1], int(monomial.atoms[other]))
            varying = a.atom(a.POWER, base, Form(0, total.parts)) if total.parts else a.ONE
            fixed = (
                a.constant(value_of(base) ** total.constant)
                if base.head.kind == "number"
                else a.of_atom(base, total.constant)
            )
            return a.times((a.without(monomial, *kin),), varying, fixed)
    return None


def value_of(number: Atom) -> Fraction:
    assert number.head.value is not None
    return number.head.value


def _beside(entry: Monomial, other: Index, end: Index, monomial: Monomial) -> tuple[Argument, Monomial] | None:
    """Find a matrix's entry whose `end` is a summed index. Return its other end, and the monomial without it."""
    constants = {x: exponent for x, exponent in entry.atoms.items() if x.head.is_scalar}
    for values, rest in factorings(a.without(entry, *constants), {other}, monomial):
        if other in values and not any(mentions(arg, end) for arg in (*rest.atoms, values[other])):
            (rest,) = a.times((rest,), *(a.of_atom(x, -exponent) for x, exponent in constants.items()))
            return values[other], rest
    return None


def _entries(matrix: Atom, end: Index, is_column: bool) -> tuple[Index, list[Monomial]]:
    """Return an index for the other end, and the terms of the matrix between the two, the longest first."""
    other = a.new_index(end.sort)
    terms = a.expansion(matrix, *((other, end) if is_column else (end, other)))
    return other, sorted(terms, key=lambda term: -len(term.atoms))


def _after_a_move(matrix: Atom, end: Index, is_column: bool, monomial: Monomial) -> tuple[Argument, Monomial] | None:
    if len(matrix.head.inner) == 1:
        other, (entry,) = _entries(matrix, end, is_column)
        if found := _beside(entry, other, end, monomial):
            return found[0], found[1]._replace(indices=found[1].indices - {end})
    return None


def _walks(monomial: Monomial) -> Polynomial | None:
    """M^m M^n = M^(m + n), also where M is written out. A short walk of known length is written out."""
    walks = [factor for factor, exponent in monomial.atoms.items() if factor.head.kind == "walk" and exponent == 1]
    for walk in walks:
        (matrix, length, start, end), rest = walk.args, a.without(monomial, walk)
        assert isinstance(matrix, Atom) and isinstance(length, Form)
        if not length.parts and 0 <= length.constant <= LONGEST_WRITTEN_WALK:
            return a.times((rest,), written_out(matrix, length.constant, start, end))
        for other in walks:
            if other is not walk and other.args[::2] == (matrix, end) and _only_use(end, monomial, walk, other):
                assert isinstance(other.args[1], Form)
                rest = a.without(rest, other)._replace(indices=monomial.indices - {end})
                return a.times((rest,), a.atom(walk.head, matrix, length.plus(other.args[1]), start, other.args[3]))
        for place, index in enumerate((start, end)):
            is_own = (
                isinstance(index, Index)
                and index in monomial.indices
                and sum(mentions(x, index) for x in walk.args) == 1
            )
            if isinstance(index, Index) and is_own and (found := _after_a_move(matrix, index, not place, rest)):
                note(Fact.MOVES)
                ends = (start, found[0]) if place else (found[0], end)
                return a.times((found[1],), a.atom(walk.head, matrix, length.shifted(1), *ends))
    return None


def written_out(matrix: Atom, moves: int, start: Argument, end: Argument) -> Polynomial:
    if not moves:
        return a.atom(a.DELTA, start, end)
    between = [a.new_index(a.sort_of(start)) for _ in range(moves - 1)]
    ends = zip([start, *between], [*between, end], strict=True)
    return a.summed(a.times(*(a.expansion(matrix, *pair) for pair in ends)), *between)


def _solutions(monomial: Monomial) -> Polynomial | None:
    """d M = d for a stationary law, M⁻¹ M = I = M M⁻¹ for a matrix, and x⁻¹ x = 1 for a sum that is kept whole."""
    for factor, exponent in monomial.atoms.items():
        rest = a.without(monomial, factor)
        if factor.head.kind == "whole" and exponent <= -1 and len(factor.head.inner) == 1:
            for _, others in factorings(a.expansion(factor)[0], set(), rest):
                return a.times((others,), a.of_atom(factor, exponent + 1))
        if factor.head not in (a.STATIONARY, a.INVERSE) or exponent != 1 or not factor.args[0].head.inner:  # type: ignore[union-attr]
            continue
        matrix, *ends = factor.args
        assert isinstance(matrix, Atom)
        for place, end in enumerate(ends):
            if (
                not isinstance(end, Index)
                or end not in monomial.indices
                or sum(mentions(x, end) for x in factor.args) > 1
            ):
                continue
            if factor.head is a.INVERSE:
                other, (longest, *shorter) = _entries(matrix, end, is_column=not place)
                if found := _beside(longest, other, end, rest):
                    note(Fact.INVERSE)
                    unit = a.times(
                        (found[1]._replace(indices=found[1].indices - {end}),),
                        a.atom(a.DELTA, ends[1 - place], found[0]),
                    )
                    return a.minus(
                        unit, a.times((found[1],), a.of_atom(factor), a.substituted(tuple(shorter), {other: found[0]}))
                    )
                continue
            found = _after_a_move(matrix, end, False, rest)
            for walk in (x for x in rest.atoms if x.head is a.CHAIN and x.args[::2] == (matrix, end)):
                if _only_use(end, monomial, factor, walk):
                    found = walk.args[3], a.without(rest, walk)._replace(indices=rest.indices - {end})
            if found:
                note(Fact.STATIONARITY)
                return a.times((found[1],), a.atom(a.STATIONARY, matrix, found[0]))
    return None


RULES: tuple[Callable[[Monomial], Polynomial | None], ...] = (_deltas, _sums, _powers, _walks, _solutions)


def tidy(polynomial: Polynomial) -> Polynomial:
    """Apply the rules as long as any does, and add up the monomials that are alike."""
    collected: dict[Key, Monomial] = {}
    waiting = list(reversed(polynomial))
    while waiting:
        if is_empty((monomial := waiting.pop()).limits):
            continue
        for rule in RULES:
            if (simpler := rule(monomial)) is not None:
                waiting += reversed(simpler)
                break
        else:
            known = collected.get(key := key_of(monomial))
            collected[key] = known._replace(coefficient=known.coefficient + monomial.coefficient) if known else monomial
    return tuple(monomial for monomial in collected.values() if monomial.coefficient)
