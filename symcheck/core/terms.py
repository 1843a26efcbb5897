"""The term language. Terms are typed by sort, independent of the MDP's size, and interned: equal means identical."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from operator import attrgetter
from typing import Any, Literal, cast, dataclass_transform
from weakref import WeakValueDictionary

from symcheck.core.once import once

# A sort is one of the four below, or else the name of a finite set. The sets of an MDP are "state", "action" and
# "outcome", which picks one of the values that a random reward can take; any other name is a set of its own,
# or the entries of a vector. A name that is a number is a set of that size.
Sort = str
SCALAR_SORTS = frozenset(("real", "int", "policy", "function"))
Role = Literal["discount", "start", "transition", "policy", "reward", "other"]
Domain = Literal["real", "positive", "unit", "distribution", "choice", "symmetric", "semidefinite", "definite"]
# The domains of a symmetric matrix over the last two arguments.
MATRIX_DOMAINS = ("symmetric", "semidefinite", "definite")
# The trajectory that a step speaks of outside every expectation.
OUTER_TRACK = ""
# The name of each variable that a binder has made starts with this.
LOCAL = "#"

_interned: "WeakValueDictionary[tuple[Any, ...], Any]" = WeakValueDictionary()


def is_finite(sort: Sort) -> bool:
    return sort not in SCALAR_SORTS


def is_open(sort: Sort) -> bool:
    """Whether a sort is a set of any size that is no part of an MDP."""
    return is_finite(sort) and sort not in ("state", "action", "outcome", "event") and not sort.isdigit()


@dataclass_transform(eq_default=False)
class _Interned(type):
    def __init__(cls, *definition: Any) -> None:
        super().__init__(*definition)
        dataclass(eq=False)(cast(type[object], cls))

    def __call__(cls, *fields: Any) -> Any:
        key = (cls, *fields)
        term = _interned.get(key)
        if term is None:
            term = _interned[key] = super().__call__(*fields)
            term.fields = fields
        return term


def _terms_in(value: Any) -> Iterator["Term"]:
    if isinstance(value, Term):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from _terms_in(item)


class Term(metaclass=_Interned):
    @property
    def parts(self) -> tuple[Any, ...]:
        return cast(tuple[Any, ...], vars(self)["fields"])

    @once
    def children(self) -> tuple["Term", ...]:
        return tuple(_terms_in(self.parts))

    @once
    def free(self) -> frozenset["Var"]:
        return self._free()

    @once
    def scalars(self) -> tuple["Var", ...]:
        """The free variables that take one value at a time, rather than spanning an axis of a table."""
        return tuple(sorted((var for var in self.free if not is_finite(var.sort)), key=lambda var: var.name))

    @once
    def parameters(self) -> frozenset[str]:
        own = frozenset([self.name] if isinstance(self, Param | Member | Applied) else [])
        return own.union(*(child.parameters for child in self.children))

    @once
    def result(self) -> Sort:
        return self._result()

    def _free(self) -> frozenset["Var"]:
        return frozenset().union(*(child.free for child in self.children))

    def _result(self) -> Sort:
        return "real"


def _arithmetic(operands: tuple[Term, ...]) -> Sort:
    return "int" if all(operand.result == "int" for operand in operands) else "real"


class Num(Term):
    value: Fraction

    def _result(self) -> Sort:
        return "int" if self.value.denominator == 1 else "real"


class Var(Term):
    name: str
    sort: Sort

    @property
    def is_local(self) -> bool:
        """Whether a binder has made it, so that it is no free variable of the step."""
        return self.name.startswith(LOCAL)

    def _free(self) -> frozenset["Var"]:
        return frozenset([self])

    def _result(self) -> Sort:
        return self.sort


class Element(Term):
    """One state, action or truth value, by number."""

    sort: Sort
    index: int

    def _result(self) -> Sort:
        return self.sort


class Slot(Term):
    """A trajectory's variable at a time. The outcome at time t belongs to the move from t to t + 1."""

    track: str
    sort: Sort
    time: Term

    def _result(self) -> Sort:
        return self.sort


class Sample(Term):
    """The variable at a time of one of several trajectories that are drawn independently."""

    number: Term
    sort: Sort
    time: Term

    def _result(self) -> Sort:
        return self.sort


