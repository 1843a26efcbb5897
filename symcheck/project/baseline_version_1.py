r"""Match the entries of a version 1 baseline, which may hold only a piece of each side.

That format stored a side from its first symbol to its last (`x}_{\text{now}} + y`), ended it at a relation sign inside
braces (`\foo{x`), and left out what followed a remark. An entry accepts a step whose sides could have been cut to it.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from symcheck.checking.results import Step
from symcheck.syntax import spellings as sp

# What a sign may be called now, if that is not what it was called then.
_RENAMED = {"approx": ("loose", "other"), "=": ("!=", "other"), "<=": ("other",), ">=": ("other",)} | dict.fromkeys(
    ("<", ">"), ("other",)
)
_SIGN = "|".join(map(re.escape, sorted(sp.RELATIONS, key=len, reverse=True)))
_SIZE = r"\\(?:left\.|right\.|[bB]igg?[lrm]?\.?)"
_OPENING = re.compile(rf"\{{|{_SIZE}|(\\[a-zA-Z]+)\*?(?:\[[^\]]*\])?(?:(?:\{{[^{{}}]*\}})++\{{?|\{{)")
_CLOSING = re.compile(rf"[}}.,;&]|{_SIZE}|\\[,;!:]|\\q?quad|\\limits")
_TEXT = "|".join(map(re.escape, sp.TEXT | sp.SMALL_PRINT))
# A version 1 side could end before any of these.
_CUT = re.compile(rf"{_SIGN}|[(\[]?(?:{_TEXT})|\\forall|\\(?:black)?square|\$|\\\]")
_AFTER_SIGN = re.compile(rf"(?:{_SIGN})\Z")
_LONGEST_WRAPPER = 400


class OldEntry(NamedTuple):
    """Without white space, and without its verdict, which may have changed with the release."""

    left: str
    relation: str
    right: str


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _only_opens(text: str) -> bool:
    position = 0
    while opening := _OPENING.match(text, position):
        if opening[1] in sp.ALIASES or opening[1] in sp.ACCENTS:
            break
        position = opening.end()
    return position == len(text)


def _only_closes(piece: str, rest: str) -> bool:
    """Tell whether `rest` holds only the ends of wrappers with their labels, up to a place where a side was cut."""
    position, depth = 0, 0
    while position < len(rest):
        character, before = rest[position], (piece[-4:] + rest[:position])[-7:]
        if depth or (character == "{" and before.endswith(("}", "}_", "}^", "\\end", "\\limits"))):
            depth += (character == "{") - (character == "}")
            position += 1
        elif (position and character in "_^" and before.endswith(("}", "\\limits"))) or _CUT.match(rest, position):
            return True
        elif closing := _CLOSING.match(rest, position):
            position = closing.end()
        else:
            return False
    return True


def _is_cut_from(piece: str, side: str) -> bool:
    if not piece:
        return not side
    start = side.find(piece)
    while start >= 0:
        before = side[:start]
        opens = _only_opens(before[:_LONGEST_WRAPPER]) or _AFTER_SIGN.search(before[-20:])
        if opens and _only_closes(piece, side[start + len(piece) :]):
            return True
        start = side.find(piece, start + 1)
    return False


def _surrounds(entry: OldEntry, step: Step) -> bool:
    """A formula that can't be split has no sides, so look at the text around its sign."""
    text, (start, end) = step.source.text, step.span
    reach = 4 * (len(entry.left) + len(entry.right)) + _LONGEST_WRAPPER
    before, after = _squeezed(text[max(start - reach, 0) : start]), _squeezed(text[end : end + reach])
    return before.rstrip("&").endswith(entry.left) and after.lstrip("&").startswith(entry.right)


def mark(entries: Sequence[OldEntry], problems: Sequence[Step], steps: Sequence[Step]) -> int:
    """Mark the problems that the entries accept, one each, and count the entries that are left."""
    if not entries:
        return 0
    chains: dict[int, list[Step]] = defaultdict(list)
    for step in steps:
        chains[step.chain].append(step)
    sides = {id(step): (_squeezed(step.left), _squeezed(step.right)) for step in steps}

    def is_same(entry: OldEntry, step: Step) -> bool:
        return (entry.left, entry.right) == sides[id(step)]

    def is_cut(entry: OldEntry, step: Step) -> bool:
        left, right = sides[id(step)]
        if not left and not right:
            return _surrounds(entry, step)
        return _is_cut_from(entry.right, right) and _is_cut_from(entry.left, left)

    def starts_elsewhere(entry: OldEntry, step: Step) -> bool:
        # A left side is the last expression that could be read, and another release may read more or less.
        if not _is_cut_from(entry.right, sides[id(step)][1]):
            return False
        earlier = [other for other in chains[step.chain] if other.span < step.span]
        return any(_is_cut_from(entry.left, side) for other in earlier for side in sides[id(other)])

    unused = list(entries)
    tests: tuple[Callable[[OldEntry, Step], bool], ...] = (is_same, is_cut, starts_elsewhere)
    for matches in tests:
        for step in (step for step in problems if not step.baselined):
            for place, entry in enumerate(unused):
                if step.relation in (entry.relation, *_RENAMED.get(entry.relation, ())) and matches(entry, step):
                    step.baselined = True
                    del unused[place]
                    break
    return len(unused)
