"""Batches of floats for the kernel's evaluator.

The evaluator runs once, on numbers that only record what is done with them. The record is then replayed for each
generation of a search, on arrays with one entry for each model. Equal operations are recorded once.
"""

import operator
from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from typing import Any

import numpy as np
from flint import arb, fmpq

from symcheck.kernel.budget import spend
from symcheck.kernel.errors import Unsupported
from symcheck.kernel.numbers import Batch, Dual, Number, level_of, rate_of, value_of
from symcheck.search.lumping import classes

Array = Any
POLICY_ITERATIONS = 6
TIE = 1e-13


def _stack(*rows: Array) -> Array:
    stacked = np.empty((len(rows), max(np.size(row) for row in rows)))
    for place, row in enumerate(rows):
        stacked[place] = row
    return stacked


def _solve(matrices: Array, rights: Array) -> Array:
    try:
        return np.linalg.solve(matrices, rights)
    except np.linalg.LinAlgError:
        # One singular model would spoil the batch.
        is_regular = np.linalg.slogdet(matrices)[0][:, None, None] != 0
        return np.linalg.solve(
            np.where(is_regular, matrices, np.eye(matrices.shape[-1])), np.where(is_regular, rights, np.nan)
        )


def _solutions(size: int, matrix: Array, rights: Array) -> Array:
    width = max(matrix.shape[1], rights.shape[1])
    matrices = np.broadcast_to(matrix, (size * size, width)).T.reshape(width, size, size)
    sides = np.broadcast_to(rights, (len(rights), width)).T.reshape(width, -1, size).transpose(0, 2, 1)
    return _solve(matrices, sides).transpose(2, 1, 0).reshape(-1, width)


def _optimal_values(states: int, moves: Array, rewards: Array) -> Array:
    width = max(moves.shape[1], rewards.shape[1])
    moves = np.broadcast_to(moves, (len(moves), width)).T.reshape(width, states, -1, states)
    gains = rewards = np.broadcast_to(rewards, (len(rewards), width)).T.reshape(width, states, -1)
    models, rows, policy = np.arange(width)[:, None], np.arange(states), None
    for _ in range(POLICY_ITERATIONS):
        if np.array_equal(policy, policy := gains.argmax(2)):  # type: ignore[arg-type]
            break
        values = _solve(np.eye(states) - moves[models, rows, policy], rewards[models, rows, policy, None])[..., 0]
        gains = rewards + np.einsum("bsat,bt->bsa", moves, values)
    return values.T


def _has_sign(signs: tuple[int, ...], x: Array) -> Array:
    return sum((x < -TIE, abs(x) <= TIE, x > TIE)[sign + 1] for sign in signs) * 1.0


def _entry(data: Array, place: Array) -> Array:
    return data[place.astype(int), np.arange(len(place)) if data.shape[1] > 1 else 0]


UNARY = {"reciprocal": np.reciprocal, "log": np.log, "exp": np.exp}


class Recorded(Batch):
    __slots__ = ("place", "tape")

    def __init__(self, tape: "Tape", place: int) -> None:
        self.tape, self.place = tape, place

    def _with(self, function: Callable[..., Array], other: Number) -> Any:
        tape = self.tape
        if type(other) is not Recorded:
            if isinstance(other, Dual):
                return NotImplemented
            other = tape.node(other)
        places = (self.place, other.place) if self.place < other.place else (other.place, self.place)
        return tape.known.get((function, places)) or tape.record(function, places)

    def __add__(self, other: Number) -> Any:
        return self._with(operator.add, other) if type(other) is Recorded or other else self

    def __mul__(self, other: Number) -> Any:
        if type(other) is fmpq and (other == 1 or not other):
            return self if other else other
        return self._with(operator.mul, other)

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> "Recorded":
        return self.tape.record(operator.neg, (self.place,))

    def __sub__(self, other: Number) -> Any:
        return self + -other

    def __rsub__(self, other: Number) -> Any:
        return -self + other

    def apply(self, function: str, *args: Any) -> Any:
        tape = self.tape
        if function in UNARY:
            return tape.call(UNARY[function], *args)
        if function == "maximum":
            return args[0] if args[0] is args[1] else tape.call(np.maximum, *args)
        if function == "has_sign":
            return tape.call(_has_sign, tape.constant(args[1]), args[0])
        if function == "best_index":
            return tape.call(np.argmax, tape.stacked(args[0]), tape.constant(0))
        if function == "entry":
            data, place = args
            if level := max(map(level_of, data)):
                value, rate = (
                    self.apply(function, [part(x, level) for x in data], place) for part in (value_of, rate_of)
                )
                return Dual(value, rate, level)
            return tape.call(_entry, tape.stacked(data), place)
        return tape.solutions(*args) if function == "solve" else tape.optimal_values(*args)


