"""P(...) and π(...): a kernel or policy where the arguments say so, and otherwise a probability of the process."""

from dataclasses import replace

from symcheck.core import terms as t
from symcheck.core.build import ONE, ZERO, at, equal, gap, mul, total
from symcheck.core.terms import ACTION, NEXT, OUTCOME, STATE, TIME, Term
from symcheck.resolve import letters, traits
from symcheck.resolve.entries import Elements
from symcheck.resolve.formulas import events, mdp, policies, quantities, tangents, trajectories
from symcheck.resolve.formulas.conditions import Law, as_spread, event, history_end, slot_of
from symcheck.resolve.formulas.quantities import NEXT_ACTION, Quantity
from symcheck.resolve.formulas.scope import Policy, Scope
from symcheck.resolve.formulas.uses import Use, is_start
from symcheck.resolve.formulas.variables import at_time, element, integer, named_element, theta
from symcheck.syntax.printing import mark, plain
from symcheck.syntax.tree import Joined, Node, Product, Symbol, Unreadable, is_named, is_relation


def _is_general(scope: Scope) -> bool:
    return scope.step.table.conventions.get("process") == "general"


def _about_trajectory(node: Node) -> bool:
    """Whether an item is a trajectory's variable, a run of them, or an equation that gives one a value."""
    sides = node.operands if isinstance(node, Joined) else (node,)
    return any(letters.time_of(side) or as_spread(side) or history_end(side) or plain(side) == "τ" for side in sides)


def _ties_two_times(node: Node) -> bool:
    """Whether an item is like `s_1 = s_2`, in which both sides are random."""
    value = letters.assigned(node)
    if not isinstance(node, Joined) or not isinstance(value, Symbol) or not letters.time_of(value):
        return False
    return value.name.isupper() or is_named(node.operands[0], value.name)


def of_process(use: Use, law: Law, scope: Scope) -> Quantity:
    for node in use.starts + use.policies:
        law.take(node, scope)
    given = []
    for node in use.given:
        drawn = isinstance(node, Joined) and is_relation(node, "~") and _about_trajectory(node.operands[0])
        if not law.take(node.operands[1] if isinstance(node, Joined) and drawn else node, scope):
            given.append(node)
    if use.symbol.accent:
        law.kernel = mdp.named_kernel(use.symbol.accent, scope)
    process = law.process(scope, use.symbol)
    inner = trajectories.inside(scope, process, law.policy)
    body, condition = (
        mul(*(event(node, inner, scope) for node in nodes)) for nodes in (use.arguments, given + law.events)
    )
    scope.gloss(use.symbol, "a probability of the process, computed from its joint law", "built-in")
    return Quantity(t.Expect(process, body, condition))


def _time(node: Node, scope: Scope) -> Term | None:
    slot = slot_of(node.operands[0] if isinstance(node, Joined) else node, scope)
    return slot and slot[1]


def _sort(node: Node, scope: Scope) -> str | None:
    """Tell a state from an action or a reward, without reading it."""
    subject = node.operands[0] if isinstance(node, Joined) and node.signs == ("=",) else node
    bound = scope.names.get(plain(subject))
    if named := named_element(subject, None, scope):
        return named.result
    if isinstance(subject, Product):
        if is_named(subject.factors[0], "μ"):
            scope.step.note(traits.POLICY.of("μ"))
        return "action"
    if is_named(subject, *letters.REWARDS):
        return "outcome"
    if isinstance(bound, Quantity) and t.is_finite(bound.term.result):
        return bound.term.result
    if letters.is_hole(node) or is_named(subject, *"ijyz"):
        return "state"
    return "action" if is_named(subject, "b") else letters.sort_of(subject)


def _is_one_move(targets: list[Node], sources: list[Node], scope: Scope) -> bool:
    """Whether these arguments make a kernel: one state and action, and what follows them at once."""
    if any(as_spread(node) for node in targets + sources) or not all(_sort(node, scope) for node in targets + sources):
        return False
    if sorted(str(_sort(node, scope)) for node in sources) != ["action", "state"]:
        return False
    if sorted(str(_sort(node, scope)) for node in targets) not in (["state"], ["outcome"], ["outcome", "state"]):
        return False
    moments = [(_time(node, scope), 0) for node in sources]
    moments += [(_time(node, scope), int(_sort(node, scope) == "state")) for node in targets]
    known = [(time, lag) for time, lag in moments if time is not None]
    if _is_general(scope) and len(known) == len(moments):
        return False
    return all(gap(time, known[0][0]) == lag - known[0][1] for time, lag in known)


