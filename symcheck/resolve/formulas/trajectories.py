"""The process that trajectories follow, and the rewards and returns along them."""

from symcheck.core import terms as t
from symcheck.core.build import ONE, ZERO, equal, mul, number, shift, subtract
from symcheck.core.terms import STATE, Term
from symcheck.resolve import letters, traits
from symcheck.resolve.entries import Trajectory
from symcheck.resolve.formulas import mdp, policies
from symcheck.resolve.formulas.scope import Policy, Scope
from symcheck.resolve.formulas.variables import at_time, free_integer, integer, is_infinite
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Node


def origin(scope: Scope) -> int:
    """Return the first time. A step that spells time 0 starts there, unless it is about τ, which has one start."""
    step = scope.step
    if "time" in step.table.conventions:
        return int(step.choose("time"))
    symbols = [symbol for side in step.sides for symbol in letters.symbols_in(side)]
    at_zero = any(plain(time) == "0" for x in symbols if letters.sort_of(x) and (time := letters.time_of(x)))
    about_tau = any(x.name == "τ" for x in symbols)
    if declared := step.look_up(Trajectory):
        from_zero = at_zero or any(x.sub and plain(x.sub) == "t=0" for x in symbols)
        return 0 if from_zero and not (about_tau or scope.use) else declared.start
    return 0 if at_zero and not about_tau else int(step.choose("time"))


def start(node: Node | None, scope: Scope) -> Term:
    """Return a start distribution, in STATE. One that is not named is the first that the step names."""
    if node is not None:
        scope.step.note(traits.STARTS, plain(node))
        scope.step.note(traits.START.of(plain(node)))
    named = scope.step.ask(traits.STARTS)
    name = plain(node) if node is not None else named[0] if named and "μ" not in named else "μ"
    return t.Param("μ" if scope.step.mdp else name, "start", "distribution", (STATE,))


def given_first_state(scope: Scope) -> t.Slot | None:
    """Return s_0 if the step has it free and names no start distribution, and the file starts all episodes there."""
    step = scope.step
    firsts = [time for sort, time in step.ask(traits.OUTER_SLOTS) if sort == "state" and time in (ZERO, ONE)]
    if not firsts or step.ask(traits.STARTS) or step.choose("start") == "distribution":
        return None
    return t.Slot(t.OUTER_TRACK, "state", firsts[0])


def process(scope: Scope, policy: Policy, first: Term | None = None, kernel: Term | None = None) -> t.Process:
    memory = scope.step.table.conventions.get("process", "markov")
    if memory != "markov":
        scope.step.choose("process")
    laws = (
        first or start(None, scope),
        policies.law(policy, scope),
        kernel or mdp.kernel("", scope),
        mdp.outcome_law(scope),
    )
    return t.Process(f"τ{scope.depth}", origin(scope), memory, *laws)


def inside(scope: Scope, law: t.Process, policy: Policy | None) -> Scope:
    """Return the scope of a new trajectory. Sums outside it still bind what they spell."""
    spelled = tuple(binder._replace(time=None) for binder in scope.timed if not isinstance(binder.value, str))
    return scope.but(track=law.track, timed=spelled, policy=policy, depth=scope.depth + 1)


def horizon(scope: Scope) -> Term:
    named = scope.step.ask(traits.HORIZONS)
    return free_integer(named[0] if named else "T", scope)


def is_truncated(scope: Scope) -> bool:
    """Whether infinite sums are cut at a free horizon: an infinite trajectory has no probability of its own."""
    declared = scope.step.look_up(Trajectory)
    endless = declared.last_state is None if declared else bool(scope.step.ask(traits.ENDLESS))
    return endless and bool(scope.step.ask(traits.TRAJECTORY_LAW))


def last_times(scope: Scope) -> tuple[Term, Term] | None:
    """Return the times of τ's last state and last action, or None if it is infinite."""
    declared = scope.step.look_up(Trajectory)
    if is_truncated(scope):
        return shift(horizon(scope), 1), horizon(scope)
    if declared and declared.last_state and declared.last_action:
        if is_infinite(declared.last_state, scope):
            return None
        return integer(declared.last_state, scope), integer(declared.last_action, scope)
    if not scope.step.ask(traits.TRAJECTORY_LAW) and (
        not scope.step.ask(traits.HORIZONS) or scope.step.ask(traits.ENDLESS)
    ):
        return None
    state, action = {"action": (0, 0), "state": (0, -1), "next-state": (1, 0)}[scope.step.choose("trajectory")]
    return shift(horizon(scope), state), shift(horizon(scope), action)


