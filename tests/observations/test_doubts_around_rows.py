"""Titles, totals and neighbouring files that speak against the rows stop a gate."""

import io
import json
import sys

import polars as pl
import pytest
import xlsxwriter
from doubt_samples import SURE, rows

from pacwise import InputError, certify_table, watch

ROWS = pl.DataFrame({"id": [f"d{row}" for row in range(200)], "correct": [row % 37 > 0 for row in range(200)]})


def doubted(source, **options):
    return [doubt.assumption for doubt in certify_table(source, **options).doubts]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Training Data Scoring (in-sample)", ["held-out"]),
        ("Showing 200 of 1391 rows", ["random-sample"]),
        ("Showing 200 of 200 rows", []),
        ("Fitted on the training set; test results", []),
        ("Staff training quiz", []),
        ("Export limited to the first 200 of 4000 rows", ["random-sample"]),
        ("Only the first 200 rows were exported", ["random-sample"]),
        ("Results truncated", ["random-sample"]),
        ("Page 1 of 7", ["random-sample"]),
        ("and 3800 more rows", ["random-sample"]),
        ("Page 1 of 1", []),
        ("200 of 1391 rows match the filter", ["random-sample"]),
        ("Summary: 200 of 1391 rows correct", ["random-sample"]),
        ("200 of 200 rows. Results truncated", ["random-sample"]),
        ("Week 3 of 12", []),
        ("Prompts truncated to 512 tokens", []),
        ("Checks done and 0 rows dropped", []),
        ("# 140 rows skipped: model raised an exception", ["random-sample"]),
        ("31 prompts could not be scored", ["random-sample"]),
        ("# rows skipped: 140", ["random-sample"]),
        ("# n_dropped=140", ["random-sample"]),
        ("Run finished (140 skipped)", ["random-sample"]),
        ("# rows skipped: 0", []),
        ("Sample of 200 tickets (none excluded)", []),
        ("200 tickets and no rows were removed", []),
        ("40 tickets with no answer excluded", ["random-sample"]),
        ("40 timeouts dropped (none excluded)", ["random-sample"]),
        ("Stopped: budget exceeded after 200 of 1500 examples", ["random-sample"]),
        ("# 360 warnings: rows skipped", ["random-sample"]),
        ("# Timeouts: 0 of 200", []),
        ("# Simple random sample: 200 of 9000", []),
        ("# 3 warnings ignored", []),
        ("# evaluated: 200 of 250", ["random-sample"]),
        ("# 50 timeouts are not shown", ["random-sample"]),
        ("# 194 of 200 answered correctly", []),
        ("Columns dropped: 3", []),
    ],
)
def test_a_remark_above_below_or_beside_the_rows(tmp_path, monkeypatch, title, expected):
    above = f"{title}\n\n{ROWS.write_csv()}"
    for text in (above, f"{ROWS.write_csv()}{title}\n", json.dumps({"note": title, "rows": ROWS.to_dicts()})):
        (path := tmp_path / "export").write_text(text)
        assert doubted(path) == expected
    with xlsxwriter.Workbook(path := tmp_path / "export.xlsx") as book:
        sheet = book.add_worksheet()
        for place, row in enumerate([ROWS.columns, *ROWS.rows(), [title]]):
            sheet.write_row(place, 0, row)
    assert doubted(path) == expected
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(above.replace(";", ":").encode()))))
    assert [doubt.assumption for doubt in watch("-", require="error<=0.5", assume=expected).doubts] == expected


@pytest.mark.parametrize(
    "footer", ["Accuracy: 194 of 200 rows", "Summary: 190 of 200 rows correct", "Training set size: 8000"]
)
def test_a_footer_may_give_a_result_or_tell_of_the_training(tmp_path, footer):
    (path := tmp_path / "export.csv").write_text(f"{ROWS.write_csv()}{footer}\n")
    assert doubted(path) == []


