"""The table of bounds. Each is a polynomial that is at least 0, for all values of its unknowns."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any, NamedTuple

from symcheck.core import build
from symcheck.core import terms as t
from symcheck.core.terms import ACTION, STATE
from symcheck.kernel.analysis import Analysis
from symcheck.prove import algebra as a
from symcheck.prove import values
from symcheck.prove.algebra import Atom, Index, Polynomial
from symcheck.prove.environment import Place, Translation
from symcheck.prove.facts import Fact
from symcheck.prove.functions import Functions
from symcheck.prove.integers import Form, variable
from symcheck.prove.rules import tidy
from symcheck.prove.vanishing import best_element
from symcheck.prove.wholes import sign_of
from symcheck.theories import signatures

MOST_LOGARITHMS = 6


class Bound(NamedTuple):
    fact: Fact
    value: Polynomial
    unknowns: frozenset[Any]
    # |x| - x stays at least 0 when x is multiplied by anything, and |x| by the size of that.
    size: Polynomial = ()


def _for_all(fact: Fact, value: Polynomial, size: Polynomial = ()) -> Bound:
    parts = [(monomial, x) for monomial in value for x in (*a.parts_of(monomial.atoms), *monomial.limits)]
    indices = (x for monomial, x in parts if isinstance(x, Index) and x not in monomial.indices)
    counters = (
        name for monomial, x in parts if isinstance(x, Form) for name, _ in x.parts if name not in monomial.counters
    )
    return Bound(fact, value, frozenset([*indices, *counters]) - {a.TICK}, size)


def _general(extreme: Atom) -> Atom:
    """Give the whole under a function new variables, but for its holes."""
    (whole,) = extreme.args
    assert isinstance(whole, Atom)
    args = (
        x
        if isinstance(x, Atom) and x.head.kind.startswith("hole")
        else variable(a.new_counter())
        if isinstance(x, Form)
        else a.new_index(a.sort_of(x))
        for x in whole.args
    )
    return Atom(extreme.head, (Atom(whole.head, tuple(args)),))


def _below(extreme: Atom) -> Iterator[Polynomial]:
    """Yield what a maximum or a size is at least, and in turn what that is at least."""
    (whole,) = extreme.args
    assert isinstance(whole, Atom)
    sorts = [x.head.sort for x in whole.args if isinstance(x, Atom) and x.head.kind == "hole 0"]
    yield (value := a.expansion(whole, *map(a.new_index, sorts)))
    if extreme.head is a.ABS:
        yield a.scaled(value, -1)
    elif len(value) == 1 and value[0]._replace(atoms={}) == a.ONE[0] and list(value[0].atoms.values()) == [1]:
        yield from (x for inner in value[0].atoms if inner.head in (a.ABS, a.MAX) for x in _below(inner))


def of_functions(functions: Functions) -> Iterator[Bound]:
    for extreme in map(_general, list(functions.extremes.values())):
        top = a.of_atom(extreme)
        if extreme.head is a.EXP:
            yield _for_all(Fact.JENSEN, a.minus(top, a.ONE + next(_below(extreme))))
            continue
        if extreme.head.kind == "argmax":
            (whole,) = extreme.args
            assert isinstance(whole, Atom)
            yield _for_all(Fact.MAXIMUM, a.minus(a.expansion(whole, best_element(whole)), next(_below(extreme))))
            continue
        is_size = a.sign_of(extreme)
        for value in _below(extreme):
            yield _for_all(
                Fact.TRIANGLE if extreme.head is a.ABS else Fact.MAXIMUM, a.minus(top, value), top if is_size else ()
            )
    yield from (_for_all(Fact.SIGNS, a.times(base, base)) for base in functions.squares)
    positive = [x for x in functions.logarithms if sign_of(x)][:MOST_LOGARITHMS]
    for x, y in permutations([a.ONE, *positive], 2):
        # log z ≤ z - 1, for each quotient and product of what has a logarithm.
        inverse = functions.power(y, -1)
        for z in (a.times(x, inverse), a.times(functions.power(x, -1), inverse)):
            yield _for_all(Fact.JENSEN, a.minus(z, a.ONE + functions.log(z)))


def of_values(shared: Translation) -> Iterator[Bound]:
    named = [(x, place) for x, place in shared.values.values() if x.name == signatures.VALUE.name]
    for term, place in named:
        inner, _ = place._replace(is_reached=False).with_indices(STATE, ACTION)
        policy, *world = term.operands
        value, gains = (signature(*term.operands) for signature in (signatures.VALUE, signatures.ACTION_VALUE))
        gap = inner.value(build.subtract(value, build.total(ACTION, policy, gains)))
        yield from (_for_all(Fact.BELLMAN, a.scaled(gap, sign)) for sign in (1, -1))
        optimal = signatures.OPTIMAL_VALUE(*world)
        if any(values.is_optimal(other) and other.operands[1:] == term.operands[1:] for other, _ in named):
            law = inner.value(policy)
            if values.is_optimal(term):
                yield _for_all(Fact.OPTIMALITY, inner.value(build.subtract(value, gains)))
            elif sign_of(law) and place.shared.functions.is_stochastic(law, inner.variable(ACTION)):
                yield _for_all(Fact.OPTIMUM, inner.value(build.subtract(optimal, value)))


def of_hypotheses(analysis: Analysis, place: Place) -> Iterator[Bound]:
    sizes = [x for x in analysis.claim.assumptions if isinstance(x.left, t.Fn) and x.left.parameters]
    for test in dict.fromkeys([*analysis.conditions, *sizes, *analysis.instances]):
        is_general = test not in analysis.instances
        inner = place._replace(is_reached=False)
        if is_general:
            inner = inner.with_indices(*(x for x in test.free if t.is_finite(x.sort)))[0]
            inner = inner.binding(test.scalars, [variable(a.new_counter()) for _ in test.scalars])
        if test.relation == "!=" or not all(x.result in ("real", "int") for x in test.children):
            continue
        gaps = place.shared.gaps
        gap = tidy(inner.value(build.subtract(test.left, test.right)))
        # Nothing is assumed at the integers where a hypothesis has no value.
        if place.shared.gaps == gaps:
            unknowns = frozenset(x.parts[0][0] if isinstance(x, Form) else x for x in inner.values.values())
            signs = (1, -1) if test.relation == "=" else (1,) if test.relation[0] == ">" else (-1,)
            yield from (Bound(Fact.HYPOTHESIS, a.scaled(gap, sign), unknowns) for sign in signs)
