"""A stream of TeX tokens that macros can read arguments from and write their expansion into."""

import re
from collections.abc import Sequence
from typing import TypeAlias

from symcheck.documents.limits import ExpansionBudget, ExpansionError, MissingArgumentError
from symcheck.documents.model import Token
from symcheck.documents.source import Span
from symcheck.documents.tokens import PARAGRAPH, SPACES, ZERO_WIDTH, spell

# A linked list, so that a place in the stream can be saved without copying.
Pending: TypeAlias = "tuple[Token, Pending] | None"
Mark: TypeAlias = tuple[int, Pending, int]

_LINE_END = r"(?:\r\n?+|\n)"
_TOKEN = re.compile(
    rf"(?P<blank>[^\S\r\n]*+{_LINE_END}[^\S\r\n]*+{_LINE_END}\s*)|(?P<space>\s+)|(?P<control_space>\\\s)"
    rf"|(?P<comment>%[^\r\n]*)(?:{_LINE_END}[^\S\r\n]*+(?![\r\n]))?|(?P<invisible>[{ZERO_WIDTH}]+)"
    r"|\\[a-zA-Z@]+|\\.|.",
    re.S,
)
_SPELLINGS = {"blank": PARAGRAPH, "space": " ", "control_space": "\\ "}
_MARKUP = re.compile(r"[\\$%{}]")
_BRACE = re.compile(r"\\.|%[^\r\n]*|[{}]", re.S)
_NEVER_AN_ARGUMENT = frozenset(["}", "$", r"\]", r"\end"])
_LONGEST_NAME = 60


class Stream:
    """The tokens that were pushed, followed by those of `text[span]`. Comments are set aside in `comments`."""

    def __init__(self, budget: ExpansionBudget, text: str = "", span: Span | None = None) -> None:
        self.budget = budget
        self.text = text
        self.position, self.end = span or (0, len(text))
        self.pending: Pending = None
        self.comments: list[Span] = []
        # The furthest end of a token that was taken as part of an argument.
        self.reach = 0

    def next(self) -> Token | None:
        if self.pending:
            token, self.pending = self.pending
            return token
        while match := _TOKEN.match(self.text, self.position, self.end):
            start, self.position = match.span()
            kind = match.lastgroup
            if kind is None:
                return Token(match[0], start, self.position)
            if kind in _SPELLINGS:
                return Token(_SPELLINGS[kind], start, self.position)
            if kind == "comment" and (not self.comments or self.comments[-1].start < start):
                self.comments.append(Span(start + 1, match.end(kind)))
        return None

    def push(self, tokens: Sequence[Token]) -> None:
        pending = self.pending
        for token in reversed(tokens):
            pending = (token, pending)
        self.pending = pending

    def mark(self) -> Mark:
        return self.position, self.pending, self.reach

    def rewind(self, mark: Mark) -> None:
        self.position, self.pending, self.reach = mark

    def skip_prose(self) -> None:
        """Move past characters that are only text."""
        if not self.pending:
            match = _MARKUP.search(self.text, self.position, self.end)
            self.position = match.start() if match else self.end

    def take(self, wanted: str) -> Token:
        """Return the next token, which must exist because `wanted` is still to come."""
        token = self.next()
        if token is None:
            raise MissingArgumentError(f"{wanted} is missing")
        self.budget.spend_tokens(1)
        self.reach = max(self.reach, token.end)
        return token

    def take_visible(self, wanted: str) -> Token:
        while (token := self.take(wanted)).text in SPACES:
            pass
        return token

    def accept(self, text: str, *, after_space: bool = True) -> Token | None:
        """Take the next token if it is `text`."""
        mark = self.mark()
        token = self.next()
        while after_space and token and token.text == " ":
            token = self.next()
        if token and token.text == text:
            self.reach = max(self.reach, token.end)
            return token
        self.rewind(mark)
        return None

    def argument(self) -> list[Token]:
        """Read one token, or a group without its braces."""
        token = self.take_visible("an argument")
        if token.text in _NEVER_AN_ARGUMENT:
            raise MissingArgumentError("an argument is missing")
        return self._rest_of_group() if token.text == "{" else [token]

    def optional(self, opening: str = "[", closing: str = "]") -> list[Token] | None:
        if not self.accept(opening):
            return None
        return self._rest_of_group() if opening == "{" else self.until((closing,))

    def until(self, delimiter: tuple[str, ...]) -> list[Token]:
        """Read up to a delimiter outside braces. As in TeX, an argument that is one group loses its braces."""
        wanted = f"a closing `{''.join(delimiter)}`"
        tokens: list[Token] = []
        recent: tuple[str, ...] = ()
        depth = pieces = 0
        while recent != delimiter:
            token = self.take(wanted)
            tokens.append(token)
            pieces += depth == 0
            depth += (token.text == "{") - (token.text == "}")
            if depth < 0:
                raise MissingArgumentError(f"{wanted} is missing")
            recent = (*recent, token.text)[-len(delimiter) :] if depth == 0 else ()
        del tokens[-len(delimiter) :]
        return tokens[1:-1] if pieces == len(delimiter) + 1 and tokens[0].text == "{" else tokens

    def peek_name(self) -> str | None:
        r"""Return the `{name}` that follows a `\begin` or an `\end`, without taking it."""
        mark = self.mark()
        name: list[Token] = []
        token = self.accept("{")
        while token and len(name) < _LONGEST_NAME and (token := self.next()) and token.text != "}":
            name.append(token)
        self.rewind(mark)
        return spell(name) if token and token.text == "}" else None

    def _rest_of_group(self) -> list[Token]:
        unclosed = self.budget.unclosed_braces
        if not self.pending and self.position - 1 in unclosed.get(self.text, ()):
            raise MissingArgumentError("a closing `}` is missing")
        tokens: list[Token] = []
        depth = 1
        while True:
            try:
                token = self.take("a closing `}`")
            except ExpansionError:
                if self.text not in unclosed:
                    unclosed[self.text] = _unclosed_braces(self.text)
                raise
            depth += (token.text == "{") - (token.text == "}")
            if depth == 0:
                return tokens
            tokens.append(token)


def _unclosed_braces(text: str) -> set[int]:
    opened: list[int] = []
    for match in _BRACE.finditer(text):
        if match[0] == "{":
            opened.append(match.start())
        elif match[0] == "}":
            del opened[-1:]
    return set(opened)
