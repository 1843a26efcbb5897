"""The role of a displayed relation: a definition, a claim, or nothing exact.

A relation about known symbols is always tried as a claim first, as a true one supposes and changes nothing. Its role
says what it is if it does not hold.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import islice
from typing import NamedTuple

from symcheck.core.claims import Claim
from symcheck.resolve import letters
from symcheck.resolve.argument import declarations, defining, examples, premises
from symcheck.resolve.argument.defining import Proposal
from symcheck.resolve.argument.intents import Intent
from symcheck.resolve.argument.reader import Voice
from symcheck.resolve.conventions import Choices
from symcheck.resolve.entries import Declaration, Definition, Doubt, Extent, Force, Origin, Phrase, Restatement
from symcheck.resolve.formulas.relations import normalised
from symcheck.resolve.formulas.settling import expression
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.printing import plain, stem
from symcheck.syntax.tree import (
    Group,
    Joined,
    Node,
    Sum,
    Symbol,
    Unreadable,
    descendants,
    factors,
    is_named,
    mapped,
    operands,
    product_of,
)

MOST_IMAGES = 8
LARGEST_SLIP = 4  # symbols that are added or left out
OPPOSITES = {"\\max": "\\min", "\\min": "\\max"}
AN_UPDATE = "an update rule claims nothing"
NOTHING_EXACT = {
    "<-": "an assignment claims nothing",
    "->": "a map claims nothing",
    "approx": "an approximation claims nothing exact",
    "loose": "an order of magnitude claims nothing exact",
}


class Kind(Enum):
    SETTING = auto()  # it names the parts of the MDP or of a trajectory
    DEFINITION = auto()
    CLAIM = auto()
    # Each of these is a claim, and if that does not hold:
    PREMISE = auto()
    REDEFINITION = auto()
    UPDATE = auto()  # an assignment that is written with `=`
    # And if that fails:
    OWN_MEANING = auto()  # perhaps a definition, which later steps use but never fail on
    CHOICE_OF_POLICY = auto()


class Role(NamedTuple):
    kind: Kind
    proposal: Proposal | None = None
    table: SymbolTable | None = None  # after a setting


@dataclass
class Utterance:
    """One displayed relation, with how it is offered."""

    table: SymbolTable
    choices: Choices
    left: Node
    right: Node | None
    sign: str
    relation: str
    opens: bool  # its left side is the first of its chain
    is_alone: bool  # the chain has no other step
    voice: Voice
    origin: Origin
    conditions: tuple[Node, ...] = ()

    @property
    def is_explicit(self) -> bool:
        return self.sign in (":=", "=:")

    @property
    def is_said_to_define(self) -> bool:
        return self.is_explicit or (self.opens and (self.voice.intent is Intent.DEFINITION or self.voice.redefines))

    def _proposal(self) -> Proposal | None:
        table, origin = self.table, self.origin
        if self.relation == "propto" and self.opens and self.right and (law := normalised(self.left, self.right)):
            return defining.propose(table, self.choices, self.left, law, origin)
        if self.relation != "=":
            return None
        forwards = None if self.sign == "=:" else defining.propose(table, self.choices, self.left, self.right, origin)
        # In the middle of a chain, the step before has already said what the symbol is.
        if forwards and not self.opens and (forwards.standing != "new" or not self.is_explicit):
            forwards = None
        if self.right and self.is_explicit and (forwards is None or forwards.standing not in ("new", "default")):
            backwards = defining.propose(table, self.choices, self.right, self.left, origin)
            if backwards and (backwards.standing == "new" or self.sign == "=:"):
                return backwards
        return forwards

    def _has_unknowns(self) -> bool:
        """Whether it has a symbol that it could be solved for."""
        symbols = [x for side in (self.left, self.right) if side for x in letters.symbols_in(side)]
        return any(
            self.table.latest(Declaration, stem(x)) or (x.name in "uvwxyzh" and not (x.sub or x.sup)) for x in symbols
        )

    def _is_premise(self) -> bool:
        voice, right = self.voice, self.right
        if right is not None and self.opens and self.is_alone and not voice.is_conclusion:
            is_setting = self.relation == "=" and examples.is_datum(self.left, right)
            is_integer = isinstance(self.left, Symbol) and not self.table.latest(Definition, self.left.name)
            if is_setting or (is_integer and letters.is_index(self.left) and letters.is_index(right)):
                return True
        if voice.intent is Intent.DEFINITION:
            return self.relation != "=" and voice.is_let
        if voice.intent is Intent.SYSTEM:
            is_of_the_model = self.relation == "=" and right and letters.mentions(right, *letters.PROBABILITIES)
            is_of_values = is_of_the_model and letters.mentions(self.left, *"VvQq")
            return self._has_unknowns() or voice.in_example or not is_of_values
        if voice.intent is Intent.DEMAND:
            return self.relation != "=" or (self.opens and self.is_alone and self._has_unknowns())
        if voice.intent is Intent.SUPPOSED_CLAUSE:  # nothing is supposed of one trajectory
            return (self.opens or self.relation != "=") and not letters.mentions(self.left, "τ")
        return voice.intent is Intent.PREMISE

    def _is_solved_for(self, symbol: Symbol) -> bool:
        """Whether a premise ties the symbol to others, so that an equation for it is a consequence."""
        is_tied = any(
            symbol in letters.symbols_in(x.node) for x in self.table.hypotheses(Symbol(symbol.name)) if not x.bounds
        )
        return is_tied and not self.is_said_to_define

    def _builds_on_any_function(self, proposal: Proposal) -> bool:
        """Whether a bare q or v is given in terms of an arbitrary function, which no standard value depends on."""
        others = (x for x in letters.symbols_in(self.right or self.left) if x.name in "VvQq" and plain(x) == x.name)
        is_bare = plain(proposal.symbol) in (*"VvQq",) and not self.voice.is_conclusion and self.is_alone
        return is_bare and any(self.table.latest(Declaration, x.name) for x in others)

    def _defines_outright(self, proposal: Proposal) -> bool:
        if (
            proposal.refers_to_itself
            or proposal.standing in ("variable", "defined")
            or self._is_solved_for(proposal.symbol)
        ):
            return False
        if proposal.standing == "built-in":
            is_policy = self.is_explicit and proposal.symbol.name == "π" and "*" not in proposal.name.labels
            return proposal.is_policy_recipe or is_policy
        return self.is_explicit or self.right is None or not examples.is_datum(self.left, self.right)

    def _names_an_optimiser(self, proposal: Proposal) -> bool:
        """Whether an iterate or a regularised optimum is the argmax of something that can be read. That is not used."""
        operator, *body = factors(self.right or self.left)
        name = proposal.name
        is_soft = proposal.mentions("H", "\\mathcal{H}", "\\KL") and proposal.mentions("α", "β", "\\KL")
        is_iterate = proposal.symbol.name in ("π", *letters.THETAS) and (name.integers or is_soft)
        if not (is_iterate and body and isinstance(operator, Symbol) and operator.name.startswith("\\arg")):
            return False
        if not operator.sub or not letters.is_policy_letter(operands(operator.sub, "relation")[0]):
            return False
        return not isinstance(expression(self.table, self.choices, product_of(body))[0], Unreadable)

    def _is_another_rule(self, proposal: Proposal) -> bool:
        """Whether it is offered as an alternative, moves a parameter, or is for samples and not for times."""
        earlier = self.table.definitions(proposal.name, proposal.definition.integers)[-1:]
        kinds = {any(letters.mentions(x, "t", "h") for x in case.integers) for case in (*earlier, proposal.definition)}
        is_update = proposal.is_recurrence and letters.is_theta(proposal.symbol)
        return self.voice.is_alternative or is_update or (len(kinds) > 1 and not proposal.is_recurrence)

    def _if_false(self, proposal: Proposal) -> Kind:
        """Say what an equation with the shape of a definition is, if it is no true claim."""
        voice = self.voice
        if proposal.is_update or (proposal.refers_to_itself and self.is_explicit and proposal.standing != "built-in"):
            return Kind.UPDATE
        if proposal.is_circular and proposal.standing == "built-in":
            return Kind.CLAIM
        if not proposal.is_complete:
            return Kind.OWN_MEANING if proposal.refers_to_itself and proposal.is_own_setting else Kind.CLAIM
        earlier = self.table.latest(Restatement, proposal.name) or next(
            reversed(self.table.definitions(proposal.name, proposal.definition.integers)), None
        )
        is_second = earlier is not None and earlier.serial >= voice.scope_start and not voice.redefines
        if self.is_said_to_define and not is_second and proposal.standing in ("built-in", "defined"):
            return Kind.REDEFINITION
        if proposal.chooses_a_policy:
            return Kind.CHOICE_OF_POLICY
        if proposal.standing == "built-in":
            return Kind.OWN_MEANING if proposal.is_own_setting else Kind.CLAIM
        # A sequence gets one update rule after another, and a sum one horizon after another.
        other = earlier.body if isinstance(earlier, Definition) else None
        is_next_rule = proposal.is_recurrence and proposal.name.integers == 1
        is_variant = (
            self._is_another_rule(proposal)
            or is_next_rule
            or (other and letters.mentions(other, "∞") != proposal.mentions("∞"))
        )
        is_derived = voice.is_conclusion and not is_next_rule
        may_be_new = proposal.standing == "defined" and (self.is_alone or voice.is_alternative) and not is_derived
        return Kind.OWN_MEANING if may_be_new and (is_variant or not is_second) else Kind.CLAIM

    def role(self) -> Role:
        left, right = self.left, self.right
        if self.relation == "=" and right:
            if (along := declarations.trajectory(self.table, left, right, self.origin)) is not None:
                return Role(Kind.SETTING, table=along)
            if declarations.is_list_of_parts(left, right):
                return Role(Kind.SETTING, table=self.table)
            if (named := declarations.named_set(self.table, left, right, self.origin)) is not None:
                return Role(Kind.SETTING, table=named)
            if (dynamics := declarations.dynamics(self.table, left, right, self.origin)) and self.is_alone:
                return Role(Kind.SETTING, table=dynamics)
        proposal = self._proposal()
        if proposal and self._names_an_optimiser(proposal):
            return Role(Kind.SETTING, table=self.with_doubt(proposal.symbol))
        if proposal and proposal.refers_to_itself and not proposal.name.integers:
            is_function = self.is_said_to_define and proposal.definition.arguments and not proposal.is_update
            is_defined = self.voice.names_a_fixed_point or is_function
            if (
                self.voice.names_a_fixed_point
                and self.table.latest(Declaration, proposal.name.spelled)
                and not self.is_said_to_define
            ):
                self.voice = replace(self.voice, lasts=Extent.DEDUCTION)
                return Role(Kind.PREMISE, proposal)  # the equation is in an unknown, which stays arbitrary
            if is_defined and (proposal.standing == "new" or proposal.is_own_setting):
                return Role(Kind.DEFINITION, proposal.with_definition(is_fixed_point=True))
        if proposal and proposal.standing == "built-in" and self._builds_on_any_function(proposal):
            proposal = proposal._replace(standing="default")
        if proposal and self._defines_outright(proposal):
            return Role(Kind.DEFINITION, proposal)
        return Role(
            Kind.PREMISE if self._is_premise() else self._if_false(proposal) if proposal else Kind.CLAIM, proposal
        )

    def has_new_ingredients(self, role: Role, claim: Claim | None) -> bool:
        """Whether a defined symbol is now built from other things, and in other words. That is no slip in a copy."""
        proposal = role.proposal
        if not (proposal and claim and self.right and proposal.standing == "defined" and proposal.is_complete):
            return False
        earlier = self.table.definitions(proposal.name, proposal.definition.integers)
        if not (earlier and earlier[-1].body and (role.kind is Kind.OWN_MEANING or self.is_explicit)):
            return False
        if self._is_another_rule(proposal) and not self.voice.is_conclusion:
            return True
        old, new = (Counter(map(plain, letters.symbols_in(body))) for body in (earlier[-1].body, self.right))
        is_reworded = self.is_explicit or (new - old).total() + (old - new).total() > LARGEST_SLIP
        is_new = proposal.is_recurrence or not claim.right.parameters <= claim.left.parameters | set("γ")
        return is_reworded and is_new

    def opens_own_setting(self, role: Role) -> bool:
        """Whether it is the first to build a standard symbol from other things, or says how a policy chooses."""
        proposal = role.proposal
        if proposal is None or proposal.refers_to_itself or self.voice.is_conclusion:
            return False
        if role.kind is Kind.CHOICE_OF_POLICY:
            return bool(proposal.definition.arguments) and "*" not in proposal.name.labels
        is_objective = not proposal.definition.arguments  # each method has its own
        is_first = is_objective or not any(phrase.subject == proposal.name for phrase in self.table.find(Phrase))
        return role.kind is Kind.OWN_MEANING and proposal.standing == "built-in" and is_first

    def mirror_images(self, signs_only: bool) -> Iterator[Node]:
        """Yield the right side with one sign or one extreme reversed.

        No author means such an image of a standard definition, but for costs. Under a plain `=` it is a slip.
        """
        if self.right is not None and not self.is_explicit and not self.voice.redefines:
            yield from islice(_mirrored(self.right, not (signs_only or self.voice.speaks_of_costs)), MOST_IMAGES)

    def supposed(self) -> SymbolTable:
        """Return the table with this relation as a premise."""
        assert self.right is not None
        voice, node = self.voice, premises.relation(self.relation, self.left, self.right)
        lasts = voice.lasts
        if any(map(premises.is_reward, node.operands)) and self.relation != "=" and lasts is Extent.SECTION:
            lasts = Extent.SLIDE
        elif letters.is_index(self.left) and self.relation == "=" and not voice.in_example:
            lasts = Extent.DEDUCTION
        origin = replace(self.origin, lasts=lasts)
        try:
            table = premises.assume(self.table, node, origin, voice.is_particular, voice.is_antecedent)
            # In "let k < n, m = n + c" the second is no condition of the first.
            for other in self.conditions if letters.is_index(self.left) else ():
                table = premises.assume(table, other, origin)
        except Unreadable:
            if not examples.is_datum(self.left, self.right):
                raise
            return self.table.adding(Doubt(None, origin=origin))
        if lasts is not Extent.DEDUCTION and lasts is not Extent.PARAGRAPH:
            return table
        # The text may go on under it without saying so.
        return table.adding(Phrase(node, (node,), Force.MENTIONED, origin=replace(origin, lasts=Extent.SECTION)))

    def doubted(self) -> SymbolTable:
        """Return the table after a premise that could not be used."""
        symbols = [x for side in (self.left, self.right) if side for x in letters.symbols_in(side)]
        if self.voice.is_particular:  # "there is a c such that, for any v, ..." does not restrict v
            symbols = [x for x in symbols if not self.table.latest(Declaration, stem(x))]
        return premises.doubt(self.table, symbols, replace(self.origin, lasts=self.voice.lasts), is_stated=True)

    def after_unread(self, proposal: Proposal) -> SymbolTable:
        """Return the table after a definition that can't be read: later uses must not fall back on an old meaning."""
        if proposal.standing == "new":
            return self.table
        if proposal.symbol.name != "π" and (self.is_explicit or proposal.standing == "default"):
            return defining.record(self.table, proposal.with_definition(body=None))
        return self.with_doubt(proposal.symbol)

    def with_rival(self, proposal: Proposal) -> SymbolTable:
        """Return the table after an equation that may be a definition. Later steps are tried under it too."""
        assert self.right is not None
        relations = (premises.relation(":=", self.left, proposal.definition.body or self.right),)
        return self.table.adding(Phrase(proposal.name, relations, Force.RIVAL, origin=self.origin))

    def with_doubt(self, symbol: Symbol) -> SymbolTable:
        lasts = Extent.PARAGRAPH if plain(symbol) == "π" and not self.voice.in_example else Extent.SECTION
        return self.table.adding(Doubt(symbol, origin=replace(self.origin, lasts=lasts)))


