import pytest

from symcheck.documents import Loader

CASES = [
    (r"a $x$ \(y\) $$z$$ \[w\] 5\$ \\[2pt] $u$$v$", ["(x)", "(y)", "[z]", "[w]", "(u)", "(v)"]),
    (r"\begin{equation*}a=b\end{equation*}", ["[a=b]"]),
    (r"\begin{align}a&\text{if $b$}\end{align}", [r"[\begin{align}a&\text{if$b$}\end{align}]"]),
    (r"$a \text{ if $b$}$", [r"(a\text{if$b$})"]),
    ("% \\[a\\]\n\\[b % = c\n=d\\]", ["[b=d]"]),
    ("% symcheck: let f\n\\[a % symcheck: skip\n\\]\n% symcheck: policy b", ["@let f", "@skip", "[a]", "@policy b"]),
    (r"\begin{verbatim}\[a\]\end{verbatim}\begin{comment}\[b\]\end{comment}\verb|$|\url{a%b}\[c\]", ["[c]"]),
    (r"\iffalse \[a\] \ifx ab \fi \[b\] \else \[c\] \fi", ["[c]"]),
    (r"\[a\]\end{document}\[b\]", ["[a]"]),
    (r"\def\be{\begin{equation}}\def\ee{\end{equation}}\be a=b \ee", ["[a=b]"]),
    (r"\newcommand{\eq}[1]{\[#1\]}\eq{a=b}", ["[a=b]"]),
    (r"\newenvironment{eq}{\equation}{\endequation}\begin{eq}a=b\end{eq}", ["[a=b]"]),
    (r"\NewEnviron{eq}{\[\BODY\]}\begin{eq}a=b\end{eq}", ["[a=b]"]),
    (r"\[a \pause = \onslide<2->{b} \only<3->{+c} \alert<4>{+d}\color<2>{red}\]", [r"[a=b+c+d\color{red}]"]),
    (r"\[a=\only<1>{b}\only<2>{c}\]", [r"[a=\only<1>{b}\only<2>{c}]!"]),
    (r"\def\x{a} so {\def\x{b}\[\x\]}\[\x\]\begin{proof}\def\x{c}\end{proof}\[\x\]", ["[b]", "[a]", "[a]"]),
    (r"\def\x{a}\AtBeginDocument{\def\x{b}}\[\x\]", ["[b]"]),
    (r"\newcommand\V{\ensuremath{v}\xspace}\V \[\V\]", ["(v)", "[v]"]),
    ("\\[a=b\\]\n= $c$", ["[a=b]", "[=c]"]),
    ("\\[a=b\n\nwords \\[c\\]", ["[a=b]!", "[c]"]),
    ("$$a=b\n$$c$$", ["[a=b]!", "[c]"]),
    ("$a\n$$c$$", ["[a]!", "[c]"]),
    (r"\begin{align}a\begin{equation}c\end{equation}", [r"[\begin{align}a]!", "[c]"]),
    (r"\[\sum_{a b\] \[c\]", [r"[\sum_{ab]", "[c]"]),
    (r"\newcommand\f[1]{#1}\[\f{a\] \[c\]", [r"[\f{a]!", "[c]"]),
]


@pytest.mark.parametrize(("text", "expected"), CASES)
def test_finds_math(read, text, expected):
    assert read(text, "notes.tex") == expected


def test_math_behind_a_switch_is_reported(outline):
    document = Loader().text(r"\newif\ifkey \ifkey \[a\] \fi \keytrue \ifkey \[b\] \fi", "notes.tex")
    assert outline(document) == ["[b]"]
    assert [problem.message for problem in document.problems] == ["the math in this switched-off branch is not checked"]


def test_input_is_spliced_with_its_own_source(tmp_path, outline):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/one.tex").write_text(r"\def\x{b}\[\x\]\input{two}")
    (tmp_path / "parts/two.tex").write_text(r"\[c\]")
    (tmp_path / "style.sty").write_text(r"\def\y{d}\[z\]")
    (tmp_path / "main.tex").write_text(r"\usepackage{amsmath,style}\[a\]\input{parts/one}\include{gone}\[\x\y\]")
    document = Loader().file(tmp_path / "main.tex")
    assert outline(document) == ["[a]", "[b]", "[c]", "[bd]"]
    assert document.items[1].source.path == str(tmp_path / "parts/one.tex")
    assert [(p.message, p.error) for p in document.problems] == [("`gone.tex` was not read: it does not exist", False)]


def test_cycles_and_link_loops_are_reported(tmp_path, outline):
    (tmp_path / "loop.tex").symlink_to("loop.tex")
    (tmp_path / "main.tex").write_text(r"\input main \input{loop}\[a\]")
    document = Loader().file(tmp_path / "main.tex")
    assert outline(document) == ["[a]"]
    cycle, loop = (problem.message for problem in document.problems)
    assert "cycle" in cycle
    assert "loop of symbolic links" in loop


@pytest.mark.parametrize(("name", "text"), [("a.tex", r"\input{other}"), ("a.qmd", "{{< include other.tex >}}")])
def test_an_untrusted_document_reads_no_other_file(tmp_path, outline, name, text):
    (tmp_path / "other.tex").write_text("$$a$$")
    (tmp_path / name).write_text(text)
    assert outline(Loader().file(tmp_path / name)) == ["[a]"]
    document = Loader(trusted=False).file(tmp_path / name)
    assert (outline(document), len(document.problems)) == ([], 1)
