"""The default format: each finding with its source lines, then what the verdicts rest on, and a summary."""

import re
from collections.abc import Iterable, Iterator

from symcheck.checking.results import FileReport
from symcheck.report import triage, wording
from symcheck.report.findings import Finding, Note, findings
from symcheck.report.footnotes import footnotes
from symcheck.report.outcome import ExitCode, Outcome
from symcheck.report.snippet import margin_width, snippet
from symcheck.report.terminal import PLAIN, Style, printable, width

# A note never wraps beside `=`, or inside brackets or quoted code.
_WORD = re.compile(r"(?:`[^`]*`|\([^()]*\)| = |\S)+")

LONGEST_REST = 120  # lines beside the failures, past which they would scroll those out of sight


def render(outcome: Outcome, style: Style = PLAIN) -> str:
    found = findings(outcome)
    paragraphs = [render_finding(finding, style) for finding in found]
    failures = [text for text, finding in zip(paragraphs, found, strict=True) if finding.severity == "error"]
    paragraphs += [paragraph for file in outcome.files for paragraph in _lists(file, style)]
    if style.triage and _lines(paragraphs) - _lines(failures) > LONGEST_REST:
        paragraphs = [*failures, *_overview(outcome, [x for x in found if x.severity == "warning"], style)]
    paragraphs.append("\n".join(_summary(outcome, style)))
    return "\n\n".join(paragraphs) + "\n"


def _lines(paragraphs: list[str]) -> int:
    return sum(paragraph.count("\n") + 2 for paragraph in paragraphs)


def _listed(title: str, entries: Iterable[str], style: Style) -> str:
    return "\n".join([style.paint(printable(title), "strong"), *(printable(f"  {entry}") for entry in entries)])


def _overview(outcome: Outcome, warnings: list[Finding], style: Style) -> Iterator[str]:
    if faults := [f"{finding.location}: {finding.headline}" for finding in warnings if not finding.steps]:
        yield _listed("Warnings:", dict.fromkeys(faults), style)
    if unchecked := [step for finding in warnings for step in finding.steps]:
        yield _listed(
            f"{wording.plural(len(unchecked), 'unchecked step')}, by cause:", triage.by_cause(unchecked), style
        )
        if change := triage.best_change(unchecked):
            yield _listed("The one change that would reach the most:", [change], style)
    yield _listed("Files:", (triage.file_line(file) for file in outcome.files if file.steps), style)
    yield "`--all` lists each unchecked step, and the readings, hypotheses and skipped steps of each file."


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
            yield _listed(f"{title} in {file.path}:", entries, style)


def _summary(outcome: Outcome, style: Style) -> Iterator[str]:
    tones = {ExitCode.PASSED: "passed", ExitCode.UNCHECKED: "warning"}
    yield style.paint(wording.summary(outcome), tones.get(outcome.exit_code, "error"))
    for sentence in wording.evidence_summary(outcome):
        yield f"  {sentence}"
