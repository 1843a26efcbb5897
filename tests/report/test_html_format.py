from html.parser import HTMLParser

import pytest
from made_up import chain, fails, model, report

from symcheck.report.diagram import diagrams
from symcheck.report.mathml import typeset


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
    assert "class" not in Page(typeset(latex) or "").attributes


def test_what_cannot_be_typeset_is_shown_as_source():
    assert "<code>\\unknown{x}</code>" in report(chain("«a» = «\\unknown{x}»", "skipped")).render("html")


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