@pytest.mark.parametrize(("sheet", "expected"), [("Training Score", ["held-out"]), ("Validation Score", [])])
def test_the_name_of_a_sheet(tmp_path, sheet, expected):
    ROWS.write_excel(path := tmp_path / "book.xlsx", worksheet=sheet)
    assert doubted(path) == expected
    assert doubted(path, vc_dim=2) == []


@pytest.mark.parametrize(
    ("beside", "expected"),
    [
        ({"config": {"model": "m", "split": "train"}}, ["held-out"]),
        ({"config": {"train_split": "train", "split": "test"}}, []),
        ({"total": 240}, ["random-sample"]),
        ({"summary": {"numExamples": 240}}, ["random-sample"]),
        ({"failed_docs": ["d900", "d901"]}, ["random-sample"]),
        ({"failed": {"d900": "unparseable", "d901": {"error": "timeout"}}}, ["random-sample"]),
        ({"failed": 100}, ["random-sample"]),
        ({"latency": {"p50": 120, "timeouts": 60}}, ["random-sample"]),
        ({"usage": {"total_requests": 260, "total": 85000}}, ["random-sample"]),
        ({"confused": {"cat": ["d900", "d901"], "dog": ["d902"]}}, ["random-sample"]),
        ({"misclassified": ["d900", "d901"]}, ["random-sample"]),
        ({"misclassified": {"cat": ["d0", "d37"], "dog": ["d74"]}}, []),
        ({"pool_size": 260, "answered": 200, "gave_up": 60}, ["random-sample"]),
        ({"note": "Exported 200 of 1000 predictions"}, ["random-sample"]),
        ({"usage": {"prompt": 81000, "completion": 4000, "total": 85000}}, []),
        ({"n": 200, "population": 5000, "remaining": 4800}, []),
        ({"stats": {"n_requested": 240}}, ["random-sample"]),
        ({"stats": {"n_unparseable": 40}}, ["random-sample"]),
        ({"stats": {"asked": 240, "back": 200, "lost": 40}}, ["random-sample"]),
        ({"sizes": {"all": 1000, "fit_on_train": 800, "held": 200}}, []),
        ({"config": {"limit": 200, "max_tokens": 300, "seed": 100}}, []),
        ({"failed": 40, "count": 200}, ["random-sample"]),
        ({"failed": 40, "total": 200}, ["random-sample"]),
        ({"failed": 4, "errors": 2, "total": 200}, []),
        ({"failed": 40, "batch_size": 160}, ["random-sample"]),
        ({"passed": 200, "errors": {"timeout": 40}}, ["random-sample"]),
        ({"failed": {"d0": "wrong class"}, "errors": {"timeout": 0}, "max_errors": 5, "skip_errors": True}, []),
        ({"summary": {"passed": 192, "failed": 6, "errors": 2}}, []),
        ({"total": 200, "failed": 6, "failed_docs": ["d0", "d37"], "errors": [], "total_tokens": 9000}, []),
    ],
)
def test_what_a_json_document_says_beside_its_rows(tmp_path, beside, expected):
    (path := tmp_path / "run.json").write_text(json.dumps({**beside, "results": ROWS.to_dicts()}))
    assert doubted(path) == expected


