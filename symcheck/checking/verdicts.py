"""From one step to its verdict: is it a definition or a claim, and does a failure rest on a guess?"""

from dataclasses import dataclass, field, replace

from symcheck.checking import declarations, defining
from symcheck.checking.counterexamples import counterexample
from symcheck.checking.defining import Proposal
from symcheck.checking.readings import Answer, Question, Readings
from symcheck.documents import Math
from symcheck.notation import letters
from symcheck.notation.context import Context
from symcheck.results import Reading, Step
from symcheck.syntax.printing import plain
from symcheck.syntax.statements import Expression, Statement
from symcheck.syntax.tree import NOWHERE, Joined, Node, Symbol, Unreadable

# A lone equation this many lines below a symbol's definition may be a new definition of it.
FAR_LINES = 15
BROKEN = {
    "=": "the two sides are not equal",
    "!=": "the two sides can be equal",
    "<=": "the left side can be larger than the right",
    "<": "the left side is not always smaller than the right",
    ">=": "the left side can be smaller than the right",
    ">": "the left side is not always larger than the right",
    "propto": "no one positive factor turns the right side into the left",
}


@dataclass(eq=False)
class Case:
    """A step with all that went into its verdict."""

    step: Step
    left: Expression
    right: Expression
    left_math: Math
    right_math: Math
    previous: "Case | None" = field(repr=False)  # the step before it in the chain
    context: Context | None = None
    relation: str = "="
    question: Question | None = None
    answer: Answer | None = None

    def refuse(self, error: Unreadable) -> None:
        step = self.step
        step.verdict, step.message, step.directive = "unchecked", error.message, error.directive
        known = error.span != NOWHERE and (self.left_math.source == step.source or error.span.start >= step.span.start)
        step.culprit = error.span if known and error.span.end <= len(step.source.text) else None
        if step.culprit and step.source.position(step.culprit.start)[0] != step.line:
            step.message += f" (line {step.source.position(step.culprit.start)[0]})"
        if error.directive:
            step.message += f"; add the directive `{error.directive}`"


