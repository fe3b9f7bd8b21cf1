"""Labels and marks that are not the truth do not pass a gate."""

import io
import json
import sys

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from doubt_samples import FAILED, ROW, SURE, TRUTH, N, Trickle, guesses, pipe, rows

import pacwise
from pacwise import InputError, certify_table


def test_corrections_count_against_a_label_that_was_named():
    frame = rows().with_columns(corrected_label=pl.when(pl.Series(ROW % 9 == 0)).then(1 - pl.col("label")))
    with pytest.raises(InputError, match="differs in 223 of the rows"):
        certify_table(frame, label="label", require="error<=0.1")


def test_verdicts_that_the_labels_overwrote_are_doubted():
    is_right, is_checked = guesses(0.12) == TRUTH, SURE < 0.15
    frame = pl.DataFrame(
        {
            "verdict": np.where(is_checked, is_right, is_right | (ROW % 5 > 0)),
            "by": np.where(is_checked, "human", "llm"),
        }
    ).with_columns(mark=pl.when(pl.Series(is_checked)).then(pl.Series(is_right)))
    with pytest.raises(InputError, match="overwrote the judge's verdicts"):
        certify_table(frame, correct="mark", judge="verdict", require="error<=0.1")


def test_the_graders_score_is_no_confidence():
    frame = {"score": SURE, "correct": SURE >= 0.3, "confidence": np.random.default_rng(5).random(N)}
    with pytest.raises(InputError, match="the grader's score"):
        pacwise.threshold_table(frame, correct="correct", score="score", require="error<=0.05")


@pytest.mark.parametrize("answers", [{"correct": SURE >= 0.3}, {"label": TRUTH, "prediction": TRUTH ^ (SURE < 0.3)}])
def test_a_lone_score_that_tells_every_mistake_must_be_named_as_a_confidence(answers):
    named = {role: role for role in answers}
    with pytest.raises(InputError, match="the grader's score"):
        pacwise.threshold_table({"score": SURE, **answers}, **named, require="error<=0.05")
    assert pacwise.threshold_table({"confidence": SURE, **answers}, **named, require="error<=0.05").passed


