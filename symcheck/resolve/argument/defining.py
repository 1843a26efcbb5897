"""Decide whether an equation gives a symbol its meaning, and record it if so."""

from dataclasses import replace
from typing import Any, Literal, NamedTuple

from symcheck.core.terms import is_finite
from symcheck.resolve import letters, traits
from symcheck.resolve.binding import free_symbols
from symcheck.resolve.conventions import Choices
from symcheck.resolve.entries import (
    Aim,
    Declaration,
    Definition,
    Departure,
    Extent,
    Name,
    Origin,
    PolicyLetter,
    Usage,
    literal_indices,
)
from symcheck.resolve.formulas.heads import head_of
from symcheck.resolve.formulas.laws import DATA
from symcheck.resolve.formulas.scope import Scope
from symcheck.resolve.formulas.settling import expression, settle
from symcheck.resolve.formulas.uses import use_of
from symcheck.resolve.spelling import with_parameters
from symcheck.resolve.table import SymbolTable
from symcheck.resolve.traits import Traits
from symcheck.syntax.printing import plain, stem
from symcheck.syntax.tree import (
    Joined,
    Matrix,
    Node,
    Number,
    Piecewise,
    Sum,
    Symbol,
    Unreadable,
    applications,
    descendants,
    factors,
    is_named,
    mapped,
)

# What the left side meant before the equation. A default gives way to it; a built-in symbol makes it a claim.
Standing = Literal["new", "default", "built-in", "defined", "variable"]
STRAYS = frozenset(Symbol(name, primes=primes) for name in "sa" for primes in (0, 1))


class Proposal(NamedTuple):
    """An equation that has the shape of a definition."""

    symbol: Symbol
    definition: Definition
    left: Node
    standing: Standing = "new"
    refers_to_itself: bool = False

    @property
    def name(self) -> Name:
        return self.definition.name

    def with_definition(self, **changes: Any) -> "Proposal":
        return self._replace(definition=replace(self.definition, **changes))

    def mentions(self, *names: str) -> bool:
        return self.definition.body is not None and letters.mentions(self.definition.body, *names)

    @property
    def is_a_policy(self) -> bool:
        return self.symbol.name == "π"

    @property
    def is_written_out(self) -> bool:
        """Whether the right side is a vector or a matrix of numbers."""
        body = self.definition.body
        is_table = body is not None and any(isinstance(x, Matrix | Joined) for x in descendants(body))
        return is_table and body is not None and body.names <= {"·", "/"} and not self.definition.arguments

    @property
    def is_circular(self) -> bool:
        """Whether it gives the kernel or the rewards by the law of the trajectory, which is built from them."""
        is_primitive = self.symbol.name in (*letters.PROBABILITIES, *letters.REWARD_NAMES) and self.definition.arguments
        head = factors(self.definition.body)[0] if self.definition.body else None
        is_of_the_law = is_named(head, *letters.PROBABILITIES, *letters.EXPECTATIONS) and self.mentions("t")
        return bool(is_primitive and is_of_the_law and not self.symbol.sub and not self.symbol.sup)

    @property
    def is_policy_recipe(self) -> bool:
        """Whether it builds π' or π_{k+1} as a greedy policy, a mixture or a softmax. A plain `=` then defines it."""
        symbol = self.symbol
        marked = symbol.primes or symbol.accent or symbol.sup or symbol.sub or self.name.policies
        return bool(marked and self.definition.arguments) and "*" not in self.name.labels and self.chooses_a_policy

    @property
    def is_recurrence(self) -> bool:
        terms = (x for x in letters.symbols_in(self.definition.body or self.left) if x.name == self.symbol.name)
        has_earlier = self.definition.body is not None and any(not isinstance(x.sub, Number) for x in terms)
        return bool(self.name.integers) and has_earlier and not self.refers_to_itself

    @property
    def is_update(self) -> bool:
        """Whether it is an update rule written with `=`, as `V(s) = V(s) + α δ` is."""
        body, rates = self.definition.body, {*"αηN"} - {self.symbol.name}
        terms = body.terms if isinstance(body, Sum) else ()
        keeps_old_value = any(self.symbol in factors(term) for term in terms)
        return self.refers_to_itself and keeps_old_value and self.mentions(*rates)

    @property
    def chooses_a_policy(self) -> bool:
        if self.symbol.name != "π" or ("*" in self.name.labels and not self.mentions("\\exp", "\\softmax", "e")):
            return False
        by_cases = isinstance(self.definition.body, Piecewise)
        return by_cases or self.mentions("\\argmax", "\\argmin", "\\exp", "\\softmax", *"eαε")

    @property
    def is_complete(self) -> bool:
        """Whether the left side accounts for every free state and action on the right, and is not on the right."""
        body = self.definition.body
        ranges = {
            x.operands[1] for x in (descendants(body) if body else ()) if isinstance(x, Joined) and x.signs == ("in",)
        }
        strays = (free_symbols(body) if body else frozenset()) & STRAYS - {
            *descendants(self.left),
            *(factors(x)[0] for x in ranges),
        }
        return not self.refers_to_itself and not (strays and self.definition.arguments)

    @property
    def is_own_setting(self) -> bool:
        """Whether a standard symbol is built here from other ingredients: a horizon, an entropy, a clipped ratio."""
        body, letter = self.definition.body, self.symbol.name
        parts = descendants(body) if body else ()
        applies_h = body is not None and any(head == Symbol("H") for head, _ in applications(body))
        has_entropy = applies_h or self.mentions("\\mathcal{H}", "\\log")
        if letter in ("J", "\\mathcal{J}", "η") and not self.definition.arguments:
            second_theta = any(is_named(part, "θ") and plain(part) != "θ" for part in parts)
            is_mean = self.definition.is_a_mean or self.mentions("\\clip")
            return is_mean and (has_entropy or second_theta or self.mentions("\\min", "\\clip", *"bαβ"))
        has_horizon = self.definition.has_horizon and not self.mentions(*"VQvqGA")
        if letter == "A":  # a reward less a baseline
            return self.mentions(*"rR") and self.mentions("b") and not self.mentions(*"VQvq")
        if letter in "GR":
            return has_horizon and not self.mentions("γ")
        return letter in "VQvq" and (has_entropy or has_horizon)


