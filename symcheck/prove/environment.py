"""What a translation knows at one place in a claim, and what it finds out about the claim's integers."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from symcheck.core import terms as t
from symcheck.kernel.analysis import Replacements
from symcheck.kernel.errors import Unsupported
from symcheck.prove import algebra as a
from symcheck.prove.algebra import Argument, Atom, Head, Index, Polynomial
from symcheck.prove.functions import Functions
from symcheck.prove.integers import (
    ANYWHERE,
    Form,
    Limits,
    implies,
    is_empty,
    outside,
    projected,
    variable,
    variables_of,
)

Range = Callable[[t.Param], dict[str, Any]]  # what is known of a parameter's values, as the fields of its head


@dataclass
class Translation:
    """What all places share."""

    read: Callable[[t.Term, "Place"], Polynomial]
    replacements: Replacements
    range_of: Range
    unopened: frozenset[t.Term] = frozenset()  # what is to be taken for an unknown function
    functions: Functions = field(default_factory=Functions)
    heads: dict[Hashable, Head] = field(default_factory=dict)
    free: dict[t.Var, Argument] = field(default_factory=dict)
    known: dict[Hashable, Any] = field(default_factory=dict)
    # The values of the free integers at which the claim means nothing.
    excluded: list[Limits] = field(default_factory=list)
    nonzero: set[Atom] = field(default_factory=set)  # what it divides by in every case
    gaps: int = 0  # how often some integers had no meaning, whether or not they could be excluded
    # For each recursion, the indices at which it is used, and those at which it is to be unfolded.
    recalled: dict[Hashable, set[Form]] = field(default_factory=dict)
    unfolded: dict[Hashable, set[Form]] = field(default_factory=dict)
    values: dict[Head, tuple[t.Named, "Place"]] = field(default_factory=dict)  # those that are kept in one piece

    def head(self, key: Hashable, kind: str, **fields: Any) -> Head:
        if key not in self.heads:
            self.heads[key] = Head(kind, **fields)
        return self.heads[key]

    def slot(self, track: int, sort: str) -> Head:
        """Tracks are numbered by how many expectations stand around them."""
        return self.head(("slot", track, sort), "slot", sort=sort)

    def variable(self, var: t.Var) -> Argument:
        if var.sort != "int" and not t.is_finite(var.sort):
            raise Unsupported(f"it has a variable that is a {var.sort}")
        if var not in self.free:
            self.free[var] = variable(a.new_counter()) if var.sort == "int" else a.new_index(var.sort)
        return self.free[var]

    def domain(self, regions: list[Limits]) -> list[Limits]:
        """Take what is excluded out of some regions."""
        for excluded in dict.fromkeys(self.excluded):
            regions = [part for region in regions for part in outside(excluded, region)]
        return regions


class Place(NamedTuple):
    shared: Translation
    values: Mapping[t.Var, Any] = {}
    tracks: tuple[tuple[str, int], ...] = ((t.OUTER_TRACK, 0),)  # each with its first time
    context: Limits = ANYWHERE  # what holds of the integers here
    # Whether the place is surely evaluated at all integers of its context, so that it can exclude some.
    is_reached: bool = True

    def value(self, term: t.Term) -> Polynomial:
        return self.shared.read(term, self)

    def variable(self, var: t.Var) -> Any:
        return self.values[var] if var in self.values else self.shared.variable(var)

    def binding(self, variables: Iterable[t.Var], values: Iterable[Any]) -> "Place":
        return self._replace(values={**self.values, **dict(zip(variables, values, strict=True))})

    def with_indices(self, *variables: t.Var) -> tuple["Place", tuple[Index, ...]]:
        indices = tuple(a.new_index(var.sort) for var in variables)
        return self.binding(variables, indices), indices

    def within(self, limits: Limits) -> "Place":
        return self._replace(context=self.context | limits) if limits else self

    def track(self, name: str) -> int:
        numbers = [number for number, (own, _) in enumerate(self.tracks) if own == name]
        if not numbers:
            raise Unsupported("it speaks of a second trajectory")
        return numbers[-1]

    def slot(self, name: str, sort: str, time: Form) -> Atom:
        number = self.track(name)
        self.require(time.shifted(-self.tracks[number][1]))
        return Atom(self.shared.slot(number, sort), (time,))

    def exclude(self, limits: Limits = ANYWHERE) -> bool:
        """Note that the claim means nothing where these limits are met here. Return whether none of that is left."""
        region = self.context | limits
        if is_empty(region):
            return True
        self.shared.gaps += 1
        free = variables_of(x for x in self.shared.free.values() if isinstance(x, Form))
        for name in reversed(variables_of(region)):
            if name not in free:
                if any(abs(form.multiple(name)) > 1 for form in region):
                    return False
                region = projected(region, name)
        if self.is_reached:
            self.shared.excluded.append(region)
        return self.is_reached

    def require(self, form: Form) -> bool:
        """Exclude the integers at which a form is negative."""
        return form.is_sure or implies(self.context, form) or self.exclude(frozenset([form.negation]))
