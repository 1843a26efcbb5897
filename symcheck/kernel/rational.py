"""Rational functions: a FLINT polynomial over a product of known denominators, so that no gcd is ever taken."""

from functools import cache
from typing import Any

from flint import arb, fmpq, fmpq_mpoly_ctx
from flint.utils.flint_exceptions import DomainError

from symcheck.kernel.budget import MAX_POLYNOMIAL_BYTES, remaining, spend
from symcheck.kernel.errors import Inadmissible, NotRational, OverLimit

Polynomial = Any
Denominator = dict[int, int]  # the power of each of the field's factors
TERM_PRODUCTS_PER_UNIT = 20
BYTES_PER_UNIT = 250  # of the work that is left, which one product may take
FACTORABLE_TERMS = 40
CANCELLABLE_TERMS = 2_000


class OutOfUnknowns(Exception):
    """The field was made too small; the caller starts again with a larger one."""


@cache
def _ring(unknowns: int) -> tuple[Any, tuple[Polynomial, ...]]:
    context = fmpq_mpoly_ctx.get(("x", unknowns), "lex")
    return context, tuple(context.gens())


class Field:
    def __init__(self, unknowns: int) -> None:
        self.context, self.unknowns = _ring(unknowns)
        self.unused = list(reversed(self.unknowns))
        self.factors: list[Polynomial] = []
        self.bytes_made = 0

    def fresh(self) -> "RationalFunction":
        if not self.unused:
            raise OutOfUnknowns
        return RationalFunction(self, self.unused.pop(), {})

    def product(self, left: Polynomial, right: Polynomial) -> Polynomial:
        """Multiply, within the budget. A term takes a byte for each unknown, and some more for its coefficient."""
        most_terms, term_bytes = len(left) * len(right), self.context.nvars() + 16
        spend(3 + most_terms / TERM_PRODUCTS_PER_UNIT)
        if most_terms * term_bytes > min(MAX_POLYNOMIAL_BYTES - self.bytes_made, BYTES_PER_UNIT * remaining()):
            raise OverLimit("the polynomials outgrew their limit")
        result = left * right
        self.bytes_made += len(result) * term_bytes
        return result

    def split(self, polynomial: Polynomial) -> tuple[fmpq, Denominator]:
        """Write a polynomial as a constant times known factors, learning those that are new."""
        powers: Denominator = {}
        for index, factor in enumerate(self.factors):
            while (quotient := _exact_quotient(polynomial, factor)) is not None:
                polynomial, powers[index] = quotient, powers.get(index, 0) + 1
        small = len(polynomial) <= FACTORABLE_TERMS and polynomial.total_degree() <= FACTORABLE_TERMS
        constant, factors = polynomial.factor() if small else (fmpq(1), [(polynomial, 1)])
        for factor, power in factors:
            powers[len(self.factors)] = int(power)
            self.factors.append(factor)
        return constant, powers


def _exact_quotient(top: Polynomial, bottom: Polynomial) -> Polynomial | None:
    if len(top) < len(bottom):
        return None
    spend(5 + len(top) / TERM_PRODUCTS_PER_UNIT)
    try:
        return top / bottom
    except DomainError:
        return None


def _mixed_with(other: Any) -> Any:
    if isinstance(other, arb):
        raise NotRational("it has an irrational constant")
    return NotImplemented


class RationalFunction:
    __slots__ = ("bottom", "field", "top")

    def __init__(self, field: Field, top: Polynomial, bottom: Denominator) -> None:
        self.field, self.top, self.bottom = field, top, bottom

    def _scaled_to(self, bottom: Denominator) -> Polynomial:
        top = self.top
        for index, power in bottom.items():
            for _ in range(power - self.bottom.get(index, 0)):
                top = self.field.product(top, self.field.factors[index])
        return top

    def _cancelled(self, bottom: Denominator) -> tuple[Polynomial, Denominator]:
        top, rest = self.top, {}
        for index, power in bottom.items():
            while power and (quotient := _exact_quotient(top, self.field.factors[index])) is not None:
                top, power = quotient, power - 1
            if power:
                rest[index] = power
        return top, rest

    def reduced(self) -> "RationalFunction":
        return RationalFunction(self.field, *self._cancelled(self.bottom))

    def denominator(self) -> Polynomial:
        return RationalFunction(self.field, self.field.context.constant(1), {})._scaled_to(self.bottom)

    def __add__(self, other: Any) -> Any:
        if isinstance(other, fmpq | int):
            other = RationalFunction(self.field, self.field.context.constant(other), {})
        elif not isinstance(other, RationalFunction):
            return _mixed_with(other)
        if not other.top or not self.top:
            return self if self.top else other
        spend(3 + (len(self.top) + len(other.top)) / TERM_PRODUCTS_PER_UNIT)
        if self.bottom == other.bottom:
            return RationalFunction(self.field, self.top + other.top, self.bottom)
        bottom = {i: max(self.bottom.get(i, 0), other.bottom.get(i, 0)) for i in self.bottom | other.bottom}
        return RationalFunction(self.field, self._scaled_to(bottom) + other._scaled_to(bottom), bottom)

    def __mul__(self, other: Any) -> Any:
        if isinstance(other, fmpq | int):
            return RationalFunction(self.field, self.top * other, self.bottom) if other else fmpq(0)
        if not isinstance(other, RationalFunction):
            return _mixed_with(other)
        left, right, bottom, more = self.top, other.top, self.bottom, other.bottom
        if more and len(left) <= CANCELLABLE_TERMS:
            left, more = self._cancelled(more)
        if bottom and len(right) <= CANCELLABLE_TERMS:
            right, bottom = other._cancelled(bottom)
        if more:
            bottom = {i: bottom.get(i, 0) + more.get(i, 0) for i in bottom | more}
        return RationalFunction(self.field, self.field.product(left, right), bottom)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "RationalFunction":
        return RationalFunction(self.field, -self.top, self.bottom)

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __bool__(self) -> bool:
        return not self.top.is_zero()

    def reciprocal(self) -> "RationalFunction":
        if not self:
            raise Inadmissible("it divides by zero")
        constant, bottom = self.field.split(self.top)
        return RationalFunction(self.field, self.denominator() / constant, bottom)