class Undefined(Term):
    """What has no value. Values of the free integers that lead to it don't count."""


class Param(Term):
    """A parameter of the model.

    A `unit` lies strictly between 0 and 1, a `distribution` is over its last argument, and a `choice` is the action
    of a policy or the next state of a kernel.
    """

    name: str
    role: Role
    domain: Domain
    args: tuple[Term, ...]

    def _result(self) -> Sort:
        return "real" if self.domain != "choice" else "action" if self.role == "policy" else "state"


class Member(Term):
    """Any element of a sort, for each value of the arguments: a sample, or a token of a response."""

    name: str
    sort: Sort
    args: tuple[Term, ...]

    def _result(self) -> Sort:
        return self.sort


class Applied(Term):
    """Any smooth function of real inputs, each a number or an array over its `axes`, and of the arguments."""

    name: str
    args: tuple[Term, ...]
    inputs: tuple[Term, ...]
    axes: tuple[tuple[Var, ...], ...]

    def _free(self) -> frozenset[Var]:
        inside = (x.free - set(axes) for x, axes in zip(self.inputs, self.axes, strict=True))
        return frozenset[Var]().union(*inside, *(arg.free for arg in self.args))


class Listing(Term):
    """As an argument of a parameter: the body at each integer from `low` to `high`, as that many arguments."""

    var: Var
    low: Term
    high: Term
    body: Term

    def _free(self) -> frozenset[Var]:
        return (self.body.free - {self.var}) | self.low.free | self.high.free

    def _result(self) -> Sort:
        return self.body.result


class Grid(Term):
    """A given table, in row-major order."""

    args: tuple[Term, ...]
    entries: tuple[Term, ...]


class Add(Term):
    terms: tuple[Term, ...]

    def _result(self) -> Sort:
        return _arithmetic(self.terms)


class Mul(Term):
    factors: tuple[Term, ...]

    def _result(self) -> Sort:
        return _arithmetic(self.factors)


class Pow(Term):
    base: Term
    exponent: Term


class Fn(Term):
    """pi, log, exp, abs, max, min, or xlogy: x log y, which is 0 where x is."""

    name: str
    args: tuple[Term, ...]

    def _result(self) -> Sort:
        return _arithmetic(self.args) if self.name in ("max", "min") else "real"


class Test(Term):
    """1 where a relation (=, !=, <, <=, >, >=) holds, and 0 elsewhere."""

    relation: str
    left: Term
    right: Term


class Cases(Term):
    """A choice by a 0/1 condition. Where integers decide it, the other branch is never evaluated."""

    condition: Term
    then: Term
    otherwise: Term

    def _result(self) -> Sort:
        return self.then.result if self.then.result == self.otherwise.result else "real"


class Over(Term):
    """sum, prod, max, min, argmax or argmin over a finite sort; or max or min over policies."""

    operator: str
    var: Var
    body: Term

    def _free(self) -> frozenset[Var]:
        return self.body.free - {self.var}

    def _result(self) -> Sort:
        return self.var.sort if self.operator.startswith("arg") else "real"


class Range(Term):
    """sum, prod, max or min over the integers from `low` to `high`; None is infinity."""

    operator: str
    var: Var
    low: Term
    high: Term | None
    body: Term

    def _free(self) -> frozenset[Var]:
        return (self.body.free - {self.var}) | self.low.free | (self.high.free if self.high else frozenset())


class SlotSum(Term):
    """The plain sum over a track's variables of one sort, at the times from `low` to `high`."""

    track: str
    sort: Sort
    low: Term
    high: Term
    body: Term


class Chosen(Term):
    """The action of a policy, which is then deterministic."""

    policy: Var
    state: Term

    def _result(self) -> Sort:
        return "action"


class Chance(Term):
    """The probability with which a policy takes an action."""

    policy: Var
    state: Term
    action: Term


class At(Term):
    """The body with values for some of its variables, all put in at once."""

    body: Term
    vars: tuple[Var, ...]
    values: tuple[Term, ...]

    def _free(self) -> frozenset[Var]:
        return (self.body.free - set(self.vars)).union(*(value.free for value in self.values))

    def _result(self) -> Sort:
        return self.body.result


