"""Give a formula of the grammar to symcheck as LaTeX, and compare the two values on one exact MDP."""

from collections import defaultdict
from fractions import Fraction
from functools import cache
from itertools import product
from typing import NamedTuple

from symcheck.checking.counterexamples import parameters
from symcheck.checking.options import Options
from symcheck.checking.walker import Walker
from symcheck.documents import Loader
from symcheck.kernel.analysis import Analysis
from symcheck.kernel.budget import STEP_WORK, limited
from symcheck.kernel.errors import Inadmissible, NoValue
from symcheck.kernel.model import Shape
from symcheck.kernel.points import Point
from symcheck.resolve.formulas.claims import meaning
from symcheck.resolve.table import SymbolTable
from symcheck.search.completion import generic_trial
from symcheck.syntax.blocks import block_of
from symcheck.syntax.tree import Unreadable
from tests.oracle.arithmetic import Undefined
from tests.oracle.grammar import FREE_INTEGERS, Grammar, Scope
from tests.oracle.settings import SETTINGS
from tests.oracle.textbook import Textbook
from tests.oracle.world import World, exact

SHAPES = [(2, 2), (2, 2), (2, 2), (3, 2), (2, 3), (1, 2), (3, 1)]


class Comparison(NamedTuple):
    outcome: str  # "agree", "differ", "undefined" for both, or "declined" by symcheck
    text: str
    detail: str = ""


def trial_of(step, choices, shape, integers, seed=0, table=None):
    """Have symcheck read a step, and return the trial that evaluates it."""
    block = block_of(Loader().text(f"$${step}$$").items[0])
    if block.fault:
        raise block.fault
    (statement,) = block.statements
    read = meaning(table or SymbolTable(), choices, "=", *(side.tree for side in statement.sides))
    if read.error:
        raise read.error
    analysis = Analysis(read.claim)
    point = Point(Shape(*shape), {var: integers.get(var.name, 0) for var in analysis.integers})
    return generic_trial(analysis, point, seed)


def left_side(trial, elements):
    """Return symcheck's value for the left side at these states and actions, or None if it has none."""
    try:
        with limited(STEP_WORK):
            table = trial.sides(trial.start.integers)[0]
    except Inadmissible:
        return None
    places = list(product(*(range(axis.size) for axis in table.axes)))
    return Fraction(str(table.data[places.index(tuple(elements[axis.name] for axis in table.axes))]))


def world_of(trial):
    model = trial.model
    given = {x.label: exact(x.value) for key, value in model.values.items() for x in parameters(key, value)}
    return World(*model.shape[:3], given, model.path, model.settles, sets=model.shape.sets)


def compare(random, features=None):
    grammar = Grammar(random)
    is_gradient = grammar.pick(*[False] * 4, True)
    formula = grammar.formula(Scope(gradient=is_gradient), grammar.pick(1, 2, 2, 3, 3, 4))
    if features is not None:
        features.update(grammar.features.keys() | ({"gradient"} if is_gradient else set()))
    shape, integers = grammar.pick(*SHAPES), {name: grammar.pick(2, 1, 0) for name in FREE_INTEGERS}
    free = {"s": random.randrange(shape[0]), "a": random.randrange(shape[1])}
    # With s and a free on the other side, no sum reaches past its own term.
    step = formula.text + (r" = \nabla_\theta \pi_\theta(a|s)" if is_gradient else r" = \pi(a|s)")
    try:
        trial = trial_of(step, grammar.choices, shape, integers, random.randrange(1000))
        found = left_side(trial, free)
    except (Unreadable, NoValue) as refusal:
        return Comparison("declined", step, str(refusal))
    world = world_of(trial)
    books = {"book": False, "moving book": True}
    env = free | integers | {key: Textbook(world, grammar.rewards_see_next_state, x) for key, x in books.items()}
    try:
        expected = formula.value(env)
    except Undefined:
        expected = None
    return compared(step, found, expected, f"{shape} {integers} {grammar.choices}")


@cache
def table_after(text):
    walker = Walker(Loader().text(text), Options())
    walker.walk()
    return walker.argument.table


def compare_in_setting(random, features=None):
    """The same for a formula about a joint law, arrays, tokens or samples."""
    setting = random.choice(SETTINGS)(random)
    formula = setting.formula(setting.pick(1, 2, 2, 3))
    if features is not None:
        features.update([type(setting).__name__])
    step, integers = f"{formula.text} = {setting.other_side}", {name: setting.pick(1, 2, 3) for name in "TN"}
    try:
        trial = trial_of(step, {}, setting.shape, integers, random.randrange(1000), table_after(setting.preamble))
        found = left_side(trial, defaultdict(int))
    except (Unreadable, NoValue) as refusal:
        return Comparison("declined", step, str(refusal))
    try:
        expected = formula.value(integers | dict.fromkeys(setting.free, 0) | {"world": world_of(trial)})
    except Undefined:
        expected = None
    return compared(step, found, expected, str(integers))


def compared(step, found, expected, where):
    if found == expected:
        return Comparison("undefined" if found is None else "agree", step)
    if found is None:
        return Comparison("declined", step, "it has no value at some state or action")
    return Comparison("differ", step, f"{found!s:.40} for {expected!s:.40} at {where}")
