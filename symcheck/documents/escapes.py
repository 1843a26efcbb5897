"""Tokens of a formula in Markdown or reStructuredText, without its comments and what site generators force on it."""

import re
from typing import NamedTuple

from symcheck.documents.model import Token
from symcheck.documents.source import Span
from symcheck.documents.tokens import TEXT_COMMANDS, tokenize

TEMPLATE_TAG = r"\{%-?\s*(?:end)?raw\s*-?%\}|\{\{[<%]\s*/?\s*(?:math|katex|raw|rawhtml|keepit)\b[^{}\n]*[>%]\}\}"

_ENTITIES = {"lt": "<", "gt": ">", "amp": "&", "nbsp": " ", "le": "≤", "ge": "≥", "#39": "'", "#124": "|", "vert": "|"}
_TEX_SPECIAL = re.compile(r"(?P<other>\\[\\%])|%(?P<comment>[^\r\n]*)")
_MARKDOWN_SPECIAL = re.compile(
    rf"(?P<tag>{TEMPLATE_TAG})|<!--(?P<hidden>(?:(?!<!--).)*?)-->|%(?P<comment>[^\r\n]*)"
    rf"|&(?P<entity>{'|'.join(_ENTITIES)});|(?P<slashes>\\{{2,}})|\\(?P<escaped>[_*\[\]|{{])|(?P<other>\\[%&])"
    r"|(?P<quote>[\r\n](?:[^\S\r\n]*>)+)",
    re.S,
)
_SIZED = re.compile(r"\\(?:left|right|middle|[bB]igg?[lrm]?)\s*$")
_COMMAND = re.compile(r"(?<!\\)\\[a-zA-Z]")
_ESCAPED_ROW = re.compile(r"\\{3}[\\\r\n]")
_WORD = re.compile(r"[a-zA-Z]+")
_CARRIES_ON = re.compile(r"[=<>+\\]")
_FIRST_DELIMITER = re.compile(r"\$`?|\\{1,2}\(|:math:`")


class Dialect(NamedTuple):
    """How the text of one formula is written."""

    markdown: bool = False
    quote_depth: int = 0
    in_table: bool = False
    # Opened by `\\(` or `\\[`, so its other backslashes may be doubled too.
    doubled: bool = False
    # A text line such as `= $x$`: the opening delimiter lies inside the formula.
    sign_outside: bool = False


def scan(text: str, offset: int, dialect: Dialect) -> tuple[list[Token], list[Span]]:
    """Return the tokens of a formula that starts at `offset`, and the spans of its comments."""
    tokens: list[Token] = []
    comments: list[Span] = []
    done = 0
    if dialect.sign_outside and (delimiter := _FIRST_DELIMITER.search(text)):
        tokens += tokenize(text[: delimiter.start()], offset)
        done = delimiter.end()
    special = _MARKDOWN_SPECIAL if dialect.markdown else _TEX_SPECIAL
    doubled = _doubled_commands(text, dialect) if dialect.markdown and "\\\\" in text else ""
    underscores = set()
    while match := special.search(text, done):
        start, end = match.span()
        tokens += tokenize(text[done:start], offset + done)
        spelling = ""
        match match.lastgroup:
            case "comment" if _is_percentage(text, start, match["comment"]):
                spelling, end = r"\%", start + 1
            case "comment" | "hidden" as kind:
                comments.append(Span(offset + match.start(kind), offset + match.end(kind)))
            case "entity":
                spelling = _ENTITIES[match["entity"]]
            case "slashes":
                spelling, end = _backslashes(text, start, end, doubled)
            case "escaped" if match["escaped"] == "{":
                # A script's brace that is escaped for Markdown, and closed by a plain one.
                spelling = "{" if text[start - 1 : start] in ("_", "^") and r"\}" not in text else match[0]
            case "escaped":
                spelling = match[0] if match[0] == r"\|" and not dialect.in_table else match["escaped"]
                if spelling == "_":
                    underscores.add(len(tokens))
            case "quote":
                spelling, end = " ", start + 1
                for _ in range(min(dialect.quote_depth, match[0].count(">"))):
                    end = text.index(">", end) + 1
            case "other":
                spelling = match[0]
        if spelling:
            tokens.append(Token(spelling, offset + start, offset + end))
        done = end
    tokens += tokenize(text[done:], offset + done)
    if underscores:
        _keep_underscores_in_names(tokens, underscores)
    return tokens, comments


def _is_percentage(text: str, position: int, rest: str) -> bool:
    if rest.lstrip("% \t").lower().startswith("symcheck"):
        return False
    before = text[max(position - 4, 0) : position]
    return before[-1:].isdigit() or (before.rstrip(" ")[-1:].isdigit() and bool(_CARRIES_ON.search(rest)))


def _doubled_commands(text: str, dialect: Dialect) -> str:
    r"""Return the characters before which `\\` is one escaped backslash in this formula; "a" stands for letters."""
    has_rows = "&" in text or r"\begin" in text or "substack" in text
    rows_are_escaped = _ESCAPED_ROW.search(text) is not None
    characters = ""
    if "\\\\{" in text and "\\\\}" in text:
        characters += "{}"
    if rows_are_escaped or not has_rows:
        characters += ",;!:%" if rows_are_escaped else ",;!"
        if rows_are_escaped or dialect.doubled or text.count("\\\\|") % 2 == 0:
            characters += "|"
    if not _COMMAND.search(text) and re.search(r"\\\\[a-zA-Z]{2}", text):
        characters += "a"
    return characters + "_"


def _backslashes(text: str, start: int, end: int, doubled: str) -> tuple[str, int]:
    """Read one token from a run of two or more backslashes. Return its spelling and its end."""
    count, following = end - start, text[end : end + 1]
    if count <= 3 and following:
        if following in "{}|" and _SIZED.search(text, max(start - 12, 0), start):
            return "\\" + following, end + 1
        word = _WORD.match(text, end)
        if word and count == 2 and "a" in doubled:
            return "\\" + word[0], word.end()
        if not word and following in doubled and (count == 2 or following in "{}"):
            return ("_" if following == "_" else "\\" + following), end + 1
    # An odd backslash at the end starts a command, unless it is the `\\\` that Markdown turns into `\\`.
    starts_command = count % 2 == 1 and following.strip() not in ("", "[", "&")
    return "\\\\", end - starts_command


def _keep_underscores_in_names(tokens: list[Token], underscores: set[int]) -> None:
    r"""In `\text{old\_value}` the escape is TeX's own."""
    in_name = [False]
    for index, token in enumerate(tokens):
        if token.text == "{":
            command = tokens[index - 1].text if index else ""
            in_name.append(in_name[-1] or command in TEXT_COMMANDS)
        elif token.text == "}" and len(in_name) > 1:
            in_name.pop()
        elif index in underscores and in_name[-1]:
            tokens[index] = token._replace(text=r"\_")
