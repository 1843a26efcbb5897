"""SARIF 2.1.0, for code scanning services and editors."""

import json
import os
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from symcheck.checking.results import Step
from symcheck.documents.source import Source, Span
from symcheck.report.findings import CODES, Finding, describe_fix, findings
from symcheck.report.footnotes import footnotes
from symcheck.report.outcome import Outcome
from symcheck.report.paths import portable_path
from symcheck.report.wording import place, readings


def render(outcome: Outcome) -> str:
    parts = ("shortDescription", "fullDescription", "help")
    rules = [{"id": code, **dict(zip(parts, map(_message, rule), strict=True))} for code, rule in CODES.items()]
    notifications = [
        {"level": "note", "message": _message(f"Assumed in {file.path}: {readings(file)}")}
        for file in outcome.files
        if file.readings
    ]
    notifications += [
        {"level": "note", "message": _message(f"{title} in {file.path}: {'; '.join(entries)}")}
        for file in outcome.files
        for title, entries in footnotes(file)
    ]
    run = {
        "tool": {"driver": {"name": "symcheck", "version": version("symcheck"), "rules": rules}},
        "invocations": [{"executionSuccessful": not outcome.errors, "toolExecutionNotifications": notifications}],
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding) for finding in findings(outcome)],
    }
    schema = "https://json.schemastore.org/sarif-2.1.0.json"
    return json.dumps({"$schema": schema, "version": "2.1.0", "runs": [run]}, indent=1) + "\n"


def _message(text: str) -> dict[str, str]:
    # `[text](target)` would become a link, and is also how a bracket times a bracket is written.
    # A single brace would start a placeholder (section 3.11.5).
    return {"text": text.replace("](", "] (").replace("{", "{{").replace("}", "}}")}


def _result(finding: Finding) -> dict[str, Any]:
    source = finding.source
    # A notebook's lines count within a cell, which a region can't express.
    in_file = bool(source.text) and source.cell is None
    prefix = "" if source.cell is None else f"{place(source, finding.span.start)}: "
    region = _region(source, finding.span) if in_file else {"startLine": 1}
    result = {
        "ruleId": finding.code,
        "level": finding.severity,
        "message": _message(prefix + finding.details),
        "locations": [{"physicalLocation": {"artifactLocation": _artifact(source), "region": region}}],
    }
    if in_file and (mended := {step.fix: step for step in finding.steps if step.fix}):
        result["fixes"] = [_fix(step) for step in mended.values()]
    return result


def _fix(step: Step) -> dict[str, Any]:
    assert step.fix
    replacement = {
        "deletedRegion": _region(step.source, Span(step.fix.start, step.fix.end)),
        "insertedContent": {"text": step.fix.replacement},
    }
    return {
        "description": _message(describe_fix(step)),
        "artifactChanges": [{"artifactLocation": _artifact(step.source), "replacements": [replacement]}],
    }


def _artifact(source: Source) -> dict[str, str]:
    path = portable_path(source.path)
    return {"uri": Path(path).as_uri() if Path(path).is_absolute() else quote(os.fsencode(path))}


def _region(source: Source, span: Span) -> dict[str, int]:
    (line, column), (end_line, end_column) = source.position(span.start), source.position(span.end)
    return {"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column}
