"""Sums, integrals, products and extremes."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from symcheck.core import terms as t
from symcheck.core.build import ONE, ZERO, add, at, divide, equal, mul, number, shift
from symcheck.core.linear import constant
from symcheck.core.terms import ACTION, STATE, Term, is_open
from symcheck.resolve import letters, traits
from symcheck.resolve.binding import bound_by, bound_within, free_symbols, variables_of
from symcheck.resolve.entries import Dimension, Samples
from symcheck.resolve.formulas import mdp, members, policies, quantities, responses, sets, trajectories
from symcheck.resolve.formulas.conditions import as_spread, comparison, slot_of, spread_times
from symcheck.resolve.formulas.quantities import Quantity
from symcheck.resolve.formulas.scope import Policy, Scope, TimedBinder
from symcheck.resolve.formulas.variables import free_integer, integer, is_infinite, is_real, loose_sort
from symcheck.syntax.indices import linear
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import (
    Group,
    Joined,
    Node,
    Number,
    Spread,
    Sum,
    Symbol,
    Unreadable,
    descendants,
    factors,
    is_named,
    list_of,
    operands,
    product_of,
)

Wrap = Callable[[Term], Term]


def bind_variable(node: Node, sort: t.Sort | None, body: Node, scope: Scope) -> tuple[t.Var, Scope]:
    """Bind one state, action, reward or integer for the reading of `body`."""
    if not isinstance(node, Symbol):
        raise Unreadable(f"`{plain(node)}` is not a variable", node.span)
    name, time = plain(node), letters.time_of(node)
    own = letters.sort_of(node) or ("outcome" if node.name in letters.REWARDS else None)
    if own and sort and own != sort and not (node.name == "u" and sort == "int"):
        raise Unreadable(f"`{name}` is given a range of another sort", node.span)
    sort = sort or own or loose_sort(node, None, scope)
    if members.split(node, scope):
        sort, time = members.TOKEN, None
    elif members.is_declared(node, scope):
        time = None
    if (
        node.name[0] == "\\"
        or (node.name in "πτ·∞" and sort != "int")
        or (is_open(sort) and (is_real(node, scope) or scope.step.declares(name)))
    ):
        raise Unreadable(f"it is unclear what `{name}` ranges over", node.span)
    if sort == "outcome":
        scope.step.note(traits.OUTCOMES)
        scope.step.note(traits.RANDOM_REWARDS)
    var = scope.fresh(name, sort)
    inner = scope.but(indices=(*scope.indices, node))
    if time is None:
        return var, inner.binding({name: Quantity(var)})
    # In `\sum_{s_t} \sum_t ...` the time is bound further in, so the sum binds only what it spells.
    bound_inside = bound_within(body)
    slot = None if bound_inside & set(letters.symbols_in(time)) else slot_of(node, scope)
    names = {name: Quantity(var)} if sort == "outcome" else {}
    return var, inner.binding(dict(names)).but(timed=(*scope.timed, TimedBinder(sort, time, slot and slot[1], var)))


def _upper(node: Node, scope: Scope) -> Term | None:
    inside = node.body if isinstance(node, Group) and node.bracket == "|" else None
    if isinstance(inside, Symbol) and members.is_response(inside, scope):
        return responses.length(inside, scope, ends_a_range=True)
    if not is_infinite(node, scope):
        return integer(node, scope)
    scope.step.note(traits.ENDLESS)
    return trajectories.horizon(scope) if trajectories.is_truncated(scope) else None


def _set_of_integers(node: Node, scope: Scope) -> tuple[Term, Term | None] | None:
    if isinstance(node, Group) and node.bracket == "[" and len(operands(node.body)) <= 2:
        *first, high = operands(node.body)
        return integer(first[0], scope) if first else ONE, integer(high, scope)
    if isinstance(node, Group) and node.bracket == "{":
        values = [constant(linear(x)) for x in operands(node.body)]
        if (low := values[0]) is not None and values == list(range(low, low + len(values))):
            return number(low), number(low + len(values) - 1)
        if isinstance(node.body, Spread) and not node.body.symbol.name and node.body.high:
            return integer(node.body.low, scope), integer(node.body.high, scope)
    return (ZERO, _upper(Symbol("∞"), scope)) if is_named(node, "\\mathbb{N}") else None


def _limits(item: Node, top: Node | None, scope: Scope) -> tuple[Node, Term, Term | None] | None:
    """Read a range of integers: `t=0` with a top, `t >= 0`, `0 <= k < n` or `h \\in [H]`."""
    if not isinstance(item, Joined):
        return None
    signs, parts = item.signs, item.operands
    if signs == ("in",) and top is None and (ends := _set_of_integers(parts[1], scope)):
        return parts[0], *ends
    if len(signs) == 2 and set(signs) <= {"<", "<="} and top is None:
        high = _upper(parts[2], scope)
        return parts[1], shift(integer(parts[0], scope), signs[0] == "<"), high and shift(high, -(signs[1] == "<"))
    if (
        not letters.is_index(parts[0], letters.INDICES | {"s", "r"})
        or len(signs) != 1
        or (letters.sort_of(parts[0]) and top is None)
    ):
        return None
    if signs == ("=",) and top is None and scope.step.ask(traits.HORIZONS):
        scope.guess("a sum with no upper limit was read as infinite", item)
    if signs[0] in ("=", ">", ">="):
        return parts[0], shift(integer(parts[1], scope), signs == (">",)), _upper(top or Symbol("∞"), scope)
    if signs[0] in ("<", "<=") and top is None:
        high = _upper(parts[1], scope)
        return parts[0], number(trajectories.origin(scope)), high and shift(high, -(signs == ("<",)))
    return None


def _count_of_samples(body: Node, scope: Scope) -> Node | None:
    """Return the K of a group: as the text gives it, or as every other sum over i or j in the step has it."""
    said = (scope.step.look_up(Samples, name) for name in sorted(body.names))
    sums = (x for side in scope.step.sides for x in letters.symbols_in(side) if x.name == "\\sum" and x.sub and x.sup)
    tops = {x.count for x in said if x and x.count}
    tops = tops or {x.sup for x in sums if x.sup and plain(x.sub or x) in ("i=1", "j=1")}
    return tops.pop() if len(tops) == 1 else None


def _unstated_limits(node: Node, top: Node | None, body: Node, scope: Scope) -> tuple[Term, Term | None]:
    if top is None and is_named(node, *letters.ENTRIES) and (count := _count_of_samples(body, scope)):
        return ONE, integer(count, scope)
    scope.guess(f"the range of `{plain(node)}` is not given", node)
    if (top is None and not letters.mentions(body, "γ", "λ")) or (top is None and scope.step.ask(traits.HORIZONS)):
        if is_named(node, "t", "h"):
            last = trajectories.last_times(scope)
            return number(trajectories.origin(scope)), last[1] if last else trajectories.horizon(scope)
        return ONE, free_integer("N", scope)
    return number(trajectories.origin(scope)), _upper(top or Symbol("∞"), scope)


def _over_trajectories(node: Node, scope: Scope) -> tuple[Wrap, Scope]:
    """A sum over τ is the mean of the body divided by τ's probability; what τ leaves out is averaged."""
    chosen = policies.default(scope, node, matters=False)
    process = trajectories.process(scope.but(tangents=()), chosen)
    inner = replace(trajectories.inside(scope, process, scope.policy), timed=(), indices=(*scope.indices, Symbol("τ")))
    twin = trajectories.process(inner.but(tangents=()), chosen)
    chance = t.Expect(twin, trajectories.whole(trajectories.inside(inner, twin, None), inner, node), ONE)
    return lambda body: t.Expect(process, divide(body, chance), ONE), inner


