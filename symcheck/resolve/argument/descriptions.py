"""What the words beside an inline formula say that its symbols are: laws, random variables or special matrices."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from symcheck.core.once import once
from symcheck.core.terms import Domain
from symcheck.documents.model import Math
from symcheck.resolve import letters, traits
from symcheck.resolve.argument import draws, intents, premises
from symcheck.resolve.argument.cues import Cue
from symcheck.resolve.argument.declarations import declared_name
from symcheck.resolve.argument.sentences import FORMULA, Sentence
from symcheck.resolve.argument.signatures import Context
from symcheck.resolve.argument.templates import filled, heads, inline_tree
from symcheck.resolve.entries import Declaration, Doubt, Entry, Extent, NamedSet, Origin, RandomVariable, Usage
from symcheck.resolve.formulas.laws import OF_AN_MDP
from symcheck.resolve.formulas.random_variables import USUAL
from symcheck.resolve.formulas.shapes import dimension
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Joined, Node, Symbol, Unreadable, applications, is_named, is_relation, operands

BEFORE, AFTER = 45, 80  # how many characters from a formula its description may stand
DOMAINS: dict[Cue, Domain] = {Cue.DEFINITE: "definite", Cue.SEMIDEFINITE: "semidefinite", Cue.SYMMETRIC: "symmetric"}
OF_MATRICES = (*DOMAINS, Cue.DIAGONAL)
SINGLING_OUT = (Cue.PARTICULAR, Cue.UNIFORM, Cue.OPTIMAL, Cue.FIXED_POINT, Cue.ZERO, Cue.NONNEGATIVE, Cue.BOUNDED)
# The MDP has its own laws under these letters.
STANDARD_LAWS = frozenset(("π", "μ", "ρ", "ν", "d", "η", "T", "τ", "\\mathcal{P}", "\\mathcal{T}", *"θγλαβε"))
NONZERO = (r"\|Y\|_2 > 0",)
_BOUNDARY = re.compile(f"[,;:，；{FORMULA}]")


def _subjects(tree: Node) -> list[Symbol]:
    """Return the symbols of `X, Y` or `X ≥ 0`."""
    sides = operands(tree, "relation") if is_relation(tree, "<", "<=", ">", ">=") else (tree,)
    return [
        symbol
        for side in sides
        for symbol, is_applied in heads(side)
        if not is_applied and (side is tree or symbol.name in USUAL)
    ]


class Description:
    """One inline formula with the words that speak of it. Formulas that "and" or a comma joins share those."""

    def __init__(self, sentence: Sentence, place: int, math: Math) -> None:
        self.sentence, self.place, self.math = sentence, place, math

    @once
    def _group(self) -> list[tuple[int, Math]]:
        groups: list[list[tuple[int, Math]]] = []
        for place, math in self.sentence.inlines:
            start = groups[-1][-1][0] + 1 if groups else 0
            cues = {found.cue for found in self.sentence.cues if start <= found.start < place}
            is_joined = groups and cues <= {Cue.AND} and not intents.content_words(self.sentence, start, place)
            groups += [] if is_joined else [[]]
            groups[-1].append((place, math))
        return next(group for group in groups if any(place == self.place for place, _ in group))

    @once
    def _after(self) -> tuple[int, int]:
        sentence, start = self.sentence, self._group[-1][0] + 1
        ends = [x.start for x in sentence.between(start, start + AFTER, Cue.LET, Cue.THEN, Cue.DEFINE, Cue.SUPPOSE)]
        following = sentence.text.find(FORMULA, start)
        if following >= 0:
            # The words right before the next formula describe that one.
            joints = [x.start for x in sentence.between(start, following, Cue.AND)]
            commas = [x.start() for x in _BOUNDARY.finditer(sentence.text, start, following)]
            is_next_described = joints and not sentence.between(joints[-1], following, *OF_MATRICES)
            ends += [max(commas) if commas else joints[-1] if is_next_described else following]
        return start, min([*ends, start + AFTER, len(sentence.text)])

    @once
    def _before(self) -> tuple[int, int]:
        end = self._group[0][0]
        boundaries = [x.end() for x in _BOUNDARY.finditer(self.sentence.text, 0, end)]
        words = [x.end for x in self.sentence.between(0, end, Cue.LET, Cue.WHERE, Cue.AND, Cue.WITH_RESPECT_TO)]
        return max([*boundaries, *words, end - BEFORE, 0]), end

    def says(self, *cues: Cue) -> bool:
        found = [x for span in (self._before, self._after) for x in self.sentence.between(*span, *cues)]
        return any(not intents.is_denied(self.sentence, x.start) for x in found)

    @property
    def context(self) -> Context:
        return Context(self.says(Cue.STATES, Cue.DYNAMICS, Cue.STATIONARY), self.says(*OF_MATRICES))

    def _matrix(self, symbol: Symbol, tree: Node, table: SymbolTable, origin: Origin) -> Iterator[Entry]:
        name = declared_name(table, symbol)
        known = table.latest(Declaration, name)
        is_square = bool(known and known.shape and len(known.shape) == 2 and len(set(known.shape)) == 1)
        is_new = not known and symbol.name.isupper() and symbol.name not in "PVQRT" and tree == symbol
        domain = next((domain for cue, domain in DOMAINS.items() if self.says(cue)), None)
        if isinstance(tree, Joined) and tree.signs in (("≻",), (">",), (">=",)) and plain(tree.operands[1]) == "0":
            domain, is_new = "semidefinite" if tree.signs == (">=",) else "definite", tree.signs == ("≻",)
        if (domain or self.says(Cue.DIAGONAL)) and (is_square or is_new):
            known = known or Declaration(name, (), True, (dimension("d"),) * 2)
            if is_diagonal := self.says(Cue.DIAGONAL):
                domain = "positive" if domain or self.says(Cue.POSITIVE) else "real"
            if domain != "symmetric" or known.domain == "real":
                yield replace(known, domain=domain or "real", is_diagonal=is_diagonal, origin=origin)
        is_introduced = known and known.origin.line == origin.line and isinstance(tree, Joined)
        explained = (*OF_MATRICES, Cue.MATRIX, Cue.POSITIVE, Cue.WHERE)
        if is_square and is_introduced and intents.content_words(self.sentence, *self._after, *explained):
            yield Doubt(symbol, origin=origin)

    def _law(self, symbol: Symbol, tree: Node, table: SymbolTable, origin: Origin) -> Iterator[Entry]:
        calls = [call for head, call in applications(tree) if head == symbol]
        variables = [x for call in calls for part in operands(call.body, "given") for x in operands(part)]
        is_of_an_mdp = bool(variables) and all(is_named(x, *OF_AN_MDP, "τ", "·") for x in variables)
        has_time = any(letters.is_index(script) for script in (symbol.sub, symbol.sup))
        is_standard = symbol.name in STANDARD_LAWS or (symbol.name in letters.PROBABILITIES and is_of_an_mdp)
        is_policy = is_of_an_mdp and any(letters.sort_of(x) == "action" for x in variables)
        is_set = symbol.name.startswith("\\math") and symbol.name != "\\mathcal{D}"
        if is_standard or is_policy or is_set or has_time or self.says(Cue.DYNAMICS, Cue.POLICY) or "π" in symbol.names:
            return
        if letters.sort_of(symbol) or symbol.name in (*"yzorRVQJG", *USUAL) or (letters.is_index(symbol) and not calls):
            return
        if isinstance(tree, Joined) and tree.kind == "relation":
            return
        bare = replace(symbol, sub=None) if letters.is_theta(symbol.sub) else symbol
        yield Declaration(declared_name(table, bare), None, True, domain="distribution", origin=origin)
        if self.says(Cue.JOINT) or any(len(operands(call.body)) > 1 for call in calls):
            yield Usage(traits.JOINT.of(declared_name(table, bare)), origin=origin)

    def _random(self, symbol: Symbol, table: SymbolTable, origin: Origin) -> Iterator[Entry]:
        group = [x for _, math in self._group for x in _subjects(inline_tree(math))]
        is_known = symbol.name in USUAL or table.latest(RandomVariable, plain(symbol))
        if self.says(Cue.INDEPENDENT) and len(group) > 1 and (is_known or self.says(Cue.RANDOM)):
            yield RandomVariable(plain(symbol), tuple(plain(x) for x in group if x != symbol), origin=origin)
        elif self.says(Cue.RANDOM) and not self.says(Cue.DISTRIBUTION) and symbol.name not in "sSaAτrRG":
            yield RandomVariable(plain(symbol), origin=origin)
        if is_known and self.sentence.has(Cue.INDEPENDENT) and not (len(group) > 1 and self.says(Cue.INDEPENDENT)):
            yield Doubt(symbol, origin=origin)

    def _is_special(self, symbol: Symbol, table: SymbolTable) -> bool:
        """Whether a vector, a law, a random variable or a real function is called one of a special kind."""
        known = table.latest(Declaration, declared_name(table, symbol))
        is_general = known and (known.shape or known.domain == "distribution" or "real" in (known.sorts or ()))
        return bool(is_general or table.latest(RandomVariable, plain(symbol))) and self.says(*SINGLING_OUT)

    def random_variables(self, table: SymbolTable, origin: Origin) -> SymbolTable:
        """These come first, as the formula itself may bound them."""
        with suppress(Unreadable, RecursionError):
            for symbol in _subjects(inline_tree(self.math)) if self.sentence.has(Cue.RANDOM, Cue.INDEPENDENT) else ():
                table = table.adding(*self._random(symbol, table, origin))
        return table

    def absorb(self, table: SymbolTable, origin: Origin) -> SymbolTable:
        with suppress(Unreadable, RecursionError):
            tree = inline_tree(self.math)
            if isinstance(tree, Joined) and tree.signs == ("subset",) and "\\mathbb{R}" not in tree.names:
                return table.adding(NamedSet(plain(tree.operands[0]), False, origin=origin))
            if isinstance(tree, Symbol) and self.says(Cue.POLICY_CLASS) and tree.name not in "πμ":
                return table.adding(NamedSet(plain(tree), True, origin=replace(origin, lasts=Extent.DOCUMENT)))
            if (drawn := draws.absorb(table, tree, origin, self.sentence, self.place)) is not None:
                return drawn
            subject = tree.operands[0] if isinstance(tree, Joined) and tree.signs[0][0] in "≻>" else tree
            for symbol, _ in heads(subject):
                table = table.adding(*self._matrix(symbol, tree, table, origin))
                if self.says(Cue.DISTRIBUTION):
                    table = table.adding(*self._law(symbol, tree, table, origin))
                if self._is_special(symbol, table) and not letters.is_theta(symbol):
                    table = table.adding(Doubt(symbol, origin=origin))
                if self.says(Cue.NONZERO) and table.latest(Declaration, plain(symbol)):
                    table = premises.assume(table, filled(NONZERO, Y=symbol)[0], origin)
        return table
