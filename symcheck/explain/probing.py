"""Cheap looks at a claim. They steer the search for an explanation, and settle nothing."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from random import Random

from symcheck.core.claims import Claim
from symcheck.core.terms import Var
from symcheck.kernel.analysis import Analysis
from symcheck.kernel.budget import limited
from symcheck.kernel.errors import NoValue
from symcheck.kernel.model import Shape
from symcheck.kernel.numbers import Number
from symcheck.kernel.points import Point, Witness
from symcheck.kernel.tables import Table
from symcheck.kernel.trials import Trial
from symcheck.resolve import vocabulary
from symcheck.search.completion import generic_trial, replay
from symcheck.search.sampling import Sampler

PROBE_WORK = 40_000
SMALL_VALUATIONS = 12
EXTREME_MODELS = 5
FEW_VALUATIONS = 3
# Late enough that the trajectory's variables at the usual times are unrelated.
SETTLES = 12


def small_valuations(analysis: Analysis) -> list[dict[Var, int]]:
    """A horizon of 0 comes last: it leaves nothing of a formula to look at."""
    valuations, _ = analysis.valuations(Random(0))
    valuations.sort(
        key=lambda integers: any(vocabulary.ends_a_range(var.name) and not n for var, n in integers.items())
    )
    return valuations[:SMALL_VALUATIONS]


def _trials(analysis: Analysis, shape: Shape) -> Iterator[Trial]:
    point, random = Point(shape, {}, settles=SETTLES), Random(0)
    yield generic_trial(analysis, point)
    if analysis.claim.relation != "=" or analysis.piecewise or analysis.conditions:
        for style in ("positive", "high", *["wild"] * EXTREME_MODELS):
            yield Trial(analysis, point, Sampler(random, shape, style))


@lru_cache(maxsize=4096)
def witness_on(claim: Claim, shape: Shape) -> Witness | None:
    """Look for a counterexample of one shape, with the smallest integers first."""
    if claim.shape and claim.shape != (shape.states, shape.actions):
        return None
    analysis = Analysis(claim)
    valuations = small_valuations(analysis)
    with limited(PROBE_WORK):
        for trial in _trials(analysis, shape):
            counted = []
            for integers in valuations:
                with suppress(NoValue, RecursionError):
                    if witness := trial.run(integers).witness:
                        return witness
                    counted.append(integers)
            valuations = counted[:FEW_VALUATIONS] or valuations
    return None


def refuted_at(claim: Claim, point: Point) -> bool:
    """Whether the counterexample to one claim also refutes another."""
    analysis = Analysis(claim)
    integers = {var: point.integers.get(var, 2) for var in analysis.integers}
    with limited(PROBE_WORK):
        return replay(analysis, replace(point, integers=integers)) is not None


def generic_values(claim: Claim, shape: Shape) -> list[tuple[Number, Number]]:
    """Return the two sides on one generic model, at several values of the free variables."""
    analysis = Analysis(claim)
    trial = generic_trial(analysis, Point(Shape(*claim.shape) if claim.shape else shape, {}, settles=SETTLES))
    valuations = small_valuations(analysis)

    def tables() -> Iterator[tuple[Table, Table]]:
        # The very smallest integers often leave sums empty.
        for integers in valuations[2:] + valuations[:2]:
            with suppress(NoValue, RecursionError):
                yield trial.sides(integers)

    with limited(PROBE_WORK):
        return [pair for x, y in islice(tables(), FEW_VALUATIONS) for pair in zip(x.data, y.data, strict=True)]
