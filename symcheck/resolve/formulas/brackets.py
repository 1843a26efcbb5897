"""Brackets of every kind: groups, norms, inner products, absolute values and cases."""

from dataclasses import replace

from symcheck.core import build
from symcheck.core import terms as t
from symcheck.resolve import letters, traits
from symcheck.resolve.formulas import literals, members, quantities, responses, sets, shapes
from symcheck.resolve.formulas.application import raised
from symcheck.resolve.formulas.conditions import comparison
from symcheck.resolve.formulas.indexing import indexed
from symcheck.resolve.formulas.quantities import Quantity, entries, number
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.uses import Use, use_of
from symcheck.resolve.formulas.variables import element, is_element
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import (
    Group,
    Joined,
    Matrix,
    Node,
    Number,
    Piecewise,
    Product,
    Sum,
    Symbol,
    Unreadable,
    factors,
    is_named,
    list_of,
    operands,
)


def vector(node: Node, scope: Scope) -> Quantity:
    """Read something that must be a vector, so that a letter with no meaning becomes one."""
    for term in node.terms if isinstance(node, Sum) else (node,):
        if (
            isinstance(last := factors(term)[-1], Symbol)
            and last.name in "ufgwxyUW"
            and not letters.time_of(last)
            and shapes.shape_of(last, scope) is None
        ):
            scope.step.note(traits.VECTOR.of(plain(last)))
    scope.step.note(traits.VECTORS, "any")
    quantity = scope.read(node)
    if letters.mentions(node, "∇", "∂", *letters.THETAS):
        shapes.ask_for_vector(quantity, None, scope)
    return quantity


def _norm(node: Group, scope: Scope) -> Quantity:
    body, order = node.body, node.sub
    if is_named(order, "\\TV") and isinstance(body, Sum) and body.signs == (1, -1):
        return scope.read(Product((Symbol("\\TV", span=node.span), Group("(", list_of(body.terms)))))
    quantity = vector(body, scope)
    is_euclidean = any(axis.sort not in ("state", "action") for axis in quantity.axes)
    if order is None:
        reading = "2" if is_euclidean else scope.step.choose("norm") if quantity.axes else "max"
        return Quantity(quantities.norm(quantity, None if reading == "max" else build.number(int(reading))))
    if plain(order).lstrip("\\").upper() == "TV" and quantity.rows and not quantity.columns:
        halves = build.total(quantity.rows[-1], t.Fn("abs", (entries(quantity),)))
        return Quantity(build.divide(halves, build.number(2)), quantity.rows[:-1])
    if len(parts := operands(order)) == 2 and plain(parts[0]) in ("1", "∞") and quantity.rows:
        scope.guess("the entries of the norm were read as multiplied by its weights", order)
        for symbol in letters.symbols_in(parts[1]):
            scope.step.note(traits.VECTOR.of(plain(symbol)))
        weighted = quantities.entrywise(quantity, scope.read(parts[1]))
        return Quantity(quantities.norm(weighted, build.ONE if plain(parts[0]) == "1" else None))
    if is_named(order, "F") and quantity.rows and quantity.columns:
        return Quantity(t.Pow(build.total(quantity.axes, t.Pow(quantity.term, quantities.TWO)), quantities.HALF))
    if not isinstance(order, Number) and not is_named(order, "∞", "\\max"):
        weights = scope.but(drawing=order).read(order)
        if quantity.rows and not quantity.columns and not weights.axes:
            shapes.ask_for_matrix(weights, quantity.rows[0].sort, scope)
        if weights.square and weights.rows == quantity.axes:
            form = quantities.inner_product(quantity, quantities.times(weights, quantity))
            return Quantity(t.Pow(form.term, quantities.HALF))
        if not weights.distribution or weights.axes != quantity.axes:
            raise Unreadable(f"the norm of order `{plain(order)}` is out of scope", order.span)
        squares = build.total(weights.axes, weights.term, t.Pow(entries(quantity), quantities.TWO))
        return Quantity(t.Pow(squares, build.divide(build.ONE, build.number(2))))
    return Quantity(quantities.norm(quantity, build.number(order.value) if isinstance(order, Number) else None))


