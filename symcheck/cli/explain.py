"""`symcheck explain`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

import click

from symcheck.checking.cases import Case
from symcheck.checking.options import Options
from symcheck.checking.walker import Walker
from symcheck.cli import console
from symcheck.cli.parameters import seed_option, size_option
from symcheck.explain import glossary
from symcheck.project.discovery import discover
from symcheck.report import wording
from symcheck.report.terminal import printable

WIDEST_TERM = 28


def _covers(case: Case, line: int) -> bool:
    step = case.step
    return (
        step.source.position(step.left_side.span.start)[0] <= line <= step.source.position(step.right_side.span.end)[0]
    )


def _lines(case: Case, walker: Walker) -> Iterator[str]:
    step = case.step
    cell = f"cell {step.cell}:" if step.cell else ""
    yield f"{step.source.path}:{cell}{step.line}:{step.column}: {step.verdict}: {step.message}"
    for label, text in (("left", step.left), ("right", step.right)):
        yield f"  {label:<6}{' '.join(text.split())}"
    if step.searched:
        yield f"  {wording.evidence(step)}"
    for title, rows in glossary.sections(
        case, walker.readings.choices, walker.report.readings, walker.argument.table
    ).items():
        yield from ("", title)
        width = min(max(len(term) for term, _ in rows), WIDEST_TERM)
        yield from (f"  {term:<{width}}  {words}" if width else f"  {words}" for term, words in rows)
    yield ""


@click.command("explain")
@click.argument("place", metavar="FILE:LINE")
@size_option
@seed_option
def command(place: str, size: tuple[int, int], seed: int) -> None:
    """Show how the steps on a line were read: symbols, scopes, free variables, conventions and the symbol table.

    In a notebook, LINE counts within a cell; write FILE:CELL:LINE to choose the cell.
    """
    match = re.fullmatch(r"(.+?)(?::([0-9]{1,9}))?:([0-9]{1,9})", place)
    if not match:
        raise click.UsageError("name a place as FILE:LINE, such as notes.md:12")
    path, numbers = Path(match[1]), [int(text) for text in match.groups()[1:] if text]
    if os.path.isdir(path):
        raise console.CommandError(f"{path}: this is a folder; name a file")
    is_notebook = path.suffix.lower() == ".ipynb"
    # A place that was copied from a report has a column after its line.
    cell, line = (numbers[0], numbers[1]) if is_notebook and len(numbers) == 2 else (None, numbers[0])
    walker = Walker(discover([path]).targets[0].document, Options(size, seed, explain=False))
    report = walker.walk()
    in_file = (case for case in walker.cases if os.path.realpath(case.step.source.path) == os.path.realpath(path))
    own = [case for case in in_file if cell in (None, case.step.cell)]
    cases = [case for case in own if case.step.line == line] or [case for case in own if _covers(case, line)][:1]
    if not cases:
        nearest = min((case.step.line for case in own), key=lambda other: abs(other - line), default=None)
        reasons = [problem.message for problem in report.problems if problem.error and not own]
        hint = f"; the nearest is on line {nearest}" if nearest else ""
        raise console.CommandError(f"{path}: {reasons[0] if reasons else f'there is no step on line {line}{hint}'}")
    console.write_text("\n".join(printable(text) for case in cases for text in _lines(case, walker)))
