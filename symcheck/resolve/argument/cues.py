"""Find the words that say what a formula is for. They only propose, and the kernel judges. `cues.toml` lists them."""

import re
import tomllib
from collections import Counter
from enum import Enum, auto
from functools import cache
from pathlib import Path
from typing import NamedTuple


class Cue(Enum):
    # What a formula is for
    SUPPOSE = auto()
    SUPPOSE_AFTER = auto()
    IF = auto()
    IF_AFTER = auto()
    LET = auto()
    CONSIDER = auto()  # a weaker "let", which redefines nothing
    CASE = auto()
    DROP = auto()  # withdraws the latest supposition
    SAME = auto()  # takes it up again
    WHERE = auto()
    SUCH = auto()
    REQUIRE = auto()
    SOLVE = auto()
    SATISFY = auto()
    THEN = auto()
    SINCE = auto()
    DEFINE = auto()
    DEFINE_AFTER = auto()
    REDEFINE = auto()
    ALTERNATIVE = auto()
    CALL = auto()
    DENY = auto()
    DENY_AFTER = auto()
    SPECIAL = auto()
    SOME = auto()
    ANY = auto()
    FUNCTION = auto()
    INDUCTION = auto()
    AND = auto()
    FILLER = auto()
    HARMLESS = auto()  # holds another cue, but does not mean it
    # Standard phrases
    GREEDY = auto()
    WITH_RESPECT_TO = auto()
    WITH_RESPECT_TO_AFTER = auto()
    OPTIMAL = auto()
    SUBOPTIMAL = auto()
    OPTIMAL_POLICY = auto()
    FRACTION = auto()
    POSITIVE = auto()
    ZERO = auto()
    BASELINE = auto()
    HISTORY = auto()
    REWARD = auto()
    NONNEGATIVE = auto()
    NONPOSITIVE = auto()
    BETWEEN = auto()
    BOUNDED = auto()
    UNIFORM = auto()
    RESTRICTING = auto()  # says something of the MDP that no phrase covers
    POLICY = auto()
    POLICY_CLASS = auto()  # one that has an optimal policy
    DYNAMICS = auto()
    DETERMINISTIC = auto()
    STATIONARY = auto()
    UNDISCOUNTED = auto()
    COST = auto()
    MINIMISE = auto()
    DISCOUNT = auto()
    VALUE_ITERATION = auto()
    POLICY_ITERATION = auto()
    POLICY_EVALUATION = auto()
    FIXED_POINT = auto()
    BANDIT = auto()
    ERGODIC = auto()
    # What a symbol is
    DISTRIBUTION = auto()
    JOINT = auto()
    RANDOM = auto()
    INDEPENDENT = auto()
    DRAWN = auto()
    STATES = auto()  # it has an entry for each state
    MATRIX = auto()  # says no more than a signature does
    SYMMETRIC = auto()
    DEFINITE = auto()
    SEMIDEFINITE = auto()
    DIAGONAL = auto()
    NONZERO = auto()
    PARTICULAR = auto()  # it is of a special kind, or stands in some relation to others
    # Titles
    RESULT = auto()
    NOTION = auto()  # the title of a definition
    EXAMPLE = auto()
    PROOF = auto()
    ASSUMPTION = auto()


TITLES = (Cue.RESULT, Cue.EXAMPLE, Cue.PROOF, Cue.ASSUMPTION, Cue.NOTION)
# These are written without spaces between words, or join their cues to the word before, and each has its own script.
SCRIPTS = {"Japanese": "[ぁ-ヿ]", "Korean": "[가-힣]", "Chinese": "[一-鿿]"}
LETTERS = "a-zà-öø-ÿа-яё"  # of the languages that put spaces between words
LONGEST_SAMPLE = 20_000


class Found(NamedTuple):
    cue: Cue
    start: int
    end: int


@cache
def _table() -> dict[str, dict[str, str]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


@cache
def _rows(language: str) -> list[tuple[str, Cue]]:
    return [(phrase, Cue[name.upper()]) for name, row in _table()[language].items() for phrase in row.split(", ")]


def _pattern(phrase: str, language: str) -> str:
    pattern = re.escape(phrase).replace(r"\*", f"[{LETTERS}]*")
    return pattern if language in SCRIPTS else f"{pattern}(?![{LETTERS}])"


class Lexicon:
    """The cues of one language. English is always known too, as notes in other languages borrow its terms."""

    def __init__(self, language: str) -> None:
        rows = [(*row, name) for name in dict.fromkeys((language, "English")) for row in _rows(name)]
        self._rows = sorted((row for row in rows if row[1] not in TITLES), key=lambda row: -len(row[0]))
        # Tried one by one, hundreds of phrases would be slow; the first letter rules out most.
        self._by_letter: dict[str, re.Pattern[str]] = {}
        self._starts = re.compile(f"(?<![{LETTERS}])[{LETTERS}]|[ぁ-鿿가-힣]")
        self._cues: dict[str, list[Cue]] = {}
        for phrase, cue, _ in self._rows:
            self._cues.setdefault(phrase[0], []).append(cue)

    def _starting_with(self, letter: str) -> re.Pattern[str]:
        if letter not in self._by_letter:
            patterns = (f"({_pattern(phrase, language)})" for phrase, _, language in self._rows if phrase[0] == letter)
            self._by_letter[letter] = re.compile("|".join(patterns))
        return self._by_letter[letter]

    def find(self, text: str) -> list[Found]:
        """Return the cues of a text in lower case. Of two that overlap, the earlier and then the longer counts."""
        found, position = [], 0
        while start := self._starts.search(text, position):
            match = self._starting_with(start[0]).match(text, start.start()) if start[0] in self._cues else None
            position = match.end() if match else start.end()
            if match and match.lastindex:
                found.append(Found(self._cues[start[0]][match.lastindex - 1], *match.span()))
        return found


@cache
def lexicon(language: str = "English") -> Lexicon:
    return Lexicon(language)


def language_of(text: str) -> str:
    text = text[:LONGEST_SAMPLE].lower()
    words = Counter(re.findall(f"[{LETTERS}]+", text))
    for language, script in SCRIPTS.items():
        if len(re.findall(script, text)) * 20 > words.total():
            return language
    spaced = (language for language in _table() if language not in SCRIPTS)
    return max(spaced, key=lambda name: sum(words[x] for x in {x for x, _ in _rows(name)} if len(x) > 1))


@cache
def _titles() -> dict[str, Cue]:
    return {phrase: cue for language in _table() for phrase, cue in _rows(language) if cue in TITLES}


def title_cue(title: str) -> Cue | None:
    """Tell a lemma, an example or a proof by a title, a class or the name of an environment, in any language."""
    words = [word for word in re.findall(r"[^\W\d_]+", title.lower()) if word not in ("prf", "callout", "ad")]
    # A lone letter, as in Q and A, is a title only by itself.
    return (
        _titles().get(words[0]) if words and (len(words[0]) > 1 or len(words) == 1 or not words[0].isascii()) else None
    )
