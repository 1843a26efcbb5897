import pytest

from symcheck.documents import Loader, tokenize

CASES = [
    (r"\newcommand{\E}[2][p]{E_{#1}[#2]}", r"\E{x} \E[q] y", "E_{p}[x]E_{q}[y]"),
    (r"\newcommand\a{x}\providecommand\a{y}\providecommand\b{z}\renewcommand*\b{w}", r"\a\b", "xw"),
    (r"\DeclareRobustCommand\a[1]{(#1)}", r"\a{\a b}", "((b))"),
    (r"\def\p(#1|#2){P[#2;#1]}", r"\p({a|b}|c)", "P[c;a|b]"),
    (r"\def\a#1{\gdef\b##1{#1##1}}", r"\a x\b y", "xy"),
    (r"\let\old\sum \renewcommand\sum{\old\limits}", r"\sum", r"\sum\limits"),
    (r"\def\a{x}\let\b=\a \edef\c{\a}\def\a{y}", r"\a\b\c", "yxx"),
    (r"\DeclareMathOperator*{\am}{arg\,max}", r"\am", r"\operatorname{arg\,max}"),
    (r"\DeclarePairedDelimiter\abs{|}{|}", r"\abs*{a}\abs[\big]b", r"\left|a\right|\left|b\right|"),
    (r"\DeclarePairedDelimiterX\kl[2]{(}{)}{#1\delimsize\|#2}", r"\kl{p}{q}", r"\left(p\|q\right)"),
    (r"\NewDocumentCommand\e{m g}{\IfNoValueTF{#2}{E_#1}{E_#1[#2]}}", r"\e{p}+\e{p}{x}", "E_p+E_p[x]"),
    (r"\NewDocumentCommand\f{s O{d} o}{\IfBooleanT{#1}{*}#2\IfValueT{#3}{#3}}", r"\f+\f*[a][b]", "d+*ab"),
    (r"\def\a{\@ifstar{x}{y}}", r"\a*\a", "xy"),
    (r"\def\ab{a+b}", r"\frac\ab\ab\ab", r"\frac{a+b}{a+b}a+b"),
    (r"\def\widebar#1{\macc@nested{#1}}", r"\widebar{x}", r"\widebar{x}"),
    (r"\def\({\left(}\def\){\right)}", r"\(x\)", r"\left(x\right)"),
]


@pytest.mark.parametrize(("definitions", "formula", "expected"), CASES)
@pytest.mark.parametrize("name", ["notes.tex", "notes.md"])
def test_expands(read, definitions, formula, expected, name):
    assert read(f"{definitions}\n\n$${formula}$$", name) == [f"[{expected}]"]


def test_a_body_has_the_span_of_the_call_and_an_argument_its_own():
    text = r"\def\g{G}\newcommand\f[1]{\g(#1)}\[\f{x} y\]"
    (math,) = Loader().text(text, "notes.tex").items
    assert [(token.text, text[token.start : token.end], token.literal) for token in math.tokens] == [
        ("G", r"\f{x}", False),
        ("(", r"\f{x}", False),
        ("x", "x", True),
        (")", r"\f{x}", False),
        (" ", " ", True),
        ("y", "y", True),
    ]


@pytest.mark.parametrize("name", ["notes.tex", "notes.md"])
@pytest.mark.parametrize("definition", [r"\def\a{\a\a}", r"\def\a{\a}", r"\def\b#1{\b{#1#1}}\def\a{\b x}"])
def test_endless_macros_fault_only_their_formula(read, definition, name):
    assert read(definition + "\n\\[x=\\a\\]\n\\[y=1\\]", name) == [r"[x=\a]!", "[y=1]"]


def test_an_endless_macro_in_text_is_reported(outline):
    document = Loader().text(r"\def\a{x\a}\a \[y\]", "notes.tex")
    assert outline(document) == ["[y]"]
    assert "still expanding" in document.problems[0].message


def test_tokenize():
    assert [token[:3] for token in tokenize("\\pi\u00a0\tπ\u200b\\\\\\\n", 10)] == [
        ("\\pi", 10, 13),
        (" ", 13, 15),
        ("π", 15, 16),
        ("\\\\", 17, 19),
        ("\\ ", 19, 21),
    ]
