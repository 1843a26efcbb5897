import pytest
from explained import step_of, values

import symcheck


def test_a_lost_discount_needs_one_state_and_one_action():
    step = step_of(r"V^\pi(s) = \sum_a \pi(a|s) (r(s,a) + \sum_{s'} P(s'|s,a) V^\pi(s'))")
    example = step.counterexample
    assert (example.states, example.actions, example.left, example.right) == (1, 1, "2", "3")
    assert values(step) == {"γ": "1/2", "P(0|0,0)": "1", "π(0|0)": "1", "r(0,0)": "1"}


def test_only_the_parameters_that_matter_are_marked():
    step = step_of(r"\sum_a \pi(a|s) r(s,a) + \mu(s) - \mu(s) = \sum_a \pi(a|s') r(s',a)")
    assert {p.symbol for p in step.counterexample.parameters if p.matters} == {"r"}


def test_integers_are_the_smallest_that_show_it():
    assert step_of(r"\sum_{k=1}^n k = n").counterexample.variables == {"n": "2"}


def test_a_value_that_an_assumption_sets_is_shown():
    step = step_of(r"\gamma r(s,a) = 2 r(s,a)", r"assume \gamma = 1")
    assert values(step) == {"γ": "1", "r(0,0)": "1"}


def test_the_counterexample_meets_the_assumptions():
    assert values(step_of(r"r(s,a) \le 2", r"assume 2 \le r(s,a) \le 3")) == {"r(0,0)": "3"}


@pytest.mark.parametrize(
    ("formula", "difference"),
    [
        (r"V(\pi') - V(\pi) = V(\pi') + V(\pi)", r"the right side is larger by 2 `V(\pi)`"),
        (r"(1-\gamma) V^\pi(s) = \sum_a \pi(a|s) Q^\pi(s,a)", "the left side is (1 - γ) times the right"),
        (r"A^\pi(s,a) = V^\pi(s) - Q^\pi(s,a)", "the sides have opposite signs"),
        (r"V^\pi(s) = Q^\pi(s,a)", "a is free on the right only"),
        (
            r"\sum_{t=0}^{T} r(s_t,a_t) = \sum_{t=0}^{T} r(s_t,a_t) + V^\pi(s_{T+1})",
            "s_{T+1} is free on the right only",
        ),
        (r"\gamma \lambda + 1 = \gamma + \lambda", "the right side minus the left is -(γ - 1) (λ - 1)"),
        (r"\sum_a \pi(a|s) Q^\pi(s,a)^2 = V^\pi(s)^2", None),
    ],
)
def test_the_difference_is_named_where_it_is_short(formula, difference):
    assert step_of(formula).difference == difference


def test_a_false_proportion_shows_two_ratios():
    step = step_of(r"\pi(a|s)^2 \propto \pi(a|s)")
    assert step.difference == "left over right is 1/3 at s = 0, a = 0, but 2/3 at s = 0, a = 1"


def test_functions_that_share_a_name_are_told_apart():
    text = r"Let $\phi(s) \in \mathbb{R}^d$. $$\phi(s)^\top \phi(s) = \sum_a \pi(a|s) \phi(s)^\top \phi(a)$$"
    (step,) = symcheck.check_text(text).steps
    assert {"φ[state](0,0)", "φ[action](0,0)"} <= {x.label for x in step.counterexample.parameters}
