"""The standard quantities of an MDP, straight from their definitions."""

from functools import cache

from tests.oracle.arithmetic import Jet, divide, solve
from tests.oracle.trajectories import MarkovProcess


class Textbook:
    """In a `moving` textbook the logits of π_θ have a slope, and so has all that depends on them."""

    def __init__(self, world, rewards_see_next_state, moving=False):
        self.world, self.rewards_see_next_state, self.moving = world, rewards_see_next_state, moving
        self.states, self.actions = world.all("state"), world.all("action")
        for name in ("policy", "kernel", "reward", "moves", "values", "optimal_values", "visits", "stationary"):
            setattr(self, name, cache(getattr(self, name)))

    @property
    def discount(self):
        return self.world.number("γ", unit=True)

    def start(self, s):
        return self.world.row("μ", "state")[s]

    def policy(self, name, s, a):
        weights = self.world.row(name, "action", s)
        if not (self.moving and name == "π_θ"):
            return weights[a]
        weights = [weight * Jet(1, self.world.number("∂π_θ", s, b)) for b, weight in enumerate(weights)]
        return divide(weights[a], sum(weights))

    def kernel(self, s, a, n):
        return self.world.row("P", "state", s, a)[n]

    def reward(self, s, a, n=None):
        if not self.rewards_see_next_state:
            return self.world.number("r", s, a)
        return self.after(s, a, lambda n: self.reward(s, a, n)) if n is None else self.world.number("r", s, a, n)

    def after(self, s, a, function):
        return sum(self.kernel(s, a, n) * function(n) for n in self.states)

    def under(self, name, s, function):
        return sum(self.policy(name, s, a) * function(a) for a in self.actions)

    def moves(self, name, s, n):
        return self.under(name, s, lambda a: self.kernel(s, a, n))

    def values(self, name):
        if name == "*":
            return self.optimal_values()
        return self.world.discounted(
            lambda s, n: self.discount * self.moves(name, s, n),
            lambda s: self.under(name, s, lambda a: self.reward(s, a)),
        )

    def optimal_values(self):
        return self.world.optimal_values(lambda s, a, n: self.discount * self.kernel(s, a, n), self.reward)

    def action_value(self, name, s, a):
        return self.reward(s, a) + self.discount * self.after(s, a, self.values(name).__getitem__)

    def visits(self, name):
        return self.world.discounted(lambda s, n: self.discount * self.moves(name, n, s), self.start)

    def stationary(self, name):
        balance = [[(s == n) - self.moves(name, n, s) for n in self.states] for s in self.states[1:]]
        return solve([[1] * len(self.states), *balance], [1] + [0] * len(balance))

    def visitation(self, reading, name, s):
        if reading == "stationary":
            return self.stationary(name)[s]
        return self.visits(name)[s] * (1 - self.discount if reading == "normalized" else 1)

    def process(self, name):
        return MarkovProcess(
            self.world, "τ", 0, self.start, lambda _, s, a: self.policy(name, s, a), lambda _, *move: self.kernel(*move)
        )
