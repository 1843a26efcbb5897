"""Read a tree as a quantity: sums, products, brackets and the operators that stand before a factor."""

from collections.abc import Callable
from dataclasses import replace
from functools import reduce

from symcheck.kernel import build
from symcheck.kernel import terms as t
from symcheck.notation import bellman, definitions, letters, mdp, quantities
from symcheck.notation.application import raised, read_symbol
from symcheck.notation.binding import bound_by, free_symbols
from symcheck.notation.conditions import comparison
from symcheck.notation.expectations import expectation
from symcheck.notation.extent import Tail, body_of, is_bound
from symcheck.notation.quantities import Quantity, entries, number
from symcheck.notation.scope import Scope
from symcheck.notation.sums import big_operator
from symcheck.notation.uses import is_argument_list, is_policy, use_of
from symcheck.notation.variables import element, integer, is_element, theta
from symcheck.syntax.linear import gap
from symcheck.syntax.printing import plain
from symcheck.syntax.spellings import BIG_OPERATORS
from symcheck.syntax.tree import (
    NOWHERE,
    Group,
    Joined,
    Node,
    Number,
    Piecewise,
    Product,
    Quotient,
    Sum,
    Symbol,
    Unreadable,
    descendants,
    factors,
    is_named,
    mapped,
    operands,
    product_of,
)

Factors = tuple[Node, ...]
Step = tuple[Quantity, int]  # a factor's value, and how many nodes it took
MOMENTS = ("\\Var", "\\mathbb{V}", "\\Cov")


def _negated(quantity: Quantity) -> Quantity:
    return quantity.holding(build.negate(quantities.numeric(quantity).term))


def _sum(node: Sum, scope: Scope) -> Quantity:
    tail: Tail = list(zip(node.signs, node.terms, strict=True))
    parts = []
    while tail:
        sign, term = tail.pop(0)
        quantity = _product(factors(term), tail, scope)
        parts.append(_negated(quantity) if sign < 0 else quantity)
    return reduce(quantities.plus, parts)


def _divided(top: Quantity, bottom: Quantity) -> Quantity:
    if bottom.axes:
        top, bottom = quantities.aligned(top, bottom) if not bottom.square else (top, Quantity(number(bottom)))
    return top.holding(build.divide(quantities.numeric(top).term, entries(bottom)))


def _evaluated_at(bar: Symbol, scope: Scope) -> Scope:
    sides = bar.sub.operands if isinstance(bar.sub, Joined) and bar.sub.signs == ("=",) else (Symbol("θ"), bar.sub)
    name, value = sides
    if bar.sup or not (
        isinstance(name, Symbol) and isinstance(value, Symbol) and letters.is_theta(name) and letters.is_theta(value)
    ):
        raise Unreadable("only evaluation at a value of θ is in scope", bar.span)
    return scope.binding({plain(name): replace(theta(value, scope), moves_with=theta(name, scope).moves_with)})


def _is_whole(node: Node) -> bool:
    return isinstance(node, Number) and node.value.denominator == 1


def _product(nodes: Factors, tail: Tail, scope: Scope) -> Quantity:
    if len(nodes) > 1 and isinstance(bar := nodes[-1], Symbol) and bar.name == "\\at":
        return _product(nodes[:-1], [], _evaluated_at(bar, scope))
    result: Quantity | None = None
    while nodes:
        sign = (
            nodes[0].name
            if result and isinstance(nodes[0], Symbol) and nodes[0] in (Symbol("·"), Symbol("*"), Symbol("/"))
            else ""
        )
        if sign and len(nodes) == 1:
            raise Unreadable("a factor is missing at the end", nodes[0].span)
        nodes = nodes[bool(sign) :]
        if (
            result
            and result.columns
            and len(nodes) > 1
            and is_named(nodes[0], *"VvQqdfuμ")
            and is_argument_list(nodes[1], scope)
        ):
            # In `P V(s)` the arguments belong to the product.
            result, nodes = _indexed(quantities.times(result, _vector(nodes[0], scope)), nodes[1], scope), nodes[2:]
            continue
        quantity, used = _factor(nodes, tail, scope)
        first, nodes = nodes[0], nodes[used:]
        if nodes and isinstance(half := nodes[0], Quotient) and all(map(_is_whole, (first, half.top, half.bottom))):
            scope.guess("a number next to a fraction was read as a product, not as a mixed number", half)
        if sign == "/" and result:
            if nodes and not is_named(nodes[0], "·", "*", "/", *letters.BINDERS):
                scope.guess("it is unclear how far the `/` reaches", first)
            result = _divided(result, quantity)
        elif sign and result and result.rows and not result.columns and result.axes == quantity.axes:
            result = quantities.inner_product(result, quantity)
        else:
            result = quantities.times(result, quantity) if result else quantity
    assert result is not None
    return result


