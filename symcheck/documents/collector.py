"""Gather what the readers find into one document."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from symcheck.documents import environments, files, limits
from symcheck.documents.escapes import Dialect, scan
from symcheck.documents.expansion import expand
from symcheck.documents.flow import Flow, ends_proof
from symcheck.documents.layout import Placement, Surroundings, fills_markup_line, inline_role
from symcheck.documents.limits import ExpansionBudget, ExpansionError
from symcheck.documents.macros import Macros, Snapshot
from symcheck.documents.model import Directive, Document, Math, Problem, Token
from symcheck.documents.rows import Rows
from symcheck.documents.source import Source, Span
from symcheck.documents.tokens import tidy, tokenize

_DIRECTIVE_MARK = re.compile(r"[\s%-]*+symcheck\s*::?", re.I)
_DIRECTIVE = re.compile(r"\s*([^\s\\]*)\s*(.*)", re.S)
_LINE_BREAK = re.compile(r"(?:[\s>.,]|\\|<br\s*/?>)*+")
_OPTION = re.compile(r"^[ \t>]*+:?([\w-]++):", re.M)
_WRAPPER = re.compile(r"\\begin ?\{([a-z]+\*?)\}")


class Collector:
    """The state that lasts across the sources of one document: its items, its macros and the files it has read."""

    def __init__(self, source: Source, macros: Snapshot, *, trusted: bool, own_files: Collection[Path] = ()) -> None:
        self.document = Document(source)
        self.flow = Flow(source)
        self.macros = Macros(macros)
        self.budget = ExpansionBudget()
        self.trusted, self.own_files = trusted, own_files
        self._open_files = [source.path]
        self._included_files = self._included_characters = 0
        self._previous: tuple[Math, Span, Placement] | None = None

    def finish(self) -> Document:
        self.document.flow = list(self.flow.parts(self.document.items))
        return self.document

    @contextmanager
    def reading(self, source: Source, offset: int) -> Iterator[None]:
        """Give a source a flow of its own, which then stands at `offset` in the present one."""
        outer, self.flow = self.flow, Flow(source)
        yield
        self.flow.close_all(len(source.text))
        outer.place(offset, list(self.flow.parts(self.document.items)))
        self.flow = outer

    def _append(self, item: Math | Directive, offset: int) -> None:
        self.flow.place(offset, len(self.document.items))
        self.document.items.append(item)

    def warn(self, source: Source, span: Span, message: str) -> None:
        self.document.problems.append(Problem(source, span, message, error=False))

    def comment(self, source: Source, span: Span) -> None:
        """Take the inside of a comment, which may be a directive."""
        if mark := _DIRECTIVE_MARK.match(source.text, *span):
            self.directive(source, Span(mark.end(), span.end))

    def directive(self, source: Source, span: Span, folder: Path | None = None) -> None:
        parts = _DIRECTIVE.match(source.text, *span)
        assert parts is not None
        text = parts[2].rstrip()
        tokens = tokenize(text, parts.start(2))
        span = Span(parts.start(1), parts.start(2) + len(text) if text else parts.end(1))
        try:
            tokens = expand(tokens, Macros(self.macros.snapshot()), self.budget)
        except ExpansionError as error:
            self.warn(source, span, f"the macros of this directive were not expanded: {error}")
        self._append(Directive(source, span, parts[1], text, tokens, folder), span.start)

    def formula(
        self, source: Source, span: Span, outer: Span, dialect: Dialect, role: Placement, fault: str | None = None
    ) -> None:
        """Take a formula whose ends are known. `outer` is `span` with the delimiters."""
        if role.sign is not None:
            span, dialect = Span(role.sign, span.end), dialect._replace(sign_outside=True)
        tokens, comments = scan(source.excerpt(span), span.start, dialect)
        for comment in comments:
            self.comment(source, comment)
        self.add(_math(source, span, tokens, self.macros, self.budget, dialect, fault or role.fault), outer, role)

    def inline_formula(
        self, source: Source, span: Span, outer: Span, dialect: Dialect, *, on_slide: bool = False
    ) -> None:
        listed = fills_markup_line(source.text, outer, on_slide=on_slide)
        role = inline_role(
            Surroundings.around(source.text, outer), source.excerpt(span), doubled=dialect.doubled, listed=listed
        )
        self.formula(source, span, outer, dialect, role)

    def add(self, math: Math, outer: Span, role: Placement) -> None:
        if not math.tokens and not math.fault:
            return
        if role.continues:
            math = self._continue(math, outer.start if role.sign is None else role.sign)
        self._give_rows(math, outer)
        math = replace(math, display=role.display, outer=outer)
        self._append(math, outer.start)
        self.flow.starts_paragraph = False
        if ends_proof(math.tokens):
            self.flow.mark(math.span.end, "qed")
        self._previous = math, outer, role

    def _give_rows(self, math: Math, outer: Span) -> None:
        """Tell the directives inside a formula, which were taken just before it, their rows."""
        items, rows = self.document.items, None
        for place in reversed(range(len(items))):
            item = items[place]
            if not isinstance(item, Directive) or item.source is not math.source or item.span.start < outer.start:
                break
            rows = rows or Rows(math)
            items[place] = replace(item, row=rows.holding(item.span.start))

    def _continue(self, math: Math, start: int) -> Math:
        """Keep a line that continues inline math from being joined to some earlier display."""
        if not self._previous:
            return math
        previous, outer, role = self._previous
        if previous.display or previous.source is not math.source:
            return math
        if not _LINE_BREAK.fullmatch(math.source.text, outer.end, start):
            return math
        if role.alone and self.document.items[-1] is previous:
            self.document.items[-1] = replace(previous, display=True)
            return math
        return replace(math, fault=math.fault or "this line continues a formula that stands inside a sentence")

    def include(
        self, source: Source, span: Span, names: Sequence[str], read: "Reader", *, optional: bool = False
    ) -> None:
        """Read the first of `names` that exists, beside the main file or beside the file that names it."""
        try:
            folders = dict.fromkeys(Path(path).parent for path in (self._open_files[0], source.path))
            paths = [folder / name for folder in folders for name in names]
            if not self.trusted and not (
                paths := [x for x in map(Path, map(os.path.abspath, paths)) if x in self.own_files]
            ):
                raise files.UnreadableError("is outside this document")
            self.document.consulted += paths
            path = next((path for path in paths if os.path.lexists(path) and not os.path.isdir(path)), paths[0])
            included = self._open(path)
        except files.UnreadableError as error:
            is_there = isinstance(error, files.ContentError)
            if is_there or not optional:
                message = f"`{names[0]}` was not read: it {error}"
                self.document.problems.append(Problem(source, span, message, error=is_there and not optional))
            return
        self.document.included.append(path)
        self._open_files.append(included.path)
        with self.reading(included, span.start):
            read(included, self)
        self._open_files.pop()

    def include_directive(self, source: Source, span: Span, text: str, read: "Reader") -> None:
        """Follow an `include` of reStructuredText or MyST. `text` is its file name, and then its options."""
        name, _, rest = text.strip().partition("\n")
        name, options = name.strip(), set(_OPTION.findall(rest))
        # Code, and the character tables that docutils names in angle brackets, hold no math.
        if options & {"literal", "code"} or name.startswith("<"):
            return
        if narrowing := sorted(option for option in options if option.startswith(("start-", "end-", "parser"))):
            self.warn(source, span, f"`{name}` was not read: the option `{narrowing[0]}` is not supported")
        else:
            self.include(source, span, [name], read)

    def _open(self, path: Path) -> Source:
        if len(self._open_files) > limits.INCLUDE_DEPTH:
            raise files.UnreadableError(f"is nested more than {limits.INCLUDE_DEPTH} files deep")
        if self._included_files >= limits.INCLUDED_FILES or self._included_characters > limits.INCLUDED_CHARACTERS:
            raise files.UnreadableError("is past the limit on what one document may include")
        text = files.read_text(path)
        self._included_files += 1
        self._included_characters += len(text)
        if os.path.realpath(path) in map(os.path.realpath, self._open_files):
            raise files.UnreadableError("is already being read, so the files include one another in a cycle")
        return Source(os.path.normpath(path), text)


Reader = Callable[[Source, Collector], None]


def _math(
    source: Source,
    span: Span,
    written: list[Token],
    macros: Macros,
    budget: ExpansionBudget,
    dialect: Dialect,
    fault: str | None,
) -> Math:
    reread = partial(_reread, macros.snapshot(), dialect, fault)
    try:
        tokens = tidy(written) if fault else expand(written, macros, budget)
    except ExpansionError as error:
        tokens, fault = tidy(written), str(error)
    return Math(source, span, _unwrap(tokens), display=True, fault=fault, extent=span, reread=reread)


def _reread(macros: Snapshot, dialect: Dialect, fault: str | None, source: Source, span: Span) -> Math:
    tokens, _ = scan(source.excerpt(span), span.start, dialect)
    return _math(source, span, tokens, Macros(macros), ExpansionBudget(), dialect, fault)


def _unwrap(tokens: tuple[Token, ...]) -> tuple[Token, ...]:
    r"""Drop a `\begin{equation}` and its `\end`, wherever they stand."""
    kept: list[Token] = []
    resume = 0
    for index, token in enumerate(tokens):
        if token.text in (r"\begin", r"\end"):
            wrapper = _WRAPPER.match(r"\begin" + "".join(token.text for token in tokens[index + 1 : index + 17]))
            if wrapper and wrapper[1] in environments.WRAPPERS:
                resume = index + 1 + len(wrapper[0]) - len(r"\begin")
        if index >= resume:
            kept.append(token)
    return tidy(kept) if resume else tokens
