"""One offline page with the derivations typeset, and the same as a fragment for Jupyter."""

import re
from functools import cache
from itertools import groupby
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from symcheck.checking.results import FileReport, Side, Step
from symcheck.report import wording
from symcheck.report.counterexample import side_values
from symcheck.report.diagram import RADIUS, diagrams
from symcheck.report.findings import Finding, file_findings, problem_finding
from symcheck.report.mathml import typeset
from symcheck.report.outcome import Outcome
from symcheck.report.terminal import printable

_MARKS = {
    "holds": "✓",
    "fails": "✗",
    "assumption": "!",
    "unchecked": "?",
    "defines": "≔",
    "assumes": "⊢",
    "expected": "✗",
    "baselined": "•",
    "skipped": "–",
}
_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠", ":=": "≔", "approx": "≈", "propto": "∝", "loose": "≈", "other": "?"}


class _Row(NamedTuple):
    step: Step
    shows_left: bool  # false when the left side is the row above
    finding: Finding | None


class _Section(NamedTuple):
    file: FileReport
    problems: list[Finding]
    chains: list[list[_Row]]


def render(outcome: Outcome) -> str:
    return _fill("page.html", outcome)


def fragment(outcome: Outcome) -> str:
    """Return HTML to embed in another page. Its styles touch nothing outside it."""
    return _fill("report.html", outcome)


def template(name: str) -> Template:
    return _environment().get_template(name)


def _fill(name: str, outcome: Outcome) -> str:
    sections = [_section(file) for file in outcome.files if file.steps or file.problems or file.missed_failures]
    problems = [problem_finding(problem) for problem in outcome.problems]
    return template(name).render(outcome=outcome, sections=sections, problems=problems)


def _section(file: FileReport) -> _Section:
    found = file_findings(file)
    by_step = {id(finding.steps[0]): finding for finding in found if finding.steps}
    chains = []
    for _, steps in groupby(file.steps, key=lambda step: step.chain):
        rows: list[_Row] = []
        for step in steps:
            shows_left = not rows or rows[-1].step.right_side != step.left_side
            rows.append(_Row(step, shows_left, by_step.get(id(step))))
        chains.append(rows)
    return _Section(file, [finding for finding in found if not finding.steps], chains)


def _typeset(latex: str, written: str = "") -> Markup:
    mathml = typeset(latex)
    return Markup(mathml) if mathml else Markup("<code>{}</code>").format(printable(written or latex))


def _formula(side: Side, step: Step) -> Markup:
    return _typeset(side.latex, step.source.excerpt(side.span))


def _prose(text: str) -> Markup:
    """Escape text, and set what it has in backticks as code. No line breaks beside `=`."""
    parts = re.split(r"`([^`]+)`", printable(text))
    return Markup().join(
        Markup("<code>{}</code>").format(part) if n % 2 else part.replace(" = ", "\xa0=\xa0")
        for n, part in enumerate(parts)
    )


def _finalize(value: object) -> object:
    return printable(value) if type(value) is str else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("symcheck.report"),
        autoescape=True,
        finalize=_finalize,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(
        formula=_formula, typeset=_typeset, prose=_prose, diagrams=diagrams, side_values=side_values
    )
    environment.globals.update(wording=wording, marks=_MARKS, signs=_SIGNS, radius=RADIUS)
    return environment
