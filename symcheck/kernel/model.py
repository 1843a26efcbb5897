"""A finite MDP and its free functions. Parameters come into being when a term first asks for them."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

from flint import fmpq

from symcheck.core.terms import MATRIX_DOMAINS, OUTER_TRACK, Domain, Role
from symcheck.kernel.budget import spend
from symcheck.kernel.errors import NotRational, OutOfRange
from symcheck.kernel.numbers import Number
from symcheck.kernel.rational import Field
from symcheck.kernel.tables import Axis, Table, identity, scalar, size_of
from symcheck.kernel.times import Time


class Shape(NamedTuple):
    states: int
    actions: int
    outcomes: int = 2
    sets: tuple[tuple[str, int], ...] = ()  # the sizes of other sorts

    def size(self, sort: str) -> int:
        """An event happens or does not. A set that is not listed has as many elements as there are outcomes."""
        if sort in ("state", "action"):
            return self.states if sort == "state" else self.actions
        return int(sort) if sort.isdigit() else 2 if sort == "event" else dict(self.sets).get(sort, self.outcomes)


class Family(NamedTuple):
    """One parametric function: γ, the kernel, a policy, a free function."""

    name: str
    role: Role
    domain: Domain
    sorts: tuple[str, ...]
    chosen: str = ""  # the sort of a choice that is neither a policy's nor a kernel's

    @property
    def choice_sort(self) -> str:
        return self.chosen or ("action" if self.role == "policy" else "state")

    def choices(self, shape: Shape) -> range:
        return range(shape.size(self.choice_sort))


class Key(NamedTuple):
    """One number of a family or, for a distribution, one row; for a symmetric matrix, all its rows."""

    family: Family
    args: tuple[int, ...]


Values = dict[Key, Number]
Path = dict[tuple[str, int], int]
Walk = Callable[[str, int, int | None], int]  # the element of a sort at a time, on the outer trajectory or a sample


class Model:
    """Subclasses say where the parameters come from."""

    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.values: Values = {}
        self.path: Path = {}
        self.unit_unknowns: set[int] = set()
        # Whether every probability is positive, so that any state can be conditioned on.
        self.positive = True
        self._axes: dict[object, Axis] = {}
        self._tables: dict[tuple[Family, tuple[int | None, ...]], list[Number]] = {}

    def draw(self, key: Key) -> Number:
        raise NotImplementedError

    def slot(self, axis: Axis) -> Table:
        """Return a trajectory's variable as a table of states or actions."""
        return identity(axis)

    def sample(self, number: int, sort: str, time: int) -> Table:
        """Return a variable of one of several independent trajectories."""
        return identity(self.axis(f"sample {number}", sort, time))

    def constant_from(self) -> int:
        """Return the time from which the outer trajectory repeats one move."""
        raise NotRational("it sums along an infinite trajectory")

    def axis(self, name: str, sort: str, time: Time | None = None) -> Axis:
        axis = self._axes.get((name, sort, time))
        if axis is None:
            axis = self._axes[name, sort, time] = Axis(name, sort, self.shape.size(sort), time)
        return axis

    def value(self, key: Key) -> Number:
        if key not in self.values:
            spend(20)
            self.values[key] = self.draw(key)
        return self.values[key]

    def entries(self, family: Family, fixed: tuple[int | None, ...]) -> list[Number]:
        """Return a family's values in row-major order, over the arguments that are not fixed."""
        if (family, fixed) not in self._tables:
            size_of(self.axis("", sort) for sort, x in zip(family.sorts, fixed, strict=True) if x is None)
            choices = [
                range(self.shape.size(sort)) if x is None else [x] for sort, x in zip(family.sorts, fixed, strict=True)
            ]
            if family.domain == "distribution":
                rows = [self.value(Key(family, args)) for args in product(*choices[:-1])]
                data = [row[i] for row in rows for i in choices[-1]]
            elif family.domain in MATRIX_DOMAINS:
                matrices = [self.value(Key(family, args)) for args in product(*choices[:-2])]
                data = [rows[i][j] for rows in matrices for i, j in product(*choices[-2:])]
            else:
                data = [self.value(Key(family, args)) for args in product(*choices)]
            self._tables[family, fixed] = data
        return self._tables[family, fixed]


class SymbolicModel(Model):
    """Every parameter is an unknown. The last entry of a distribution is one minus the others."""

    def __init__(self, shape: Shape, unknowns: int) -> None:
        super().__init__(shape)
        self.field = Field(unknowns)
        self.unknowns: list[tuple[Key, int | tuple[int, int] | None]] = []  # with the place in its row or matrix

    def _unknown(self, key: Key, place: int | tuple[int, int] | None) -> Number:
        self.unknowns.append((key, place))
        return self.field.fresh()

    def draw(self, key: Key) -> Number:
        if key.family.domain == "distribution":
            free = [self._unknown(key, i) for i in range(self.shape.size(key.family.sorts[-1]) - 1)]
            return (*free, fmpq(1) - sum(free))
        if key.family.domain in MATRIX_DOMAINS:
            places = range(self.shape.size(key.family.sorts[-1]))
            lower = [[self._unknown(key, (i, j)) for j in range(i + 1)] for i in places]
            return tuple(tuple(lower[max(i, j)][min(i, j)] for j in places) for i in places)
        if key.family.domain == "unit":
            self.unit_unknowns.add(len(self.unknowns))
        return self._unknown(key, None)


class ExactModel(Model):
    """Rational parameters, and one outer trajectory that repeats a single move from time `settles` on."""

    def __init__(self, shape: Shape, settles: int, draw: Callable[[Key], Number], walk: Walk, positive: bool) -> None:
        super().__init__(shape)
        self.settles, self._draw, self._walk, self.positive = settles, draw, walk, positive
        self.endless = False  # whether a sum ran along the whole trajectory

    def draw(self, key: Key) -> Number:
        return self._draw(key)

    def on_path(self, sort: str, time: int) -> int:
        if time < 0:
            raise OutOfRange("it refers to a time before the start")
        if (sort, time) not in self.path:
            self.path[sort, time] = self._walk(sort, min(time, self.settles), None)
        return self.path[sort, time]

    def slot(self, axis: Axis) -> Table:
        if axis.name == OUTER_TRACK and isinstance(axis.time, int):
            return scalar(self.on_path(axis.sort, axis.time))
        return identity(axis)

    def sample(self, number: int, sort: str, time: int) -> Table:
        return scalar(self._walk(sort, time, number))

    def constant_from(self) -> int:
        self.endless = True
        return self.settles
