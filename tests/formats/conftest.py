from types import SimpleNamespace
from unittest.mock import patch

import openpyxl
import pytest

import gtsolve as gt
from gtsolve.formats import texts


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """One folder for all tests, so that Hypothesis can use it."""
    return tmp_path_factory.mktemp("formats")


@pytest.fixture(scope="session", params=["python", "compiled"])
def engine(request):
    """A context in which the kernels run one way, whatever the size and whatever is imported."""
    if request.param == "python":
        return patch.object(texts, "sys", SimpleNamespace(modules={}))
    return patch.object(texts, "LARGE", -1)


@pytest.fixture(scope="session")
def read(folder, engine):
    """Reads text or bytes as a file."""

    def run(content, suffix=".csv", **options):
        path = folder / f"game{suffix}"
        path.unlink(missing_ok=True)  # overwriting makes some file systems flush to disk
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        with engine:
            return gt.read(path, **options)

    return run


@pytest.fixture
def workbook(tmp_path):
    """Saves a sheet for each list of rows, after `edit(book)`, and gives the path."""

    def save(*sheets, edit=None):
        book = openpyxl.Workbook()
        for number, rows in enumerate(sheets):
            sheet = book.create_sheet(f"Sheet{number + 1}") if number else book.active
            for row in rows:
                sheet.append(row)
        if edit:
            edit(book)
        book.save(tmp_path / "book.xlsx")
        return tmp_path / "book.xlsx"

    return save
