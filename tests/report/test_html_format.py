import re
from html.parser import HTMLParser

import pytest
from made_up import chain, fails, model, report

import symcheck
from symcheck.documents import tokenize
from symcheck.documents.source import Span
from symcheck.report import mathml
from symcheck.report.diagram import diagrams


def typeset(latex, marked=None):
    return mathml.typeset(tokenize(latex), marked)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attributes}

    def handle_data(self, data):
        self.text += data


def test_each_side_is_typeset_once_and_each_step_marked():
    holds = {"verdict": "holds", "evidence": "sampled"}
    page = Page(report(chain("«\\frac12» = «b»\n= «c»", holds, fails(counterexample=model(3, 2)))).render("html"))
    assert [page.tags.count(tag) for tag in ("math", "mfrac", "svg", "circle", "script", "link")] == [3, 1, 2, 6, 0, 0]
    assert "line 1 holds (searched)" in page.text
    assert "line 2 fails" in page.text


@pytest.mark.parametrize(
    "latex",
    [
        r"\text{<img src=x>}",
        r"\text{&#x3c;img src=x&#x3e;}",
        r"\href{other.html}{x}",
        r"\style{position:fixed}{x}",
        r"\class{summary}{x}",
        r'\hspace{1em" src="x}',
        r"\frac{<img src=x>",
    ],
)
def test_an_authors_text_stays_text(latex):
    detail = {"verdict": "unchecked", "message": "<img src=x> `<img src=x>`", "directive": "<img src=x>"}
    page = Page(report(chain(f"«a» = «{latex}»", detail, path="<img src=x>.md")).render("html"))
    assert "img" not in page.tags
    assert not page.attributes & {"href", "style", "src"}
    assert "<img src=x>.md" in page.text
    assert 'class="summary"' not in (typeset(latex) or "")


def test_what_cannot_be_typeset_is_shown_as_source():
    assert "<code>x_</code>" in report(chain("«a» = «x_»", "skipped")).render("html")
    assert '<mi class="unknown">\\unknown</mi>' in typeset(r"\unknown{x}")


def formulas(latex):
    html = symcheck.check_text(f"$${latex}$$").render("html")
    return [Page(x).text.replace("\xa0", " ") for x in re.findall(r"<math.*?</math>", html)]


@pytest.mark.parametrize(
    ("latex", "shown"),
    [
        (r"{a + b} \ll \underbrace{c}_{d}", ["a+b", "≪", "c⏟d"]),
        (r"\boxed{2a \in B}", ["2a", "∈", "B"]),
        (r"\Big\vert a \Big\| \gets \Big\{ b \Big\}", ["|a‖", "←", "{b}"]),
        (r"a \to \begin{cases} 1 & \text{if $b \in C$} \\ 0 & d \end{cases}", ["a", "→", "{1if b∈C0d"]),
        (r"\begin{aligned} a &\gg \left(b \right. \nonumber \\ &\left. + c \right) \end{aligned}", ["a", "≫", "(b+c)"]),
        (r"\def\B{B^*} \B^2 \doteq \Bar{x}", ["B*2", "≐", "x¯"]),
    ],
)
def test_the_page_shows_what_the_author_wrote(latex, shown):
    assert formulas(latex) == shown


@pytest.mark.parametrize("latex", [r"\sum_{\substack{a \\ b}} x", r"\begin{bmatrix} 1 & 2 \\ 3 & 4 \end{bmatrix}"])
def test_rows_stay_apart(latex):
    assert Page(symcheck.check_text(f"$$y = {latex}$$").render("html")).tags.count("mtr") == 2


@pytest.mark.parametrize(
    ("latex", "piece", "marked"),
    [("a + b", "+", "+"), ("s_{t+1} x", "t+1", "t+1"), (r"\min_a Q", r"\min", "mina"), (r"\frac{a}{b} c", "{b}", "b")],
)
def test_the_wrong_term_is_marked_and_nothing_else_changes(latex, piece, marked):
    html = typeset(latex, Span(latex.index(piece), latex.index(piece) + len(piece)))
    assert Page(re.search('<mstyle class="marked">(.*?)</mstyle>', html)[1]).text == marked
    assert Page(html).text == Page(typeset(latex)).text


def test_failures_are_listed_and_linked_and_unchecked_steps_folded():
    unchecked = {"verdict": "unchecked", "message": "why"}
    html = report(chain("«a» = «b»\n= «c»\n= «d»", fails(), unchecked, fails())).render("html")
    targets = re.findall(r'href="#(.*?)"', html)
    assert [x.removeprefix("symcheck-") for x in targets] == ["failure-1", "failure-2", "failure-2", *["failures"] * 2]
    assert all(f'id="{target}"' in html for target in targets)
    page = Page(html)
    assert page.tags.count("details") == 1
    assert not page.attributes & {"open", "tabindex"}
    assert "no small edit was found" in page.text
    assert "A circle is a state" in page.text


def test_styled_letters_become_their_unicode_forms():
    assert Page(typeset(r"\mathbb{E} \mathbb{R} \mathcal{S} \mathbf{Pr}")).text == "𝔼ℝ𝒮𝐏𝐫"


def test_commands_that_the_converter_lacks_are_respelled():
    assert Page(typeset(r"\arg\max_a \operatorname*{sup} \mathbbm{1} \label{x}")).text == "argmaxasup𝟙"


def test_the_fragment_for_jupyter_is_no_whole_page():
    page = Page(report(chain("«a» = «b»", fails()))._repr_html_())
    assert page.tags[:2] == ["div", "style"]
    assert "body" not in page.tags


def test_a_diagram_has_an_arrow_for_each_possible_move():
    first, second = diagrams(model(2, 2))
    assert [node.reward for node in first.nodes] == ["r = 1", "r = 0"]
    assert [(edge.label, edge.matters) for edge in first.edges] == [("1/2", True)] * 4
    assert [(edge.label, edge.matters) for edge in second.edges] == [("1", False)] * 2
