"""From a term to a polynomial that has the same value on every model."""

from collections.abc import Callable
from functools import partial, reduce
from itertools import product
from typing import Any

from symcheck.core import terms as t
from symcheck.kernel.budget import spend
from symcheck.kernel.errors import Unsupported
from symcheck.prove import algebra as a
from symcheck.prove import arguments, opaque, processes, recursions, values
from symcheck.prove.algebra import Argument, Index, Polynomial, Sign
from symcheck.prove.environment import Place
from symcheck.prove.facts import Fact, note, recorded
from symcheck.prove.functions import moving, rate
from symcheck.prove.integers import Form, equal, limits_of, variable
from symcheck.prove.rules import tidy

LONGEST_WRITTEN_RANGE = 8
LONGEST_UNTIDY = 12
Args = tuple[Argument, ...]


def read(term: t.Term, place: Place) -> Polynomial:
    key = (term, *[place.values.get(var) for var in term.free], *place[2:])
    known = place.shared.known
    if key not in known:
        spend(10)
        with recorded() as used:
            try:
                rule = _no_rule if term in place.shared.unopened else RULES.get(type(term), _no_rule)
                value = rule(term, place)
            except Unsupported:
                used.clear()
                value = opaque.unknown(term, place)
            known[key] = tidy(value) if len(value) > LONGEST_UNTIDY else value, used
    found: Polynomial = known[key][0]
    note(*known[key][1])
    return found


def _no_rule(term: Any, place: Place) -> Polynomial:
    raise Unsupported("no rule applies")


def _in_cases(terms: tuple[t.Term, ...], place: Place, body: Callable[[Args, Place], Polynomial]) -> Polynomial:
    return arguments.over(arguments.combinations(terms, place), place, body)


def _integer(term: t.Term, place: Place) -> Polynomial:
    return _in_cases((term,), place, lambda args, _: place.shared.functions.integer(*arguments.forms(args)))


def _undefined(term: t.Undefined, place: Place) -> Polynomial:
    if not place.exclude():
        raise Unsupported("it may have no value")
    return ()


def parameter(term: t.Param, args: Args, place: Place) -> Polynomial:
    for form in (arg for arg in args if isinstance(arg, Form)):
        place.require(form)
    key = (term.name, term.role, term.domain, *map(a.sort_of, args))
    head = place.shared.heads.get(key) or place.shared.head(
        key, "parameter", is_scalar=not args, **place.shared.range_of(term)
    )
    if term.domain in t.MATRIX_DOMAINS:
        return a.scaled(a.atom(head, *args) + a.atom(head, *args[:-2], args[-1], args[-2]), a.HALF)
    return a.atom(head, *args)


def _param(term: t.Param, place: Place) -> Polynomial:
    body = arguments.replacement(term, place)
    return _in_cases(term.args, place, partial(parameter, term)) if body is None else place.value(body)


def _grid(term: t.Grid, place: Place) -> Polynomial:
    if not all(arg.result.isdigit() for arg in term.args):
        raise Unsupported("a table is given for one size")
    places = product(*([t.Element(arg.result, i) for i in range(int(arg.result))] for arg in term.args))
    parts = ((*map(partial(t.Test, "="), term.args, x), entry) for x, entry in zip(places, term.entries, strict=True))
    return tidy(sum((a.times(*map(place.value, factors)) for factors in parts), ()))


def _mul(term: t.Mul, place: Place) -> Polynomial:
    result = a.ONE
    for factor in term.factors:
        result = a.times(result, place.value(factor))
        result = tidy(result) if len(result) > LONGEST_UNTIDY else result
    return result


def _pow(term: t.Pow, place: Place) -> Polynomial:
    base, functions = place.value(term.base), place.shared.functions
    if isinstance(term.exponent, t.Num):
        power = functions.power(base, term.exponent.value)
        if term.exponent.value < 0 and len(power) == 1 and place.is_reached and not place.context:
            place.shared.nonzero |= {factor for factor, exponent in power[0].atoms.items() if exponent < 0}
        return power
    if term.exponent.result != "int":
        return functions.exp(a.times(place.value(term.exponent), functions.log(base)))

    def raised(args: Args, _: Place) -> Polynomial:
        (exponent,) = arguments.forms(args)
        return functions.growth(base, exponent) if exponent.parts else functions.power(base, exponent.constant)

    return _in_cases((term.exponent,), place, raised)


