"""A student's work on a proof: the route that it takes, what stands beside that, and the verdict on each step."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from symcheck.api.chains import SIGNS, Chain, chains
from symcheck.api.setting import Ruling, Setting
from symcheck.exercises.outline import Outline
from symcheck.exercises.routes import Move, mirrored, moves_of, route
from symcheck.exercises.submissions import Submission, Ungradable
from symcheck.prove.facts import Fact
from symcheck.syntax.statements import Expression
from symcheck.syntax.tree import Unreadable

MOST_LINES = 80
LONGEST_REMARK = 12  # tokens of an inline relation such as γ < 1, which is no part of the proof


class Judged(NamedTuple):
    move: Move
    ruling: Ruling

    @property
    def verdict(self) -> str:
        return self.ruling.verdict


def with_abbreviations(
    setting: Setting, found: list[Chain], lines: Sequence[Expression]
) -> tuple[Setting, list[Chain]]:
    """Give the student's new symbols their meanings. Return also the chains without what only defines."""
    rest = []
    for chain in found:
        links = chain.links
        for place, (before, link) in enumerate(pairwise(links)):
            name, body = (link, before) if link.sign == "=:" else (before, link)
            if link.relation != "=" or chain.doubt or (place and name is before):
                continue
            if wider := setting.abbreviating(name.expression.parsed, body.expression.parsed, [x.tree for x in lines]):
                setting, links = wider, [x for x in links if x is not name]
        if links is chain.links or len(links) > 1:
            rest.append(Chain(links, chain.doubt))
    return setting, rest


class Work:
    def __init__(self, answer: Submission, setting: Setting, lines: Sequence[Expression], relation: str) -> None:
        """`lines` are the instructor's, or just the two sides of the claim."""
        found = chains(answer.formulas, (lines[0], lines[-1]))
        if (
            sum(len(chain.links) for chain in found if len(chain.links) > 1) > MOST_LINES
            or len(found) > 10 * MOST_LINES
        ):
            raise Ungradable(f"the proof has more than {MOST_LINES} lines")
        if not any(len(chain.links) > 1 and (chain.is_displayed or not _is_remark(chain)) for chain in found):
            raise Ungradable("no step was found")
        self.words = answer.words
        setting, found = with_abbreviations(setting, found, lines)
        forwards = Outline(setting, lines, relation)
        claims = [
            x
            for x in found
            if len(x.links) > 1 and all(self._end(link.expression, forwards) is not None for link in x.links)
        ]
        work = [chain for chain in found if chain not in claims]
        openings = (self._end(chain.links[0].expression, forwards) for chain in work if len(chain.links) > 1)
        self.is_forwards = not next((end for end in openings if end is not None), 0)
        self.relation = relation if self.is_forwards else mirrored(relation)
        self.outline = forwards if self.is_forwards else Outline(setting, lines[::-1], self.relation)
        self._judge = setting.judge()
        moves, self.beside = route(work, self.outline)
        self.steps = [self._judged(move, self.relation) for move in moves]
        # The claim may be stated first, and counts as a conclusion only after the work.
        last = max((found.index(chain) for chain in work if chain not in self.beside), default=-1)
        conclusions = (self._conclusion(chain) for chain in claims if found.index(chain) > last)
        self.conclusion = next(filter(None, conclusions), None)

    @staticmethod
    def _end(line: Expression, outline: Outline) -> int | None:
        position = outline.position(line)
        return position if position in (0, outline.last) else None

    def _conclusion(self, chain: Chain) -> Judged | None:
        first, last = chain.links[0], chain.links[-1]
        ends = [self._end(link.expression, self.outline) for link in (first, last)]
        if ends[0] == ends[1]:
            return None
        sign = next((link.sign for link in chain.links if link.relation != "="), "=")
        return self._judged(Move(first, last._replace(sign=sign), bool(ends[0]), chain.doubt), self.relation)

    def _judged(self, move: Move, relation: str | None) -> Judged:
        """`relation` is the one that the step must help to show."""
        if move.left is None:
            reached = self.outline.setting.rule(self.outline.lines[0].parsed, self.outline.relation, move.to.parsed)
            return Judged(
                move, reached if reached.verdict == "holds" else Ruling("unchecked", "nothing leads to that line")
            )
        if move.relation not in SIGNS:
            return Judged(move, Ruling("unchecked", "it is neither an equation nor an inequality"))
        ruling = self._judge(move.left.expression, move.right.relation, move.right.expression)
        if ruling.verdict == "holds" and relation and move.relation[0] not in ("=", relation[0]):
            return Judged(move, Ruling("unchecked", f"`{move.relation}` can't show `{relation}`"))
        return Judged(move, Ruling("unchecked", move.doubt) if move.doubt and ruling.verdict != "holds" else ruling)

    def _is_of_another_problem(self, chain: Chain) -> bool:
        """Whether it can be read, and lacks a symbol that both sides of the claim need."""
        setting, ends = self.outline.setting, (self.outline.lines[0], self.outline.lines[-1])
        terms = [setting.term(x.parsed) for x in (*ends, *(link.expression for link in chain.links))]
        start, goal, *own = (term.parameters for term in terms if term is not None)
        return None not in terms and len(own) > 2 and not start & goal <= frozenset().union(*own)

    @cached_property
    def side_steps(self) -> list[Judged]:
        """The steps beside the route, but for short remarks in sentences and for plain work on another claim."""
        own = (
            x
            for x in self.beside
            if (x.is_displayed or not _is_remark(x)) and (self.steps or not self._is_of_another_problem(x))
        )
        return [self._judged(move, None) for chain in own for move in moves_of(chain)]

    @property
    def side_facts(self) -> frozenset[Fact]:
        return frozenset(fact for step in self.side_steps for fact in step.ruling.facts or ())

    def doubt(self, is_complete: bool) -> str | None:
        """Say why a person should look at what stands beside the route."""
        for step in self.side_steps:
            if step.verdict != "holds" and (step.move.right.math.display or step.verdict == "fails" or not is_complete):
                state = "is false" if step.verdict == "fails" else f"could not be checked ({step.ruling.reason})"
                return f"the side step on {step.move.place} {state}"
        for link in (chain.links[0] for chain in self.beside if len(chain.links) == 1 and chain.is_displayed):
            if isinstance(link.expression.parsed, Unreadable) or (
                not is_complete and self.outline.position(link.expression) is None
            ):
                return f"the formula on line {link.line} was not understood as a step"
        if self.side_steps and not is_complete:
            return f"the step on {self.side_steps[0].move.place} holds, but was not seen to connect to the claim"
        return None


def _is_remark(chain: Chain) -> bool:
    return sum(len(link.expression.tokens) for link in chain.links) <= LONGEST_REMARK
