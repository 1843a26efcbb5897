"""Vectors and matrices that are written out entry by entry."""

from symcheck.core import terms as t
from symcheck.resolve import traits
from symcheck.resolve.formulas import quantities
from symcheck.resolve.formulas.quantities import Quantity
from symcheck.resolve.formulas.scope import Scope
from symcheck.syntax.tree import Matrix, Unreadable


def matrix(node: Matrix, scope: Scope) -> Quantity:
    cells = [scope.read(cell) for cell in node.cells]
    if any(cell.axes for cell in cells):
        raise Unreadable("a matrix of blocks is out of scope", node.span)
    scope.step.note(traits.VECTORS, "any")
    height = len(cells) // node.width
    rows = (quantities.row(str(height)),) * (height > 1)
    columns = (quantities.column(str(node.width)),) * (node.width > 1)
    return Quantity(t.Grid(rows + columns, tuple(map(quantities.entries, cells))), rows, columns)
