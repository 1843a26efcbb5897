"""Scalar algebra, read by symcheck and by latex2sympy2, beside the value that it was written to have."""

from fractions import Fraction
from functools import cache

from latex2sympy2 import LatexCalculator

from tests.oracle.arithmetic import Undefined
from tests.oracle.comparison import left_side, trial_of, world_of
from tests.oracle.formulas import BRACKETS, Algebra, Formula

LETTERS = {"alpha": "α", "beta": "β", "lambda": "λ"}
calculator = cache(LatexCalculator)


class ScalarGrammar(Algebra):
    def __init__(self, random):
        super().__init__(random, BRACKETS[:3])

    def product(self, x, y):
        # latex2sympy2 takes x(y) for the call of a function.
        calls = self.held(y, 1).startswith(("(", r"\left"))
        return self.times(x, y, (r" \cdot ", r" \times ", *(() if calls else (" ", " "))))

    def formula(self, depth):
        if depth <= 0:
            name = self.pick(*LETTERS, None, None)
            return Formula("\\" + name, lambda env: env[name]) if name else self.number()
        if rule := self.pick(self.negated, self.raised, *[None] * 6):
            return rule(self.formula(depth - 1))
        rule = self.pick(self.plus, self.minus, self.product, self.product, self.over)
        return rule(self.formula(depth - 1), self.formula(depth - self.pick(1, 2)))


def read_three_ways(random):
    """Return a formula and each reader's value for it, which is None where it divides by zero."""
    formula = ScalarGrammar(random).formula(random.randint(1, 4))
    trial = trial_of(f"{formula.text} = 0", {}, (1, 1), {}, random.randrange(1000))
    values = {"symcheck": left_side(trial, {})}
    world = world_of(trial)
    env = {name: world.number(letter) for name, letter in LETTERS.items()}
    try:
        values["oracle"] = formula.value(env)
    except Undefined:
        # SymPy would cancel a zero denominator.
        return formula.text, values | {"oracle": None}
    read = calculator().parse(formula.text)
    values["latex2sympy2"] = Fraction(str(read.subs({x: env[x.name.lstrip("\\")] for x in read.free_symbols}).doit()))
    return formula.text, values
