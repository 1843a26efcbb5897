"""Enter a supposed relation into the table: as hypotheses if it can be used, and otherwise as a doubt."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from functools import partial

from symcheck.core import terms as t
from symcheck.resolve import letters, traits
from symcheck.resolve.entries import Choice, Declaration, Definition, Doubt, Extent, Hypothesis, Origin
from symcheck.resolve.formulas.hypotheses import read_tests
from symcheck.resolve.formulas.settling import settle
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.indices import gap
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import (
    Group,
    Joined,
    Node,
    Product,
    Symbol,
    Unreadable,
    factors,
    is_named,
    is_relation,
    list_of,
    mapped,
    operands,
)

ANY_REWARD = Product((Symbol("r"), Group("(", list_of([Symbol("s"), Symbol("a")]))))
ORDERS = ("=", "!=", "<", "<=", ">", ">=")
BOTH = ("<", ">")
# The symbols that no sentence restricts: the variables, and the quantities that the model determines.
DETERMINED = frozenset((*"sSaAτVQvqdJGPpTBIγθe", *letters.EXPECTATIONS, *letters.PROBABILITIES))


def relation(sign: str, left: Node, right: Node) -> Joined:
    return Joined("relation", (sign,), (left, right))


def _is_any_time(time: Node | None) -> bool:
    return time is not None and letters.mentions(time, "t", "h", "k")


def _with_arguments(node: Node) -> Node:
    """In a bound, a bare `r` or `r_t` is every reward."""
    if isinstance(node, Symbol):
        is_reward = (
            node.name in letters.REWARD_NAMES
            and (node.sub is None or _is_any_time(letters.time_of(node)))
            and not node.sup
        )
        return ANY_REWARD if is_reward else node
    is_applied = isinstance(node, Product) and is_named(node.factors[0], *letters.REWARD_NAMES)
    return node if is_applied else mapped(node, _with_arguments)


def _at_any_move(node: Node) -> Node:
    """What is supposed of s_t, a_t and s_{t+1} at a free time is supposed of every move."""
    timed = [x for x in letters.symbols_in(node) if letters.sort_of(x) and letters.time_of(x)]
    now = next((time for x in timed if isinstance(time := letters.time_of(x), Symbol)), None)
    leads = {x: gap(letters.time_of(x), now) for x in timed}
    if now is None or letters.mentions(node, *letters.BINDERS) or not set(leads.values()) <= {0, 1}:
        return node

    def untimed(part: Node) -> Node:
        if isinstance(part, Symbol) and part in leads:
            return Symbol(part.name.lower(), primes=leads[part] or 0, span=part.span)
        return mapped(part, untimed)

    return untimed(node)


def is_reward(node: Node) -> bool:
    """Whether a node is the reward of any move, or its size."""
    head, *rest = factors(node.body if isinstance(node, Group) and node.bracket == "|" else node)
    call = rest[0] if len(rest) == 1 and isinstance(rest[0], Group) else None
    return (
        isinstance(head, Symbol)
        and head.name in letters.REWARD_NAMES
        and (not rest or (call is not None and all(map(letters.sort_of, operands(call.body)))))
        and not (head.accent or head.sup)
        and (not head.sub or letters.mentions(head.sub, "t", "h", "a"))
    )


def is_numeric(node: Node) -> bool:
    return node.names <= {"∞", "·", "/"}


def _bounds(node: Joined) -> frozenset[Hashable]:
    """Return what a relation settles: the upper or lower bound of one symbol, or how two things compare."""
    (sign,), (left, right) = node.signs, node.operands
    for subject, bound, side in ((left, right, sign[0]), (right, left, {"<": ">", ">": "<"}.get(sign[0], "="))):
        is_constant = not any(map(letters.sort_of, letters.symbols_in(bound)))
        if sign != "!=" and is_constant and (is_reward(subject) or sign == "in" or is_numeric(bound)):
            is_size = isinstance(subject, Group) and subject.bracket == "|"
            name = (
                "r"
                if is_reward(subject)
                else plain(subject.body if isinstance(subject, Group) and is_size else subject)
            )
            return frozenset((name, x) for x in (BOTH if is_size or side not in BOTH else (side,)))
    are_indices = letters.is_index(left) and letters.is_index(right)
    return frozenset([frozenset(node.operands)]) if are_indices else frozenset()


def links(node: Node) -> Iterator[Joined]:
    """Split a list or a chain of relations into single ones. `a, b > 0` is about each of a and b."""
    waiting: list[Node] = []
    for item in operands(node):
        if not isinstance(item, Joined) or item.kind != "relation":
            waiting.append(item)
            continue
        for place, sign in enumerate(item.signs):
            subjects = (*waiting, item.operands[0]) if not place else item.operands[place : place + 1]
            yield from (relation(sign, subject, item.operands[place + 1]) for subject in subjects)
        waiting = []
    if waiting:
        raise Unreadable(f"`{plain(waiting[0])}` is not a relation", waiting[0].span)


def opposites(table: SymbolTable, link: Joined) -> list[Hypothesis]:
    """Return the hypotheses that compare the same two things the other way round."""
    others = {"<": (">", ">="), ">": ("<", "<=")}.get(link.signs[0][0], ())
    same = (link.signs[0][0], link.signs[0][0] + "=") if others else ()
    nodes = {relation(x, *link.operands) for x in others} | {relation(x, *link.operands[::-1]) for x in same}
    return table.hypotheses(*nodes)


def _with_unknown_values(table: SymbolTable, link: Joined, origin: Origin) -> SymbolTable:
    """A bare V that is compared with its own backup, as in `V ≥ T V`, is any function and no policy's value."""
    ours, theirs = ({x.name for x in letters.symbols_in(side) if plain(x) in (*"VvQq",)} for side in link.operands)
    has_backup = letters.mentions(link, "γ", "T", "B", "\\mathcal{T}", "\\mathcal{B}") and link.signs != ("=",)
    new = (
        x
        for x in sorted(ours & theirs)
        if has_backup and not (table.latest(Declaration, x) or table.latest(Definition, x))
    )
    return table.adding(*(Declaration(name, None, definable=True, origin=origin) for name in new))


