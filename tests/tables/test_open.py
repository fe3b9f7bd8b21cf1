"""Frames, file names, parts, JSON, workbooks and the methods that all tables share."""

import gzip
import hashlib
import io
import json
import math
import os
import subprocess
import sys
import threading

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter

import pacwise
from pacwise import InputError
from pacwise.tables import _limits
from pacwise.tables._live import stream_rows
from pacwise.tables._open import open_table
from pacwise.tables.files import _compression, _stored
from pacwise.tables.formats import _json_tables

CSV = b"label,pred\ncat,dog\ndog,dog\n"
ROWS = [("cat", "dog"), ("dog", "dog")]


@pytest.fixture(autouse=True)
def save(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def saved(name, content):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, dict):
            pl.DataFrame(content).write_parquet(path)
        else:
            path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return saved


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1, "a", None, math.nan], ["1", "a", None, None]),
        ([1, 2.5, pd.NA], [1.0, 2.5, None]),
        ([True, 0, np.int8(1)], [1, 0, 1]),
        ([2**70, 2**70 + 1], [str(2**70), str(2**70 + 1)]),
        ([2**60 + 1, 0.5], [str(2**60 + 1), "0.5"]),
        ((number for number in (1, 2)), [1, 2]),
        (np.array([[1.0], [np.nan]]), [1.0, None]),
        (np.array([1, 2], dtype=">i4"), [1, 2]),
        (np.array([b"a", b"b"]), ["a", "b"]),
        (np.ma.array([1, 2], mask=[0, 1]), [1, None]),
        (pd.Series(["a", 1, pd.NaT], dtype=object), ["a", "1", None]),
        (pd.Series(["b", None, "a"], dtype="category"), ["b", None, "a"]),
        (pd.Series([None, None], dtype="category"), [None, None]),
        (pd.Series([1, None], dtype="Int64"), [1, None]),
        (pd.Series([True, None], dtype="boolean"), [True, None]),
        (pd.Series(["a", None]), ["a", None]),
        (pl.Series([1.0, math.nan]), [1.0, None]),
        (pa.chunked_array([[1], [None]]), [1, None]),
    ],
)
def test_any_column_is_read_with_null_for_missing(values, expected):
    assert open_table({"y": values}).collect()["y"].to_list() == expected


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pl.LazyFrame, pa.table, dict])
def test_all_frames_give_the_same_rows_whatever_their_columns_are_called(make):
    table = open_table(make({"*": [1.0, math.nan], "^a$": ["x", None], "a": [1, 2]}))
    assert table.collect(table.select(["^a$", "*"])).rows() == [("x", 1.0), (None, None)]
    assert table.head().shape == (2, 3)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "ndjson"])
def test_a_column_whose_name_looks_like_a_pattern_is_counted(tmp_path, suffix):
    columns = {"label": ["x", "y"] * 20, "^a$": ["x", "y", "x", "x"] * 10, "^id$": list(range(40))}
    getattr(pl.DataFrame(columns), f"write_{suffix}")(path := tmp_path / f"rows.{suffix}")
    for source in (path, columns):
        certificate = pacwise.certify_table(source, prediction="^a$")
        assert [(claim.count, claim.n) for claim in certificate.claims] == [(10, 40)]
        assert pacwise.verify(certificate, data=source)


@pytest.mark.long
def test_pandas_needs_no_pyarrow():
    code = (
        "import sys; sys.modules['pyarrow'] = None; import pandas as pd; from pacwise.tables._open import open_table;"
        "frame = pd.DataFrame({'a': ['x', None], 'b': pd.Categorical([None, 'y'])}).rename_axis('key');"
        "table = open_table(frame); print(table.collect().rows(), table.index_columns)"
    )
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert run.stdout.strip() == "[(0, 'x', None), (1, None, 'y')] ('key',)"


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"a": [1], "b": [1, 2]}, "differ in length"),
        ({"a": np.eye(2)}, "argmax"),
        ({"a": "text"}, "is a str"),
        ({"a": ["\ud800"]}, "broken Unicode"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "more than one column"),
        (7, "Cannot read rows from"),
        ([], "No file"),
        ("absent.csv", "No such file"),
        ("absent*.csv", "No file matches"),
        (".", "holds no"),
        ("s3://bucket/rows.csv", "local file"),
        (["-", "-"], "only once"),
    ],
)
def test_what_cannot_be_opened_says_why(source, message):
    with pytest.raises(InputError, match=message):
        open_table(source)


