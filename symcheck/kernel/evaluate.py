"""The one evaluator. It gives a term its value on a model, in whichever domain the model's parameters lie."""

import itertools
import operator
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

from flint import arb, fmpq

from symcheck.core import terms as t
from symcheck.core.build import ONE
from symcheck.kernel import limits, linear, monomials, numbers, tables, times
from symcheck.kernel.budget import MAX_RANGE, spend
from symcheck.kernel.chains import Assignments, ProcessOnModel
from symcheck.kernel.errors import Inadmissible, OutOfRange, OverLimit, Unsupported
from symcheck.kernel.expectation import expectation
from symcheck.kernel.extremes import best_over_policies
from symcheck.kernel.fixed_points import fixed_point
from symcheck.kernel.functions import any_function
from symcheck.kernel.model import Family, Model
from symcheck.kernel.monomials import Pending, Run, TableProduct, Value, collect, constant, dense, multiply, of
from symcheck.kernel.numbers import Number
from symcheck.kernel.tables import Axis, Table, combine, gather, identity, scalar, spread
from symcheck.kernel.times import Moving, Time
from symcheck.theories.signatures import expansion

Scope = dict[t.Var, Any]
SIGNS = {"=": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
BINARY: dict[str, Callable[[Number, Number], Number]] = {
    "prod": operator.mul,
    "max": numbers.maximum,
    "min": numbers.minimum,
    "xlogy": numbers.xlogy,
}
UNARY = {"log": numbers.log, "exp": numbers.exp, "abs": numbers.abs_of}
OF_MATRIX = {"det": linear.determinant, "definite": linear.require_definite}
NODE_COST = 30


def family_of(param: t.Param) -> Family:
    return Family(param.name, param.role, param.domain, tuple(arg.result for arg in param.args))


class Evaluator:
    def __init__(self, model: Model, replacements: dict[str, tuple[tuple[t.Var, ...], t.Term]] | None = None) -> None:
        self.model = model
        self.replacements = replacements or {}
        self.known: dict[t.Term | tuple[Any, ...], Value] = {}

    def value(self, term: t.Term, scope: Scope) -> Value:
        key = (term, *[scope[var] for var in term.scalars]) if term.scalars else term
        found = self.known.get(key)
        if found is None:
            spend(NODE_COST)
            found = self._count(term, scope) if term.result == "int" else RULES[type(term)](self, term, scope)
            self.known[key] = found
        return found

    def table(self, term: t.Term, scope: Scope) -> Table:
        return dense(self.value(term, scope))

    def axis(self, var: t.Var) -> Axis:
        return self.model.axis(var.name, var.sort)

    def time(self, term: t.Term, scope: Scope) -> Time:
        match term:
            case t.Var():
                return scope[term]  # type: ignore[no-any-return]
            case t.Num():
                return term.value.numerator
            case t.Add():
                return reduce(times.plus, [self.time(part, scope) for part in term.terms])
            case t.Mul():
                *fixed, last = sorted((self.time(x, scope) for x in term.factors), key=lambda x: isinstance(x, Moving))
                return times.plus(0, last, reduce(operator.mul, map(_fixed, fixed)))
            case t.Fn():
                return (max if term.name == "max" else min)(_fixed(self.time(arg, scope)) for arg in term.args)
            case t.At():
                return self.time(term.body, self._with_integers(term, scope))
            case t.Cases() if not (condition := self.table(term.condition, scope)).axes:
                return self.time(term.then if condition.data[0] else term.otherwise, scope)
        raise Unsupported("an index depends on a state or an action")

    def _count(self, term: t.Term, scope: Scope) -> Value:
        """Use an integer as a number. An index that is not summed yet is the sum of that many ones."""
        if isinstance(term, t.Mul | t.Add | t.Cases):
            return RULES[type(term)](self, term, scope)
        time = self.time(term, scope)
        value = constant(fmpq(times.constant(time)))
        for index, multiple in times.parts(time):
            ones = Pending(sums=((times.fresh_index(), 1, times.time_of(index)),))
            value.append(TableProduct((scalar(fmpq(multiple)),), ones))
        return value

    def _settled(self, value: Value, term: t.Term) -> Value:
        return limits.settled(value, self.model, may_damp=all(var.sort != "real" for var in term.scalars))

    def _with_integers(self, term: t.At, scope: Scope) -> Scope:
        pairs = zip(term.vars, term.values, strict=True)
        return scope | {var: self.time(value, scope) for var, value in pairs if var.sort == "int"}

    def _num(self, term: t.Num, scope: Scope) -> Value:
        return constant(fmpq(term.value.numerator, term.value.denominator))

    def _var(self, term: t.Var, scope: Scope) -> Value:
        return of(identity(self.axis(term))) if t.is_finite(term.sort) else constant(scope[term])

    def _element(self, term: t.Element, scope: Scope) -> Value:
        if term.index >= self.model.shape.size(term.sort):
            raise Inadmissible(f"it names a {term.sort} that the model lacks")
        return constant(term.index)

    def _slot(self, term: t.Slot, scope: Scope) -> Value:
        time = self.time(term.time, scope)
        if isinstance(time, int) and time < 0:
            raise OutOfRange("it refers to a time before the start")
        return of(self.model.slot(self.model.axis(term.track, term.sort, time)))

    def _sample(self, term: t.Sample, scope: Scope) -> Value:
        number, time = (_fixed(self.time(part, scope)) for part in (term.number, term.time))
        if time < 0:
            raise OutOfRange("it refers to a time before the start")
        return of(self.model.sample(number, term.sort, time))

    def _undefined(self, term: t.Undefined, scope: Scope) -> Value:
        raise OutOfRange("it uses an index outside its range")

    def _named(self, term: t.Named, scope: Scope) -> Value:
        return self.value(expansion(term), scope)

    def lookup(self, family: Family, args: list[Table]) -> Table:
        fixed = tuple(None if arg.axes or isinstance(arg.data[0], numbers.Batch) else arg.data[0] for arg in args)
        places = {self.model.axis(f"·{i}", family.sorts[i]): arg for i, arg in enumerate(args) if fixed[i] is None}
        return gather(Table(tuple(places), self.model.entries(family, fixed)), places)

    def _param(self, term: t.Param, scope: Scope) -> Value:
        variables, body = self.replacements.get(term.name, ((), None))
        if body is not None and [var.sort for var in variables] == [arg.result for arg in term.args]:
            return self.value(t.At(body, variables, term.args), scope)
        return self._of_family(Family(term.name, term.role, term.domain, ()), term.args, scope)

    def _member(self, term: t.Member, scope: Scope) -> Value:
        return self._of_family(Family(term.name, "other", "choice", (), term.sort), term.args, scope)

    def _argument(self, term: t.Term, scope: Scope) -> Table:
        return scalar(_fixed(self.time(term, scope))) if term.result == "int" else self.table(term, scope)

    def _of_family(self, family: Family, arguments: tuple[t.Term, ...], scope: Scope) -> Value:
        listed: list[tuple[t.Term, Scope]] = []
        for x in arguments:
            if isinstance(x, t.Listing):
                listed += [(x.body, scope | {x.var: i}) for i in self._fixed_span(x.low, x.high, scope)]
            else:
                listed.append((x, scope))
        args = [self._argument(*pair) for pair in listed]
        if any(arg.data[0] < 0 for arg, (x, _) in zip(args, listed, strict=True) if x.result == "int"):
            raise OutOfRange("it uses a negative index")
        return of(self.lookup(family._replace(sorts=tuple(x.result for x, _ in listed)), args))

    def _grid(self, term: t.Grid, scope: Scope) -> Value:
        places = {self.model.axis(f"·{i}", arg.result): self.table(arg, scope) for i, arg in enumerate(term.args)}
        entries = [self.table(entry, scope) for entry in term.entries]
        others = tables.union(entries)
        return of(gather(Table((*places, *others), [x for entry in entries for x in spread(entry, others)]), places))

    def _add(self, term: t.Add, scope: Scope) -> Value:
        return collect([part for summand in term.terms for part in self.value(summand, scope)])

    def _mul(self, term: t.Mul, scope: Scope) -> Value:
        return reduce(multiply, [self.value(factor, scope) for factor in term.factors])

    def _pow(self, term: t.Pow, scope: Scope) -> Value:
        base = self.value(term.base, scope)
        if term.exponent.result != "int":
            return of(combine(numbers.power, dense(base), self.table(term.exponent, scope)))
        exponent = self.time(term.exponent, scope)
        if isinstance(exponent, int):
            return monomials.raised(base, exponent)
        if (table := dense(base)).axes:
            raise Unsupported("the ratio of an infinite sum depends on a state or an action")
        return [TableProduct((), Pending(powers=((table.data[0], exponent),)))]

    def _fn(self, term: t.Fn, scope: Scope) -> Value:
        if term.name == "pi":
            return constant(arb.pi())
        if term.name in BINARY:
            return of(reduce(lambda x, y: combine(BINARY[term.name], x, y), [self.table(x, scope) for x in term.args]))
        value, function = self.value(term.args[0], scope), UNARY[term.name]
        if len(value) == 1 and len(factors := value[0].tables) > 1 and not value[0].pending:
            # A long product along a trajectory must stay factored.
            entries = (x for factor in factors for x in factor.data)
            if term.name == "abs":
                return [monomials.mapped(value[0], function)]
            if term.name == "log" and all(numbers.is_symbolic(x) or numbers.sign(x) >= 0 for x in entries):
                return collect(TableProduct((factor,)) for factor in monomials.mapped(value[0], function).tables)
        return of(dense(value).map(function))

    def _test(self, term: t.Test, scope: Scope) -> Value:
        signs = SIGNS[term.relation]
        if term.left.result == term.right.result == "int":
            x, y = self.time(term.left, scope), self.time(term.right, scope)
            if isinstance(gap := times.plus(x, y, -1), int):
                return constant(fmpq(int(numbers.sign(gap) in signs)))
            ends = {-1: ((times.plus(x, 1), y),), 0: ((x, y), (y, x)), 1: ((times.plus(y, 1), x),)}
            return [TableProduct((), Pending(limits=ends[sign])) for sign in signs]
        left, right = self.table(term.left, scope), self.table(term.right, scope)
        if term.relation == "=" and isinstance(term.left, t.Slot) and left.axes:
            return of(tables.assigning(left.axes[0], right))
        return of(combine(lambda x, y: numbers.has_sign(x - y, signs), left, right))

    def _cases(self, term: t.Cases, scope: Scope) -> Value:
        condition = self.value(term.condition, scope)
        if not any(part.pending for part in condition):
            table = dense(condition)
            if all(map(numbers.is_one, table.data)) or not any(table.data):
                return self.value(term.then if table.data[0] else term.otherwise, scope)
        if t.is_finite(term.result):
            pairs = combine(lambda x, y: [x, y], self.table(term.otherwise, scope), self.table(term.then, scope))
            return of(combine(tables.entry, pairs, dense(condition)))
        opposite = collect([*constant(numbers.ONE), *multiply(constant(-numbers.ONE), condition)])
        chosen = multiply(condition, self.value(term.then, scope))
        return collect([*chosen, *multiply(opposite, self.value(term.otherwise, scope))])

    def _reduce(self, name: str, values: list[Value]) -> Value:
        if name == "sum":
            return collect(part for value in values for part in value)
        if name == "prod":
            return reduce(multiply, values, constant(numbers.ONE))
        if not values:
            raise Inadmissible(f"it takes the {name} of an empty range")
        return of(reduce(lambda x, y: combine(BINARY[name], x, y), map(dense, values)))

    def _over(self, term: t.Over, scope: Scope) -> Value:
        if term.var.sort == "policy":
            return of(
                best_over_policies(term, self.model.shape, lambda x: self.table(term.body, scope | {term.var: x}))
            )
        body, axis = self.value(term.body, scope), self.axis(term.var)
        if term.operator == "sum":
            return monomials.sum_over(body, axis)
        if term.operator in BINARY:
            return of(tables.fold(BINARY[term.operator], dense(body), axis))
        others, lines = tables.rows(dense(body) if term.operator == "argmax" else dense(body).map(operator.neg), axis)
        return of(Table(others, [linear.best_index(line) for line in lines]))

    def _span(self, low: Time, high: Time) -> list[Time] | None:
        length = times.plus(high, low, -1)
        if not isinstance(length, int):
            return None
        if length < -1:
            raise OutOfRange("a range has negative length")
        if length >= MAX_RANGE:
            raise OverLimit(f"a range has more than {MAX_RANGE:,} terms")
        return [times.plus(low, i) for i in range(length + 1)]

    def _fixed_span(self, low: t.Term, high: t.Term, scope: Scope) -> list[Time]:
        return self._span(_fixed(self.time(low, scope)), _fixed(self.time(high, scope))) or []

    def _range(self, term: t.Range, scope: Scope) -> Value:
        low, high = self.time(term.low, scope), None if term.high is None else self.time(term.high, scope)
        if high is not None and (span := self._span(low, high)) is not None:
            return self._reduce(term.operator, [self.value(term.body, scope | {term.var: i}) for i in span])
        index = times.fresh_index()
        body = self.value(term.body, scope | {term.var: times.time_of(index)})
        if term.operator == "sum":
            parts = [(part.tables, part.pending or Pending()) for part in body]
            return self._settled(
                [TableProduct(x, p._replace(sums=(*p.sums, (index, low, high)))) for x, p in parts], term
            )
        if term.operator != "prod" or high is None:
            raise Unsupported(f"it takes a {term.operator.replace('prod', 'product')} over infinitely many terms")
        factors = body[0].tables if len(body) == 1 and not body[0].pending else (dense(body),)
        return [TableProduct((), Pending(runs=tuple(_run(factor, index, low, high) for factor in factors)))]

    def _slot_sum(self, term: t.SlotSum, scope: Scope) -> Value:
        span = self._fixed_span(term.low, term.high, scope)
        axes = [self.model.axis(term.track, term.sort, time) for time in reversed(span)]
        return reduce(monomials.sum_over, axes, self.value(term.body, scope))

    def _chosen(self, term: t.Chosen, scope: Scope) -> Value:
        return of(self.table(term.state, scope).map(lambda state: scope[term.policy][state].index(1)))

    def _chance(self, term: t.Chance, scope: Scope) -> Value:
        rows, (states, actions) = scope[term.policy], (self.table(part, scope) for part in (term.state, term.action))
        return of(combine(lambda state, action: rows[state][action], states, actions))

    def _at(self, term: t.At, scope: Scope) -> Value:
        pairs = zip(term.vars, term.values, strict=True)
        values = {self.axis(var): self.table(value, scope) for var, value in pairs if var.sort != "int"}
        return monomials.gathered(self.value(term.body, self._with_integers(term, scope)), values)

    def _chain(self, process: t.Process, scope: Scope) -> ProcessOnModel:
        def weight(slot: Axis, assignments: Assignments) -> Table:
            now = _fixed(monomials.time_of_slot(slot))

            def variable(sort: str, time: int) -> Table:
                axis = self.model.axis(slot.name, sort, time)
                return assignments.get(axis) or identity(axis)

            if process.memory == "events" or (process.memory == "general" and slot.sort != "outcome"):
                sorts = ("event",) if process.memory == "events" else ("state", "action")
                past = [(sort, time) for time in range(process.origin, now + 1) for sort in sorts]
                past = past[: past.index((slot.sort, now)) + 1]
                law = process.policy if slot.sort == "action" else process.kernel if len(past) > 1 else process.start
                if not isinstance(law, t.Param):
                    raise Unsupported("a process without the Markov property needs a plain policy and kernel")
                family = Family(law.name, law.role, law.domain, tuple(sort for sort, _ in past))
                return self.lookup(family, [variable(*place) for place in past])
            if slot.sort == "state" and now == process.origin:
                return gather(self.table(process.start, scope), {self.axis(t.STATE): identity(slot)})
            time = now - (slot.sort == "state")
            law = {"action": process.policy, "state": process.kernel, "outcome": process.outcomes}[slot.sort]
            move = {t.STATE: time, t.ACTION: time, t.NEXT: time + 1, t.OUTCOME: time}
            places = {self.axis(var): variable(var.sort, when) for var, when in move.items() if var in law.free}
            return gather(self.table(law, scope | {t.TIME: time}), places)

        laws = process.policy.free | process.kernel.free
        plain = all(var in (t.STATE, t.ACTION, t.NEXT) or not t.is_finite(var.sort) for var in laws)
        steady = process.memory == "markov" and plain and t.TIME not in laws
        return ProcessOnModel(process.track, process.origin, weight, steady=steady)

    def _expect(self, term: t.Expect, scope: Scope) -> Value:
        given = None if term.given is ONE else self.value(term.given, scope)
        chain, markov = self._chain(term.process, scope), term.process.memory == "markov"
        return self._settled(expectation(self.value(term.body, scope), given, chain, markov, self.model), term)

    def _solve(self, term: t.Solve, scope: Scope) -> Value:
        rows, columns = (tuple(map(self.axis, variables)) for variables in (term.rows, term.columns))
        matrix, right, size = self.table(term.matrix, scope), self.table(term.right, scope), tables.size_of(rows)
        own = tuple(axis for axis in matrix.axes if axis not in rows + columns)
        others = tuple(axis for axis in right.axes if axis not in own + rows)
        matrices = _chunks(_chunks(spread(matrix, own + rows + columns), size), size)
        sides = _chunks(_chunks(spread(right, own + others + rows), size), tables.size_of(others))
        solutions = (solution for system in zip(matrices, sides, strict=True) for solution in linear.solve(*system))
        return of(Table(own + others + rows, [x for solution in solutions for x in solution]))

    def _optimal(self, term: t.Optimal, scope: Scope) -> Value:
        state, action, following = map(self.axis, (t.STATE, t.ACTION, t.NEXT))
        moves = combine(operator.mul, self.table(term.discount, scope), self.table(term.kernel, scope))
        rows = _chunks(_chunks(spread(moves, (state, action, following)), state.size), action.size)
        rewards = _chunks(spread(self.table(term.reward, scope), (state, action)), action.size)
        return of(Table((state,), linear.optimal_values(rows, rewards)))

    def _of_matrix(self, term: t.OfMatrix, scope: Scope) -> Value:
        rows, columns = (tuple(map(self.axis, variables)) for variables in (term.rows, term.columns))
        matrix, size = self.table(term.matrix, scope), tables.size_of(rows)
        others = tuple(axis for axis in matrix.axes if axis not in rows + columns)
        matrices = _chunks(_chunks(spread(matrix, others + rows + columns), size), size)
        return of(Table(others, list(map(OF_MATRIX[term.function], matrices))))

    def _applied(self, term: t.Applied, scope: Scope) -> Value:
        args = [self._argument(arg, scope) for arg in term.args]
        inputs = [
            gather(self.table(x, scope), {axis: scalar(i) for axis, i in zip(axes, place, strict=True)})
            for x, axes in zip(term.inputs, (tuple(map(self.axis, axes)) for axes in term.axes), strict=True)
            for place in itertools.product(*(range(axis.size) for axis in axes))
        ]
        return of(any_function(term.name, args, inputs, self.model))

    def _varying(self, term: t.Varying, scope: Scope) -> Value:
        value, rate = self.table(term.value, scope), self.table(term.rate, scope)
        return of(combine(partial(numbers.Dual, level=term.level), value, rate))

    def _gradient(self, term: t.Gradient, scope: Scope) -> Value:
        wholes = self.value(term.body, scope)
        return collect(part for whole in wholes for part in monomials.derivative(whole, term.level))

    def _by_entry(self, term: t.ByEntry, scope: Scope) -> Value:
        element, parts = self.table(term.element, scope), list[TableProduct]()
        for place in sorted(set(element.data)):
            entry = self.value(term.body, scope | {term.counter: place})
            parts += multiply(of(tables.indicator(element, scalar(place))), entry)
        return collect(parts)

    def _limit(self, term: t.Limit, scope: Scope) -> Value:
        return of(self.table(term.body, scope | {term.var: limits.rising(self.model)}).map(limits.at_one))

    def _recursion(self, term: t.Recursion, scope: Scope) -> Value:
        outer = tuple((var, scope[var]) for var in term.body.scalars if var not in (term.name, *term.indices))
        return self._recall(t.Recall(term.name, term.args, ()), scope | {term.name: (term.indices, term.body, outer)})

    def _fixed_point(self, term: t.FixedPoint, scope: Scope) -> Value:
        axes = tuple(map(self.axis, term.axes))
        return of(fixed_point(axes, lambda guess: self.table(term.body, scope | {term.name: guess})))

    def _recall(self, term: t.Recall, scope: Scope) -> Value:
        if isinstance(scope[term.name], Table):
            return of(scope[term.name])
        indices, body, outer = closure = scope[term.name]
        args = [self.time(arg, scope) for arg in term.args]
        if not all(isinstance(arg, int) for arg in args):
            raise Unsupported("a recursive definition is used under an infinite sum")
        return self.value(body, {term.name: closure, **dict(outer), **dict(zip(indices, args, strict=True))})


def _fixed(time: Time) -> int:
    if not isinstance(time, int):
        raise Unsupported("the index of an infinite sum is used other than in a time, a power or a bound")
    return time


def _chunks(data: list[Any], size: int) -> list[Any]:
    return [data[i : i + size] for i in range(0, len(data), size)]


def _run(factor: Table, index: int, low: Time, high: Time) -> Run:
    """Describe the product of a factor over a range whose length an index decides."""
    first = min(
        (monomials.time_of_slot(slot) for slot in factor.slots), key=times.constant, default=times.time_of(index)
    )
    offsets = {slot: times.plus(monomials.time_of_slot(slot), first, -1) for slot in factor.slots}
    one_move = all(offset == 0 or (offset == 1 and slot.sort == "state") for slot, offset in offsets.items())
    if len(factor.slots) < len(factor.axes) or not one_move or dict(times.parts(first)).get(index) != 1:
        raise Unsupported("a product under an infinite sum has a factor that spans more than one move")
    table = gather(factor, {slot: identity(slot.at(offset)) for slot, offset in offsets.items()})
    return Run(table, *(times.substitute(first, {index: end}) for end in (low, times.plus(high, 1))))


RULES: dict[type, Callable[[Evaluator, Any, Scope], Value]] = {
    t.Num: Evaluator._num,
    t.Var: Evaluator._var,
    t.Element: Evaluator._element,
    t.Slot: Evaluator._slot,
    t.Sample: Evaluator._sample,
    t.Undefined: Evaluator._undefined,
    t.Named: Evaluator._named,
    t.Chance: Evaluator._chance,
    t.Param: Evaluator._param,
    t.Grid: Evaluator._grid,
    t.Add: Evaluator._add,
    t.Mul: Evaluator._mul,
    t.Pow: Evaluator._pow,
    t.Fn: Evaluator._fn,
    t.Test: Evaluator._test,
    t.Cases: Evaluator._cases,
    t.Over: Evaluator._over,
    t.Range: Evaluator._range,
    t.SlotSum: Evaluator._slot_sum,
    t.Chosen: Evaluator._chosen,
    t.At: Evaluator._at,
    t.Expect: Evaluator._expect,
    t.Solve: Evaluator._solve,
    t.Optimal: Evaluator._optimal,
    t.Member: Evaluator._member,
    t.Applied: Evaluator._applied,
    t.OfMatrix: Evaluator._of_matrix,
    t.ByEntry: Evaluator._by_entry,
    t.Limit: Evaluator._limit,
    t.Varying: Evaluator._varying,
    t.Gradient: Evaluator._gradient,
    t.Recursion: Evaluator._recursion,
    t.FixedPoint: Evaluator._fixed_point,
    t.Recall: Evaluator._recall,
}
