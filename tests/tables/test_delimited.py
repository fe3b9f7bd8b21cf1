"""Delimited text as people save it gives the clean file's rows, or an error with the line."""

import codecs
import csv
import gzip
import io
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pacwise import InputError
from pacwise.tables._open import open_table
from pacwise.tables.delimited import _reader as _delimited
from pacwise.tables.files import _compression
from pacwise.tables.files._compression import zstd

HEADER = "id,truth,guess,chance"
ROWS = [(str(n), ("thé", "café")[n % 2], ("thé", "café")[(n + (n % 10 == 0)) % 2], f"0.{n + 10}") for n in range(60)]
LINES = [",".join(row) for row in ROWS]


def text(*, top=(HEADER,), middle=(), bottom=(), lines=LINES):
    return "\n".join([*top, *lines[:30], *middle, *lines[30:], *bottom]) + "\n"


CLEAN = text()


@pytest.fixture(params=["one block", "many blocks"])
def read(request, tmp_path, monkeypatch):
    if request.param == "many blocks":
        monkeypatch.setattr(_compression, "CHUNK", 101)
        monkeypatch.setattr(_delimited, "BLOCK", 150)

    def opened(content):
        (path := tmp_path / "rows.csv").write_bytes(content.encode() if isinstance(content, str) else content)
        table = open_table(path)
        return table, table.collect().rows()

    return opened


SAME = {
    "clean": CLEAN,
    "no last line end": CLEAN.rstrip(),
    "empty lines at the end": CLEAN + "\n\n",
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "sep line": "sep=^\n" + CLEAN.replace(",", "^"),
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 9).replace("5\n", "5\r"),
    **{name: CLEAN.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")},
    "big-endian mark": codecs.BOM_UTF16_BE + CLEAN.encode("utf-16-be"),
    "gzip in two members": gzip.compress(CLEAN[:99].encode()) + gzip.compress(CLEAN[99:].encode()),
    "zstd in two frames": zstd.compress(CLEAN[:99].encode()) + zstd.compress(CLEAN[99:].encode()),
    "all quoted": "".join('"' + line.replace(",", '","') + '"\r\n' for line in CLEAN.splitlines()),
    "spaces around quotes": CLEAN.replace("thé", ' "thé" '),
    "spaces in the header": text(top=[" id , truth,guess\xa0,chance"]),
    "titles": text(top=["Results", "Exported 2024-01-01, by us", "", HEADER]),
    "padded titles": text(top=["Results,,,", "Run:,7,,", ",,,", HEADER]),
    "title as wide as the table": text(top=["Spring, summer, autumn, winter", "", HEADER]),
    "groups above the header": text(top=[",Data,Model,Model", HEADER]),
    "comment": text(top=["# a, b, c, d", HEADER]),
    "underlined": text(top=[HEADER, "--,-----,:---:,------"]),
    "write.table": "".join('"' + line.replace(",", '" "') + '"\n' for line in CLEAN.splitlines()),
    "savetxt": text(top=["# " + HEADER]),
    "rows end in a separator": text(lines=[line + "," for line in LINES]),
    "header ends in a separator": text(top=[HEADER + ","]),
    "both end in separators": CLEAN.replace("\n", ",,\n"),
}


@pytest.mark.parametrize("content", SAME.values(), ids=SAME)
def test_other_ways_of_saving_give_the_same_rows(read, content):
    table, rows = read(content)
    assert (table.columns, rows, table.lines_skipped) == (tuple(HEADER.split(",")), ROWS, 0)
    assert not table.headerless


