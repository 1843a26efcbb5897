import symcheck
from symcheck.report.counterexample import facts


def example(formula):
    (step,) = symcheck.check_text(f"$${formula}$$").steps
    return step.counterexample


def test_a_large_counterexample_is_no_larger_than_it_must_be():
    found = example(r"H(\pi(\cdot|s)) \le 3")
    assert (found.states, found.actions) == (1, 21)
    assert "π(·|0) = (1/21 (21 times))" in facts(found)


def test_a_large_integer_is_the_least_that_breaks_the_step():
    assert example(r"\sum_{t=1}^T \frac{1}{t} \le 5").variables == {"T": "83"}
