"""Expectations by enumeration: branch on each variable of the trajectory that the integrand looks at."""

from collections import defaultdict
from functools import cache

from tests.oracle.arithmetic import Undefined, divide, value

LONGEST_PLAIN_PRODUCT = 4


class Unseen(Exception):
    """The integrand looked at a variable that has no value yet."""


def look(track, seen, sort, time):
    """`seen` is a sorted tuple of (time, sort, value)."""
    for entry in reversed(seen):
        if entry[0] == time and entry[1] == sort:
            return entry[2]
    raise Unseen(track, sort, time)


class Process:
    """A law of trajectories. `probability(seen)` is the chance of some of their variables."""

    def __init__(self, world, track, origin):
        self.world, self.track, self.origin = world, track, origin

    def branches(self, function, seen=()):
        """Yield each possible way to extend `seen` until the function has a value, with its chance and that value."""
        chance = self.probability(seen)
        if not value(chance):
            return
        try:
            result = function(seen)
        except Unseen as unseen:
            track, sort, time = unseen.args
            if track != self.track:
                raise
        else:
            yield seen, chance, result
            return
        if time < self.origin:
            raise Undefined("a time before the start")
        for x in self.world.all(sort):
            yield from self.branches(function, tuple(sorted((*seen, (time, sort, x)))))

    def mean(self, *factors):
        def integrand(seen):
            result = 1
            for factor in factors:
                if (result := result * factor(seen)) == 0:
                    break
            return result

        return sum(chance * result for _, chance, result in self.branches(integrand))


class MarkovProcess(Process):
    """The laws are start(s), policy(t, s, a), kernel(t, s, a, s') and outcomes(s, a, s', outcome)."""

    def __init__(self, world, track, origin, start, policy, kernel, outcomes=None):
        super().__init__(world, track, origin)
        self.start, self.policy, self.kernel, self.outcomes = start, policy, kernel, outcomes
        self._arrivals, self._moves = cache(self._arrivals), cache(self._moves)

    def probability(self, seen):
        if not seen:
            return 1
        last = seen[-1][0]
        return sum(self._arrivals(last + any(time == last and sort != "state" for time, sort, _ in seen), seen))

    def mean(self, *factors):
        """Take a long product one factor at a time, and merge the branches that agree from the present state on."""
        if len(factors) <= LONGEST_PLAIN_PRODUCT:
            return super().mean(*factors)
        starts = {x: min(seen[0][0] if seen else self.origin for seen, _, _ in self.branches(x)) for x in factors}
        weights = {(): 1}
        for factor in sorted(factors, key=starts.get):
            now, merged = starts[factor], defaultdict(int)

            def from_now(seen, now=now, factor=factor):
                look(self.track, seen, "state", now)
                return factor(seen)

            for past, weight in weights.items():
                for seen, chance, result in self.branches(from_now, past):
                    merged[tuple(x for x in seen if x[0] >= now)] += weight * result * chance
            weights = {seen: divide(weight, self.probability(seen)) for seen, weight in merged.items()}
        return sum(weight * self.probability(seen) for seen, weight in weights.items())

    def _moves(self, time, state, action, outcome):
        """Return the chance of each next state, jointly with the action and the outcome where those are given."""
        return [
            sum(
                self.policy(time, state, a)
                * self.kernel(time, state, a, n)
                * (1 if outcome is None else self.outcomes(state, a, n, outcome))
                for a in (self.world.all("action") if action is None else [action])
            )
            for n in self.world.all("state")
        ]

    def _arrivals(self, time, seen):
        """Return the chance of each state at a time, jointly with what was seen up to it."""
        states = self.world.all("state")
        if time == self.origin:
            chances = [self.start(s) for s in states]
        else:
            move = {sort: x for when, sort, x in seen if when == time - 1}
            before = self._arrivals(time - 1, tuple(x for x in seen if x[0] < time - 1 or x[:2] == (time - 1, "state")))
            rows = [
                (chance, self._moves(time - 1, s, move.get("action"), move.get("outcome")))
                for s, chance in enumerate(before)
                if chance
            ]
            chances = [sum(chance * row[n] for chance, row in rows) for n in states]
        state = next((x for when, sort, x in seen if (when, sort) == (time, "state")), None)
        return [chance if state in (None, s) else 0 for s, chance in enumerate(chances)]


class HistoryProcess(Process):
    """Each variable may depend on all earlier ones. `law(sort, past)` is its distribution."""

    def __init__(self, world, track, origin, sorts, law):
        super().__init__(world, track, origin)
        self.sorts, self.law = sorts, law

    def probability(self, seen, past=()):
        if not seen:
            return 1
        steps, place = divmod(len(past), len(self.sorts))
        slot = (self.origin + steps, self.sorts[place])
        wanted = [entry[2] for entry in seen if entry[:2] == slot]
        rest, row = tuple(entry for entry in seen if entry[:2] != slot), self.law(slot[1], past)
        return sum(row[x] * self.probability(rest, (*past, x)) for x in wanted or self.world.all(slot[1]))
