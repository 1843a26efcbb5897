"""Try to catch the prover out: `python -m benchmarks.trust.proofs values|twins|slips [COUNT] [SEED]`.

values: the polynomial of a random formula has the kernel's value for it.
twins:  nothing false is proved of a random formula and a slip in it.
slips:  nothing false is proved of a step in derivations/ with a slip in it.
"""

import sys
from collections import Counter
from random import Random

from symcheck.kernel.analysis import Analysis
from symcheck.prove.claims import prove
from tests.prove.polynomial_values import both_values, differ
from tests.prove.twins import claim_of, is_refuted, random_formula, twin_outcomes
from tests.trust.mutation import DERIVATIONS, steps_that_hold


def values(count, seed):
    for random in map(Random, range(seed, seed + count)):
        text, table, choices = random_formula(random)
        claim = claim_of(text, f"2 ({text})", table, choices)
        found = claim and both_values(Analysis(claim), claim.left, random)
        yield "unsound" if differ(found) else "agree" if found else "not compared", f"{text}: {found}"


def twins(count, seed):
    for random in map(Random, range(seed, seed + count)):
        yield from twin_outcomes(random)


def slips(count, seed):
    random = Random(seed)
    originals = [step for path in sorted(DERIVATIONS.glob("*.md")) for step in steps_that_hold(path)]
    every = [(original, slip) for original in originals for slip in original.slips(random)]
    for original, slip in random.sample(every, min(count, len(every))):
        claim = original.claim_with(slip)
        if claim is None or claim == original.case.answer.meaning.claim:
            yield "unreadable" if claim is None else "read the same", ""
        elif prove(Analysis(claim)) is None:
            yield "unproved", ""
        else:
            yield "unsound" if is_refuted(claim) else "proved", f"{original.case.step.source.path}: {slip}"


def main(kind, count=1_000, seed=0):
    outcomes = Counter()
    for outcome, text in {"values": values, "twins": twins, "slips": slips}[kind](int(count), int(seed)):
        outcomes[outcome] += 1
        if outcome == "unsound":
            print(text, flush=True)
    print(dict(outcomes.most_common()))
    return bool(outcomes["unsound"])


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
