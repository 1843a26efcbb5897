"""Linear systems, geometric series of matrices, and policy iteration, in every number domain."""

from functools import cache, reduce
from itertools import product
from operator import add, mul

from flint import fmpq, fmpq_mat

from symcheck.kernel.budget import spend
from symcheck.kernel.errors import Divergent, Inadmissible, NotRational, OverLimit, Undamped
from symcheck.kernel.numbers import (
    ONE,
    ZERO,
    Dual,
    Number,
    abs_of,
    batch_among,
    is_symbolic,
    is_zero,
    level_of,
    rate_of,
    reciprocal,
    sign,
    value_of,
)
from symcheck.kernel.rational import RationalFunction

Matrix = list[list[Number]]
MAX_COFACTOR_SIZE = 9


def dot(left: list[Number], right: list[Number]) -> Number:
    return reduce(add, map(mul, left, right))


def _adjugate(matrix: Matrix) -> tuple[Matrix, Number]:
    """Expand by cofactors, which needs no division. Return the adjugate and the determinant."""
    everything = tuple(range(len(matrix)))
    if len(matrix) > MAX_COFACTOR_SIZE:
        raise OverLimit("a matrix is too large to invert")

    def without(indices: tuple[int, ...], place: int) -> tuple[int, ...]:
        return indices[:place] + indices[place + 1 :]

    @cache
    def minor(rows: tuple[int, ...], columns: tuple[int, ...]) -> Number:
        if not rows:
            return ONE
        entries = [-matrix[rows[0]][j] if place % 2 else matrix[rows[0]][j] for place, j in enumerate(columns)]
        return dot(entries, [minor(rows[1:], without(columns, place)) for place in range(len(columns))])

    cofactors = [[minor(without(everything, j), without(everything, i)) for j in everything] for i in everything]
    adjugate = [[-x if (i + j) % 2 else x for j, x in enumerate(row)] for i, row in enumerate(cofactors)]
    return adjugate, minor(everything, everything)


def solve(matrix: Matrix, rights: list[list[Number]]) -> list[list[Number]]:
    """Return the solution of matrix * x = right for each right side."""
    entries = [x for row in (*matrix, *rights) for x in row]
    size = len(matrix)
    spend(50 + size * len(entries))
    if all(isinstance(x, fmpq) for x in entries):
        try:
            return list(fmpq_mat(matrix).solve(fmpq_mat(rights).transpose()).transpose().tolist())
        except ZeroDivisionError:
            raise Inadmissible("it inverts a singular matrix") from None
    if level := max(map(level_of, entries)):
        base, change = ([[part(x, level) for x in row] for row in matrix] for part in (value_of, rate_of))
        values = solve(base, [[value_of(x, level) for x in right] for right in rights])
        residues = [
            [rate_of(x, level) - dot(row, value) for x, row in zip(right, change, strict=True)]
            for right, value in zip(rights, values, strict=True)
        ]
        pairs = zip(values, solve(base, residues), strict=True)
        return [[Dual(x, rate, level) for x, rate in zip(*pair, strict=True)] for pair in pairs]
    if batch := batch_among(entries):
        return list(batch.apply("solve", matrix, rights))
    adjugate, bottom = _adjugate(matrix)
    scale = reciprocal(bottom)
    solutions = [[dot(row, right) * scale for row in adjugate] for right in rights]
    return [[x.reduced() if isinstance(x, RationalFunction) else x for x in row] for row in solutions]


def complement(matrix: Matrix) -> Matrix:
    return [[(ONE if i == j else ZERO) - x for j, x in enumerate(row)] for i, row in enumerate(matrix)]


