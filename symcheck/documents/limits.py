"""Counted limits on reading a document, so that a slow machine gives the same result."""

MACRO_TABLE_BYTES = 200_000
FILE_BYTES = 5_000_000
# Notebooks carry their pictures with them.
NOTEBOOK_BYTES = 100_000_000
INCLUDE_DEPTH = 32
INCLUDED_FILES = 1_000
INCLUDED_CHARACTERS = 10_000_000
FORMULA_CALLS = 10_000
FORMULA_TOKENS = 200_000
DOCUMENT_TOKENS = 2_000_000


class ExpansionError(Exception):
    """A macro or a definition can't be expanded."""


class MissingArgumentError(ExpansionError):
    """A command is not followed by what it takes."""


class ExpansionBudget:
    """Counts macro calls, and the tokens that they read and write, for each formula and for the whole document."""

    def __init__(self) -> None:
        self.document_tokens = 0
        # For each text in which a group ran on, where its unclosed braces are, so that no search is paid for twice.
        self.unclosed_braces: dict[str, set[int]] = {}
        self.start_formula()

    def start_formula(self) -> None:
        self.calls = 0
        self.formula_tokens = 0

    def spend_call(self, name: str) -> None:
        self.calls += 1
        if self.calls > FORMULA_CALLS:
            raise ExpansionError(f"`{name}` is still expanding after {FORMULA_CALLS:,} macro calls")
        self.spend_tokens(1)

    def spend_tokens(self, count: int) -> None:
        self.formula_tokens += count
        self.document_tokens += count
        if self.formula_tokens > FORMULA_TOKENS:
            raise ExpansionError(f"macro expansion takes more than {FORMULA_TOKENS:,} tokens here")
        if self.document_tokens > DOCUMENT_TOKENS:
            raise ExpansionError(f"macro expansion takes more than {DOCUMENT_TOKENS:,} tokens in this file")