def _indexed(whole: Quantity, call: Node, scope: Scope) -> Quantity:
    assert isinstance(call, Group)
    use = use_of(Symbol("·"), call, scope)
    if [letters.sort_of(node) for node in use.arguments] == ["state", "action"]:
        scope.step.note("pairs")
    if call.sub or use.policies:
        raise Unreadable(f"`{plain(call)}` does not pick an entry of {whole.kind}", call.span)
    return raised(definitions.indexed(whole, use, scope), call.sup, scope)


def _factor(nodes: Factors, tail: Tail, scope: Scope) -> Step:
    if not nodes:
        raise Unreadable("an operator has nothing to act on")
    try:
        quantity, used = _bare_factor(nodes, tail, scope)
        call = nodes[used] if used < len(nodes) else None
        if (
            quantity.axes
            and isinstance(call, Group)
            and is_argument_list(call, scope)
            and not is_policy(call.body, scope)
        ):
            return _indexed(quantity, call, scope), used + 1
        return quantity, used
    except Unreadable as error:
        if error.span == NOWHERE:
            error.span = nodes[0].span
        raise


def _bare_factor(nodes: Factors, tail: Tail, scope: Scope) -> Step:
    head, rest = nodes[0], nodes[1:]
    if bellman.is_operator(head, rest, scope):
        for node in factors(rest[0].body) if isinstance(rest[0], Group) else rest[:1]:
            if isinstance(node, Symbol) and node.name in "ufgwUJ":
                scope.step.note(("vector", plain(node)))
        scope.step.note("vectors", "V")
        operand, used = (
            _bare_factor(rest, [], scope) if bellman.is_operator(rest[0], rest[1:], scope) else (scope.read(rest[0]), 1)
        )
        return bellman.operate(head, operand, scope), used + 1
    if isinstance(head, Quotient) and (derivative := _as_gradient(head)):
        quantity, used = _bare_factor(derivative + (rest if len(derivative) == 1 else ()), tail, scope)
        return quantity, used if len(derivative) == 1 else 1
    if not isinstance(head, Symbol):
        return scope.read(head), 1
    if (head.primes or head.accent) and head.name in (*PREFIXES, *letters.BINDERS - {"E"}):
        raise Unreadable(f"`{plain(head)}` has a mark that symcheck does not know on this operator", head.span)
    is_mean = head.name in (*letters.EXPECTATIONS, *MOMENTS) and not (head.primes or head.accent)
    if (
        is_mean
        and rest
        and plain(head) not in scope.names
        and (head.name != "E" or head.sub or isinstance(rest[0], Group))
    ):
        return _mean(head, rest, tail, scope)
    if head.name in PREFIXES:
        quantity, used = PREFIXES[head.name](head, rest, tail, scope)
        return quantity, used + 1
    if head.name in BIG_OPERATORS:
        return _big(head, rest, tail, scope)
    quantity, took_call = read_symbol(head, rest[0] if rest else None, scope)
    return quantity, 1 + took_call


def _set_builder(node: Node) -> tuple[Node, Node] | None:
    """Split `f(a) : a ∈ A` into the term and its range."""
    if len(parts := operands(node, "given")) == 2:
        return parts[0], parts[1]
    if isinstance(node, Joined) and node.signs == ("in",) and len(parts := operands(node.operands[0], "colon")) == 2:
        return parts[0], replace(node, operands=(parts[1], node.operands[1]))
    return None


def _big(operator: Symbol, rest: Factors, tail: Tail, scope: Scope) -> Step:
    first = rest[0] if rest else None
    if not operator.sub and isinstance(first, Group) and first.bracket == "{" and (builder := _set_builder(first.body)):
        return big_operator(replace(operator, sub=builder[1]), builder[0], scope), 2
    if (
        operator.name in ("\\max", "\\min")
        and not operator.sub
        and isinstance(first, Group)
        and len(operands(first.body)) > 1
    ):
        parts = [scope.read(node) for node in operands(first.body)]
        shape = max(parts, key=lambda part: len(part.axes))
        terms = tuple(entries(quantities.aligned(shape, part)[1]) for part in parts)
        return raised(shape.holding(t.Fn(operator.name[1:], terms)), first.sup, scope), 2
    if operator.name == "\\lim":
        return _limit(operator, rest, tail, scope)
    body, used = body_of(operator, rest, tail, scope)
    return big_operator(operator, body, scope), used + 1


