r"""Read `\newcommand` and its kin. Each reader starts after the command and returns what it defines."""

from collections.abc import Callable, Sequence
from functools import partial

from symcheck.documents.limits import ExpansionError
from symcheck.documents.macros import Body, Macro, MacroParameter, Macros, title_key
from symcheck.documents.model import Token
from symcheck.documents.stream import Stream
from symcheck.documents.tokens import SPACES, spell, tidy

Defined = dict[str, Macro | None]
Definer = Callable[[Stream, Macros], Defined]

_DIGITS = tuple("123456789")
_STAR = MacroParameter("flag", ("*",))
_BRACKETS = MacroParameter("optional", ("[", "]"))


def _name(stream: Stream) -> str:
    name = spell(stream.argument())
    if name == r"\csname":
        name = "\\" + spell(stream.until((r"\endcsname",)))
    return name


def _body(tokens: Sequence[Token], parameters: int = 0, first_index: int = 0) -> Body:
    body: list[str | int] = []
    after_hash = False
    for token in tokens:
        if after_hash and token.text in _DIGITS[:parameters]:
            body[-1] = first_index + int(token.text) - 1
        elif not (after_hash and token.text == "#"):
            body.append(token.text)
        after_hash = token.text == "#" and not after_hash
    return tuple(body)


def _latex_parameters(stream: Stream) -> tuple[MacroParameter, ...]:
    count = spell(stream.optional() or []) or "0"
    if count not in ("0", *_DIGITS):
        raise ExpansionError("the number of arguments must be from 0 to 9")
    parameters = [MacroParameter()] * int(count)
    if parameters and (default := stream.optional()) is not None:
        parameters[0] = _BRACKETS._replace(default=_body(default))
    return tuple(parameters)


def _xparse_parameters(stream: Stream) -> tuple[MacroParameter, ...]:
    letters = Stream(stream.budget)
    letters.push(tidy(stream.argument()))
    parameters = []
    while token := letters.next():
        letter = token.text
        if letter in (*SPACES, "+", "!"):
            continue
        match letter:
            case "m":
                parameter = MacroParameter()
            case "s":
                parameter = _STAR
            case "t":
                parameter = MacroParameter("flag", (_name(letters),))
            case "o" | "O":
                parameter = _BRACKETS
            case "g" | "G":
                parameter = MacroParameter("optional", ("{", "}"))
            case "d" | "D" | "r" | "R":
                parameter = MacroParameter("optional", (_name(letters), _name(letters)))
            case "e":
                marks = letters.argument()
                parameters += [MacroParameter("optional", (mark.text,)) for mark in marks if mark.text not in SPACES]
                continue
            case _:
                raise ExpansionError(f"the argument type `{letter}` is not supported")
        parameters.append(parameter._replace(default=_body(letters.argument())) if letter.isupper() else parameter)
    return tuple(parameters)


Signature = Callable[[Stream], tuple[MacroParameter, ...]]


def _command(signature: Signature, stream: Stream, macros: Macros, *, replace: bool = True) -> Defined:
    stream.accept("*")
    name = _name(stream)
    parameters = signature(stream)
    macro = Macro(_body(stream.argument(), len(parameters)), parameters)
    return {name: macro} if replace or not macros.get(name) else {}


def _environment(signature: Signature, stream: Stream, macros: Macros) -> Defined:
    stream.accept("*")
    name = _name(stream)
    parameters = signature(stream)
    opening = Macro(_body(stream.argument(), len(parameters)), parameters)
    return {rf"\begin{{{name}}}": opening, rf"\end{{{name}}}": Macro(_body(stream.argument()))}


def _environment_around_body(stream: Stream, macros: Macros) -> Defined:
    name = _name(stream)
    parameters = _latex_parameters(stream)
    body = _body(stream.argument(), len(parameters))
    if r"\BODY" not in body:
        return {}
    middle = body.index(r"\BODY")
    closing = tuple(part for part in body[middle + 1 :] if isinstance(part, str))
    return {rf"\begin{{{name}}}": Macro(body[:middle], parameters), rf"\end{{{name}}}": Macro(closing)}