def _mirrored(node: Node, extremes: bool) -> Iterator[Node]:
    for part in descendants(node):
        if isinstance(part, Sum):
            for place, sign in enumerate(part.signs):
                yield _swapped(node, part, replace(part, signs=(*part.signs[:place], -sign, *part.signs[place + 1 :])))
        elif extremes and isinstance(part, Symbol) and part.name in OPPOSITES:
            yield _swapped(node, part, replace(part, name=OPPOSITES[part.name]))


def _swapped(node: Node, old: Node, new: Node) -> Node:
    return new if node is old else mapped(node, lambda child: _swapped(child, old, new))


def _is_running_extreme(left: Symbol, right: Node) -> bool:
    """Whether an equation is like the `δ = max(δ, ...)` of pseudocode."""
    head, *rest = factors(right)
    arguments = operands(rest[0].body) if len(rest) == 1 and isinstance(rest[0], Group) else ()
    return is_named(head, *OPPOSITES) and arguments[:1] == (left,)


def _has_an_order(node: Node) -> bool:
    """Whether a side has a term such as O(1/n). With a bar or a state in it, that is the law of an observation."""
    terms = node.terms if isinstance(node, Sum) else (node,)
    orders = [x[1] for x in map(factors, terms) if len(x) == 2 and is_named(x[0], "O", "o", "\\mathcal{O}", "Θ")]
    return any(isinstance(x, Group) and not isinstance(x.body, Joined) and not letters.sort_of(x.body) for x in orders)


def claims_nothing(sign: str, left: Node | Unreadable, right: Node | Unreadable) -> str | None:
    """Return why a sign claims nothing exact. An arrow from a sequence, or to a number, is a limit."""
    if sign == "->" and not isinstance(left, Unreadable) and not isinstance(right, Unreadable):
        is_sequence = any(map(letters.is_index, letters.symbols_in(left))) and not letters.sort_of(left)
        if is_sequence or premises.is_numeric(right):
            return None
    if isinstance(right, Node) and _has_an_order(right):
        return NOTHING_EXACT["loose"]
    if is_named(right if isinstance(right, Node) else None, "…"):
        return "the dots stand for steps that are left out"
    if sign == "=" and isinstance(left, Symbol) and isinstance(right, Node) and _is_running_extreme(left, right):
        return AN_UPDATE
    return NOTHING_EXACT.get(sign)
