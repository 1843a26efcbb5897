"""Run the examples of the guides: a block with a title is a file, and sessions must print what they show."""

import doctest
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

import symcheck
from symcheck.cli import main

DOCS = Path(__file__).parents[2] / "docs"


def output_of(command):
    program, *arguments = shlex.split(command)
    return Path(*arguments).read_text() if program == "cat" else CliRunner().invoke(main, arguments).output


@pytest.mark.parametrize("page", ["python.md", "instructors.md"])
def test_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(DOCS.parent / "examples", "examples")
    text = (DOCS / page).read_text(encoding="utf-8")
    for name, content in re.findall(r'^```\w+ title="(.*?)"\n(.*?)^```', text, re.M | re.S):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(content, encoding="utf-8")
    for command, expected in re.findall(r"^\$ (.*)\n((?:[^$`].*\n)*)", text, re.M):
        assert output_of(command) == expected
    result = doctest.testfile(str(DOCS / page), module_relative=False, encoding="utf-8")
    assert result.attempted and not result.failed


def test_the_step_that_the_architecture_follows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = (DOCS / "architecture.md").read_text(encoding="utf-8")
    name, content = re.search(r'^```\w+ title="(.*?)"\n(.*?)^```', text, re.M | re.S).groups()
    Path(name).write_text(content, encoding="utf-8")
    command, expected = re.search(r"^\$ (.*?)\n(.*?)^```", text, re.M | re.S).groups()
    assert output_of(command) == expected


def test_the_problem_matcher_for_vs_code_reads_the_concise_format():
    (task,) = json.loads(re.search(r"```json\n(.*?)```", (DOCS / "editors.md").read_text("utf-8"), re.S)[1])["tasks"]
    report = symcheck.check_text("$$1 = 2$$\n\n$$1 = (2$$", name="a b.md").render("concise")
    found = re.findall(task["problemMatcher"]["pattern"]["regexp"], report, re.M)
    assert [x[:5] for x in found] == [
        ("a b.md", "1", "5", "error", "false-step"),
        ("a b.md", "3", "5", "warning", "unchecked-step"),
    ]
