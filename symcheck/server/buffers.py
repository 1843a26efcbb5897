"""Check open files as the command would, with the editor's text in place of what is saved."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from symcheck.checking.cases import Case
from symcheck.checking.options import Options
from symcheck.checking.results import FileReport
from symcheck.checking.walker import Walker
from symcheck.documents import files
from symcheck.documents.source import Source
from symcheck.project.discovery import Plan, bug, discover
from symcheck.project.engine import finish, reports
from symcheck.project.runner import gather
from symcheck.report.findings import Finding, findings
from symcheck.resolve.conventions import Choices


class Checked(NamedTuple):
    """What is known of one text of one file."""

    source: Source
    findings: list[Finding]  # its own, and the errors elsewhere that keep it from being checked
    cases: list[Case]
    choices: Choices
    rests_on: frozenset[str]  # the real paths of all that was read with it

    @property
    def failures(self) -> dict[tuple[str, str], Finding]:
        return {(x.steps[0].left, x.steps[0].right): x for x in self.findings if x.steps and x.severity == "error"}


def check(
    paths: Sequence[Path],
    buffers: Mapping[Path, str],
    options: Options,
    tick: Callable[[], None],
    on_verdicts: Callable[[dict[Path, Checked]], object],
) -> dict[Path, Checked]:
    """Check the first path, and those of the others that are in the same document.

    `on_verdicts` hears of the findings before they are explained, if a step fails.
    """
    real = cache(os.path.realpath)
    with files.unsaved(buffers):
        (target,) = discover(paths[:1]).targets
    sources, walker = target.sources, Walker(target.document, options, tick)
    asked = tuple(path for path in paths if real(path) in sources)
    rests_on = frozenset(sources | {real(path) for path in target.document.consulted})

    def by_file(results: list[FileReport]) -> dict[Path, Checked]:
        found = findings(gather(Plan([target]), [results]))
        return {
            path: Checked(
                Source(str(path), buffers[path]),
                [x for x in found if real(x.source.path) == real(path) or (x.code, x.severity) == ("input", "error")],
                [case for case in walker.cases if real(case.step.source.path) == real(path)],
                walker.readings.choices,
                rests_on,
            )
            for path in asked
        }

    def tell_verdicts() -> None:
        if any(step.verdict == "fails" for step in walker.report.steps):
            on_verdicts(by_file(reports(walker.report, asked)))

    try:
        return by_file(finish(walker, asked, tell_verdicts))
    except Exception as error:
        return by_file([FileReport(str(asked[0]), problems=[bug(asked[0], error)])])
