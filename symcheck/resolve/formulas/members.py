"""Variables that come in a row: independent samples such as y_1, ..., y_K, and the tokens of a response.

Under an expectation or a sum that binds the row, each is a slot of its track. Outside, it is any element.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

from symcheck.core import build
from symcheck.core import terms as t
from symcheck.resolve import letters, traits
from symcheck.resolve.entries import Samples
from symcheck.resolve.formulas.quantities import Quantity
from symcheck.resolve.formulas.scope import Scope
from symcheck.syntax.indices import linear
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import (
    Group,
    Joined,
    Node,
    Number,
    Spread,
    Symbol,
    descendants,
    is_named,
    is_relation,
    operands,
)

TOKEN = "token"
Integer = Callable[[Node, Scope], t.Term]


def _track_of(letter: str) -> str:
    """The name under which a scope holds the track of a letter's samples."""
    return f"{letter}_·"


def with_track(letter: str, track: str, sort: t.Sort, scope: Scope) -> Scope:
    return scope.binding({_track_of(letter): Quantity(t.Slot(track, sort, build.ZERO))})


def has_track(letter: str, scope: Scope) -> bool:
    return _track_of(letter) in scope.names


def _script(symbol: Symbol) -> Node | None:
    """Return the i of `x_i` or `x^{(i)}`."""
    if symbol.accent or symbol.primes or (symbol.sub and symbol.sup):
        return None
    script = symbol.sub or (symbol.sup.body if isinstance(symbol.sup, Group) else symbol.sup)
    is_power = isinstance(symbol.sup, Number)
    return script if letters.is_index(script, letters.INTEGERS - {"l"} | {"G", "M"}) and not is_power else None


def is_declared(symbol: Symbol, scope: Scope) -> bool:
    """Whether an operator or the text has made a symbol one of several samples."""
    if (index := _script(symbol)) is None or letters.mentions(index, "t", "h"):
        return False
    # Actions that are numbered at one state are no trajectory.
    states = {x for side in scope.step.sides for x in letters.symbols_in(side) if x.name == "s"}
    is_at_one_state = symbol.name == "a" and is_named(index, *"ijk") and states == {Symbol("s")}
    return is_at_one_state or has_track(symbol.name, scope) or scope.step.look_up(Samples, symbol.name) is not None


def sample_index(symbol: Symbol, scope: Scope) -> Node | None:
    """A numbered response is a sample even if nothing says so. Beside y_i, y_1 is one too."""
    index = _script(symbol)
    if index is None or is_declared(symbol, scope):
        return index
    if symbol.name not in (*letters.RESPONSES, "z"):
        return None
    if not isinstance(index, Number):
        scope.step.note(traits.INDEXED.of(symbol.name))
    return index if not isinstance(index, Number) or scope.step.ask(traits.INDEXED.of(symbol.name)) else None


def sample(symbol: Symbol, sort: t.Sort, index: t.Term, scope: Scope) -> t.Term:
    bound = scope.names.get(_track_of(symbol.name))
    if isinstance(bound, Quantity) and isinstance(bound.term, t.Slot):
        return t.Slot(bound.term.track, bound.term.sort, index)
    return t.Member(symbol.name, sort, (index,))


def as_prefix(node: Node) -> Symbol | None:
    """Return `y_{<t}`, `o_{i,<t}` or `y_1, ..., y_{t-1}` as one symbol."""
    if isinstance(node, Spread) and node.high:
        return replace(node.symbol, sub=Joined("colon", (":",), (node.low, node.high)), span=node.span)
    last = operands(node.sub)[-1] if isinstance(node, Symbol) and node.sub else None
    return node if isinstance(node, Symbol) and isinstance(last, Joined) else None


@lru_cache(maxsize=1024)
def _prefixes(node: Node) -> tuple[Symbol, ...]:
    """Return the runs of tokens that a tree conditions on or sums over. Those of actions need a prompt."""
    found: list[Symbol] = []
    for part in descendants(node):
        top = part.sup if isinstance(part, Symbol) and part.name in letters.BINDERS and part.sub else None
        if isinstance(top, Group) and top.bracket == "|" and isinstance(top.body, Symbol) and top.body.name in "ayo":
            found.append(
                Symbol(top.body.name, sub=operands(part.sub, "relation")[0] if isinstance(part, Symbol) else None)
            )
        given = [x for after in operands(part, "given")[1:] for x in operands(after)]
        has_prompt = any(isinstance(x, Symbol) and not x.sub and x.name in "xqs" for x in given)
        found += [
            x for x in map(as_prefix, given) if x and (x.name in letters.RESPONSES or (x.name == "a" and has_prompt))
        ]
    return tuple(found)


