"""JUnit XML: one suite a file, one test case a step. It keeps to the schema that Jenkins checks."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from symcheck.checking.results import FileReport, Step
from symcheck.report.findings import Finding, numbered, problem_finding, problem_findings, step_finding
from symcheck.report.full import render_finding
from symcheck.report.outcome import Outcome, needs_attention
from symcheck.report.terminal import printable
from symcheck.report.wording import UniqueNames, given, place, readings, standing_phrase, why_unjudged


def render(outcome: Outcome) -> str:
    root = Element("testsuites", name="symcheck")
    root.extend(_suite(file, outcome.allow_unchecked) for file in outcome.files)
    if outcome.problems:
        suite = SubElement(root, "testsuite", name="symcheck")
        suite.extend(_problem_case(problem_finding(problem)) for problem in outcome.problems)
    for element in (root, *root):
        for attribute, tag in (("tests", "testcase"), ("failures", "failure"), ("errors", "error"), ("skipped",) * 2):
            element.set(attribute, str(len(element.findall(f".//{tag}"))))
    del root.attrib["skipped"]
    # GitLab keeps one test case of a name, so a pass could hide a failure.
    unique = UniqueNames()
    for case in root.iter("testcase"):
        case.set("name", unique(case.attrib["name"], case.attrib["classname"]))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _suite(file: FileReport, allow_unchecked: bool) -> Element:
    suite = Element("testsuite", name=printable(file.path), file=printable(file.path))
    for step, position in numbered(file):
        case = _step_case(step)
        suite.append(case)
        if needs_attention(step):
            allowed = step.verdict == "unchecked" and allow_unchecked
            _attach(case, "skipped" if allowed else "failure", step_finding(step, position))
        elif step.verdict == "skipped" or step.baselined:
            SubElement(case, "skipped", message=printable(step.message or f"the step {standing_phrase(step)}"))
        if remarks := _remarks(step):
            SubElement(case, "system-out").text = "\n".join(map(printable, remarks))
    suite.extend(map(_problem_case, problem_findings(file)))
    if file.readings:
        SubElement(suite, "system-out").text = printable(f"assumed {readings(file)}")
    return suite


def _remarks(step: Step) -> list[str]:
    """Say what a passing test case rests on. A finding says that itself."""
    remarks = [why_unjudged(step)] if step.verdict == "assumes" else []
    return remarks + ([f"given: {given(step.given)}"] if step.given and not needs_attention(step) else [])


def _step_case(step: Step) -> Element:
    path = printable(step.source.path)
    name = f"step at {place(step.source, step.span.start)}"
    return Element("testcase", classname=path, name=name)


def _problem_case(finding: Finding) -> Element:
    name = f"{finding.code} at {place(finding.source, finding.span.start)}"
    case = Element("testcase", classname=printable(finding.source.path), name=name)
    if finding.severity == "warning":
        SubElement(case, "system-out").text = render_finding(finding)
    else:
        _attach(case, "error" if finding.code == "input" else "failure", finding)
    return case


def _attach(case: Element, tag: str, finding: Finding) -> None:
    element = SubElement(case, tag, message=printable(finding.brief))
    if tag != "skipped":
        element.set("type", finding.code)
    element.text = render_finding(finding)