def test_columns_are_found_as_people_name_them():
    table = open_table({name: [1] for name in ("True Label", "x", "X", "m[1]", "m1", "m2")})
    assert [table.find(name) for name in (" true  label", "x", "X")] == ["True Label", "x", "X"]
    assert table.select(["m[1]"]) == ["m[1]"]
    assert table.select(["m2", "M?"]) == ["m2", "m1"]
    for name, message in [("x ", "could mean 'x', 'X'"), ("y", "Its columns are 'True Label'"), ("y*", "No column")]:
        with pytest.raises(InputError, match=message):
            table.select([name])


@pytest.mark.parametrize(
    ("decimal_comma", "cells", "expected"),
    [
        (
            False,
            ["7%", " 0.5 ", "0,25", "−1", "１２", "1,234.5", "1,234,567"],
            [0.07, 0.5, 0.25, -1, 12, 1234.5, 1234567],
        ),
        (True, ["1,234", "1.234,5", "12,5 %", "0.5", "1 234", "1e-3"], [1.234, 1234.5, 0.125, 0.5, 1234, 0.001]),
        (False, ["NA", "nan", "None", "null", None, " ", "#N/A", "1.234"], [math.nan] * 7 + [1.234]),
        (False, ["1", "cat"], "'cat', which is not a number"),
        (False, ["1,234"], "decimals or thousands"),
        (True, ["1.234"], "decimals or thousands"),
    ],
)
def test_numbers_are_read_in_any_clear_spelling(decimal_comma, cells, expected):
    table = open_table({"x": cells})
    table.decimal_comma, series = decimal_comma, table.collect()["x"]
    if isinstance(expected, list):
        np.testing.assert_array_equal(table.numbers(series), expected)
        return
    assert table.try_numbers(series) is None
    with pytest.raises(InputError, match=f"Column 'x' .*{expected}"):
        table.numbers(series)


def test_standard_input_is_read_twice_and_hashed_as_stored(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(packed := gzip.compress(CSV))))
    table = open_table("-")
    assert table.collect().rows() == table.collect().rows() == ROWS
    assert [(file.name, file.sha256) for file in table.files] == [
        ("standard input", hashlib.sha256(packed).hexdigest())
    ]


def test_gzipped_parquet_is_unpacked_but_hashed_as_stored(save):
    pl.DataFrame(ROWS, orient="row").write_parquet(content := io.BytesIO())
    table = open_table(save("a.parquet.gz", packed := gzip.compress(content.getvalue())))
    assert (table.collect().rows(), table.files[0].sha256) == (ROWS, hashlib.sha256(packed).hexdigest())


def test_a_named_pipe_is_read_twice(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_bytes, args=[CSV], daemon=True).start()
    table = open_table(pipe)
    assert table.collect().rows() == table.collect().rows() == ROWS


def test_a_file_that_changes_meanwhile_gets_no_hash(save):
    table = open_table(save("a.csv", CSV))
    save("a.csv", CSV + b"cat,cat\n")
    with pytest.raises(InputError, match="changed while"):
        table.data(2)


@pytest.mark.parametrize("suffix", ["csv", "parquet", "ndjson"])
def test_a_large_file_comes_in_order_in_bounded_batches(suffix, monkeypatch, tmp_path):
    for module, name in [
        (_limits, "_BATCH_CELLS"),
        (_stored, "_LARGE"),
        (_compression, "CHUNK"),
        (_json_tables, "_BLOCK"),
    ]:
        monkeypatch.setattr(module, name, 2000)
    monkeypatch.setattr("pacwise.tables.delimited._reader.BLOCK", 2000)
    getattr(pl.DataFrame({"n": range(9000), "m": 1}), f"write_{suffix}")(path := tmp_path / "rows")
    table = open_table(path)
    batches = list(table.batches(["n"]))
    assert max(batch.height for batch in batches) <= 2000
    assert pl.concat(batches)["n"].cast(int).to_list() == list(range(9000))
    assert table.head().height == 1000
    assert table.files[0].sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


def test_parts_may_differ_in_format_order_and_letter_case(save):
    names = [
        save("d/1.csv", CSV),
        save("d/2.csv", "PRED,Label\na,b\n\nc,d\n"),
        save("d/3.pq", {"label": [1], "pred": [2]}),
    ]
    save("d/_SUCCESS", "")
    save("d/_temporary/4.csv", "x\n1\n")
    for source in (names, "d", "d/[0-9]*"):
        table = open_table(source)
        assert table.collect().rows() == [*ROWS, ("b", "a"), ("d", "c"), ("1", "2")]
        assert (table.lines_skipped, [file.name for file in table.files]) == (1, names)


