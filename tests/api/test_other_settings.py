"""The Python API and exercises outside the MDP."""

import pytest
import sympy

import symcheck

# Directives, a true chain, and a false last line.
SETTINGS = {
    "probability": (
        [],
        [r"\sum_z p(z|x) p(x)", r"\sum_z p(x, z)", "p(x)"],
        "p(x)^2",
    ),
    "language models": (
        [],
        [r"\log \pi(y|x)", r"\log \prod_{t=1}^T \pi(y_t|x, y_{<t})", r"\sum_{t=1}^T \log \pi(y_t|x, y_{<t})"],
        r"\sum_{t=2}^T \log \pi(y_t|x, y_{<t})",
    ),
    "bandits": (
        [],
        [r"\sum_{t=1}^n q_*(A_t)", r"\sum_a q_*(a) \sum_{t=1}^n \mathbb{1}\{A_t = a\}"],
        r"\sum_a q_*(a) \sum_{t=0}^n \mathbb{1}\{A_t = a\}",
    ),
    "matrices": (
        [r"let A \in \mathbb{R}^{d \times d}", r"let x \in \mathbb{R}^d"],
        [r"\nabla_x (x^\top A x)", r"A x + A^\top x", r"(A + A^\top) x"],
        "2 A x",
    ),
}


def derivation(directives, lines):
    built = symcheck.Derivation(lines[0], directives=directives)
    for line in lines[1:]:
        built = built.equals(line)
    return built


@pytest.mark.parametrize("setting", SETTINGS)
def test_a_derivation_holds_and_its_slip_has_a_counterexample(setting):
    directives, lines, slip = SETTINGS[setting]
    assert derivation(directives, lines).check().passed
    step = derivation(directives, [*lines[:-1], slip]).check().steps[-1]
    assert step.verdict == "fails"
    assert step.counterexample.left != step.counterexample.right


@pytest.mark.parametrize("setting", SETTINGS)
def test_an_exercise_is_graded(setting):
    directives, lines, slip = SETTINGS[setting]
    written = [lines[0], *(f"= {line}" for line in lines[1:])]
    exercise = symcheck.Exercise(kind="fill", directives=directives, lines=written, line=len(lines), blank=lines[-1])
    assert [exercise.grade(f"$${answer}$$").score for answer in (lines[-1], slip)] == [1, 0]


def test_a_proof_about_a_joint_law_is_graded():
    lines = [
        r"\sum_z q(z) \log \frac{p(x, z)}{q(z)}",
        r"\sum_z q(z) (\log p(x) + \log p(z|x) - \log q(z))",
        r"\log p(x) - D_{KL}(q(z) \| p(z|x))",
    ]
    exercise = symcheck.Exercise.from_derivation("prove", derivation([], lines))
    wrong = [lines[0], lines[1].replace("- ", "+ "), lines[2]]
    assert [exercise.grade(f"$${' = '.join(work)}$$").score for work in (lines, wrong)] == [1, 0.5]


def test_a_symmetric_matrix_has_a_symbol_for_each_entry():
    directives = [r"let H \in \mathbb{S}^d"]
    determinant = symcheck.MDP(1, 1).evaluate(r"\det H", directives)
    first, between, last = sympy.symbols("H(0\\,0) H(1\\,0) H(1\\,1)")
    assert sympy.expand(determinant) == first * last - between**2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (r"Let $A, B \in \mathbb{R}^{d \times d}$. $$A B = B A$$", "counterexample: d = 2, A = ["),
        (r"$$p(x, y) = p(y|x) p(y)$$", "counterexample: p(x) = (1, 0), p(y|x=0) = ("),
        (r"$$\pi(y|x) = \prod_{t=2}^T \pi(y_t|x, y_{<t})$$", "counterexample: two tokens, "),
    ],
)
def test_a_counterexample_speaks_of_its_own_setting(text, words):
    assert words in str(symcheck.check_text(text.replace("$$", "\n$$\n")))
