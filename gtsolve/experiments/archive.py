"""The file that everything is stored in: a zip of JSON and .npy arrays. See docs/storage.md."""

import json
import platform
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any, NamedTuple
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

import numpy as np
from numpy.typing import NDArray

from gtsolve.atomic import replacing
from gtsolve.errors import InputError
from gtsolve.experiments import values
from gtsolve.limits import require_memory

VERSION = 1
"""Raise it with any change of layout or meaning, and have `read` convert older contents."""

_HEADER, _CONTENT = "gtsolve.json", "content.json"
_PACKAGES = ("gtsolve", "numpy", "numba", "scipy")
_JSON_GROWTH = 16  # bytes of Python objects for a byte of text
_MALFORMED = (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)
_CORRUPT = (BadZipFile, EOFError, OSError, zlib.error)


class Stored(NamedTuple):
    kind: str
    content: Any


def write(path: Path, kind: str, content: Any) -> None:
    """Equal contents give equal bytes: members that are opened by name carry no time."""
    arrays: list[NDArray[Any]] = []
    header = {"format": "gtsolve", "version": VERSION, "kind": kind, "packages": _packages()}
    texts = {
        _HEADER: json.dumps(header, indent=2),
        _CONTENT: json.dumps(values.encode(content, arrays), separators=(",", ":")),
    }
    with replacing(path) as draft, ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, text in texts.items():
            with archive.open(name, "w", force_zip64=True) as member:
                member.write(text.encode())
        for number, array in enumerate(arrays):
            with archive.open(f"arrays/{number}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def read(path: Path) -> Stored:
    with path.open("rb") as file, understanding(path), _opened(file) as archive:
        require_memory(sum(map(_bytes_when_read, archive.infolist())), "Reading it")
        header = json.loads(archive.read(_HEADER))
        if header["version"] > VERSION:
            raise InputError(
                f"It has version {header['version']} of the format, and this release reads up to "
                f"version {VERSION}. Upgrade gtsolve."
            )
        unread = {member.filename: member for member in archive.infolist()}

        def array(number: int) -> NDArray[Any]:
            with archive.open(unread.pop(f"arrays/{number}.npy")) as member:
                found = np.lib.format.read_array(member, allow_pickle=False)
                member.read()  # the checksum is tested only at the end
            return found

        content = json.loads(archive.read(_CONTENT), object_hook=values.decoder(array))
        return Stored(header["kind"], content)


def _bytes_when_read(member: ZipInfo) -> int:
    return member.file_size * (_JSON_GROWTH if member.filename.endswith(".json") else 1)


@contextmanager
def understanding(path: Path) -> Iterator[None]:
    """Whatever goes wrong in making sense of a file's content is a fault of that file."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except MemoryError:
        raise InputError(f"{path}: It is damaged, or too large for the memory.") from None
    except (*_MALFORMED, *_CORRUPT) as error:
        raise InputError(f"{path}: It is damaged ({type(error).__name__}: {error}).") from error


def _opened(file: IO[bytes]) -> ZipFile:
    begins_as_ours = _HEADER.encode() in file.read(64)
    try:
        archive = ZipFile(file)
    except BadZipFile:
        if begins_as_ours or not file.seek(0, 2):
            raise InputError("It is truncated.") from None
    else:
        if _HEADER in archive.namelist():
            return archive
    raise InputError(
        "It is not a file that gtsolve.save wrote. For a game's table, use gtsolve.read. "
        "A policy's table cannot be read back, so store a policy as .gts."
    )


@cache
def _packages() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in _PACKAGES}
