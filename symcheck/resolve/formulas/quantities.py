"""Scalars, vectors and matrices. All are terms: a vector is one with an index left free."""

from dataclasses import dataclass, replace

from symcheck.core import build
from symcheck.core.build import ONE, ZERO, at, equal, mul, total
from symcheck.core.terms import (
    ACTION,
    NEXT,
    STATE,
    UNDEFINED,
    Cases,
    Expect,
    Fn,
    Mul,
    Num,
    OfMatrix,
    Over,
    Pow,
    Process,
    Recall,
    Recursion,
    Slot,
    Solve,
    Sort,
    Term,
    Test,
    Var,
    is_finite,
)
from symcheck.syntax.tree import Unreadable

NEXT_ACTION = Var("·a'", "action")
_ROWS, _COLUMNS = {"state": STATE, "action": ACTION}, {"state": NEXT, "action": NEXT_ACTION}
TWO, HALF = build.number(2), build.divide(ONE, build.number(2))
KINDS = {"state": "a state", "action": "an action", "outcome": "a reward"}


def row(sort: Sort) -> Var:
    return _ROWS.get(sort) or Var(f"·row {sort}", sort)


def column(sort: Sort) -> Var:
    return _COLUMNS.get(sort) or Var(f"·column {sort}", sort)


def _inner(axes: tuple[Var, ...]) -> tuple[Var, ...]:
    return tuple(Var(f"·inner {axis.sort}", axis.sort) for axis in axes)


def axes_of(shape: tuple[Sort, ...]) -> tuple[tuple[Var, ...], tuple[Var, ...]]:
    """Return the rows and the columns of a number, a vector or a matrix."""
    return tuple(map(row, shape[:1])), tuple(map(column, shape[1:]))


@dataclass(frozen=True)
class Quantity:
    term: Term
    rows: tuple[Var, ...] = ()
    columns: tuple[Var, ...] = ()
    distribution: bool = False  # may stand as a row vector without a transpose

    @property
    def axes(self) -> tuple[Var, ...]:
        return self.rows + self.columns

    @property
    def square(self) -> bool:
        return bool(self.rows) and self.columns == tuple(column(axis.sort) for axis in self.rows)

    @property
    def kind(self) -> str:
        if is_finite(self.term.result):
            return KINDS.get(self.term.result, "an element of a set")
        return "a matrix" if self.rows and self.columns else "a vector" if self.axes else "a number"

    def holding(self, term: Term) -> "Quantity":
        return replace(self, term=term)


def numeric(quantity: Quantity) -> Quantity:
    if is_finite(quantity.term.result):
        raise Unreadable(f"{quantity.kind} stands where a number should")
    return quantity


def entries(quantity: Quantity) -> Term:
    return numeric(quantity).term


def number(quantity: Quantity) -> Term:
    if quantity.axes:
        raise Unreadable(f"{quantity.kind} stands where a number should")
    return entries(quantity)


def identity(rows: tuple[Var, ...]) -> Term:
    return mul(*(equal(axis, column(axis.sort)) for axis in rows))


def transposed(quantity: Quantity) -> Quantity:
    rows, columns = tuple(row(x.sort) for x in quantity.columns), tuple(column(x.sort) for x in quantity.rows)
    swap: dict[Var, Term] = dict(zip(quantity.axes, columns + rows, strict=True))
    return replace(quantity, term=at(quantity.term, swap), rows=rows, columns=columns)


def aligned(left: Quantity, right: Quantity) -> tuple[Quantity, Quantity]:
    """Give two operands one shape. A number stands for each entry of a vector, or for a multiple of the identity."""
    if not left.axes and right.axes:
        right, left = aligned(right, left)
    elif left.axes and not right.axes:
        right = replace(left, term=mul(right.term, identity(left.rows)) if left.square else right.term)
    elif left.distribution and not left.columns and not right.rows:
        left = transposed(left)
    elif right.distribution and not right.columns and not left.rows:
        right = transposed(right)
    elif {left.axes, right.axes} == {(STATE,), (STATE, ACTION)}:
        left, right = (replace(x, rows=(STATE, ACTION), columns=()) for x in (left, right))
    if left.axes != right.axes:
        raise Unreadable(f"{left.kind} and {right.kind} of another shape are set side by side")
    return left, right


def plus(left: Quantity, right: Quantity) -> Quantity:
    left, right = aligned(numeric(left), numeric(right))
    return replace(left, term=build.add(left.term, right.term), distribution=left.distribution and right.distribution)


def times(left: Quantity, right: Quantity) -> Quantity:
    if not numeric(left).axes or not numeric(right).axes:
        return (left if left.axes else right).holding(mul(left.term, entries(right)))
    if not left.columns and not right.rows:
        return Quantity(mul(left.term, right.term), left.rows, right.columns)
    if not left.columns and left.distribution:
        left = transposed(left)
    if tuple(row(axis.sort) for axis in left.columns) != right.rows:
        raise Unreadable(f"{left.kind} is multiplied by {right.kind} that does not fit it")
    inner = _inner(right.rows)
    ours, theirs = (
        at(x.term, dict(zip(axes, inner, strict=True))) for x, axes in ((left, left.columns), (right, right.rows))
    )
    return Quantity(total(inner, ours, theirs), left.rows, right.columns, right.distribution and not right.columns)


def entrywise(left: Quantity, right: Quantity) -> Quantity:
    if left.axes and right.axes and left.axes != right.axes:
        raise Unreadable("an entrywise product needs two vectors or matrices of one shape")
    return replace(left if left.axes else right, term=mul(entries(left), entries(right)), distribution=False)


