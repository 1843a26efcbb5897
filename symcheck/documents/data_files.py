"""Versioned TOML files, which hold MDPs and exercises. They are data: nothing in them is ever run."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from symcheck.documents import files

VERSION = 1
Table = dict[str, Any]


class DataError(ValueError):
    """An MDP, a formula or an exercise can't be used as it was given."""


def parse_table(text: str) -> Table:
    import tomllib  # Most runs read no data file, and need not pay for this import.

    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        hint = "; write text that holds a backslash in 'single quotes'" if "\\" in text else ""
        raise DataError(f"not valid TOML: {error}{hint}") from None


def read_text(path: Path) -> str:
    try:
        return files.read_text(path)
    except files.UnreadableError as error:
        raise DataError(f"the file {error}") from None


def contents(table: Table, keys: Collection[str]) -> Table:
    """Check a table's version and keys, and return all but the version."""
    rest = dict(table)
    if rest.pop("version", None) != VERSION:
        raise DataError(f"this symcheck reads only files with `version = {VERSION}`")
    for key in rest:
        if key not in keys:
            raise DataError(f"unknown key `{key}`; the keys are {', '.join(keys)}")
    return rest


def inline(value: object) -> str:
    """Write a value as TOML on one line. What TOML has no type for, such as a fraction, becomes text."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(_pair(key, item) for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(inline, value)) + "]"
    if isinstance(value, int | float):
        return json.dumps(value)
    text = str(value)
    return f"'{text}'" if text.isprintable() and "'" not in text else json.dumps(text, ensure_ascii=False)


def _pair(key: str, value: object) -> str:
    return f"{key if re.fullmatch(r'[A-Za-z0-9_-]+', key) else inline(key)} = {inline(value)}"


def text_of(table: Table, problems: Iterable[Table] = ()) -> str:
    tables = ({"version": VERSION, **table}, *problems)
    return "\n[[problems]]\n".join("".join(f"{_pair(*pair)}\n" for pair in own.items()) for own in tables)


def write_table(path: Path, table: Table) -> None:
    path.write_text(text_of(table), encoding="utf-8")
