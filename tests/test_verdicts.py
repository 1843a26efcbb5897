"""Check each document under `verdicts/` against the verdicts that its comments expect.

A comment `<!-- expect: ... -->` or `% expect: ...` lists the verdicts of the steps on its line, separated by commas.
`holds` may be followed by `proved` or its evidence, and `or` joins verdicts that the rules both allow. `error` stands
for a problem with the document, and `missed failure` for an `expect-failure` that nothing met. A line with no comment
must have none of these. After a semicolon, `settles MEANING` says that the report credits that reading to the line.
"""

import json
import re
from collections import defaultdict
from pathlib import Path

import pytest

from symcheck.checking.options import Options
from symcheck.checking.results import FileReport, Step
from symcheck.documents import Loader
from symcheck.project.engine import check_document
from symcheck.report import Report

FOLDER = Path(__file__).parent / "verdicts"
EXPECTATION = re.compile(r"(?:<!--|%) expect: (.*?)(?:; settles (.*?))?(?: -->)?$")


def verdict(step: Step) -> str:
    if step.expected:
        return "fails as expected"
    return "holds proved" if step.proved else f"{step.verdict} {step.evidence}" if step.evidence else step.verdict


def outcomes(report: FileReport) -> dict[int, list[tuple[str, str]]]:
    """Return what happened on each line, with its message."""
    found = defaultdict(list)
    for step in report.steps:
        found[step.line].append((verdict(step), step.message))
    for name, problems in ("error", report.problems), ("missed failure", report.missed_failures):
        for problem in problems:
            found[problem.source.position(problem.span.start)[0]].append((name, problem.message))
    return found


def allows(expected: str, found: str) -> bool:
    weaker = (
        {"holds"} | ({"holds symbolic"} if found == "holds proved" else set()) if found.startswith("holds ") else set()
    )
    return any(x == found or x in weaker for x in expected.split(" or "))


def surprises(text: str, report: FileReport) -> list[str]:
    """Describe each line whose outcome is not the one that it expects."""
    found, wrong = outcomes(report), []
    for number, line in enumerate(text.splitlines(), 1):
        comment = EXPECTATION.search(line)
        expected = comment[1].split(", ") if comment else []
        names = [name for name, _ in found[number]]
        if len(expected) != len(names) or not all(map(allows, expected, names)):
            wrong.append(f"line {number}: {line}\n    got {found[number]}")
        if comment and comment[2] and (comment[2], number) not in {(x.meaning, x.line) for x in report.readings}:
            wrong.append(f"line {number}: {line}\n    got {report.readings}")
    return wrong


def check(text: str, name: str = "notes.md") -> FileReport:
    (report,) = check_document(Loader().text(text, name), Options(explain=False))
    return report


@pytest.mark.parametrize("name", sorted(path.relative_to(FOLDER).as_posix() for path in FOLDER.glob("*/*")))
def test_document_gets_the_verdicts_it_expects(name: str) -> None:
    text = (FOLDER / name).read_text(encoding="utf-8")
    assert "expect: " in text
    report = check(text, name)
    assert surprises(text, report) == []
    for step in report.steps:
        assert (step.counterexample is not None) == (step.verdict == "fails")
        assert step.size == ((2, 2) if step.evidence == "symbolic" else None)
        assert step.message or step.verdict != "unchecked"
    (listed,) = json.loads(Report([report]).render("json"))["files"]
    assert [step["verdict"] for step in listed["steps"]] == [step.verdict for step in report.steps]


@pytest.mark.parametrize(
    "text",
    [
        "$$1 = 2$$ <!-- expect: holds -->",
        "$$1 = 1$$ <!-- expect: holds sampled -->",
        "$$1 = 1 = 1$$ <!-- expect: holds -->",
        "$$1 = 1$$ <!-- expect: holds; settles unnormalized visitation -->",
        "$$1 = 1$$",
        "No step. <!-- expect: holds -->",
    ],
)
def test_wrong_expectation_is_noticed(text: str) -> None:
    assert len(surprises(text, check(text))) == 1
