"""An expectation over a whole trajectory: its law, its conditions, and those that go without saying."""

from collections.abc import Iterable

from symcheck.core import terms as t
from symcheck.core.build import at, equal, gap, mul, number, shift
from symcheck.core.linear import constant
from symcheck.core.terms import STATE, Term
from symcheck.resolve import letters, traits
from symcheck.resolve.binding import bound_within, free_symbols
from symcheck.resolve.formulas import draws, mdp, policies, quantities, trajectories
from symcheck.resolve.formulas.conditions import Law, as_spread, event, slot_of
from symcheck.resolve.formulas.extent import is_accounted_for
from symcheck.resolve.formulas.quantities import Quantity
from symcheck.resolve.formulas.scope import Policy, Scope
from symcheck.resolve.formulas.subscripts import Draw, Subscripts
from symcheck.resolve.formulas.sums import bind_variable
from symcheck.resolve.formulas.uses import use_of
from symcheck.resolve.formulas.variables import at_time, element, integer, is_element
from symcheck.syntax import indices
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Node, Spread, Symbol, Unreadable, descendants, factors

Place = tuple[t.Sort, Term]  # the sort and the time of a trajectory's variable


def _check_move(variable: Node, source: Node) -> None:
    """A distribution that stands for the policy or the kernel must be taken at the move that draws the variable."""
    lag = 0 if letters.sort_of(variable) == "action" else -1
    for item in (symbol for call in factors(source)[1:] for symbol in letters.symbols_in(call)):
        if (
            letters.sort_of(item)
            and item != variable
            and indices.gap(letters.time_of(item), letters.time_of(variable)) != lag
        ):
            raise Unreadable(f"`{plain(variable)}` is not drawn from the move before it", source.span)


def _take_draw(draw: Draw, source: Node, law: Law, scope: Scope) -> None:
    head, *calls = factors(source)
    last = draw.variables[-1]
    subject = last.symbol if isinstance(last, Spread) else last
    if (plain(subject) == "τ" or not calls or "τ" in source.names) and law.take(source, scope):
        return
    unknown = Unreadable(f"`{plain(source)}` is not a law of trajectories that symcheck knows", source.span)
    if not isinstance(head, Symbol) or len(calls) > 1 or plain(subject) == "τ":
        raise unknown
    time = constant(indices.linear(letters.time_of(subject)))
    if letters.sort_of(subject) == "state" and draw.variables == [subject] and time is not None and time < 2:
        if time != trajectories.origin(scope):
            raise Unreadable(f"`{plain(subject)}` is not the first state", subject.span)
        var, inner = bind_variable(subject, None, subject, scope)
        law.start = at(draws.probability(draw, [var], subject, Law(), inner), {var: STATE})
    elif letters.sort_of(subject) == "action":
        _check_move(subject, source)
        law.follow(policies.policy(head, scope), source)
    elif head.name in draws.KERNELS and use_of(head, None, scope).only(integers=1):
        _check_move(subject, source)
        law.kernel = mdp.named_kernel(head.accent, scope)
    else:
        raise unknown


def take_draws(subscripts: Subscripts, scope: Scope) -> None:
    """Read `τ ~ π`, `s_0 ~ μ`, `a_t ~ π(·|s_t)` and `s_{t+1} ~ P` as parts of the law."""
    for draw in subscripts.draws:
        if draw.source is not None:
            _take_draw(draw, draw.source, subscripts.law, scope)
    subscripts.given += [node for node in subscripts.law.events if node not in subscripts.given]


def _unnamed_policy(subscripts: Subscripts, scope: Scope) -> Policy | None:
    """Return the policy of a bare E where it is not π: the optimal one after a given action, or the behaviour."""
    named = scope.step.ask(traits.POLICIES)
    sets_action = any(letters.sort_of(x) == "action" for node in subscripts.given for x in descendants(node))
    if sets_action and not named and any("*" in side.names for side in scope.step.sides):
        return policies.optimal(scope)
    behaviours = [name for name in named if name in "bβμ"]
    if behaviours and scope.step.choose("sampling") == "behaviour":
        return policies.policy(Symbol(behaviours[0]), scope)
    return None


