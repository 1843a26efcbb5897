"""The outcome of a check. Every output format and the Python API read these objects."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from symcheck.documents.model import Problem, Token
from symcheck.documents.source import Source, Span

Verdict = Literal["holds", "fails", "defines", "assumes", "unchecked", "skipped"]
Role = Literal["discount", "start", "transition", "policy", "reward", "other"]


@dataclass(frozen=True)
class Parameter:
    """One number of a counterexample. States and actions are numbered from 0.

    `arguments` is (state) for a start probability, (state, action, next state) for a transition, (state, action)
    for a policy, and (state), (state, action) or (state, action, next state) for a reward.
    """

    label: str  # "P(1|0,0)"
    symbol: str  # "P"
    role: Role
    arguments: tuple[int, ...]
    value: str
    matters: bool = True  # false when the two values stay the same whatever this one is
    # How many of the last arguments run over the entries of a distribution, a vector or a matrix.
    axes: int = 0
    is_probability: bool = False


@dataclass(frozen=True)
class Counterexample:
    states: int
    actions: int
    left: str
    right: str
    parameters: tuple[Parameter, ...] = ()
    variables: dict[str, str] = field(default_factory=dict)  # {"s": "0", "T": "2", "s_1": "0"}
    sets: dict[str, int] = field(default_factory=dict)  # the sizes of other sets: {"token": 2, "dimension d": 3}
    has_mdp: bool = True  # false where the step is only about such sets, laws over them, or numbers


@dataclass(frozen=True)
class Fix:
    """An edit of the step's source that was checked to make it hold."""

    start: int
    end: int
    replacement: str
    description: str = ""  # "`-` for `+`"


@dataclass(frozen=True)
class Side:
    span: Span
    tokens: tuple[Token, ...]  # with macros expanded, for typesetting


@dataclass(frozen=True)
class Given:
    """A hypothesis or a definition, from the document or a directive, that a verdict rests on."""

    line: int
    text: str  # "π' is greedy with respect to π"


class FileLine(NamedTuple):
    """A line of a document, which may be spread over several files."""

    line: int = 0
    path: str = ""

    def seen_from(self, path: str) -> str:
        return f"line {self.line}" + ("" if self.path in ("", path) else f" of {self.path}")


@dataclass
class Step:
    source: Source = field(repr=False)
    span: Span  # the relation sign
    relation: str  # "=", ":=", "<=", "<", ">=", ">", "!=", "approx", "propto", "loose", "other"
    left_side: Side
    right_side: Side
    chain: int  # the same for all steps of one chain
    verdict: Verdict
    message: str = ""
    sign: tuple[Token, ...] = field(default=(), repr=False)  # as the author wrote it
    evidence: Literal["symbolic", "sampled"] | None = None
    size: tuple[int, int] | None = None
    proved: bool = False  # whether it was shown for every size
    facts: tuple[str, ...] = ()  # those that the proof uses, beyond arithmetic: "the Bellman equation"
    searched: dict[str, int] | None = None  # without a proof, the largest sizes tried: {"states": 64, "integers": 100}
    given: tuple[Given, ...] = ()
    expected: bool = False  # a failure under `expect-failure`
    baselined: bool = False  # a failing or unchecked step that the baseline file accepts
    culprit: Span | None = None  # what made the step unchecked
    counterexample: Counterexample | None = None
    difference: str | None = None  # "the right side is larger by 2 V(π)"
    blamed_line: int | None = None  # one bad line that breaks this step and its neighbour
    cause: int | None = None  # the line of an earlier false step that this one follows from
    fix: Fix | None = None
    holds_if: str | None = None  # "rewards lie in [0, 1]"
    directive: str | None = None  # to paste, without comment marks: "assume 0 \le r(s,a) \le 1"

    def drop_evidence(self) -> None:
        self.evidence = self.size = self.searched = None
        self.proved, self.facts = False, ()

    @property
    def line(self) -> int:
        return self.source.position(self.span.start)[0]

    @property
    def place(self) -> FileLine:
        return FileLine(self.line, self.source.path)

    @property
    def column(self) -> int:
        return self.source.position(self.span.start)[1]

    @property
    def cell(self) -> int | None:
        return self.source.cell

    @property
    def left(self) -> str:
        return self.source.excerpt(self.left_side.span)

    @property
    def right(self) -> str:
        return self.source.excerpt(self.right_side.span)


@dataclass(frozen=True)
class Reading:
    """A meaning that was assumed, and the line that settled it (or first used it)."""

    symbol: str
    meaning: str
    line: int
    path: str = ""

    def settled_at(self, seen_from: str) -> str:
        return FileLine(self.line, self.path).seen_from(seen_from)


@dataclass
class FileReport:
    path: str
    steps: list[Step] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    # `expect-failure` blocks in which no step failed.
    missed_failures: list[Problem] = field(default_factory=list)
    included_from: str | None = None
