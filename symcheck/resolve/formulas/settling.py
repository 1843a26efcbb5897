"""Read a formula again and again, until each of its symbols agrees with what the whole of it shows."""

from collections.abc import Callable
from typing import TypeVar

from symcheck.resolve.conventions import Choices
from symcheck.resolve.formulas import members, policies
from symcheck.resolve.formulas.expressions import read
from symcheck.resolve.formulas.quantities import Quantity
from symcheck.resolve.formulas.scope import Lowering, Scope
from symcheck.resolve.table import SymbolTable
from symcheck.resolve.traits import Traits
from symcheck.syntax.tree import (
    Node,
    Unreadable,
)

MAX_PASSES = 24
T = TypeVar("T")


def _attempt(step: Lowering, work: Callable[[Scope], T]) -> T | Unreadable:
    try:
        scope = Scope(step)
        for side in step.sides:
            members.note_tokens(side, scope)
        return work(scope)
    except Unreadable as error:
        return error
    except RecursionError:
        return Unreadable("it is nested too deeply")


def settle(
    table: SymbolTable,
    choices: Choices,
    sides: tuple[Node, ...],
    work: Callable[[Scope], T],
    likely: Traits | None = None,
) -> tuple[T | Unreadable, Lowering]:
    """Read until the traits that a pass asked for are those that it found. `likely` ones save a pass if they are."""
    if likely:
        step = Lowering(table, choices, sides, read, policies.policy, likely)
        result = _attempt(step, work)
        if not isinstance(result, Unreadable) and all(step.noted.get(key) == likely.get(key) for key in step.asked):
            step.known = step.noted
            return result, step
    known: Traits = {}
    for _ in range(MAX_PASSES):
        step = Lowering(table, choices, sides, read, policies.policy, known)
        result = _attempt(step, work)
        grown = known | {key: tuple(dict.fromkeys(known.get(key, ()) + values)) for key, values in step.noted.items()}
        if all(grown.get(key) == known.get(key) for key in step.asked):
            return result, step
        known = grown
    return result if isinstance(result, Unreadable) else Unreadable("the sorts of its symbols can't be settled"), step


def expression(table: SymbolTable, choices: Choices, node: Node) -> tuple[Quantity | Unreadable, Lowering]:
    """Read one expression by itself."""
    return settle(table, choices, (node,), lambda scope: scope.read(node))
