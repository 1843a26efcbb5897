"""The slips that people make in RL derivations, as edits of a line's LaTeX. The kernel decides which are errors."""

import re
from collections.abc import Iterator

_END = r"(?![a-zA-Z])"
_SCRIPT = r"(?:\{(?:[^{}]|\{[^{}]*\})*\}|\\[a-zA-Z]+|\w)"
_GAMMA = rf"\\gamma{_END}"
_TILDE_PI = rf"\\(?:wide)?(?:tilde|hat) ?(?:\{{\\pi\}}|\\pi{_END})|\\pi'"
_PLAIN_PI = rf"(?<!tilde)(?<!tilde[{{ ])(?<!hat)(?<!hat[{{ ])\\pi{_END}(?!')"
_SCRIPTS = rf"(?:[\^_]{_SCRIPT})*"
_ARGUMENTS = r"\([^()]*\)"

# What to find, what to put there, and how the key words it.
SLIPS = (
    (r"\+", "-", "a plus became a minus"),
    (r"(?<=[^\s({\[])(\s*)-", r"\1+", "a minus became a plus"),
    (rf"{_GAMMA}(?!\s*\^)\s*(?=[\\A-Za-z(\[])(?!\\right)", "", "a discount was dropped"),
    (rf"{_GAMMA}\^{_SCRIPT}\s*", "", "a power of the discount was dropped"),
    (rf"({_GAMMA})\^{_SCRIPT}", r"\1 ", "the discount lost its exponent"),
    (rf"({_GAMMA})(?!\s*\^)", r"\1^2 ", "the discount was applied twice"),
    (r"([\^_])(?:([tknT])|\{([tknT])\})", r"\1{\2\3+1}", "an index is one too large"),
    (r"\^(?:([tknT])|\{([tknT])\})", r"^{\1\2-1}", "an exponent is one too small"),
    (r"([\^_])\{([^{}]+?) ?[+-] ?1\}", r"\1{\2}", "an index is off by one"),
    (r"([\^_])\{([a-z]) ?[+-] ?[a-z]\}", r"\1{\2}", "an index lost its offset"),
    (r"([\^_])\{[a-z] ?\+ ?([a-z])\}", r"\1{\2}", "an index lost its offset"),
    (r"(?<=[\^_]\{)([a-z] ?[+-] ?[a-z])(?=\})", r"\1+1", "an index is one too large"),
    (r"\(([tknT]) ?[+-] ?1\)", r" \1 ", "a count is off by one"),
    (r"(\\(?:sum|prod)_\{\w ?= ?)0\}", r"\g<1>1}", "the first term is missing"),
    (r"(\\(?:sum|prod)_\{\w ?= ?)1\}", r"\g<1>0}", "a range starts too early"),
    (r"(?<=[(,] )([sS])_(?:0|\{0\})|(?<=\()([sS])_(?:0|\{0\})", r"\1\2_1", "the second state stands for the first"),
    (r"(?<=\()s'", "s", "the state stands for the next state"),
    (r"(?<=\()s(?=[,)])", "s'", "the next state stands for the state"),
    (r"\((s') ?(\||\\mid) ?s,", r"(s \2 \1,", "the transition runs backwards"),
    (_TILDE_PI, r"\\pi ", "the wrong policy is used"),
    (_PLAIN_PI, r"{\\tilde\\pi}", "the wrong policy is used"),
    (r"(?<=[VQ]\^)(?:\\pi|\{\\pi\})", "*", "the optimal value stands for the policy's"),
    (r"(?<=[VQ]\^)(?:\*|\{\*\})", r"\\pi ", "the policy's value stands for the optimal one"),
    (r"\bA(?=\^)", "Q", "the action value stands for the advantage"),
    (r"\bQ(?=\^)", "A", "the advantage stands for the action value"),
    (rf"\b[QA](\^{_SCRIPT})\(([^(),]*),[^()]*\)", r"V\1(\2)", "the state value stands for one of an action"),
    (rf"\bq(_{_SCRIPT})\(([^(),]*),[^()]*\)", r"v\1(\2)", "the state value stands for the action value"),
    (rf"(?<=[vq]_)(?:\\pi{_END}|\{{\\pi\}})", "*", "the optimal value stands for the policy's"),
    (r"(?<=[vq]_)(?:\*|\{\*\})", r"\\pi ", "the policy's value stands for the optimal one"),
    (r"\bG(?=_)", "R", "one reward stands for the return"),
    (rf"\bd{_SCRIPTS}(?=\(s'?\))", r"\\mu", "the start distribution stands for the visitation"),
    (rf"\bd{_SCRIPTS}{_ARGUMENTS}\s*", "", "the visitation's weight was dropped"),
    (rf"\b(?:[QA]\^|q_){_SCRIPT}(?=\([^()]*,)", "r", "the reward stands for a value"),
    (rf"\br(?={_ARGUMENTS})", r"Q^\\pi", "the action value stands for the reward"),
    (rf"(?<![\^_])(?:{_TILDE_PI}|{_PLAIN_PI}){_SCRIPTS}{_ARGUMENTS}\s*", "", "the policy's weight was dropped"),
    (rf"\b[Pp]{_ARGUMENTS}\s*", "", "a probability was dropped"),
    (rf"\\frac\{{1\}}\{{1 ?- ?{_GAMMA}\}}\s*", "", "the factor 1/(1 - γ) was dropped"),
    (rf"\\frac\{{1\}}\{{(1 ?- ?{_GAMMA})\}}", r"(\1)", "the factor 1/(1 - γ) was inverted"),
    (rf"\(1 ?- ?{_GAMMA}\)(?!\^)\s*", "", "the factor 1 - γ was dropped"),
    (r"\\frac(\{[^{}]*\})(\{[^{}]*\})", r"\\frac\2\1", "a ratio is upside down"),
    (r"\\(?:bar|overline) ?(?:\{d\}|d)", " d", "the visitation is not normalized"),
    (rf"\\lambda{_END}", r"\\gamma", "γ stands for λ"),
    (rf"\\max{_END}", r"\\min", "a minimum stands for a maximum"),
    (rf"\\min{_END}", r"\\max", "a maximum stands for a minimum"),
    (rf"\\max{_END}", r"\\sum", "a sum stands for a maximum"),
    (rf"\\log{_END}\s*", "", "a logarithm was dropped"),
)


def slips(latex: str) -> Iterator[tuple[str, str]]:
    """Yield the line with one slip in it, and what the slip is."""
    for pattern, replacement, description in SLIPS:
        for match in re.finditer(pattern, latex):
            yield latex[: match.start()] + match.expand(replacement) + latex[match.end() :], description
