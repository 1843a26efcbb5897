"""Put one slip into a step that holds, judge that step alone, and ask the oracle whether the verdict is right."""

from copy import copy
from dataclasses import asdict, replace
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from symcheck.checking.options import Options
from symcheck.checking.verdicts import Verdicts
from symcheck.checking.walker import Walker
from symcheck.documents import Loader
from symcheck.syntax.blocks import block_of
from symcheck.syntax.tree import Unreadable
from tests.oracle.arithmetic import Undecided
from tests.oracle.refutation import refute, replay
from tests.trust.slips import slips

DERIVATIONS = Path(__file__).parents[2] / "derivations"
FAULTS = ("false pass", "false alarm", "passed over")


class Mutant(NamedTuple):
    outcome: str
    text: str
    detail: str = ""


def detached(verdicts):
    """Copy all that judging a step changes."""
    twin, readings, grounds = copy(verdicts), copy(verdicts.readings), copy(verdicts.grounds)
    for part in (twin, readings, grounds):
        vars(part).update({name: copy(x) for name, x in vars(part).items() if isinstance(x, list | dict | set)})
    twin.readings = grounds.readings = readings
    twin.argument, twin.grounds = copy(verdicts.argument), grounds
    return twin


def place_of(block, offset):
    """Return the statement with a relation sign at this offset, and the two sides of the sign."""
    for statement in block.statements:
        for place, sign in enumerate(statement.signs):
            if sign.start == offset:
                return statement, *statement.sides[place : place + 2]
    return None


def in_context(slip, math):
    text, (start, end) = math.source.text, slip.span
    before, after = text[math.span.start : start][-45:], text[end : math.span.end][:45]
    return " ".join(f"{before}«{text[start:end]}→{slip.replacement.strip()}»{after}".split())


class Original:
    """A step, with the state that its document was in just before it."""

    def __init__(self, verdicts, case, sign, voice, opens):
        self.verdicts, self.case, self.sign, self.voice, self.opens = verdicts, case, sign, voice, opens

    def slips(self, random):
        case, math = self.case, self.case.right_math
        # A side in the middle of a chain is mutated once, as a right side.
        sides = [case.left, case.right] if self.opens and case.left_math is math else [case.right]
        for side in sides:
            yield from slips([x for x in math.tokens if side.span.start <= x.start < side.span.end], random)

    def _edited(self, slip):
        source, sign = self.case.step.source, self.case.step.span.start
        math, on_left = self.case.right_math.with_edit(slip.span, slip.replacement), slip.span.end <= sign
        block = block_of(math)
        return math, on_left, block, place_of(block, sign + on_left * (len(math.source.text) - len(source.text)))

    def claim_with(self, slip):
        """Read the step with a slip in it as the step itself was read."""
        _, on_left, block, found = self._edited(slip)
        if block.fault or not found or isinstance((side := found[2 - on_left]).parsed, Unreadable):
            return None
        question = replace(self.case.question, likely=None, **{"left" if on_left else "right": side.tree})
        return question.meaning(self.case.answer.choices).claim

    def mutated(self, slip):
        case, shown = self.case, in_context(slip, self.case.right_math)
        math, on_left, block, found = self._edited(slip)
        if block.fault or not found or not found[2].tokens or (on_left and not found[1].tokens):
            sides = [side for statement in block.statements for side in statement.sides]
            noticed = block.fault or found or any(x.tokens and isinstance(x.parsed, Unreadable) for x in sides)
            return Mutant("unchecked" if noticed else "passed over", shown)
        statement, left, right = found
        step = replace(case.step, source=math.source, verdict="unchecked", evidence=None, size=None)
        mutant = replace(case, step=step, left=left if on_left else case.left, right=right, answer=None)
        detached(self.verdicts).decide(mutant, self.sign, statement, self.voice, self.opens, skipped=False)
        outcome, detail = self._outcome(mutant)
        return Mutant(outcome, shown, detail)

    def _outcome(self, mutant):
        step = mutant.step
        if step.verdict not in ("holds", "fails"):
            return step.verdict, step.message
        claim, before = mutant.answer.meaning.claim, self.case.answer.meaning
        if step.verdict == "holds":
            if claim == before.claim:
                return "read the same", ""
            switched = {k: x for k, x in mutant.answer.meaning.consulted.items() if before.consulted.get(k, x) != x}
            outcome = {True: "false pass", False: "harmless", None: "holds, undecided"}[refute(claim)]
            return outcome, f"under {switched}" if switched else ""
        try:
            fault = replay(claim, asdict(step.counterexample))
        except Undecided:
            return "caught, not replayed" if refute(claim) else "fails, undecided", ""
        return ("false alarm", fault) if fault else ("caught", "")


def steps_that_hold(path):
    walker, originals, decide = Walker(Loader().file(path), Options(explain=False)), [], Verdicts.decide

    def recording(verdicts, case, sign, statement, voice, opens, skipped):
        originals.append(Original(detached(verdicts), case, sign, voice, opens))
        decide(verdicts, case, sign, statement, voice, opens, skipped)

    with patch.object(Verdicts, "decide", recording):
        walker.walk()
    return [x for x in originals if x.case in walker.cases and x.case.step.verdict == "holds" and not x.case.is_recast]
