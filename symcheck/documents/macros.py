"""Macros, and the table that remembers which were in force at each point of a document."""

from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from symcheck.documents.text_commands import plain_text

NO_VALUE = "-NoValue-"
TRUE = r"\BooleanTrue"
FALSE = r"\BooleanFalse"

# Token texts, and the indices of arguments.
Body = tuple[str | int, ...]


class MacroParameter(NamedTuple):
    kind: Literal["required", "optional", "flag", "delimited"] = "required"
    # The brackets of an optional argument, the token of a flag, or what ends a delimited argument.
    marks: tuple[str, ...] = ()
    default: Body = (NO_VALUE,)


@dataclass(frozen=True)
class Macro:
    body: Body
    parameters: tuple[MacroParameter, ...] = ()
    # Tokens that must follow the name, as in `\def\f(#1){...}`.
    prefix: tuple[str, ...] = ()
    # Made by `\let` from a command that was no macro, so its one token is not expanded again.
    alias: bool = False

    @cached_property
    def internals(self) -> frozenset[str]:
        """The commands of the body that have an `@` in their name."""
        return frozenset(part for part in self.body if isinstance(part, str) and "@" in part and len(part) > 2)


class Snapshot(NamedTuple):
    """A table as it stood after `size` definitions."""

    table: "Macros"
    size: int


class Macros:
    r"""Macros by name. An environment is the two macros `\begin{name}` and `\end{name}`."""

    def __init__(self, inherited: Snapshot | None = None) -> None:
        self._inherited = inherited
        self._history: dict[str, list[tuple[int, Macro | None]]] = {}
        self._size = 0
        self._current: dict[str, Macro | None] = {}

    def get(self, name: str) -> Macro | None:
        if name not in self._current:
            self._current[name] = self._get_at(name, self._size)
        return self._current[name]

    def define(self, name: str, macro: Macro | None) -> None:
        self._history.setdefault(name, []).append((self._size, macro))
        self._current[name] = macro
        self._size += 1

    def snapshot(self) -> Snapshot:
        return self._inherited if self._inherited and not self._size else Snapshot(self, self._size)

    def _get_at(self, name: str, size: int) -> Macro | None:
        history = self._history.get(name, [])
        if index := bisect_left(history, size, key=lambda entry: entry[0]):
            return history[index - 1][1]
        return self._inherited.table._get_at(name, self._inherited.size) if self._inherited else None


def title_key(environment: str) -> str:
    r"""The name under which the table keeps the title that `\newtheorem` gave an environment."""
    return f"title of {environment}"


def title_of(environment: str, macros: Macros) -> str:
    """Return the printed title of an environment in lower case, or "" if it has none."""
    title = macros.get(title_key(environment))
    parts = [
        part for token in (title.body if title else ()) for part in (macros.get(str(token)) or Macro((token,))).body
    ]
    return plain_text(map(str, parts)).lower()
