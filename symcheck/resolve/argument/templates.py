"""Trees for what a sentence says: of its inline formulas, and of standard phrases written in the notation."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from symcheck.documents import Math, tokenize
from symcheck.syntax.cleaning import clean
from symcheck.syntax.parser import parse
from symcheck.syntax.tree import Group, Joined, Node, Spread, Symbol, factors, mapped

CERTAIN_MOVES = (r"P(s'|s,a) \in \{0, 1\}",)


@cache
def tree_of(latex: str) -> Node:
    return parse(clean([token._replace(start=0, end=0) for token in tokenize(latex)]))


def filled(templates: tuple[str, ...], **parts: Node) -> tuple[Node, ...]:
    def fill(node: Node) -> Node:
        if isinstance(node, Symbol) and (part := parts.get(node.name)):
            return replace(part, sub=node.sub, sup=None) if node.sub and isinstance(part, Symbol) else part
        return mapped(node, fill)

    return tuple(fill(tree_of(latex)) for latex in templates)


def inline_tree(math: Math) -> Node:
    tokens = [token for token in clean(math.tokens) if token.text != "\\quad"]
    return parse(tokens[:-1] if tokens and tokens[-1].text in (".", ",") else tokens)


def heads(node: Node) -> Iterator[tuple[Symbol, bool]]:
    """Yield the symbols of `π, π'`, `π(a|s)`, `{π_k}`, `π ∈ Π` or `μ = ...`."""
    if isinstance(node, Joined):
        for item in (
            node.operands if node.kind == "list" else node.operands[: node.signs[0] in ("=", ":=", "in", ":", "->")]
        ):
            yield from heads(item)
    elif isinstance(node, Group) and node.bracket in "({":
        yield from heads(node.body)
    elif isinstance(node, Spread):
        yield replace(node.symbol, sub=Symbol("k")), False
    elif isinstance(head := factors(node)[0], Symbol) and all(isinstance(x, Group) for x in factors(node)[1:]):
        yield head, head is not node
