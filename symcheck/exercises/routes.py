"""Put a student's chains end to end, as one route from one side of the claim."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from symcheck.api.chains import Chain, Link
from symcheck.exercises.grades import Exhibit
from symcheck.exercises.outline import Outline
from symcheck.syntax.statements import Expression


def mirrored(relation: str) -> str:
    return relation.translate(str.maketrans("<>", "><"))


class Move(NamedTuple):
    """A step as it was written. Without a `left`, the student only mentions the line."""

    left: Link | None
    right: Link
    is_reversed: bool = False  # the route takes it from right to left
    doubt: str | None = None

    @property
    def to(self) -> Expression:
        return (self.left if self.left and self.is_reversed else self.right).expression

    @property
    def relation(self) -> str:
        written = "=" if self.right.relation == "approx" else self.right.relation
        return mirrored(written) if self.is_reversed else written

    @property
    def place(self) -> str:
        cell = self.right.math.source.cell
        return f"line {self.right.line}" + (f" of cell {cell}" if cell else "")

    def exhibit(self, caption: str) -> Exhibit:
        return Exhibit(caption, self.left.latex if self.left else "", self.right.relation, self.right.latex)


def moves_of(chain: Chain, backwards: bool = False) -> list[Move]:
    moves = [
        Move(x, y, backwards, chain.doubt or x.expression.doubt or y.expression.doubt) for x, y in pairwise(chain.links)
    ]
    return moves[::-1] if backwards else moves


def _ways_on(chain: Chain, reached: list[Expression], outline: Outline) -> Iterator[tuple[int, list[Move]]]:
    """Yield the moves by which a chain can carry a route on, each with a rank: the lower, the surer."""
    first, last = chain.links[0], chain.links[-1]
    if len(chain.links) == 1:
        if outline.position(first.expression) not in (None, 0, outline.last):
            yield 0, [Move(None, first)]
        return
    from_goal = outline.position(first.expression) == outline.last
    if not from_goal and any(outline.alike(first.expression, line) for line in reached):
        yield 0, moves_of(chain)
    elif outline.alike(last.expression, reached[-1]):
        yield 1, moves_of(chain, backwards=True)
    elif from_goal:
        yield 2, [Move(None, last), *moves_of(chain, backwards=True)]
    elif outline.position(last.expression) == outline.last and outline.position(first.expression):
        yield 2, [Move(None, first), *moves_of(chain)]


def route(chains: list[Chain], outline: Outline) -> tuple[list[Move], list[Chain]]:
    """Return the moves from the outline's first line, and the chains that are left over.

    A chain may start at any line that was reached, or come from the other side to meet the route.
    """
    moves: list[Move] = []
    rest = list(chains)
    while True:
        reached = [outline.lines[0], *(move.to for move in moves)]
        ways = []
        for chain in rest:
            ways += [(rank, chain, more) for rank, more in _ways_on(chain, reached, outline)]
            if ways and not ways[-1][0]:
                break
        if not ways:
            return moves, rest
        _, chain, more = min(ways, key=lambda way: way[0])
        rest.remove(chain)
        moves += more
