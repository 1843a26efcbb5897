"""Rewards, costs and returns."""

from dataclasses import replace

from symcheck.core import terms as t
from symcheck.core.build import shift, total
from symcheck.core.terms import ACTION, STATE, TIME
from symcheck.resolve import letters, traits
from symcheck.resolve.entries import Usage
from symcheck.resolve.formulas import mdp, members, policies, trajectories
from symcheck.resolve.formulas.indexing import indexed
from symcheck.resolve.formulas.quantities import Quantity
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.uses import Use
from symcheck.resolve.formulas.values import ended
from symcheck.resolve.formulas.variables import element, integer
from symcheck.syntax.printing import mark, plain
from symcheck.syntax.tree import Node, Unreadable, applications, is_named, operands


def _reward_name(use: Use, scope: Scope) -> str:
    symbol = use.symbol
    is_cost = symbol.name not in ("r", "R", "\\mathcal{R}")
    scope.step.note(traits.COSTS if is_cost else traits.REWARDS)
    if symbol.name == "r":
        scope.step.note(traits.SMALL_REWARDS)
    if symbol.accent:
        scope.step.note(traits.SECOND_REWARD.of(mark(symbol.accent)))
    return ("c" if is_cost else "r") + mark(symbol.accent)


def reward(use: Use, scope: Scope) -> Quantity | None:
    """Read r(s), r(s,a), r(s,a,s'), r_π, and the same with states and actions as scripts."""
    symbol, step = use.symbol, scope.step
    if (
        symbol.primes
        or symbol.accent not in ("", "hat")
        or not use.only(policies=1, integers=1)
        or any(map(letters.is_theta, use.policies))
    ):
        return None
    nodes = [letters.assigned(node) for node in use.elements + use.given + use.arguments]
    if any(plain(node) == "τ" for node in nodes) or (use.integers and not nodes and not step.ask(traits.PAIRS)):
        return None
    if any(members.is_response(node, scope) for node in nodes):
        return None
    if symbol.name in "cC" and ((len(nodes) < 2 and not use.policies) or step.declares(symbol.name)):
        return None
    if not nodes and not use.policies and not step.ask(traits.VECTORS):
        return None
    name = _reward_name(use, scope)
    if use.call and use.policies and not nodes:
        law = policies.stationary_law(policies.of_symbol(use, scope), scope)
        scope.guess(f"`{plain(symbol)}{plain(use.call)}` was read as the average reward", symbol)
        return Quantity(mdp.average_reward(law, mdp.world(scope), scope))
    if use.integers:
        step.note(traits.STAGED.of(name))
    if use.elements and letters.sort_of(nodes[0]) == "action" and len(nodes) > 1:
        nodes[:2] = nodes[1::-1]
    elif len(use.elements) == 3 and letters.sort_of(nodes[2]) == "action":
        nodes[1:] = nodes[:0:-1]
    elif [plain(x) for x in nodes] == ["s'", "s", "a"]:
        nodes = [*nodes[1:], nodes[0]]
    if len(nodes) > 3:
        raise Unreadable("a reward takes at most a state, an action and a next state", symbol.span)
    averaged = use.policies or len(nodes) < 2
    if not use.policies and nodes:
        step.note(traits.REWARD_ARGUMENTS.of(name), len(nodes))
    if not nodes:
        step.note(traits.VECTORS, "rewards")
        if not use.policies and step.ask(traits.PAIRS):
            stage = integer(use.integers[0], scope) if use.integers else TIME
            return Quantity(mdp.reward(name, (STATE, ACTION), scope, stage), (STATE, ACTION))
    if averaged and (not nodes or mdp.reward_arguments(name, scope) > 1):
        if nodes and not use.policies and not step.look_up(Usage, traits.MEAN_STATE_REWARD):
            scope.guess(f"`{plain(symbol)}` of a state alone was read as the policy's mean reward", symbol)
            # With r(s) on both sides, a step may hold under any reading of it.
            if step.ask(traits.REWARD_ARGUMENTS.of(name)) and not all(map(_has_state_reward, step.sides)):
                step.note(traits.MEAN_STATE_REWARD)
        policy = policies.stationary_law(policies.of_symbol(use, scope), scope)
        return indexed(Quantity(total(ACTION, policy, mdp.reward(name, (STATE, ACTION), scope)), (STATE,)), use, scope)
    holes = len(nodes) == 2 and letters.is_hole(nodes[1])
    args = tuple(
        var if holes and var is ACTION else element(node, var.sort, scope)
        for node, var in zip(nodes, t.MOVE, strict=False)
    )
    time = letters.time_of(nodes[0]) if not use.integers else use.integers[0]
    term = mdp.reward(name, args, scope, integer(time, scope) if time and step.ask(traits.STAGED.of(name)) else TIME)
    if TIME in term.free:
        raise Unreadable("a reward that changes with the stage is used without a stage", symbol.span)
    return ended(
        Quantity(term, (ACTION,) if holes else ()), replace(use, elements=[], given=[], arguments=nodes), scope
    )


def _has_state_reward(side: Node) -> bool:
    return any(
        is_named(head, *letters.REWARD_NAMES) and len(operands(call.body)) == 1 for head, call in applications(side)
    )


def timed_reward(use: Use, scope: Scope) -> Quantity | None:
    time = letters.time_of(use.symbol)
    if time is None or use.inputs or not use.only(integers=1):
        return None
    if scope.step.ask(traits.PAIRS) and scope.track == t.OUTER_TRACK:
        return None  # beside a vector over pairs, r_h is one too
    scope.step.note(traits.REWARDS)
    if scope.in_default:
        return Quantity(trajectories.move_reward(shift(integer(time, scope), -1), scope))
    if use.symbol.name == "R" and scope.step.shows(traits.SMALL_REWARDS):
        if scope.step.choose("R_t") == "return":
            return Quantity(trajectories.future_return(integer(time, scope), scope))
    elif use.symbol.name == "r":
        scope.step.note(traits.SMALL_REWARDS)
    if (
        not letters.mentions(time, "t", "T", "h", "H")
        and letters.mentions(time, "i", "j", "m")
        and scope.track == t.OUTER_TRACK
        and any(
            letters.mentions(side, *letters.STATES, *"aγπ", *letters.EXPECTATIONS, *letters.RESPONSES)
            for side in scope.step.sides
        )
    ):
        scope.guess(f"`{plain(use.symbol)}` was read as the reward at a time", use.symbol, f"let {plain(use.symbol)}")
    return Quantity(trajectories.move_reward(trajectories.move_of_reward(time, scope), scope))


def future_return(use: Use, scope: Scope) -> Quantity | None:
    if (
        use.inputs
        or len(use.integers) != 1
        or not use.only(integers=1)
        or use.symbol.accent
        or use.symbol.primes
        or use.symbol.sup
    ):
        return None
    return Quantity(trajectories.future_return(integer(use.integers[0], scope), scope))


def total_return(use: Use, scope: Scope) -> Quantity | None:
    if [plain(node) for node in use.inputs] != ["τ"] or not use.only() or use.symbol.accent or use.symbol.primes:
        return None
    return Quantity(trajectories.total_return(scope))
