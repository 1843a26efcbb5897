"""Show that a polynomial is at least 0.

Each move replaces it by one that is no larger: it subtracts a known bound times something that is at least 0, or it
writes out an abbreviation. The moves only aim at terms of unknown or wrong sign, and the search ends when none is left.
"""

from collections.abc import Iterator
from heapq import heappop, heappush
from itertools import count
from typing import NamedTuple

from symcheck.kernel.budget import spend
from symcheck.kernel.numbers import ONE, Number, reciprocal
from symcheck.prove import algebra as a
from symcheck.prove.algebra import Atom, Monomial, Polynomial, Sign
from symcheck.prove.congruence import simpler_goals
from symcheck.prove.facts import Fact, note, recorded
from symcheck.prove.functions import Functions, decays
from symcheck.prove.integers import Form, Limits, implies
from symcheck.prove.known_bounds import Bound
from symcheck.prove.labelling import Key, key_of
from symcheck.prove.matching import factorings
from symcheck.prove.rules import tidy
from symcheck.prove.scalars import Scalars, is_scalar
from symcheck.prove.vanishing import meaning

FIRST_EXPANSIONS, MOST_EXPANSIONS = 3, 12  # before a goal is split, and in all
MOST_SPLITS = 6
Terms = dict[Key, tuple[Number, Monomial]]  # each monomial with its constants taken out
Move = list[tuple[Number, Polynomial]]  # what it adds


class Goal(NamedTuple):
    terms: Terms
    facts: frozenset[Fact]
    moves: int


def _is_nonnegative(monomial: Monomial) -> bool:
    return all(a.sign_of(*factor) for factor in monomial.atoms.items())


def _is_constant(factor: Atom, exponent: a.Exponent) -> bool:
    return is_scalar(factor, exponent) and factor.head.sign is Sign.POSITIVE