def _inside_unit_interval(ratio: Number, unit_unknowns: set[int]) -> bool:
    """Whether |ratio| < 1 for all parameters. A multilinear factor takes its extremes at the corners of the cube."""
    if not isinstance(ratio, RationalFunction):
        return isinstance(ratio, fmpq) and abs(ratio) < 1
    ratio = ratio.reduced()
    if ratio.bottom:
        return False
    bound, factors = ratio.top.factor()
    for factor, power in factors:
        used = [i for i, degree in enumerate(factor.degrees()) if degree]
        if max(factor.degrees()) > 1 or not unit_unknowns.issuperset(used):
            return False
        corners = (factor.subs(dict(zip(used, corner, strict=True))) for corner in product((0, 1), repeat=len(used)))
        bound *= max(abs(c) for corner in corners for c in [ZERO, *corner.coeffs()]) ** int(power)
    return bool(abs(bound) <= 1 if factors else abs(bound) < 1)


def check_convergence(matrix: Matrix, unit_unknowns: set[int]) -> None:
    """Make sure that the powers of a matrix can be summed: a formal closed form would pass divergent series."""
    values = [[value_of(x) for x in row] for row in matrix]
    if batch_among(x for row in values for x in row):
        return
    if any(is_symbolic(x) for row in values for x in row):
        masses = [reduce(add, row) for row in values]
        if not all(is_zero(mass - masses[0]) for mass in masses) or not _inside_unit_interval(masses[0], unit_unknowns):
            raise NotRational("a series is not known to converge for all parameters")
        return
    sizes = [[abs_of(x) for x in row] for row in values]
    if all(sign(reduce(add, row) - 1) < 0 for row in sizes):
        return
    if all(not sign(reduce(add, row) - 1) for row in (*sizes, *values)):
        raise Undamped("an infinite sum diverges")
    try:
        converges = all(sign(x) > 0 for x in solve(complement(sizes), [[ONE] * len(sizes)])[0])
    except Inadmissible:
        converges = False
    if not converges:
        raise Divergent("an infinite sum diverges")


def definiteness(matrix: Matrix) -> int:
    """Return 1 if a symmetric matrix is positive definite, 0 if it is only semidefinite, and otherwise -1."""
    if not matrix:
        return 1
    (pivot, *first), *rest = matrix
    if sign(pivot) < 0 or (not sign(pivot) and any(map(sign, first))):
        return -1
    scale = reciprocal(pivot) if sign(pivot) else ZERO
    remainder = [[x - row[0] * y * scale for x, y in zip(row[1:], first, strict=True)] for row in rest]
    return min(sign(pivot), definiteness(remainder))


def determinant(matrix: Matrix) -> Number:
    return _adjugate(matrix)[1]


def require_definite(matrix: Matrix) -> Number:
    if (kind := definiteness(matrix)) < 1:
        raise (Divergent if kind else Inadmissible)("an extreme over all real numbers is not attained")
    return ONE


def best_index(values: list[Number]) -> Number:
    """Return the place of the largest value; of equals, the first."""
    if batch := batch_among(map(value_of, values)):
        return batch.apply("best_index", list(map(value_of, values)))
    return reduce(lambda best, i: i if sign(values[i] - values[best]) > 0 else best, range(len(values)))


def optimal_values(moves: list[Matrix], rewards: Matrix) -> list[Number]:
    """Run policy iteration. `moves[s][a]` is the discounted distribution of the next state."""
    if batch := batch_among(x for rows in (*moves, rewards) for row in rows for x in row):
        return list(batch.apply("optimal_values", moves, rewards))
    policy = [best_index(row) for row in rewards]
    while True:
        chosen = [moves[s][a] for s, a in enumerate(policy)]
        values = solve(complement(chosen), [[rewards[s][a] for s, a in enumerate(policy)]])[0]
        gains = [
            [r + dot(row, values) for r, row in zip(*pair, strict=True)] for pair in zip(rewards, moves, strict=True)
        ]
        spend(10 * len(moves) ** 2 * len(rewards[0]))
        better = [best_index(row) for row in gains]
        if all(not sign(row[new] - row[old]) for row, new, old in zip(gains, better, policy, strict=True)):
            return values
        policy = better
