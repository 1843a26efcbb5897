"""Distributions over states: where a trajectory starts, and where it spends its time."""

from dataclasses import replace

from symcheck.core import terms as t
from symcheck.core.build import ONE, at, equal, mul
from symcheck.core.terms import ACTION, STATE, TIME, Term
from symcheck.resolve import letters, traits
from symcheck.resolve.entries import Departure
from symcheck.resolve.formulas import mdp, policies, probabilities, trajectories
from symcheck.resolve.formulas.indexing import indexed
from symcheck.resolve.formulas.quantities import Quantity
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.uses import Use, is_policy, is_start
from symcheck.resolve.formulas.values import world_of
from symcheck.resolve.formulas.variables import element, integer, is_element, is_real
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Symbol, Unreadable


def _occupancy(states: Term, policy: Term, use: Use, scope: Scope) -> Quantity | None:
    wants_pairs = scope.drawing is use.symbol and scope.step.ask(traits.DRAWS_PAIRS.of(plain(use.symbol)))
    is_whole = not use.inputs and scope.drawing is None and scope.step.names.isdisjoint("MΠ")
    if len(use.inputs) == 2 or wants_pairs or (is_whole and scope.step.ask(traits.PAIRS)):
        return indexed(Quantity(mul(states, policy), (STATE, ACTION), distribution=True), use, scope)
    return indexed(Quantity(states, (STATE,), distribution=True), use, scope)


def visitation(use: Use, scope: Scope, reading: str | None = None) -> Quantity | None:
    symbol = use.symbol
    if is_start(symbol) and not use.policies and (symbol.sub or reading is None):
        return None
    if not use.only("*", policies=1, integers=1, starts=1) or symbol.primes or len(use.elements) > 1:
        return None
    if any(not (is_element(node, scope) or letters.is_hole(node) or is_start(node)) for node in use.inputs):
        return None
    if not (use.inputs or use.policies or use.starts or use.starred or scope.drawing or reading):
        return None
    where = mdp.world(scope) if symbol.accent == "bar" else world_of(replace(use, labels=["*"]), scope)
    if where is None and symbol.accent == "tilde" and use.policies:
        scope.guess(f"`{plain(symbol)}` was read as the visitation", symbol)
        where = mdp.world(scope)
    if where is None:
        return None
    chosen = policies.optimal(scope) if use.starred else policies.of_symbol(use, scope)
    origins = use.elements + use.starts + use.given
    if len(origins) > 1:
        return None
    use = replace(use, elements=[], given=[])
    if origins and not is_start(origins[0]):
        start: Term = equal(STATE, element(origins[0], "state", scope))
    elif not origins and (first := trajectories.given_first_state(scope)):
        start = equal(STATE, first)
    else:
        start = trajectories.start(origins[0] if origins else None, scope)
    if use.integers:
        time = integer(use.integers[0], scope)
        states = probabilities.marginal(chosen, time, start, scope)
        return _occupancy(states, at(policies.law(chosen, scope), {TIME: time}), use, scope)
    if reading is None:
        scope.step.note(traits.VISITATION if symbol.name != "η" else traits.VISIT_COUNTS)
        reading = "normalized" if symbol.accent == "bar" else scope.step.choose("visitation")
    if reading == "stationary" and origins and (len(scope.step.ask(traits.STARTS)) > 1 or not is_start(origins[0])):
        raise Unreadable("the stationary distribution does not depend on the start", symbol.span)
    if scope.step.table.latest(Departure, "d"):
        scope.guess(f"the document redefines d, but `{plain(symbol)}` kept its standard meaning", symbol)
    policy = policies.stationary_law(chosen, scope)
    return _occupancy(mdp.visitation(reading, policy, start, where, scope), policy, use, scope)


def start_distribution(use: Use, scope: Scope) -> Quantity | None:
    symbol, step = use.symbol, scope.step
    if (
        not is_start(symbol)
        or is_policy(symbol, scope)
        or symbol.accent
        or use.given
        or use.policies
        or len(use.arguments) > 1
    ):
        return None
    if use.arguments and not (is_element(use.arguments[0], scope) or letters.is_hole(use.arguments[0])):
        return None
    names = step.names
    is_algebra = {"⊤", "T"} & names or any(is_real(Symbol(name), scope) for name in names)
    is_of_states = {*step.ask(traits.VECTORS)} - ({"any"} if is_algebra else set()) or not names.isdisjoint(
        (*"sSπγVPd", "\\KL", "\\TV")
    )
    if not (use.arguments or symbol.sub or scope.drawing or scope.use or is_of_states):
        return None
    at_start = symbol.sub or any(letters.time_of(node) for node in use.arguments)
    if (
        not at_start
        and not step.mdp
        and not step.shows(traits.START.of(plain(symbol)))
        and not step.shows(traits.VISITATION)
    ):
        reading = step.choose("mu" if symbol.name == "μ" else "rho")
        if (
            reading == "visitation"
            and symbol.name == "μ"
            and not step.ask(traits.GRADIENTS)
            and not step.ask(traits.VISIT_COUNTS)
        ):
            raise Unreadable("μ is read as a visitation only beside a gradient or η", symbol.span)
        if reading != "start":
            named = {"stationary": "stationary", "visitation": "normalized"}[reading]
            return visitation(use, scope, named if symbol.name == "μ" else step.choose("visitation"))
        step.note(traits.STARTS, plain(symbol))
        term: Term = t.Param(plain(symbol), "start", "distribution", (STATE,))
    else:
        term = trajectories.start(symbol, scope)
    return indexed(Quantity(term, (STATE,), distribution=True), use, scope)


def stationary(use: Use, scope: Scope) -> Quantity | None:
    if use.inputs or not use.only(policies=1) or not use.policies:
        return None
    policy = policies.stationary_law(policies.of_symbol(use, scope), scope)
    return Quantity(mdp.visitation("stationary", policy, ONE, mdp.world(scope), scope), (STATE,), distribution=True)
