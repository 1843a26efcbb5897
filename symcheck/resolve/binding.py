"""Which variables an operator binds, and which occur free: the syntax that the scope rules work on."""

from dataclasses import replace
from functools import lru_cache

from symcheck.resolve.letters import BINDERS, time_of
from symcheck.syntax.tree import Group, Joined, Node, Product, Spread, Sum, Symbol, descendants, factors, operands


def as_run(node: Node) -> Spread | None:
    """Read `y_1, ..., y_K`, also in braces, or `{y_i}_{i=1}^K`."""
    if isinstance(node, Group) and node.bracket in "({" and not (node.sub or node.sup):
        return as_run(node.body)
    if isinstance(node, Group) and isinstance(node.body, Symbol) and isinstance(node.sub, Joined) and node.sup:
        index, low = node.sub.operands[0], node.sub.operands[-1]
        if index in descendants(node.body) and node.sub.signs == ("=",):
            return Spread(Symbol(node.body.name, node.body.accent), low, node.sup, span=node.span)
    return node if isinstance(node, Spread) else None


def variables_of(node: Node) -> list[Node]:
    """Return the variables of `s`, `(s, a)` or `s'a'`."""
    if run := as_run(node):
        return [run]
    if isinstance(node, Group) and node.bracket == "(":
        return list(operands(node.body))
    return list(factors(node))


def bound_by(operator: Node) -> list[Node]:
    if not isinstance(operator, Symbol) or operator.name not in BINDERS or operator.sub is None:
        return []
    found: list[Node] = []
    for item in operands(operands(operator.sub, "given")[0]):
        if isinstance(item, Joined) and item.kind == "relation":
            item = item.operands[len(item.operands) == 3]
        found += [x for x in variables_of(item) if isinstance(x, Symbol | Spread)]
    is_mean = operator.name not in ("\\max", "\\min", "\\argmax", "\\argmin")
    return [x for x in found if not (is_mean and isinstance(x, Symbol) and x.name in "πθμ")]


@lru_cache(maxsize=8192)
def bound_within(node: Node) -> frozenset[Node]:
    return frozenset(index for part in descendants(node) for index in bound_by(part))


@lru_cache(maxsize=8192)
def free_symbols(node: Node) -> frozenset[Node]:
    """Return the symbols that no operator to their left binds, with and without a power."""
    if isinstance(node, Product | Sum):
        found: set[Node] = set()
        bound: set[Node] = set()
        for factor in [x for term in (node.terms if isinstance(node, Sum) else (node,)) for x in factors(term)]:
            bound |= set(bound_by(factor))
            found |= free_symbols(factor) - bound
        return frozenset(found)
    below = frozenset().union(*map(free_symbols, node.children))
    if isinstance(node, Symbol):
        return below | {node, node if time_of(node) is node.sup else replace(node, sup=None)}
    return below