def _argument(node: Node, sort: t.Sort, scope: Scope) -> Term:
    if sort == "outcome":
        scope.step.note(traits.OUTCOMES)
        scope.step.note(traits.RANDOM_REWARDS)
        if slot := slot_of(letters.assigned(node), scope):
            return at_time(*slot, scope, letters.time_of(letters.assigned(node)))
    return element(letters.assigned(node), sort, scope)


def _learned_kernel(use: Use, scope: Scope) -> Term | None:
    """P_θ(s'|s,a) is a model of the kernel, unless θ only says whose trajectories are meant."""
    step, parameter = scope.step, next(filter(letters.is_theta, use.policies), None)
    if not isinstance(parameter, Symbol):
        step.note(traits.PLAIN_KERNEL)
        return None
    value = theta(parameter, scope)
    of_policy = value.moves_with in step.ask(traits.THETAS) or step.shows(traits.PARAMETRISED)
    if of_policy and not step.ask(traits.PLAIN_KERNEL):
        return None
    scope.guess(f"`{plain(use.symbol)}` was read as a learned kernel", use.symbol)
    law = t.Param(f"P_{value.name}", "other", "distribution", (*value.integers, *t.MOVE))
    return tangents.distribution(law, NEXT, (value.moves_with,), scope)


def _kernel(use: Use, targets: list[Node], sources: list[Node], scope: Scope) -> Quantity:
    symbol = use.symbol
    if use.integers:
        scope.step.note(traits.STAGED.of("P" + mark(symbol.accent)))
    law = _learned_kernel(use, scope) or mdp.named_kernel(symbol.accent, scope)
    places = {"state": STATE, "action": ACTION}
    values = {
        places[sort]: _argument(node, places[sort].sort, scope) for node in sources if (sort := _sort(node, scope))
    }
    for node in targets:
        if _sort(node, scope) == "outcome":
            values[OUTCOME] = _argument(node, "outcome", scope)
            law = mul(law, mdp.outcome_law(scope))
        else:
            values[NEXT] = STATE if letters.is_hole(node) else _argument(node, "state", scope)
    if NEXT not in values:
        law = total(NEXT, law)
    stage = integer(use.integers[0], scope) if use.integers else _time(sources[0], scope)
    if TIME in law.free and stage is None:
        raise Unreadable("a kernel that changes with the stage is used without a stage", symbol.span)
    rows = (STATE,) if values.get(NEXT) is STATE else ()
    return Quantity(at(law, values | {TIME: stage or ZERO}), rows, distribution=True)


def _policy_matrix(use: Use, scope: Scope) -> Quantity:
    if use.symbol.accent:
        scope.step.note(traits.SECOND_KERNEL.of(mark(use.symbol.accent)))
    chosen = policies.optimal(scope) if use.starred else policies.of_symbol(use, scope)
    return Quantity(
        mdp.moves(policies.stationary_law(chosen, scope), mdp.world(scope, use.symbol.accent)), (STATE,), (NEXT,)
    )


def _whole(use: Use, scope: Scope) -> Quantity:
    """Read a kernel with no arguments as a matrix."""
    scope.step.note(traits.VECTORS, "kernel")
    if use.integers or (
        not use.policies
        and not use.starred
        and (scope.step.ask(traits.PAIRS) or scope.step.choose("matrices") == "pairs")
    ):
        whole = _kernel(
            use,
            [Symbol("s", primes=1)],
            [Symbol("s"), Symbol("a")],
            scope.binding({"s": Quantity(STATE), "a": Quantity(ACTION), "s'": Quantity(NEXT)}),
        )
        return Quantity(whole.term, (STATE, ACTION), (NEXT,))
    matrix, reading = _policy_matrix(use, scope), scope.step.choose("matrices")
    if reading == "pairs":
        chosen = policies.optimal(scope) if use.starred else policies.of_symbol(use, scope)
        following = policies.probability(chosen, NEXT, NEXT_ACTION, None, scope)
        return Quantity(mul(mdp.kernel(use.symbol.accent, scope), following), (STATE, ACTION), (NEXT, NEXT_ACTION))
    if reading == "columns" and {"values", "rewards"} & set(scope.step.ask(traits.VECTORS)):
        raise Unreadable("values are multiplied by a matrix whose columns are distributions", use.symbol.span)
    return quantities.transposed(matrix) if reading == "columns" else matrix


