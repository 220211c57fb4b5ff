"""A table of results as a CSV file."""

import os
from itertools import chain
from math import isnan
from typing import Any

from gtsolve import text
from gtsolve.atomic import replacing
from gtsolve.paths import destination

TABLE_SUFFIXES = (".csv",)


def write_csv(table: Any, path: str | os.PathLike[str]) -> None:
    """Unlike pandas, this keeps a spreadsheet from running a label as a formula."""
    from gtsolve.formats import delimited
    from gtsolve.formats.sheet import Number

    def cell(value: Any) -> str:
        if isinstance(value, str):
            return text.show(value)
        return Number("" if value is None or isnan(value) else value)

    lines = chain([table.columns], table.itertuples(index=False, name=None))
    with replacing(destination(path, TABLE_SUFFIXES)) as draft:
        delimited.save((list(map(cell, line)) for line in lines), draft, ",")
