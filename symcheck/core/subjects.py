"""What terms speak of, so that the hypotheses on the same things can be looked up."""

from collections.abc import Hashable, Iterator

from symcheck.core import terms as t


def family(name: str) -> str:
    """The factors of one joint law, such as p(z) and p(x|z), are one subject."""
    return name.partition("(")[0] if name.endswith(")") and not name.startswith("(") else name


def _mentions(terms: tuple[t.Term, ...]) -> Iterator[tuple[str, t.Term | None]]:
    """Yield each family, with the number that picks a member of it, as in c_3."""
    for term in t.walk(*terms):
        if isinstance(term, t.Param | t.Member | t.Applied):
            first = term.args[0] if isinstance(term, t.Param) and term.args and family(term.name) == term.name else None
            yield family(term.name), first if isinstance(first, t.Num) else None


def filed_under(*terms: t.Term) -> set[Hashable]:
    keys: set[Hashable] = {var for term in terms for var in term.scalars}
    return keys.union(*([(name, member), (name,)] for name, member in _mentions(terms)))


def sought_under(*terms: t.Term) -> set[Hashable]:
    """One member meets itself and its whole family. The whole family meets every member."""
    keys: set[Hashable] = {var for term in terms for var in term.scalars}
    return keys.union(*([(name, member), (name, None)] if member else [(name,)] for name, member in _mentions(terms)))
