"""What a sentence says of one of its formulas: that it is supposed, defined, claimed or denied."""

import re
from enum import Enum, auto
from typing import NamedTuple

from symcheck.resolve.argument.cues import LETTERS, Cue, Found
from symcheck.resolve.argument.sentences import FORMULA, Sentence

OPENING = (Cue.SUPPOSE, Cue.IF, Cue.LET, Cue.SUCH, Cue.REQUIRE, Cue.SOLVE, Cue.DEFINE, Cue.CALL, Cue.THEN, Cue.SINCE)
FOLLOWING = {Cue.SUPPOSE_AFTER: Cue.SUPPOSE, Cue.IF_AFTER: Cue.IF, Cue.DEFINE_AFTER: Cue.DEFINE}
_CLAUSE_END = re.compile(r"[,;()，、；（）]")
# What interrupts "suppose that, at every state, ...".
_ASIDE = re.compile(r"\A([^,，]{0,8})[,，][^,，]{1,60}[,，]|\([^()]*\)")
_WORD = re.compile(rf"[{LETTERS}]+|[^\W\d_]{{1,2}}")
MOST_WORDS_BETWEEN = 3


class Intent(Enum):
    CLAIM = auto()
    PREMISE = auto()
    # It stands somewhere in a clause that supposes something. It is a premise if it could be one.
    SUPPOSED_CLAUSE = auto()
    DEMAND = auto()  # what is wanted or required; as above, but an equation is a claim
    SYSTEM = auto()  # equations to solve, which are premises unless they are about the model itself
    DEFINITION = auto()


class Stance(NamedTuple):
    """The cue that governs a place in a sentence, if any."""

    cue: Cue | None
    start: int = -1
    is_adjacent: bool = False


def content_words(sentence: Sentence, start: int, end: int, *known: Cue) -> int:
    text = list(sentence.text[start:end])
    for found in sentence.between(start, end, Cue.FILLER, Cue.AND, Cue.ANY, *known):
        text[found.start - start : found.end - start] = " " * (found.end - found.start)
    return len(_WORD.findall(_ASIDE.sub(r"\1", "".join(text))))


def _following(sentence: Sentence, place: int) -> Found | None:
    """Return the cue of a language that puts the verb last."""
    later = sentence.between(place + 1, len(sentence.text), *FOLLOWING, Cue.THEN, Cue.SINCE)
    is_own = later and later[0].cue in FOLLOWING and not any(place < x < later[0].start for x in sentence.displays)
    return later[0] if is_own else None


def is_denied(sentence: Sentence, place: int) -> bool:
    start = max((match.end() for match in _CLAUSE_END.finditer(sentence.text, 0, place)), default=0)
    end = match.start() if (match := _CLAUSE_END.search(sentence.text, place)) else len(sentence.text)
    start = max([start, *(x for x in sentence.displays if x < place)])
    return bool(sentence.between(start, place, Cue.DENY) or sentence.between(place, end, Cue.DENY_AFTER))


def stance(sentence: Sentence, place: int) -> Stance:
    """Return what governs an inline formula or a phrase."""
    if after := _following(sentence, place):
        return Stance(FOLLOWING[after.cue], place, is_adjacent=True)
    start = max((x for x in sentence.displays if x < place), default=0)
    if sentence.is_assumption and not sentence.between(start, place, Cue.THEN, Cue.SOME, Cue.DEFINE):
        return Stance(Cue.SUPPOSE, 0, is_adjacent=True)
    for found in reversed(sentence.between(start, place, *OPENING, Cue.WHERE, Cue.SOME)):
        # The formulas of "let a > 0 and b > 0" are all next to the cue; the second of "if a > 0, b > 0" is not.
        joints = sentence.between(found.end, place, Cue.AND)
        if found.cue is Cue.LET and joints and FORMULA not in sentence.text[found.end : joints[-1].start]:
            joints = []  # "take logarithms and get ..."
        begin = joints[-1].end if joints else found.end
        gap = sentence.text[begin:place]
        is_listed = FORMULA not in gap or (
            found.cue in (Cue.LET, Cue.SUPPOSE) and not content_words(sentence, begin, place)
        )
        is_adjacent = is_listed and content_words(sentence, begin, place) <= MOST_WORDS_BETWEEN
        if found.cue is Cue.WHERE:
            if is_adjacent or not content_words(sentence, begin, place) or (joints and found.start <= start + 3):
                return Stance(found.cue, found.start, is_adjacent)
        elif found.cue is not Cue.SINCE or not _is_part_of_premise(sentence, found, start):
            return Stance(found.cue, found.start, is_adjacent)
    return Stance(None)


