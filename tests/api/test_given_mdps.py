import pytest
import sympy

import symcheck
from symcheck import MDP, DataError, Derivation

gamma, p = sympy.symbols("gamma p")
CHAIN = {
    "states": ["A", "B"],
    "parameters": ["p"],
    "start": "A",
    "transitions": {"A": {"A": "1 - p", "B": "p"}, "B": "B"},
    "rewards": {"B": 1},
}
MAZE = MDP(
    ["A", "B"],
    ["stay", "go"],
    discount=0.9,
    transitions={"A": {"stay": "A", "go": "B"}, "B": {"stay": "B", "go": "A"}},
    rewards={"B": {"stay": 1}},
    policies={r"\pi": {"A": "go", "B": {"stay": "1/2", "go": 0.5}}},
)


def test_closed_forms_of_a_chain():
    chain = MDP(**CHAIN)
    assert sympy.cancel(chain.V()["A"] - gamma * p / (1 - gamma) / (1 - gamma * (1 - p))) == 0
    assert sympy.cancel(chain.d()["A"] - 1 / (1 - gamma * (1 - p))) == 0
    assert chain.d(visitation="stationary") == {"A": 0, "B": 1}


def test_values_of_pinned_and_optimal_policies():
    assert MAZE.V() == {"A": sympy.Rational(90, 29), "B": sympy.Rational(100, 29)}
    assert MAZE.V("*") == {"A": 9, "B": 10}
    assert MAZE.Q("*")["B", "go"] == sympy.Rational(81, 10)


def test_rewards_by_next_state_without_discount():
    bet = MDP(
        ["play", "won", "lost"],
        terminal=["won", "lost"],
        parameters=["p"],
        constants=["c"],
        discount=1,
        transitions={"play": {"won": p / 2, "lost": "(1 - p)/2", "play": 0.5}},
        rewards={"play": {"won": "c"}},
    )
    assert bet.V() == {"play": sympy.Symbol("c") * p, "won": 0, "lost": 0}


def test_a_symbolic_value_checks_again():
    mdp = MDP(2, 1)
    value = mdp.V()["s1"]
    report = Derivation(r"V^\pi(\text{s1})", mdp=mdp).equals(value).equals(value + 1).check()
    assert [step.verdict for step in report.steps] == ["holds", "fails"]


@pytest.mark.parametrize(
    "formula",
    [r"\log 2", "f(A)", r"\gamma^t", "r(s_0,a_0)", r"V^\pi(s)", r"\nabla_\theta J(\theta)", r"\sum_{t=0}^\infty 1"],
)
def test_formulas_without_one_closed_form_are_refused(formula):
    with pytest.raises(DataError):
        MAZE.evaluate(formula)


def test_notes_name_a_saved_mdp(tmp_path):
    MAZE.save(tmp_path / "maze.toml")
    assert MDP.load(tmp_path / "maze.toml").V() == MAZE.V()
    (tmp_path / "notes.tex").write_text("% symcheck: mdp maze.toml\n\\[ Q^*(A, \\text{go}) = 9 = V^\\pi(A) \\]")
    holds, fails = symcheck.check(tmp_path / "notes.tex").steps
    assert (holds.verdict, fails.verdict, fails.counterexample.right) == ("holds", "fails", "90/29")


def test_settings_name_an_mdp_beside_them(tmp_path):
    MAZE.save(tmp_path / "maze.toml")
    (tmp_path / "symcheck.toml").write_text('directives = ["mdp maze.toml"]')
    (tmp_path / "week1").mkdir()
    (tmp_path / "week1" / "notes.md").write_text("$$Q^*(A, \\text{go}) = 9$$")
    assert [step.verdict for step in symcheck.check(tmp_path / "week1").steps] == ["holds"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"start": {"A": 0.5}}, "`start` is not a distribution"),
        ({"start": {"A": 2, "B": -1}}, "`start` is not a distribution"),
        ({"start": {"A": "p", "B": "p"}}, "`start` is not a distribution"),
        ({"start": {"A": "1 + p", "B": "-p"}}, "`start` is not a distribution"),
        ({"transitions": {"A": "B"}}, "`transitions.B` is not a distribution"),
        ({"start": "C"}, "has the key `C`"),
        ({"rewards": {"A": "q"}}, "`rewards.A` must be a number"),
        ({"rewards": {"A": "1/0"}}, "`rewards.A`"),
        ({"rewards": {"A": "__import__('os').getcwd()"}}, "can't be read|must be a number"),
        ({"rewards": {"A": float("inf")}}, "must be a number"),
        ({"discount": 1.5}, "between 0 and 1"),
        ({"terminal": ["B"]}, "keys among A"),
        ({"states": ["s", "B"]}, "repeats a name, or uses"),
        ({"parameters": [r"\gamma"]}, "can't name a parameter"),
    ],
)
def test_what_is_no_mdp_is_refused(change, message):
    with pytest.raises(DataError, match=message):
        MDP(**CHAIN | change)


@pytest.mark.parametrize(
    ("argument", "message"),
    [
        ("none.toml", "does not exist"),
        ("{states = ['A']}", "version = 1"),
        ("{version = 1, state = ['A']}", "unknown key `state`"),
        ("{version = 1", "not valid TOML"),
    ],
)
def test_a_bad_directive_is_an_error(argument, message):
    report = symcheck.check_text(f"<!-- symcheck: mdp {argument} -->")
    assert report.exit_code == 2 and message in report.errors[0].message
