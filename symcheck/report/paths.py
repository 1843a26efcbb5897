"""Paths as other tools expect them."""

import os
from pathlib import Path


def portable_path(path: str) -> str:
    """Write a path with forward slashes, relative to the working folder if it lies inside it."""
    absolute, folder = Path(os.path.abspath(path)), Path.cwd()
    return (absolute.relative_to(folder) if absolute.is_relative_to(folder) else absolute).as_posix()
