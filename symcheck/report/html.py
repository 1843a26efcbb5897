"""One offline page with the derivations typeset, and the same as a fragment for Jupyter."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup, escape

from symcheck.checking.results import FileReport, Side, Step
from symcheck.documents import Token, tokenize
from symcheck.documents.source import Span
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
_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠", ":=": "≔", "approx": "≈", "propto": "∝", "->": "→", "<-": "←", "in": "∈"}


class _Row(NamedTuple):
    step: Step
    shows_left: bool  # false when the left side is the row above
    finding: Finding | None


class _Section(NamedTuple):
    file: FileReport
    problems: list[Finding]
    chains: list[list[_Row]]

    @property
    def findings(self) -> list[Finding]:
        return [*self.problems, *(row.finding for rows in self.chains for row in rows if row.finding)]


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
    shown = [*problems, *(finding for section in sections for finding in section.findings)]
    failures = [finding for finding in shown if finding.severity == "error"]
    numbers = {id(finding): number for number, finding in enumerate(failures, 1)}
    return template(name).render(
        outcome=outcome, sections=sections, problems=problems, failures=failures, number_of=lambda x: numbers.get(id(x))
    )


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


def _typeset(tokens: Sequence[Token], written: str, marked: Span | None = None) -> Markup:
    mathml = typeset(tokens, marked)
    return Markup(mathml) if mathml else Markup("<code>{}</code>").format(printable(written))


def _wrong_term(side: Side, steps: Iterable[Step]) -> Span | None:
    """Return the part of a side that a fix changes, or that could not be read."""
    spans = (Span(x.fix.start, x.fix.end) if x.fix else x.culprit for x in steps if x.verdict in ("fails", "unchecked"))
    return next((x for x in spans if x and side.span.start <= x.start and x.end <= side.span.end), None)


def _formula(side: Side, step: Step, rows: list[_Row]) -> Markup:
    users = (row.step for row in rows if side in (row.step.left_side, row.step.right_side))
    return _typeset(side.tokens, step.source.excerpt(side.span), _wrong_term(side, users))


def _sign(step: Step) -> Markup:
    """A macro may hold more than the sign, and an arrow with a label is no formula on its own."""
    is_alone = step.span.end <= step.right_side.span.start or not step.right_side.tokens
    mathml = typeset(step.sign) if is_alone else None
    return Markup(mathml) if mathml else escape(_SIGNS.get(step.relation, step.relation))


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
        formula=_formula,
        sign=_sign,
        typeset=lambda latex: _typeset(tokenize(latex), latex),
        prose=_prose,
        diagrams=diagrams,
        side_values=side_values,
    )
    environment.globals.update(wording=wording, marks=_MARKS, signs=_SIGNS, radius=RADIUS)
    return environment
