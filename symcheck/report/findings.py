"""What a report has to tell the author, worded once for every format."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from symcheck.checking.results import Counterexample, FileReport, Given, Step
from symcheck.documents.model import Problem
from symcheck.documents.source import Source, Span
from symcheck.report.counterexample import facts, same_model, side_values
from symcheck.report.outcome import Outcome, needs_attention
from symcheck.report.wording import directive_comments, given, location, needs_assumption


class Rule(NamedTuple):
    summary: str
    description: str
    advice: str


CODES = {
    "false-step": Rule(
        "The two sides of a step differ on a valid MDP.",
        "A model meets every hypothesis in scope, and the two sides, computed exactly, break the relation on it.",
        "Mend the step; a fix that is shown was checked. If it is wrong on purpose, mark it `expect-failure`.",
    ),
    "needs-assumption": Rule(
        "A step holds under a hypothesis that symcheck has not been given.",
        "The step is false in general, and was checked to hold under the hypothesis that the message names.",
        "State the hypothesis in the text, or put the directive that is shown above the formula.",
    ),
    "unchecked-step": Rule(
        "A step could not be read or decided.",
        "The step is unreadable, undefined, out of scope or over a limit, or would be false only on a guess.",
        "Remove the cause that the message names, or mark the step `skip` to leave it out.",
    ),
    "missed-failure": Rule(
        "No step fails in a block marked expect-failure.",
        "A block that is meant to hold a mistake has no step that symcheck can refute.",
        "Put the mistake back, or remove the directive.",
    ),
    "input": Rule(
        "A file, a setting or a directive has a fault.",
        "Some of the input could not be used. The rest was checked.",
        "Mend what the message names.",
    ),
}


class Label(NamedTuple):
    span: Span
    text: str = ""
    primary: bool = True


class Note(NamedTuple):
    kind: str
    text: str
    to_paste: tuple[str, ...] = ()


@dataclass
class Finding:
    code: str
    severity: Literal["error", "warning"]
    headline: str
    source: Source
    span: Span
    labels: list[Label] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    steps: tuple[Step, ...] = ()

    @property
    def location(self) -> str:
        return location(self.source, self.span.start)

    @property
    def heading(self) -> str:
        # An author who states a hypothesis in prose has made no error.
        return "needs an assumption" if self.code == "needs-assumption" else f"{self.severity}[{self.code}]"

    @property
    def tone(self) -> str:
        return "help" if self.code == "needs-assumption" else self.severity

    @property
    def brief(self) -> str:
        """The headline, with the two values where there is no source line to put them under."""
        example = self.steps[0].counterexample if self.code == "false-step" and self.steps else None
        return f"{self.headline}: {_compared(example)}" if example else self.headline

    @property
    def given(self) -> list[Given]:
        return _given(self.steps)

    @property
    def details(self) -> str:
        """The whole finding as plain lines."""
        notes = (line for note in self.notes for line in (f"{note.kind}: {note.text}", *note.to_paste))
        return "\n".join([self.brief, *notes])


def findings(outcome: Outcome) -> list[Finding]:
    found = [finding for file in outcome.files for finding in file_findings(file)]
    return found + [problem_finding(problem) for problem in outcome.problems]


def file_findings(file: FileReport) -> list[Finding]:
    """List a file's findings in reading order. Two steps that one line breaks make one finding."""
    found: list[Finding] = []
    previous = None
    for step, position in numbered(file):
        if not needs_attention(step):
            previous = None
        elif previous and _share_blame(previous, step):
            found[-1] = _blamed_pair(previous, step, position)
            previous = None
        else:
            found.append(step_finding(step, position))
            previous = step
    return sorted(found + problem_findings(file), key=lambda finding: (finding.source.cell or 0, finding.span.start))


def problem_findings(file: FileReport) -> list[Finding]:
    return [*map(problem_finding, file.problems), *map(_missed_failure, file.missed_failures)]


def problem_finding(problem: Problem) -> Finding:
    severity: Literal["error", "warning"] = "error" if problem.error else "warning"
    return Finding("input", severity, problem.message, problem.source, problem.span, [Label(problem.span)])


def _missed_failure(problem: Problem) -> Finding:
    return Finding("missed-failure", "error", problem.message, problem.source, problem.span, [Label(problem.span)])


class Position(NamedTuple):
    """A step's place in its chain."""

    number: int
    total: int

    def __str__(self) -> str:
        return "this step" if self.total == 1 else f"step {self.number} of {self.total}"


def numbered(file: FileReport) -> Iterator[tuple[Step, Position]]:
    totals = Counter(step.chain for step in file.steps)
    seen: Counter[int] = Counter()
    for step in file.steps:
        seen[step.chain] += 1
        yield step, Position(seen[step.chain], totals[step.chain])


