"""Say why a step is false, and how to mend it. This layer only proposes: the kernel judges, and no verdict changes."""

from collections import Counter, defaultdict
from collections.abc import Callable

from symcheck.checking.bugs import describe_bug
from symcheck.checking.cases import Case
from symcheck.checking.readings import Readings
from symcheck.explain.causes import name_causes
from symcheck.explain.chains import ChainExplainer
from symcheck.explain.consequences import Consequences
from symcheck.explain.memory import Memory, fingerprint

# How many edited lines are read for one step. The allowance falls with each chain of the file in which the search
# found no slip: such a file's failures mostly come from what its prose assumes.
READS = (48, 24, 12)

_memory = Memory()


def explain(
    cases: list[Case], readings: Readings, is_wanted: Callable[[str], bool], progress: Callable[[], None] | None
) -> None:
    """Fill in the steps of a document that has been walked to its end, so that the readings are final."""
    chains: dict[int, list[Case]] = defaultdict(list)
    for case in cases:
        if is_wanted(case.step.source.path):
            chains[case.step.chain].append(case)
    fruitless, consequences = Counter[str](), Consequences(cases, readings)
    for cases_of_chain in chains.values():
        path = cases_of_chain[0].step.source.path
        failing = [case for case in cases_of_chain if case.step.verdict == "fails"]
        try:
            chain = ChainExplainer(cases_of_chain, readings, READS[min(fruitless[path], len(READS) - 1)])
            if not failing:
                chain.explain()
                continue
            if progress:
                progress()
            _explain_or_recall(chain)
            fruitless[path] += not any(case.step.fix and not case.step.holds_if for case in cases_of_chain)
            for case in failing:
                consequences.withdraw_if_harmful(case)
        except Exception as error:
            # Edited lines are stranger than any that authors write, and the verdicts don't depend on them.
            _abandon(cases_of_chain, describe_bug(error))
    name_causes(cases, readings)


def _explain_or_recall(chain: ChainExplainer) -> None:
    key, steps = (fingerprint(chain.cases, chain.readings), chain.reads), [case.step for case in chain.cases]
    if not _memory.recall(key, steps):
        chain.explain()
        _memory.keep(key, steps)


def _abandon(cases: list[Case], bug: str) -> None:
    for step in (case.step for case in cases if case.step.verdict in ("fails", "unchecked")):
        step.difference = f"not worked out, owing to {bug}"
        if step.verdict == "fails":
            step.holds_if = step.directive = None