def test_a_key_of_corrections_is_doubted_wherever_it_first_comes(tmp_path):
    records = rows().to_dicts()
    for record in records[1500::5]:
        record["corrected_label"] = 1 - record["label"]
    for order in (records, records[::-1]):
        (tmp_path / "rows.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in order))
        with pytest.raises(InputError, match="'corrected_label'"):
            certify_table(tmp_path / "rows.jsonl", require="error<=0.05")


def test_a_key_of_folds_is_doubted_however_late_it_comes(tmp_path):
    records = rows().to_dicts()
    lines = (json.dumps(record | ({"fold": row % 5} if row > 1500 else {})) for row, record in enumerate(records))
    (tmp_path / "rows.jsonl").write_text("\n".join(lines))
    with pytest.raises(InputError, match="The key 'fold' may bear on the result"):
        certify_table(tmp_path / "rows.jsonl", require="error<=0.05")


def test_a_gate_asks_whether_the_leading_zeros_of_codes_matter():
    codes = np.random.default_rng(5).integers(1000, 60_000, N)
    frame = {"label": [f"{code:05}" for code in codes], "prediction": codes.astype(str)}
    with pytest.raises(InputError, match="leading zeros matter"):
        certify_table(frame, require="error<=0.05")
    assert [certify_table(frame, match=how, require="error<=0.05").passed for how in ("exact", "loose")] == [
        False,
        True,
    ]


def test_two_pairs_of_true_and_predicted_columns_need_a_choice():
    frame = rows(true_size=TRUTH, pred_size=TRUTH).rename({"label": "true_kind", "prediction": "pred_kind"})
    with pytest.raises(InputError, match="Choose one with --label"):
        certify_table(frame)


@pytest.mark.long
@pytest.mark.parametrize(
    "trace", [{"exception": np.where(FAILED, "out of memory", "")}, {"parse_ok": ~FAILED}, {"timed_out": FAILED}]
)
@pytest.mark.parametrize(("option", "best"), [("loss", 0), ("reward", 1), ("correct", 1)])
def test_failures_that_default_to_the_best_result_raise_a_doubt(trace, option, best):
    results = 1.0 * (guesses(0.2) == TRUTH) if option == "correct" else np.random.default_rng(3).random(N)
    for default, doubts in ((results, []), (1 - best, []), (best, ["true-labels"])):
        found = certify_table({"result": np.where(FAILED, default, results), **trace}, **{option: "result"})
        assert [doubt.assumption for doubt in found.doubts] == doubts


def test_marks_that_contradict_the_predictions_beside_them_stop_a_gate():
    frame = rows(correct=guesses(0.02) == TRUTH)
    assert certify_table(frame, correct="correct", require="error<=0.05").passed
    with pytest.raises(InputError, match="marks are out of date"):
        certify_table(frame.with_columns(prediction=guesses(0.2, seed=5)), correct="correct", require="error<=0.05")


def test_a_class_may_be_called_todo_once_it_is_declared():
    states = np.array(["todo", "done"])
    frame = {"label": states[TRUTH], "prediction": states[guesses(0.02)]}
    assert "--classes" in certify_table(frame).doubts[0].text
    assert not certify_table(frame, classes="todo,done").doubts


def test_flawless_marks_beside_a_graders_refusals_stop_a_gate():
    frame = {"judge_output": np.where(FAILED, "False", "True"), "is_correct": [True] * N}
    with pytest.raises(InputError, match="give --correct judge_output"):
        certify_table(frame, require="error<=0.05")


def test_a_few_mistakes_that_all_had_the_most_tries_show_that_the_others_were_tried_again():
    tries = np.random.default_rng(5).geometric(0.65, 700)
    with pytest.raises(InputError, match="'attempts' is under 5"):
        certify_table({"correct": tries <= 5, "attempts": tries.clip(max=5)}, require="error<=0.05")
    assert not certify_table({"correct": ROW[:700] % 200 > 0, "attempts": tries.clip(max=5)}).doubts


def test_rows_that_timed_out_and_are_all_right_stop_a_gate():
    frame = rows(status=np.where(SURE < 0.1, "timeout", "ok"))
    assert certify_table(frame, require="error<=0.05").passed
    with pytest.raises(InputError, match="'status' tells of a failure"):
        certify_table(frame.with_columns(prediction=np.where(SURE < 0.1, TRUTH, guesses(0.02))), require="error<=0.05")


def test_one_mistake_at_the_last_of_four_tries_is_a_sign():
    tries = np.repeat([1, 2, 3, 4], [414, 130, 42, 14])
    assert "'attempt' is under 4" in certify_table({"correct": ROW[:600] < 599, "attempt": tries}).doubts[0].text


def test_rows_that_a_join_did_not_match_and_that_were_filled_with_zeros_stop_a_gate():
    merge = np.where(FAILED, "both", "left_only")
    with pytest.raises(InputError, match="'_merge' tells of a failure"):
        certify_table(
            rows(label=TRUTH * FAILED, prediction=guesses(0.15) * FAILED, _merge=merge), require="error<=0.05"
        )


@pytest.mark.parametrize(
    ("positive", "third", "is_doubted"),
    [
        ("fraud", "Fraud - late chargeback", True),
        ("fraud", "suspected fraud", True),
        ("fraud", "fraudulent", True),
        ("fraud", "fruad", True),
        ("fraud", "not fraud", False),
        ("fraud", "refund", False),
        ("relevant", "irrelevant", False),
        ("car", "card", False),
        ("class_1", "class_10", False),
    ],
)
def test_a_kind_of_the_positive_class_is_not_counted_as_negative_in_silence(positive, third, is_doubted):
    random = np.random.default_rng(0)
    labels = random.choice([positive, "other", third], 900)
    rows = pl.DataFrame({"label": labels, "score": random.random(900) / 2 + (labels == positive) / 2})
    at_cutoff = certify_table(rows, score="score", cutoff=0.5, positive=positive, metric="recall")
    assert ["reads like" in doubt.text for doubt in at_cutoff.doubts] == [True] * is_doubted
    if is_doubted:
        with pytest.raises(InputError, match="reads like"):
            pacwise.threshold_table(rows, positive=positive, require="recall>=0.9")


@pytest.mark.parametrize(
    ("classes", "other", "error", "is_doubted"),
    [
        (["cat", "dog", "bird"], None, 0.0, True),
        (["0", "1"], None, 0.0, True),
        (["cat", "dog", "bird"], None, 0.03, False),  # a second-best class
        (["0"] * 29 + ["1"], "1", 0.0, False),  # a tick
    ],
)
def test_corrections_under_any_name_count_against_a_flawless_model(classes, other, error, is_doubted):
    random, classes = np.random.default_rng(0), np.array(classes)
    places = random.integers(classes.size, size=600)
    following = classes[(places + 1) % classes.size]
    rows = {
        "label": classes[places],
        "prediction": np.where(random.random(600) < error, following, classes[places]),
        "also": [other or cell if row % 8 == 0 else None for row, cell in enumerate(following.tolist())],
    }
    doubts = certify_table(rows, label="label", prediction="prediction").doubts
    assert ["merge them into the labels" in doubt.text for doubt in doubts] == [True] * is_doubted


@pytest.mark.parametrize("signs", ["✅❌", "✓✗", "👍👎", ["✔\ufe0f", "✖\ufe0f"]])
def test_ticks_and_crosses_are_marks(signs):
    marks = [signs[row % 20 == 0] for row in range(100)]
    assert certify_table({"ok?": marks}, correct="ok?").claims[0].count == 5


@pytest.mark.parametrize(("is_confused", "doubts"), [(True, 0), (False, 1)])
def test_to_do_is_a_class_if_the_model_confuses_it_with_others(is_confused, doubts):
    random, states = np.random.default_rng(0), np.array(["In Progress", "Done", "To Do"])
    places, classes = random.integers(3, size=900), 2 + is_confused
    is_wrong = (random.random(900) < 0.03) & (places < classes)
    rows = {"label": states[places], "prediction": states[np.where(is_wrong, (places + 1) % classes, places)]}
    assert len(certify_table(rows).doubts) == doubts


def test_totals_that_were_never_calculated_are_no_missing_labels(tmp_path):
    rows().write_excel(path := tmp_path / "rows.xlsx", column_totals=True)
    assert certify_table(path, require="error<=5%").claims[0].n == N


@pytest.mark.parametrize(("retried", "doubts"), [(0.14, 1), (0.0, 0)])
def test_questions_that_were_tried_until_all_were_right_are_a_sign(retried, doubts):
    attempts = np.random.default_rng(0).geometric(1 - retried, 500)
    found = certify_table({"attempt": attempts, "correct": [True] * 500}, correct="correct")
    assert ["tried again" in doubt.text for doubt in found.doubts] == [True] * doubts


def test_corrections_count_although_the_labels_differ_from_the_model_now_and_then():
    frame = rows(should_be=[1 - label if row % 8 == 0 else None for row, label in enumerate(TRUTH.tolist())])
    assert "merge them" in certify_table(frame, prediction="prediction").doubts[0].text


@pytest.mark.parametrize(("source", "doubts"), [("C", 1), ("D", 0)])
def test_a_label_that_is_a_formula_for_the_prediction_is_no_label(tmp_path, source, doubts):
    with xlsxwriter.Workbook(path := tmp_path / "rows.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 1, ["label", "prediction", "raw"])
        for row, (label, prediction) in enumerate(rows().head(300).iter_rows(), 1):
            sheet.write_row(row, 1, [label, prediction, label])
            if row > 100:
                sheet.write_formula(row, 1, f"={source}{row + 1}", value=prediction if source == "C" else label)
    found = certify_table(path, label="label", prediction="prediction")
    assert ["only repeat 'prediction'" in doubt.text for doubt in found.doubts] == [True] * doubts


def test_labels_that_are_formulas_are_doubted_in_long_format_too(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "rows.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["label", "prediction", "model", "id"])
        for row in range(1, 401):
            label, model, example = int(TRUTH[(row - 1) // 2]), "ab"[row % 2], (row - 1) // 2
            sheet.write_row(row, 1, [label, model, example])
            sheet.write_formula(row, 0, f"=B{row + 1}", value=label)
    assert any("only repeat" in doubt.text for doubt in certify_table(path, model_column="model").doubts)


def test_a_formula_in_the_last_row_of_data_is_no_total(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "rows.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate([("label", "prediction"), *rows().head(100).iter_rows()]):
            sheet.write_row(row, 0, cells)
        sheet.write_formula(100, 0, "=1-0")
    assert any("never calculated" in doubt.text for doubt in certify_table(path).doubts)


def test_a_total_that_was_never_calculated_is_a_plain_footer(tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "rows.xlsx") as book:
        sheet = book.add_worksheet()
        for row, cells in enumerate(
            [("label", "prediction"), *rows().head(100).iter_rows(), ("Total", "=SUM(B2:B101)")]
        ):
            sheet.write_row(row, 0, cells)
    found = certify_table(path)
    assert not found.doubts
    assert any(note.endswith("on row 102: 'Total, a formula'.") for note in found.notes)


def test_corrections_stop_a_stream_too(monkeypatch):
    pipe(
        monkeypatch,
        rows(corrected_label=[1 - label if row % 8 == 0 else None for row, label in enumerate(TRUTH.tolist())]),
    )
    with pytest.raises(InputError, match="corrections"):
        pacwise.watch("-", label="label", prediction="prediction", require="error<=0.1")


@pytest.mark.parametrize("kind", [pl.Float64, pl.Int64])
@pytest.mark.parametrize("is_rounded", [True, False])
def test_codes_that_a_spreadsheet_rounded_are_known_as_numbers_too(kind, is_rounded):
    codes = pl.Series(4_006_380_000_000 + 10**7 * (np.arange(300) % 50) + (0 if is_rounded else 123)).cast(kind)
    doubts = certify_table({"label": codes, "prediction": codes}).doubts
    assert ["lost their last digits" in doubt.text for doubt in doubts] == [True] * is_rounded


def test_marks_of_right_beside_an_empty_prediction_are_doubted():
    answers = pl.Series(["A", "B"]).gather(TRUTH)
    frame = {"answer": answers, "prediction": answers.set(pl.Series(FAILED), None), "correct": guesses(0.02) == TRUTH}
    (doubt,) = certify_table(frame, correct="correct").doubts
    assert "although 'prediction' is empty" in doubt.text


@pytest.mark.parametrize("only_mistakes", [True, False])
def test_ids_of_retries_that_hold_every_mistake_are_doubted(only_mistakes):
    ids = [f"q{row}-retry" if failed else f"q{row}" for row, failed in enumerate(FAILED)]
    frame = rows(id=ids, prediction=np.where(FAILED | (not only_mistakes), guesses(0.05), TRUTH))
    assert ["no second try" in doubt.text for doubt in certify_table(frame).doubts] == [True] * only_mistakes


@pytest.mark.parametrize(
    ("source", "error", "doubts"),
    [
        ("consensus", 0.003, 0),
        ("consensus", 0, 1),
        ("auto", 0.003, 1),
        ("llm_consensus", 0.003, 1),
        ("agreed_with_model", 0.003, 1),
    ],
)
def test_labels_that_all_agreed_on_may_be_easy(source, error, doubts):
    prediction = np.where(FAILED, guesses(0.2), guesses(error))
    frame = rows(prediction=prediction, label_source=np.where(FAILED, "adjudicated", source))
    assert len(certify_table(frame).doubts) == doubts


@pytest.mark.parametrize(("default", "doubts"), [(999.0, 1), (1.0, 1), (np.nan, 0), (0.0, 0)])
def test_a_top_score_for_a_crash_does_not_count_towards_recall(default, doubts):
    frame = {"label": TRUTH, "score": np.where(ROW % 4, 0.3 * TRUTH + 0.7 * SURE, default)}
    frame["scoring_error"] = np.where(ROW % 4, "", "timeout")
    found = certify_table(frame, score="score", cutoff=0.3, metric="recall")
    assert ["tells of a failure" in doubt.text for doubt in found.doubts] == [True] * doubts


def test_topics_called_training_and_test_results_are_no_splits():
    assert not certify_table(rows(topic=pl.Series(["training", "billing", "test results"]).gather(ROW % 3))).doubts


@pytest.mark.parametrize(("error", "doubts"), [(0.004, 0), (0, 1)])
def test_rows_that_a_confidence_routes_past_people_may_be_easy(error, doubts):
    prediction = np.where(FAILED, guesses(0.2), guesses(error))
    frame = rows(prediction=prediction, confidence=SURE, route=np.where(FAILED, "manual", "auto"))
    assert len(certify_table(frame).doubts) == doubts


@pytest.mark.parametrize(
    ("column", "values"), [("part", ["fold_0", "fold_1", "holdout"]), ("is_train", ["true", "false", "pending"])]
)
def test_another_value_does_not_hide_folds_or_training_rows(column, values):
    (doubt,) = certify_table(rows(**{column: pl.Series(values).gather(ROW % 3)})).doubts
    assert doubt.assumption == "held-out"


def test_folds_in_a_nested_cell_are_refused_when_they_are_named_too():
    with pytest.raises(InputError, match="cross-validated"):
        certify_table(rows(meta=[{"fold": int(row % 5)} for row in ROW]), by="meta.fold", require="error<=0.2")


@pytest.mark.parametrize(("name", "scale"), [("gold_score", float), ("probability", float), ("logprob_gt", np.log)])
def test_the_chance_of_the_true_class_is_no_confidence(name, scale):
    random = np.random.default_rng(0)
    chances = random.dirichlet([0.2] * 4, size=2000)
    label = np.array([random.choice(4, p=row) for row in chances])

    def gate(scores):
        frame = {"label": label, "prediction": chances.argmax(axis=1), name: list(map(scale, scores))}
        return pacwise.threshold_table(frame, prediction="prediction", score=name, require="error<=0.1", seed=0)

    assert gate(chances.max(axis=1)).passed
    with pytest.raises(InputError, match="may be the chance of the true class"):
        gate(chances[np.arange(2000), label])


@pytest.mark.parametrize(
    ("words", "doubts"), [(("ERROR", "INFO"), 1), (("raised ValueError", None), 1), (("heartbeat", "INFO"), 0)]
)
def test_lines_of_a_crash_without_a_label_are_a_sign_in_a_column_of_any_name(words, doubts):
    frame = rows(line=[words[0] if failed else words[1] for failed in FAILED])
    frame = frame.with_columns(pl.when(pl.Series(~FAILED)).then(pl.col(name)) for name in ("label", "prediction"))
    assert len(certify_table(frame).doubts) == doubts


def only_written(classes, *, recall=0.95):
    """Half of the alerts are false, and the label is empty where it should be 'ok'."""
    random = np.random.default_rng(0)
    truth = random.choice([*classes, "ok"], N, p=[*[0.1] * len(classes), 1 - 0.1 * len(classes)])
    is_found = random.random(N) < np.where(truth == "ok", 0.85, recall)
    prediction = np.where(is_found, truth, np.where(truth == "ok", "fraud", "ok"))
    return pl.DataFrame({"label": pl.Series(truth).replace("ok", None), "prediction": prediction})


@pytest.mark.parametrize(
    "frame",
    [
        only_written(["fraud"]),
        only_written(["fraud"], recall=1),
        only_written(["fraud", "spam"]),
        only_written(["fraud"]).filter(prediction="fraud"),
    ],
)
def test_empty_labels_that_stand_for_a_class_prove_no_precision(frame, monkeypatch):
    gate = {"require": "precision>=0.9", "positive": "fraud"}
    pipe(monkeypatch, frame)
    for run, source in ((certify_table, frame), (pacwise.watch, frame), (pacwise.watch, "-")):
        with pytest.raises(InputError, match="If an empty cell stands for a class"):
            run(source, **gate)
    if frame.filter(label="fraud", prediction="ok").is_empty() or frame["label"].n_unique() > 2:
        assert certify_table(frame, unlabelled="", **gate).passed
    else:  # people looked at rows that were not flagged too, so they must have seen negatives
        with pytest.raises(InputError, match="If an empty cell stands for a class, fill that in\\."):
            certify_table(frame, unlabelled="", **gate)
    assert not certify_table(frame.fill_null("ok"), **gate).passed


def test_a_pipe_of_alerts_that_are_partly_labelled_may_begin_with_no_false_one(monkeypatch):
    label = pl.Series(np.where(np.arange(N) % 150 == 148, "ok", "fraud")).set(pl.Series(np.arange(N) % 2 == 1), None)
    lines = pl.DataFrame({"label": label, "prediction": ["fraud"] * N}).write_csv()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Trickle(lines, 20))))
    assert pacwise.watch("-", require="precision>=0.9", positive="fraud").passed


def test_empty_labels_beside_scores_prove_no_precision():
    frame = pl.DataFrame({"label": pl.Series(TRUTH).replace(0, None), "score": SURE})
    for run, more in ((pacwise.threshold_table, {}), (certify_table, {"score": "score", "cutoff": 0.5})):
        with pytest.raises(InputError, match="empty cell stands for a class"):
            run(frame, require="precision>=0.9", positive=1, **more)


GRADED = SURE > 0.004
MISSED = GRADED & (SURE < 0.11)


@pytest.mark.parametrize(
    ("column", "cells", "is_doubted"),
    [
        ("human_override", pl.Series(np.where(MISSED, "incorrect", "")), True),
        ("override", pl.Series(~MISSED).set(pl.Series(~MISSED), None), True),
        ("second_look", pl.Series(np.where(MISSED, "Wrong", np.where(ROW % 9, "", "right"))), True),
        ("expert_verdict", pl.Series(np.where(MISSED | ~GRADED, "fail", "pass")), True),
        ("human_correct", pl.Series(GRADED).set(pl.Series(ROW % 5 > 0), None), False),
        ("human_correct", pl.Series(GRADED & (SURE > 0.7)), True),
        ("human_override", pl.Series(ROW == 7), False),
        ("cached", pl.Series(ROW % 10 == 0).set(pl.Series(ROW % 5 > 0), None), False),
        ("reviewed", pl.Series(ROW % 5 > 0), False),
    ],
)
def test_a_second_verdict_that_overrules_the_results_is_a_sign(column, cells, is_doubted):
    for frame in (pl.DataFrame({"correct": GRADED}), rows(label=TRUTH + 2, prediction=(TRUTH ^ ~GRADED) + 2)):
        doubts = certify_table(frame.with_columns(cells.alias(column))).doubts
        assert any(doubt.assumption == "true-labels" for doubt in doubts) == is_doubted


@pytest.mark.parametrize(("lowest", "marked", "is_doubted"), [(-300, 3, False), (-300, 60, True), (0, 3, True)])
def test_minus_100_may_be_the_answer_to_a_sum(lowest, marked, is_doubted):
    answers = np.where(marked > ROW, -100, np.random.default_rng(0).integers(lowest, 300, N))
    frame = rows(label=answers, prediction=answers + (SURE < 0.02))
    assert ["placeholder" in doubt.text for doubt in certify_table(frame).doubts] == [True] * is_doubted


@pytest.mark.parametrize("twin", ["label_old", "label_right", "ground_truth_a"])
def test_a_join_does_not_drop_the_rows_on_which_one_model_failed(twin):
    has_failed = pl.Series(FAILED)
    frame = pl.DataFrame({twin: TRUTH, "pred_old": guesses(0.08, seed=2)}).with_columns(
        label=pl.Series(TRUTH).set(has_failed, None), pred_new=pl.Series(guesses(0.02)).set(has_failed, None)
    )
    gate = {"models": ["pred_old", "pred_new"], "require": "error_difference>=0"}
    with pytest.raises(InputError, match=f"but {twin!r} has the same labels"):
        pacwise.compare_table(frame, label="label", **gate)
    assert not pacwise.compare_table(frame.with_columns(label=twin), label="label", **gate).passed
    assert pacwise.compare_table(frame.filter(~has_failed), label="label", **gate).passed


@pytest.mark.parametrize("names", [("missed label", "missed prediction"), ("label.1", "prediction.1")])
@pytest.mark.parametrize("options", [{}, {"label": "label", "prediction": "prediction"}])
@pytest.mark.parametrize("renamed", [{}, {"label": "y_true", "prediction": "y_pred"}])
def test_the_mistakes_in_a_table_beside_the_first_are_not_overlooked(names, options, renamed):
    beside = pl.DataFrame({names[0]: TRUTH[-200:], names[1]: 1 - TRUTH[-200:]})
    frame = rows(prediction=TRUTH).with_columns(cells.extend_constant(None, N - 200) for cells in beside)
    with pytest.raises(InputError, match="a second table beside the first"):
        certify_table(
            frame.rename(renamed), require="error<=0.05", **{role: renamed.get(role, role) for role in options}
        )


@pytest.mark.parametrize(
    ("name", "labels", "is_doubted"),
    [
        ("missed {}", TRUTH[::-1], True),
        ("{}.1", TRUTH[::-1], True),
        ("topic_{}", TRUTH[::-1], False),
        ("{}_2", guesses(0.02), False),
    ],
    ids=["mistakes", "pasted beside", "another task", "another annotator"],
)
def test_a_table_beside_the_first_may_be_just_as_long(name, labels, is_doubted):
    frame = rows(prediction=TRUTH, **{name.format("label"): labels, name.format("prediction"): 1 - labels})
    doubts = certify_table(frame, label="label", prediction="prediction").doubts
    assert ["a second table" in doubt.text for doubt in doubts] == [True] * is_doubted


@pytest.mark.parametrize(
    ("is_blank", "ids", "is_doubted"),
    [(FAILED, ROW, True), (ROW > 1500, ROW, False), (~FAILED, ROW, False), (ROW % 4 == 0, ROW // 2, False)],
    ids=["crashed", "not run yet", "a sample was run", "a line before the answer"],
)
def test_scattered_examples_with_neither_label_nor_prediction_may_have_crashed(is_blank, ids, is_doubted):
    frame = rows().with_columns(pl.when(pl.Series(~is_blank)).then(pl.all()).name.keep(), id=ids)
    assert any("'prediction' is empty" in doubt.text for doubt in certify_table(frame).doubts) == is_doubted


@pytest.mark.parametrize(("filler", "is_doubted"), [("[PAD]", False), ("<pad>", False), ("unknown", True)])
def test_padding_may_be_left_out_by_its_label_but_not_the_rows_on_which_a_model_abstains(filler, is_doubted):
    frame = rows().select(pl.when(pl.Series(FAILED)).then(pl.lit(filler)).otherwise(pl.all().cast(str)).name.keep())
    found = certify_table(frame, unlabelled=filler)
    assert (found.claims[0].n, bool(found.doubts)) == ((~FAILED).sum(), is_doubted)


@pytest.mark.parametrize("is_piped", [True, False])
@pytest.mark.parametrize(
    ("status", "error", "is_doubted"),
    [
        ("needs_adjudication", 0.01, True),
        ("needs_review", 0, True),
        ("sent to tier 2", 0, True),
        ("sent to tier 2", 0.02, False),
        ("pending", 0, False),
        ("not sampled", 0, False),
    ],
)
def test_labels_that_were_held_back_for_a_reason_may_be_the_mistakes(monkeypatch, status, error, is_doubted, is_piped):
    frame = rows(prediction=guesses(error), status=np.where(FAILED, status, "done"))
    pipe(monkeypatch, frame := frame.with_columns(label=pl.when(pl.Series(~FAILED)).then("label")))

    def gate():
        return pacwise.watch("-", require="error<=8%") if is_piped else certify_table(frame, require="error<=8%")

    if is_doubted:
        with pytest.raises(InputError, match=f"'status' is '{status}'"):
            gate()
    else:
        assert gate().passed


@pytest.mark.parametrize(("error", "doubts"), [(0, 1), (0.02, 0)])
def test_marks_that_nobody_reviewed_may_be_a_default(error, doubts):
    frame = {"correct": guesses(error) == TRUTH, "reviewed": [False] * N}
    assert ["not been reviewed" in doubt.text for doubt in certify_table(frame).doubts] == [True] * doubts


@pytest.mark.parametrize(
    ("remark", "doubts"),
    [
        *((remark, 1) for remark in ("wrong, should be 2", "Incorrect", "actually a dog", "mislabelled")),
        *((remark, 0) for remark in ("wrong item delivered", "label was wrong, fixed", "blurry", "should be fine")),
    ],
)
def test_remarks_may_overrule_rows_that_count_as_right(remark, doubts):
    frame = rows(notes=[remark if failed else None for failed in FAILED])
    assert ["'notes' says" in doubt.text for doubt in certify_table(frame).doubts] == [True] * doubts


@pytest.mark.parametrize(("score", "is_doubted"), [(999.0, True), (1.0, False)])
def test_a_score_off_the_scale_is_a_default_even_if_only_one_class_has_it(score, is_doubted):
    has_failed = FAILED & (TRUTH == 1)
    frame = {
        "label": TRUTH,
        "score": np.where(has_failed, score, 0.6 * TRUTH + 0.39 * SURE),
        "scoring_failed": has_failed,
    }
    doubts = certify_table(frame, score="score", metric="roc_auc").doubts
    assert any("tells of a failure" in doubt.text for doubt in doubts) == is_doubted


@pytest.mark.parametrize(
    ("name", "values", "doubts"),
    [
        ("churn_imputed", (0, 1), 1),
        ("churn_was_missing", (0, 1), 1),
        ("label_source", ("human", "rule"), 1),
        ("age_imputed", (0, 1), 0),
        ("label_source", ("billing", "survey"), 0),
    ],
)
def test_labels_that_a_rule_made_prove_nothing_of_what_is_learned(name, values, doubts):
    is_made = ROW % 5 > 0
    frame = {"x": SURE, name: np.array(values)[1 * is_made], "churn": np.where(is_made, SURE > 0.5, TRUTH)}
    found = pacwise.learn(frame, label="churn", model="stump", seed=1).certificate.doubts
    assert ["made by a rule" in doubt.text for doubt in found] == [True] * doubts


def test_rows_that_are_sorted_by_their_prediction_end_in_no_filler():
    prediction = np.repeat(["cat", "dog", "fish"], 150)
    label = np.where((ROW[:450] // 100 == 2) & (SURE[:450] < 0.3), np.where(TRUTH[:450], "fish", "cat"), prediction)
    assert not certify_table({"label": label, "prediction": prediction}).doubts


@pytest.mark.parametrize("left", ["[object Object]", "<Label object at 0x7f3a2c>", "{{label}}"])
def test_what_a_program_left_in_place_of_every_value_proves_nothing(left):
    with pytest.raises(InputError, match="looks like a placeholder"):
        certify_table({"label": [left] * 200, "prediction": [left] * 200}, require="error<=5%")


@pytest.mark.parametrize(
    ("name", "action", "labelled"), [("ui", "dismissed", 0), ("user_action", "swiped", 0), ("ui", "swiped", 3)]
)
def test_suggestions_that_users_turned_down_need_labels_too(name, action, labelled):
    has_label = ~FAILED | (np.cumsum(FAILED) <= labelled)
    frame = rows(prediction=TRUTH ^ FAILED, **{name: np.where(FAILED, action, "kept")})
    with pytest.raises(InputError, match=f"'{name}' is '{action}'"):
        certify_table(frame.with_columns(pl.when(pl.Series(has_label)).then("label")), require="error<=5%")


def test_filler_is_seen_after_a_model_that_always_gives_one_answer():
    with pytest.raises(InputError, match="only filler"):
        certify_table({"label": [*TRUTH[:150], *[0] * N], "prediction": [0] * (150 + N)}, require="error<=5%")


@pytest.mark.parametrize(
    ("classes", "is_doubted"),
    [(["fraud", "legit", "open"], True), (["merged", "closed", "open"], False), (["cat", "dog", "bird"], False)],
)
def test_a_third_label_beside_scores_may_wait_for_its_outcome(classes, is_doubted):
    places = np.random.default_rng(0).integers(3, size=600)
    table = pl.DataFrame({"label": np.array(classes)[places], "score": np.linspace(0, 1, 600) + (places == 0)})
    certificate = pacwise.certify_table(table, score="score", positive=classes[0], metric="roc_auc")
    assert any("--unlabelled=open" in doubt.text for doubt in certificate.doubts) == is_doubted
