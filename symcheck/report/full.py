"""The default format: each finding with its source lines, then what the verdicts rest on, and a summary."""

import re
from collections.abc import Iterator

from symcheck.checking.results import FileReport
from symcheck.report import wording
from symcheck.report.findings import Finding, Note, findings
from symcheck.report.footnotes import footnotes
from symcheck.report.outcome import ExitCode, Outcome
from symcheck.report.snippet import margin_width, snippet
from symcheck.report.terminal import PLAIN, Style, printable, width

# A note never wraps beside `=`, or inside brackets or quoted code.
_WORD = re.compile(r"(?:`[^`]*`|\([^()]*\)| = |\S)+")


def render(outcome: Outcome, style: Style = PLAIN) -> str:
    paragraphs = [render_finding(finding, style) for finding in findings(outcome)]
    paragraphs += [paragraph for file in outcome.files for paragraph in _lists(file, style)]
    paragraphs.append("\n".join(_summary(outcome, style)))
    return "\n\n".join(paragraphs) + "\n"


def render_finding(finding: Finding, style: Style = PLAIN) -> str:
    margin = " " * margin_width(finding.source, finding.labels)
    lines = [
        style.paint(finding.heading, finding.tone) + style.paint(f": {printable(finding.headline)}", "strong"),
        f"{margin}{style.paint('-->', 'margin')} {printable(finding.location)}",
    ]
    if finding.source.text:
        lines += snippet(finding.source, finding.labels, style, finding.tone)
    for note in finding.notes:
        lines += _note(note, margin, style)
    return "\n".join(lines)


def _note(note: Note, margin: str, style: Style) -> Iterator[str]:
    indent = f"{margin}     "
    line = f"{margin} {style.paint('=', 'margin')} {style.paint(f'{note.kind}:', 'strong')}"
    used = len(f"{margin} = {note.kind}:")
    for word in _WORD.findall(printable(note.text)):
        if used + 1 + width(word) > style.width:
            yield line
            line, used = indent[:-1], len(indent) - 1
        line, used = f"{line} {word}", used + 1 + width(word)
    yield line
    for text in note.to_paste:
        yield indent + style.paint(printable(text), "help")


def _lists(file: FileReport, style: Style) -> Iterator[str]:
    for title, entries in (("Readings assumed", wording.reading_list(file)), *footnotes(file)):
        if entries:
            heading = style.paint(f"{title} in {printable(file.path)}:", "strong")
            yield "\n".join([heading, *(printable(f"  {entry}") for entry in entries)])


def _summary(outcome: Outcome, style: Style) -> Iterator[str]:
    tones = {ExitCode.PASSED: "passed", ExitCode.UNCHECKED: "warning"}
    yield style.paint(wording.summary(outcome), tones.get(outcome.exit_code, "error"))
    for sentence in wording.evidence_summary(outcome):
        yield f"  {sentence}"
