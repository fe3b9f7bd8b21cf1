"""A pipe is judged as its file would be, however slowly, sparsely or unevenly its lines come."""

import io
import json
import sys

import numpy as np
import polars as pl
import pytest
from doubt_samples import ROW, SURE, TRUTH, Trickle, guesses, rows

from pacwise import InputError, certify_table, watch
from pacwise.observations import _live_doubts

GATE = "error<=0.05"


@pytest.fixture
def piped(monkeypatch):
    def run(text, *, slowly=False, require=GATE, **options):
        stream = Trickle(text, 1) if slowly else io.BytesIO(text.encode())
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(stream)))
        return watch("-", require=require, **options)

    return run


@pytest.fixture
def short_memory(monkeypatch):
    monkeypatch.setattr(_live_doubts, "_LATEST_CELLS", 1)
    monkeypatch.setattr(_live_doubts, "_ALWAYS_UP_TO", 200)


def without_nulls(frame):
    records = ({key: value for key, value in row.items() if value is not None} for row in frame.iter_rows(named=True))
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.mark.parametrize("options", [{}, {"where": "site=A"}])
def test_later_rows_push_out_no_sign_whether_they_count_or_not(piped, short_memory, options):
    text = "label,prediction,site\n" + "cat,cat,A\nTODO,TODO,A\ndog,dog,A\n" * 50 + "cat,cat,B\ndog,dog,B\n" * 500
    with pytest.raises(InputError, match="'TODO'"):
        piped(text, **options)


def test_the_positive_class_may_be_absent_from_the_latest_rows(piped, short_memory):
    labels = ["spam"] * 5 + [["ham", "promo"][kind] for kind in TRUTH[:600]] + ["spam"] * 60
    text = pl.DataFrame({"label": labels, "prediction": labels}).write_csv()
    assert piped(text, require="recall>=0.9", positive="spam").passed


def test_marks_may_have_a_decimal_comma(piped):
    assert piped("id;correct\n" + "".join(f"{row};{int(row != 7)},0\n" for row in range(300))).passed


@pytest.mark.long
def test_json_lines_may_leave_out_the_label_of_their_first_rows(piped):
    def unlabelled(count):
        return without_nulls(rows(label=pl.Series(TRUTH).set(pl.Series(count > ROW), None), prediction=TRUTH)[:300])

    for options in ({}, {"slowly": True}, {"slowly": True, "label": "Label"}):
        certificate = piped(unlabelled(4), **options)
        assert certificate.passed
        assert certificate.data.rows_skipped == 4
    with pytest.raises(InputError, match="give those keys in every line"):
        piped(unlabelled(101), slowly=True)


@pytest.mark.long
def test_a_key_that_comes_late_is_a_sign_too_but_is_never_counted_unasked(piped):
    def with_late(key, value):
        return without_nulls(rows(prediction=TRUTH, **{key: [None] * 3 + [value] * 1997})[:100])

    assert piped(with_late("lang", "en"), slowly=True).passed
    with pytest.raises(InputError, match="'split' marks training rows"):
        piped(with_late("split", "train"), slowly=True)
    with pytest.raises(InputError, match="could hold the true labels"):
        piped(with_late("ground_truth", 1), slowly=True)
    late_model = rows(prediction=[None] * 3 + list(guesses(0.3)[3:]), bert=TRUTH)
    with pytest.raises(InputError, match="could be the ones to count"):
        piped(without_nulls(late_model))


def test_a_harmless_late_key_stops_no_pipe(piped):
    remarks = [None] * 20 + ["blurred"] + [None] * 1979
    assert piped(without_nulls(rows(note=remarks).rename({"prediction": "resnet"}))).passed
    assert piped(without_nulls(pl.DataFrame({"correct": ROW != 7, "model": remarks}))).passed


def test_skipped_rows_are_thinned_evenly(piped, short_memory):
    truth = 1 * (np.where(ROW < 1000, 0.1, 0.9) > SURE)
    drifting = rows(label=pl.Series(truth).set(pl.Series(ROW % 10 > 0), None), prediction=truth)
    assert piped(drifting.write_csv()).passed
    selective = rows(label=pl.Series(TRUTH).set(pl.Series((TRUTH == 0) & (SURE < 0.9)), None), prediction=TRUTH)
    with pytest.raises(InputError, match="of the rows have a label"):
        piped(selective.with_columns(site=np.where(ROW < 300, "a", "b")).write_csv(), where="site=a")


