"""The data of a worked example: the states and actions that it names, and the numbers that it gives them."""

from collections.abc import Iterator

from symcheck.resolve import letters
from symcheck.resolve.entries import Elements, GivenMDP, Origin
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Group, Node, Number, Symbol, applications, factors, is_named, operands

CAPITALS = frozenset("ABCDEFG")
PRIMITIVES = (*letters.REWARD_NAMES, *letters.PROBABILITIES, "T", "π", "μ", "c")


def _places(head: Node, call: Group) -> Iterator[tuple[str, Node]]:
    """Yield each argument of a reward, a kernel, a policy or a value with its sort."""
    first, *given = (operands(part) for part in operands(call.body, "given"))
    if is_named(head, *PRIMITIVES, *"VvQq") and len(given) < 2:
        ordered = (*given[0], *first) if given else first
        sorts = (
            ("state", "state")
            if is_named(head, *letters.PROBABILITIES) and len(ordered) == 2
            else ("state", "action", "state")
        )
        yield from zip(sorts, ordered, strict=False)


def _named(node: Node) -> list[tuple[str, str]]:
    """Return the arguments that are words, and the states that are among the first capitals."""
    places = [place for head, call in applications(node) for place in _places(head, call)]
    words = [(sort, plain(x)) for sort, x in places if isinstance(x, Symbol) and x.name.startswith("\\text{")]
    capitals = [(sort, plain(x)) for sort, x in places if sort == "state" and plain(x) in CAPITALS]
    return words + capitals


def with_names(table: SymbolTable, node: Node, origin: Origin) -> SymbolTable:
    """Add the states and actions that a formula names."""
    known, found = table.latest(Elements) or Elements((), ()), _named(node)
    states, actions = (
        tuple(dict.fromkeys([*names, *(name for sort, name in found if sort == own)]))
        for own, names in (("state", known.states), ("action", known.actions))
    )
    is_new = (states, actions) != (known.states, known.actions) and not set(states) & set(actions)
    return table.adding(Elements(states, actions, origin=origin)) if is_new and not table.latest(GivenMDP) else table


def is_datum(left: Node, right: Node) -> bool:
    """Whether an equation gives a number to a constant, or to one entry of the rewards, the kernel or a policy."""
    head, *rest = factors(left)
    if not isinstance(head, Symbol) or right.names - {"/", "·"} or len(rest) > 1:
        return False
    if not rest:
        return plain(head) in letters.CONSTANTS
    names = {name for _, name in _named(left)}
    variables = [
        x for x in letters.symbols_in(left)[1:] if letters.sort_of(x) or letters.is_word(x) or plain(x) in names
    ]
    are_fixed = all(
        letters.is_word(x) or plain(x) in names or isinstance(letters.time_of(x), Number) for x in variables
    )
    return head.name in PRIMITIVES and bool(variables) and are_fixed and "=" not in plain(left)
