"""Rows that are no random sample of held-out examples do not pass a gate."""

import contextlib
import json

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from doubt_samples import FAILED, ROW, SCORED, SURE, TRUTH, N, guesses, pipe, rows

import pacwise
from pacwise import InputError, certify_table


def test_a_group_with_no_labels_is_not_passed_over():
    frame = rows(language=np.random.default_rng(5).choice(["en", "de", "ja"], N))
    frame = frame.with_columns(pl.when(pl.col("language") != "ja").then("label"))
    with pytest.raises(InputError, match="'language' is 'ja', 0%"):
        certify_table(frame, by="language", require="error<=0.1")


def test_a_stratums_total_is_not_taken_for_a_weight():
    frame = rows().with_columns(stratum_size=pl.col("prediction").replace_strict({0: 190_000, 1: 10_000}))
    with pytest.raises(InputError, match="named like a stratum's total"):
        certify_table(frame, strata="prediction", weight="stratum_size", require="error<=0.1")


@pytest.mark.parametrize("column", ["confidence", "difficulty"])
def test_a_stream_that_is_sorted_by_confidence_gets_no_verdict(monkeypatch, column):
    frame = rows(**{column: SURE}, prediction=np.where(SURE > 0.5, TRUTH, guesses(0.02)))
    pipe(monkeypatch, frame.sort(column, descending=True))
    with pytest.raises(InputError, match=f"sorted by '{column}'"):
        pacwise.watch(require="error<=0.05")
    pipe(monkeypatch, frame)
    assert pacwise.watch(require="error<=0.05").passed


@pytest.mark.parametrize("blank", ["", "Not applicable"])
def test_learning_from_a_column_that_only_one_class_has_is_doubted(blank):
    frame = pl.DataFrame(
        {"age": SURE, "churn": TRUTH, "reason": np.where((TRUTH == 1) & (SURE < 0.95), "price", blank)}
    )[:300]
    with pytest.raises(InputError, match="'reason' is filled in most rows of the class '1'"):
        pacwise.learn(frame, label="churn", model="stump", require="error<=0.2", seed=0)


def test_a_class_that_was_read_as_missing_is_doubted_under_precision_too():
    frame = rows(prediction=guesses(0.1)).select(pl.all().replace_strict({0: None, 1: "spam"}))
    with pytest.raises(InputError, match="'prediction' is empty"):
        certify_table(frame, positive="spam", require="precision>=0.95")


def test_questions_whose_answer_is_none_are_not_skipped():
    frame = rows(is_impossible=SURE < 0.2).with_columns(pl.when(~pl.col("is_impossible")).then("label"))
    with pytest.raises(InputError, match="'is_impossible' is 'true', 0%"):
        certify_table(frame, require="error<=0.05")


def test_flagged_rows_that_more_often_await_a_label_are_doubted():
    frame = rows().with_columns(pl.when((pl.col("prediction") == 0) | pl.Series(SURE > 0.35)).then("label"))
    with pytest.raises(InputError, match="--assume random-sample"):
        certify_table(frame, require="selection_rate<=0.45")


def test_the_sizes_of_groups_are_doubted_under_any_name():
    days = [(f"day {day}", label, label, 10) for day in range(100) for label in "ab"]
    days += [(f"day {day}", "a", "b", 65) for day in range(4)]
    frame = pl.DataFrame(days, schema=["date", "actual", "predicted", "tickets"], orient="row")
    with pytest.raises(InputError, match="By 'tickets'"):
        certify_table(frame, require="error<=0.05")


@pytest.mark.parametrize(
    ("alerts", "said"),
    [
        (SCORED.filter(pl.col("score") >= 0.5), "'score' begins right at 0.5"),
        (SCORED.filter(pl.col("score") >= 0.6).with_columns(alert_threshold=0.6), "'score' begins right at 0.6"),
        (SCORED.filter(pl.col("score") >= 0.6).with_columns(alerted=True), "'alerted' is 'true' in every row"),
    ],
)
def test_a_queue_of_alerts_proves_precision_and_no_recall(alerts, said):
    for gate in (
        lambda require: pacwise.threshold_table(alerts, require=require),
        lambda require: certify_table(alerts, score="score", cutoff=0.65, require=require),
        lambda require: certify_table(alerts.with_columns(prediction=1), require=require),
    ):
        assert gate("precision>=0.55").passed
        with pytest.raises(InputError, match=said):
            gate("recall>=0.5")


