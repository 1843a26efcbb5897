"""The files that the commands for courses read and write."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from symcheck.cli import console
from symcheck.documents.data_files import DataError
from symcheck.exercises.handout import Key, read_key
from symcheck.exercises.problem_set import ProblemSet
from symcheck.report.terminal import printable

FILE = click.Path(dir_okay=False, path_type=Path)
FOLDER = click.Path(file_okay=False, path_type=Path)
key_option = click.option("--key", "key_path", type=FILE, help="For spot the error: the key.json of the sheets.")


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (DataError, OSError) as error:
        raise console.CommandError(printable(f"{path}: {error}")) from None


def load_with_key(path: Path, key_path: Path | None) -> tuple[ProblemSet, Key]:
    with blaming(path):
        problems = ProblemSet.load(path)
    if bool(problems.varied) != (key_path is not None):
        raise click.UsageError("exercises of the kind `spot`, and only they, need --key")
    with blaming(key_path or path):
        return problems, read_key(key_path, problems) if key_path else {}


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Write all files aside, and only then move each into its place, in order. So none is ever left half written."""
    with blaming(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".") as aside:
            for number, (name, content) in enumerate(files.items()):
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                Path(aside, str(number)).write_bytes(content.encode() if isinstance(content, str) else content)
            for number, name in enumerate(files):
                os.replace(Path(aside, str(number)), folder / name)
