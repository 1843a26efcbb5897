"""Derivatives, linear systems and series on `Fraction`. Nothing here comes from the kernel."""

from dataclasses import dataclass
from fractions import Fraction
from itertools import count

MAX_SERIES_TERMS = 70
CONFIRMING_TERMS = 4


class Undefined(Exception):
    """The formula has no value on this model."""


class Undecided(Exception):
    """The oracle is too naive, or too slow, for this formula."""


@dataclass(frozen=True)
class Jet:
    """value + slope·ε, where ε² = 0."""

    value: Fraction
    slope: Fraction

    def __add__(self, other):
        return Jet(self.value + value(other), self.slope + slope(other))

    def __mul__(self, other):
        return Jet(self.value * value(other), self.slope * value(other) + self.value * slope(other))

    def __neg__(self):
        return self * -1

    def __sub__(self, other):
        return self + -other

    def __rsub__(self, other):
        return -self + other

    __radd__, __rmul__ = __add__, __mul__


def value(x):
    return x.value if isinstance(x, Jet) else x


def slope(x):
    return x.slope if isinstance(x, Jet) else 0


def power(x, n):
    if value(x) == 0 and n < 0:
        raise Undefined("division by zero")
    if abs(n) > 10_000:
        raise Undecided("a huge power")
    if isinstance(x, Jet):
        return Jet(power(x.value, n), n * power(x.value, n - 1) * x.slope if n else 0)
    return Fraction(x) ** n


def divide(x, y):
    return x * power(y, -1)


def extreme(name, numbers):
    numbers = list(numbers)
    if not numbers:
        raise Undefined("an empty range")
    best = {"max": max, "min": min}[name](numbers, key=value)
    if any(value(x) == value(best) and slope(x) != slope(best) for x in numbers):
        raise Undefined("a kink")
    return best


def absolute(x):
    return extreme("max", (x, -x))


def solve(matrix, right):
    """Gauss-Jordan elimination."""
    rows = [[*row, x] for row, x in zip(matrix, right, strict=True)]
    for column in range(len(rows)):
        place = next((i for i in range(column, len(rows)) if value(rows[i][column])), None)
        if place is None:
            raise Undefined("a singular matrix")
        rows[column], rows[place] = rows[place], rows[column]
        inverse = power(rows[column][column], -1)
        pivot = [x * inverse for x in rows[column]]
        rows = [
            pivot if i == column else [x - row[column] * y for x, y in zip(row, pivot, strict=True)]
            for i, row in enumerate(rows)
        ]
    return [row[-1] for row in rows]


def determinant(rows):
    """Expand along the first row."""
    minors = ([row[:j] + row[j + 1 :] for row in rows[1:]] for j in range(len(rows)))
    return sum((-1) ** j * rows[0][j] * determinant(minor) for j, minor in enumerate(minors)) if rows else 1


class Recurrence:
    """The shortest linear recurrence of the terms so far, by Berlekamp and Massey's algorithm."""

    def __init__(self):
        self.terms, self.order = [], 0
        self.weights, self._older, self._older_error, self._age = [1], [1], 1, 1

    def _convolved(self, n):
        return sum(weight * self.terms[n - i] for i, weight in enumerate(self.weights[: n + 1]))

    def take(self, term):
        self.terms.append(term)
        if error := self._convolved(len(self.terms) - 1):
            weights = self.weights + [0] * (len(self._older) + self._age - len(self.weights))
            for i, weight in enumerate(self._older):
                weights[i + self._age] -= Fraction(error) / self._older_error * weight
            if 2 * self.order < len(self.terms):
                self._older, self._older_error, self._age = self.weights, error, 0
                self.order = len(self.terms) - self.order
            self.weights = weights
        self._age += 1

    @property
    def confirmed(self):
        return len(self.terms) >= 2 * self.order + CONFIRMING_TERMS

    def total(self):
        """Return the generating function at 1, if the Schur-Cohn test shows that the terms die out."""
        weights = self.weights
        while len(weights) > 1:
            ratio = Fraction(weights[-1]) / weights[0]
            if abs(ratio) >= 1:
                raise Undefined("a divergent series")
            weights = [x - ratio * y for x, y in zip(weights[:-1], reversed(weights), strict=False)]
        return Fraction(sum(map(self._convolved, range(self.order)))) / sum(self.weights)


def series(term, first, irregular):
    """Sum term(first), term(first + 1), ... exactly. The first `irregular` terms need follow no pattern."""
    head = [term(first + i) for i in range(irregular)]
    values, slopes = Recurrence(), Recurrence()
    for index in count(first + irregular):
        if len(values.terms) > MAX_SERIES_TERMS:
            raise Undecided("a series without a short recurrence")
        x = term(index)
        values.take(value(x))
        slopes.take(slope(x))
        if values.confirmed and slopes.confirmed:
            return sum(head) + (Jet(values.total(), slopes.total()) if any(slopes.terms) else values.total())
