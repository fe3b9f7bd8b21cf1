"""Examples that a file tells of, but that have no row that counts; and files that only seem to have such."""

import json

import numpy as np
import polars as pl
import pytest
from doubt_samples import ANSWERS, FAILED, ROW, SURE, TRUTH, N, guesses, pipe, rows

import pacwise
from pacwise import InputError, certify_table


def assumptions(result):
    return [doubt.assumption for doubt in result.doubts]


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
@pytest.mark.parametrize(("field", "doubts"), [("label", ["random-sample"]), ("queue_depth", [])])
def test_a_line_that_holds_its_label_in_a_payload_is_an_example(tmp_path, suffix, field, doubts):
    payloads = pl.Series([{field: int(row % 9)} if failed else None for row, failed in enumerate(FAILED)])
    table = rows().with_columns(pl.when(pl.Series(~FAILED)).then(pl.all()), payload=payloads)
    (table.write_ndjson if suffix == "jsonl" else table.write_parquet)(path := tmp_path / f"log.{suffix}")
    assert assumptions(certify_table(path)) == doubts


@pytest.mark.parametrize(("is_filled", "doubts"), [(FAILED, ["random-sample"]), (ROW % 7 == 0, [])])
def test_a_class_that_was_written_in_is_a_label(is_filled, doubts):
    written = pl.Series("Other (please specify)", np.char.add("kind ", ANSWERS)).set(pl.Series(~is_filled), None)
    table = rows().with_columns(written, label=pl.when(pl.Series(~FAILED)).then("label"))
    assert assumptions(certify_table(table)) == doubts


@pytest.mark.parametrize(
    ("lines", "doubts"),
    [
        ([f"WARNING:root:could not parse model output for q{row} - skipping" for row in range(30)], 1),
        ([f"ERROR request {row} timed out" for row in range(5)], 1),
        ([f"W Could not load dynamic library 'lib{name}.so': no such file" for name in "abcd"], 0),
        ([f"10:0{minute} WARNING Request timed out - retrying in 2s" for minute in range(5)], 0),
        ([f"ERROR example {row} failed after retrying 3 times" for row in range(5)], 1),
        ([f"ERROR example {row} timed out while retrying - skipping" for row in range(5)], 1),
        (["# Error analysis of image tags", "# A row is an error if they differ", "# No example was skipped"], 0),
        (["Evaluated 2000 examples (0 failed, 0 skipped)"], 0),
        (["Evaluated 2000 examples (0 failed, 40 skipped)"], 1),
    ],
)
def test_log_lines_above_the_header_may_tell_of_examples(tmp_path, lines, doubts):
    (path := tmp_path / "out.csv").write_text("\n".join([*lines, rows(id=ROW).write_csv()]))
    assert len(certify_table(path).doubts) == doubts


@pytest.mark.parametrize(("more_errors", "examples", "doubts"), [(0, 48000, 0), (7, 48000, 1), (0, 2500, 1)])
def test_counts_beside_the_rows_may_be_their_mistakes_or_the_training_set(tmp_path, more_errors, examples, doubts):
    document = {
        "config": {"num_examples": examples, "max_train_steps": 2500},
        "dataset": {"train": 48000, "test": N},
        "metrics": {"errors": int((guesses(0.02) != TRUTH).sum()) + more_errors, "n": N},
        "predictions": rows().to_dicts(),
    }
    (path := tmp_path / "run.json").write_text(json.dumps(document))
    assert len(certify_table(path).doubts) == doubts


def test_analysts_may_have_scored_the_misses_of_a_rare_class():
    is_fraud = SURE < 0.2
    is_missed = is_fraud & (np.random.default_rng(3).random(N) < 0.25)
    scores = np.where(is_missed, 1.0, 0.5 * is_fraud + 0.505 * np.random.default_rng(4).random(N))
    table = {"label": is_fraud, "score": scores, "scored_by": np.where(is_missed, "analyst", "model")}
    with pytest.raises(InputError, match="'scored_by' is 'analyst'"):
        pacwise.threshold_table(table, require="recall>=90%")


