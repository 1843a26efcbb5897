"""Take in signatures: `f: S → [0, 1]`, `u, v ∈ ℝ^S`, `φ(s) ∈ ℝ^d` or `A ∈ ℝ^{n × n}`."""

from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from symcheck.core.terms import Domain, Sort, is_open
from symcheck.resolve import letters
from symcheck.resolve.argument import premises
from symcheck.resolve.argument.declarations import can_be_arbitrary, declared_name
from symcheck.resolve.entries import Declaration, Dimension, NamedSet, Origin
from symcheck.resolve.formulas.shapes import Shape
from symcheck.resolve.formulas.spaces import factors_of, real_shape
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Group, Joined, Node, Product, Symbol, Unreadable, factors, is_named, list_of, operands

ANY_SET = ""  # the sort of an argument that has the sort of whatever letter is passed
OVER_STATES = (("state",), ("state", "action"))
# As arrays, these are mostly the MDP's own.
OF_THE_MDP = frozenset(("P", "p", "r", "R", "T", "J", "d", "π", "ρ", "ν", "\\mathcal{P}", "\\mathcal{R}"))
SYMMETRIC: dict[str, Domain] = {"": "symmetric", "+": "semidefinite", "++": "definite"}  # by the subscript of 𝕊^n
NEVER_ARRAYS = frozenset("sSaγτ")


class Context(NamedTuple):
    """What the words around a signature say of it."""

    counts_states: bool = False  # it has an entry for each state
    is_algebra: bool = False  # it is called symmetric or definite, as no kernel or reward is


def _argument_sort(node: Node) -> Sort:
    if is_named(node, "\\mathbb{R}") or isinstance(node, Group):
        return "real"
    sort = letters.set_sort(node)
    return sort if sort in ("state", "action") else ANY_SET


def _written_sorts(symbol: Symbol, call: Node | None) -> tuple[Sort, ...]:
    """Return the sorts of what a symbol is written with: `φ(s)`, `μ_a` or `x_i`."""
    parts = [x for part in operands(call.body, "given") for x in operands(part)] if isinstance(call, Group) else []
    scripts = [x for x in operands(symbol.sub) if letters.sort_of(x) or letters.is_index(x)]
    return tuple(
        "int" if letters.is_index(x) else letters.sort_of(x) or ANY_SET
        for x in (*scripts, *parts)
        if not letters.is_theta(x)
    )


def _with_dimensions(table: SymbolTable, space: Node, counts_states: bool, origin: Origin) -> SymbolTable:
    """Enter the letters of a space's sizes. The first may be the number of states."""
    sizes = factors_of(space.sup) if isinstance(space, Symbol) and space.sup else []
    if counts_states and sizes and isinstance(sizes[0], Symbol) and not letters.set_sort(sizes[0]):
        table = table.adding(Dimension(plain(sizes[0]), "state", origin=origin))
    for size, sort in zip(sizes, real_shape(space, table) or (), strict=False):
        if is_open(sort) and not table.latest(Dimension, plain(size)):
            table = table.adding(Dimension(plain(size), sort, origin=origin))
    return table


def _may_be_array(symbol: Symbol, shape: Shape, table: SymbolTable, context: Context) -> bool:
    has_policy = any(letters.mentions(script, "π", "*") for script in (symbol.sub, symbol.sup) if script)
    if symbol.name in NEVER_ARRAYS or has_policy or not any(sort not in ("state", "action") for sort in shape):
        return False
    is_control = any((x := table.latest(Declaration, letter)) and len(x.shape or ()) == 2 for letter in "AB")
    return symbol.name not in OF_THE_MDP or context.is_algebra or is_control


def _declaration(
    symbol: Symbol, sorts: tuple[Sort, ...], shape: Shape, table: SymbolTable, origin: Origin, context: Context
) -> Declaration | None:
    name = symbol.name if letters.is_theta(symbol) and not sorts else declared_name(table, symbol)
    if _may_be_array(symbol, shape, table, context) or (symbol.name in "θμ" and not sorts and shape not in OVER_STATES):
        return Declaration(name, sorts, True, shape, origin=origin)
    if not can_be_arbitrary(symbol) or (letters.is_index(symbol) and not (sorts or shape)):
        return None
    if shape in OVER_STATES and not sorts:
        return Declaration(name, shape, True, origin=origin)
    return Declaration(name, sorts, True, shape if shape or not sorts else None, origin=origin)


def _bounded(
    table: SymbolTable, symbol: Symbol, sorts: tuple[Sort, ...], interval: Node, origin: Origin
) -> SymbolTable:
    arguments = [Symbol((sort or "y")[0], primes=sorts[:place].count(sort)) for place, sort in enumerate(sorts)]
    subject = premises.ANY_REWARD if premises.is_reward(symbol) else Product((symbol, Group("(", list_of(arguments))))
    with suppress(Unreadable):
        return premises.assume(table, premises.relation("in", subject, interval), origin)
    return table


def absorb(table: SymbolTable, node: Node, origin: Origin, context: Context | None = None) -> SymbolTable | None:
    """Return None if the node is no signature."""
    *others, last = operands(node)
    if not isinstance(last, Joined) or last.signs not in (("->",), ("in",)):
        return None
    (subject, target), domain, context = last.operands, None, context or Context()
    if last.signs == ("->",):
        if not isinstance(subject, Joined) or subject.kind != "colon" or len(subject.operands) != 2:
            return None
        subject, domain = subject.operands
    subjects = [factors(x) for x in (*others, subject)]
    if not all(
        isinstance(x[0], Symbol) and len(x) <= 2 - bool(domain) and all(isinstance(y, Group) for y in x[1:])
        for x in subjects
    ):
        return None
    kind: Domain = "real"
    if isinstance(target, Symbol) and target.name == "\\mathbb{S}" and target.sup and domain is None:
        kind = SYMMETRIC.get(plain(target.sub) if target.sub else "", "real")
        target = Symbol("\\mathbb{R}", sup=Product((target.sup, Symbol("·"), target.sup)))
        context = context._replace(is_algebra=True)
    is_interval = domain is not None and isinstance(target, Group) and len(operands(target.body)) == 2
    if real_shape(target, table) is None and not is_interval:
        return table if domain else None
    is_kernel = is_named(subject, "P") and len(real_shape(target, table) or ()) == 2 and not context.is_algebra
    is_bare = domain is None and len(subjects[-1]) == 1 and not letters.is_theta(subject)
    table = _with_dimensions(table, target, is_bare and (context.counts_states or is_kernel), origin)
    sets = [x for x in factors_of(domain) if isinstance(x, Symbol)] if domain else []
    table = table.adding(*(NamedSet(plain(x), True, origin=origin) for x in sets if _argument_sort(x) == ANY_SET))
    for symbol, *call in subjects:
        assert isinstance(symbol, Symbol)
        sorts = (
            tuple(map(_argument_sort, factors_of(domain))) if domain else _written_sorts(symbol, next(iter(call), None))
        )
        if declared := _declaration(symbol, sorts, real_shape(target, table) or (), table, origin, context):
            table = table.adding(replace(declared, domain=kind))
        if is_interval and ((declared and "real" not in sorts) or premises.is_reward(symbol)):
            table = _bounded(table, symbol, sorts, target, origin)
    return table
