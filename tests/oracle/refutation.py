"""Judge a claim with the naive interpreter: look for a counterexample, or replay one from a JSON report."""

import re
from fractions import Fraction
from itertools import product

from symcheck.core import terms as t
from tests.oracle.arithmetic import Undecided, Undefined
from tests.oracle.interpreter import Interpreter
from tests.oracle.world import World, exact

SHAPES = [(2, 2), (3, 2), (2, 3), (1, 2), (3, 2), (2, 1), (2, 2), (2, 2), (2, 2), (1, 1), (3, 1)]
MODELS = {"=": 3, "propto": 3}
MODELS_FOR_A_BOUND = 24
CLIMB_EVERY, CLIMB_STEPS, CLIMB_NODES = 3, 150, 150_000
INTEGERS = range(4)
VALUATIONS_ON_A_MODEL = 5
PRINTED_DIGITS = 13


def by_name(variables):
    return sorted(variables, key=lambda var: var.name)


def replacements(claim):
    """Find the assumptions that set a parameter, which no random model would meet."""
    found = {}
    for test in claim.assumptions:
        for param, other in ((test.left, test.right), (test.right, test.left)):
            is_general = isinstance(param, t.Param) and all(isinstance(arg, t.Var) for arg in param.args)
            if test.relation == "=" and is_general and other.free <= set(param.args) and param.name not in found:
                found[param.name] = (param.args, other)
                break
    return found


def assignments(world, variables):
    domains = [INTEGERS if var.sort == "int" else world.all(var.sort) for var in variables]
    return [dict(zip(variables, values, strict=True)) for values in product(*domains)]


def is_admitted(claim, interpret, integers):
    def meets(test, env):
        try:
            return interpret(test, env)
        except Undefined:
            return any(var.sort == "int" for var in test.free)

    def on_integers(test):
        return not any(isinstance(term, t.Param) for term in t.walk(test))

    return all(
        meets(test, env | (integers if on_integers(test) else {}))
        for test in claim.assumptions
        if not on_integers(test) or test.free <= integers.keys()
        for env in assignments(interpret.world, by_name(test.free))
    )


def is_false(claim, interpret, pairs):
    if claim.relation != "propto":
        return not all(interpret.related(claim.relation, *pair) for pair in pairs)
    return any(
        x * y < 0 or (x == 0) != (y == 0) or not interpret.related("=", x * v, y * u)
        for (x, y), (u, v) in product(pairs, repeat=2)
    )


def free_variables(claim):
    free = by_name(claim.left.free | claim.right.free)
    integers = [var for var in free if var.sort == "int" and var is not t.COMPONENT]
    return integers, [var for var in free if var not in integers]


def values_of_sides(claim, interpret, integers):
    if not is_admitted(claim, interpret, integers):
        raise Undefined("an assumption is broken")
    envs = [env | integers for env in assignments(interpret.world, free_variables(claim)[1])]
    return [(interpret(claim.left, env), interpret(claim.right, env)) for env in envs]


def climb(claim, world, integers):
    """Redraw one parameter at a time, and keep what brings a bound no further from failing."""
    direction, best, nodes = 1 if "<" in claim.relation else -1, -2, 0
    for _ in range(CLIMB_STEPS if world.numbers else 0):
        interpret = Interpreter(world.neighbour(), replacements(claim))
        try:
            pairs = values_of_sides(claim, interpret, integers)
        except (Undefined, Undecided):
            pairs = []
        if is_false(claim, interpret, pairs):
            return True
        nearness = max((direction * (x - y) / (abs(x) + abs(y)) for x, y in pairs if x or y), default=-2)
        if pairs and nearness >= best:
            best, world = nearness, interpret.world
        if (nodes := nodes + interpret.nodes) > CLIMB_NODES:
            break
    return False


