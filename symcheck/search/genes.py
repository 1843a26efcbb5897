"""A model as a function of free real numbers, its genes. Every value of the genes gives a model.

The same code builds a batch of models for the search, and the exact model that is then put to the kernel.
"""

from collections.abc import Callable, Hashable, Mapping
from enum import Enum
from random import Random
from types import MappingProxyType
from typing import NamedTuple

from symcheck.core import terms as t
from symcheck.kernel import linear, numbers
from symcheck.kernel.budget import spend
from symcheck.kernel.model import Family, Key, Shape
from symcheck.kernel.numbers import ONE, ZERO, Number
from symcheck.kernel.trials import Interval
from symcheck.search.sampling import default_ends


class Gene(Enum):
    """What the number that a gene gives lies in."""

    REAL = "any number"
    WEIGHT = "above 0"
    DISTANCE = "from 0 up"
    SHARE = "between 0 and 1"
    POSITION = "from 0 to 1"


Read = Callable[[Gene, Hashable, int], list[Number]]  # the numbers of some genes, under a name


class Layout(NamedTuple):
    """A large set has a few kinds of element, and those of a kind have the same parameters."""

    shape: Shape
    kinds: Mapping[str, list[int]] = MappingProxyType({})  # for such a set, the kind of each element
    is_timeless: bool = False  # whether a parameter is the same at all its integers
    seed: int = 0  # for the choices of states and actions, which do not evolve

    def kind(self, sort: str, element: int) -> int:
        return self.kinds[sort][element] if sort in self.kinds else 0 if sort == "int" and self.is_timeless else element


class Genes:
    def __init__(self, layout: Layout, read: Read, zeros: bool = False) -> None:
        self.layout, self.read, self.zeros, self.random = layout, read, zeros, Random(0)
        self.first: dict[tuple[str, tuple[str, ...]], Family] = {}
        self.drawn: dict[Key, Number] = {}

    def _one(self, gene: Gene, name: Hashable) -> Number:
        return self.read(gene, name, 1)[0]

    def _row(self, key: Key) -> tuple[Number, ...]:
        sort = key.family.sorts[-1]
        kinds = [self.layout.kind(sort, element) for element in range(self.layout.shape.size(sort))]
        weights = self.read(Gene.WEIGHT, key, max(kinds) + 1)
        scale = numbers.reciprocal(sum(weights))
        shares = [weight * scale * (ONE / kinds.count(kind)) for kind, weight in enumerate(weights)]
        return tuple(shares[kind] for kind in kinds)

    def _matrix(self, key: Key) -> tuple[tuple[Number, ...], ...]:
        places = range(self.layout.shape.size(key.family.sorts[-1]))
        spend(3 * len(places) ** 3)
        rows = [self.read(Gene.REAL, (key, place), len(places)) for place in places]
        if key.family.domain == "symmetric":
            return tuple(tuple(rows[max(i, j)][min(i, j)] for j in places) for i in places)
        lift = self._one(Gene.WEIGHT, key) if key.family.domain == "definite" else ZERO
        return tuple(tuple(linear.dot(rows[i], rows[j]) + lift * (i == j) for j in places) for i in places)

    def _number(self, key: Key, interval: Interval) -> Number:
        low, high = default_ends(interval, key.family)
        if low is not None and high is not None:
            return low + (high - low) * self._one(Gene.SHARE if key.family.domain == "unit" else Gene.POSITION, key)
        if low is None and high is None:
            return self._one(Gene.REAL, key)
        distance = self._one(Gene.WEIGHT if interval == (None, None) else Gene.DISTANCE, key)
        return low + distance if low is not None else high - distance

    def _value(self, key: Key, interval: Interval) -> Number:
        family = key.family
        if family.domain == "choice":
            return Random(f"{self.layout.seed} {key}").choice(family.choices(self.layout.shape))
        if family.domain in t.MATRIX_DOMAINS:
            return self._matrix(key)
        own = self._row(key) if family.domain == "distribution" else self._number(key, interval)
        if interval != (None, None) or family.domain not in ("distribution", "real") or not family.sorts:
            return own
        first = self.first.setdefault((family.domain, family.sorts), family)
        if first == family:
            return own
        # Bounds are tight where two functions nearly agree, so one gene says how far a second lies from the first.
        other, share = self._of_kinds(Key(first, key.args), interval), self._one(Gene.SHARE, family)
        if family.domain == "real":
            return other + share * (own - other)
        return tuple(x + share * (y - x) for x, y in zip(other, own, strict=True))

    def draw(self, key: Key, interval: Interval) -> Number:
        key = Key(key.family, tuple(map(self.layout.kind, key.family.sorts, key.args)))
        return self._of_kinds(key, interval)

    def _of_kinds(self, key: Key, interval: Interval) -> Number:
        if key not in self.drawn:
            self.drawn[key] = self._value(key, interval)
        return self.drawn[key]
