"""An exercise: its data, its file, its sheets and its grades."""

from collections.abc import Sequence
from dataclasses import MISSING, dataclass, field, fields
from functools import cached_property, partial
from math import inf
from os import PathLike
from pathlib import Path
from typing import Any, Literal

from symcheck.api.derivation import Derivation
from symcheck.checking.given_mdp import description
from symcheck.documents import data_files
from symcheck.documents.data_files import DataError
from symcheck.exercises import sections, submissions
from symcheck.exercises.fill import Fill
from symcheck.exercises.grades import Grade, Marks, for_review
from symcheck.exercises.prove import Prove
from symcheck.exercises.solution import Solution
from symcheck.exercises.spot import Spot, Variant
from symcheck.exercises.submissions import Submission, Ungradable

Kind = Literal["spot", "fill", "prove"]
_TITLES = {"spot": "Spot the error", "fill": "Fill in the step", "prove": "Prove it"}
_ONLY_FOR = {"line": "fill", "blank": "fill", "require": "fill", "forbid": "fill", "waypoints": "prove"}
_LISTS = {"lines": str, "directives": str, "require": str, "forbid": str, "waypoints": int}


@dataclass(frozen=True)
class Exercise:
    """The fields are the keys of an exercise file. Raises `DataError` unless the derivation holds and can be graded."""

    kind: Kind
    lines: Sequence[str]
    title: str = ""
    prompt: str = ""
    points: float = 1
    notation: str = ""
    directives: Sequence[str] = ()
    line: int = 0
    blank: str = ""
    require: Sequence[str] = ()
    forbid: Sequence[str] = ()
    waypoints: Sequence[int] = ()
    # Where the files are that `directives` and `notation` name.
    folder: Path = field(default=Path(), repr=False)

    def __post_init__(self) -> None:
        for key, value in self._data().items():
            if key in _LISTS:
                if not isinstance(value, list | tuple) or not all(type(item) is _LISTS[key] for item in value):
                    raise DataError(f"`{key}` must be a list of {'numbers' if key == 'waypoints' else 'strings'}")
                object.__setattr__(self, key, tuple(value))
            elif type(value) not in {"points": (int, float), "line": (int,)}.get(key, (str,)):
                raise DataError(f"`{key}` must be {'a number' if key in ('points', 'line') else 'a string'}")
            if _ONLY_FOR.get(key, self.kind) != self.kind:
                raise DataError(f"`{key}` belongs to exercises of the kind `{_ONLY_FOR[key]}`")
        if self.kind not in _TITLES:
            raise DataError(f"`kind` must be one of {', '.join(_TITLES)}")
        if not 0 < self.points < inf:
            raise DataError("`points` must be positive")
        self.rules  # noqa: B018 (checks the derivation)

    @cached_property
    def rules(self) -> Spot | Fill | Prove:
        solution = Solution(self.lines, self.notation, self.directives, str(self.folder / "exercise.md"))
        if self.kind == "fill":
            return Fill(solution, self.line, self.blank, self.require, self.forbid)
        return Spot(solution) if self.kind == "spot" else Prove(solution, self.waypoints)

    def __getstate__(self) -> dict[str, Any]:
        return {key: value for key, value in vars(self).items() if key not in ("rules", "_printed")}

    def _data(self) -> dict[str, Any]:
        given = ((x.name, getattr(self, x.name), x.default) for x in fields(self) if x.name != "folder")
        return {key: value for key, value, default in given if value != default}

    @classmethod
    def from_derivation(cls, kind: Kind, derivation: Derivation, **keys: Any) -> "Exercise":
        lines = [f"{row.sign} {row.latex}".strip() for row in derivation.rows]
        return cls(kind, lines, directives=derivation.directives, **keys)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> "Exercise":
        return cls.from_table(data_files.parse_table(data_files.read_text(Path(path))), Path(path).absolute().parent)

    @classmethod
    def from_table(cls, table: data_files.Table, folder: Path) -> "Exercise":
        keys = {x.name: x.default for x in fields(cls) if x.name != "folder"}
        table = data_files.contents(table, keys)
        if missing := [key for key, default in keys.items() if default is MISSING and key not in table]:
            raise DataError(f"the key `{missing[0]}` is missing")
        return cls(**table, folder=folder)

    def portable(self) -> data_files.Table:
        """Return the keys of the exercise, with each MDP file written out so that it needs no other."""

        def written_out(directive: str) -> str:
            name, _, text = directive.strip().partition(" ")
            if name != "mdp":
                return directive
            return f"mdp {data_files.inline({'version': data_files.VERSION} | description(text.strip(), self.folder))}"

        return self._data() | {"directives": list(map(written_out, self.directives))}

    def save(self, path: str | PathLike[str]) -> None:
        data_files.write_table(Path(path), self._data())

    @property
    def heading(self) -> str:
        return self.title or _TITLES[self.kind]

    def variants(self, count: int, seed: int = 0) -> list[Variant]:
        """Return different slips, each refuted by a counterexample. The same seed gives the same ones."""
        if not isinstance(self.rules, Spot):
            raise DataError("only exercises of the kind `spot` have variants")
        return self.rules.variants(count, seed)

    def sheet(self, variant: Variant | None = None, *, heading: str = "", level: int = 1) -> str:
        """Return the Markdown that a student gets."""
        rules = self.rules
        task = rules.task(_needed(variant)) if isinstance(rules, Spot) else rules.task()
        readings = "".join(f"- {x.symbol}: {x.meaning}\n" for x in rules.solution.setting.report.files[0].readings)
        conventions = readings and f"Conventions:\n\n{readings}"
        parts = (f"{'#' * level} {heading or self.heading}", self.prompt, self.notation, task, conventions)
        return "".join(f"{part.strip()}\n\n" for part in (*parts, f"{'#' * level}# Answer") if part)

    def solution(self) -> str:
        """Return the whole derivation as Markdown, and for a proof what each step may use."""
        return self.rules.solution.display() + (f"\n{self.rules.notes()}" if isinstance(self.rules, Prove) else "")

    def grade(self, text: str, variant: Variant | None = None, *, name: str = "answer.md") -> Grade:
        """Grade one submission, in the format that the suffix of `name` stands for."""
        try:
            return self.grade_answer(self.own_part(submissions.from_text(text, name)), variant)
        except Ungradable as reason:
            return self.graded(for_review(str(reason)))

    def own_part(self, answer: Submission) -> Submission:
        """Return the section that is headed like this exercise, if there is one with math in it, or else all."""
        (section,), _ = sections.split(answer, [sections.name_of(self.title)])
        return section if section and (section.formulas or self.kind == "spot") else answer

    def graded(self, marks: Marks) -> Grade:
        return Grade(self.points, *marks)

    def grade_answer(self, answer: Submission, variant: Variant | None) -> Grade:
        rules = self.rules
        mark = partial(rules.mark, variant=_needed(variant)) if isinstance(rules, Spot) else rules.mark
        try:
            marks = mark(answer if isinstance(rules, Spot) else answer.without(self._printed))
        except Ungradable as reason:
            marks = for_review(str(reason))
        if answer.unread and not all(part.passed for part in marks.parts):
            marks = marks.for_a_person(answer.unread)
        return self.graded(marks._replace(feedback=marks.feedback + answer.remarks))

    @cached_property
    def _printed(self) -> Submission:
        return submissions.from_text(self.sheet())


def _needed(variant: Variant | None) -> Variant:
    if variant is None:
        raise DataError("an exercise of the kind `spot` needs one of its variants")
    return variant
