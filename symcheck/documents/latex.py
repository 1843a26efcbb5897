"""Find the math and the directives in LaTeX."""

import re
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from symcheck.documents import dollars, environments
from symcheck.documents.collector import Collector
from symcheck.documents.definitions import DEFINERS
from symcheck.documents.expansion import Expander
from symcheck.documents.flow import Flow
from symcheck.documents.latex_prose import Prose
from symcheck.documents.layout import Placement, Surroundings, fills_latex_line, inline_role
from symcheck.documents.limits import FORMULA_CALLS, ExpansionError, MissingArgumentError
from symcheck.documents.macros import Snapshot
from symcheck.documents.model import Math, Token
from symcheck.documents.source import Source, Span
from symcheck.documents.stream import Mark, Stream
from symcheck.documents.tokens import PARAGRAPH, SPACES, TEXT_COMMANDS, spell, tidy, tokenize

_CLOSERS = {"$": "$", "$$": "$$", r"\(": r"\)", r"\[": r"\]"} | {
    rf"\begin{{{name}}}": rf"\end{{{name}}}" for name in environments.MATH
}
_INLINE = ("$", r"\(", r"\begin{math}")
_LISTS_AND_SLIDES = ("itemize", "enumerate", "description", "list", "compactitem", "compactenum", "frame", r"\frame")
_KEPT_OPENERS = frozenset(rf"\begin{{{name}}}" for name in environments.MATH - environments.WRAPPERS)
_NEVER_IN_MATH = frozenset([r"\end{document}", r"\end{frame}", r"\item", r"\section", r"\subsection", *_CLOSERS]) - {
    "$"
}
_PACKAGE_SUFFIXES = {
    **dict.fromkeys((r"\usepackage", r"\RequirePackage", r"\RequirePackageWithOptions"), ".sty"),
    **dict.fromkeys((r"\documentclass", r"\LoadClass", r"\LoadClassWithOptions"), ".cls"),
}
_HAS_DISPLAY = re.compile(r"\$\$|(?<!\\)\\\[|\\begin\{(?:equation|align|gather|multline|eqnarray)")
_VERBATIM_ARGUMENT = re.compile(r"\*?(?:\[[^\]\n]{0,200}\])?(?:\{[^}\n]{0,2000}\}|([^\s{]).{0,2000}?\1)")
_BARE_FILE_NAME = re.compile(r"[ \t]+([^\s{}\\%]+)")
_OWN_END = re.compile(r"\\end\s*\{([^{}]*)\}")
_AFTER_COMMAND = re.compile(r"(?:\\[a-zA-Z@]+\*?|[\]}>])[ \t]*\Z")


class _Inside(NamedTuple):
    tokens: list[Token]
    # The tokens that close the formula; none if it was left open.
    closer: list[Token]


def read(source: Source, collector: Collector) -> None:
    _LatexReader(source, collector).run()


def read_package(source: Source, collector: Collector) -> None:
    """Take the definitions, and nothing else."""
    document = collector.document
    items, problems, included = len(document.items), len(document.problems), len(document.included)
    read(source, collector)
    del document.items[items:], document.problems[problems:], document.included[included:]
    collector.flow = Flow(source)


def _reread(macros: Snapshot, index: int, source: Source, extent: Span) -> Math:
    collector = Collector(source, macros, trusted=False)
    _LatexReader(source, collector, extent).run()
    found = [item for item in collector.document.items if isinstance(item, Math)]
    if index < len(found):
        return found[index]
    reread = partial(_reread, macros, index)
    return Math(source, extent, (), display=True, fault="the formula is empty", extent=extent, reread=reread)


