"""Check one document from end to end."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from symcheck.checking.options import Options
from symcheck.checking.results import FileReport
from symcheck.checking.walker import Walker
from symcheck.documents import Document
from symcheck.explain import explain


def check_document(
    document: Document, options: Options, progress: Callable[[], None] | None = None, asked: Sequence[Path] = ()
) -> list[FileReport]:
    """Return the document's own report, and one for each file with steps that it includes.

    Each file that is `asked` for gets a report. Unless the document itself is among them, no other file does.
    """
    return finish(Walker(document, options, progress), asked)


def finish(walker: Walker, asked: Sequence[Path], on_verdicts: Callable[[], None] | None = None) -> list[FileReport]:
    """Judge the steps, and then explain those of the files that were asked for."""
    whole, real = walker.walk(), cache(os.path.realpath)
    if on_verdicts:
        on_verdicts()
    if walker.options.explain:
        wanted = {real(path) for path in asked} or {real(whole.path)}
        explain(walker.cases, walker.readings, lambda x: bool(wanted & {real(x), real(whole.path)}), walker.progress)
    return reports(whole, asked)


def reports(whole: FileReport, asked: Sequence[Path]) -> list[FileReport]:
    real = cache(os.path.realpath)
    files = {real(path): FileReport(str(path), included_from=whole.path) for path in asked}
    is_whole = not asked or real(whole.path) in files
    if is_whole:
        files = {real(whole.path): replace(whole, steps=[])} | {x: y for x, y in files.items() if x != real(whole.path)}
    else:
        _hand_down(whole, files, real)
    for step in whole.steps:
        path = step.source.path
        if is_whole or real(path) in files:
            files.setdefault(real(path), FileReport(path, included_from=whole.path)).steps.append(step)
    return list(files.values())


def _hand_down(whole: FileReport, chapters: dict[str, FileReport], real: Callable[[str], str]) -> None:
    """Give chapters their own problems. The readings, and an error anywhere in the document, concern them all."""
    first = next(iter(chapters.values()))
    first.readings = whole.readings
    for problem in whole.problems:
        if chapter := chapters.get(real(problem.source.path), first if problem.error else None):
            chapter.problems.append(problem)
    for missed in whole.missed_failures:
        if chapter := chapters.get(real(missed.source.path)):
            chapter.missed_failures.append(missed)
