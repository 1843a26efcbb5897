"""Replay counterexamples from the JSON report: `python -m benchmarks.trust.counterexamples [COUNT]`.

The false steps are those of derivations/ and tests/verdicts/, and COUNT relations between two random formulas.
"""

import sys
from collections import Counter
from random import Random

from symcheck.documents import Loader
from tests.test_verdicts import FOLDER
from tests.trust.mutation import DERIVATIONS
from tests.trust.replaying import random_step, replayed


def main(count=500):
    documents = [Loader().file(path) for path in sorted([*DERIVATIONS.rglob("*.md"), *FOLDER.glob("*/*")])]
    documents += [Loader().text(random_step(Random(seed)), f"seed-{seed}.md") for seed in range(count)]
    outcomes = Counter()
    for document in documents:
        for form in ("as found", "shrunk"):
            try:
                steps = list(replayed(document, explain=form == "shrunk"))
            except Exception as error:
                steps = [({"line": 1, "left": document.source.text[:200], "relation": "", "right": ""}, repr(error))]
            for step, outcome in steps:
                outcomes[form, outcome if outcome in ("replays", "undecided") else "wrong"] += 1
                if outcome != "replays":
                    print(f"{document.source.path}:{step['line']} {form}: {outcome}", flush=True)
                    print(f"    {step['left']} {step['relation']} {step['right']}")
    print(dict(sorted(outcomes.items())))
    return any(outcome == "wrong" for _, outcome in outcomes)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
