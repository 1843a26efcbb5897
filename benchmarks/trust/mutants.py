"""Judge single slips in derivations/: `python -m benchmarks.trust.mutants [COUNT] [SEED]`.

Every mutant that is neither caught nor unchecked is printed.
"""

import sys
from collections import Counter
from pathlib import Path
from random import Random

from tests.oracle.refutation import refute
from tests.trust.mutation import DERIVATIONS, FAULTS, Mutant, steps_that_hold


def main(count=6_000, seed=0):
    random, outcomes = Random(seed), Counter()
    originals = [step for path in sorted(DERIVATIONS.glob("*.md")) for step in steps_that_hold(path)]
    unmutated = Counter(refute(original.case.answer.meaning.claim) for original in originals)
    print(f"{len(originals)} steps hold; the oracle refutes {unmutated[True]} and can't decide {unmutated[None]}")
    slips = [(original, slip) for original in originals for slip in original.slips(random)]
    for place in sorted(random.sample(range(len(slips)), min(count, len(slips)))):
        original, slip = slips[place]
        try:
            mutant = original.mutated(slip)
        except Exception as error:
            mutant = Mutant("crash", str(slip), repr(error))
        outcomes[mutant.outcome] += 1
        if mutant.outcome not in ("caught", "unchecked"):
            step = original.case.step
            print(
                f"{mutant.outcome}: {Path(step.source.path).stem}:{step.line}: {mutant.text}  {mutant.detail}",
                flush=True,
            )
    print(f"{outcomes.total()} of {len(slips)} slips: {dict(outcomes.most_common())}")
    return bool(unmutated[True] or any(outcomes[fault] for fault in (*FAULTS, "crash")))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
