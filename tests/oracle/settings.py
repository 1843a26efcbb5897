"""Random formulas outside the MDP: about a joint law, arrays, the tokens of a response, and independent samples.

A value is computed from a dict with the variables and the "world".
"""

import re
from fractions import Fraction
from itertools import product
from math import prod

from tests.oracle.arithmetic import Jet, determinant, divide, slope, solve
from tests.oracle.formulas import ATOM, FACTOR, OPEN, PRODUCT, SUM, Algebra, Formula


class Setting(Algebra):
    """`preamble` introduces the symbols, and `other_side` has the variables that are `free`."""

    preamble, other_side, free, shape = "", "0", (), (2, 2)

    def formula(self, depth):
        if depth <= 0:
            return self.leaf()
        if rule := self.pick(self.plus, self.minus, self.times, self.over, None, None, None):
            return rule(self.formula(depth - 1), self.formula(depth - 1))
        return self.operator(depth - 1)


class JointLaw(Setting):
    preamble = "Let $p(x, y, z)$ be a joint distribution."
    other_side, free, shape = "p(x, y, z)", "xyz", (3, 1)

    @staticmethod
    def mass(env, fixed):
        """Multiply up the joint law from whichever conditionals the model has, and sum it over the rest."""
        world = env["world"]
        factors = {found.groups("") for x in world.numbers if (found := re.match(r"p\((\w)\|?([\w,]*)\)", x))}

        def chance(values, of, given):
            name = f"p({of}|{given})" if given else f"p({of})"
            return world.row(name, "state", *(values[x] for x in given.split(",") if x))[values[of]]

        points = (dict(zip("xyz", row, strict=True)) for row in product(world.all("state"), repeat=3))
        matching = (values for values in points if all(values[x] == env[x] for x in fixed))
        return sum(prod(chance(values, *factor) for factor in factors) for values in matching)

    def law(self, targets, given):
        text = ", ".join(targets) + (self.pick("|", r" \mid ") + ", ".join(given) if given else "")
        return Formula(f"p({text})", lambda env: divide(self.mass(env, targets + given), self.mass(env, given)), FACTOR)

    def leaf(self):
        letters, cut = self.random.sample("xyz", self.pick(1, 2, 3)), self.pick(1, 1, 2)
        if self.pick(True, False, False):
            return Formula(f"f({letters[0]})", lambda env: env["world"].number("f", env[letters[0]]), FACTOR)
        return self.law(letters[:cut], letters[cut:])

    def operator(self, depth):
        bound, *given = self.random.sample("xyz", self.pick(1, 2))
        body, law = self.formula(depth), self.law([bound], given)
        if self.pick(True, False):
            text, summand = rf"\sum_{bound} {self.held(body, ATOM)}", body
        else:
            text, summand = rf"\mathbb{{E}}_{{{bound} \sim {law.text}}}[{body.text}]", self.times(law, body)
        return Formula(text, lambda env: sum(summand.value(env | {bound: x}) for x in env["world"].all("state")), OPEN)


def transposed(rows):
    return [list(column) for column in zip(*rows, strict=True)]


def matrix_product(left, right):
    return [[sum(x * y for x, y in zip(row, column, strict=True)) for column in transposed(right)] for row in left]


