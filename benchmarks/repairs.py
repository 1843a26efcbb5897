"""Seed one slip at a time in derivations/, and count how often the first fix offered mends it.

    python benchmarks/repairs.py [--slips N] [--seed N] [--misses]

The slips are made by regular expressions on the text, and share no code with the repairs.
"""

import argparse
import re
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import NamedTuple

from symcheck.checking.options import Options
from symcheck.checking.results import Step
from symcheck.checking.walker import Walker
from symcheck.documents import Loader, Math
from symcheck.explain import explain

DERIVATIONS = Path(__file__).parent.parent / "derivations"
SCRIPT = r"(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\[a-zA-Z]+|\w)"
BARE = r"(?<![a-zA-Z\\])"
# Each kind is a list of patterns, with what to put in place of a match.
REPORTED = {
    "sign": [(r" \+ ", " - "), (r" - ", " + ")],
    "discount dropped": [
        (r"\\gamma (?=[\\A-Za-z])(?!\\right)", ""),
        (rf"\\gamma\^{SCRIPT} (?=[\\A-Za-z])(?!\\right)", ""),
    ],
    "discount added": [(r"(?<=[=+-] )(?=[VQrRv][\^_(])", r"\\gamma ")],
    "normaliser dropped": [
        (r"\\frac\{1\}\{1 ?- ?\\gamma\} (?=\S)", ""),
        (r"\(1 ?- ?\\(?:gamma|lambda)\) (?=\\)(?!\\right)", ""),
    ],
    "time off by one": [(r"_\{([tkh]) ?\+ ?1\}", r"_\1"), (r"(?<=[sSaArRG])_([tk])\b", r"_{\1+1}")],
    "bound or power off by one": [
        (r"= ?0\}\^", "=1}^"),
        (r"\^\{([TnH]) ?- ?1\}", r"^\1"),
        (r"(?<=gamma)\^([tkn])\b", r"^{\1+1}"),
    ],
    "wrong index letter": [(r"(?<=[_^])k\b", "t"), (r"(?<=[sa]_)t\b", "0")],
    "prime": [(rf"{BARE}([sa])'", r"\1"), (r"\(s\)", "(s')")],
    "wrong policy": [(r"\\tilde ?\\pi|\\pi'", r"\\pi"), (r"\^\*", r"^\\pi")],
    "wrong value": [(rf"{BARE}Q(\^{SCRIPT})\((s'?), a'?\)", r"V\1(\2)"), (rf"{BARE}A(?=\^)", "Q")],
    "sum dropped": [(r"\\sum_(?:[sa]\b|\{[sa]'\}) ", "")],
    "weight dropped": [(r"(?<= )(?:\\pi|P)\([sa]'? \\mid [^()]*\) (?=[\\A-Za-z])(?!\\right)", "")],
    "condition dropped": [(r", A_t = a", ""), (r" \\mid [Ss]_[t0] = s(?= ?(?:\\right)?\])", "")],
    "brackets dropped": [(r"(?<!\}) \\left\(((?:(?!\\left|\\right).)*)\\right\)(?![\^_])", r" \1")],
    "max": [(r"\\max_", r"\\min_"), (r"(?<!\\arg)\\max_a", r"\\arg\\max_a")],
    "inequality reversed": [(r"\\le\b", r"\\ge"), (r"\\ge\b", r"\\le")],
    "typo": [(r"s_\{t ?\+ ?1\}", "st+1"), (r"s_0", "s_o"), (r"\\sim ", r"\\tilde ")],
}
# Damage of any sort, with no thought for what an edit could undo.
ARBITRARY = {
    "any token deleted": [
        (r"\\(?!left|right|begin|end|mathbb|frac|text|q?quad)[a-zA-Z]+|(?<![a-zA-Z\\{^_])[a-zA-Z0-9](?![a-zA-Z])", " ")
    ],
    "any call deleted": [(rf"(?<=[ \[])(?:\\[a-z]+|[A-Za-z])(?<!\\left)(?:[_^]{SCRIPT})*\([^()]*\)", "")],
    "any call doubled": [(rf"(?<=[ \[])((?:\\[a-z]+|[A-Za-z])(?<!\\left)(?:[_^]{SCRIPT})*\([^()]*\))", r"\1 \1")],
    "any sign made a product": [(r" [+-] ", r" \\cdot ")],
    "any digit changed": [(r"(?<!\d)[012](?!\d)", "3")],
    "any Greek letter changed": [(r"\\(?:gamma|lambda|mu|epsilon|alpha)\b", r"\\beta")],
}
KINDS = REPORTED | ARBITRARY


