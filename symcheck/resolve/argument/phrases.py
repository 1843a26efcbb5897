"""Standard hypotheses in words: "π' is greedy", "the iterates of value iteration", "β is the discount".

Who is greedy with respect to what is told by the kinds of the formulas near the cue, not by any language's grammar.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from symcheck.resolve import letters, traits
from symcheck.resolve.argument import intents, withdrawals
from symcheck.resolve.argument.cues import Cue, Found
from symcheck.resolve.argument.reward_ranges import reward_ranges
from symcheck.resolve.argument.sentences import FORMULA, Sentence
from symcheck.resolve.argument.templates import CERTAIN_MOVES, filled, heads, inline_tree, tree_of
from symcheck.resolve.entries import (
    Aim,
    Discount,
    Doubt,
    Entry,
    Extent,
    Force,
    Origin,
    Phrase,
    PolicyLetter,
    Usage,
)
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.printing import mark, plain, stem
from symcheck.syntax.tree import Node, Symbol, Unreadable, is_named

NEAR = 45  # characters between a cue and the formula that it speaks of
# Y is the subject, Z what it is relative to, and E the ε of an ε-greedy policy.
GREEDY = (r"Y(s) := \text{greedy}(Z)(s)",)
EPSILON_GREEDY = (r"Y(a|s) := (1 - E) [a = \text{greedy}(Z)(s)] + \frac{E}{|\mathcal{A}|}", r"0 \le E \le 1")
DETERMINISTIC = (r"Y(a|s) \in \{0, 1\}",)
MIXING = (r"P(s'|s,a) > 0",)
UNIFORM = (r"Y(a|s) := \frac{1}{|\mathcal{A}|}",)
STATIONARY = (r"Y(s) := \text{stationary}(Z)(s)",)
ZERO = ("Y := 0",)
UNDISCOUNTED = (r"\gamma = 1",)
ITERATIONS = {
    Cue.POLICY_ITERATION: ("policy iteration", r"Y_{k+1}(s) := \text{greedy}(Y_k)(s)"),
    Cue.VALUE_ITERATION: ("value iteration", r"Y_{k+1}(Z) := (T^* Y_k)(Z)"),
    Cue.POLICY_EVALUATION: ("policy evaluation", r"Y_{k+1}(Z) := (T^\pi Y_k)(Z)"),
}
RANGES = {Cue.FRACTION: ("lies between 0 and 1", r"0 \le Y \le 1"), Cue.POSITIVE: ("is positive", "Y > 0")}
NOTIONS = {Cue.BASELINE: traits.BASELINE, Cue.HISTORY: traits.HISTORY, Cue.BANDIT: traits.BANDIT}
PI, EPSILON, BEST = Symbol("π"), Symbol("ε"), Symbol("Q", sup=Symbol("*"))


class Mention(NamedTuple):
    """A symbol that an inline formula is about."""

    place: int
    symbol: Symbol
    is_applied: bool


def _mentions(sentence: Sentence) -> list[Mention]:
    found = []
    for place, math in sentence.inlines:
        with suppress(Unreadable, RecursionError):
            found += [Mention(place, *head) for head in heads(inline_tree(math))]
    return found


class _PhraseReader:
    def __init__(self, sentence: Sentence, table: SymbolTable, in_statement: bool) -> None:
        self.sentence, self.table, self.in_statement = sentence, table, in_statement
        self.mentions = _mentions(sentence)
        self.described: set[Symbol] = set()

    def _is_policy(self, symbol: Symbol) -> bool:
        return symbol.name in ("π", "μ") or self.table.latest(PolicyLetter, symbol.name) is not None

    def _is_object(self, mention: Mention) -> bool:
        before = self.sentence.between(mention.place - 30, mention.place, Cue.WITH_RESPECT_TO)
        is_next = bool(before) and FORMULA not in self.sentence.text[before[-1].end : mention.place]
        return is_next or bool(self.sentence.between(mention.place, mention.place + 4, Cue.WITH_RESPECT_TO_AFTER))

    def _nearest(self, found: Found, mentions: list[Mention], reach: int = NEAR) -> list[Mention]:
        """Return the mentions of the one formula that is nearest to a cue."""
        distances = {x.place: max(found.start - x.place, x.place - found.end) for x in mentions}
        best = min(distances, key=lambda place: (distances[place], place), default=None)
        return [x for x in mentions if x.place == best and distances[x.place] <= reach]

    def _policies(self, found: Found, reach: int = NEAR) -> list[Mention]:
        candidates = [x for x in self.mentions if self._is_policy(x.symbol) and not self._is_object(x)]
        return self._nearest(found, candidates, reach)

    def _strength(self, found: Found, subject: Mention | None) -> tuple[Force, Extent]:
        """Say how firmly the sentence states a phrase, and for how long."""
        sentence, place = self.sentence, min(found.start, subject.place) if subject else found.start
        cue = intents.stance(sentence, place).cue
        is_conditional = sentence.between(found.end, len(sentence.text), Cue.IF, Cue.SUCH) and cue is None
        if sentence.has(Cue.SPECIAL):
            return Force.STATED, Extent.SENTENCE
        if cue is Cue.IF and not self.in_statement:
            return Force.STATED, Extent.DEDUCTION
        if cue in (Cue.THEN, Cue.SINCE, Cue.REQUIRE, Cue.SOLVE, Cue.CALL) or is_conditional or not subject:
            return Force.MENTIONED, Extent.SECTION if subject and subject.symbol != PI else Extent.PARAGRAPH
        # "The greedy policy π" may only name a notion; "π is greedy" says something of π.
        is_notion = cue is None and subject.place > found.start and subject.symbol == PI
        return (Force.MENTIONED, Extent.PARAGRAPH) if is_notion else (Force.STATED, Extent.SECTION)

    def _origin(self, found: Found, place: int | None, text: str, lasts: Extent) -> Origin:
        sentence = self.sentence
        items = sorted(sentence.items, key=lambda item: abs(item[0] - (found.start if place is None else place)))
        source, offset = (items[0][1].source, items[0][1].span.start) if items else (sentence.source, sentence.offset)
        assert source is not None
        return Origin("sentence", lasts, text, source.position(offset)[0], source.path)

    def _phrase(
        self, found: Found, subject: Mention | None, text: str, relations: tuple[Node, ...], most: Force = Force.STATED
    ) -> Phrase:
        force, lasts = self._strength(found, subject)
        origin = self._origin(found, subject and subject.place, text, lasts)
        is_apart = found.cue is Cue.DETERMINISTIC or min(force, most) is not Force.STATED
        return Phrase(relations if is_apart else subject and subject.symbol, relations, min(force, most), origin=origin)

    def _epsilon(self, found: Found) -> Symbol | None:
        before = self.sentence.text[max(found.start - 10, 0) : found.start].rstrip(" -–‐")
        if before.endswith(("ε", "ϵ", "epsilon", "eps")):
            return EPSILON
        near = (x.symbol for x in self.mentions if 0 < found.start - x.place <= 3 and not x.is_applied)
        return next((symbol for symbol in near if symbol.name in "εδαη"), None)

    def greedy(self, found: Found) -> Iterator[Entry]:
        subjects, epsilon = self._policies(found), self._epsilon(found)
        subject = subjects[-1] if subjects else None
        policy = subject.symbol if subject else Symbol("π", primes=1)
        values = letters.STATE_VALUES | letters.ACTION_VALUES
        others = [x for x in self.mentions if x is not subject and (x.symbol.name in values or self._is_object(x))]
        named = self._nearest(found, [x for x in others if self._is_object(x)] or others, 2 * NEAR)
        usual = [Symbol("Q", sup=PI), Symbol("Q"), Symbol("V"), Symbol("v")]
        self.described.add(policy)
        for target in [named[0].symbol] if named else usual:
            kind = f"{plain(epsilon)}-greedy" if epsilon else "greedy"
            text = f"{plain(policy)} is {kind} with respect to {plain(target)}"
            if policy == PI and PI in letters.symbols_in(target):  # greedy for its own values, and so optimal
                target = BEST
                if epsilon:
                    continue
            relations = filled(EPSILON_GREEDY if epsilon else GREEDY, Y=policy, Z=target, E=epsilon or EPSILON)
            yield self._phrase(found, subject, text, relations, Force.STATED if named else Force.LIKELY)

    def _has_own_model(self, policy: Symbol) -> bool:
        """Whether there is a second MDP with the accent of a policy, in which π̂ is then optimal."""
        others = (x for x in self.mentions if x.symbol.accent == policy.accent and x.symbol.name != policy.name)
        return any(others) or bool(self.table.latest(Usage, traits.SECOND_KERNEL.of(mark(policy.accent))))

    def optimal(self, found: Found) -> Iterator[Entry]:
        if self.sentence.text[: found.start].endswith("-"):
            return
        if found.cue is Cue.OPTIMAL_POLICY and not self.mentions:
            yield self._phrase(found, None, "the policy is optimal", filled(GREEDY, Y=PI, Z=BEST))
        for subject in self._policies(found, NEAR // 2):
            policy = subject.symbol
            if policy not in self.described and not letters.mentions(policy, "*"):
                own = replace(BEST, accent=policy.accent)
                for target in dict.fromkeys([own] if self._has_own_model(policy) else [own, BEST]):
                    most = Force.LIKELY if policy.accent else Force.STATED
                    relations = filled(GREEDY, Y=policy, Z=target)
                    yield self._phrase(found, subject, f"{plain(policy)} is optimal", relations, most)

    def deterministic(self, found: Found) -> Iterator[Entry]:
        nouns = self.sentence.between(found.start - NEAR // 2, found.end + NEAR // 2, Cue.DYNAMICS, Cue.POLICY)
        noun = min(nouns, key=lambda x: max(x.start - found.end, found.start - x.end), default=None)
        if noun and noun.cue is Cue.DYNAMICS:
            yield self._supposed(found, None, "transitions are deterministic", filled(CERTAIN_MOVES))
            return
        if noun and not self._policies(found):
            yield self._supposed(found, None, "π is deterministic", filled(DETERMINISTIC, Y=PI))
        for subject in self._policies(found):
            relations = filled(DETERMINISTIC, Y=subject.symbol)
            yield self._phrase(found, subject, f"{plain(subject.symbol)} is deterministic", relations)

    def stationary(self, found: Found) -> Iterator[Entry]:
        laws = [x for x in self.mentions if x.symbol.name in ("d", *"μρνξψD")]
        for subject in self._nearest(found, laws):
            symbol = subject.symbol
            scripts = [x for x in (symbol.sub, symbol.sup) if x and letters.is_policy_letter(x)]
            relations = filled(STATIONARY, Y=symbol, Z=scripts[0] if scripts else PI)
            # Many authors call the discounted visitation stationary, so a step is only tried this way too.
            yield self._phrase(
                found, subject, f"{plain(symbol)} is the stationary distribution", relations, Force.LIKELY
            )

    def undiscounted(self, found: Found) -> Iterator[Entry]:
        is_stated = intents.stance(self.sentence, found.start).cue in (Cue.SUPPOSE, Cue.LET)
        force, lasts = (Force.RIVAL, Extent.SECTION) if is_stated else (Force.MENTIONED, Extent.PARAGRAPH)
        origin = self._origin(found, None, "rewards are not discounted", lasts)
        yield Phrase(found.cue, filled(UNDISCOUNTED), force, "γ", origin=origin)

    def iterates(self, found: Found) -> Iterator[Entry]:
        method, template = ITERATIONS[found.cue]
        names = "π" if found.cue is Cue.POLICY_ITERATION else "VvQq"
        indexed = [
            x for x in self.mentions if x.symbol.name in names and any(map(letters.is_index, _scripts(x.symbol)))
        ]
        subject = next(iter(indexed), None)
        symbols = [subject.symbol] if subject else [Symbol(name) for name in names]
        relations = tuple(
            filled((template,), Y=replace(x, sub=None, sup=None), Z=tree_of("s, a" if x.name in "Qq" else "s"))[0]
            for x in symbols
        )
        text = f"{stem(symbols[0])}_k are the iterates of {method}"
        is_stated = subject and self._strength(found, subject) == (Force.STATED, Extent.SECTION)
        origin = self._origin(found, subject and subject.place, text, Extent.SECTION)
        yield Phrase(relations, relations, Force.STATED if is_stated else Force.LIKELY, origin=origin)

    def ranged(self, found: Found) -> Iterator[Entry]:
        """A probability or a step size lies between 0 and 1, and a temperature or a tolerance is positive."""
        words, template = RANGES[found.cue]
        for subject in self._nearest(found, self.mentions, NEAR // 2):
            if subject.symbol.name in "αβεηpσ" and not subject.is_applied:
                relations = filled((template,), Y=subject.symbol)
                origin = self._origin(found, subject.place, f"{plain(subject.symbol)} {words}", Extent.RESULT)
                yield Phrase(relations, relations, Force.LIKELY, origin=origin)

    def zero(self, found: Found) -> Iterator[Entry]:
        for subject in self._nearest(found, self.mentions, NEAR // 2):
            origin = self._origin(found, subject.place, f"{plain(subject.symbol)} is zero", Extent.SECTION)
            relations = filled(ZERO, Y=subject.symbol)
            yield Phrase(relations, relations, Force.RIVAL, origin=origin)
            yield Doubt(subject.symbol, origin=origin)

    def rewards(self, found: Found) -> Iterator[Entry]:
        for place, (text, relation, most) in enumerate(reward_ranges(self.sentence, found)):
            force, lasts = self._strength(found, Mention(found.start, Symbol("r"), False))
            origin = self._origin(found, None, text, Extent.RESULT if lasts is Extent.SECTION else lasts)
            yield Phrase((found.cue, place, min(force, most)), (relation,), min(force, most), origin=origin)

    def uniform(self, found: Found) -> Iterator[Entry]:
        subject = next(iter(self._policies(found)), None)
        if subject or self.sentence.between(found.start - NEAR, found.end + NEAR, Cue.POLICY):
            policy = subject.symbol if subject else PI
            yield self._supposed(found, subject, f"{plain(policy)} is uniform", filled(UNIFORM, Y=policy))

    def restricting(self, found: Found) -> Iterator[Entry]:
        """What is concluded from "suppose that there is only one action" can't be judged without it."""
        cue = intents.stance(self.sentence, found.start).cue
        is_of_a_matrix = found.cue is Cue.SYMMETRIC and not self.sentence.has(Cue.DYNAMICS, Cue.POLICY)
        if not is_of_a_matrix and (cue is Cue.SUPPOSE or (cue is Cue.LET and not self.sentence.displays)):
            yield Doubt(None, origin=self._origin(found, None, "", Extent.DEDUCTION))

    def _supposed(self, found: Found, subject: Mention | None, text: str, relations: tuple[Node, ...]) -> Phrase:
        """Return a phrase that needs no symbol as its subject, as long as the sentence supposes it."""
        is_supposed = intents.stance(self.sentence, found.start).cue in (Cue.SUPPOSE, Cue.LET, Cue.IF)
        stand_in = Mention(found.start, Symbol("·"), False) if is_supposed else None
        return self._phrase(found, subject or stand_in, text, relations, Force.STATED if is_supposed else Force.LIKELY)

    def notion(self, found: Found) -> Iterator[Entry]:
        """Once the text speaks of baselines or histories, their usual letters are no guess."""
        if not self.table.latest(Usage, NOTIONS[found.cue]):
            yield Usage(NOTIONS[found.cue], origin=self._origin(found, None, "", Extent.DOCUMENT))

    def ergodic(self, found: Found) -> Iterator[Entry]:
        origin = self._origin(found, None, "the chain is ergodic", Extent.RESULT)
        if not self.table.latest(Usage, traits.ERGODIC):
            yield Usage(traits.ERGODIC, origin=origin)
            yield Phrase(found.cue, filled(MIXING), Force.STATED, origin=origin)

    def costs(self, found: Found) -> Iterator[Entry]:
        has_cost = any(x.symbol.name in "cC" and x.is_applied for x in self.mentions)
        if self.sentence.has(Cue.COST) and (has_cost or not self.mentions) and not self.sentence.displays:
            yield Aim(True, origin=self._origin(found, None, "", Extent.RESULT))

    def discount(self, found: Found) -> Iterator[Entry]:
        constants = [x for x in self.mentions if plain(x.symbol) in (*"γαβδρ",) and not x.is_applied]
        nearest = self._nearest(found, self.mentions, NEAR // 2)
        if len(nearest) == 1 and nearest[0] in constants and not any(is_named(x.symbol, "γ") for x in self.mentions):
            yield Discount(nearest[0].symbol.name, origin=self._origin(found, nearest[0].place, "", Extent.RESULT))


def _scripts(symbol: Symbol) -> list[Node]:
    return [script for script in (symbol.sub, symbol.sup) if script]


READERS = {
    Cue.GREEDY: _PhraseReader.greedy,
    Cue.OPTIMAL: _PhraseReader.optimal,
    Cue.OPTIMAL_POLICY: _PhraseReader.optimal,
    **dict.fromkeys(RANGES, _PhraseReader.ranged),
    Cue.DETERMINISTIC: _PhraseReader.deterministic,
    Cue.STATIONARY: _PhraseReader.stationary,
    Cue.UNDISCOUNTED: _PhraseReader.undiscounted,
    Cue.MINIMISE: _PhraseReader.costs,
    Cue.ZERO: _PhraseReader.zero,
    Cue.RESTRICTING: _PhraseReader.restricting,
    Cue.UNIFORM: _PhraseReader.uniform,
    Cue.ERGODIC: _PhraseReader.ergodic,
    Cue.SYMMETRIC: _PhraseReader.restricting,
    **dict.fromkeys(NOTIONS, _PhraseReader.notion),
    Cue.REWARD: _PhraseReader.rewards,
    Cue.DISCOUNT: _PhraseReader.discount,
    **dict.fromkeys(ITERATIONS, _PhraseReader.iterates),
}


def _is_taken_back(sentence: Sentence, mention: Mention) -> bool:
    near = sentence.between(mention.place - NEAR // 2, mention.place + NEAR, Cue.GREEDY, Cue.OPTIMAL, Cue.DETERMINISTIC)
    return any(intents.is_denied(sentence, x.start) for x in near) or bool(
        sentence.between(mention.place - NEAR // 2, mention.place, Cue.SUBOPTIMAL)
    )


def absorb(table: SymbolTable, sentence: Sentence, in_statement: bool) -> SymbolTable:
    cues = [found for found in sentence.cues if found.cue in READERS and not intents.is_denied(sentence, found.start)]
    if sentence.has(Cue.DENY, Cue.DENY_AFTER, Cue.SUBOPTIMAL) and any(table.find(Phrase)):
        # "For a suboptimal π" and "π need not be greedy" take back what was said of π.
        denied = (x for x in _mentions(sentence) if x.symbol.name == "π" and _is_taken_back(sentence, x))
        table = table.ending(
            (y for x in denied for y in withdrawals.about(table, x.symbol, table.size) if isinstance(y, Phrase)),
            sentence.line,
        )
    reader = _PhraseReader(sentence, table, in_statement) if cues else None
    return table.adding(*(entry for found in cues if reader for entry in READERS[found.cue](reader, found)))