def _is_of_another_setting(proposal: Proposal, table: SymbolTable, choices: Choices) -> bool:
    """Whether a standard letter is given a meaning for a language model or for average rewards, where it has none."""
    body, letter = proposal.definition.body, proposal.symbol.name
    if body is None:
        return False
    has_responses = any(is_named(x, *letters.RESPONSES) for x in proposal.definition.arguments)
    if letter in letters.REWARD_NAMES and has_responses:
        quantity = expression(table, choices, body)[0]
        return not isinstance(quantity, Unreadable) and "r" not in quantity.term.parameters
    draws = (x.operands for x in descendants(body) if isinstance(x, Joined) and x.signs == ("~",))
    is_drawn = any(letters.mentions(x, *letters.RESPONSES) or is_named(law, *DATA) for x, law in draws)
    if letter in ("π", "J", "\\mathcal{J}") and (is_drawn or (has_responses and proposal.name.labels)):
        return True
    has_gain = any(is_named(head, "r", "η", "ρ", "J") and "π" in call.names for head, call in applications(body))
    is_differential = letter in "VvQqG" and proposal.mentions("∞") and (has_gain or proposal.mentions("g", "ρ"))
    is_average = letter in (*"rρηJ", "\\mathcal{J}") and proposal.mentions("\\lim")
    return (is_average or is_differential) and not proposal.mentions("γ")


def _is_missing_base_case(proposal: Proposal, earlier: list[Definition]) -> bool:
    """A recursion takes one base case. Any other equation about one of its terms is a claim."""
    letter = proposal.symbol.name
    family = "VQ" if letter in "VQ" else (letter,)
    recursive = any(case.body and letters.mentions(case.body, *family) for case in earlier)
    has_base = any(case.is_base_case for case in earlier)
    return recursive and not has_base and proposal.definition.is_base_case and not proposal.mentions(letter)


def _is_a_total(proposal: Proposal) -> bool:
    """Whether an S is a sum, as S_N often is, and no state."""
    body = proposal.definition.body
    return proposal.symbol.name == "S" and body is not None and is_named(factors(body)[0], "\\sum", "\\lim")


def _is_a_real_number(proposal: Proposal) -> bool:
    """Whether the letter of an integer names something else here, as in `k_1 = -log ρ` or `m = max_s V(s)`."""
    symbols = letters.symbols_in(proposal.definition.body or proposal.symbol)
    is_of_the_model = any(x.name in "sxπ" for x in symbols) and not proposal.mentions("\\argmax", "\\argmin", "t")
    return is_of_the_model or (
        bool(proposal.symbol.sub) and proposal.mentions("\\log") and not proposal.mentions(*"εδγ")
    )


def _is_variable(proposal: Proposal, table: SymbolTable) -> bool:
    symbol, body = proposal.symbol, proposal.definition.body
    declared = (table.latest(Declaration, x.name) for x in letters.symbols_in(body or symbol))
    if symbol.name not in "sS" and (proposal.mentions("⊤", "∇", "∂") or any(x and x.shape for x in declared)):
        return False
    # Control theory writes x_t and u_t for the state and the action; others write u_t for the return.
    controlled = symbol.name in "xu" and letters.time_of(symbol) and not proposal.mentions(*"rRγ")
    return bool(
        (symbol.name in "sSa" and not symbol.sup and not _is_a_total(proposal))
        or (letters.is_index(proposal.left) and not _is_a_real_number(proposal))
        or controlled
    )


