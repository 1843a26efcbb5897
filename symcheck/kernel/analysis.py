"""What can be read off a claim without evaluating it."""

from itertools import product
from math import prod
from random import Random

from symcheck.core import build
from symcheck.core import terms as t
from symcheck.core.claims import Claim
from symcheck.theories.signatures import walk_expanded

LARGEST_INTEGER = 6
LARGEST_BOUNDED_INTEGER = 250  # tried in a bound that no trajectory depends on
MAX_VALUATIONS = 2_500
MIRRORED = {"=": "=", "!=": "!=", "<": ">", "<=": ">=", ">": "<", ">=": "<="}
Replacements = dict[str, tuple[tuple[t.Var, ...], t.Term]]


def is_piecewise(term: t.Term) -> bool:
    match term:
        case t.Param():
            return term.domain == "choice"
        case t.Fn():
            return term.name in ("abs", "max", "min") and term.result != "int"
        case t.Over() | t.Range():
            return term.operator not in ("sum", "prod")
        case t.Test():
            return "real" in (term.left.result, term.right.result)
        case t.Pow():
            return term.exponent.result != "int"
    return isinstance(term, t.Optimal | t.FixedPoint | t.Member)


def _indices(term: t.Term) -> list[t.Term]:
    """Return the parts of a term that say where in a range of integers it looks."""
    if isinstance(term, t.Range | t.SlotSum | t.Listing):
        return [end for end in (term.low, term.high) if end]
    if isinstance(term, t.Test | t.Fn | t.Slot | t.Sample | t.Param | t.Member | t.Applied | t.Recursion):
        return [child for child in term.children if child.result == "int"]
    return []


def _literals(terms: list[t.Term]) -> set[int]:
    return {int(abs(term.value)) for term in t.walk(*terms) if isinstance(term, t.Num)}


class Analysis:
    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.replacements: Replacements = {}
        self.bounds: dict[str, list[tuple[str, t.Term]]] = {}
        self.given_laws: list[t.Param] = []  # distributions that an assumption sets
        self.conditions: list[t.Test] = []
        self.integer_conditions: list[t.Test] = []
        integers = {var for var in claim.left.free | claim.right.free if var.sort == "int"} - {t.COMPONENT}
        # Conditions that pick the values of the free variables at which the claim is made.
        self.instances = [test for test in claim.instances if test.parameters or len(test.scalars) < len(test.free)]
        integers |= {var for test in self.instances for var in test.scalars}
        for assumption in (*claim.assumptions, *claim.instances):
            if assumption in self.instances and assumption.free:
                continue
            if assumption.parameters or len(assumption.scalars) < len(assumption.free):
                self._assume(assumption)
            elif not assumption.free or assumption.free & integers:
                self.integer_conditions.append(assumption)
                integers |= set(assumption.scalars)
        self.instances = [test for test in self.instances if test.free]
        self.integers = sorted(integers, key=lambda var: var.name)
        self.terms = walk_expanded(claim.left, claim.right, *(body for _, body in self.replacements.values()))
        self.piecewise = any(map(is_piecewise, self.terms))
        self.has_parameters = any(isinstance(term, t.Param | t.Applied | t.Var | t.Slot) for term in self.terms)
        self.takes_limits = any(isinstance(term, t.Limit) for term in self.terms)
        self.has_paths = any(isinstance(x, t.Slot | t.Sample | t.Recursion | t.Listing) for x in self.terms)
        self.sampled = any(isinstance(term, t.Sample) for term in self.terms)
        self.general = any(
            isinstance(x, t.Listing) or (isinstance(x, t.Process) and x.memory != "markov") for x in self.terms
        )
        self.sorts = {term.result for term in t.walk(*self.terms, *self.conditions) if t.is_finite(term.result)}
        self.applied = {x.name for x in t.walk(*self.terms, *self.conditions) if isinstance(x, t.Applied)}
        self.open_sorts = sorted(filter(t.is_open, self.sorts))
        self.index_literals = _literals([x for term in self.terms + self.integer_conditions for x in _indices(term)])
        numbers = [term.value for term in self.terms if isinstance(term, t.Num)]
        self.largest_literal = max((max(abs(x.numerator), x.denominator) for x in numbers), default=1)

    @property
    def is_restricted(self) -> bool:
        """Whether a hypothesis is met only by some models, and not by construction."""
        return bool(self.conditions or self.instances)

    def _assume(self, assumption: t.Test) -> None:
        """Meet an assumption by construction where it sets or bounds one parameter; otherwise by rejection."""
        relation, left, right = assumption.relation, assumption.left, assumption.right
        if (
            isinstance(left, t.Fn)
            and left.name == "abs"
            and relation in ("<", "<=")
            and isinstance(left.args[0], t.Param)
        ):
            self._assume(t.Test(relation, left.args[0], right))
            self._assume(t.Test(MIRRORED[relation], left.args[0], build.negate(right)))
            return
        for sign, param, other in ((relation, left, right), (MIRRORED[relation], right, left)):
            if not isinstance(param, t.Param) or param.name in other.parameters or param.domain in t.MATRIX_DOMAINS:
                continue
            variables = tuple(arg for arg in param.args if isinstance(arg, t.Var))
            if len(set(variables)) < len(param.args):
                continue
            circular = param.name in self.replacements or param.name in self.behind(other)
            if sign == "=" and other.free <= set(variables) and not circular:
                self.replacements[param.name] = (variables, other)
                if param.domain == "distribution":
                    self.given_laws.append(param)
                    self.conditions.append(t.Test(">=", other, build.ZERO))
                    self.conditions.append(build.equal(build.total(variables[-1], other), build.ONE))
                if param.role == "discount":
                    self.conditions += [t.Test(">=", other, build.ZERO), t.Test("<=", other, build.ONE)]
                return
            spans = [var for var in other.free if t.is_finite(var.sort) and not param.args]
            is_bound = sign not in ("=", "!=") and len(spans) == len(other.free) and param.domain != "distribution"
            if is_bound and not circular and (param.domain != "unit" or not other.parameters):
                for var in sorted(spans, key=lambda var: var.name):
                    other = t.Over("max" if sign[0] == ">" else "min", var, other)
                self.bounds.setdefault(param.name, []).append((sign, other))
                break
        self.conditions.append(assumption)

    def behind(self, term: t.Term) -> set[str]:
        """Return the parameters that a term needs, also through what sets or bounds them."""
        found, waiting = set[str](), list(term.parameters)
        while waiting:
            if (name := waiting.pop()) not in found:
                found.add(name)
                sources = [end for _, end in self.bounds.get(name, ())] + list(self.replacements.get(name, ())[1:])
                waiting += [other for source in sources if isinstance(source, t.Term) for other in source.parameters]
        return found

    def valuations(self, random: Random) -> tuple[list[dict[t.Var, int]], bool]:
        """Return values for the free integers, the smallest first, and whether that is all of them."""
        past = {literal + step for literal in self.index_literals for step in (-1, 0, 1, 2) if literal > 4}
        if self.claim.relation != "=" and not self.has_paths:
            past.add(min(max(2 * self.largest_literal, 20), LARGEST_BOUNDED_INTEGER))
        values = sorted({*range(LARGEST_INTEGER + 1), *past})
        complete = prod(len(values) for _ in self.integers) <= MAX_VALUATIONS
        if complete:
            rows = list(product(values, repeat=len(self.integers)))
        else:
            rows = [tuple(random.choice(values) for _ in self.integers) for _ in range(MAX_VALUATIONS)]
        return [dict(zip(self.integers, row, strict=True)) for row in sorted(rows, key=sum)], complete
