"""Follow a document's argument: keep its symbol table through its scopes, and say how each statement is offered."""

from contextlib import suppress
from dataclasses import dataclass, replace

from symcheck.documents import Math
from symcheck.documents.model import Edge
from symcheck.documents.source import Source
from symcheck.resolve.argument import draws, intents, phrases, premises, signatures
from symcheck.resolve.argument.citations import Citations
from symcheck.resolve.argument.cues import Cue
from symcheck.resolve.argument.inline import Aside, Confirm
from symcheck.resolve.argument.intents import Intent
from symcheck.resolve.argument.origins import origin_at
from symcheck.resolve.argument.scopes import Scopes
from symcheck.resolve.argument.sentences import Sentence
from symcheck.resolve.argument.thread import Thread
from symcheck.resolve.conventions import Choices
from symcheck.resolve.entries import Extent, Phrase
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.blocks import STEP_SIGNS
from symcheck.syntax.statements import Expression, Statement
from symcheck.syntax.tree import Symbol, Unreadable

SUPPOSING = (Cue.SUPPOSE, Cue.IF, Cue.SUCH, Cue.LET, Cue.CONSIDER, Cue.WHERE)


@dataclass(frozen=True)
class Voice:
    """How the text offers a displayed statement."""

    intent: Intent = Intent.CLAIM
    lasts: Extent = Extent.SECTION  # if it is a premise
    is_particular: bool = False  # it is about some values of its variables, not all
    is_antecedent: bool = False
    is_conclusion: bool = False
    follows_an_arrow: bool = False
    is_let: bool = False  # it follows "let", so that an inequality is a premise
    redefines: bool = False
    is_alternative: bool = False  # "another choice is ..."
    names_a_fixed_point: bool = False
    in_example: bool = False
    in_definition: bool = False
    speaks_of_costs: bool = False
    scope_start: int = 0  # the serial of the first entry of its scope


class Argument:
    def __init__(self) -> None:
        self.table, self.scopes, self.citations = SymbolTable(), Scopes(), Citations()
        self._thread = Thread(self.scopes, self.citations)
        self._previous: Sentence | None = None
        self._current: Sentence | None = None

    def cross(self, edge: Edge) -> None:
        region = self.scopes.regions[-1] if self.scopes.regions else None
        if region and region.is_container and region.extent is None and not edge.opens:
            self.citations.note(region.edge, range(region.first, self.table.size))
        self.table, self._current = self.scopes.cross(edge, self.table), None

    def begin(self, sentence: Sentence) -> None:
        self._previous, self._current = self._current, sentence
        table = self._thread.begin(sentence, self.table, follows_another=self._previous is not None)
        self.table = phrases.absorb(table, sentence, self.scopes.in_statement)

    def in_order(self, sentence: Sentence) -> list[int]:
        """Order a sentence's items so that a "where ..." comes before the display that it explains."""

        def rank(number: int) -> tuple[int, int]:
            place, item = sentence.items[number]
            before = [x for x in sentence.displays if x < place]
            if before and isinstance(item, Math) and not item.display:
                is_last = before[-1] == sentence.displays[-1]
                cue = intents.stance(sentence, place).cue
                if cue is Cue.WHERE or (is_last and cue in SUPPOSING):
                    return before[-1], 0
            return place, int(isinstance(item, Math))

        return sorted(range(len(sentence.items)), key=rank)

    def take_inline(self, sentence: Sentence, place: int, math: Math, choices: Choices, confirm: Confirm) -> None:
        self.table = Aside(sentence, place, math, self.scopes, choices, confirm, self._thread.first).absorb(self.table)

    def voice(self, sentence: Sentence, place: int) -> Voice:
        """Return the voice of a display as a whole."""
        intent, cue = intents.intent(sentence, place)
        start = max((x for x in sentence.displays if x < place), default=0)
        lead = sentence
        if not sentence.text[:place].strip() and self._previous and not self._previous.displays:
            # "We define it as follows." speaks of the display that opens the next sentence.
            lead = self._previous
            is_defined = lead.has(Cue.DEFINE, Cue.DEFINE_AFTER) and not lead.has(Cue.THEN, Cue.SINCE)
            if intent is Intent.CLAIM:
                intent = Intent.DEFINITION if is_defined else Intent.DEMAND if lead.is_question else intent
        lasts = Extent.SECTION
        if cue is Cue.IF and not self.scopes.in_statement:
            lasts = Extent.DEDUCTION if intents.goes_on_after(sentence, place) else Extent.SENTENCE
        elif intent is Intent.DEMAND and cue is not Cue.LET:
            lasts = Extent.PARAGRAPH
        is_inductive = any(x and x.has(Cue.INDUCTION) for x in (sentence, self._previous))
        return Voice(
            intent,
            lasts,
            is_particular=is_inductive or bool(sentence.between(start, place, Cue.SOME)),
            is_conclusion=intent is Intent.CLAIM and bool(sentence.between(start, place, Cue.THEN)),
            is_let=cue is Cue.LET,
            redefines=lead.has(Cue.REDEFINE),
            is_alternative=bool(
                lead.between(start, place if lead is sentence else len(lead.text), Cue.ALTERNATIVE, Cue.DENY)
            ),
            names_a_fixed_point=lead.has(Cue.FIXED_POINT),
            in_example=self.scopes.in_example,
            in_definition=self.scopes.in_definition,
            speaks_of_costs=any(x and x.has(Cue.COST, Cue.MINIMISE) for x in (sentence, self._previous)),
            scope_start=self.scopes.start,
        )

    def take_description(self, statement: Statement, source: Source) -> bool:
        """Take in a displayed statement that only introduces a symbol, such as `s' ~ P` or `f: S -> R`."""
        signs, subject = [sign.text for sign in statement.signs], statement.sides[0]
        if not signs or any(sign in STEP_SIGNS for sign in signs) or signs[0] not in ("in", "~", "->"):
            return False
        pairs = zip(statement.sides, [*statement.signs, None], strict=True)
        whole = Expression([token for side, sign in pairs for token in (*side.tokens, sign) if token])
        origin, described = origin_at("display", source, whole.span, Extent.RESULT), None
        with suppress(Unreadable):
            described = signatures.absorb(self.table, whole.tree, origin) or draws.absorb(
                self.table, whole.tree, origin
            )
            if described is None and signs == ["in"] and premises.is_reward(subject.tree):
                described = premises.assume(self.table, whole.tree, origin)
        self.table = described or self.table
        is_lone = not isinstance(subject.parsed, Unreadable) and (isinstance(subject.parsed, Symbol) or signs[0] == "~")
        has_colon = any(token.text == ":" for token in subject.tokens)
        return described is not None or (is_lone and signs in (["in"], ["~"])) or has_colon

    def end_deduction(self, first: int, line: int) -> None:
        brief = (x for x in self.table.since(first) if x.origin.lasts is Extent.DEDUCTION or isinstance(x, Phrase))
        self.table = self.table.ending([entry for entry in brief if entry.origin.kind == "display"], line)


