"""Integers, states and actions as the arguments of atoms. Each is a list of cases."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple

from symcheck.core import terms as t
from symcheck.kernel.errors import Unsupported
from symcheck.prove import algebra as a
from symcheck.prove.algebra import Argument, Atom, Polynomial
from symcheck.prove.environment import Place
from symcheck.prove.integers import ANYWHERE, Form, Limits, implies, is_empty
from symcheck.prove.rules import tidy


class Branch(NamedTuple):
    value: Any
    limits: Limits = ANYWHERE
    weight: Polynomial = a.ONE  # an indicator


def _inside(case: Branch, cases: Iterable[Branch]) -> Iterator[Branch]:
    for inner in cases:
        weight = inner.weight if case.weight is a.ONE else a.times(case.weight, inner.weight)
        yield Branch(inner.value, case.limits | inner.limits, weight)


def _at(case: Branch, place: Place) -> Place:
    return place.within(case.limits) if case.weight is a.ONE else place.within(case.limits)._replace(is_reached=False)


def _split(form: Form, place: Place) -> list[Branch]:
    """Return the cases of whether a form is at least 0."""
    if implies(place.context, form) or implies(place.context, form.negation):
        return [Branch(implies(place.context, form))]
    return [Branch(True, frozenset([form])), Branch(False, frozenset([form.negation]))]


def truths(condition: t.Term, place: Place) -> list[Branch]:
    """Return the cases of a 0/1 term, as limits if integers decide it."""
    value = tidy(place.value(condition))
    if any(monomial.atoms or not monomial.is_plain for monomial in value):
        return [Branch(True, weight=value), Branch(False, weight=a.minus(a.ONE, value))]
    regions = [ANYWHERE]
    for form in sorted({form for monomial in value for form in monomial.limits}):
        regions = [region | case.limits for region in regions for case in _split(form, place.within(region))]
    sums = (sum(x.coefficient for x in value if not is_empty(place.context | y | x.limits)) for y in regions)
    return [Branch(bool(total), region) for total, region in zip(sums, regions, strict=True)]


def combinations(terms: Sequence[t.Term], place: Place) -> list[Branch]:
    """Return the cases of some terms together, each with a tuple of arguments."""
    found = [Branch(())]
    for term in terms:
        found = [
            x._replace(value=(*case.value, x.value))
            for case in found
            for x in _inside(case, cases(term, _at(case, place)))
        ]
    return found


def over(found: Iterable[Branch], place: Place, body: Callable[[Any, Place], Polynomial]) -> Polynomial:
    """Return the polynomial that is `body` in each case."""
    total: Polynomial = ()
    for case in found:
        value = body(case.value, _at(case, place))
        total += a.times(a.where(case.limits), case.weight, value) if case[1:] != (ANYWHERE, a.ONE) else value
    return total


def _then(found: Iterable[Branch], place: Place, body: Callable[[Any, Place], Iterable[Branch]]) -> list[Branch]:
    return [x for case in found for x in _inside(case, body(case.value, _at(case, place)))]


def forms(args: Iterable[Argument]) -> list[Form]:
    if not all(isinstance(arg, Form) for arg in args):
        raise Unsupported("it computes with the number of an element")
    return [arg for arg in args if isinstance(arg, Form)]


def _product(left: Form, right: Form) -> Form:
    if left.parts and right.parts:
        raise Unsupported("an index is a product of variables")
    return Form(0).plus(left, right.constant) if left.parts else Form(0).plus(right, left.constant)


def _extreme(args: Sequence[Form], is_largest: bool, place: Place) -> list[Branch]:
    if len(args) == 1:
        return [Branch(args[0])]
    first, second, *rest = args
    return _then(
        _split(first.minus(second), place),
        place,
        lambda is_larger, inner: _extreme([first if is_larger == is_largest else second, *rest], is_largest, inner),
    )


def _element(term: t.Term, args: tuple[Argument, ...], place: Place) -> list[Branch]:
    for form in (arg for arg in args if isinstance(arg, Form)):
        place.require(form)
    if isinstance(term, t.Slot):
        return [Branch(place.slot(term.track, term.sort, *forms(args)))]
    name = term.name if isinstance(term, t.Param | t.Member) else None
    key = (type(term), name, term.result, *map(a.sort_of, args))
    return [Branch(Atom(place.shared.head(key, "parameter", sort=term.result), args))]


def replacement(term: t.Param, place: Place) -> t.Term | None:
    variables, body = place.shared.replacements.get(term.name, ((), None))
    fits = [var.sort for var in variables] == [arg.result for arg in term.args]
    return t.At(body, variables, term.args) if body and fits else None


def cases(term: t.Term, place: Place) -> list[Branch]:
    match term:
        case t.Var():
            return [Branch(place.variable(term))]
        case t.Num(value) if term.result == "int":
            return [Branch(Form(int(value)))]
        case t.Element():
            return [Branch(Atom(a.of_sort(f"element {term.index}", term.sort)))]
        case t.Add() | t.Mul() if term.result == "int":
            combine: Callable[[Form, Form], Form] = Form.plus if isinstance(term, t.Add) else _product
            return [x._replace(value=reduce(combine, forms(x.value))) for x in combinations(term.children, place)]
        case t.Fn(name, args) if term.result == "int":
            return _then(combinations(args, place), place, lambda x, inner: _extreme(forms(x), name == "max", inner))
        case t.At(body, variables, values):
            return _then(combinations(values, place), place, lambda x, inner: cases(body, inner.binding(variables, x)))
        case t.Cases(condition, then, otherwise):
            return _then(truths(condition, place), place, lambda x, inner: cases(then if x else otherwise, inner))
        case t.Param() if other := replacement(term, place):
            return cases(other, place)
        case t.Slot() | t.Sample() | t.Member() | t.Param(domain="choice"):
            return _then(combinations(term.children, place), place, lambda x, inner: _element(term, x, inner))
        case t.Over("argmax" | "argmin" as operator, var, body) if t.is_finite(var.sort):
            inner, (index,) = place.with_indices(var)
            return [
                Branch(
                    place.shared.functions.argmax(a.scaled(inner.value(body), 1 if operator == "argmax" else -1), index)
                )
            ]
    raise Unsupported("an argument is no integer, state or action that the prover knows")