def _limit(operator: Symbol, rest: Factors, tail: Tail, scope: Scope) -> Step:
    """Read a limit whose variable is only the upper end of sums, as those sums without an end."""
    arrow = operator.sub
    if not isinstance(arrow, Joined) or arrow.signs != ("->",) or not is_named(arrow.operands[1], "∞"):
        raise Unreadable("only limits of partial sums are in scope", operator.span)

    def endless(node: Node) -> Node:
        if isinstance(node, Symbol) and node.name == "\\sum" and gap(node.sup, arrow.operands[0]) is not None:
            return replace(node, sup=Symbol("∞"))
        return mapped(node, endless)

    body, used = body_of(operator, rest, tail, scope)
    if arrow.operands[0] in descendants(body := endless(body)):
        raise Unreadable("only limits of partial sums are in scope", operator.span)
    return scope.read(body), used + 1


def _mean(operator: Symbol, rest: Factors, tail: Tail, scope: Scope) -> Step:
    first, power, used = rest[0], None, 1
    still_bound = any(
        index in free_symbols(node) and not is_bound(index, scope) for index in bound_by(operator) for node in rest[1:2]
    )
    if (
        isinstance(first, Group)
        and first.bracket in "([{"
        and not first.sub
        and not (first.bracket == "(" and (still_bound or first.sup))
    ):
        body, power = first.body, first.sup
        scope.gloss(operator, f"covers {plain(body)}", "scope")
    else:
        body, used = body_of(operator, rest, tail, scope)
    body, *after = operands(body, "given")
    conditions = [item for part in after for item in operands(part)]

    def mean(node: Node) -> Quantity:
        return expectation(operator, node, conditions, scope)

    if operator.name not in MOMENTS:
        return raised(mean(body), power, scope), used + 1
    pair = operands(body) if operator.name == "\\Cov" else (body, body)
    if len(pair) != 2:
        raise Unreadable("a covariance takes two arguments", operator.span)
    left, right = (Group("(", node, span=node.span) for node in pair)
    moment = quantities.plus(
        mean(Product((left, Symbol("·"), right))), _negated(quantities.times(mean(left), mean(right)))
    )
    return raised(moment, power, scope), used + 1


def _function(operator: Symbol, rest: Factors, tail: Tail, scope: Scope) -> Step:
    power = operator.sup
    if (
        rest
        and isinstance(group := rest[0], Group)
        and group.sup
        and group.bracket in "([{"
        and group.span.start != group.body.span.start
    ):
        scope.guess(f"the power was read as one of the whole `{operator.name}`", group)
        rest, power = (replace(group, sup=None), *rest[1:]), power or group.sup
    quantity, used = _factor(rest, tail, scope)
    if isinstance(rest[0], Number) and len(rest) > 1 and isinstance(rest[1], Symbol):
        scope.guess(f"it is unclear how far `{operator.name}` reaches", operator)
    term: t.Term = t.Fn(operator.name[1:], (entries(quantity),))
    if operator.sub is not None:
        if operator.name != "\\log":
            raise Unreadable("exp takes no subscript", operator.span)
        term = build.divide(term, t.Fn("log", (number(scope.read(operator.sub)),)))
    return raised(quantity.holding(term), power, scope), used


def _as_gradient(node: Quotient) -> Factors | None:
    """Rewrite ∂f/∂θ with ∇."""
    top, bottom = factors(node.top), factors(node.bottom)
    if (
        len(bottom) != 2
        or top[0] != bottom[0]
        or top[0] not in (Symbol("∂"), Symbol("d"))
        or not letters.is_theta(bottom[1])
    ):
        return None
    nabla = Symbol("∇", sub=bottom[1], span=node.span)
    return (nabla, Group("(", product_of(top[1:]), span=node.span)) if top[1:] else (nabla,)


def _gradient(operator: Symbol, rest: Factors, tail: Tail, scope: Scope) -> Step:
    variable = operator.sub
    if variable is None:
        scope.step.note("bare gradient")
        named = scope.step.facts("thetas")
        variable = Symbol("θ" if "θ" in named or not named else named[0])
    if operator.sup or scope.varying:
        raise Unreadable("second derivatives are out of scope", operator.span)
    if not isinstance(variable, Symbol) or variable.name[0] not in letters.THETAS:
        raise Unreadable("only gradients with respect to parameters, such as θ, are in scope", operator.span)
    moves_with = theta(variable, scope).moves_with
    named = scope.step.facts("thetas")
    if variable.sub and moves_with not in named and variable.name in named and letters.is_index(variable.sub):
        # θ_i is one entry of θ, not another value of it.
        moves_with, scope = variable.name, scope.but(component=(integer(variable.sub, scope),))
    scope.step.note("gradients", moves_with)
    scope.step.note(("habit", "gradients"))
    scope.step.note(("theta", variable.name))
    quantity, used = _factor(rest, tail, scope.but(varying=moves_with))
    term = t.Gradient(entries(quantity))
    moves = any(isinstance(part, t.Varying) for part in t.walk(term))
    if (
        not moves
        and any(isinstance(part, t.Param) and part.role == "policy" and part.name != "b" for part in t.walk(term))
        and not scope.step.facts("thetas")
    ):
        scope.guess(f"no policy under this gradient depends on {moves_with}", operator)
    scope.gloss(operator, f"covers {plain(product_of(rest[:used]))}", "scope")
    return replace(quantity, term=term, gradient=True), used


