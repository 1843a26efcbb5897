"""Limits: of partial sums, of averages over time, of a mean at a late time, and as the discount rises to 1."""

from dataclasses import replace
from fractions import Fraction

from symcheck.core import build
from symcheck.core import terms as t
from symcheck.resolve import letters, traits
from symcheck.resolve.formulas import mdp
from symcheck.resolve.formulas.bellman import CONTRACTION
from symcheck.resolve.formulas.quantities import Quantity, entries
from symcheck.resolve.formulas.scope import Scope
from symcheck.syntax.indices import gap
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import (
    Group,
    Joined,
    Node,
    Number,
    Product,
    Quotient,
    Symbol,
    Unreadable,
    descendants,
    factors,
    is_named,
    mapped,
    operands,
    product_of,
)

DAMPING = Symbol("z", accent="damping")
OUT_OF_SCOPE = "only limits of sums, of averages over time and as γ rises to 1 are in scope"


def _counted_by(node: Node, end: Node) -> Node | None:
    """Return the index of a sum that stops at `end`."""
    if not isinstance(node, Symbol) or node.name != "\\sum" or not isinstance(node.sub, Joined):
        return None
    last = node.sup if node.sub.signs == ("=",) else node.sub.operands[-1] if node.sub.signs[-1][0] == "<" else None
    return node.sub.operands[-2] if gap(last, end) is not None else None


def _endless(node: Node, end: Node, damped: bool) -> Node:
    """Take the end off the sums that have it."""
    if not isinstance(node, Product):
        return mapped(node, lambda child: _endless(child, end, damped))
    parts: list[Node] = []
    for factor in node.factors:
        if (index := _counted_by(factor, end)) and isinstance(factor, Symbol) and isinstance(factor.sub, Joined):
            start = replace(factor.sub, operands=(*factor.sub.operands[:-1], Symbol("∞")))
            parts.append(replace(factor, sup=Symbol("∞")) if factor.sup else replace(factor, sub=start))
            parts += [Group("(", DAMPING, sup=index), Symbol("·")] * damped
        else:
            parts.append(_endless(factor, end, damped))
    return replace(node, factors=tuple(parts))


def _undivided(node: Node, end: Node) -> Node | None:
    """Take the 1/T off an average, which may stand inside an expectation."""
    parts = list(factors(node))
    for place, part in enumerate(parts):
        inner: Node | None = None
        if isinstance(part, Quotient) and gap(part.bottom, end) is not None:
            inner = Group("(", part.top)
        elif isinstance(part, Group) and not part.sup and place == len(parts) - 1:
            body, *given = operands(part.body, "given")
            if (found := _undivided(body, end)) and given and isinstance(part.body, Joined):
                found = replace(part.body, operands=(found, *given))
            inner = found and replace(part, body=found)
        if inner:
            return product_of([*parts[:place], inner, *parts[place + 1 :]])
    return None


def _settles(term: t.Term, time: t.Var) -> bool:
    """Whether a term has its time only in a chain's variables, and in powers of rates."""
    bases = (x.base for x in t.walk(term) if isinstance(x, t.Pow) and time in x.exponent.free)
    parts = (x for base in bases for x in (base.factors if isinstance(base, t.Mul) else (base,)))
    return all(isinstance(x, t.Param) and x.domain == "unit" for x in parts)


def _fixed_point(term: t.Term, time: t.Var) -> t.Term | None:
    """The powers of a Bellman operator take any vector to its fixed point."""
    if not isinstance(term, t.Recursion) or CONTRACTION not in term.name.name or time not in term.free:
        return None
    if build.gap(term.args[0], time) is None or time in term.body.free or not isinstance(term.body, t.Cases):
        return None
    earlier = next(x for x in t.walk(term.body) if isinstance(x, t.Recall) and x.name is term.name)
    step = build.rewritten(term.body.then, lambda x: t.Recall(term.name, (), earlier.axes) if x is earlier else None)
    return t.FixedPoint(term.name, earlier.axes, step)


def _in_the_long_run(body: Node, end: Symbol, scope: Scope) -> Quantity:
    """A sequence that converges, if only on average, has the limit of (1 - z) Σ z^t x_t."""
    z = scope.fresh("·z", "real")
    inner = scope.binding({plain(DAMPING): Quantity(z)})
    if (total := _undivided(body, end)) is not None:
        if end in descendants(total := _endless(total, end, damped=True)):
            raise Unreadable(OUT_OF_SCOPE)
        quantity = inner.read(total)
    else:
        time = inner.fresh(plain(end), "int")
        quantity = inner.binding({plain(end): Quantity(time)}).read(body)
        quantity = quantity.holding(build.rewritten(quantity.term, lambda part: _fixed_point(part, time)))
        if not _settles(quantity.term, time):
            raise Unreadable(OUT_OF_SCOPE)
        quantity = quantity.holding(t.Range("sum", time, build.ONE, None, build.mul(t.Pow(z, time), entries(quantity))))
    return quantity.holding(t.Limit(z, build.mul(build.subtract(build.ONE, z), entries(quantity))))


def _as_discount_rises(body: Node, scope: Scope) -> Quantity:
    z, quantity, discount = scope.fresh("·z", "real"), scope.read(body), mdp.discount(scope)
    return quantity.holding(t.Limit(z, build.rewritten(entries(quantity), lambda x: z if x is discount else None)))


def limit(operator: Symbol, body: Node, scope: Scope) -> Quantity:
    arrow = operator.sub
    if not isinstance(arrow, Joined) or arrow.signs != ("->",) or not isinstance(end := arrow.operands[0], Symbol):
        raise Unreadable(OUT_OF_SCOPE, operator.span)
    target = arrow.operands[1].body if isinstance(arrow.operands[1], Group) else arrow.operands[1]
    if is_named(target, "∞") and end not in descendants(series := _endless(body, end, damped=False)):
        return scope.read(series)
    if is_named(target, "∞") and letters.is_index(end):
        quantity = _in_the_long_run(body, end, scope)
    elif is_named(end, "γ") and target == Number(Fraction(1)):
        quantity = _as_discount_rises(body, scope)
    else:
        raise Unreadable(OUT_OF_SCOPE, operator.span)
    follows_a_chain = any(isinstance(x, t.Expect | t.Named) for x in t.walk(quantity.term))
    if follows_a_chain and not scope.step.shows(traits.ERGODIC):
        scope.guess("it takes a limit, but nothing says that the chain is ergodic", operator)
    return quantity
