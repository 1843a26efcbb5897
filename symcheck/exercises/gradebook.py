"""Grades as tables: the gradebook, and the list of what a person has to mark, which is then merged back in."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from symcheck.documents.data_files import DataError, read_text
from symcheck.exercises.grades import Grade, Part
from symcheck.exercises.problem_set import Grades, ProblemSet
from symcheck.exercises.students import Student
from symcheck.report.terminal import printable

Book = dict[str, Grades]
REVIEW_COLUMNS = ("student", "problem", "mark", "comment", "max_score", "provisional_score", "reason")


def _cell(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula. It may also start a cell after a semicolon."""
    text = printable(text).replace(";", ",")
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text


def _csv(rows: Iterable[Sequence[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([list(map(_cell, row)) for row in rows])
    return text.getvalue()


def total(grades: Grades) -> tuple[float, float, bool]:
    """Return the score, the most that it could be, and whether a person has yet to look at some problem."""
    own = grades.values()
    return round(sum(x.score for x in own), 4), sum(x.max_score for x in own), any(x.needs_review for x in own)


def _summary(grades: Grades) -> str:
    if "" in grades:
        return grades[""].feedback[0]
    return " ".join(
        f"{label}: {x.feedback[0]}" for label, x in grades.items() if x.needs_review or x.score < x.max_score
    )


def table(problems: ProblemSet, book: Book, students: dict[str, Student]) -> str:
    """An empty score can't be imported as a zero by mistake."""
    labels = [] if problems.is_single else [problem.label for problem in problems.problems]
    known = [
        field for field in ("name", "id", "email") if any(getattr(student, field) for student in students.values())
    ]
    rows = [["student", "score", "max_score", "needs_review", "provisional_score", "feedback", *known, *labels]]
    for name, grades in book.items():
        score, most, is_open = total(grades)
        scores = ["", f"{most:g}", "yes", f"{score:g}"] if is_open else [f"{score:g}", f"{most:g}", "no", ""]
        each = [f"{grades[label].score:g}" * (not grades[label].needs_review) for label in labels]
        rows.append([name, *scores, _summary(grades), *(getattr(students[name], field) for field in known), *each])
    return _csv(rows)


def read_marks(path: Path) -> list[dict[str, str]]:
    """Return the rows in which a person has written a mark."""
    try:
        reader = csv.DictReader(io.StringIO(read_text(path), newline=""), restval="")
        if not {"student", "mark"} <= set(reader.fieldnames or ()):
            raise DataError("it needs the columns `student` and `mark`, separated by commas")
        return [row | {"line": str(reader.line_num)} for row in reader if row["mark"].strip()]
    except csv.Error as error:
        raise DataError(f"it is not valid CSV: {error}") from None


def _marked(grade: Grade, row: dict[str, str]) -> Grade:
    try:
        mark = float(row["mark"])
    except ValueError:
        mark = -1
    if not 0 <= mark <= grade.max_score:
        raise DataError(f"line {row['line']}: the mark must be a number from 0 to {grade.max_score:g}")
    feedback = (f"Marked by a person. {row.get('comment', '')}".strip(),)
    claim = grade.exhibits[:1] if grade.exhibits and not grade.exhibits[0].values else ()
    return replace(
        grade, parts=(Part("Mark", mark / grade.max_score),), feedback=feedback, needs_review=False, exhibits=claim
    )


def merged(book: Book, marks: list[dict[str, str]]) -> Book:
    """Put a person's marks in the place of any grades."""
    book, names = {name: dict(grades) for name, grades in book.items()}, {_cell(name): name for name in book}
    for row in marks:
        name, label = names.get(row["student"], row["student"]), row.get("problem", "").strip()
        if label not in book.get(name, ()):
            raise DataError(
                f"line {row['line']}: there is no submission `{name}`" + f" with a problem `{label}`" * (name in book)
            )
        book[name][label] = _marked(book[name][label], row)
    return book


def review_list(book: Book, marks: list[dict[str, str]]) -> str:
    """List the marks that a person gave, and then the work that still needs one."""
    rows = [[row.get(column, "") for column in REVIEW_COLUMNS] for row in marks]
    for name, grades in book.items():
        rows += [
            [name, label, "", "", f"{x.max_score:g}", f"{x.score:g}", x.feedback[0]]
            for label, x in grades.items()
            if x.needs_review
        ]
    return _csv([REVIEW_COLUMNS, *rows])
