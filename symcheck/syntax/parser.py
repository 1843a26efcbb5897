"""Cleaned tokens to a tree. The parser consumes all of its input or raises `Unreadable`."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import groupby

from symcheck.documents.model import Token
from symcheck.documents.source import Span
from symcheck.syntax import spellings as sp
from symcheck.syntax.cleaning import FAULTS, MAX_DEPTH
from symcheck.syntax.ellipses import without_ellipses
from symcheck.syntax.printing import mark as printed
from symcheck.syntax.tree import (
    Group,
    Joined,
    Matrix,
    Node,
    Number,
    Piecewise,
    Quotient,
    Sum,
    Symbol,
    Unreadable,
    covering,
    is_named,
    product_of,
    unknown_command,
)
from symcheck.syntax.tree import factors as factors_of

MAX_DIGITS = 1_000
MAX_OPERANDS = 1_000
BRACKETS = {"(": "(", "[": "[", "\\{": "{", "⟨": "⟨", "\\lvert": "|", "\\lVert": "‖"}
# From the loosest to the tightest.
LEVELS: tuple[tuple[str, frozenset[str]], ...] = (
    ("given", frozenset(["\\mid"])),
    ("versus", frozenset(["\\versus"])),
    ("list", frozenset(",;")),
    ("relation", sp.RELATION_SIGNS),
    ("colon", frozenset(":")),
    ("set", frozenset("∩∪")),
)
SEPARATORS = frozenset().union(*(signs for _, signs in LEVELS))
ENDS_TERM = SEPARATORS | sp.CLOSERS | {"", "+", "-", "&", "\\\\"}
EXPECTS_OPERAND = SEPARATORS | sp.OPENERS.keys() | sp.BINARY_SIGNS | sp.PREFIX_OPERATORS | {""}
_OPERATORS = (Symbol("·"), Symbol("⊙"), Symbol("/"))
NEGATIONS = ("unless", "not", "except")


def _with_bars_paired(tokens: Sequence[Token]) -> list[Token]:
    """Tell each bare bar's part: half of a pair, "given", "versus", or "evaluated at"."""
    levels: list[list[int]] = [[]]
    finished = []
    for place, token in enumerate(tokens):
        if token.text in sp.OPENERS:
            levels.append([])
        elif token.text in sp.CLOSERS and len(levels) > 1:
            finished.append(levels.pop())
        elif token.text in ("|", "\\|"):
            levels[-1].append(place)
    texts = [token.text for token in tokens] + [""]
    for places in finished + levels:
        opened: list[str] = []
        for count, place in enumerate(places):
            bar = texts[place]
            if bar == "|" == texts[place + 1] and tokens[place].end >= tokens[place + 1].start and "|" not in opened:
                bar, texts[place + 1] = "\\|", "\\merged"
            if bar == "\\merged":
                continue
            before = texts[place - 2 if texts[place - 1] == "\\merged" else place - 1]
            later = sum(texts[i] == tokens[place].text for i in places[count + 1 :]) // (
                1 + (bar != tokens[place].text)
            )
            pair = ("\\lvert", "\\rvert") if bar == "|" else ("\\lVert", "\\rVert")
            if opened[-1:] == [bar] and (before not in EXPECTS_OPERAND or before == "·"):
                texts[place] = pair[1]
                opened.pop()
            elif bar == "|" and texts[place + 1] == "_":
                texts[place] = "\\at"
            elif later % 2 or (later and before in EXPECTS_OPERAND):
                texts[place] = pair[0]
                opened.append(bar)
            else:
                texts[place] = "\\mid" if bar == "|" else "\\versus"
    return [token._replace(text=text) for token, text in zip(tokens, texts, strict=False) if text != "\\merged"]


