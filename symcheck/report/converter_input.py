"""An author's tokens in the spellings that latex2mathml knows."""

from collections.abc import Iterator, Sequence

from symcheck.documents import Token, tokenize
from symcheck.syntax import spellings as sp

MARK = "symcheckmark"  # the one colour that is kept
_SPELLINGS = {
    **{font: "\\mathbb" for font, kind in sp.FONTS.items() if kind == "bb"},
    **{accent: plain for accent, plain in sp.ACCENTS.items() if accent[1].isupper()},
    "\\xlongequal": "=",
    "\\arg": "\\operatorname{arg}",
    "\\nicefrac": "\\frac",
    "\\operatornamewithlimits": "\\operatorname",
    "\\sim": "∼",
    "\\mid": "\\,|\\,",
}
# How many arguments go with a command that shows nothing.
_UNSEEN = dict.fromkeys(("\\label", "\\tag", "\\vspace", "\\hspace", "\\color", "\\textcolor", "\\colorbox"), 1)
_UNSEEN |= {"\\colorlet": 2, "\\mathcolor": 1, "\\eqref": 1, "\\ref": 1, "\\footnote": 1, "\\cite": 1}
_BRACKETS = {"\\{": "{", "\\}": "}", "\\|": "‖", "\\lvert": "|", "\\rvert": "|", "\\lVert": "‖", "\\rVert": "‖"}
_ROWS = sp.LAYOUTS - sp.TAKES_COLUMNS
_TEXT = (sp.TEXT | {"\\fbox"}) - {"\\textbf", "\\textit"}


def shown(command: str) -> tuple[str, bool]:
    """Return the text for a command that the converter left as it was, and whether anyone knows that command."""
    name = sp.ALIASES.get(command, command)
    if name in sp.INVISIBLE or name in sp.SHOWS_ARGUMENT or name in sp.SIZES or name in sp.FONTS:
        return "", True
    is_known = name in _BRACKETS or not sp.is_unknown(name)
    return _BRACKETS.get(name, name.removeprefix("\\") if is_known else name), is_known


def _argument_end(tokens: Sequence[Token], start: int) -> int:
    depth = 0
    for place in range(start, len(tokens)):
        depth += (tokens[place].text == "{") - (tokens[place].text == "}")
        if depth <= 0 and tokens[place].text != " ":
            return place + 1
    return len(tokens)


def _text(argument: Sequence[Token]) -> Iterator[Token]:
    """The converter shows all of a text as it is typed, so the formulas and commands in it are taken out."""
    in_math, words, place = False, "", 0
    while place < len(argument):
        text, place = argument[place].text, place + 1
        if text in ("$", "\\(", "\\)") or (not in_math and text[1:].isalpha()):
            yield from tokenize(f"\\text{{{words}}}" * bool(words))
            words, in_math = "", in_math != (not text[1:].isalpha())
        if in_math and text in ("$", "\\("):
            end = next((n for n in range(place, len(argument)) if argument[n].text in ("$", "\\)")), len(argument))
            yield from respelled(argument[place:end])
            place = end
        elif text in _UNSEEN:
            for _ in range(_UNSEEN[text]):
                place = _argument_end(argument, place)
        elif text[1:].isalpha() and text not in (*sp.TEXT, *sp.FONTS, *sp.SMALL_PRINT):
            yield argument[place - 1]
        elif not text[1:].isalpha() and text not in ("{", "}", "$", "\\)"):
            words += " " if text in sp.INVISIBLE else text[-1]
    yield from tokenize(f"\\text{{{words}}}" * bool(words))


def respelled(tokens: Sequence[Token]) -> list[Token]:
    found: list[Token] = []
    place, script_end = 0, -1
    while place < len(tokens):
        token, place = tokens[place], place + 1
        ahead = "".join(x.text for x in tokens[place : place + 14])
        if token.text in _UNSEEN and not ahead.startswith(f"{{{MARK}"):
            place += ahead.startswith("*")
            for _ in range(_UNSEEN[token.text]):
                place = _argument_end(tokens, place)
        elif token.text in _TEXT:
            end = _argument_end(tokens, place)
            found += [*tokenize("{"), *_text(tokens[place:end]), *tokenize("}")]
            place = end
        elif token.text in ("\\begin", "\\end") and (name := ahead[1:].partition("}")[0]) in _ROWS:
            found += tokenize(f"{token.text}{{matrix}}")
            place += len(name) + 2
        elif token.text == "^":
            # MathJax takes a second exponent, which a macro with a star of its own often has.
            found += [*tokenize("{}" * (place - 1 == script_end)), token]
            script_end = _argument_end(tokens, place)
        elif token.text != "$":
            found += tokenize(_SPELLINGS[token.text]) if token.text in _SPELLINGS else [token]
            place += token.text == "\\operatorname" and ahead.startswith("*")
    return found
