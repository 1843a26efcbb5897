"""Expectations: over a few variables with their distributions, or over a whole trajectory."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction

from symcheck.kernel import terms as t
from symcheck.kernel.build import at, equal, mul, number, shift, total
from symcheck.kernel.terms import ACTION, NEXT, OUTCOME, STATE, TIME, Term
from symcheck.notation import letters, mdp, policies, quantities, trajectories
from symcheck.notation.binding import bound_within, free_symbols, variables_of
from symcheck.notation.conditions import Law, as_spread, event, slot_of
from symcheck.notation.extent import free_elsewhere, is_bound
from symcheck.notation.functions import as_distribution
from symcheck.notation.quantities import Quantity
from symcheck.notation.scope import Scope
from symcheck.notation.sums import bind_variable
from symcheck.notation.uses import is_policy, is_start, use_of
from symcheck.notation.variables import at_time, element, gap, integer, is_element
from symcheck.syntax import linear
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import (
    Group,
    Joined,
    Node,
    Number,
    Product,
    Spread,
    Symbol,
    Unreadable,
    descendants,
    factors,
    is_named,
    is_relation,
    operands,
)

Draw = tuple[list[Node], Node | None]  # variables, and the distribution that they are drawn from


@dataclass
class _Parts:
    law: Law = field(default_factory=Law)
    draws: list[Draw] = field(default_factory=list)
    given: list[Node] = field(default_factory=list)

    @property
    def variables(self) -> list[Node]:
        return [node for variables, _ in self.draws for node in variables]


def _sort_out(operator: Symbol, conditions: list[Node], scope: Scope) -> _Parts:
    parts, waiting = _Parts(), list[Node]()
    scripts = [operands(script, "given") for script in (operator.sub, operator.sup) if script]
    later = [item for script in scripts for part in script[1:] for item in operands(part)] + conditions
    for item in [item for script in scripts for item in operands(script[0])] + later:
        is_condition = any(item is other for other in later)
        if isinstance(item, Joined) and is_relation(item, "~") and len(item.signs) == 1:
            drawn = variables_of(item.operands[0])
            together = (
                not is_condition
                and (len(waiting) > 0)
                and (bool(letters.time_of(drawn[0])) or not any(map(letters.time_of, waiting)))
            )
            parts.draws += [([x], None) for x in waiting if not together] + [
                ((waiting if together else []) + drawn, item.operands[1])
            ]
            waiting = []
        elif parts.law.take(item, scope):
            continue
        elif isinstance(item, Symbol) and item.name in ("P", "p") and not item.sub and not item.sup:
            parts.law.kernel = mdp.kernel(item.accent, scope)
        elif is_condition or isinstance(item, Joined):
            parts.given.append(item)
        elif is_named(item, "*"):
            parts.law.follow(policies.optimal(scope), item)
        elif not (
            is_element(item, scope)
            or as_spread(item)
            or plain(item) == "τ"
            or is_named(item, "r")
            or isinstance(item, Group)
        ):
            raise Unreadable(f"it is unclear what `{plain(item)}` means under an expectation", item.span)
        else:
            waiting += variables_of(item)
    parts.draws += [([x], None) for x in waiting]
    parts.given += parts.law.events
    return parts


def _pairs(nodes: list[Node]) -> list[tuple[Symbol, Symbol]]:
    """Find the states and actions that are arguments of one function, side by side."""
    found = []
    for node in (
        x for root in nodes for x in descendants(root) if isinstance(x, Joined) and x.kind in ("list", "given")
    ):
        for x, y in zip(node.operands, node.operands[1:], strict=False):
            state, action = (y, x) if node.kind == "given" else (x, y)
            if (
                isinstance(state, Symbol)
                and isinstance(action, Symbol)
                and (letters.sort_of(state), letters.sort_of(action)) == ("state", "action")
            ):
                found.append((state, action))
    return found


def _source(variable: Node, body: Node, scope: Scope) -> list[Node]:
    """Find the state that an action is drawn at, or the state and action that a state or reward follows."""
    assert isinstance(variable, Symbol)
    time, pairs = letters.time_of(variable), _pairs([body, *scope.step.sides])
    letter = {"u": "xu", "x": "xu", "A": "SA", "S": "SA"}.get(variable.name, "sa")
    if time is not None:
        when = time if letters.sort_of(variable) == "action" else linear.shifted(time, -1)
        if variable.name in letters.REWARDS and scope.step.choose("first-reward") == "t":
            when = time
        return [Symbol(name, sub=when, span=variable.span) for name in letter][
            : 1 if letters.sort_of(variable) == "action" else 2
        ]
    if letters.sort_of(variable) == "action":
        return [
            next(
                (state for state, action in pairs if action == variable),
                Symbol(letter[0], primes=variable.primes, span=variable.span),
            )
        ]
    usual = [Symbol(name, primes=max(variable.primes - 1, 0), span=variable.span) for name in letter]
    others = [list(pair) for pair in pairs if pair[0] != variable]
    if usual in others or all(is_bound(node, scope) for node in usual):
        return list(usual)
    if not others:
        scope.guess(f"it is unclear which state and action `{plain(variable)}` follows", variable)
    return list(others[0] if others else usual)


def _weight(draw: Draw, body: Node, law: Law, scope: Scope) -> Term:
    """Return the probability of some variables, which are bound already."""
    nodes, source = draw
    values = [
        element(node, None, scope)
        if not letters.time_of(node) or letters.sort_of(node)
        else scope.names[plain(node)].term
        for node in nodes
    ]  # type: ignore[union-attr]
    sorts, first = [value.result for value in values], nodes[0]
    head = factors(source)[0] if source else None
    dynamics = source is None or (
        head is source
        and isinstance(head, Symbol)
        and head.name in letters.PROBABILITIES | {"T", "\\mathcal{T}"}
        and not head.sub
        and not head.sup
    )
    if sorts == ["action"] and (source is None or is_policy(source, scope) or is_named(source, "b", "β", "μ")):
        chosen = policies.policy(source, scope) if source else law.policy or policies.default(scope, first)
        state = _source(first, body, scope)[0]
        time = letters.time_of(state)
        return policies.probability(
            chosen, element(state, "state", scope), values[0], time and integer(time, scope), scope
        )
    follows = isinstance(first, Symbol) and (
        first.primes
        or sorts != ["state"]
        or (letters.time_of(first) and not isinstance(letters.time_of(first), Number))
        or source
    )
    generic = plain(first) in ("x", "y", "z") and not _pairs([body, *scope.step.sides])
    if dynamics and follows and not generic and set(sorts) <= {"state", "outcome"} and len(set(sorts)) == len(sorts):
        accent = head.accent if isinstance(head, Symbol) else ""
        scope.step.note(("habit", f"kernel {accent}"))
        state, action = _source(nodes[sorts.index("state") if "state" in sorts else 0], body, scope)
        weight = mul(law.kernel or mdp.kernel(accent, scope), *([mdp.outcome_law(scope)] if "outcome" in sorts else []))
        places = {STATE: element(state, "state", scope), ACTION: element(action, "action", scope)}
        places |= {NEXT if sort == "state" else OUTCOME: value for sort, value in zip(sorts, values, strict=True)}
        if time := letters.time_of(state):
            places[TIME] = integer(time, scope)
        return at(weight if "state" in sorts else total(NEXT, weight), places)
    if source is None or (is_policy(source, scope) and sorts[0] == "state"):
        if letters.time_of(first):
            return at(law.start or trajectories.start(None, scope), {STATE: values[0]})
        scope.guess(f"the distribution of `{plain(first)}` is not given, and was read as the visitation", first)
        source = Symbol("d", sup=source, span=first.span)
        scope = scope.but(policy=law.policy or scope.policy)
    if sorts == ["state", "action"]:
        scope.step.note(("draws pairs", plain(factors(source)[0])))
    if is_start(source) and letters.time_of(first):
        trajectories.start(source, scope)
    if isinstance(head, Symbol) and sorts == ["action"] and head.name in "bβμ":
        scope.step.note(("policy", head.name))
    quantity = as_distribution(source, scope)
    if not quantity.distribution and not any(
        is_named(x, "d", "ρ", "μ", "ν", "π", "P", "p") for x in descendants(source)
    ):
        raise Unreadable(f"`{plain(source)}` is not a distribution that symcheck knows", source.span)
    if quantity.axes:
        if len(quantity.axes) != len(values):
            raise Unreadable(f"`{plain(source)}` is not a distribution of {plain(first)}", source.span)
        return quantities.number(quantities.entry(quantity, values))
    if not all(value in quantity.term.free for value in values):
        raise Unreadable(f"`{plain(source)}` is not a distribution of {plain(first)}", source.span)
    return quantities.number(quantity)


def _local(parts: _Parts, body: Node, scope: Scope) -> Quantity:
    variables = []
    for node in parts.variables:
        var, scope = bind_variable(node, None, body, scope)
        variables.append(var)
    weights = [_weight(draw, body, parts.law, scope) for draw in parts.draws]
    quantity = quantities.numeric(scope.read(body))
    for var in reversed(variables):
        own = [weight for weight in weights if var in weight.free]
        weights = [weight for weight in weights if weight not in own]
        quantity = quantity.holding(total(var, *own, quantity.term))
    return quantity


def _check_move(variable: Node, source: Node) -> None:
    """A distribution that stands for the policy or the kernel must be taken at the move that draws the variable."""
    lag = 0 if letters.sort_of(variable) == "action" else -1
    for item in (
        x for part in factors(source)[1:] for x in letters.symbols_in(part) if letters.sort_of(x) and x != variable
    ):
        if linear.gap(letters.time_of(item), letters.time_of(variable)) != lag:
            raise Unreadable(f"`{plain(variable)}` is not drawn from the move before it", source.span)


def _take_draws(parts: _Parts, scope: Scope) -> None:
    for nodes, source in parts.draws:
        whole = source is not None and (plain(nodes[-1]) == "τ" or len(factors(source)) == 1 or "τ" in source.names)
        if source is None or (whole and parts.law.take(source, scope)):
            continue
        head, *rest = factors(source)
        subject = nodes[-1].symbol if isinstance(nodes[-1], Spread) else nodes[-1]
        if not isinstance(head, Symbol) or len(rest) > 1 or plain(subject) == "τ":
            raise Unreadable(f"`{plain(source)}` is not a law of trajectories that symcheck knows", source.span)
        if isinstance(letters.time_of(subject), Number) and letters.sort_of(subject) == "state" and len(nodes) == 1:
            if int(plain(letters.time_of(subject) or subject)) != trajectories.origin(scope):
                raise Unreadable(f"`{plain(subject)}` is not the first state", subject.span)
            var, inner = bind_variable(subject, None, subject, scope)
            parts.law.start = at(_weight((nodes, source), subject, Law(), inner), {var: STATE})
        elif letters.sort_of(subject) == "action":
            _check_move(subject, source)
            parts.law.follow(policies.policy(head, scope), source)
        elif head.name in letters.PROBABILITIES | {"T"} and use_of(head, None, scope).only(integers=1):
            _check_move(subject, source)
            scope.step.note(("habit", f"kernel {head.accent}"))
            parts.law.kernel = mdp.kernel(head.accent, scope)
        else:
            raise Unreadable(f"`{plain(source)}` is not a law of trajectories that symcheck knows", source.span)
    parts.given += [node for node in parts.law.events if node not in parts.given]


def _fixed_slots(nodes: Iterable[Node], body: Node, scope: Scope) -> list[tuple[t.Sort, Term]]:
    """Return the states and actions among the nodes whose times the body does not run over."""
    running = bound_within(body)
    timed = [
        x
        for x in nodes
        if letters.sort_of(x) and (time := letters.time_of(x)) and running.isdisjoint(descendants(time))
    ]
    return [slot for node in sorted(timed, key=plain) if (slot := slot_of(node, scope))]


def _precedes(slot: tuple[t.Sort, Term], other: tuple[t.Sort, Term]) -> bool:
    lead = gap(slot[1], other[1])
    if lead is None:
        return not slot[1].free and any("#" in var.name for var in other[1].free)
    return lead < 0 or (lead == 0 and (slot[0], other[0]) == ("state", "action"))


def _implied_conditions(parts: _Parts, body: Node, inner: Scope, outer: Scope) -> list[Term]:
    """What is not averaged over keeps its value: the variables of enclosing sums, and those that a list leaves out."""
    listed = [node for node in parts.variables if plain(node) != "τ"]
    spreads = [spread for node in listed if (spread := as_spread(node))]
    # A lone `a_t ~ π` whose t appears nowhere else stands for all times.
    used = [
        node
        for node in listed
        if len(listed) > 1
        or letters.symbols_in(letters.time_of(node) or node)[:1] in ([], *([x] for x in free_symbols(body)))
    ]
    averaged = _fixed_slots(used, body, outer)
    averaged += [
        (sort, integer(x.low, outer))
        for x in spreads
        if (sort := letters.sort_of(x.symbol)) and not letters.is_hole(x.low)
    ]
    kept = [(binder.sort, binder.time) for binder in outer.timed if binder.time is not None and binder.last is None]
    if any(letters.sort_of(node) for node in listed) or averaged:
        spelled = _fixed_slots([x for x in free_symbols(body) if isinstance(x, Symbol) and not x.sup], body, outer)
        candidates = [*outer.step.facts("outer slots"), *(spelled if averaged else ())]
        kept += [slot for slot in candidates if slot[0] != "outcome" and all(_precedes(slot, x) for x in averaged)]
    return [
        equal(t.Slot(inner.track, *slot), at_time(*slot, outer)) for slot in dict.fromkeys(kept) if slot not in averaged
    ]


def _anchor(parts: _Parts, body: Node, scope: Scope) -> Term:
    """Return the time that `s` and `a` refer to, where they have none of their own."""
    times = [letters.time_of(x) for node in parts.given for x in descendants(node) if letters.sort_of(x) == "state"]
    time = next(filter(None, times), Symbol("t") if Symbol("t") in free_symbols(body) else None)
    return integer(time, scope) if time else number(trajectories.origin(scope))


def _loose_variables(body: Node, parts: _Parts, scope: Scope) -> list[Symbol]:
    """Return the untimed states and actions in the body that nothing else accounts for."""
    stated = {x for node in parts.given for x in descendants(node)}
    found = dict.fromkeys(
        x for x in letters.symbols_in(body) if x in free_symbols(body) and x.name in "sa" and not x.sub and not x.sup
    )
    loose = [
        x
        for x in found
        if x not in stated and not is_bound(x, scope) and not free_elsewhere(x, scope) and not x.accent and x.primes < 2
    ]
    return [] if scope.use and scope.names else sorted(loose, key=lambda x: (x.primes, x.name == "a"))


def _over_process(operator: Symbol, parts: _Parts, body: Node, scope: Scope) -> Quantity:
    _take_draws(parts, scope)
    law = parts.law
    sets_action = any(letters.sort_of(x) == "action" for node in parts.given for x in descendants(node))
    if law.policy is None and scope.policy is None and sets_action and not scope.step.facts("policies"):
        starred = any(is_named(x, "*") for side in scope.step.sides for x in descendants(side))
        law.policy = policies.optimal(scope) if starred else None
    behaviours = [name for name in scope.step.facts("policies") if name in ("b", "β", "μ")]
    if law.policy is None and scope.policy is None and behaviours and scope.step.choose("sampling") == "behaviour":
        law.policy = policies.policy(Symbol(behaviours[0]), scope)
    process = law.process(scope, operator)
    inner = trajectories.inside(scope, process, law.policy or scope.policy)
    listed = {(letters.sort_of(x), letters.time_of(x)) for x in parts.variables}
    timed = tuple(binder for binder in inner.timed if parts.given and (binder.sort, binder.spelling) not in listed)
    inner = inner.but(timed=timed, indices=(*scope.indices, Symbol("τ")))
    conditions = [] if parts.given else _implied_conditions(parts, body, inner, scope)
    for node in parts.given:
        if isinstance(node, Symbol) and is_element(node, scope) and not letters.time_of(node):
            value = element(node, None, scope)
            scope.guess(f"the condition `{plain(node)}` has no time", node)
            conditions.append(
                equal(t.Slot(inner.track, value.result, shift(_anchor(parts, body, scope), node.primes)), value)
            )
        else:
            conditions.append(event(node, inner, scope))
    for node in _loose_variables(body, parts, scope) if parts.given else ():
        scope.guess(f"`{plain(node)}` has no time, and was read as part of the trajectory", node)
        slot = t.Slot(inner.track, letters.sort_of(node) or "state", shift(_anchor(parts, body, scope), node.primes))
        inner = inner.binding({plain(node): Quantity(slot)})
    quantity = quantities.numeric(inner.read(body))
    return quantity.holding(t.Expect(process, quantity.term, mul(*conditions)))


def _is_local(parts: _Parts, body: Node, scope: Scope) -> bool:
    bound_inside = bound_within(body)
    for nodes, source in parts.draws:
        for node in nodes:
            time = letters.time_of(node)
            if plain(node) == "τ" or as_spread(node) or (time and bound_inside & set(letters.symbols_in(time))):
                return False
            if time is None or letters.sort_of(node) != "state":
                continue
            next_state = (linear.linear(time) or {}).get(None, 0) > 0 and not isinstance(time, Number)
            if (
                source is None and not (len(parts.variables) == 1 and (isinstance(time, Number) or next_state))
            ) or is_policy(source, scope):
                return False
    return bool(parts.draws)


def _conditions_are_redundant(parts: _Parts, scope: Scope) -> bool:
    """In `E_{s' ~ P}[V(s') | s, a]` the conditions only name what is fixed anyway."""
    return all(isinstance(x, Symbol) and is_element(x, scope) and x not in parts.variables for x in parts.given)


def expectation(operator: Symbol, body: Node, conditions: list[Node], scope: Scope) -> Quantity:
    parts = _sort_out(operator, conditions, scope)
    timed = any(letters.time_of(x) or x.name in ("τ", "G") for x in letters.symbols_in(body))
    if timed and [source for _, source in parts.draws] in ([None], [None] * 2) and not parts.given:
        starts = [
            x for x in parts.variables if letters.sort_of(x) and not letters.time_of(x) and x not in free_symbols(body)
        ]
        if starts == parts.variables or all(
            letters.sort_of(x) and not letters.time_of(x) and free_elsewhere(x, scope) for x in parts.variables
        ):
            # In `E_s^π`, s is where the trajectory starts.
            first = Number(Fraction(trajectories.origin(scope)))
            given = [
                Joined("relation", ("=",), (Symbol(str(letters.sort_of(x))[0].upper(), sub=first), x))
                for x in parts.variables
            ]
            return _over_process(operator, _Parts(parts.law, [], list(given)), body, scope)
    untimed = [
        node
        for node in parts.variables
        if isinstance(node, Symbol) and not letters.time_of(node) and plain(node) != "τ" and not as_spread(node)
    ]
    if _is_local(parts, body, scope) and _conditions_are_redundant(parts, scope):
        earlier = all(
            letters.time_of(x) is None or (linear.gap(letters.time_of(x), letters.time_of(y)) or 0) <= 0
            for x in parts.given
            for y in parts.variables
        )
        quantity = _local(parts, body, scope.but(policy=parts.law.policy or scope.policy))
        spelled = all(
            node in free_symbols(body) and not isinstance(letters.time_of(node), Number) for node in parts.variables
        )
        slots = [x for x in t.walk(quantity.term) if isinstance(x, t.Slot) and x.track == scope.track]
        first = min((slot[1] for node in parts.variables if (slot := slot_of(node, scope))), key=repr, default=None)
        runs_on = first is not None and any(
            (gap(x.time, first) or 0) > 0
            or gap(x.time, first) is None
            or (x.sort != "state" and gap(x.time, first) == 0)
            for x in slots
        )
        if earlier and (
            untimed
            or (spelled and not parts.given and not any(x.time.free - first.free for x in slots if first))
            or not runs_on
        ):
            return quantity
    if untimed:
        if len(untimed) == len(parts.variables) and all(letters.is_assignment(x) for x in parts.given):
            unconditional = Product((operator, Group("[", body)))
            return _over_process(operator, _Parts(parts.law, [], parts.given), unconditional, scope)
        raise Unreadable("this mix of variables with and without times is out of scope", operator.span)
    if not parts.given and not timed and len(parts.variables) <= 1 and (loose := _loose_variables(body, parts, scope)):
        # `E_π[f(s, a)]`: the state comes from the policy's visitation, the action from the policy.
        _take_draws(parts, scope)
        scope.guess("the expectation does not say what it averages over", operator)
        needs_state = (
            Symbol("s") not in loose and not is_bound(Symbol("s"), scope) and not free_elsewhere(Symbol("s"), scope)
        )
        needs_action = (
            Symbol("s", primes=1) in loose
            and Symbol("a") not in loose
            and not is_bound(Symbol("a"), scope)
            and not free_elsewhere(Symbol("a"), scope)
        )
        drawn = [*([Symbol("s")] if needs_state else []), *([Symbol("a")] if needs_action else []), *loose]
        return _local(
            _Parts(parts.law, [([node], None) for node in drawn]),
            body,
            scope.but(policy=parts.law.policy or scope.policy),
        )
    return _over_process(operator, parts, body, scope)