def _extreme(name: str, operands: list[Polynomial], place: Place) -> Polynomial:
    """max(x, y) is (x + y + |x - y|) / 2."""

    def of_two(x: Polynomial, y: Polynomial) -> Polynomial:
        gap = place.shared.functions.absolute(a.minus(x, y))
        return a.scaled(x + y + a.scaled(gap, 1 if name == "max" else -1), a.HALF)

    return reduce(of_two, operands)


def _fn(term: t.Fn, place: Place) -> Polynomial:
    if term.result == "int":
        return _integer(term, place)
    args, functions = [place.value(arg) for arg in term.args], place.shared.functions
    if term.name == "pi":
        return a.atom(place.shared.head("pi", "opaque", sign=Sign.POSITIVE, is_scalar=True))
    if term.name in ("max", "min"):
        return _extreme(term.name, args, place)
    if term.name == "xlogy":
        return a.times(args[0], functions.log(args[1]))
    return {"log": functions.log, "exp": functions.exp, "abs": functions.absolute}[term.name](args[0])


def _compared(relation: str, args: Args, _: Place) -> Polynomial:
    left, right = args
    if isinstance(left, Form) and isinstance(right, Form):
        gap = left.minus(right)
        return a.where(equal(left, right) if relation == "=" else limits_of(gap))
    if relation != "=" or a.sort_of(left) != a.sort_of(right):
        raise Unsupported("it compares the numbers of elements")
    return a.atom(a.DELTA, left, right)


def _test(term: t.Test, place: Place) -> Polynomial:
    relation, left, right = term.relation, term.left, term.right
    if relation in ("!=", "<", ">"):
        return a.minus(a.ONE, place.value(t.Test({"!=": "=", "<": ">=", ">": "<="}[relation], left, right)))
    if relation == "<=":
        return place.value(t.Test(">=", right, left))
    if "real" not in (left.result, right.result):
        return _in_cases((left, right), place, partial(_compared, relation))
    if relation == "=":
        return a.times(place.value(t.Test(">=", left, right)), place.value(t.Test(">=", right, left)))
    return place.shared.functions.is_at_least_zero(a.minus(place.value(left), place.value(right)))


def _cases(term: t.Cases, place: Place) -> Polynomial:
    truths = arguments.truths(term.condition, place)
    return arguments.over(truths, place, lambda is_met, inner: inner.value(term.then if is_met else term.otherwise))


def _over(term: t.Over, place: Place) -> Polynomial:
    if not t.is_finite(term.var.sort):
        return values.best_over_policies(term, place)
    inner, (index,) = place.with_indices(term.var)
    body, functions = inner.value(term.body), place.shared.functions
    if term.operator == "sum":
        return a.summed(body, index)
    if term.operator == "prod":
        return functions.product_over(body, index)
    sign = {"max": 1, "min": -1}[term.operator]
    return a.scaled(functions.maximum(a.scaled(body, sign), index), sign)


def _range(term: t.Range, ends: Args, place: Place, may_split: bool = True) -> Polynomial:
    low, *high = arguments.forms(ends)
    count = high[0].minus(low).shifted(1) if high else None
    is_regular = count is None or place.require(count)
    if count is not None and not count.parts and count.constant <= LONGEST_WRITTEN_RANGE:
        parts = [place.binding([term.var], [low.shifted(i)]).value(term.body) for i in range(count.constant)]
        if term.operator in ("sum", "prod"):
            return sum(parts, ()) if term.operator == "sum" else reduce(lambda x, y: tidy(a.times(x, y)), parts, a.ONE)
        return _extreme(term.operator, parts, place) if parts else _no_rule(term, place)
    counter = a.new_counter()
    limits = limits_of() if count is None else limits_of(count.minus(variable(counter)).shifted(-1))
    inner = place.binding([term.var], [low.plus(variable(counter))]).within(limits)
    body = inner._replace(is_reached=place.is_reached and count is not None).value(term.body)
    if term.operator == "sum":
        return a.times(a.where(limits, counter), body)
    if term.operator != "prod" or count is None or not is_regular:
        raise Unsupported("it takes an extreme over a range, or a product that may not end")
    if may_split and any(monomial.limits for monomial in body):
        # The last factor differs from the others.
        inner = place.within(some := limits_of(count.shifted(-1)))
        others = _range(term, (low, high[0].shifted(-1)), inner, may_split=False)
        last = inner.binding([term.var], high).value(term.body)
        return a.where(equal(count, Form(0))) + a.times(a.where(some), others, last)
    return place.shared.functions.product(body, counter, count)