def within(
    voice: Voice, sentence: Sentence, statements: list[Statement], number: int, following: Statement | None
) -> Voice:
    """Return the voice of one statement of a display. `following` is the first one of the next display."""
    statement, later = statements[number], [*statements[number + 1 :], *filter(None, [following])]
    cues = {found.cue for found in sentence.words.find(statement.words)}
    # All that follows "subject to" in a display is a constraint.
    cues |= {x.cue for other in statements[:number] for x in sentence.words.find(other.words) if x.cue is Cue.SUCH}
    if statement.link:
        intent = Intent.PREMISE if statement.link == "implied-by" else Intent.CLAIM
        return replace(voice, intent=intent, lasts=Extent.DEDUCTION, is_conclusion=True, follows_an_arrow=True)
    if not cues.isdisjoint(SUPPOSING):
        lasts = Extent.DEDUCTION if cues & {Cue.IF, Cue.WHERE} else Extent.SECTION
        return replace(voice, intent=Intent.PREMISE, lasts=lasts, is_conclusion=False)
    signs = [sign.text for sign in statement.signs]
    arrow = next((place for place, other in enumerate(later) if other.link or len(other.signs) > 1), None)
    if arrow is not None and later[arrow].link and (len(signs) == 1 or "=" not in signs) and statement.sides[0].tokens:
        if voice.intent is Intent.PREMISE:
            return replace(voice, is_antecedent=True)
        intent = Intent.DEMAND if arrow else Intent.PREMISE
        return replace(voice, intent=intent, lasts=Extent.DEDUCTION, is_antecedent=True, is_conclusion=False)
    is_derivation = len(signs) > 2 or (signs[:1] == ["="] and len(set(signs)) > 1)
    if is_derivation and voice.intent in (Intent.SUPPOSED_CLAUSE, Intent.DEMAND):
        return replace(voice, intent=Intent.CLAIM)
    if Cue.THEN in cues or (number and voice.intent is Intent.DEFINITION and not statement.sides[0].tokens):
        return replace(voice, intent=Intent.CLAIM, is_conclusion=Cue.THEN in cues)
    return voice
