"""The state of reading one step: what is bound where, which conventions were used, and what had to be guessed."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, overload

from symcheck.core.once import once
from symcheck.core.terms import LOCAL, OUTER_TRACK, Sort, Term, Var
from symcheck.documents.source import Span
from symcheck.resolve import traits
from symcheck.resolve.conventions import Choices, chosen
from symcheck.resolve.entries import Choice, Declaration, Entry, GivenMDP, Name, RandomVariable, Usage
from symcheck.resolve.formulas.quantities import Quantity
from symcheck.resolve.table import E, SymbolTable
from symcheck.resolve.traits import Trait, Traits, V
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Node, Symbol, Unreadable

MAX_READS = 10_000


@dataclass(frozen=True)
class Policy:
    name: str
    law: Term  # in TIME, STATE, ACTION
    action: Term | None = None  # in TIME, STATE; set when it is deterministic
    theta: str | None = None  # the parameter that it moves with


@dataclass(frozen=True)
class Theta:
    """A value of the policy's parameters. `moves_with` differs from `name` under `|_{θ = θ_0}`."""

    name: str
    integers: tuple[Term, ...]
    moves_with: str
    policy: Policy | None = None  # set when a policy was passed where θ is expected
    value: Quantity | None = None  # set when an operator binds it


class Tangent(NamedTuple):
    """The variable of an enclosing derivative."""

    name: str
    level: int  # 1, and one more for each derivative around it
    component: tuple[Term, ...] = ()  # the integers that say which of its entries moves
    is_tabular: bool = False  # those are the numbers of states and actions


class TimedBinder(NamedTuple):
    """A sum over `s_t`, or over `s_1, ..., s_T`, in which case `value` names a track and `last` is set."""

    sort: Sort
    spelling: Node | None
    time: Term | None  # None when the time's index is bound only further in
    value: Term | str
    last: Term | None = None


class Gloss(NamedTuple):
    """How a symbol or operator was read. `origin` is built-in, default, defined, declared, unknown or scope."""

    span: Span
    text: str
    meaning: str
    origin: str
    serial: int | None = None  # of the entry that gives the meaning


class Guess(NamedTuple):
    reason: str
    span: Span
    directive: str | None = None

    @property
    def is_about_a_symbol(self) -> bool:
        """Whether a symbol lacks a declaration or a definition, rather than the notation being loose."""
        return (self.directive or "").startswith(("let", "define"))


@dataclass
class Lowering:
    """One pass over a step. Some meanings depend on the whole step, so it sees the traits that earlier passes noted."""

    table: SymbolTable
    choices: Choices
    sides: tuple[Node, ...]
    # The readers call one another in a circle, as the grammar does; these two close it.
    reader: "Callable[[Node, Scope], Quantity]"
    policy_reader: "Callable[[Node, Scope], Policy]"
    known: Traits = field(default_factory=dict)
    noted: Traits = field(default_factory=dict)
    asked: set[Trait[Any]] = field(default_factory=set)
    consulted: Choices = field(default_factory=dict)
    used: dict[int, None] = field(default_factory=dict)  # the serials of the table's entries that the reading rests on
    guesses: list[Guess] = field(default_factory=list)  # no step fails on one that the step does not bear out
    voids: list[Guess] = field(default_factory=list)  # readings that empty the step; none holds or fails on one
    glossary: list[Gloss] = field(default_factory=list)
    # For each term that is a mean of rewards, the parameter that it is a mean of.
    reward_terms: dict[Term, Term] = field(default_factory=dict)
    # Definitions without parameters that were already written out, by their name and surroundings.
    written_out: dict[Hashable, Quantity] = field(default_factory=dict)
    # The undeclared symbols and the gradients that were read as numbers, with the names that a shape is noted under.
    shapeless: dict[str | Term, Symbol] = field(default_factory=dict)
    noting: bool = True
    reads: int = 0

    @overload
    def note(self, trait: Trait[bool]) -> None: ...

    @overload
    def note(self, trait: Trait[V], value: V) -> None: ...

    def note(self, trait: Trait[Any], value: Any = True) -> None:
        if self.noting and value not in self.noted.get(trait, ()):
            self.noted[trait] = (*self.noted.get(trait, ()), value)

    def ask(self, trait: Trait[V]) -> tuple[V, ...]:
        self.asked.add(trait)
        return self.known.get(trait, ())

    def shows(self, trait: Trait[bool]) -> bool:
        """Whether this step or an earlier one has a lasting trait."""
        return bool(self.ask(trait) or self.look_up(Usage, trait))

    def look_up(self, kind: type[E], subject: Hashable = None) -> E | None:
        """Return the latest entry of a kind, and record that the reading rests on it."""
        entry = self.table.latest(kind, subject)
        if entry is not None:
            self.used[entry.serial] = None
        return entry

    @once
    def mdp(self) -> GivenMDP | None:
        return self.look_up(GivenMDP)

    @once
    def names(self) -> frozenset[str]:
        """The names of all symbols that the step is written with."""
        return frozenset[str]().union(*(side.names for side in self.sides))

    def declares(self, name: str) -> bool:
        return self.table.latest(Declaration, name) is not None

    def is_random(self, name: str) -> bool:
        return bool(self.ask(traits.RANDOM.of(name)) or self.look_up(RandomVariable, name))

    def checkpoint(self) -> Callable[[], None]:
        """Return a function that forgets what is noted from now on, for a reading that is given up."""
        noted, guesses, voids, glosses = dict(self.noted), len(self.guesses), len(self.voids), len(self.glossary)

        def forget() -> None:
            self.noted, self.written_out = noted, {}
            del self.guesses[guesses:], self.voids[voids:], self.glossary[glosses:]

        return forget

    def choose(self, key: str) -> str:
        if key in self.table.conventions:
            self.used[next(choice for choice in self.table.find(Choice) if choice.key == key).serial] = None
        self.consulted[key] = self.table.conventions.get(key) or chosen(self.choices, key)
        return self.consulted[key]


