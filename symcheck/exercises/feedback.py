"""What one student gets to see: a page, and the same as Gradescope's results.json."""

import json
from typing import Any

from symcheck.exercises.gradebook import total
from symcheck.exercises.grades import Grade
from symcheck.exercises.problem_set import Grades, ProblemSet
from symcheck.report.html import template
from symcheck.report.terminal import printable

REVIEW = "This is not a final grade. A person will review the work, and may give more points than are shown."
VISIBILITIES = ("visible", "after_due_date", "after_published", "hidden")


def page(problems: ProblemSet, name: str, grades: Grades) -> str:
    sections = [(problem, grades[problem.label]) for problem in problems.problems]
    return template("feedback.html").render(title=problems.title, name=name, total=total(grades), sections=sections)


def _remarks(grade: Grade) -> str:
    return "\n".join([*[REVIEW] * grade.needs_review, *map(printable, grade.feedback)])


def _test(name: str, credit: float, most: float, grade: Grade, visibility: str) -> dict[str, Any]:
    """What waits for a person has neither passed nor failed, and has no most that it would fall short of."""
    test = {"name": name, "score": round(credit * most, 4), "output_format": "text", "visibility": visibility}
    if grade.needs_review and credit < 1:
        return test | {"name": f"{name} (a person will grade this)", "output": _remarks(grade)}
    return test | {"max_score": most, "status": "passed" if credit == 1 else "failed", "output": _remarks(grade)}


def results(problems: ProblemSet, grades: Grades, visibility: str = "visible") -> str:
    score, _, is_open = total(grades)
    if problems.is_single:
        (grade,) = grades.values()
        tests = [_test(*part, round(grade.max_score / len(grade.parts), 4), grade, visibility) for part in grade.parts]
        output = _remarks(grade)
    else:
        pairs = ((problem.heading, grades[problem.label]) for problem in problems.problems)
        tests = [_test(name, x.score / x.max_score, x.max_score, x, visibility) for name, x in pairs]
        output = REVIEW * is_open
    shown = {"score": score, "output": output, "output_format": "text", "visibility": visibility, "tests": tests}
    return json.dumps(shown | {"stdout_visibility": "hidden", "extra_data": {"needs_review": is_open}}, indent=1) + "\n"