@pytest.mark.parametrize(("failed", "expected"), [(6, []), (4, ["random-sample"])])
def test_failures_beside_a_total_must_show_in_the_rows(tmp_path, failed, expected):
    rows = [{"label": row % 9, "prediction": (row + (row % 37 == 0)) % 9} for row in range(200)]
    (path := tmp_path / "run.json").write_text(json.dumps({"total": 200, "failed": failed, "results": rows}))
    assert [doubt for doubt in doubted(path) if doubt == "random-sample"] == expected


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("part0.jsonl.failed", "{}", ["random-sample"]),
        ("part0.jsonl.failed", "", []),
        ("errors.log", "started", []),
        ("errors.log", '{"id": "d900", "error": "timeout"}', ["random-sample"]),
        ("_failed.csv", "case\nd900\n", ["random-sample"]),
        ("_hard/part1.csv", ROWS.write_csv(), ["random-sample"]),
        (".rest.jsonl", ROWS.write_ndjson(), ["random-sample"]),
        ("part-00001", ROWS.write_csv(separator="\t"), ["random-sample"]),
        ("_rest.parquet", "PAR1\0", ["random-sample"]),
        ("part0.jsonl.bak", ROWS.write_ndjson(), []),
        ("_archive/part0.jsonl", ROWS.write_ndjson(), []),
        (".part0_old.jsonl", ROWS.write_ndjson(), []),
        ("part0.jsonl~", ROWS.write_ndjson(), []),
        ("_archive/part1.jsonl", ROWS.write_ndjson(), ["random-sample"]),
        ("_old_customers.jsonl", ROWS.write_ndjson(), ["random-sample"]),
        (".ipynb_checkpoints/part0-checkpoint.jsonl", ROWS.write_ndjson(), []),
        ("._part0.jsonl", "\0\5", []),
        ("_metadata", "PAR1\0", []),
        ("_schema.csv", ROWS.clear().write_csv(), []),
        ("_run.json", '{"id": "run 7", "seconds": 12}', []),
    ],
    ids=lambda value: str(value)[:20],
)
def test_rows_in_a_file_that_a_folder_passes_over(tmp_path, name, content, expected):
    ROWS.write_ndjson(tmp_path / "part0.jsonl")
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(content)
    assert doubted(tmp_path) == expected
    assert doubted(tmp_path / "part0.jsonl") == []


@pytest.mark.parametrize(("total", "expected"), [(2, []), (4, ["random-sample"])])
def test_shards_that_the_names_announce(tmp_path, total, expected):
    for number, shard in enumerate(ROWS.iter_slices(100)):
        shard.write_parquet(tmp_path / f"test-{number:05}-of-{total:05}.parquet")
    assert doubted(tmp_path) == expected


def test_a_name_that_gives_the_size_of_a_sample_speaks_of_no_shards(tmp_path):
    ROWS.write_csv(path := tmp_path / "sample_200_of_5000.csv")
    assert doubted(path) == []


@pytest.mark.parametrize("place", ["one cell", "a column", "a chosen sheet", "title"])
@pytest.mark.parametrize(
    ("remark", "is_doubted"),
    [
        ("140 positives could not be scored (timeout) and were removed from the Scores sheet", True),
        ("Dropped 37 failed rows", True),
        ("2025 results with names removed", False),
        ("3 columns were removed", False),
        ("0 rows were removed", False),
        ("Mark a row wrong if the answer failed to name 2 causes", False),
    ],
)
def test_a_remark_that_rows_were_removed_is_read_wherever_it_stands(tmp_path, place, remark, is_doubted):
    with xlsxwriter.Workbook(path := tmp_path / "results.xlsx") as book:
        sheet = book.add_worksheet("Scores")
        for row, cells in enumerate([ROWS.columns, *ROWS.rows()], 2 * (place == "title")):
            sheet.write_row(row, 0, cells)
        aside = sheet if place == "title" else book.add_worksheet("Sheet2" if place == "a column" else "Notes")
        aside.write_column(0, 0, ["Remarks", remark] if place == "a column" else [remark])
    doubts = certify_table(path, sheet="Scores" if place == "a chosen sheet" else None).doubts
    assert [doubt.assumption for doubt in doubts] == ["random-sample"] * is_doubted


