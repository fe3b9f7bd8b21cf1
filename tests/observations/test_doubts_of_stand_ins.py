"""A person's verdict, a code or a part of the rows that stands in for the model's result."""

import json

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from doubt_samples import IS_RIGHT, ROW, SCORED, SURE, TRUTH, N, guesses, rows, said

import pacwise
from pacwise import InputError, certify_table


@pytest.mark.parametrize(("metric", "is_doubted"), [("recall", True), ("f1", True), ("precision", False)])
def test_a_table_in_which_every_row_is_flagged_shows_no_misses(metric, is_doubted):
    flagged = pl.DataFrame({"label": TRUTH, "prediction": guesses(0.2)}).filter(prediction=1)
    assert ("flags every row" in said(certify_table(flagged, metric=metric))) == is_doubted


@pytest.mark.parametrize(("name", "is_doubted"), [("flagged_in_may", True), ("always_yes", False)])
def test_among_mostly_false_alarms_only_the_name_tells_a_queue_from_a_model_that_says_yes(tmp_path, name, is_doubted):
    pl.DataFrame({"label": SURE < 0.2, "prediction": True}).write_csv(path := tmp_path / f"{name}.csv")
    assert ("flags every row" in said(certify_table(path, metric="recall"))) == is_doubted


def test_a_sample_of_positives_may_be_found_without_a_miss():
    assert certify_table(pl.DataFrame({"label": [1] * 300, "prediction": [1] * 300}), require="recall>=98%")


@pytest.mark.parametrize(
    ("score", "beside", "is_doubted"),
    [
        ("analyst_score", "amount", True),
        ("human_score", "xgb", True),
        ("human_score", "amount", False),
        ("final_score", "xgb", False),
    ],
)
def test_a_guessed_score_that_is_named_for_a_person(score, beside, is_doubted):
    frame = SCORED.rename({"score": score}).with_columns(pl.Series(beside, np.roll(SURE, 1)))
    assert ("like a person's" in said(certify_table(frame, metric="roc_auc"))) == is_doubted
    assert not certify_table(frame, score=score).doubts
    if is_doubted:
        with pytest.raises(InputError, match="like a person's"):
            pacwise.threshold_table(frame, require="recall>=50%")


@pytest.mark.parametrize(("error", "is_doubted"), [(0.1, True), (0, False)])
def test_a_second_label_in_other_words(error, is_doubted):
    frame = rows(corrected_label=np.array(["benign", "malignant"])[guesses(error, seed=5)])
    assert ("'corrected_label' could hold them too" in said(certify_table(frame))) == is_doubted


@pytest.mark.parametrize(
    ("name", "is_doubted"), [("prediction_qc", True), ("prediction_fixed", True), ("prediction_v2", False)]
)
def test_a_checked_copy_that_wins_by_far(name, is_doubted):
    frame = pl.DataFrame({"label": TRUTH, "prediction": guesses(0.15, seed=4), name: guesses(0.01)})
    assert ("is far ahead" in said(certify_table(frame))) == is_doubted


@pytest.mark.parametrize("are_all_right", [True, False])
def test_second_tries_that_never_fail(are_all_right):
    is_second = (SURE < 0.15) & (IS_RIGHT | (not are_all_right))
    assert ("a further try" in said(certify_table(rows(attempt=1 + is_second)))) == are_all_right


@pytest.mark.parametrize(
    ("name", "is_doubted"),
    [
        *((name, True) for name in ("rf_resubstitution", "in_sample", "trainpreds", "preds_10x10cv", "rf_5fold")),
        *(
            (name, False)
            for name in ("cv_screening", "5fold_ensemble_test", "opt_in_sample", "retrained_on_new_train_data")
        ),
    ],
)
def test_names_of_files_of_fitted_or_cross_validated_rows(tmp_path, name, is_doubted):
    rows().write_csv(path := tmp_path / f"{name}.csv")
    assert [doubt.assumption for doubt in certify_table(path).doubts] == ["held-out"] * is_doubted


