import json
import subprocess
import sys
from fractions import Fraction

import pytest
import sympy

import symcheck
from symcheck import DataError, Derivation, Formula
from symcheck.api.symbols import E, Max, Q, Sum, V, a, gamma, pi, r, s, t


def verdicts(derivation):
    return [step.verdict for step in derivation.check().steps]


def test_importing_and_checking_load_no_sympy():
    code = (
        "import sys, symcheck; assert not [m for m in sys.modules if m.startswith(('symcheck.', 'flint'))];"
        "symcheck.Derivation('1', mdp=symcheck.MDP(1)).equals(1).check(); symcheck.Exercise;"
        "assert 'sympy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def test_every_export_resolves():
    assert [getattr(symcheck, name).__name__ for name in symcheck.__all__] == symcheck.__all__
    assert not hasattr(symcheck, "chek")


def test_steps_carry_the_fields_of_the_json(tmp_path):
    (tmp_path / "notes.md").write_text("\n$$\\gamma + \\gamma = 2 \\gamma$$")
    report = symcheck.check(tmp_path, size=(3, 2))
    (step,), (fields,) = report.steps, json.loads(report.render("json"))["files"][0]["steps"]
    assert all(hasattr(step, name) for name in fields)
    assert (step.line, step.column, step.verdict, step.size) == (2, 19, "holds", (3, 2))
    assert "<math" in report._repr_html_()


def test_a_missing_path_is_an_error_of_the_report(tmp_path):
    assert symcheck.check(tmp_path / "none.md").exit_code == 2


def test_a_derivation_finds_its_false_step():
    derivation = Derivation(V[pi](s)).at_most(Max(a, Q[pi](s, a))).at_least(V["*"](s))
    assert verdicts(derivation) == ["holds", "fails"]


@pytest.mark.parametrize("reason", ["for t > 0", "if so", r"50% of {x} & $y$ \\ ^_ -->", "a\n\n$$ b"])
def test_reasons_stay_remarks_in_both_formats(reason):
    derivation = Derivation(r"\Phi(s)", directives=[r"let \Phi(s)"]).equals(r"2 \Phi(s)", reason).equals(0, reason)
    for report in (derivation.check(), symcheck.check_text(derivation.markdown())):
        assert [step.verdict for step in report.steps] == ["fails", "fails"]


@pytest.mark.parametrize("line", ["x = y", "1 $$ 2", "1 % symcheck: skip", "(1", r"1 \quad \text{for } t > 0", ""])
def test_a_line_is_one_expression(line):
    with pytest.raises(DataError):
        Derivation("1").equals(line)


@pytest.mark.parametrize(
    ("built", "meant"),
    [
        (Sum(a, r(s, a)) + r(s, a), r"r(s,a) + \sum_b r(s,b)"),
        (gamma - (1 - gamma), r"2 \gamma - 1"),
        (-(gamma + 1) * 2 * 3, r"-6 \gamma - 6"),
        (V[pi](s) ** 2, r"V^\pi(s) V^\pi(s)"),
        (gamma * -gamma + 0.1 - Fraction(-1, 3), r"13/30 - \gamma^2"),
        (abs(-gamma) / 2**t, r"\gamma 2^{-t}"),
        (E(pi, Sum(t, gamma**t * r(s.at(t), a.at(t)), 0), given="s_0 = s"), r"V^\pi(s)"),
    ],
)
def test_python_expressions_keep_their_structure(built, meant):
    assert verdicts(Derivation(built).equals(meant)) == ["holds"]


def test_sympy_expressions_keep_their_meaning():
    g, k, state, x1 = sympy.symbols("gamma k s x1")
    value = sympy.Function(r"V^\pi")(state)
    pairs = [
        (value**2 - value / (1 - g) / 3, r"V^\pi(s) (V^\pi(s) - \frac{1}{3 - 3\gamma})"),
        (sympy.Sum(g**k, (k, 0, 2)) + k, r"k + 1 + \gamma + \gamma^2"),
        (sympy.log(g, 10, evaluate=False) * sympy.Max(g, 1), r"\frac{\log \gamma}{\log 10}"),
        (sympy.sqrt(g) * sympy.Float("0.25"), r"\frac{\sqrt{\gamma}}{4}"),
    ]
    for built, meant in pairs:
        assert verdicts(Derivation(built).equals(meant)) == ["holds"], meant
    assert Formula(x1).latex == r"\text{x1}"


@pytest.mark.parametrize("expression", [sympy.pi, sympy.sin(1), sympy.I, sympy.Dummy("x")])
def test_sympy_expressions_without_a_meaning_are_refused(expression):
    with pytest.raises(DataError):
        Derivation(expression)
