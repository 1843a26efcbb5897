from pathlib import Path

import pytest
from click.testing import CliRunner

import symcheck
from symcheck.cli import main
from symcheck.resolve.formulas.symbols import SYMBOLS

NOTES = r"""$$\delta(s) := V^\pi(s) + 1$$

$$\sum_s d^\pi(s) \delta(s) = \sum_{t=0}^T \gamma^t U(s')$$
"""


def run(*arguments):
    return CliRunner().invoke(main, [str(argument) for argument in arguments])


@pytest.fixture
def notes(tmp_path):
    (path := tmp_path / "notes.md").write_text(NOTES, "utf-8")
    return path


def test_explain_shows_meanings_scopes_ranges_and_guesses(notes):
    shown = " ".join(run("explain", f"{notes}:3").output.split())
    assert "δ defined on line 1" in shown
    assert "\\sum_s covers d^π(s)δ(s)" in shown
    assert "T every integer for which both sides make sense; free on one side only" in shown
    assert "d unnormalized visitation" in shown
    assert "`U` has no meaning yet" in shown


def test_explain_takes_a_place_as_a_report_prints_it(notes):
    assert "defines δ(s)" in run("explain", f"{notes}:1:13").output


@pytest.mark.parametrize(
    ("place", "message"), [("{}:2", "the nearest is on line 1"), ("{}", "FILE:LINE"), ("{}x.md:1", "notes.mdx.md")]
)
def test_explain_says_what_is_wrong_with_a_place(notes, place, message):
    result = run("explain", place.format(notes))
    assert result.exit_code == 2
    assert message in result.output


def test_the_reference_page_is_the_table():
    page = Path(__file__).parent.parent / "docs" / "notation.md"
    assert run("notation", "--markdown").output == page.read_text("utf-8")
    assert "the advantage, Q - V" in run("notation").output


@pytest.mark.parametrize("spelling", [text for entry in SYMBOLS for text in entry.spellings.split("; ")])
def test_every_listed_spelling_has_its_own_meaning(spelling):
    needs_company = {"I": "I P_\\pi", "\\mathbf{1}": "P_\\pi \\mathbf{1}", "\\Pi^\\pi": "\\Pi^\\pi Q^\\pi"}
    needs_company |= {text: f"{text}^\\top V^\\pi" for text in ("e_s", "\\delta_s")}
    formula = f"\\mathbb{{E}}_{{{spelling}}}[r(s,a)]" if "\\sim" in spelling else needs_company.get(spelling, spelling)
    (step,) = symcheck.check_text(f"$$({formula}) = ({formula})$$").steps
    assert step.verdict == "holds", step.message
