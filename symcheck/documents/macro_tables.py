"""Macros that a site gives to MathJax or KaTeX, in YAML, JavaScript, HTML or Python. They are data: nothing is run."""

import re
from collections.abc import Iterator
from pathlib import Path

from symcheck.documents import limits
from symcheck.documents.collector import Collector
from symcheck.documents.latex import read_package
from symcheck.documents.source import Source, Span

_STRING = r"""(?:r|String\.raw)?(?:"(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'|`[^`]*+`)"""
_GAP = r"(?:[\s,]|(?://|#)[^\r\n]*|/\*(?s:.*?)\*/)*+"
_TABLE = re.compile(r"""macros["']?\]?\s*[:=]\s*\{""", re.I)
_ENTRY = re.compile(
    rf"{_GAP}(?P<name>{_STRING}|\w+)\s*:\s*(?:(?P<plain>{_STRING})|[\[(]\s*(?P<body>{_STRING}){_GAP}(?P<count>\d)?"
    rf"{_GAP}(?P<default>{_STRING})?{_GAP}[\])])"
)
_TABLE_END = re.compile(rf"{_GAP}\}}")
_DEFINITION = re.compile(r"(?<!\\)\\(?:(?:re)?newcommand|def|DeclareMathOperator)\b")
_MAY_DEFINE = re.compile(r"math:|macros|include|javascript", re.I)
_TABLE_KEYS = ("math", "macros")
_FILE_KEYS = ("include-in-header", "include-before-body", "in_header", "before_body", "extra_javascript")


def read(source: Source, collector: Collector) -> None:
    """Read a file of any of those languages, or of LaTeX."""
    suffix, whole = Path(source.path).suffix.lower(), Span(0, len(source.text))
    if suffix in (".yml", ".yaml"):
        read_yaml(source, whole, collector)
    elif suffix in (".js", ".py", ".html"):
        read_script(source, whole, collector)
    if suffix not in (".yml", ".yaml", ".js", ".py") and _DEFINITION.search(source.text):
        read_package(source, collector)


def read_script(source: Source, span: Span, collector: Collector) -> None:
    for table in _TABLE.finditer(source.text, *span):
        position = table.end()
        while entry := _ENTRY.match(source.text, position, span.end):
            name, body = _unquoted(entry["name"]), _unquoted(entry["plain"] or entry["body"])
            _define(name, [body, entry["count"], entry["default"] and _unquoted(entry["default"])], source, collector)
            position = entry.end()
        if not _TABLE_END.match(source.text, position, span.end):
            collector.warn(source, Span(position, position), "the macros from here on are not data, and are not read")
            return


def _unquoted(literal: str) -> str:
    if not (quoted := re.fullmatch(r"(r|String\.raw)?[\"'`](.*).", literal, re.S)):
        return literal
    return quoted[2] if quoted[1] else re.sub(r"\\([\\\"'])", r"\1", quoted[2])


def _define(name: str, value: object, source: Source, collector: Collector) -> None:
    """A value is a body, or a list of the body, the number of arguments and the default of the first."""
    value = value.get("macro") if isinstance(value, dict) else value
    body, count, default = [*value, None, None, None][:3] if isinstance(value, list) else (value, None, None)
    if isinstance(body, str) and re.fullmatch(r"\\?[a-zA-Z]+|\\.", name):
        count = count or max(re.findall(r"(?<!\\)#([1-9])", body), default="0")
        command, optional = name.removeprefix("\\"), f"[{default}]" if isinstance(default, str) else ""
        _take(rf"\renewcommand{{\{command}}}[{count}]{optional}{{{body}}}", source, collector)


def _take(latex: str, source: Source, collector: Collector) -> None:
    with collector.reading(definitions := Source(source.path, latex), 0):
        read_package(definitions, collector)


def read_yaml(source: Source, span: Span, collector: Collector) -> None:
    text = source.excerpt(span)
    if not (_MAY_DEFINE.search(text) or _DEFINITION.search(text)):
        return
    if len(text) > limits.MACRO_TABLE_BYTES:
        collector.warn(source, Span(span.start, span.start), "no macros are read from this YAML: it is too long")
        return
    import yaml  # Most runs read no YAML, and need not pay for this import.

    try:
        # This loader builds only strings, lists and dictionaries, whatever the tags ask for.
        settings = list(_settings(yaml.load(text, yaml.BaseLoader), (), set()))
    except (yaml.YAMLError, RecursionError) as error:
        place = span.start + getattr(getattr(error, "problem_mark", None), "index", 0)
        cause = getattr(error, "problem", None) or "it is malformed"
        collector.warn(source, Span(place, place), f"no macros are read from this YAML: {cause}")
        return
    for keys, value in settings:
        if isinstance(value, dict) and keys and keys[-1].lower() in _TABLE_KEYS:
            for name, macro in value.items():
                _define(name, macro, source, collector)
        elif isinstance(value, str) and (_TABLE.search(value) or _DEFINITION.search(value)):
            read_script(Source(source.path, value), Span(0, len(value)), collector)
            _take(value, source, collector)
        elif isinstance(value, str) and not set(keys).isdisjoint(_FILE_KEYS) and "text" not in keys:
            collector.include(source, Span(span.start, span.start), [value, f"docs/{value}"], read, optional=True)


def _settings(value: object, keys: tuple[str, ...], seen: set[int]) -> Iterator[tuple[tuple[str, ...], object]]:
    """Yield each value with the keys above it. One that aliases repeat is visited once."""
    if id(value) not in seen:
        seen.add(id(value))
        yield keys, value
        if isinstance(value, dict):
            for key, inner in value.items():
                yield from _settings(inner, (*keys, key), seen)
        elif isinstance(value, list):
            for inner in value:
                yield from _settings(inner, keys, seen)
