"""Split a submission by its headings, so that each problem is graded on its own part."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from symcheck.documents import Math
from symcheck.documents.model import Edge, Part, Words
from symcheck.exercises.submissions import Submission

Label = tuple[str, ...]  # ("1", "a"). A letter alone has "" for its number
_WORD = r"(?:(?:answer|solution)s? (?:to |for |of )?)?(?:problem|question|exercise|task|part|prob|ex|q|p)"
_LABEL = re.compile(
    rf"\W*?(?P<word>{_WORD}[ .:#-]*)?(?P<number>\d+(?:\.\d+)*)?"
    r"(?:[ .,:-]*(?:\((?P<a>[a-z])\)|part \(?(?P<b>[a-z])\b\)?)"
    r"|(?<!\d )(?P<c>[a-z])(?=[).:]|$)|(?<=\d)\.?(?P<d>[a-z])\b)?(?![a-z\d])"
)
_ITEM = re.compile(r"^(?:(\d+)[.)]\s|[ \t]*\\item\b(?!\[))", re.M)
_BELOW_ALL = 99


class ProblemName(NamedTuple):
    """How headings may refer to a problem."""

    label: Label | None
    title: str


def _plain(text: str) -> str:
    return " ".join(re.findall(r"[^\W_]+", text.casefold()))


def label_of(text: str, in_prose: bool = False) -> Label | None:
    """Read `1(a)`, `Problem 2.1`, `Q3` or `Part b`. A paragraph that starts with a bare number has no label."""
    match = _LABEL.match(" ".join(text.casefold().split()))
    letter = match and next(filter(None, match.group("a", "b", "c", "d")), None)
    if not match or not (letter or match["number"]) or (in_prose and not (match["word"] or match["a"])):
        return None
    return *(match["number"] or "").split("."), *[letter or ""] * bool(letter)


def leading_label(title: str) -> str:
    match = _LABEL.match(title.lower()) if label_of(title) else None
    return title[: match.end()] if match else ""


def name_of(title: str, label: str = "") -> ProblemName:
    return ProblemName(label_of(label or title), _plain(title.removeprefix(leading_label(title))))


def _by_paragraphs(parts: list[Part]) -> Iterator[tuple[Part, str, int | None]]:
    """Yield each part with the text that may label it, and the level of a heading."""
    opens = True
    for part in parts:
        if isinstance(part, Words):
            for place, text in enumerate(re.split(r"(?<=\n\n)", part.text)):
                yield replace(part, text=text), text[:40] * (opens or place > 0), None
            opens = part.text.endswith("\n\n") or (opens and not part.text.strip())
        elif isinstance(part, Edge):
            yield (
                part,
                part.name * (part.kind in ("heading", "label")),
                part.level if part.kind == "heading" else _BELOW_ALL,
            )
            opens = part.kind != "label"
        else:
            yield part, "", None
            opens = False


class Sections(NamedTuple):
    answers: list[Submission | None]  # None for a problem that has no heading
    is_clear: bool  # whether all displayed math stands under the one heading of a problem


def _by_items(answer: Submission, names: Sequence[ProblemName]) -> Sections | None:
    """Take a numbered list for the problems, if it has one item for each of them, in order."""
    source = answer.formulas[0].source if answer.formulas else None
    if source is None or any(part.source is not source for part in answer.parts):
        return None
    items = list(_ITEM.finditer(source.text))
    numbers = [(item[1] or str(place),) for place, item in enumerate(items, 1)]
    if numbers != [name.label for name in names] or answer.formulas[0].span.start < items[0].start():
        return None
    starts, sections = [item.start() for item in items], [list[Part]() for _ in items]
    for part in answer.parts:
        sections[max(bisect_left(starts, part.offset if isinstance(part, Edge) else part.span.end) - 1, 0)].append(part)
    return Sections([answer._replace(parts=parts) for parts in sections], is_clear=True)


def split(answer: Submission, names: Sequence[ProblemName]) -> Sections:
    found = _by_headings(answer, names)
    return found if any(found.answers) else _by_items(answer, names) or found


def _by_headings(answer: Submission, names: Sequence[ProblemName]) -> Sections:
    labels, sections = [name.label for name in names], dict[int | None, list[Part]]()
    number: Label = ("",)
    current, depth, is_clear = None, _BELOW_ALL, True
    for part, text, level in _by_paragraphs(answer.parts):
        label = label_of(text, in_prose=level is None) if text else None
        is_relative = label is not None and not label[0]
        if label and is_relative:
            label = (*number, label[-1]) if (*number, label[-1]) in labels or label not in labels else label
        titled = [i for i, x in enumerate(names) if level is not None and x.title and x.title == name_of(text).title]
        found = labels.index(label) if label and label in labels else titled[0] if len(titled) == 1 else None
        # Below a problem's heading, numbers count its steps, and letters its own parts.
        is_inside = current is not None and (_BELOW_ALL if level is None else level) > depth
        is_step = is_inside and label is not None and (found is None or (len(label) == 1 and not titled))
        if not is_step and (found is not None or (label and not (is_relative and labels[current or 0] == number))):
            is_clear &= found is None or found == current or found not in sections
            current, depth = found, _BELOW_ALL if level is None else level
            known = labels[found] if found is not None else label
            number = tuple(x for x in known if not x.isalpha()) if known else number
        sections.setdefault(current, []).append(part)
    is_clear &= not any(isinstance(part, Math) and part.display for part in sections.get(None, ()))
    return Sections(
        [answer._replace(parts=sections[i]) if i in sections else None for i in range(len(names))], is_clear
    )
