"""Put a student's chains end to end, as one route from one side of the claim."""

from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from symcheck.api.chains import Chain
from symcheck.syntax.statements import Expression

Alike = Callable[[Expression, Expression], bool]


class Move(NamedTuple):
    relation: str
    to: Expression
    line: int
    doubt: str | None


def mirrored(relation: str) -> str:
    return relation.translate(str.maketrans("<>", "><"))


def _moves(chain: Chain, backwards: bool) -> list[Move]:
    moves = [
        Move(
            mirrored(link.relation) if backwards else link.relation,
            (before if backwards else link).expression,
            link.line,
            chain.doubt or before.expression.doubt or link.expression.doubt,
        )
        for before, link in pairwise(chain.links)
    ]
    return moves[::-1] if backwards else moves


def route(origin: Expression, chains: list[Chain], alike: Alike) -> tuple[list[Move], list[Chain]]:
    """Return the moves from `origin`, and the chains that are left over.

    A chain may start where the route ends, end there (the two sides meet), or start with `origin` again.
    """
    moves: list[Move] = []
    rest = list(chains)

    def next_chain() -> tuple[int, bool] | None:
        end = moves[-1].to if moves else origin
        starts = [end, origin] if all(move.relation == "=" for move in moves) else [end]
        for backwards, joints in ((False, starts), (True, [end])):
            for place, chain in enumerate(rest):
                if any(alike(joint, chain.links[-1 if backwards else 0].expression) for joint in joints):
                    return place, backwards
        return None

    while found := next_chain():
        moves += _moves(rest.pop(found[0]), found[1])
    return moves, rest
