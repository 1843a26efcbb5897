import csv
import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from symcheck import DataError, Exercise, ProblemSet
from symcheck.exercises import sections
from symcheck.exercises.problem_set import SetProblem
from tests.exercises.test_grade_command import EXAMPLES, SLIPS, rows, run

SET = EXAMPLES / "problem-set" / "problems.toml"
HANDED_IN = SET.parent / "submissions"
RIGHT = (HANDED_IN / "right.md").read_text(encoding="utf-8")
FIRST = r"$$\sum_s d^\pi_\mu(s) \sum_a \pi(a|s) r(s,a)$$"


@pytest.fixture(scope="module")
def problems():
    return ProblemSet.load(SET)


def scores(grades):
    return [None if grade.needs_review else grade.score for grade in grades.values()]


@pytest.mark.parametrize(
    ("heading", "label"),
    [
        ("1(a)", ("1", "a")),
        ("Problem 2", ("2",)),
        ("Q3: the lemma", ("3",)),
        ("1b", ("1", "b")),
        ("Exercise 2.1", ("2", "1")),
        ("Solution to problem 4, part (c)", ("4", "c")),
        ("(b)", ("", "b")),
        ("Part b", ("", "b")),
        ("2 A first look", ("2",)),
        ("A bound", None),
        ("Proof", None),
    ],
)
def test_labels(heading, label):
    assert sections.label_of(heading) == label


def test_work_on_one_part_changes_no_other(problems):
    assert scores(problems.grade(RIGHT)) == [2, 3, 2, 6]
    spoilt = RIGHT.replace(
        "## Problem 2", "## Problem 2\n\n$$d^\\pi_\\mu(s) := \\mystery{$$\n\n<!-- symcheck: assume \\gamma = 1 -->"
    )
    assert scores(problems.grade(spoilt)) == [2, None, 2, 6]


def test_a_missing_part_is_zero_only_if_no_work_is_unaccounted_for(problems):
    assert scores(problems.grade(f"# 1\n\n{FIRST}")) == [2, 0, 0, 0]
    assert scores(problems.grade(f"$$1 = 1$$\n\n# 1\n\n{FIRST}")) == [2, None, None, None]
    assert scores(problems.grade(FIRST)) == [None] * 4


def test_numbered_steps_below_a_heading_are_no_problems(problems):
    assert scores(problems.grade(f"# Problem 1\n\n## 2. Now the sum\n\n{FIRST}")) == [2, 0, 0, 0]


def test_the_sheet_can_be_filled_in(problems):
    sheet = problems.sheet()
    assert scores(problems.grade(sheet)) == [None] * 4
    assert scores(problems.grade(sheet.replace("### Answer", f"### Answer\n\n{FIRST}", 1)))[0] == 2


def test_a_fault_names_its_problem(tmp_path):
    (tmp_path / "set.toml").write_text("version = 1\n[[problems]]\nkind = 'spot'\nlines = ['1', '= 1', '= 2']")
    with pytest.raises(DataError, match="problem 1: line 3 must hold"):
        ProblemSet.load(tmp_path / "set.toml")


def test_files_as_students_hand_them_in(tmp_path):
    folder = tmp_path / "in"
    for name in ("project", "by-file", "submission_7"):
        (folder / name).mkdir(parents=True)
    (tmp_path / "secret.tex").write_text(FIRST)
    (folder / "project/main.tex").write_text(r"\input{macros}\section*{Problem 1}\input{one}")
    (folder / "project/macros.tex").write_text(r"\newcommand{\pol}{\pi}")
    (folder / "project/one.tex").write_text(FIRST.replace(r"\pi", r"\pol"))
    (folder / "by-file/problem_1.md").write_text(FIRST)
    (folder / "by-file/README.md").write_text("My homework.")
    (folder / "prying.tex").write_text(r"\section{1}\input{../secret}")
    cells = [{"cell_type": "markdown", "source": text} for text in ("**Problem 1**", FIRST)]
    (folder / "submission_7/hw.ipynb").write_text(json.dumps({"cells": cells}))
    (folder / "submission_metadata.yml").write_text(
        "submission_7:\n  :submitters:\n  - :name: Student Seven\n    :sid: '77'\n"
    )
    (folder / "student_LATE_12_34_hw.md").write_text(f"# 1\n{FIRST}")
    (folder / "student_LATE_12_35_hw.pdf").write_text("%PDF")
    with zipfile.ZipFile(folder / "zipped.zip", "w") as archive:
        archive.writestr("../../hw/answers.md", f"# 1\n{FIRST}")
        archive.writestr("__MACOSX/._answers.md", "\0")
    (folder / "broken.zip").write_text("no archive")
    run("grade", SET, folder, "--out", tmp_path / "out")
    graded = rows(tmp_path / "out")
    assert {name: row["1"] for name, row in graded.items()} == {
        **dict.fromkeys(["project", "by-file", "submission_7", "student_LATE_12_34_hw", "zipped"], "2"),
        **dict.fromkeys(["prying", "broken"], ""),
    }
    assert [(graded[x]["name"], graded[x]["id"]) for x in ("submission_7", "student_LATE_12_34_hw")] == [
        ("Student Seven", "77"),
        ("student", "12"),
    ]


