"""Games and policies in files: CSV, TSV, xlsx and Gambit's .nfg."""

from gtsolve.formats.readers import Reader, read
from gtsolve.formats.writers import write

__all__ = ["Reader", "read", "write"]