def _applied(term: t.Applied, args: Args, place: Place) -> Polynomial:
    """Each derivative of the function is another one, with arguments for the entry by which it is taken."""
    inputs: list[tuple[Polynomial, tuple[Index, ...]]] = []
    for value, axes in zip(term.inputs, term.axes, strict=True):
        inner, indices = place.with_indices(*axes)
        inputs.append((tidy(inner.value(value)), indices))

    def derived(by: tuple[int, ...], entries: Args, inputs: list[tuple[Polynomial, tuple[Index, ...]]]) -> Polynomial:
        for position, (value, indices) in enumerate(inputs):
            if parts := moving(value):
                still = [*inputs[:position], (parts[0], indices), *inputs[position + 1 :]]
                entry = [a.new_index(index.sort) for index in indices]
                change = a.substituted(parts[1], dict(zip(indices, entry, strict=True)))
                return derived(by, entries, still) + a.summed(
                    a.times(derived((*by, position), (*entries, *entry), still), change), *entry
                )
        key = (t.Applied, term.name, by, *map(a.sort_of, args), *(tuple(x.sort for x in axes) for axes in term.axes))
        wholes = (place.shared.functions.atom(value, *indices) for value, indices in inputs)
        return a.atom(place.shared.head(key, "parameter"), *args, *entries, *wholes)

    return derived((), (), inputs)


def _gradient(term: t.Gradient, place: Place) -> Polynomial:
    note(Fact.DERIVATIVES)
    return rate(place.value(term.body), opaque.epsilon(term.level))


def _recursion(term: t.Recursion, place: Place) -> Polynomial:
    closure = recursions.Closure(t.Recursion(term.name, term.indices, term.body, term.indices), 0)
    return _in_cases(term.args, place, partial(recursions.at, closure))


def _bound(body: t.Term, variables: tuple[t.Var, ...], args: Args, place: Place) -> Polynomial:
    return place.binding(variables, args).value(body)


RULES: dict[type, Callable[[Any, Place], Polynomial]] = {
    t.Num: lambda term, place: a.constant(term.value),
    t.Var: _integer,
    t.Undefined: _undefined,
    t.Param: _param,
    t.Grid: _grid,
    t.Add: lambda term, place: sum(map(place.value, term.terms), ()),
    t.Mul: _mul,
    t.Pow: _pow,
    t.Fn: _fn,
    t.Test: _test,
    t.Cases: _cases,
    t.Over: _over,
    t.Range: lambda term, place: _in_cases((term.low, *[term.high] * bool(term.high)), place, partial(_range, term)),
    t.Expect: processes.expectation,
    t.At: lambda term, place: _in_cases(term.values, place, partial(_bound, term.body, term.vars)),
    t.ByEntry: lambda term, place: _in_cases((term.element,), place, partial(_bound, term.body, (term.counter,))),
    t.Named: lambda term, place: _in_cases(term.args, place, partial(values.named, term)),
    t.Solve: values.solution,
    t.Applied: lambda term, place: _in_cases(term.args, place, partial(_applied, term)),
    t.Varying: lambda term, place: (
        place.value(term.value) + a.times(a.of_atom(opaque.epsilon(term.level)), place.value(term.rate))
    ),
    t.Gradient: _gradient,
    t.Recursion: _recursion,
    t.FixedPoint: lambda term, place: recursions.at(recursions.Closure(term, 0), (), place),
    t.Recall: lambda term, place: _in_cases(term.args, place, partial(recursions.at, place.variable(term.name))),
}
