"""The entries of the symbol table. Each says where it came from, and with which scope it ends."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal, NamedTuple

from symcheck.core.linear import constant
from symcheck.core.once import once
from symcheck.core.subjects import filed_under
from symcheck.core.terms import Domain, Sort, Term, Test
from symcheck.resolve.conventions import CONVENTIONS
from symcheck.resolve.letters import EXPECTATIONS, PROBABILITIES, REWARD_NAMES, mentions, symbols_in
from symcheck.resolve.traits import Trait
from symcheck.syntax.indices import linear
from symcheck.syntax.printing import plain, stem
from symcheck.syntax.tree import Node, Symbol, factors, is_named


class Extent(IntEnum):
    """An entry ends with the first scope around it that is of its kind, or of a wider one."""

    SENTENCE = 0
    DEDUCTION = 1  # a sentence, and those after it that draw conclusions
    PARAGRAPH = 2
    SECTION = 3
    SLIDE = 4
    RESULT = 5  # a lemma or an example, with its proof or solution
    DOCUMENT = 6


@dataclass(frozen=True)
class Origin:
    """Two origins are equal when they have the same effect, so that a moved line leaves a table as it was."""

    kind: Literal["display", "sentence", "directive", "default"] = "default"
    lasts: Extent = Extent.DOCUMENT
    text: str = field(default="", compare=False)  # as the author wrote it
    line: int = field(default=0, compare=False)
    path: str = field(default="", compare=False)


@dataclass(frozen=True, kw_only=True)
class Entry:
    origin: Origin = Origin()
    serial: int = -1  # how many entries the table had before it

    @property
    def line(self) -> int:
        return self.origin.line

    @property
    def subjects(self) -> tuple[Hashable, ...]:
        """What it is looked up by, among the entries of its kind."""
        return (None,)

    @property
    def words(self) -> str:
        return self.origin.text


class Name(NamedTuple):
    """What tells symbols apart: V_k and V_{k+1} have one name, V^π and V̂^π have two."""

    stem: str
    labels: tuple[str, ...]
    policies: int
    integers: int

    @property
    def spelled(self) -> str:
        return self.stem + "".join(f"_{label}" for label in self.labels)


def literal_indices(integers: tuple[Node, ...]) -> tuple[int | None, ...] | None:
    """Return the numbers of f_1 or g_{2,3}, or None unless all indices are numbers."""
    values = tuple(constant(linear(node)) for node in integers)
    return values if values and None not in values else None


@dataclass(frozen=True)
class Definition(Entry):
    """The left side's parts are the parameters. `body` is None when the right side could not be read.

    The symbols of the body keep the meanings that they had where it stands.
    """

    name: Name
    policies: tuple[Node, ...]
    integers: tuple[Node, ...]
    arguments: tuple[Node, ...]
    operand: Symbol | None  # the v of (Tv)(s)
    body: Node | None
    starts: tuple[Node, ...] = ()
    given: int = 0  # how many of the arguments follow a bar
    is_fixed_point: bool = False
    doubt: str | None = None  # why the author may not have meant it as a definition

    @property
    def subjects(self) -> tuple[Hashable, ...]:
        name = self.name
        labelled = [(name._replace(labels=()), "labelled")] if name.labels else []
        return name.stem, Symbol(name.stem[0]), name, (name, literal_indices(self.integers)), *labelled

    @once
    def index_parameters(self) -> list[Symbol | None]:
        """For each index on the left, the variable that it introduces; None where it is one value, as in V_0."""
        found: list[Symbol | None] = []
        used = self.body.names if self.body else frozenset()
        for pattern in self.integers:
            new = [
                key for key, multiple in (linear(pattern) or {}).items() if key and multiple == 1 and key not in found
            ]
            # A horizon, as in V_H = 0, is one value unless the right side uses it too.
            found.append(next((key for key in reversed(new) if key.name not in "HT" or key.name in used), None))
        return found

    @property
    def is_a_mean(self) -> bool:
        return self.body is not None and is_named(factors(self.body)[0], *EXPECTATIONS)

    @property
    def is_a_visitation(self) -> bool:
        return (
            len(self.arguments) == 1
            and self.body is not None
            and mentions(self.body, *PROBABILITIES)
            and not mentions(self.body, *REWARD_NAMES)
        )

    @property
    def has_horizon(self) -> bool:
        """Whether a sum in it ends at T or H."""
        ends = (x.sup for x in symbols_in(self.body) if x.name == "\\sum" and x.sup) if self.body else ()
        return any(mentions(end, "T", "H") for end in ends)

    @property
    def is_base_case(self) -> bool:
        return None in self.index_parameters

    @property
    def case(self) -> Hashable:
        """A later definition of the same name and case replaces this one."""
        return len(self.arguments), is_named(self.operand, *"Qq"), self.is_base_case and self.integers


@dataclass(frozen=True)
class Restatement(Entry):
    """A definition of a known symbol that says what it means anyway."""

    name: Name

    @property
    def subjects(self) -> tuple[Hashable, ...]:
        return (self.name,)


@dataclass(frozen=True)
class Departure(Entry):
    """A standard symbol was given another meaning, which those that are built from it don't follow."""

    letter: str

    @property
    def subjects(self) -> tuple[Hashable, ...]:
        return (self.letter,)

    @property
    def words(self) -> str:
        return "the document's definition, which differs from the standard one"