def test_a_cutoff_that_some_scores_fall_below_is_no_sign():
    assert not pacwise.threshold_table(SCORED.with_columns(threshold=0.6), require="recall>=0.5").doubts


def test_a_chance_of_being_kept_that_the_class_fixes_stops_a_threshold():
    frame = {"label": TRUTH, "score": TRUTH / 2 + SURE * 0.6, "keep_prob": np.where(TRUTH, 1, 0.02)}
    with pytest.raises(InputError, match="By 'keep_prob'"):
        pacwise.threshold_table(frame, score="score", require="precision>=0.85")


def test_a_flag_called_training_is_a_sign_whatever_the_results():
    for flag in (FAILED, np.ones(N, bool)):
        assert "marks training rows" in certify_table(rows(training=flag), prediction="prediction").doubts[0].text
    seen = rows(training=~FAILED, prediction=np.where(FAILED, guesses(0.2), guesses(0.01)))
    assert [doubt.assumption for doubt in certify_table(seen, prediction="prediction").doubts] == ["held-out"]


@pytest.mark.long
@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
@pytest.mark.parametrize(
    ("field", "cells", "assumption"),
    [
        ("split", np.where(FAILED, "test", "train"), "held-out"),
        ("fold", ROW % 5, "held-out"),
        ("sample_weight", 1 + 9 * FAILED, "random-sample"),
        ("lang", np.where(FAILED, "en", "fr"), None),
    ],
)
def test_a_nested_field_raises_the_doubt_that_a_column_would(tmp_path, field, cells, assumption, suffix):
    frame = rows(about=pl.DataFrame({field: cells, "uid": ROW}).to_struct())
    (frame.write_ndjson if suffix == "jsonl" else frame.write_parquet)(path := tmp_path / f"rows.{suffix}")
    assert [doubt.assumption for doubt in certify_table(path).doubts] == ([assumption] if assumption else [])
    if field == "split":
        assert certify_table(path, where="about.split=test", require="error<=0.1").passed


@pytest.mark.parametrize(("folder", "doubts"), [("training/data/test", 0), ("test/data/train", 1)])
def test_the_deepest_folder_that_names_a_split_decides(folder, doubts):
    assert len(certify_table(rows(path=[f"/data/{folder}/img_{n}.jpg" for n in ROW])).doubts) == doubts


def test_a_count_of_anything_is_a_weight_if_it_changes_the_result_many_times_over():
    is_wrong = guesses(0.02) != TRUTH
    assert not certify_table(rows(n_tokens=(20 + ROW % 37) * (1 + 2 * is_wrong))).doubts
    assert "By 'n_orders'" in certify_table(rows(n_orders=(2 + ROW % 7) * (1 + 40 * is_wrong))).doubts[0].text


@pytest.mark.parametrize("size", [N, 200_000])
@pytest.mark.parametrize("unit", ["from 0", "from 1", "sum of 1", "percent", "mean of 1"])
@pytest.mark.parametrize(("times", "doubts"), [(40, 1), (1, 0)])
def test_a_weight_may_be_in_any_unit(size, unit, times, doubts):
    random = np.random.default_rng(3)
    labels, is_wrong = random.integers(0, 2, size), random.random(size) < 0.02
    weights = random.uniform(1, 3, size) * np.where(is_wrong, times, 1)
    units = {"from 0": weights.astype(int) - 1, "from 1": weights}
    units |= {"sum of 1": weights / weights.sum(), "mean of 1": weights / weights.mean()}
    units["percent"] = 100 * units["sum of 1"]
    table, predictions = {"label": labels, "factor": units[unit]}, labels ^ is_wrong
    scores = (predictions + random.random(size)) / 2
    for run, results in ((certify_table, {"prediction": predictions}), (pacwise.threshold_table, {"score": scores})):
        with pytest.raises(InputError, match="By 'factor'") if doubts else contextlib.nullcontext():
            assert run(table | results, require="recall>=0.9").passed


@pytest.mark.parametrize(
    ("column", "if_right", "if_wrong"),
    [("xent", 0.03, 2.5), ("edits", 0, 4), ("perplexity", 1.1, 30), ("elapsed", 1.5, 60), ("order_value", 9.5, 400)],
)
def test_a_measure_that_is_large_in_mistakes_is_no_weight(column, if_right, if_wrong):
    cells = np.where(guesses(0.02) != TRUTH, if_wrong, if_right) * (1 + ROW % 23)
    assert not certify_table(rows(**{column: cells})).doubts


