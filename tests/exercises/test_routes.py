"""Proofs without waypoints. Each row is a submission with its points, or None where it goes to a person."""

import pytest

from symcheck import Exercise
from tests.exercises.test_marking import math

VALUE, MEAN, BEST = r"V^\pi(s)", r"\sum_a \pi(a|s) Q^\pi(s,a)", r"\max_a Q^\pi(s,a)"
BEST_OF_ALL, OPTIMUM = r"\max_a Q^*(s,a)", "V^*(s)"
TOTAL, RETURN = r"\sum_{k=0}^\infty \gamma^k \delta_{t+k}", "G_t - V(S_t)"
EXPANDED = r"\sum_{k=0}^\infty \gamma^k (R_{t+k+1} + \gamma V(S_{t+k+1}) - V(S_{t+k}))"
REWARDS = r"\sum_{k=0}^\infty \gamma^k R_{t+k+1}"
PAIRED = rf"{REWARDS} + \sum_{{k=0}}^\infty (\gamma^{{k+1}} V(S_{{t+k+1}}) - \gamma^k V(S_{{t+k}}))"
SHIFTED = rf"{REWARDS} + \sum_{{k=1}}^\infty \gamma^k V(S_{{t+k}}) - \sum_{{k=0}}^\infty \gamma^k V(S_{{t+k}})"


def points(exercise, text):
    grade = exercise.grade(text)
    return None if grade.needs_review else grade.score


@pytest.fixture(scope="module")
def bound():
    return Exercise("prove", [VALUE, f"= {MEAN}", rf"\le {BEST}", rf"\le {BEST_OF_ALL}", f"= {OPTIMUM}"], points=4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (math(rf"{VALUE} = {MEAN} \le {BEST} \le {BEST_OF_ALL} = {OPTIMUM}"), 4),
        (math(rf"{OPTIMUM} = {BEST_OF_ALL} \ge {BEST} \ge {VALUE}"), 4),
        (math(rf"{VALUE} = {MEAN} \le \sum_a \pi(a|s) Q^*(s,a) \le {BEST_OF_ALL} = {OPTIMUM}"), 4),
        (rf"As ${VALUE} = {MEAN}$, we have ${VALUE} \le {BEST} \le {BEST_OF_ALL}$, so ${VALUE} \le {OPTIMUM}$.", 4),
        (math(rf"{VALUE} = {MEAN} \le {BEST}", rf"{OPTIMUM} = {BEST_OF_ALL}"), 4),
        (math(rf"m(s) := {BEST}", rf"{VALUE} = {MEAN} \le m(s) \le {BEST_OF_ALL} = {OPTIMUM}"), 4),
        (math(rf"{VALUE} = {MEAN} \le {BEST}"), 2),
        (math(rf"{VALUE} = {MEAN} = {BEST} \le {BEST_OF_ALL} = {OPTIMUM}"), 3),
        (math(rf"{VALUE} = {MEAN} \le {OPTIMUM}"), 1),
        (math(rf"{VALUE} \le {OPTIMUM}"), 0),
        (math(rf"{VALUE} = 1 \cdot {VALUE} \le {OPTIMUM} + 0 = {OPTIMUM}"), 0),
        (math(rf"{VALUE} = 7 \le {OPTIMUM}"), 0),
        (math(rf"Q^*(s,a) := {VALUE}", rf"{VALUE} = {MEAN} \le {BEST} \le {BEST_OF_ALL} = {OPTIMUM}"), None),
        (math(rf"{VALUE} = {MEAN} \le {BEST} \le {BEST_OF_ALL} = {OPTIMUM}", r"\mystery = \frac{1}"), None),
        (math(rf"{VALUE} = {MEAN}") + "A mean is at most the largest value, " * 5, None),
    ],
)
def test_a_bound(bound, text, expected):
    assert points(bound, text) == expected


@pytest.fixture(scope="module")
def telescoping():
    lines = [TOTAL, f"= {EXPANDED}", f"= {PAIRED}", f"= {REWARDS} - V(S_t)", f"= {RETURN}"]
    notation = math(r"\delta_t := R_{t+1} + \gamma V(S_{t+1}) - V(S_t)")
    return Exercise("prove", lines, directives=["let V(s)"], notation=notation, points=4)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (math(f"{TOTAL} = {SHIFTED} = {RETURN}"), 4),
        (math(f"{TOTAL} = {EXPANDED} = {RETURN}"), None),
        (math(f"{TOTAL} = {EXPANDED} = {RETURN}") + "The sum telescopes.", 4),
        (math(f"{TOTAL} = {RETURN}"), 0),
        (math(f"{TOTAL} = {EXPANDED} = {PAIRED} = {REWARDS} + V(S_t) = {RETURN}"), 3),
    ],
)
def test_the_key_idea_must_be_shown_or_named(telescoping, text, expected):
    assert points(telescoping, text) == expected


def test_a_proof_by_algebra_alone():
    start, goal = r"\mathbb{E}[(X - \mathbb{E}[X])^2]", r"\mathbb{E}[X^2] - \mathbb{E}[X]^2"
    square = r"\mathbb{E}[X^2 - 2 X \mathbb{E}[X] + \mathbb{E}[X]^2]"
    spread = r"\mathbb{E}[X^2] - 2 \mathbb{E}[X] \mathbb{E}[X] + \mathbb{E}[X]^2"
    exercise = Exercise("prove", [start, f"= {square}", f"= {spread}", f"= {goal}"], points=3)
    own = r"\mathbb{E}[(X - \mu)^2] = \mathbb{E}[X^2 - 2 \mu X + \mu^2]"
    own += r" = \mathbb{E}[X^2] - 2 \mu^2 + \mu^2 = \mathbb{E}[X^2] - \mu^2"
    assert points(exercise, r"Write $\mu = \mathbb{E}[X]$." + "\n\n" + math(own)) == 3
    assert points(exercise, math(f"{start} = {goal}")) == 0


def test_the_key_says_what_each_step_uses(telescoping):
    assert "To line 4: telescoping." in telescoping.solution()


@pytest.mark.parametrize(
    "text",
    [
        math(rf"\text{{RHS}} = {BEST_OF_ALL} \ge {BEST} \ge {MEAN} = LHS"),
        rf"Let $m = {BEST}$." + math(rf"\text{{L.H.S.}} = {MEAN} \le m \le {BEST_OF_ALL} = {OPTIMUM}"),
        rf"Write $T_1 = {MEAN}$." + math(rf"{VALUE} = T_1 \le {BEST} \le {BEST_OF_ALL} = {OPTIMUM}"),
    ],
)
def test_names_for_the_sides_and_for_terms(bound, text):
    assert points(bound, text) == 4
