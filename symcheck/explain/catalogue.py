"""The kinds of slip. The same edits mend a false line, and put a slip into a true one for an exercise."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from symcheck.explain import arithmetic_slips as arithmetic
from symcheck.explain import symbol_slips as symbols
from symcheck.explain.edits import Edit
from symcheck.explain.site import Site


class SlipKind(NamedTuple):
    edits: Callable[[Site], Iterator[Edit]]
    rank: float  # the lower, the more often this kind mends a line
    # What is wrong with a true line after such an edit. None where no one would make the edit by mistake.
    damage: str | None
    # Many edits make a false bound true by making it say less, or something else.
    mends_bounds: bool = True


CATALOGUE = (
    SlipKind(arithmetic.signs, 0, "a sign is wrong"),
    SlipKind(symbols.wrong_policies, 0, "the wrong policy is used"),
    SlipKind(symbols.short_lists, 0, None),
    SlipKind(symbols.mismatched_times, 0, "a time is wrong"),
    SlipKind(arithmetic.missing_discounts, 1, "a term is discounted once too often"),
    SlipKind(arithmetic.missing_powers, 1, None),
    SlipKind(symbols.off_by_one, 1, "an index is off by one"),
    SlipKind(symbols.missing_sums, 1, None),
    SlipKind(symbols.wrong_variables, 1, "a state or an action is mixed up with another"),
    SlipKind(symbols.wrong_accents, 1, "a symbol has the wrong accent"),
    SlipKind(arithmetic.normalisers, 2, "the normalisation is wrong"),
    SlipKind(arithmetic.extra_constants, 2, "a discount or another factor was dropped", mends_bounds=False),
    SlipKind(arithmetic.extra_factors, 2, "a weight or another factor was dropped", mends_bounds=False),
    SlipKind(arithmetic.operators, 2, "an operator is wrong", mends_bounds=False),
    SlipKind(symbols.missing_weights, 2, "a sum has one weight too many"),
    SlipKind(symbols.wrong_values, 2, "the wrong value function is used", mends_bounds=False),
    SlipKind(symbols.conditions, 2, "the conditions are wrong", mends_bounds=False),
    SlipKind(arithmetic.missing_factors, 3, None),
    SlipKind(arithmetic.brackets, 2, "a bracket is misplaced"),
    SlipKind(symbols.wrong_indices, 2, "an index is wrong"),
    SlipKind(symbols.wrong_letters, 1, "the wrong letter is used"),
    SlipKind(arithmetic.products_for_sums, 2, None),
    SlipKind(arithmetic.wrong_powers, 3, "a power is wrong", mends_bounds=False),
    SlipKind(arithmetic.missing_terms, 4, None, mends_bounds=False),
    SlipKind(arithmetic.wrong_constants, 4, "a constant is wrong", mends_bounds=False),
    SlipKind(arithmetic.wrong_fractions, 4, "a fraction is wrong", mends_bounds=False),
    SlipKind(symbols.swapped_arguments, 4, "two arguments are swapped"),
    SlipKind(symbols.first_steps, 3, "one step is confused with the whole future", mends_bounds=False),
    SlipKind(arithmetic.extra_terms, 5, "a term is missing", mends_bounds=False),
)
