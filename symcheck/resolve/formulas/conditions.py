"""What stands before and after the bar of a probability: events about a trajectory, and the law that it follows."""

from dataclasses import dataclass, field, replace

from symcheck.core import terms as t
from symcheck.core.build import ONE, equal, mul, number, shift, subtract
from symcheck.core.terms import Term
from symcheck.resolve import letters, traits
from symcheck.resolve.binding import variables_of
from symcheck.resolve.formulas import policies, sets, trajectories
from symcheck.resolve.formulas.quantities import number as as_number
from symcheck.resolve.formulas.scope import Policy, Scope
from symcheck.resolve.formulas.uses import is_policy, is_start, use_of
from symcheck.resolve.formulas.variables import at_time, element, integer, is_element
from symcheck.syntax.indices import shifted
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import (
    Group,
    Joined,
    Node,
    Spread,
    Symbol,
    Unreadable,
    factors,
    is_named,
    is_relation,
    operands,
)

COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")


@dataclass
class Law:
    """The parts of a process that a formula names."""

    policy: Policy | None = None
    start: Term | None = None
    kernel: Term | None = None
    events: list[Node] = field(default_factory=list)

    def follow(self, policy: Policy, node: Node) -> None:
        if self.policy is not None and self.policy != policy:
            raise Unreadable("two policies are given for one trajectory", node.span)
        self.policy = policy

    def take(self, node: Node, scope: Scope) -> bool:
        """Record a policy, a start distribution or a law such as `p_θ(τ)`. Return whether the node was one."""
        head, *rest = factors(node)
        if is_policy(node, scope) or (isinstance(node, Symbol) and node.name in "bβ"):
            self.follow(policies.policy(node, scope), node)
        elif is_start(node):
            self.start = trajectories.start(node, scope)
        elif (
            isinstance(head, Symbol)
            and len(rest) <= 1
            and (head.name in letters.PROBABILITIES | {"ρ"} or is_policy(head, scope))
        ):
            call = rest[0] if rest and isinstance(rest[0], Group) else None
            use = use_of(head, call, scope)
            if (rest and not call) or use.labels or use.integers or use.elements:
                return False
            if head.accent and not is_policy(head, scope):
                return False
            if any(not (is_named(x, "τ") or letters.is_hole(x)) for x in use.arguments):
                return False
            for part in [head] if is_policy(head, scope) else use.policies + use.starts:
                self.take(part, scope)
            self.events += [x for x in use.given if not self.take(x, scope)]
        else:
            return False
        return True

    def process(self, scope: Scope, node: Node, matters: bool = True) -> t.Process:
        return trajectories.process(
            scope, self.policy or policies.default(scope, node, matters), self.start, self.kernel
        )


def as_spread(node: Node) -> Spread | None:
    """Read `s_1, ..., s_T`, `s_{1:T}` or `s_{<t}`. A range that is open at its start has `·` there."""
    if isinstance(node, Spread):
        return node
    if not isinstance(node, Symbol) or node.sup or not isinstance(ends := node.sub, Joined) or len(ends.operands) != 2:
        return None
    low, high = ends.operands
    if ends.kind == "colon" or (ends.signs[0] in ("<", "<=") and letters.is_hole(low)):
        high = shifted(high, -1) if ends.signs == ("<",) else high
        return Spread(replace(node, sub=None), low, None if is_named(high, "∞") else high, span=node.span)
    return None


def history_end(node: Node) -> Node | None:
    """Return the t of a history: `h_t` or `F_t`, which end with a state, or `τ_{:t}`, which ends with an action."""
    if isinstance(node, Symbol) and node.name in ("h", "H", "\\mathcal{H}", "\\mathcal{F}") and not node.sup:
        return node.sub if letters.is_index(node.sub) else None
    spread = as_spread(node)
    return spread.high if spread and spread.symbol.name == "τ" and plain(spread.low) in "·01" else None


def spread_times(spread: Spread, scope: Scope) -> tuple[t.Sort, Term, Term]:
    sort = letters.sort_of(spread.symbol) or ("outcome" if spread.symbol.name in letters.REWARDS else None)
    if sort is None or spread.symbol.accent or spread.symbol.primes or spread.symbol.sup:
        raise Unreadable(f"`{plain(spread)}` is not a run of states, actions or rewards", spread.span)
    low = number(trajectories.origin(scope)) if letters.is_hole(spread.low) else integer(spread.low, scope)
    if spread.high is None:
        scope.step.note(traits.ENDLESS)
        scope.step.note(traits.TRAJECTORY_LAW)
        trajectories.guess_truncation(spread, scope)
    high = (
        shift(trajectories.horizon(scope), int(sort == "state")) if spread.high is None else integer(spread.high, scope)
    )
    if sort == "outcome":
        scope.step.note(traits.OUTCOMES)
        lag = 0 if scope.step.choose("first-reward") == "t" else -1
        low, high = shift(low, lag), shift(high, lag)
    return sort, low, high