@dataclass(frozen=True)
class Scope:
    step: Lowering
    side: int = 0
    names: dict[str, Quantity | Policy | Theta] = field(default_factory=dict)
    timed: tuple[TimedBinder, ...] = ()
    track: str = OUTER_TRACK
    sample: Term | None = None  # which of several sampled trajectories is meant
    indices: tuple[Node, ...] = ()  # what the enclosing sums and expectations bind
    policy: Policy | None = None  # the one that a bare E or V refers to
    tangents: tuple[Tangent, ...] = ()
    # The definitions being expanded; a recursive one has its name and its finite variables.
    expanding: dict[Name, tuple[Var, tuple[Var, ...]] | None] = field(default_factory=dict)
    use: Span | None = None  # where the outermost of them was used
    body: Node | None = None  # the right side of the innermost of them
    inherited: dict[str, Quantity | Policy | Theta] = field(default_factory=dict)  # the names around the innermost
    as_of: int | None = None  # the serial of the definition or hypothesis being read
    drawing: Node | None = None  # the symbol being read as a distribution, as after `~`
    holes: tuple[Symbol, ...] = ()  # the variables that it is a distribution of
    in_default: bool = False  # a default is being written out, in its own spelling rather than the author's
    depth: int = 0

    @property
    def varying(self) -> str | None:
        """The variable of the innermost derivative."""
        return self.tangents[-1].name if self.tangents else None

    @property
    def other_sides(self) -> list[Node]:
        return [side for place, side in enumerate(self.step.sides) if place != self.side]

    def read(self, node: Node) -> Quantity:
        self.step.reads += 1
        if self.step.reads > MAX_READS:
            raise Unreadable(f"it has more than {MAX_READS:,} parts once definitions are written out", node.span)
        return self.step.reader(node, self)

    def read_policy(self, node: Node) -> Policy:
        return self.step.policy_reader(node, self)

    def binding(self, names: dict[str, Quantity | Policy | Theta]) -> "Scope":
        return self.but(names=self.names | names, depth=self.depth + 1)

    def but(self, **changes: Any) -> "Scope":
        """Return a changed copy. This is `dataclasses.replace`, at a tenth of its cost."""
        changed = object.__new__(Scope)
        changed.__dict__.update(self.__dict__, **changes)
        return changed

    def fresh(self, name: str, sort: Sort) -> Var:
        """Make a variable that no enclosing binder has made."""
        return Var(f"{LOCAL}{name}{LOCAL}{self.depth}", sort)

    def guess(self, reason: str, node: Node, directive: str | None = None) -> None:
        self.step.guesses.append(Guess(reason, self.use or node.span, directive))

    def void(self, reason: str, node: Node, directive: str | None = None) -> None:
        self.step.voids.append(Guess(reason, self.use or node.span, directive))

    def gloss(self, node: Node, meaning: str, origin: str, entry: Entry | None = None) -> None:
        if self.use is None and self.step.noting:
            self.step.glossary.append(Gloss(node.span, plain(node), meaning, origin, entry.serial if entry else None))
