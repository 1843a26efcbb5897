"""Caches last from one check to the next. They must never change what is reported."""

import symcheck

STEP = r"$$\sum_s d^\pi(s) = \frac{1}{1-\gamma}$$" + "\n\n"


def steps(text):
    return [(step.line, step.verdict) for step in symcheck.check_text(text).steps]


def test_a_step_that_held_is_reported_at_its_new_place():
    assert steps(STEP) == [(1, "holds")]
    report = symcheck.check_text("Words.\n\n" + STEP)
    assert [(step.line, step.verdict) for step in report.steps] == [(3, "holds")]
    assert [reading.line for reading in report.files[0].readings] == [3]


def test_a_step_that_held_fails_once_an_earlier_step_settles_another_reading():
    assert steps(STEP) == [(1, "holds")]
    assert steps(r"$$\sum_s d^\pi(s) = 1$$" + "\n\n" + STEP) == [(1, "holds"), (3, "fails")]


def test_a_step_that_held_fails_once_a_definition_changes():
    for body, verdict in (("2", "holds"), ("3", "fails"), ("2", "holds")):
        assert steps(f"$$w := {body}$$\n\n$$w + w = 4$$")[1] == (3, verdict)
