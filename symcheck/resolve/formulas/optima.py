"""The minimum or maximum over all real numbers or vectors.

A quadratic has its extreme where its gradient is zero. Of any other function the extreme is not computed: it stands for
any value, so a step holds only if that value makes no difference.
"""

from symcheck.core import build
from symcheck.core import terms as t
from symcheck.core.canonical import fingerprint
from symcheck.resolve import letters
from symcheck.resolve.formulas import quantities, shapes
from symcheck.resolve.formulas.quantities import Quantity
from symcheck.resolve.formulas.scope import Scope, Theta
from symcheck.resolve.formulas.spaces import real_shape
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Joined, Node, Symbol, is_named

BEYOND = 3  # stands for any degree above that of a quadratic


def _degree(term: t.Term, name: str) -> int:
    if name not in term.parameters:
        return 0
    degrees = [_degree(child, name) for child in term.children]
    match term:
        case t.Param():
            return 1
        case t.Add() | t.At() | t.Over("sum") | t.Range("sum") | t.SlotSum():
            return max(degrees)
        case t.Expect() if not degrees[0] and not degrees[2]:
            return degrees[1]
        case t.Mul():
            return sum(degrees)
        case t.Pow(_, t.Num(power)) if power in (1, 2):
            return degrees[0] * int(power)
    return BEYOND


def _with_value(term: t.Term, variable: Quantity, value: t.Term) -> t.Term:
    def change(part: t.Term) -> t.Term | None:
        if isinstance(part, t.Param) and part.name in variable.term.parameters:
            return build.at(value, dict(zip(variable.axes, part.args, strict=True)))
        return None

    return build.rewritten(term, change)


def _vertex(body: t.Term, variable: Quantity, sign: t.Term) -> t.Term:
    """Solve for the vertex of a quadratic, whose coefficients follow from its values at a few unit vectors."""
    rows = variable.rows
    own, other = (tuple(t.Var(f"·{name}{axis.name}", axis.sort) for axis in rows) for name in ("unit", "second unit"))
    first, second = (build.mul(*map(build.equal, rows, axes)) for axes in (own, other))

    def value(*point: t.Term) -> t.Term:
        return _with_value(body, variable, build.add(*point))

    slope = build.divide(build.subtract(value(first), value(build.negate(first))), quantities.TWO)
    curvature = build.subtract(build.add(value(first, second), value()), build.add(value(first), value(second)))
    columns = tuple(quantities.column(axis.sort) for axis in rows)
    names: dict[t.Var, t.Term] = dict(zip(own + other, rows + columns, strict=True))
    hessian = Quantity(build.at(curvature, names), rows, columns)
    attained = quantities.of_square("definite", hessian.holding(build.mul(sign, hessian.term))).term
    step = quantities.times(quantities.power(hessian, build.MINUS_ONE), Quantity(build.at(slope, names), rows))
    return build.mul(build.MINUS_ONE, attained, step.term)


def _range(operator: Symbol, scope: Scope) -> tuple[Symbol, shapes.Shape | None, bool] | None:
    """Return a real variable, its shape if that is known, and whether it ranges over all its values."""
    item = operator.sub
    variable, domain = item.operands if isinstance(item, Joined) and item.signs == ("in",) else (item, None)
    if not isinstance(variable, Symbol) or operator.sup or operator.name in ("\\sum", "\\prod", "\\int"):
        return None
    shape = real_shape(domain, scope.step.table) if domain else None
    if shape is not None:
        return variable, shape, True
    shape = shapes.shape_of(variable, scope)
    is_real = shape is not None or letters.is_theta(variable) or (is_named(variable, *"cvλη") and not domain)
    return (variable, shape, domain is None and not is_named(variable, "λ")) if is_real else None


def over_reals(operator: Symbol, body: Node, scope: Scope) -> Quantity | None:
    if (found := _range(operator, scope)) is None or len((shape := found[1]) or ()) > 1:
        return None
    symbol, is_free = found[0], found[2]
    rows = quantities.axes_of(shape or ())[0]
    name = scope.fresh(plain(symbol), "real").name
    variable = Quantity(t.Param(name, "other", "real", rows), rows)
    if shape is None:
        shapes.leave_open(name, symbol, scope)
    bound = Theta(name, (), name, value=variable) if letters.is_theta(symbol) else variable
    term = quantities.number(scope.binding({plain(symbol): bound}).read(body))
    only_explicit = not any(name in other and other != name for other in term.parameters)
    if is_free and only_explicit and _degree(term, name) == 2:
        best = _vertex(term, variable, build.ONE if operator.name.endswith("min") else build.MINUS_ONE)
        return variable.holding(best) if "arg" in operator.name else Quantity(_with_value(term, variable, best))
    scope.guess(f"`{plain(operator)}` can't be computed, and was read as any value", operator)
    if scope.tangents:
        scope.void(f"the derivative of `{plain(operator)}` can't be computed", operator)
    rows = rows if "arg" in operator.name else ()
    args = (*sorted(term.free, key=lambda var: var.name), *rows)
    label = f"{plain(operator)}·{fingerprint(term)}"
    if shape is None and "arg" in operator.name:
        shapes.leave_open(label, symbol, scope)
    return Quantity(t.Param(label, "other", "real", args), rows)
