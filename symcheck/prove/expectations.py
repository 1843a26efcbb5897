"""The mean of a polynomial over a Markov chain.

The times that a monomial looks at form clusters, such as t and t + 1. Each way to lay the clusters out is one case. In
it, the moves within a cluster are written out, and the gap between two clusters is a power of the matrix of one move.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from typing import NamedTuple

from symcheck.kernel.errors import Unsupported
from symcheck.prove import algebra as a
from symcheck.prove.algebra import Argument, Atom, Head, Monomial, Polynomial
from symcheck.prove.facts import Fact, note
from symcheck.prove.functions import Functions
from symcheck.prove.integers import Form, Limits, equal, implies, is_empty, limits_of, variable
from symcheck.prove.rules import tidy
from symcheck.prove.wholes import hidden_in

WIDEST_CLUSTER = 12
Parts = tuple[tuple[int, int], ...]  # what the times of a cluster share


class ProcessLaws(NamedTuple):
    slots: dict[str, Head]  # by their sorts
    origin: int
    start: Callable[[Argument], Polynomial]
    # Each takes the time, the state, the action, the next state and the outcome, as far as its own variable.
    policy: Callable[..., Polynomial]
    kernel: Callable[..., Polynomial]
    outcomes: Callable[..., Polynomial]
    is_steady: bool  # the same at every time
    acts: bool  # whether the kernel depends on the action

    def owns(self, arg: Argument) -> bool:
        return isinstance(arg, Atom) and arg.head in self.slots.values()


class Cluster(NamedTuple):
    """The times from `low` to `high`. A member is a form without its constant, at an offset from the first."""

    offsets: dict[Parts, int]
    low: int
    high: int

    def time(self, place: int) -> Form:
        return Form(place, next(iter(self.offsets)))


def time_of(slot: Argument) -> Form:
    assert isinstance(slot, Atom) and isinstance(slot.args[-1], Form)
    return slot.args[-1]


def _layouts(clusters: list[Cluster], limits: Limits) -> Iterator[tuple[list[Cluster], Limits]]:
    """Yield each order of the clusters, with those that overlap merged, and the limits under which it holds."""
    if is_empty(limits):
        return

    def gap(first: int, second: int) -> Form:
        """Two single times that are equal count as in the order of the list."""
        x, y = clusters[first], clusters[second]
        is_tie = second < first and x.low == x.high and y.low == y.high
        return y.time(y.low).minus(x.time(x.high)).shifted(-is_tie)

    for i, j in combinations(range(len(clusters)), 2):
        if not (implies(limits, gap(i, j)) or implies(limits, gap(j, i))):
            x, y = clusters[i], clusters[j]
            offsets = list(range(x.low - y.high + 1, x.high - y.low))
            for apart, touching in ((gap(i, j), x.high - y.low), (gap(j, i), x.low - y.high)):
                # Two clusters that can only touch are one.
                if implies(limits | {apart}, Form(0).minus(apart)) and not x.low - x.high == 0 == y.low - y.high:
                    offsets.append(touching)
                else:
                    yield from _layouts(clusters, limits | {apart})
            for offset in offsets:
                members = x.offsets | {parts: own + offset for parts, own in y.offsets.items()}
                merged = Cluster(members, min(x.low, y.low + offset), max(x.high, y.high + offset))
                others = [merged if other is x else other for other in clusters if other is not y]
                yield from _layouts(others, limits | equal(y.time(0), x.time(offset)))
            return
    places = range(len(clusters))
    order = sorted(places, key=lambda j: sum(implies(limits, gap(i, j)) for i in places if i != j))
    if not all(implies(limits, gap(i, j)) for i, j in combinations(order, 2)):
        raise Unsupported("the order of its times is not known")
    yield [clusters[place] for place in order], limits


class Weight(NamedTuple):
    """The probability of one variable given those before it, times the factors of any products over time."""

    variable: Atom  # a slot
    value: Polynomial
    others: tuple[Atom, ...] = ()  # the slots before it that it depends on
    has_products: bool = False


Stretch = list[tuple[Atom, Callable[[], Weight]]]


class _Path:
    """The variables and the weights of a chain in one layout."""

    def __init__(
        self, chain: ProcessLaws, clusters: list[Cluster], products: dict[Atom, a.Exponent], functions: Functions
    ):
        self.chain, self.clusters, self.products, self.functions = chain, clusters, products, functions

    def place(self, time: Form) -> tuple[int, int]:
        number = next(i for i, cluster in enumerate(self.clusters) if time.parts in cluster.offsets)
        return number, time.constant + self.clusters[number].offsets[time.parts]

    def slot(self, sort: str, place: tuple[int, int]) -> Atom:
        """Equal times of two clusters must stay apart, so the cluster's number stands for what its times share."""
        return Atom(self.chain.slots[sort], (Form(place[0]), Form(place[1])))

    def _factors(self, place: tuple[int, int], move: dict[tuple[str, int], Argument], time: Form | None) -> Polynomial:
        """Return what the products over time have at one move."""
        tick, result = variable(a.TICK), a.ONE
        values = {Atom(self.chain.slots[sort], (tick.shifted(lag),)): x for (sort, lag), x in move.items()}
        for factor, exponent in self.products.items():
            if self.place(time_of(factor)) > place:
                result = a.times(result, a.of_atom(a.put(factor.args[0], values), exponent))
        parts = [x for monomial in result for x in a.parts_of(monomial.atoms)]
        if any(a.mentions(x, a.TICK) for x in parts if time is None or self.chain.owns(x)):
            raise Unsupported("a product over time has a factor that is no function of one move")
        return tuple(a.with_values(monomial, {a.TICK: time}) for monomial in result)

    def _gap(self, number: int) -> Weight:
        before, after = self.clusters[number : number + 2]
        state, action, following = map(a.new_index, ("state", "action", "state"))
        move: dict[tuple[str, int], Argument] = {("state", 0): state, ("action", 0): action, ("state", 1): following}
        factors = self._factors((number, before.high), move, None)
        ends = self.slot("state", (number, before.high)), self.slot("state", (number + 1, after.low))
        if not self.chain.is_steady:
            return Weight(ends[1], (), ends[:1], has_products=factors != a.ONE)
        matrix = a.times(self.chain.kernel(Form(0), state, action, following), factors)
        if self.chain.acts or any(a.mentions(x, action) for monomial in factors for x in monomial.atoms):
            matrix = a.summed(a.times(self.chain.policy(Form(0), state, action), matrix), action)
        length = after.time(after.low).minus(before.time(before.high))
        walk = a.times(a.where(limits_of(length)), self.functions.walk(matrix, (state, following), length, *ends))
        return Weight(ends[1], walk, ends[:1], factors != a.ONE)

    def weights(self) -> Iterator[tuple[Atom, Callable[[], Weight]]]:
        """Yield each variable in the order in which it is drawn. Most weights are never needed."""
        first = self.slot("state", (0, self.clusters[0].low))
        yield first, lambda: Weight(first, self.chain.start(first))
        for number, cluster in enumerate(self.clusters):
            if number:
                yield self.slot("state", (number, cluster.low)), partial(self._gap, number - 1)
            for place in range(cluster.low, cluster.high):
                for sort, lag in (("action", 0), ("state", 1), ("outcome", 0)):
                    yield self.slot(sort, (number, place + lag)), partial(self._in_move, sort, number, place)

    def _in_move(self, sort: str, number: int, place: int) -> Weight:
        names = (("state", 0), ("action", 0), ("state", 1), ("outcome", 0))
        move: dict[tuple[str, int], Argument] = {(x, lag): self.slot(x, (number, place + lag)) for x, lag in names}
        time, count = self.clusters[number].time(place), {"action": 2, "state": 3, "outcome": 4}[sort]
        law = {"action": self.chain.policy, "state": self.chain.kernel, "outcome": self.chain.outcomes}[sort]
        del move["outcome", 0]
        slots = [self.slot(x, (number, place + lag)) for x, lag in names[:count]]
        factors = self._factors((number, place), move, time) if sort == "state" else a.ONE
        value = a.times(law(time, *slots), factors)
        others = tuple(x for x in slots[:-1] if any(x in a.parts_of(monomial.atoms) for monomial in value))
        return Weight(slots[-1], value, others, factors != a.ONE)

    def _stretches(self, assignments: dict[Atom, Argument]) -> list[Stretch]:
        stretches: list[Stretch] = [[]]
        for slot, weight in self.weights():
            stretches[-1].append((slot, weight))
            if slot in assignments and slot.head.sort == "state":
                stretches.append([])
        return stretches

    def joint(self, body: Polynomial, wanted: set[Atom], assignments: dict[Atom, Argument]) -> Polynomial:
        """Return the mean of a body in the wanted slots, given the values of others.

        The chain falls into stretches, each ending with a given state. One that the body does not look at has the same
        probability above and below the bar.
        """
        plain = _Path(self.chain, self.clusters, {}, self.functions)
        for stretch, below in zip(self._stretches(assignments), plain._stretches(assignments), strict=True):
            if self.products or any(slot in wanted and slot not in assignments for slot, _ in stretch):
                body = self._summed(body, stretch, wanted | assignments.keys(), assignments)
                body = a.times(
                    body, self.functions.power(plain._summed(a.ONE, below, set(assignments), assignments), -1)
                )
        note(*[Fact.MARKOV] * any(slot.head.sort == "state" for slot in assignments))
        return tuple(a.with_values(monomial, assignments) for monomial in body)

    def _summed(
        self,
        body: Polynomial,
        stretch: Stretch,
        wanted: set[Atom],
        assignments: dict[Atom, Argument],
    ) -> Polynomial:
        """Sum out the variables of a stretch, from the last to the first."""
        wanted = set(wanted)
        for slot, make in reversed(stretch):
            if slot not in wanted and not (self.products and slot.head.sort == "state"):
                continue
            weight = make()
            if not (slot in wanted or weight.has_products) or (
                slot in assignments and assignments.keys() >= {*weight.others} and slot.head.sort != "state"
            ):
                continue
            if not weight.value:
                raise Unsupported("the chain changes with time")
            wanted |= {*weight.others}
            body, index = a.times(body, weight.value), a.new_index(slot.head.sort)
            if slot not in assignments:
                body = a.summed(tuple(a.with_values(monomial, {slot: index}) for monomial in body), index)
        return tidy(tuple(a.with_values(monomial, assignments) for monomial in body))


