"""`symcheck gradescope`."""

from pathlib import Path

import click

from symcheck.cli import console
from symcheck.cli.files import FILE, key_option, load_with_key, write_files
from symcheck.documents.data_files import read_text
from symcheck.exercises.feedback import VISIBILITIES
from symcheck.exercises.gradescope import bundle


@click.command("gradescope")
@click.argument("path", metavar="EXERCISE", type=FILE)
@click.option("--out", type=FILE, required=True, help="The zip file to upload as the autograder.")
@key_option
@click.option(
    "--visibility",
    type=click.Choice(VISIBILITIES),
    default="after_published",
    show_default=True,
    help="When students see their results.",
)
def command(path: Path, out: Path, key_path: Path | None, visibility: str) -> None:
    """Write an autograder for Gradescope, for an exercise or a problem set."""
    if out.suffix.lower() != ".zip":
        raise click.UsageError("--out must name a .zip file")
    problems, _ = load_with_key(path, key_path)
    write_files(out.parent, {out.name: bundle(problems, read_text(key_path) if key_path else None, visibility)})
    console.tell(f"Wrote {out}. It holds the solutions, so keep it from students.")
