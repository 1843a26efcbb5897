import os
from pathlib import Path

import pytest

from symcheck.project.discovery import discover

MATH = "$$1 = 1$$\n"


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(*names, text=MATH):
    for name in names:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def found(*paths, **options):
    return [target.path.as_posix() for target in discover([Path(path) for path in paths], **options).targets]


def test_a_search_is_sorted_and_leaves_out_what_is_not_notes():
    write("b.md", "a/Z.TEX", "a/b.rst", "code.py", ".git/x.md", ".#b.md", "node_modules/x.md")
    write("env/pyvenv.cfg", "env/x.md")
    assert found(".") == ["a/Z.TEX", "a/b.rst", "b.md"]
    assert found("b.md", ".git", "b.md") == ["b.md", ".git/x.md"]


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links")
def test_links_are_followed_once():
    write("notes/real/a.md", "elsewhere/b.md", "outside.md")
    for link, target in {"alias": "real", "real/up": "../..", "loop": "loop", "more": "../elsewhere"}.items():
        Path("notes", link).symlink_to(target)
    assert found("notes") == ["notes/more/b.md", "notes/real/a.md"]


def test_exclude_yields_to_a_named_path_unless_forced():
    write("a.md", "drafts/b.md", "old-c.md", "macros.tex")
    write("symcheck.toml", text='exclude = ["drafts", "old-*"]\nmacros = ["macros.tex"]')
    assert found(".") == ["a.md"]
    assert found("drafts", "old-c.md", "macros.tex") == ["drafts/b.md", "old-c.md", "macros.tex"]
    assert found("a.md", "drafts/b.md", "macros.tex", force_exclude=True) == ["a.md"]


def test_an_included_file_is_checked_once_within_its_main_file():
    write("chapter.tex")
    write("main.tex", text="\\input{chapter}")
    assert found(".") == ["main.tex"]
    assert found(".", "chapter.tex") == found("chapter.tex") == ["main.tex"]


def test_one_file_of_a_cycle_stays():
    write("a.tex", text=MATH + "\\input{b}")
    write("b.tex", text=MATH + "\\input{a}")
    assert found(".") == ["a.tex"]


def test_bad_settings_are_an_error_of_each_file_under_them():
    write("bad/a.md", "good.md")
    write("bad/symcheck.toml", text="colour = 1")
    bad, good = discover([Path()]).targets
    assert "unknown key `colour`" in bad.document.problems[0].message
    assert not good.document.problems
