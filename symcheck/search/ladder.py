"""The sizes at which a claim is tried: small ones first, then larger ones as long as the work allows."""

from collections.abc import Iterator
from random import Random

from symcheck.core.terms import Var
from symcheck.kernel.analysis import Analysis
from symcheck.kernel.model import Shape
from symcheck.search.genes import Layout

Integers = dict[Var, int]
Rung = tuple[Layout, Integers]
SMALL_SHAPES = ((2, 2, 2), (3, 2, 3), (2, 3, 2), (4, 1, 4))
LARGE_SETS = (16, 64)
LARGE_INTEGERS = (16, 100, 1_000)


def _shape(analysis: Analysis, states: int, actions: int, others: int) -> Shape:
    sizes = (states if "state" in analysis.sorts else 1, actions if "action" in analysis.sorts else 1)
    outcomes = others if "outcome" in analysis.sorts else 1
    return Shape(*(analysis.claim.shape or sizes), outcomes, tuple((sort, others) for sort in analysis.open_sorts))


def _raised(integers: Integers, top: int) -> Integers:
    """Raise the largest integers, so that they stay in order."""
    largest = max(integers.values(), default=0)
    return {var: top if value == largest else value for var, value in integers.items()}


def small(analysis: Analysis, valuations: list[Integers], random: Random) -> Iterator[Rung]:
    shapes = dict.fromkeys(_shape(analysis, *sizes) for sizes in SMALL_SHAPES)
    # At 0 most ranges are empty, and the exact search has tried it.
    valuations = [x for x in valuations if all(x.values())] or valuations
    for shape in [*shapes] * (1 + (len(shapes) < 3)):
        if valuations:
            yield Layout(shape), valuations[int(len(valuations) * random.random() ** 2)]


def large(analysis: Analysis, valuations: list[Integers], random: Random) -> Iterator[tuple[int, list[Rung]]]:
    """Yield ladders, each with about how many times more work a rung is than the one below it.

    A set is split into two halves, or into one element and the rest.
    """
    modest = [x for x in valuations if 1 < max(x.values(), default=2) < 4] or valuations[:1]
    if not modest:
        return
    if analysis.integers:
        chosen = {
            tuple(_raised(x, -1).values()): x for x in random.sample(modest, min(len(modest), len(analysis.integers)))
        }
        for integers in chosen.values():
            layout = Layout(_shape(analysis, 2, 2, 2), is_timeless=True)
            yield 12, [(layout, _raised(integers, top)) for top in LARGE_INTEGERS]
    groups = [[sort] for sort in ("state", "action") if sort in analysis.sorts and not analysis.claim.shape]
    for sorts in groups + [analysis.open_sorts] * bool(analysis.open_sorts):
        for first in (None, 1):
            rungs, integers = [], random.choice(modest)
            for size in LARGE_SETS:
                sizes = [size if sort in sorts else 2 for sort in ("state", "action")] + [
                    size if sorts is analysis.open_sorts else 2
                ]
                kinds = [int(element >= (first or size // 2)) for element in range(size)]
                layout = Layout(_shape(analysis, *sizes), dict.fromkeys(sorts, kinds), is_timeless=True)
                rungs.append(
                    (layout, _raised(integers, size) if first is None and not analysis.has_paths else integers)
                )
            yield 24, rungs
