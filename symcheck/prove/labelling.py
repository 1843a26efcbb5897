"""Keys that two monomials share only if they differ just in the order of atoms and the names of bound variables."""

from itertools import groupby, permutations, product
from math import factorial, prod
from typing import Any

from symcheck.kernel.budget import spend
from symcheck.prove.algebra import TICK, Argument, Atom, Exponent, Index, Monomial, parts_of
from symcheck.prove.integers import Form, variable

MOST_ORDERS = 120  # with more, one order is used, and equal monomials may get different keys
Key = tuple[Any, ...]


class _Writer:
    """Writes atoms as numbers. A bound variable is numbered where it is first met; without `numbers`, all are alike."""

    def __init__(self, monomial: Monomial, keeps_integers: bool, numbers: bool = True) -> None:
        self.monomial, self.keeps_integers, self.numbers = monomial, keeps_integers, numbers
        self.names: dict[Index | int, int] = {}
        self.integers: list[tuple[Atom, Form]] = []  # those that were left out, each with the factor that has it

    def _counter(self, name: int) -> tuple[int, int]:
        if name not in self.monomial.counters:
            return 0, name
        return 1, self.names.setdefault(name, len(self.names)) if self.numbers else 0

    def form(self, form: Form) -> Key:
        names = ((*self._counter(name), multiple) for name, multiple in form.parts)
        return 3, form.constant, *sorted(names)

    def argument(self, arg: Argument, factor: Atom) -> Key:
        if type(arg) is Index:
            if arg not in self.monomial.indices:
                return 0, arg.serial
            return 1, self.names.setdefault(arg, len(self.names)) if self.numbers else 0
        if isinstance(arg, Atom):
            return 2, arg.head.serial, *[self.argument(part, factor) for part in arg.args]
        assert isinstance(arg, Form)
        if self.keeps_integers:
            return self.form(arg)
        self.integers.append((factor, arg.plus(variable(TICK), -arg.multiple(TICK))))
        return 3, arg.multiple(TICK)

    def factor(self, factor: Atom, exponent: Exponent) -> Key:
        return self.argument(factor, factor), exponent


def _orders(monomial: Monomial, factors: list[tuple[Atom, Exponent]], keeps_integers: bool) -> list[list[int]]:
    """Sort the factors by their shapes and those of their neighbours, and return each way to break the ties."""
    heads = [factor.head.serial for factor, _ in factors]
    if len(set(heads)) == len(heads):
        return [sorted(range(len(heads)), key=heads.__getitem__)]
    blind = _Writer(monomial, keeps_integers, numbers=False)
    shapes: list[Key] = [blind.factor(*factor) for factor in factors]
    if len(set(shapes)) < len(shapes):
        places = [[x for x in parts_of(factor.args) if x in monomial.indices] for factor, _ in factors]
        for _ in range(2):
            uses = {
                index: sorted(
                    (shape, own.index(index)) for shape, own in zip(shapes, places, strict=True) if index in own
                )
                for index in monomial.indices
            }
            finer = [
                (shape, *(tuple(uses[x]) for x in own if isinstance(x, Index)))
                for shape, own in zip(shapes, places, strict=True)
            ]
            ranks = sorted(set(finer))
            shapes = [(ranks.index(shape),) for shape in finer]
    order = sorted(range(len(factors)), key=shapes.__getitem__)
    ties = [list(tie) for _, tie in groupby(order, shapes.__getitem__)]
    if len(ties) == len(order) or prod(factorial(len(tie)) for tie in ties) > MOST_ORDERS:
        return [order]
    return [[place for tie in choice for place in tie] for choice in product(*map(permutations, ties))]


def key_of(monomial: Monomial) -> Key:
    """Return the key of all but the coefficient."""
    factors, keys = list(monomial.atoms.items()), []
    for order in _orders(monomial, factors, keeps_integers=True):
        spend(2 + 2 * len(order))
        writer = _Writer(monomial, keeps_integers=True)
        atoms = tuple(writer.factor(*factors[place]) for place in order)
        keys.append((atoms, tuple(sorted(map(writer.form, sorted(monomial.limits)))), len(monomial.counters)))
    return min(keys)


def skeleton(monomial: Monomial) -> tuple[Key, list[list[tuple[Atom, Form]]]]:
    """Return the key of the atoms without their integers, and those integers in each order that gives the key."""
    factors: list[tuple[Atom, Exponent]] = []
    for factor, exponent in monomial.atoms.items():
        # f(t)^2 is f(t) f(u) at u = t.
        is_repeated = exponent > 1 and exponent % 1 == 0 and any(isinstance(x, Form) for x in parts_of(factor.args))
        factors += [(factor, 1)] * int(exponent) if is_repeated else [(factor, exponent)]
    found: dict[Key, list[list[tuple[Atom, Form]]]] = {}
    for order in _orders(monomial, factors, keeps_integers=False):
        spend(2 + 2 * len(order))
        writer = _Writer(monomial, keeps_integers=False)
        found.setdefault(tuple(writer.factor(*factors[place]) for place in order), []).append(writer.integers)
    return min(found.items(), key=lambda item: item[0])
