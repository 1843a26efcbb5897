"""The solution of x = F(x). Newton's method proposes it, and it counts only once it is confirmed.

An exact proposal must solve the equation exactly. Otherwise F must map a tiny ball around the proposal into itself,
which by Brouwer's theorem then holds a solution.
"""

from collections.abc import Callable

from flint import arb, ctx

from symcheck.kernel import linear
from symcheck.kernel.errors import Inadmissible, Unsupported
from symcheck.kernel.numbers import ZERO, Dual, Number, batch_among, is_zero, rate_of, value_of
from symcheck.kernel.tables import Axis, Table, size_of, spread

MOST_STEPS = 24


def _newton_step(apply: Callable[[list[Number]], list[Number]], point: list[Number]) -> list[Number]:
    places = range(len(point))
    columns = [apply([Dual(x, ZERO + (i == j)) for j, x in enumerate(point)]) for i in places]
    slopes = [[rate_of(column[row]) for column in columns] for row in places]
    residues = [value_of(y) - x for x, y in zip(point, columns[0], strict=True)]
    (change,) = linear.solve(linear.complement(slopes), [residues])
    return [x.mid() if isinstance(x, arb) else x for x in map(sum, zip(point, change, strict=True))]


def fixed_point(axes: tuple[Axis, ...], function: Callable[[Table], Table]) -> Table:
    def apply(point: list[Number]) -> list[Number]:
        image = function(Table(axes, point))
        if batch_among(map(value_of, image.data)):
            raise Unsupported("a batch has no fixed point")
        if not set(image.axes) <= set(axes):
            raise Unsupported("a fixed point depends on a further state or action")
        return spread(image, axes)

    point, radius = [ZERO] * size_of(axes), arb(2) ** (-5 * ctx.prec // 6)
    for _ in range(MOST_STEPS):
        image = apply(point)
        if any(isinstance(y, Dual) for y in image):
            raise Unsupported("it takes the gradient of a fixed point")
        residues = [y - x for x, y in zip(point, image, strict=True)]
        if all(map(is_zero, residues)):
            return Table(axes, point)
        if all(abs(arb(residue)) < radius for residue in residues):
            balls = [arb(x) + arb(0, radius) for x in point]
            if all(ball.contains(y) for ball, y in zip(balls, apply(balls), strict=True)):
                return Table(axes, balls)
        point = _newton_step(apply, point)
    raise Inadmissible("no solution of the fixed-point equation was found")
