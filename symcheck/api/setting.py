"""The meanings that one author's text gives to symbols, frozen, so that other people's steps can be judged in them."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from functools import lru_cache, partial
from itertools import islice
from random import Random
from typing import Literal, NamedTuple

from symcheck.api.forms import form
from symcheck.api.spelling import markdown_comments
from symcheck.checking import rounding
from symcheck.checking.options import Options
from symcheck.checking.readings import Question, Readings
from symcheck.checking.results import Counterexample
from symcheck.checking.walker import Walker
from symcheck.core.claims import Claim
from symcheck.core.terms import Term
from symcheck.documents import Loader
from symcheck.documents.data_files import DataError
from symcheck.explain.shrinking import presented, smallest
from symcheck.kernel.analysis import Analysis
from symcheck.kernel.budget import STEP_WORK, limited
from symcheck.kernel.errors import NoValue
from symcheck.kernel.model import Shape
from symcheck.kernel.points import Point, Witness
from symcheck.prove.facts import Fact
from symcheck.report import Report
from symcheck.resolve.argument import defining
from symcheck.resolve.conventions import chosen
from symcheck.resolve.entries import Choice, Extent, Origin
from symcheck.resolve.traits import DETERMINISTIC
from symcheck.search.completion import generic_trial
from symcheck.syntax.statements import Expression
from symcheck.syntax.tree import Node, Number, Symbol, Unreadable

Side = Node | Unreadable
OPTIONS = Options(explain=False)
PROBED_MODELS, PROBED_INTEGERS = 4, 8


class Ruling(NamedTuple):
    verdict: Literal["holds", "fails", "unchecked"]
    reason: str = ""
    refuted: tuple[Claim, Witness] | None = None
    facts: frozenset[Fact] | None = None  # of a step that is proved

    def counterexample(self) -> Counterexample:
        """Return a small counterexample of a step that fails. This costs more than the verdict did."""
        assert self.refuted is not None
        return presented(self.refuted[0], smallest(*self.refuted))


class Setting:
    """The state at the end of a Markdown text. Each convention that the text relied on stays as it was read."""

    def __init__(self, text: str, directives: Sequence[str] = (), name: str = "notes.md") -> None:
        walker = Walker(Loader().text(markdown_comments(directives) + text, name), OPTIONS)
        self.report = Report([walker.walk()])
        if self.report.errors:
            raise DataError(self.report.errors[0].message)
        table, readings = walker.argument.table, walker.readings
        settled = (
            Choice(key, chosen(readings.choices, key)) for key in readings.first_use if key not in table.conventions
        )
        self._context = table.adding(*settled)
        self.conventions = {key: chosen(readings.choices, key) for key in readings.first_use}
        self._remember()
        self._deterministic = {x for question in readings.held for x in _deterministic(question)}

    def _remember(self) -> None:
        self.alike = lru_cache(maxsize=4096)(self._alike)
        self.term = lru_cache(maxsize=4096)(self._term)

    def _term(self, expression: Side) -> Term | None:
        claim = None if isinstance(expression, Unreadable) else self._question(expression, expression).meaning({}).claim
        return claim and claim.left

    def abbreviating(self, name: Side, body: Side, kept: Iterable[Node]) -> "Setting | None":
        """Return the setting with one more symbol, unless that is no new one or changes what some expressions mean."""
        if isinstance(name, Unreadable) or isinstance(body, Unreadable):
            return None
        try:
            proposal = defining.propose(self._context, {}, name, body, Origin("display", Extent.DOCUMENT))
            is_numbered = isinstance(name, Symbol) and isinstance(name.sub, Number) and not name.sup
            is_free = proposal and (proposal.standing in ("new", "default") or is_numbered)
            if not proposal or not is_free or proposal.refers_to_itself:
                return None
            wider = copy(self)
            wider._context = defining.define(self._context, {}, proposal)
        except Unreadable:
            return None
        wider._remember()
        return wider if all(wider.term(x) is self.term(x) for x in kept) else None

    def _question(self, left: Node, right: Node, relation: str = "=") -> Question:
        return Question(self._context, relation, left, right)

    def claim(self, expression: Node) -> Claim:
        """Return the claim that an expression equals itself, or raise `DataError` if its meaning is not certain."""
        meaning = self._question(expression, expression).meaning({})
        if meaning.claim is None or meaning.guesses:
            raise DataError(meaning.error.message if meaning.error else meaning.guesses[0].reason)
        return meaning.claim

    def judge(self) -> Callable[[Expression, str, Expression], Ruling]:
        """Return a judge of written steps, which keeps to one reading of the conventions that are still open."""
        return partial(self._written, Readings(OPTIONS))

    def rule(self, left: Side, relation: str, right: Side) -> Ruling:
        if isinstance(left, Unreadable) or isinstance(right, Unreadable):
            return Ruling("unchecked", next(side.message for side in (left, right) if isinstance(side, Unreadable)))
        return self._ruling(Readings(OPTIONS), self._question(left, right, relation))

    def _written(self, readings: Readings, left: Expression, relation: str, right: Expression) -> Ruling:
        if isinstance(left.parsed, Unreadable) or isinstance(right.parsed, Unreadable):
            return self.rule(left.parsed, relation, right.parsed)
        question = self._question(left.parsed, right.parsed, "=" if relation == "approx" else relation)
        ruling = self._ruling(readings, question)
        if ruling.verdict == "fails" and (rounded := rounding.rounded(question, left, right)):
            return Ruling("holds") if self._ruling(readings, rounded).verdict == "holds" else ruling
        return Ruling("unchecked", "it is only approximate") if ruling.refuted and relation == "approx" else ruling

    def _ruling(self, readings: Readings, question: Question) -> Ruling:
        answer = readings.answer(question)
        judgement, meaning = answer.judgement, answer.meaning
        if meaning.claim is None:
            return Ruling("unchecked", str(meaning.error))
        if judgement.verdict == "holds":
            if narrowed := _deterministic(question) - self._deterministic:
                return Ruling("unchecked", f"it takes {min(narrowed)} to be deterministic, which the problem does not")
            readings.accept(question, answer)
            return Ruling("holds", facts=None if judgement.facts is None else frozenset(judgement.facts))
        if judgement.witness is None or meaning.guesses:
            return Ruling("unchecked", judgement.reason or meaning.guesses[0].reason)
        return Ruling("fails", refuted=(meaning.claim, judgement.witness))

    def _alike(self, left: Side, right: Side) -> bool:
        """Whether two expressions are one line, written in two ways."""
        if isinstance(left, Unreadable) or isinstance(right, Unreadable):
            return False
        if left == right:
            return True
        claim = self._question(left, right).meaning({}).claim
        try:
            if claim is None or form(claim.left) != form(claim.right):
                return False
        except (NoValue, RecursionError):
            return False
        return self.rule(left, "=", right).verdict == "holds"

    def narrows(self, original: Node, other: Node) -> bool:
        """Whether `other` lacks a value somewhere that `original` has one. A step holds vacuously at such places."""
        claim = self._question(original, other).meaning({}).claim
        if claim is None:
            return True
        both, alone = Analysis(claim), Analysis(claim._replace(right=claim.left))
        for seed in range(PROBED_MODELS):
            for integers in islice(both.valuations(Random(seed))[0], PROBED_INTEGERS):
                point = Point(Shape(*(claim.shape or OPTIONS.size)), integers)
                if not _has_value(both, point, seed) and _has_value(alone, point, seed):
                    return True
        return False


def _deterministic(question: Question) -> set[str]:
    return {str(trait.subject) for trait in question.meaning({}).traits if trait.kind is DETERMINISTIC}


def _has_value(analysis: Analysis, point: Point, seed: int) -> bool:
    try:
        with limited(STEP_WORK):
            generic_trial(analysis, point, seed).sides(point.integers)
    except (NoValue, RecursionError):
        return False
    return True
