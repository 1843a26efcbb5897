"""Expand macros and conditionals, and carry out definitions, as TeX does."""

import re
from collections.abc import Callable, Sequence
from functools import cache

from symcheck.documents import environments
from symcheck.documents.definitions import DEFINERS
from symcheck.documents.limits import ExpansionBudget, ExpansionError, MissingArgumentError
from symcheck.documents.macros import FALSE, NO_VALUE, TRUE, Body, Macro, MacroParameter, Macros, Snapshot
from symcheck.documents.model import Token
from symcheck.documents.source import Span
from symcheck.documents.stream import Stream
from symcheck.documents.tokens import SPACES, spell, tidy

_PRELUDE = r"""
\def\xspace{} \def\relax{} \def\protect{} \def\delimsize{} \def\long{} \def\expandafter{}
\def\ensuremath#1{\ifmmode#1\else\(#1\)\fi}
\def\equation{\begin{equation}} \def\endequation{\end{equation}}
\def\align{\begin{align}} \def\endalign{\end{align}}
\def\eqnarray{\begin{eqnarray}} \def\endeqnarray{\end{eqnarray}}
\NewDocumentCommand\pause{}{} \NewDocumentCommand\onslide{s t+ d<> G{}}{#4}
\NewDocumentCommand\alert{d<> m}{#2} \let\uncover\alert \let\visible\alert \let\structure\alert \let\action\alert
"""
# Redefining these changes their look, never their meaning.
_PROTECTED = re.compile(r"\\(begin|end|left|right|label|\\)|\\(?:begin|end)\{(.*)\}")
_CONDITIONAL = re.compile(
    r"\\if(|x|num|dim|odd|case|cat|defined|csname|[hvm]mode|inner|true|false|pdf|xetex|luatex|@.*)"
)
_TEST = re.compile(r"\\If(NoValue|Value|Boolean|Blank)(TF|T|F)")
_OVERLAY = re.compile(r"(?=.*[\d+.])[\w\s+.,|@:()-]+")
_TAKES_OVERLAY = frozenset([r"\color", r"\textcolor", r"\textbf", r"\emph"])
# Commands that take a macro whole as an argument, where its expansion in place would be split.
_ARITY = {
    **dict.fromkeys([r"\frac", r"\dfrac", r"\tfrac", r"\nicefrac", r"\binom", r"\overset", r"\underset"], 2),
    **dict.fromkeys([r"\sqrt", r"\overline", r"\widehat", r"\widetilde", r"\hat", r"\bar", r"\tilde"], 1),
}


@cache
def built_in_macros() -> Snapshot:
    macros = Macros()
    expander = Expander(Stream(ExpansionBudget(), _PRELUDE), macros, in_math=False)
    while expander.next():
        pass
    return macros.snapshot()


def expand(tokens: Sequence[Token], macros: Macros, budget: ExpansionBudget) -> tuple[Token, ...]:
    """Expand one formula. Its definitions stay in `macros`."""
    budget.start_formula()
    stream = Stream(budget)
    stream.push(tokens)
    return tidy(iter(Expander(stream, macros, in_math=True).next, None))