def _over_slots(spread: Spread, scope: Scope) -> tuple[Wrap, Scope]:
    sort, low, high = spread_times(spread, scope)
    track = f"Σ{scope.depth}"
    inner = scope.binding({}).but(
        timed=(*scope.timed, TimedBinder(sort, None, low, track, high)),
        indices=(*scope.indices, Symbol("τ")),
    )
    return lambda body: t.SlotSum(track, sort, low, high, body), inner


def _over_policies(name: str, node: Node, scope: Scope) -> tuple[Wrap, Scope]:
    var = scope.fresh(plain(node), "policy")
    chosen = Policy(plain(node), t.Chance(var, STATE, ACTION))
    if scope.step.ask(traits.DETERMINISTIC.of(chosen.name)):
        chosen = Policy(chosen.name, equal(ACTION, t.Chosen(var, STATE)), t.Chosen(var, STATE))

    def wrap(body: Term) -> Term:
        if name.startswith("arg"):
            raise Unreadable("the argmax over policies is in scope only as the whole right side of π*", node.span)
        if name not in ("max", "min"):
            raise Unreadable(f"a {name} over policies is out of scope", node.span)
        return t.Over(name, var, body)

    return wrap, scope.binding({plain(node): chosen}).but(policy=chosen)


def _differential(parts: list[Node], variable: Node) -> int | None:
    return next((i for i in range(len(parts) - 1) if parts[i : i + 2] == [Symbol("d"), variable]), None)


