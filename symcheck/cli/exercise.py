"""`symcheck exercise`."""

from pathlib import Path

import click

from symcheck.cli import console
from symcheck.cli.files import FILE, FOLDER, blaming, write_files
from symcheck.exercises.handout import deal, handout, read_roster
from symcheck.exercises.problem_set import ProblemSet
from symcheck.report.wording import plural


@click.command("exercise")
@click.argument("path", metavar="EXERCISE", type=FILE)
@click.option("--out", type=FOLDER, help="A new folder for the sheets and the key. Without it, print one sheet.")
@click.option("--variants", type=click.IntRange(min=1), metavar="N", help="Different slips to make.  [default: 1]")
@click.option("--roster", type=FILE, help="Students' names, one a line. Each gets a sheet of that name.")
@click.option("--seed", default=0, show_default=True, metavar="N", help="Seed of the variants.")
def command(path: Path, out: Path | None, variants: int | None, roster: Path | None, seed: int) -> None:
    """Check an exercise or a problem set, and write the students' sheets and the answer key."""
    if out is None and (variants or roster):
        raise click.UsageError("--variants and --roster need --out")
    # The key of sheets that were handed out must not be lost.
    if out and out.exists() and any(out.iterdir()):
        raise click.UsageError(f"{out} is not empty; choose a new folder")
    with blaming(roster or path):
        names = read_roster(roster) if roster else None
    with blaming(path):
        problems = ProblemSet.load(path)
        key = deal(problems, variants or 1, seed, names) if problems.varied or variants or roster else {}
    if out is None:
        console.write_text(problems.sheet(next(iter(key.values()), None)))
        return
    write_files(out, handout(problems, key))
    console.tell(f"Wrote {plural(len(key) or 1, 'sheet')} and the key to {out}.")
