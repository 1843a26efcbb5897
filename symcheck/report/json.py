"""Everything that a run found, for programs."""

import json
from dataclasses import asdict
from typing import Any

from symcheck.checking.results import FileReport, Step
from symcheck.documents.model import Problem
from symcheck.report.outcome import Outcome
from symcheck.report.wording import location

VERSION = 1


def render(outcome: Outcome) -> str:
    document = {
        "version": VERSION,
        "files": [_file(file) for file in outcome.files],
        "problems": [_problem(problem) for problem in outcome.problems],
        "summary": outcome.summary,
        "exit_code": int(outcome.exit_code),
    }
    return json.dumps(document, indent=1) + "\n"


def _file(file: FileReport) -> dict[str, Any]:
    errors = [f"{location(p.source, p.span.start)}: {p.message}" for p in file.problems if p.error]
    return {
        "path": file.path,
        "error": "\n".join(errors) or None,
        "included_from": file.included_from,
        "problems": [_problem(problem) for problem in file.problems],
        "missed_failures": [_problem(problem) for problem in file.missed_failures],
        "readings": [asdict(reading) | {"path": reading.path or file.path} for reading in file.readings],
        "steps": [_step(step) for step in file.steps],
    }


def _problem(problem: Problem) -> dict[str, Any]:
    line, column = problem.source.position(problem.span.start) if problem.source.text else (None, None)
    return {
        "path": problem.source.path,
        "cell": problem.source.cell,
        "line": line,
        "column": column,
        "severity": "error" if problem.error else "warning",
        "message": problem.message,
    }


def _step(step: Step) -> dict[str, Any]:
    return {
        "line": step.line,
        "column": step.column,
        "cell": step.cell,
        "chain": step.chain,
        "relation": step.relation,
        "left": step.left,
        "right": step.right,
        "verdict": step.verdict,
        "evidence": step.evidence,
        "size": step.size,
        "proved": step.proved,
        "facts": step.facts,
        "searched": step.searched,
        "given": [asdict(given) for given in step.given],
        "expected": step.expected,
        "baselined": step.baselined,
        "message": step.message,
        "culprit": step.culprit._asdict() if step.culprit else None,
        "counterexample": asdict(step.counterexample) if step.counterexample else None,
        "difference": step.difference,
        "blamed_line": step.blamed_line,
        "cause": step.cause,
        "fix": asdict(step.fix) if step.fix else None,
        "holds_if": step.holds_if,
        "directive": step.directive,
    }