@pytest.mark.parametrize(("column", "is_doubted"), [("outer_loop", True), ("cv_iter", True), ("router", False)])
def test_the_outer_loop_of_a_nested_cross_validation(column, is_doubted):
    assert ("cross-validated" in said(certify_table(rows(**{column: ROW // (N // 5)})))) == is_doubted


@pytest.mark.parametrize(
    ("kind", "values", "ends", "is_doubted"),
    [
        ("loss", np.where(ROW % 5, SURE, -1), (-1, 1), True),
        ("reward", np.where(ROW % 7, 1 + ROW % 5, 9), (1, 9), True),
        ("reward", 1 + ROW % 9, (1, 9), False),
        ("reward", np.where(ROW % 7, 9, 1 + ROW % 3), (1, 9), False),
        ("loss", ROW % 3 - 1, (-1, 1), False),
    ],
)
def test_a_code_for_no_result_at_the_good_end_of_the_range(kind, values, ends, is_doubted):
    frame = pl.DataFrame({"value": np.random.default_rng(0).permutation(values)})
    assert ("there is no result" in said(certify_table(frame, loss_range=ends, **{kind: "value"}))) == is_doubted


@pytest.mark.parametrize("usual", [0, 1])
def test_an_amount_that_is_zero_in_one_class_is_no_health_check(tmp_path, usual):
    truth = (SURE < 0.3).astype(int)
    prediction = np.where((truth == 1) & (ROW % 5 == 0), 0, truth)
    frame = pl.DataFrame({"label": truth, "prediction": prediction, "amount": usual + truth * (1000 * SURE).round(2)})
    frame.write_csv(path := tmp_path / "claims.csv")
    assert ("test message" in said(certify_table(path))) == bool(usual)


@pytest.mark.parametrize(
    ("tester", "is_doubted"), [("MB", False), ("AK", True), ("TODO", True), ("gpt-4o", True), (None, True)]
)
def test_notes_on_every_failure_are_fine_where_each_row_names_its_tester(tester, is_doubted):
    notes = np.where(~IS_RIGHT, "wrong date", np.where(SURE < 0.03, "a bit wordy", ""))
    frame = pl.DataFrame({"correct": IS_RIGHT, "notes": notes}).with_columns(
        tester=pl.Series(["AK", tester] * (N // 2))
    )
    assert ("'notes' is empty" in said(certify_table(frame))) == is_doubted


def test_padding_that_is_called_unlabelled_is_no_gap_in_the_labels():
    tags = np.array(["O", "PER"])
    label, prediction = (np.where(SURE < 0.4, "PAD", tags[each]) for each in (TRUTH, guesses(0.02)))
    assert not certify_table(pl.DataFrame({"label": label, "prediction": prediction}), unlabelled="PAD").doubts


@pytest.mark.parametrize("runs", [10, 40, 230])
def test_the_cure_for_a_chosen_score_pays_for_every_column_like_it(runs):
    random = np.random.default_rng(3)
    scores = {f"score_seed{seed}": 0.3 * TRUTH + 0.5 * SURE + 0.2 * random.random(N) for seed in range(runs)}
    best = scores["score_seed0"] + 0.03 * TRUTH
    frame = pl.DataFrame({"label": TRUTH, **scores, "score": best, "score_seed0": best})
    with pytest.raises(InputError, match=f"--candidates {runs}\\."):
        pacwise.threshold_table(frame, score="score", require="recall>=50%")


def test_the_cure_for_a_chosen_field_pays_for_all_of_them():
    fields = {f"run_{seed}": guesses(0.1 if seed else 0.08, seed=seed) for seed in range(35)}
    frame = pl.DataFrame({"label": TRUTH, "prediction": fields["run_0"], "runs": pl.DataFrame(fields).to_struct()})
    assert "--candidates 35" in said(certify_table(frame))


@pytest.mark.parametrize(
    ("column", "is_doubted"), [("sampled_1_in", True), ("_sample_interval", True), ("sla_hours", False)]
)
def test_weights_that_say_one_row_in_how_many_was_drawn(column, is_doubted):
    frame = rows(prediction=np.where(SURE < 0.2, guesses(0.25), guesses(0.02)), **{column: np.where(SURE < 0.2, 40, 5)})
    assert ("drawn more often" in said(certify_table(frame))) == is_doubted


@pytest.mark.parametrize(("column", "is_doubted"), [("exclude", True), ("foreign", False)])
def test_a_flag_of_exclusion_that_drops_mostly_mistakes(column, is_doubted):
    frame = rows(prediction=np.where(SURE < 0.15, guesses(0.8), guesses(0.02)), **{column: SURE < 0.15})
    assert ("drops the mistakes" in said(certify_table(frame, where=f"{column}=false"))) == is_doubted


def test_a_column_of_where_is_no_model_that_was_left_out():
    assert "Left out" not in " ".join(certify_table(rows(is_holdout=ROW % 2), where="is_holdout=1").notes)


def test_labels_from_a_program_are_doubted_beside_those_of_people_although_they_were_named():
    frame = rows(human_label=guesses(0.2, seed=5)).rename({"label": "pseudo_label"})
    assert "'human_label' could hold them too" in said(certify_table(frame, label="pseudo_label"))


@pytest.mark.parametrize(("beside", "is_doubted"), [("edited_by", True), ("region", False)])
def test_a_prediction_that_differs_from_the_models_output_only_to_be_right(beside, is_doubted):
    output = guesses(0.15)
    is_edited = (output != TRUTH) & (SURE < 0.9)
    frame = rows(
        prediction=np.where(is_edited, TRUTH, output), model_output=output, **{beside: np.where(is_edited, "ak", "")}
    )
    assert ("equals 'model_output' but for" in said(certify_table(frame))) == is_doubted


@pytest.mark.parametrize("are_misses_labelled", [True, False])
def test_empty_labels_cannot_be_called_unseen_where_people_found_only_positives_everywhere(are_misses_labelled):
    prediction = guesses(0.2)
    is_labelled = (TRUTH == 1) & ((prediction == 1) | are_misses_labelled)
    frame = pl.DataFrame({"label": pl.Series(TRUTH).set(pl.Series(~is_labelled), None), "prediction": prediction})
    assert ("Every label" in said(certify_table(frame, metric="precision", unlabelled=""))) == are_misses_labelled


def test_a_kind_of_the_positive_class_is_not_offered_as_unlabelled():
    classes = np.array(["legit", "fraud"])
    labels = np.where((TRUTH == 1) & (SURE < 0.2), "fraud (chargeback)", classes[TRUTH])
    frame = pl.DataFrame({"label": labels, "prediction": classes[guesses(0.02)]})
    text = said(certify_table(frame, metric="recall", positive="fraud"))
    assert "reads like 'fraud'" in text
    assert "--unlabelled" not in text


@pytest.mark.parametrize(
    ("column", "error", "is_doubted"),
    [("chart_review", 0.1, True), ("sme_answer", 0.1, True), ("manual_review", 0.3, False), ("keywords", 0.1, False)],
)
def test_any_column_that_tells_of_people_and_follows_the_label_closely_could_be_the_label(column, error, is_doubted):
    assert ("could hold them too" in said(certify_table(rows(**{column: guesses(error, seed=5)})))) == is_doubted


def test_corrections_of_which_a_few_were_merged_are_still_corrections():
    prediction = guesses(0.15)
    changed_to = pl.Series(TRUTH).set(pl.Series(prediction == TRUTH), None)
    frame = rows(label=np.where(SURE < 0.15, TRUTH, prediction), prediction=prediction, changed_to=changed_to)
    assert "merge them into the labels" in (text := said(certify_table(frame)))
    assert "empty those labels" not in text


@pytest.mark.parametrize(("name", "is_doubted"), [("part-1.feather", True), ("part-0.feather", False)])
def test_a_feather_file_in_a_folder_may_hold_further_rows(tmp_path, name, is_doubted):
    rows().write_csv(tmp_path / "part-0.csv")
    rows().write_ipc(tmp_path / name)
    assert ("may be further rows" in said(certify_table(tmp_path))) == is_doubted


@pytest.mark.parametrize(
    ("title", "own", "is_doubted"), [("run", 5, True), ("v", 2, True), ("v", 5, False), ("week", 2, False)]
)
def test_one_sheet_of_several_runs_pays_for_all(tmp_path, title, own, is_doubted):
    with xlsxwriter.Workbook(path := tmp_path / "runs.xlsx") as book:
        for run in range(6):
            rows(prediction=guesses(0.1, seed=run))[:200].write_excel(book, f"{title}{run}")
    assert ("--candidates 6" in said(certify_table(path, sheet=f"{title}{own}"))) == is_doubted
    assert not certify_table(path, sheet=f"{title}{own}", candidates=6).doubts


@pytest.mark.parametrize("suffix", ["csv", "ndjson", "parquet"])
def test_truth_values_are_losses_of_one_and_zero_in_every_format(tmp_path, suffix):
    frame = pl.DataFrame({"id": ROW, "hallucinated": ~IS_RIGHT})
    getattr(frame, f"write_{suffix}")(path := tmp_path / f"rows.{suffix}")
    certificate = certify_table(path, loss="hallucinated")
    assert certificate.claims[0].estimate == pytest.approx(1 - IS_RIGHT.mean())
    assert pacwise.verify(certificate, data=path)


@pytest.mark.parametrize(("key", "is_doubted"), [("grader_error", True), ("latency_ms", False)])
def test_a_failure_whose_key_comes_too_late_to_be_read(tmp_path, key, is_doubted):
    lines = (json.dumps({"correct": bool(IS_RIGHT[row])} | ({key: 429} if row > 1500 else {})) for row in range(N))
    (path := tmp_path / "graded.jsonl").write_text("\n".join(lines))
    assert ("comes too late" in said(certify_table(path))) == is_doubted


@pytest.mark.parametrize("is_filled", [True, False])
def test_a_baseline_that_was_filled_in_where_a_join_found_no_match(is_filled):
    old = np.where((SURE < 0.3) & is_filled, 0, guesses(0.04, seed=3))
    frame = pl.DataFrame(
        {"label": TRUTH, "old": old, "new": guesses(0.07), "_merge": np.where(SURE < 0.3, "left_only", "both")}
    )
    assert ("'left_only'" in said(pacwise.compare_table(frame, models=["old", "new"]))) == is_filled


@pytest.mark.parametrize(("other", "is_doubted"), [("de-DE", True), ("de_AT", False)])
def test_a_where_that_drops_another_spelling_of_its_value(other, is_doubted):
    frame = rows(locale=np.where(SURE < 0.3, other, "de_DE"))
    assert ("another spelling" in said(certify_table(frame, where="locale=de_DE"))) == is_doubted
    assert not certify_table(frame, where=["locale=de_DE", f"locale={other}"]).doubts


def test_truth_values_are_no_losses_beside_numbers(tmp_path):
    mixed = np.where(ROW < 1500, "False", SURE.round(2).astype(str))
    pl.DataFrame({"loss_a": SURE, "loss_clipped": ROW % 50 == 0, "mixed": mixed}).write_csv(path := tmp_path / "x.csv")
    assert [claim.model for claim in certify_table(path, loss="loss_*").claims] == ["loss_a"]
    with pytest.raises(InputError, match="mixes true and false"):
        certify_table(path, loss="mixed")


def test_a_where_that_drops_true_losses_is_seen(tmp_path):
    pl.DataFrame({"hallucinated": SURE < 0.2, "kept": SURE > 0.19}).write_csv(path := tmp_path / "rows.csv")
    assert "drops the mistakes" in said(certify_table(path, loss="hallucinated", where="kept=true"))


def test_blanks_for_a_class_prove_no_precision_class_by_class():
    classes = [None, "dent", "crack"]
    truth = TRUTH * (1 + ROW % 2)
    prediction = np.where((truth == 0) & (SURE < 0.3), 1 + ROW % 2, truth)
    frame = pl.DataFrame({"label": pl.Series(classes)[truth], "prediction": pl.Series(classes)[prediction]})
    with pytest.raises(InputError, match="have a label"):
        certify_table(frame, per_class=True, require="precision>=85%")


@pytest.mark.parametrize(
    ("column", "factor", "is_doubted"), [("PERWT", 15, True), ("PERWT", 1, False), ("birthwt", 15, False)]
)
def test_survey_weights_that_differ_by_class_change_the_precision(column, factor, is_doubted):
    frame = rows(**{column: (1 + np.roll(SURE, 1)) * np.where(TRUTH, 1, factor)})
    assert ("far larger in one class" in said(certify_table(frame, metric="precision"))) == is_doubted


def test_cases_under_investigation_are_no_negatives_beside_scores():
    labels = np.where((TRUTH == 0) & (SURE < 0.1), "under investigation", np.array(["legit", "fraud"])[TRUTH])
    with pytest.raises(InputError, match="looks like a placeholder"):
        pacwise.threshold_table(SCORED.with_columns(label=labels), positive="fraud", require="recall>=50%")


@pytest.mark.parametrize(("model", "is_doubted"), [("cnn", True), ("baseline", False)])
def test_a_plain_name_that_beats_every_model_by_half(model, is_doubted):
    frame = pl.DataFrame(
        {"label": TRUTH, model: guesses(0.08), "Tom": guesses(0.03, seed=2), "Priya": guesses(0.04, seed=3)}
    )
    assert ("named for a model" in said(certify_table(frame))) == is_doubted


def test_marks_beside_scores_are_no_sign_of_default_labels():
    scores = 1 / (1 + np.exp(-np.random.default_rng(0).normal(5 * TRUTH - 2.5, 1.1)))
    frame = pl.DataFrame({"y_true": TRUTH, "proba_1": scores, "is_correct": (scores > 0.5) == TRUTH})
    assert not pacwise.threshold_table(frame, require="recall>=90%").doubts
