"""Derivatives: what one is taken with respect to, which shape it has, and evaluation at a point.

A gradient is a vector only where the step needs one. Elsewhere it is the derivative along one generic direction, which
stands for each of its entries.
"""

from collections.abc import Callable
from dataclasses import replace

from symcheck.core import build
from symcheck.core import terms as t
from symcheck.resolve import letters, traits
from symcheck.resolve.formulas import quantities, shapes, tangents
from symcheck.resolve.formulas.quantities import Quantity, entries
from symcheck.resolve.formulas.scope import Scope, Tangent
from symcheck.resolve.formulas.uses import use_of
from symcheck.resolve.formulas.variables import element, integer, theta
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import (
    Group,
    Joined,
    Node,
    Number,
    Quotient,
    Symbol,
    Unreadable,
    factors,
    is_named,
    product_of,
)

Operand = Callable[[Scope], tuple[Quantity, tuple[Node, ...]]]  # reads what a derivative covers


def _is_parameter(node: Node) -> bool:
    """θ may stand under a policy, so what depends on it moves as it is read. Any other variable is moved afterwards."""
    return letters.is_theta(node)


def evaluated_at(bar: Symbol, read: Callable[[Scope], Quantity], scope: Scope) -> Quantity:
    sides = bar.sub.operands if isinstance(bar.sub, Joined) and bar.sub.signs == ("=",) else (Symbol("θ"), bar.sub)
    name, value = sides
    if bar.sup or not isinstance(name, Symbol) or value is None:
        raise Unreadable("a bar with a subscript must give one variable its value", bar.span)
    if isinstance(value, Symbol) and _is_parameter(name) and letters.is_theta(value):
        return read(
            scope.binding({plain(name): replace(theta(value, scope), moves_with=theta(name, scope).moves_with)})
        )
    quantity, variable = read(scope), scope.read(name)
    point = quantities.aligned(variable, scope.read(value))[1]
    param = variable.term
    if (
        not isinstance(param, t.Param)
        or point.axes != variable.axes
        or (scope.step.ask(traits.THETAS) and _is_parameter(name))
    ):
        raise Unreadable(f"`{plain(name)}` can't be given this value", bar.span)

    def at_point(part: t.Term) -> t.Term | None:
        if isinstance(part, t.Param) and part.name == param.name:
            return build.at(point.term, dict(zip(variable.axes, part.args, strict=False)))
        return None

    return quantity.holding(build.rewritten(quantity.term, at_point))


def as_nabla(node: Quotient) -> tuple[Node, ...] | None:
    """Rewrite ∂f/∂θ and ∂²f/∂x∂y with ∇."""
    (sign, *operand), bottom = factors(node.top), factors(node.bottom)
    if not isinstance(sign, Symbol) or replace(sign, sup=None) not in (Symbol("∂"), Symbol("d")) or len(bottom) < 2:
        return None
    starts = [place for place, part in enumerate(bottom) if part == Symbol(sign.name)]
    variables = [
        product_of(bottom[i + 1 : j]) for i, j in zip(starts, [*starts[1:], len(bottom)], strict=False) if j > i + 1
    ]
    if len(variables) == 1 and sign.sup and isinstance(first := variables[0], Symbol) and first.sup == sign.sup:
        variables = [replace(first, sup=None)] * 2
    if starts[:1] != [0] or plain(sign) != sign.name + "^2" * (len(variables) - 1):
        return None
    # `∂θ ∂θ^T` only says that the second derivative is a matrix.
    variables = [replace(x, sup=None) if isinstance(x, Symbol) and is_named(x.sup, "⊤", "T") else x for x in variables]
    nablas = tuple(Symbol("∇", sub=variable, span=node.span) for variable in variables)
    return (*nablas, Group("(", product_of(operand), span=node.span)) if operand else nablas


def _variable(operator: Symbol, scope: Scope) -> Node:
    if operator.sub is not None:
        return operator.sub
    step = scope.step
    step.note(traits.BARE_GRADIENT)
    named = step.ask(traits.THETAS) or [x for x in (*step.ask(traits.APPROXIMATORS), *"θw") if step.declares(x)]
    return Symbol("θ" if "θ" in named or not named else named[0], span=operator.span)


