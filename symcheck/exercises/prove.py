"""Prove it: the student leads from one side of a claim to the other."""

from collections.abc import Iterable, Sequence
from functools import reduce
from itertools import pairwise

from symcheck.api.chains import SIGNS
from symcheck.api.spelling import markdown_rows
from symcheck.documents.data_files import DataError
from symcheck.exercises import credit, waypoints
from symcheck.exercises.grades import Exhibit, Marks
from symcheck.exercises.outline import Outline
from symcheck.exercises.solution import Solution
from symcheck.exercises.submissions import Submission
from symcheck.exercises.work import Work
from symcheck.prove.facts import Fact
from symcheck.syntax.blocks import compose
from symcheck.syntax.statements import Expression

LONGEST_COMMENT = 25  # words; more may carry a step of the argument


def _composed(relations: Iterable[str]) -> str:
    return reduce(lambda first, second: (first and compose(first, second)) or "", relations, "=")


class Prove:
    def __init__(self, solution: Solution, numbers: Sequence[int]) -> None:
        self.solution, self.lines = solution, [line.expression for line in solution.lines]
        self.relation = _composed(line.relation for line in solution.lines[1:])
        if not self.relation:
            raise DataError("the relations point both ways, so the lines prove nothing about their two ends")
        self.outline = Outline(solution.setting, self.lines, self.relation)
        self.numbers, self.waypoints = sorted(numbers), list[Expression]()
        for number in self.numbers:
            line = solution.line(number).expression
            if any(self.outline.alike(line, x) for x in (self.lines[0], self.lines[-1], *self.waypoints)):
                raise DataError(f"waypoint {number} only rearranges the start, the goal or another waypoint")
            self.waypoints.append(line)
        if self.outline.last < 2:
            raise DataError("a proof needs a line between its start and its goal that does more than repeat them")

    @property
    def claim(self) -> Exhibit:
        start, goal = (self.solution.expanded(self.solution.lines[place].written) for place in (0, -1))
        return Exhibit("The claim", start, self.relation, goal)

    def task(self) -> str:
        rule = "Credit runs up to the first wrong step" if self.waypoints else "Show each idea as a step of its own"
        return (
            f"Prove this by a chain of small steps, starting from either side. {rule}, and restating the claim earns "
            "nothing.\n\n" + markdown_rows([f"{self.claim.left} &{SIGNS[self.relation]} {self.claim.right}"])
        )

    def notes(self) -> str:
        """Say, for the key, what each step uses and which may be taken as one."""
        outline, rows = self.outline, []
        for number, step in enumerate(pairwise(self.lines), 2):
            facts = outline.facts(*step)
            uses = (
                "; ".join(fact.value for fact in Fact if fact in facts)
                if facts is not None
                else "it holds, but is not proved"
            )
            rows.append(f"- To line {number}: {uses or 'algebra alone'}.\n")
        numbers = [next(n for n, x in enumerate(self.lines, 1) if x is line) for line in outline.lines]
        ends = {
            low: max(x for x in range(low + 1, outline.last + 1) if outline.may_merge(low, x))
            for low in range(outline.last)
        }
        merges = ", ".join(
            f"from line {numbers[low]} to {numbers[high]}" for low, high in ends.items() if high > low + 1
        )
        if self.waypoints:
            rule = f"Students must pass these lines: {', '.join(map(str, self.numbers))}."
        else:
            rule = (
                f"One step may also lead {merges}. " * bool(merges)
                + "Any other route counts, if its steps are no larger."
            )
        return f"What each step uses:\n\n{''.join(rows)}\n{rule}\n"

    def mark(self, answer: Submission) -> Marks:
        work = Work(answer, self.solution.setting, self.lines, self.relation)
        marks = waypoints.marks(work, self.waypoints) if self.waypoints else credit.marks(work)
        is_complete = all(part.passed for part in marks.parts)
        relations = [step.move.relation for step in (*work.steps, work.conclusion) if step and step.move.left]
        if is_complete and work.relation in ("<", ">") and work.relation not in relations:
            marks = marks.for_a_person("the steps hold, but do not show that the inequality is strict")
        if doubt := work.doubt(is_complete):
            marks = marks.for_a_person(doubt)
        if (
            not is_complete
            and len(answer.words.split()) > LONGEST_COMMENT
            and not any(x.values for x in marks.exhibits)
        ):
            marks = marks.for_a_person("some of the argument may stand in words")
        return marks._replace(exhibits=(self.claim, *marks.exhibits))