def inner_product(left: Quantity, right: Quantity) -> Quantity:
    left, right = (transposed(x) if not x.rows else x for x in (left, right))
    if not left.rows or left.axes != right.axes or left.columns:
        raise Unreadable("an inner product needs two vectors of one shape")
    return times(transposed(left), right)


def _matrix_power(matrix: Quantity, exponent: Term) -> Term:
    if isinstance(exponent, Num) and -1 <= exponent.value <= 3 and exponent.result == "int":
        if exponent.value < 0:
            inner = _inner(matrix.rows)
            unit = mul(*map(equal, matrix.rows, inner))
            return at(
                Solve(matrix.rows, matrix.columns, matrix.term, unit), dict(zip(inner, matrix.columns, strict=True))
            )
        power = matrix.holding(identity(matrix.rows))
        for _ in range(int(exponent.value)):
            power = times(power, matrix)
        return power.term
    if isinstance(exponent, Num) and exponent.value < 0:
        return _matrix_power(matrix.holding(_matrix_power(matrix, build.MINUS_ONE)), build.negate(exponent))
    if exponent.result != "int":
        raise Unreadable("only whole powers of a matrix are in scope")
    return _walks(matrix, exponent) if STATE in matrix.rows else _repeated(matrix, exponent)


def _repeated(matrix: Quantity, times_over: Term) -> Term:
    name, count = Var("·power", "function"), Var("·factors", "int")
    more = times(matrix, matrix.holding(Recall(name, (build.shift(count, -1),), matrix.axes))).term
    first = Cases(equal(count, ZERO), identity(matrix.rows), UNDEFINED)
    return Recursion(name, (count,), Cases(Test(">", count, ZERO), more, first), (times_over,))


def _walks(matrix: Quantity, moves: Term) -> Term:
    """An entry of a matrix's n-th power is the weight of all walks of n moves."""
    factors = matrix.term.factors if isinstance(matrix.term, Mul) else (matrix.term,)
    acting = [factor for factor in factors if NEXT_ACTION in factor.free]
    if any({STATE, ACTION} & factor.free for factor in acting):
        raise Unreadable("only powers of a matrix over states, or of a policy's matrix over pairs, are in scope")
    kernel = mul(*(factor for factor in factors if factor not in acting))
    ends = {axis: Var(f"·end{axis.name}", axis.sort) for axis in matrix.axes}
    law = Process(
        "·walk",
        0,
        "markov",
        equal(STATE, ends[STATE]),
        at(mul(*acting), {NEXT: STATE, NEXT_ACTION: ACTION}),
        kernel,
        ONE,
    )
    arrives = mul(*(equal(Slot(law.track, axis.sort, moves), ends[axis]) for axis in matrix.columns))
    leaves = mul(*(equal(Slot(law.track, axis.sort, ZERO), ends[axis]) for axis in matrix.rows if acting))
    return at(Expect(law, arrives, leaves), {end: axis for axis, end in ends.items()})


def of_square(function: str, matrix: Quantity) -> Quantity:
    """Return the "det" or the "trace" of a matrix, or 1 if it is "definite"."""
    if matrix.axes and not matrix.square:
        raise Unreadable(f"{matrix.kind} stands where a square matrix should")
    if function == "trace":
        return Quantity(total(matrix.axes, identity(matrix.rows), entries(matrix)))
    return Quantity(OfMatrix(function, matrix.rows, matrix.columns, entries(matrix)))


def power(base: Quantity, exponent: Term) -> Quantity:
    if base.rows and base.columns and not base.square:
        raise Unreadable("a matrix that is not square is raised to a power")
    return base.holding(_matrix_power(base, exponent) if base.square else Pow(entries(base), exponent))


def entry(quantity: Quantity, indices: list[Term]) -> Quantity:
    """Put states or actions in the place of a quantity's first indices."""
    axes = quantity.axes[: len(indices)]
    if [axis.sort for axis in axes] != [index.result for index in indices]:
        raise Unreadable(f"{quantity.kind} gets other arguments than it has entries for")
    rest = quantity.axes[len(indices) :]
    values: dict[Var, Term] = dict(zip(axes, indices, strict=True))
    rows = tuple(row(axis.sort) for axis in rest)
    if len(set(rows)) < len(rows):
        raise Unreadable("too few arguments are given")
    return replace(quantity, term=at(quantity.term, values | dict(zip(rest, rows, strict=True))), rows=rows, columns=())


def over(operator: str, variables: tuple[Var, ...], body: Term) -> Term:
    for var in reversed(variables):
        body = Over(operator, var, body)
    return body


def norm(quantity: Quantity, order: Term | None) -> Term:
    """Return the norm of this order, or the induced norm of a matrix. None is infinity."""
    size: Term = Fn("abs", (entries(quantity),))
    if quantity.rows and quantity.columns:
        if order not in (None, ONE):
            raise Unreadable("only the 1-norm and the ∞-norm of a matrix are in scope")
        outer, inner = (quantity.rows, quantity.columns) if order is None else (quantity.columns, quantity.rows)
        return over("max", outer, total(inner, size))
    if order is None or not quantity.axes:
        return over("max", quantity.axes, size)
    if order is ONE:
        return total(quantity.axes, size)
    return Pow(total(quantity.axes, Pow(quantity.term if order is TWO else size, order)), build.divide(ONE, order))
