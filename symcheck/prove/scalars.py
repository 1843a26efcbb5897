"""The constants of a monomial, such as γ or 1/(1 - γ), as one rational function."""

from collections.abc import Hashable
from math import prod
from typing import Any

from flint import fmpq

from symcheck.kernel.numbers import Number, integer_power
from symcheck.kernel.rational import Field, RationalFunction
from symcheck.prove.algebra import Atom, Exponent, Head, Monomial, Sign

UNKNOWNS = 32


def is_scalar(factor: Atom, exponent: Exponent = 1) -> bool:
    return factor.head.is_scalar and exponent % 1 == 0


class Scalars:
    def __init__(self) -> None:
        self.field = Field(UNKNOWNS)
        self.unknowns: dict[Hashable, RationalFunction] = {}

    def unknown(self, name: Hashable) -> RationalFunction:
        if name not in self.unknowns:
            self.unknowns[name] = self.field.fresh()
        return self.unknowns[name]

    def value(self, head: Head) -> Number:
        if head.value is not None:
            return fmpq(head.value.numerator, head.value.denominator)
        return sum(map(self.coefficient, head.inner)) if head.inner else self.unknown(head)

    def coefficient(self, monomial: Monomial) -> Number:
        powers = (integer_power(self.value(x.head), int(n)) for x, n in monomial.atoms.items() if is_scalar(x, n))
        return prod(powers, start=fmpq(monomial.coefficient.numerator, monomial.coefficient.denominator))

    def _sign_of_polynomial(self, polynomial: Any) -> int | None:
        """With u/(1 + u) for each fraction, all unknowns are at least 0. Coefficients of one sign then decide."""
        heads, gens = list(self.unknowns), self.field.unknowns
        used = [(i, heads[i], int(degree)) for i, degree in enumerate(polynomial.degrees()) if degree > 0]
        spread = self.field.context.constant(0)
        for powers, coefficient in polynomial.terms():
            term = self.field.context.constant(coefficient)
            for i, head, degree in used:
                if not isinstance(head, Head) or (head.sign is Sign.UNKNOWN and powers[i] % 2):
                    return None
                term *= gens[i] ** powers[i] * (1 + gens[i]) ** ((degree - powers[i]) * head.is_fraction)
            spread += term
        signs = {1 if coefficient > 0 else -1 for coefficient in spread.coeffs()}
        return signs.pop() if len(signs) == 1 else None

    def sign(self, x: Number) -> int | None:
        """Return 0 for zero, 1 if a value is never negative, -1 if it is never positive, and otherwise None."""
        if not x or not isinstance(x, RationalFunction):
            return int(bool(x)) and (1 if x > 0 else -1)
        x = x.reduced()
        odd = (x.field.factors[index] for index, power in x.bottom.items() if power % 2)
        signs = [self._sign_of_polynomial(polynomial) for polynomial in (x.top, *odd)]
        return None if None in signs else prod(filter(None, signs))
