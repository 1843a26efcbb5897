"""Keep a sum in one piece, under a logarithm, a maximum or a fraction bar. Sums that are equal become one atom."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import islice, permutations
from typing import Any

from symcheck.prove import algebra as a
from symcheck.prove.algebra import Argument, Atom, Head, Index, Monomial, Polynomial, Sign
from symcheck.prove.integers import Form, variable
from symcheck.prove.rules import tidy
from symcheck.prove.scalars import Scalars, is_scalar
from symcheck.prove.vanishing import is_zero

MOST_RENAMINGS = 24


def sign_of(polynomial: Polynomial) -> Sign:
    """What the signs of the atoms and the ranges of the constants say."""
    if all(_is_scalar(monomial) for monomial in polynomial):
        scalars = Scalars()
        return Sign(2 * (scalars.sign(sum(map(scalars.coefficient, polynomial))) == 1))
    signs = [
        min(
            [a.sign_of(*factor) for factor in x.atoms.items()]
            + [Sign(2 - bool(x.limits)), Sign(2 * (x.coefficient > 0))]
        )
        for x in polynomial
    ]
    return Sign.UNKNOWN if Sign.UNKNOWN in signs else max(signs)


def _is_scalar(monomial: Monomial) -> bool:
    return monomial.is_plain and not monomial.limits and all(is_scalar(*factor) for factor in monomial.atoms.items())


def common_factor(polynomial: Polynomial, least: Sign, *varying: Index) -> tuple[Polynomial, Polynomial]:
    """Split off a positive number, and the atoms of at least some sign that all monomials have outside their sums."""
    atoms: dict[Atom, a.Exponent] = {}
    for factor in (x for monomial in polynomial for x in monomial.atoms):
        exponents = [monomial.atoms.get(factor, 0) for monomial in polynomial]
        is_shared = all(exponents) or (min(exponents) < 0 and a.is_nonzero(factor, polynomial))
        if is_shared and a.sign_of(factor) >= least and not factor.head.is_indicator:
            is_fixed = all(a.is_outside(factor, x) for x in polynomial) and not any(
                a.mentions(factor, x) for x in varying
            )
            atoms |= {factor: min(exponents)} if is_fixed else {}
    size = max((abs(monomial.coefficient) for monomial in polynomial), default=Fraction(1))
    inverse = Monomial(1 / size, {factor: -exponent for factor, exponent in atoms.items()})
    return (Monomial(size, atoms),), tidy(a.times(polynomial, (inverse,)))


def _abstracted(
    polynomial: Polynomial, holes: tuple[Index, ...], keeps_slots: bool
) -> tuple[Polynomial, dict[Argument, Index | int]]:
    """Put a new variable in the place of each index, slot and integer that the polynomial does not sum over.

    Integers that it computes with, and slots that it sums along, must stay related: only their variables go.
    """
    computes = any(x.counters or x.limits or any(y.head in (a.POWER, a.PREFIX) for y in x.atoms) for x in polynomial)
    slots = [(x, y) for x in polynomial for y in a.parts_of(x.atoms) if isinstance(y, Atom) and y.head.kind == "slot"]
    runs_along = keeps_slots or any(a.mentions(slot, name) for x, slot in slots for name in (a.TICK, *x.counters))
    runs_along |= any(y.kind == "slot" for x in polynomial for factor in x.atoms for y in hidden_in(factor, False))
    names: dict[Argument, Index | int] = {index: a.new_index(index.sort) for index in holes}

    def named(arg: Argument) -> Any:
        if isinstance(arg, Form):
            name = names.setdefault(arg, a.new_counter())
            return variable(name) if isinstance(name, int) else None
        return names.setdefault(arg, a.new_index(a.sort_of(arg)))

    def visit(arg: Argument, monomial: Monomial) -> Any:
        if isinstance(arg, Form) and computes:
            free = (name for name, _ in arg.parts if name != a.TICK and name not in monomial.counters)
            return arg.substituted({name: named(variable(name)) for name in free})
        if isinstance(arg, Atom) and (arg.head.kind != "slot" or runs_along):
            return Atom(arg.head, tuple(visit(part, monomial) for part in arg.args))
        return arg if arg in monomial.indices else named(arg)

    inner = tuple(
        x._replace(
            atoms={visit(y, x): n for y, n in x.atoms.items()}, limits=frozenset(visit(y, x) for y in sorted(x.limits))
        )
        for x in polynomial
    )
    return inner, names


def hidden_in(factor: Atom, with_its_own: bool = True) -> Iterator[Head]:
    """Yield the parameters and slots that an atom depends on, or only those that its arguments don't show."""
    for part in a.parts_of([factor]):
        if isinstance(part, Atom):
            yield from part.head.hidden
            if with_its_own and part.head.kind in ("parameter", "slot", "opaque"):
                yield part.head


class Wholes:
    def __init__(self) -> None:
        self.known: dict[tuple[frozenset[Head], tuple[str, ...]], list[Head]] = {}
        self.numbers: dict[Fraction, Atom] = {}

    def number(self, value: Fraction) -> Atom:
        head = Head("number", sign=Sign(2 * (value > 0)), is_scalar=True, value=value)
        head.is_fraction, head.is_rate = 0 < value <= 1, 0 < value < 1
        return self.numbers.setdefault(value, Atom(head))

    def _new(self, inner: Polynomial, variables: tuple[Index | int, ...], hidden: frozenset[Head]) -> Head:
        head = Head("whole", sign=sign_of(inner), variables=variables, inner=inner, hidden=hidden)
        head.is_scalar = not variables and all(map(_is_scalar, inner))
        head.is_fraction = head.is_scalar and bool(head.sign and sign_of(a.minus(a.ONE, inner)))
        return head

    def signed(
        self, polynomial: Polynomial, *holes: Index, signs: tuple[int, ...] = (1, -1), keeps_slots: bool = False
    ) -> tuple[int, Atom]:
        """Return a sign and an atom whose product is the polynomial, with holes for some of its indices."""
        inner, names = _abstracted(polynomial, holes, keeps_slots)
        args = {
            name: a.hole(arg.sort, holes.index(arg)) if arg in holes and isinstance(arg, Index) else arg
            for arg, name in names.items()
        }
        hidden = frozenset(head for monomial in inner for factor in monomial.atoms for head in hidden_in(factor))
        ours = sorted(args, key=lambda name: a.sort_of(args[name]))
        sorts = tuple(a.sort_of(args[name]) for name in ours)
        known = self.known.setdefault((hidden, sorts), [])
        orders = (x for x in permutations(ours) if tuple(a.sort_of(args[name]) for name in x) == sorts)
        for order in islice(orders, MOST_RENAMINGS) if known and len(ours) < 7 else ():
            values = [variable(name) if isinstance(name, int) else name for name in order]
            for head in known:
                theirs = a.substituted(head.inner, dict(zip(head.variables, values, strict=True)))
                for sign in (sign for sign in signs if is_zero(inner + a.scaled(theirs, -sign))):
                    return sign, Atom(head, tuple(args[name] for name in order))
        sign = -1 if -1 in signs and sign_of(a.scaled(inner, -1)) else 1
        known.append(self._new(a.scaled(inner, sign), tuple(ours), hidden))
        return sign, Atom(known[-1], tuple(args[name] for name in ours))

    def atom(self, polynomial: Polynomial, *holes: Index, keeps_slots: bool = False) -> Atom:
        return self.signed(polynomial, *holes, signs=(1,), keeps_slots=keeps_slots)[1]
