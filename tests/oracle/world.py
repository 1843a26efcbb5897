"""One exact MDP, with its parameters under the labels that a report gives them: `γ`, `r(0,1)`, `P(1|0,0)`."""

from copy import copy
from fractions import Fraction
from itertools import product
from random import Random

from tests.oracle.arithmetic import Undefined, extreme, solve

EXTREMES = (Fraction(1, 200), Fraction(1, 200), Fraction(199, 200), Fraction(199, 200), Fraction(1, 2))


class World:
    """What is not given is drawn when it is first needed. A `wild` world draws extreme values."""

    def __init__(self, states, actions, outcomes=2, given=(), path=(), settles=3, seed=0, wild=False, sets=()):
        self.sizes = {"state": states, "action": actions, "outcome": outcomes, "event": 2, **dict(sets)}
        self.matrices = {label: x for label, x in dict(given).items() if isinstance(x, list)}
        self.numbers = {label: x for label, x in dict(given).items() if label not in self.matrices}
        self.settles = settles
        self.path = {(sort, min(time, settles)): x for (sort, time), x in dict(path).items()}
        self.random, self.wild = Random(seed), wild
        self.ranges, self.rows = {}, []

    def all(self, sort):
        return range(int(sort) if sort.isdigit() else self.sizes.setdefault(sort, 2 + len(self.sizes) % 2))

    def _fraction(self):
        share = Fraction(self.random.randint(1, 96), 97)
        return self.random.choice((share, *EXTREMES)) if self.wild else share

    def neighbour(self):
        """Return a world that will draw one number or one row anew, and is otherwise the same."""
        twin = copy(self)
        forgotten = self.random.choice(self.rows + [[label] for label in self.numbers if "|" not in label])
        forgotten = next((row for row in self.rows if forgotten[0] in row), forgotten)
        twin.numbers = {label: x for label, x in self.numbers.items() if label not in forgotten}
        twin.rows = [row for row in self.rows if row != forgotten]
        return twin

    def number(self, name, *args, unit=False):
        label = f"{name}({_listed(args)})" if args else name
        if label not in self.numbers:
            low, high = (0, 1) if unit else self.ranges.setdefault(name, self.random.choice(((-3, 3), (0, 1), (1, 4))))
            self.numbers[label] = low + (high - low) * self._fraction()
        return self.numbers[label]

    def choice(self, name, sort, *args):
        return int(self.numbers.setdefault(f"{name}({_listed(args)})", self.random.choice(self.all(sort))))

    def row(self, name, sort, *args):
        labels = [f"{name}({x}|{_listed(args)})" if args else f"{name}({x})" for x in self.all(sort)]
        if labels[0] not in self.numbers:
            self.rows.append(labels)
            weights = [self._fraction() for _ in labels]
            self.numbers |= {label: weight / sum(weights) for label, weight in zip(labels, weights, strict=True)}
        return [self.numbers[label] for label in labels]

    def symmetric(self, name, domain, sort, *args):
        """Return M + Mᵀ, or M Mᵀ if that must be semidefinite, unless the matrix is given."""
        label, places = f"{name}({_listed(args)})" if args else name, self.all(sort)
        if label in self.matrices:
            return self.matrices[label]
        m = [[self.number(f"root of {label}", i, j) for j in places] for i in places]
        if domain == "symmetric":
            return [[m[i][j] + m[j][i] for j in places] for i in places]
        return [[sum(m[i][k] * m[j][k] for k in places) for j in places] for i in places]

    def on_path(self, sort, time):
        """Return a variable of the one trajectory outside all expectations. From `settles` on it repeats a move."""
        if time < 0:
            raise Undefined("a negative time")
        return self.path.setdefault((sort, min(time, self.settles)), self.random.choice(self.all(sort)))

    def deterministic_policies(self):
        return product(self.all("action"), repeat=self.sizes["state"])

    def discounted(self, moves, gains):
        """Solve x(s) = gains(s) + Σ moves(s, s') x(s')."""
        states = self.all("state")
        return solve([[(s == n) - moves(s, n) for n in states] for s in states], [gains(s) for s in states])

    def optimal_values(self, moves, gains):
        """Try every deterministic policy. `moves(s, a, s')` includes the discount."""

        def values(policy):
            return self.discounted(lambda s, n: moves(s, policy[s], n), lambda s: gains(s, policy[s]))

        return [extreme("max", column) for column in zip(*map(values, self.deterministic_policies()), strict=True)]


def _listed(args):
    return ",".join(map(str, args))


def exact(text):
    """Read a value of a report: a fraction, or a matrix such as `[1, 0; 0, 1]`."""
    if text.startswith("["):
        return [[Fraction(x) for x in row.split(",")] for row in text[1:-1].split(";")]
    return Fraction(text)