def _fixed_places(nodes: Iterable[Node], body: Node, scope: Scope) -> list[Place]:
    """Return the states and actions among the nodes whose times the body does not run over."""
    timed = [(node, letters.time_of(node)) for node in sorted(nodes, key=plain) if letters.sort_of(node)]
    fixed = [node for node, time in timed if time and bound_within(body).isdisjoint(descendants(time))]
    return [place for node in fixed if (place := slot_of(node, scope))]


def _precedes(place: Place, other: Place) -> bool:
    lead = gap(place[1], other[1])
    if lead is None:
        return not place[1].free and any(var.is_local for var in other[1].free)
    return lead < 0 or (lead == 0 and (place[0], other[0]) == ("state", "action"))


def _averaged_places(listed: list[Node], body: Node, scope: Scope) -> list[Place]:
    """Return the first times that a list of variables averages over, where it fixes them."""
    time = letters.time_of(listed[0]) if len(listed) == 1 else None
    if time and not set(letters.symbols_in(time)) <= free_symbols(body):
        return []  # a lone `a_t ~ π` whose t appears nowhere else stands for all times
    spreads = [spread for spread in map(as_spread, listed) if spread and not letters.is_hole(spread.low)]
    starts = [(sort, integer(spread.low, scope)) for spread in spreads if (sort := letters.sort_of(spread.symbol))]
    return _fixed_places(listed, body, scope) + starts


def _implied_conditions(listed: list[Node], body: Node, inner: Scope, outer: Scope) -> list[Term]:
    """What is not averaged over keeps its value: the variables of enclosing sums, and those that a list leaves out."""
    averaged = _averaged_places(listed, body, outer)
    kept = [(binder.sort, binder.time) for binder in outer.timed if binder.time is not None and binder.last is None]
    if averaged or any(map(letters.sort_of, listed)):
        spelled = [node for node in free_symbols(body) if averaged and isinstance(node, Symbol) and not node.sup]
        for place in (*outer.step.ask(traits.OUTER_SLOTS), *_fixed_places(spelled, body, outer)):
            if place[0] != "outcome" and all(_precedes(place, other) for other in averaged):
                kept.append(place)
    places = [place for place in dict.fromkeys(kept) if place not in averaged]
    return [equal(t.Slot(inner.track, *place), at_time(*place, outer)) for place in places]


def loose_variables(body: Node, subscripts: Subscripts, scope: Scope) -> list[Symbol]:
    """Return those of s, a, s' and a' in the body that nothing else accounts for."""
    if scope.use and scope.names:
        # In a definition, an s' that only its surroundings bind is not that one.
        following = Symbol("s", primes=1, span=body.span)
        is_own = scope.names.get("s'") is not scope.inherited.get("s'")
        is_loose = following in free_symbols(body) and not is_own and any(map(letters.is_assignment, subscripts.given))
        return [following] * (is_loose and not any(following in descendants(node) for node in subscripts.given))
    stated = {part for node in subscripts.given for part in descendants(node)}
    usual = [Symbol(name, primes=primes, span=body.span) for primes in (0, 1) for name in "sa"]
    return [x for x in usual if x in free_symbols(body) and x not in stated and not is_accounted_for(x, scope)]


def _in_trajectory(variable: Symbol, sort: t.Sort, subscripts: Subscripts, body: Node, inner: Scope) -> t.Slot:
    """Guess the time of a variable that has none: that of the given state, and one later for each prime."""
    is_one_move = plain(variable) in ("s'", "r") and not any(letters.time_of(x) for x in letters.symbols_in(body))
    if not (is_one_move and any(letters.is_assignment(node) for node in subscripts.given)):
        inner.guess(f"`{plain(variable)}` has no time, and was read as part of the trajectory", variable)
    states = [x for node in subscripts.given for x in descendants(node) if letters.sort_of(x) == "state"]
    time = next(filter(None, map(letters.time_of, states)), Symbol("t") if Symbol("t") in free_symbols(body) else None)
    now = integer(time, inner) if time else number(trajectories.origin(inner))
    return t.Slot(inner.track, sort, shift(now, variable.primes))


