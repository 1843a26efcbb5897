"""Syntax trees. Two trees are equal when they are spelled alike, wherever they stand."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import pairwise
from typing import Any

from symcheck.core.once import once
from symcheck.documents.source import Span

NOWHERE = Span(0, 0)


class Unreadable(Exception):
    """An expression that can't be read whole. `directive` is one that would make it readable."""

    def __init__(self, message: str, span: Span = NOWHERE, directive: str | None = None) -> None:
        super().__init__(message)
        self.message, self.span, self.directive = message, span, directive


def unknown_command(name: str, span: Span) -> Unreadable:
    advice = "; define it, or name the file that does in the `macros` setting" * name.startswith("\\")
    return Unreadable(f"`{name}` is not a command or sign that symcheck knows{advice}", span)


@dataclass(frozen=True, eq=False)
class Node:
    span: Span = field(default=NOWHERE, compare=False, repr=False, kw_only=True)

    @once
    def parts(self) -> tuple[Any, ...]:
        return tuple([getattr(self, name) for name in vars(type(self))["__match_args__"]])

    @once
    def children(self) -> tuple["Node", ...]:
        flat = [item for part in self.parts for item in (part if isinstance(part, tuple) else (part,))]
        return tuple([item for item in flat if isinstance(item, Node)])

    @once
    def below(self) -> tuple["Node", ...]:
        return tuple([node for child in self.children for node in (child, *child.below)])

    @once
    def names(self) -> frozenset[str]:
        """The names of all symbols in the tree."""
        return frozenset([node.name for node in (self, *self.below) if isinstance(node, Symbol)])

    @once
    def _hash(self) -> int:
        return hash(self.parts)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, type(self)) and self._hash == other._hash and self.parts == other.parts
        )


@dataclass(frozen=True, eq=False)
class Number(Node):
    value: Fraction


@dataclass(frozen=True, eq=False)
class Symbol(Node):
    """A letter, a word or an operator such as a sum, with all that is attached to it."""

    name: str
    accent: str = ""
    primes: int = 0
    sub: Node | None = None
    sup: Node | None = None


@dataclass(frozen=True, eq=False)
class Group(Node):
    """Something in brackets, named by the opening one: ( [ { ⟨ | or ‖."""

    bracket: str
    body: Node
    sub: Node | None = None
    sup: Node | None = None


@dataclass(frozen=True, eq=False)
class Sum(Node):
    signs: tuple[int, ...]
    terms: tuple[Node, ...]


@dataclass(frozen=True, eq=False)
class Product(Node):
    """Factors side by side. Only their meaning tells which are applied to which, so the list is flat."""

    factors: tuple[Node, ...]


@dataclass(frozen=True, eq=False)
class Quotient(Node):
    top: Node
    bottom: Node


@dataclass(frozen=True, eq=False)
class Joined(Node):
    """Operands with signs between them, all of one `kind`: given, versus, list, relation, colon or set."""

    kind: str
    signs: tuple[str, ...]
    operands: tuple[Node, ...]


@dataclass(frozen=True, eq=False)
class Piecewise(Node):
    values: tuple[Node, ...]
    conditions: tuple[Node | None, ...]  # None is "otherwise"


@dataclass(frozen=True, eq=False)
class Matrix(Node):
    cells: tuple[Node, ...]  # row by row
    width: int
    has_dots: bool = False  # which the cells leave out


@dataclass(frozen=True, eq=False)
class Spread(Node):
    """An ellipsis in a list: a symbol at each subscript from `low` to `high`. None is infinity."""

    symbol: Symbol
    low: Node
    high: Node | None


def descendants(node: Node) -> tuple[Node, ...]:
    """Return a node and all below it."""
    return (node, *node.below)


def mapped(node: Node, function: Callable[[Node], Node]) -> Node:
    """Return the node with `function` applied to each child."""

    def apply(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(apply, value))
        return function(value) if isinstance(value, Node) else value

    return type(node)(*map(apply, node.parts), span=node.span)


def operands(node: Node | None, kind: str = "list") -> tuple[Node, ...]:
    if node is None:
        return ()
    return node.operands if isinstance(node, Joined) and node.kind == kind else (node,)


def factors(node: Node) -> tuple[Node, ...]:
    return node.factors if isinstance(node, Product) else (node,)


def applications(node: Node) -> list[tuple[Node, Group]]:
    """Return each factor of a tree that a bracket follows, with that bracket."""
    pairs = (pair for part in descendants(node) for pair in pairwise(factors(part)))
    return [(head, call) for head, call in pairs if isinstance(call, Group)]


def covering(nodes: Sequence[Node]) -> Span:
    spans = [node.span for node in nodes if node.span != NOWHERE] or [NOWHERE]
    return Span(min(span.start for span in spans), max(span.end for span in spans))


def product_of(nodes: Sequence[Node]) -> Node:
    return nodes[0] if len(nodes) == 1 else Product(tuple(nodes), span=covering(nodes))


def list_of(nodes: Sequence[Node]) -> Node:
    return (
        nodes[0] if len(nodes) == 1 else Joined("list", (",",) * (len(nodes) - 1), tuple(nodes), span=covering(nodes))
    )


def is_named(node: Node | None, *names: str) -> bool:
    return isinstance(node, Symbol) and node.name in names


def is_relation(node: Node | None, *signs: str) -> bool:
    return isinstance(node, Joined) and node.kind == "relation" and all(sign in signs for sign in node.signs)
