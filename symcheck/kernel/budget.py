"""Counted limits on work. No clock is read, so a slow machine gives the same verdicts."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from math import inf

from symcheck.kernel.errors import OverLimit

# One unit is about one operation on a small number.
STEP_WORK = 12_000_000
MAX_TABLE_ENTRIES = 70_000
MAX_NUMBER_BITS = 200_000
MAX_RANGE = 5_000
MAX_POLYNOMIAL_BYTES = 1_400_000_000  # of all the products of one proof


class Budget:
    def __init__(self, units: float) -> None:
        self.left = units
        self.units = units

    @property
    def spent(self) -> float:
        return self.units - self.left


_current: ContextVar[Budget | None] = ContextVar("budget", default=None)


def spend(units: float) -> None:
    budget = _current.get()
    if budget is not None:
        budget.left -= units
        if budget.left < 0:
            raise OverLimit("it needs more work than the limit for one step")


def remaining() -> float:
    budget = _current.get()
    return inf if budget is None else budget.left


@contextmanager
def limited(units: float) -> Iterator[Budget]:
    """Run a block on a budget of its own, which an enclosing budget does not pay for."""
    budget = Budget(units)
    token = _current.set(budget)
    try:
        yield budget
    finally:
        _current.reset(token)
