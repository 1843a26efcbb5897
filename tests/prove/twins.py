"""Random formulas beside their near twins. What is proved of a pair must survive the search and the oracle."""

from contextlib import suppress
from unittest.mock import patch

from symcheck.checking import judge
from symcheck.core import terms as t
from symcheck.documents import Loader
from symcheck.kernel.analysis import Analysis
from symcheck.prove.claims import prove
from symcheck.resolve.formulas.claims import meaning
from symcheck.resolve.table import SymbolTable
from symcheck.syntax.blocks import block_of
from symcheck.syntax.tree import Unreadable
from tests.oracle.comparison import table_after
from tests.oracle.grammar import Grammar, Scope
from tests.oracle.refutation import refute
from tests.oracle.settings import SETTINGS
from tests.trust.slips import slips


def random_formula(random):
    """Return LaTeX, with the table and the conventions under which to read it."""
    if random.random() < 0.2:
        setting = random.choice(SETTINGS)(random)
        return setting.formula(setting.pick(1, 2, 2, 3)).text, table_after(setting.preamble), {}
    grammar = Grammar(random)
    formula = grammar.formula(Scope(gradient=random.random() < 0.2), grammar.pick(1, 2, 2, 3, 3))
    return formula.text, SymbolTable(), grammar.choices


def claim_of(left, right, table, choices):
    block = block_of(Loader().text(f"$${left} = {right}$$").items[0])
    with suppress(Unreadable):
        if not block.fault and len(block.statements) == 1 and len(sides := block.statements[0].sides) == 2:
            return meaning(table, choices, "=", *(side.tree for side in sides)).claim
    return None


def _suits_the_oracle(claim):
    parts = t.walk(claim.left, claim.right)
    return claim.shape is None and not any(isinstance(x, t.Listing | t.Limit | t.FixedPoint) for x in parts)


def is_refuted(claim):
    """Whether the kernel, with no help from the prover, or the oracle finds a counterexample."""
    with patch.object(judge, "prove", lambda analysis: None):
        return judge.judge.__wrapped__(claim).verdict == "fails" or (_suits_the_oracle(claim) and bool(refute(claim)))


def twin_outcomes(random, count=4):
    """Yield "proved", "unproved" or "unsound" for claims about one formula, each with its text."""
    text, table, choices = random_formula(random)
    math = Loader().text(f"$${text}$$").items[0]
    edits = list(slips(math.tokens, random))
    twins = [
        math.with_edit(x.span, x.replacement).source.text[2:-2]
        for x in random.sample(edits, min(len(edits), 4 * count))
    ]
    claims = [(twin, claim) for twin in twins if (claim := claim_of(text, twin, table, choices))][:count]
    claims += [(other, claim) for other in "01" if (claim := claim_of(text, other, table, choices))]
    for twin, claim in claims:
        for relation in ("=", "<=", ">=") if claim.left is not claim.right else ():
            related = claim._replace(relation=relation)
            is_proved = prove(Analysis(related)) is not None
            yield (
                "unsound" if is_proved and is_refuted(related) else "proved" if is_proved else "unproved",
                f"{text} {relation} {twin}",
            )
            if is_proved:
                break
