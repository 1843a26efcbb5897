"""Samples and their law, as in `x_i ~ q` or "draw x_1, ..., x_N independently from q", and the means that estimate."""

from contextlib import suppress
from dataclasses import replace

from symcheck.resolve import letters
from symcheck.resolve.argument.cues import Cue
from symcheck.resolve.argument.sentences import Sentence
from symcheck.resolve.argument.templates import inline_tree
from symcheck.resolve.binding import as_run, bound_by, free_symbols, variables_of
from symcheck.resolve.entries import Doubt, Extent, Origin, Samples
from symcheck.resolve.formulas import samples
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.tree import (
    Group,
    Joined,
    Node,
    Product,
    Symbol,
    Unreadable,
    factors,
    is_named,
    list_of,
    mapped,
    product_of,
)

NEAR = 60  # characters between the samples and their law
NUMBERS = "ijknm"
LAWS = (*"pqPπμρνdbD", "\\mathcal{D}")
SAMPLED = frozenset("xyzosaτXYZ")


def _number(symbol: Node) -> Node | None:
    """Return the i of `x_i` or `x^{(i)}`."""
    script = (symbol.sub or symbol.sup) if isinstance(symbol, Symbol) and not (symbol.sub and symbol.sup) else None
    script = script.body if isinstance(script, Group) else script
    return script if is_named(script, *NUMBERS) else None


def _unnumbered(node: Node, index: Node) -> Node:
    if isinstance(node, Symbol) and node.name in SAMPLED and _number(node) == index:
        return replace(node, sub=None, sup=None)
    return mapped(node, lambda child: _unnumbered(child, index))


def _law_after(sentence: Sentence, place: int) -> Node | None:
    for other, math in sentence.inlines:
        with suppress(Unreadable):
            if place < other < place + NEAR and is_named(factors(tree := inline_tree(math))[0], *LAWS):
                return tree
    return None


def absorb(
    table: SymbolTable, tree: Node, origin: Origin, sentence: Sentence | None = None, place: int = 0
) -> SymbolTable | None:
    """Return None unless a formula introduces samples, or gives a random variable a law."""
    subject, law = tree.operands if isinstance(tree, Joined) and tree.signs == ("~",) else (tree, None)
    if law is None and not (sentence and sentence.has(Cue.INDEPENDENT, Cue.DRAWN)):
        return None
    run = as_run(subject)
    if run and (run.high is None or letters.mentions(run.high, *"tTHh")):
        return None
    symbols = [run.symbol] if run else [x for x in variables_of(subject) if isinstance(x, Symbol) and _number(x)]
    if not symbols or not all(x.name in SAMPLED for x in symbols):
        return (
            table.adding(Doubt(subject, origin=origin))
            if law and is_named(subject, *"XYZW") and isinstance(subject, Symbol)
            else None
        )
    law = law or (_law_after(sentence, place) if sentence else None)
    # Soon s_k is the state at a time again.
    lasts = Extent.PARAGRAPH if any(x.name in "sa" for x in symbols) else Extent.SECTION
    origin, names = replace(origin, lasts=min(lasts, origin.lasts)), tuple(x.name for x in symbols)
    if law is not None and (index := _number(symbols[0])):
        law = _unnumbered(law, index)
    elif law is None and not (sentence and sentence.has(Cue.INDEPENDENT) and run):
        return None
    return table.adding(*(Samples(name, names, law, run and run.high, origin=origin) for name in names))


def _draws(body: Node, index: Node, table: SymbolTable) -> list[Samples]:
    names = {x.name for x in letters.symbols_in(body) if x.name in SAMPLED and _number(x) == index}
    found = [table.latest(Samples, name) for name in sorted(names)]
    return (
        sorted({x.together: x for x in found if x and x.law}.values(), key=lambda x: x.serial)
        if all(x and x.law for x in found)
        else []
    )


def mean_of_estimate(table: SymbolTable, estimate: Node) -> tuple[Node, list[Samples]] | None:
    """Return the expectation of a mean of samples, with what the text says of their law.

    Sampled trajectories follow the policy at hand, even if nothing says so.
    """
    parts = factors(estimate)
    place = next((i for i, x in enumerate(parts) if is_named(x, "\\sum")), None)
    indices = bound_by(parts[place]) if place is not None else []
    if place is None or len(indices) != 1 or not is_named(index := indices[0], *NUMBERS) or not parts[place + 1 :]:
        return None
    body = product_of(parts[place + 1 :])
    if index in samples.labels_in((body,)):
        said = [x for x in [table.latest(Samples, "τ")] if x and x.law]
        body = samples.without_labels(body, frozenset([index]), set())
        script: Node | None = Joined("relation", ("~",), (Symbol("τ"), said[0].law)) if said and said[0].law else None
    elif said := _draws(body, index, table):
        body = _unnumbered(body, index)
        drawn = (Group("(", list_of([Symbol(name) for name in x.together])) for x in said)
        script = list_of(
            [Joined("relation", ("~",), pair) for pair in zip(drawn, (x.law or body for x in said), strict=True)]
        )
    else:
        return None
    others = (x for x in letters.symbols_in(estimate) if x.name in SAMPLED and _number(x) not in (None, index))
    if index in free_symbols(body) or (not samples.labels_in((estimate,)) and any(others)):
        return None
    mean = (Symbol("\\mathbb{E}", sub=script, span=estimate.span), Group("[", body, span=body.span))
    return Product((*parts[: place + 1], *mean), span=estimate.span), said