def _paid_on(link: Joined) -> str | None:
    """Read `r(s,a,s') = R(s')` or `r(s,a) = R(s)` as the state for which the reward is paid."""
    calls = [factors(side)[-1] for side in link.operands if is_reward(side)]
    lists = sorted((operands(call.body) for call in calls if isinstance(call, Group)), key=len)
    if not is_relation(link, "=") or len(lists) != 2 or len(lists[0]) != 1 or len(lists[1]) < 2:
        return None
    return {lists[1][-1]: "arrival", lists[1][0]: "departure"}.get(lists[0][0])


def _is_substitution(test: t.Test) -> bool:
    """Whether it is like `π' = π_k`, which for every k would make all iterates equal."""
    are_functions = all(side.parameters and side.free - set(side.scalars) for side in (test.left, test.right))
    return test.relation == "=" and are_functions and set(test.left.scalars) != set(test.right.scalars)


def _is_particular(tests: tuple[t.Test, ...], in_implication: bool) -> bool:
    """Whether it can't be meant for all values: it bounds a variable, or compares two actions or two states."""
    for test in tests:
        variables = [side for side in (test.left, test.right) if isinstance(side, t.Var)]
        if any(test.parameters or t.is_finite(var.sort) for var in variables):
            return True
        sorts = [var.sort for var in test.free]
        has_kernel = any(isinstance(x, t.Param) and x.role == "transition" and x.free & test.free for x in t.walk(test))
        is_comparison = test.relation != "=" and (
            sorts.count("action") > 1 or (sorts.count("state") > 1 and not has_kernel)
        )
        if in_implication and (is_comparison or (test.parameters and set(sorts) == {"int"})):
            return True
    return False


def assume(
    table: SymbolTable,
    node: Node,
    origin: Origin,
    particular: bool = False,
    in_implication: bool = False,
    declares: bool = True,
    replaces: bool = True,
) -> SymbolTable:
    """Add hypotheses, or raise `Unreadable`. With `declares`, their unknown symbols are from now on arbitrary."""
    for link in links(_at_any_move(_with_arguments(node))):
        if state := _paid_on(link):
            table = table.adding(Choice("state-reward", state, origin=origin))
            continue
        if origin.kind in ("display", "sentence") and replaces:
            table = _with_unknown_values(table.ending(opposites(table, link), origin.line), link, origin)
        tests, step = settle(table, {}, (link,), partial(read_tests, link))
        if isinstance(tests, Unreadable):
            raise tests
        slots = (x for x in t.walk(*tests) if isinstance(x, t.Slot) and x.track == t.OUTER_TRACK)
        if origin.kind != "directive" and any(not slot.free for slot in slots):
            raise Unreadable("it is about numbered states or one trajectory, which is out of scope", link.span)
        if origin.kind != "directive" and any(map(_is_substitution, tests)):
            raise Unreadable("it is about one term of a sequence, and can't be supposed of all", link.span)
        unknowns = step.noted.get(traits.UNKNOWNS, ()) if declares else ()
        is_particular = particular or _is_particular(tests, in_implication)
        if any(t.is_finite(test.left.result) and isinstance(test.left, t.Var) for test in tests):
            origin = replace(origin, lasts=min(origin.lasts, Extent.DEDUCTION))  # it picks one state or action
        if not tests and not (is_reward(link.operands[0]) or letters.mentions(link, "∞") or unknowns):
            continue
        table = table.adding(
            *(Declaration(name, None, definable=origin.kind != "directive", origin=origin) for name in unknowns),
            Hypothesis(link, tests, _bounds(link) if replaces else frozenset(), is_particular, origin=origin),
        )
    return table


def doubt(table: SymbolTable, symbols: list[Symbol], origin: Origin, is_stated: bool = False) -> SymbolTable:
    """Note that text restricts some of these symbols in a way that can't be used.

    A plain π soon means any policy again, and an index any integer, unless a result states the restriction.
    """
    open_ones = [x for x in dict.fromkeys(symbols) if x.name not in DETERMINED and (x.name.isalpha() or "{" in x.name)]
    labels = {label for x in symbols for label in x.below if letters.is_word(label)}
    open_ones = [x for x in open_ones if x not in labels]
    common = [x for x in open_ones if plain(x) == "π" or letters.is_index(x)]
    if own := [x for x in open_ones if x not in common]:
        return table.adding(*(Doubt(symbol, origin=origin) for symbol in own))
    brief = replace(origin, lasts=origin.lasts if is_stated else min(origin.lasts, Extent.PARAGRAPH))
    return table.adding(*(Doubt(symbol, origin=brief) for symbol in common))
