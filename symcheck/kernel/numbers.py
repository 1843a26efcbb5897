"""The number domains, and the functions that work in all of them.

A number is an exact rational (`fmpq`), a ball (`arb`), a `RationalFunction`, a `Batch`, or a `Dual` over one of these.
Sums and products use Python's operators. `bool(x)` is false only when x is certainly zero.
"""

from collections.abc import Iterable
from typing import Any

from flint import arb, ctx, fmpq, fmpz

from symcheck.kernel.budget import MAX_NUMBER_BITS
from symcheck.kernel.errors import Inadmissible, NotRational, OverLimit, Unsupported
from symcheck.kernel.rational import RationalFunction

Number = Any
ZERO, ONE = fmpq(0), fmpq(1)
MAX_EXPONENTIAL_ARGUMENT = 10_000


class Dual:
    """A value with its derivative along one direction. Both parts may be duals of a lower level."""

    __slots__ = ("level", "rate", "value")

    def __init__(self, value: Number, rate: Number, level: int = 1) -> None:
        self.value, self.rate, self.level = value, rate, level

    def __add__(self, other: Number) -> "Dual":
        if not isinstance(other, Dual) or other.level < self.level:
            return Dual(self.value + other, self.rate, self.level)
        if other.level > self.level:
            return other + self
        return Dual(self.value + other.value, self.rate + other.rate, self.level)

    def __mul__(self, other: Number) -> "Dual":
        if not isinstance(other, Dual) or other.level < self.level:
            return Dual(self.value * other, self.rate * other, self.level)
        if other.level > self.level:
            return other * self
        return Dual(self.value * other.value, self.rate * other.value + self.value * other.rate, self.level)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Dual":
        return Dual(-self.value, -self.rate, self.level)

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __bool__(self) -> bool:
        return not (is_zero(self.value) and is_zero(self.rate))


class Irrational:
    """Stands for the logarithm of a rational function. Only its derivative can be used."""

    def _same(self, other: Number = None) -> Any:
        return NotImplemented if isinstance(other, Dual) else self

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __neg__ = _same


class Batch:
    """One float for each of many models. A search supplies these, and no verdict rests on them."""

    __slots__ = ()

    def apply(self, function: str, *args: Any) -> Any:
        """Apply a function of this module or of `linear`, by its name."""
        raise NotImplementedError


def batch_among(numbers: Iterable[Number]) -> Batch | None:
    return next((x for x in numbers if isinstance(x, Batch)), None)


def is_zero(x: Number) -> bool:
    return bool(x.is_zero() if isinstance(x, arb) else not x)


def is_one(x: Number) -> bool:
    if isinstance(x, RationalFunction):
        return not x.bottom and x.top.is_one()
    return isinstance(x, fmpq) and x == ONE


def level_of(x: Number) -> int:
    return x.level if isinstance(x, Dual) else 0


def value_of(x: Number, level: int = 1) -> Number:
    """Return a number without its derivatives from a level up."""
    while isinstance(x, Dual) and x.level >= level:
        x = x.value
    return x


def rate_of(x: Number, level: int = 1) -> Number:
    """`level` is the highest that the number may have."""
    return x.rate if isinstance(x, Dual) and x.level == level else ZERO


def is_symbolic(x: Number) -> bool:
    return isinstance(value_of(x), RationalFunction | Irrational)


def sign(x: Number) -> int:
    """Return -1, 0 or 1. A ball counts as zero only if it holds zero and is very narrow."""
    x = value_of(x)
    if is_symbolic(x):
        raise NotRational("it depends on the sign of a parameter")
    if isinstance(x, Batch):
        raise Unsupported("a batch has no one sign")
    if x > 0:
        return 1
    if x < 0:
        return -1
    if isinstance(x, arb) and not x.rad() < arb(2) ** (-2 * ctx.prec // 3):
        raise Inadmissible("its value can't be computed precisely enough")
    return 0


def has_sign(x: Number, signs: tuple[int, ...]) -> Number:
    """Return 1 or 0."""
    x = value_of(x)
    return x.apply("has_sign", x, signs) if isinstance(x, Batch) else ONE if sign(x) in signs else ZERO


def check_size(x: Number, times: int = 1) -> int:
    bits = int(x.height_bits()) * times if isinstance(x, fmpq) else 0
    if bits > MAX_NUMBER_BITS:
        raise OverLimit(f"a number has more than {MAX_NUMBER_BITS:,} bits")
    return bits


def reciprocal(x: Number) -> Number:
    if isinstance(x, Dual):
        inverse = reciprocal(x.value)
        return Dual(inverse, -x.rate * inverse * inverse, x.level)
    if isinstance(x, RationalFunction):
        return x.reciprocal()
    if isinstance(x, Batch):
        return x.apply("reciprocal", x)
    if not sign(x):
        raise Inadmissible("it divides by zero")
    return 1 / x


def integer_power(x: Number, n: int) -> Number:
    if n < 0:
        return integer_power(reciprocal(x), -n)
    check_size(value_of(x) if isinstance(value_of(x), fmpq) else ONE, n)
    if isinstance(x, fmpq):
        return x**n
    if n < 2:
        return x if n else ONE
    half = integer_power(x, n // 2)
    return half * half * x if n % 2 else half * half


def log(x: Number) -> Number:
    if isinstance(x, Dual):
        return Dual(log(x.value), x.rate * reciprocal(x.value), x.level)
    if is_symbolic(x):
        return Irrational()
    if isinstance(x, Batch):
        return x.apply("log", x)
    if sign(x) <= 0:
        raise Inadmissible("it takes the logarithm of a number that is not positive")
    return ZERO if x == 1 else arb(x).log()


def exp(x: Number) -> Number:
    if isinstance(x, Dual):
        value = exp(x.value)
        return Dual(value, value * x.rate, x.level)
    if isinstance(x, Batch):
        return x.apply("exp", x)
    if sign(abs_of(x) - MAX_EXPONENTIAL_ARGUMENT) > 0:
        raise Inadmissible("an exponential is too large")
    return ONE if is_zero(x) else arb(x).exp()


def power(x: Number, y: Number) -> Number:
    if isinstance(y, fmpq) and y.q == 1:
        return integer_power(x, int(y.p))
    if batch_among((value_of(x), value_of(y))):
        return exp(y * log(x))
    if not isinstance(x, Dual) and not sign(x) and sign(y) > 0:
        return ZERO
    if isinstance(x, fmpq) and isinstance(y, fmpq) and x > 0 and y.q < 100:
        root = fmpq(*(fmpz(part).root(int(y.q)) for part in (x.p, x.q)))
        if root ** int(y.q) == x:
            return integer_power(root, int(y.p))
    return exp(y * log(x))


def xlogy(x: Number, y: Number) -> Number:
    return ZERO if is_zero(x) else x * log(y)


def abs_of(x: Number) -> Number:
    return maximum(x, -x)


def maximum(x: Number, y: Number) -> Number:
    difference = x - y
    if isinstance(difference, fmpq):
        return x if difference >= 0 else y
    if isinstance(difference, arb):
        return arb(x).max(arb(y))
    if isinstance(difference, Batch):
        return difference.apply("maximum", x, y)
    if isinstance(value_of(difference), Batch):
        return y + has_sign(difference, (0, 1)) * difference
    order = sign(difference)
    if not order and isinstance(difference, Dual) and sign(difference.rate):
        raise Inadmissible("it differentiates at a kink")
    return x if order >= 0 else y


def minimum(x: Number, y: Number) -> Number:
    return -maximum(-x, -y)
