"""The named facts that a proof can use, and the record of those that the current one has used."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum


class Fact(Enum):
    DEFINITION_OF_Q = "the definition of Q"
    DEFINITION_OF_VALUES = "values and visitations as discounted sums"
    BELLMAN = "the Bellman equation"
    OPTIMALITY = "the Bellman optimality equation"
    RECURSION = "a recursive definition"
    STATIONARITY = "stationarity"
    TOTAL_PROBABILITY = "a distribution sums to one"
    MARKOV = "the Markov property"
    CHAIN_RULE = "the probability of a trajectory"
    MOVES = "one more move of the chain"
    GEOMETRIC_SERIES = "a geometric series"
    TELESCOPING = "telescoping"
    SPLITTING = "splitting a sum"
    REORDERING = "reordering sums"
    DERIVATIVES = "the rules of derivatives"
    LOGARITHMS = "the rules of logarithms"
    INVERSE = "the inverse of a matrix"
    TRIANGLE = "the triangle inequality"
    MAXIMUM = "a maximum is at least each value"
    OPTIMUM = "no policy beats the optimal one"
    JENSEN = "Jensen's inequality"
    SIGNS = "each term has a known sign"
    HYPOTHESIS = "a hypothesis"


_used: ContextVar[set[Fact]] = ContextVar("facts")


def note(*facts: Fact) -> None:
    _used.get(set()).update(facts)


@contextmanager
def recorded() -> Iterator[set[Fact]]:
    """Collect the facts of one attempt. They count for the enclosing one only if they are noted again."""
    used: set[Fact] = set()
    token = _used.set(used)
    try:
        yield used
    finally:
        _used.reset(token)