@pytest.mark.parametrize(
    "column", ["used_for_fitting", "used_for_finetuning", "in_finetune_set", "finetuned_on", "in_rag_index", "is_sft"]
)
def test_a_flag_for_fitting_marks_training_rows(column):
    frame = rows(**{column: ~FAILED}, prediction=np.where(FAILED, guesses(0.2), guesses(0.002)))
    assert [doubt.assumption for doubt in certify_table(frame, prediction="prediction").doubts] == ["held-out"]


def test_rows_may_be_easy_for_being_in_scope_but_not_for_coming_from_the_fine_tuning():
    frame = rows(prediction=np.where(FAILED, guesses(0.2), guesses(0.002)))
    assert not certify_table(frame.with_columns(in_scope=~FAILED), prediction="prediction").doubts
    rivals = {"base": frame["label"] == frame["prediction"], "finetuned": ~FAILED}
    assert not certify_table(rivals, correct="base").doubts
    (doubt,) = certify_table(frame.with_columns(origin=np.where(FAILED, "traffic", "fine-tune batch 2"))).doubts
    assert doubt.assumption == "held-out"


def test_the_label_may_be_called_fold():
    assert certify_table(rows().rename({"label": "fold"}), label="fold", require="error<=0.05").passed


@pytest.mark.parametrize(("stated", "doubts"), [(N, []), (N + 1, ["random-sample"])])
def test_a_footer_that_counts_more_rows_than_there_are_raises_a_doubt(tmp_path, stated, doubts):
    (path := tmp_path / "rows.txt").write_text(rows().write_csv(separator="|") + f"({stated} rows)\n")
    assert [doubt.assumption for doubt in certify_table(path).doubts] == doubts


def test_the_surest_rows_of_a_longer_table_stop_a_gate(tmp_path):
    frame = rows(confidence=1 - np.random.default_rng(6).exponential(0.04, N)).with_row_index("")
    frame.sample(600, seed=0).sort("confidence", descending=True).write_csv(path := tmp_path / "rows.csv")
    assert certify_table(path, require="error<=0.05").passed
    frame.top_k(600, by="confidence").sort("confidence", descending=True).write_csv(path)
    with pytest.raises(InputError, match="only the surest were kept"):
        certify_table(path, require="error<=0.05")


def test_the_top_of_a_ranking_stops_a_threshold():
    frame = pl.DataFrame({"label": TRUTH, "score": TRUTH / 2 + SURE}).sort("score", descending=True)
    assert pacwise.threshold_table(frame.with_columns(total_scored=N), score="score", require="recall>=0.9").passed
    with pytest.raises(InputError, match="top of a ranking"):
        pacwise.threshold_table(frame.with_columns(total_scored=10 * N), score="score", require="recall>=0.9")


def test_a_counter_of_any_name_that_gives_the_label_away_stops_learning():
    random = np.random.default_rng(0)
    rows = {"S.No": np.arange(600), "size": random.normal(size=600), "label": np.arange(600) >= 300}
    with pytest.raises(InputError, match="only numbers the rows"):
        pacwise.learn(rows, label="label", seed=1, require="error<=10%")


def test_a_few_rows_without_a_label_that_all_have_one_prediction_stop_a_gate():
    labels = np.random.default_rng(0).choice(["mild", "severe"], 600).tolist()
    rows = pl.DataFrame({"label": [*labels, *[None] * 100], "prediction": [*labels, *["mild"] * 100]})
    with pytest.raises(InputError, match="of the rows have a label"):
        certify_table(rows, require="error<=5%")


@pytest.mark.parametrize(
    ("status", "is_doubted"),
    [
        *((status, True) for status in ("disputed", "rejected", "can't tell", "Misclassified", "needs re-label")),
        *((status, True) for status in ("prediction_wrong", "wrong - ask again", "customer complaint")),
        *((status, False) for status in ("pending", "needs label", "not disputed", "no complaint", "on hard disk")),
    ],
)
def test_rows_may_await_a_label_but_not_lack_one_for_being_hard(status, is_doubted):
    labels = np.random.default_rng(0).choice(["no", "yes"], 600)
    rows = pl.DataFrame({"label": labels, "prediction": labels, "status": [status, *["done"] * 9] * 60})
    rows = rows.with_columns(pl.when(pl.col("status") == "done").then("label"))
    assert ["have a label" in doubt.text for doubt in certify_table(rows).doubts] == [True] * is_doubted
    in_own_words = rows.with_columns(status=pl.format("{} (case {})", "status", pl.int_range(600)))
    assert len(certify_table(in_own_words.rename({"status": "log"})).doubts) == is_doubted