class _LatexReader:
    def __init__(self, source: Source, collector: Collector, extent: Span | None = None) -> None:
        self.source = source
        self.collector = collector
        self.stream = Stream(collector.budget, source.text, extent)
        self.expander = Expander(self.stream, collector.macros, in_math=False)
        self.prose = Prose(collector.flow, collector.macros)
        self.comments_seen = 0
        # For each open group, how many macros had been redefined when it opened; None for a command's argument.
        self.groups: list[int | None] = []
        # The last place where nothing was half expanded, from which a formula can be read again.
        self.anchor = self.stream.position
        self.anchor_macros = collector.macros.snapshot()
        self.formulas_since_anchor = 0

    def run(self) -> None:
        stream = self.stream
        after_command, calls = stream.mark(), 0
        while True:
            start = stream.position
            stream.skip_prose()
            if start < stream.position:
                self.prose.text(stream.text[start : stream.position], Span(start, stream.position))
            at_rest = not stream.pending
            token = stream.next()
            if token is None:
                break
            if at_rest:
                self._hand_over_comments(token.start)
                self.anchor, self.anchor_macros = token.start, self.collector.macros.snapshot()
                self.formulas_since_anchor = 0
                after_command, calls = stream.mark(), 0
                stream.budget.start_formula()
            self._own_environment(token)
            try:
                if left := self.expander.step(token) if token.text[0] == "\\" else token:
                    self._act(left)
                # Counted here too, because each formula that a macro emits starts a new budget.
                elif (calls := calls + 1) > FORMULA_CALLS:
                    raise ExpansionError(f"`{token.text}` is still expanding after {FORMULA_CALLS:,} macro calls")
            except ExpansionError as error:
                self._recover(token, error, after_command)
        self._hand_over_comments(stream.end)
        for span in self.expander.switched_off:
            if _HAS_DISPLAY.search(self.source.text, *span):
                self.collector.warn(self.source, span, "the math in this switched-off branch is not checked")

    def _own_environment(self, token: Token) -> None:
        """Mark the edge of an environment that the author defined, before it is expanded away."""
        if token.text in (r"\begin", r"\end"):
            name = f"{token.text}{{{self.stream.peek_name()}}}"
            if self.collector.macros.get(name):
                self.prose.environment(name, Span(token.start, token.end))

    def _recover(self, token: Token, error: ExpansionError, after_command: Mark) -> None:
        """Read what follows a command that could not be expanded as ordinary text."""
        if self.formulas_since_anchor:
            self.stream.pending = None
        else:
            self.stream.rewind(after_command)
        # A macro without its arguments is often only being named, as in `\titleformat{\section}`.
        only_named = isinstance(error, MissingArgumentError) and token.text not in (*DEFINERS, r"\iffalse")
        if self.formulas_since_anchor or not only_named:
            self.collector.warn(self.source, Span(token.start, token.end), str(error))

    def _hand_over_comments(self, before: int) -> None:
        comments = self.stream.comments
        while self.comments_seen < len(comments) and comments[self.comments_seen].start <= before:
            self.collector.comment(self.source, comments[self.comments_seen])
            self.comments_seen += 1

    def _act(self, token: Token) -> None:
        stream = self.stream
        name, written = self._delimiter(token)
        is_verbatim = name.startswith(r"\begin{") and name[7:-1] in environments.VERBATIM
        is_math = name in _CLOSERS or (not is_verbatim and self._is_unknown_math(name))
        if not is_math and not is_verbatim:
            self.prose.token(name, Span(token.start, max(token.end, written[-1].end)))
        if is_math:
            self._formula(name, written)
        elif name in (r"\end{document}", r"\endinput"):
            stream.pending, stream.end = None, stream.position
        elif is_verbatim:
            self._skip_verbatim(token, name[7:-1])
        elif name == "{":
            is_argument = _AFTER_COMMAND.search(self.source.text, max(token.start - 40, 0), token.start)
            self.groups.append(None if is_argument or not token.literal else len(self.expander.replaced))
        elif name.startswith(r"\begin"):
            self.groups.append(len(self.expander.replaced))
        elif name == "}" or name.startswith((r"\end{", r"\endgroup")):
            if self.groups and (replaced := self.groups.pop()) is not None:
                self._restore_macros(replaced)
        elif name in (r"\verb", r"\lstinline", r"\url", r"\href"):
            if not stream.pending and (code := _VERBATIM_ARGUMENT.match(stream.text, stream.position, stream.end)):
                stream.position = code.end()
        elif name in (r"\input", r"\include", r"\subfile", r"\import", r"\subimport"):
            self._input(token)
        elif name in _PACKAGE_SUFFIXES:
            stream.optional()
            for package in spell(stream.argument()).split(","):
                names = [package.strip() + _PACKAGE_SUFFIXES[name]]
                self.collector.include(self.source, Span(token.start, token.end), names, read_package, optional=True)

    def _is_unknown_math(self, name: str) -> bool:
        stream = self.stream
        opens = name.startswith(r"\begin{") and not stream.pending
        return opens and environments.seems_to_hold_math(name[7:-1], stream.text, stream.position)

    def _delimiter(self, token: Token, *, pair_dollars: bool = True) -> tuple[str, list[Token]]:
        r"""Take the rest of a `$$` or a `\begin{name}`. Return its spelling and its tokens."""
        stream = self.stream
        if token.text == "$" and pair_dollars and (second := stream.accept("$", after_space=False)):
            return "$$", [token, second]
        if token.text in (r"\begin", r"\end") and (name := stream.peek_name()) is not None:
            tokens = [token]
            while tokens[-1].text != "}" and (following := stream.next()):
                tokens.append(following)
            return f"{token.text}{{{name}}}", tokens
        return token.text, [token]

    def _restore_macros(self, count: int) -> None:
        while len(self.expander.replaced) > count:
            self.collector.macros.define(*self.expander.replaced.pop())

    def _skip_verbatim(self, token: Token, name: str) -> None:
        stream = self.stream
        end = stream.text.find(rf"\end{{{name}}}", stream.position, stream.end)
        if end >= 0:
            stream.position = end + len(rf"\end{{{name}}}")
        elif token.literal:
            message = rf"`\begin{{{name}}}` is never closed, so nothing after it is checked"
            self.collector.warn(self.source, Span(token.start, stream.position), message)
            stream.position = stream.end

    def _input(self, token: Token) -> None:
        stream = self.stream
        if not stream.pending and (bare := _BARE_FILE_NAME.match(stream.text, stream.position, stream.end)):
            name, stream.position = bare[1], bare.end()
        else:
            name = "/".join(self._expanded_argument() for _ in range(1 + token.text.endswith("import")))
        self._hand_over_comments(token.start)
        names = [name] if name.lower().endswith(".tex") else [name + ".tex", name]
        self.collector.include(self.source, Span(token.start, max(token.end, stream.position)), names, read)

    def _expanded_argument(self) -> str:
        argument = Stream(self.stream.budget)
        argument.push(self.stream.argument())
        return spell(iter(Expander(argument, self.collector.macros, in_math=False).next, None))

    def _formula(self, opener: str, opening: list[Token]) -> None:
        stream, expander = self.stream, self.expander
        start, replaced = stream.mark(), len(expander.replaced)
        fault = None
        stream.budget.start_formula()
        expander.set_mode(in_math=True)
        try:
            inside = self._inside(opener, expander.next)
        except ExpansionError as error:
            fault = str(error)
        if fault or not inside.closer:
            stream.rewind(start)
            inside = self._inside(opener, stream.next)
            fault = fault or f"`{opener}` is never closed"
        expander.set_mode(in_math=False)
        stream.budget.start_formula()
        self._restore_macros(replaced)
        if opener not in _CLOSERS:
            fault = environments.unknown(opener[7:-1])
        self._emit(opener, opening, inside, fault)

    def _inside(self, opener: str, next_token: Callable[[], Token | None]) -> _Inside:
        """Read to the end of a formula. One that is left open stops at its first blank line, or at the next formula."""
        stream, closer = self.stream, _CLOSERS.get(opener) or opener.replace("begin", "end", 1)
        tokens: list[Token] = []
        in_text = [False]
        command = ""
        first_blank: tuple[Mark, int] | None = None
        while True:
            mark = stream.mark()
            token = next_token()
            if token is None:
                break
            name, written = self._delimiter(token, pair_dollars=opener != "$" and not in_text[-1])
            nested = in_text[-1] and name in ("$", r"\(", r"\)")
            if name == closer and not nested:
                if self._opens_a_display(name, token, tokens):
                    break
                return _Inside(tokens, written)
            if (name in _NEVER_IN_MATH and not nested) or (name == PARAGRAPH and opener in (*_INLINE, "$$")):
                break
            if name == PARAGRAPH:
                first_blank = first_blank or (mark, len(tokens))
            elif name == "{":
                in_text.append(in_text[-1] or command in TEXT_COMMANDS)
            elif name == "}" and len(in_text) > 1:
                in_text.pop()
            if name not in SPACES and name != "*":
                command = name
            tokens += written
        mark, count = first_blank or (mark, len(tokens))
        stream.rewind(mark)
        return _Inside(tokens[:count], [])

    def _opens_a_display(self, closer: str, token: Token, inside: list[Token]) -> bool:
        """Tell whether a dollar sign that would close a formula is laid out as the start of a `$$`."""
        if not inside or not token.literal or not self.source.text.startswith("$$", token.start):
            return False
        if closer == "$":
            return inside[-1].text in SPACES
        return closer == "$$" and dollars.opens_another(self.source.text, Span(inside[0].start, token.start))

    def _emit(self, opener: str, opening: list[Token], inside: _Inside, fault: str | None) -> None:
        source = self.source
        written = [*opening, *inside.tokens, *inside.closer]
        outer = Span(opening[0].start, max(token.end for token in written))
        tokens = tidy(written if opener in _KEPT_OPENERS else inside.tokens)
        span = Span(min(token.start for token in tokens), max(token.end for token in tokens)) if tokens else outer
        role = Placement(display=True)
        if opener in _INLINE and inside.closer and not opening[0].literal:
            role = Placement()
        elif opener in _INLINE and inside.closer:
            listed = self.collector.flow.is_inside(_LISTS_AND_SLIDES) and fills_latex_line(source.text, outer)
            role = inline_role(Surroundings.around(source.text, outer), source.excerpt(span), listed=listed)
        if role.sign is not None:
            tokens = (*tokenize(source.text[role.sign : outer.start], role.sign), *tokens)
            span = Span(role.sign, span.end)
        self._hand_over_comments(outer.end)
        extent = Span(min(self.anchor, span.start), self.stream.position)
        reread = partial(_reread, self.anchor_macros, self.formulas_since_anchor)
        math = Math(source, span, tokens, role.display, fault=fault or role.fault, extent=extent, reread=reread)
        self.formulas_since_anchor += bool(tokens or fault)
        self.collector.add(math, outer, role)
        self.prose.formula(source.excerpt(outer))
        if inside.closer and (own := _OWN_END.match(source.text, inside.closer[0].start)) and not opening[0].literal:
            # The author's environment was only a way to write a formula.
            self.collector.flow.withdraw(own[1])