@pytest.mark.parametrize(
    ("content", "skipped", "note"),
    [
        (text(middle=["", "  "]), 2, "2 blank rows .* from line 32"),
        (text(middle=[",,,", '"",""," ",']), 2, "2 blank rows .* from line 32"),
        (CLEAN.replace("\n", "\r\r\n"), 60, "60 blank rows"),
        (text(middle=[HEADER]), 1, "repeated header .* line 32"),
        (text(middle=["\ufeff" + HEADER.upper()]), 1, "repeated header .* line 32"),
        (text(middle=['\ufeff"' + HEADER.replace(",", '","') + '"']), 1, "repeated header .* line 32"),
        (text(middle=["Total,,,3", HEADER], bottom=["Total,,,4"]), 3, "2 footers .* line 32"),
        (text(middle=["sep=,", HEADER]), 2, "footer .* line 32"),
        (text(bottom=["Accuracy,90%,,", "Precision,0.8,,", "Recall,0.7,,"]), 3, "3 footers .* line 62"),
        (text(middle=["Total,,,3", HEADER]), 2, "footer .* line 32"),
        (text(bottom=["Total,,,"]), 1, "footer .* line 62: 'Total'"),
        (text(bottom=["Mean,60,54,0.4"]), 1, "footer .* line 62"),
        (text(bottom=["", "Accuracy: 0.9", "(60 rows)", "Made on 1 May, 2024"]), 4, "3 footers .* line 63"),
    ],
)
def test_skipped_rows_are_counted_and_noted_once(read, content, skipped, note):
    table, rows = read(content)
    notes = list(table.notes)
    assert rows == table.collect().rows() == ROWS
    assert table.notes == notes
    assert any(re.search(note, text) for text in notes), notes
    data = table.data(58, 2)
    assert (data.rows_read, data.rows_used, data.rows_skipped) == (60 + skipped, 58, 2 + skipped)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (text(middle=["7,thé,thé"]), "Line 32 .* 3 cells"),
        (text(middle=["7,thé,thé,0,1"]), "Line 32 .* 5 cells"),
        (text(middle=["7,thé,thé,0.1,"]), "Line 32 .* 5 cells"),
        (text(middle=["7,thé,thé", "8,thé,thé,0,1"]), "Line 32 .* 3 cells"),
        (text(middle=["Accuracy: 0.9"]), "Line 32 .* 1 cell"),
        (text(bottom=["60,th"]), "Line 62 .* 2 cells"),
        (text(bottom=["6"]), "Line 62 .* 1 cell"),
        (text(top=[HEADER, "7,thé"]), "Line 2 .* 2 cells"),
        (CLEAN.replace("0.", "0,"), "Line 2 .* 5 cells"),
        (text(top=[HEADER + ",more"]), "Line 2 .* 4 cells"),
        (text(lines=[line + "," for line in LINES], middle=["7,thé,thé,"]), "Line 32 .* 3 cells"),
        (text(middle=["id,guess,truth,chance"]), "line 32 .* another order"),
        (text(middle=['7,thé,"thé,0.1', *LINES[:9], '8,thé,thé",0.1']), "line 32 .* runs to line 42"),
        (text(middle=['7,thé,"thé,0.1', '8,thé,thé",0.1']), "line 32 .* runs to line 33"),
        (text(middle=['7,"thé,thé,0.1', '8,thé,thé",0.1']), "[Ll]ine 32 "),
        (text(middle=['7,thé,"thé,0.1']), "line 32 .* never closed"),
        (text(middle=['7,thé,"thé,0.1', '8,"thé",thé,0.1']), "line 32 .* middle of a cell"),
        (text(top=["id,truth,guess,guess"]), "more than one column called 'guess'"),
        (text(middle=["7,th\0,thé,0.1"]), "Line 32 .* NUL"),
        (CLEAN.encode() + LINES[0].encode("cp1252"), "Line 62 .* encoding"),
        (CLEAN.encode("cp1252") + LINES[0].encode(), "Line 62 .* encoding"),
        (CLEAN.encode("utf-16")[:-1], "cut short"),
        (gzip.compress(CLEAN.encode())[:-9], "cut short"),
        (zstd.compress(CLEAN.encode())[:-9], "cut short"),
        ("task,correct\nsort,1\nmap,0\nsum,0\n", "Line 4 .* footer or data"),
        (text(middle=['7,"a \\"b\\", c",thé,0.1']), "line 32 .* In Spark"),
        ("", "is empty"),
        (" \n,,\n", "is empty"),
    ],
    ids=lambda value: value if len(value) < 40 else "",
)
def test_a_row_is_never_padded_merged_or_dropped(read, content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_fault_shows_even_in_a_column_that_is_not_asked_for(tmp_path):
    (path := tmp_path / "rows.csv").write_text(text(lines=LINES * 30, bottom=["7,thé,thé,0,1", LINES[0]]), "utf-8")
    with pytest.raises(InputError, match="Line 1,802"):
        open_table(path).collect(["truth"])


@pytest.mark.parametrize(
    ("content", "columns", "rows"),
    [
        ("a,b\nNA,None\nnull,nan\n,x\n", "a b", [("NA", "None"), ("null", "nan"), (None, "x")]),
        ('n,note\n1,"one, two\nthree, four"\n2,x\n', "n note", [("1", "one, two\nthree, four"), ("2", "x")]),
        ('n,note\n1,"a\r\n\r\n""b"""\n2,x\n', "n note", [("1", 'a\r\n\r\n"b"'), ("2", "x")]),
        ('n\tnote\n1\t5" disk\n2\t"Yes" she said\n', "n note", [("1", '5" disk'), ("2", '"Yes" she said')]),
        ('n,"two\nlines"\n1,2\n', "n two\nlines", [("1", "2")]),
        ("n,tags\n1,a;b\n2,c;d\n3,e;f\n", "n tags", [("1", "a;b"), ("2", "c;d"), ("3", "e;f")]),
        ("a,b\nx^,1\n#2,2\n", "a b", [("x^", "1"), ("#2", "2")]),
        ('ok\n1\n""\n0\n', "ok", [("1",), (None,), ("0",)]),
        (",a,b\n0,x,y\n1,x,x\n", "index a b", [("0", "x", "y"), ("1", "x", "x")]),
        ('"a","b"\n"1","x","y"\n"2","x","x"\n', "index a b", [("1", "x", "y"), ("2", "x", "x")]),
        (",0,1\n0,0,1\n1,1,1\n", "index 0 1", [("0", "0", "1"), ("1", "1", "1")]),
        ("0,1,2\n0,1,1\n0,1,1\n", "0 1 2", [("0", "1", "1")] * 2),
        ("y,10,20\ncat,0,1\ncat,0,1\n", "y 10 20", [("cat", "0", "1")] * 2),
        ("a,b\naverage,good\ngood,good\naverage,\naverage,\n", "a b", None),
        (",a,b\nx1,yak,elk\nx2,cat,cat\nx3,cat,cat\n", "index a b", None),
        ("label,pred\nlabel,other\ncat,cat\n", "label pred", None),
        ("a,b,c\ngood,poor,0\npoor,good,1\naverage,average,2\n", "a b c", None),
        ("a\ncat\nsea lion\n", "a", None),
        ("Run,7\n\na,b\ncat,0\ncat,1\n", "a b", [("cat", "0"), ("cat", "1")]),
        ("yak\n" + "cat\n" * 300 + "yak\n", "yak", None),
        ("label,pred\ncat,cat\ndog,dog\nsea lion,\n", "label pred", None),
        ('n,out,ok\n1,"def f(a,b):\n  return a,b",1\n', "n out ok", [("1", "def f(a,b):\n  return a,b", "1")]),
        ('out,ok\n"f(a,b)\ng",True\n"x,\n  y",no\n', "out ok", [("f(a,b)\ng", "True"), ("x,\n  y", "no")]),
        ("loss\n0,5\n1\n0,25\n", "loss", [("0,5",), ("1",), ("0,25",)]),
        ("a,b\n", "a b", []),
    ],
)
def test_awkward_tables_are_read_as_meant(read, content, columns, rows):
    table, found = read(content)
    plain = [tuple(cell or None for cell in line.split(",")) for line in content.splitlines()[1:]]
    assert (table.columns, found) == (tuple(columns.split(" ")), plain if rows is None else rows)
    assert table.index_columns == (("index",) if "index" in columns else ())


def test_a_file_without_a_header_keeps_its_first_row_and_is_read_by_position(read):
    table, rows = read(text(top=[]))
    assert table.headerless
    assert rows == ROWS
    assert table.select(["2", "column_3"]) == ["column_2", "column_3"]
    with pytest.raises(InputError, match=r"by position: 1 \('0'\), 2 \('thé'\), 3 \('café'\)"):
        table.find("label")


@pytest.mark.parametrize(
    "content",
    [
        "1\n0\n1\n",
        "NA\n1\nNA\n",
        "wrong\n" + "right\n" * 9,
        "yak\n" + "cat\n" * 30 + "yak\n",
        "a1.png,x\na2.png,y\n",
        "cat,dog\ndog,dog\ncat,cat\n",
        "0,1\n1,1\n0,0\n",
        "0.5,2\n0.7,3\n",
        "2,1\n0,0\n0,0\n",
    ],
)
def test_data_is_not_taken_for_a_header(read, content):
    table, rows = read(content)
    assert (table.headerless, len(rows)) == (True, content.count("\n"))


@pytest.mark.parametrize("marks", [("True", "False"), ("1", "0"), ("yes", "no")])
@pytest.mark.parametrize("names", ["test_id,outcome,passed", "name,status,passed"])
def test_a_column_of_marks_may_be_named_like_a_value_of_another(read, names, marks):
    lines = [f"t{row},failed,{marks[1]}" if row % 9 == 0 else f"t{row},passed,{marks[0]}" for row in range(50)]
    table, _ = read("\n".join([names, *lines]))
    assert table.columns == tuple(names.split(","))
    assert read("\n".join(lines))[0].headerless


def test_a_column_of_truth_values_may_be_called_wrong(read):
    lines = [f"{row % 9 == 0},{row % 4 > 0}" for row in range(50)]
    assert read("\n".join(["wrong,kept", *lines]))[0].columns == ("wrong", "kept")


def test_a_header_that_could_be_data_is_pointed_out(read):
    assert "Took 'Paris, Lyon' for the header" in read("Paris,Lyon\nRome,Rome\nOslo,Oslo\n")[0].notes[0]
    assert not read("True Label,guess\nRome,Rome\n")[0].notes + read("city,size\nRome,3\n")[0].notes


@pytest.mark.parametrize("count", [2, 3, 70])
def test_a_class_called_average_at_the_end_of_a_sorted_file_is_no_footer(read, count):
    table, rows = read("label,score\n" + "poor,0.1\n" * 1200 + "average,0.5\n" * count)
    assert (len(rows), table.lines_skipped) == (1200 + count, 0)


def test_a_row_of_units_is_pointed_out(read):
    table, rows = read(text(top=[HEADER, "number,text,text,percent"]))
    assert rows[1:] == ROWS
    assert "second header" in table.notes[0]


def test_semicolons_bring_decimal_commas(read):
    table, _ = read("Run 1, run 2\n" + CLEAN.replace(",", ";").replace(".", ","))
    assert table.decimal_comma
    assert table.numbers(table.collect()["chance"]).tolist() == [float(row[3]) for row in ROWS]


def test_clean_and_quoted_files_never_need_the_careful_path(tmp_path, monkeypatch):
    monkeypatch.setattr(_delimited, "text_frames", None)
    for name in ("clean", "CRLF", "all quoted", "rows end in a separator", "titles"):
        (path := tmp_path / "rows.csv").write_bytes(SAME[name].encode())
        assert open_table(path).collect().rows() == ROWS


@given(
    st.lists(st.tuples(st.text('ab ;|"é\t', max_size=4), st.text('ab,"\r\n', max_size=4)), min_size=1, max_size=8),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_what_the_csv_module_writes_is_read_back(tmp_path, cells, quoting):
    rows = [(str(number), first, second, "0.5") for number, (first, second) in enumerate(cells)]
    csv.writer(content := io.StringIO(), quoting=quoting).writerows([("id", "label", "pred", "score"), *rows])
    (path := tmp_path / "rows.csv").write_bytes(content.getvalue().encode())
    assert open_table(path).collect().rows() == [tuple(cell or None for cell in row) for row in rows]


@pytest.mark.parametrize(
    ("content", "marks", "skipped"),
    [
        ("a,b\n" + "1,1\n,\n" * 90, ["1", None] * 90, 0),
        ("a,b\n1,1\n\n,\n0,1\n,\nTotal,2\n", ["1", None, "0"], 3),
        ("a\n1\n0\n\n\n1\n\n\n", ["1", "0", None, None, "1"], 0),
        ("a\r\r\n1\r\r\n0\r\r\n", ["1", "0"], 2),
    ],
    ids=["separators", "spacing and footer", "one column", "doubled line ends"],
)
def test_rows_of_missing_marks_can_be_kept(read, content, marks, skipped):
    table, _ = read(content)
    table.keep_empty_rows()
    assert (table.collect()["a"].to_list(), table.lines_skipped) == (marks, skipped)
    assert any("Skipped" in note for note in table.notes) == bool(skipped)


def test_cells_between_spaces_are_one_column_and_the_error_says_so(read):
    table, _ = read("y_true y_pred\n1 1\n0 1\n")
    with pytest.raises(InputError, match="If spaces separate the cells"):
        table.find("y_true")
