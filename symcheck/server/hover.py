"""What stands at a place in the text: a step with its verdict, or a symbol with its meaning."""

import re
from typing import NamedTuple

from symcheck.checking.cases import Case
from symcheck.documents.source import Span
from symcheck.explain import glossary
from symcheck.report import wording
from symcheck.report.findings import Position, step_finding
from symcheck.resolve.entries import Origin
from symcheck.server.buffers import Checked
from symcheck.syntax.printing import plain
from symcheck.syntax.tree import Symbol, Unreadable, descendants


class Subject(NamedTuple):
    span: Span
    lines: list[str]
    origin: Origin | None = None  # where the document gives it its meaning

    @property
    def markdown(self) -> str:
        """What is not quoted as code is escaped, so that the author's words stay words."""
        parts = (re.split(r"(`[^`]+`)", line) for line in self.lines)
        return "\n\n".join(
            "".join(x if n % 2 else re.sub(r"([\\`*_\[\]<>|~&$])", r"\\\1", x) for n, x in enumerate(line))
            for line in parts
        )


def _holds(span: Span, offset: int) -> bool:
    return span.start <= offset < span.end


def _step(case: Case) -> Subject:
    step = case.step
    if step.verdict in ("fails", "unchecked"):
        return Subject(step.span, step_finding(step, Position(1, 1)).details.splitlines())
    verdict = f"this step holds: {wording.evidence(step)}" if step.verdict == "holds" else wording.why_unjudged(step)
    return Subject(step.span, [verdict, *(f"given: {wording.given([given])}" for given in step.given)])


def _symbol(case: Case, checked: Checked, offset: int) -> Subject | None:
    sides = (side.parsed for side in (case.left, case.right) if not isinstance(side.parsed, Unreadable))
    around = [x for side in sides for x in descendants(side) if isinstance(x, Symbol) and _holds(x.span, offset)]
    # A step that was remembered has the places of its earlier text, so symbols are matched by their spelling.
    glosses = [x for x in glossary.glosses_of(case, checked.choices)[0] if x.origin != "scope"] if around else []
    for symbol in sorted(around, key=lambda symbol: symbol.span.end - symbol.span.start):
        if alike := [gloss for gloss in glosses if gloss.text == plain(symbol)]:
            gloss = next((gloss for gloss in alike if gloss.span == symbol.span), alike[0])
            origin = glossary.source_of(gloss, case)
            written = " ".join(checked.source.excerpt(symbol.span).split())
            lines = [f"`{written}`: {glossary.described(gloss, case)}", *([f"`{origin.text}`"] if origin else [])]
            return Subject(symbol.span, lines, origin)
    return None


def subject_at(checked: Checked, offset: int, may_resolve: bool) -> Subject | None:
    """The symbols of a definition have to be read again, which `may_resolve` allows while no check is running."""
    for case in checked.cases:
        step = case.step
        if _holds(Span(step.left_side.span.start, max(step.span.end, step.right_side.span.end)), offset):
            is_read = case.answer is not None or may_resolve
            symbol = _symbol(case, checked, offset) if is_read and not _holds(step.span, offset) else None
            return symbol or _step(case)
    return None
