"""Steps that hold only in expectation, or only given the variables that are free in them.

No directive can say that, so the hypothesis comes with the edit that states it.
"""

from collections.abc import Iterator

from symcheck.core import terms as t
from symcheck.explain.edits import Edit, quoted
from symcheck.explain.failures import Failure
from symcheck.explain.parts import Parts
from symcheck.explain.repairs import EditSearch, Repair, Suspect
from symcheck.explain.site import Site
from symcheck.explain.symbol_slips import weights
from symcheck.resolve import letters
from symcheck.syntax.tree import Group, Node, factors, is_named, operands

READS = 6
MOST_READINGS = 2
SIDES = ("left", "right")


def _unbound(parts: Parts) -> dict[Node, str]:
    return parts.spellings([x for x in parts.variables if x not in parts.bound])


def _along_trajectory(term: t.Term) -> bool:
    return any(isinstance(x, t.Slot) and x.track == t.OUTER_TRACK for x in t.walk(term))


def _proposals(site: Site, side: int, terms: tuple[t.Term, t.Term]) -> Iterator[tuple[str, Edit]]:
    page, tree = site.page, site.own.tree
    own, other = _unbound(site.own), _unbound(site.neighbours[0])
    given = ", ".join(text for x, text in other.items() if letters.time_of(x))
    expectation = site.letter(*letters.EXPECTATIONS) or "\\mathbb{E}"
    head, last = factors(tree)[0], factors(tree)[-1]
    if (
        given
        and _along_trajectory(terms[1 - side])
        and is_named(head, *letters.EXPECTATIONS)
        and isinstance(last, Group)
    ):
        edit = page.append((", " if operands(last.body, "given")[1:] else " \\mid ") + given, last.body)
        yield (
            f"the expectation is conditioned on {quoted(given)}",
            edit._replace(description=f"the condition {quoted(given)} added"),
        )
    wrappers = []
    if _along_trajectory(terms[side]) and own.keys() - other.keys():
        wrappers.append((expectation, f" \\mid {given}" if given else ""))
    free = {var.name for var in terms[side].free - terms[1 - side].free}
    for variable, text in own.items():
        if variable not in other and not letters.time_of(variable) and free:
            wrappers += [(f"{expectation}_{{{text} \\sim {law}}}", "") for law in weights(site, variable, "\\cdot")]
    for operator, condition in wrappers:
        description = f"{quoted(f'{operator}[…{condition}]')} around the {SIDES[side]} side"
        edit = page.edit(page.span(tree), f"{operator}[{page.spelled(tree)}{condition}]", description)
        yield f"the {SIDES[side]} side is taken in expectation", edit


def find_average(failure: Failure, suspects: list[Suspect]) -> tuple[str, Repair] | None:
    for angle in failure.angles[:MOST_READINGS]:
        if angle.symptoms.with_one_of_each:
            continue
        for suspect in suspects:
            proposals = _proposals(failure.site(suspect.side), suspect.side, (angle.claim.left, angle.claim.right))
            words = {edit: hypothesis for hypothesis, edit in proposals}
            if repair := EditSearch(failure).first_repair(((suspect, edit) for edit in words), angle, READS):
                return words[repair.edit], repair
    return None
