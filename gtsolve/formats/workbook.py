"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from fractions import Fraction
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from gtsolve.errors import InputError, unknown
from gtsolve.formats import pages, source
from gtsolve.formats.numerals import spell
from gtsolve.formats.readers import option
from gtsolve.formats.sheet import SEARCHED_ROWS, Number, Rows, Sheet
from gtsolve.formats.table import find_header

MAX_EMPTY_ROWS = 20_000
"""In one run. Formatting whole columns can leave a million, which take long to parse."""
MAX_EMPTY_CELLS = 2_000_000
"""Beyond 20 for each filled cell, and at least 20 in a row. A file has no bytes for them."""
MAX_EXPANSION = 200
"""Of a large part of the archive. Real sheets unpack to some tens of times their size."""

_EMPTY_PER_FILLED = 20
_LARGE_PART = 2**22  # bytes
_EXCEL_ROWS, _EXCEL_COLUMNS, _EXCEL_TEXT = 2**20, 2**14, 2**15 - 1
_TYPED_RATIO = re.compile(r"=[-+]?\d+/\d+")
_FORMAT_DENOMINATOR = 9999


def load(path: Path, wanted: str | int | None, mark: str | None) -> Sheet:
    """A sheet as text. Numeric cells get the decimal `mark` of those that were typed as text."""
    source.require_file(path)
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of styles and extensions that openpyxl leaves out
        try:
            _require_modest(file)
            return Sheet(_Book(file, mark or ".").rows(wanted), path.stem)
        except (InputError, MemoryError):
            raise
        except Exception as error:  # openpyxl has no error of its own for a damaged file
            raise InputError(
                f"This is not an xlsx workbook, or it is damaged or has a password ({error})."
            ) from None


def _require_modest(file: IO[bytes]) -> None:
    """Refuse by the sizes in the archive's directory, past which zipfile never unpacks."""
    parts = zipfile.ZipFile(file).infolist()
    source.require_bytes(sum(part.file_size for part in parts), memory_per_byte=4)
    for part in parts:
        if part.file_size > max(_LARGE_PART, MAX_EXPANSION * part.compress_size):
            raise InputError(
                f"{part.filename} unpacks to more than {MAX_EXPANSION} times its size, "
                "which is the limit."
            )


class _Book:
    """A workbook with its formulas, and with their stored results once a formula is met."""

    def __init__(self, file: IO[bytes], mark: str) -> None:
        from openpyxl import load_workbook

        self.mark = mark
        self.open = cache(
            lambda results: load_workbook(file, read_only=True, data_only=results, keep_links=False)
        )

    def rows(self, wanted: str | int | None) -> Rows:
        """The rows of the wanted sheet, or else of the only one that holds a table."""
        sheets = self.open(False).worksheets
        names = [sheet.title for sheet in sheets]
        if wanted is not None:
            numbered = {str(number): name for number, name in enumerate(names, 1)}
            known = numbered | {name.casefold(): name for name in names}
            if str(wanted).casefold() not in known:
                raise unknown("sheet", wanted, names)
            return Rows.of(self._records(known[str(wanted).casefold()]))
        visible = [sheet.title for sheet in sheets if sheet.sheet_state == "visible"]
        tables = [name for name in visible if len(visible) == 1 or self._holds_table(name)]
        if len(tables) > 1:
            raise InputError(
                f"The sheets {', '.join(map(repr, tables))} each hold a table. "
                f"Choose one, as in {option('sheet', tables[0])}."
            )
        return Rows.of(self._records((tables or names)[0]))

    def _holds_table(self, name: str) -> bool:
        top = Rows.of(islice(self._records(name), SEARCHED_ROWS))
        return find_header(top) is not None or any(row.payoffs > 1 for row in top)

    def _records(self, name: str) -> Iterator[tuple[int, list[str]]]:
        results = enumerate(self._cells(name, results=True), 1)
        last_filled = spare = size = 0
        for number, cells in enumerate(self._cells(name, results=False), 1):
            stored = cells
            if any(cell.data_type == "f" for cell in cells):
                stored = next(row for position, row in results if position == number)
            record = [_text(cell, result, self.mark) for cell, result in zip(cells, stored)]
            if filled := len(record) - record.count(""):
                last_filled = number
                # Any number of cells may share one long text.
                source.require_bytes(size := size + sum(map(len, record)), memory_per_byte=4)
                yield number, record
            spare += max(len(record), _EMPTY_PER_FILLED) - _EMPTY_PER_FILLED * filled
            if number - last_filled > MAX_EMPTY_ROWS:
                raise _too_empty(
                    name, f"{MAX_EMPTY_ROWS:,} empty rows from row {last_filled + 1} on"
                )
            if spare > MAX_EMPTY_CELLS:
                raise _too_empty(name, f"{MAX_EMPTY_CELLS:,} empty cells up to row {number}")

    def _cells(self, name: str, results: bool) -> Iterator[Sequence[Any]]:
        sheet = self.open(results)[name]
        sheet.reset_dimensions()  # the size that a file claims is often wrong
        yield from sheet.iter_rows()


def _too_empty(sheet: str, excess: str) -> InputError:
    return InputError(
        f"The sheet {sheet!r} has over {excess}. Delete them, or copy the table to a new sheet."
    )


def _text(cell: Any, stored: Any, mark: str) -> str:
    """What a cell shows. A formula that has no stored result is left as it is, to be refused."""
    value = stored.value
    if cell.data_type == "f":
        formula = str(getattr(cell.value, "text", cell.value))
        if _TYPED_RATIO.fullmatch(formula):
            return formula[1:]
        if value is None and stored.data_type != "str":
            return formula
    if not isinstance(value, float):
        return "" if value is None else source.composed(str(value))
    if "?/" in stored.number_format:
        ratio = Fraction(value).limit_denominator(_FORMAT_DENOMINATOR)
        if f"{float(ratio):.15g}" == f"{value:.15g}":  # Excel keeps 15 digits
            return str(ratio)
    return spell(value).replace(".", mark)


def save(head: Iterable[Sequence[str]], path: Path, body: Sequence[pages.Column]) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    def cell(text: str) -> Any:
        if len(text) > _EXCEL_TEXT:
            raise InputError(f"A cell of a workbook holds {_EXCEL_TEXT:,} characters. Use .csv.")
        written = WriteOnlyCell(sheet, text)
        # Setting the type keeps "=1+1" text, and keeps the 17th digit that openpyxl would drop.
        written.data_type = "n" if isinstance(text, Number) and _is_float(text) else "s"
        return written

    book = Workbook(write_only=True)
    with closing(book.create_sheet("gtsolve")) as sheet:
        rows = chain.from_iterable(pages.batches(head, body, lambda text: text))
        for number, row in enumerate(rows, 1):
            if number > _EXCEL_ROWS or len(row) > _EXCEL_COLUMNS:
                raise InputError(
                    f"A sheet holds {_EXCEL_ROWS:,} rows and {_EXCEL_COLUMNS:,} columns. Use .csv."
                )
            sheet.append([cell(text) if text else None for text in row])
    book.save(path)


def _is_float(text: str) -> bool:
    return "/" not in text and spell(float(text)) == text