def _between_states(use: Use, origin: Node, target: Node, moves: Node | None, scope: Scope) -> Quantity:
    matrix = _policy_matrix(use, scope)
    if moves is not None:
        matrix = quantities.power(matrix, integer(moves, scope))
    ends = [element(node, "state", scope) for node in (origin, target) if not letters.is_hole(node)]
    named = scope.step.table.latest(Elements)
    if named and not (named.actions or use.policies or moves) and all(isinstance(x, t.Element) for x in ends):
        scope.step.note(traits.NO_CHOICE)
        matrix = matrix.holding(at(mdp.kernel(use.symbol.accent, scope), {ACTION: t.Element("action", 0)}))
    return replace(quantities.entry(matrix, ends), distribution=True)


def transition(use: Use, scope: Scope) -> Quantity | None:
    """Read P, p, T or Pr with whatever it is applied to."""
    symbol, arguments, given = use.symbol, use.arguments, use.given
    if not use.only("*", policies=1, integers=1, starts=1) or symbol.primes:
        return None
    if is_start(symbol) and len(arguments) <= 1 and not given:
        return None
    if not use.inputs:
        is_matrix = symbol.name in ("P", "\\mathcal{P}", "\\mathbb{P}") and (not use.integers or not use.policies)
        return _whole(use, scope) if is_matrix else None
    if arguments and events.are_events(arguments + given, scope) and not use.elements and use.only():
        chance = events.probability(arguments, given, scope)
        scope.gloss(symbol, "the probability of arbitrary events", "built-in")
        return Quantity(chance)
    if arguments and isinstance(arrow := arguments[0], Joined) and arrow.signs == ("->",) and len(use.inputs) == 2:
        return _between_states(use, arrow.operands[0], arrow.operands[1], use.inputs[1], scope)
    if any(map(_ties_two_times, use.inputs)) and use.only(policies=1, starts=1) and not use.elements:
        return of_process(use, Law(), scope)
    sources, targets = use.elements + given, arguments
    draws_pairs = scope.drawing is symbol and scope.step.ask(traits.DRAWS_PAIRS.of(plain(symbol)))
    if draws_pairs and not given:
        return of_process(use, Law(), scope) if all(map(_about_trajectory, arguments)) else None
    if not given and not any(map(_about_trajectory, use.inputs[:2] if len(use.inputs) != 3 else [])):
        # The arguments of P(s, a, s'), P_a(s, s') and P_{ss'}^a run from the present to the future.
        states = [node for node in use.inputs if _sort(node, scope) == "state"]
        actions = [node for node in use.inputs if _sort(node, scope) == "action"]
        listed = len(states) + len(actions) == len(use.inputs) and not (
            use.call and symbol.name in ("\\Pr", "p", "P", "\\mathbb{P}") and all(map(_about_trajectory, use.inputs))
        )
        if listed and len(actions) == 1 and len(states) in (1, 2):
            sources, targets = [states[0], *actions], states[1:] or [Symbol("·")]
        elif listed and len(states) == 2 and not actions:
            sources, targets = states[:1], states[1:]
    elif not given and len(arguments) == 2 and scope.drawing and _is_one_move([Symbol("·")], arguments, scope):
        sources, targets = arguments, [Symbol("·")]
    if _is_one_move(targets, sources, scope) and not use.starts:
        return _kernel(use, targets, sources, scope)
    sorts = [_sort(node, scope) for node in targets + sources]
    if not any(map(_about_trajectory, targets + sources)) and len(targets) == 1:
        if sorts == ["state", "state"]:
            if not given and not use.elements and use.policies and scope.step.choose("matrices") == "columns":
                raise Unreadable(f"`{plain(symbol)}` has the present state first, so its rows are distributions")
            return _between_states(use, sources[0], targets[0], use.integers[0] if use.integers else None, scope)
        if sorts == ["action", "state"] and not use.integers:
            return acting(policies.of_symbol(use, scope), use, scope)
        if given and None not in sorts and len(set(sorts[1:])) < len(sources):
            raise Unreadable(f"`{plain(symbol)}` is given one state and one action, no more", symbol.span)
        return None
    if use.integers or use.labels or use.elements:
        return None
    if (
        sorts == ["action", "state"]
        and not _is_general(scope)
        and (times := [_time(x, scope) for x in use.inputs])[0] is times[1]
    ):
        return acting(policies.of_symbol(use, scope), use, scope)
    return of_process(use, Law(), scope)


