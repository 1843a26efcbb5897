import csv
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from symcheck.cli import main

EXAMPLES = Path(__file__).parents[2] / "examples"
MASS, SLIPS = EXAMPLES / "visitation-mass", EXAMPLES / "performance-difference" / "spot-the-error.toml"


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


def rows(out):
    with open(out / "grades.csv", encoding="utf-8", newline="") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def standing(row):
    if row["needs_review"] == "yes":
        return "review"
    return {row["max_score"]: "right", "0": "wrong"}.get(row["score"], "partial")


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*/exercise.toml")), ids=lambda path: path.parent.name)
def test_sample_submissions_earn_what_their_names_say(path, tmp_path):
    run("grade", path, path.parent / "submissions", "--out", tmp_path)
    expected = {file.stem: file.stem.split("-")[0] for file in (path.parent / "submissions").iterdir()}
    assert {name: standing(row) for name, row in rows(tmp_path).items()} == expected


def test_gradescope_results(tmp_path):
    assert run("grade", MASS / "exercise.toml", MASS / "submissions", "--out", tmp_path, "--jobs", 1).exit_code == 0
    results = json.loads((tmp_path / "students/partial-series-starts-late/results.json").read_text())
    assert results["score"] == 1
    assert [(x["name"], x["score"], x["max_score"], x["status"], x["visibility"]) for x in results["tests"]] == [
        ("Waypoint 1", 1, 1, "passed", "visible"),
        ("Waypoint 2", 0, 1, "failed", "visible"),
        ("Goal", 0, 1, "failed", "visible"),
    ]
    assert "is false" in results["tests"][1]["output"]


def test_bad_files_are_flagged_and_the_rest_is_graded(tmp_path):
    folder, right = tmp_path / "in", MASS / "submissions" / "right.md"
    (folder / "in-folder").mkdir(parents=True)
    (folder / "in-folder" / "proof.md").write_text(right.read_text())
    (folder / "in-folder" / "symcheck.toml").write_text("directives = ['assume \\gamma = 1']")
    (folder / "linked.md").symlink_to(right)
    (folder / "binary.md").write_bytes(b"\xff\xfe\0")
    (folder / "scan.pdf").write_bytes(b"%PDF")
    (folder / "includes.tex").write_text(f"\\input{{{right}}}")
    (folder / "endless.tex").write_text(r"\def\a{\a\a} \[ \a = 1 \]")
    (folder / "=1+1.md").write_text("$$\\sum_s d^\\pi(s) = \\text{<script>}$$\n\n<!-- symcheck: <script> -->")
    assert run("grade", MASS / "exercise.toml", folder, "--out", tmp_path / "out").exit_code == 3
    graded = rows(tmp_path / "out")
    assert graded.pop("in-folder")["score"] == "3"
    assert {name: (row["score"], row["needs_review"]) for name, row in graded.items()} == dict.fromkeys(
        ["linked", "binary", "scan", "includes", "endless", "'=1+1"], ("", "yes")
    )
    page = (tmp_path / "out/students/=1+1/feedback.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page


def test_the_name_of_a_submission_picks_its_variant(tmp_path):
    (tmp_path / "roster.txt").write_text("first\nsecond\nthird\n")
    made = ("exercise", SLIPS, "--variants", 2, "--roster", tmp_path / "roster.txt", "--out", tmp_path / "set")
    assert [run(*made).exit_code, run(*made).exit_code] == [0, 2]
    key, sheets = tmp_path / "set/key.json", tmp_path / "set/sheets"
    answer = (sheets / "first.md").read_text() + f"Line: {json.loads(key.read_text())['sheets']['first']['line']}"
    for name in ("first", "second", "third", "stranger"):
        (sheets / f"{name}.md").write_text(answer)
    run("grade", SLIPS, sheets, "--key", key, "--out", tmp_path / "out")
    standings = {name: standing(row) for name, row in rows(tmp_path / "out").items()}
    assert standings == {"first": "right", "second": "wrong", "third": "right", "stranger": "review"}
    (tmp_path / "other.toml").write_text(SLIPS.read_text().replace(r"V(\pi)", r"J(\pi)"))
    assert "another derivation" in run("grade", tmp_path / "other.toml", sheets, "--key", key, "--out", tmp_path).output


def test_bad_calls_exit_with_2(tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "new.toml").write_text("version = 2")
    calls = {
        "holds no submission": ("grade", MASS / "exercise.toml", tmp_path / "empty", "--out", tmp_path / "out"),
        "must lie outside": ("grade", MASS / "exercise.toml", tmp_path, "--out", tmp_path / "out"),
        "need --key": ("grade", SLIPS, tmp_path / "empty", "--out", tmp_path / "out"),
        "version = 1": ("exercise", tmp_path / "new.toml"),
        "have variants": ("exercise", MASS / "exercise.toml", "--variants", 2, "--out", tmp_path / "out"),
    }
    for message, call in calls.items():
        result = run(*call)
        assert result.exit_code == 2 and message in result.output
