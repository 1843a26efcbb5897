"""Read a tree as a quantity: sums, products, brackets and the operators that stand before a factor."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

from symcheck.core import build
from symcheck.core import terms as t
from symcheck.resolve import letters, traits
from symcheck.resolve.binding import bound_by, free_symbols
from symcheck.resolve.formulas import bellman, gradients, limits, literals, optima, quantities, sets, shapes
from symcheck.resolve.formulas.application import raised, read_symbol
from symcheck.resolve.formulas.brackets import bracketed, by_cases, vector
from symcheck.resolve.formulas.expectations import expectation
from symcheck.resolve.formulas.extent import Tail, body_of, is_bound
from symcheck.resolve.formulas.indexing import indexed
from symcheck.resolve.formulas.quantities import Quantity, entries, number
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.sums import big_operator
from symcheck.resolve.formulas.uses import is_argument_list, is_policy, use_of
from symcheck.syntax.printing import plain
from symcheck.syntax.spellings import BIG_OPERATORS
from symcheck.syntax.tree import (
    NOWHERE,
    Group,
    Joined,
    Matrix,
    Node,
    Number,
    Piecewise,
    Product,
    Quotient,
    Sum,
    Symbol,
    Unreadable,
    factors,
    is_named,
    operands,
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
    return reduce(partial(shapes.plus, scope=scope), parts)


def _divided(top: Quantity, bottom: Quantity) -> Quantity:
    if bottom.axes:
        top, bottom = quantities.aligned(top, bottom) if not bottom.square else (top, Quantity(number(bottom)))
    return top.holding(build.divide(quantities.numeric(top).term, entries(bottom)))


def _is_whole(node: Node) -> bool:
    return isinstance(node, Number) and node.value.denominator == 1


def _product(nodes: Factors, tail: Tail, scope: Scope) -> Quantity:
    if len(nodes) > 1 and isinstance(bar := nodes[-1], Symbol) and bar.name == "\\at":
        return gradients.evaluated_at(bar, partial(_product, nodes[:-1], []), scope)
    result: Quantity | None = None
    while nodes:
        sign = (
            nodes[0].name
            if result
            and isinstance(nodes[0], Symbol)
            and nodes[0] in (Symbol("·"), Symbol("*"), Symbol("/"), Symbol("⊙"))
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
            result, nodes = _indexed(quantities.times(result, vector(nodes[0], scope)), nodes[1], scope), nodes[2:]
            continue
        if result and result.columns == (t.NEXT,) and len(nodes) == 1 and plain(nodes[0]) in (*"fghuwxyz",):
            scope.step.note(traits.VECTOR.of(plain(nodes[0])))
        quantity, used = _factor(nodes, tail, scope)
        first, nodes = nodes[0], nodes[used:]
        if nodes and isinstance(half := nodes[0], Quotient) and all(map(_is_whole, (first, half.top, half.bottom))):
            scope.guess("a number next to a fraction was read as a product, not as a mixed number", half)
        if sign == "/" and result:
            if nodes and not is_named(nodes[0], "·", "*", "/", *letters.BINDERS):
                scope.guess("it is unclear how far the `/` reaches", first)
            result = _divided(result, quantity)
        elif sign == "⊙" and result:
            result = quantities.entrywise(result, quantity)
        elif sign and result and result.rows and not result.columns and result.axes == quantity.axes:
            result = quantities.inner_product(result, quantity)
        else:
            result = shapes.times(result, quantity, scope) if result else quantity
    assert result is not None
    return result


def _indexed(whole: Quantity, call: Node, scope: Scope) -> Quantity:
    assert isinstance(call, Group)
    use = use_of(Symbol("·"), call, scope)
    if [letters.sort_of(node) for node in use.arguments] == ["state", "action"]:
        scope.step.note(traits.PAIRS)
    if call.sub or use.policies:
        raise Unreadable(f"`{plain(call)}` does not pick an entry of {whole.kind}", call.span)
    return raised(indexed(whole, use, scope), call.sup, scope)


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
            and not (is_policy(call.body, scope) or letters.is_theta(call.body))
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
                scope.step.note(traits.VECTOR.of(plain(node)))
        scope.step.note(traits.VECTORS, "values")
        if bellman.is_operator(rest[0], rest[1:], scope):
            operand, used = _bare_factor(rest, [], scope)
        elif is_named(rest[0], "Φ", "Π"):
            shapes.ask_for_matrix(scope.read(rest[0]), "state", scope)
            operand, used = _whole_product(rest, [], scope)
        else:
            operand, used = scope.read(rest[0]), 1
        return bellman.operate(head, operand, scope), used + 1
    if isinstance(head, Quotient) and (derivative := gradients.as_nabla(head)):
        is_open = is_named(derivative[-1], "∇")
        quantity, used = _bare_factor(derivative + (rest if is_open else ()), tail, scope)
        return quantity, used - len(derivative) + 1 if is_open else 1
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
    if rest and (measured := sets.measure(head, rest[0], scope)):
        return scope.read(measured), 2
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
        body, used = body_of(operator, rest, tail, scope)
        return limits.limit(operator, body, scope), used + 1
    body, used = body_of(operator, rest, tail, scope)
    return optima.over_reals(operator, body, scope) or big_operator(operator, body, scope), used + 1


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


def _may_reach_further(operator: Symbol, rest: Factors, used: int) -> bool:
    """Whether the next factor may belong to the argument too, as in `log 2x`, `log p / q` or `log π(a|s) P(s'|s,a)`."""
    following = next((node for node in rest[used:] if not is_named(node, "·")), None)
    if following is None or isinstance(rest[0], Group):
        return False
    is_chance = operator.name == "\\log" and is_named(following, "π", *letters.PROBABILITIES)
    return is_chance or is_named(following, "/") or (isinstance(rest[0], Number) and isinstance(following, Symbol))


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
    if _may_reach_further(operator, rest, used):
        scope.guess(f"it is unclear how far `{operator.name}` reaches", operator)
    term: t.Term = t.Fn(operator.name[1:], (entries(quantity),))
    if operator.name == "\\tanh":
        growth = t.Fn("exp", (build.mul(quantities.TWO, quantity.term),))
        term = build.divide(build.shift(growth, -1), build.shift(growth, 1))
    if quantity.square and t.is_open(quantity.rows[0].sort):
        raise Unreadable(f"`{operator.name}` of a matrix is out of scope", operator.span)
    if operator.sub is not None:
        if operator.name != "\\log":
            raise Unreadable(f"`{operator.name}` takes no subscript", operator.span)
        term = build.divide(term, t.Fn("log", (number(scope.read(operator.sub)),)))
    return raised(quantity.holding(term), power, scope), used


def _whole_product(nodes: Factors, tail: Tail, scope: Scope) -> Step:
    """Read one factor, or if that is a row or a matrix, as many as close it: `x^T A x`, `Φ w`."""
    quantity, used = _factor(nodes, tail, scope)
    while (
        (quantity.columns or (quantity.distribution and quantity.rows))
        and used < len(nodes)
        and not is_named(nodes[used], "\\at", "/", "·")
    ):
        following, more = _factor(nodes[used:], tail, scope)
        quantity, used = shapes.times(quantity, following, scope), used + more
    return quantity, used


def _transposed_gradient(rest: Factors) -> Factors | None:
    """In `∇ log π(a|s)^T` the sign is on the gradient. Return the operand without it."""
    end = 1 + is_named(rest[0], "\\log") if rest else 0
    end += end < len(rest) and isinstance(rest[end], Group) and isinstance(rest[end - 1], Symbol)
    last = rest[end - 1] if 0 < end <= len(rest) else None
    is_scalar = end > 1 and is_named(rest[0], "\\log", *"JπpVvQqfLηh", "\\mathcal{L}")
    if (
        not isinstance(last, Symbol | Group)
        or not is_named(last.sup, "⊤", "T")
        or not (is_scalar or is_named(last, *"JL"))
    ):
        return None
    return (*rest[: end - 1], replace(last, sup=None), *rest[end:])


def _differentiated(rest: Factors, tail: Tail, scope: Scope) -> Step:
    quantity, used = _whole_product(rest, tail, scope)
    if used == 1 < len(rest) and rest[0].names <= {"γ", "λ", "N"} and not is_named(rest[1], "·", "/", "\\at"):
        # Nobody differentiates the 1/2 of `∇ 1/2 (y - V)^2` alone.
        following, more = _whole_product(rest[1:], tail, scope)
        return quantities.times(quantity, following), 1 + more
    return quantity, used


def _gradient(operator: Symbol, rest: Factors, tail: Tail, scope: Scope) -> Step:
    later, is_second = list(tail), operator.sup is not None and plain(operator.sup) == "2"
    if (untransposed := _transposed_gradient(rest)) is not None:
        quantity, used = _gradient(operator, untransposed, tail, scope)
        return raised(quantity, Symbol("⊤"), scope), used
    if is_second:
        operator = replace(operator, sup=None)
        rest = (operator, *rest)

    def operand(inner: Scope) -> tuple[Quantity, Factors]:
        tail[:] = later
        quantity, used = _differentiated(rest, tail, inner)
        return quantity, rest[:used]

    quantity, used = gradients.derivative(operator, operand, scope)
    if is_second:
        shapes.ask_for_vector(quantity, None, scope)
    return quantity, used - is_second


def _of_matrix(operator: Symbol, rest: Factors, tail: Tail, scope: Scope) -> Step:
    quantity, used = _factor(rest, tail, scope)
    if operator.name == "\\diag":
        shapes.ask_for_vector(quantity, None, scope)
        if len(quantity.rows) != 1 or quantity.columns:
            raise Unreadable("diag takes a vector", operator.span)
        columns = (quantities.column(quantity.rows[0].sort),)
        return Quantity(build.mul(quantity.term, quantities.identity(quantity.rows)), quantity.rows, columns), used
    shapes.ask_for_matrix(quantity, None, scope)
    return quantities.of_square("det" if operator.name == "\\det" else "trace", quantity), used


def _minus(operator: Symbol, rest: Factors, tail: Tail, scope: Scope) -> Step:
    quantity, used = _factor(rest, tail, scope)
    return _negated(quantity), used


PREFIXES: dict[str, Callable[[Symbol, Factors, Tail, Scope], Step]] = {
    "\\log": _function,
    "\\exp": _function,
    "\\tanh": _function,
    **dict.fromkeys(("\\det", "\\tr", "\\diag"), _of_matrix),
    "∇": _gradient,
    "-": _minus,
}


def read(node: Node, scope: Scope) -> Quantity:
    try:
        match node:
            case Number():
                return Quantity(build.number(node.value))
            case Sum():
                return _sum(node, scope)
            case Quotient() if not gradients.as_nabla(node):
                return _divided(scope.read(node.top), scope.read(node.bottom))
            case Product() | Symbol() | Quotient():
                return _product(factors(node), [], scope)
            case Group():
                return bracketed(node, scope)
            case Matrix():
                return literals.matrix(node, scope)
            case Piecewise():
                return by_cases(node, scope)
        raise Unreadable(f"`{plain(node)}` is a list or a condition, but stands where a number should")
    except Unreadable as error:
        if error.span == NOWHERE:
            error.span = node.span
        raise
