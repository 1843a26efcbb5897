from random import Random

import pytest

from symcheck.kernel.analysis import Analysis
from symcheck.prove.claims import prove
from symcheck.prove.facts import Fact
from symcheck.resolve.table import SymbolTable
from tests.oracle.comparison import table_after
from tests.prove.polynomial_values import both_values, differ
from tests.prove.twins import claim_of, random_formula, twin_outcomes
from tests.test_verdicts import check
from tests.trust.mutation import DERIVATIONS

RATIO = r"\frac{\pi(a_k|s_k)}{\pi'(a_k|s_k)}"
LETS = "<!-- symcheck: let f(s), g(s,a) -->\n"


def facts(left, right, relation="="):
    return prove(Analysis(claim_of(left, right, table_after(LETS), {})._replace(relation=relation)))


@pytest.mark.parametrize(
    ("left", "relation", "right", "fact"),
    [
        (r"V^\pi(s)", "=", r"\sum_a \pi(a|s) Q^\pi(s,a)", Fact.BELLMAN),
        (r"Q^\pi(s,a)", "=", r"r(s,a) + \gamma \sum_{s'} P(s'|s,a) V^\pi(s')", Fact.DEFINITION_OF_Q),
        (r"\sum_{t=0}^{T-1} \gamma^t", "=", r"\frac{1-\gamma^T}{1-\gamma}", Fact.GEOMETRIC_SERIES),
        (r"\sum_{t=0}^{T-1} (f(s_{t+1}) - f(s_t))", "=", r"f(s_T) - f(s_0)", Fact.TELESCOPING),
        (r"\sum_a \nabla_\theta \pi_\theta(a|s)", "=", "0", Fact.TOTAL_PROBABILITY),
        (r"V^*(s)", "=", r"\max_a Q^*(s,a)", Fact.OPTIMALITY),
        (r"|\sum_a \pi(a|s) g(s,a)|", "<=", r"\sum_a \pi(a|s) |g(s,a)|", Fact.TRIANGLE),
        (r"\sum_a \pi(a|s) g(s,a)", "<=", r"\max_a g(s,a)", Fact.MAXIMUM),
        (r"V^\pi(s)", "<=", r"V^*(s)", Fact.OPTIMUM),
        (r"\sum_a \pi(a|s) \log \frac{\pi(a|s)}{\pi'(a|s)}", ">=", "0", Fact.JENSEN),
    ],
)
def test_a_proof_names_the_fact_that_it_needs(left, relation, right, fact):
    assert fact in facts(left, right, relation)


def test_a_rearrangement_needs_no_fact():
    assert facts(r"\gamma (V^\pi(s) + f(s))", r"f(s) \gamma + \gamma V^\pi(s)") == ()


@pytest.mark.parametrize(
    ("left", "relation", "right"),
    [
        # Each layout of the two times has its own denominator, which is 0 in the other.
        ("r(s,a)", "=", r"\mathbb{E}_\pi[r(S_t,A_t) \mid S_T = s, A_t = a]"),
        (r"\sqrt{f(s)^2}", "=", "f(s)"),
        (r"\log (f(s)^2)", "=", r"2 \log |f(s)| + \log 2"),
        (r"\sum_{t=0}^\infty 2^t", "=", r"-1"),
        (r"\sum_{t=0}^\infty (f(s_{t+1}) - f(s_t))", "=", r"-f(s_0)"),
        (r"\sum_{t=0}^{T} \gamma^t f(s_t)", "=", r"\sum_{t=1}^{T} \gamma^t f(s_t)"),
        (r"\max_a (f(s) g(s,a))", "=", r"f(s) \max_a g(s,a)"),
        (r"\sum_a g(s,a)", "<=", r"\max_a g(s,a)"),
        (r"f(s) \sum_a \pi(a|s) g(s,a)", "<=", r"f(s) \max_a g(s,a)"),
    ],
)
def test_a_false_claim_has_no_proof(left, relation, right):
    assert facts(left, right, relation) is None


def test_a_weight_that_is_used_twice_is_not_normalised_away():
    weight = rf"\prod_{{k=0}}^{{T}} {RATIO}"
    claim = claim_of(rf"\mathbb{{E}}_{{\pi'}}[({weight}) ({weight}) r(s_T,a_T)]", "1", SymbolTable(), {})
    values = both_values(Analysis(claim), claim.left, Random(3))
    assert values and not differ(values)


def test_a_polynomial_has_the_value_of_its_formula():
    found = []
    for random in map(Random, range(120)):
        text, table, choices = random_formula(random)
        claim = claim_of(text, f"2 ({text})", table, choices)
        found.append(claim and both_values(Analysis(claim), claim.left, random))
        assert not differ(found[-1]), text
    assert sum(map(bool, found)) >= 90


def test_nothing_false_is_proved_of_a_formula_and_its_twin():
    outcomes = [outcome for seed in range(12) for outcome in twin_outcomes(Random(seed), count=2)]
    assert [text for outcome, text in outcomes if outcome == "unsound"] == []
    assert any(outcome == "proved" for outcome, _ in outcomes)


@pytest.mark.parametrize(
    "name", ["value-and-visitation", "performance-difference", "chain-rule", "trajectory-factorisation"]
)
def test_each_true_step_of_the_handouts_is_proved(name):
    steps = check((DERIVATIONS / f"{name}.md").read_text(encoding="utf-8")).steps
    assert {step.proved for step in steps if step.verdict == "holds"} == {True}
