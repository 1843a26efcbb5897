"""Say why a step is false, and how to mend it. This layer only proposes: the kernel judges, and no verdict changes."""

from collections import defaultdict

from symcheck.checking.readings import Readings
from symcheck.checking.verdicts import Case
from symcheck.explain.chains import Chain
from symcheck.explain.memory import Memory, fingerprint

_memory = Memory()


def explain(cases: list[Case], readings: Readings) -> None:
    """Fill in the steps of a document that has been walked to its end, so that the readings are final."""
    chains: dict[int, list[Case]] = defaultdict(list)
    for case in cases:
        chains[case.step.chain].append(case)
    for chain in chains.values():
        steps = [case.step for case in chain]
        if not any(step.verdict == "fails" for step in steps):
            Chain(chain, readings).explain()
        elif not _memory.recall(key := fingerprint(chain, readings), steps):
            Chain(chain, readings).explain()
            _memory.keep(key, steps)