def _integrated(operator: Symbol, body: Node, scope: Scope) -> tuple[Symbol, Node]:
    """Write `∫ f(s) ds` as a sum: give it its variable, and take the differentials out of its body."""
    parts = list(factors(body))
    marked = [y for x, y in itertools.pairwise(parts) if x == Symbol("d") and isinstance(y, Symbol)]
    if operator.sup or isinstance(operator.sub, Number):
        raise Unreadable("an integral between two limits is out of scope", operator.span)
    sort = operator.sub and letters.set_sort(operator.sub)
    is_set = operator.sub and plain(operator.sub)[0] in "\\Ω"
    if marked and (operator.sub is None or sort or is_set):
        operator = replace(
            operator,
            sub=next((x for x in reversed(marked) if letters.sort_of(x) == sort), marked[-1]) if sort else marked[-1],
        )
    elif operator.sub is None and Symbol("τ") in free_symbols(body):
        operator = replace(operator, sub=Symbol("τ"))
    for variable in bound_by(operator):
        if (place := _differential(parts, variable)) is not None and len(parts) > 2:
            del parts[place : place + 2]
    scope.step.note(traits.INTEGRAL)
    return replace(operator, name="\\sum"), product_of(parts)


def _sorts_in(item: Joined, scope: Scope) -> list[t.Sort | None] | None:
    """Read the set of `s ∈ S` or `(s, a) ∈ S × A`. Return None for one with a name of its own."""
    subject, domain = item.operands[0], item.operands[-1]
    if item.signs != ("in",):
        raise Unreadable(f"the range `{plain(item)}` is out of scope", item.span)
    parts = [domain] if letters.set_sort(domain) else [x for x in factors(domain) if not is_named(x, "·")]
    sorts = [None if sets.is_a_subset(x, scope) else letters.set_sort(x) for x in parts]
    is_everything = plain(subject) == "τ" or (is_named(subject, "π") and sets.has_the_best_policy(domain, scope))
    is_product = len(parts) > 1 and all(map(sets.letter_of, parts))
    if all(sorts) or is_everything or is_product or (plain(domain) == "\\mathbb{R}" and is_named(subject, "r")):
        return sorts
    if is_named(subject, "π") or letters.is_index(subject, letters.INTEGERS - letters.ENTRIES):
        raise Unreadable(f"the range `{plain(item)}` is out of scope", item.span)
    return None


def _counted_sort(item: Node, top: Node | None, scope: Scope) -> t.Sort | None:
    """Return the sort of a range such as `j = 1, ..., n` or `i ∈ [K]`, which numbers states, arms or entries."""
    if not isinstance(item, Joined) or not isinstance(subject := item.operands[0], Symbol):
        return None
    last = item.operands[-1]
    top = last.body if item.signs == ("in",) and isinstance(last, Group) and last.bracket == "[" else top
    if top is None or (item.signs != ("in",) and plain(item)[1:] != "=1") or subject.name in "sru":
        return None
    sort = letters.sort_of(subject) or loose_sort(subject, None, scope)
    known = scope.step.table.latest(Dimension, plain(top))
    is_size = isinstance(top, Group) and letters.set_sort(top.body) == sort
    if not t.is_finite(sort) or not (is_size or isinstance(top, Symbol)) or (known and known.sort != sort):
        return None
    scope.step.note(traits.COUNTS.of(plain(top)), sort)
    return sort


