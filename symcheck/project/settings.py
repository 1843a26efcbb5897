"""The settings that apply to a file: the nearest `symcheck.toml`, or `[tool.symcheck]` in a `pyproject.toml`."""

import os
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path
from typing import Any

from symcheck.documents import Loader, files
from symcheck.documents.data_files import DataError, parse_table, read_text
from symcheck.project import sites

_KEYS = ("macros", "directives", "exclude", "baseline")


class SettingsError(Exception):
    """A settings file can't be used. The message names the file and the cause."""

    def __init__(self, path: Path, cause: str) -> None:
        super().__init__(path, cause)
        self.path = path
        self.cause = cause

    def __str__(self) -> str:
        return f"{self.path}: {self.cause}"


@dataclass(frozen=True)
class Settings:
    """Paths are absolute. `path` is the settings file, or None when there is none."""

    path: Path | None = None
    macros: tuple[Path, ...] = ()
    directives: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    baseline: Path | None = None

    def excludes(self, path: Path) -> bool:
        """Tell whether a pattern matches the file or a folder above it. One without a slash matches at any depth."""
        path = Path(os.path.abspath(path))
        if self.path is None or not path.is_relative_to(self.path.parent):
            return False
        parts = path.relative_to(self.path.parent).parts
        return any(_matches(_pattern_parts(pattern), parts) for pattern in self.exclude)


def loader_for(path: Path) -> Loader:
    settings = settings_for(path)
    return Loader(settings.macros, settings.directives, settings.path and settings.path.parent, sites.macro_files(path))


def settings_for(path: Path) -> Settings:
    """Return the settings of a file or a folder."""
    path = Path(os.path.abspath(path))
    for folder in (path, *path.parents):
        for name in ("symcheck.toml", "pyproject.toml"):
            stamp = files.stamp(folder / name)
            if stamp and (settings := _read(folder / name, stamp)):
                for macro_file in settings.macros:
                    if not os.path.isfile(macro_file):
                        raise SettingsError(folder / name, f"the macro file {macro_file} does not exist")
                return settings
    return Settings()


@lru_cache(maxsize=256)
def _read(path: Path, stamp: tuple[int, int]) -> Settings | None:
    """Parse a settings file once for each `stamp`. Return None for a `pyproject.toml` without our table."""
    table = _table(path)
    if table is None:
        return None
    for key in table:
        if key not in _KEYS:
            raise SettingsError(path, f"unknown key `{key}`; the keys are {', '.join(_KEYS)}")
    baseline = table.get("baseline")
    if baseline is not None and not (isinstance(baseline, str) and baseline):
        raise SettingsError(path, "`baseline` must be a file name in quotes")
    return Settings(
        path,
        macros=tuple(path.parent / name for name in _strings(path, table, "macros")),
        directives=_strings(path, table, "directives"),
        exclude=_strings(path, table, "exclude"),
        baseline=path.parent / baseline if baseline else None,
    )


def _table(path: Path) -> dict[str, Any] | None:
    is_shared = path.name == "pyproject.toml"
    try:
        text = read_text(path)
        if is_shared and "symcheck" not in text:
            return None
        table: Any = parse_table(text)
    except DataError as error:
        raise SettingsError(path, str(error)) from None
    if is_shared:
        tools = table.get("tool")
        table = tools.get("symcheck") if isinstance(tools, dict) else None
    if table is not None and not isinstance(table, dict):
        raise SettingsError(path, "`tool.symcheck` must be a table")
    return table


def _strings(path: Path, table: dict[str, Any], key: str) -> tuple[str, ...]:
    values = table.get(key, [])
    if not isinstance(values, list) or not all(isinstance(value, str) for value in values):
        raise SettingsError(path, f'`{key}` must be a list of strings, such as {key} = ["..."]')
    # In double quotes TOML reads `\beta` as a backspace and "eta", and `\tau` as a tab and "au".
    if any(character in value for value in values for character in "\b\t\n\f\r"):
        raise SettingsError(path, f"`{key}` holds a control character; write backslashes in 'single quotes'")
    return tuple(values)


def _pattern_parts(pattern: str) -> tuple[str, ...]:
    parts = tuple(part for part in pattern.split("/") if part not in ("", "."))
    return parts if "/" in pattern.rstrip("/") else ("**", *(parts or ("",)))


def _matches(pattern: tuple[str, ...], parts: tuple[str, ...]) -> bool:
    if not pattern:
        return True
    if pattern[0] == "**":
        return any(_matches(pattern[1:], parts[skipped:]) for skipped in range(len(parts) + 1))
    return bool(parts) and fnmatchcase(parts[0], pattern[0]) and _matches(pattern[1:], parts[1:])