class Tape:
    def __init__(self) -> None:
        self.values: list[Any] = []  # the constants, and room for the rest
        self.steps: list[tuple[int, Callable[..., Array], tuple[int, ...]]] = []
        self.last_uses: list[tuple[int, ...]] = []  # for each step, the arrays that no later one needs
        self.known: dict[Hashable, Recorded] = {}

    def input(self, value: Any = None) -> Recorded:
        self.values.append(value)
        return Recorded(self, len(self.values) - 1)

    def constant(self, value: Hashable) -> Recorded:
        if (key := (type(value), value)) not in self.known:
            self.known[key] = self.input(value)
        return self.known[key]

    def node(self, x: Number) -> Recorded:
        if type(x) is Recorded:
            return x
        if not isinstance(x, int | fmpq | arb):
            raise Unsupported("a batch meets a number of another kind")
        return self.constant(float(x if isinstance(x, int) else arb(x)))

    def record(self, function: Callable[..., Array], places: tuple[int, ...]) -> Recorded:
        node = self.known.get(key := (function, places))
        if node is None:
            node = self.known[key] = self.input()
            self.steps.append((node.place, function, places))
        return node

    def call(self, function: Callable[..., Array], *args: Number) -> Recorded:
        return self.record(function, tuple([self.node(arg).place for arg in args]))

    def stacked(self, numbers: list[Number]) -> Recorded:
        spend(len(numbers))
        return self.call(_stack, *numbers)

    def row(self, stacked: Recorded, place: int) -> Recorded:
        return self.call(operator.getitem, stacked, self.constant(place))

    def _places(self, numbers: Iterable[Number]) -> tuple[int, ...]:
        return tuple([x.place if type(x) is Recorded else self.node(x).place for x in numbers])

    def _merged(self, row: list[Number], kinds: list[int]) -> list[Number]:
        """Add up the entries of each class."""
        sums: list[Number] = [fmpq(0)] * (max(kinds) + 1)
        for (kind, place), count in Counter(zip(kinds, self._places(row), strict=True)).items():
            sums[kind] += Recorded(self, place) * fmpq(count)
        return sums

    def solutions(self, matrix: list[list[Number]], rights: list[list[Number]]) -> list[list[Recorded]]:
        columns = map(self._places, zip(*rights, strict=True))
        kinds = classes([[(right, self._places(row))] for right, row in zip(columns, matrix, strict=True)])
        firsts = [kinds.index(kind) for kind in range(max(kinds) + 1)]
        entries = self.stacked([x for first in firsts for x in self._merged(matrix[first], kinds)])
        sides = self.stacked([right[first] for right in rights for first in firsts])
        flat = self.call(_solutions, self.constant(len(firsts)), entries, sides)
        return [[self.row(flat, side * len(firsts) + kind) for kind in kinds] for side in range(len(rights))]

    def optimal_values(self, moves: list[list[list[Number]]], rewards: list[list[Number]]) -> list[Recorded]:
        rows = [
            list(zip(self._places(x), map(self._places, y), strict=True)) for x, y in zip(rewards, moves, strict=True)
        ]
        kinds = classes(rows)
        firsts = [kinds.index(kind) for kind in range(max(kinds) + 1)]
        actions = {tuple(rows[first][action] for first in firsts): action for action in range(len(rewards[0]))}.values()
        pairs = [(first, action) for first in firsts for action in actions]
        entries = self.stacked([x for state, action in pairs for x in self._merged(moves[state][action], kinds)])
        gains = self.stacked([rewards[state][action] for state, action in pairs])
        values = self.call(_optimal_values, self.constant(len(firsts)), entries, gains)
        return [self.row(values, kind) for kind in kinds]

    def keep_only(self, outputs: list[Recorded]) -> int:
        """Drop the steps that the outputs don't need. Return the work of one replay."""
        needed, kept, computed = {node.place for node in outputs}, [], {step[0] for step in self.steps}
        for step in reversed(self.steps):
            if step[0] in needed:
                self.last_uses.append(tuple([x for x in step[2] if x not in needed and x in computed]))
                needed.update(step[2])
                kept.append(step)
        self.steps, self.last_uses, self.known = kept[::-1], self.last_uses[::-1], {}
        heavy = sum(400 if function is _optimal_values else 100 * (function is _solutions) for _, function, _ in kept)
        return heavy + sum(len(places) if function is _stack else 1 for _, function, places in kept) * (1 + bool(heavy))

    def replay(self) -> None:
        values = self.values
        for (place, function, places), done in zip(self.steps, self.last_uses, strict=True):
            values[place] = (
                function(values[places[0]], values[places[1]])
                if len(places) == 2
                else function(*[values[x] for x in places])
            )
            for other in done:
                values[other] = None
