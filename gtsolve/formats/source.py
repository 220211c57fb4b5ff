"""Opening a file that is not too large, and decoding it."""

import re
import unicodedata
from codecs import BOM_UTF8
from pathlib import Path

from gtsolve.errors import InputError
from gtsolve.formats.readers import option
from gtsolve.limits import require_memory

MAX_BYTES = 2**29
"""Of a file, and of a workbook once it is unpacked."""

_MEMORY_PER_BYTE = 30  # a cell of two bytes has a place in several arrays of eight
_PIECE = re.compile(r".{1,500}[^\0-\x7f]{0,500}", re.DOTALL)
_WIDE_SPACE = re.compile("[\x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]")


def require_file(path: Path) -> None:
    if not path.is_file():
        raise InputError("This is not a regular file.")


def require_bytes(size: int, memory_per_byte: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"The file holds {size >> 20:,} MB; the limit is {MAX_BYTES >> 20} MB.")
    require_memory(memory_per_byte * size, f"Reading {size >> 20:,} MB")


def utf8(path: Path, encoding: str | None) -> bytearray:
    """The text of a file in composed UTF-8, with a line feed at the end of every line."""
    require_file(path)
    size = path.stat().st_size
    require_bytes(size, _MEMORY_PER_BYTE)
    data = bytearray(size)
    with path.open("rb") as file:
        del data[file.readinto(data) :]
    if data.startswith(BOM_UTF8):
        del data[: len(BOM_UTF8)]
    advice = f"Save it as UTF-8, or name its encoding, as in {option('encoding', 'utf-16-le')}."
    if encoding or not data.isascii():
        try:
            data = bytearray(_decoded(bytes(data), encoding), "utf-8")
        except (LookupError, ValueError) as error:
            raise InputError(f"The file cannot be decoded ({error}). {advice}") from None
    if b"\r" in data:
        data = data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\0" in data:
        line = data.count(b"\n", 0, data.index(b"\0")) + 1
        raise InputError(f"Line {line} holds a NUL character, so this is not plain text. {advice}")
    if not data.endswith(b"\n"):
        data += b"\n"
    return data


def _decoded(data: bytes, encoding: str | None) -> str:
    """By default from UTF-8, UTF-16, Windows-1252 or Mac Roman."""
    # Unlike statistical detectors, ftfy never takes a short file of valid UTF-8 for anything else.
    from ftfy import guess_bytes

    text = data.decode(encoding) if encoding else guess_bytes(data)[0]
    return composed(text.lstrip("\ufeff"))


def composed(text: str) -> str:
    """In pieces, as a run of accents takes time in the square of its length."""
    if text.isascii():
        return text
    return "".join([unicodedata.normalize("NFC", piece) for piece in _PIECE.findall(text)])


def with_ascii_spaces(data: bytearray) -> bytearray:
    """`data` as a scanner should see it: each byte of a space beyond ASCII is a form feed."""
    if data.isascii():
        return data
    beyond = data.translate(None, bytes(range(128))).decode()
    for space in map(str.encode, set(_WIDE_SPACE.findall(beyond))):
        data = data.replace(space, b"\f" * len(space))
    return data
