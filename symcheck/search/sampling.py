"""Draws of parameters: generic ones, which refute a false identity, and extreme ones, which refute a false bound."""

from itertools import pairwise
from random import Random
from typing import NamedTuple

from flint import fmpq, fmpq_mat

from symcheck.core import terms as t
from symcheck.kernel.analysis import Analysis
from symcheck.kernel.budget import spend
from symcheck.kernel.errors import Inadmissible
from symcheck.kernel.model import Family, Key, Shape, Values
from symcheck.kernel.numbers import ONE, ZERO, Number
from symcheck.kernel.trials import Interval

GRAIN = 1009
TINY = [fmpq(1, 10), fmpq(1, 100), fmpq(1, 10**4), fmpq(1, 10**9)]
ROW_STYLES = (*("generic", "peaked", "alike") * 2, "mixed", "uniform", "sticky", "copy", "copy but one")
REAL_STYLES = ("generic", "positive", "signs", "signs", "bits", "bits", "constant", "large", "small", "copy", "written")


class Hints(NamedTuple):
    """What a claim's own numbers suggest about where it may fail."""

    scale: int = 1
    literals: tuple[Number, ...] = ()
    tiny: Number = TINY[-1]  # a probability small enough for its logarithm to exceed every literal


NO_HINTS = Hints()


def hints_of(analysis: Analysis) -> Hints:
    sizes = dict.fromkeys(abs(term.value) for term in analysis.terms if isinstance(term, t.Num))
    literals = tuple(fmpq(size.numerator, size.denominator) for size in sizes if size != 1)
    logarithmic = any(isinstance(term, t.Fn) and "log" in term.name for term in analysis.terms)
    bits = 30 + 8 * min(analysis.largest_literal, 500) if logarithmic else 30
    return Hints(analysis.largest_literal, literals, fmpq(1, 2**bits))