class Verdicts:
    def __init__(self, context: Context, readings: Readings) -> None:
        self.context, self.readings = context, readings
        self.differing: list[Reading] = []

    def is_readable(self, side: Expression) -> bool:
        if isinstance(side.parsed, Unreadable):
            return False
        alone = Question(self.context, "=", side.parsed, side.parsed)
        return any(alone.meaning(choices).claim for choices in self.readings.variants(alone, self.readings.choices))

    def decide(self, case: Case, relation: str, sign: str, statement: Statement, opens: bool, skipped: bool) -> None:
        """`opens` says that the left side is the first of its chain."""
        case.context, case.relation = self.context, relation
        try:
            left, explicit = case.left.tree, sign in (":=", "=:")
            right = None if isinstance(case.right.parsed, Unreadable) else case.right.parsed
            if (
                relation == "="
                and right
                and (along := declarations.trajectory(self.context, left, right, case.step.line))
            ):
                self.context = along
                self._defined(case, "τ")
                return
            proposal = self._proposal(case, left, right, sign, opens) if relation == "=" else None
            if proposal and self._is_definition(proposal, explicit):
                self._define(case, proposal, explicit)
            elif not skipped:
                self._judge(case, relation, statement, proposal, explicit)
        except Unreadable as error:
            case.refuse(error)

    def _proposal(self, case: Case, left: Node, right: Node | None, sign: str, opens: bool) -> Proposal | None:
        choices, line = self.readings.choices, case.step.line
        forwards = (
            defining.propose(self.context, choices, left, right, line)
            if sign != "=:" and (opens or sign == ":=")
            else None
        )
        if (
            right is not None
            and sign in (":=", "=:")
            and (forwards is None or forwards.standing not in ("new", "default"))
        ):
            backwards = defining.propose(self.context, choices, right, left, line)
            if backwards and (backwards.standing == "new" or sign == "=:"):
                return backwards
        return forwards

    def _is_definition(self, proposal: Proposal, explicit: bool) -> bool:
        if proposal.refers_to_itself or proposal.standing == "variable":
            return False
        if proposal.standing == "built-in":
            return defining.is_new_policy(proposal) or (
                explicit and proposal.symbol.name == "π" and "*" not in proposal.name.labels
            )
        return proposal.standing in ("new", "default") or explicit

    def _defined(self, case: Case, name: str) -> None:
        case.step.verdict, case.step.message = "defines", f"defines {name}"

    def _define(self, case: Case, proposal: Proposal, explicit: bool, differs: bool = False) -> None:
        try:
            if proposal.definition.body is None:
                case.right.tree  # noqa: B018 (raises why it can't be parsed)
            self.context = defining.define(self.context, self.readings.choices, proposal, differs)
        except Unreadable:
            # Later uses must not fall back on a meaning that the author has replaced.
            if (
                proposal.standing != "new"
                and proposal.symbol.name != "π"
                and (explicit or proposal.standing == "default")
            ):
                unread = proposal._replace(definition=replace(proposal.definition, body=None))
                self.context = defining.record(self.context, unread)
            raise
        self._defined(case, plain(proposal.left))
        if differs:
            case.step.message += ", which differs from its standard meaning"
            self.differing.append(
                Reading(
                    plain(proposal.symbol),
                    "the document's definition, which differs from the standard one",
                    case.step.line,
                )
            )

    def _judge(
        self, case: Case, relation: str, statement: Statement, proposal: Proposal | None, explicit: bool
    ) -> None:
        step = case.step
        conditions = tuple(side.parsed for side in statement.conditions if not isinstance(side.parsed, Unreadable))
        question = case.question = Question(
            self.context, relation, case.left.tree, case.right.tree, conditions, step.line
        )
        answer = case.answer = self.readings.answer(question)
        judgement, meaning = answer.judgement, answer.meaning
        may_define = (
            proposal is not None and not proposal.refers_to_itself and not defining.has_stray_variables(proposal)
        )
        if judgement.verdict != "holds" and proposal and may_define and explicit and proposal.standing == "built-in":
            if plain(proposal.left) in "γλ":
                self.context = declarations.assume(
                    self.context, Joined("relation", ("=",), (question.left, question.right)), step.line
                )
                self._defined(case, plain(proposal.left))
            else:
                self._define(case, proposal, explicit, differs=True)
            return
        if meaning.error:
            raise meaning.error
        self.context = defining.with_habits(self.context, meaning.facts)
        if judgement.verdict == "holds":
            self.readings.accept(question, answer)
            if explicit and proposal and proposal.standing != "variable":
                self._defined(case, f"{plain(proposal.left)}, with its standard meaning")
            else:
                step.verdict, step.evidence, step.size = (
                    "holds",
                    "symbolic" if judgement.size else "sampled",
                    judgement.size,
                )
                step.message = (
                    "the sides are the same rational function" if judgement.size else "no counterexample was found"
                )
            return
        if judgement.witness is None:
            raise Unreadable(judgement.reason)
        self._refuse_guesses(case, statement, answer, proposal if may_define else None, len(conditions))
        self.readings.accept(question, answer)
        step.verdict, step.message, step.counterexample = "fails", BROKEN[relation], counterexample(judgement.witness)

    def _refuse_guesses(
        self, case: Case, statement: Statement, answer: Answer, proposal: Proposal | None, conditions: int
    ) -> None:
        """Raise `Unreadable` unless a counterexample shows that the author is wrong."""
        left, line = case.left.tree, case.step.line
        if proposal and proposal.standing == "built-in" and defining.is_own_objective(proposal):
            self.context = defining.define(self.context, self.readings.choices, proposal, differs=True)
            raise Unreadable(
                f"this is no standard meaning of `{plain(left)}`; later steps use it, but write `:=` if it is a definition"
            )
        if (
            proposal
            and proposal.standing == "defined"
            and len(statement.signs) == 1
            and proposal.name in self.context.definitions
        ):
            earlier = self.context.definitions[proposal.name][-1]
            horizons = [letters.mentions(body, "∞") for body in (earlier.body, proposal.definition.body) if body]
            # A symbol that stood for any function before it was defined is a placeholder, given one value after another.
            placeholder = f"unknown {proposal.name.stem}" in self.context.habits
            if abs(line - earlier.line) >= FAR_LINES or len(set(horizons)) > 1 or placeholder:
                self.context = defining.define(self.context, self.readings.choices, proposal)
                self.context = defining.contest(self.context, proposal.name, earlier.line)
                raise Unreadable(
                    f"this differs from the definition of `{plain(left)}` on line {earlier.line}; write `:=` if it is a new one"
                )
        if (
            proposal
            and proposal.symbol.name == "π"
            and not proposal.symbol.sup
            and letters.mentions(case.right.tree, "\\argmax", "\\argmin")
        ):
            raise Unreadable(
                f"this chooses the policy `{plain(proposal.symbol)}`, and claims nothing; write `:=` if it is a definition"
            )
        is_variable = (
            (letters.is_index(left) and isinstance(left, Symbol)) or (proposal and proposal.standing == "variable")
        )
        if is_variable:
            raise Unreadable(
                f"this sets or restricts the variable `{plain(left)}`, and claims nothing", directive="skip"
            )
        if answer.meaning.guesses:
            guess = answer.meaning.guesses[0]
            raise Unreadable(guess.reason, guess.span, guess.directive)
        doubt = case.left.doubt or case.right.doubt or statement.doubt
        if conditions < len(statement.conditions):
            doubt = "a condition on it can't be read"
        if doubt or statement.explains:
            raise Unreadable(f"it does not hold in general, but {doubt or 'it is a side condition'}", directive="skip")
