"""A table of results as a CSV file."""

import os
from itertools import chain
from math import isnan
from pathlib import Path
from typing import Any

from gtsolve import text
from gtsolve.atomic import replacing
from gtsolve.errors import InputError
from gtsolve.formats.readers import as_path


def require_csv(path: str | os.PathLike[str]) -> Path:
    """Refuse a file that `write_csv` would refuse, so that a long job is not done in vain."""
    file = as_path(path)
    if file.suffix.lower() != ".csv":
        raise InputError(f"Cannot write a table to {file}: its name must end in .csv.")
    if not file.parent.is_dir():
        raise InputError(f"Cannot write a table to {file}: its folder does not exist.")
    return file


def write_csv(table: Any, path: str | os.PathLike[str]) -> None:
    """Unlike pandas, this keeps a spreadsheet from running a label as a formula."""
    from gtsolve.formats import delimited
    from gtsolve.formats.sheet import Number

    def cell(value: Any) -> str:
        if isinstance(value, str):
            return text.show(value)
        return Number("" if value is None or isnan(value) else value)

    lines = chain([table.columns], table.itertuples(index=False, name=None))
    with replacing(require_csv(path)) as draft:
        delimited.save((list(map(cell, line)) for line in lines), draft, ",")
