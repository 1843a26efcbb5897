import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import symcheck
from symcheck.cli import main

STEP = r"$$\val(s) = \sum_a \pi(a|s) \qv{s}{a}$$"
DEFINITIONS = r"\newcommand{\val}{V^\pi} \newcommand{\qv}[2]{Q^\pi(#1,#2)}"
MATHJAX = r"""window.MathJax = {tex: {macros: {
  val: "V^\\pi",  // the value
  qv: ['Q^\\pi(#1,#2)', 2],
}}};"""
KATEX = r"""renderMathInElement(document.body, {macros: {"\\val": "V^\\pi", "\\qv": String.raw`Q^\pi(#1,#2)`}})"""
MYST = "math:\n  '\\val': 'V^\\pi'\n  '\\qv':\n    macro: 'Q^\\pi(#1,#2)'\n"
SPHINX = "macros:\n  val: V^\\pi\n  qv: ['Q^\\pi(#1,#2)', 2]\n"


def under(*keys, text):
    for key in reversed(keys):
        text = f"{key}\n" + "".join(f"  {line}\n" for line in text.splitlines())
    return text


@pytest.fixture(autouse=True)
def _in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text)


def verdicts(path):
    return [step.verdict for step in symcheck.check(path).steps]


@pytest.mark.parametrize(
    "site",
    [
        {"myst.yml": under("project:", text=MYST)},
        {"_config.yml": under("sphinx:", "config:", "mathjax3_config:", "tex:", text=SPHINX)},
        {"_config.yml": "title: Notes", "_includes/head.html": f"<script>{MATHJAX}</script>"},
        {"_config.yml": "title: Notes", "_includes/macros.html": f"<div hidden>$${DEFINITIONS}$$</div>"},
        {"_quarto.yml": under("format:", "html:", "include-in-header:", "text: |", text=f"<script>{KATEX}</script>")},
        {"_quarto.yml": "include-before-body: [own.tex]", "own.tex": DEFINITIONS},
        {"mkdocs.yml": "tag: !!python/name:os.system\nextra_javascript: [math.js]", "docs/math.js": MATHJAX},
        {"conf.py": r"""config = {"tex": {"macros": {"val": r"V^\pi", "qv": (r"Q^\pi(#1,#2)", 2)}}}; exit(9)"""},
        {"symcheck.toml": "macros = ['math.js']", "math.js": KATEX},
    ],
)
def test_a_site_gives_its_pages_their_macros(site):
    write(site | {"week/page.md": STEP})
    assert verdicts("week/page.md") == ["holds"]


@pytest.mark.parametrize("head", [f"---\n{MYST}---", f"<script>{MATHJAX}</script>"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_page_may_hold_its_own_table(head, line_end):
    assert [x.verdict for x in symcheck.check_text(f"{head}\n\n{STEP}".replace("\n", line_end)).steps] == ["holds"]


@pytest.mark.parametrize(
    ("name", "text", "place"),
    [
        ("myst.yml", "\0", "is not UTF-8"),
        ("myst.yml", "a: 1\nmath: [}", "myst.yml:2:"),
        ("conf.py", "macros = {x: f()}", "1:11"),
    ],
)
def test_a_table_that_is_not_data_is_reported_and_the_page_is_still_checked(name, text, place):
    write({name: text, "page.md": "$$1 = 1$$"})
    report = symcheck.check("page.md")
    assert report.passed
    assert place in str(report)


BOOK = {
    "thesis.cls": r"\LoadClass{book} \RequirePackage{notation}",
    "notation.sty": DEFINITIONS,
    "main.tex": r"\documentclass[a4paper]{thesis} \begin{document} \input{parts/all} \end{document}",
    "parts/all.tex": r"\include{chapters/one} \include{chapters/two}",
    "chapters/one.tex": r"$$g(s) := \val(s) - 1$$ $$\sum_s d^\pi(s) = 1$$ $$1 = 2$$",
    "chapters/two.tex": STEP + "\n" + r"$$g(s) + 1 = \val(s)$$" + "\n" + r"$$g(s) = \val(s) + 1$$",
}


def test_a_chapter_alone_gets_the_verdicts_that_it_has_in_the_book():
    write(BOOK)
    assert verdicts("chapters/two.tex") == verdicts(".")[3:] == ["holds", "holds", "fails"]
    assert verdicts("chapters") == verdicts("main.tex")
    assert "(line 1 of chapters/one.tex)" in str(symcheck.check("chapters/two.tex"))


def test_explain_agrees_with_check():
    write(BOOK)
    assert "chapters/two.tex:2:12: holds" in CliRunner().invoke(main, ["explain", "chapters/two.tex:2"]).output


def test_files_of_one_book_are_reported_once_each():
    write(BOOK)
    paths = ["main.tex", "chapters/two.tex", "parts/all.tex"]
    files = json.loads(CliRunner().invoke(main, ["check", "--output-format", "json", *paths]).output)["files"]
    assert sorted(file["path"] for file in files) == sorted([*paths, "chapters/one.tex"])


def test_a_chapter_may_name_a_main_file_that_is_elsewhere():
    main_file = rf"\documentclass{{book}} {DEFINITIONS} \input{{../text/one}}"
    write({"book/main.tex": main_file, "text/one.tex": f"% !TeX root = ../book/main.tex\n{STEP}"})
    assert verdicts("text/one.tex") == ["holds"]


def test_a_part_of_a_quarto_page_gets_its_context():
    write({"index.qmd": DEFINITIONS + "\n\n{{< include _part.qmd >}}", "_part.qmd": STEP})
    assert verdicts("_part.qmd") == ["holds"]


def test_a_file_that_only_lends_its_macros_is_no_part_of_a_book():
    write({"main.tex": r"\documentclass{own} $$g := 1$$ \input{one}", "own.cls": r"\input{two}"})
    write({"one.tex": "$$g + 1 = 2$$", "two.tex": "$$1 = 2$$"})
    assert verdicts("two.tex") == ["fails"]
    assert verdicts("one.tex") == ["holds"]
    write({"symcheck.toml": "macros = ['main.tex']"})
    assert verdicts("one.tex") == ["unchecked"]