class Sampler:
    """Draws an exact model in a style.

    "generic" has no coincidences, and "positive" no negative numbers either. In "low" and "high" each rate is near 0 or
    near 1, and in "far above" and "far below" each number is beyond those of the claim. In "sticky" most states keep to
    themselves. "wild" picks a style for each family, with ties, zeros and certain outcomes.
    """

    def __init__(self, random: Random, shape: Shape, style: str, zeros: bool = False, hints: Hints = NO_HINTS) -> None:
        self.random, self.shape, self.style, self.zeros, self.hints = random, shape, style, zeros, hints
        self.extreme = style == "wild"
        self.styles: dict[Family, str] = {}
        self.drawn: Values = {}

    def draw(self, key: Key, interval: Interval = (None, None)) -> Number:
        family = key.family
        if family not in self.styles:
            choices = ROW_STYLES if family.domain == "distribution" else REAL_STYLES
            self.styles[family] = self.random.choice(choices) if self.extreme else self.style
        style = self.styles[family]
        value: Number
        if family.domain == "distribution":
            value = self._row(key, style)
        elif family.domain == "choice":
            value = self.random.choice(family.choices(self.shape))
        elif family.domain in t.MATRIX_DOMAINS:
            value = self._matrix(key, style)
        elif interval != (None, None) or family.domain == "positive":
            value = self._within(interval, family)
        else:
            value = self._fraction() if family.domain == "unit" else self._real(key, style)
        self.drawn[key] = value
        return value

    def _twin(self, key: Key) -> Number | None:
        """Return what another family has at the same arguments: bounds are tight where two things nearly agree."""
        kind = key.family.domain, key.family.sorts, key.args
        return next(
            (x for (family, args), x in self.drawn.items() if (family.domain, family.sorts, args) == kind), None
        )

    def _generic_row(self, size: int) -> tuple[Number, ...]:
        cuts = [0, *sorted(self.random.sample(range(1, GRAIN), size - 1)), GRAIN]
        return tuple(fmpq(high - low, GRAIN) for low, high in pairwise(cuts))

    def _shared_row(self, key: Key, size: int) -> tuple[Number, ...]:
        """Give a whole family one row, spread over one entry or over half: those that its twin avoids, if any."""
        if earlier := [row for other, row in self.drawn.items() if other.family == key.family]:
            return tuple(earlier[0])
        places, twin = self.random.sample(range(size), size), self._twin(key)
        places.sort(key=lambda place: twin[place] if twin else 0)
        support = places[: self.random.choice((1, (size + 1) // 2))]
        row = tuple(fmpq(int(place in support), len(support)) for place in range(size))
        return mix(row, (fmpq(1, size),) * size, ZERO if self.zeros else self.random.choice(TINY))

    def _row(self, key: Key, style: str) -> tuple[Number, ...]:
        size, random = self.shape.size(key.family.sorts[-1]), self.random
        if style == "mixed":
            style = random.choice(("generic", "peaked", "uniform"))
        if style == "copy but one":
            style = "peaked" if random.random() < 0.35 else "copy"
        if style == "copy" and (twin := self._twin(key)):
            return mix(twin, self._generic_row(size), random.choice([ZERO, *TINY]))
        if style == "alike":
            return self._shared_row(key, size)
        if style == "uniform":
            return (fmpq(1, size),) * size
        if style in ("peaked", "sticky") and (self.style != "sticky" or key.family.role == "transition"):
            stays = style == "sticky" and key.family.role == "transition" and key.args and random.random() < 0.8
            corner = vertex(size, key.args[0] % size if stays else random.randrange(size))
            return mix(corner, (fmpq(1, size),) * size, ZERO if self.zeros else random.choice([*TINY, self.hints.tiny]))
        return self._generic_row(size)

    def _matrix(self, key: Key, style: str) -> tuple[tuple[Number, ...], ...]:
        """Draw M + Mᵀ, or M Mᵀ if it must be semidefinite."""
        places = range(self.shape.size(key.family.sorts[-1]))
        spend(len(places) ** 3)
        style = style if style in ("signs", "bits", "large", "small") else "generic"
        entries = fmpq_mat([[self._real(key, style) for _ in places] for _ in places])
        matrix = entries + entries.transpose() if key.family.domain == "symmetric" else entries * entries.transpose()
        lift = TINY[0] if key.family.domain == "definite" and not matrix.det() else ZERO
        return tuple(tuple(matrix[i, j] + lift * (i == j) for j in places) for i in places)

    def _fraction(self) -> Number:
        generic = fmpq(self.random.randrange(1, GRAIN), GRAIN)
        if self.extreme:
            tiny = self.random.choice(TINY)
            written = [x for x in self.hints.literals if 0 < x < 1]
            return self.random.choice((generic, fmpq(1, 2), tiny, 1 - tiny, 1 - tiny, *written[:3]))
        return {"low": TINY[-1] ** 3, "high": 1 - TINY[-1] ** 3}.get(self.style, generic)

    def _real(self, key: Key, style: str) -> Number:
        random = self.random
        generic = fmpq(random.randrange(1, 4 * GRAIN) * random.choice((-1, 1)), GRAIN)
        match style:
            case "positive":
                return abs(generic)
            case "signs":
                return fmpq(random.randint(-1, 1))
            case "bits":
                return fmpq(random.randint(0, 1))
            case "written" if self.hints.literals:
                return random.choice(self.hints.literals)
            case "constant":
                return next((x for other, x in self.drawn.items() if other.family == key.family), generic)
            case "large":
                return generic * random.choice((10, 1000 * self.hints.scale))
            case "far above" | "far below":
                return abs(generic) * GRAIN * 1000 * self.hints.scale * (1 if style == "far above" else -1)
            case "small":
                return generic / random.choice((10, 1000 * self.hints.scale))
            case "copy" if (twin := self._twin(key)) is not None:
                return twin + random.choice((ZERO, ZERO, ONE, generic / 10))
        return generic

    def _within(self, interval: Interval, family: Family) -> Number:
        low, high = default_ends(interval, family)
        on_edge = self.extreme and self.random.random() < (0.1 if family.domain == "unit" else 0.7)
        if low is not None and high is not None:
            if low > high:
                raise Inadmissible("no MDP satisfies the assumptions")
            edges = [end for end in interval if end is not None and low <= end <= high] or [(low + high) / 2]
            return self.random.choice(edges) if on_edge else low + (high - low) * self._fraction()
        fraction = self._fraction()
        distance = ZERO if on_edge and self.random.random() < 0.3 else fraction / (1 - fraction)
        return low + distance if low is not None else -distance + (high or ZERO)


def default_ends(interval: Interval, family: Family) -> Interval:
    """Complete the assumed bounds of a parameter with those of its domain."""
    low, high = interval
    if family.domain == "positive" and interval == (None, None):
        return ZERO, None
    if family.domain == "unit":
        low = low if low is not None else ZERO if high is None or high > 0 else None
        high = high if high is not None else ONE if low is None or low < 1 else None
    if family.role == "discount":
        low, high = ZERO if low is None else max(low, ZERO), ONE if high is None else min(high, ONE)
    return low, high


def vertex(size: int, place: int) -> tuple[Number, ...]:
    return tuple(ONE if i == place else ZERO for i in range(size))


def mix(row: tuple[Number, ...], other: tuple[Number, ...], share: Number) -> tuple[Number, ...]:
    return tuple(x + share * (y - x) for x, y in zip(row, other, strict=True))
