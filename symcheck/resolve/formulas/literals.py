"""Vectors and matrices that are written out entry by entry."""

from itertools import product

from symcheck.core import terms as t
from symcheck.core.build import at
from symcheck.resolve import letters, traits
from symcheck.resolve.formulas import quantities
from symcheck.resolve.formulas.quantities import Quantity
from symcheck.resolve.formulas.scope import Scope
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Matrix, Node, Symbol, Unreadable, is_named, mapped


def _over_states(node: Matrix, scope: Scope) -> Quantity:
    """Read a table that shows the entries of s_1, s_2 and the last state, each by the same formula."""
    height, row, column = len(node.cells) // node.width, Symbol("s", accent="row"), Symbol("s", accent="column")
    firsts = [[x for x in letters.symbols_in(cell) if is_named(x, "s") and x.sub] for cell in node.cells]
    states = list(dict.fromkeys(x for found in firsts for x in found))
    if [plain(x) for x in states[:2]] != ["s_1", "s_2"] or {height, node.width} - {1, len(states)} or len(states) < 3:
        raise Unreadable("a table with dots must list the states s_1, s_2, ..., s_n", node.span)

    def named(part: Node, names: dict[Node, Node]) -> Node:
        return names.get(part) or mapped(part, lambda child: named(child, names))

    is_matrix = height > 1 < node.width
    pattern = named(node.cells[1], {states[0]: row, states[1]: column if is_matrix else row})
    for cell, (i, j) in zip(node.cells, product(range(height), range(node.width)), strict=True):
        if cell != named(pattern, {row: states[i if is_matrix else i + j], column: states[j]}):
            raise Unreadable("the entries of the table show no single pattern", cell.span)
    variables = {plain(x): scope.fresh(plain(x), "state") for x in (row, column)}
    term = quantities.number(scope.binding({name: Quantity(var) for name, var in variables.items()}).read(pattern))
    rows, columns = (t.STATE,) * (height > 1), (t.NEXT,) * (node.width > 1)
    return Quantity(at(term, dict(zip(variables.values(), rows + columns, strict=False))), rows, columns)


def matrix(node: Matrix, scope: Scope) -> Quantity:
    if node.has_dots:
        scope.step.note(traits.VECTORS, "values")
        return _over_states(node, scope)
    cells = [scope.read(cell) for cell in node.cells]
    if any(cell.axes for cell in cells):
        raise Unreadable("a matrix of blocks is out of scope", node.span)
    scope.step.note(traits.VECTORS, "any")
    height = len(cells) // node.width
    rows = (quantities.row(str(height)),) * (height > 1)
    columns = (quantities.column(str(node.width)),) * (node.width > 1)
    return Quantity(t.Grid(rows + columns, tuple(map(quantities.entries, cells))), rows, columns)
