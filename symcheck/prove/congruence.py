"""Reduce the goal that a polynomial is at least 0 to goals of the same kind that have less in them."""

from symcheck.prove import algebra as a
from symcheck.prove.algebra import Atom, Index, Monomial, Polynomial
from symcheck.prove.vanishing import meaning


def _by_cases(polynomial: Polynomial, extreme: Atom) -> list[Polynomial]:
    """A maximum is its value at some element, and a size is one of two values."""
    (whole,) = extreme.args
    assert isinstance(whole, Atom)
    values = [meaning(extreme) or ()] if extreme.head is a.MAX else [a.scaled(a.expansion(whole), x) for x in (1, -1)]

    def replaced(monomial: Monomial, value: Polynomial) -> Polynomial:
        is_subtracted = monomial.atoms.get(extreme) == 1 and monomial.coefficient < 0
        return a.times((a.without(monomial, extreme),), value) if is_subtracted else (monomial,)

    return [sum((replaced(monomial, value) for monomial in polynomial), ()) for value in values]


def _under_the_mean(polynomial: Polynomial, law: Atom, summed: Index) -> Polynomial:
    """A mean is at least 0 if what it averages is. A term that lacks the law is its own mean."""
    index, result = a.new_index(summed.sort), []
    for monomial in polynomial:
        for factor, exponent in monomial.atoms.items():
            if (factor.head, factor.args[:-1], exponent) == (law.head, law.args[:-1], 1) and factor.args[
                -1
            ] in monomial.indices:
                rest = a.without(monomial, factor)._replace(indices=monomial.indices - {factor.args[-1]})
                monomial = a.with_values(rest, {factor.args[-1]: index})
                break
        result.append(monomial)
    return tuple(result)


def _under_the_sum(polynomial: Polynomial, sort: str) -> Polynomial | None:
    own = [sorted(x for x in monomial.indices if x.sort == sort) for monomial in polynomial]
    if not all(own):
        return None
    index = a.new_index(sort)
    return tuple(
        a.with_values(monomial._replace(indices=monomial.indices - {first}), {first: index})
        for monomial, (first, *_) in zip(polynomial, own, strict=True)
    )


def simpler_goals(polynomial: Polynomial, subtracted: list[Monomial]) -> list[Polynomial] | None:
    """Open the way to the first maximum or size that is subtracted."""
    for monomial in subtracted:
        for factor, exponent in monomial.atoms.items():
            if factor.head not in (a.MAX, a.ABS) or exponent != 1:
                continue
            if a.is_outside(factor, monomial):
                return _by_cases(polynomial, factor)
            for law in monomial.atoms:
                *given, index = law.args or (None,)
                is_mean = law.head.is_law and a.sign_of(law) and isinstance(index, Index) and index in monomial.indices
                if is_mean and isinstance(index, Index) and all(a.is_outside(arg, monomial) for arg in given):
                    return [_under_the_mean(polynomial, law, index)]
            for index in sorted(monomial.indices):
                if a.mentions(factor, index) and (inside := _under_the_sum(polynomial, index.sort)):
                    return [inside]
    return None