def _clusters(slots: list[Atom], ends: list[Form], origin: int) -> list[Cluster]:
    marks: dict[Parts, list[int]] = {(): [origin]}
    for time, lag in [*((time_of(slot), slot.head.sort != "state") for slot in slots), *((end, 0) for end in ends)]:
        marks.setdefault(time.parts, []).extend((time.constant, time.constant + lag))
    if any(max(places) - min(places) > WIDEST_CLUSTER for places in marks.values()):
        raise Unsupported("it looks at a late time")
    return [Cluster({parts: 0}, min(places), max(places)) for parts, places in marks.items()]


def mean(
    monomial: Monomial, chain: ProcessLaws, assignments: dict[Atom, Argument], context: Limits, functions: Functions
) -> Polynomial:
    """Return the mean given that some slots have values. Times before the origin don't count, and give 0."""
    if any(not set(chain.slots.values()).isdisjoint(hidden_in(factor, False)) for factor in monomial.atoms):
        raise Unsupported("a function takes a whole trajectory")
    own = [factor for factor in monomial.atoms if any(map(chain.owns, a.parts_of(factor.args)))]
    products = {factor: monomial.atoms[factor] for factor in own if factor.head is a.PREFIX}
    if not own:
        return (monomial,)
    body, context = a.without(monomial, *products), context | monomial.limits
    slots = list(dict.fromkeys(x for x in a.parts_of(body.atoms) if isinstance(x, Atom) and chain.owns(x)))
    ends = [time_of(factor) for factor in products]
    if any(a.mentions(slot, a.TICK) for slot in slots) or not all(
        implies(context, x.shifted(-chain.origin)) for x in ends
    ):
        raise Unsupported("a product over time starts too early, or stands inside a function")
    started = limits_of(*(time_of(slot).shifted(-chain.origin) for slot in (*assignments, *slots)))
    result: Polynomial = ()
    for clusters, limits in _layouts(_clusters([*assignments, *slots], ends, chain.origin), context | started):
        path = _Path(chain, clusters, products, functions)
        names = {slot: path.slot(slot.head.sort, path.place(time_of(slot))) for slot in (*assignments, *slots)}
        placed = a.with_values(body._replace(limits=body.limits | (limits - context)), names)
        result += path.joint((placed,), {names[slot] for slot in slots}, {names[x]: y for x, y in assignments.items()})
    return result