def test_files_that_are_passed_over_are_named(save):
    save("d/part-0.csv", ""), save("d/part-1.csv", CSV), save("d/part-2.txt", CSV), save("d/_SUCCESS", "")
    table = open_table("d")
    assert table.collect().rows() == open_table(["d/_SUCCESS", "d/part-1.csv"]).collect().rows() == ROWS
    assert [note.rpartition(": ")[2] for note in table.notes] == ["'part-2.txt'.", "'d/part-0.csv'."]


@pytest.mark.parametrize("names", [["a.json"], ["a.jsonl"], ["a.json", "a.jsonl"]])
def test_json_values_get_their_types_back_unless_one_would_change(save, names):
    rows = [
        {"whole": 7, "part": 0.1, "flag": False, "text": "7", "mixed": 1, "long": 10**20},
        {"whole": None, "part": 2, "flag": None, "text": "8", "mixed": "2", "long": 1},
    ]
    save("a.json", json.dumps(rows)), save("a.jsonl", "\n".join(map(json.dumps, rows)))
    table = open_table(names)
    expected = [(7, 0.1, False, "7", "1", str(10**20)), (None, 2, None, "8", "2", "1")]
    assert table.typed(table.collect()).rows() == expected * len(names)


def test_partition_folders_become_columns(save):
    save("d/site=a%20b/0.parquet", {"y": pl.Series([1], dtype=pl.Int8)})
    save("d/site=__HIVE_DEFAULT_PARTITION__/0.parquet", {"y": [300]})
    assert open_table("d").collect().rows() == [(300, None), (1, "a b")]
    assert open_table("d").collect(["site"]).rows() == [(None,), ("a b",)]


def test_parts_must_agree_and_come_once(save):
    save("a.csv", CSV), save("copy.csv", CSV), save("other.csv", "label,guess\ncat,cat\n")
    for other, message in [("./a.csv", "twice"), ("a.*", "twice"), ("copy.csv", "a copy"), ("other.csv", "'guess'")]:
        with pytest.raises(InputError, match=message):
            open_table(["a.csv", other])


@pytest.mark.parametrize("orient", ["records", "columns", "index", "split", "table", "lines", "lists", "arrays"])
def test_each_json_shape_gives_the_same_rows(save, orient):
    frame = pd.DataFrame(ROWS, columns=["label", "pred"])
    content = {
        "lines": lambda: frame.to_json(orient="records", lines=True),
        "lists": lambda: json.dumps(frame.to_dict("list")),
        "arrays": lambda: json.dumps([["label", "pred"], *ROWS]),
    }.get(orient, lambda: frame.to_json(orient=orient, indent=2))()
    assert open_table(save("rows", content.encode("utf-16"))).collect(["label", "pred"]).rows() == ROWS


def test_json_lines_may_mix_types_and_lack_keys(save):
    content = '{"a": 1, "b": true}\n\n{"b": [1, {"c": "é"}], "a": "x"}\r\n{"a": NaN}\n{"a": 1.0, "b": "\\ud800"}\n\n'
    table = open_table(save("rows.jsonl", content))
    assert table.collect().rows() == [("1", "true"), ("x", '[1, {"c": "é"}]'), (None, None), ("1.0", "\\ud800")]
    assert table.lines_skipped == 1


def test_a_key_that_comes_late_is_reported(save):
    table = open_table(save("rows.jsonl", '{"a": 1}\n' * 1000 + '{"a": 2, "b": 1}\n'))
    assert table.collect().shape == (1001, 1)
    assert "'b' on line 1,001" in table.notes[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"a": 1}\n{"a": 1, "a": 2}\n', "Line 2 .* 'a' twice"),
        ('{"a": 1}\n{"a": 1}\n{"a": ', "Line 3 .* not valid JSON"),
        ('{"a": 1}\n7\n', "Line 2 .* not a JSON object"),
        ('{"label": 1}\n{"Label": 1}\n', "one spelling"),
        ('{"a": [1, 2], "b": [1]}', "neither a table"),
        ('[["a", "b"], [1]]', "Row 1 .* 1 value"),
        ("[]", "no rows"),
        (b"PAR1\x15 and no more", "Cannot read"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b"\x80\x04\x95", "pickle"),
        (b"\xd0\xcf\x11\xe0", r"\.xls"),
    ],
)
def test_damaged_and_foreign_files_say_what_they_are(save, content, message):
    with pytest.raises(InputError, match=message):
        open_table(save("rows", content)).collect()


