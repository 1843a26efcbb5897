"""An autograder for Gradescope: the bundle, and what it runs as `python -m symcheck.exercises.gradescope ROOT`."""

import io
import json
import sys
import zipfile
from importlib import metadata, resources
from pathlib import Path

from symcheck.documents import data_files
from symcheck.exercises import feedback
from symcheck.exercises.batch import grade_all
from symcheck.exercises.handout import read_key
from symcheck.exercises.problem_set import ProblemSet
from symcheck.exercises.students import Student, files_in

PROBLEMS, KEY = "problems.toml", "key.json"
# The default image has Python 3.10, so uv finds or fetches a newer one.
SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
python3 -m pip install --quiet --target tools uv
tools/bin/uv venv --quiet --python '>=3.11' environment
tools/bin/uv pip install --quiet --python environment --requirements requirements.txt
"""
RUN = """\
#!/usr/bin/env bash
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)
cd "$root/source"
environment/bin/python -m symcheck.exercises.gradescope "$root" {visibility}
"""


def _problems(problems: ProblemSet) -> str:
    if problems.is_single:
        return data_files.text_of(problems.problems[0].exercise.portable())
    return data_files.text_of(
        {"title": problems.title}, ({"label": x.label} | x.exercise.portable() for x in problems.problems)
    )


def bundle(problems: ProblemSet, key: str | None, visibility: str) -> bytes:
    """Pack this very symcheck with the problems, so that Gradescope grades as the instructor's own copy does."""
    package = Path(str(resources.files("symcheck")))
    code = (path for path in files_in(package) if "__pycache__" not in path.parts)
    files = {f"symcheck/{path.relative_to(package).as_posix()}": path.read_text(encoding="utf-8") for path in code}
    files |= {"setup.sh": SETUP, "run_autograder": RUN.format(visibility=visibility), PROBLEMS: _problems(problems)}
    files |= {"requirements.txt": "".join(f"{x}\n" for x in metadata.requires("symcheck") or ())} | (
        {KEY: key} if key else {}
    )
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, text in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (0o100755 if text.startswith("#!") else 0o100644) << 16
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def run(root: Path, visibility: str) -> None:
    source, listed = root / "source", root / "submission_metadata.json"
    problems = ProblemSet.load(source / PROBLEMS)
    key = read_key(source / KEY, problems) if problems.varied else {}
    users = json.loads(listed.read_text(encoding="utf-8")).get("users") if listed.exists() else None
    fields = (str((users or [{}])[0].get(field) or "") for field in ("name", "sid", "email"))
    (grades,) = grade_all(problems, {"": Student(files_in(root / "submission"), *fields)}, key, 1).values()
    (root / "results").mkdir(exist_ok=True)
    (root / "results" / "results.json").write_text(feedback.results(problems, grades, visibility), encoding="utf-8")


if __name__ == "__main__":
    run(Path(sys.argv[1]), sys.argv[2])
