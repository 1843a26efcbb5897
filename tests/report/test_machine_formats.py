import json
from xml.etree import ElementTree

import pytest
from made_up import chain, fails, report, with_fix

from symcheck.checking.results import FileReport, Reading
from symcheck.report import FORMATS, Report
from symcheck.report.outcome import path_problem

UNCHECKED = {"verdict": "unchecked", "message": "5% <odd>"}


@pytest.fixture
def mixed():
    steps = chain("«a» = «b»\n= «c + d»\n= «e»\n= «f»", "holds", fails(), UNCHECKED, "skipped", path="a b,é.md")
    with_fix(steps[1], "+", "-")
    result = report(steps, readings=[Reading("d", "stationary", 1)])
    result.files.append(FileReport("gone.md", problems=[path_problem("gone.md", "no such file")]))
    return result


def test_json(mixed):
    document = json.loads(mixed.render("json"))
    notes, gone = document["files"]
    step = notes["steps"][1]
    assert document["version"] == 1
    assert document["summary"] == {"holds": 1, "fails": 1, "defines": 0, "assumes": 0, "unchecked": 1, "skipped": 1}
    assert (notes["error"], gone["error"]) == (None, "gone.md: no such file")
    assert notes["readings"] == [{"symbol": "d", "meaning": "stationary", "line": 1, "path": "a b,é.md"}]
    assert [step[key] for key in ("line", "column", "relation", "left", "right")] == [2, 1, "=", "b", "c + d"]
    assert [step[key] for key in ("evidence", "size", "expected", "holds_if")] == [None, None, False, None]
    assert step["fix"] == {"start": 10, "end": 11, "replacement": "-", "description": ""}
    assert [step["counterexample"][key] for key in ("states", "actions", "left", "right")] == [1, 1, "2", "3"]
    assert step["counterexample"]["parameters"][1]["arguments"] == [0, 0]


def test_concise(mixed):
    assert mixed.render("concise").splitlines()[:4] == [
        "a b,é.md:2:1: error[false-step]: step 2 of 4 is false: the left side is 2 and the right side is 3",
        "a b,é.md:3:1: warning[unchecked-step]: step 3 of 4 is unchecked: 5% <odd>",
        "gone.md: error[input]: no such file",
        "a b,é.md: assumed d: stationary (line 1)",
    ]


def test_github(mixed):
    failure, gone, unchecked, readings, *_ = mixed.render("github").splitlines()
    assert failure.endswith("%0Ahelp: the step holds with `-` for `+`")
    assert unchecked == (
        "::warning title=symcheck%3A unchecked-step,file=a b%2Cé.md,line=3,col=1::step 3 of 4 is unchecked: 5%25 <odd>"
    )
    assert gone == "::error title=symcheck%3A input,file=gone.md::no such file"
    assert readings.endswith("::d: stationary (line 1)")


@pytest.mark.parametrize(("allow_unchecked", "failures", "skipped"), [(False, "2", "1"), (True, "1", "2")])
def test_junit(mixed, allow_unchecked, failures, skipped):
    mixed.allow_unchecked = allow_unchecked
    root = ElementTree.fromstring(mixed.render("junit"))
    assert root.attrib == {"name": "symcheck", "tests": "5", "failures": failures, "errors": "1"}
    assert root[0].get("skipped") == skipped
    assert root[0][2][0].get("message") == "step 3 of 4 is unchecked: 5% <odd>"


def test_github_puts_failures_first_and_counts_what_it_cannot_show():
    details = [*[UNCHECKED] * 12, *[fails(holds_if="γ = 1")] * 11, fails()]
    lines = report(chain("«a»" + "\n= «b»" * 24, *details)).render("github").splitlines()
    errors, warnings = ([line for line in lines if line.startswith(f"::{kind}")] for kind in ("error", "warning"))
    assert "false-step" in lines[0]
    assert (len(errors), len(warnings)) == (13, 13)
    assert "3 more errors" in errors[9]
    assert "3 more warnings" in warnings[9]


def test_junit_names_are_unique_even_for_steps_in_one_place():
    root = ElementTree.fromstring(report(chain("«a» = «b»", "holds") + chain("«a» = «b»", fails())).render("junit"))
    assert [case.get("name") for case in root.iter("testcase")] == ["step at 1:3", "step at 1:3#2"]


def test_junit_has_only_the_attributes_that_jenkins_allows(mixed):
    counts, outcome = {"name", "tests", "failures", "errors"}, {"type", "message"}
    allowed = {"testsuites": counts, "testsuite": counts | {"skipped", "file"}, "testcase": {"name", "classname"}}
    allowed |= {"failure": outcome, "error": outcome, "skipped": outcome, "system-out": set()}
    assert all(set(x.attrib) <= allowed[x.tag] for x in ElementTree.fromstring(mixed.render("junit")).iter())


def test_sarif_doubles_braces_in_messages_but_not_in_fixes():
    (step,) = chain("«a» = «b»", fails())
    (run,) = json.loads(report([with_fix(step, "b", "b_{1}")]).render("sarif"))["runs"]
    assert "`b_{{1}}` for `b`" in run["results"][0]["message"]["text"]
    assert run["results"][0]["fixes"][0]["artifactChanges"][0]["replacements"][0]["insertedContent"]["text"] == "b_{1}"
    assert all(rule["fullDescription"]["text"] and rule["help"]["text"] for rule in run["tool"]["driver"]["rules"])


def test_sarif(mixed):
    (run,) = json.loads(mixed.render("sarif"))["runs"]
    assert [(result["ruleId"], result["level"]) for result in run["results"]] == [
        ("false-step", "error"),
        ("unchecked-step", "warning"),
        ("input", "error"),
    ]
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "a%20b%2C%C3%A9.md"},
        "region": {"startLine": 2, "startColumn": 1, "endLine": 2, "endColumn": 2},
    }
    (replacement,) = run["results"][0]["fixes"][0]["artifactChanges"][0]["replacements"]
    assert (replacement["deletedRegion"]["startColumn"], replacement["insertedContent"]) == (5, {"text": "-"})


@pytest.mark.parametrize("output_format", FORMATS)
def test_every_format_shows_the_readings_and_a_fault_of_the_run(mixed, output_format):
    assert "stationary" in mixed.render(output_format)
    assert "nothing here" in Report(problems=[path_problem(".", "nothing here")]).render(output_format)


@pytest.mark.parametrize(
    ("details", "code", "allowing"),
    [
        (["holds", "defines", "skipped", fails(expected=True), fails(baselined=True)], 0, 0),
        (["holds", "unchecked"], 3, 0),
        (["unchecked", fails()], 1, 1),
        ([fails(holds_if="γ = 1")], 1, 1),
    ],
)
def test_exit_codes(details, code, allowing):
    result = report(chain("«a»" + " = «b»" * len(details), *details))
    assert result.exit_code == code
    result.allow_unchecked = True
    assert result.exit_code == allowing
    result.files[0].problems.append(path_problem("notes.md", "only a warning", error=False))
    assert result.exit_code == allowing
    result.files[0].missed_failures.append(path_problem("notes.md", "nothing failed"))
    assert result.exit_code == 1
    result.files[0].problems.append(path_problem("notes.md", "unknown directive"))
    assert result.exit_code == 2