class _Binders:
    """The indices of one operator, bound from the first to the last."""

    def __init__(self, name: str, top: Node | None, body: Node, scope: Scope) -> None:
        self.name, self.top, self.body, self.scope = name, top, body, scope
        self.wraps: list[Wrap] = []
        self.filters: list[Node] = []
        self.bound: set[Node] = set()

    def add(self, item: Node) -> None:
        subject = item.operands[0] if isinstance(item, Joined) else item
        compares = isinstance(item, Joined) and item.signs[0] in ("=", "!=")
        if self.bound and letters.set_sort(item) and plain(item) not in self.body.names:
            return  # the second set of `(s, a) ∈ S, A`
        if subject in self.bound or (compares and self.bound and subject not in free_symbols(self.body)):
            self.filters.append(item)
        elif sort := _counted_sort(item, self.top, self.scope):
            self.top = None
            self._bind(subject, sort)
        elif (self.top or self.name == "sum" or not compares) and (limits := _limits(item, self.top, self.scope)):
            self._bind(limits[0], "int", limits[1:])
        elif isinstance(item, Joined) and item.signs == ("!=",):
            self._bind(subject, None)
            self.filters.append(item)
        else:
            variables = variables_of(subject)
            sorts = _sorts_in(item, self.scope) if isinstance(item, Joined) else []
            for node, sort in zip(variables, (sorts or []) + [None] * len(variables), strict=False):
                self._bind(node, sort)
            self.filters += [item] * (sorts is None)

    def _bind(self, node: Node, sort: t.Sort | None, ends: tuple[Term, Term | None] | None = None) -> None:
        outer, name = self.scope, self.name
        self.bound.add(node)
        if plain(node) == "τ" and name == "sum" and sort != "int":
            wrap, self.scope = _over_trajectories(node, outer)
        elif (spread := as_spread(node)) and name == "sum":
            wrap, self.scope = _over_slots(spread, outer)
        elif isinstance(node, Symbol) and members.is_response(node, outer) and name == "sum":
            wrap, self.scope = responses.bind(node, outer)
        elif is_named(node, "π"):
            wrap, self.scope = _over_policies(name, node, outer)
        else:
            var, self.scope = bind_variable(node, sort, self.body, outer)
            wrap = partial(t.Over, name, var)
            if var.sort == "int":
                if name.startswith("arg"):
                    raise Unreadable(f"the {name} over integers is out of scope", node.span)
                wrap = partial(t.Range, name, var, *(ends or _unstated_limits(node, self.top, self.body, outer)))
                self.top = None
        self.wraps.append(wrap)


def _with_lists_closed(items: list[Node]) -> list[Node]:
    """Write `j = 1, 2` as `j ∈ {1, 2}`."""
    first, *rest = items
    if (
        not rest
        or not isinstance(first, Joined)
        or first.signs != ("=",)
        or not all(isinstance(x, Number) for x in rest)
    ):
        return items
    return [
        Joined(
            "relation", ("in",), (first.operands[0], Group("{", list_of([first.operands[1], *rest]))), span=first.span
        )
    ]


def _rises_with_values(node: Node, policy: Node) -> bool:
    """Whether a policy occurs only in values, which are added up or averaged over the next state."""
    if policy not in descendants(node):
        return True
    if isinstance(node, Sum):
        return all(
            _rises_with_values(x, policy) and (sign > 0 or policy not in descendants(x))
            for sign, x in zip(node.signs, node.terms, strict=True)
        )
    if isinstance(node, Group):
        return node.bracket in "([{" and not node.sup and _rises_with_values(node.body, policy)
    *weights, last = factors(node)
    if weights and is_named(weights[-1], *"VvQq") and isinstance(last, Group):
        *weights, value = weights
        is_rising = isinstance(value, Symbol) and value.sup == policy and policy not in descendants(last)
    else:
        is_rising = bool(weights) and _rises_with_values(last, policy)
    return is_rising and all(is_named(x, "γ", *letters.EXPECTATIONS) and policy not in descendants(x) for x in weights)


