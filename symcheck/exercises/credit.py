"""Credit for a proof by any route: a share for each of the instructor's steps that fair and valid steps get past."""

from itertools import pairwise
from typing import NamedTuple

from symcheck.exercises.grades import Exhibit, Marks, Part, refutation, refuted
from symcheck.exercises.outline import Stride
from symcheck.exercises.work import Judged, Work
from symcheck.syntax.statements import Expression

SLIP = 0.5  # of the credit, for a stretch in which a wrong line is put right again
LONGEST_SCRIBBLE = 4  # tokens of a wrong line that is no attempt at a right one


class Credit(NamedTuple):
    """Of one stretch of the work."""

    credit: float
    remark: str = ""
    exhibit: Exhibit | None = None
    doubt: str = ""


def fault(step: Judged) -> Credit:
    """Describe a step that does not hold."""
    if step.verdict != "fails":
        doubt = f"the step on {step.move.place} could not be checked ({step.ruling.reason})"
        return Credit(0, exhibit=step.move.exhibit("The step that could not be checked"), doubt=doubt)
    exhibit = refuted(step.move.exhibit(f"The false step, on {step.move.place}"), step.ruling)
    return Credit(0, f"The step on {step.move.place} is false. {refutation(exhibit)}", exhibit)


def _stride(work: Work, low: int, high: int, between: list[Expression]) -> Stride:
    return work.outline.stride(low, high, between, work.side_facts, work.words)


def _with_a_slip(work: Work, low: int, high: int, steps: list[Judged]) -> Credit:
    outline, false = work.outline, [place for place, step in enumerate(steps) if step.verdict == "fails"]
    lines, outcome = [step.move.to for step in steps[:-1]], fault(steps[false[0]])
    wrong, right = lines[false[0] : false[-1]], lines[: false[0]] + lines[false[-1] :]
    meant = [x for line in wrong if (x := outline.nearest(line, low, high)) is not None]
    is_fair = (
        bool(meant) and not right and all(x < y and outline.may_merge(x, y) for x, y in pairwise([low, *meant, high]))
    )
    is_attempt = any(len(line.tokens) > LONGEST_SCRIBBLE for line in wrong)
    if (is_attempt or right) and (is_fair or _stride(work, low, high, right) is Stride.FAIR):
        return outcome._replace(
            credit=SLIP, remark=f"{outcome.remark} The work gets back on course, and this part earns half."
        )
    return outcome._replace(doubt="the work around a false step may deserve some credit" * bool(is_attempt or right))


def _stretch(work: Work, low: int, high: int, steps: list[Judged]) -> Credit:
    """Judge the steps from one of the instructor's lines to a later one."""
    if unchecked := [step for step in steps if step.verdict == "unchecked"]:
        return fault(next((step for step in steps if step.verdict != "holds"), unchecked[0]))._replace(
            doubt=fault(unchecked[0]).doubt
        )
    if any(step.verdict == "fails" for step in steps):
        return _with_a_slip(work, low, high, steps)
    stride, last = _stride(work, low, high, [step.move.to for step in steps[:-1]]), steps[-1]
    # Stating the claim again shows no step, so it may only close a gap that the instructor's own step closes.
    if stride is Stride.FAIR and last is work.conclusion and len(steps) == 1 and high - low > 1 and not work.side_steps:
        stride = Stride.UNSURE
    if stride is Stride.FAIR:
        return Credit(1)
    if stride is Stride.UNSURE:
        return Credit(0, doubt=f"the steps up to {last.move.place} hold, but may skip part of the argument")
    if high - low == work.outline.last:
        return Credit(
            0, "The two sides are related without the steps between them, and restating the claim earns nothing."
        )
    remark = f"The step on {last.move.place} is true, but skips most of the argument."
    return Credit(0, remark, last.move.exhibit(f"The step that goes too far, on {last.move.place}"))


def _is_closed_aside(work: Work, reached: int) -> bool:
    """Whether a true side step is all that the instructor's last step uses, so that the goal follows at once."""
    outline = work.outline
    if reached != outline.last - 1 or not reached:
        return False
    needed = outline.ideas(*outline.lines[-2:])
    return any(needed and needed <= (step.ruling.facts or frozenset()) for step in work.side_steps)


def _unfinished(work: Work, steps: list[Judged]) -> Credit:
    own = [
        x
        for x in steps
        if x.verdict == "holds"
        and x.move.left
        and not work.outline.alike(x.move.left.expression, x.move.right.expression)
    ]
    bad = next((step for step in steps if step.verdict != "holds"), None)
    outcome = (
        fault(bad) if bad else Credit(0, "No chain of steps leads all the way from one side of the claim to the other.")
    )
    return outcome._replace(
        doubt=outcome.doubt or "the proof is not finished, but its further steps may deserve credit" * bool(own)
    )


def marks(work: Work) -> Marks:
    outline, credits, outcomes = work.outline, list[float](), []
    waiting: list[Judged] = []
    for step in [*work.steps, *filter(None, [work.conclusion])]:
        waiting.append(step)
        if (position := outline.position(step.move.to) or 0) > len(credits):
            outcomes.append(_stretch(work, len(credits), position, waiting))
            credits, waiting = credits + [outcomes[-1].credit] * (position - len(credits)), []
    if not waiting and _is_closed_aside(work, len(credits)):
        credits.append(1)
    if len(credits) < outline.last:
        outcomes.append(_unfinished(work, waiting))
    elif bad := [step for step in waiting if step.verdict != "holds"]:
        outcomes.append(fault(bad[0])._replace(doubt=f"the step on {bad[0].move.place}, after the goal, does not hold"))
    elif min(credits) < 1 and any(step is not work.conclusion for step in waiting):
        outcomes.append(Credit(0, doubt="the work goes on after it has reached the goal"))
    credits += [0] * (outline.last - len(credits))
    return combined([Part(f"Part {place} of the way", credit) for place, credit in enumerate(credits, 1)], outcomes)


def combined(parts: list[Part], outcomes: list[Credit]) -> Marks:
    is_complete = all(part.passed for part in parts)
    remarks = [outcome.remark for outcome in outcomes if outcome.remark] or ["The proof is complete."] * is_complete
    result = Marks(tuple(parts), tuple(remarks), exhibits=tuple(x.exhibit for x in outcomes if x.exhibit))
    doubt = next((outcome.doubt for outcome in outcomes if outcome.doubt), None)
    return result.for_a_person(doubt) if doubt else result
