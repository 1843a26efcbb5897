"""Notes as pytest files, and their steps as tests."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

import pytest

from symcheck.checking.options import Options
from symcheck.checking.results import Step
from symcheck.documents import SUFFIXES
from symcheck.project.discovery import Plan, Target, discover
from symcheck.project.runner import check_targets, gather
from symcheck.report import Report
from symcheck.report.findings import Finding, numbered, problem_finding, problem_findings, step_finding
from symcheck.report.footnotes import footnotes
from symcheck.report.full import render_finding
from symcheck.report.outcome import needs_attention
from symcheck.report.terminal import printable
from symcheck.report.wording import UniqueNames, given, place, readings, standing_phrase, why_unjudged


class NotesPlugin:
    def __init__(self, config: pytest.Config) -> None:
        self._config = config
        self._assumed: list[str] = []
        self._collected: set[Path] = set()

    @cached_property
    def _targets(self) -> dict[Path, Target]:
        """The documents that `symcheck check` would take from pytest's arguments, by the first file asked for."""
        paths = [Path(argument.partition("::")[0]) for argument in self._config.args]
        plan = discover([path for path in paths if path.is_dir() or path.suffix.lower() in SUFFIXES])
        return {Path(os.path.abspath((target.chapters or [target.path])[0])): target for target in plan.targets}

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> "Notes | None":
        target = self._targets.get(file_path)
        if target:
            self._collected.add(file_path)
        return target and Notes.from_parent(parent, path=file_path, target=target, assumed=self._assumed)

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection_modifyitems(self, session: pytest.Session, items: list[pytest.Item]) -> None:
        """Add the notes in folders that pytest does not enter, such as `build`, but leave the tests there alone."""
        ignored = [os.path.abspath(path) for path in self._config.getoption("ignore") or ()]
        for path in [path for path in self._targets if path not in self._collected]:
            if not any(map(path.is_relative_to, ignored)) and (notes := self.pytest_collect_file(path, session)):
                items += session.genitems(notes)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if self._assumed:
            terminalreporter.section("what symcheck assumed or skipped")
            for line in dict.fromkeys(self._assumed):
                terminalreporter.line(printable(line))


class Notes(pytest.File):
    def __init__(self, *, target: Target, assumed: list[str], **arguments: Any) -> None:
        super().__init__(**arguments)
        self._target, self._assumed = target, assumed

    def collect(self) -> Iterator[pytest.Item]:
        # A step's meaning depends on the steps before it, so the file is checked whole, here.
        report = gather(Plan([self._target]), check_targets([self._target], Options()))
        unique = UniqueNames()
        for file in report.files:
            prefix = f"{Path(file.path).name}:" if os.path.abspath(file.path) != str(self.path) else ""
            for step, position in numbered(file):
                finding = step_finding(step, position) if needs_attention(step) else None
                name = f"{prefix}{place(step.source, step.span.start)}".replace(" ", "")
                yield Check.from_parent(self, name=unique(f"step[{name}]"), step=step, finding=finding)
            if file.readings:
                self._assumed.append(f"{file.path}: {readings(file)}")
            self._assumed += [f"{file.path}: {footnote}" for footnote in footnotes(file)]
        for finding in _problems(report):
            name = f"{finding.code}[{place(finding.source, finding.span.start)}]".replace(" ", "")
            yield Check.from_parent(self, name=unique(name), step=None, finding=finding)


def _problems(report: Report) -> list[Finding]:
    return [*(f for file in report.files for f in problem_findings(file)), *map(problem_finding, report.problems)]


class Check(pytest.Item):
    """One step, or one fault of a file."""

    def __init__(self, *, step: Step | None, finding: Finding | None, **arguments: Any) -> None:
        super().__init__(**arguments)
        self._step, self._finding = step, finding
        self.funcargs: dict[str, object] = {}  # Other plugins expect every test to have fixtures.
        self.add_marker("symcheck")
        if finding and finding.severity == "warning":
            if not step or self.config.getoption("symcheck_allow_unchecked"):
                reason = finding.headline + (f"; given: {given(finding.given)}" if finding.given else "")
                self.add_marker(pytest.mark.skip(reason=printable(reason)))
        elif step and step.verdict == "skipped":
            self.add_marker(pytest.mark.skip(reason=printable(step.message or why_unjudged(step))))

    def runtest(self) -> None:
        if self._finding:
            pytest.fail(render_finding(self._finding), pytrace=False)
        if self._step and self._step.verdict in ("fails", "unchecked"):
            pytest.xfail(f"the step {standing_phrase(self._step)}")

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, self._step.line - 1 if self._step else 0, f"{self.path.name} {self.name}"