@pytest.mark.parametrize(
    ("beside", "doubts"),
    [
        ({"count": 9000}, 1),
        ({"totalCount": 9000}, 1),
        ({"next": "/predictions/?page=2"}, 1),
        ({"meta": {"has_more": True}}, 1),
        ({"nextPageToken": "abc"}, 1),
        ({"count": N, "next": None, "previous": None, "has_more": False, "nextPageToken": ""}, 0),
    ],
)
def test_one_page_of_several_is_no_random_sample(tmp_path, beside, doubts):
    (path := tmp_path / "page.json").write_text(json.dumps({**beside, "results": rows().to_dicts()}))
    assert [doubt.assumption for doubt in certify_table(path).doubts] == ["random-sample"] * doubts


@pytest.mark.parametrize("name", ["count", "n_events"])
def test_counts_by_day_are_no_examples_even_if_weights_hardly_change_the_error(name):
    events = rows(day=ROW // 20)
    counts = events.group_by(pl.format("day {}", "day"), "label", "prediction").len(name).sort(pl.all())
    assert f"By '{name}'" in certify_table(counts).doubts[0].text


@pytest.mark.parametrize(
    ("title", "doubts"),
    [
        ("Applied filters: confidence is over 0.95", 1),
        ("Applied filters: date is after May", 0),
        ("Spam filter: labels and confidence", 0),
    ],
)
def test_a_title_may_say_that_only_sure_rows_were_kept(tmp_path, title, doubts):
    (path := tmp_path / "rows.csv").write_text(f"{title}\n\n{rows().write_csv()}")
    assert len(certify_table(path).doubts) == doubts


def test_a_stream_in_the_order_in_which_requests_finished_gets_no_verdict(monkeypatch):
    pipe(monkeypatch, rows(latency_ms=np.sort(900 * SURE)))
    with pytest.raises(InputError, match="sorted by 'latency_ms'"):
        pacwise.watch("-", require="error<=0.1")


@pytest.mark.parametrize(("kept", "doubts"), [(N // 3, 1), (N, 0)])
def test_gaps_in_the_ids_show_the_head_of_a_table_that_was_sorted_by_confidence(kept, doubts):
    frame = rows(id=ROW, confidence=np.random.default_rng(3).beta(8, 2, N)).sort("confidence", descending=True)
    assert len(certify_table(frame.head(kept)).doubts) == doubts


@pytest.mark.parametrize(("name", "doubts"), [("annotation", 1), ("pseudo_label", 0)])
def test_labels_under_another_key_are_not_skipped(name, doubts):
    is_early = pl.int_range(pl.len()) < 400
    frame = rows().with_columns(pl.when(is_early).then("label"), pl.when(~is_early).then("label").alias(name))
    assert len(certify_table(frame, label="label", prediction="prediction").doubts) == doubts


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "step", "metric", "doubts"),
    [
        ("test_balanced", 1, "precision", 1),
        ("test", 20, "f1", 1),
        ("test_balanced", 1, "recall", 0),
        ("test_imbalanced", 1, "precision", 0),
        ("test", 1, "precision", 0),
    ],
)
def test_classes_that_were_made_equal_prove_no_precision(tmp_path, name, step, metric, doubts):
    truth = ROW // (N // 2)
    frame = pl.DataFrame({"": step * ROW, "label": truth, "prediction": guesses(0.05, truth)})
    frame.write_csv(path := tmp_path / f"{name}.csv")
    assert len(certify_table(path, metric=metric).doubts) == doubts
    assert not certify_table(path, metric=metric, prevalence=0.02).doubts


@pytest.mark.parametrize(("floor", "doubts"), [(0.8, 1), (0, 0)])
def test_an_index_with_gaps_shows_that_unsure_rows_were_dropped(tmp_path, floor, doubts):
    frame = rows(confidence=np.random.default_rng(3).beta(8, 1.5, N)).with_row_index("")
    frame.filter(pl.col("confidence") >= floor, SURE < 0.8).write_csv(path := tmp_path / "rows.csv")
    assert len(certify_table(path).doubts) == doubts


@pytest.mark.parametrize("is_moved", [True, False])
def test_a_sheet_of_failures_may_repeat_rows_but_not_hold_them_alone(tmp_path, is_moved):
    frame, is_wrong = rows(id=ROW), pl.col("label") != pl.col("prediction")
    with xlsxwriter.Workbook(path := tmp_path / "rows.xlsx") as book:
        (frame.filter(~is_wrong) if is_moved else frame).write_excel(book, "Results")
        frame.filter(is_wrong).write_excel(book, "Errors")
    assert len(certify_table(path, sheet="Results").doubts) == is_moved


def test_a_class_called_dev_does_not_make_its_training_folder_a_test_set():
    frame = {
        "file": [f"train/dev/{row}.jpg" for row in range(200)],
        "label": ["dev"] * 200,
        "prediction": ["dev"] * 200,
    }
    assert [doubt.assumption for doubt in certify_table(frame).doubts] == ["held-out"]


@pytest.mark.parametrize(
    "beside", [{}, {"row": np.arange(200)}, {"mean_confidence": SURE[:200]}, {"project": ["spam"] * 200}]
)
def test_grouped_counts_are_known_whatever_else_describes_each_group(beside):
    day, label, prediction = np.arange(200) // 4 + 1, np.arange(200) % 2, np.arange(200) // 2 % 2
    frame = {"day": day, "label": label, "prediction": prediction, "count": 1 + np.arange(200) % 7, **beside}
    (doubt, *_) = certify_table(frame, prediction="prediction").doubts
    assert "By 'count'" in doubt.text


@pytest.mark.parametrize(
    ("name", "heavy_are_wrong", "doubts"), [("seen", True, 1), ("seen", False, 0), ("latency", True, 0)]
)
def test_counts_of_any_name_are_a_sign_if_the_mistakes_carry_them(name, heavy_are_wrong, doubts):
    wrong = np.isin(ROW, [0, 2, 3, 7] if heavy_are_wrong else [500, 700]) | (ROW % 300 == 299)
    frame = rows(prediction=TRUTH ^ wrong, **{name: np.maximum(1, 3000 // (ROW + 1))})
    assert len(certify_table(frame).doubts) == doubts


@pytest.mark.parametrize(("name", "doubts"), [("http_status", 0), ("status_code", 0), ("weight", 1)])
def test_the_status_of_a_failed_call_is_no_weight(name, doubts):
    has_failed = ROW % 90 == 0
    frame = rows(**{name: np.where(has_failed, 504, 200)}).with_columns(
        pl.when(pl.Series(~has_failed)).then("prediction")
    )
    assert len(certify_table(frame).doubts) == doubts


@pytest.mark.parametrize(
    ("folders", "doubts"),
    [
        (("pets_train", "pets_val"), 1),
        (("pets_train", "pets_train"), 1),
        (("pets_val", "pets_test"), 0),
        (("toy_train", "toy_car"), 0),
        (("pets_train/val", "pets_train/val"), 0),
    ],
)
def test_a_folder_may_end_in_the_name_of_its_split(folders, doubts):
    paths = [f"data/{folders[row % 7 == 0]}/{row}.jpg" for row in range(N)]
    assert len(certify_table(rows(path=paths)).doubts) == doubts


@pytest.mark.parametrize(("first", "doubts"), [(N, 1), (N - 2, 1), (500, 0)])
@pytest.mark.parametrize("name", ["failed_id", "misclassified id", "Timed out (no prediction)"])
def test_a_list_of_failed_ids_beside_the_rows_must_be_among_them(name, first, doubts):
    failed = [f"T-{first + row}" if row < 110 else None for row in range(N)]
    assert len(certify_table(rows(id=[f"T-{row}" for row in range(N)], **{name: failed})).doubts) == doubts


@pytest.mark.parametrize(
    ("name", "values", "doubts"),
    [
        ("kept", ("1 in 50", "all"), 1),
        ("sample_rate", ("1:50", "all"), 1),
        ("downsampled", (True, False), 1),
        ("sample_type", ("blood", "urine"), 0),
    ],
)
def test_a_class_may_be_said_in_words_to_have_been_thinned(name, values, doubts):
    frame = {"label": TRUTH, "score": 0.3 * TRUTH + 0.7 * SURE, name: np.array(values)[TRUTH]}
    assert len(certify_table(frame, score="score", metric="roc_auc").doubts) == doubts
    assert not certify_table({**frame, name: np.array(values)[ROW % 2]}, score="score", metric="roc_auc").doubts


def test_wrong_answers_that_are_large_are_no_weights():
    expected, is_wrong = np.random.default_rng(0).integers(1, 900, N), ROW % 40 == 0
    frame = {"expected": expected, "output": expected * np.where(is_wrong, 100, 1), "correct": ~is_wrong}
    assert certify_table(frame, correct="correct", require="error<=5%").passed