# The variables in which policies, kernels, rewards and vectors are written.
TIME, STATE, ACTION = Var("·t", "int"), Var("·s", "state"), Var("·a", "action")
NEXT, OUTCOME = Var("·s'", "state"), Var("·r", "outcome")
# Which entry of a gradient is meant, in a claim of proportionality.
COMPONENT = Var("component", "int")
MOVE = (STATE, ACTION, NEXT)
UNDEFINED = Undefined()


class Named(Term):
    """A standard quantity, such as V or d, at its arguments. `theories` says what it expands to.

    The operands are the laws and functions that it is built from, written in the variables of a move.
    """

    name: str
    operands: tuple[Term, ...]
    args: tuple[Term, ...]

    def _free(self) -> frozenset[Var]:
        inside = frozenset().union(*(operand.free for operand in self.operands)) - set(MOVE)
        return inside.union(*(arg.free for arg in self.args))


class Process(Term):
    """The law of a track. `memory` is "markov", "general" (it sees its whole past) or "events" (arbitrary events)."""

    track: str
    origin: int
    memory: str
    start: Term  # in STATE
    policy: Term  # in TIME, STATE, ACTION
    kernel: Term  # in TIME, STATE, ACTION, NEXT
    outcomes: Term  # in STATE, ACTION, NEXT, OUTCOME

    def _free(self) -> frozenset[Var]:
        return super()._free() - {TIME, STATE, ACTION, NEXT, OUTCOME}


class Expect(Term):
    """The mean of the body over a process, given that a 0/1 term is 1."""

    process: Process
    body: Term
    given: Term


class Solve(Term):
    """The x, in `rows`, with sum over `columns` of matrix * x = right."""

    rows: tuple[Var, ...]
    columns: tuple[Var, ...]
    matrix: Term
    right: Term

    def _free(self) -> frozenset[Var]:
        return (self.matrix.free - set(self.columns)) | self.right.free | set(self.rows)


class Optimal(Term):
    """The optimal value at STATE."""

    discount: Term
    kernel: Term
    reward: Term

    def _free(self) -> frozenset[Var]:
        return (super()._free() - {ACTION, NEXT}) | {STATE}


class OfMatrix(Term):
    """The "det" of a matrix; or "definite", which is 1 if it is positive definite and otherwise has no value."""

    function: str
    rows: tuple[Var, ...]
    columns: tuple[Var, ...]
    matrix: Term

    def _free(self) -> frozenset[Var]:
        return self.matrix.free - {*self.rows, *self.columns}


class Varying(Term):
    """A value that moves at this rate. It occurs only under a Gradient of its level."""

    value: Term
    rate: Term
    level: int


class Gradient(Term):
    """The rate of the body. The level is 1, and one more for each Gradient around it."""

    body: Term
    level: int


class ByEntry(Term):
    """The body with `counter` set to the number of an element. It turns partial derivatives into a vector."""

    counter: Var
    element: Term
    body: Term

    def _free(self) -> frozenset[Var]:
        return (self.body.free - {self.counter}) | self.element.free


class Limit(Term):
    """The limit of the body as a real variable rises to 1."""

    var: Var
    body: Term

    def _free(self) -> frozenset[Var]:
        return self.body.free - {self.var}


class Recursion(Term):
    """The body at `args`, where `Recall(name, ...)` inside it is the body again at other integers."""

    name: Var
    indices: tuple[Var, ...]
    body: Term
    args: tuple[Term, ...]

    def _free(self) -> frozenset[Var]:
        return (self.body.free - {self.name, *self.indices}).union(*(arg.free for arg in self.args))


class FixedPoint(Term):
    """The function of `axes` that equals the body, in which `Recall(name, ...)` is that function."""

    name: Var
    axes: tuple[Var, ...]
    body: Term

    def _free(self) -> frozenset[Var]:
        return self.body.free - {self.name} | set(self.axes)


class Recall(Term):
    name: Var
    args: tuple[Term, ...]
    axes: tuple[Var, ...]  # the finite variables that the recursion's body is written in


def walk(*roots: Term, below: Callable[[Term], Sequence[Term]] = attrgetter("children")) -> list[Term]:
    """Return each distinct subterm once, in a fixed order."""
    seen: dict[Term, None] = {}
    stack = list(reversed(roots))
    while stack:
        term = stack.pop()
        if term not in seen:
            seen[term] = None
            stack.extend(reversed(below(term)))
    return list(seen)