def test_a_state_knows_piped_file_names_again_in_any_order(piped, tmp_path):
    frame = rows(prediction=TRUTH, image=[f"cam/{7 * row}.png" for row in ROW])
    options = {"require": "error<=0.01", "state": tmp_path / "state.json"}
    piped(frame[:50].write_csv(), **options)
    with pytest.raises(InputError, match="repeat rows"):
        piped(frame[:50].sample(50, shuffle=True, seed=0).write_csv(), **options)
    frame[:50].reverse().write_csv(tmp_path / "again.csv")
    with pytest.raises(InputError, match="repeats lines that were piped"):
        watch(tmp_path / "again.csv", **options)
    assert piped(frame[50:90].write_csv(), **options).claims[0].n == 90


def test_numbers_that_recur_in_the_first_column_are_no_ids(piped, tmp_path):
    frame = rows(prediction=TRUTH, amount=1000 + ROW % 30)
    for start in (0, 30):
        certificate = piped(frame[start : start + 30].write_csv(), require="error<=0.01", state=tmp_path / "state.json")
    assert certificate.claims[0].n == 60


@pytest.mark.long
@pytest.mark.parametrize(("column", "values"), [("review_status", ("pending", "done")), ("reviewed", (False, True))])
def test_labels_that_wait_for_review_prove_nothing_before_the_others_can_tell(piped, column, values):
    frame = rows(prediction=TRUTH, **{column: np.where(SURE < 0.9, *values)})[:100]
    with pytest.raises(InputError, match="most rows have not been reviewed"):
        piped(frame.write_csv(), slowly=True)
    assert certify_table(rows(prediction=guesses(0.02), **{column: np.where(SURE < 0.9, *values)})).doubts == ()


def test_marks_are_found_beside_the_name_of_a_model_but_not_beside_its_answers(piped):
    assert piped(without_nulls(pl.DataFrame({"model": "acme-7b", "is_correct": ROW != 7}))).passed
    with pytest.raises(InputError, match="--label"):
        piped(pl.DataFrame({"model": guesses(0.5), "correct": 1 * (ROW != 7)}).write_csv())


@pytest.mark.filterwarnings("error")
def test_one_label_among_timed_rows_brings_no_warning(piped):
    times = [f"2026-01-01 10:{row % 60:02}:00" for row in ROW]
    frame = rows(label=pl.Series(TRUTH).set(pl.Series(ROW < 13), None), at=times)[:14]
    assert piped(frame.write_csv()).claims[0].n == 1


def test_a_few_rejected_rows_without_a_label_stop_a_short_pipe(piped):
    is_rejected = pl.Series(ROW % 20 == 7)
    frame = rows(label=pl.Series(TRUTH).set(is_rejected, None), prediction=TRUTH)
    assert piped(frame[:100].write_csv()).passed
    with pytest.raises(InputError, match="Where 'review' is 'rejected', 0% of the rows have a label"):
        piped(frame.with_columns(review=np.where(is_rejected, "rejected", "accepted"))[:100].write_csv())


def by_class(errors, size):
    """The classes one after the other, each with its own share of mistakes."""
    label = np.repeat(np.arange(len(errors)), size)
    wrong = np.random.default_rng(0).random(label.size) < np.repeat(errors, size)
    return pl.DataFrame({"label": label, "prediction": (label + wrong) % len(errors)})


@pytest.mark.parametrize("slowly", [False, pytest.param(True, marks=pytest.mark.long)])
@pytest.mark.parametrize(("errors", "size"), [([0, 0.3], 100), ([0, 0.1], 100), ([0] * 10 + [0.2] * 5, 10)])
def test_lines_that_are_sorted_by_class_prove_no_more_than_their_file(piped, tmp_path, errors, size, slowly):
    frame = by_class(errors, size)
    assert not watch(frame, require=GATE).passed
    with pytest.raises(InputError, match="sorted"):
        piped(frame.write_csv(), slowly=slowly, state=tmp_path / "state.json")
    assert not piped("", state=tmp_path / "state.json").passed
    assert piped(frame.write_csv(), slowly=slowly, assume="random-sample").doubts[0].accepted


@pytest.mark.long
def test_marks_that_come_subject_by_subject_prove_no_more_than_their_file(piped):
    marks = by_class([0, 0.1], 100).select(subject="label", correct=pl.col("label") == pl.col("prediction"))
    with pytest.raises(InputError, match="may be sorted by 'subject'"):
        piped(marks.write_csv(), slowly=True)
    assert piped(marks.write_csv(), slowly=True, where="subject=0", max_labels=95).passed


@pytest.mark.long
def test_sorted_lines_pass_if_all_of_them_do(piped):
    assert piped(by_class([0, 0.01], 100).write_csv(), slowly=True).passed


@pytest.mark.long
def test_a_verdict_waits_for_a_rare_class_and_no_longer(piped, capsys):
    lines = "label,prediction\n" + "0,0\n" * 120 + "1,1\n0,0\n"
    result = piped(lines + "0,1\n" * 100, slowly=True, progress=True)
    assert (result.passed, result.claims[0].n, result.doubts) == (True, 90, ())
    assert capsys.readouterr().err.count("Reading on until its values mix") == 1
    with pytest.raises(InputError, match="sorted by 'label'"):
        piped(lines, slowly=True, max_labels=100)