def workbook(**sheets):
    with xlsxwriter.Workbook("book.xlsx") as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            for number, row in enumerate(rows):
                sheet.write_row(number, 1, row)
    return "book.xlsx"


def test_a_sheet_is_read_like_a_text_file_with_all_its_digits():
    rows = [[], ["Results"], ["label", "score"], ["1.10", 0.1234567890123], [], [1, 1e-12], [True, 2], ["Total", 2.1]]
    table = open_table(workbook(Notes=[["Read me"]], Data=rows))
    frame = table.collect()
    assert frame["label"].to_list() == ["1.10", "1", "true"]
    assert table.numbers(frame["score"]).tolist() == [0.1234567890123, 1e-12, 2]
    assert table.lines_skipped == 2
    assert "row 8" in table.notes[-1]


def test_two_sheets_with_tables_need_a_choice(save):
    book = workbook(Train=[["label", "pred"], ["a", "a"]], Test=[["label", "pred"], *ROWS])
    assert open_table(book, sheet="test").collect().rows() == ROWS
    for source, sheet, message in [
        (book, None, "--sheet"),
        (book, "x", "'Train', 'Test'"),
        (save("a", CSV), "x", "no sh"),
    ]:
        with pytest.raises(InputError, match=message):
            open_table(source, sheet=sheet)


def test_a_summary_is_passed_over_unless_it_holds_rows_of_the_same_kind():
    data = [["label", "pred"], *ROWS]
    book = workbook(Summary=[["Metric", "Value"], ["accuracy", 0.5]], Predictions=data)
    assert open_table(book).collect().rows() == ROWS
    by_column = [["Column", "Filled"], ["label", 2], ["pred", 2]]
    assert open_table(workbook(Summary=by_column, Predictions=data)).collect().rows() == ROWS
    flawless = [["label", "pred"], *[["cat", "cat"], ["dog", "dog"]] * 3]
    with pytest.raises(InputError, match="--sheet"):
        open_table(workbook(Notes=[["case", "is", "got"], [17, "cat", "dog"]], Predictions=flawless))
    cases = [["case", "remark"], *([f"q{row}", "odd"] for row in range(4))]
    for summary in (data, [["Set aside"], *data], [["case", "remark"]] * 60, cases, [["Excluded", "why"], [17, "odd"]]):
        with pytest.raises(InputError, match="--sheet"):
            open_table(workbook(Summary=summary, Predictions=data))


class Live:
    """A stream that hands over one piece a read."""

    def __init__(self, pieces):
        self.pieces = list(pieces)

    def read(self, size):
        return self.pieces.pop(0) if self.pieces else b""


def test_a_live_row_comes_before_the_next_read():
    live, waits = Live([b"1\n", b"0\nri", b"ght\n"]), []
    rows = stream_rows(live, before_read=lambda: waits.append(1))
    assert [(next(rows), len(waits)) for _ in range(3)] == [(["1"], 1), (["0"], 2), (["right"], 3)]


@pytest.mark.parametrize(
    "content",
    [
        "\na;b\r\n\r\né;0,5\r\n".encode("cp1252"),
        "a\tb\n \t\né\t0,5".encode("utf-16"),
        'sep=,\na,b\né,"0,5"\n'.encode("utf-8-sig"),
        gzip.compress("a|b\né|0,5\n".encode()),
        '{"a": "é", "b": "0,5"}\n'.encode(),
    ],
)
def test_a_live_stream_is_read_like_a_file_however_it_is_cut(content):
    for pieces in ([content], [bytes([byte]) for byte in content]):
        assert list(stream_rows(Live(pieces))) == [["a", "b"], ["é", "0,5"]]


@pytest.mark.parametrize("writer", ["pandas", "polars"])
def test_a_feather_file_is_read_whole_or_refused(tmp_path, writer):
    frame, path = pl.DataFrame(ROWS * 9000, schema=["label", "pred"], orient="row"), tmp_path / "rows.feather"
    (frame.to_pandas().to_feather if writer == "pandas" else frame.write_ipc)(path)
    assert open_table(path).collect().equals(frame)
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(InputError, match=r"rows\.feather"):
        open_table(path).collect()
