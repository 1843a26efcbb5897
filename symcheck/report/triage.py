"""An overview of a large run: the unchecked steps by cause, and a line for each file."""

import re
from collections import defaultdict
from collections.abc import Iterator

from symcheck.checking.results import FileReport, Step
from symcheck.report import wording

MOST_CAUSES = 12
MOST_EXAMPLES = 3
_PLACE = re.compile(r" \(line \d+\)")
_PARTICULARS = re.compile(r"`[^`]*`|“[^”]*”|(?<=line )\d+|\(.*\)")


def _cause(step: Step) -> str:
    return _PLACE.sub("", step.message).partition("; ")[0]


def _where(step: Step) -> str:
    return wording.location(step.source, step.span.start)


def _grouped(steps: list[Step], keys: list[str]) -> list[tuple[str, list[Step]]]:
    groups: dict[str, list[Step]] = defaultdict(list)
    for step, key in zip(steps, keys, strict=True):
        groups[key].append(step)
    return sorted(groups.items(), key=lambda group: -len(group[1]))


def by_cause(steps: list[Step]) -> Iterator[str]:
    """Causes that differ only in the symbol or the line that they name are one."""
    groups = _grouped(steps, [_PARTICULARS.sub("…", _cause(step)) for step in steps])
    width = len(str(len(steps)))
    for kind, alike in groups[:MOST_CAUSES]:
        exact = _grouped(alike, [_cause(step) for step in alike])
        yield f"{len(alike):>{width}}  {kind if len(exact) > 1 else exact[0][0]}"
        for cause, same in exact[:MOST_EXAMPLES]:
            named = " ".join(re.findall("`[^`]*`", cause)[:1]) * (len(exact) > 1)
            yield f"{'':>{width}}    {_where(same[0])}: {named} ".rstrip(": ") + f" ({len(same)})" * (len(exact) > 1)
    if rest := groups[MOST_CAUSES:]:
        yield f"{sum(len(alike) for _, alike in rest):>{width}}  with {wording.plural(len(rest), 'other cause')}"


def best_change(steps: list[Step]) -> str | None:
    """Name the one symbol or line that keeps the most steps from being checked."""
    named = [x for x in steps if x.directive != "skip" and re.search(r"`|line \d", _cause(x))]
    # A macro serves every file, but a directive or a line only its own.
    keys = [f"{x.source.path if x.directive or 'line' in _cause(x) else ''} {_cause(x)}" for x in named]
    for _, same in _grouped(named, keys)[:1]:
        if len(same) > 1:
            return f"{len(same)} steps, from {_where(same[0])} on: {_PLACE.sub('', same[0].message)}"
    return None


def file_line(file: FileReport) -> str:
    hypotheses = {given for step in file.steps for given in step.given}
    grounds = [wording.plural(len(file.readings), "reading")] * bool(file.readings)
    grounds += [f"{len(hypotheses)} given"] * bool(hypotheses)
    return f"{file.path}: {wording.tally(file.steps) or 'no steps'}" + f" ({', '.join(grounds)})" * bool(grounds)
