"""Turn a step into a claim for the kernel, under one choice of conventions."""

from collections.abc import Iterable
from dataclasses import dataclass

from symcheck.core import terms as t
from symcheck.core.canonical import canonical
from symcheck.core.claims import Claim
from symcheck.core.once import once
from symcheck.resolve import traits
from symcheck.resolve.conventions import Choices
from symcheck.resolve.entries import Departure, Elements
from symcheck.resolve.formulas.hypotheses import Support, supports
from symcheck.resolve.formulas.relations import relate
from symcheck.resolve.formulas.scope import Gloss, Guess, Scope
from symcheck.resolve.formulas.settling import settle
from symcheck.resolve.spelling import with_parameters
from symcheck.resolve.table import SymbolTable
from symcheck.resolve.traits import Traits
from symcheck.syntax.tree import Node, Unreadable

UNNAMED_ELEMENTS = 2


@dataclass(frozen=True)
class Meaning:
    """A step as it was read. Exactly one of `bare` and `error` is set."""

    bare: Claim | None  # without its hypotheses
    error: Unreadable | None
    supports: tuple[Support, ...]
    consulted: Choices
    used: tuple[int, ...]  # the serials of the entries that the two sides rest on
    guesses: tuple[Guess, ...]
    glossary: tuple[Gloss, ...]
    traits: Traits
    is_void: bool = False  # it could be read, but only in a way that empties it

    def under(self, chosen: Iterable[Support]) -> Claim:
        claim = self.bare
        assert claim is not None
        for support in chosen:
            if support.particular:
                claim = claim._replace(instances=claim.instances + support.tests)
            else:
                claim = claim._replace(assumptions=claim.assumptions + support.tests)
        return claim

    @once
    def claim(self) -> Claim | None:
        return self.bare and self.under(self.supports)


def _shape(scope: Scope) -> tuple[int, int] | None:
    step = scope.step
    named = step.mdp or (step.look_up(Elements) if step.ask(traits.NAMED_ELEMENTS) else None)
    # A text that names one state has others, and with a single one s' for s would be no slip.
    fewest = 1 if step.mdp else UNNAMED_ELEMENTS
    actions = 1 if step.ask(traits.NO_CHOICE) else UNNAMED_ELEMENTS
    return (max(len(named.states), fewest), len(named.actions) or actions) if named else None


def meaning(
    table: SymbolTable,
    choices: Choices,
    relation: str,
    left: Node,
    right: Node,
    conditions: tuple[Node, ...] = (),
    likely: Traits | None = None,
) -> Meaning:
    left, right = with_parameters(left, right)

    def claim(scope: Scope) -> tuple[Claim, list[Support]]:
        step = scope.step
        if relation == "propto":
            step.note(traits.PROPORTIONAL)
        sides = relate(relation, left, right, scope)
        if step.ask(traits.SAMPLES) and any(isinstance(x, t.Range) and x.high is None for x in t.walk(*sides)):
            raise Unreadable("infinite sums along sampled trajectories are out of scope")
        for letter in "PRπ":
            if table.latest(Departure, letter):
                scope.guess(f"the document redefines {letter}, which the standard symbols are built from", left)
        ours, theirs = map(canonical, sides)
        found = supports(sides, conditions, scope)
        return Claim(relation, ours, theirs, step.mdp.equations if step.mdp else (), _shape(scope)), found

    result, step = settle(table, choices, (left, right), claim, likely)
    found = step.consulted, tuple(step.used), tuple(step.guesses), tuple(step.glossary), step.known | step.noted
    if isinstance(result, Unreadable):
        return Meaning(None, result, (), *found)
    if step.voids:
        return Meaning(None, Unreadable(*step.voids[0]), (), *found, is_void=True)
    return Meaning(result[0], None, tuple(result[1]), *found)
