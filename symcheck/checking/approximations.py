"""An ≈ claims something exact beside a rounded number, and beside a mean of samples, which must be unbiased."""

from dataclasses import replace

from symcheck.checking.cases import Case
from symcheck.checking.judge import has_fixed_values
from symcheck.checking.results import Given
from symcheck.checking.rounding import decimals
from symcheck.checking.verdicts import Verdicts
from symcheck.resolve.argument.draws import mean_of_estimate
from symcheck.resolve.argument.reader import Voice
from symcheck.syntax.statements import Expression, Statement
from symcheck.syntax.tree import Node, Unreadable

AS_A_CLAIM = Voice(is_conclusion=True)


def _as_rounded(verdicts: Verdicts, case: Case, statement: Statement, skipped: bool) -> bool:
    places = [count for side in (case.left, case.right) if (count := decimals(side)) is not None]
    if not places:
        return False
    verdicts.decide(case, "=", statement, AS_A_CLAIM, False, skipped)
    claim = case.answer and case.answer.meaning.claim
    is_false = case.step.verdict == "fails" and any(places) and claim
    return case.step.verdict == "holds" or bool(
        is_false and claim and has_fixed_values(claim, verdicts.readings.options.seed)
    )


def _reading(side: Expression, tree: Node) -> Expression:
    changed = replace(side)
    changed.parsed = tree
    return changed


def _as_estimate(verdicts: Verdicts, case: Case, statement: Statement, skipped: bool) -> bool:
    sides, step = (case.left, case.right), case.step
    if any(isinstance(side.parsed, Unreadable) for side in sides):
        return False
    means = [mean_of_estimate(verdicts.argument.table, side.tree) for side in sides]
    if means.count(None) != 1:
        return False
    case.left, case.right = (_reading(x, mean[0]) if mean else x for x, mean in zip(sides, means, strict=True))
    case.is_recast = True
    try:
        verdicts.decide(case, "approx", statement, AS_A_CLAIM, False, skipped)
    finally:
        case.left, case.right = sides
    laws = [law for mean in filter(None, means) for law in mean[1]]
    step.given = tuple(sorted({*step.given, *(Given(x.line, x.words) for x in laws)}, key=lambda x: (x.line, x.text)))
    step.message = {"holds": "the mean of the samples is unbiased", "fails": "the mean of the samples is biased"}.get(
        step.verdict, step.message
    )
    return step.verdict == "holds" or (bool(laws) and step.verdict in ("fails", "unchecked"))


def decide(verdicts: Verdicts, case: Case, statement: Statement, skipped: bool) -> bool:
    """Give a step its verdict, or return False if it claims nothing exact."""
    case.relation = "="
    if _as_rounded(verdicts, case, statement, skipped) or _as_estimate(verdicts, case, statement, skipped):
        return True
    case.step.counterexample, case.step.given, case.answer, case.question = None, (), None, None
    return False