def _between_bars(body: Node, scope: Scope) -> Quantity:
    """Read the size of a set, the length of a response, a determinant or an absolute value."""
    if plain(body) not in "XUR" and (sort := letters.set_sort(body) or sets.size(body, scope)):
        scope.step.note(traits.NAMED_SETS.of(sort), plain(factors(body)[0])[-2:].strip("{}"))
        if len(scope.step.ask(traits.NAMED_SETS.of(sort))) > 1 and not letters.set_sort(body):
            scope.void("two sets were read as one, but their sizes may differ", body)
        return Quantity(build.total(scope.fresh("·c", sort), build.ONE))
    if isinstance(body, Symbol) and members.is_response(body, scope):
        return Quantity(responses.length(body, scope))
    quantity = scope.read(body)
    if quantity.axes and quantity.axes[0].sort not in ("state", "action"):
        scope.guess("single bars around an array were read as its determinant or its length", body)
        return (
            quantities.of_square("det", quantity)
            if quantity.square
            else Quantity(quantities.norm(quantity, quantities.TWO))
        )
    return quantity.holding(t.Fn("abs", (entries(quantity),)))


def bracketed(node: Group, scope: Scope) -> Quantity:
    body, sub = node.body, node.sub
    if node.bracket == "‖":
        quantity, sub = _norm(node, scope), None
        root = quantity.term if plain(node.sup or node) == "2" else None
        if isinstance(root, t.Pow) and root.exponent is quantities.HALF:
            return Quantity(root.base)  # without the root, it is a polynomial
    elif node.bracket == "⟨" and len(operands(body)) == 2:
        quantity = quantities.inner_product(*(vector(part, scope) for part in operands(body)))
    elif node.bracket == "|":
        quantity = _between_bars(body, scope)
    elif node.bracket == "[" and isinstance(body, Joined) and body.kind == "relation":
        quantity = Quantity(comparison(body, scope))
    elif node.bracket in "([" and len(items := operands(body)) > 1 and not any(x.names - {"·", "/"} for x in items):
        # A list of numbers serves as a row or as a column.
        quantity = replace(literals.matrix(Matrix(items, 1), scope), distribution=True)
    elif isinstance(body, Joined) and body.signs == ("->",) and plain(body.operands[0]) == "s":
        state = scope.fresh("s", "state")
        entry = number(scope.binding({"s": Quantity(state)}).read(body.operands[1]))
        quantity = Quantity(build.at(entry, {state: t.STATE}), (t.STATE,))
    elif node.bracket == "⟨":
        raise Unreadable("an inner product takes two vectors", node.span)
    else:
        quantity = scope.read(body)
    if is_named(sub, "+") or (is_named(node.sup, "+") and not quantity.axes):
        positive = quantity.holding(t.Fn("max", (entries(quantity), build.ZERO)))
        return raised(positive, node.sup if sub else None, scope)
    if sub is not None:
        use = use_of(Symbol("·", sub=sub), None, scope)
        if quantity.axes and (picks := shapes.entry_letters(sub)):
            use = Use(use.symbol, elements=list(picks))
        if not quantity.axes or not use.elements or not use.only():
            raise Unreadable("a subscript on a bracket must pick an entry of a vector", sub.span)
        quantity = indexed(quantity, use, scope)
    if isinstance(node.sup, Group) and node.sup.bracket == "(" and isinstance(node.sup.body, Symbol):
        scope.guess(f"`^{plain(node.sup)}` was read as a power, but may count repetitions", node.sup)
    return raised(quantity, node.sup, scope)


def by_cases(node: Piecewise, scope: Scope) -> Quantity:
    def value(item: Node) -> t.Term:
        return element(item, None, scope) if is_element(item, scope) else number(scope.read(item))

    term = value(node.values[-1])
    if node.conditions[-1] is not None:
        term = t.Cases(comparison(node.conditions[-1], scope), term, t.UNDEFINED)
    for item, condition in zip(node.values[-2::-1], node.conditions[-2::-1], strict=True):
        if condition is None:
            raise Unreadable("“otherwise” is not the last case", node.span)
        term = t.Cases(comparison(condition, scope), value(item), term)
    return Quantity(term)
