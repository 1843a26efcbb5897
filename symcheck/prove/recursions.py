"""Recursive definitions. One is unfolded until it meets another use of itself, and is otherwise any function."""

from typing import NamedTuple

from symcheck.core import build
from symcheck.core import terms as t
from symcheck.prove import algebra as a
from symcheck.prove import arguments, opaque
from symcheck.prove.algebra import Argument, Polynomial
from symcheck.prove.environment import Place, Translation
from symcheck.prove.facts import Fact, note, recorded
from symcheck.prove.integers import ANYWHERE, Form, outside, variable, variables_of
from symcheck.prove.wholes import hidden_in

DEEPEST = 8


class Closure(NamedTuple):
    term: t.Recursion | t.FixedPoint  # a recursion has its own indices as arguments
    depth: int
    is_trial: bool = False  # whether the body is read only to see where it ends


def _direction(term: t.Recursion) -> tuple[int, int]:
    """Return which index the recursion moves, and whether up or down."""
    for part in t.walk(term.body):
        if isinstance(part, t.Recall) and part.name is term.name:
            for position, pair in enumerate(zip(part.args, term.indices, strict=True)):
                if stride := build.gap(*pair):
                    return position, 1 if stride > 0 else -1
    return 0, 1


def plan(shared: Translation) -> bool:
    """Choose the uses to unfold: those that have another a few steps further on. Return whether there are any."""
    for key, uses in shared.recalled.items():
        for use in uses:
            ahead = [
                other.constant
                for other in uses
                if other.parts == use.parts and other.constant - use.constant <= DEEPEST
            ]
            shared.unfolded.setdefault(key, set()).update(Form(x, use.parts) for x in range(use.constant, max(ahead)))
    return any(shared.unfolded.values())


def at(closure: Closure, args: tuple[Argument, ...], place: Place) -> Polynomial:
    term, shared = closure.term, place.shared
    indices, own = (term.indices, term.args) if isinstance(term, t.Recursion) else ((), ())
    place = place.binding(indices, args)
    folded = opaque.unknown(term, place._replace(is_reached=False))
    if closure.is_trial or closure.depth > DEEPEST:
        return folded
    key = term
    index = Form(closure.depth)
    if isinstance(term, t.Recursion):
        position, sign = _direction(term)
        index = Form(0).plus(arguments.forms(args)[position], sign)
        # A counter has another name each time that its sum is read.
        free = variables_of(x for x in shared.free.values() if isinstance(x, Form))
        index = index.substituted({name: variable(a.TICK) for name, _ in index.parts if name not in free})
    shared.recalled.setdefault(key, set()).add(index)
    if index not in shared.unfolded.get(key, ()):
        with recorded():
            trial = place.binding([term.name], [closure._replace(is_trial=True)]).value(term.body)
        heads = {factor.head for monomial in folded for factor in monomial.atoms}
        going_on = [x for x in trial if any(head in heads for factor in x.atoms for head in hidden_in(factor))]
        if going_on and (index.parts or not own or any(x.limits for x in trial)):
            # Where the recursion has ended, its value is known.
            region = (
                ANYWHERE if any(x.counters for x in going_on) else frozenset.intersection(*(x.limits for x in going_on))
            )
            ends = (a.times(a.where(part), trial) for part in outside(region, ANYWHERE) if region)
            return sum(ends, a.times(a.where(region), folded))
    note(Fact.RECURSION)
    return place.binding([term.name], [closure._replace(depth=closure.depth + 1)]).value(term.body)
