"""What inline math contributes. It is never judged: it defines, declares or supposes, as its sentence says."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

from symcheck.documents import Math
from symcheck.resolve import letters
from symcheck.resolve.argument import declarations, defining, examples, intents, premises, signatures, withdrawals
from symcheck.resolve.argument.cues import Cue
from symcheck.resolve.argument.defining import Proposal
from symcheck.resolve.argument.descriptions import Description
from symcheck.resolve.argument.origins import origin_at
from symcheck.resolve.argument.scopes import Scopes
from symcheck.resolve.argument.sentences import FORMULA, Sentence
from symcheck.resolve.argument.templates import inline_tree
from symcheck.resolve.conventions import Choices
from symcheck.resolve.entries import Declaration, Doubt, Extent, Force, Origin, Phrase, Restatement
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.cleaning import clean
from symcheck.syntax.printing import plain
from symcheck.syntax.spellings import RELATIONS
from symcheck.syntax.statements import statements
from symcheck.syntax.tree import Group, Joined, Node, Symbol, Unreadable, factors, is_named, list_of, operands

ASSERTING = (Cue.SUPPOSE, Cue.LET, Cue.IF, Cue.WHERE, Cue.SUCH, Cue.DEFINE, Cue.SOME)
# Says whether an equation is true under some open reading, which it then settles; None if that can't be told.
Confirm = Callable[[SymbolTable, Node, Node, Origin, bool], bool | None]


@dataclass
class Aside:
    """One inline formula in its sentence."""

    sentence: Sentence
    place: int
    math: Math
    scopes: Scopes
    choices: Choices
    confirm: Confirm
    first: int  # the serial of the sentence's first entry

    def __post_init__(self) -> None:
        self.stance = intents.stance(self.sentence, self.place)
        self.description = Description(self.sentence, self.place, self.math)
        self.is_concluded = self.stance.cue in (Cue.THEN, Cue.SINCE)
        self.is_special = self.sentence.has(Cue.SPECIAL) and not self.scopes.in_example
        self.is_asserted = self.stance.cue in ASSERTING or (self.is_special and bool(self.sentence.displays))

    def origin(self, lasts: Extent) -> Origin:
        """A special case ends with its sentence, and a condition with what is concluded from it."""
        if self.is_special:
            lasts = Extent.SENTENCE
        elif self.stance.cue is Cue.IF and not self.scopes.in_statement:
            lasts = Extent.DEDUCTION
        return origin_at("sentence", self.math.source, self.math.span, lasts)

    def _extent(self, link: Joined) -> Extent:
        is_supposed = self.stance.cue in (Cue.SUPPOSE, Cue.LET) or self.scopes.in_statement
        if any(map(premises.is_reward, link.operands)) and link.signs != ("=",):
            return Extent.SLIDE if self.stance.cue is Cue.SUPPOSE else Extent.RESULT
        if all(letters.is_index(side) for side in link.operands):
            is_lasting = is_supposed and (link.signs != ("=",) or self.scopes.in_example)
            return Extent.SECTION if is_lasting else Extent.DEDUCTION
        if not is_supposed and not _is_range(link) and (self.stance.cue is not Cue.WHERE or not self.sentence.displays):
            return Extent.DEDUCTION
        if link.signs == ("=",) and not is_supposed and premises.is_numeric(link.operands[1]):
            return Extent.SECTION if self.scopes.in_example or not _is_standard(link.operands[0]) else Extent.DEDUCTION
        return Extent.SECTION if self.stance.cue else Extent.RESULT

    def _mention(self, table: SymbolTable, node: Node, lasts: Extent) -> SymbolTable:
        origin = replace(self.origin(lasts), lasts=lasts)
        return table.adding(Phrase(node, (node,), Force.MENTIONED, origin=origin))

    def _suppose(self, table: SymbolTable, link: Joined) -> SymbolTable:
        subject = link.operands[0]
        if self.stance.cue is Cue.DEFINE and isinstance(subject, Symbol) and letters.sort_of(subject) and subject.sub:
            return table.adding(Doubt(subject, origin=self.origin(Extent.SECTION)))  # "define s_0 ∈ S as the state ..."
        is_range, is_value = _is_range(link), link.signs == ("=",) and premises.is_numeric(link.operands[1])
        if _restates_default(link) or (
            is_value and is_named(factors(link.operands[0])[0], *"VvQqGJ") and not _is_indexed(link)
        ):
            return table
        # A range or the value of a new symbol needs no cue: it describes the symbol.
        describes = self.stance.cue is None and is_range and not letters.is_index(link.operands[0])
        describes = describes and (not is_value or not _is_standard(link.operands[0]) or self.scopes.in_example)
        is_index_range = (
            is_range and not is_value and self.sentence.has(Cue.INDUCTION) and letters.is_index(link.operands[0])
        )
        if not (describes or is_index_range or (self.is_asserted and (is_range or self.stance.is_adjacent))):
            if self.stance.cue is Cue.SINCE and link.signs == ("!=",) and self.sentence.displays:
                return premises.doubt(table, letters.symbols_in(link), self.origin(Extent.SENTENCE))
            return (
                self._mention(table, link, Extent.PARAGRAPH) if is_value and is_range and not self.is_special else table
            )
        if self.stance.cue is Cue.WHERE and not (is_range or self.sentence.displays or self.scopes.in_statement):
            return self._mention(table, link, Extent.PARAGRAPH)  # "with" may as well introduce a claim
        origin, exists = self.origin(self._extent(link)), self.stance.cue is Cue.SOME or self._follows(Cue.SOME)
        # "‖v_k - v^*‖ ≤ ε" is about the k at hand, unless the sentence says "for all".
        indices = {x.sub for x in letters.symbols_in(link) if letters.is_index(x.sub) and not letters.sort_of(x)}
        is_one_term = len(indices) == 1 and not (is_range or link.signs == ("=",) or self.sentence.has(Cue.ANY))
        if not self.is_asserted and (rivals := premises.opposites(table, link)):
            return table.ending(rivals, origin.line)  # the two are cases
        try:
            table = premises.assume(table, link, origin, exists or is_one_term, declares=is_range and not exists)
        except Unreadable:
            if link.signs == ("in",) or not self.is_asserted:
                return table
            if link.signs == ("=",) and examples.is_datum(subject, link.operands[1]):
                return table.adding(Doubt(None, origin=origin))
            is_naming = link.signs == ("=",) and isinstance(link.operands[0], Symbol)
            restricted = letters.symbols_in(link.operands[0] if is_naming else link)
            return premises.doubt(table, restricted, origin, self.scopes.in_statement)
        is_used = origin.lasts < Extent.SECTION and self.sentence.displays and self.stance.cue is not Cue.WHERE
        return self._mention(table, link, Extent.SECTION) if is_used or is_one_term else table

    def _follows(self, cue: Cue) -> bool:
        return self.stance.cue is Cue.SUCH and bool(self.sentence.between(0, self.place, cue))

    def _restate(self, table: SymbolTable, proposal: Proposal, explicit: bool) -> SymbolTable | None:
        """Take in what the sentence gives as the definition of a symbol that has a meaning already."""
        origin, body = proposal.definition.origin, proposal.definition.body
        is_defined = explicit or self.stance.cue is Cue.DEFINE
        if body is None or not (is_defined or self.is_asserted):
            return table
        if holds := self.confirm(table, proposal.left, body, origin, is_defined or self.stance.cue is Cue.LET):
            return table.adding(Restatement(proposal.name, origin=origin))
        is_built = proposal.symbol.name in "VvQqdGJ" and proposal.mentions("\\sum", *letters.EXPECTATIONS)
        is_stated = explicit or (is_built and self.stance.is_adjacent and self.stance.cue in (Cue.LET, Cue.DEFINE))
        if not proposal.is_complete or (proposal.standing == "built-in" and not (is_stated and holds is False)):
            return None
        if proposal.standing == "built-in" and proposal.symbol.name in (
            "π",
            "γ",
            "λ",
            *letters.REWARD_NAMES,
            *letters.PROBABILITIES,
        ):
            return None
        earlier = table.definitions(proposal.name)
        if not is_defined and earlier and earlier[-1].serial >= self.scopes.start:
            proposal = proposal.with_definition(
                doubt=f"is given different meanings on lines {earlier[-1].line} and {origin.line}"
            )
        return defining.define(table, self.choices, proposal, differs=proposal.standing == "built-in")

    def _define(self, table: SymbolTable, left: Node, right: Node | None, explicit: bool) -> SymbolTable | None:
        """Return None if an equation is no definition."""
        origin = self.origin(Extent.DOCUMENT)
        if right and (along := declarations.trajectory(table, left, right, origin)) is not None:
            return along
        if right and (named := declarations.named_set(table, left, right, origin)) is not None:
            return named
        proposal = defining.propose(table, self.choices, left, right, origin)
        if proposal is None or proposal.refers_to_itself or proposal.standing == "variable" or plain(left) in "xuyz":
            return None
        if self.is_special and proposal.is_policy_recipe:  # "by setting π'(s) = argmax ..." is no special value
            self.is_special = False
            proposal = proposal.with_definition(origin=self.origin(Extent.DOCUMENT))
        # "At v = v^*" picks one value of an arbitrary function, and "we want v = v^*" states a goal.
        is_value = table.latest(Declaration, proposal.name.spelled) or (
            isinstance(right, Symbol) and letters.mentions(right, "*")
        )
        if is_value and not (explicit or self.stance.cue in (Cue.LET, Cue.DEFINE, Cue.WHERE)):
            return None
        if right is not None and premises.is_numeric(right):
            is_base = (
                proposal.standing == "new" and proposal.definition.is_base_case and table.definitions(proposal.name)
            )
            if not (is_base or (explicit and proposal.standing == "new")):
                return None
        try:
            if proposal.standing in ("built-in", "defined") and not proposal.is_policy_recipe:
                return self._restate(table, proposal, explicit)
            if right is not None:
                return defining.define(table, self.choices, proposal)
        except Unreadable:
            pass
        is_known = proposal.standing != "new" and not self.is_special and not self.is_concluded
        return table.adding(Doubt(proposal.symbol, origin=self.origin(Extent.SECTION))) if is_known else table

    def _declare(self, table: SymbolTable, tree: Node) -> SymbolTable:
        """Take in the v and w of "for any v, w", or of "let v be arbitrary"."""
        text, place = self.sentence.text, self.place
        before = self.sentence.between(place - 30, place, Cue.ANY)
        after = self.sentence.between(place, place + 22, Cue.ANY) if self.stance.cue in (Cue.LET, Cue.SUPPOSE) else []
        gaps = [text[x.end : place] for x in before[-1:]] + [text[place + 1 : x.start] for x in after[:1]]
        is_function = bool(self.sentence.between(place - 30, place + 22, Cue.FUNCTION))
        is_near = any(len(gap.split()) <= 2 + (FORMULA in gap or is_function) and not {*",;"} & {*gap} for gap in gaps)
        for item in operands(tree) if is_near and text[place + 1 : place + 2] != "-" else ():
            symbol = factors(item)[0] if is_function and len(factors(item)) == 2 else item
            if isinstance(symbol, Symbol) and symbol.name == "π" and not self.sentence.has(Cue.SAME):
                is_afresh = self.stance.cue is Cue.LET or self.sentence.between(place - 30, place, Cue.POLICY)
                said = withdrawals.about(table, symbol, self.first) if is_afresh else []
                table = table.ending(said, self.sentence.line)
            if (
                isinstance(symbol, Symbol)
                and symbol.name in (*letters.STATE_VALUES, *"Qqc", *"bfgΦ" * is_function)
                and declarations.can_be_arbitrary(symbol)
            ):
                origin = self.origin(Extent.SECTION if symbol.name in "VQ" else Extent.RESULT)
                table = declarations.declare(
                    table, symbol, None, replace(origin, text=f"{plain(symbol)} is arbitrary"), True
                )
        return table

    def _equations(self, table: SymbolTable) -> SymbolTable:
        for statement in statements(clean(self.math.tokens)):
            sign = statement.signs[0].text if statement.signs and not statement.doubt else None
            if sign is None or isinstance(left := statement.sides[0].parsed, Unreadable):
                continue
            right = None if isinstance(statement.sides[1].parsed, Unreadable) else statement.sides[1].tree
            defined = self._define(table, left, right, sign == ":=") if sign in ("=", ":=") else None
            if defined is not None:
                table = defined
            elif right is not None and sign.strip(":") in premises.ORDERS:
                table = self._suppose(table, premises.relation(sign.strip(":"), left, right))
            elif letters.is_index(left) and any(token.text == "…" for token in statement.sides[1].tokens):
                continue  # "for i = 1, ..., N" only says that i is an index
            elif self.is_asserted and self.stance.is_adjacent and sign.strip(":") in premises.ORDERS:
                origin = self.origin(Extent.SECTION)
                table = premises.doubt(table, letters.symbols_in(left), origin, self.scopes.in_statement)
        return table

    def _is_denied(self) -> bool:
        """In "we drop the assumption that r > 0", the relation is only named."""
        dropped = self.sentence.between(self.place - 30, self.place, Cue.DROP)
        is_named_only = bool(dropped) and "," not in self.sentence.text[dropped[-1].end : self.place]
        return intents.is_denied(self.sentence, self.place) or (is_named_only and self.stance.cue is not Cue.IF)

    def absorb(self, table: SymbolTable) -> SymbolTable:
        if self.math.fault or self._is_denied():
            return table
        table = self._relations(self.description.random_variables(table, self.origin(Extent.RESULT)))
        return self.description.absorb(table, self.origin(Extent.RESULT))

    def _relations(self, table: SymbolTable) -> SymbolTable:
        signs = {RELATIONS.get(token.text) for token in self.math.tokens} - {None}
        if self.math.tokens[0].text == "\\{" or not (signs or self.sentence.has(Cue.ANY)):
            return table
        with suppress(Unreadable, RecursionError):
            if signs & {"=", ":="}:
                return self._equations(table)
            tree = inline_tree(self.math)
            if not signs:
                return self._declare(table, tree)
            groups = _groups(tree)
            for group in list(groups):
                signed = signatures.absorb(table, group, self.origin(Extent.RESULT), self.description.context)
                if signed is not None:
                    table = signed
                    groups.remove(group)
            if not groups:
                return table
            tree = list_of([item for group in groups for item in operands(group)])
            *others, last = operands(tree)
            if isinstance(last, Joined) and last.signs == ("in",) and is_named(last.operands[1], "\\mathbb{R}"):
                table = self._declare(table, list_of([*others, last.operands[0]]))
            for link in premises.links(tree):
                table = self._suppose(table, link) if link.signs[0] in (*premises.ORDERS, "in") else table
        return table


def _groups(tree: Node) -> list[Node]:
    """Split `u, v ∈ ℝ^n, c > 0` after each relation."""
    items = operands(tree)
    ends = [place for place, item in enumerate(items, 1) if isinstance(item, Joined) or place == len(items)]
    return [list_of(items[start:end]) for start, end in pairwise([0, *ends])]


def _is_standard(node: Node) -> bool:
    return (
        not isinstance(node, Symbol) or letters.is_index(node) or node.name in declarations.STANDARD | letters.CONSTANTS
    )


def _is_indexed(link: Joined) -> bool:
    """Whether it is about one term of a sequence, as `v_0 = 0` is."""
    head = factors(link.operands[0])[0]
    return isinstance(head, Symbol) and any(letters.is_index(script) for script in (head.sub, head.sup))


def _is_range(link: Joined) -> bool:
    """Whether a relation bounds or sets one constant, one term of a sequence or the rewards."""
    for subject, bound in (link.operands, link.operands[::-1]):
        is_constant = isinstance(subject, Symbol) and not is_named(subject, *"sSxaAuUπθτ")
        is_constant = is_constant and (not is_named(subject, *"VvQqGJd") or _is_indexed(link))
        is_set = link.signs != ("in",) or isinstance(bound, Group) or premises.is_reward(subject)
        if premises.is_reward(subject) and link.signs != ("=",):
            return is_set and not any(map(letters.sort_of, letters.symbols_in(bound)))
        if is_constant and is_set and (premises.is_numeric(bound) or letters.is_index(bound)):
            return True
    return False


def _restates_default(link: Joined) -> bool:
    """Whether it only says that γ, λ or a probability lies between 0 and 1. The ends are edge cases, as ever."""
    subject, bound = link.operands
    if is_named(factors(subject)[0], *letters.PROBABILITIES, "π") and isinstance(bound, Group):
        return bound.bracket == "[" and [plain(end) for end in operands(bound.body)] == ["0", "1"]
    numbers = {
        plain(part) for side in link.operands for part in operands(side.body if isinstance(side, Group) else side)
    }
    return link.signs != ("=",) and numbers <= {"γ", "λ", "0", "1"} and not {"γ", "λ"} <= numbers
