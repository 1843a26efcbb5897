"""What a definition must meet: a distribution sums to one, a sum converges, and no letter is free on the right only."""

from symcheck.core import terms as t
from symcheck.resolve import letters
from symcheck.resolve.argument.defining import Proposal
from symcheck.resolve.argument.templates import filled, tree_of
from symcheck.resolve.binding import bound_within
from symcheck.resolve.conventions import Choices
from symcheck.resolve.entries import Declaration, RandomVariable
from symcheck.resolve.formulas.settling import expression
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Node, Product, Symbol, Unreadable, applications, descendants, factors, is_named

RUNNING_INDICES = frozenset("tkijh")


def stray_letter(table: SymbolTable, choices: Choices, proposal: Proposal) -> str | None:
    """Return a variable that only the right side has, although the left one lists those of its kind."""
    definition, quantity = proposal.definition, expression(table, choices, proposal.left)[0]
    if isinstance(quantity, Unreadable) or definition.operand or definition.body is None:
        return None
    own = {plain(node) for node in descendants(proposal.left)}
    written = {plain(node) for node in descendants(definition.body)} - own
    free = sorted(
        (var for var in quantity.term.free if var.name in written and not table.latest(RandomVariable, var.name)),
        key=lambda var: var.name,
    )
    if any(map(letters.sort_of, definition.arguments)) and (
        found := [
            x for x in free if x.sort in ("state", "action") and len(x.name.rstrip("'")) == 1 and x.name.islower()
        ]
    ):
        return found[0].name
    # The time of a trajectory is often left open on purpose, but which term of a sequence is meant is not.
    terms = (x for x in letters.symbols_in(definition.body) if x.name == proposal.symbol.name and x.sub)
    indices = {name for symbol in terms for name in (symbol.sub or symbol).names} & RUNNING_INDICES
    return next((var.name for var in free if var.name in indices and any(definition.index_parameters)), None)


def _outcome(table: SymbolTable, proposal: Proposal) -> Node | None:
    """Return the variable that a defined distribution is over."""
    definition, declared = proposal.definition, table.latest(Declaration, proposal.name.spelled)
    is_said = declared is not None and declared.domain == "distribution"
    if proposal.is_a_policy:
        return next((x for x in definition.arguments if is_named(x, "a", "u", *letters.RESPONSES)), None)
    is_conditional = definition.given and proposal.symbol.name in (*"pqbμ", *letters.PROBABILITIES)
    is_single = len(definition.arguments) - definition.given == 1 and "≻" not in proposal.name.labels
    return definition.arguments[0] if (is_said or is_conditional) and is_single else None


def _may_normalise(body: Node, outcome: Node) -> bool:
    """Whether a symbol such as Z(s) or V(s), which does not vary with the outcome, could make up the total."""
    varying = {outcome, *bound_within(body)}
    applied = {head: varying.isdisjoint(descendants(call)) for head, call in applications(body) if call.bracket == "("}
    capitals = (x for x in letters.symbols_in(body) if x.name in "ZCNcηλ" and x not in applied)
    return any(capitals) or any(
        is_fixed and isinstance(head, Symbol) and head.name.isalpha() for head, is_fixed in applied.items()
    )


def total_mass(table: SymbolTable, proposal: Proposal) -> tuple[Node, Node] | None:
    """Return the two sides of "it sums to one", for a distribution whose own right side must see to that."""
    outcome, body = _outcome(table, proposal), proposal.definition.body
    if outcome is None or body is None or letters.time_of(outcome) or _may_normalise(body, outcome):
        return None
    return Product((Symbol("\\sum", sub=outcome), *factors(proposal.left)), span=proposal.left.span), tree_of("1")


def has_series(table: SymbolTable, choices: Choices, proposal: Proposal) -> bool:
    quantity = expression(table, choices, proposal.left)[0] if proposal.mentions("\\sum") else None
    parts = [] if quantity is None or isinstance(quantity, Unreadable) else t.walk(quantity.term)
    return any(isinstance(part, t.Range) and part.high is None for part in parts)


def mean_of(node: Node) -> Node:
    return filled((r"\mathbb{E}_\pi[x]",), x=node)[0]
