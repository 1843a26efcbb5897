"""From one step to its verdict. This is the one place where the kernel's answers become verdicts."""

from dataclasses import replace

from symcheck.checking import memory, rounding, vetting
from symcheck.checking.cases import Case
from symcheck.checking.counterexamples import counterexample
from symcheck.checking.doubts import in_words, is_one_sign_off, rule_out_doubts
from symcheck.checking.grounds import Grounds
from symcheck.checking.readings import Answer, Question, Readings
from symcheck.checking.results import FileLine
from symcheck.resolve.argument import defining, examples, objectives
from symcheck.resolve.argument.defining import Proposal
from symcheck.resolve.argument.intents import Intent
from symcheck.resolve.argument.reader import Argument, Voice
from symcheck.resolve.argument.roles import AN_UPDATE, Kind, Role, Utterance
from symcheck.resolve.entries import Extent, Origin, Restatement
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.printing import plain
from symcheck.syntax.statements import Expression, Statement
from symcheck.syntax.tree import Node, Unreadable, list_of

HOLDS = {"symbolic": "the sides are the same rational function", "sampled": "no counterexample was found"}
BROKEN = {
    "=": "the two sides are not equal",
    "!=": "the two sides can be equal",
    "<=": "the left side can be larger than the right",
    "<": "the left side is not always smaller than the right",
    ">=": "the left side can be smaller than the right",
    ">": "the left side is not always larger than the right",
    "propto": "no one positive factor turns the right side into the left",
}


def _is_surely_false(answer: Answer) -> bool:
    return answer.judgement.verdict == "fails" and not answer.meaning.guesses


