"""The files in which a site generator keeps the macros of its pages."""

import os
from collections.abc import Iterator
from pathlib import Path

from symcheck.documents import files, limits

# The file that marks a site's top folder, and where else its macros may be.
_SITES = {
    "myst.yml": (),
    "_quarto.yml": (),
    "_config.yml": ("_includes/**/*.html", "_layouts/*.html", "_static/*.js"),
    "_output.yml": (),
    "mkdocs.yml": (),
    "conf.py": ("_static/**/*.js", "_templates/*.html"),
    **dict.fromkeys(("hugo.toml", "hugo.yaml"), ("layouts/**/*.html",)),
}


def folders_above(path: Path) -> Iterator[Path]:
    """Yield a file's folder and those above it, as far as the top of its repository."""
    for folder in Path(os.path.abspath(path)).parents:
        yield folder
        if os.path.exists(folder / ".git"):
            return


def macro_files(page: Path) -> tuple[Path, ...]:
    """Return those of the nearest site. LaTeX is typeset without them."""
    for folder in () if page.suffix.lower() == ".tex" else folders_above(page):
        if marks := [name for name in _SITES if os.path.isfile(folder / name)]:
            others = (path for name in marks for pattern in _SITES[name] for path in sorted(folder.glob(pattern)))
            # A large script is a copy of a library, such as MathJax itself.
            small = (path for path in others if (files.stamp(path) or (0, 0))[1] <= limits.MACRO_TABLE_BYTES)
            return (*(folder / name for name in marks), *small)
    return ()
