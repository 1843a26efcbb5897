"""The MDP that a step speaks of: its kernel, its rewards and its discount, and the named quantities built on them."""

from typing import NamedTuple

from symcheck.core import terms as t
from symcheck.core.build import MINUS_ONE, ONE, ZERO, at, equal, mul, shift, subtract, total
from symcheck.core.terms import ACTION, MOVE, NEXT, OUTCOME, STATE, TIME, UNDEFINED, Param, Term
from symcheck.resolve import traits
from symcheck.resolve.entries import Aim, Discount, Usage
from symcheck.resolve.formulas.scope import Scope
from symcheck.syntax.printing import mark
from symcheck.syntax.tree import Unreadable
from symcheck.theories import mdp as theory
from symcheck.theories import signatures

GAMMA = Param("γ", "discount", "unit", ())


class World(NamedTuple):
    """A kernel, and the name of the reward that goes with it."""

    kernel: Term  # in TIME, STATE, ACTION, NEXT
    reward: str


def kernel(accent: str, scope: Scope) -> Term:
    name = "P" + mark(accent)
    stage = (TIME,) if scope.step.ask(traits.STAGED.of(name)) else ()
    return Param(name, "transition", "distribution", (*stage, *MOVE))


def named_kernel(accent: str, scope: Scope) -> Term:
    """Return a kernel that the step writes out. Values with the same accent use it from then on."""
    scope.step.note(traits.SECOND_KERNEL.of(mark(accent)))
    return kernel(accent, scope)


def reward_name(scope: Scope) -> str:
    return "c" if minimises(scope) else "r"


def minimises(scope: Scope) -> bool:
    """A step that shows rewards or costs is about those. Any other follows the goal of the document."""
    step = scope.step
    if step.ask(traits.REWARDS):
        return False
    goal = step.table.latest(Aim)
    if goal and goal.minimises:
        return step.look_up(Aim) is not None
    return bool(step.ask(traits.COSTS))


def discount(scope: Scope) -> Param:
    own = None if any("γ" in side.names for side in scope.step.sides) else scope.step.look_up(Discount)
    return Param(own.letter, "discount", "unit", ()) if own else GAMMA


def world(scope: Scope, accent: str = "", reward: str | None = None) -> World:
    if reward is None:
        scope.step.note(traits.VALUES)
    own_kernel = accent and scope.step.shows(traits.SECOND_KERNEL.of(mark(accent)))
    own_reward = mark(accent) if accent and scope.step.shows(traits.SECOND_REWARD.of(mark(accent))) else ""
    return World(kernel(accent if own_kernel else "", scope), reward or reward_name(scope) + own_reward)


def reward_arguments(name: str, scope: Scope) -> int:
    """How many of (s, a, s') the rewards depend on: as many as the step shows."""
    given = scope.step.mdp
    if given and given.reward_arguments and name == reward_name(scope):
        return given.reward_arguments
    shown = scope.step.ask(traits.REWARD_ARGUMENTS.of(name))
    return (
        1
        if shown == (1,) and not scope.step.look_up(Usage, traits.MEAN_STATE_REWARD)
        else 3
        if is_random(name, scope)
        else max((2, *shown))
    )


def _reward_places(name: str, scope: Scope) -> tuple[Term, ...]:
    return (ACTION,) if scope.step.ask(traits.ARMS) else MOVE[: reward_arguments(name, scope)]


def is_random(name: str, scope: Scope) -> bool:
    given = scope.step.mdp
    return (
        bool(scope.step.ask(traits.OUTCOMES)) and name == reward_name(scope) and not (given and given.reward_arguments)
    )


def outcome_law(scope: Scope) -> Term:
    name = reward_name(scope)
    if not is_random(name, scope):
        return ONE
    return Param("q", "reward", "distribution", (*_reward_places(name, scope), OUTCOME))


def outcome_value(outcome: Term, scope: Scope) -> Term:
    term = Param(reward_name(scope), "reward", "real", (outcome,))
    scope.step.reward_terms[term] = Param(term.name, "reward", "real", (OUTCOME,))
    return term