def _is_part_of_premise(sentence: Sentence, found: Found, start: int) -> bool:
    """Whether a "we have" only goes on from the "suppose" or "if" right before it."""
    earlier = sentence.between(start, found.start, *OPENING)
    if not earlier or earlier[-1].cue not in (Cue.SUPPOSE, Cue.IF, Cue.SUCH):
        return False
    gap = sentence.text[earlier[-1].end : found.start]
    return (
        not _CLAUSE_END.search(gap) and FORMULA not in gap and not content_words(sentence, earlier[-1].end, found.start)
    )


def goes_on_after(sentence: Sentence, place: int) -> bool:
    """Whether a conclusion follows a display in the same sentence."""
    return bool(sentence.between(place, len(sentence.text), Cue.THEN, Cue.SINCE)) or sentence.displays[-1] > place


def intent(sentence: Sentence, place: int) -> tuple[Intent, Cue | None]:
    """Return the intent of a display, and the cue that gives it."""
    after = _following(sentence, place)
    if (
        after
        and FORMULA not in sentence.text[place + 1 : after.start]
        and content_words(sentence, place, after.start) < 3
    ):
        return Intent.DEFINITION if after.cue is Cue.DEFINE_AFTER else Intent.PREMISE, FOLLOWING[after.cue]
    earlier = [x for x in sentence.displays if x < place]
    start = earlier[-1] + 1 if earlier else 0
    cues = sentence.between(start, place, *OPENING, *FOLLOWING)
    if sentence.is_assumption and not any(found.cue in (Cue.THEN, Cue.DEFINE) for found in cues):
        return Intent.PREMISE, Cue.SUPPOSE
    if not cues:
        is_listed = (
            bool(earlier) and not content_words(sentence, start, place) and FORMULA not in sentence.text[start:place]
        )
        is_listed = is_listed and (
            bool(sentence.between(start, place, Cue.AND)) or intent(sentence, earlier[-1])[1] is not Cue.IF
        )
        return intent(sentence, earlier[-1]) if is_listed else (Intent.CLAIM, None)
    last, end = cues[-1], cues[-1].end
    if last.cue is Cue.SINCE and _is_part_of_premise(sentence, last, start):
        last = cues[-2]
    gap = _ASIDE.sub(r"\1", sentence.text[end:place])
    is_adjacent = not content_words(sentence, end, place) and FORMULA not in gap
    if last.cue is Cue.LET and is_adjacent and sentence.only_considers(last):
        return Intent.DEMAND, last.cue
    if last.cue in (Cue.DEFINE, Cue.DEFINE_AFTER) or (last.cue is Cue.LET and is_adjacent):
        return Intent.DEFINITION, last.cue
    if last.cue in (Cue.THEN, Cue.SINCE, Cue.LET, Cue.CALL, *FOLLOWING) or is_denied(sentence, last.start):
        return Intent.CLAIM, None
    if last.cue is Cue.SOLVE:
        return Intent.SYSTEM, last.cue
    if last.cue is Cue.REQUIRE:
        return Intent.DEMAND, last.cue
    if is_adjacent:
        return Intent.PREMISE, last.cue
    if last.cue is Cue.IF:
        is_open = "," not in gap and "，" not in gap
        return (
            Intent.SUPPOSED_CLAUSE if goes_on_after(sentence, place) else Intent.DEMAND
        ) if is_open else Intent.CLAIM, last.cue
    is_condition = any(not content_words(sentence, x.end, place) for x in sentence.between(end, place, Cue.SATISFY))
    is_open = last.cue is not Cue.SUPPOSE or is_condition or not _CLAUSE_END.search(gap)
    return (Intent.SUPPOSED_CLAUSE, last.cue) if is_open else (Intent.CLAIM, None)