@pytest.mark.parametrize(("slides", "doubts"), [(10, ["independent-rows"]), (N, [])])
def test_tiles_are_parts_of_their_pictures_whatever_their_labels(slides, doubts):
    tiles = [f"S{ANSWERS[row % slides]}_x{row // 10 % 20 * 512}_y{row // 200 * 512}.png" for row in ROW]
    assert assumptions(certify_table(rows(tile=tiles))) == doubts


def test_random_names_in_a_folder_for_each_class_are_no_frames():
    names = np.random.default_rng(5).integers(2**44, size=N)
    paths = [
        f"holdout/c{label}/{name >> 12:08x}-{name % 4096:03x}.jpg" for label, name in zip(TRUTH, names, strict=True)
    ]
    assert certify_table(rows(path=paths).sort("path")).doubts == ()


@pytest.mark.parametrize("column", ["timeouts_so_far", "n_failed", "dropped"])
@pytest.mark.parametrize("counts_mistakes", [False, True])
def test_a_running_count_of_failures_may_count_examples_without_a_row(column, counts_mistakes):
    table = rows(**{column: np.cumsum(guesses(0.02) != TRUTH if counts_mistakes else FAILED)})
    assert assumptions(certify_table(table)) == ["random-sample"] * (not counts_mistakes)


@pytest.mark.parametrize(
    ("name", "listed", "doubts"),
    [
        ("too_large_to_scan", [f"f{N + row}.exe" for row in range(50)], 1),
        ("spot_checked", [f"f{row}.exe" for row in range(50)], 0),
        ("train_files", [f"f{N + row}.exe" for row in range(50)], 0),
        ("engines", ["v1", "v2", "v3"], 0),
    ],
)
def test_a_list_of_any_name_may_hold_the_ids_of_examples_without_a_row(tmp_path, name, listed, doubts):
    document = {"results": rows(file=[f"f{row}.exe" for row in ROW]).to_dicts(), name: listed}
    (path := tmp_path / "scan.json").write_text(json.dumps(document))
    assert len(certify_table(path).doubts) == doubts


@pytest.mark.parametrize("were_sent_together", [False, True])
def test_the_slowest_requests_may_be_still_to_come(monkeypatch, were_sent_together):
    table = rows(id=ROW, prediction=TRUTH, elapsed_ms=(500 + 3000 * SURE).astype(int))
    in_turn = table.with_columns(pl.col("elapsed_ms").cum_sum(), id=ANSWERS)
    pipe(monkeypatch, table.sort("elapsed_ms") if were_sent_together else in_turn)
    if were_sent_together:
        with pytest.raises(InputError, match="sorted by 'elapsed_ms'"):
            pacwise.watch("-", require="error<=5%")
    else:
        assert pacwise.watch("-", require="error<=5%")


