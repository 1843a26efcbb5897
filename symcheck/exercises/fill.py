"""Fill in the step: any answer that gives the line its value is right, unless it breaks a limit or copies a line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, pairwise
from typing import Any

from symcheck.api.chains import Link, chains, read_line
from symcheck.api.setting import Setting
from symcheck.checking.rounding import decimals
from symcheck.core import terms as t
from symcheck.documents import Token
from symcheck.documents.data_files import DataError
from symcheck.exercises.grades import Exhibit, Marks, for_review, refutation, refuted, whole
from symcheck.exercises.outline import distance, spelled
from symcheck.exercises.routes import mirrored
from symcheck.exercises.solution import Solution, SolutionLine
from symcheck.exercises.submissions import Submission, Ungradable
from symcheck.exercises.work import MOST_LINES, with_abbreviations
from symcheck.resolve import vocabulary
from symcheck.syntax.statements import Expression
from symcheck.syntax.tree import Node, Number, Product, Sum, Symbol, Unreadable, mapped

HOLE = "□"
BOX = r"\boxed{\quad ? \quad}"
MOST_PARTS = 8
FEWEST_DIGITS = 3


def _symbol(latex: str) -> Symbol:
    symbol = read_line(latex).tree
    if not isinstance(symbol, Symbol) or symbol.sub or symbol.sup:
        raise DataError(rf"`require` and `forbid` take symbols without scripts, such as Q or \tilde\pi, not `{latex}`")
    return symbol


def _is(node: Node, symbol: Symbol) -> bool:
    # A limit on one spelling covers the others.
    names = vocabulary.synonyms(symbol.name)
    if not isinstance(node, Symbol) or vocabulary.is_timed_action(node):
        return False
    return node.name in names and (node.accent, node.primes) == (symbol.accent, symbol.primes)


def _renamed(node: Node, symbol: Symbol) -> Node:
    """Put a letter that means nothing in the place of a symbol."""
    inner = mapped(node, lambda child: _renamed(child, symbol))
    return replace(inner, name="Ξ") if isinstance(inner, Symbol) and _is(inner, symbol) else inner


def _quantities(term: t.Term | None) -> set[str]:
    return {part.name for part in t.walk(*filter(None, [term])) if isinstance(part, t.Named)}


def _quotes(texts: list[str], part: list[str]) -> bool:
    return bool(part) and any(texts[start : start + len(part)] == part for start in range(len(texts)))


def _slices(given: Expression) -> Iterator[Expression]:
    """Yield each run of the factors of a product, or of the terms of a sum, but for all of them."""
    parts = (
        given.tree.children if isinstance(given.tree, Product | Sum) and len(given.tree.children) <= MOST_PARTS else ()
    )
    for first, last in combinations(range(len(parts) + 1), 2):
        if last - first < len(parts):
            start, end = parts[first].span.start, parts[last - 1].span.end
            yield Expression([token for token in given.tokens if start <= token.start and token.end <= end])


def given_line(answer: Submission, setting: Setting, printed: list[Expression]) -> tuple[Link, Setting]:
    """Return the expression that the student offers, and the setting with their abbreviations.

    Of an equation or a chain, it is the last side that is not one of the `printed` lines.
    """
    setting, found = with_abbreviations(setting, chains(answer.formulas), printed)
    last = set(answer.final().formulas)
    found = [chain for chain in found if chain.links[0].math in last] or found
    found = (
        [x for x in found if x.is_displayed]
        or [x for x in found if len(x.links) > 1 or not isinstance(x.links[0].expression.parsed, Symbol | Number)]
        or found
    )
    if doubt := next((chain.doubt for chain in found if chain.doubt), None):
        raise Ungradable(f"the answer can't be read ({doubt})")
    sides = [
        [link for link in chain.links if {x.text for x in link.expression.tokens} - {"?", HOLE}] for chain in found
    ]
    if unread := [x.expression.parsed for links in sides for x in links if isinstance(x.expression.parsed, Unreadable)]:
        raise Ungradable(f"the answer can't be read ({unread[0].message})")
    own = [
        [x for x in links if not any(x.expression.tree == line.tree for line in printed)] or links
        for links in sides
        if links
    ]
    # Work that leads to the answer must be one chain of equal lines, so that it can't hedge.
    judge, offered = setting.judge(), [link for links in own for link in links]
    if not offered or len(offered) > MOST_LINES:
        raise Ungradable("no answer was found" if not offered else "the answer has too many lines")
    if any(judge(x.expression, "=", y.expression).verdict != "holds" for x, y in pairwise(offered)):
        raise Ungradable("the answer has several expressions, which are not all equal")
    return offered[-1], setting


class Fill:
    def __init__(
        self, solution: Solution, number: int, blank: str, require: Sequence[str], forbid: Sequence[str]
    ) -> None:
        self.solution, self.number, self.line = solution, number, solution.line(number)
        self.blank = " ".join(blank.split()) or self.line.written
        if self.line.written.count(self.blank) != 1:
            raise DataError(f"`blank` must occur exactly once in line {number}")
        self.require = {latex: _symbol(latex) for latex in require}
        self.forbid = {latex: _symbol(latex) for latex in forbid}
        frame = read_line(self.line.written.replace(self.blank, f" {HOLE} "), solution.notation).tokens
        place = [token.text for token in frame].index(HOLE)
        self.before, self.after = frame[:place], frame[place + 1 :]
        self.expected = read_line(self.blank, solution.notation)
        if not (marks := self._mark(self.expected, self.blank, solution.setting)).parts[0].passed:
            raise DataError(f"the blank's own text would earn nothing: {marks.feedback[0]}")

    def task(self) -> str:
        limits = [
            f" It must {verb} {', '.join(f'${latex}$' for latex in symbols)}."
            for verb, symbols in (("use", self.require), ("not use", self.forbid))
            if symbols
        ]
        gap = self.line.written.replace(self.blank, BOX)
        return (
            f"Write what belongs in the box in line {self.number}, as one formula.{''.join(limits)} "
            f"A copy of another line earns nothing.\n\n{self.solution.display({self.number: gap})}"
        )

    def public(self) -> dict[str, Any]:
        """Return what the sheet shows: the other lines, and how the one with the blank stands to its neighbour."""
        lines = self.solution.lines
        relation = self.line.relation or mirrored(lines[1].relation)
        others = [line.written for line in lines if line is not self.line]
        template = self.solution.expanded(self.line.written.replace(self.blank, f" {HOLE} "))
        return {"lines": others, "neighbour": max(self.number - 2, 0), "relation": relation, "template": template}

    def _filled(self, given: Expression) -> Expression:
        tokens = given.tokens
        if isinstance(given.tree, Sum) and (self.before or self.after):
            tokens = [Token("(", 0, 0), *tokens, Token(")", 0, 0)]
        return Expression([*self.before, *tokens, *self.after])

    def _broken_limit(self, given: Expression, filled: Expression, setting: Setting) -> str | None:
        ours, theirs = (_quantities(setting.term(x.parsed)) for x in (self.line.expression, filled))
        for latex, symbol in self.forbid.items():
            if _renamed(given.tree, symbol) != given.tree:
                return f"it must not use `{latex}`"
            if (theirs - ours) & vocabulary.quantities(symbol.name) and not (symbol.accent or symbol.primes):
                return f"it must not use `{latex}`, under this or another name"
        for latex, symbol in self.require.items():
            if _renamed(given.tree, symbol) == given.tree:
                return f"it must use `{latex}`"
            if setting.rule(given.tree, "=", _renamed(given.tree, symbol)).verdict == "holds":
                return f"`{latex}` plays no part in it"
        return None

    def _counterpart(self, other: SolutionLine) -> list[str]:
        """Return what another line has in the blank's place, or all of it if it is built differently."""
        texts, before, after = spelled(other.expression.tokens), spelled(self.before), spelled(self.after)
        end = len(texts) - len(after)
        return texts[len(before) : end] if (texts[: len(before)], texts[end:]) == (before, after) else texts

    def _as_copy(
        self, given: Expression, filled: Expression, number: int, other: SolutionLine, setting: Setting
    ) -> Marks | None:
        alike, theirs = setting.alike, self._counterpart(other)
        texts, expected = spelled(given.tokens), spelled(self.expected.tokens)
        quoted = _quotes(texts, theirs) and not _quotes(expected, theirs)
        if not alike(filled.parsed, other.expression.tree):
            return for_review(f"the answer has the right value, but holds a copy of line {number}") if quoted else None
        if quoted or texts == theirs or not alike(self.line.expression.tree, other.expression.tree):
            return whole(False, f"The answer only repeats line {number}, so it earns nothing.")
        # The step is itself a rearrangement, so only the spelling can tell an answer from a copy.
        copy = [Token(text, 0, 0) for text in theirs]
        if distance(given.tokens, self.expected.tokens) >= distance(given.tokens, copy) or len(texts) > 2 * len(
            expected
        ):
            return for_review(f"the answer has the right value, but may only rearrange line {number}")
        return None

    def _dressed_up(self, given: Expression, setting: Setting) -> int | None:
        """Return the number of a line that the answer only multiplies by 1, or adds 0 to, in some disguise."""
        for number, other in enumerate(self.solution.lines, 1):
            own, theirs = (
                any(
                    not isinstance(x.parsed, Unreadable)
                    and setting.alike(self._filled(x).parsed, other.expression.tree)
                    for x in _slices(answer)
                )
                for answer in (self.expected, given)
            )
            if (
                number != self.number
                and theirs
                and not own
                and not setting.alike(self.line.expression.tree, other.expression.tree)
            ):
                return number
        return None

    def _mark(self, given: Expression, latex: str, setting: Setting) -> Marks:
        filled, judge = self._filled(given), setting.judge()
        ruling = judge(self.line.expression, "=", filled)
        if (
            ruling.verdict != "holds"
            and filled.tokens != given.tokens
            and judge(self.line.expression, "=", given).verdict == "holds"
        ):
            return self._whole_line(given, latex, setting)
        if ruling.verdict == "fails" and not given.doubt:
            # The line beside it has the same value, and gives nothing away.
            exhibit = refuted(
                Exhibit("Your line", self._neighbour(), "=", self.line.written.replace(self.blank, f"{{{latex}}}")),
                ruling,
            )
            shown = refutation(exhibit, "the correct line", "yours")
            return whole(False, f"The answer makes line {self.number} false. {shown}", exhibit)
        if ruling.verdict != "holds":
            return for_review(f"the answer could not be checked ({ruling.reason or given.doubt})")
        if broken := self._broken_limit(given, filled, setting):
            return whole(False, f"The answer has the right value, but {broken}.")
        if number := self._dressed_up(given, setting):
            return whole(
                False, f"The answer is line {number}, with a factor 1 or a term 0 in disguise, so it earns nothing."
            )
        others = [(number, line) for number, line in enumerate(self.solution.lines, 1) if number != self.number]
        if copies := [marks for other in others if (marks := self._as_copy(given, filled, *other, setting))]:
            return min(copies, key=lambda marks: marks.needs_review)
        if setting.narrows(self.line.expression.tree, filled.tree):
            return for_review("the answer is right where it has a value, but it does not always have one")
        digits = "".join(token.text for token in given.tokens).replace(".", "").lstrip("-0")
        if (
            decimals(given)
            and len(digits) < FEWEST_DIGITS
            and setting.rule(self.line.expression.tree, "=", filled.parsed).refuted
        ):
            return for_review(f"the answer is rounded to fewer than {FEWEST_DIGITS} digits")
        return whole(True, "Right.")

    def _neighbour(self) -> str:
        lines = self.solution.lines
        return self.solution.expanded(lines[self.number - 2].written) if self.line.relation == "=" else ""

    def _whole_line(self, given: Expression, latex: str, setting: Setting) -> Marks:
        """Grade an answer that gives more than the blank, by what it has in the blank's place."""
        texts, before, after = ([token.text for token in x] for x in (given.tokens, self.before, self.after))
        end = len(texts) - len(after)
        inner = Expression(given.tokens[len(before) : end])
        if (texts[: len(before)], texts[end:]) != (before, after) or isinstance(inner.parsed, Unreadable):
            return for_review("the answer has the value of the whole line, not of the blank")
        return self._mark(inner, latex, setting)

    def mark(self, answer: Submission) -> Marks:
        link, setting = given_line(
            answer, self.solution.setting, [x.expression for x in self.solution.lines if x is not self.line]
        )
        return self._mark(link.expression, link.latex, setting)
