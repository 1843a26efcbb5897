"""Random well-sorted formulas of reinforcement learning. Each knows its value; none passes through symcheck."""

from collections import Counter
from math import prod
from typing import NamedTuple

from tests.oracle.arithmetic import Undefined, divide, extreme, series, slope, value
from tests.oracle.formulas import FACTOR, OPEN, Algebra, Formula, constant, variable
from tests.oracle.trajectories import look

POLICIES = {
    "π": (r"\pi",),
    "π'": (r"\pi'", r"\pi^\prime", r"\pi^{\prime}"),
    "π_θ": (r"\pi_\theta", r"\pi_{\theta}"),
    "π_old": (r"\pi_{old}", r"\pi_{\text{old}}", r"\pi_{\mathrm{old}}"),
}
NAMES = {"state": ("s'", "s''", "s"), "action": ("a'", "a''", "a")}
SETS = {"state": r"\mathcal{S}", "action": r"\mathcal{A}"}
INDICES = ("t", "k", "j", "i")
FREE_INTEGERS = ("T", "n")
LATEST_TIME = 4


class Scope(NamedTuple):
    """What a formula may mention. `times` are those at which it may look at the trajectory."""

    state: tuple = ("s",)
    action: tuple = ("a",)
    indices: tuple = ()
    times: tuple = ()
    in_expectation: bool = False
    # Whether the formula is a gradient, and so must be linear in one.
    gradient: bool = False

    @property
    def scalar(self):
        return self._replace(gradient=False)


def shifted(time, by):
    if time.text.isdigit():
        return constant(int(time.text) + by)
    return Formula(f"{time.text}+{by}", lambda env: time.value(env) + by) if by else time