def _of_parameter(variable: Symbol, scope: Scope) -> tuple[str, list[t.Term], tuple[t.Var, ...]]:
    """Return the name that moves, which entry of it does, and the axes of a gradient by all its entries."""
    step, use, shape = scope.step, use_of(variable, None, scope), shapes.shape_of(variable, scope)
    name = theta(variable, scope).moves_with
    named = step.ask(traits.THETAS)
    step.note(traits.PARAMETRISED)
    step.note(traits.THETA.of(variable.name))
    if use.elements:
        return variable.name, [element(node, None, scope) for node in use.elements], ()
    if shape and (picks := shapes.picked(variable, scope)):
        return variable.name, [element(x, sort, scope) for x, sort in zip(picks, shape, strict=True)], ()
    is_beside_whole = shapes.entry_letters(variable.sub) and any(Symbol(variable.name) in x.below for x in step.sides)
    if (
        variable.sub
        and name not in named
        and (variable.name in named or is_beside_whole)
        and letters.is_index(variable.sub)
    ):
        return variable.name, [integer(variable.sub, scope)], ()  # one entry of θ, not another value of it
    return name, [], sum(quantities.axes_of(shape or ()), ())


def _moves(term: t.Term, level: int) -> bool:
    return any(isinstance(part, t.Varying) and part.level == level for part in t.walk(term))


def _at_its_one_value(operand: tuple[Node, ...], scope: Scope) -> Scope | None:
    """Read `∇_θ J(θ_k)` at θ_k: the one value of the variable in an operand that lacks the variable itself."""
    values = {
        replace(x, sup=None) if is_named(x.sup, "⊤", "T") else x
        for node in operand
        for x in letters.symbols_in(node)
        if x.name == scope.varying
    }
    if len(values) != 1 or plain(point := values.pop()) == scope.varying or not scope.varying:
        return None
    if not letters.is_index(point.sub) or len(scope.step.ask(traits.POLICIES)) > 1:
        scope.guess(f"the gradient was read as taken at {scope.varying} = {plain(point)}", point)
    return scope.binding({plain(point): replace(theta(point, scope), moves_with=scope.varying)})


def _is_zero_by_accident(term: t.Term, operand: Node, scope: Scope) -> bool:
    """Whether a gradient in which nothing moves has a part that its author may well take to depend on the variable."""
    step, parts = scope.step, t.walk(term)
    params = [part for part in parts if isinstance(part, t.Param) and part.args and part.role in ("policy", "other")]
    is_optimal = "*" not in operand.names and any(isinstance(x, t.Named) and "*" in x.name for x in parts)
    is_unnamed = is_optimal or any(param.name in ("π", "V", "Q") and not step.declares(param.name) for param in params)
    of_approximator = scope.varying in step.ask(traits.APPROXIMATORS) and scope.varying not in step.ask(traits.THETAS)
    unknown = term.parameters & set(step.ask(traits.UNKNOWNS))
    if (is_unnamed and not of_approximator) or (unknown and not step.ask(traits.MOVING)):
        return True
    says_zero = any(isinstance(side, Number) for side in step.sides)
    return bool(params) and not says_zero and not step.ask(traits.MOVING)


def _with_moving(body: t.Term, param: t.Param, scope: Scope) -> t.Term:
    """Let one entry of a parameter move, wherever it stands in a term."""
    fixed = [arg for arg in param.args if arg.result == "int"]

    def moved(part: t.Term) -> t.Term | None:
        if not isinstance(part, t.Param) or part.name != param.name or len(part.args) != len(param.args):
            return None
        same = (build.equal(x, y) for x, y in zip((x for x in part.args if x.result == "int"), fixed, strict=True))
        entry = tuple(arg for arg in part.args if arg.result != "int")
        return build.add(part, build.mul(*same, tangents.of_itself(part, entry, scope.tangents[-1], scope)))

    return build.rewritten(body, moved)