def matching(sort: t.Sort, low: Term, high: Term, inner: Scope, outer: Scope) -> Term:
    """Return the event that two trajectories agree on their states, or their actions, over a range of times."""
    time = inner.fresh("·u", "int")
    return t.Range("prod", time, low, high, equal(t.Slot(inner.track, sort, time), at_time(sort, time, outer)))


def guess_truncation(node: Node, scope: Scope) -> None:
    """An infinite trajectory has no probability. It can be cut short, unless values or discounts look past the cut."""
    if scope.step.ask(traits.VALUES) or any(letters.mentions(side, "γ") for side in scope.step.sides):
        scope.guess("an infinite trajectory has no probability, so the step was read with every finite horizon", node)


def whole(inner: Scope, outer: Scope, node: Node) -> Term:
    """Return the event that a new trajectory is τ."""
    outer.step.note(traits.TRAJECTORY_LAW)
    if is_truncated(outer):
        guess_truncation(node, outer)
    first = number(origin(outer))
    last_state, last_action = last_times(outer) or (first, first)
    has_a_state = t.Cases(t.Test("<=", first, last_state), ONE, t.UNDEFINED)
    return mul(
        has_a_state,
        matching("state", first, last_state, inner, outer),
        matching("action", first, last_action, inner, outer),
    )


def episode_end(scope: Scope) -> Term | None:
    """Return the time of the terminal state, in a step that speaks of both a return and a horizon."""
    if not scope.step.ask(traits.RETURNS) or not scope.step.ask(traits.HORIZONS):
        return None
    reading = scope.step.choose("episode")
    return None if reading == "endless" else shift(horizon(scope), int(reading == "last-move"))


def until_the_end(term: Term, time: Term, scope: Scope) -> Term:
    """Make a reward or a value zero once the episode is over."""
    end = episode_end(scope)
    return term if end is None else mul(t.Test("<", time, end), term)


def move_reward(time: Term, scope: Scope) -> Term:
    """Return the reward of the move from `time` to `time + 1`."""
    name, given = mdp.reward_name(scope), scope.step.mdp
    if given and given.reward_arguments:
        reading = "transition"
    else:
        is_random = scope.step.shows(traits.RANDOM_REWARDS) or scope.step.ask(traits.ARMS)
        reading = "random" if is_random else scope.step.choose("rewards")
    if reading == "random":
        scope.step.note(traits.OUTCOMES)
        return until_the_end(mdp.outcome_value(at_time("outcome", time, scope), scope), time, scope)
    args = [at_time("state", time, scope), at_time("action", time, scope)]
    if reading == "transition":
        scope.step.note(traits.REWARD_ARGUMENTS.of(name), 3)
        args.append(at_time("state", shift(time, 1), scope))
    return until_the_end(mdp.reward(name, tuple(args), scope, time), time, scope)


def move_of_reward(node: Node, scope: Scope) -> Term:
    """Return the time of the move that earns the reward with this subscript."""
    return shift(integer(node, scope), 0 if scope.step.choose("first-reward") == "t" else -1)


def rewards_from(time: Term, last: Term | None, discount: Term, scope: Scope) -> Term:
    step, inner = scope.fresh("·k", "int"), scope.binding({})
    weight = ONE if discount is ONE else t.Pow(discount, step)
    length = None if last is None else subtract(last, time)
    return t.Range("sum", step, ZERO, length, mul(weight, move_reward(t.Add((time, step)), inner)))


def future_return(time: Term, scope: Scope) -> Term:
    scope.step.note(traits.RETURNS)
    end = episode_end(scope)
    if end is None and is_truncated(scope):
        end = shift(horizon(scope), 1)
    return rewards_from(time, None if end is None else shift(end, -1), mdp.discount(scope), scope)


def total_return(scope: Scope) -> Term:
    last = last_times(scope)
    discounted = last is None or scope.step.choose("return") == "discounted"
    return rewards_from(number(origin(scope)), last and last[1], mdp.discount(scope) if discounted else ONE, scope)


def note_horizon(name: str, scope: Scope) -> None:
    if name in ("T", "H"):
        scope.step.note(traits.HORIZONS, name)
