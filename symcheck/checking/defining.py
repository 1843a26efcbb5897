"""Decide whether an equation gives a symbol its meaning, and record it if so."""

from dataclasses import replace
from typing import Literal, NamedTuple

from symcheck.kernel.terms import FINITE_SORTS
from symcheck.notation import letters
from symcheck.notation.binding import free_symbols
from symcheck.notation.claims import expression, settle
from symcheck.notation.context import Context, Definition, Name
from symcheck.notation.conventions import Choices
from symcheck.notation.definitions import is_base_case
from symcheck.notation.heads import head_of
from symcheck.notation.uses import use_of
from symcheck.syntax.printing import plain, stem
from symcheck.syntax.tree import Group, Node, Piecewise, Symbol, Unreadable, descendants, factors, is_named

Standing = Literal["new", "default", "built-in", "defined", "variable"]


class Proposal(NamedTuple):
    """An equation that has the shape of a definition."""

    symbol: Symbol
    name: Name
    definition: Definition
    left: Node
    standing: Standing
    refers_to_itself: bool


def _standing(
    context: Context, choices: Choices, left: Node, symbol: Symbol, name: Name, definition: Definition
) -> Standing:
    earlier = [case for case in context.definitions.get(name, ()) if case.body]
    if is_base_case(definition):
        # A recursion takes one base case. Any other equation about one of its terms is a claim.
        unsettled = not any(map(is_base_case, earlier)) and not (
            definition.body and symbol.name in definition.body.names
        )
        if unsettled and any(
            case.body and letters.mentions(case.body, symbol.name, *"VQ" * (symbol.name in "VQ")) for case in earlier
        ):
            return "new"
    quantity, step = expression(context, choices, left)
    origins = [gloss.origin for gloss in step.glossary if gloss.span == symbol.span]
    if "defined" in origins and earlier and "unknown" not in origins:
        return "defined"
    if (
        (symbol.name in "sSa"
        and not symbol.sup)
        or letters.is_index(left)
        or (
            letters.time_of(symbol)
            and symbol.name in "xu"
            and not (definition.body and letters.mentions(definition.body, *"rRγ"))
        )
    ):
        return "variable"
    if "declared" in origins:
        return (
            "new"
            if any(x.definable for key, x in context.declarations.items() if key.startswith(stem(symbol)))
            else "built-in"
        )
    if symbol.name == "π" or symbol.name in context.policies:
        return "built-in"
    if isinstance(quantity, Unreadable):
        return (
            "built-in"
            if "built-in" in origins
            or (
                symbol.name in "VQPvqpθ"
                and "unknown" not in origins
                and not earlier
                and not definition.operand
                and name not in context.definitions
            )
            else "new"
        )
    if quantity.term.result in FINITE_SORTS and not symbol.sup:
        return "variable"
    if "built-in" in origins and name.integers and any(guess.span == symbol.span for guess in step.guesses):
        return "default"
    return "built-in" if "built-in" in origins else "default" if "default" in origins else "new"


def propose(context: Context, choices: Choices, left: Node, right: Node | None, line: int) -> Proposal | None:
    head = settle(context, choices, (left,), lambda scope: head_of(left, right, line, scope))[0]
    if head is None or isinstance(head, Unreadable):
        return None
    symbol, name, definition = head
    twins = [x for x in descendants(right) if isinstance(x, Symbol) and stem(x) == name.stem] if right else []

    def is_same(other: Symbol) -> bool:
        use = settle(context, choices, (other,), lambda scope: use_of(other, None, scope))[0]
        return (
            not isinstance(use, Unreadable)
            and (use.name.labels, use.integers) == (name.labels, list(definition.integers))
            and (
                not name.policies
                or not use.policies
                or tuple(use.policies) == definition.policies
                or (other.sub == symbol.sub
                and other.sup == symbol.sup)
            )
        )

    standing = _standing(context, choices, left, symbol, name, definition)
    return Proposal(symbol, name, definition, left, standing, any(map(is_same, twins)))


