"""Put what a definition must meet to the kernel. It stays in force either way, so that one fault is reported once."""

from symcheck.checking.cases import Case
from symcheck.checking.counterexamples import counterexample
from symcheck.checking.grounds import Grounds
from symcheck.checking.judge import screen
from symcheck.checking.readings import Question, Readings
from symcheck.resolve.argument import obligations
from symcheck.resolve.argument.defining import Proposal
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Unreadable


def _diverges(question: Question, readings: Readings) -> bool:
    claims = (question.meaning(choices).claim for choices in readings.variants(question, readings.choices, changes=1))
    found = (screen(claim, readings.options.seed) for claim in claims if claim)
    first = next(found, None)
    return bool(first and first.diverges) and all(other.verdict == "undefined" for other in found)


def vet(case: Case, proposal: Proposal, table: SymbolTable, readings: Readings, grounds: Grounds) -> None:
    """Change the verdict of a definition that is at fault. `table` has it."""
    step, name = case.step, plain(proposal.left)
    if letter := obligations.stray_letter(table, readings.choices, proposal):
        raise Unreadable(f"`{letter}` is free on the right, but `{name}` does not depend on it")
    if obligations.has_series(table, readings.choices, proposal):
        question = Question(table, "=", proposal.left, proposal.left)
        is_known = not any(guess.is_about_a_symbol for guess in question.meaning(readings.choices).guesses)
        # The differential return has no sum along a trajectory, but its mean has one.
        mean = obligations.mean_of(proposal.left)
        if is_known and _diverges(question, readings) and not readings.may_hold(Question(table, "=", mean, mean)):
            raise Unreadable(f"the sum that defines `{name}` diverges")
    if sides := obligations.total_mass(table, proposal):
        question = Question(table, "=", *sides, place=step.place)
        answer = readings.answer(question)
        witness, guesses = answer.judgement.witness, answer.meaning.guesses
        if witness and not guesses:
            step.verdict, step.message = "fails", f"`{name}` is a distribution, but does not sum to 1"
            step.counterexample, step.given = counterexample(witness), grounds.of(answer, table, step)
            case.question, case.answer, case.is_recast = question, answer, True
        elif witness and all(guess.is_about_a_symbol for guess in guesses):
            raise Unreadable(f"`{name}` is a distribution, but does not sum to 1 in general")
