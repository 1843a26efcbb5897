"""The best policy can seldom be computed. But two objectives that agree for every policy have the same optimum."""

from dataclasses import replace

from symcheck.resolve import letters
from symcheck.resolve.entries import Definition
from symcheck.resolve.formulas.claims import Meaning
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.tree import Node, Sum, Symbol, factors, is_named, product_of

EXTREMES = ("\\max", "\\min", "\\argmax", "\\argmin")


def _split(side: Node) -> tuple[Symbol, Node] | None:
    """Take the extreme over a policy off the start of a side."""
    first = side.terms[0] if isinstance(side, Sum) and side.signs[0] > 0 else side
    head, *rest = factors(first)
    is_over_policy = isinstance(head, Symbol) and is_named(head.sub, "π") and not head.sup
    if not (isinstance(head, Symbol) and is_over_policy and head.name in EXTREMES and rest):
        return None
    body = replace(side, terms=(product_of(rest), *side.terms[1:])) if isinstance(side, Sum) else product_of(rest)
    return None if letters.mentions(body, *EXTREMES, "∇") else (head, body)


def under_one_extreme(left: Node, right: Node) -> tuple[Node, Node] | None:
    ours, theirs = _split(left), _split(right)
    return (ours[1], theirs[1]) if ours and theirs and ours[0] == theirs[0] else None


def is_for_every_policy(meaning: Meaning, table: SymbolTable) -> bool:
    """Whether nothing that the text says of a particular policy was used."""
    used = (table.entries[serial] for serial in meaning.used)
    return not any(isinstance(x, Definition) and x.name.stem[0] == "π" and "*" not in x.name.labels for x in used)
