"""θ, and the weights that a gradient is taken by, as numbers, vectors or tables."""

from dataclasses import replace

from symcheck.core.terms import Param, Term
from symcheck.resolve import letters, traits
from symcheck.resolve.entries import Declaration
from symcheck.resolve.formulas import quantities, shapes, tangents
from symcheck.resolve.formulas.quantities import Quantity
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.uses import Use
from symcheck.resolve.formulas.variables import element, theta
from symcheck.syntax.printing import plain


def value(use: Use, scope: Scope) -> Quantity | None:
    symbol, step = use.symbol, scope.step
    is_parameter = symbol.name == "θ" or any(name[0] == symbol.name for name in step.ask(traits.GRADIENTS))
    if (
        not letters.is_theta(symbol)
        or not (is_parameter or plain(symbol) in scope.names)
        or (use.call and symbol.name != "θ")
    ):
        return None
    shape, picks = shapes.shape_of(symbol, scope), shapes.picked(symbol, scope)
    named = theta(replace(symbol, sub=None) if picks or use.elements else symbol, scope)
    step.note(traits.EXPLICIT.of(named.moves_with))
    if named.value is not None:
        return named.value
    if not (step.look_up(Declaration, symbol.name) or step.ask(traits.GRADIENTS)) or (
        named.name != symbol.name and named.moves_with != symbol.name
    ):
        scope.guess(f"`{plain(symbol)}` was read as any value of the parameter", symbol)
    scope.gloss(symbol, "any value of the parameter", "default")
    entry: tuple[Term, ...] = tuple(element(node, None, scope) for node in use.inputs)
    rows, columns = quantities.axes_of(() if entry else shape or ())
    param = Param(named.name, "other", "real", (*named.integers, *entry, *rows, *columns))
    if shape is None and not entry:
        shapes.leave_open(named.name, symbol, scope)
    whole = Quantity(tangents.variable(param, (*entry, *rows, *columns), named.moves_with, scope), rows, columns)
    return (
        quantities.entry(whole, [element(x, axis.sort, scope) for x, axis in zip(picks, whole.axes, strict=False)])
        if picks
        else whole
    )