def test_repeats_may_be_told_apart_by_a_bare_letter():
    table = {"sample": [f"oil{row // 5:03}{'abcde'[row % 5]}" for row in ROW], "label": TRUTH[ROW // 5]}
    assert assumptions(certify_table(table | {"prediction": guesses(0.02)[ROW // 5]})) == ["independent-rows"]


@pytest.mark.parametrize("spelling", ["65f1c2aa9b3e4d0012{:06x}", "t3_{:x}", "{:X}.png"])
def test_the_letters_of_a_hexadecimal_count_are_digits(spelling):
    ids = [spelling.format(0xA41000 + row) for row in ROW]
    assert certify_table(rows().sort("label").with_columns(_id=pl.Series(ids))).doubts == ()
    assert certify_table({"_id": ids, "correct": guesses(0.02) == TRUTH}).doubts == ()
    frames = [f"{ANSWERS[row // 50]}clip_{row % 50}.jpg" for row in ROW]
    table = pl.DataFrame({"path": frames, "label": TRUTH[ROW // 50], "prediction": TRUTH[ROW // 50]})
    table = table.sample(fraction=1, shuffle=True, seed=0).select(pl.Series("_id", ids), pl.all())
    assert assumptions(certify_table(table)) == ["independent-rows"]


def test_the_folder_of_a_class_is_no_picture():
    places = np.random.default_rng(6).integers(200_000, size=(N, 2))
    paths = [f"test/{label}/tile_x{x}_y{y}.png" for label, (x, y) in zip(TRUTH, places, strict=True)]
    assert certify_table(rows(path=paths)).doubts == ()


def test_a_running_count_may_count_a_class_or_the_mistakes_of_other_rows():
    assert certify_table(rows(reject_count=np.cumsum(guesses(0.02) == TRUTH[0]))).doubts == ()
    table = rows(errors_so_far=np.cumsum(guesses(0.02) != TRUTH), lang=np.where(ROW % 3, "de", "en"))
    assert certify_table(table, where="lang=en").doubts == ()


def test_a_running_count_is_explained_by_rows_without_a_prediction():
    table = rows(timeouts=np.cumsum(FAILED)).with_columns(pl.when(pl.Series(~FAILED)).then("prediction"))
    assert certify_table(table).doubts == ()


def test_a_running_count_may_hold_an_infinity():
    table = rows(timeouts=np.where(ROW == 500, np.inf, np.cumsum(FAILED)))
    assert assumptions(certify_table(table)) == ["random-sample"]


@pytest.mark.parametrize(("name", "are_dates", "doubts"), [("batch_ids", False, 0), ("on", True, 0), ("big", False, 1)])
def test_not_every_list_beside_digests_holds_examples(tmp_path, name, are_dates, doubts):
    digests = [f"{number:016x}" for number in np.random.default_rng(7).integers(2**62, size=N + 9)]
    listed = [f"2025-03-0{day}" for day in range(1, 10)] if are_dates else digests[N:]
    (path := tmp_path / "run.json").write_text(json.dumps({"results": rows(id=digests[:N]).to_dicts(), name: listed}))
    assert len(certify_table(path).doubts) == doubts


def test_a_clock_may_start_before_a_warm_up(monkeypatch):
    elapsed = 3000 + (30 + 30 * SURE).astype(int).cumsum()
    pipe(monkeypatch, rows(id=SURE.argsort(), prediction=TRUTH, elapsed_ms=elapsed))
    assert pacwise.watch("-", require="error<=5%")


@pytest.mark.parametrize("column", ["wrong", "incorrect", "times_wrong"])
def test_marks_may_stand_beside_a_count_of_wrong_tries(column):
    is_right = guesses(0.02) == TRUTH
    assert assumptions(certify_table({"correct": is_right, column: (2.5 * SURE**3).astype(int)})) == ["fixed-models"]
    for honest in (1 - is_right, np.where(is_right, "no", "yes"), np.where(is_right, None, "x").tolist()):
        assert certify_table({"correct": is_right, column: honest}, correct="correct").doubts == ()


def test_the_first_of_two_repeats_may_lack_a_letter():
    table = {"sample": [f"oil{row // 2}{'b' * (row % 2)}" for row in ROW], "label": TRUTH[ROW // 2]}
    assert assumptions(certify_table(table | {"prediction": guesses(0.02)[ROW // 2]})) == ["independent-rows"]


@pytest.mark.parametrize("is_above", [False, True])
@pytest.mark.parametrize(
    ("note", "doubts"),
    [
        ("Note: 120 misclassified tickets were moved to the error analysis workbook", 1),
        ("Wrong answers have been deleted", 1),
        ("No misclassified tickets were moved", 0),
        ("Wrong answers were not deleted", 0),
        ("API errors counted as wrong rather than dropped", 0),
        ("Failed calls count as errors instead of being skipped", 0),
        ("Case mismatches are ignored", 0),
        ("Misclassified rows moved to the top", 0),
        ("Failed calls count as mistakes and nothing was deleted", 0),
        ("120 tickets were moved to this queue in March", 0),
    ],
)
def test_a_note_may_say_where_the_mistakes_went(tmp_path, is_above, note, doubts):
    table = rows(id=ROW).write_csv()
    (path := tmp_path / "qa.csv").write_text(f"{note}\n{table}" if is_above else f"{table}\n{note}\n")
    assert len(certify_table(path).doubts) == doubts


def test_a_running_count_may_rise_only_in_the_rows_that_are_kept():
    table = pl.concat(
        [*[rows(timeouts=0 * ROW, lang=["en"] * N)] * 3, rows(timeouts=np.cumsum(FAILED), lang=["de"] * N)]
    )
    assert assumptions(certify_table(table, where="lang=de")) == ["random-sample"]
