"""The elements that a linear system or an MDP can't tell apart. They have one value, which is solved for once."""

from collections import Counter
from collections.abc import Hashable, Sequence

Row = tuple[Hashable, Sequence[Hashable]]  # what stands on the right, and the coefficient of each element


def classes(rows: Sequence[Sequence[Row]]) -> list[int]:
    """Number the classes in order. Each element has one row, or one for each action.

    Two elements are alike if their rows have the same right sides, and the same coefficients for each class.
    """
    found = [0] * len(rows)
    while True:
        numbers: dict[Hashable, int] = {}
        signatures = (
            (before, frozenset((right, frozenset(Counter(zip(found, row, strict=True)).items())) for right, row in own))
            for before, own in zip(found, rows, strict=True)
        )
        finer = [numbers.setdefault(signature, len(numbers)) for signature in signatures]
        if finer == found:
            return found
        found = finer