class Arrays(Setting):
    """A vector is a matrix with one column. The sizes are d = 2 and n = 3."""

    preamble = (
        r"Let $u, v \in \mathbb{R}^d$, $w \in \mathbb{R}^n$, $A, M \in \mathbb{R}^{d \times d}$, "
        r"$B \in \mathbb{R}^{n \times d}$ and $C \in \mathbb{R}^{n \times n}$."
    )
    shape = (1, 1, 2, (("dimension d", 2), ("dimension n", 3)))
    NAMES = (("d", "1", "uv"), ("n", "1", "w"), ("d", "d", "AM"), ("n", "d", "B"), ("n", "n", "C"))

    def named(self, rows, columns):
        names = [name for *shape, letters in self.NAMES if shape == [rows, columns] for name in letters]
        if not names:
            array = self.named(columns, rows)
            return Formula(array.text + self.pick(r"^\top", "^T"), lambda env: transposed(array.value(env)), FACTOR)
        name = self.pick(*names)

        def entries(env):
            world = env["world"]
            places = [(j,) for j in world.all(f"dimension {columns}")] if columns != "1" else [()]
            plain = [[world.number(name, i, *j) for j in places] for i in world.all(f"dimension {rows}")]
            return (
                [[x + Jet(0, int(env["moving"] == i)) for x in row] for i, row in enumerate(plain)]
                if (name == "u" and "moving" in env)
                else plain
            )

        return Formula(name, entries)

    def array(self, rows, columns, depth):
        kind = self.pick("sum", "product", "product", "transpose", "inverse") if depth > 0 else None
        if kind == "sum":
            x, y = (self.array(rows, columns, depth - 1) for _ in "xy")

            def total(env):
                return [
                    list(map(sum, zip(*pair, strict=True))) for pair in zip(x.value(env), y.value(env), strict=True)
                ]

            return Formula(f"{x.text} + {y.text}", total, SUM)
        if kind == "product":
            return self.multiplied(rows, self.pick("d", "n"), columns, depth - 1)
        if kind == "transpose":
            x = self.array(columns, rows, depth - 1)
            return Formula(rf"({x.text})^\top", lambda env: transposed(x.value(env)), FACTOR)
        if kind == "inverse" and rows != "1":
            x, y = self.array(rows, rows, depth - 1), self.array(rows, columns, depth - 1)
            return Formula(
                f"{self.held(x, ATOM)}^{{-1}} {self.held(y, PRODUCT)}",
                lambda env: transposed([solve(x.value(env), column) for column in transposed(y.value(env))]),
                PRODUCT,
            )
        return self.named(rows, columns)

    def multiplied(self, rows, inner, columns, depth):
        x, y = self.array(rows, inner, depth), self.array(inner, columns, depth)
        text = f"{self.held(x, PRODUCT)} {self.held(y, PRODUCT)}"
        return Formula(text, lambda env: matrix_product(x.value(env), y.value(env)), PRODUCT)

    def leaf(self, depth=0):
        form = self.multiplied("1", self.pick("d", "n"), "1", depth)
        return Formula(f"({form.text})", lambda env: form.value(env)[0][0])

    def operator(self, depth):
        size, kind = self.pick("d", "n"), self.pick("form", "trace", "det", "norm", "gradient")
        if kind == "form":
            return self.leaf(depth + 1)
        if kind == "gradient":
            body = self.times(self.leaf(depth), Formula(r"(u^\top u)", self.square))

            def along_v(env):
                rates = (slope(body.value(env | {"moving": i})) for i in range(2))
                return sum(env["world"].number("v", i) * rate for i, rate in enumerate(rates))

            return Formula(rf"(v^\top \nabla_u ({body.text}))", along_v)
        x = self.array(size, "1" if kind == "norm" else size, depth)
        if kind == "norm":
            return Formula(rf"\|{x.text}\|_2^2", lambda env: sum(row[0] ** 2 for row in x.value(env)), FACTOR)
        if kind == "det":
            return Formula(rf"\det({x.text})", lambda env: determinant(x.value(env)), FACTOR)
        return Formula(rf"\mathrm{{tr}}({x.text})", lambda env: sum(x[i] for i, x in enumerate(x.value(env))), FACTOR)

    @staticmethod
    def square(env):
        entries = [env["world"].number("u", i) + Jet(0, int(env["moving"] == i)) for i in range(2)]
        return sum(x * x for x in entries)


class Tokens(Setting):
    """The response y has the tokens 1 to T. Unless a mean binds it, it is the model's own."""

    other_side, free = r"\prod_{t=1}^T \pi(y_t | x, y_{<t})", "x"
    shape = (2, 1, 2, (("token", 2),))

    @staticmethod
    def chance(env, name):
        world = env["world"]
        y = env.get("y") or [world.choice("y", "token", t + 1) for t in range(env["T"])]
        return prod(world.row(name, "token", env["x"], *y[:t])[y[t]] for t in range(len(y)))

    def some_policy(self):
        return self.pick(("π", r"\pi"), ("π_θ", r"\pi_\theta"), ("π_ref", r"\pi_{\text{ref}}"))

    def leaf(self):
        name, pi = self.some_policy()
        text = self.pick(rf"{pi}(y \mid x)", rf"\left(\prod_{{t=1}}^T {pi}(y_t \mid x, y_{{<t}})\right)")
        return Formula(text, lambda env: self.chance(env, name), FACTOR)

    def operator(self, depth):
        (name, pi), body = self.some_policy(), self.formula(depth)

        def mean(env):
            responses = (env | {"y": y} for y in product(env["world"].all("token"), repeat=env["T"]))
            return sum(self.chance(inner, name) * body.value(inner) for inner in responses)

        return Formula(rf"\mathbb{{E}}_{{y \sim {pi}(\cdot \mid x)}}[{body.text}]", mean, FACTOR)


class Samples(Setting):
    """The mean, over N independent samples, of a formula in their sums."""

    preamble, shape = "Let $q$ be a distribution.", (3, 1)

    def formula(self, depth):
        body = self.times(self.leaf(), self.pick(self.plus, self.times, self.minus)(self.leaf(), self.leaf()))

        def mean(env):
            law = env["world"].row("q", "state")
            draws = product(range(len(law)), repeat=env["N"])
            return sum(prod(law[x] for x in draw) * body.value(env | {"draw": draw}) for draw in draws)

        return Formula(rf"\mathbb{{E}}_{{x_1, \dots, x_N \sim q}}[{body.text}]", mean, FACTOR)

    def leaf(self):
        name, kind = self.pick("f", "g"), self.pick("first", "sum", "mean", "pairs")

        def values(env, function=name):
            return [env["world"].number(function, x) for x in env["draw"]]

        if kind == "first":
            return Formula(f"{name}(x_1)", lambda env: values(env)[0], FACTOR)
        if kind == "pairs":
            return Formula(
                rf"\left(\sum_{{i=1}}^N \sum_{{j \ne i}} {name}(x_i) f(x_j)\right)",
                lambda env: sum(
                    x * y for i, x in enumerate(values(env)) for j, y in enumerate(values(env, "f")) if i != j
                ),
            )
        weight = r"\frac1N " * (kind == "mean")
        return Formula(
            rf"\left({weight}\sum_{{i=1}}^N {name}(x_i)\right)",
            lambda env: sum(values(env)) * Fraction(1, env["N"] if weight else 1),
        )


SETTINGS = (JointLaw, Arrays, Tokens, Samples)
