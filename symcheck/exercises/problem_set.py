"""Several exercises as one unit: one file, one sheet, and one submission that is split by its headings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from symcheck.documents import data_files
from symcheck.documents.data_files import DataError, Table
from symcheck.exercises import sections, submissions
from symcheck.exercises.exercise import Exercise
from symcheck.exercises.grades import Grade, for_review, whole
from symcheck.exercises.spot import Variant
from symcheck.exercises.submissions import Submission, Ungradable

Variants = dict[str, Variant]  # by the labels of the problems
Grades = dict[str, Grade]
_KEYS = ("title", "prompt", "notation", "directives", "problems")


class SetProblem(NamedTuple):
    label: str  # empty for an exercise by itself
    exercise: Exercise

    @property
    def heading(self) -> str:
        heading = self.exercise.heading
        return (
            heading
            if not self.label or sections.label_of(heading) == sections.label_of(self.label)
            else f"{self.label} {heading}"
        )


def _problem(number: int, own: Table, shared: Table, folder: Path) -> SetProblem:
    own = dict(own)
    label = own.pop("label", None)
    if isinstance(name := own.pop("file", None), str):
        own, folder = data_files.parse_table(data_files.read_text(folder / name)) | own, (folder / name).parent
    for key in shared.keys() & {"notation", "directives"}:
        if type(own.get(key, shared[key])) is not type(shared[key]):
            raise DataError(f"`{key}` must be of one type in the set and in its problems")
        own[key] = shared[key] + ("\n\n" + own.get(key, "") if isinstance(shared[key], str) else own.get(key, []))
    exercise = Exercise.from_table({"version": data_files.VERSION} | own, folder)
    label = str(label or sections.leading_label(exercise.title) or number)
    if not sections.label_of(label):
        raise DataError("`label` must be a number, perhaps with a letter, as `2` and `1(a)` are")
    return SetProblem(label, exercise)


@dataclass(frozen=True)
class ProblemSet:
    problems: Sequence[SetProblem]
    title: str = ""
    prompt: str = ""

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "ProblemSet":
        """Read a problem set, or one exercise as a set of its own."""
        table, folder = data_files.parse_table(data_files.read_text(Path(path))), Path(path).absolute().parent
        if "problems" not in table:
            exercise = Exercise.from_table(table, folder)
            return cls((SetProblem("", exercise),), exercise.heading)
        table, problems = data_files.contents(table, _KEYS), []
        if not (
            isinstance(table["problems"], list)
            and table["problems"]
            and all(isinstance(x, dict) for x in table["problems"])
        ):
            raise DataError("`problems` must be a list of tables, each under `[[problems]]`")
        for number, own in enumerate(table["problems"], 1):
            try:
                problems.append(_problem(number, own, table, folder))
            except DataError as error:
                raise DataError(f"problem {number}: {error}") from None
        if len({sections.label_of(problem.label) for problem in problems}) < len(problems):
            raise DataError("two problems have the same label")
        return cls(tuple(problems), str(table.get("title", "Problem set")), str(table.get("prompt", "")))

    @property
    def is_single(self) -> bool:
        return not self.problems[0].label

    @property
    def varied(self) -> list[SetProblem]:
        return [problem for problem in self.problems if problem.exercise.kind == "spot"]

    def sheet(self, variants: Variants | None = None) -> str:
        """Return the Markdown that a student gets."""
        variants = variants or {}
        sheets = [
            x.exercise.sheet(variants.get(x.label), heading=x.heading, level=2 - self.is_single) for x in self.problems
        ]
        advice = "Keep the heading of each problem, or at least its number, and write your work below it."
        opening = [] if self.is_single else [f"# {self.title}", self.prompt.strip(), advice]
        return "".join([*(f"{part}\n\n" for part in opening if part), *sheets])

    def grade(self, text: str, variants: Variants | None = None, *, name: str = "answer.md") -> Grades:
        """Grade one submission, in the format that the suffix of `name` stands for. Return a grade for each label."""
        return self.grade_answer(lambda: submissions.from_text(text, name), variants or {})

    def for_review(self, reason: str) -> Grades:
        return {label: exercise.graded(for_review(reason)) for label, exercise in self.problems}

    def grade_answer(self, read: Callable[[], Submission], variants: Variants) -> Grades:
        try:
            answer = read()
        except Ungradable as reason:
            return self.for_review(str(reason))
        if self.is_single:
            found = sections.Sections([self.problems[0].exercise.own_part(answer)], is_clear=True)
        else:
            found = sections.split(answer, [sections.name_of(x.exercise.title, x.label) for x in self.problems])
        is_clear = found.is_clear and any(found.answers) and not answer.unread
        return {
            problem.label: _grade(problem, section, variants.get(problem.label), is_clear)
            for problem, section in zip(self.problems, found.answers, strict=True)
        }


def _grade(problem: SetProblem, section: Submission | None, variant: Variant | None, is_clear: bool) -> Grade:
    exercise = problem.exercise
    if section is None:
        missing = f"no heading for problem {problem.label} was found"
        return exercise.graded(
            whole(0, f"No work on problem {problem.label} was found.") if is_clear else for_review(missing)
        )
    if exercise.kind == "spot" and variant is None:
        return exercise.graded(for_review("the key has no sheet of this name"))
    try:
        return exercise.grade_answer(section, variant)
    except Exception as error:
        return exercise.graded(for_review(f"symcheck met a bug ({error!r})"))