class Grammar(Algebra):
    """A value is computed from a dict with the variables, the "book" and, in an expectation, what was "seen"."""

    def __init__(self, random):
        super().__init__(random)
        self.choices = {
            "visitation": self.pick("unnormalized", "normalized", "stationary"),
            "first-reward": self.pick("t", "t+1"),
            "rewards": self.pick("state-action", "state-action", "transition"),
        }
        self.capitals = self.pick(False, False, True)
        self.rewards_see_next_state = False
        self.features = Counter()

    def formula(self, scope=None, depth=3):
        scope = scope or Scope()
        if depth <= 0:
            return self.gradient(scope, 0) if scope.gradient else self.leaf(scope)
        rules = [self.sum_or_difference, self.product, self.product, self.finite_operator, self.local_expectation]
        rules += [self.gradient] if scope.gradient else [self.nonlinear]
        if len(scope.indices) < 2:
            rules.append(self.integer_operator)
        if not scope.in_expectation:
            rules += [self.expectation, self.endless]
        rule = self.pick(*rules)
        self.features[rule.__name__] += 1
        return rule(scope, depth - self.pick(1, 1, 2))

    def bar(self):
        return self.pick("|", r" \mid ", r" \vert ", r" \,|\, ")

    def some_policy(self):
        name = self.pick("π", "π", "π_θ", "π_θ", "π'", "π_old")
        return name, self.pick(*POLICIES[name])

    def slot(self, sort, time):
        letter = sort[0].upper() if self.capitals else sort[0]

        def seen(env):
            if "seen" in env:
                return look("τ", env["seen"], sort, time.value(env))
            return env["book"].world.on_path(sort, time.value(env))

        return Formula(f"{letter}_{self.script(time.text)}", seen)

    def element(self, sort, scope):
        if scope.times and self.pick(True, True, False):
            return self.slot(sort, self.pick(*scope.times))
        return variable(self.pick(*getattr(scope, sort)))

    def applied(self, text, function, *args):
        """`text` has a `%s` for each argument, and `function` takes the textbook before them."""
        return Formula(
            text % tuple(x.text for x in args), lambda env: function(env["book"], *(x.value(env) for x in args)), FACTOR
        )

    def policy_at(self, policy, s, a):
        return self.applied(f"{policy[1]}(%s{self.bar()}%s)", lambda book, a, s: book.policy(policy[0], s, a), a, s)

    def reward_at(self, time):
        late = int(self.choices["first-reward"] == "t+1")
        move = [self.slot("state", time), self.slot("action", time)]
        if self.choices["rewards"] == "transition":
            self.rewards_see_next_state = True
            move.append(self.slot("state", shifted(time, 1)))
        text = f"{'R' if self.capitals else 'r'}_{self.script(shifted(time, late).text)}"
        return Formula(text, lambda env: env["book"].reward(*(x.value(env) for x in move)), FACTOR)

    def move(self, scope):
        """Pick a state, an action and a next state. Along a trajectory they belong to one move."""
        if scope.times and self.pick(True, True, False):
            time = self.pick(*scope.times)
            return self.slot("state", time), self.slot("action", time), self.slot("state", shifted(time, 1))
        return [variable(self.pick(*getattr(scope, sort))) for sort in ("state", "action", "state")]

    def leaf(self, scope, policy=None):
        name, pi = policy = policy or self.some_policy()
        s, a, n = self.move(scope)
        kind = self.pick(*"rVQAπPdDJμ*γ1", *("rt𝟙" if scope.times else "pp"))
        self.features[f"leaf {kind}"] += 1
        match kind:
            case "r" if self.choices["rewards"] == "transition":
                self.rewards_see_next_state = True
                return self.applied("r(%s, %s, %s)", lambda book, *move: book.reward(*move), s, a, n)
            case "r":
                return self.applied(self.pick("r(%s,%s)", "R(%s, %s)"), lambda book, s, a: book.reward(s, a), s, a)
            case "V":
                text = self.pick(f"V^{{{pi}}}(%s)", f"v_{{{pi}}}(%s)", rf"V_{{{pi}}}\left(%s\right)")
                return self.applied(text, lambda book, s: book.values(name)[s], self.element("state", scope))
            case "Q":
                text = self.pick(f"Q^{{{pi}}}(%s,%s)", f"q_{{{pi}}}(%s, %s)")
                return self.applied(text, lambda book, s, a: book.action_value(name, s, a), s, a)
            case "A":
                text = f"A^{{{pi}}}(%s,%s)"
                return self.applied(text, lambda book, s, a: book.action_value(name, s, a) - book.values(name)[s], s, a)
            case "*" if self.pick(True, False):
                text = self.pick("V^*(%s)", r"V^{\star}(%s)", "v_*(%s)")
                return self.applied(text, lambda book, s: book.values("*")[s], s)
            case "*":
                text = self.pick("Q^*(%s,%s)", r"q_\ast(%s,%s)")
                return self.applied(text, lambda book, s, a: book.action_value("*", s, a), s, a)
            case "π":
                return self.policy_at(policy, s, a)
            case "P":
                text = f"{self.pick('P', 'p')}(%s{self.bar()}%s, %s)"
                return self.applied(text, lambda book, n, s, a: book.kernel(s, a, n), n, s, a)
            case "d":
                text = self.pick(f"d^{{{pi}}}(%s)", rf"d^{{{pi}}}_\mu(%s)", rf"d_{{\mu}}^{{{pi}}}(%s)")
                return self.applied(text, lambda book, s: book.visitation(self.choices["visitation"], name, s), s)
            case "D":
                return self.applied(
                    f"d^{{{pi}}}(%s, %s)",
                    lambda book, s, a: book.visitation(self.choices["visitation"], name, s) * book.policy(name, s, a),
                    s,
                    a,
                )
            case "J":
                text = self.pick(f"J({pi})", f"V({pi})", rf"V^{{{pi}}}(\mu)")
                return self.applied(text, lambda book: sum(book.start(s) * book.values(name)[s] for s in book.states))
            case "μ":
                return self.applied(r"\mu(%s)", lambda book, s: book.start(s), variable(self.pick(*scope.state)))
            case "γ":
                return self.discount() if self.pick(True, False) else self.raised(self.discount(), self.integer(scope))
            case "t":
                return self.reward_at(self.pick(*scope.times))
            case "𝟙":
                event = self.event(scope, self.pick(*scope.times))
                text = self.pick(r"\mathbb{1}[%s]", r"\mathbb{I}(%s)", r"\mathbf{1}\{%s\}", r"\mathbb{1}_{\{%s\}}")
                return Formula(text % event.text, event.value, FACTOR)
            case "p" if not scope.in_expectation:
                return self.probability(scope, policy)
        return self.number()

    def discount(self):
        return Formula(r"\gamma", lambda env: env["book"].discount)

    def integer(self, scope):
        return shifted(variable(self.pick(*scope.indices, *scope.indices, *FREE_INTEGERS)), self.pick(0, 0, 1))

    def sum_or_difference(self, scope, depth):
        return self.pick(self.plus, self.minus)(self.formula(scope, depth), self.formula(scope, depth - 1))

    def product(self, scope, depth):
        factors = [self.formula(scope.scalar, depth - 1), self.formula(scope, depth)]
        return self.times(*self.pick(factors, factors[::-1]))

    def nonlinear(self, scope, depth):
        if rule := self.pick(self.raised, self.magnitude, self.negated, None, None):
            return rule(self.formula(scope, depth))
        return self.pick(self.over, self.larger)(self.formula(scope, depth), self.formula(scope, depth - 1))

    def operator(self, name, scripts, body, assignments):
        """`assignments(env)` lists the values that the bound variables take."""

        def combined(env):
            terms = (body.value(env | assignment) for assignment in assignments(env))
            return sum(terms) if name == "sum" else prod(terms) if name == "prod" else extreme(name, terms)

        text = self.held(body, OPEN if name == "sum" else FACTOR)
        limits = self.pick("", "", r"\limits")
        return Formula(rf"\{name}{limits}{scripts} {text}", combined, OPEN)

    def bind(self, sort, scope, taken=()):
        name = self.pick(*(x for x in NAMES[sort] if x not in taken))
        return name, scope._replace(**{sort: (name, name, *getattr(scope, sort))})

    def finite_operator(self, scope, depth):
        name = "sum" if scope.gradient else self.pick("sum", "sum", "sum", "max", "min", "prod")
        sort = self.pick("state", "action")
        bound, inner = self.bind(sort, scope)
        if name == "sum" and sort == "state" and self.pick(True, False, False):
            action, inner = self.bind("action", inner)
            return self.operator(
                name,
                f"_{{{bound}, {action}}}",
                self.formula(inner, depth),
                lambda env: [{bound: s, action: a} for s in env["book"].states for a in env["book"].actions],
            )
        scripts = "_" + self.script(self.pick(bound, bound, rf"{bound} \in {SETS[sort]}"))
        body = self.formula(inner, depth)
        return self.operator(name, scripts, body, lambda env: [{bound: x} for x in env["book"].world.all(sort)])

    def integer_operator(self, scope, depth):
        name = "sum" if scope.gradient else self.pick("sum", "sum", "sum", "prod")
        index = INDICES[len(scope.indices)]
        low = self.pick(constant(0), constant(0), constant(1), *map(variable, scope.indices))
        high = self.pick(variable("T"), Formula("T-1", lambda env: env["T"] - 1), constant(2), variable("n"))
        times = (variable(index), variable(index), *scope.times) if scope.times or self.pick(True, False) else ()
        body = self.formula(scope._replace(indices=(*scope.indices, index), times=times), depth)

        def assignments(env):
            if high.value(env) < low.value(env) - 1:
                raise Undefined("a range of negative length")
            return [{index: i} for i in range(low.value(env), high.value(env) + 1)]

        scripts = self.pick(
            f"_{{{index}={low.text}}}^{self.script(high.text)}",
            f"^{{{high.text}}}_{{{index} = {low.text}}}",
            rf"_{{{low.text} \le {index} \le {high.text}}}",
        )
        return self.operator(name, scripts, body, assignments)

    def averaged(self, subscript, inside):
        letter = self.pick(r"\mathbb{E}", r"\mathbb E", r"\mathbf{E}", r"\operatorname{\mathbb{E}}")
        head = self.pick(*[f"{letter}_{{{subscript}}}"] * 3, rf"\underset{{{subscript}}}{{{letter}}}")
        return head + self.pick("[%s]", r"\left[ %s \right]", r"\Big[%s\Big]") % inside

    def local_expectation(self, scope, depth):
        name, pi = self.some_policy()
        s, a = (variable(self.pick(*names)) for names in (scope.state, scope.action))
        sort, law = self.pick(
            (
                "action",
                self.applied(rf"{pi}(\cdot{self.bar()}%s)", lambda book, s: lambda a: book.policy(name, s, a), s),
            ),
            ("state", self.applied(r"P(\cdot|%s,%s)", lambda book, s, a: lambda n: book.kernel(s, a, n), s, a)),
            ("state", self.applied(r"\mu", lambda book: book.start)),
        )
        bound, inner = self.bind(sort, scope, taken=(s.text, a.text))
        body = self.formula(inner, depth)
        return Formula(
            self.averaged(rf"{bound} \sim {law.text}", body.text),
            lambda env: sum(law.value(env)(x) * body.value(env | {bound: x}) for x in env["book"].world.all(sort)),
            FACTOR,
        )

    def event(self, scope, time, sort=None):
        sort = sort or self.pick("state", "state", "action")
        slot, wanted = self.slot(sort, time), variable(self.pick(*getattr(scope, sort)))
        if self.pick(*[False] * 7, True):
            wanted = self.slot(sort, shifted(time, 1))
        return Formula(f"{slot.text} = {wanted.text}", lambda env: int(slot.value(env) == wanted.value(env)))

    def conditions(self, scope, times):
        places = dict.fromkeys(
            (self.pick(*times), self.pick("state", "state", "action")) for _ in range(self.pick(0, 1, 2))
        )
        return [self.event(scope, time, sort) for time, sort in places]

    def conditional_mean(self, policy, given, integrand):
        """`integrand(env, mean)` returns a sum of calls of `mean`, so that a series can be averaged term by term."""

        def conditional(env):
            process = env["book"].process(policy)

            def mean(function, env):
                def joint(seen):
                    inner = env | {"seen": seen}
                    return function(inner) if all(event.value(inner) for event in given) else 0

                return process.mean(joint)

            return divide(integrand(env, mean), mean(lambda env: 1, env))

        return conditional

    def some_times(self, scope):
        return (constant(0), constant(1), constant(self.pick(0, 2)), variable(self.pick("n", *scope.indices)))

    def probability(self, scope, policy):
        times = self.some_times(scope)
        event, given = self.event(scope, self.pick(*times)), self.conditions(scope, times)
        listed = [x.text for x in given]
        if self.pick(True, False):
            text = self.pick("P", r"\Pr") + f"({event.text}{self.bar()}{', '.join([*listed, policy[1]])})"
        else:
            condition = self.bar() + ", ".join(listed) if given else ""
            text = rf"\mathbb{{P}}{self.pick('^', '_')}{{{policy[1]}}}({event.text}{condition})"
        return Formula(text, self.conditional_mean(policy[0], given, lambda env, mean: mean(event.value, env)), FACTOR)

    def along_trajectories(self, text, given, integrand):
        name, pi = self.some_policy()
        condition = r" \mid " + ", ".join(x.text for x in given) if given else ""
        text = self.averaged(self.pick(pi, rf"\tau \sim {pi}", rf"\tau | {pi}"), text + condition)
        return Formula(text, self.conditional_mean(name, given, integrand), FACTOR)

    def expectation(self, scope, depth):
        times = self.some_times(scope)
        inner = scope._replace(times=times, in_expectation=True)
        # One factor surely has a time. Without any, `s` and `a` could be what is averaged over.
        body = self.times(self.timed_leaf(self.pick(*times)), self.formula(inner, depth))
        given = self.conditions(scope, times)
        return self.along_trajectories(body.text, given, lambda env, mean: mean(body.value, env))

    def timed_leaf(self, time):
        name, pi = self.some_policy()
        if self.pick(True, False):
            return self.reward_at(time)
        return self.applied(f"V^{{{pi}}}(%s)", lambda book, s: book.values(name)[s], self.slot("state", time))

    def endless(self, scope, depth):
        """A discounted infinite sum: along the one trajectory, or inside an expectation."""
        index = variable(INDICES[len(scope.indices)])
        first = self.pick(constant(0), constant(0), constant(1), variable("n"))
        time = self.pick(
            index, index, shifted(index, 1), Formula(f"n+{index.text}", lambda env: env["n"] + index.value(env))
        )
        body = self.timed_leaf(time)
        if depth > 0 or scope.gradient:
            other = self.pick(time, time, constant(0))
            inner = scope._replace(times=(other,), indices=(), in_expectation=True)
            body = self.times(body, self.formula(inner, 0))
        both = Formula(r"(\gamma\lambda)", lambda env: env["book"].discount * env["book"].world.number("λ", unit=True))
        body = self.times(self.raised(self.pick(self.discount(), self.discount(), both), index), body)
        scripts = self.pick(rf"_{{{index.text}={first.text}}}^\infty", rf"_{{{index.text} \ge {first.text}}}")
        text = rf"\sum{scripts} {body.text}"

        def summed(env, mean):
            return series(lambda i: mean(body.value, env | {index.text: i}), first.value(env), LATEST_TIME)

        if self.pick(True, False, False):
            return Formula(text, lambda env: summed(env, lambda function, env: function(env)), OPEN)
        given = self.conditions(scope, (constant(0), constant(0), constant(1), variable("n")))
        return self.along_trajectories(text, given, summed)

    def gradient(self, scope, depth):
        policy = "π_θ", self.pick(*POLICIES["π_θ"])
        chance = self.policy_at(policy, *self.move(scope)[:2])
        nabla = self.pick(r"\nabla_\theta ", r"\nabla_{\theta} ")

        def moving(formula, env):
            return formula.value(env | {"book": env["moving book"]})

        if self.pick(True, False, False):
            text = nabla + self.pick(r"\log ", r"\ln ") + chance.text
            return Formula(text, lambda env: divide(slope(x := moving(chance, env)), value(x)), FACTOR)
        body = self.pick(self.times, self.plus)(chance, self.formula(scope.scalar, depth))
        return Formula(nabla + self.held(body, FACTOR), lambda env: slope(moving(body, env)), FACTOR)
