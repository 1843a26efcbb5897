"""A step with all that went into its verdict."""

from dataclasses import dataclass, field, replace

from symcheck.checking.readings import Answer, Question
from symcheck.checking.results import Step
from symcheck.documents import Math
from symcheck.documents.source import Span
from symcheck.resolve.argument.origins import origin_at
from symcheck.resolve.entries import Extent, Origin
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.printing import plain
from symcheck.syntax.statements import Expression
from symcheck.syntax.tree import NOWHERE, Unreadable

LONGEST_QUOTED = 60


@dataclass(eq=False)
class Case:
    """A step with all that went into its verdict."""

    step: Step
    left: Expression
    right: Expression
    left_math: Math
    right_math: Math
    previous: "Case | None" = field(repr=False)  # the step before it in the chain
    table: SymbolTable | None = None
    relation: str = "="
    question: Question | None = None
    answer: Answer | None = None
    # Whether the question is not the two sides as written: it is their converse, or allows for rounding.
    is_recast: bool = False

    @property
    def origin(self) -> Origin:
        step = self.step
        span = Span(min(step.left_side.span.start, step.span.start), max(step.right_side.span.end, step.span.end))
        return replace(origin_at("display", step.source, span, Extent.DOCUMENT), line=step.line)

    def refuse(self, error: Unreadable) -> None:
        step = self.step
        step.verdict, step.message, step.directive = "unchecked", error.message, error.directive
        known = error.span != NOWHERE and (self.left_math.source == step.source or error.span.start >= step.span.start)
        step.culprit = error.span if known and error.span.end <= len(step.source.text) else None
        if step.culprit and (respelling := self._as_written(step.culprit)):
            read, written = respelling
            step.message = step.message.replace(f"`{read}`", f"`{written}`")
            if step.directive and step.directive.startswith(f"let {read}") and "\\_" not in written:
                step.directive = step.directive.replace(read, written, 1)
        if step.culprit and step.source.position(step.culprit.start)[0] != step.line:
            step.message += f" (line {step.source.position(step.culprit.start)[0]})"
        if step.directive and step.directive != "skip":
            step.message += f"; add the directive `{step.directive}`"

    def _as_written(self, span: Span) -> tuple[str, str] | None:
        """Return how messages spell a piece of the step, and how its author does."""
        tokens = [x for x in (*self.left.tokens, *self.right.tokens) if span.start <= x.start and x.end <= span.end]
        written = " ".join(self.step.source.excerpt(span).split())
        if not tokens or len(written) > LONGEST_QUOTED or written.count("{") != written.count("}") or "`" in written:
            return None
        piece = Expression(tokens).parsed
        if isinstance(piece, Unreadable):
            return (tokens[0].text, written) if len(tokens) == 1 else None
        return plain(piece), written
