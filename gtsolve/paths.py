"""Checking the paths that users give."""

import os
from collections.abc import Sequence
from pathlib import Path

from gtsolve.errors import InputError


def as_path(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise InputError(f"Give the path of a file, not a {type(path).__name__}.")
    if not str(path):  # an unset shell variable would otherwise stand for the current folder
        raise InputError("The path is empty.")
    return Path(os.path.expanduser(path))


def destination(path: object, suffixes: Sequence[str]) -> Path:
    """A file to write. Ask before a long job, so that it is not done in vain."""
    file = as_path(path)
    if file.suffix.lower() not in suffixes:
        raise InputError(f"Cannot write {file}: its name must end in {' or '.join(suffixes)}.")
    if not file.parent.is_dir():
        raise InputError(f"Cannot write {file}: there is no folder {file.parent}.")
    return file
