from fractions import Fraction
from random import Random

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.oracle.arithmetic import Jet, Undefined, series, solve
from tests.oracle.comparison import compare, compare_in_setting
from tests.oracle.second_reader import read_three_ways
from tests.oracle.textbook import Textbook
from tests.oracle.trajectories import Process, look
from tests.oracle.world import World

SEEDED = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
HALF = Fraction(1, 2)


@settings(SEEDED, max_examples=200)
@given(st.randoms(use_true_random=False))
def test_symcheck_gives_a_formula_the_value_that_the_oracle_does(random):
    result = compare(random)
    assert result.outcome != "differ", result


def test_few_formulas_go_without_a_value():
    outcomes = [compare(Random(seed)).outcome for seed in range(150)]
    assert outcomes.count("agree") >= 135
    assert "differ" not in outcomes


def test_symcheck_agrees_with_the_oracle_in_the_other_settings():
    results = [compare_in_setting(Random(seed)) for seed in range(120)]
    assert [result for result in results if result.outcome == "differ"] == []
    assert sum(result.outcome == "agree" for result in results) >= 105


@pytest.mark.parametrize("seed", range(25))
def test_a_second_reader_agrees_on_scalar_algebra(seed):
    text, values = read_three_ways(Random(seed))
    assert len(set(values.values())) == 1, (text, values)


def test_the_oracle_sums_a_series_exactly():
    assert series(lambda t: t * HALF**t, 0, 0) == 2
    assert series(lambda t: HALF**t * (t >= 6), 0, 6) == Fraction(1, 32)
    assert series(lambda t: Jet(HALF**t, t * HALF ** (t - 1)), 0, 0) == Jet(2, 4)


@pytest.mark.parametrize("ratio", [1, -1, Fraction(101, 100)])
def test_the_oracle_gives_a_divergent_series_no_sum(ratio):
    with pytest.raises(Undefined):
        series(lambda t: HALF**t + ratio**t, 0, 0)


def test_the_oracle_solves_a_system_that_needs_a_row_swap():
    assert solve([[0, 2], [4, 1]], [6, 5]) == [HALF, 3]


def test_merging_branches_gives_what_enumerating_them_does():
    process = Textbook(World(2, 2), rewards_see_next_state=False).process("π")
    factors = [
        lambda seen, t=t: 1 + look("τ", seen, "action", t) + 3 * look("τ", seen, "state", t + 1) for t in range(5)
    ]
    assert process.mean(*factors) == Process.mean(process, *factors)