class Verdicts:
    def __init__(self, argument: Argument, readings: Readings, grounds: Grounds) -> None:
        self.argument, self.readings, self.grounds = argument, readings, grounds
        # The false claims, and those of them by which the author defines a standard symbol.
        self.false: list[Question] = []
        self.false_definitions: set[Question] = set()
        self.passes_over_claims = False  # for a walk that only needs to get to a later step

    def is_readable(self, side: Expression) -> bool:
        if isinstance(side.parsed, Unreadable):
            return False
        alone = Question(self.argument.table, "=", side.parsed, side.parsed)
        return any(alone.meaning(choices).claim for choices in self.readings.variants(alone, self.readings.choices))

    def confirm(self, table: SymbolTable, left: Node, right: Node, origin: Origin, defines: bool) -> bool | None:
        """Whether an equation in a sentence gives a symbol one of its standard meanings, which it then settles."""
        question = Question(table, "=", left, right, place=FileLine(origin.line, origin.path))
        answer = self.readings.answer(question)
        if answer.judgement.verdict == "holds":
            self.readings.accept(question, answer, defines)
            return True
        if defines and _is_surely_false(answer):
            self.false.append(question)
            self.false_definitions.add(question)
        return False if _is_surely_false(answer) else None

    def _recall(self, case: Case, key: memory.Key) -> bool:
        question = memory.recall(key, case.step.place)
        answer = question and self.readings.answer(question)
        if question and answer and answer.judgement.verdict == "holds":
            self._hold(case, question, answer, self.argument.table)
        return case.step.verdict == "holds"

    def decide(self, case: Case, sign: str, statement: Statement, voice: Voice, opens: bool, skipped: bool) -> None:
        """`opens` says that the left side is the first of its chain."""
        argument = self.argument
        case.table = argument.table
        key = memory.key_of(
            argument.table, (case.relation, sign, opens, voice), case.left, case.right, *statement.conditions
        )
        if not skipped and self._recall(case, key):
            return
        try:
            left, right = case.left.tree, None if isinstance(case.right.parsed, Unreadable) else case.right.parsed
            origin = case.origin
            if (
                right is not None
                and (voice.in_example or voice.intent in (Intent.PREMISE, Intent.SUPPOSED_CLAUSE, Intent.SYSTEM))
                and opens
            ):
                case.table = argument.table = examples.with_names(
                    argument.table, list_of([left, right]), replace(origin, lasts=Extent.SECTION)
                )
            is_alone = len(statement.signs) == 1
            conditions = tuple(side.parsed for side in statement.conditions if not isinstance(side.parsed, Unreadable))
            said = Utterance(
                argument.table,
                self.readings.choices,
                left,
                right,
                sign,
                case.relation,
                opens,
                is_alone,
                voice,
                origin,
                conditions,
            )
            role = said.role()
            if role.table is not None:
                argument.table = role.table
                self._define_as(case, plain(left))
            elif role.proposal and role.kind is Kind.DEFINITION:
                self._define(case, said, role.proposal)
            elif not skipped and not (self.passes_over_claims and role.kind is Kind.CLAIM):
                self._judge(case, statement, said, role)
        except Unreadable as error:
            case.refuse(error)
        if (
            case.step.verdict == "holds"
            and case.question
            and case.question.table is case.table
            and not case.is_recast
            and voice.intent is not Intent.DEFINITION
        ):
            memory.remember(key, case.question)

    def _define_as(self, case: Case, name: str) -> None:
        case.step.verdict, case.step.message = "defines", f"defines {name}"

    def _define(self, case: Case, said: Utterance, proposal: Proposal) -> None:
        differs = proposal.standing == "built-in" and (not proposal.is_a_policy or case.answer is not None)
        if case.previous and case.previous.step.verdict == "unchecked":
            proposal = proposal.with_definition(doubt="was first given by an expression that could not be read")
        try:
            if isinstance(case.right.parsed, Unreadable):
                raise case.right.parsed
            self.argument.table = defining.define(said.table, said.choices, proposal, differs)
        except Unreadable:
            self.argument.table = said.after_unread(proposal)
            raise
        self._define_as(case, plain(proposal.left) + ", which differs from its standard meaning" * differs)
        vetting.vet(case, proposal, self.argument.table, self.readings, self.grounds)

    def _hold(self, case: Case, question: Question, answer: Answer, table: SymbolTable, defines: bool = False) -> None:
        step, case.question, case.answer = case.step, question, answer
        step.verdict, step.size = "holds", answer.judgement.size
        step.evidence = "symbolic" if step.size else "sampled"
        facts, reach = answer.judgement.facts, answer.judgement.reach
        step.proved, step.facts = facts is not None, tuple(fact.value for fact in facts or ())
        step.searched = None if reach is None else {name: size for name, size in reach._asdict().items() if size}
        step.message = "it is proved for every size" if step.proved else HOLDS[step.evidence]
        step.given = self.grounds.of(answer, table, step)
        self.readings.accept(question, answer, defines)
        self.argument.table = defining.with_usages(self.argument.table, answer.meaning.traits, case.origin)

    def _holds_when_rounded(self, case: Case, question: Question) -> bool:
        rounded = rounding.rounded(question, case.left, case.right)
        answer = rounded and self.readings.answer(rounded)
        if rounded and answer and answer.judgement.verdict == "holds":
            self._hold(case, rounded, answer, rounded.table)
            case.step.message, case.is_recast = "it holds to the decimals that are shown", True
        return case.step.verdict == "holds"

    def _holds_by_its_objectives(self, case: Case, question: Question) -> bool:
        sides = objectives.under_one_extreme(question.left, question.right) if question.relation == "=" else None
        inner = sides and replace(question, left=sides[0], right=sides[1], likely=None)
        answer = inner and self.readings.answer(inner)
        if inner and answer and answer.judgement.verdict == "holds":
            is_general = objectives.is_for_every_policy(answer.meaning, inner.table) and not answer.meaning.guesses
            if is_general and not any(x.only_restricts for x in answer.supports):
                self._hold(case, inner, answer, inner.table)
                case.step.message, case.is_recast = "the two objectives are equal for every policy", True
        return case.step.verdict == "holds"

    def _judge(self, case: Case, statement: Statement, said: Utterance, role: Role) -> None:
        step, proposal = case.step, role.proposal
        if said.right is None:
            if role.kind is Kind.PREMISE:
                self.argument.table = said.doubted()
            elif proposal and role.kind is Kind.REDEFINITION and said.is_explicit:
                self.argument.table = said.after_unread(proposal)
        question = Question(said.table, case.relation, said.left, case.right.tree, said.conditions, step.place)
        answer, mention = self.readings.answer(question), None
        if answer.judgement.verdict != "holds" and role.kind is not Kind.PREMISE:
            question, answer, mention = in_words(self.readings, question, answer)
        case.question, case.answer = question, answer
        is_standard = proposal and proposal.standing == "built-in"
        may_define = role.kind is Kind.OWN_MEANING or (is_standard and role.kind is Kind.REDEFINITION)
        if may_define and is_one_sign_off(self.readings, said, question, answer):
            role = role._replace(kind=Kind.CLAIM)
        if answer.judgement.verdict == "holds":
            restates = proposal if said.is_said_to_define and proposal and proposal.standing != "variable" else None
            self._hold(case, question, answer, question.table, defines=restates is not None)
            if restates:
                self.argument.table = self.argument.table.adding(Restatement(restates.name, origin=said.origin))
            if restates and said.is_explicit:
                step.drop_evidence()
                self._define_as(case, f"{plain(restates.left)}, with the meaning that it has")
        elif role.kind is Kind.PREMISE:
            self._assume(case, said)
        elif (
            proposal
            and role.kind is Kind.REDEFINITION
            and (
                said.is_explicit
                or _is_surely_false(answer)
                or answer.judgement.diverges
                or proposal.standing == "defined"
            )
        ):
            self.false += [question] * _is_surely_false(answer)
            self.false_definitions.add(question)
            self._define(case, said, proposal)
        elif proposal and said.has_new_ingredients(role, answer.meaning.bare):
            self._define(case, said, proposal)
        elif proposal and (answer.judgement.witness or answer.judgement.diverges) and said.opens_own_setting(role):
            self._note_meaning(said, role, proposal)
            self._define_as(case, f"{plain(proposal.left)}, which differs from its standard meaning")
        elif role.kind is Kind.UPDATE:
            step.verdict, step.message = "skipped", AN_UPDATE
        elif not (self._holds_when_rounded(case, question) or self._holds_by_its_objectives(case, question)):
            self._refute(case, statement, said, role, mention)

    def _assume(self, case: Case, said: Utterance) -> None:
        try:
            self.argument.table = said.supposed()
        except Unreadable:
            self.argument.table = said.doubted()
            raise
        if said.is_explicit:
            self._define_as(case, plain(said.left))
        else:
            case.step.verdict, case.step.message = "assumes", "the text offers this as a premise"

    def _note_meaning(self, said: Utterance, role: Role, proposal: Proposal) -> None:
        """Keep later steps from failing on a meaning that the author may have replaced."""
        is_vague = role.kind is Kind.CHOICE_OF_POLICY or proposal.refers_to_itself
        self.argument.table = said.with_doubt(proposal.symbol) if is_vague else said.with_rival(proposal)

    def _refuse_as_definition(self, said: Utterance, role: Role) -> None:
        """Raise `Unreadable` if an equation that fails as a claim may be meant as a definition."""
        if role.proposal is None or role.kind not in (Kind.OWN_MEANING, Kind.REDEFINITION, Kind.CHOICE_OF_POLICY):
            return
        proposal, name = role.proposal, plain(role.proposal.left)
        self._note_meaning(said, role, proposal)
        earlier = said.table.definitions(proposal.name)
        known = f"its meaning on line {earlier[-1].line}" if earlier else "its standard meaning"
        raise Unreadable(f"this gives `{name}` another meaning than {known}; write `:=` if it is a definition")

    def _refute(self, case: Case, statement: Statement, said: Utterance, role: Role, mention: Origin | None) -> None:
        """Raise `Unreadable` unless there is a counterexample, and it shows that the author is wrong."""
        step, question, answer = case.step, case.question, case.answer
        assert question and answer
        judgement, meaning = answer.judgement, answer.meaning
        if meaning.claim is None:
            raise meaning.error or Unreadable(judgement.reason)
        step.given = self.grounds.of(answer, question.table, step)
        self.argument.table = defining.with_usages(self.argument.table, meaning.traits, said.origin, is_true=False)
        if judgement.witness is None:
            # An undeclared symbol depends on every index, which may be all that stands in the way.
            advice = next((x.directive for x in meaning.guesses if (x.directive or "").startswith("let")), None)
            raise Unreadable(judgement.reason, directive=advice)
        self._refuse_as_definition(said, role)
        rule_out_doubts(self.readings, case, statement, said, role, mention)
        step.verdict, step.message = "fails", BROKEN[case.relation]
        step.counterexample = counterexample(judgement.witness)
        self.readings.accept(question, answer)
        self.false.append(question)
