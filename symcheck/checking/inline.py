"""What inline math contributes. It is never judged, and what can't be used is left alone."""

from contextlib import suppress

from symcheck.checking import declarations, defining
from symcheck.documents import Math
from symcheck.notation import letters
from symcheck.notation.context import Context
from symcheck.notation.conventions import Choices
from symcheck.syntax.cleaning import clean
from symcheck.syntax.parser import parse
from symcheck.syntax.spellings import RELATIONS
from symcheck.syntax.statements import statements
from symcheck.syntax.tree import Node, Unreadable


def _definition(context: Context, choices: Choices, left: Node, right: Node, explicit: bool, line: int) -> Context:
    if (along := declarations.trajectory(context, left, right, line)) is not None:
        return along
    proposal = defining.propose(context, choices, left, right, line)
    if (
        proposal is None
        or proposal.refers_to_itself
        or (proposal.symbol.name in "xuyz" and not proposal.definition.arguments)
    ):
        return context
    if proposal.standing == "defined" and not explicit:
        same = any(case.body == right for case in context.definitions.get(proposal.name, ()))
        general = proposal.name in context.definitions and not proposal.definition.is_base_case
        return (
            defining.contest(context, proposal.name, line)
            if general and not same and letters.symbols_in(right)
            else context
        )
    # A number for α, n_t or V_0(s) belongs to an example, not to the formulas after it.
    constant = proposal.standing == "new" and proposal.left is proposal.symbol and not proposal.name.integers
    base_case = proposal.definition.is_base_case and proposal.name in context.definitions and proposal.standing == "new"
    if proposal.standing in ("new", "default", "defined") and (letters.symbols_in(right) or constant or base_case):
        return defining.define(context, choices, proposal)
    if proposal.standing == "built-in" and proposal.is_policy_recipe:
        return defining.define(context, choices, proposal)
    return context


def absorb(context: Context, choices: Choices, math: Math) -> Context:
    if math.fault or not any(token.text in RELATIONS for token in math.tokens):
        return context
    line = math.source.position(math.span.start)[0]
    with suppress(Unreadable, RecursionError):
        tokens = clean(math.tokens)
        if not any(token.text in ("=", ":=") for token in tokens):
            return (
                declarations.absorb(context, parse(tokens[:-1] if tokens and tokens[-1].text in ".," else tokens), line)
                or context
            )
        for statement in statements(tokens):
            if statement.signs and statement.signs[0].text in ("=", ":=") and not statement.doubt:
                with suppress(Unreadable):
                    left, right = (side.tree for side in statement.sides[:2])
                    context = _definition(context, choices, left, right, statement.signs[0].text == ":=", line)
    return context
