"""Prove one claim."""

from contextlib import suppress
from functools import partial

from symcheck.core import terms as t
from symcheck.kernel.analysis import Analysis
from symcheck.kernel.budget import limited
from symcheck.kernel.errors import NoValue, Unsupported
from symcheck.kernel.rational import OutOfUnknowns
from symcheck.prove import algebra as a
from symcheck.prove import arguments, known_bounds, recursions
from symcheck.prove.algebra import Polynomial
from symcheck.prove.bounds import Prover
from symcheck.prove.environment import Place, Translation
from symcheck.prove.facts import Fact, note, recorded
from symcheck.prove.integers import ANYWHERE, Limits
from symcheck.prove.ranges import range_of
from symcheck.prove.translation import read
from symcheck.prove.vanishing import is_zero

IDENTITY_WORK = 50_000
BOUND_WORK = 30_000
MOST_REGIONS = 8


def _assumed(analysis: Analysis, place: Place) -> list[Limits]:
    regions = [ANYWHERE]
    for test in analysis.integer_conditions:
        regions = [x | case.limits for x in regions for case in arguments.truths(test, place.within(x)) if case.value]
    return regions


def _difference(analysis: Analysis, place: Place) -> Polynomial:
    left, right = analysis.claim.left, analysis.claim.right
    if t.is_finite(left.result) and analysis.claim.relation == "=":
        return a.minus(a.ONE, place.value(t.Test("=", left, right)))
    if t.is_finite(left.result) or t.is_finite(right.result):
        raise Unsupported("it compares the numbers of elements")
    return a.minus(place.value(left), place.value(right))


def _is_bounded(analysis: Analysis, difference: Polynomial, place: Place) -> bool:
    signs = {"=": (1, -1), ">=": (1,), "<=": (-1,)}.get(analysis.claim.relation)
    if not signs or (len(signs) == 2 and not (analysis.is_restricted or analysis.piecewise)):
        return False
    with limited(BOUND_WORK):
        with recorded():
            known = [*known_bounds.of_hypotheses(analysis, place), *known_bounds.of_values(place.shared)]
            known += known_bounds.of_functions(place.shared.functions)
            prover = Prover(place.shared.functions, known, place.context)
        return all(prover.shows(a.scaled(difference, sign)) for sign in signs)


def _on_both_sides(analysis: Analysis) -> frozenset[t.Term]:
    """Return the quantities that take a fact to open, and that both sides have."""

    def quantities(side: t.Term) -> set[t.Term]:
        parts = t.walk(side)
        named = (t.Named(x.name, x.operands, ()) for x in parts if isinstance(x, t.Named) and len(x.args) == 2)
        return {*named, *(x for x in parts if isinstance(x, t.Expect | t.Gradient | t.Recursion))}

    return frozenset(quantities(analysis.claim.left) & quantities(analysis.claim.right))


def _holds(analysis: Analysis, unopened: frozenset[t.Term]) -> bool:
    place = Place(shared := Translation(read, analysis.replacements, partial(range_of, analysis), unopened))
    for var in analysis.integers:
        shared.variable(var)
    with recorded() as used:
        first = _difference(analysis, place)
    regions = shared.domain(_assumed(analysis, place))
    if not 0 < len(regions) <= MOST_REGIONS or analysis.claim.relation not in ("=", "<=", ">="):
        return False
    unfolds = recursions.plan(shared)
    for region in regions:
        if is_zero(first, region, shared.nonzero):
            note(*used)
            continue
        if unopened:
            return False
        # What is known of the integers may open further rules.
        shared.known.clear()
        difference = _difference(analysis, inner := place.within(region)._replace(is_reached=False))
        if not (
            ((region or unfolds) and is_zero(difference, region, shared.nonzero))
            or _is_bounded(analysis, difference, inner)
        ):
            return False
    return True


def prove(analysis: Analysis) -> tuple[Fact, ...] | None:
    """Return the facts that a proof for every size uses, or None if none was found."""
    # A step that only moves a quantity about should not be said to use its definition.
    for unopened in dict.fromkeys((_on_both_sides(analysis), frozenset[t.Term]())):
        with suppress(NoValue, OutOfUnknowns, RecursionError), limited(IDENTITY_WORK), recorded() as used:
            if _holds(analysis, unopened):
                return tuple(fact for fact in Fact if fact in used)
    return None
