"""The value of one of the prover's polynomials on a model, in floats and by brute force."""

import math
from functools import partial
from itertools import product

import numpy as np
from flint import fmpq

from symcheck.core import terms as t
from symcheck.core.build import at
from symcheck.kernel.errors import NoValue
from symcheck.kernel.evaluate import family_of
from symcheck.kernel.model import Family, Key, Shape
from symcheck.kernel.points import Point
from symcheck.prove import algebra as a
from symcheck.prove.environment import Place, Translation
from symcheck.prove.integers import Form
from symcheck.prove.ranges import range_of
from symcheck.prove.rules import tidy
from symcheck.prove.translation import read
from symcheck.prove.values import BEST
from symcheck.search.completion import generic_trial
from symcheck.theories.signatures import OPTIMAL_ACTION_VALUE

# With a small discount, few terms of a series give all the digits that are compared.
DISCOUNT, TERMS, MOST_WORK = fmpq(1, 12), 11, 400_000


class Beyond(Exception):
    """The polynomial has an unknown function in it, or is too large to add up."""


class Values:
    def __init__(self, shared, trial):
        self.trial, self.model, self.known, self.work = trial, trial.model, {}, 0
        self.keys = {head: key for key, head in shared.heads.items()}

    def of(self, polynomial, env):
        return sum(self.monomial(monomial, env) for monomial in polynomial)

    def monomial(self, monomial, env):
        names = [*monomial.counters, *monomial.indices]
        ranges = [range(TERMS) if isinstance(x, int) else range(self.model.shape.size(x.sort)) for x in names]
        self.work += math.prod(map(len, ranges)) * (1 + len(monomial.atoms))
        if self.work > MOST_WORK:
            raise Beyond
        total = 0
        for values in product(*ranges):
            inner = env | dict(zip(names, values, strict=True))
            if all(self.argument(form, inner) >= 0 for form in monomial.limits):
                total += self.product(monomial.atoms, inner)
        return total * float(monomial.coefficient)

    def product(self, atoms, env):
        """A product over time is a quotient of two that start at 0, so their common factors cancel first."""
        result, counts = 1, {}
        for factor, exponent in atoms.items():
            if factor.head is a.PREFIX:
                for time in range(self.argument(factor.args[1], env)):
                    counts[factor.args[0], time] = counts.get((factor.args[0], time), 0) + exponent
            else:
                result *= self.argument(factor, env) ** float(exponent)
        return result * math.prod(
            self.argument(x, env | {a.TICK: time}) ** float(n) for (x, time), n in counts.items() if n
        )

    def argument(self, arg, env):
        if isinstance(arg, Form):
            return arg.constant + sum(env[name] * multiple for name, multiple in arg.parts)
        if isinstance(arg, a.Index) or arg.head.kind.startswith("hole"):
            if arg not in env:
                raise Beyond
            return env[arg]
        if arg.head is a.PREFIX:
            return self.product({arg: 1}, env)
        if arg.head.kind in ("max", "argmax", "walk", "inverse", "stationary"):
            return self.of_array(
                arg.head.kind, self.array(arg.args[0], env), *(self.argument(x, env) for x in arg.args[1:])
            )
        key = arg.head, tuple(self.argument(x, env) for x in arg.args)
        if key not in self.known:
            self.known[key] = self.call(*key)
        return self.known[key]

    def array(self, whole, env):
        holes = sorted(
            (x for x in whole.args if isinstance(x, a.Atom) and x.head.kind.startswith("hole")),
            key=lambda x: x.head.kind,
        )
        sizes = [self.model.shape.size(x.head.sort) for x in holes]
        places = product(*map(range, sizes))
        return np.reshape([self.argument(whole, env | dict(zip(holes, x, strict=True))) for x in places], sizes)

    def of_array(self, kind, array, *args):
        if kind in ("max", "argmax"):
            return array.max() if kind == "max" else int((array >= array.max() - 1e-12).argmax())
        if kind == "stationary":
            return np.linalg.matrix_power(array, 4096)[0, args[0]]
        return (np.linalg.inv(array) if kind == "inverse" else np.linalg.matrix_power(array, args[0]))[args[-2:]]

    def call(self, head, args):
        plain = {"log": math.log, "exp": math.exp, "abs": abs, "power": pow, "delta": lambda x, y: x == y}
        plain |= {"above": lambda x: x >= -1e-12, "below": lambda x: x < -1e-12}
        if head.kind in plain:
            return plain[head.kind](*args)
        if head.kind == "whole":
            return self.of(head.inner, dict(zip(head.variables, args, strict=True)))
        if head.kind == "number":
            return float(head.value)
        if head.kind.startswith("element"):
            return int(head.kind.split()[1])
        if head.kind == "size":
            return next(self.model.shape.size(sort) for (_, sort), x in a._by_sort.items() if x is head)
        if head.kind == "slot":
            return self.model.on_path(head.sort, *args)
        return self.parameter(head, self.keys[head], args)

    def parameter(self, head, key, args):
        if head.kind == "parameter" and isinstance(key[0], str):
            # The kernel numbers the entries of a gradient by integers, and the prover by the elements of a set.
            own = Family(*key[:3], key[3:])
            alike = [x for x, _ in self.model.values if x.name == own.name and len(x.sorts) == len(args)]
            return float(self.model.entries(own if own in alike else next(iter(alike), own), args)[0])
        if head.kind == "parameter" and key[0] is t.Member and key[1].startswith(BEST):
            (optimum,) = (x[0] for h, x in self.keys.items() if key[1] == f"{BEST}{h.serial}")
            best = t.Over("argmax", t.ACTION, OPTIMAL_ACTION_VALUE(*optimum.operands))
            return self.trial.evaluator.table(at(best, {t.STATE: t.Element("state", args[0])}), {}).data[0]
        if head.kind == "parameter" and key[0] is t.Member:
            return self.model.entries(Family(key[1], "other", "choice", key[3:], key[2]), args)[0]
        raise Beyond


def both_values(analysis, term, random):
    """Return the kernel's value of a term and that of its polynomial, or None if either has none."""
    integers = {var: random.randrange(4) for var in analysis.integers}
    rates = (x for x in analysis.terms if isinstance(x, t.Param) and x.domain == "unit" and not x.args)
    point = Point(Shape(*(analysis.claim.shape or (2, 2))), integers, {Key(family_of(x), ()): DISCOUNT for x in rates})
    trial = generic_trial(analysis, point, random.randrange(1000))
    elements = {
        x: random.randrange(point.shape.size(x.sort))
        for x in sorted(term.free, key=lambda x: x.name)
        if t.is_finite(x.sort)
    }
    shared = Translation(read, analysis.replacements, partial(range_of, analysis))
    try:
        trial.sides(integers)
        expected = trial.evaluator.table(
            at(term, {x: t.Element(x.sort, i) for x, i in elements.items()}), dict(integers)
        )
        names = {var: shared.variable(var) for var in (*integers, *elements)}
        env = {x.parts[0][0] if isinstance(x, Form) else x: (integers | elements)[var] for var, x in names.items()}
        polynomial = tidy(Place(shared).value(term))
        values = Values(shared, trial)
        if any(all(values.argument(form, env) >= 0 for form in region) for region in shared.excluded):
            return float(expected.data[0]), math.nan
        return float(expected.data[0]), values.of(polynomial, env)
    except (NoValue, Beyond):
        return None


def differ(values):
    return values is not None and not math.isclose(*values, rel_tol=1e-5, abs_tol=1e-6)
