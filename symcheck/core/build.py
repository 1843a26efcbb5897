"""Shorthands that build terms. They fold constants, and drop nothing that could be undefined."""

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache, reduce
from math import prod
from typing import Any, cast

from symcheck.core import linear
from symcheck.core.terms import MOVE, Add, At, Mul, Named, Num, Over, Param, Pow, Term, Test, Var

# Longer sums and products stay nested: flattening a shared one would double it at each level.
LONGEST = 32


@lru_cache(maxsize=256)
def number(value: int | Fraction) -> Num:
    return Num(Fraction(value))


ZERO, ONE, MINUS_ONE = number(0), number(1), number(-1)


def _flattened(terms: tuple[Term, ...], kind: type[Add | Mul]) -> list[Term]:
    return [
        part
        for term in terms
        for part in (term.children if isinstance(term, kind) and len(term.children) < LONGEST else (term,))
    ]


def add(*terms: Term) -> Term:
    flat = _flattened(terms, Add)
    constant = sum(part.value for part in flat if isinstance(part, Num))
    rest: list[Term] = [part for part in flat if not isinstance(part, Num)]
    if constant or not rest:
        rest.append(number(constant))
    return rest[0] if len(rest) == 1 else Add(tuple(rest))


def mul(*factors: Term) -> Term:
    flat = _flattened(factors, Mul)
    constant = prod(part.value for part in flat if isinstance(part, Num))
    rest: list[Term] = [part for part in flat if not isinstance(part, Num)]
    if constant != 1 or not rest:
        rest.insert(0, number(constant))
    return rest[0] if len(rest) == 1 else Mul(tuple(rest))


def negate(term: Term) -> Term:
    return mul(MINUS_ONE, term)


def subtract(left: Term, right: Term) -> Term:
    return add(left, negate(right))


def shift(term: Term, by: int) -> Term:
    return add(term, number(by))


def divide(top: Term, bottom: Term) -> Term:
    if isinstance(bottom, Num) and bottom.value:
        return mul(number(1 / bottom.value), top)
    return mul(top, Pow(bottom, MINUS_ONE))


def equal(left: Term, right: Term) -> Test:
    return Test("=", left, right)


def total(variables: Var | tuple[Var, ...], *factors: Term) -> Term:
    """Sum a product over finite variables."""
    body = mul(*factors)
    for var in reversed(variables if isinstance(variables, tuple) else (variables,)):
        body = Over("sum", var, body)
    return body


def at(body: Term, values: dict[Var, Term]) -> Term:
    changes = {var: value for var, value in values.items() if var is not value and var in body.free}
    if isinstance(body, Param) and all(isinstance(arg, Var) or arg.free.isdisjoint(changes) for arg in body.args):
        args = tuple(changes.get(arg, arg) if isinstance(arg, Var) else arg for arg in body.args)
        return Param(body.name, body.role, body.domain, args)
    if isinstance(body, Named) and all(isinstance(arg, Var) for arg in body.args):
        inside = {var for operand in body.operands for var in operand.free} - set(MOVE)
        if inside.isdisjoint(changes):
            return Named(body.name, body.operands, tuple(changes.get(cast(Var, arg), arg) for arg in body.args))
    return At(body, tuple(changes), tuple(changes.values())) if changes else body


def rewritten(term: Term, change: Callable[[Term], Term | None]) -> Term:
    """Replace each outermost part for which `change` returns a term."""
    done: dict[Term, Term] = {}

    def visit(part: Any) -> Any:
        if isinstance(part, tuple):
            return tuple(map(visit, part))
        if isinstance(part, Term) and part not in done:
            done[part] = change(part) or type(part)(*visit(part.parts))
        return done[part] if isinstance(part, Term) else part

    return cast(Term, visit(term))


def _linear(term: Term) -> linear.Linear[Term]:
    match term:
        case Num(value):
            return {None: int(value)}
        case Mul((Num(scale), other)):
            return linear.plus({}, _linear(other), int(scale))
        case Add(parts):
            return reduce(linear.plus, map(_linear, parts))
    return {term: 1}


def gap(left: Term, right: Term) -> int | None:
    """Return left - right for two integers, if it is the same for all values of their variables."""
    return linear.constant(linear.plus(_linear(left), _linear(right), -1))