@pytest.mark.parametrize("slowly", [False, pytest.param(True, marks=pytest.mark.long)])
def test_a_bad_line_does_not_end_the_wait_for_another_class(piped, tmp_path, slowly):
    easy, hard = "label,prediction\n" + "0,0\n" * 120, "1,0\n" * 100
    assert piped(easy, slowly=slowly).passed
    with pytest.raises(InputError, match="Row 121 "):
        piped(easy + "1,0,0,0\n" + hard, slowly=slowly, state=tmp_path / "state.json")
    assert not piped("", state=tmp_path / "state.json").passed


@pytest.mark.parametrize(
    ("column", "level", "waits"), [("level", "INFO", False), ("level", "easy", True), ("topic", "info", True)]
)
def test_a_verdict_waits_for_another_level_of_difficulty_but_not_of_the_log(monkeypatch, column, level, waits):
    lines = Trickle(f"{column},correct\n" + f"{level},1\n" * 300, 50)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(lines)))
    assert watch("-", require=GATE).passed
    assert (next(lines.pieces, None) is None) == waits


@pytest.mark.long
def test_recall_needs_no_other_class(piped):
    assert piped("label,prediction\n" + "1,1\n" * 90 + "1,0\n" * 100, slowly=True, require="recall>=0.95").passed


@pytest.mark.parametrize(
    ("name", "start", "is_sign"), [("nll", 0, True), ("elapsed", 0, False), ("when", 1.7e9, False)]
)
def test_fractions_in_order_are_a_sign_under_any_name_but_a_clocks(piped, name, start, is_sign):
    frame = rows(**{name: start + np.sort(SURE)})
    assert not piped(frame.write_csv()).doubts  # its mistakes lie all over it
    lines = frame.with_columns(prediction="label").write_csv()
    assert bool(piped(lines, assume="random-sample").doubts) == is_sign


@pytest.mark.parametrize("again", ["\ufefflabel,prediction", '\ufeff"label","prediction"', "Label, Prediction"])
def test_the_header_of_a_further_file_is_no_row(piped, again):
    claim = piped(f"\ufefflabel,prediction\na,a\nb,b\n{again}\nb,b\na,a\n").claims[0]
    assert (claim.count, claim.n) == (0, 4)


def test_a_further_file_with_its_columns_in_another_order_is_refused(piped):
    with pytest.raises(InputError, match=r"Row 3 .* another order"):
        piped("label,prediction\n1,1\n0,0\nprediction,label\n0,1\n")
    assert piped("\ufeffcorrect\n1\n\ufeffcorrect\n0\n").claims[0].n == 2


def test_a_verdict_on_lines_says_which_model_they_name(piped):
    notes = piped(rows(prediction=TRUTH, model_version=["v7"] * ROW.size).write_csv()).notes
    assert "The lines that were counted have 'model_version=v7'." in notes


def test_a_state_knows_another_model_under_any_usual_name(piped, tmp_path):
    options = {"require": "error<=0.01", "state": tmp_path / "state.json"}
    piped(rows(engine=["gpt-4o"] * ROW.size)[:40].write_csv(), **options)
    with pytest.raises(InputError, match="engine=gpt-4o-mini"):
        piped(rows(engine=["gpt-4o-mini"] * ROW.size)[40:50].write_csv(), **options)


@pytest.mark.parametrize(("status", "counted"), [("timeout", (600, 120)), ("queued", (480, 0))])
def test_last_rows_without_a_mark_are_mistakes_if_they_tell_of_a_failure(status, counted):
    frame = {"correct": [True] * 480 + [None] * 120, "status": ["ok"] * 480 + [status] * 120}
    (claim,) = watch(frame, require="error<=5%").claims
    assert (claim.n, claim.count) == counted


def test_the_only_line_of_a_file_is_not_lost_when_that_is_overwritten(tmp_path):
    options, path = {"require": "error<=0.01", "state": tmp_path / "state.json"}, tmp_path / "rows.csv"
    path.write_text("id,label,prediction\nmail-1,spam,spam\nmail-2,ham,ham\n")
    watch(path, **options)
    path.write_text("id,label,prediction\nmail-2,ham,ham\nmail-3,spam,ham")
    assert watch(path, **options).claims[0].count == 1
    path.write_text("id,label,prediction\nmail-4,ham,ham\nmail-5,spam,spam\n")
    with pytest.raises(InputError, match="--new-rows"):
        watch(path, **options)
    claim = watch(path, new_rows=True, **options).claims[0]
    assert (claim.n, claim.count) == (5, 1)