def refute(claim):
    """Return True if a model refutes the claim, False if all that were tried agree with it, and else None."""
    wanted, counted, patience = MODELS.get(claim.relation, MODELS_FOR_A_BOUND), 0, 3
    for seed in range(20 * wanted):
        world = World(*claim.shape or SHAPES[counted % len(SHAPES)], settles=6, seed=seed, wild=counted >= 3)
        interpret, pairs = Interpreter(world, replacements(claim)), []
        valuations = assignments(world, free_variables(claim)[0])
        world.random.shuffle(valuations)
        tried = 0
        for integers in valuations:
            interpret.nodes = 0
            try:
                pairs += values_of_sides(claim, interpret, integers)
            except Undefined:
                continue
            except (Undecided, RecursionError):
                if (patience := patience - 1) == 0:
                    return False if counted else None
                continue
            if is_false(claim, interpret, pairs):
                return True
            if world.wild and not tried and counted % CLIMB_EVERY == 1 and climb(claim, world, integers):
                return True
            if (tried := tried + 1) == VALUATIONS_ON_A_MODEL:
                break
        if (counted := counted + bool(pairs)) == wanted:
            break
    return False if counted else None


def world_of(counterexample):
    """Build a model from the JSON alone. Whatever that leaves out gets a random value, and so must not matter."""
    given = {parameter["label"]: exact(parameter["value"]) for parameter in counterexample["parameters"]}
    variables = counterexample["variables"]
    sorts = {"s": "state", "a": "action", "outcome": "outcome"}
    slots = [slot for name in variables if (slot := re.fullmatch(r"(s|a|outcome)_(\d+)", name))]
    path = {(sorts[slot[1]], int(slot[2])): int(variables[slot[0]]) for slot in slots}
    settles = int(variables.get("repeats from time", 1 + max((time for _, time in path), default=0)))
    outcomes = [int(found[1]) for label in given if (found := re.search(r"(?:^q\(|\[outcome )(\d+)", label))]
    shape = counterexample["states"], counterexample["actions"], 1 + max(outcomes, default=1)
    return World(*shape, given, path, settles, sets=counterexample["sets"])


def is_valid(counterexample):
    """Every printed distribution sums to one, and the discount lies in its range."""
    rows = {}
    for parameter in counterexample["parameters"]:
        if "|" in parameter["label"] or parameter["role"] == "start":
            rows.setdefault((parameter["symbol"], *parameter["arguments"][:-1]), []).append(
                Fraction(parameter["value"])
            )
    discounts = [Fraction(x["value"]) for x in counterexample["parameters"] if x["role"] == "discount"]
    return all(sum(row) == 1 and min(row) >= 0 for row in rows.values()) and all(0 <= x <= 1 for x in discounts)


def is_printed_as(number, text, interpret):
    if not text.startswith("≈"):
        return interpret.related("=", number, Fraction(text))
    printed = Fraction(text[1:])
    return abs(number - printed) * 10**PRINTED_DIGITS <= max(abs(printed), Fraction(1, 10**30))


def replay(claim, counterexample):
    """Return what is wrong with a counterexample of a JSON report, or None. It may raise `Undecided`."""
    world = world_of(counterexample)
    interpret, variables = Interpreter(world, replacements(claim)), counterexample["variables"]
    if not is_valid(counterexample):
        return "the model is not an MDP"
    env = {var: int(variables.get(var.name, 0)) for var in claim.left.free | claim.right.free}
    try:
        if not is_admitted(claim, interpret, {var: x for var, x in env.items() if var.sort == "int"}):
            return "the model breaks an assumption"
        left, right = interpret(claim.left, env), interpret(claim.right, env)
    except Undefined as reason:
        return f"a side has no value: {reason}"
    if not all(is_printed_as(x, counterexample[side], interpret) for x, side in ((left, "left"), (right, "right"))):
        return f"the sides are {float(left)} and {float(right)}"
    if claim.relation != "propto" and not is_false(claim, interpret, [(left, right)]):
        return "the two values satisfy the relation"
    return None
