"""Take a document's items in order, and give each step its verdict."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise

from symcheck.checking import approximations, given_mdp
from symcheck.checking.bugs import bug_as_warning, describe_bug
from symcheck.checking.cases import Case
from symcheck.checking.converses import judge_converse
from symcheck.checking.grounds import Grounds
from symcheck.checking.judge import Judge, judge
from symcheck.checking.marks import BlockMarks
from symcheck.checking.options import Options
from symcheck.checking.readings import Agreement, Readings
from symcheck.checking.results import FileLine, FileReport, Side, Step
from symcheck.checking.verdicts import BROKEN, Verdicts
from symcheck.documents import Directive, Document, Math, Problem, Token
from symcheck.documents.model import Edge
from symcheck.documents.source import Span
from symcheck.resolve import spelling
from symcheck.resolve.argument import directives
from symcheck.resolve.argument.reader import Argument, Voice, within
from symcheck.resolve.argument.roles import claims_nothing
from symcheck.resolve.argument.sentences import Sentence, sentences
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.blocks import Block, block_of, compose, join
from symcheck.syntax.excerpts import excerpt
from symcheck.syntax.statements import Expression, Statement
from symcheck.syntax.tree import Unreadable, operands

# The kernel vets the table of a given MDP, so that directive is handled in this layer.
HANDLERS = directives.HANDLERS | {"mdp": given_mdp.apply_directive}
OUT_OF_SCOPE = {
    "->": "limits are out of scope",
    **dict.fromkeys(("in", "∉"), "membership of a set is out of scope"),
    "subset": "relations between sets are out of scope",
    "~": "a statement about distributions is out of scope",
    **dict.fromkeys(("other", "≻", "≺"), "this relation sign is unknown or out of scope"),
}
REPORTED = {"=:": ":=", "≻": "other", "≺": "other", "∉": "subset"}
MOST_WALKS = 3


@dataclass
class OpenChain:
    number: int
    last: Expression  # the last expression that could be read
    math: Math  # where it stands
    relation: str | None = "="  # from there to the end of the chain so far
    started: bool = False
    previous: Case | None = None


def _comes_first(statement: Statement) -> bool:
    """A "where" clause, or the law of the samples, is needed by the statement before it."""
    return statement.explains or [sign.text for sign in statement.signs] == ["~"]


def _spelled(cases: list[Case]) -> dict[tuple[str, str], list[FileLine]]:
    """Return the lines that are spelled as each reading has it. One that is not judged counts twice."""
    lines: dict[tuple[str, str], list[FileLine]] = {}
    for case in cases:
        sides = (case.right,) if case.previous else (case.left, case.right)
        for reading in spelling.evidence(
            *(x for side in sides if not isinstance(x := side.placeless, Unreadable))
        ).items():
            lines.setdefault(reading, []).extend(
                [case.step.place] * (1 if case.step.verdict in ("holds", "fails") else 2)
            )
    return lines


@dataclass
class Implication:
    """The statements that arrows link."""

    table: SymbolTable  # from before the first of them
    last: list[Case]  # the steps of the latest
    has_premise: bool = False
    is_concluded: bool = False
    is_unread: bool = False  # its premise could not be used


class Walker:
    def __init__(
        self, document: Document, options: Options, progress: Callable[[], None] | None = None, judge: Judge = judge
    ) -> None:
        self.document, self.options, self.progress, self.judge = document, options, progress, judge
        # Called with each case as soon as it is judged, while the readings are still those of that moment.
        self.on_case: Callable[[Case], None] | None = None
        self._reset({})

    def _reset(self, agreed: dict[str, Agreement]) -> None:
        self.argument, self.readings = Argument(), Readings(self.options, agreed, self.judge)
        self.verdicts = Verdicts(self.argument, self.readings, Grounds(self.readings))
        self.report = FileReport(self.document.source.path, problems=list(self.document.problems))
        self.marks = BlockMarks(self.report)
        self.cases: list[Case] = []
        self.chain: OpenChain | None = None
        self.chains = 0
        self.implication: Implication | None = None

    def walk(self) -> FileReport:
        """Walk again if it turns out that an early step settled a reading against the rest of the file."""
        blocks = {id(item): block_of(item) for item in self.document.items if isinstance(item, Math) and item.display}
        for earlier, later in pairwise(blocks.values()):
            join(earlier, later)
        parts = list(sentences(self.document.flow))
        self._walk(parts, blocks)
        for _ in range(MOST_WALKS - 1):
            agreed = self.readings.outvoted(self.verdicts.false, self.verdicts.false_definitions)
            if not (agreed := agreed or self.readings.outspelled(_spelled(self.cases))):
                break
            self._reset(self.readings.agreed | agreed)
            self._walk(parts, blocks)
        self.marks.finish()
        self.report.readings = self.verdicts.grounds.readings_of(self.argument.table)
        self.report.steps = [case.step for case in self.cases]
        return self.report

    def _walk(self, parts: list[Sentence | Edge], blocks: dict[int, Block]) -> None:
        following = {id(block): later for block, later in pairwise(blocks.values())}
        for part in parts:
            if isinstance(part, Edge):
                self.argument.cross(part)
                continue
            with bug_as_warning(self.report, part.source, part.offset):
                self.argument.begin(part)
            for place, item in (part.items[number] for number in self.argument.in_order(part)):
                if isinstance(item, Directive):
                    self._directive(item)
                elif item.display:
                    block = blocks[id(item)]
                    self._block(block, following.get(id(block)), part, self.argument.voice(part, place))
                else:
                    with bug_as_warning(self.report, item.source, item.span.start):
                        self.argument.take_inline(part, place, item, self.readings.choices, self.verdicts.confirm)

    def _directive(self, directive: Directive) -> None:
        if directive.name in directives.BLOCK_DIRECTIVES:
            self.marks.add(directive)
            return
        try:
            self.argument.table = directives.apply(self.argument.table, directive, HANDLERS)
        except Unreadable as error:
            self.report.problems.append(Problem(directive.source, directive.span, error.message))

    def _block(self, block: Block, following: Block | None, sentence: Sentence, voice: Voice) -> None:
        first, statements, serial = len(self.cases), block.statements, self.argument.table.size
        after = following.statements[0] if following and following.statements and following.statements[0].link else None
        for number in sorted(range(len(statements)), key=lambda number: not _comes_first(statements[number])):
            chain, statement = self.chain, statements[number]
            self._statement(statement, block, within(voice, sentence, statements, number, after))
            self.chain = chain if _comes_first(statement) else self.chain
        self.argument.citations.note(block.math, range(serial, self.argument.table.size))
        self.cases[first:] = sorted(self.cases[first:], key=lambda case: case.step.span)
        self.marks.close([case.step for case in self.cases[first:]])

    def _statement(self, statement: Statement, block: Block, voice: Voice) -> None:
        if not block.fault and self.argument.take_description(statement, block.math.source):
            return
        first, start = statement.sides[0], len(self.cases)
        if first.tokens or self.chain is None or block.fault:
            self.chains += 1
            self.chain = OpenChain(self.chains, first, block.math)
            if not statement.link and not statement.explains:
                self._begin_implication(voice, block.math.source.position(block.math.span.start)[0])
        if statement.link and self.implication and self.implication.is_unread:
            statement = replace(statement, doubt="what it is concluded from is unchecked")
        for sign, side in zip(statement.signs, statement.sides[1:], strict=True):
            self._step(self.chain, sign, side, statement, block, voice)
        if self.implication and (own := self.cases[start:]) and not statement.explains:
            self._follow_implication(self.implication, statement, own)

    def _begin_implication(self, voice: Voice, line: int) -> None:
        """The premise of one implication is none of the next."""
        earlier = self.implication
        if earlier and earlier.is_concluded and voice.is_antecedent:
            self.argument.end_deduction(earlier.table.size, line)
        if not (earlier and voice.is_antecedent and not earlier.is_concluded):
            self.implication = Implication(self.argument.table, []) if voice.is_antecedent else None

    def _follow_implication(self, implication: Implication, statement: Statement, own: list[Case]) -> None:
        verdicts = {case.step.verdict for case in own}
        if statement.link in ("iff", "implied-by") and implication.has_premise and verdicts <= {"holds", "assumes"}:
            judge_converse(self.readings, self.verdicts.grounds, own, implication.last, implication.table)
        implication.last = own
        implication.has_premise |= "assumes" in verdicts
        implication.is_unread |= not statement.link and "unchecked" in verdicts
        implication.is_concluded |= bool(statement.link)

    def _decide(self, case: Case, sign: str, statement: Statement, voice: Voice, opens: bool, skipped: bool) -> None:
        step, left, right = case.step, case.left, case.right
        reason = claims_nothing(sign, left.placeless, right.placeless)
        if case.relation == sign == "approx" and approximations.decide(self.verdicts, case, statement, skipped):
            return
        if reason:
            step.verdict, step.message, step.culprit, step.directive = "skipped", reason, None, None
        elif sign in OUT_OF_SCOPE:
            case.refuse(Unreadable(OUT_OF_SCOPE[sign], step.span))
        elif case.relation not in BROKEN:
            case.refuse(
                Unreadable("the expression before it can't be read, and no relation links it to an earlier one")
            )
        else:
            self.verdicts.decide(case, sign, statement, voice, opens, skipped)

    def _step(
        self, chain: OpenChain, sign: Token, right: Expression, statement: Statement, block: Block, voice: Voice
    ) -> None:
        left, source, at_sign = chain.last, block.math.source, Span(sign.start, sign.end)
        sides = [
            Side(
                side.span if side.tokens and math.source == source else Span(place, place),
                excerpt(math, side.span) if side.tokens else (),
            )
            for side, math, place in ((left, chain.math, sign.start), (right, block.math, sign.end))
        ]
        step = Step(source, at_sign, REPORTED.get(sign.text, sign.text), sides[0], sides[1], chain.number, "unchecked")
        step.sign = excerpt(block.math, at_sign)
        relation = chain.relation and compose(chain.relation, sign.text)
        case = Case(step, left, right, chain.math, block.math, chain.previous, relation=relation or "")
        skip, is_readable = self.marks.skip_for(step), False
        try:
            if block.fault:
                case.refuse(block.fault)
            elif not right.tokens or not left.tokens:
                case.refuse(
                    Unreadable(f"nothing stands {'before' if right.tokens else 'after'} the relation sign", at_sign)
                )
            else:
                self._decide(case, sign.text, statement, voice, opens=not chain.started, skipped=skip is not None)
            is_judged = step.verdict not in ("unchecked", "skipped")
            is_readable = is_judged or self.verdicts.passes_over_claims or self.verdicts.is_readable(right)
        except Exception as error:
            case.table = case.question = case.answer = step.counterexample = None
            step.drop_evidence()
            case.refuse(Unreadable(describe_bug(error)))
        if skip is not None:
            step.verdict, step.message, step.culprit, step.directive = "skipped", skip.text or "skipped", None, None
        if is_readable:
            chain.last, chain.math, chain.relation, chain.started = right, block.math, "=", True
        else:
            # After `x | S = s`, the sign belongs to the condition.
            has_bar = not isinstance(right.placeless, Unreadable) and len(operands(right.placeless, "given")) > 1
            chain.relation = None if has_bar else relation
        chain.previous = case
        self.cases.append(case)
        if self.on_case:
            self.on_case(case)
        if self.progress:
            self.progress()
