"""Findings as diagnostics, and their fixes and directives as edits."""

import os
import re
from collections.abc import Iterator

from lsprotocol import types as lsp

from symcheck.checking.cases import Case
from symcheck.documents.source import Span
from symcheck.report.findings import Finding, describe_fix
from symcheck.report.wording import directive_comments
from symcheck.server.buffers import Checked
from symcheck.server.positions import Positions

_SEVERITIES = {"error": lsp.DiagnosticSeverity.Error, "warning": lsp.DiagnosticSeverity.Warning}


def _span(finding: Finding) -> Span:
    """Underline the sign and the side after it, or what made a step unchecked."""
    primary = next((label.span for label in finding.labels if label.primary), finding.span)
    return Span(min(finding.span.start, primary.start), primary.end) if finding.severity == "error" else primary


def diagnostic(finding: Finding, positions: Positions) -> lsp.Diagnostic:
    is_own = os.path.realpath(finding.source.path) == os.path.realpath(positions.source.path)
    return lsp.Diagnostic(
        positions.range(_span(finding) if is_own else Span(0, 0)),
        finding.details if is_own else f"{finding.location}: {finding.details}",
        _SEVERITIES[finding.severity],
        finding.code,
        source="symcheck",
    )


def _directive_edit(case: Case, positions: Positions) -> lsp.TextEdit:
    source, step = positions.source, case.step
    is_continued = case.left_math.source is case.right_math.source and step.directive != "skip"
    math = case.left_math if is_continued else case.right_math
    first = math.tokens[0].start
    is_delimited = bool(source.text[math.outer.start : first].strip()) or math.tokens[0].text == "\\begin"
    start, line = source.line(source.position(math.outer.start if is_delimited else first)[0])
    ending = "\r\n" if "\r\n" in source.text else "\n"
    if is_delimited:
        margin = re.split(r"[^ \t>]", line, maxsplit=1)[0]
        comments = "".join(margin + comment + ending for comment in directive_comments(step))
    else:
        # A fence or a `math` directive may hold several formulas, so the comment goes inside.
        margin, start = re.sub(r"[^\t>]", " ", line[: first - start]), first
        comments = "".join(f"% symcheck: {x}{ending}{margin}" for x in (step.directive or "").splitlines())
    return lsp.TextEdit(positions.range(Span(start, start)), comments)


def _edits(case: Case, positions: Positions) -> Iterator[tuple[str, lsp.TextEdit, bool]]:
    step = case.step
    if step.fix:
        edit = lsp.TextEdit(positions.range(Span(step.fix.start, step.fix.end)), step.fix.replacement)
        yield f"Fix: {describe_fix(step)}", edit, True
    if step.directive and not step.directive.endswith("..."):  # That one is for the author to complete.
        yield f"Add the directive `{'; '.join(step.directive.splitlines())}`", _directive_edit(case, positions), False


def actions(checked: Checked, lines: range, uri: str, positions: Positions) -> list[lsp.CodeAction]:
    """Return the actions of the findings that touch some lines, counted from 0."""
    cases, found = {id(case.step): case for case in checked.cases}, {}
    for finding in (finding for finding in checked.findings if finding.steps):
        shown = diagnostic(finding, positions)
        own = (shown.range.start.line, shown.range.end.line, *(step.line - 1 for step in finding.steps))
        if min(own) < lines.stop and lines.start <= max(own):
            for title, edit, is_fix in (x for step in finding.steps for x in _edits(cases[id(step)], positions)):
                found[title, repr(edit)] = lsp.CodeAction(
                    title, lsp.CodeActionKind.QuickFix, [shown], is_fix, edit=lsp.WorkspaceEdit({uri: [edit]})
                )
    return list(found.values())
