"""Statements that claim nothing but change the table: signatures and the trajectory."""

from dataclasses import replace

from symcheck.core.linear import constant
from symcheck.core.terms import Sort
from symcheck.resolve import letters
from symcheck.resolve.argument.templates import CERTAIN_MOVES, filled
from symcheck.resolve.binding import as_run
from symcheck.resolve.entries import Declaration, Extent, Force, NamedSet, Origin, Phrase, PolicyLetter, Trajectory
from symcheck.resolve.formulas.settling import settle
from symcheck.resolve.formulas.uses import use_of
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.indices import gap, linear
from symcheck.syntax.printing import plain, stem
from symcheck.syntax.tree import (
    Group,
    Joined,
    Node,
    Spread,
    Symbol,
    Unreadable,
    descendants,
    factors,
    is_named,
    is_relation,
    mapped,
    operands,
)

# A signature only describes these; it does not make them arbitrary.
STANDARD = frozenset((*"rRPpTπμρνdθγλsSaAGJτ", *(f"\\mathcal{{{letter}}}" for letter in "RPTSA"), "\\mathbb{P}"))


def declared_name(table: SymbolTable, symbol: Symbol) -> str:
    labels = settle(table, {}, (symbol,), lambda scope: use_of(symbol, None, scope).labels)[0]
    return stem(symbol) + "".join(f"_{label}" for label in ([] if isinstance(labels, Unreadable) else labels))


def declare(
    table: SymbolTable, symbol: Symbol, sorts: tuple[Sort, ...] | None, origin: Origin, definable: bool = False
) -> SymbolTable:
    return table.adding(Declaration(declared_name(table, symbol), sorts, definable, origin=origin))


def can_be_arbitrary(symbol: Symbol) -> bool:
    """Whether a sentence can make a symbol stand for any function. Of a standard one it only says what it is."""
    scripts = [x for x in (symbol.sub, symbol.sup) if x]
    is_derived = any(letters.is_index(x) or letters.mentions(x, "π", "*") for x in scripts)
    is_estimate = symbol.name == "A" and bool(symbol.accent)
    return (is_estimate or symbol.name not in STANDARD | letters.CONSTANTS) and not is_derived


def trajectory(table: SymbolTable, left: Node, right: Node, origin: Origin) -> SymbolTable | None:
    """Read `τ = (s_0, a_0, ..., s_T)`."""
    if plain(left) != "τ" or not isinstance(right, Group):
        return None
    first: dict[str, Node] = {}
    last: dict[str, Node | None] = {}
    for item in operands(right.body):
        symbol = item.symbol if isinstance(item, Spread) else item
        low, high = (item.low, item.high) if isinstance(item, Spread) else (letters.time_of(item),) * 2
        if low is None or not is_named(symbol, *letters.STATES, *letters.ACTIONS, *letters.REWARDS):
            return None
        first.setdefault(str(letters.sort_of(symbol)), low)
        last[str(letters.sort_of(symbol))] = high
    start = constant(linear(first.get("state")))
    if start not in (0, 1) or start is None or "action" not in last:
        return None
    # A list that ends at t is a sketch of "up to some time", which later formulas call T.
    ends = [end and _renamed(end) for end in (last["state"], last["action"])]
    return table.adding(Trajectory(start, ends[0], ends[1], origin=replace(origin, lasts=Extent.DOCUMENT)))


def is_list_of_parts(left: Node, right: Node) -> bool:
    """Whether an equation only names the parts of an MDP, as `M = (S, A, P, r, γ)` does."""
    parts = operands(right.body) if isinstance(right, Group) else ()
    if plain(left) in letters.RESPONSES and isinstance(run := as_run(right), Spread):
        return run.symbol.name in (plain(left), "a")  # or the tokens of a response
    names_sets = len(parts) > 2 and letters.set_sort(parts[0]) == "state"
    return (
        isinstance(left, Symbol)
        and left.name not in STANDARD
        and names_sets
        and all(isinstance(x, Symbol) for x in parts)
    )


def _renamed(node: Node) -> Node:
    return Symbol("T") if node == Symbol("t") else mapped(node, _renamed)


def _builder(body: Joined) -> tuple[Node, Node] | None:
    """Split `x : μ(x) ≥ ν(x)` or `x | f(x) > 0` into the variable and the comparison."""
    variable, *rest = body.operands
    if body.kind == "relation" and len(parts := operands(variable, "colon")) == 2:
        variable, rest = parts[0], [replace(body, operands=(parts[1], *rest))]
    is_plain = isinstance(variable, Symbol) and len(rest) == 1 and is_relation(rest[0], "<", "<=", ">", ">=")
    return (variable, rest[0]) if is_plain else None


def named_set(table: SymbolTable, left: Node, right: Node, origin: Origin) -> SymbolTable | None:
    """Take in `B = {x : ...}`. Unless that is a comparison, the set stands for any subset."""
    is_capital = isinstance(left, Symbol) and any(map(str.isupper, left.name)) and not letters.set_sort(left)
    body = right.body if isinstance(right, Group) and right.bracket == "{" and not right.sub else None
    parts = [x for x in descendants(body) if isinstance(x, Joined)] if isinstance(body, Joined) else []
    if not is_capital or not any(x.kind in ("given", "colon") for x in parts[:2]):
        return None
    return table.adding(NamedSet(plain(left), False, _builder(parts[0]), origin=origin))


def dynamics(table: SymbolTable, left: Node, right: Node, origin: Origin) -> SymbolTable | None:
    """Take in `a_t = μ(s_t)`, which makes μ a policy, or `s_{t+1} = f(s_t, a_t)`, which makes moves certain."""
    function, *calls = factors(right)
    time, call = letters.time_of(left), calls[0] if len(calls) == 1 else None
    if not time or not isinstance(function, Symbol) or not isinstance(call, Group) or call.sup:
        return None
    arguments = [(letters.sort_of(x), gap(time, letters.time_of(x))) for x in operands(call.body)]
    if (letters.sort_of(left), arguments) == ("action", [("state", 0)]) and function.name in "μπ":
        return table.adding(PolicyLetter(function.name, origin=replace(origin, lasts=Extent.PARAGRAPH)))
    if (letters.sort_of(left), arguments) == ("state", [("state", 1), ("action", 1)]):
        brief = replace(origin, lasts=Extent.PARAGRAPH)
        return table.adding(Phrase(plain(left), filled(CERTAIN_MOVES), Force.LIKELY, origin=brief))
    return None
