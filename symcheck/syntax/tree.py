"""Syntax trees. Two trees are equal when they are spelled alike, wherever they stand."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Any

from symcheck.source import Span

NOWHERE = Span(0, 0)


class Unreadable(Exception):
    """An expression that can't be read whole. `directive` is one that would make it readable."""

    def __init__(self, message: str, span: Span = NOWHERE, directive: str | None = None) -> None:
        super().__init__(message)
        self.message, self.span, self.directive = message, span, directive


@dataclass(frozen=True)
class Node:
    span: Span = field(default=NOWHERE, compare=False, repr=False, kw_only=True)


@dataclass(frozen=True)
class Number(Node):
    value: Fraction


@dataclass(frozen=True)
class Symbol(Node):
    """A letter, a word or an operator such as a sum, with all that is attached to it."""

    name: str
    accent: str = ""
    primes: int = 0
    sub: Node | None = None
    sup: Node | None = None


@dataclass(frozen=True)
class Group(Node):
    """Something in brackets, named by the opening one: ( [ { ⟨ | or ‖."""

    bracket: str
    body: Node
    sub: Node | None = None
    sup: Node | None = None


@dataclass(frozen=True)
class Sum(Node):
    signs: tuple[int, ...]
    terms: tuple[Node, ...]


@dataclass(frozen=True)
class Product(Node):
    """Factors side by side. Only their meaning tells which are applied to which, so the list is flat."""

    factors: tuple[Node, ...]


@dataclass(frozen=True)
class Quotient(Node):
    top: Node
    bottom: Node


@dataclass(frozen=True)
class Joined(Node):
    """Operands with signs between them, all of one `kind`: given, versus, list, relation, colon or set."""

    kind: str
    signs: tuple[str, ...]
    operands: tuple[Node, ...]


@dataclass(frozen=True)
class Piecewise(Node):
    values: tuple[Node, ...]
    conditions: tuple[Node | None, ...]  # None is "otherwise"


@dataclass(frozen=True)
class Spread(Node):
    """An ellipsis in a list: a symbol at each subscript from `low` to `high`. None is infinity."""

    symbol: Symbol
    low: Node
    high: Node | None


def _parts(node: Node) -> Iterator[tuple[str, Any]]:
    return ((name, value) for name, value in vars(node).items() if name != "span")


def children(node: Node) -> Iterator[Node]:
    for _, value in _parts(node):
        for item in value if isinstance(value, tuple) else (value,):
            if isinstance(item, Node):
                yield item


def descendants(node: Node) -> Iterator[Node]:
    """Yield a node and all below it."""
    stack = [node]
    while stack:
        yield (node := stack.pop())
        stack.extend(reversed(list(children(node))))


def mapped(node: Node, function: Callable[[Node], Node]) -> Node:
    """Return the node with `function` applied to each child."""

    def apply(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(apply, value))
        return function(value) if isinstance(value, Node) else value

    return replace(node, **{name: apply(value) for name, value in _parts(node)})


def operands(node: Node | None, kind: str = "list") -> tuple[Node, ...]:
    if node is None:
        return ()
    return node.operands if isinstance(node, Joined) and node.kind == kind else (node,)


def factors(node: Node) -> tuple[Node, ...]:
    return node.factors if isinstance(node, Product) else (node,)


def covering(nodes: "tuple[Node, ...] | list[Node]") -> Span:
    spans = [node.span for node in nodes if node.span != NOWHERE] or [NOWHERE]
    return Span(min(span.start for span in spans), max(span.end for span in spans))


def product_of(nodes: "tuple[Node, ...] | list[Node]") -> Node:
    return nodes[0] if len(nodes) == 1 else Product(tuple(nodes), span=covering(nodes))


def list_of(nodes: "tuple[Node, ...] | list[Node]") -> Node:
    return (
        nodes[0] if len(nodes) == 1 else Joined("list", (",",) * (len(nodes) - 1), tuple(nodes), span=covering(nodes))
    )


def is_named(node: Node | None, *names: str) -> bool:
    return isinstance(node, Symbol) and node.name in names


def is_relation(node: Node | None, *signs: str) -> bool:
    return isinstance(node, Joined) and node.kind == "relation" and all(sign in signs for sign in node.signs)
