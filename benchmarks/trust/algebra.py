"""Compare symcheck with latex2sympy2 on scalar algebra: `python -m benchmarks.trust.algebra [COUNT]`."""

import sys
from collections import Counter
from random import Random

from tests.oracle.second_reader import read_three_ways


def main(count=3_000):
    outcomes = Counter()
    for seed in range(count):
        text, values = read_three_ways(Random(seed))
        if wrong := [reader for reader, value in values.items() if value != values["oracle"]]:
            print(f"{' and '.join(wrong)} (seed {seed}): {text}", flush=True)
        outcomes.update(
            [f"{reader} differs" for reader in wrong] or ["undefined" if values["oracle"] is None else "agree"]
        )
    print(dict(outcomes))
    return bool(outcomes["symcheck differs"])


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
