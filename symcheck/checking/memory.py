"""Steps that held before, so that checking a file again after an edit reads only what changed.

A remembered step has the trees of its earlier place in the file. That is harmless while it holds: only the messages
of other verdicts point into the source.
"""

from collections.abc import Hashable
from copy import copy

from symcheck.checking.readings import Question
from symcheck.checking.results import FileLine
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.statements import Expression

CAPACITY = 4_096
Key = tuple[Hashable, ...]
_held: dict[Key, Question] = {}


def key_of(table: SymbolTable, role: Hashable, *expressions: Expression) -> Key:
    return table.content, role, *(side.spelling for side in expressions)


def remember(key: Key, question: Question) -> None:
    if len(_held) >= CAPACITY:
        del _held[next(iter(_held))]
    _held[key] = question


def recall(key: Key, place: FileLine) -> Question | None:
    if key not in _held:
        return None
    question = copy(_held[key])
    question.place = place
    return question
