"""A formula as LaTeX together with its value, and the arithmetic that combines formulas in varied spellings."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

from tests.oracle.arithmetic import absolute, divide, extreme, power

# How tightly a formula holds together. An OPEN one ends in an operator, such as a sum, that would take in more.
SUM, OPEN, PRODUCT, FACTOR, ATOM = range(5)
BRACKETS = [("(", ")"), ("(", ")"), (r"\left(", r"\right)"), ("[", "]"), (r"\big[", r"\big]"), (r"\Bigl(", r"\Bigr)")]
BARS = [(r"\left|", r"\right|"), (r"\lvert ", r"\rvert "), ("|", "|")]


class Formula(NamedTuple):
    text: str
    value: Callable  # of a dict that gives each variable its value
    level: int = ATOM


def variable(name):
    return Formula(name, lambda env: env[name])


def constant(number, text=None):
    return Formula(text or str(number), lambda env: number)


class Algebra:
    def __init__(self, random, brackets=BRACKETS):
        self.random, self.brackets = random, brackets

    def pick(self, *options):
        return self.random.choice(options)

    def held(self, formula, level):
        """Return the text, in brackets unless it holds together at this level."""
        if formula.level >= level:
            return formula.text
        opening, closing = self.random.choice(self.brackets)
        return f"{opening}{formula.text}{closing}"

    def script(self, text):
        return text if len(text) == 1 and self.pick(True, False) else f"{{{text}}}"

    def number(self):
        text = self.pick("2", "1", "3", "10", "0.5", "1.25", "7")
        return constant(Fraction(text), text)

    def plus(self, x, y):
        return Formula(f"{x.text} + {y.text}".replace("+ -", "-"), lambda env: x.value(env) + y.value(env), SUM)

    def minus(self, x, y):
        return Formula(f"{x.text} - {self.held(y, OPEN)}", lambda env: x.value(env) - y.value(env), SUM)

    def negated(self, x):
        return Formula(f"-{self.held(x, OPEN)}", lambda env: -x.value(env), SUM)

    def times(self, x, y, signs=(" ", " ", r" \, ", r" \cdot ", r" \times ")):
        left, right = self.held(x, PRODUCT), self.held(y, OPEN)
        # Side by side, these would be one number, a mixed number, or bars that pair up in two ways.
        clash = right[0].isdigit() or (left[-1].isdigit() and "frac" in right[:6]) or "|" in (left[-1], right[0])
        sign = r" \cdot " if clash else self.pick(*signs)
        level = OPEN if y.level == OPEN else PRODUCT
        return Formula(left + sign + right, lambda env: x.value(env) * y.value(env), level)

    def over(self, x, y):
        def quotient(env):
            return divide(x.value(env), y.value(env))

        command = self.pick(r"\frac", r"\frac", r"\dfrac", r"\tfrac", "/")
        if command == "/":
            return Formula(f"{self.held(x, PRODUCT)} / {self.held(y, FACTOR)}", quotient, SUM)
        return Formula(f"{command}{{{x.text}}}{{{y.text}}}", quotient, FACTOR)

    def raised(self, x, n=None):
        n = n or constant(self.pick(2, 3, -1, -2))
        text = f"{self.held(x, ATOM)}^{self.script(n.text)}"
        return Formula(text, lambda env: power(x.value(env), n.value(env)), FACTOR)

    def magnitude(self, x):
        opening, closing = self.pick(*BARS[: 2 if "|" in x.text or r"\vert" in x.text else 3])
        return Formula(f"{opening}{x.text}{closing}", lambda env: absolute(x.value(env)))

    def larger(self, x, y):
        name, (opening, closing) = self.pick("max", "min"), self.pick(("(", ")"), (r"\{", r"\}"))
        text = rf"\{name}{opening}{x.text}, {y.text}{closing}"
        return Formula(text, lambda env: extreme(name, (x.value(env), y.value(env))), FACTOR)
