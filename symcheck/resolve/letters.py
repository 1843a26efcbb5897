"""What a symbol is, as far as its spelling alone tells."""

from symcheck.core.linear import constant
from symcheck.core.terms import Sort
from symcheck.syntax.indices import linear
from symcheck.syntax.spellings import BIG_OPERATORS
from symcheck.syntax.tree import Group, Joined, Node, Number, Product, Sum, Symbol, descendants, factors, is_named

STATES, ACTIONS, REWARDS = frozenset("sSxX"), frozenset("aAuU"), frozenset("rR")
# Letters that have a usual sort but take another where they are used so.
LOOSE: dict[str, Sort] = {"y": "state", "z": "state", "b": "action", "i": "int", "j": "int", "k": "int"}
# Variables over sets of their own, such as observations, unless they are used as states or actions.
OTHER_VARIABLES = frozenset("oqgcvwe")
RESPONSES = frozenset("yo")
ENTRIES = frozenset("ij")  # as subscripts of a vector
INTEGERS = frozenset("tknhijlmTHNKℓ")
# Also integers, where an index is expected.
INDICES = INTEGERS | frozenset("cLMτuqpdBG")
HOLES = frozenset(map(Symbol, "·.*"))
# x, u and v are parameters only where they index a policy. `spelling.with_parameters` then puts them in italics.
ITALICS = {"x": "𝑥", "u": "𝑢", "v": "𝑣"}
THETAS = frozenset("θφωwψϑ").union(ITALICS.values())
CONSTANTS = frozenset("γλαβε")
# Letters that usually stand for a number, even before a bracket.
COEFFICIENTS = frozenset("bcCkKmMnNpqwxyzδηκνξζρτω")
REWARD_NAMES = ("r", "R", "\\mathcal{R}")
STATE_VALUES, ACTION_VALUES = frozenset("VvUuWwJfg"), frozenset("QqA")
EXPECTATIONS = frozenset(("E", "\\mathbb{E}", "\\mathcal{E}"))
PROBABILITIES = frozenset(("P", "p", "\\Pr", "\\mathbb{P}", "\\mathcal{P}"))
BINDERS = BIG_OPERATORS | EXPECTATIONS | {"\\Var", "\\Cov", "\\mathbb{V}"}
_SET_LETTERS: dict[str, Sort] = {"S": "state", "X": "state", "A": "action", "U": "action", "R": "outcome"}
SETS = {name: sort for letter, sort in _SET_LETTERS.items() for name in (letter, f"\\mathcal{{{letter}}}")}
SETS |= {"\\mathbb{S}": "state", "\\mathbb{A}": "action"}


_TIMED, _TIMES = STATES | ACTIONS | REWARDS, INTEGERS | {"τ", "u"}


def is_index(node: Node | None, letters: frozenset[str] = INTEGERS) -> bool:
    """Whether a script is an integer expression, such as `t + 1` or `min(t + n, T)`."""
    if isinstance(node, Symbol):
        is_listed = node.name in letters and node.sup is None and (node.sub is None or isinstance(node.sub, Number))
        return is_listed or node.name[0] == "#"
    match node:
        case None:
            return False
        case Number():
            return node.value.denominator == 1
        case Sum():
            return all(is_index(term, INDICES) for term in node.terms)
        case Group("(", body, None, None):
            return is_index(body, letters)
        case Product((Symbol("\\min" | "\\max"), Group(body=Joined("list") as body))):
            return all(is_index(item, INDICES) for item in body.operands)
        case Product((Number(), other)):
            return is_index(other, letters)
    return False


def time_of(node: Node) -> Node | None:
    """Return the time of a symbol such as `s_t` or `r^{t+1}`."""
    if not isinstance(node, Symbol) or node.accent or node.primes or node.name not in _TIMED:
        return None
    if node.sub is None and not isinstance(node.sup, Group) and Symbol("t") in (linear(node.sup) or ()):
        return node.sup
    # a^2 is a square, but s^0 and a^k can only be times.
    if node.sub is None and node.name in "sa" and is_index(node.sup) and constant(linear(node.sup)) in (None, 0, 1):
        return node.sup
    return node.sub if is_index(node.sub, _TIMES) else None


def sort_of(node: Node) -> Sort | None:
    """Return the sort of a variable whose letter is kept for states or for actions."""
    if not isinstance(node, Symbol):
        return None
    return "state" if node.name in STATES else "action" if node.name in ACTIONS else None


def is_word(node: Node | None) -> bool:
    if isinstance(node, Product):
        return all(isinstance(x, Symbol) and x.name.isascii() and x.name.isalpha() and not x.sub for x in node.factors)
    return isinstance(node, Symbol) and (
        node.name.startswith("\\text{") or node.name in ("\\max", "\\min", "\\KL", "\\TV")
    )


def is_hole(node: Node) -> bool:
    return node in HOLES


def is_theta(node: Node | None) -> bool:
    return is_named(node, *THETAS)


def set_sort(node: Node) -> Sort | None:
    """Return the sort of a set such as `S`, `S^+` or `A(s)`."""
    first, *rest = factors(node)
    applied = not rest or (len(rest) == 1 and isinstance(rest[0], Group) and is_named(rest[0].body, *STATES, *"ijy"))
    if not isinstance(first, Symbol) or not applied or first.accent or first.primes:
        return None
    if (first.sup and not is_named(first.sup, "+")) or (
        first.sub and sort_of(first.sub) != "state" and not mentions(first.sub, "t", "h")
    ):
        return None
    return SETS.get(first.name) if not (first.sub and first.name.isalpha() and is_index(first.sub)) else None


def mentions(node: Node, *names: str) -> bool:
    return not node.names.isdisjoint(names)


def is_assignment(node: Node) -> bool:
    """Whether a node is like `S_t = s`."""
    return isinstance(node, Joined) and node.signs == ("=",) and time_of(node.operands[0]) is not None


def symbols_in(node: Node) -> list[Symbol]:
    return [part for part in descendants(node) if isinstance(part, Symbol)]


def is_policy_letter(node: Node) -> bool:
    return is_named(node, "π") or is_theta(node)


def assigned(node: Node) -> Node:
    """Among the arguments of a kernel or a reward, `S_t = s` means s."""
    return node.operands[1] if isinstance(node, Joined) and is_assignment(node) else node