@dataclass(frozen=True)
class Declaration(Entry):
    """A symbol that stands for any function or constant."""

    name: str
    sorts: tuple[Sort, ...] | None  # None for a symbol that takes any arguments
    definable: bool = False  # a signature may be followed by a definition
    shape: tuple[Sort, ...] | None = None  # of its values, if the text says that they are numbers, vectors or matrices
    domain: Domain = "real"
    is_diagonal: bool = False

    @property
    def subjects(self) -> tuple[Hashable, ...]:
        return (self.name,)


@dataclass(frozen=True)
class Dimension(Entry):
    """A letter that counts the entries of a vector, or the states."""

    letter: str
    sort: Sort

    @property
    def subjects(self) -> tuple[Hashable, ...]:
        return self.letter, None


@dataclass(frozen=True)
class NamedSet(Entry):
    """A set that the text introduces: as all the values of a variable, or as only some."""

    name: str
    is_whole: bool
    builder: tuple[Node, Node] | None = None  # the variable and the condition of {x : ...}

    @property
    def subjects(self) -> tuple[Hashable, ...]:
        return (self.name,)


@dataclass(frozen=True)
class Samples(Entry):
    """The letter of samples that are drawn independently, such as x_1, ..., x_N."""

    letter: str
    together: tuple[str, ...]  # the letters that are drawn as one, such as x and y
    law: Node | None
    count: Node | None

    @property
    def subjects(self) -> tuple[Hashable, ...]:
        return self.letter, None


@dataclass(frozen=True)
class RandomVariable(Entry):
    name: str
    independent_of: tuple[str, ...] = ()

    @property
    def subjects(self) -> tuple[Hashable, ...]:
        return (self.name,)


@dataclass(frozen=True)
class PolicyLetter(Entry):
    letter: str

    @property
    def subjects(self) -> tuple[Hashable, ...]:
        return (self.letter,)


@dataclass(frozen=True)
class Trajectory(Entry):
    """The times of τ's first state, last state and last action. It is infinite if it has no last state."""

    start: int
    last_state: Node | None
    last_action: Node | None


@dataclass(frozen=True)
class Hypothesis(Entry):
    """One relation that is supposed. `tests` is what it says when it is read by itself."""

    node: Node
    tests: tuple[Test, ...]
    # The bounds that it sets. Once later hypotheses have set all of them anew, it is replaced.
    bounds: frozenset[Hashable] = frozenset()
    # Whether it is about the values that its free variables have in a step, rather than about all values.
    particular: bool = False

    @property
    def subjects(self) -> tuple[Hashable, ...]:
        spelled = (self.node, *map(Symbol, self.node.names))
        return None, *spelled, *(frozenset([bound]) for bound in self.bounds), *filed_under(*self.tests)


class Force(IntEnum):
    """What a phrase can do to a step that does not hold without it."""

    MENTIONED = 0  # keep it from failing
    LIKELY = 1  # also make it hold
    RIVAL = 2  # the same, and the step fails only if it surely fails under the phrase too
    STATED = 3  # also make it fail


@dataclass(frozen=True)
class Phrase(Entry):
    """A hypothesis in words, such as "π' is greedy". It is tried on the steps that need it."""

    subject: Hashable  # a later phrase about the same subject replaces it
    relations: tuple[Node, ...]  # what it means, in the notation
    force: Force
    spares: str | None = None  # the letter of a symbol whose steps it can't keep from failing


@dataclass(frozen=True)
class Choice(Entry):
    """A reading of a convention that the document itself sets."""

    key: str
    value: str

    @property
    def words(self) -> str:
        return f"{CONVENTIONS[self.key].symbol}: {CONVENTIONS[self.key].readings[self.value]}"


@dataclass(frozen=True)
class Usage(Entry):
    """What a formula has shown about the author's notation. It is reported wherever a later step relies on it."""

    trait: Trait[bool]

    @property
    def subjects(self) -> tuple[Hashable, ...]:
        return (self.trait,)

    @property
    def words(self) -> str:
        return self.trait.words


@dataclass(frozen=True)
class Aim(Entry):
    """Whether the values are those of costs, which are minimised."""

    minimises: bool

    @property
    def words(self) -> str:
        return "values are costs, which are minimised" if self.minimises else "values are rewards, which are maximised"


@dataclass(frozen=True)
class Discount(Entry):
    letter: str

    @property
    def words(self) -> str:
        return f"{self.letter} is the discount"


@dataclass(frozen=True)
class Doubt(Entry):
    """Text that seems to define or restrict a symbol, but can't be used. Without a symbol, it restricts the MDP."""

    symbol: Symbol | None

    @property
    def subjects(self) -> tuple[Hashable, ...]:
        return (self.symbol and stem(self.symbol),)

    @property
    def words(self) -> str:
        return f"seems to restrict {plain(self.symbol) if self.symbol else 'the MDP'}, but could not be used"


@dataclass(frozen=True)
class Elements(Entry):
    """The states and actions that an example names. A step that names one of them is about an MDP with just these."""

    states: tuple[str, ...]
    actions: tuple[str, ...]

    @property
    def words(self) -> str:
        kinds = (("states", self.states), ("actions", self.actions))
        return " and ".join(f"the {kind} are {', '.join(names)}" for kind, names in kinds if names)


@dataclass(frozen=True)
class GivenMDP(Entry):
    """An MDP of one size, some of whose parameters are set."""

    states: tuple[str, ...]
    actions: tuple[str, ...]
    equations: tuple[Test, ...] = ()
    parameters: tuple[tuple[str, Term], ...] = ()
    reward_arguments: int | None = None
    alive: Term | None = None  # in STATE: 0 at terminal states, 1 elsewhere
