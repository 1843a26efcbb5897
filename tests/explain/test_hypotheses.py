import pytest
from explained import mended, step_of, steps_of

from symcheck.report.wording import standing


@pytest.mark.parametrize(
    ("formula", "hypothesis"),
    [
        (r"Q^\pi(s,a) \ge 0", "no reward is negative"),
        (r"|Q^\pi(s,a)| \le \frac{1}{1-\gamma}", "rewards are at most 1 in size"),
        (r"Q^\pi(s,\pi'(s)) \ge V^\pi(s)", "π' is greedy with respect to π"),
        (r"V^\pi(s) = \max_a Q^\pi(s,a)", "π is optimal"),
        (r"\sum_{t=0}^\infty \gamma^t = \frac{1}{1-0.9}", "γ = 0.9"),
        (r"\alpha^2 \le \alpha", "0 < α < 1"),
        (r"\sum_a \pi(a|s)^3 \pi(a|s)^4 = 1", "π is deterministic"),
        (r"V(\pi) = \mathbb{E}_\pi[\sum_{t=0}^T \gamma^t r(s_t,a_t)]", "the horizon is infinite"),
        (r"\sum_{s'} P(s'|s,a) V^\pi(s')^2 = (\sum_{s'} P(s'|s,a) V^\pi(s'))^2", "transitions are deterministic"),
    ],
)
def test_the_directive_makes_the_step_hold(formula, hypothesis):
    step = step_of(formula)
    assert (step.holds_if, standing(step)) == (hypothesis, "assumption")
    assert step_of(formula, step.directive).verdict == "holds"


def test_another_convention_than_the_one_that_the_file_settled():
    _, step = steps_of(
        "$$\\sum_s d^\\pi(s) = \\frac{1}{1-\\gamma}$$\n\n$$\\sum_s d^\\pi(s) P_\\pi(s'|s) = d^\\pi(s')$$"
    )
    assert step.directive == "convention visitation=stationary"


@pytest.mark.parametrize(
    ("formula", "hypothesis"),
    [
        (r"Q^\pi(s_t,a_t) = r(s_t,a_t) + \gamma V^\pi(s_{t+1})", "the right side is taken in expectation"),
        (r"Q^\pi(s,a) = r(s,a) + \gamma V^\pi(s')", "the right side is taken in expectation"),
        (
            r"V^\pi(s_0) = \mathbb{E}_\pi[\sum_{t=0}^\infty \gamma^t r(s_t,a_t)]",
            "the expectation is conditioned on `s_0`",
        ),
    ],
)
def test_an_average_is_stated_by_an_edit(formula, hypothesis):
    step = step_of(formula)
    assert (step.holds_if, step.directive, standing(step)) == (hypothesis, None, "assumption")
    assert [x.verdict for x in steps_of(mended(step))] == ["holds"]


def test_a_slip_reads_as_a_slip_though_a_hypothesis_would_do():
    step = step_of(r"\gamma (f(s) - f(s')) = \gamma f(s) - f(s')", "let f(s)")
    assert step.fix
    assert step.holds_if == "γ = 1"
    assert standing(step) == "fails"


def test_no_hypothesis_makes_both_sides_zero():
    assert step_of(r"V(\pi') - V(\pi) = 7 \sum_s (V^{\pi'}(s) - V^\pi(s))").holds_if is None
