"""Help with an unchecked step whose line is one near miss away from a meaning."""

from collections.abc import Iterator
from itertools import chain, islice

from symcheck.checking.cases import Case
from symcheck.checking.readings import Question, Readings
from symcheck.documents.source import Span
from symcheck.explain import arithmetic_slips, symbol_slips
from symcheck.explain.differences import difference
from symcheck.explain.edits import Edit, Shows
from symcheck.explain.failures import Failure
from symcheck.explain.lines import Line
from symcheck.explain.parts import Parts
from symcheck.explain.repairs import Suspect, find_slip
from symcheck.explain.site import Site
from symcheck.explain.triviality import is_trivial
from symcheck.explain.typos import loose_ends, near_misses
from symcheck.syntax.tree import Node, Unreadable

MOST_TRIED = 8
SECOND_SLIP_READS = 12
# The slips that put a thing of one sort where another belongs.
WRONG_SORTS = (arithmetic_slips.maximisers, symbol_slips.wrong_values, symbol_slips.swapped_arguments)


def _touches(first: Span, second: Span) -> bool:
    return first.start <= second.end and second.start <= first.end


def _edits(case: Case, line: Line, other: Line) -> Iterator[tuple[Edit, bool]]:
    """Yield edits, and whether each is a typo so plain that it is worth naming even if the step stays false."""
    culprit, tree = case.step.culprit, line.expression.parsed
    if culprit:
        span = line.page.span(line.expression.span)
        yield from ((edit, True) for edit in near_misses(line.page, span, culprit))
        yield from ((edit, False) for edit in loose_ends(line.page, span, culprit))
    if isinstance(tree, Unreadable) or case.answer is None:
        return
    site = Site(Parts(tree, line.page), [Parts(other.expression.tree, other.page)])
    if culprit and case.answer.meaning.error:
        yield from ((edit, False) for kind in WRONG_SORTS for edit in kind(site) if _touches(edit.span, culprit))
    elif case.answer.meaning.claim and case.answer.judgement.verdict == "undefined":
        # A sum with no value has lost its discount, the index of it or the brackets after it, or runs too far.
        lost = arithmetic_slips.missing_powers(site), arithmetic_slips.brackets(site)
        bounds = (edit for edit in symbol_slips.off_by_one(site) if edit.shows is Shows.UNKNOWN)
        powers = (edit for edit in symbol_slips.wrong_indices(site) if edit.shows is Shows.ALWAYS)
        yield from ((edit, False) for edit in chain(*lost, powers, bounds))


def _asked(case: Case, trees: list[Node]) -> Question:
    assert case.table
    conditions = case.question.conditions if case.question else ()
    return Question(case.table, case.relation, trees[0], trees[1], conditions, case.step.place)


def _mend(case: Case, readings: Readings, side: int) -> bool:
    step, lines = case.step, [Line(case.left_math, case.left), Line(case.right_math, case.right)]
    line, other = lines[side], lines[1 - side]
    for edit, is_typo in islice(_edits(case, line, other), MOST_TRIED):
        mended = line.edited(edit)
        if mended is None or isinstance(mended.expression.parsed, Unreadable):
            continue
        lines[side] = mended
        question = _asked(case, [x.expression.tree for x in lines])
        if question.meaning(readings.choices).error:
            continue
        answer = readings.answer(question)
        if answer.judgement.verdict == "holds" and not is_trivial(question, case.question):
            step.fix = edit.fix()
            return True
        if is_typo and answer.judgement.verdict == "fails" and not answer.meaning.guesses:
            failure = Failure(readings, question, *lines)
            detail = difference(failure)
            step.difference = f"with {edit.description} the step is false" + (f": {detail}" if detail else "")
            if repair := find_slip(failure, [Suspect(side)], SECOND_SLIP_READS):
                step.fix = edit.then(repair.edit, step.source.text).fix()
            return True
        if is_typo:
            step.difference = step.difference or f"{edit.description} would make the line readable"
    return False


def explain_unchecked(case: Case, readings: Readings) -> None:
    if case.table is None:
        return
    culprit = case.step.culprit
    for side, own, other, math in (
        (1, case.right, case.left, case.right_math),
        (0, case.left, case.right, case.left_math),
    ):
        is_new = side or case.previous is None
        suspected = _touches(culprit, own.span) if culprit else True
        if (
            is_new
            and suspected
            and math.source == case.step.source
            and not isinstance(other.parsed, Unreadable)
            and _mend(case, readings, side)
        ):
            return
