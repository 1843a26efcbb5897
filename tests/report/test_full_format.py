from dataclasses import replace

import pytest
from made_up import TINY, chain, fails, model, report, with_fix

from symcheck.checking.results import Reading
from symcheck.documents.source import Span
from symcheck.report.counterexample import facts, side_values
from symcheck.report.terminal import Style

SYMBOLIC = {"verdict": "holds", "evidence": "symbolic", "size": (3, 2)}


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        (("≈0e-118", "≈-200.000000000000"), ("about 0", "about -200")),
        (("≈0.0588915178281917", "1/2"), ("about 0.0588915", "1/2")),
    ],
)
def test_the_digits_of_a_ball_are_cut_short(values, shown):
    assert side_values(replace(TINY, left=values[0], right=values[1])) == shown


def snippet(marked, width=120):
    lines = report(chain(marked, fails())).render("full", Style(width=width)).splitlines()
    return lines[3 : next(n for n, line in enumerate(lines) if "counterexample" in line)]


def test_a_failure_shows_both_values_the_counterexample_and_the_fix():
    steps = chain("«a» &= «r + \\gamma v» \\\\\n  &= «r + v»\n", SYMBOLIC, fails(difference="the right side is larger"))
    with_fix(steps[1], "v", "\\gamma v")
    assert str(report(steps, readings=[Reading("d", "unnormalized visitation", 1)])) == (
        r"""error[false-step]: step 2 of 2 is false
 --> notes.md:2:4
  |
1 | a &= r + \gamma v \\
  |      ------------ this is 2
2 |   &= r + v
  |      ^^^^^ this is 3
  = counterexample: one state, one action, reward 1, γ = 1/2
  = difference: the right side is larger
  = help: the step holds with `\gamma v` for `v`

Readings assumed in notes.md:
  d: unnormalized visitation (line 1)

2 steps in 1 file: 1 fails, 1 holds.
  1 holds: an identity on every MDP with 3 states and 2 actions, and equal on samples of other sizes.
"""
    )


def test_underlines_allow_for_tabs_and_wide_characters():
    assert snippet("\t價值 «ab» = «c»") == [
        "1 |     價值 ab = c",
        "  |          --   ^ this is 3",
        "  |          this is 2",
    ]


def test_a_side_may_span_lines_with_any_line_ending():
    assert snippet("«a» =\r\n«b +\r\n  c»\r\n") == [
        "1 | a =",
        "  | - this is 2",
        "2 | b +",
        "  | ^^^",
        "3 |   c",
        "  |   ^ this is 3",
    ]


def test_a_very_long_side_is_wrapped_and_its_middle_left_out():
    lines = snippet("«a» = «" + "x + " * 2000 + "end»", width=60)
    assert max(map(len, lines)) <= 60
    assert len(lines) < 16
    assert "..." in lines
    assert any(line.endswith("end") for line in lines)


def test_control_characters_never_reach_the_terminal():
    steps = chain("«a» = «b\x1b[2J\u202e»", {"verdict": "unchecked", "message": "what is \x07?"}, path="\x1bx.md")
    for output_format in ("full", "concise", "github", "junit", "html"):
        text = report(steps).render(output_format)
        assert not set(text) & {"\x1b", "\x07", "\u202e"}
        assert "U+0007" in text


def test_one_bad_line_that_breaks_two_steps_is_one_finding():
    steps = chain("«a»\n= «b»\n= «c»", fails(blamed_line=2), fails(blamed_line=2))
    steps[1].fix = with_fix(steps[0], "b", "-b").fix
    text = str(report(steps))
    assert text.count("error[") == 1
    assert "line 2 makes steps 1 and 2 of 2 false" in text
    assert "both steps hold with `-b` for `b`" in text
    assert "2 steps in 1 file: 2 fail." in text


@pytest.mark.parametrize(
    ("path", "comment"),
    [("n.md", "<!-- symcheck: {} -->"), ("n.TEX", "% symcheck: {}"), ("n.rst", ".. symcheck: {}")],
)
def test_a_missing_hypothesis_is_no_accusation(path, comment):
    text = str(report(chain("«a» = «b»", fails(holds_if="γ = 1", directive="assume x\nlet y"), path=path)))
    assert text.startswith("needs an assumption: this step holds if γ = 1\n")
    assert f"      {comment.format('assume x')}\n      {comment.format('let y')}\n" in text
    assert "false" not in text
    assert "error" not in text


def test_an_unchecked_step_shows_its_culprit_and_its_fix():
    steps = chain(
        "«a» = «b + s_o»", {"verdict": "unchecked", "message": "no such time", "culprit": Span(8, 11)}, cell=2
    )
    with_fix(steps[0], "o", "0")
    assert str(report(steps)).splitlines()[:6] == [
        "warning[unchecked-step]: this step is unchecked: no such time",
        " --> notes.md:cell 2:1:3",
        "  |",
        "1 | a = b + s_o",
        "  |         ^^^",
        "  = help: the step holds with `0` for `o`",
    ]


def test_accepted_failures_are_only_counted():
    steps = chain("«a» = «b» = «c»", fails(expected=True), fails(baselined=True))
    assert str(report(steps)) == "2 steps in 1 file: 1 fails as expected, 1 is in the baseline.\n"


def test_a_sampled_pass_is_not_called_a_proof():
    assert "not a proof" in str(report(chain("«a» = «b»", {"verdict": "holds", "evidence": "sampled"})))


def test_colour_is_only_added_on_request():
    failed = report(chain("«a» = «b»", fails()))
    assert "\x1b" not in failed.render()
    assert failed.render("full", Style(colour=True)).startswith("\x1b[1;31merror[false-step]")


def test_distributions_are_grouped_and_idle_parameters_left_out():
    assert "; ".join(facts(model(2, 2))) == (
        "two states; two actions; r(0,0) = 1; other rewards 0; γ = 1/2; μ = (1, 0); π(·|0) = (1/2, 1/2); "
        "P(·|0,0) = (1/2, 1/2); P(·|1,0) = (1/2, 1/2); s = 0"
    )


def test_long_fractions_are_rounded_but_stay_different():
    close = replace(TINY, left=f"{10**20 + 10**10 + 1}/{3 * 10**20}", right="1/3")
    assert side_values(close) == ("about 0.333333333367", "1/3")