def reward(name: str, args: tuple[Term, ...], scope: Scope, time: Term = TIME) -> Term:
    """Return the mean reward given (s, a) or (s, a, s'), or given s alone if it depends on no more."""
    count = reward_arguments(name, scope)
    stage = (TIME,) if scope.step.ask(traits.STAGED.of(name)) else ()
    parameter = (
        outcome_value(OUTCOME, scope)
        if is_random(name, scope)
        else Param(name, "reward", "real", (*stage, *_reward_places(name, scope)))
    )
    mean = total(OUTCOME, outcome_law(scope), parameter) if is_random(name, scope) else parameter
    on_arrival = count == 1 and len(args) > 1 and not is_random(name, scope)
    if on_arrival := on_arrival and scope.step.choose("state-reward") == "arrival":
        mean = at(mean, {STATE: NEXT})
    if NEXT in mean.free and len(args) < 3:
        mean = total(NEXT, kernel("", scope), mean)
    term = at(mean, {TIME: time, **dict(zip(MOVE, args, strict=False))})
    scope.step.reward_terms[term] = parameter
    return term


def _steady(term: Term) -> Term:
    if TIME in term.free:
        raise Unreadable("a kernel or reward that changes with the stage is used without a stage")
    return term


def moves(policy: Term, where: World) -> Term:
    """Return the policy's transition matrix, in STATE and NEXT."""
    return _steady(total(ACTION, policy, where.kernel))


def mean_reward(where: World, scope: Scope) -> Term:
    return reward(where.reward, (STATE, ACTION), scope)


def _alive(scope: Scope) -> Term:
    given = scope.step.mdp
    return given.alive if given and given.alive else ONE


def _laws(where: World, scope: Scope, sign: Term = ONE) -> tuple[Term, ...]:
    return _steady(where.kernel), _steady(mul(sign, mean_reward(where, scope))), discount(scope), _alive(scope)


def value(policy: Term, where: World, scope: Scope) -> Term:
    return signatures.VALUE(_steady(policy), *_laws(where, scope))


def action_value(policy: Term, where: World, scope: Scope) -> Term:
    return signatures.ACTION_VALUE(_steady(policy), *_laws(where, scope))


def lookahead(values: Term, where: World, scope: Scope, factor: Term | None = None) -> Term:
    """Return r + γ P v, in STATE and ACTION."""
    return theory.lookahead(values, where.kernel, mean_reward(where, scope), factor or discount(scope))


def best(action_values: Term, scope: Scope) -> Term:
    return t.Over("min" if minimises(scope) else "max", ACTION, action_values)


def greedy(action_values: Term, scope: Scope) -> Term:
    return t.Over("argmin" if minimises(scope) else "argmax", ACTION, action_values)


def _optimum(signature: signatures.Signature, where: World, scope: Scope) -> Term:
    """The least cost is the negative of the most that the negated costs can earn."""
    sign = MINUS_ONE if minimises(scope) else ONE
    return mul(sign, signature(*_laws(where, scope, sign)))


def optimal_value(where: World, scope: Scope) -> Term:
    return _optimum(signatures.OPTIMAL_VALUE, where, scope)


def optimal_action_value(where: World, scope: Scope) -> Term:
    return _optimum(signatures.OPTIMAL_ACTION_VALUE, where, scope)


def visitation(reading: str, policy: Term, start: Term, where: World, scope: Scope) -> Term:
    laws = _steady(policy), _steady(where.kernel)
    if reading == "stationary":
        return signatures.STATIONARY(*laws)
    counts = signatures.VISITATION(*laws, start, discount(scope), _alive(scope))
    return mul(subtract(ONE, discount(scope)), counts) if reading == "normalized" else counts


def average_reward(policy: Term, where: World, scope: Scope) -> Term:
    return total(
        (STATE, ACTION), visitation("stationary", policy, ONE, where, scope), policy, mean_reward(where, scope)
    )


def finite_value(policy: Term | None, where: World, stage: Term, last: Term, factor: Term, scope: Scope) -> Term:
    """Return the value of the stages from `stage` to `last`, under a policy or else the best one."""
    name = t.Var("·V", "function")
    gains = lookahead(t.Recall(name, (shift(TIME, 1),), (STATE,)), where, scope, factor)
    here = best(gains, scope) if policy is None else total(ACTION, policy, gains)
    after = t.Cases(equal(TIME, shift(last, 1)), ZERO, UNDEFINED)
    return t.Recursion(name, (TIME,), t.Cases(t.Test("<=", TIME, last), here, after), (stage,))