class Prover:
    def __init__(self, functions: Functions, known: list[Bound], context: Limits) -> None:
        self.functions, self.context, self.scalars = functions, context, Scalars()
        self.known = [(bound, list(self._added({}, [(ONE, bound.value)]).values())) for bound in known]
        self.signs: dict[int, tuple[Number, int | None]] = {}

    def _sign(self, x: Number) -> int | None:
        if id(x) not in self.signs:
            self.signs[id(x)] = x, self.scalars.sign(x)
        return self.signs[id(x)][1]

    def _geometric(self, monomial: Monomial) -> Monomial:
        """Sum over a counter that has no limit and only damps."""
        for counter in sorted(monomial.counters):
            own = [factor for factor in monomial.atoms if a.mentions(factor, counter)]
            if all(x.head is a.POWER and not a.mentions(x.args[0], counter) for x in own) and not any(
                x.multiple(counter) for x in monomial.limits
            ):
                steps = {
                    x.args[0]: monomial.atoms[x] * x.args[1].multiple(counter)
                    for x in own
                    if isinstance(x.args[0], Atom) and isinstance(x.args[1], Form)
                }
                if len(steps) == len(own) and decays(ratio := a.ONE[0]._replace(atoms=steps)):
                    note(Fact.GEOMETRIC_SERIES)
                    first = a.with_values(monomial._replace(counters=monomial.counters - {counter}), {counter: Form(0)})
                    (total,) = tidy(a.times((first,), self.functions.power(a.minus(a.ONE, (ratio,)), -1)))
                    return self._geometric(total)
        return monomial

    def _added(self, terms: Terms, move: Move) -> Terms:
        terms = dict(terms)
        for scale, polynomial in move:
            for monomial in map(self._geometric, tidy(polynomial)):
                limits = frozenset(x for x in monomial.limits if not implies(self.context, x))
                if not a.where(limits | self.context):
                    continue
                constants = [x for x, exponent in monomial.atoms.items() if _is_constant(x, exponent)]
                size = self.scalars.coefficient(a.only(monomial, *constants)._replace(coefficient=monomial.coefficient))
                rest = a.without(monomial, *constants)._replace(coefficient=a.ONE[0].coefficient, limits=limits)
                total = terms.pop(key := key_of(rest), (0, rest))[0] + scale * size
                terms |= {key: (total, rest)} if total else {}
        return terms

    def _open(self, terms: Terms) -> list[tuple[Number, Monomial]]:
        return [(x, monomial) for x, monomial in terms.values() if self._sign(x) != 1 or not _is_nonnegative(monomial)]

    def _size(self, monomial: Monomial) -> Polynomial:
        """Return the sum of the sizes of a monomial's summands."""
        unknown = [x for x, exponent in monomial.atoms.items() if not a.sign_of(x, exponent)]
        return a.times((a.without(monomial, *unknown),), self.functions.absolute((a.only(monomial, *unknown),)))

    def _by_bounds(self, size: Number, target: Monomial) -> Iterator[tuple[Fact, Move]]:
        for bound, patterns in self.known:
            for own, pattern in patterns:
                # A pattern with no atoms would fit every term.
                if (not pattern.atoms and target.atoms) or not all(
                    any(x.head is y.head for y in target.atoms) for x in pattern.atoms
                ):
                    continue
                if self._sign(own) is None or self._sign(scale := size * reciprocal(own)) != 1:
                    continue
                for values, rest in factorings(pattern, bound.unknowns, target):
                    values = {name: value for name, value in values.items() if name in bound.unknowns}
                    value, top = (a.substituted(x, values) for x in (bound.value, bound.size))
                    if _is_nonnegative(rest):
                        yield bound.fact, [(-scale, a.times((rest,), value))]
                    elif top and pattern.atoms.keys() != bound.size[0].atoms.keys():
                        yield (
                            Fact.TRIANGLE,
                            [(-scale, a.times((rest,), a.minus(value, top)) + a.times(self._size(rest), top))],
                        )

    def _rewritings(self, target: Monomial, sign: int | None) -> Iterator[Polynomial]:
        """Yield what a monomial equals, or is at most if it is subtracted."""
        for factor, exponent in target.atoms.items():
            rest = a.without(target, factor)
            if factor.head is a.ABOVE:
                yield a.times((rest,), a.minus(a.ONE, a.atom(a.BELOW, *factor.args)))
            elif factor.head.kind == "whole" or sign != 1 or exponent > 1:
                yield from (a.times((rest,), x) for x in [meaning(factor, exponent)] if x)
            base = (
                factor.args[0]
                if factor.head is a.POWER and isinstance(factor.args[1], Form) and factor.args[1].is_sure
                else factor
            )
            is_small = (
                isinstance(base, Atom)
                and exponent > 0
                and (base.head.is_fraction or (base.head.is_law and a.sign_of(base)))
            )
            if sign == -1 and is_small and _is_nonnegative(target) and not target.counters:
                yield (rest,)
        has_meaning = all(x.is_sure for x in a.parts_of(target.atoms) if isinstance(x, Form))
        if sign == -1 and target.limits and has_meaning and _is_nonnegative(target):
            yield (target._replace(limits=frozenset()),)

    def _moves(self, size: Number, target: Monomial) -> Iterator[tuple[Fact, Move]]:
        yield from self._by_bounds(size, target)
        for value in self._rewritings(target, self._sign(size)):
            yield Fact.SIGNS, [(size, a.minus(value, (target,)))]
        if (
            (sign := self._sign(size))
            and not _is_nonnegative(target)
            and any(x[0] is a.ABS for x in self.functions.extremes)
        ):
            yield Fact.TRIANGLE, [(size, a.minus(a.scaled(self._size(target), -sign), (target,)))]

    def _search(self, start: Terms, expansions: int) -> frozenset[Fact] | None:
        order, seen = count(), {frozenset((key, str(x)) for key, (x, _) in start.items())}
        waiting = [(0.0, next(order), Goal(start, frozenset(), 0))]
        if not self._open(start):
            return frozenset([Fact.SIGNS] * bool(start))
        for _ in range(expansions):
            if not waiting:
                break
            goal = heappop(waiting)[2]
            for size, target in self._open(goal.terms):
                with recorded() as used:
                    for fact, move in self._moves(size, target):
                        terms = self._added(goal.terms, move)
                        facts, left = goal.facts | used | {fact}, self._open(terms)
                        used.clear()
                        spend(5 * len(terms))
                        if not left:
                            return facts
                        if (mark := frozenset((key, str(x)) for key, (x, _) in terms.items())) not in seen:
                            seen.add(mark)
                            heappush(
                                waiting, (len(left) + goal.moves / 2, next(order), Goal(terms, facts, goal.moves + 1))
                            )
        return None

    def shows(self, polynomial: Polynomial, splits: int = MOST_SPLITS) -> bool:
        polynomial = tidy(polynomial)
        terms = self._added({}, [(ONE, polynomial)])
        subtracted = [monomial for size, monomial in self._open(terms) if self._sign(size) == -1]
        cases = simpler_goals(polynomial, subtracted) if splits else None
        facts = self._search(terms, FIRST_EXPANSIONS if cases else MOST_EXPANSIONS)
        if facts is None and cases:
            with recorded() as used:
                is_shown = all(self.shows(case, splits - 1) for case in cases)
            facts = frozenset(used) if is_shown else self._search(terms, MOST_EXPANSIONS)
        note(*facts or ())
        return facts is not None