def step_finding(step: Step, position: Position) -> Finding:
    """Describe a step that fails or is unchecked."""
    if step.verdict == "unchecked":
        headline = f"{position} is unchecked: {step.message}"
        labels = [Label(step.culprit or step.span)]
        notes = _given_notes(step)
        if step.difference:
            notes.append(Note("note", step.difference))
        return Finding(
            "unchecked-step", "warning", headline, step.source, step.span, labels, notes + _advice(step), (step,)
        )
    notes = _given_notes(step) + _refutation(step)
    if step.blamed_line is not None:
        notes.append(Note("note", f"the slip is probably on line {step.blamed_line}"))
    if needs_assumption(step):
        code, headline = "needs-assumption", f"{position} holds if {_condition(step)}"
    else:
        code, headline = "false-step", f"{position} is false"
    return Finding(code, "error", headline, step.source, step.span, _sides(step), notes + _advice(step), (step,))


def _given(steps: Iterable[Step]) -> list[Given]:
    return list(dict.fromkeys(hypothesis for step in steps for hypothesis in step.given))


def _given_notes(*steps: Step) -> list[Note]:
    return [Note("given", given([hypothesis])) for hypothesis in _given(steps)]


def _condition(step: Step) -> str:
    return (step.holds_if or "").removeprefix("if ")


def _compared(example: Counterexample) -> str:
    return "the left side is {} and the right side is {}".format(*side_values(example))


def _sides(step: Step) -> list[Label]:
    values = [f"this is {value}" for value in side_values(step.counterexample)] if step.counterexample else ["", ""]
    return [Label(step.left_side.span, values[0], primary=False), Label(step.right_side.span, values[1])]


def _refutation(step: Step) -> list[Note]:
    notes = []
    if step.counterexample:
        notes.append(
            Note("without it" if needs_assumption(step) else "counterexample", ", ".join(facts(step.counterexample)))
        )
    if step.difference:
        notes.append(Note("difference", step.difference))
    # The two values already say that the sides of an equation are not equal.
    if step.cause or (step.message and not (step.counterexample and step.relation in ("=", ":="))):
        notes.append(Note("note", step.message))
    return notes


def _advice(step: Step) -> list[Note]:
    notes = []
    if step.fix:
        notes.append(Note("help", f"the step holds with {describe_fix(step)}"))
    if comments := tuple(directive_comments(step)):
        if needs_assumption(step):
            purpose = "to state the assumption"
        elif step.holds_if:
            purpose = f"as written, it holds if {_condition(step)}; if that is meant"
        elif step.directive == "skip":
            purpose = "if it is right and should be left out of the check"
        else:
            purpose = "to have the step checked"
        notes.append(Note("help", f"{purpose}, put this above the formula:", comments))
    elif needs_assumption(step) and not step.fix:
        notes.append(Note("help", "state the assumption in a lemma or an example, so that it reaches no other step"))
    return notes


def describe_fix(step: Step) -> str:
    assert step.fix
    old, new = step.source.excerpt(Span(step.fix.start, step.fix.end)).strip(), step.fix.replacement.strip()
    if step.fix.description:
        return step.fix.description
    return f"`{new}` for `{old}`" if old and new else f"`{new}` added" if new else f"`{old}` removed"


def _share_blame(first: Step, second: Step) -> bool:
    return (
        first.blamed_line is not None
        and (first.chain, first.blamed_line, first.source) == (second.chain, second.blamed_line, second.source)
        and all(step.verdict == "fails" and not step.holds_if for step in (first, second))
    )


def _blamed_pair(first: Step, second: Step, position: Position) -> Finding:
    number, total = position
    headline = f"line {first.blamed_line} makes steps {number - 1} and {number} of {total} false"
    notes = _given_notes(first, second) + _refutation(first)
    example, other = first.counterexample, second.counterexample
    last_value = ""
    if example and other and same_model(example, other):
        last_value = f"this is {side_values(other)[1]}"
    elif other:
        notes.append(Note(f"step {number}", f"{_compared(other)} with {', '.join(facts(other))}"))
    if first.fix and first.fix == second.fix:
        notes.append(Note("help", f"both steps hold with {describe_fix(first)}"))
    else:
        mended = ((n, step) for n, step in ((number - 1, first), (number, second)) if step.fix)
        notes += [Note("help", f"step {n} holds with {describe_fix(step)}") for n, step in mended]
    labels = [*_sides(first), Label(second.right_side.span, last_value, primary=False)]
    return Finding("false-step", "error", headline, first.source, first.span, labels, notes, (first, second))
