"""Grade a folder of submissions. No submission can stop the others."""

from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import Path

from symcheck.exercises import submissions
from symcheck.exercises.handout import Key, variants_of
from symcheck.exercises.problem_set import Grades, ProblemSet, Variants
from symcheck.exercises.students import Student
from symcheck.project.pool import map_in_pool
from symcheck.project.runner import process_count


@lru_cache(maxsize=1)
def _first_copy(problems: ProblemSet) -> ProblemSet:
    """A worker is sent the problems with each submission, and should check their derivations only once."""
    return problems


def _grade(problems: ProblemSet, work: tuple[list[Path], Variants], tick: Callable[[], None]) -> Grades:
    paths, variants = work
    try:
        return _first_copy(problems).grade_answer(partial(submissions.from_files, paths), variants)
    except Exception as error:
        return problems.for_review(f"symcheck met a bug ({error!r})")


def grade_all(
    problems: ProblemSet, students: dict[str, Student], key: Key, jobs: int | None = None
) -> dict[str, Grades]:
    work = [(student.files, variants_of([name, *student.aliases], key)) for name, student in students.items()]
    # Even one job gets a process of its own, which may run out of memory without harm.
    grades = map_in_pool(partial(_grade, problems), work, process_count(jobs, len(work)))
    lost = problems.for_review("its process was killed, perhaps for lack of memory")
    return {name: grade or lost for name, grade in zip(students, grades, strict=True)}