def _best_with_stages(name: str, item: Node, body: Node, scope: Scope) -> Quantity | None:
    """One policy is the best at all stages and states at once, so it attains the extreme of what rises with them."""
    policy = item.operands[0] if isinstance(item, Joined) and plain(item.operands[-1]) == "Π" else item
    has_stages = any(is_named(x, *"VvQq") and letters.is_index(x.sub) for x in letters.symbols_in(body))
    if (
        plain(policy) != "π"
        or not has_stages
        or not _rises_with_values(body, policy)
        or mdp.minimises(scope) != (name == "min")
    ):
        return None
    best = policies.optimal(scope, t.TIME)
    return scope.binding({"π": best}).but(policy=best).read(body)


def _filtered(name: str, condition: Term, term: Term, wraps: list[Wrap]) -> Term:
    """Leave out the values at which a condition is 0. The extreme of no value at all is undefined."""
    if name in ("sum", "prod"):
        return mul(condition, term) if name == "sum" else t.Cases(condition, term, ONE)
    binders = [x for x in (wrap(ONE) for wrap in wraps) if isinstance(x, t.Over) and t.is_finite(x.var.sort)]
    if len(binders) < len(wraps):
        raise Unreadable(f"a {name} over only some integers or policies is out of scope")
    variables = tuple(binder.var for binder in binders)
    worst = quantities.over("min" if name.endswith("max") else "max", variables, term)
    some = quantities.over("max", variables, condition)
    return t.Cases(condition, term, add(worst, divide(number(-1 if name.endswith("max") else 1), some)))


def big_operator(operator: Symbol, body: Node, scope: Scope) -> Quantity:
    operator, body = _integrated(operator, body, scope) if operator.name == "\\int" else (operator, body)
    name = operator.name[1:]
    items = [item for part in operands(operator.sub, "colon") for item in operands(part)]
    if not items and name not in ("sum", "prod"):
        items += [Symbol(x) for x in "aπ" if Symbol(x) in free_symbols(body) and x not in scope.names][:1]
        scope.guess(f"`{name}` does not say what it is taken over", operator)
    if not items or name.startswith("big"):
        raise Unreadable(f"`{plain(operator)}` {'is out of scope' if items else 'has no index'}", operator.span)
    if name in ("max", "min") and len(items) == 1 and (best := _best_with_stages(name, items[0], body, scope)):
        return best
    binders = _Binders(name, operator.sup, body, scope)
    for item in _with_lists_closed(items):
        binders.add(item)
    if binders.top is not None or (name.startswith("arg") and len(binders.wraps) > 1):
        raise Unreadable(f"the range of `{plain(operator)}` is out of scope", operator.span)
    quantity = quantities.numeric(binders.scope.read(body))
    action = binders.scope.names.get("a") if [*map(plain, items)] == ["a"] else None
    if isinstance(action, Quantity) and quantity.axes == (STATE, ACTION) and not action.term.free & quantity.term.free:
        quantity = Quantity(at(quantity.term, {ACTION: action.term}), (STATE,))  # as in max_a Q
    if name == "prod" and quantity.square:
        raise Unreadable("a product of many matrices is out of scope", operator.span)
    condition = mul(*(comparison(item, binders.scope) for item in binders.filters))
    term = quantity.term if condition is ONE else _filtered(name, condition, quantity.term, binders.wraps)
    for wrap in reversed(binders.wraps):
        term = wrap(term)
    if isinstance(term, t.Range) and term.high and isinstance(condition, t.Test) and condition.relation == "!=":
        # What is left out of a range is one of its indices.
        other = condition.right if condition.left is term.var else condition.left
        if isinstance(other, t.Var) and other.sort == "int":
            term = t.Cases(mul(t.Test("<=", term.low, other), t.Test("<=", other, term.high)), term, t.UNDEFINED)
    return quantity.holding(term)