def is_new_policy(proposal: Proposal) -> bool:
    """A plain `=` defines π' or π_{k+1} when its right side is a recipe for a policy: greedy, a mixture or a softmax."""
    symbol, body = proposal.symbol, proposal.definition.body
    decorated = symbol.primes or symbol.accent or (symbol.sub and not letters.is_theta(symbol.sub)) or symbol.sup
    if (
        symbol.name != "π"
        or not decorated
        or "*" in proposal.name.labels
        or body is None
        or not proposal.definition.arguments
    ):
        return False
    return isinstance(body, Piecewise) or letters.mentions(
        body, "\\argmax", "\\argmin", "\\exp", "e", "α", "ε", "\\softmax"
    )


def has_stray_variables(proposal: Proposal) -> bool:
    """Whether the right side has a free state or action that the left side does not account for."""
    body, own = proposal.definition.body, set(descendants(proposal.left))
    stray = (
        [x for x in free_symbols(body) if is_named(x, *"saA") and x not in own and plain(x).rstrip("'") in "saA"]
        if body
        else []
    )
    return bool(stray) and bool(proposal.definition.arguments)


def record(context: Context, proposal: Proposal, differs: bool = False) -> Context:
    new = proposal.definition

    def is_replaced(old: Definition) -> bool:
        same_shape = (len(old.arguments), old.operand and old.operand.name in "Qq") == (
            len(new.arguments),
            new.operand and new.operand.name in "Qq",
        )
        return same_shape and (old.integers == new.integers or (not is_base_case(new) and not is_base_case(old)))

    kept = tuple(old for old in context.definitions.get(proposal.name, ()) if not is_replaced(old))
    letter = proposal.symbol.name.upper() if proposal.symbol.name in "vqpr" else proposal.symbol.name
    changed = (
        {letter}
        if differs and not proposal.name.integers and not (letter in "PR" and proposal.name.policies)
        else set()
    )
    return replace(
        context, definitions=context.definitions | {proposal.name: (*kept, new)}, redefined=context.redefined | changed
    )


def define(context: Context, choices: Choices, proposal: Proposal, differs: bool = False) -> Context:
    """Record a definition, or raise `Unreadable` if the symbol can't be read with it."""
    defined, left, definition = record(context, proposal, differs), proposal.left, proposal.definition
    assert definition.body is not None
    uses_as_vector = definition.operand is not None
    result, step = expression(
        defined, choices, left if uses_as_vector or not is_base_case(definition) else definition.body
    )
    if isinstance(result, Unreadable):
        direct = expression(context, choices, definition.body)[0]
        raise (
            direct
            if (isinstance(direct, Unreadable)
            and not uses_as_vector
            and not definition.arguments)
            or (isinstance(direct, Unreadable) and direct.message == result.message)
            else result
        )
    return with_habits(defined, step.noted)


def with_habits(context: Context, facts: dict[object, tuple[object, ...]]) -> Context:
    habits = {key[1] for key in facts if isinstance(key, tuple) and key[0] == "habit"}
    return context if habits <= context.habits else replace(context, habits=context.habits | habits)


def contest(context: Context, name: Name, line: int) -> Context:
    cases = tuple(replace(case, contested=line) for case in context.definitions[name])
    return replace(context, definitions=context.definitions | {name: cases})


def is_own_objective(proposal: Proposal) -> bool:
    """Whether a failing `J(θ) = E[...]` or `V(s) = E[... + α H]` has ingredients that show another definition."""
    body = proposal.definition.body
    if (
        body is None
        or proposal.refers_to_itself
        or not is_named(factors(body)[0], *letters.EXPECTATIONS, "\\min", "\\frac")
    ):
        return False
    if proposal.symbol.name in ("J", "\\mathcal{J}", "η") and not proposal.definition.arguments:
        return letters.mentions(body, "b", "\\min", "\\clip", "α", "β", "\\mathcal{H}", "\\log") or any(
            is_named(x, "θ") and plain(x) != "θ" for x in descendants(body)
        )
    over_time = any(isinstance(x, Symbol) and x.name == "\\sum" and x.sup for x in descendants(body))
    entropy = letters.mentions(body, "\\mathcal{H}", "\\log") or any(
        x == Symbol("H") and isinstance(y, Group)
        for part in descendants(body)
        for x, y in zip(factors(part), factors(part)[1:], strict=False)
    )
    return proposal.symbol.name in "VQvq" and over_time and entropy
