"""Sums of products of indexed atoms, and the arithmetic on them that needs no rule."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import IntEnum
from fractions import Fraction
from functools import lru_cache
from itertools import count
from typing import Any, NamedTuple, Union

from symcheck.kernel.budget import spend
from symcheck.prove.facts import Fact
from symcheck.prove.integers import ANYWHERE, Form, Limits, is_empty, limits_of, variable

_serials = count()
# In the factor of a product over a range, this stands for the index. It is never summed or free.
TICK = -1


class Sign(IntEnum):
    UNKNOWN = 0
    NONNEGATIVE = 1
    POSITIVE = 2  # but for the edge of its range, as a probability is


@dataclass(eq=False)
class Head:
    """A function, whose values are numbers or else the elements of a finite `sort`."""

    kind: str
    sort: str = "real"
    sign: Sign = Sign.UNKNOWN
    is_law: bool = False  # it sums to 1 over its last argument
    is_indicator: bool = False
    is_scalar: bool = False  # a constant, or a rational function of constants
    is_fraction: bool = False  # a constant that is at most 1, and at least 0
    is_rate: bool = False  # one that is less than 1
    value: Fraction | None = None  # of a "number", which stands as a base or under a logarithm
    # A "whole" is a sum that is kept in one piece: `inner`, with the arguments in the place of `variables`.
    variables: tuple[Union["Index", int], ...] = ()
    inner: "Polynomial" = ()
    facts: tuple[Fact, ...] = ()  # those that unfolding it uses
    best: "Atom | None" = None  # where it is largest, if that element has a name of its own
    hidden: frozenset["Head"] = frozenset()  # the parameters and slots that it has inside
    serial: int = field(default_factory=lambda: next(_serials))


class Index(NamedTuple):
    """A variable over a finite set."""

    serial: int
    sort: str


class Atom(NamedTuple):
    """A function at its arguments."""

    head: Head
    args: tuple["Argument", ...] = ()


Argument = Index | Form | Atom
Exponent = int | Fraction


class Monomial(NamedTuple):
    """A product, summed over its `indices`, and over those values of its `counters` that meet its `limits`."""

    coefficient: Fraction
    atoms: dict[Atom, Exponent]
    indices: frozenset[Index] = frozenset()
    counters: frozenset[int] = frozenset()
    limits: Limits = ANYWHERE

    @property
    def is_plain(self) -> bool:
        return not (self.indices or self.counters)


Polynomial = tuple[Monomial, ...]

DELTA = Head("delta", sign=Sign.NONNEGATIVE, is_indicator=True)  # of two elements
EPSILON = Head("epsilon")  # of a level. Its square is 0
POWER = Head("power")  # of a base and an integer
PREFIX = Head("prefix")  # of a factor in TICK and an integer n: the product from 0 to n - 1
LOG, EXP = Head("log"), Head("exp", sign=Sign.POSITIVE)
ABS = Head("abs", sign=Sign.NONNEGATIVE)
# The indicators that a whole is at least 0, and that it is not.
ABOVE, BELOW = (Head(kind, sign=Sign.NONNEGATIVE, is_indicator=True) for kind in ("above", "below"))
MAX = Head("max")  # of a whole with a hole
# Of a whole with two holes, which is a matrix: an entry of its power or its inverse, or of its stationary law.
WALK, CHAIN = Head("walk"), Head("walk", is_law=True)  # the rows of a chain sum to 1
INVERSE, STATIONARY = Head("inverse"), Head("stationary", is_law=True)

_by_sort: dict[tuple[str, str], Head] = {}


def of_sort(kind: str, sort: str) -> Head:
    """Return the "size" of a set, its "argmax", or a numbered "hole" or "element" of it."""
    if (kind, sort) not in _by_sort:
        is_size = kind == "size"
        _by_sort[kind, sort] = Head(kind, "real" if is_size else sort, Sign(2 * is_size), is_scalar=is_size)
    return _by_sort[kind, sort]


def hole(sort: str, place: int = 0) -> Atom:
    return Atom(of_sort(f"hole {place}", sort))


def new_index(sort: str) -> Index:
    return Index(next(_serials), sort)


def new_counter() -> int:
    return next(_serials)


def sort_of(arg: Argument) -> str:
    return "int" if isinstance(arg, Form) else arg.sort if isinstance(arg, Index) else arg.head.sort


def constant(value: Exponent) -> Polynomial:
    return (Monomial(Fraction(value), {}),) if value else ()


ONE = constant(1)
HALF = Fraction(1, 2)


def atom(head: Head, *args: Argument) -> Polynomial:
    return of_atom(Atom(head, args))


def of_atom(factor: Atom, exponent: Exponent = 1) -> Polynomial:
    return (Monomial(Fraction(1), {factor: exponent}),) if exponent else ONE


def parts_of(args: Iterable[Argument]) -> Iterator[Argument]:
    """Yield some arguments and all that stands in them."""
    for arg in args:
        yield arg
        if isinstance(arg, Atom):
            yield from parts_of(arg.args)


@lru_cache(maxsize=4096)
def _names(factor: Atom) -> frozenset[Index | int]:
    parts = (x for x in parts_of(factor.args) if not isinstance(x, Atom))
    return frozenset(name for x in parts for name in ([x] if isinstance(x, Index) else dict(x.parts)))


def mentions(arg: Argument, name: Index | int) -> bool:
    if isinstance(arg, Atom):
        return name in _names(arg)
    return arg == name if isinstance(arg, Index) else any(own == name for own, _ in arg.parts)


def is_outside(arg: Argument, monomial: Monomial) -> bool:
    """Whether none of a monomial's sums runs over an argument."""
    return not any(mentions(arg, x) for x in monomial.indices) and not any(mentions(arg, x) for x in monomial.counters)


