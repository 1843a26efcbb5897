import json
import shutil
import subprocess
from pathlib import Path

import pytest
from made_up import chain, fails, report, with_fix

from symcheck.report.patch import make_patch


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(params=["git apply", "patch -p1 --binary"])
def apply(request):
    command = request.param.split()
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is not installed")
    return lambda patch: subprocess.run(command, input=patch.text.encode(), check=True)


@pytest.mark.parametrize(
    ("name", "marked", "encoding"),
    [
        ("notes.md", "text\n«a» = «b + c»\nmore\n", "utf-8"),
        ("two wörds.md", "«a» = «b + c»\r\nmore\r\n", "utf-8-sig"),
        ("notes.md", "γ\x0c\u2028\n«a» = «b + c»", "utf-8"),
    ],
)
def test_the_patch_applies_and_changes_only_the_fix(apply, name, marked, encoding):
    (step,) = chain(marked, fails(), path=name)
    saved = step.source.text.encode(encoding)
    Path(name).write_bytes(saved)
    patch = make_patch(report([with_fix(step, "+", "-")]))
    assert Path(name).read_bytes() == saved
    apply(patch)
    assert Path(name).read_bytes() == saved.replace(b"+", b"-")


def test_equal_fixes_count_once_and_overlapping_ones_are_named():
    steps = chain("«a» = «b» = «c» = «d + e» = «f»", fails(), fails(), fails(), fails(expected=True))
    Path("notes.md").write_text(steps[0].source.text)
    for step, (old, new) in zip(steps, [("+", "-"), ("d +", "d -"), ("+ e", "e"), ("f", "g")], strict=True):
        with_fix(step, old, new)
    patch = make_patch(report(steps))
    assert "+a = b = c = d - e = f\n" in patch.text
    assert (patch.fixes, patch.left_out) == (1, ["notes.md:1:11: it overlaps an earlier fix"])


def test_a_file_that_changed_is_not_patched():
    Path("notes.md").write_text("other")
    patch = make_patch(report([with_fix(*chain("«a» = «b»", fails()), "b", "c")]))
    assert patch == ("", 0, ["notes.md:1:3: the file has changed since it was checked"])


@pytest.mark.parametrize("as_lines", [True, False])
@pytest.mark.parametrize("ensure_ascii", [True, False])
def test_a_notebook_is_patched_in_its_json(apply, as_lines, ensure_ascii):
    (step,) = chain('𝔼 "é"\n«\\pi» = «b +\nc»\n', fails(), path="n.ipynb", cell=2)
    source = step.source.text.splitlines(keepends=True) if as_lines else step.source.text
    cells = [{"metadata": {"source": "x"}, "source": source}] * 2
    Path("n.ipynb").write_text(json.dumps({"cells": cells}, indent=1, ensure_ascii=ensure_ascii), "utf-8")
    apply(make_patch(report([with_fix(step, "+\nc", "- \\gamma")])))
    texts = ["".join(cell["source"]) for cell in json.loads(Path("n.ipynb").read_bytes())["cells"]]
    assert texts == [step.source.text, '𝔼 "é"\n\\pi = b - \\gamma\n']