class Slip(NamedTuple):
    kind: str
    path: Path
    start: int
    end: int
    text: str


def slips_in(path: Path) -> Iterator[Slip]:
    document = Loader().file(path)
    for math in document.items:
        if isinstance(math, Math) and math.display and math.source == document.source:
            for kind, rules in KINDS.items():
                for pattern, replacement in rules:
                    for match in re.compile(pattern).finditer(document.source.text, *math.span):
                        yield Slip(kind, path, *match.span(), match.expand(replacement))


def walked(text: str, path: Path) -> Walker:
    walker = Walker(Loader().text(text, str(path)), Options())
    walker.walk()
    return walker


def verdicts(walker: Walker) -> list[str]:
    return [case.step.verdict for case in walker.cases]


class Result(NamedTuple):
    mended: bool
    first: Step
    seconds: float
    failures: int


def attempt(slip: Slip, original: Walker) -> Result | None:
    """Return None for a slip that breaks no step, or that changes a definition or the number of steps."""
    source = original.document.source.text
    text = source[: slip.start] + slip.text + source[slip.end :]
    steps = [case.step for case in original.cases]
    touched = [x for x in steps if x.left_side.span.start <= slip.end and slip.start <= x.right_side.span.end]
    if not touched or any(step.verdict != "holds" for step in touched):
        return None
    walker = walked(text, slip.path)
    if len(walker.cases) != len(steps):
        return None
    broken = [case.step for case, step in zip(walker.cases, steps, strict=True) if case.step.verdict != step.verdict]
    if not broken or any(step.verdict == "defines" for step in broken):
        return None
    chains = {step.chain for step in broken}
    started = time.process_time()
    explain([case for case in walker.cases if case.step.chain in chains], walker.readings, lambda path: True, None)
    seconds, failures = time.process_time() - started, sum(step.verdict == "fails" for step in broken)
    first = next((step for step in broken if step.fix), broken[0])
    fixed = first.fix and text[: first.fix.start] + first.fix.replacement + text[first.fix.end :]
    mended = bool(fixed) and (fixed == source or verdicts(walked(fixed or "", slip.path)) == verdicts(original))
    return Result(mended, first, seconds, failures)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--slips", type=int, default=10, help="how many of each kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--misses", action="store_true", help="print each slip that was not mended")
    options = parser.parse_args()
    paths = sorted(path for path in DERIVATIONS.glob("*.md") if path.name != "README.md")
    originals = {path: walked(path.read_text("utf-8"), path) for path in paths}
    slips = [slip for path in paths for slip in slips_in(path)]
    Random(options.seed).shuffle(slips)
    tried: Counter[str] = Counter()
    mended: Counter[str] = Counter()
    results = []
    for slip in slips:
        if tried[slip.kind] < options.slips and (result := attempt(slip, originals[slip.path])):
            tried[slip.kind] += 1
            mended[slip.kind] += result.mended
            results.append(result)
            if options.misses and not result.mended:
                step, old = result.first, originals[slip.path].document.source.text[slip.start : slip.end]
                print(f"{slip.kind}: {slip.path.name}:{step.line}: `{slip.text}` for `{old}`: {step.message}")
                print(f"    {step.left} {step.relation} {step.right}\n    fix: {step.fix and step.fix.description}")
    for name, kinds in (
        *((kind, [kind]) for kind in KINDS),
        ("REPORTED", REPORTED),
        ("ARBITRARY", ARBITRARY),
        ("ALL", KINDS),
    ):
        right, total = (sum(count[kind] for kind in kinds) for count in (mended, tried))
        print(f"{name:28}{right:4} of {total:<4}{right / max(total, 1):5.0%}")
    wrong = sum(result.first.fix is not None and not result.mended for result in results)
    print(f"{wrong} fixes mend their own step but leave another broken")
    seconds, failures = (sum(column) for column in zip(*((x.seconds, x.failures) for x in results), strict=True))
    print(f"{1000 * seconds / failures:.0f} ms of CPU time a failing step")


if __name__ == "__main__":
    main()
