"""The only code that makes a verdict: sample first, then prove what survives, or else search hard."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from symcheck.core import terms as t
from symcheck.core.claims import Claim
from symcheck.kernel.analysis import Analysis
from symcheck.kernel.budget import STEP_WORK, limited
from symcheck.kernel.errors import Divergent, NoValue
from symcheck.kernel.identity import first_difference
from symcheck.kernel.numbers import sign
from symcheck.kernel.points import Point, Witness
from symcheck.prove.claims import prove
from symcheck.prove.facts import Fact
from symcheck.search.completion import replay
from symcheck.search.hunt import GENERIC_SHAPES, Reach, Refuted, Search

SYMBOLIC_WORK = 500_000  # at 2x2; it grows with the size that was asked for
MAX_SYMBOLIC_WORK = 6_000_000
SCREEN_WORK = 400_000
FIRST_GENERATIONS, GENERATIONS = 4, 60
FEW_EXTREMES, MANY_EXTREMES = 14, 120
FEWEST_MODELS = 3
FEWEST_BY_CHANCE = 12  # for a bound, when most models miss its hypotheses
UNCONFIRMED = "the sides seem to differ, but no counterexample was found"


@dataclass(frozen=True)
class Judgement:
    """`undefined` means that the claim has no value to judge; `unchecked`, that the kernel can't tell."""

    verdict: Literal["holds", "fails", "undefined", "unchecked"]
    size: tuple[int, int] | None = None  # set when the evidence is symbolic
    facts: tuple[Fact, ...] | None = None  # set when it is proved for every size
    reach: Reach | None = None  # set when it holds, but is not proved
    witness: Witness | None = None
    reason: str = ""
    diverges: bool = False


Judge = Callable[[Claim, tuple[int, int], int], Judgement]


class Empty(NoValue):
    """The claim has a value only where its ranges are empty."""


def _settle(decide: Callable[[], Judgement], work: int) -> Judgement:
    try:
        with limited(work):
            return decide()
    except Refuted as refuted:
        return Judgement("fails", witness=refuted.witness)
    except Divergent as reason:
        return Judgement("undefined", reason=str(reason), diverges=True)
    except Empty as reason:
        return Judgement("undefined", reason=str(reason))
    except NoValue as reason:
        return Judgement("unchecked", reason=str(reason))
    except RecursionError:
        return Judgement("unchecked", reason="it is nested too deeply, or a recursion never ends")


def _is_identity(search: Search, size: tuple[int, int]) -> bool | None:
    """Return whether the sides are the same rational function, or None if that can't be computed."""
    try:
        with limited(min(SYMBOLIC_WORK * 3 ** max(size[0] * size[1] - 4, 0), MAX_SYMBOLIC_WORK)):
            integers = first_difference(search.analysis, size, search.valuations)
    except NoValue:
        return None
    if integers is not None:
        search.at(size, integers, attempts=10 if search.analysis.is_restricted else 200)
    return integers is None


def _refuse_if_empty(search: Search) -> None:
    if search.admitted and (narrow := search.integer_without_room()):
        raise Empty(f"it makes sense only for the smallest values of {narrow.name}")


def _proof(analysis: Analysis) -> tuple[Fact, ...] | None:
    is_given = any(isinstance(x, t.Grid) and not all(y.result.isdigit() for y in x.args) for x in analysis.terms)
    return None if is_given else prove(analysis)


