"""How one step was read, in words: what `symcheck explain` prints."""

from collections.abc import Iterator

from symcheck.checking.cases import Case
from symcheck.checking.results import FileLine, Reading
from symcheck.core import terms as t
from symcheck.core.claims import Claim
from symcheck.kernel.analysis import Analysis
from symcheck.resolve.conventions import CONVENTIONS, Choices
from symcheck.resolve.entries import Departure, Entry, Force, Origin, Phrase, Usage
from symcheck.resolve.formulas.scope import Gloss
from symcheck.resolve.formulas.settling import expression
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.tree import Unreadable

Rows = list[tuple[str, str]]
ORIGINS = {"built-in": " (built in)", "default": " (a default, which a definition would replace)"}
RANGES = {
    "state": "every state",
    "action": "every action",
    "outcome": "every value of the reward",
    "int": "every integer for which both sides make sense",
}
FORCES = {
    Force.STATED: "in words",
    Force.RIVAL: "another meaning",
    Force.LIKELY: "likely",
    Force.MENTIONED: "mentioned",
}


def glosses_of(case: Case, choices: Choices) -> tuple[list[Gloss], Choices]:
    """A step that was never put to the kernel, such as a definition, is read one side at a time."""
    if case.answer is not None:
        return list(case.answer.meaning.glossary), case.answer.meaning.consulted
    trees = [side.parsed for side in (case.left, case.right) if not isinstance(side.parsed, Unreadable)]
    trees = trees[-1:] if case.step.verdict == "defines" else trees
    steps = [expression(case.table, choices, tree)[1] for tree in trees if case.table]
    return [gloss for step in steps for gloss in step.glossary], {k: v for x in steps for k, v in x.consulted.items()}


def source_of(gloss: Gloss, case: Case) -> Origin | None:
    """Return where the document gives a symbol its meaning."""
    entry = case.table.entries.get(gloss.serial) if case.table and gloss.serial is not None else None
    return entry.origin if entry else None


def described(gloss: Gloss, case: Case) -> str:
    if origin := source_of(gloss, case):
        return f"{gloss.meaning} on {FileLine(origin.line, origin.path).seen_from(case.step.source.path)}"
    return gloss.meaning + ORIGINS.get(gloss.origin, "")


def _free_variables(claim: Claim) -> Iterator[tuple[str, str]]:
    analysis = Analysis(claim)
    for var in sorted(claim.left.free | claim.right.free - {t.COMPONENT}, key=lambda var: var.name):
        where = "" if var in claim.left.free & claim.right.free else "; free on one side only"
        yield var.name, RANGES.get(var.sort, "every element of a finite set") + where
    if any(isinstance(term, t.Slot) and term.track == t.OUTER_TRACK for term in analysis.terms):
        yield "τ", "every trajectory of positive probability"


def _entry(entry: Entry, final: SymbolTable) -> tuple[str, str]:
    kind = "".join(" " + x.lower() if x.isupper() else x for x in type(entry).__name__.replace("MDP", "Model")).strip()
    if isinstance(entry, Phrase):
        kind = FORCES[entry.force]
    subject = entry.trait.symbol if isinstance(entry, Usage) else entry.letter if isinstance(entry, Departure) else ""
    end = final.ends.get(entry.serial)
    lines = f"lines {entry.line}-{end.line}" if end else f"from line {entry.line}"
    return lines, f"{kind}: {subject + ' is ' * bool(subject)}{entry.words}"


def sections(case: Case, choices: Choices, readings: list[Reading], final: SymbolTable) -> dict[str, Rows]:
    """`final` is the table at the end of the document, which knows where each scope ended."""
    glosses, consulted = glosses_of(case, choices)
    glosses.sort(key=lambda gloss: gloss.span)
    lines = {
        (reading.symbol, reading.meaning): f" ({reading.settled_at(case.step.source.path)})" for reading in readings
    }
    conventions = [(CONVENTIONS[key].symbol, CONVENTIONS[key].readings[value]) for key, value in consulted.items()]
    meaning = case.answer.meaning if case.answer else None
    traits = [trait for trait in (meaning.traits if meaning else ()) if trait.words and not trait.kind.lasts]
    found = {
        "Symbols": [(x.text, described(x, case)) for x in glosses if x.origin != "scope"],
        "Shown by the step itself": [(trait.symbol, trait.words) for trait in traits],
        "Scopes": [(gloss.text, gloss.meaning) for gloss in glosses if gloss.origin == "scope"],
        "Free variables": list(_free_variables(meaning.claim)) if meaning and meaning.claim else [],
        "Conventions": [(symbol, words + lines.get((symbol, words), "")) for symbol, words in conventions],
        "Given": [(f"line {given.line}", given.text) for given in case.step.given],
        "Facts that the proof uses": [("", fact) for fact in case.step.facts],
        "Guesses": [("", guess.reason) for guess in (meaning.guesses if meaning else ())],
        "The symbol table": [_entry(entry, final) for entry in (case.table.since(0) if case.table else ())],
    }
    return {title: list(dict.fromkeys(rows)) for title, rows in found.items() if rows}
