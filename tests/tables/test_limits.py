"""Past each limit, the refusal is our own and comes before the memory is spent."""

import gzip
import zipfile

import pytest
import xlsxwriter

from pacwise import InputError
from pacwise.tables._limits import MAX_COLUMNS, MAX_NESTING, MAX_ROW
from pacwise.tables._open import open_table
from pacwise.tables.files import _compression as _packing
from pacwise.tables.files._compression import zstd
from pacwise.tables.formats import _excel_size, _json, _json_tables


def nested(depth):
    return b'{"a": 1}\n{"a": ' + b"[" * (depth - 1) + b'"[[\\"["' + b"]" * (depth - 1) + b"}\n"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: b"a," * MAX_COLUMNS + b"a\n", "over 100,000 columns"),
        (lambda: b"a,b\n1," + b"x" * MAX_ROW + b"\n", "line of over 16 MB"),
        (lambda: b'a,b\n1,"' + (b"x" * 9999 + b"\n") * (MAX_ROW // 9999), "line 2 .* still open after 16 MB"),
        (lambda: nested(MAX_NESTING + 1), "Line 2 .* nested over 200"),
        (lambda: b"a,b\n" + (b" " * 999 + b"\n") * 6000, "4 MB of empty lines"),
        (lambda: b"[" * 10**6, "nested over 200"),
        (lambda: b'{"a": 1}\n{"a": ' + b"9" * 5000 + b"}", "thousands of digits"),
    ],
)
def test_oversized_text_is_refused(tmp_path, make, message):
    (path := tmp_path / "rows").write_bytes(make())
    with pytest.raises(InputError, match=message):
        open_table(path).collect()


def test_nesting_up_to_the_limit_is_read(tmp_path):
    (path := tmp_path / "rows").write_bytes(nested(MAX_NESTING))
    assert open_table(path).collect().height == 2


@pytest.mark.parametrize(
    ("module", "limit", "content", "message"),
    [
        (_packing, "MAX_DOCUMENT", gzip.compress(b"a,b\n" + b"1,1\n" * 10**5), "500 times its size"),
        (_packing, "MAX_DOCUMENT", zstd.compress(b"a,b\n" + b"1,1\n" * 10**5), "500 times its size"),
        (_packing, "MAX_DOCUMENT", b"[" + b'{"a": 1},' * 999 + b"{}]", "read whole"),
        (_json, "MAX_VALUES", b"[" + b'{"a": 1},' * 999 + b"{}]", "values, the limit"),
        (_json_tables, "MAX_CELLS", b"[%s{}]" % b"".join(b'{"k%d": 1},' % n for n in range(40)), "cells, the limit"),
    ],
    ids=["gzip", "zstd", "document", "values", "cells"],
)
def test_what_would_swell_in_memory_is_refused(tmp_path, monkeypatch, module, limit, content, message):
    monkeypatch.setattr(module, limit, 1000)
    (path := tmp_path / "rows").write_bytes(content)
    with pytest.raises(InputError, match=message):
        open_table(path).collect()


@pytest.mark.long
def test_a_far_cell_is_refused_before_the_sheet_is_laid_out(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 1)
    with pytest.raises(InputError, match="1,048,576 rows and 16,384 columns"):
        open_table(path)


def test_cells_that_do_not_state_their_place_count_too(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.xlsx", "w") as book:
        book.writestr("xl/workbook.xml", "")
        book.writestr("xl/sheet.xml", f'<sheetData><row>{"<c><v>1</v></c>" * 99}</row><row r="900000"><c></c></row>')
    with pytest.raises(InputError, match="900,000 rows and 99 columns"):
        open_table(path)


def test_a_shared_text_counts_each_time_it_is_used(tmp_path, monkeypatch):
    monkeypatch.setattr(_excel_size, "MAX_DOCUMENT", 10**5)
    with xlsxwriter.Workbook(path := tmp_path / "a.xlsx") as book:
        book.add_worksheet().write_column(0, 0, ["x" * 2000] * 60)
    with pytest.raises(InputError, match="read whole"):
        open_table(path)
