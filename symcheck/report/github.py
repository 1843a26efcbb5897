"""Workflow commands that GitHub Actions shows as annotations."""

from symcheck.report.findings import CODES, Finding, findings
from symcheck.report.footnotes import footnotes
from symcheck.report.outcome import Outcome
from symcheck.report.paths import portable_path
from symcheck.report.terminal import printable
from symcheck.report.wording import place, readings, summary

MOST_SHOWN = 10  # annotations of one kind, in one step of a workflow


def render(outcome: Outcome) -> str:
    found = sorted(findings(outcome), key=lambda finding: list(CODES).index(finding.code))
    kinds = {kind: [_annotation(x) for x in found if x.severity == kind] for kind in ("error", "warning")}
    # The log takes any line for a command if it holds the marks of one, so the author's text is sent as a command too.
    kinds["notice"] = [
        _command("notice", {"title": f"symcheck: {title}", "file": portable_path(file.path)}, text)
        for file in outcome.files
        for title, text in (
            ("assumed readings", readings(file)),
            *((note.title.lower(), "\n".join(note.entries)) for note in footnotes(file)),
        )
        if text
    ]
    for kind, lines in kinds.items():
        if len(lines) > MOST_SHOWN:
            more = f"There are {len(lines) - MOST_SHOWN + 1} more {kind}s than GitHub shows; the log has them all."
            lines.insert(MOST_SHOWN - 1, _command(kind, {"title": "symcheck"}, more))
    return "\n".join([*(line for lines in kinds.values() for line in lines), summary(outcome)]) + "\n"


def _annotation(finding: Finding) -> str:
    source, message = finding.source, finding.details
    properties = {"title": f"symcheck: {finding.code}", "file": portable_path(source.path)}
    if source.cell is not None:
        # GitHub counts lines in the notebook's JSON, not in a cell.
        message = f"{place(source, finding.span.start)}: {message}"
    elif source.text:
        line, column = source.position(finding.span.start)
        properties |= {"line": str(line), "col": str(column)}
    return _command(finding.severity, properties, message)


def _command(name: str, properties: dict[str, str], message: str) -> str:
    listed = (f"{key}={_escape(value).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items())
    return f"::{name} {','.join(listed)}::{_escape(message)}"


def _escape(text: str) -> str:
    return "%0A".join(printable(line).replace("%", "%25") for line in text.split("\n"))