def put(arg: Any, values: Mapping[Any, Any]) -> Any:
    """Replace indices, counters and whole atoms in an argument."""
    if isinstance(arg, Form):
        return arg.substituted(values)
    if arg in values or isinstance(arg, Index):
        return values.get(arg, arg)
    return Atom(arg.head, tuple([put(part, values) for part in arg.args]))


def _collected(pairs: Iterable[tuple[Atom, Exponent]]) -> dict[Atom, Exponent]:
    atoms: dict[Atom, Exponent] = {}
    for factor, exponent in pairs:
        atoms[factor] = atoms.get(factor, 0) + exponent
    return {factor: exponent for factor, exponent in atoms.items() if exponent}


def with_values(monomial: Monomial, values: Mapping[Any, Any]) -> Monomial:
    spend(2 + len(monomial.atoms))
    atoms = _collected((put(factor, values), exponent) for factor, exponent in monomial.atoms.items())
    return monomial._replace(atoms=atoms, limits=limits_of(*(form.substituted(values) for form in monomial.limits)))


def _renamed_apart(monomial: Monomial, values: Mapping[Any, Any]) -> Monomial:
    indices = {index: new_index(index.sort) for index in sorted(monomial.indices)}
    counters = {counter: new_counter() for counter in sorted(monomial.counters)}
    renamed = with_values(monomial, {**values, **indices, **{old: variable(new) for old, new in counters.items()}})
    return renamed._replace(indices=frozenset(indices.values()), counters=frozenset(counters.values()))


def substituted(polynomial: Polynomial, values: Mapping[Any, Any]) -> Polynomial:
    """Give free variables values. The bound ones get new names, so that they capture none."""
    return tuple(_renamed_apart(monomial, values) for monomial in polynomial)


def expansion(whole: Atom, *fillers: Argument) -> Polynomial:
    """Return what a whole stands for, with elements in its holes."""
    holes = {hole(sort_of(filler), place): filler for place, filler in enumerate(fillers)}
    args = (holes.get(arg, arg) if isinstance(arg, Atom) else arg for arg in whole.args)
    return substituted(whole.head.inner, dict(zip(whole.head.variables, args, strict=True)))


def _product(left: Monomial, right: Monomial) -> Monomial | None:
    spend(3)
    if not (left.indices.isdisjoint(right.indices) and left.counters.isdisjoint(right.counters)):
        right = _renamed_apart(right, {})
    atoms, limits = _collected([*left.atoms.items(), *right.atoms.items()]), left.limits | right.limits
    if is_empty(limits) or any(x.head is EPSILON and exponent > 1 for x, exponent in atoms.items()):
        return None
    coefficient = left.coefficient if right.coefficient == 1 else left.coefficient * right.coefficient
    return Monomial(coefficient, atoms, left.indices | right.indices, left.counters | right.counters, limits)


def times(first: Polynomial, *others: Polynomial) -> Polynomial:
    """Multiply. The sums of an earlier factor also cover what a later one has of their variables."""
    for other in others:
        first = tuple(filter(None, (_product(left, right) for left in first for right in other)))
    return first


def scaled(polynomial: Polynomial, factor: Exponent) -> Polynomial:
    return tuple(monomial._replace(coefficient=monomial.coefficient * factor) for monomial in polynomial if factor)


def minus(left: Polynomial, right: Polynomial) -> Polynomial:
    return left + scaled(right, -1)


def summed(polynomial: Polynomial, *indices: Index) -> Polynomial:
    return tuple(monomial._replace(indices=monomial.indices.union(indices)) for monomial in polynomial)


def where(limits: Limits, *counters: int) -> Polynomial:
    """Return the indicator of some limits. With counters, it sums what it is then multiplied by."""
    return () if is_empty(limits) else (Monomial(Fraction(1), {}, counters=frozenset(counters), limits=limits),)


def without(monomial: Monomial, *factors: Atom) -> Monomial:
    atoms = {x: exponent for x, exponent in monomial.atoms.items() if x not in factors}
    return Monomial(monomial.coefficient, atoms, *monomial[2:])


def only(monomial: Monomial, *factors: Atom) -> Monomial:
    """Return some factors alone, outside the sums."""
    return Monomial(Fraction(1), {factor: monomial.atoms[factor] for factor in factors})


def sign_of(factor: Atom, exponent: Exponent = 1) -> Sign:
    """What the form of an atom says of its sign."""
    inner = factor.args[0] if factor.args else None
    sign = factor.head.sign
    if isinstance(inner, Atom) and factor.head in (POWER, PREFIX, MAX, WALK, CHAIN, STATIONARY):
        # A walk of no moves is an indicator.
        sign = min(sign_of(inner), Sign.NONNEGATIVE if factor.head.kind == "walk" else Sign.POSITIVE)
    return max(sign, Sign(int(exponent % 2 != 1)))


def is_nonzero(factor: Atom, polynomial: Polynomial, limits: Limits = ANYWHERE) -> bool:
    """Whether a denominator is not 0 wherever the polynomial has a value. It may be, in a case that lacks it."""
    dividing = (monomial for monomial in polynomial if monomial.atoms.get(factor, 0) < 0)
    is_guarded = any(not x.limits <= limits or any(y.head.is_indicator for y in x.atoms) for x in dividing)
    return sign_of(factor) is Sign.POSITIVE or not is_guarded
