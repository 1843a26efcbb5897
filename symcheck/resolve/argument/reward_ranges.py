"""The range of rewards in words: "rewards are nonnegative", "lie between 0 and 1", "are bounded by R"."""

import re
from collections.abc import Iterator
from contextlib import suppress

from symcheck.resolve import letters
from symcheck.resolve.argument import intents
from symcheck.resolve.argument.cues import Cue, Found
from symcheck.resolve.argument.sentences import FORMULA, Sentence
from symcheck.resolve.argument.templates import filled, inline_tree, tree_of
from symcheck.resolve.entries import Force
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Group, Node, Unreadable, operands

REACH = 60  # characters after the word for rewards
SIGNS = {Cue.NONNEGATIVE: ("≥", r"\ge"), Cue.POSITIVE: (">", ">"), Cue.NONPOSITIVE: ("≤", r"\le")}
_VALUE = re.compile(rf"(?<![a-z\d.])-?\d+(?:\.\d+)?|{FORMULA}")
_CLAUSE = re.compile(r"(?:\[[^\]]*\]|[^,;，；])*")

Range = tuple[str, Node, Force]  # in words, in the notation, and how firmly it can be meant


def _values(sentence: Sentence, start: int, end: int) -> Iterator[Node]:
    """Yield the numbers, constants and intervals in a part of a sentence."""
    formulas = dict(sentence.inlines)
    for match in _VALUE.finditer(sentence.text, start, end):
        with suppress(Unreadable, KeyError):
            tree = inline_tree(formulas[match.start()]) if match[0] == FORMULA else tree_of(match[0])
            if not any(map(letters.sort_of, letters.symbols_in(tree))) and plain(tree) not in letters.REWARD_NAMES:
                yield tree


def _between(low: Node, high: Node, most: Force = Force.STATED) -> Range:
    return f"rewards lie in [{plain(low)}, {plain(high)}]", filled((r"Y \le r(s,a) \le Z",), Y=low, Z=high)[0], most


def reward_ranges(sentence: Sentence, found: Found) -> Iterator[Range]:
    clause = _CLAUSE.match(sentence.text, found.end, found.end + REACH)
    end = clause.end() if clause else found.end
    values = list(_values(sentence, found.end, end))
    bounds = sentence.between(found.end, end, Cue.BOUNDED)
    signs = [x for x in sentence.between(found.start - 14, end, *SIGNS) if not intents.is_denied(sentence, x.start)]
    if values and isinstance(values[0], Group) and values[0].bracket == "[" and len(operands(values[0].body)) == 2:
        low, high = operands(values[0].body)
        yield _between(low, high)
    elif len(values) == 2 and (sentence.between(found.end, end, Cue.BETWEEN) or "[" in sentence.text[found.end : end]):
        yield _between(values[0], values[1])
    elif values and bounds:
        size = filled((r"|r(s,a)| \le Y",), Y=values[0])[0]
        yield f"rewards are at most {plain(values[0])} in size", size, Force.LIKELY
        yield _between(tree_of("0"), values[0], Force.LIKELY if signs else Force.MENTIONED)
    elif len(signs) == 1:
        shown, sign = SIGNS[signs[0].cue]
        # "A positive reward makes an action likelier" supposes nothing.
        is_said = signs[0].start > found.start or intents.stance(sentence, found.start).cue in (Cue.SUPPOSE, Cue.LET)
        is_general = is_said and (signs[0].cue is Cue.NONNEGATIVE or sentence.has(Cue.SUPPOSE, Cue.LET, Cue.ANY))
        yield f"rewards are {shown} 0", tree_of(f"r(s,a) {sign} 0"), Force.STATED if is_general else Force.MENTIONED
