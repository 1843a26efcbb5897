"""`skip` and `expect-failure`, which apply to the next block or, inside a formula, to the steps on their row."""

from symcheck.checking.results import FileReport, Step
from symcheck.documents import Directive, Problem


def _covers(directive: Directive, step: Step) -> bool:
    """A row with no relation sign belongs to the step whose right side goes on in it."""
    row = directive.row
    return row is None or (step.span.start < row.end and row.start < max(step.span.end, step.right_side.span.end))


class BlockMarks:
    def __init__(self, report: FileReport) -> None:
        self.report = report
        self.pending: list[Directive] = []

    def add(self, directive: Directive) -> None:
        self.pending.append(directive)

    def skip_for(self, step: Step) -> Directive | None:
        return next((x for x in self.pending if x.name == "skip" and _covers(x, step)), None)

    def close(self, steps: list[Step]) -> None:
        """End a block with these steps."""
        for expected in (x for x in self.pending if x.name == "expect-failure"):
            failures = [step for step in steps if step.verdict == "fails" and _covers(expected, step)]
            for step in failures:
                step.expected = True
            if not failures:
                place = "the next formula, but no step of it" if expected.row is None else "this row, but no step of it"
                self.report.missed_failures.append(
                    Problem(expected.source, expected.span, f"a failure was expected in {place} fails")
                )
        self.pending = []

    def finish(self) -> None:
        for directive in self.pending:
            problem = Problem(directive.source, directive.span, f"no formula follows `{directive.name}`", error=False)
            problems = self.report.missed_failures if directive.name == "expect-failure" else self.report.problems
            problems.append(problem)
