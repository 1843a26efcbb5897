"""The left side of a definition: a symbol with its parameters."""

from functools import cache

from symcheck.documents import tokenize
from symcheck.resolve import letters
from symcheck.resolve.binding import free_symbols
from symcheck.resolve.entries import Definition, Name, Origin
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.symbols import PRELUDE
from symcheck.resolve.formulas.uses import ITERATED, split_power, use_of
from symcheck.resolve.formulas.variables import is_real, named_element
from symcheck.syntax.cleaning import clean
from symcheck.syntax.indices import linear
from symcheck.syntax.parser import parse
from symcheck.syntax.spellings import PREFIX_OPERATORS
from symcheck.syntax.tree import Group, Joined, Node, Number, Product, Symbol, descendants, factors, is_named

BELLMAN_LETTERS = frozenset(("T", "B", "\\mathcal{T}", "\\mathcal{B}", "\\mathbb{T}", "\\mathbb{B}"))
OPERATOR_LETTERS = BELLMAN_LETTERS | set("LFHM") | {f"\\mathcal{{{letter}}}" for letter in "LFHMJKD"}
VECTOR_LETTERS = frozenset("VvQquUfgJwW")


def is_loss(symbol: Symbol, following: Node) -> bool:
    """Whether this is like L(w), a function of weights, rather than an operator on values."""
    takes_weights = isinstance(following, Group) and letters.is_theta(following.body)
    return symbol.name not in BELLMAN_LETTERS and takes_weights


def _parts(node: Node) -> tuple[Symbol, Symbol | None, Group | None] | None:
    """Split `f(x)`, `(Tv)(s)`, `T v(s)` or `T(v)(s)` into the symbol, its operand and its call."""
    items = list(factors(node))
    if (
        isinstance(first := items[0], Group)
        and first.bracket in "(["
        and not first.sup
        and isinstance(first.body, Product)
    ):
        items[:1] = first.body.factors
    head, *rest = items
    if isinstance(first, Group) and first.sub and letters.sort_of(first.sub) and head is not first:
        rest.append(Group("(", first.sub))  # [T v]_s
    if not isinstance(head, Symbol):
        return None
    operand = rest[0].body if rest and isinstance(rest[0], Group) else rest[0] if rest else None
    takes_operand = head.name in OPERATOR_LETTERS and isinstance(operand, Symbol) and operand.name in VECTOR_LETTERS
    takes_operand = takes_operand and not is_loss(head, rest[0])
    if takes_operand and head.name == "M" and is_named(head.sub, "π") and is_named(operand, "q", "Q"):
        return None  # the standard mean over a policy's actions
    rest = rest[takes_operand:]
    if len(rest) > 1 or any(not isinstance(x, Group) or x.bracket not in "([" or x.sup or x.sub for x in rest):
        return None
    return (
        head,
        operand if takes_operand and isinstance(operand, Symbol) else None,
        next((x for x in rest if isinstance(x, Group)), None),
    )


def head_of(left: Node, body: Node | None, origin: Origin, scope: Scope) -> tuple[Symbol, Definition] | None:
    """Return the definition that `left := body` makes, if the left side has the shape of one."""
    if (parts := _parts(left)) is None:
        return None
    symbol, operand, call = parts
    operator = symbol.name in PREFIX_OPERATORS | letters.BINDERS - {"E"} or symbol.name == "τ"
    if operator or not (symbol.name.isalpha() or symbol.name.startswith(("\\text{", "\\math"))):
        return None
    power = split_power(symbol, scope)[1]
    counted = scope.step.table.definitions(use_of(symbol, call, scope).name) if symbol.name in ITERATED else []
    if (
        power is not None
        and not counted
        and (
            symbol.name in letters.CONSTANTS
            or (symbol.name.isupper() and is_real(symbol, scope))
            or not letters.mentions(power, "t", "k")
            or linear(power) is None
        )
    ):
        return None
    use = use_of(symbol, call, scope)
    if symbol.name in ("H", "\\mathcal{H}") and call and letters.mentions(call, *"Ppqπ"):
        return None
    if body is not None and not use.inputs and call is None and operand is None and symbol.name in "VvQq":
        # `v_k := E[... | S_t = s]` leaves out the argument that its right side has.
        use.arguments = [x for x in (Symbol("s"), Symbol("a"))[: 1 + (symbol.name in "Qq")] if x in free_symbols(body)]
    if len(set(use.inputs)) < len(use.inputs) or not all(
        isinstance(node, Symbol) and not letters.is_hole(node) for node in use.inputs
    ):
        return None
    numbered = [x for x in use.inputs if isinstance(letters.time_of(x), Number)]
    if body is not None and not set(numbered) <= set(descendants(body)) and not body.names:
        return None  # the value at one state
    if any(named_element(node, None, scope) for node in use.inputs):
        return None
    if any(linear(node) is None for node in use.integers) or not all(isinstance(node, Symbol) for node in use.policies):
        return None
    # In J(π_θ) the parameter is θ, so that the right side may also say P(τ|θ).
    named = [
        x.sub
        if is_named(x, "π") and isinstance(x, Symbol) and x.sub and letters.is_theta(x.sub) and not x.primes
        else x
        for x in use.policies
    ]
    parameters = tuple(named), tuple(use.integers), tuple(use.inputs), operand
    return symbol, Definition(use.name, *parameters, body, tuple(use.starts), len(use.given), origin=origin)


@cache
def _prelude_trees() -> list[tuple[Node, Node, str]]:
    trees = [(parse(clean(tokenize(text))), meaning) for text, meaning in PRELUDE.items()]
    return [(tree.operands[0], tree.operands[1], meaning) for tree, meaning in trees if isinstance(tree, Joined)]


def prelude(symbol: Symbol, name: Name, scope: Scope) -> tuple[Definition, str] | None:
    """Return the default definition of a symbol, with its meaning in words."""
    fitting = []
    for left, body, meaning in _prelude_trees():
        found = symbol.name in left.names and head_of(left, body, Origin(), scope.but(names={}))
        if found and found[1].name == name and bool(found[0].sup) == bool(symbol.sup):
            fitting.append((found[1], meaning, len(body.names & scope.step.names & {"V", "Q"})))
    return max(fitting, key=lambda fit: fit[2])[:2] if fitting else None