class _Parser:
    def __init__(self, tokens: Sequence[Token]) -> None:
        self.tokens, self.at, self.depth = tokens, 0, 0
        self.texts = [token.text for token in tokens] + ["", ""]

    def span_from(self, start: int) -> Span:
        used = self.tokens[min(start, len(self.tokens) - 1) : max(self.at, start + 1)]
        return Span(min(used[0].start, used[-1].start), max(used[0].end, used[-1].end))

    def fail(self, message: str) -> Unreadable:
        return Unreadable(FAULTS.get(self.texts[self.at], message), self.span_from(self.at))

    def accept(self, *texts: str) -> bool:
        found = self.texts[self.at] in texts
        self.at += found
        return found

    def joined(self) -> Node:
        """Read operands and the signs between them, then group them from the loosest sign down."""
        open_start = self.texts[self.at] in (":", "<", "<=") and self.texts[self.at - 2 : self.at] == ["_", "{"]
        in_script = self.texts[self.at - 2 : self.at] == ["_", "{"]
        nodes, signs = [Symbol("·", span=self.span_from(self.at)) if open_start else self.sum()], []
        while self.texts[self.at] in SEPARATORS:
            signs.append(self.texts[self.at])
            self.at += 1
            if signs[-1] == ":" and self.texts[self.at] == "}":
                nodes.append(Symbol("∞", span=self.span_from(self.at - 1)))
            elif in_script and signs[-1] == "," and self.texts[self.at] in (":", "<", "<="):
                nodes.append(Symbol("·", span=self.span_from(self.at)))
            else:
                nodes.append(self.sum())
        return _grouped(nodes, signs, 0)

    def sum(self) -> Node:
        start, signs, terms = self.at, list[int](), list[Node]()
        while not terms or self.texts[self.at] in ("+", "-"):
            sign = 1
            while self.texts[self.at] in ("+", "-") and self.texts[self.at + 1] != "}":
                sign *= -1 if self.texts[self.at] == "-" else 1
                self.at += 1
            if len(terms) >= MAX_OPERANDS:
                raise self.fail(f"a sum has more than {MAX_OPERANDS:,} terms")
            signs.append(sign)
            terms.append(self.product())
        return terms[0] if signs == [1] else Sum(tuple(signs), tuple(terms), span=self.span_from(start))

    def product(self) -> Node:
        factors = list(factors_of(self.factor()))
        while True:
            last = factors[-1]
            waiting = isinstance(last, Symbol) and last.name in (
                *sp.PREFIX_OPERATORS,
                "\\mathbb{E}",
                "·",
                "⊙",
                "/",
                "*",
            )
            if waiting and self.texts[self.at] == "-":
                factors.append(Symbol("-", span=self.span_from(self.at)))
                self.at += 1
            elif self.texts[self.at] in ENDS_TERM:
                if len(factors) > 1 and last in _OPERATORS and not is_named(factors[-2], "·", *sp.PREFIX_OPERATORS):
                    raise Unreadable(f"nothing follows `{self.texts[self.at - 1]}`", last.span)
                return product_of(factors)
            elif len(factors) >= MAX_OPERANDS:
                raise self.fail(f"a product has more than {MAX_OPERANDS:,} factors")
            else:
                factors.append(self.factor())
                if isinstance(last, Number) and isinstance(factors[-1], Number):
                    raise Unreadable("two numbers stand side by side", factors[-1].span)

    def inside(self, closer: str, read: Callable[[], Node]) -> Node:
        opening = self.at - 1
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise self.fail(f"it is nested more than {MAX_DEPTH} deep")
        body = read()
        # Only intervals mix their brackets.
        interval = isinstance(body, Joined) and body.signs == (",",) and self.texts[opening - 1] == "in"
        if not self.accept(closer, *(")]" if interval else "")):
            self.at = self.at if self.texts[self.at] in FAULTS else opening
            raise self.fail(f"the bracket `{_shown(self.texts[opening])}` is never closed")
        self.depth -= 1
        # An interval's sign is its closing bracket.
        return replace(body, signs=(self.texts[self.at - 1],)) if interval and isinstance(body, Joined) else body

    def argument(self) -> Node:
        self.accept("{")
        return self.inside("}", self.joined)

    def factor(self) -> Node:
        start, text = self.at, self.texts[self.at]
        lone_sign = text in ("+", "-") and self.texts[self.at + 1] == "}"
        if text == "\\group" and (unknown := [x for x in self.tokens[:start] if sp.is_unknown(x.text)]):
            raise unknown_command(unknown[-1].text, Span(unknown[-1].start, unknown[-1].end))
        if (text in ENDS_TERM and not lone_sign) or text in FAULTS or text in ("^", "_", "'", "{"):
            raise self.fail(f"`{_shown(text)}` stands where a term should" if text else "a term is missing at the end")
        self.at += 1
        node: Node
        if text[0].isdigit() or (text[0] == "." and len(text) > 1):
            if len(text) > MAX_DIGITS or not text.isascii():
                raise Unreadable(
                    f"a number has more than {MAX_DIGITS:,} digits, or unusual ones", self.span_from(start)
                )
            node = Number(Fraction(text))
            if text == "1" and self.texts[self.at] in ("_", "\\{"):
                node = Symbol("\\mathbb{1}")
        elif text in BRACKETS:
            node = Group(BRACKETS[text], self.inside(sp.OPENERS[text], self.joined))
        elif text == "\\frac":
            node = Quotient(self.argument(), self.argument())
        elif text == "\\sqrt":
            degree = self.argument()
            node = Group("(", Group("(", self.argument(), sup=Quotient(Number(Fraction(1)), degree)))
        elif text in sp.ACCENTS:
            node = self.argument()
            node = self.accented(text[1:], node, start)
        elif text in ("\\cases", "\\matrix"):
            self.accept("{")
            node = self.inside("}", self.cases if text == "\\cases" else self.matrix)
        elif text == "π" and self.texts[start - 1] == "2" and self.texts[self.at] not in ("(", "_", "^", "'", "["):
            node = Symbol("𝜋")  # the number
        elif text == "Δ" and self.texts[self.at] in (*"θwQV",):
            node, self.at = Symbol(text + self.texts[self.at]), self.at + 1
        else:
            node = Symbol(text)
        return self.scripted(replace(node, span=self.span_from(start)), start)

    def accented(self, accent: str, node: Node, start: int) -> Node:
        """An estimated or natural gradient, such as `\\hat\\nabla_θ J`, is a symbol of its own."""
        sign, *rest = factors_of(node)
        if is_named(sign, "∇") and not rest:
            self.scripted(sign, start)
            rest = [self.factor()]
        if is_named(sign, "∇") and isinstance(function := rest[0], Symbol) and function.name not in sp.PREFIX_OPERATORS:
            estimate = replace(function, name=f"\\text{{∇{printed(accent)}{function.name}}}")
            return product_of([estimate, *rest[1:]])
        if not isinstance(node, Symbol) or rest:
            raise Unreadable("an accent stands over more than one symbol", self.span_from(start))
        return replace(node, accent=accent + node.accent)

    def scripted(self, node: Node, start: int) -> Node:
        while (mark := self.texts[self.at]) in ("_", "^", "'"):
            self.at += 1
            primes, script = int(mark == "'"), None
            if mark != "'":
                self.accept("{")
                while mark == "^" and self.accept("'"):
                    primes += 1
                script = None if primes and self.accept("}") else self.inside("}", self.joined)
            if primes and not isinstance(node, Symbol):
                raise Unreadable("a prime stands on more than one symbol", self.span_from(start))
            if isinstance(node, Symbol):
                node = replace(node, primes=node.primes + primes)
            if script is not None:
                place = "sub" if mark == "_" else "sup"
                if not isinstance(node, Symbol | Group) or getattr(node, place) is not None:
                    node = Group("(", node, span=node.span)
                node = replace(node, sub=script) if mark == "_" else replace(node, sup=script)
            node = replace(node, span=self.span_from(start))
        return node

    def rows(self) -> list[list[Token]]:
        """Take the rows of a table, up to its closing brace."""
        rows: list[list[Token]] = [[]]
        depth = 0
        while (text := self.texts[self.at]) and (depth or text != "}"):
            depth += (text == "{") - (text == "}")
            rows += [[]] if text == "\\\\" and not depth else []
            rows[-1] += [] if text == "\\quad" or (text == "\\\\" and not depth) else [self.tokens[self.at]]
            self.at += 1
        return list(filter(None, rows))

    def matrix(self) -> Node:
        start = self.at
        rows = [
            [list(cell) for is_gap, cell in groupby(row, lambda x: x.text == "&") if not is_gap] for row in self.rows()
        ]
        rows = [row for row in rows if any(token.text != "…" for cell in row for token in cell)]
        rows = [[cell for cell in row if [token.text for token in cell] != ["…"]] for row in rows]
        if "\\matrix" in self.texts[start : self.at] or len({*map(len, rows)}) != 1:
            raise Unreadable("a matrix with blocks or gaps is out of scope", self.span_from(start))
        return Matrix(
            tuple(_parse(_trimmed(cell)) for row in rows for cell in row),
            len(rows[0]),
            "…" in self.texts[start : self.at],
        )

    def cases(self) -> Node:
        values: list[Node] = []
        conditions: list[Node | None] = []
        rows = self.rows()
        for row in rows:
            cut = next((i for i, token in enumerate(row) if token.text == "&" or _words(token)), len(row))
            value, condition = (_trimmed(part) for part in (row[:cut], row[cut:]))
            words = [word for token in condition for word in _words(token)]
            if not value or not condition:
                raise Unreadable("a case lacks its value or its condition", Span(row[0].start, row[-1].end))
            values.append(_parse(value))
            # In any language, a last case that is only a word or two is "otherwise", and a leading word is "if".
            if len(condition) == 1 and 0 < len(words) <= 2 and row is rows[-1]:
                conditions.append(None)
            else:
                conditions.append(_parse(condition[1:] if len(words) == 1 and words[0] not in NEGATIONS else condition))
        return Piecewise(tuple(values), tuple(conditions))


