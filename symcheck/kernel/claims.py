"""What the kernel is asked, and what it answers."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from symcheck.kernel.model import Path, Shape, Values
from symcheck.kernel.numbers import Number
from symcheck.kernel.terms import Term, Test, Var


class Claim(NamedTuple):
    """`relation` is =, !=, <, <=, >, >= or propto. Free variables mean "for all", in assumptions too."""

    relation: str
    left: Term
    right: Term
    assumptions: tuple[Test, ...] = ()
    shape: tuple[int, int] | None = None  # set when the claim is about an MDP of one size only


@dataclass(frozen=True)
class Point:
    """One MDP with a trajectory and values for the free integers. What it leaves open is drawn when needed."""

    shape: Shape
    integers: dict[Var, int]
    values: Values = field(default_factory=dict)
    path: Path = field(default_factory=dict)
    settles: int = 3  # the trajectory repeats one move from this time on


@dataclass(frozen=True)
class Witness:
    """A point at which a claim is false, with the states and actions that show it."""

    point: Point
    elements: dict[str, int]
    left: Number
    right: Number
    endless: bool = False  # whether the whole infinite trajectory matters


@dataclass(frozen=True)
class Judgement:
    """`undefined` means that the claim has no value to judge; `unchecked`, that the kernel can't tell."""

    verdict: Literal["holds", "fails", "undefined", "unchecked"]
    size: tuple[int, int] | None = None  # set when the evidence is symbolic
    witness: Witness | None = None
    reason: str = ""
