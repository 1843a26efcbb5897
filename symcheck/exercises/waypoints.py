"""Credit for each of the instructor's waypoints that a chain of true steps passes, and then for the goal."""

from itertools import takewhile

from symcheck.exercises.credit import Credit, combined, fault
from symcheck.exercises.grades import Marks, Part
from symcheck.exercises.work import Work
from symcheck.syntax.statements import Expression


def _passed(work: Work, lines: list[Expression], waypoints: list[Expression]) -> int:
    """Count the most waypoints that the lines pass in order."""
    best = [0] * (len(waypoints) + 1)
    for line in lines:
        hit = next((place for place, x in enumerate(waypoints) if work.outline.alike(line, x)), None)
        if hit is not None:
            best[hit + 1] = max(best[: hit + 1]) + 1
    return max(best)


def marks(work: Work, waypoints: list[Expression]) -> Marks:
    outline, steps = work.outline, [*work.steps, *filter(None, [work.conclusion])]
    sound = [step.move.to for step in takewhile(lambda step: step.verdict == "holds", steps)]
    stop = steps[len(sound) :][:1]
    arrival = next((place + 1 for place, line in enumerate(sound) if outline.position(line) == outline.last), None)
    passed = _passed(work, sound[:arrival], waypoints if work.is_forwards else waypoints[::-1])
    parts = [
        *(Part(f"Waypoint {n + 1}", n < passed) for n in range(len(waypoints))),
        Part("Goal", bool(arrival and passed)),
    ]
    if stop:
        outcome = fault(stop[0])
        is_complete = all(part.passed for part in parts)
        return combined(
            parts, [outcome._replace(doubt=outcome.doubt or "a step after the goal is false" * is_complete)]
        )
    if all(part.passed for part in parts):
        return combined(parts, [])
    if any(outline.position(line) is None for line in sound[:arrival]):
        return combined(parts, [Credit(0, doubt="the work may follow another route than the expected one")])
    if not arrival:
        remark = "No chain of steps leads all the way from one side of the claim to the other."
    elif passed:
        remark = "Every step holds, but some of the expected ones are missing."
    else:
        remark = "None of the expected steps between the two sides is shown, and restating the claim earns nothing."
    return combined(parts, [Credit(0, remark)])
