"""Opening a file that is not too large, and decoding it."""

from pathlib import Path

from gtsolve.errors import InputError
from gtsolve.formats.readers import option
from gtsolve.limits import require_memory

MAX_BYTES = 2**29
"""Of a file, and of a workbook once it is unpacked."""

_MEMORY_PER_BYTE = 30  # a cell of a few characters becomes a Python string


def require_file(path: Path) -> None:
    if not path.is_file():
        raise InputError("This is not a regular file.")


def require_bytes(size: int, memory_per_byte: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The file holds {size >> 20:,} MB; the limit is {MAX_BYTES >> 20} MB.")
    require_memory(memory_per_byte * size, f"Reading {size >> 20:,} MB")


def text(path: Path, encoding: str | None) -> str:
    """A file in `encoding`, or else in UTF-8, UTF-16, Windows-1252 or Mac Roman."""
    # Unlike statistical detectors, ftfy never takes a short file of valid UTF-8 for anything else.
    from ftfy import guess_bytes

    require_file(path)
    require_bytes(path.stat().st_size, _MEMORY_PER_BYTE)
    data = path.read_bytes()
    advice = f"Save it as UTF-8, or name its encoding, as in {option('encoding', 'utf-16-le')}."
    try:
        decoded = data.decode(encoding) if encoding else guess_bytes(data)[0]
    except (LookupError, ValueError) as error:
        raise InputError(f"The file cannot be decoded ({error}). {advice}") from None
    if "\0" in decoded:
        line = decoded.count("\n", 0, decoded.index("\0")) + 1
        raise InputError(f"Line {line} holds a NUL character, so this is not plain text. {advice}")
    return decoded.lstrip("\ufeff")
