"""What else a step that seems false may mean. It fails only when all of that is ruled out."""

from dataclasses import replace

from symcheck.checking.cases import Case
from symcheck.checking.judge import has_fixed_values
from symcheck.checking.readings import Answer, Question, Readings
from symcheck.resolve.argument.misgivings import may_rest_on_data, misgivings
from symcheck.resolve.argument.roles import Role, Utterance
from symcheck.resolve.argument.trials import trials
from symcheck.resolve.conventions import CONVENTIONS
from symcheck.resolve.entries import Force, Origin
from symcheck.syntax.statements import Statement
from symcheck.syntax.tree import Unreadable


def in_words(readings: Readings, question: Question, answer: Answer) -> tuple[Question, Answer, Origin | None]:
    """Try a step under the hypotheses that stand in words. Return also one that keeps it from failing."""
    tried, obstacle = {answer.meaning.claim}, None
    for table, phrase in trials(question.table):
        fuller = replace(question, table=table, likely=None)
        read = fuller.meaning(readings.choices) if table is not question.table else answer.meaning
        is_rival = phrase is not None and phrase.force is Force.RIVAL
        has_new_guess = not set(read.guesses) <= set(answer.meaning.guesses)
        if read.claim in tried and not (is_rival and has_new_guess):
            continue
        tried.add(read.claim)
        if read.claim is None or not (phrase is None or is_rival or readings.may_hold(fuller)):
            continue
        other = readings.answer(fuller)
        if other.judgement.verdict == "holds" and not (phrase and phrase.force is Force.MENTIONED):
            return fuller, other, None
        if phrase is None:
            question, answer = fuller, other
        elif other.judgement.verdict == "holds" or (is_rival and (has_new_guess or not other.judgement.witness)):
            is_spared = (
                other.judgement.verdict != "holds" and phrase.spares in question.left.names | question.right.names
            )
            obstacle = obstacle or (None if is_spared else phrase.origin)
    return question, answer, obstacle


def is_one_sign_off(readings: Readings, said: Utterance, question: Question, answer: Answer) -> bool:
    """Whether a false equation is a mirror image of a true one. That can't be chance, so it was read as meant."""
    if question.relation != "=" or not answer.judgement.witness:
        return False
    if any(guess.is_about_a_symbol for guess in answer.meaning.guesses):
        return False
    images = said.mirror_images(signs_only=bool(answer.meaning.guesses))
    return any(readings.holds(replace(question, right=image)) for image in images)


def rule_out_doubts(
    readings: Readings, case: Case, statement: Statement, said: Utterance, role: Role, mention: Origin | None
) -> None:
    """Raise `Unreadable` unless the step's counterexample shows that the author is wrong."""
    question, answer = case.question, case.answer
    assert question and answer and answer.meaning.claim
    meaning = answer.meaning
    if mention:
        raise Unreadable(f"it does not hold in general, but line {mention.line} may apply here ({mention.text})")
    if key := readings.overruling(question):
        symbol, agreed = CONVENTIONS[key].symbol, readings.agreed[key]
        reading = CONVENTIONS[key].readings[agreed.value]
        raise Unreadable(
            f"it holds only if {symbol} is read against most of the file (line {agreed.place.line}: {reading})"
        )
    if case.relation == "!=" and not readings.holds(replace(question, relation="=")):
        raise Unreadable("the sides can be equal, but this may only say that they are not always so", directive="skip")
    for misgiving in misgivings(said, role, meaning):
        raise misgiving
    if meaning.guesses and not is_one_sign_off(readings, said, question, answer):
        raise Unreadable(*meaning.guesses[0])
    if may_rest_on_data(said, meaning) and not has_fixed_values(answer.meaning.claim, readings.options.seed):
        raise Unreadable("it does not hold in general, and the data that were read leave it open", directive="skip")
    doubts = [case.left.doubt, case.right.doubt, statement.doubt]
    doubts += [statement.doubt_of_start] * (case.right is statement.sides[1])
    doubts += ["a condition on it can't be read" for x in statement.conditions if isinstance(x.parsed, Unreadable)]
    for doubt in filter(None, doubts):
        raise Unreadable(f"it does not hold in general, but {doubt}", directive="skip")