def _is_an_arm(node: Node, chosen: Policy, scope: Scope) -> bool:
    """Whether a policy's only argument is an action, as in a bandit."""
    if letters.sort_of(node):
        return letters.sort_of(node) == "action"
    has_states = any(letters.mentions(side, *"sSxγ") for side in scope.step.sides)
    is_stateless = STATE not in chosen.law.free or not has_states
    return is_stateless and isinstance(node, Symbol) and node.name != "τ" and not as_spread(node)


def acting(chosen: Policy, use: Use, scope: Scope) -> Quantity:
    """Read a policy applied to its arguments: π(a|s), π(s,a), π(·|s), or π(s) for the action."""
    inputs = use.inputs
    if len(inputs) == 1 and _is_an_arm(inputs[0], chosen, scope):
        scope.step.note(traits.STATELESS.of(chosen.name))
        action = ACTION if letters.is_hole(inputs[0]) else element(inputs[0], "action", scope)
        law = at(
            policies.law(chosen, scope),
            {ACTION: action, TIME: ZERO if not use.integers else integer(use.integers[0], scope)},
        )
        return Quantity(law, (ACTION,) * (action is ACTION), distribution=True)
    stage: Term | None = integer(use.integers[0], scope) if use.integers else None
    if len(inputs) == 2 and not use.given and letters.is_index(inputs[1], letters.INTEGERS | {"τ"}):
        scope.step.note(traits.STAGED.of(chosen.name))
        inputs, stage = inputs[:1], integer(inputs[1], scope)
    history = len(inputs) > 2 or any(as_spread(node) or history_end(node) for node in inputs)
    if (
        inputs
        and all(map(_about_trajectory, inputs))
        and (history or (_is_general(scope) and len(inputs) == 2) or inputs == [Symbol("τ")])
    ):
        return of_process(replace(use, policies=[], symbol=replace(use.symbol, accent="")), Law(chosen), scope)
    if not inputs:
        return Quantity(policies.stationary_law(chosen, scope), (STATE, ACTION), distribution=True)
    if len(inputs) > 2 or (use.given and len(use.arguments) != 1):
        raise Unreadable("a policy takes an action and a state", use.symbol.span)
    swapped = use.given or (
        len(inputs) == 2
        and (_sort(inputs[0], scope) == "action" or (is_named(inputs[1], "x") and is_named(inputs[0], "y")))
    )
    state_node, action_node = (inputs[1], inputs[0]) if swapped else (inputs[0], inputs[1] if len(inputs) > 1 else None)
    state, stage = element(letters.assigned(state_node), "state", scope), stage or _time(state_node, scope)
    if action_node is None and not (scope.drawing and use.symbol is scope.drawing):
        scope.step.note(traits.DETERMINISTIC.of(chosen.name))
        if chosen.action is None:
            raise Unreadable(f"`{plain(use.symbol)}` is random, but is used as an action", use.symbol.span)
        if TIME in chosen.action.free and stage is None:
            raise Unreadable("a policy that changes with the stage is used without a stage", use.symbol.span)
        return Quantity(at(chosen.action, {STATE: state, TIME: stage or ZERO}))
    if action_node is None or letters.is_hole(action_node):
        return Quantity(policies.probability(chosen, state, ACTION, stage, scope), (ACTION,), distribution=True)
    return Quantity(
        policies.probability(chosen, state, element(letters.assigned(action_node), "action", scope), stage, scope)
    )


def marginal(chosen: Policy, time: Term, start: Term | None, scope: Scope) -> Term:
    """Return the distribution of the state at a time, in STATE."""
    process, target = trajectories.process(scope, chosen, start), scope.fresh("·m", "state")
    return at(t.Expect(process, equal(t.Slot(process.track, "state", time), target), ONE), {target: STATE})