def _def(stream: Stream, macros: Macros) -> Defined:
    name = _name(stream)
    stream.accept(" ", after_space=False)
    delimiters: list[list[str]] = [[]]
    previous = ""
    while (token := stream.take("the body")).text != "{":
        if token.text == "#":
            if stream.take("a parameter number").text not in _DIGITS:
                raise ExpansionError("`#` must be followed by a parameter number")
            delimiters.append([])
        elif not (token.text == " " and previous[1:].isalpha()):
            delimiters[-1].append(token.text)
        previous = token.text
    stream.push([token])
    prefix, *ends = delimiters
    parameters = tuple(MacroParameter("delimited", tuple(end)) if end else MacroParameter() for end in ends)
    return {name: Macro(_body(stream.argument(), len(parameters)), parameters, tuple(prefix))}


def _expanded_def(stream: Stream, macros: Macros) -> Defined:
    r"""Read `\edef`, fixing the present meaning of the argument-free macros that the body names."""
    ((name, macro),) = _def(stream, macros).items()
    assert macro is not None
    body: list[str | int] = []
    for part in macro.body:
        inner = macros.get(part) if isinstance(part, str) else None
        parts = inner.body if inner and not (inner.parameters or inner.prefix or inner.alias) else (part,)
        stream.budget.spend_tokens(len(parts))
        body += parts
    return {name: Macro(tuple(body), macro.parameters, macro.prefix)}


def _let(stream: Stream, macros: Macros) -> Defined:
    name = _name(stream)
    stream.accept("=")
    target = stream.take_visible("the command to copy").text
    if target in (r"\relax", r"\undefined", r"\@undefined"):
        return {name: None}
    return {name: macros.get(target) or Macro((target,), alias=True)}


def _copy(stream: Stream, macros: Macros) -> Defined:
    name, target = _name(stream), _name(stream)
    return {name: macros.get(target) or Macro((target,), alias=True)}


def _operator(stream: Stream, macros: Macros) -> Defined:
    stream.accept("*")
    name = _name(stream)
    return {name: Macro((r"\operatorname", "{", *_body(stream.argument()), "}"))}


def _paired_delimiter(stream: Stream, macros: Macros, *, has_body: bool = False, has_ends: bool = False) -> Defined:
    name = _name(stream)
    parameters = _latex_parameters(stream) if has_body else (MacroParameter(),)
    before = _body(stream.argument(), len(parameters), 2) if has_ends else ()
    left, right = (_body(tidy(stream.argument())) or (".",) for _ in range(2))
    after = _body(stream.argument(), len(parameters), 2) if has_ends else ()
    inside = _body(stream.argument(), len(parameters), 2) if has_body else (2,)
    # The star and the bracketed size come first, and only change the look.
    body = (*before, r"\left", *left, *inside, r"\right", *right, *after)
    return {name: Macro(body, (_STAR, _BRACKETS, *parameters))}


def _switch(stream: Stream, macros: Macros) -> Defined:
    name = _name(stream)
    defined: Defined = {name: Macro((r"\iffalse",), alias=True)}
    for value in ("true", "false"):
        defined[f"\\{name[3:]}{value}"] = Macro((r"\let", name, rf"\if{value}"))
    return defined


def _theorem(stream: Stream, macros: Macros) -> Defined:
    stream.accept("*")
    stream.optional()
    name = _name(stream)
    stream.optional()
    title = _body(stream.argument())
    stream.optional()
    return {title_key(name): Macro(title)}


_READERS: dict[str, Definer] = {
    "newcommand renewcommand DeclareRobustCommand newrobustcmd": partial(_command, _latex_parameters),
    "providecommand": partial(_command, _latex_parameters, replace=False),
    "NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand NewExpandableDocumentCommand": partial(
        _command, _xparse_parameters
    ),
    "ProvideDocumentCommand": partial(_command, _xparse_parameters, replace=False),
    "newenvironment renewenvironment": partial(_environment, _latex_parameters),
    "NewDocumentEnvironment RenewDocumentEnvironment": partial(_environment, _xparse_parameters),
    "NewEnviron": _environment_around_body,
    "def gdef": _def,
    "edef xdef": _expanded_def,
    "let": _let,
    "NewCommandCopy LetLtxMacro": _copy,
    "DeclareMathOperator": _operator,
    "DeclarePairedDelimiter": _paired_delimiter,
    "DeclarePairedDelimiterX": partial(_paired_delimiter, has_body=True),
    "DeclarePairedDelimiterXPP": partial(_paired_delimiter, has_body=True, has_ends=True),
    "newif": _switch,
    "newtheorem spnewtheorem newtcbtheorem newmdtheoremenv": _theorem,
}
DEFINERS = {"\\" + name: reader for names, reader in _READERS.items() for name in names.split()}
