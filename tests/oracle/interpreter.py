"""A naive interpreter of the kernel's terms: one number at a time, on one `World`."""

from decimal import Context, Decimal
from fractions import Fraction
from functools import cache
from itertools import product
from math import isqrt, prod
from operator import eq, ge, gt, le, lt, ne

from symcheck.core import terms as t
from symcheck.theories.signatures import expansion
from tests.oracle.arithmetic import (
    Jet,
    Undecided,
    Undefined,
    absolute,
    determinant,
    extreme,
    power,
    series,
    slope,
    solve,
    value,
)
from tests.oracle.trajectories import HistoryProcess, MarkovProcess, look

RELATIONS = {"=": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
DIGITS = Context(prec=80)
PI = Fraction("3.14159265358979323846264338327950288419716939937510582097494459230781640628620899")
MAX_NODES = 150_000
REMEMBERED = (t.Over, t.Range, t.SlotSum, t.Expect, t.Recursion, t.Recall, t.Gradient, t.Varying)


@cache
def needs(term):
    """Return the variables and the tracks that a term's value depends on."""
    tracks = {x for child in term.children for x in needs(child) if isinstance(x, str)}
    if isinstance(term, t.Slot):
        tracks.add(term.track)
    elif isinstance(term, t.Expect):
        tracks.discard(term.process.track)
    return (*sorted(tracks), *sorted(term.free, key=lambda var: (var.name, var.sort)))


def combined(operator, numbers):
    return sum(numbers) if operator == "sum" else prod(numbers) if operator == "prod" else extreme(operator, numbers)


class Interpreter:
    """An environment maps variables to values, and the name of a track to what has been seen of it."""

    def __init__(self, world, replacements=()):
        self.world, self.replacements = world, dict(replacements)
        self.known, self.nodes = {}, 0
        self.rounded = False  # whether a logarithm, an exponential or a root was cut to `DIGITS`

    def __call__(self, term, env):
        self.nodes += 1
        if self.nodes > MAX_NODES:
            raise Undecided("too much enumeration")
        rule = getattr(self, "_" + type(term).__name__.lower())
        if isinstance(term, REMEMBERED):
            return self._remember(term, env, (), lambda: rule(term, env))
        return rule(term, env)

    def _remember(self, term, env, varying, compute):
        key = (term, *[env.get(x) for x in needs(term) if x not in varying])
        if key not in self.known:
            self.known[key] = compute()
        return self.known[key]

    def _num(self, term, env):
        return term.value.numerator if term.value.denominator == 1 else term.value

    def _var(self, term, env):
        return env[term]

    def _element(self, term, env):
        if term.index not in self.world.all(term.sort):
            raise Undefined("no such element")
        return term.index

    def _slot(self, term, env):
        time = self(term.time, env)
        if term.track == t.OUTER_TRACK:
            return self.world.on_path(term.sort, time)
        return look(term.track, env[term.track], term.sort, time)

    def _arguments(self, term, env):
        args = []
        for arg in term.args:
            is_run = isinstance(arg, t.Listing)
            args += [self(arg.body, env | {arg.var: i}) for i in self._span(arg, env)] if is_run else [self(arg, env)]
        if any(arg < 0 for arg in args):
            raise Undefined("a negative index")
        return args

    def _param(self, term, env):
        args, name = self._arguments(term, env), term.name.replace("·", " ").strip()
        if term.name in self.replacements:
            variables, body = self.replacements[term.name]
            return self(body, dict(zip(variables, args, strict=True)))
        if term.domain == "distribution":
            return self.world.row(name, term.args[-1].result, *args[:-1])[args[-1]]
        if term.domain in t.MATRIX_DOMAINS:
            return self.world.symmetric(name, term.domain, term.args[-1].result, *args[:-2])[args[-2]][args[-1]]
        if term.domain == "choice":
            return self.world.choice(name, term.result, *args)
        if [arg.result for arg in term.args] == ["outcome"]:
            return self.world.number(f"{name}[outcome {args[0]}]")
        return self.world.number(name, *args, unit=term.domain in ("unit", "positive"))

    def _member(self, term, env):
        return self.world.choice(term.name, term.sort, *self._arguments(term, env))

    def _entries(self, term, axes, env):
        places = product(*(self.world.all(axis.sort) for axis in axes))
        return [self(term, env | dict(zip(axes, place, strict=True))) for place in places]

    def _applied(self, term, env):
        """Any function has a value of its own at each point, and a slope of its own in each input."""
        inputs = [x for pair in zip(term.inputs, term.axes, strict=True) for x in self._entries(*pair, env)]
        point = (*self._arguments(term, env), *map(value, inputs))
        if self.rounded:
            raise Undecided("a function of a rounded number")
        rates = [self.world.number(f"∂{i}{term.name}", *point) * slope(x) for i, x in enumerate(inputs, 1) if slope(x)]
        return self.world.number(term.name, *point) + (Jet(0, sum(rates)) if rates else 0)

    def _ofmatrix(self, term, env):
        entries = self._entries(term.matrix, term.rows + term.columns, env)
        size = isqrt(len(entries))
        rows = [entries[i * size : (i + 1) * size] for i in range(size)]
        if term.function == "det":
            return determinant(rows)
        if any(value(determinant([row[:n] for row in rows[:n]])) <= 0 for n in range(1, size + 1)):
            raise Undefined("a matrix that is not definite")
        return 1

    def _byentry(self, term, env):
        return self(term.body, env | {term.counter: self(term.element, env)})

    def _limit(self, term, env):
        raise Undecided("a limit")

    def _grid(self, term, env):
        places = list(product(*(self.world.all(arg.result) for arg in term.args)))
        return self(term.entries[places.index(tuple(self(arg, env) for arg in term.args))], env)

    def _add(self, term, env):
        return sum([self(part, env) for part in term.terms])

    def _mul(self, term, env):
        return prod([self(part, env) for part in term.factors])

    def _pow(self, term, env):
        base, exponent = self(term.base, env), self(term.exponent, env)
        if not isinstance(exponent, Jet) and exponent.denominator == 1:
            return power(base, int(exponent))
        return 0 if base == 0 and value(exponent) > 0 else self._exp(exponent * self._log(base))

    def _rounded(self, function, x):
        self.rounded = True
        return Fraction(function(DIGITS.divide(Decimal(x.numerator), Decimal(x.denominator))))

    def _log(self, x):
        if value(x) <= 0:
            raise Undefined("the logarithm of a number that is not positive")
        return Jet(self._log(x.value), x.slope / x.value) if isinstance(x, Jet) else self._rounded(DIGITS.ln, x)

    def _exp(self, x):
        if abs(value(x)) > 20_000:
            raise Undecided("a huge exponential")
        return self._exp(x.value) * Jet(1, x.slope) if isinstance(x, Jet) else self._rounded(DIGITS.exp, x)

    def _fn(self, term, env):
        args = [self(arg, env) for arg in term.args]
        if term.name == "pi":
            self.rounded = True
            return PI
        if term.name == "xlogy":
            return 0 if args[0] == 0 else args[0] * self._log(args[1])
        if term.name in ("max", "min"):
            return extreme(term.name, args)
        return {"log": self._log, "exp": self._exp, "abs": absolute}[term.name](*args)

    def related(self, relation, left, right):
        left, right = value(left), value(right)
        if self.rounded and abs(left - right) * 10**50 < 1 + abs(left):
            left = right
        return RELATIONS[relation](left, right)

    def _test(self, term, env):
        return int(self.related(term.relation, self(term.left, env), self(term.right, env)))

    def _cases(self, term, env):
        return self(term.then if self(term.condition, env) else term.otherwise, env)

    def _domain(self, var):
        return self.world.deterministic_policies() if var.sort == "policy" else self.world.all(var.sort)

    def _over(self, term, env):
        numbers = [self(term.body, env | {term.var: x}) for x in self._domain(term.var)]
        if term.operator.startswith("arg"):
            return numbers.index(extreme(term.operator[3:], numbers))
        return combined(term.operator, numbers)

    def _span(self, term, env):
        low, high = self(term.low, env), self(term.high, env)
        if high < low - 1:
            raise Undefined("a range of negative length")
        return range(low, high + 1)

    def _range(self, term, env, summand=None):
        summand = summand or (lambda env: self(term.body, env))
        if term.high is not None:
            return combined(term.operator, [summand(env | {term.var: i}) for i in self._span(term, env)])
        if term.operator != "sum":
            raise Undecided("an infinite product or extreme")
        # The terms can change their pattern at any time that the formula or the trajectory names.
        low, named = self(term.low, env), [x for var, x in env.items() if getattr(var, "sort", None) == "int"]
        irregular = max([low, *named]) - low + 3 + self.world.settles * (t.OUTER_TRACK in needs(term))
        return series(lambda i: summand(env | {term.var: i}), low, irregular)

    def _slotsum(self, term, env):
        times = self._span(term, env)
        kept = [x for x in env.get(term.track, ()) if x[1] != term.sort or x[0] not in times]
        ways = product(*([(time, term.sort, x) for x in self.world.all(term.sort)] for time in times))
        return sum(self(term.body, env | {term.track: (*kept, *way)}) for way in ways)

    def _chosen(self, term, env):
        return env[term.policy][self(term.state, env)]

    def _chance(self, term, env):
        return int(self._chosen(term, env) == self(term.action, env))

    def _sample(self, term, env):
        number, time = self(term.number, env), self(term.time, env)
        if time < 0:
            raise Undefined("a negative time")
        return self.world.choice(f"sampled {term.sort}", term.sort, number, time)

    def _undefined(self, term, env):
        raise Undefined("an index out of range")

    def _named(self, term, env):
        return self(expansion(term), env)

    def _bound(self, term, env):
        return env | {var: self(x, env) for var, x in zip(term.vars, term.values, strict=True)}

    def _at(self, term, env):
        return self(term.body, self._bound(term, env))

    def _process(self, law, env):
        def function(term, *variables):
            return cache(lambda *args: self(term, env | dict(zip(variables, args, strict=True))))

        def row(sort, past):
            family = law.policy if sort == "action" else law.kernel if past else law.start
            return self.world.row(family.name.replace("·", " ").strip(), sort, *past)

        if law.memory != "markov":
            sorts = ("event",) if law.memory == "events" else ("state", "action")
            return HistoryProcess(self.world, law.track, law.origin, sorts, row)
        move = (t.STATE, t.ACTION, t.NEXT)
        # A walk along a matrix has no actions, and the number 1 for a policy.
        policy = law.policy if law.policy.free else t.Num(Fraction(1, self.world.sizes["action"]))
        return MarkovProcess(
            self.world,
            law.track,
            law.origin,
            function(law.start, t.STATE),
            function(policy, t.TIME, *move[:2]),
            function(law.kernel, t.TIME, *move),
            function(law.outcomes, *move, t.OUTCOME),
        )

    def _expect(self, term, env):
        process = self._remember(term.process, env, (), lambda: self._process(term.process, env))
        chance = power(self._mean(process, [(term.given, env)]), -1)
        return self._mean(process, [(term.body, env)], [(term.given, env)]) * chance

    def _mean(self, process, factors, whole=()):
        """Average a product. Sums are taken apart first, so that each term looks at few variables."""
        if not factors:
            return process.mean(*(self._along(process.track, *factor) for factor in whole))
        (term, env), *rest = factors

        def instead(*parts):
            return self._mean(process, [*parts, *rest], whole)

        def is_fixed(*terms):
            return all(process.track not in needs(x) for x in terms)

        match term:
            case _ if is_fixed(term):
                return self(term, env) * instead()
            case t.Add():
                return sum(instead((part, env)) for part in term.terms)
            case t.Mul():
                return instead(*((part, env) for part in term.factors))
            case t.Range(operator="sum"):
                return self._range(term, env, lambda env: instead((term.body, env)))
            case t.Range(operator="prod") if term.high is not None:
                return instead(*((term.body, env | {term.var: i}) for i in self._span(term, env)))
            case t.At() if is_fixed(*term.values):
                return instead((term.body, self._bound(term, env)))
            case t.Cases() if is_fixed(term.condition):
                return instead((term.then if self(term.condition, env) else term.otherwise, env))
        return self._mean(process, rest, [*whole, (term, env)])

    def _along(self, track, term, env):
        return lambda seen: self(term, env | {track: seen})

    def _solve(self, term, env):
        places = list(product(*(self.world.all(var.sort) for var in term.rows)))

        def solution():
            rows = [env | dict(zip(term.rows, place, strict=True)) for place in places]
            columns = [dict(zip(term.columns, place, strict=True)) for place in places]
            matrix = [[self(term.matrix, row | column) for column in columns] for row in rows]
            return solve(matrix, [self(term.right, row) for row in rows])

        return self._remember(term, env, term.rows, solution)[places.index(tuple(env[var] for var in term.rows))]

    def _optimal(self, term, env):
        @cache
        def moves(s, a, n):
            move = env | {t.STATE: s, t.ACTION: a, t.NEXT: n}
            return self(term.discount, move) * self(term.kernel, move)

        @cache
        def gains(s, a):
            return self(term.reward, env | {t.STATE: s, t.ACTION: a})

        return self._remember(term, env, (t.STATE,), lambda: self.world.optimal_values(moves, gains))[env[t.STATE]]

    def _varying(self, term, env):
        if term.level > 1:
            raise Undecided("a second derivative")
        return Jet(self(term.value, env), self(term.rate, env))

    def _gradient(self, term, env):
        if term.level > 1:
            raise Undecided("a second derivative")
        return slope(self(term.body, env))

    def _fixedpoint(self, term, env):
        raise Undecided("a fixed point")

    def _recursion(self, term, env):
        outer = tuple((x, env.get(x)) for x in needs(term.body) if x not in (term.name, *term.indices))
        return self._call(term, env, (term.indices, term.body, outer), ())

    def _recall(self, term, env):
        return self._call(term, env, env[term.name], term.axes)

    def _call(self, term, env, closure, axes):
        indices, body, outer = closure
        arguments = {index: self(arg, env) for index, arg in zip(indices, term.args, strict=True)}
        return self(body, dict(outer) | {var: env[var] for var in axes} | arguments | {term.name: closure})
