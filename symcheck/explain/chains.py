"""Explain the steps of one chain, whose lines each belong to two steps."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest

from symcheck.checking.cases import Case
from symcheck.checking.readings import Question, Readings
from symcheck.checking.results import Fix, Step
from symcheck.explain.averaging import find_average
from symcheck.explain.differences import difference
from symcheck.explain.edits import TOKEN
from symcheck.explain.failures import Failure
from symcheck.explain.hypotheses import find_hypothesis
from symcheck.explain.lines import Line
from symcheck.explain.misreadings import explain_unchecked
from symcheck.explain.parts import Parts
from symcheck.explain.proportions import two_ratios
from symcheck.explain.relations import true_relation
from symcheck.explain.repairs import Repair, Suspect, find_slip
from symcheck.explain.shrinking import presented, smallest
from symcheck.explain.triviality import is_one_quantity
from symcheck.syntax.blocks import compose

# A slip is likelier in a new line than in the one it starts from.
LEFT_HANDICAP = 1.5


def _question(case: Case) -> Question:
    assert case.question
    return case.question


def _shrink(case: Case, readings: Readings) -> None:
    """Show a counterexample under the readings that the report lists, unless they rest on a guess."""
    assert case.answer
    answer = readings.judged(_question(case), readings.choices)
    if answer.judgement.witness is None or answer.meaning.guesses:
        answer = case.answer
    claim, witness = answer.meaning.claim, answer.judgement.witness
    assert claim and witness
    witness = smallest(claim, witness)
    case.step.counterexample = presented(claim, witness)
    if claim.relation == "propto":
        case.step.difference = two_ratios(claim, witness)


class ChainExplainer:
    def __init__(self, cases: list[Case], readings: Readings, reads: int) -> None:
        self.cases, self.readings, self.reads = cases, readings, reads
        self.next = {case.previous: case for case in cases if case.previous and case.previous.right is case.left}

    def explain(self) -> None:
        done: set[Case] = set()
        for case in self.cases:
            if case.step.verdict == "unchecked":
                explain_unchecked(case, self.readings)
            elif case.step.verdict == "fails" and case.is_recast:
                _shrink(case, self.readings)
            elif case.step.verdict == "fails" and case not in done:
                after = self.next.get(case)
                if after and self._share_a_slip(case, after):
                    self._explain_pair(case, after)
                    done.add(after)
                else:
                    self._explain_step(case)

    def _share_a_slip(self, first: Case, second: Case) -> bool:
        """Whether two steps fail, though the lines on either side of their common line agree."""
        relation = compose(first.relation, second.relation)
        if second.step.verdict != "fails" or relation is None:
            return False
        around = replace(_question(second), relation=relation, left=_question(first).left)
        return self.readings.answer(around).judgement.verdict == "holds"

    def _failure(self, case: Case) -> Failure:
        lines = Line(case.left_math, case.left), Line(case.right_math, case.right)
        failure = Failure(self.readings, _question(case), *lines)
        if (after := self.next.get(case)) and after.question:
            failure.nearby.append(Parts(after.right.tree, Line(after.right_math, after.right).page))
        if case.previous and case.previous.question:
            failure.nearby.append(
                Parts(case.previous.left.tree, Line(case.previous.left_math, case.previous.left).page)
            )
        _shrink(case, self.readings)
        case.step.difference = case.step.difference or difference(failure)
        return failure

    def _explain_pair(self, first: Case, second: Case) -> None:
        failures = {case: self._failure(case) for case in (first, second)}
        # An equation tells right edits from wrong ones better than an inequality does.
        main, other = (second, first) if first.relation != "=" == second.relation else (first, second)
        repair = None
        if first.step.source == second.step.source:
            suspects = [Suspect(int(main is first), 0, other.question, may_suit_neighbour=True)]
            repair = find_slip(failures[main], suspects, self.reads)
            if repair is None and (average := find_average(failures[main], suspects)):
                repair = average[1]
            for case in (first, second):
                case.step.blamed_line = first.step.source.position(first.right.span.start)[0]
        for case in (main, other):
            if repair and (case is main or repair.suits_neighbour):
                case.step.fix = repair.edit.fix()
            elif not _state_hypothesis(case.step, failures[case]):
                _state_relation(case.step, failures[case])

    def _suspects(self, case: Case) -> Iterator[Suspect]:
        """Yield the sides that may be edited: not one that another equation confirms, or that another fix edits."""
        for side, neighbour in ((1, self.next.get(case)), (0, case.previous)):
            handicap, verdict = LEFT_HANDICAP * (1 - side), neighbour.step.verdict if neighbour else None
            if not side and (case.left_math.source != case.step.source or verdict in ("defines", "assumes")):
                continue
            if neighbour and (fix := neighbour.step.fix) and not side and fix.start >= neighbour.step.span.end:
                continue
            if neighbour is None or verdict not in ("holds", "fails"):
                yield Suspect(side, handicap)
            elif verdict == "fails":
                # Where the two relations compose, the outer lines were found to disagree, and no edit mends both.
                may_suit = compose(case.relation, neighbour.relation) is None
                yield Suspect(side, handicap, neighbour.question, may_suit_neighbour=may_suit)
            elif neighbour.relation != "=":
                yield Suspect(side, handicap, neighbour.question, may_suit_neighbour=True, confirmed=True)

    def _explain_step(self, case: Case) -> None:
        step, failure, suspects = case.step, self._failure(case), list(self._suspects(case))
        # Many edits make a false bound true, so there a missing hypothesis is the better explanation.
        if case.relation not in ("=", "propto"):
            # Where another relation holds between these very sides, an edit would only make a third statement.
            if not _state_hypothesis(step, failure) and not _state_relation(step, failure):
                _offer(step, find_slip(failure, suspects, self.reads // 2))
            elif len(self.cases) == 1 and not step.holds_if and not step.given:
                step.fix = _sides_exchanged(step, failure)
        elif repair := find_slip(failure, suspects, self.reads):
            _offer(step, repair)
            _state_hypothesis(step, failure)
        elif average := find_average(failure, suspects):
            step.holds_if = average[0]
            _offer(step, average[1])
        elif not _state_hypothesis(step, failure):
            _state_relation(step, failure)


def _offer(step: Step, repair: Repair | None) -> None:
    step.fix = repair.edit.fix() if repair else None


def _sides_exchanged(step: Step, failure: Failure) -> Fix | None:
    """Mend a lone comparison of one quantity under two labels, as of V^* and V^π, whose labels are mixed up."""
    question, page = failure.question, failure.lines[1].page
    ours, theirs = (TOKEN.findall(page.spelled(side)) for side in (question.left, question.right))
    differences = sum(x != y for x, y in zip_longest(ours, theirs))
    if differences != 1 or not all(map(is_one_quantity, (question.left, question.right))):
        return None
    if (
        failure.readings.answer(replace(question, left=question.right, right=question.left)).judgement.verdict
        != "holds"
    ):
        return None
    left, right = page.span(question.left), page.span(question.right)
    text = page.spelled(right) + page.text[left.end : right.start] + page.spelled(left)
    return Fix(left.start, right.end, text, "the two labels exchanged")


def _state_relation(step: Step, failure: Failure) -> bool:
    words = true_relation(failure)
    step.difference = step.difference or words
    return words is not None


def _state_hypothesis(step: Step, failure: Failure) -> bool:
    if hypothesis := find_hypothesis(failure, has_slip=step.fix is not None):
        step.holds_if, step.directive = hypothesis
    return hypothesis is not None
