"""What verdicts rest on: the hypotheses and definitions of each step, and the readings of the whole file."""

from symcheck.checking.readings import Answer, Readings
from symcheck.checking.results import Given, Reading, Step
from symcheck.resolve.conventions import CONVENTIONS
from symcheck.resolve.entries import Aim, Choice, Departure, Discount, Entry, Usage
from symcheck.resolve.table import SymbolTable


class Grounds:
    def __init__(self, readings: Readings) -> None:
        self.readings = readings
        self._relied_on: dict[Reading, None] = {}

    def of(self, answer: Answer, table: SymbolTable, step: Step) -> tuple[Given, ...]:
        """Return what one verdict was given. What an earlier formula showed of the notation becomes a reading."""
        needed = self.readings.needed(answer)
        serials = {*answer.meaning.used, *(x for support in needed for x in (support.serial, *support.uses))}
        entries = [table.entries[serial] for serial in serials if serial is not None]
        self._relied_on |= dict.fromkeys(filter(None, map(_as_reading, entries)))
        stated = (x for x in entries if x.origin.kind != "display" or not isinstance(x, Usage))
        given = {Given(x.line, x.words + _elsewhere(x, step)) for x in stated}
        given |= {Given(step.line, "its own side condition") for support in needed if support.serial is None}
        return tuple(sorted(given, key=lambda x: (x.line, x.text)))

    def readings_of(self, table: SymbolTable) -> list[Reading]:
        entries = [table.entries[serial] for serial in range(table.size)]
        choices = {x.key: x for x in entries if isinstance(x, Choice)}
        found = self.readings.report(set(choices))
        found += [
            _reading(CONVENTIONS[x.key].symbol, CONVENTIONS[x.key].readings[x.value], x) for x in choices.values()
        ]
        found += [_reading(x.letter, x.words, x) for x in entries if isinstance(x, Departure)]
        return sorted({*found, *self._relied_on}, key=lambda x: (x.path, x.line, x.symbol, x.meaning))


def _reading(symbol: str, meaning: str, entry: Entry) -> Reading:
    return Reading(symbol, meaning, entry.line, entry.origin.path)


def _elsewhere(entry: Entry, step: Step) -> str:
    return f" (in {entry.origin.path})" if entry.origin.path not in ("", step.source.path) else ""


def _as_reading(entry: Entry) -> Reading | None:
    if isinstance(entry, Usage):
        return _reading(entry.trait.symbol, entry.words, entry)
    if isinstance(entry, Aim | Discount):
        return _reading("V" if isinstance(entry, Aim) else entry.letter, entry.words, entry)
    return None
