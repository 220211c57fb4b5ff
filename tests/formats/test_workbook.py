import datetime
import zipfile
from fractions import Fraction

import openpyxl
import pytest

import gtsolve as gt
from gtsolve.formats import source

GRID = [[None, "L", "R"], ["U", 1.5, -2], ["D", "1/4", 4]]
GAME = gt.StageGame.zero_sum([[1.5, -2], [0.25, 4]], actions=[["U", "D"], ["L", "R"]])
SHEET = "xl/worksheets/sheet1.xml"


def rewritten(path, old, new):
    """The workbook with the XML of its first sheet changed as openpyxl would not write it."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    assert old in parts[SHEET]
    parts[SHEET] = parts[SHEET].replace(old, new)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return path


def test_the_table_is_found_among_notes_and_empty_cells(workbook):
    shifted = [["A title"], [], *([None, None, *row] for row in GRID)]
    assert gt.read(workbook([["Read me"], ["Version", 2]], shifted, [])) == GAME


def test_an_option_chooses_between_sheets_that_hold_tables(workbook):
    path = workbook([[1, 2]], GRID)
    with pytest.raises(gt.InputError, match="-o sheet=Sheet"):
        gt.read(path)
    assert gt.read(path, sheet="sheet2") == gt.read(path, sheet=2) == GAME
    with pytest.raises(gt.InputError, match="Unknown sheet"):
        gt.read(path, sheet=3)


def test_a_formula_gives_its_stored_result_and_is_refused_without_one(workbook):
    path = workbook([*GRID[:2], ["D", "=1/4", "=2*2"]])
    with pytest.raises(gt.InputError, match=r"\(C3\) is '=2\*2'.* no stored result"):
        gt.read(path)
    assert gt.read(rewritten(path, "<f>2*2</f><v />", "<f>2*2</f><v>4</v>")) == GAME


def test_thirds_stay_exact_as_a_formula_and_in_a_fraction_format(workbook):
    def edit(book):
        book.active["B1"].number_format = "# ?/?"

    game = gt.read(workbook([["=1/3", 2 / 3, 0.1]], edit=edit))
    assert game.exact[0, 0].tolist() == [Fraction(1, 3), Fraction(2, 3), Fraction(1, 10)]


def test_numeric_cells_are_never_taken_for_thousands(workbook):
    path = workbook([["a_x", "u_x"], ["a", 1.234], ["b", "2,5"], ["c", "1.234"]])
    assert gt.read(path, decimal="comma").payoffs.tolist() == [[1.234, 2.5, 1234]]


@pytest.mark.parametrize(
    ("cell", "message"),
    [(datetime.date(2024, 1, 3), "into dates"), (3.2, "turn a pair into a number")],
)
def test_what_a_spreadsheet_converted_is_refused(workbook, cell, message):
    with pytest.raises(gt.InputError, match=rf"\(B2\).*{message}"):
        gt.read(workbook([[None, "L", "R"], ["U", cell, "0,5"], ["D", "5,0", "1,1"]]))


def test_the_size_that_a_sheet_claims_is_ignored(workbook):
    assert gt.read(rewritten(workbook(GRID), '"A1:C3"', '"A1:XFD1048576"')) == GAME
    assert gt.read(rewritten(workbook(GRID), '"A1:C3"', '"A1:B2"')) == GAME


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ('<row r="1048576"><c r="A1048576"/></row>', "empty rows"),
        (
            "".join(f'<row r="{row}"><c r="XFD{row}"/></row>' for row in range(4, 999)),
            "empty cells",
        ),
        (
            "".join(f'<row r="{row}0000"><c><v>1</v></c></row>' for row in range(1, 999)),
            "empty cells",
        ),
        (" " * 2**23, "200 times"),
    ],
    ids=["empty rows", "far right", "many gaps", "zip bomb"],
)
def test_a_workbook_past_a_limit_is_refused(workbook, extra, message):
    with pytest.raises(gt.InputError, match=message):
        gt.read(rewritten(workbook(GRID), "</sheetData>", f"{extra}</sheetData>"))


def test_text_that_cells_share_counts_each_time(workbook, monkeypatch):
    monkeypatch.setattr(source, "MAX_BYTES", 10**5)
    with pytest.raises(gt.InputError, match="the limit is"):
        gt.read(workbook([["x" * 10**4, 1]] * 20))


def test_labels_are_written_as_text_and_payoffs_as_numbers(tmp_path):
    game = gt.StageGame([[0.1 + 0.2, Fraction(1, 3), 2]], actions=[["=1+1", "#N/A", "007"]])
    gt.write(game, tmp_path / "out.xlsx")
    rows = openpyxl.load_workbook(tmp_path / "out.xlsx").active.iter_rows(min_row=2)
    assert [[(cell.value, cell.data_type) for cell in row] for row in rows] == [
        [("=1+1", "s"), (0.1 + 0.2, "n")],
        [("#N/A", "s"), ("1/3", "s")],
        [("007", "s"), (2, "n")],
    ]