def _may_be_an_iterate(proposal: Proposal, table: SymbolTable) -> bool:
    """Whether `V_k^π = ...` starts or continues a sequence of its own, rather than relating the values at a stage."""
    symbol, definition = proposal.symbol, proposal.definition
    if definition.integers[0] is symbol.sup:
        return True
    others = (x for x in letters.symbols_in(definition.body or symbol) if x.name in "VvQqA" and x.name != symbol.name)
    at_same_stage = any(x.sub == symbol.sub and not table.latest(Definition, stem(x)) for x in others)
    return not (definition.is_base_case or proposal.mentions("H") or at_same_stage)


def _standing(table: SymbolTable, choices: Choices, proposal: Proposal) -> Standing:
    symbol = proposal.symbol
    earlier = [case for case in table.definitions(proposal.name, proposal.definition.integers) if case.body]
    is_next_term = (
        not earlier and literal_indices(proposal.definition.integers) and table.latest(Definition, proposal.name)
    )
    if is_next_term or _is_missing_base_case(proposal, earlier):
        return "new"
    quantity, step = expression(table, choices, proposal.left)
    origins = {gloss.origin for gloss in step.glossary if gloss.span == symbol.span}
    is_covered = any(not case.is_base_case or case.integers == proposal.definition.integers for case in earlier)
    if "defined" in origins and is_covered and "unknown" not in origins:
        return "defined"
    if _is_variable(proposal, table):
        return "variable"
    is_data = proposal.is_written_out and symbol.name not in "VvQqd"
    if is_data or (not proposal.refers_to_itself and _is_of_another_setting(proposal, table, choices)):
        return "default"
    if "declared" in origins:
        declared = (table.entries[serial] for serial in step.used)
        return "new" if any(isinstance(x, Declaration) and x.definable for x in declared) else "built-in"
    if symbol.name == "π" or table.latest(PolicyLetter, symbol.name):
        return "built-in"
    standard_scripts = not (
        symbol.accent or symbol.primes or set(proposal.name.labels) - {"μ", "*"} or proposal.name.integers
    )
    on_states = all(map(letters.sort_of, proposal.definition.arguments)) and proposal.definition.arguments
    of_policy = any(not letters.is_theta(node) for node in proposal.definition.policies) and symbol.name in "VvQqAd"
    if (
        standard_scripts
        and on_states
        and not earlier
        and (of_policy or (symbol.name in "VQr" and not proposal.name.policies and "x" not in proposal.left.names))
    ):
        return "built-in"
    if isinstance(quantity, Unreadable):
        unspoken = not table.latest(Definition, proposal.name) and not proposal.definition.operand
        misused = symbol.name in "VQPvqp" and "unknown" not in origins and unspoken
        return "built-in" if misused or "built-in" in origins else "new"
    if is_finite(quantity.term.result) and not symbol.sup and not _is_a_total(proposal):
        return "variable"
    is_guessed = proposal.name.integers and any(guess.span == symbol.span for guess in step.guesses)
    if "built-in" in origins and not (is_guessed and _may_be_an_iterate(proposal, table)):
        return "built-in"
    return "default" if origins & {"default", "built-in"} else "new"


def _refers_to_itself(proposal: Proposal, scope: Scope) -> bool:
    """Whether the right side has the very symbol, at the same indices: the equation is then a fixed-point claim."""
    symbol, definition = proposal.symbol, proposal.definition
    for other in letters.symbols_in(definition.body) if definition.body else ():
        if stem(other) == proposal.name.stem:
            use = use_of(other, None, scope)
            # η(θ) := η(π_θ) only introduces a shorthand.
            is_shorthand = any(map(letters.is_theta, definition.policies)) and not (
                (other.sub, other.sup) == (symbol.sub, symbol.sup) or tuple(use.policies) in ((), definition.policies)
            )
            if not is_shorthand and (use.name.labels, tuple(use.integers)) == (
                proposal.name.labels,
                definition.integers,
            ):
                return True
    return False


def _without_holes(left: Node, right: Node) -> tuple[Node, Node]:
    """Write `π(·|s) = exp Q(s,·) / Z` for one action."""
    action = Symbol("a", primes=2)

    def filled(node: Node) -> Node:
        if isinstance(node, Joined):
            node = replace(node, operands=tuple(action if letters.is_hole(x) else x for x in node.operands))
        return mapped(node, filled)

    is_entrywise = not letters.mentions(right, "\\KL", "\\TV", "H", "\\mathcal{H}", "\\softmax", "\\argmax", "\\argmin")
    has_holes = is_named(factors(left)[0], "π") and filled(left) != left and filled(right) != right
    return (filled(left), filled(right)) if has_holes and is_entrywise else (left, right)


