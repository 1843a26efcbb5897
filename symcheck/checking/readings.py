"""One reading of the conventions holds for a whole file. A step that holds narrows the readings that are still open.

What the author defines comes first, and then what most steps agree on: see `Readings.outvoted`.
The open readings are never listed. One of them is kept, and another is looked for only when a step fails under it.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import NamedTuple

from symcheck.checking.judge import Judge, Judgement, judge, refutes, screen
from symcheck.checking.options import Options
from symcheck.checking.results import FileLine, Reading
from symcheck.resolve.conventions import CONVENTIONS, Choices, chosen
from symcheck.resolve.formulas.claims import Meaning, meaning
from symcheck.resolve.formulas.hypotheses import Support
from symcheck.resolve.spelling import INCONCLUSIVE
from symcheck.resolve.table import SymbolTable
from symcheck.resolve.traits import Traits
from symcheck.syntax.tree import Node

UNREADABLE = Judgement("undefined")
# Only so many steps are searched for the line that settled a reading; else its first use is named.
SETTLING_STEPS = 4
GUESSED_CHANGES = 2
MOST_WEIGHED = 3  # of more hypotheses than this, all are listed rather than each tried without


@dataclass(eq=False)
class Question:
    """One step, before any convention is chosen."""

    table: SymbolTable
    relation: str
    left: Node
    right: Node
    conditions: tuple[Node, ...] = ()
    place: FileLine = field(default_factory=FileLine)
    # What was last found out about the whole step. It mostly stays true under another reading or a small edit.
    likely: Traits | None = field(default=None, repr=False)
    _meanings: list[Meaning] = field(default_factory=list, repr=False, init=False)

    def meaning(self, choices: Choices) -> Meaning:
        choices = choices | self.table.conventions
        for known in self._meanings:
            if all(chosen(choices, key) == value for key, value in known.consulted.items()):
                return known
        found = meaning(self.table, choices, self.relation, self.left, self.right, self.conditions, self.likely)
        self._meanings.append(found)
        self.likely = found.traits
        return found


class Answer(NamedTuple):
    judgement: Judgement
    meaning: Meaning
    choices: Choices
    supports: tuple[Support, ...] = ()  # the hypotheses under which it was judged


class Agreement(NamedTuple):
    """A reading that a definition or most steps of a file need, although an earlier step needs another."""

    value: str
    place: FileLine
    outvoted: frozenset[FileLine]  # the steps against it, unless the author's definition speaks for it


class Readings:
    def __init__(self, options: Options, agreed: dict[str, Agreement] | None = None, judge: Judge = judge) -> None:
        self.options, self.agreed, self.judge = options, agreed or {}, judge
        self.choices: Choices = {key: agreement.value for key, agreement in self.agreed.items()}
        self.definitions: set[Question] = set()  # those of `held` by which the author defines a symbol
        self.held: list[Question] = []
        self.first_use: dict[str, FileLine] = {}
        self.settled = {key: agreement.place for key, agreement in self.agreed.items()}
        self.closed: set[frozenset[tuple[str, str]]] = set()
        self.last_open: dict[tuple[str, str], int] = {}

    def _judge(self, read: Meaning, supports: Iterable[Support]) -> Judgement:
        return self.judge(read.under(supports), self.options.size, self.options.seed)

    def judged(self, question: Question, choices: Choices) -> Answer:
        """Judge a step under one reading, and with the hypotheses only if it does not hold without them."""
        read = question.meaning(choices)
        if read.claim is None:
            return Answer(UNREADABLE, read, choices)
        least = tuple(support for support in read.supports if not support.only_restricts)
        if least != read.supports and (judgement := self._judge(read, least)).verdict == "holds":
            return Answer(judgement, read, choices, least)
        return Answer(self._judge(read, read.supports), read, choices, read.supports)

    def needed(self, answer: Answer) -> list[Support]:
        """Return the hypotheses that a verdict rests on: all for a failure, and else those that it can't do without."""
        needed = list(answer.supports)
        groups = {support.origin: None for support in needed if support.only_restricts}
        if answer.judgement.verdict == "holds" and 1 < len(groups) <= MOST_WEIGHED:
            for origin in groups:
                rest = [x for x in needed if x.origin != origin or not x.only_restricts]
                needed = rest if self._judge(answer.meaning, rest).verdict == "holds" else needed
        return needed

    def _unrefuted(self, question: Question, choices: Choices) -> bool:
        claim = question.meaning(choices).claim
        return claim is not None and screen(claim, self.options.seed).verdict == "unchecked"

    def _survives(self, question: Question, choices: Choices) -> bool:
        """Whether a step holds under another reading too. One generic model is enough to tell for an identity."""
        if not self._unrefuted(question, choices):
            return False
        return question.relation == "=" or self.judged(question, choices).judgement.verdict == "holds"

    def variants(
        self,
        question: Question,
        choices: Choices,
        fixed: frozenset[str] = frozenset(),
        only_open: bool = True,
        changes: int = len(CONVENTIONS),
    ) -> Iterator[Choices]:
        """Yield each way to choose the conventions that a step consults, the nearest to `choices` first."""
        queue = [(choices, fixed | question.table.conventions.keys() | self.agreed.keys(), changes)]
        for current, decided, left in queue:
            yield current
            read = question.meaning(current)
            for key in [key for key in read.consulted if key not in decided and left]:
                decided, convention = decided | {key}, CONVENTIONS[key]
                if not convention.by_directive and (read.claim or read.is_void or convention.changes_sorts):
                    # Whatever holds for any function V also holds for a policy's value, so that reading never helps.
                    others = [value for value in convention.readings if value not in (chosen(current, key), "any")]
                    queue += [
                        (current | {key: x}, decided, left - 1)
                        for x in others
                        if not only_open or self._may_be_open(key, x)
                    ]

    def _may_be_open(self, key: str, value: str) -> bool:
        """Rule a value out cheaply, by the few latest steps that depend on its convention."""
        if frozenset({(key, value)}) in self.closed:
            return False
        since, self.last_open[key, value] = self.last_open.get((key, value), 0), len(self.held)
        for question in [x for x in self.held[since:] if key in x.meaning(self.choices).consulted][:SETTLING_STEPS]:
            options = self.variants(question, self.choices | {key: value}, frozenset({key}), only_open=False)
            if not any(self._unrefuted(question, option) for option in options):
                self.closed.add(frozenset({(key, value)}))
                return False
        return True

    def _completed(self, choices: Choices, fixed: frozenset[str]) -> Choices | None:
        """Change the conventions that are not fixed until every step that has held still does."""
        for question in self.held:
            if question.meaning(choices) is question.meaning(self.choices) or self._survives(question, choices):
                continue
            for option in self.variants(question, choices, fixed, only_open=False):
                used = frozenset(question.meaning(option).consulted)
                if self._survives(question, option) and (found := self._completed(option, fixed | used)) is not None:
                    return found
            return None
        return choices

    def _open(self, question: Question, choices: Choices) -> Choices | None:
        used = question.meaning(choices).consulted
        key = frozenset(used.items())
        found = None if key in self.closed else self._completed(choices, frozenset(used))
        if found is None:
            self.closed.add(key)
        return found

    def may_hold(self, question: Question) -> bool:
        return self._unrefuted(question, self.choices)

    def holds(self, question: Question) -> bool:
        return self.answer(question).judgement.verdict == "holds"

    def answer(self, question: Question) -> Answer:
        """Judge a step under the open readings, without narrowing them. It fails only if it fails under all."""
        best = self.judged(question, self.choices)
        if best.judgement.verdict in ("holds", "unchecked"):
            return best
        # A step that rests on a guess can't fail, so there is no need to rule out every far-fetched reading.
        has_unknowns = any(guess.is_about_a_symbol for guess in best.meaning.guesses)
        changes = GUESSED_CHANGES - has_unknowns if best.meaning.guesses else len(CONVENTIONS)
        for choices in self.variants(question, self.choices, changes=changes):
            claim, witness = question.meaning(choices).claim, best.judgement.witness
            if claim is None or claim == best.meaning.claim or (witness and refutes(claim, witness.point)):
                continue
            first_look = screen(claim, self.options.seed).verdict
            if first_look == "undefined" or (first_look == "fails" and best.judgement.verdict != "undefined"):
                continue
            if (completed := self._open(question, choices)) is not None:
                other = self.judged(question, completed)
                if other.judgement.verdict == "holds":
                    return other
                if other.judgement.verdict == "unchecked" or (best.judgement.verdict, other.judgement.verdict) == (
                    "undefined",
                    "fails",
                ):
                    best = other
        return best

    def accept(self, question: Question, answer: Answer, defines: bool = False) -> None:
        """Record that a step was judged, and narrow the readings if it holds."""
        if answer.judgement.verdict in ("holds", "fails"):
            for key in answer.meaning.consulted:
                self.first_use.setdefault(key, question.place)
        if answer.judgement.verdict == "holds" and answer.meaning.consulted:
            for key in answer.choices:
                if chosen(self.choices, key) != answer.choices[key]:
                    self.settled[key] = question.place
            self.choices = answer.choices
            self.held.append(question)
            self.definitions |= {question} if defines else set()

    def _mended_by(self, question: Question) -> Iterator[tuple[str, str]]:
        """Yield the single changes of a reading under which a false step would hold."""
        for choices in islice(self.variants(question, self.choices, only_open=False, changes=1), 1, None):
            if self._survives(question, choices):
                yield from choices.items() - self.choices.items()

    def _against(self, key: str, value: str) -> list[Question]:
        """Return the steps that hold, but would not under another reading of one convention."""
        changed, fixed = self.choices | {key: value}, frozenset({key})
        return [
            question
            for question in self.held
            if key in question.meaning(self.choices).consulted
            and not any(self._survives(question, x) for x in self.variants(question, changed, fixed, False))
        ]

    def outspelled(self, spelled: dict[tuple[str, str], list[FileLine]]) -> dict[str, Agreement]:
        """Return a reading that one step alone rules out, although the file's other formulas are spelled that way."""
        for (key, value), lines in spelled.items():
            own = spelled.get((key, chosen(self.choices, key)), [])
            is_open = key in self.first_use and key not in self.agreed and (key, value) not in INCONCLUSIVE
            if is_open and len(own) <= 1 < len(lines):
                against = self._against(key, value)
                if len(against) == 1 and self.definitions.isdisjoint(against):
                    return {key: Agreement(value, lines[0], frozenset({against[0].place}))}
        return {}

    def outvoted(self, false: list[Question], definitions: set[Question]) -> dict[str, Agreement]:
        """Return a reading that an early step ruled out, although more steps need it, or a definition does."""
        dissent: dict[tuple[str, str], list[Question]] = {}
        # Too many readings happen to make a bound true, so only equations vote.
        for question in (x for x in false if x.relation == "=" and (len(false) > 1 or definitions)):
            for change in self._mended_by(question):
                dissent.setdefault(change, []).append(question)
        for (key, value), voters in sorted(dissent.items(), key=lambda item: -len(item[1])):
            is_defined = not definitions.isdisjoint(voters)
            against = self._against(key, value) if len(voters) > 1 or is_defined else []
            if against and self.definitions.isdisjoint(against) and (is_defined or len(voters) > len(against)):
                return {
                    key: Agreement(value, voters[0].place, frozenset(() if is_defined else (x.place for x in against)))
                }
        return {}

    def overruling(self, question: Question) -> str | None:
        """Return the convention on which a step was outvoted. Its author may only have changed notation."""
        return next((key for key, agreement in self.agreed.items() if question.place in agreement.outvoted), None)

    def _settling_place(self, key: str) -> FileLine:
        users = list(islice((x for x in self.held if key in x.meaning(self.choices).consulted), SETTLING_STEPS))
        if [question.place for question in users] == [self.first_use[key]]:
            return self.first_use[key]
        others = [value for value in CONVENTIONS[key].readings if value != chosen(self.choices, key)]
        for question in users:
            others = [value for value in others if self._unrefuted(question, self.choices | {key: value})]
            if not others:
                return question.place
        return self.first_use[key]

    def report(self, directed: set[str]) -> list[Reading]:
        """List the conventions that steps relied on, but for those that a directive set."""
        return [
            Reading(
                CONVENTIONS[key].symbol,
                CONVENTIONS[key].readings[chosen(self.choices, key)],
                *(self.settled.get(key) or self._settling_place(key)),
            )
            for key in self.first_use
            if key not in directed
        ]
