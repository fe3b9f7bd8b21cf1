import itertools
import zipfile
from collections import Counter

import numpy as np
import polars as pl
import pytest
from scipy import stats

import pacwise
from pacwise import InputError
from pacwise.planning._sample._draw import draw
from pacwise.tables._open import open_table
from pacwise.tables._writing import write_table

AWKWARD = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "'=kept", "007", "1.10", "-5", 'a, "b"\nc', "né"]


def ids(rows, size, n, seed=0):
    batches = pl.DataFrame({"id": range(rows)}).iter_slices(size)
    return draw(((batch, np.zeros(batch.height, int)) for batch in batches), [n], seed)[0]["id"].to_list()


@pytest.mark.long
def test_every_ordered_pair_is_equally_likely():
    drawn = Counter(tuple(ids(5, 2, 2, seed)) for seed in range(1000))
    assert set(drawn) == set(itertools.permutations(range(5), 2))
    assert stats.chisquare(list(drawn.values())).pvalue > 0.001


def test_the_draw_depends_on_the_seed_and_not_on_the_batches():
    assert ids(1000, 1000, 40) == ids(1000, 7, 40) == ids(1000, 64, 300)[:40] != ids(1000, 1000, 40, seed=1)
    assert sorted(ids(100, 9, 100)) == list(range(100))


def test_a_seed_means_the_same_rows_in_every_release():
    assert ids(1000, 1000, 5) == [855, 921, 269, 11, 850]


@pytest.fixture
def awkward(tmp_path):
    rows = pl.DataFrame({"id": range(10), "=text": AWKWARD, "prediction": ["a", "b"] * 5})
    rows.write_parquet(tmp_path / "pool.parquet")
    return tmp_path / "pool.parquet"


@pytest.mark.parametrize("name", ["out.csv", "out.tsv", "out.xlsx", "out.parquet", "out.jsonl"])
def test_cells_come_back_as_they_were(awkward, name):
    pacwise.sample(awkward, 10, out=awkward.with_name(name))
    rows = open_table(awkward.with_name(name)).collect()
    assert rows.columns == ["id", "=text", "prediction", "label"]
    assert rows.sort("id")["=text"].to_list() == AWKWARD
    assert rows["label"].null_count() == 10


def test_no_cell_can_run_as_a_formula_unless_that_is_asked_for(awkward):
    def starts(**options):
        pacwise.sample(awkward, 10, out=awkward.with_name("out.csv"), **options)
        cells = pl.read_csv(awkward.with_name("out.csv"), has_header=False, infer_schema=False)[:, 1]
        return {cell for cell in cells if cell[0] in "=+-@"}

    assert starts() == {"-5"}
    assert starts(verbatim=True) == {"=text", *AWKWARD[:4], "-5"}
    pacwise.sample(awkward, 10, out=awkward.with_name("out.xlsx"))
    with zipfile.ZipFile(awkward.with_name("out.xlsx")) as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")


def test_a_label_column_is_added_only_if_there_is_none():
    pool = {"True Label": [None, "a", None], "pred": ["a", "b", "a"]}
    drawn = pacwise.sample(pool, 3)
    assert (drawn.label, drawn.rows.columns) == ("True Label", list(pool))
    assert "already filled in on 1 row" in drawn.notes[0]
    assert pacwise.sample({**pool, "True Label": ["", " ", None]}, 3).notes == ()
    assert pacwise.sample(pool, 3, label="true label").label == "True Label"
    assert pacwise.sample(pool, 3, label="verdict").rows.columns == [*pool, "verdict"]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"n": 11}, "only 10 rows"),
        ({"n": 0}, "at least 1"),
        ({"seed": -1}, "at least 0"),
        ({"out": "pool.parquet"}, "also an input"),
        ({"out": "out.docx"}, "format"),
        ({"out": "out.xlsx", "verbatim": True}, "only when"),
        ({"prediction": "guess"}, "no column 'guess'"),
        ({"label": "prediction", "prediction": "prediction"}, "is the label"),
        ({"label": " "}, "needs a name"),
    ],
)
def test_a_bad_request_says_why_and_writes_nothing(awkward, monkeypatch, options, cause):
    monkeypatch.chdir(awkward.parent)
    before = awkward.read_bytes()
    with pytest.raises(InputError, match=cause):
        pacwise.sample(awkward, **{"n": 5, "out": "out.csv", **options})
    assert [path.read_bytes() for path in awkward.parent.iterdir()] == [before]


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
def test_drawing_again_never_wipes_out_labels(awkward, name):
    out = awkward.with_name(name)
    out.touch()
    pacwise.sample(awkward, 3, out=out)
    rows = pacwise.sample(awkward, 4, out=out).rows
    write_table(rows.with_columns(label=pl.Series(["a", None, "b", None])), out)
    labelled = out.read_bytes()
    with pytest.raises(InputError, match="filled in on 2 rows, which would be lost"):
        pacwise.sample(awkward, 5, out=out)
    assert out.read_bytes() == labelled


def test_labels_that_came_from_the_source_may_be_drawn_over(tmp_path):
    pool = {"label": ["a", "b"] * 5, "prediction": ["a"] * 10}
    for n in (8, 3):
        pacwise.sample(pool, n, out=tmp_path / "out.csv")
    assert pl.read_csv(tmp_path / "out.csv").height == 3


def test_json_numbers_and_booleans_keep_their_types(tmp_path):
    (tmp_path / "pool.jsonl").write_text('{"id": 7, "new": true, "prediction": "01"}\n')
    pacwise.sample(tmp_path / "pool.jsonl", 1, out=tmp_path / "out.jsonl")
    assert (tmp_path / "out.jsonl").read_text() == '{"id":7,"new":true,"prediction":"01","label":null}\n'