def _has_a_lone_time(body: Term, process: t.Process, scope: Scope) -> bool:
    """Whether this is like `∇J = E[f(S_t)]`, where S_t is meant to follow the visitation."""
    slots = (x for x in t.walk(body) if isinstance(x, t.Slot) and x.track == process.track)
    free = {var.name for slot in slots for var in slot.time.free if not var.is_local} & {var.name for var in body.free}
    others = scope.other_sides
    own = [side for side in scope.step.sides if side not in others]
    is_random = any(x.name == "S" and letters.time_of(x) for side in own for x in letters.symbols_in(side))
    return (
        is_random
        and scope.use is None
        and any(letters.mentions(side, *"Jημρd") and free - side.names for side in others)
    )


def _looks_one_move_ahead(given: list[Node], body: Node) -> bool:
    """Whether the action is given, and the body has only the reward and the state that follow it."""
    actions = [x for node in given for x in letters.symbols_in(node) if letters.sort_of(x) == "action" and x.sub]
    timed = [x for x in letters.symbols_in(body) if letters.is_index(x.sub)]
    return bool(actions) and all(
        x.name in (*letters.STATES, *letters.REWARDS) and indices.gap(x.sub, actions[0].sub) in (0, 1) for x in timed
    )


def _shared_start(process: t.Process, scope: Scope) -> t.Slot | None:
    """In `V(s_0) = E_{τ~π}[...]` the trajectory may start at that s_0, as no start distribution is named."""
    is_outermost = scope.track == t.OUTER_TRACK and not scope.timed
    has_start = is_outermost and ("state", number(process.origin)) in scope.step.ask(traits.OUTER_SLOTS)
    return trajectories.given_first_state(scope) if has_start else None


def mean(operator: Symbol, subscripts: Subscripts, body: Node, scope: Scope) -> Quantity:
    take_draws(subscripts, scope)
    law, given = subscripts.law, subscripts.given
    law.policy = law.policy or scope.policy or _unnamed_policy(subscripts, scope)
    process = law.process(scope, operator, matters=not _looks_one_move_ahead(given, body))
    inner = trajectories.inside(scope, process, law.policy)
    listed = {(letters.sort_of(node), letters.time_of(node)) for node in subscripts.variables}
    still_bound = tuple(binder for binder in inner.timed if given and (binder.sort, binder.spelling) not in listed)
    inner = inner.but(timed=still_bound, indices=(*scope.indices, Symbol("τ")))
    named = [node for node in subscripts.variables if plain(node) != "τ"]
    others = scope.other_sides
    for node in named if len(named) == 1 and isinstance(letters.time_of(named[0]), Symbol) else ():
        if scope.use is None and node not in descendants(body) and any(node in free_symbols(x) for x in others):
            scope.void(f"it averages over `{plain(node)}`, which the other side fixes and its operand lacks", node)
    conditions = [] if given else _implied_conditions(named, body, inner, scope)
    is_open = subscripts.variables and not (given or conditions or law.start or scope.use)
    if is_open and (first := _shared_start(process, scope)):
        conditions = [equal(t.Slot(inner.track, "state", first.time), first)]
    for node in given:
        if isinstance(node, Symbol) and is_element(node, scope) and not letters.time_of(node):
            value = element(node, None, scope)
            conditions.append(equal(_in_trajectory(node, value.result, subscripts, body, inner), value))
        else:
            conditions.append(event(node, inner, scope))
    for loose in loose_variables(body, subscripts, scope) if given else ():
        slot = _in_trajectory(loose, "state" if loose.name == "s" else "action", subscripts, body, inner)
        inner = inner.binding({plain(loose): Quantity(slot)})
    if given and draws.has_loose_reward(body, scope):
        now = _in_trajectory(Symbol("r", span=body.span), "state", subscripts, body, inner).time
        inner = inner.binding({"r": Quantity(trajectories.move_reward(now, inner))})
    quantity = quantities.numeric(inner.read(body))
    if not conditions and _has_a_lone_time(quantity.term, process, scope):
        scope.guess("its time is free on one side only, and may stand for all the times of an episode", operator)
    return quantity.holding(t.Expect(process, quantity.term, mul(*conditions)))