def test_failures_in_a_list_of_their_own_are_named(tmp_path):
    document = {"results": [{"label": 1, "prediction": 1}] * 99, "failures": [{"error": "timeout"}] * 20}
    (path := tmp_path / "run.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match="several lists of rows: 'results', 'failures'"):
        certify_table(path)


@pytest.mark.parametrize(("tested", "doubts"), [(600, 0), (900, 1)])
def test_a_total_of_all_splits_is_no_sign_beside_the_size_of_the_test_set(tmp_path, tested, doubts):
    sizes = {"total": 3000, "train": 3000 - tested, "test": tested}
    (path := tmp_path / "run.json").write_text(json.dumps({"dataset": sizes, "rows": rows()[:600].to_dicts()}))
    assert len(certify_table(path).doubts) == doubts


@pytest.mark.parametrize(
    ("name", "record", "is_read"),
    [
        ("history", {"epoch": 1, "loss": 0.3}, True),
        ("per_class", {"label": 1, "precision": 0.9, "support": 40}, True),
        ("history", {"step": 1, "doc_id": 7}, False),
        ("history", {"text": "No."}, False),
        ("refusals", {"prompt": "Why?"}, False),
        ("test", {"y": 1.0, "y_hat": 0.0}, False),
    ],
)
@pytest.mark.parametrize("length", [5, 3000])
def test_a_list_beside_the_rows_is_passed_over_only_if_it_plainly_holds_no_examples(
    tmp_path, name, record, is_read, length
):
    (path := tmp_path / "run.json").write_text(
        json.dumps({name: [record] * length, "rows": rows(loss=SURE).to_dicts()})
    )
    if is_read:
        assert certify_table(path).claims[0].n == rows().height
    else:
        with pytest.raises(InputError, match="several lists of rows"):
            certify_table(path)


@pytest.mark.parametrize(("more", "doubts"), [(0, 0), (9, 1)])
def test_a_count_of_errors_may_be_that_of_the_mistakes(tmp_path, more, doubts):
    errors = int((rows()["label"] != rows()["prediction"]).sum()) + more
    document = {"n_test": rows().height, "errors": errors, "config": {"timeout": 30}, "rows": rows().to_dicts()}
    (path := tmp_path / "run.json").write_text(json.dumps(document))
    assert len(certify_table(path).doubts) == doubts


@pytest.mark.parametrize(
    ("filters", "doubts"),
    [
        ("Outcome is not Escalated or Misrouted", 1),
        ("Region is not Test", 0),
        ("Reassigned by agent is No", 1),
        ("Spam is No", 0),
    ],
)
def test_a_filter_may_leave_out_the_mistakes_by_another_name(tmp_path, filters, doubts):
    (path := tmp_path / "rows.csv").write_text(f"{ROWS.write_csv()}\nApplied filters: {filters}\n")
    assert len(certify_table(path).doubts) == doubts


@pytest.mark.parametrize(
    ("name", "text", "doubts"), [("exceptions", "no answer", 1), ("other", "ReadTimeout", 1), ("aliases", "cat", 0)]
)
def test_failures_beside_the_rows_are_known_by_their_name_or_their_text(tmp_path, name, text, doubts):
    document = {"results": ROWS.to_dicts(), name: {f"e{row}": text for row in range(40)}}
    (path := tmp_path / "run.json").write_text(json.dumps(document))
    assert len(certify_table(path).doubts) == doubts


@pytest.mark.parametrize(("fallback", "doubts"), [("B{row}", 1), ('""', 0)])
def test_a_formula_may_not_fall_back_on_the_label(tmp_path, fallback, doubts):
    with xlsxwriter.Workbook(path := tmp_path / "rows.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["id", "label", "prediction"])
        for row, (label, prediction) in enumerate(rows()[:200].rows(), 2):
            sheet.write_row(row - 1, 0, [f"d{row}", label])
            formula = f"=IFERROR(VLOOKUP(A{row},raw!A:B,2,FALSE),{fallback.format(row=row)})"
            sheet.write_formula(row - 1, 2, formula, value=prediction)
    assert len(certify_table(path).doubts) == doubts


@pytest.mark.parametrize("copies", [1, 6])
@pytest.mark.parametrize(
    ("lost", "names", "doubts"),
    [
        (50, ["submitted", "written", "bad"], 1),
        (50, ["in", "out", "bad"], 1),
        (0, ["submitted", "written", "skipped"], 0),
    ],
)
def test_a_summary_line_may_count_examples_that_have_no_line(tmp_path, copies, lost, names, doubts):
    examples = rows().with_row_index("id")[: 200 * copies]
    summary = dict(zip(names, [examples.height + lost, examples.height, lost], strict=True))
    (path := tmp_path / "run.jsonl").write_text(f"{examples.write_ndjson()}{json.dumps(summary)}\n")
    assert doubted(path) == ["random-sample"] * doubts