def _hunt(search: Search, is_smooth: bool) -> bool:
    """Return whether batches were searched. A smooth identity that is false is so almost everywhere, and needs none."""
    analysis, relation = search.analysis, search.analysis.claim.relation
    if analysis.integers:
        search.every_valuation((2, 2))
    generations = 0 if is_smooth or relation in ("!=", "propto") else GENERATIONS // (10 if relation == "=" else 1)
    has_evolved = bool(generations) and search.evolve(generations)
    # Floats find neither the exact ties that break a strict relation, nor the models that meet an equation.
    is_covered = has_evolved and relation not in ("<", ">") and not search.meeting.is_needed
    attempts = FEW_EXTREMES if is_smooth or is_covered else MANY_EXTREMES
    search.extremes(attempts if analysis.has_parameters else 1)
    search.climb(generations // 2 if has_evolved and relation != "=" else 0)
    return has_evolved


def _decide(claim: Claim, size: tuple[int, int], seed: int) -> Judgement:
    analysis = Analysis(claim)
    search = Search(analysis, seed)
    size = claim.shape or size
    if analysis.integers:
        search.try_smallest()
    every_shape = search.generic(GENERIC_SHAPES[0], 2)
    _refuse_if_empty(search)
    if claim.relation in ("<=", ">="):
        # Most false bounds fall to a few generations, which cost far less than the search for a proof that isn't there.
        search.evolve(FIRST_GENERATIONS, sizes=1)
    facts = _proof(analysis)
    if facts is not None and search.admitted:
        # A proof shows the claim wherever it has a value, and a series may have none at the end of a range.
        search.extremes(2 * any(isinstance(x, t.Range) and x.high is None for x in analysis.terms))
        return Judgement("holds", size, facts)
    every_shape &= all([search.generic(shape, 2) for shape in GENERIC_SHAPES[1:]])  # noqa: C419 (no short cut)
    _refuse_if_empty(search)
    is_smooth = claim.relation in ("=", "propto") and not analysis.piecewise and every_shape
    is_identity = _is_identity(search, size) if is_smooth and claim.relation == "=" else None
    if is_identity and search.all_valuations:
        search.climb(generations=0)
        return Judgement("holds", size, reach=search.reach)
    has_evolved = _hunt(search, is_smooth)
    if search.admitted < FEWEST_MODELS:
        return Judgement("undefined", reason=search.refusal)
    if search.admitted < min(search.unmet, FEWEST_BY_CHANCE) and claim.relation != "=" and not has_evolved:
        return Judgement("unchecked", reason="too few of the models that were tried meet the hypotheses")
    if claim.relation == "!=" and len(search.signs) > 1:
        return Judgement("unchecked", reason="either side can be the larger, so they may well be equal in between")
    if search.undecided:
        return Judgement("unchecked", reason="the sides of a strict relation agree to every digit computed")
    if is_identity is False and not analysis.is_restricted:
        return Judgement("unchecked", reason=UNCONFIRMED)
    return Judgement("holds", reach=search.reach) if facts is None else Judgement("holds", size, facts)


@lru_cache(maxsize=4096)
def judge(claim: Claim, size: tuple[int, int] = (2, 2), seed: int = 0) -> Judgement:
    return _settle(lambda: _decide(claim, size, seed), STEP_WORK)


@lru_cache(maxsize=4096)
def screen(claim: Claim, seed: int = 0) -> Judgement:
    """Try one generic model. This can refute a claim, but never says that it holds."""

    def decide() -> Judgement:
        search = Search(Analysis(claim), seed)
        search.try_smallest()
        search.generic(GENERIC_SHAPES[0], 2)
        return Judgement("unchecked", reason="") if search.admitted else Judgement("undefined", reason=search.refusal)

    return _settle(decide, SCREEN_WORK)


def refutes(claim: Claim, point: Point) -> bool:
    """Whether a point that refuted a like claim refutes this one too."""
    analysis = Analysis(claim)
    with limited(SCREEN_WORK):
        return set(analysis.integers) == set(point.integers) and replay(analysis, point) is not None


def has_fixed_values(claim: Claim, seed: int) -> bool:
    """Whether the hypotheses leave each side of a false claim just one value."""
    if any(isinstance(x, t.Slot) for x in t.walk(claim.left, claim.right)):
        return False  # what is supposed of some times is here taken for all, so the values may only seem fixed
    first, second = (screen(claim, seed + other).witness for other in (0, 1))
    return bool(first and second and not sign(first.left - second.left) and not sign(first.right - second.right))
