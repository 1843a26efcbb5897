"""Move a model until it meets the hypotheses. Rejection alone finds few such models, and none at their edge.

Most hypotheses are linear in some family of parameters, if only in the rewards. Their slopes are measured by moving one
entry at a time, and the least change that closes the gaps is solved for exactly. The kernel checks the result.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from random import Random
from typing import NamedTuple

from flint import arb, fmpq, fmpq_mat

from symcheck.core import terms as t
from symcheck.kernel.analysis import Analysis
from symcheck.kernel.budget import spend
from symcheck.kernel.errors import Inadmissible, OutOfRange
from symcheck.kernel.evaluate import SIGNS, family_of
from symcheck.kernel.model import Family, Key, Values
from symcheck.kernel.numbers import ONE, ZERO, Number, sign
from symcheck.kernel.points import Point
from symcheck.kernel.tables import spread, union
from symcheck.kernel.trials import Trial
from symcheck.search.sampling import Sampler

MOST_UNKNOWNS = 40
ROUNDS = 3
INDICES = 3  # the values of a hypothesis's own integers that are solved for
SLACKS = (ZERO, ZERO, ZERO, fmpq(1, 100), fmpq(1, 3), ONE)


class Gap(NamedTuple):
    """Left minus right, at one entry of one hypothesis."""

    relation: str
    value: Number

    @property
    def is_met(self) -> bool:
        return sign(self.value) in SIGNS[self.relation]


def _rational(x: Number) -> Number:
    return fmpq((x.mid().fmpq() * 2**64).floor(), 2**64) if isinstance(x, arb) else x


def gaps_of(trial: Trial, integers: dict[t.Var, int], with_instances: bool = True) -> list[Gap]:
    analysis, found = trial.analysis, []
    scopes = [
        (test, dict(integers)) for test in analysis.instances if with_instances and integers.keys() >= {*test.scalars}
    ]
    for test in analysis.conditions:
        rows = product(range(INDICES), repeat=len(test.scalars))
        scopes += [(test, dict(zip(test.scalars, row, strict=True))) for row in rows]
    for test, scope in scopes:
        with suppress(OutOfRange):
            sides = [trial.evaluator.table(side, scope) for side in (test.left, test.right)]
            entries = list(zip(*(spread(side, union(sides)) for side in sides), strict=True))
            is_numeric = not t.is_finite(test.left.result)
            chosen = entries[: 1 if test in analysis.instances else None] if is_numeric else []
            found += [Gap(test.relation, x - y) for x, y in chosen]
    return found


def _least_change(slopes: list[list[Number]], wanted: list[Number]) -> list[Number] | None:
    """Return the shortest x with slopes · x = wanted, if there is any."""
    matrix = fmpq_mat(slopes)
    spend(len(slopes) ** 2 * len(slopes[0]))
    gram = (matrix * matrix.transpose()).tolist()
    reduced, rank = fmpq_mat([[*row, goal] for row, goal in zip(gram, wanted, strict=True)]).rref()
    weights = [ZERO] * len(wanted)
    for row in reduced.tolist()[:rank]:
        pivot = next(place for place, x in enumerate(row) if x)
        if pivot == len(wanted):
            return None
        weights[pivot] = row[-1]
    return list((fmpq_mat([weights]) * matrix).entries())


class Meeting:
    def __init__(self, analysis: Analysis, random: Random) -> None:
        self.analysis, self.random = analysis, random
        tests = [*analysis.conditions, *analysis.instances]
        params = [
            x for x in t.walk(*tests, *(body for _, body in analysis.replacements.values())) if isinstance(x, t.Param)
        ]
        self.assignments = [
            (param, x.value) for test in tests if test.relation == "=" for param, x in _given_entries(test)
        ]
        unsolved = [test for test in tests if not self._is_constructed(test)]
        self.is_needed = bool(unsolved or self.assignments)
        real = {family_of(x): None for x in params if x.domain == "real" and x.name not in analysis.replacements}
        # A free function is moved before the rewards are, and a bounded family last.
        self.families = sorted(real, key=lambda family: (family.name in analysis.bounds, family.role == "reward"))

        self.laws = list({family_of(x): None for x in params if x.domain == "distribution"})

    def _is_constructed(self, test: t.Test) -> bool:
        """Whether the bounds of a parameter, or what sets it, already see to a test."""
        sides = (test.left, test.right)
        is_bound = test.relation != "=" and any(
            isinstance(x, t.Param) and x.name in self.analysis.bounds for x in sides
        )
        is_simple = is_bound and not (test.left.free and test.right.free) and test not in self.analysis.instances
        return is_simple or (
            any(law.name in test.parameters for law in self.analysis.given_laws) and not test.right.parameters
        )

    def _with_assignments(self, point: Point) -> Values:
        """Set the entries that the hypotheses give. The rest of a distribution shares what is left."""
        values, rows = dict(point.values), dict[Key, dict[int, Number]]()
        for param, fraction in self.assignments:
            args = tuple(arg.index for arg in param.args if isinstance(arg, t.Element))
            value = fmpq(fraction.numerator, fraction.denominator)
            if param.domain == "distribution":
                rows.setdefault(Key(family_of(param), args[:-1]), {})[args[-1]] = value
            else:
                values[Key(family_of(param), args)] = value
        for key, given in rows.items():
            drawn = Sampler(self.random, point.shape, "generic").draw(key)
            rest = sum((x for place, x in enumerate(drawn) if place not in given), ZERO) or ONE
            values[key] = tuple(given.get(place, x * (1 - sum(given.values())) / rest) for place, x in enumerate(drawn))
            if sum(values[key]) != 1 or min(values[key]) < 0:
                raise Inadmissible("the probabilities that are given are no distribution")
        return values

    def _targets(self, gaps: list[Gap], active: dict[int, Number]) -> None:
        """Choose a value for each gap that is not met, and keep the equations as they are."""
        for place, gap in enumerate(gaps):
            if place not in active and (gap.relation == "=" or not gap.is_met):
                is_strict = gap.relation in ("<", ">", "!=") or isinstance(gap.value, arb)
                slack = ZERO if gap.relation == "=" else self.random.choice(SLACKS[3 * is_strict :])
                active[place] = -slack if gap.relation[0] == "<" else slack

    def _moved(self, family: Family, trial: Trial, point: Point, gaps: list[Gap], sampler: Sampler) -> Point | None:
        """`trial` has evaluated the hypotheses at the point."""
        keys = [key for key in point.values if key.family == family]
        columns = []
        for key in keys if len(keys) <= MOST_UNKNOWNS else ():
            probe = Trial(self.analysis, replace(point, values=point.values | {key: point.values[key] + 1}), sampler)
            probe.reuse(trial)
            moved = gaps_of(probe, point.integers)
            columns.append([_rational(new.value - old.value) for new, old in zip(moved, gaps, strict=False)])
        if not columns or any(len(column) != len(gaps) for column in columns):
            return None
        active: dict[int, Number] = {}
        expected, found = gaps, None
        for _ in range(2 * ROUNDS):
            self._targets(expected, active)
            rows = [place for place in active if any(column[place] for column in columns)]
            slopes = [[column[place] for column in columns] for place in rows]
            change = rows and _least_change(slopes, [active[place] - _rational(gaps[place].value) for place in rows])
            if not change:
                break
            found = replace(
                point, values=point.values | {key: point.values[key] + x for key, x in zip(keys, change, strict=True)}
            )
            shifts = (
                sum(column[place] * x for column, x in zip(columns, change, strict=True)) for place in range(len(gaps))
            )
            expected = [gap._replace(value=gap.value + shift) for gap, shift in zip(gaps, shifts, strict=True)]
            if all(gap.is_met or place in active for place, gap in enumerate(expected)):
                break
        return found

    def met(self, point: Point, sampler: Sampler) -> Point:
        """Return a point near this one that meets the hypotheses, or at least as many of them as could be met."""
        with suppress(Inadmissible):
            trial = Trial(self.analysis, replace(point, values=self._with_assignments(point)), sampler)
            gaps = gaps_of(trial, point.integers)
            point = replace(point, values=trial.start.values | trial.model.values)
            for family in (*self.families[:ROUNDS], *self.laws[:ROUNDS]):
                if not (unmet := sum(not gap.is_met for gap in gaps)):
                    break
                is_law = family.domain == "distribution"
                moved = (
                    _made_certain(family, point, gaps) if is_law else self._moved(family, trial, point, gaps, sampler)
                )
                if moved:
                    later = Trial(self.analysis, moved, sampler)
                    later.reuse(trial)
                    after = gaps_of(later, point.integers)
                    if sum(not gap.is_met for gap in after) < unmet:
                        trial, point, gaps = later, moved, after
        return point


def _made_certain(family: Family, point: Point, gaps: list[Gap]) -> Point | None:
    """Put each distribution on its likeliest outcome. That is what most equations about a law ask for."""
    if all(gap.is_met for gap in gaps if gap.relation == "="):
        return None
    rows = {key: row for key, row in point.values.items() if key.family == family}
    certain = {
        key: tuple(ONE if place == row.index(max(row)) else ZERO for place in range(len(row)))
        for key, row in rows.items()
    }
    return replace(point, values=point.values | certain)


def _given_entries(test: t.Test) -> Iterator[tuple[t.Param, t.Num]]:
    for param, value in ((test.left, test.right), (test.right, test.left)):
        is_entry = isinstance(param, t.Param) and param.args and all(isinstance(x, t.Element) for x in param.args)
        if is_entry and isinstance(param, t.Param) and isinstance(value, t.Num):
            yield param, value