def _words(token: Token) -> list[str]:
    return (
        token.text[6:-1].replace(".", " ").replace(",", " ").lower().split() if token.text.startswith("\\text{") else []
    )


def _trimmed(tokens: list[Token]) -> list[Token]:
    kept = [token for token in tokens if token.text != "&"]
    return kept[:-1] if kept and kept[-1].text in (",", ".", ";") else kept


def _shown(text: str) -> str:
    return {"\\lvert": "|", "\\rvert": "|", "\\mid": "|", "\\lVert": "\\|", "\\rVert": "\\|", "\\versus": "\\|"}.get(
        text, text
    )


def _grouped(nodes: list[Node], signs: list[str], level: int) -> Node:
    if not signs:
        return nodes[0]
    kind, own = LEVELS[level]
    cuts = [place for place, sign in enumerate(signs) if sign in own]
    ends = zip([-1, *cuts], [*cuts, len(signs)], strict=True)
    parts = [_grouped(nodes[low + 1 : high + 1], signs[low + 1 : high], level + 1) for low, high in ends]
    return Joined(kind, tuple(signs[i] for i in cuts), tuple(parts), span=covering(parts)) if cuts else parts[0]


def _parse(tokens: Sequence[Token]) -> Node:
    if not tokens:
        raise Unreadable("an expression is missing")
    parser = _Parser(tokens)
    node = parser.joined()
    if parser.at < len(tokens):
        raise parser.fail(f"`{_shown(parser.texts[parser.at])}` closes nothing")
    return node


def parse(tokens: Sequence[Token]) -> Node:
    node = _parse(_with_bars_paired(tokens))
    return without_ellipses(node) if any(token.text == "…" for token in tokens) else node
