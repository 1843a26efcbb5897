"""`symcheck selfcheck`."""

import sys
from pathlib import Path

import click

from symcheck.cli import console
from symcheck.cli.files import FILE, blaming
from symcheck.exercises import selfcheck, submissions
from symcheck.exercises.students import files_in
from symcheck.report.outcome import ExitCode
from symcheck.report.terminal import printable


@click.command("selfcheck")
@click.argument("path", metavar=selfcheck.FILE_NAME, type=FILE)
@click.argument("work", type=click.Path(exists=True, path_type=Path))
def command(path: Path, work: Path) -> None:
    """Before you hand in: say whether your work is readable, valid and connected. Exit with 1 if it is not."""
    try:
        answer = submissions.from_files(files_in(work) if work.is_dir() else [work.resolve()])
    except submissions.Ungradable as reason:
        raise console.CommandError(printable(f"{work}: {reason}")) from None
    with blaming(path):
        found = selfcheck.check(path, answer)
    lines = []
    for heading, findings in found.items():
        lines.append(f"{heading}: " + ", ".join("not " * (not x.answer) + x.question for x in findings))
        lines += [f"  {finding.reason}" for finding in findings if finding.reason]
    lines.append(
        "This is no grade: it does not say whether your steps are small enough, or keep to a problem's limits."
    )
    console.write_text("".join(f"{printable(line)}\n" for line in lines))
    sys.exit(
        int(ExitCode.PASSED if all(x.answer for findings in found.values() for x in findings) else ExitCode.FAILED)
    )