def _minus(operator: Symbol, rest: Factors, tail: Tail, scope: Scope) -> Step:
    quantity, used = _factor(rest, tail, scope)
    return _negated(quantity), used


PREFIXES: dict[str, Callable[[Symbol, Factors, Tail, Scope], Step]] = {
    "\\log": _function,
    "\\exp": _function,
    "∇": _gradient,
    "-": _minus,
}


def _vector(node: Node, scope: Scope) -> Quantity:
    """Read something that must be a vector, so that a letter with no meaning becomes one."""
    for term in node.terms if isinstance(node, Sum) else (node,):
        if isinstance(last := factors(term)[-1], Symbol) and last.name in "ufgwxyUW" and not letters.time_of(last):
            scope.step.note(("vector", plain(last)))
    scope.step.note("vectors", "any")
    return scope.read(node)


def _norm(node: Group, scope: Scope) -> Quantity:
    quantity, order = _vector(node.body, scope), node.sub
    if order is None:
        reading = scope.step.choose("norm") if quantity.axes else "max"
        return Quantity(quantities.norm(quantity, None if reading == "max" else build.number(int(reading))))
    if is_named(order, "\\TV") and quantity.rows and not quantity.columns:
        halves = build.total(quantity.rows[-1], t.Fn("abs", (entries(quantity),)))
        return Quantity(build.divide(halves, build.number(2)), quantity.rows[:-1])
    if not isinstance(order, Number) and not is_named(order, "∞"):
        weights = scope.but(drawing=order).read(order)
        if not weights.distribution or weights.axes != quantity.axes:
            raise Unreadable(f"the norm of order `{plain(order)}` is out of scope", order.span)
        squares = build.total(weights.axes, weights.term, entries(quantity), quantity.term)
        return Quantity(t.Pow(squares, build.divide(build.ONE, build.number(2))))
    return Quantity(quantities.norm(quantity, build.number(order.value) if isinstance(order, Number) else None))


def _group(node: Group, scope: Scope) -> Quantity:
    body, sub = node.body, node.sub
    if node.bracket == "‖":
        quantity, sub = _norm(node, scope), None
    elif node.bracket == "⟨" and len(operands(body)) == 2:
        quantity = quantities.inner_product(*(_vector(part, scope) for part in operands(body)))
    elif (
        node.bracket == "|"
        and (sort := letters.set_sort(body))
        and (sort != "outcome" or plain(body) != "R")
        and plain(body) not in "XU"
    ):
        quantity = Quantity(build.total(scope.fresh("·c", sort), build.ONE))
    elif node.bracket == "|":
        quantity = scope.read(body)
        quantity = quantity.holding(t.Fn("abs", (entries(quantity),)))
    elif node.bracket == "[" and isinstance(body, Joined) and body.kind == "relation":
        quantity = Quantity(comparison(body, scope))
    elif node.bracket == "⟨":
        raise Unreadable("an inner product takes two vectors", node.span)
    else:
        quantity = scope.read(body)
    if sub is not None:
        use = use_of(Symbol("·", sub=sub), None, scope)
        if not quantity.axes or not use.elements or not use.only():
            raise Unreadable("a subscript on a bracket must pick an entry of a vector", sub.span)
        quantity = definitions.indexed(quantity, use, scope)
    return raised(quantity, node.sup, scope)


def _piecewise(node: Piecewise, scope: Scope) -> Quantity:
    def value(item: Node) -> t.Term:
        return element(item, None, scope) if is_element(item, scope) else number(scope.read(item))

    term = value(node.values[-1])
    if node.conditions[-1] is not None:
        term = t.Cases(comparison(node.conditions[-1], scope), term, mdp.OUT_OF_RANGE)
    for item, condition in zip(node.values[-2::-1], node.conditions[-2::-1], strict=True):
        if condition is None:
            raise Unreadable("“otherwise” is not the last case", node.span)
        term = t.Cases(comparison(condition, scope), value(item), term)
    return Quantity(term)


def read(node: Node, scope: Scope) -> Quantity:
    try:
        match node:
            case Number():
                return Quantity(build.number(node.value))
            case Sum():
                return _sum(node, scope)
            case Quotient() if not _as_gradient(node):
                return _divided(scope.read(node.top), scope.read(node.bottom))
            case Product() | Symbol() | Quotient():
                return _product(factors(node), [], scope)
            case Group():
                return _group(node, scope)
            case Piecewise():
                return _piecewise(node, scope)
        raise Unreadable(f"`{plain(node)}` is a list or a condition, but stands where a number should")
    except Unreadable as error:
        if error.span == NOWHERE:
            error.span = node.span
        raise
