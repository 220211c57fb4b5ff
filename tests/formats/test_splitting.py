import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gtsolve.errors import InputError
from gtsolve.formats import splitting
from gtsolve.formats.texts import Texts


@settings(max_examples=300)
@given(st.text('a1é"",; \t\n\u00a0', max_size=20), st.sampled_from(",; \t"))
def test_cells_are_those_of_the_csv_module_stripped(engine, text, separator):
    *records, last = csv.reader(
        io.StringIO(f"{text}\nend"), delimiter=separator, skipinitialspace=True
    )
    if last != ["end"]:
        with engine, pytest.raises(InputError, match=f"Row {len(records) + 1} opens a quote"):
            splitting.rows(bytearray(f"{text}\n", "utf-8"), separator)
        return
    expected = {
        (number, column): cell.strip()
        for number, record in enumerate(records, 1)
        for column, cell in enumerate(record)
        if cell.strip()
    }
    with engine:
        rows = splitting.rows(bytearray(f"{text}\n", "utf-8"), separator)
    found = {(row.number, column): cell for row in rows for column, cell in enumerate(row.cells)}
    assert {place: cell for place, cell in found.items() if cell} == expected


@given(st.lists(st.text("abé", max_size=3)))
def test_equal_texts_share_a_code_in_order_of_appearance(engine, texts):
    with engine:
        distinct, codes = Texts.of(texts).distinct()
    assert distinct == list(dict.fromkeys(texts))
    assert [distinct[code] for code in codes] == texts