def mark(out, value):
    with open(out / "review.csv", encoding="utf-8-sig", newline="") as file:
        (row,) = csv.DictReader(file)
    with open(out / "review.csv", "w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(row))
        writer.writeheader()
        writer.writerow(row | {"mark": value, "comment": "A <fine> route."})


def test_a_persons_marks_are_merged_and_a_failed_run_changes_nothing(tmp_path):
    call = ("grade", SET, HANDED_IN, "--out", tmp_path)
    assert run(*call).exit_code == 3
    waiting = (tmp_path / "students/review/feedback.html").read_text(encoding="utf-8")
    assert "Waiting for a person" in waiting and "0 of 6" not in waiting
    before = (tmp_path / "grades.csv").read_text(encoding="utf-8")
    mark(tmp_path, "7")
    assert "from 0 to 6" in run(*call).output
    mark(tmp_path, "4.5")
    shutil.rmtree(tmp_path / "students/right")
    (tmp_path / "students/right").write_text("in the way")
    assert run(*call).exit_code == 2 and (tmp_path / "grades.csv").read_text(encoding="utf-8") == before
    (tmp_path / "students/right").unlink()
    assert [run(*call).exit_code, run(*call).exit_code] == [0, 0]
    assert (rows(tmp_path)["review"]["4"], rows(tmp_path)["review"]["score"]) == ("4.5", "11.5")
    assert "A &lt;fine&gt; route." in (tmp_path / "students/review/feedback.html").read_text(encoding="utf-8")


def test_feedback_typesets_the_claim_and_the_false_step(tmp_path):
    run("grade", SET, HANDED_IN, "--out", tmp_path)
    page = (tmp_path / "students/partial/feedback.html").read_text(encoding="utf-8")
    assert "The claim" in page and "The false step" in page and page.count("this side is") >= 2
    assert "<math" in page and "\\sum" not in page


def test_the_self_check_knows_the_assumptions_but_not_the_solution(tmp_path):
    run("exercise", SET, "--out", tmp_path)
    public = (tmp_path / "selfcheck.toml").read_text(encoding="utf-8")
    assert "s_{t+1}" not in public and "visitation=unnormalized" in public
    right, partial = (
        run("selfcheck", tmp_path / "selfcheck.toml", HANDED_IN / f"{x}.md") for x in ("right", "partial")
    )
    assert (right.exit_code, partial.exit_code) == (0, 1)
    assert "4: readable, valid, connected" in right.output and "2: readable, not valid" in partial.output


def test_a_set_with_variants(tmp_path):
    (tmp_path / "set.toml").write_text(f"version = 1\n[[problems]]\nfile = '{SLIPS}'\nlabel = '1(a)'")
    (tmp_path / "roster.txt").write_text("Second Student\n")
    run("exercise", tmp_path / "set.toml", "--roster", tmp_path / "roster.txt", "--out", tmp_path / "set")
    line = json.loads((tmp_path / "set/key.json").read_text())["problems"]["1(a)"]["sheets"]["Second Student"]["line"]
    (tmp_path / "in").mkdir()
    (tmp_path / "in/studentsecond_1_2_hw.md").write_text(f"# Problem 1\n\n(a) The slip is in line {line}.")
    run("grade", tmp_path / "set.toml", tmp_path / "in", "--key", tmp_path / "set/key.json", "--out", tmp_path / "out")
    (row,) = rows(tmp_path / "out").values()
    assert row["score"] == row["max_score"]


def test_the_gradescope_bundle_runs_in_its_folders(tmp_path):
    assert run("gradescope", SET, "--out", tmp_path / "bundle.zip", "--visibility", "after_due_date").exit_code == 0
    source = tmp_path / "autograder/source"
    with zipfile.ZipFile(tmp_path / "bundle.zip") as archive:
        assert archive.getinfo("setup.sh").external_attr >> 16 & 0o111
        archive.extractall(source)
    shutil.copy(source / "run_autograder", source.parent)
    shutil.copytree(HANDED_IN, source.parent / "submission", ignore=lambda _, names: set(names) - {"partial.md"})
    # In the place of setup.sh, which installs packages.
    python = source / "environment/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    os.chmod(python, 0o755)
    subprocess.run(["bash", source.parent / "run_autograder"], check=True)
    results = json.loads((source.parent / "results/results.json").read_text())
    assert [(x["score"], x["max_score"], x["visibility"]) for x in results["tests"]] == [
        (score, most, "after_due_date") for score, most in ((2, 2), (1, 3), (0, 2), (0, 6))
    ]
    assert results["score"] == 3


@pytest.mark.parametrize(("name", "item"), [("work.md", "{}) "), ("work.md", "{}. "), ("work.tex", "\\item ")])
def test_a_list_with_an_item_for_each_problem_needs_no_headings(name, item):
    exercises = [Exercise("fill", [f"{n} + {n}", f"= {2 * n}"], line=2) for n in (1, 2)]
    problems = ProblemSet([SetProblem(str(n), x) for n, x in enumerate(exercises, 1)], "Sums")
    items = [f"{item.format(n)}$${value}$$\n\n" for n, value in enumerate((2, 5, 7), 1)]
    assert scores(problems.grade("".join(items[:2]), name=name)) == [1, 0]
    assert all(grade.needs_review for grade in problems.grade("".join(items), name=name).values())
