"""`A \\iff B` also claims that B implies A."""

from symcheck.checking.cases import Case
from symcheck.checking.counterexamples import counterexample
from symcheck.checking.grounds import Grounds
from symcheck.checking.readings import Question, Readings
from symcheck.resolve.argument import premises
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.tree import Unreadable


def judge_converse(
    readings: Readings, grounds: Grounds, later: list[Case], earlier: list[Case], table: SymbolTable
) -> None:
    """Judge the left of `\\iff` under its right, at the right's last step. `table` is that from before both."""
    case, step = later[-1], later[-1].step
    try:
        for part in later:
            link = premises.relation(part.relation, part.left.tree, part.right.tree)
            table = premises.assume(table, link, part.origin, in_implication=True)
        for part in earlier:
            question = Question(table, part.relation, part.left.tree, part.right.tree, place=step.place)
            answer = readings.answer(question)
            if answer.judgement.verdict == "holds":
                continue
            witness, guesses = answer.judgement.witness, answer.meaning.guesses
            if witness is None or guesses:
                reason = guesses[0].reason if witness else answer.meaning.error or answer.judgement.reason
                raise Unreadable(f"the converse could not be checked: {reason}")
            step.verdict, step.message = (
                "fails",
                f"the converse is false: this does not imply line {part.step.line}",
            )
            step.counterexample, step.given = counterexample(witness), grounds.of(answer, table, step)
            case.question, case.answer, case.is_recast = question, answer, True
            break
    except Unreadable as error:
        case.refuse(error)
    if step.verdict != "holds":
        step.drop_evidence()