class Expander:
    """Hands out the tokens of a stream that are left after expansion."""

    def __init__(self, stream: Stream, macros: Macros, *, in_math: bool) -> None:
        self.stream = stream
        self.macros = macros
        # The earlier meanings of redefined macros, for a reader that knows where groups end.
        self.replaced: list[tuple[str, Macro]] = []
        # What the author's own switches (`\newif`) left out.
        self.switched_off: list[Span] = []
        # For each open conditional, whether it was decided here. The others are passed on.
        self._conditionals: list[bool] = []
        self._global = False
        self.set_mode(in_math=in_math)

    def set_mode(self, *, in_math: bool) -> None:
        self._in_math = in_math
        self._arguments_owed = 0
        self._owed_outside: list[int] = []
        self._overlays: set[str] = set()

    def next(self) -> Token | None:
        while (token := self.stream.next()) is not None:
            if token.text[0] == "\\" and (token := self.step(token)) is None:
                continue
            if self._in_math:
                self._count_arguments(token.text)
            return token
        return None

    def step(self, token: Token) -> Token | None:
        """Expand or carry out one command. Return it if it is neither a macro nor a primitive known here."""
        stream, written = self.stream, token.text
        name = written
        if name in (r"\begin", r"\end"):
            name = f"{name}{{{stream.peek_name()}}}"
        macro = self.macros.get(name)
        stream.reach = token.end
        try:
            if macro and macro.alias:
                token = Token(str(macro.body[0]), token.start, token.end, False)
            elif macro and not self._draws_a_symbol(macro):
                if name != written:
                    stream.argument()
                self._call(token, macro)
                return None
            return None if self._primitive(token, written) else token
        except ExpansionError as error:
            message = str(error)
            raise type(error)(message if f"`{written}`" in message else f"in `{name}`, {message}") from None

    def _draws_a_symbol(self, macro: Macro) -> bool:
        """Tell whether a macro is built from TeX's internals, so that its name says more than its body."""
        return self._in_math and any(name not in _PRIMITIVES and not self.macros.get(name) for name in macro.internals)

    def _call(self, call: Token, macro: Macro) -> None:
        stream = self.stream
        stream.budget.spend_call(call.text)
        stream.budget.spend_tokens(len(macro.body))
        for text in macro.prefix:
            if text != " " and not stream.accept(text):
                raise MissingArgumentError(f"`{text}` is missing")
        if macro.parameters and macro.parameters[0].kind == "delimited" and not macro.prefix:
            stream.accept(" ", after_space=False)
        arguments = [self._argument(parameter) for parameter in macro.parameters]
        start, end = call.start, stream.reach
        body = macro.body
        if self._arguments_owed and len(body) > 1:
            body = ("{", *body, "}")
        tokens: list[Token] = []
        for part in body:
            if isinstance(part, str):
                tokens.append(Token(part, start, end, False))
                continue
            argument = arguments[part]
            stream.budget.spend_tokens(len(argument))
            if isinstance(argument, list):
                tokens += argument
            else:
                tokens += [Token(str(text), start, end, False) for text in argument]
        stream.push(tokens)

    def _argument(self, parameter: MacroParameter) -> list[Token] | Body:
        stream, marks = self.stream, parameter.marks
        match parameter.kind:
            case "required":
                return stream.argument()
            case "delimited":
                return stream.until(marks)
            case "flag":
                return (TRUE if stream.accept(marks[0]) else FALSE,)
            case "optional" if len(marks) == 1:
                return stream.argument() if stream.accept(marks[0]) else parameter.default
            case _:
                given = stream.optional(*marks)
                return parameter.default if given is None else given

    def _count_arguments(self, text: str) -> None:
        if text == "{":
            self._owed_outside.append(max(self._arguments_owed - 1, 0))
            self._arguments_owed = 0
        elif text == "}":
            self._arguments_owed = self._owed_outside.pop() if self._owed_outside else 0
        elif text in _ARITY:
            self._arguments_owed = _ARITY[text]
        elif self._arguments_owed and text not in SPACES:
            self._arguments_owed -= 1

    def _primitive(self, token: Token, written: str) -> bool:
        """Carry out a command of TeX itself. Return whether that used it up."""
        name = token.text
        if name in DEFINERS:
            self._define(name)
        elif name in _PRIMITIVES:
            _PRIMITIVES[name](self)
        elif name in _TAKES_OVERLAY:
            self._overlay()
            return False
        elif name in (r"\else", r"\fi"):
            return self._end_branch(name)
        elif name.startswith(r"\if") and _CONDITIONAL.fullmatch(name):
            return self._conditional(token, is_switch=name != written)
        elif name.startswith(r"\If") and (test := _TEST.fullmatch(name)):
            self._test(test[1], test[2])
        else:
            return False
        return True

    def _define(self, command: str) -> None:
        is_global, self._global = self._global or command in (r"\gdef", r"\xdef"), False
        for name, macro in DEFINERS[command](self.stream, self.macros).items():
            protected = _PROTECTED.fullmatch(name)
            if protected and (protected[1] or protected[2] in environments.MATH | environments.INNER):
                continue
            if not is_global and (earlier := self.macros.get(name)):
                self.replaced.append((name, earlier))
            self.macros.define(name, macro)

    def _conditional(self, token: Token, *, is_switch: bool) -> bool:
        value = {r"\iftrue": True, r"\iffalse": False, r"\ifmmode": self._in_math}.get(token.text)
        if token.text == r"\if" and self.stream.accept("0"):
            value = False
        if value is None or value:
            self._conditionals.append(bool(value))
            return bool(value)
        if self._skip_branch() == r"\else":
            self._conditionals.append(True)
        if is_switch:
            self.switched_off.append(Span(token.start, self.stream.reach))
        return True

    def _end_branch(self, name: str) -> bool:
        decided = bool(self._conditionals) and self._conditionals[-1]
        if decided and name == r"\else":
            start = self.stream.reach
            self._skip_branch()
            self.switched_off.append(Span(start, self.stream.reach))
        if decided or name == r"\fi":
            del self._conditionals[-1:]
        return decided

    def _skip_branch(self) -> str:
        depth = 0
        while True:
            self.stream.skip_prose()
            name = self.stream.take(r"`\fi`").text
            if (macro := self.macros.get(name)) and macro.alias:
                name = str(macro.body[0])
            if depth == 0 and name in (r"\else", r"\fi"):
                return name
            depth += bool(_CONDITIONAL.fullmatch(name)) - (name == r"\fi")

    def _test(self, question: str, branches: str) -> None:
        value = spell(self.stream.argument())
        answers = {
            "NoValue": value == NO_VALUE,
            "Value": value != NO_VALUE,
            "Boolean": value == TRUE,
            "Blank": not value,
        }
        self._choose(answers[question], branches)

    def _choose(self, answer: bool, branches: str = "TF") -> None:
        code = {branch: self.stream.argument() for branch in branches}
        self.stream.push(code.get("T" if answer else "F", []))

    def _if_star(self) -> None:
        starred, plain = self.stream.argument(), self.stream.argument()
        self.stream.push(starred if self.stream.accept("*") else plain)

    def _if_next_character(self) -> None:
        wanted, present, absent = (self.stream.argument() for _ in range(3))
        token = self.stream.accept(spell(wanted))
        self.stream.push([*present, token] if token else absent)

    def _if_empty(self) -> None:
        self._choose(not spell(self.stream.argument()))

    def _make_global(self) -> None:
        self._global = True

    def _overlay(self) -> str:
        mark = self.stream.mark()
        slides = spell(self.stream.optional("<", ">") or [])
        if _OVERLAY.fullmatch(slides):
            return slides
        self.stream.rewind(mark)
        return ""

    def _only(self) -> None:
        self._overlays.add(self._overlay() or "1-")
        # Parts that replace one another are never on one slide, so reading them all would invent a formula.
        if self._in_math and len(self._overlays) > 1 and not all(slides.endswith("-") for slides in self._overlays):
            raise ExpansionError("the formula differs from slide to slide")
        self.stream.push(self.stream.argument())


_PRIMITIVES: dict[str, Callable[[Expander], None]] = {
    r"\@ifstar": Expander._if_star,
    r"\@ifnextchar": Expander._if_next_character,
    r"\ifstrempty": Expander._if_empty,
    r"\ifblank": Expander._if_empty,
    r"\global": Expander._make_global,
    r"\only": Expander._only,
}