def _other_variable(node: Node, scope: Scope) -> tuple[t.Param, tuple[t.Var, ...]]:
    outside = scope.but(tangents=(), indices=())
    if is_named(node, "b") and plain(node) not in scope.names:
        scope.step.note(traits.DIFFERENTIATED.of(plain(node)))  # and so no action or policy
    quantity = outside.read(node)
    param = quantity.term
    if not isinstance(param, t.Param) or param.domain not in ("real", "positive", "unit"):
        raise Unreadable(
            f"a derivative by `{plain(node)}` is out of scope, as that is no free real variable", node.span
        )
    scope.step.note(traits.DIFFERENTIATED.of(param.name))
    return param, quantity.axes


def _assembled(body: Quantity, term: t.Term, axes: tuple[t.Var, ...], node: Node, scope: Scope) -> Quantity:
    """Give a derivative its shape: that of the variable, or for a vector a column for each entry of the variable."""
    if not axes:
        return body.holding(term)
    if not body.axes:
        return Quantity(term, *quantities.axes_of(tuple(axis.sort for axis in axes)))
    if len(axes) > 1 or len(body.axes) > 1:
        raise Unreadable("a derivative with three or more indices is out of scope", node.span)
    if not any(isinstance(x, t.Gradient) for x in t.walk(body.term)):
        scope.guess("the derivative of a vector was read with a row for each of its entries", node)
    return Quantity(
        term, body.rows or (quantities.row(axes[0].sort),), body.columns or (quantities.column(axes[0].sort),)
    )


def derivative(operator: Symbol, read: Operand, scope: Scope) -> tuple[Quantity, int]:
    """Return the derivative of what `read` reads, and how many factors that is."""
    variable, level, step = _variable(operator, scope), len(scope.tangents) + 1, scope.step
    if operator.sup or level > 2:
        raise Unreadable("only first and second derivatives are in scope", operator.span)
    param = None
    if isinstance(variable, Symbol) and _is_parameter(variable):
        name, entry, axes = _of_parameter(variable, scope)
    else:
        param, axes = _other_variable(variable, scope)
        name, entry = plain(variable), [x for x in param.args if x.result != "int" and x not in axes]
    step.note(traits.GRADIENTS, name)
    places = [*entry, *(t.Var(f"·entry{level}{axis.name}", axis.sort) for axis in axes)]
    counters = [x if x.result == "int" else scope.fresh(f"·{i}", "int") for i, x in enumerate(places)]
    tangent = Tangent(name, level, tuple(counters), any(x.result in ("state", "action") for x in entry))
    inner = scope.binding({}).but(tangents=(*scope.tangents, tangent))
    forget = step.checkpoint()
    body, operand = read(inner)
    if param is None and not _moves(body.term, level) and _at_its_one_value(operand, inner):
        forget()
        body, operand = read(_at_its_one_value(operand, inner) or inner)
    covered = product_of(operand)
    scope.gloss(operator, f"covers {plain(covered)}", "scope")
    term: t.Term = t.Gradient(entries(body) if param is None else _with_moving(entries(body), param, inner), level)
    if _moves(term, level):
        step.note(traits.MOVING)
    elif _is_zero_by_accident(term, covered, inner):
        scope.void(f"`{plain(covered)}` does not depend on {name} as it was read, so its gradient is 0", covered)
    if not places and isinstance(variable, Symbol) and shapes.shape_of(variable, scope) is None:
        shapes.leave_open(term, replace(operator, sub=variable), scope)
    for counter, place in zip(counters, places, strict=True):
        term = t.ByEntry(counter, place, term) if isinstance(counter, t.Var) and counter is not place else term
    whole = _assembled(body, term, axes, operator, scope)
    own = [axis for axis in whole.axes if axis not in body.axes]
    names = {x: axis for x, axis in zip(places[len(entry) :], own, strict=False) if isinstance(x, t.Var)}
    return whole.holding(build.at(term, dict(names))), len(operand)
