"""`symcheck grade`."""

import sys
from pathlib import Path

import click

from symcheck.cli import console
from symcheck.cli.files import FILE, FOLDER, blaming, key_option, load_with_key, write_files
from symcheck.cli.parameters import jobs_option
from symcheck.exercises import feedback, gradebook, students
from symcheck.exercises.batch import grade_all
from symcheck.report.outcome import ExitCode
from symcheck.report.wording import plural

GRADES, REVIEW = "grades.csv", "review.csv"


@click.command("grade")
@click.argument("path", metavar="EXERCISE", type=FILE)
@click.argument("folder", metavar="SUBMISSIONS", type=FOLDER)
@click.option("--out", type=FOLDER, required=True, help="The folder for grades.csv and each student's feedback.")
@key_option
@jobs_option
def command(path: Path, folder: Path, out: Path, key_path: Path | None, jobs: int | None) -> None:
    """Grade a folder that holds one file or folder for each student, on an exercise or a problem set.

    Marks that a person has written into review.csv, in the folder --out, are merged in.

    \b
    Exit codes:
      0  every submission has its grade
      2  a bad call, exercise, key or mark, or no submission
      3  some submissions need a person
    """
    if out.resolve().is_relative_to(folder.resolve()):
        raise click.UsageError("--out must lie outside the folder of submissions")
    problems, key = load_with_key(path, key_path)
    with blaming(out / REVIEW):
        marks = gradebook.read_marks(out / REVIEW) if (out / REVIEW).exists() else []
    with blaming(folder):
        found = students.find(folder)
        if not found:
            raise console.CommandError(f"{folder} holds no submission")
        book = grade_all(problems, found, key, jobs)
    with blaming(out / REVIEW):
        book = gradebook.merged(book, marks)
    files = {}
    for name, grades in book.items():
        files[f"students/{name}/feedback.html"] = feedback.page(problems, found[name].name or name, grades)
        files[f"students/{name}/results.json"] = feedback.results(problems, grades)
    write_files(
        out, files | {REVIEW: gradebook.review_list(book, marks), GRADES: gradebook.table(problems, book, found)}
    )
    flagged = sum(gradebook.total(grades)[2] for grades in book.values())
    console.tell(f"Graded {plural(len(book), 'submission')}, {flagged} for a person to review: {out / GRADES}")
    sys.exit(int(ExitCode.UNCHECKED if flagged else ExitCode.PASSED))
