"""The sets in a signature, such as `S × A` or `ℝ^{n × d}`."""

from symcheck.core.terms import Sort
from symcheck.resolve import letters
from symcheck.resolve.entries import Dimension
from symcheck.resolve.formulas.shapes import Shape, dimension
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Group, Node, Number, Symbol, factors, is_named

LARGEST_FIXED = 12


def factors_of(node: Node) -> list[Node]:
    """Split `S × A`, also as `|S| × |A|`."""
    return [x.body if isinstance(x, Group) and x.bracket == "|" else x for x in factors(node) if not is_named(x, "·")]


def _size(node: Node, table: SymbolTable) -> Sort | None:
    if isinstance(node, Number):
        return plain(node) if node.value.denominator == 1 and 0 < node.value <= LARGEST_FIXED else None
    if (sort := letters.set_sort(node)) in ("state", "action"):
        return sort
    known = table.latest(Dimension, plain(node))
    return known.sort if known else dimension(plain(node)) if isinstance(node, Symbol) else None


def real_shape(node: Node, table: SymbolTable) -> Shape | None:
    """Read `ℝ`, `ℝ^d` or `ℝ^{n × d}`."""
    if not isinstance(node, Symbol) or node.name != "\\mathbb{R}" or node.sub:
        return None
    parts = factors_of(node.sup) if node.sup else []
    sorts = [_size(part, table) for part in parts]
    is_product = len(parts) == 2 and "·" not in node.names and not all(map(letters.set_sort, parts))
    if None in sorts or len(sorts) > 2 or is_product:
        return None
    return tuple(sort for sort in sorts if sort and (sort != "1" or sort is not sorts[-1]))
