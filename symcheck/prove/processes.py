"""Expectations over a process, given any event."""

from collections.abc import Callable
from contextlib import suppress

from symcheck.core import build
from symcheck.core import terms as t
from symcheck.core.terms import ACTION, NEXT, OUTCOME, STATE, TIME
from symcheck.kernel.errors import Unsupported
from symcheck.prove import algebra as a
from symcheck.prove import opaque
from symcheck.prove.algebra import Argument, Atom, Monomial, Polynomial
from symcheck.prove.environment import Place
from symcheck.prove.expectations import ProcessLaws, mean
from symcheck.prove.facts import recorded
from symcheck.prove.histories import chance_of_history
from symcheck.prove.integers import variable
from symcheck.prove.rules import tidy
from symcheck.prove.wholes import hidden_in

MOVE = (TIME, STATE, ACTION, NEXT, OUTCOME)


def _law(term: t.Term, variables: tuple[t.Var, ...], place: Place) -> Callable[..., Polynomial]:
    """What is not looked at is left out of a mean, so each law must sum to 1."""
    place = place._replace(is_reached=False)
    is_law = isinstance(term, t.Param) and term.domain == "distribution" and term.args[-1:] in ((), variables[-1:])
    if not is_law or not term.parameters.isdisjoint(place.shared.replacements):
        inner, indices = place.binding([TIME], [variable(a.new_counter())]).with_indices(
            *(x for x in variables if x is not TIME)
        )
        with recorded():
            if not place.shared.functions.is_stochastic(inner.value(term), indices[-1]):
                raise Unsupported("a law of the process is not known to sum to 1")
    return lambda *args: place.binding(variables, args).value(term)


def _no_actions(*_: Argument) -> Polynomial:
    raise Unsupported("a chain with no policy has an action")


def _chain(process: t.Process, place: Place) -> ProcessLaws:
    """`place` is outside the expectation."""
    return ProcessLaws(
        {sort: place.shared.slot(len(place.tracks), sort) for sort in opaque.PATH_SORTS},
        process.origin,
        _law(process.start, (STATE,), place),
        _no_actions if process.policy is build.ONE else _law(process.policy, MOVE[:3], place),
        _law(process.kernel, MOVE[:4], place),
        lambda *args: place.binding(MOVE, args).value(process.outcomes),
        is_steady=TIME not in process.policy.free | process.kernel.free,
        acts=ACTION in process.kernel.free,
    )


def _is_own(factor: Argument, chain: ProcessLaws) -> bool:
    return isinstance(factor, Atom) and not set(chain.slots.values()).isdisjoint(hidden_in(factor))


def _assignments(given: Polynomial, chain: ProcessLaws) -> dict[Atom, Argument] | None:
    """Return the values that a condition gives to slots, if that is all that it does."""
    if len(given) != 1 or given[0]._replace(atoms={}) != a.ONE[0] or any(x.head is not a.DELTA for x in given[0].atoms):
        return None
    pairs = [sorted(factor.args, key=chain.owns, reverse=True) for factor in given[0].atoms]
    assignments = {
        slot: value
        for slot, value in pairs
        if isinstance(slot, Atom) and chain.owns(slot) and not _is_own(value, chain)
    }
    return assignments if len(assignments) == len(pairs) else None


def _joint(value: Polynomial, process: t.Process, chain: ProcessLaws, place: Place) -> Polynomial:
    """Return the mean with no condition. Where no rule applies, it is still linear."""
    return sum((_mean(monomial, process, chain, place) for monomial in value), ())


def _mean(monomial: Monomial, process: t.Process, chain: ProcessLaws, place: Place) -> Polynomial:
    own = [factor for factor in monomial.atoms if _is_own(factor, chain)]
    if not own:
        return (monomial,)
    law = t.Process(t.OUTER_TRACK, *process.parts[1:])
    if (chance := chance_of_history(monomial, own, chain, law, place)) is not None:
        return chance
    if process.memory == "markov":
        with suppress(Unsupported):
            return mean(monomial, chain, {}, place.context, place.shared.functions)
    return a.times((a.without(monomial, *own),), opaque.unknown_mean(a.only(monomial, *own), law, place))


def expectation(term: t.Expect, place: Place) -> Polynomial:
    process, functions = term.process, place.shared.functions
    chain, inner = _chain(process, place), place._replace(tracks=(*place.tracks, (process.track, process.origin)))
    body, given = tidy(inner.value(term.body)), inner.value(term.given)
    if process.memory == "markov" and (assignments := _assignments(given, chain)):
        with suppress(Unsupported):
            return sum((mean(monomial, chain, assignments, place.context, functions) for monomial in body), ())
    top = _joint(tidy(a.times(body, given)), process, chain, place)
    return a.times(top, functions.power(_joint(tidy(given), process, chain, place), -1))
