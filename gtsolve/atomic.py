"""Writing a file so that it is either complete or as it was before."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from gtsolve.errors import InputError


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` if the block ends without an error.

    The draft has the same suffix, for libraries that choose a format by it. A symbolic link is
    followed, and an existing file keeps its permissions.
    """
    target = Path(os.path.realpath(os.path.expanduser(path)))
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is a folder, a device or a pipe.")
    draft = target.parent / f".{os.urandom(8).hex()}{target.suffix}"
    try:
        draft.touch(exist_ok=False)
        try:
            if target.exists():
                shutil.copymode(target, draft)
            yield draft
            with draft.open("rb+") as file:
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        # A failed write, as on a full disk, names no file at all.
        if error.errno is None or str(error.filename or draft) != str(draft):
            raise
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None
