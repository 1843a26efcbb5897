"""The directives that change the table. `skip` and `expect-failure` belong to a block, and the walker keeps them."""

from collections.abc import Callable
from dataclasses import replace
from difflib import get_close_matches

from symcheck.documents import Directive
from symcheck.resolve import letters, traits
from symcheck.resolve.argument import declarations, defining, premises, signatures
from symcheck.resolve.conventions import CONVENTIONS
from symcheck.resolve.entries import Choice, Extent, Origin, PolicyLetter, Usage
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.cleaning import clean
from symcheck.syntax.parser import parse
from symcheck.syntax.printing import mark, plain
from symcheck.syntax.tree import Group, Joined, Node, Symbol, Unreadable, factors, operands

BLOCK_DIRECTIVES = ("skip", "expect-failure")


def _nearest(word: str, known: list[str]) -> str:
    close = get_close_matches(word, known, 1)
    return f"did you mean `{close[0]}`?" if close else f"the choices are {', '.join(known)}"


def _tree(directive: Directive) -> Node:
    return parse([token for token in clean(directive.tokens) if token.text != "\\quad"])


def origin_of(directive: Directive) -> Origin:
    line = directive.source.position(directive.span.start)[0]
    return Origin("directive", Extent.SLIDE, f"{directive.name} {directive.text}", line, directive.source.path)


def _let(table: SymbolTable, directive: Directive, origin: Origin) -> SymbolTable:
    tree = _tree(directive)
    if (signed := signatures.absorb(table, tree, origin)) is not None:
        return signed
    for item in operands(tree):
        symbol, *rest = factors(item)
        if not isinstance(symbol, Symbol) or len(rest) > 1 or not all(isinstance(x, Group) for x in rest):
            raise Unreadable(f"`{plain(item)}` is not a symbol with its arguments")
        if symbol.name in "γλπθτ" and not (symbol.sub or symbol.accent or symbol.primes):
            raise Unreadable(f"`{plain(item)}` always has its standard meaning")
        arguments = [
            x
            for group in rest
            if isinstance(group, Group)
            for part in operands(group.body, "given")
            for x in operands(part)
        ]
        sorts = [letters.sort_of(x) for x in arguments if not letters.is_index(x) and not letters.is_theta(x)]
        known = tuple(sort for sort in sorts if sort) if arguments and all(sorts) else None
        table = declarations.declare(table, symbol, known, origin)
    return table


def _symbols(directive: Directive) -> list[Symbol]:
    items = operands(_tree(directive))
    if not all(isinstance(item, Symbol) for item in items):
        raise Unreadable("it takes symbols, separated by commas")
    return [item for item in items if isinstance(item, Symbol)]


def _policy(table: SymbolTable, directive: Directive, origin: Origin) -> SymbolTable:
    return table.adding(*(PolicyLetter(symbol.name, origin=origin) for symbol in _symbols(directive)))


def _kernel(table: SymbolTable, directive: Directive, origin: Origin) -> SymbolTable:
    symbols = _symbols(directive)
    if not all(symbol.accent and symbol.name in letters.PROBABILITIES | {"T"} for symbol in symbols):
        raise Unreadable("a second kernel is P with an accent, such as `\\hat P`")
    return table.adding(*(Usage(traits.SECOND_KERNEL.of(mark(symbol.accent)), origin=origin) for symbol in symbols))


def _define(table: SymbolTable, directive: Directive, origin: Origin) -> SymbolTable:
    tree = _tree(directive)
    if not isinstance(tree, Joined) or tree.signs not in ((":=",), ("=",)):
        raise Unreadable("it takes one equation, such as `f(s) := ...`")
    left, right = tree.operands
    if (along := declarations.trajectory(table, left, right, origin)) is not None:
        return along
    if plain(left) in "γλ" or letters.is_index(left):
        return premises.assume(table, replace(tree, signs=("=",)), origin)
    proposal = defining.propose(table, {}, left, right, origin)
    if proposal is None:
        raise Unreadable(f"`{plain(left)}` is not a symbol with its parameters")
    return defining.define(table, {}, proposal)


def _assume(table: SymbolTable, directive: Directive, origin: Origin) -> SymbolTable:
    return premises.assume(table, _tree(directive), origin)


def _convention(table: SymbolTable, directive: Directive, origin: Origin) -> SymbolTable:
    for setting in directive.text.replace(" =", "=").replace("= ", "=").replace(",", " ").split() or [""]:
        key, _, value = setting.replace("ised", "ized").partition("=")
        if key not in CONVENTIONS:
            raise Unreadable(f"there is no convention `{key}`; {_nearest(key, list(CONVENTIONS))}")
        if value not in CONVENTIONS[key].readings:
            raise Unreadable(f"`{key}` can't be `{value}`; {_nearest(value, list(CONVENTIONS[key].readings))}")
        table = table.adding(Choice(key, value, origin=origin))
    return table


Handlers = dict[str, Callable[[SymbolTable, Directive, Origin], SymbolTable]]
HANDLERS: Handlers = {
    "let": _let,
    "policy": _policy,
    "kernel": _kernel,
    "define": _define,
    "assume": _assume,
    "convention": _convention,
}


def apply(table: SymbolTable, directive: Directive, handlers: Handlers = HANDLERS) -> SymbolTable:
    """Return the table after a directive, or raise `Unreadable` with what is wrong with it."""
    if directive.name not in handlers:
        raise Unreadable(
            f"there is no directive `{directive.name}`; {_nearest(directive.name, [*handlers, *BLOCK_DIRECTIVES])}"
        )
    try:
        return handlers[directive.name](table, directive, origin_of(directive))
    except Unreadable as error:
        raise Unreadable(f"the `{directive.name}` directive can't be used: {error.message}") from None
