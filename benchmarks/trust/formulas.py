"""Compare symcheck with the oracle on random formulas: `python -m benchmarks.trust.formulas [COUNT] [FIRST SEED]`."""

import re
import sys
from collections import Counter
from random import Random

from tests.oracle.comparison import Comparison, compare, compare_in_setting


def main(count=50_000, first=0):
    outcomes, reasons, features, examples, texts = Counter(), Counter(), Counter(), {}, set()
    for seed in range(first, first + count):
        try:
            result = (compare if seed % 3 else compare_in_setting)(Random(seed), features)
        except Exception as error:
            result = Comparison("crash", "", repr(error))
        outcomes[result.outcome] += 1
        texts.add(result.text)
        if result.outcome in ("differ", "crash"):
            print(f"{result.outcome} (seed {seed}): {result.text}\n    {result.detail}", flush=True)
        elif result.outcome != "agree":
            reason = f"{result.outcome}: {re.sub('`.*?`', '…', result.detail)}"
            reasons[reason] += 1
            examples[reason] = min(examples.get(reason, result.text), result.text, key=len)
    for reason, times in reasons.most_common():
        print(f"{times:6} {reason}\n       {examples[reason]}")
    print(dict(features.most_common()), f"{len(texts)} distinct formulas", dict(outcomes), sep="\n")
    return bool(outcomes["differ"] or outcomes["crash"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
