"""The symbol table: all that a document has said so far. Nothing that isn't in it can change a verdict.

A table is never changed, so an earlier step can be read again in its own. Tables share their entries.
"""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, TypeVar
from weakref import WeakValueDictionary

from rpds import HashTrieMap, List

from symcheck.core.once import once
from symcheck.resolve.conventions import Choices
from symcheck.resolve.entries import Choice, Declaration, Definition, Entry, Hypothesis, Name, literal_indices
from symcheck.syntax.tree import Node

E = TypeVar("E", bound=Entry)


class Content:
    """Stands for all that a table holds but the places where it was said. Equal contents are one object."""

    def __init__(self, predecessor: "Content | None" = None) -> None:
        self._successors: WeakValueDictionary[Hashable, Content] = WeakValueDictionary()
        self._predecessor = predecessor  # kept alive, as this one is found through it

    def after(self, change: Hashable) -> "Content":
        if (content := self._successors.get(change)) is None:
            content = self._successors[change] = Content(self)
        return content


class End(NamedTuple):
    size: int  # of the table when the entry's scope ended
    line: int


@dataclass(frozen=True, eq=False)
class SymbolTable:
    entries: "HashTrieMap[int, Entry]" = field(default_factory=HashTrieMap)  # by their serials
    ends: "HashTrieMap[int, End]" = field(default_factory=HashTrieMap)
    index: "HashTrieMap[tuple[type, Hashable], List[Entry]]" = field(default_factory=HashTrieMap)  # the latest first
    content: Content = field(default=Content())

    @property
    def size(self) -> int:
        return len(self.entries)

    def adding(self, *entries: Entry) -> "SymbolTable":
        table = self
        for entry in entries:
            entry, index = replace(entry, serial=table.size), table.index
            for key in ((type(entry), subject) for subject in entry.subjects):
                index = index.insert(key, (index.get(key) or List()).push_front(entry))
            table = SymbolTable(table.entries.insert(entry.serial, entry), self.ends, index, table.content.after(entry))
        return table

    def ending(self, entries: Iterable[Entry], line: int) -> "SymbolTable":
        ends = {entry.serial: End(self.size, line) for entry in entries}
        return replace(self, ends=self.ends.update(ends), content=self.content.after(tuple(ends))) if ends else self

    def since(self, serial: int) -> list[Entry]:
        """Return the entries from a serial on whose scope has not ended."""
        return [self.entries[place] for place in range(serial, self.size) if place not in self.ends]

    def find(self, kind: type[E], subject: Hashable = None, as_of: int | None = None) -> Iterator[E]:
        """Yield the entries in scope, the latest first. `as_of` adds those that were in scope at an earlier entry."""
        for entry in self.index.get((kind, subject)) or ():
            end = self.ends.get(entry.serial)
            if isinstance(entry, kind) and (end is None or (as_of is not None and entry.serial <= as_of < end.size)):
                yield entry

    def latest(self, kind: type[E], subject: Hashable = None) -> E | None:
        if (key := (kind, subject)) not in self._latest:
            self._latest[key] = next(self.find(kind, subject), None)
        found: E | None = self._latest[key]
        return found

    @once
    def _latest(self) -> dict[Any, Any]:
        return {}

    def definitions(self, name: Name, integers: tuple[Node, ...] = (), as_of: int | None = None) -> list[Definition]:
        """Return the cases of a definition, the earliest first; of f_1, f_2, ..., only the one that `integers` name.

        Seen from an earlier entry, a later definition can add a case, but replaces none.
        """
        numbers = literal_indices(integers)
        own = list(self.find(Definition, (name, numbers), as_of)) if numbers else []
        has_others = not numbers or any(self.find(Definition, (name, None), as_of))
        found = own or (list(self.find(Definition, name, as_of)) if has_others else [])
        horizon = self.size if as_of is None else as_of
        released = (x.serial for x in self.find(Declaration, name.spelled) if not x.definable and x.serial <= horizon)
        first = next(released, -1) if found else -1
        cases: dict[Hashable, Definition] = {}
        for case in reversed(found):
            if case.serial > first and (case.serial <= horizon or case.case not in cases):
                cases[case.case] = case
        return sorted(cases.values(), key=lambda case: case.serial)

    @once
    def conventions(self) -> Choices:
        return {choice.key: choice.value for choice in reversed(list(self.find(Choice)))}

    def hypotheses(self, *subjects: Hashable) -> list[Hypothesis]:
        """Return the hypotheses on some subjects that no later one has replaced, the earliest first."""
        found = {x.serial: x for subject in subjects for x in self.find(Hypothesis, subject)}
        return [x for _, x in sorted(found.items()) if not x.bounds or x in self._setting(x.bounds)]

    def _setting(self, bounds: frozenset[Hashable]) -> list[Hypothesis | None]:
        return [self.latest(Hypothesis, frozenset([bound])) for bound in bounds]
