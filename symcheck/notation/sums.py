"""Sums, integrals, products and extremes."""

import itertools
from collections.abc import Callable
from dataclasses import replace

from symcheck.kernel import terms as t
from symcheck.kernel.build import ONE, ZERO, divide, equal, mul, number, shift
from symcheck.kernel.terms import ACTION, STATE, Term
from symcheck.notation import letters, policies, quantities, trajectories
from symcheck.notation.binding import bound_by, bound_within, free_symbols, variables_of
from symcheck.notation.conditions import as_spread, comparison, slot_of, spread_times
from symcheck.notation.quantities import Quantity
from symcheck.notation.scope import Policy, Scope, TimedBinder
from symcheck.notation.variables import free_integer, integer, is_infinite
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
    hinted = [hint for hint in scope.step.facts(("sort", name)) if hint != "int" and node.name in letters.LOOSE]
    sort = (
        sort
        or own
        or next(iter(hinted), None)
        or letters.LOOSE.get(node.name)
        or ("int" if letters.is_index(node) else None)
    )
    if sort is None:
        raise Unreadable(f"it is unclear what `{name}` ranges over", node.span)
    if sort == "outcome":
        scope.step.note("outcomes")
        scope.step.note(("habit", "random rewards"))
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
    if not is_infinite(node, scope):
        return integer(node, scope)
    scope.step.note("endless")
    return trajectories.horizon(scope) if trajectories.is_truncated(scope) else None


def _set_of_integers(node: Node, scope: Scope) -> tuple[Term, Term | None] | None:
    if isinstance(node, Group) and node.bracket == "[" and len(operands(node.body)) <= 2:
        *low, high = operands(node.body)
        return integer(low[0], scope) if low else ONE, integer(high, scope)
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
    if (signs == ("=",) and top is not None) or signs[0] in (">", ">="):
        return parts[0], shift(integer(parts[1], scope), signs == (">",)), _upper(top or Symbol("∞"), scope)
    if signs[0] in ("<", "<=") and top is None:
        return parts[0], number(trajectories.origin(scope)), shift(integer(parts[1], scope), -(signs == ("<",)))
    return None


def _unstated_limits(node: Node, top: Node | None, body: Node, scope: Scope) -> tuple[Term, Term | None]:
    scope.guess(f"the range of `{plain(node)}` is not given", node)
    if (top is None and not letters.mentions(body, "γ", "λ")) or (top is None and scope.step.facts("horizons")):
        if is_named(node, "t", "h"):
            last = trajectories.last_times(scope)
            return number(trajectories.origin(scope)), last[1] if last else trajectories.horizon(scope)
        return ONE, free_integer("N", scope)
    return number(trajectories.origin(scope)), _upper(top or Symbol("∞"), scope)


def _over_trajectories(node: Node, scope: Scope) -> tuple[Wrap, Scope]:
    """A sum over τ is the mean of the body divided by τ's probability; what τ leaves out is averaged."""
    chosen = policies.default(scope, node, matters=False)
    process = trajectories.process(scope.but(varying=None), chosen)
    inner = replace(trajectories.inside(scope, process, scope.policy), timed=(), indices=(*scope.indices, Symbol("τ")))
    twin = trajectories.process(inner.but(varying=None), chosen)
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


def _degree(term: Term, policy: t.Var) -> int:
    """Return 1 if a term is linear, or linear-fractional like a value, in each row of a policy; more if it may not be."""
    if policy not in term.free or isinstance(term, t.Test | t.Solve):
        return int(policy in term.free)
    degrees = [_degree(child, policy) for child in term.children]
    if isinstance(term, t.Expect):
        finite = any(isinstance(x, t.Range) and x.high for x in t.walk(term.body))
        return 1 if policy not in term.body.free and not finite else 2
    if isinstance(term, t.Add):
        return max(degrees) + (
            len({x for x in t.walk(term) if isinstance(x, t.Solve | t.Expect) and policy in x.free}) > 1
        )
    if isinstance(term, t.At | t.Mul) or (isinstance(term, t.Over) and term.operator == "sum"):
        return sum(degrees)
    return 2


def _over_policies(name: str, node: Node, scope: Scope) -> tuple[Wrap, Scope]:
    var = scope.fresh(plain(node), "policy")
    action = t.Chosen(var, STATE)
    chosen = Policy(plain(node), equal(ACTION, action), action)

    def wrap(body: Term) -> Term:
        if name.startswith("arg"):
            raise Unreadable("the argmax over policies is in scope only as the whole right side of π*", node.span)
        if name not in ("max", "min") or _degree(body, var) > 1:
            raise Unreadable("only an extreme that a deterministic policy is sure to attain is in scope", node.span)
        return t.Over(name, var, body)

    return wrap, scope.binding({plain(node): chosen}).but(policy=chosen)