def note_tokens(node: Node, scope: Scope) -> None:
    for prefix in _prefixes(node):
        scope.step.note(traits.TOKENS, prefix.name)
        for symbol in filter(letters.is_index, letters.symbols_in(operands(prefix.sub)[-1])):
            scope.step.note(traits.POSITIONS, symbol.name)


def split(symbol: Symbol, scope: Scope) -> tuple[Symbol, Node | None] | None:
    """Split `y_t`, `o_{i,t}` or `y^w_{<t}` into the response and the place in it. A whole response has no place."""
    tokens = scope.step.ask(traits.TOKENS)
    if not tokens or not (symbol.name in tokens or (symbol.name == "y" and "a" in tokens)):
        return None
    *labels, last = operands(symbol.sub) or (None,)
    is_place = last is not None and (
        bool(labels) or isinstance(last, Joined) or bool(last.names & {*_places(scope), "T"})
    )
    label = labels[0] if labels else symbol.sup.body if isinstance(symbol.sup, Group) else symbol.sup
    if not is_place:
        label, last = symbol.sub or label, None
    is_named_y = symbol.name == "a" and "y" in scope.step.names
    return Symbol("y" if is_named_y else symbol.name, symbol.accent, symbol.primes, label), last


def _places(scope: Scope) -> tuple[str, ...]:
    return ("t", "k", "#1", *scope.step.ask(traits.POSITIONS))


def is_member(symbol: Symbol, scope: Scope) -> bool:
    return is_declared(symbol, scope) or split(symbol, scope) is not None


def _ends(response: Symbol, integer: Integer, scope: Scope) -> tuple[t.Term, t.Term]:
    """Return the first and last place of a response. The sums over its places say which letter its length has."""
    operators = (x for side in scope.step.sides for x in letters.symbols_in(side) if x.name in ("\\sum", "\\prod"))
    over_places = [
        x
        for x in operators
        if x.sup
        and is_relation(x.sub, "=")
        and is_named(operands(x.sub, "relation")[0], *scope.step.ask(traits.POSITIONS))
    ]
    if any(
        isinstance(x, Group) and x.bracket == "|" and is_response(x.body, scope)
        for side in scope.step.sides
        for x in descendants(side)
    ):
        return build.ONE, length(response)
    top = over_places[0].sup if over_places else None
    if top and plain(operands(over_places[0].sub, "relation")[1]) == "0":
        return build.ZERO, integer(top, scope)
    return build.ONE, integer(next(filter(None, linear(top) or ()), Symbol("T")), scope)


def is_response(node: Node, scope: Scope) -> bool:
    return isinstance(node, Symbol) and (found := split(node, scope)) is not None and found[1] is None


def length(response: Symbol) -> t.Var:
    """Numbered responses share one length."""
    return t.Var(f"|{plain(replace(response, sub=None) if _script(response) else response)}|", "int")


def whole(response: Symbol, integer: Integer, scope: Scope, track: str | None = None) -> t.Listing:
    """Return the tokens of a response: those of the operator that binds it, those of a new track, or any."""
    bound = scope.names.get(plain(response))
    if track is None and isinstance(bound, Quantity) and isinstance(bound.term, t.Listing):
        return bound.term
    place, index = scope.fresh("·place", "int"), _script(response)
    if track is not None:
        token: t.Term = t.Slot(track, TOKEN, place)
    elif index is not None:
        token = t.Member(response.name, TOKEN, (integer(index, scope), place))
    else:
        token = t.Member(plain(response), TOKEN, (place,))
    return t.Listing(place, *_ends(response, integer, scope), token)


def token_at(tokens: t.Listing, place: t.Term) -> t.Term:
    return build.rewritten(tokens.body, lambda part: place if part is tokens.var else None)


def of_response(symbol: Symbol, integer: Integer, scope: Scope) -> t.Term | None:
    """Read a response, one token of it, or a run of its tokens."""
    if (found := split(symbol, scope)) is None:
        return None
    tokens, place = whole(found[0], integer, scope), found[1]
    if place is None:
        return tokens
    if not isinstance(place, Joined):
        return token_at(tokens, integer(place, scope))
    low, high = place.operands[0], integer(place.operands[-1], scope)
    first = tokens.low if letters.is_hole(low) else integer(low, scope)
    return t.Listing(tokens.var, first, build.shift(high, -(place.signs == ("<",))), tokens.body)
