"""Seed false bounds, and count those that are missed: `python -m benchmarks.trust.bounds [SEEDS]`.

Each bound of derivations/ and of the tests' tight bounds is made 2% stronger, and loses a power of 1 - γ. It counts as
false if any seed refutes it, so a false bound that every seed misses is listed as never refuted.
"""

import sys
from collections import Counter
from fractions import Fraction

from symcheck.checking.judge import judge
from symcheck.core import build
from symcheck.core import terms as t
from tests.test_verdicts import FOLDER
from tests.trust.mutation import DERIVATIONS, steps_that_hold


def stronger(claim):
    """Shrink the last term of the larger side, or of the smaller side if that is a difference."""
    small, large = (claim.left, claim.right)[:: 1 if claim.relation[0] == "<" else -1]
    is_penalty = claim.relation[0] == ">" and isinstance(small, t.Add)
    side = small if is_penalty else large
    terms = side.terms if is_penalty else (side,)
    chosen = max(terms, key=lambda term: sum(isinstance(x, t.Fn) for x in t.walk(term)))
    discounts = [x for x in t.walk(chosen) if isinstance(x, t.Param) and x.role == "discount"]
    factors = {"2% smaller": build.number(Fraction(49, 50))}
    if discounts and any(isinstance(x, t.Pow) and x.exponent is build.MINUS_ONE for x in t.walk(chosen)):
        factors["a power short"] = build.subtract(build.ONE, discounts[0])
    for name, factor in factors.items():
        changed = build.add(*(build.mul(factor, x) if x is chosen else x for x in terms))
        yield name, claim._replace(**{"left" if side is claim.left else "right": changed})


def main(seeds=10):
    totals = Counter()
    for path in [*sorted(DERIVATIONS.glob("*.md")), *sorted(FOLDER.glob("analysis/tight-*.md"))]:
        for case in (x.case for x in steps_that_hold(path) if x.case.relation in ("<=", ">=")):
            for name, claim in stronger(case.answer.meaning.claim):
                missed = sum(judge(claim, seed=seed).verdict == "holds" for seed in range(seeds))
                if missed:
                    print(f"{path.stem}:{case.step.line}, {name}: holds with {missed} of {seeds} seeds", flush=True)
                totals.update(
                    {"never refuted": 1} if missed == seeds else {"false": 1, "runs": seeds, "missed": missed}
                )
    print(dict(totals))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