def _without_differentials(body: Node, variables: list[Node]) -> Node:
    items = list(factors(body))
    for place in reversed(range(len(items) - 1)):
        if items[place : place + 1] == [Symbol("d")] and items[place + 1 : place + 2] and items[place + 1] in variables:
            del items[place : place + 2]
    return product_of(items) if items else body


def _binders(operator: Symbol, body: Node) -> tuple[list[Node], Node]:
    items = (
        list(operands(operator.sub))
        if not isinstance(operator.sub, Joined) or operator.sub.kind != "colon"
        else list(operator.sub.operands)
    )
    if operator.name != "\\int":
        return items, body
    parts = factors(body)
    if not items or letters.set_sort(items[0]):
        marked = [y for x, y in itertools.pairwise(parts) if x == Symbol("d") and isinstance(y, Symbol)]
        items = [x for x in marked if not items or letters.sort_of(x) == letters.set_sort(items[0])][-1:]
    return items, _without_differentials(body, bound_by(replace(operator, sub=Joined("list", (), tuple(items)))))


def big_operator(operator: Symbol, body: Node, scope: Scope) -> Quantity:
    name = "sum" if operator.name == "\\int" else operator.name[1:]
    items, body = _binders(operator, body)
    if not items and name != "sum" and name != "prod":
        items = [
            x
            for x in letters.symbols_in(body)
            if x.name in "aπ" and x in free_symbols(body) and plain(x) not in scope.names
        ][:1]
        scope.guess(f"`{name}` does not say what it is taken over", operator)
    if not items or name not in ("sum", "prod", "max", "min", "argmax", "argmin"):
        raise Unreadable(
            f"`{plain(operator)}` is out of scope" if items else f"`{plain(operator)}` has no index", operator.span
        )
    wraps: list[Wrap] = []
    filters: list[Node] = []
    top, declared = operator.sup, set[Node]()
    for item in items:
        subject = item.operands[0] if isinstance(item, Joined) else item
        if subject in declared or (
            isinstance(item, Joined) and item.signs[0] in ("=", "!=") and declared and subject not in free_symbols(body)
        ):
            filters.append(item)
            continue
        if limits := _limits(item, top, scope):
            var, scope = bind_variable(limits[0], "int", body, scope)
            wraps.append(lambda term, var=var, ends=limits[1:]: t.Range(name, var, *ends, term))  # type: ignore[misc]
            top, declared = None, {*declared, limits[0]}
            continue
        sorts: list[t.Sort | None] = []
        if isinstance(item, Joined) and item.signs == ("!=",):
            filters.append(item)
        elif isinstance(item, Joined):
            domain = [x for x in factors(item.operands[1]) if not is_named(x, "·")]
            sorts = (
                [letters.set_sort(item.operands[1])]
                if letters.set_sort(item.operands[1])
                else [letters.set_sort(x) for x in domain]
            )
            if item.signs != ("in",) or not (
                all(sorts) or (is_named(subject, "π") and plain(item.operands[1]) == "Π") or plain(subject) == "τ"
            ):
                raise Unreadable(f"the range `{plain(item)}` is out of scope", item.span)
        for place, node in enumerate(variables_of(subject)):
            declared.add(node)
            if plain(node) == "τ" and name == "sum":
                wrap, scope = _over_trajectories(node, scope)
            elif (spread := as_spread(node)) and name == "sum":
                wrap, scope = _over_slots(spread, scope)
            elif is_named(node, "π"):
                wrap, scope = _over_policies(name, node, scope)
            else:
                outer = scope
                var, scope = bind_variable(node, sorts[place] if place < len(sorts) else None, body, scope)
                if var.sort == "int":
                    ends, top = _unstated_limits(node, top, body, outer), None
                    wrap = lambda term, var=var, ends=ends: t.Range(name, var, *ends, term)  # type: ignore[misc]  # noqa: E731
                else:
                    wrap = lambda term, var=var: t.Over(name, var, term)  # type: ignore[misc]  # noqa: E731
            wraps.append(wrap)
    if top is not None or (filters and name not in ("sum", "prod")) or (name.startswith("arg") and len(wraps) > 1):
        raise Unreadable(f"the range of `{plain(operator)}` is out of scope", operator.span)
    quantity = quantities.numeric(scope.read(body))
    term = quantity.term if name == "sum" else quantities.entries(quantity)
    if name == "prod" and quantity.square:
        raise Unreadable("a product of many matrices is out of scope", operator.span)
    if filters:
        condition = mul(*(comparison(item, scope) for item in filters))
        term = mul(condition, term) if name == "sum" else t.Cases(condition, term, ONE)
    for wrap in reversed(wraps):
        term = wrap(term)
    if isinstance(term, t.Range) and name.startswith("arg"):
        raise Unreadable("the argmax over integers is out of scope", operator.span)
    return quantity.holding(term)
