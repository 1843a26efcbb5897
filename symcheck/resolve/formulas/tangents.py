"""How a parameter moves under the derivatives around it.

What depends on θ in an unknown way moves at a free rate, and under a second derivative also with a free curvature. That
covers every differentiable parametrisation.
"""

from collections.abc import Callable, Container
from itertools import combinations

from symcheck.core.build import ONE, ZERO, add, divide, equal, mul, subtract, total
from symcheck.core.terms import COMPONENT, Fn, Param, Term, Var, Varying
from symcheck.resolve import traits
from symcheck.resolve.formulas.scope import Scope, Tangent
from symcheck.syntax.tree import Unreadable

Make = Callable[[str, tuple[Term, ...]], Term]  # a free function, from a prefix for its name and further arguments


def _along(variables: Container[str | None], scope: Scope) -> list[Tangent]:
    return [tangent for tangent in scope.tangents if tangent.name in variables]


def _step(tangent: Tangent) -> Term:
    return Varying(ZERO, ONE, tangent.level)


def _rate(make: Make, tangent: Tangent, scope: Scope) -> Term:
    """Under ∝ there are two rates, side by side."""
    extra = (COMPONENT,) if scope.step.ask(traits.PROPORTIONAL) else ()
    return make(
        "∂" if tangent.name[0] == scope.step.ask(traits.GRADIENTS)[0][0] else f"∂{tangent.name[0]} ",
        (*tangent.component, *extra),
    )


def _curvature(make: Make, first: Tangent, second: Tangent) -> Term:
    first, second = sorted((first, second), key=lambda tangent: tangent.name)
    entries = (*first.component, *second.component)
    if first.name == second.name and entries:
        if len(first.component) != 1 or len(second.component) != 1:
            raise Unreadable("this mixed second derivative is out of scope")
        entries = Fn("min", entries), Fn("max", entries)
    return make("∂²" if first.name == second.name else f"∂{first.name}∂{second.name} ", entries)


def changes(make: Make, variables: Container[str | None], scope: Scope) -> Term:
    """Return what is added to a free function that depends on these variables."""
    tangents = _along(variables, scope) if scope.step.ask(traits.GRADIENTS) else []
    slopes = (mul(_step(x), _rate(make, x, scope)) for x in tangents)
    return add(*slopes, *(mul(_step(x), _step(y), _curvature(make, x, y)) for x, y in combinations(tangents, 2)))


def like(param: Param) -> Make:
    return lambda prefix, extra: Param(prefix + param.name, "other", "real", (*param.args, *extra))


def distribution(law: Param, over: Var, variables: Container[str | None], scope: Scope) -> Term:
    """Move a distribution so that it stays one."""
    tangents = _along(variables, scope) if scope.step.ask(traits.GRADIENTS) else []
    if any(tangent.is_tabular for tangent in tangents):
        scope.guess(f"nothing says how {law.name} depends on the entries of its parameter", scope.step.sides[0])
    if len(tangents) == 1:
        rate = _rate(like(law), tangents[0], scope)
        return Varying(law, mul(law, subtract(rate, total(over, law, rate))), tangents[0].level)
    weight = mul(law, add(ONE, changes(like(law), variables, scope)))
    return divide(weight, total(over, weight)) if tangents else law


def of_itself(param: Param, entry: tuple[Term, ...], tangent: Tangent, scope: Scope) -> Term:
    """Return the change of the variable itself, at one of its entries."""
    if len(entry) == len(tangent.component):
        return mul(_step(tangent), *map(equal, entry, tangent.component))
    if len(scope.tangents) > 1:
        raise Unreadable("a second derivative by a whole table is out of scope")
    return mul(_step(tangent), like(param)("∂", tangent.component))


def variable(param: Param, entry: tuple[Term, ...], name: str, scope: Scope) -> Term:
    return add(param, *(of_itself(param, entry, tangent, scope) for tangent in _along((name,), scope)))