def slot_of(node: Node, scope: Scope) -> tuple[t.Sort, Term] | None:
    """Return the sort and time of a trajectory's variable; for a reward, those of its outcome."""
    time = letters.time_of(node)
    if time is None or not isinstance(node, Symbol):
        return None
    if node.sub and node.sup:
        raise Unreadable(f"`{plain(node)}` is from a sampled trajectory, which is out of scope", node.span)
    if sort := letters.sort_of(node):
        return sort, integer(time, scope)
    scope.step.note(traits.OUTCOMES)
    scope.step.note(traits.RANDOM_REWARDS)
    return "outcome", trajectories.move_of_reward(time, scope)


def _compares_elements(left: Node, right: Node, scope: Scope) -> bool:
    """In `X = 1` or `X + Y = z`, a random variable stands for its value."""
    random = [side for side in (left, right) if scope.step.is_random(plain(side))]
    if random and (len(random) == 2 or any(not isinstance(x, Symbol) or plain(x) in "cktn" for x in (left, right))):
        return False
    for variable in random:
        scope.step.note(traits.VALUE_OF.of(plain(right if variable is left else left)), plain(variable))
    return is_element(left, scope) or is_element(right, scope)


def comparison(node: Node, scope: Scope) -> Term:
    """Read a condition as a term that is 1 where it holds and 0 elsewhere."""
    if isinstance(node, Group) and node.bracket in "([{" and not node.sup:
        return comparison(node.body, scope)
    if isinstance(node, Joined) and node.kind in ("list", "set") and "∪" not in node.signs:
        return mul(*(comparison(item, scope) for item in node.operands))
    if isinstance(node, Joined) and node.signs in (("in",), ("∉",)):
        inside = sets.membership(variables_of(node.operands[0]), node.operands[1], scope)
        return inside if node.signs == ("in",) else subtract(ONE, inside)
    if not isinstance(node, Joined) or not is_relation(node, *COMPARISONS):
        raise Unreadable(f"`{plain(node)}` is not a condition that symcheck can read", node.span)
    tests: list[Term] = []
    for sign, left, right in zip(node.signs, node.operands, node.operands[1:], strict=False):
        if (
            isinstance(left, Group)
            and isinstance(right, Group)
            and len(operands(left.body)) == len(operands(right.body)) > 1
        ):
            same = mul(
                *(
                    comparison(Joined("relation", ("=",), pair), scope)
                    for pair in zip(operands(left.body), operands(right.body), strict=True)
                )
            )
            tests.append(same if sign == "=" else subtract(ONE, same))
        elif sign in ("=", "!=") and _compares_elements(left, right, scope):
            left, right = (left, right) if is_element(left, scope) else (right, left)
            value = element(left, None, scope)
            tests.append(t.Test(sign, value, element(right, value.result, scope)))
        else:
            tests.append(t.Test(sign, as_number(scope.read(left)), as_number(scope.read(right))))
    return mul(*tests)


def event(node: Node, inner: Scope, outer: Scope) -> Term:
    """Read one event about the inner trajectory. A variable that is named alone has the value that it has outside."""
    if plain(node) == "τ":
        return trajectories.whole(inner, outer, node)
    if end := history_end(node):
        if is_named(node, "τ") or not outer.step.shows(traits.HISTORY):
            outer.guess(f"`{plain(node)}` was read as the trajectory up to that time", node)
        first, last = number(trajectories.origin(outer)), integer(end, outer)
        last_action = last if is_named(node, "τ") else shift(last, -1)
        return mul(
            trajectories.matching("state", first, last, inner, outer),
            trajectories.matching("action", first, last_action, inner, outer),
        )
    sides = node.operands if isinstance(node, Joined) and node.signs == ("=",) else (node, node)
    if (
        (spread := as_spread(sides[0]))
        and (other := as_spread(sides[1]))
        and plain(spread).lower() == plain(other).lower()
    ):
        return trajectories.matching(*spread_times(spread, outer), inner, outer)
    for variable, value in (sides, sides[::-1]):
        if slot := slot_of(variable, outer):
            sort, time = slot
            if value is variable or (sort == "outcome" and letters.time_of(value) == letters.time_of(variable)):
                return equal(t.Slot(inner.track, *slot), at_time(sort, time, outer, letters.time_of(variable)))
            if sort == "outcome" and not is_named(value, *letters.REWARDS):
                break
            # In `S_{t+1} = S_t` both are random; in `S_t = s_t` and `A_t = π(s_t)` the right side is a value.
            random = any(letters.time_of(x) and x.name.isupper() for x in factors(value) if isinstance(x, Symbol))
            own = (
                isinstance(value, Symbol)
                and isinstance(variable, Symbol)
                and value.name == variable.name
                and letters.time_of(value)
            )
            return equal(
                t.Slot(inner.track, *slot), element(value, sort, inner.but(timed=()) if random or own else outer)
            )
    if isinstance(node, Joined) and node.kind == "set" and set(node.signs) == {"∩"}:
        return mul(*(event(item, inner, outer) for item in node.operands))
    return comparison(node, inner)
