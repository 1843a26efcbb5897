"""Phrases that several formats share."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import PurePath

from symcheck.checking.results import FileReport, Given, Step
from symcheck.documents.source import Source
from symcheck.report.outcome import Outcome

# How a step stands in a report, with the verb for one such step and for several.
_STANDINGS = {
    "fails": ("fails", "fail"),
    "assumption": ("needs an assumption", "need an assumption"),
    "unchecked": ("is unchecked", "are unchecked"),
    "holds": ("holds", "hold"),
    "defines": ("is a definition", "are definitions"),
    "assumes": ("is a premise", "are premises"),
    "expected": ("fails as expected", "fail as expected"),
    "baselined": ("is in the baseline", "are in the baseline"),
    "skipped": ("is skipped", "are skipped"),
}
_SEARCHED = {
    "states": "up to {} states",
    "actions": "up to {} actions",
    "elements": "other sets of up to {}",
    "integers": "integers up to {}",
}


def plural(count: int, noun: str) -> str:
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def needs_assumption(step: Step) -> bool:
    """A step that a small edit mends has a slip, even if a directive would also make it hold."""
    return step.verdict == "fails" and bool(step.holds_if) and not (step.fix and step.directive)


def standing(step: Step) -> str:
    """Refine a verdict by what the author has accepted, and by whether a hypothesis would mend the step."""
    if step.baselined:
        return "baselined"
    if step.verdict == "fails" and step.expected:
        return "expected"
    return "assumption" if needs_assumption(step) else step.verdict


def standing_phrase(step: Step) -> str:
    return _STANDINGS[standing(step)][0]


def tally(steps: Sequence[Step]) -> str:
    counts = Counter(map(standing, steps))
    return ", ".join(f"{counts[key]} {verbs[counts[key] > 1]}" for key, verbs in _STANDINGS.items() if counts[key])


def summary(outcome: Outcome) -> str:
    steps, files = outcome.steps, plural(len(outcome.files), "file")
    sentences = [f"{plural(len(steps), 'step')} in {files}: {tally(steps)}." if steps else f"No steps in {files}."]
    if missed := sum(len(file.missed_failures) for file in outcome.files):
        sentences.append(f"{plural(missed, 'expected failure')} did not happen.")
    if outcome.errors:
        sentences.append(f"{plural(len(outcome.errors), 'error')} in the input, so the check is incomplete.")
    return " ".join(sentences)


def _ranges(steps: Iterable[Step]) -> str:
    """Say how far the searches went: `up to 16-64 states` where they differ."""
    sizes: dict[str, list[int]] = {name: [] for name in _SEARCHED}
    for name, size in (item for step in steps for item in (step.searched or {}).items()):
        sizes[name].append(size)
    spans = ((name, dict.fromkeys((min(found), max(found)))) for name, found in sizes.items() if found)
    words = ", ".join(_SEARCHED[name].format("-".join(f"{size:,}" for size in ends)) for name, ends in spans)
    return f" ({words})" if words else ""


def _shown(step: Step, alike: Iterable[Step]) -> str:
    if step.proved:
        return "proved for every size"
    if step.size:
        mdp = f"{plural(step.size[0], 'state')} and {plural(step.size[1], 'action')}"
        return f"an identity on every MDP with {mdp}, and equal on samples of other sizes{_ranges(alike)}"
    return f"no counterexample was found{_ranges(alike)}, which is not a proof"


def evidence(step: Step) -> str:
    """Say what was shown of a step that holds, and no more."""
    return _shown(step, [step]) + (f", by {'; '.join(step.facts)}" if step.facts else "")


def evidence_word(step: Step) -> str:
    return "proved" if step.proved else "at one size" if step.size else "searched"


def evidence_summary(outcome: Outcome) -> list[str]:
    groups: dict[tuple[bool, bool, str], list[Step]] = {}
    for step in outcome.steps:
        if step.verdict == "holds":
            groups.setdefault((not step.proved, not step.size, _shown(step, ())), []).append(step)
    return [f"{len(x)} {'holds' if len(x) == 1 else 'hold'}: {_shown(x[0], x)}." for _, x in sorted(groups.items())]


def reading_list(file: FileReport) -> list[str]:
    return [f"{reading.symbol}: {reading.meaning} ({reading.settled_at(file.path)})" for reading in file.readings]


def readings(file: FileReport) -> str:
    return "; ".join(reading_list(file))


def shortened(text: str, longest: int | None = None) -> str:
    """Put text on one line, and cut it to a length."""
    words = " ".join(text.split())
    return words if longest is None or len(words) <= longest else words[: longest - 1].rstrip() + "…"


def given(hypotheses: Iterable[Given], longest: int | None = None) -> str:
    texts = ((shortened(x.text, longest), x.line) for x in hypotheses)
    return "; ".join(f"`{text}` (line {line})" if "\\" in text else f"{text} (line {line})" for text, line in texts)


def why_unjudged(step: Step) -> str:
    """Say that a step is a premise or is skipped, and why."""
    return f"the step {standing_phrase(step)}" + (f": {step.message}" if step.message else "")


def directive_comments(step: Step) -> list[str]:
    """Write a step's directives as comments of its file type."""
    templates = {".tex": "% symcheck: {}", ".rst": ".. symcheck: {}", ".mdx": "{{/* symcheck: {} */}}"}
    template = templates.get(PurePath(step.source.path).suffix.lower(), "<!-- symcheck: {} -->")
    return [template.format(line.strip()) for line in (step.directive or "").splitlines() if line.strip()]


def place(source: Source, offset: int) -> str:
    """Write a position within its file: `12:3` or `cell 2:12:3`."""
    line, column = source.position(offset)
    return f"{line}:{column}" if source.cell is None else f"cell {source.cell}:{line}:{column}"


def location(source: Source, offset: int) -> str:
    return f"{source.path}:{place(source, offset)}" if source.text else source.path


class UniqueNames:
    """Numbers the names that come again. One macro call can hold several steps, and a file can be included twice."""

    def __init__(self) -> None:
        self._seen: Counter[tuple[str, str]] = Counter()

    def __call__(self, name: str, within: str = "") -> str:
        self._seen[within, name] += 1
        return name if self._seen[within, name] == 1 else f"{name}#{self._seen[within, name]}"
