"""Which of the hypotheses in scope bear on a step, and what they say in its terms."""

from collections import Counter
from typing import NamedTuple

from symcheck.core import terms as t
from symcheck.core.canonical import canonical
from symcheck.core.subjects import family, sought_under
from symcheck.resolve.entries import Hypothesis
from symcheck.resolve.formulas.relations import ENTRY_NAMES, tests_of
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Node, Unreadable


class Support(NamedTuple):
    """A hypothesis as one step reads it."""

    serial: int | None  # None for a side condition
    tests: tuple[t.Test, ...]
    particular: bool
    origin: int = 0  # its line; the two bounds of one range share it
    uses: tuple[int, ...] = ()  # the entries that its own reading rests on

    @property
    def only_restricts(self) -> bool:
        """Whether a step that holds without it holds with it. One about γ or λ may replace the default range."""
        sides = (side for test in self.tests for side in (test.left, test.right))
        return not any(isinstance(side, t.Param) and side.domain == "unit" for side in sides)


def _subjects(*terms: t.Term) -> frozenset[str | t.Var]:
    integers = (var for term in terms for var in term.scalars)
    return frozenset[str | t.Var](integers).union(family(name) for term in terms for name in term.parameters)


def _can_be_met_by(hypothesis: Hypothesis, private: set[str | t.Var]) -> bool:
    """Whether a choice of symbols that nothing else speaks of meets a hypothesis, so that it restricts nothing."""
    params = [x for x in t.walk(*hypothesis.tests) if isinstance(x, t.Param) and x.role in ("other", "policy")]
    own = [param for param in params if param.name in private and param.domain != "unit"]
    # An equation that has a function at two places, as h = r + P h does, may have no solution.
    single = [param for param in own if sum(other.name == param.name for other in own) == 1]
    return all(
        any(len(param.args) >= len(test.free) for param in single)
        or (test.relation != "=" and bool(own))
        or not private.isdisjoint(test.scalars if hypothesis.particular else ())
        for test in hypothesis.tests
    )


def _names_elements(*terms: t.Term) -> bool:
    return any(isinstance(part, t.Element) and part.sort != "event" for part in t.walk(*terms))


def _connected(sides: tuple[t.Term, ...], table: SymbolTable) -> list[Hypothesis]:
    subjects = sought_under(*sides)
    while True:
        found = table.hypotheses(*subjects)
        if (more := sought_under(*(test for x in found for test in x.tests))) <= subjects:
            return found
        subjects |= more


def bearing_on(sides: tuple[t.Term, ...], table: SymbolTable) -> list[Hypothesis]:
    if not table.latest(Hypothesis):
        return []
    own, hypotheses = _subjects(*sides), _connected(sides, table)
    kept = {
        x.serial: _subjects(*x.tests) for x in hypotheses if not _names_elements(*x.tests) or _names_elements(*sides)
    }
    for _ in range(2):
        counts = Counter(subject for subjects in kept.values() for subject in subjects)
        private = {subject for subject, count in counts.items() if count == 1} - own
        kept = {x.serial: kept[x.serial] for x in hypotheses if x.serial in kept and not _can_be_met_by(x, private)}
    reached: set[int] = set()
    while more := {serial for serial, subjects in kept.items() if serial not in reached and subjects & own}:
        reached |= more
        own = own.union(*(kept[serial] for serial in more))
    return [hypothesis for hypothesis in hypotheses if hypothesis.serial in reached]


def read_tests(node: Node, scope: Scope) -> tuple[t.Test, ...]:
    """Read a supposed relation. What it has to guess is no guess of the step's."""
    step = scope.step
    guesses = list(step.guesses)
    tests = tests_of(node, scope.but(use=node.span))
    step.guesses[:] = guesses
    return tuple(t.Test(test.relation, canonical(test.left), canonical(test.right)) for test in tests)


def _is_about_vectors(tests: tuple[t.Test, ...]) -> bool:
    return any(var.name.startswith(ENTRY_NAMES) for test in tests for var in test.free)


def supports(sides: tuple[t.Term, ...], conditions: tuple[Node, ...], scope: Scope) -> list[Support]:
    step, found = scope.step, []
    for node in conditions:
        try:
            tests = tuple(tests_of(node, scope))
            found += [Support(None, tests, particular=not _is_about_vectors(tests))] * bool(tests)
        except Unreadable:
            scope.guess(f"the condition `{plain(node)}` could not be used", node)
    sides += tuple(test for support in found for test in support.tests)
    used = step.used
    for hypothesis in bearing_on(sides, step.table):
        step.used = {}
        try:
            tests = read_tests(hypothesis.node, scope.but(as_of=hypothesis.serial))
            found.append(
                Support(
                    hypothesis.serial,
                    tests,
                    hypothesis.particular and not _is_about_vectors(tests),
                    hypothesis.line,
                    tuple(step.used),
                )
            )
        except Unreadable:
            scope.guess(f"the hypothesis on line {hypothesis.line} can't be read together with it", step.sides[0])
    step.used = used
    return found
