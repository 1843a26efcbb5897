from collections import Counter
from random import Random

import pytest

from symcheck.documents import Loader
from tests.trust.mutation import DERIVATIONS, FAULTS, steps_that_hold
from tests.trust.replaying import random_step, replayed


@pytest.mark.parametrize("name", ["performance-difference", "matrix-form", "policy-gradient-theorem"])
def test_the_oracle_confirms_the_verdict_on_each_slip(name):
    random = Random(0)
    slips = [(step, slip) for step in steps_that_hold(DERIVATIONS / f"{name}.md") for slip in step.slips(random)]
    mutants = [step.mutated(slip) for step, slip in random.sample(slips, 60)]
    assert [mutant for mutant in mutants if mutant.outcome in FAULTS] == []
    assert Counter(mutant.outcome for mutant in mutants)["caught"] >= 8


@pytest.mark.parametrize("explain", [False, True], ids=["as found", "shrunk"])
def test_counterexamples_replay_from_the_json(explain):
    documents = [Loader().text(random_step(Random(seed))) for seed in range(6)]
    documents.append(Loader().file(DERIVATIONS / "errata" / "chain-rule.md"))
    outcomes = [outcome for document in documents for _, outcome in replayed(document, explain)]
    assert len(outcomes) >= 6
    assert set(outcomes) == {"replays"}