def propose(table: SymbolTable, choices: Choices, left: Node, right: Node | None, origin: Origin) -> Proposal | None:
    if right is not None:
        left, right = _without_holes(*with_parameters(left, right))
    numbered = {x for x in letters.symbols_in(left) if plain(x) in "ijk"} if right else set()
    may_differ = numbered or any(is_named(x.sub, "μ", "ν") for x in letters.symbols_in(left))
    sorts = expression(table, choices, right)[1].noted if may_differ and right else {}

    def outline(scope: Scope) -> Proposal | None:
        # In Δ_i = μ^* - μ_i, the right side shows that i is an arm.
        for trait in (x for x in sorts if x.kind is traits.POLICY):
            scope.step.note(trait)
        for index in numbered:
            for sort in filter(is_finite, sorts.get(traits.SORT.of(index.name), ())):
                scope.step.note(traits.SORT.of(index.name), sort)
        if (head := head_of(left, right, origin, scope)) is None:
            return None
        return Proposal(*head, left, refers_to_itself=_refers_to_itself(Proposal(*head, left), scope))

    proposal = settle(table, choices, (left,), outline)[0]
    if proposal is None or isinstance(proposal, Unreadable):
        return None
    return proposal._replace(standing=_standing(table, choices, proposal))


def _extent(proposal: Proposal) -> Extent:
    """A definition is part of the setting. But α, β, ε and π are soon used for something else."""
    origin, symbol = proposal.definition.origin, proposal.symbol
    if origin.kind == "directive":
        return origin.lasts
    is_data = proposal.is_written_out and symbol.name in (*"rRPpVvQqμπd", "\\mathcal{P}", "\\mathcal{R}")
    if is_data or plain(symbol) in (*letters.CONSTANTS, "π"):
        return min(origin.lasts, Extent.SECTION)
    return min(origin.lasts, Extent.RESULT) if symbol.name == "π" and not proposal.name.integers else origin.lasts


def record(table: SymbolTable, proposal: Proposal, differs: bool = False) -> SymbolTable:
    """`differs` says that the symbol has a standard meaning, and that this is not it."""
    name, letter = proposal.name, proposal.symbol.name
    origin = replace(proposal.definition.origin, lasts=_extent(proposal))
    table = table.adding(replace(proposal.definition, origin=origin))
    letter = letter.upper() if letter in "vqpr" else letter
    # V_k, P_π, R_t and the number V_π = E[G_0] are not what the other standard symbols are built from.
    is_number = not proposal.definition.arguments and proposal.definition.is_a_mean
    is_derived = (
        name.integers
        or is_number
        or (letter == "π" and name.labels)
        or (letter in "PR" and proposal.symbol.sub)
        or (name.policies and letter in "PR")
    )
    return (
        table.adding(Departure(plain(proposal.symbol) if is_derived else letter, origin=origin)) if differs else table
    )


def define(table: SymbolTable, choices: Choices, proposal: Proposal, differs: bool = False) -> SymbolTable:
    """Record a definition, or raise `Unreadable` if the symbol can't be read with it."""
    defined, body = record(table, proposal, differs), proposal.definition.body
    assert body is not None
    result, step = expression(defined, choices, body if proposal.definition.is_base_case else proposal.left)
    if isinstance(result, Unreadable):
        # Read by itself, the right side tells where in it the fault lies.
        direct = expression(table, choices, body)[0]
        raise direct if isinstance(direct, Unreadable) and direct.message == result.message else result
    return with_usages(defined, step.noted, proposal.definition.origin)


def with_usages(table: SymbolTable, shown: Traits, origin: Origin, is_true: bool = True) -> SymbolTable:
    """Enter what a formula has shown about the notation. Only a true one can say what the values are values of."""
    origin = replace(origin, lasts=Extent.DOCUMENT)
    new = [trait for trait in shown if trait.kind.lasts and trait.subject != "" and not table.latest(Usage, trait)]
    table = table.adding(
        *(Usage(trait, origin=origin) for trait in new if is_true or trait != traits.MEAN_STATE_REWARD)
    )
    goal, minimises = table.latest(Aim), traits.REWARDS not in shown
    has_signal = is_true and traits.VALUES in shown and (traits.COSTS in shown or not minimises)
    return (
        table.adding(Aim(minimises, origin=origin))
        if has_signal and minimises != bool(goal and goal.minimises)
        else table
    )
