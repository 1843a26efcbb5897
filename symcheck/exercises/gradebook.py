"""Grades as files: a CSV for the gradebook, and for each student a page and Gradescope's results.json."""

import csv
import io
import json
from html import escape

from symcheck.exercises.grades import Grade
from symcheck.report.terminal import printable

REVIEW = "A person will review this submission; the score may change."


def _cell(text: str) -> str:
    """A spreadsheet runs a cell that starts like a formula. It may also start a cell after a semicolon."""
    text = printable(text).replace(";", ",")
    return f"'{text}" if text.lstrip().startswith(tuple("=+-@＝＋－＠")) else text


def _table(grades: dict[str, Grade]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["student", "score", "max_score", "needs_review", "provisional_score", "feedback"])
    for name, grade in grades.items():
        # An empty score can't be imported as a zero by mistake.
        score, review, provisional = ("", "yes", f"{grade.score:g}")
        if not grade.needs_review:
            score, review, provisional = provisional, "no", ""
        writer.writerow([_cell(name), score, f"{grade.max_score:g}", review, provisional, _cell(grade.feedback[0])])
    return text.getvalue()


def _remarks(grade: Grade) -> list[str]:
    return [*[REVIEW] * grade.needs_review, *map(printable, grade.feedback)]


def _page(title: str, name: str, grade: Grade) -> str:
    heading = escape(printable(f"{title}: {name}"))
    parts = "".join(f"<li>{part.name}: {'passed' if part.passed else 'not passed'}</li>" for part in grade.parts)
    return (
        f'<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n<title>{heading}</title>\n<h1>{heading}</h1>\n'
        f"<p><strong>{grade.score:g} of {grade.max_score:g} points</strong></p>\n<ul>{parts}</ul>\n"
        + "".join(f"<p>{escape(remark)}</p>\n" for remark in _remarks(grade))
    )


def _gradescope(grade: Grade) -> str:
    share, output = round(grade.max_score / len(grade.parts), 4), "\n".join(_remarks(grade))
    tests = [
        {
            "name": part.name,
            "score": share * part.passed,
            "max_score": share,
            "status": "passed" if part.passed else "failed",
            "output": "" if part.passed and len(grade.parts) > 1 else output,
            "output_format": "text",
            "visibility": "visible",
        }
        for part in grade.parts
    ]
    results = {"score": grade.score, "output": output, "output_format": "text", "tests": tests}
    return json.dumps(results | {"extra_data": {"needs_review": grade.needs_review}}, indent=1) + "\n"


def gradebook(title: str, grades: dict[str, Grade]) -> dict[str, str]:
    """Return each file's path and text."""
    files = {"grades.csv": _table(grades)}
    for name, grade in grades.items():
        files[f"students/{name}/feedback.html"] = _page(title, name, grade)
        files[f"students/{name}/results.json"] = _gradescope(grade)
    return files
