"""Signs that hold in an export whose names are abbreviated, or in another language."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import FAILED, IS_RIGHT, ROW, SCORED, SURE, TRUTH, N, guesses, pipe, rows

import pacwise
from pacwise import InputError, certify_table


@pytest.mark.parametrize("splits", [("leerset", "toetsset"), ("entraînement", "test"), ("训练集", "测试集")])
def test_training_rows_are_known_by_their_value_in_other_languages_too(splits):
    frame = rows(deelverz=np.where(ROW < 1600, *splits))
    with pytest.raises(InputError, match=f"marks training rows.*--where deelverz='?{splits[1]}"):
        certify_table(frame, require="error<=0.06")
    assert certify_table(frame, where=f"deelverz={splits[1]}").doubts == ()


@pytest.mark.parametrize("name", ["scores_apprentissage", "Trainingsdaten", "pred_entrenamiento", "训练集"])
def test_a_file_is_named_as_training_data_in_other_languages_too(tmp_path, name):
    rows().write_csv(tmp_path / f"{name}.csv")
    assert [doubt.assumption for doubt in certify_table(tmp_path / f"{name}.csv").doubts] == ["held-out"]
    rows().write_excel(tmp_path / "results.xlsx", worksheet=name.rpartition("_")[2])
    assert [doubt.assumption for doubt in certify_table(tmp_path / "results.xlsx").doubts] == ["held-out"]


@pytest.mark.parametrize("code", [429, 500, 504])
def test_calls_that_failed_by_their_http_code_earn_no_perfect_loss(code):
    frame = pl.DataFrame({"rc": np.where(FAILED, code, 200), "wer": SURE[::-1] / 4})
    assert certify_table(frame, loss="wer").doubts == ()
    frame = frame.with_columns(wer=pl.col("wer") * (pl.col("rc") == 200)).sort("rc")
    with pytest.raises(InputError, match="where 'rc' tells of a failure"):
        certify_table(frame, loss="wer", require="loss<=0.11")


def test_pages_that_were_not_found_may_all_be_classified_rightly():
    frame = rows(prediction=np.where(FAILED, TRUTH, guesses(0.02)), rc=np.where(FAILED, 404, 200))
    assert certify_table(frame).doubts == ()


@pytest.mark.parametrize("factor", [50, 12.5, 0.02])
def test_a_factor_on_the_common_class_is_a_sampling_weight_under_any_name(factor):
    frame = SCORED.with_columns(HR_FAKTOR=np.where(TRUTH, 1, factor))
    with pytest.raises(InputError, match="By 'HR_FAKTOR', it seems that some kinds of row were drawn more often"):
        pacwise.threshold_table(frame, score="score", require="precision>=0.9")


def test_a_code_of_the_class_or_a_cost_is_no_sampling_weight():
    rare = 1 * (SURE < 0.1)
    assert certify_table(rows(KLASSE=TRUTH + 1, cost=np.where(TRUTH, 50, 1)), prediction="prediction").doubts == ()
    frame = {"label": rare, "prediction": guesses(0.02, rare), "KOSTEN": np.where(rare, 50, 1)}
    assert certify_table(frame).doubts == ()


@pytest.mark.parametrize("ending", ["2024", "_images", "set", "-v2", "_data_2"])
def test_a_folder_of_training_rows_may_have_a_longer_name(ending):
    def doubted(first, second):
        paths = [f"s3://crops/{first if row % 3 else second}/{row}.jpg" for row in ROW]
        return [doubt.assumption for doubt in certify_table(rows(uri=paths)).doubts]

    assert doubted(f"test{ending}", f"train{ending}") == ["held-out"]
    assert doubted(f"train{ending}/val{ending}", "trainers") == []


@pytest.mark.parametrize("name", ["OOF_PRED", "pred_oob", "cv_prediction", "y_pred_cv", "cross_val_pred"])
def test_results_that_are_named_as_cross_validated_stop_a_gate(name):
    frame = rows(**{name: guesses(0.02, seed=2)})
    with pytest.raises(InputError, match=f"'{name}' seems to mark cross-validated"):
        certify_table(frame, prediction=name, require="error<=0.05")
    assert certify_table(frame, prediction="prediction", require="error<=0.05").passed


@pytest.mark.parametrize("name", ["KFLD_NO", "CV_FLD", "FLD_NO", "cv", "xval_grp"])
def test_an_abbreviation_of_fold_counts_where_the_values_number_folds(name):
    assert [doubt.assumption for doubt in certify_table(rows(**{name: ROW % 5 + 1})).doubts] == ["held-out"]
    assert certify_table(rows(**{name: ROW % 5 * 7})).doubts == ()


@pytest.mark.parametrize(
    ("name", "doubts"),
    [("refit_train_plus_test", 1), ("train+test", 1), ("trained-on-test", 1), ("train_test_split", 0)],
)
def test_a_file_may_say_that_the_model_saw_the_test_rows(tmp_path, name, doubts):
    rows().write_csv(tmp_path / f"{name}.csv")
    assert [doubt.assumption for doubt in certify_table(tmp_path / f"{name}.csv").doubts] == ["held-out"] * doubts


@pytest.mark.parametrize(
    ("name", "doubts"),
    [("preds_conf_gt_0.8", 1), ("results_high_conf", 1), ("correct_only", 1), ("filtered_by_language", 0)],
)
def test_a_file_may_say_that_its_rows_were_kept_by_their_results(tmp_path, name, doubts):
    rows().write_csv(tmp_path / f"{name}.csv")
    assert [doubt.assumption for doubt in certify_table(tmp_path / f"{name}.csv").doubts] == ["random-sample"] * doubts


def test_a_column_may_say_that_the_models_voted_on_the_labels():
    assert certify_table(rows(label_origin=["majority vote of raters"] * ROW.size)).doubts == ()
    with pytest.raises(InputError, match="most labels come from the models"):
        certify_table(rows(label_origin=["majority vote of models"] * ROW.size), require="error<=0.05")


def test_a_guessed_score_that_the_labels_were_cut_from_is_not_the_models():
    frame = pl.DataFrame({"label": 1 * (SURE > 0.5), "score": SURE, "model_output": SURE[::-1]})
    with pytest.raises(InputError, match="gives every label exactly"):
        pacwise.threshold_table(frame, require="precision>=0.9")
    assert pacwise.threshold_table(frame, score="score", require="precision>=0.9").passed
    assert pacwise.threshold_table(frame.drop("model_output"), require="precision>=0.9").passed


@pytest.mark.parametrize("name", ["count_star()", "count(1)", "f0_", "_col3", "len", "size", "0"])
def test_the_sizes_of_groups_are_a_sign_under_the_name_that_any_tool_gives_them(name):
    random, frame = np.random.default_rng(0), rows(query=[f"phrase {row}" for row in range(N)])
    light = random.integers(1, 8, N)
    heavy = np.where(frame["label"] != frame["prediction"], random.integers(20, 80, N), light)
    assert [doubt.assumption for doubt in certify_table(frame.with_columns(pl.Series(name, heavy))).doubts] == [
        "random-sample"
    ]
    assert not certify_table(frame.with_columns(pl.Series(name, light))).doubts


SEEN = np.random.default_rng(7).random(N) < 0.75
MEMORISED = np.where(SEEN, TRUTH, guesses(0.15))
PARTS = {
    "two words": np.where(SEEN, "ueben", "pruefen"),
    "three codes": np.where(SEEN, "A", np.where(ROW % 2, "B", "C")),
    "one word and gaps": [None if is_seen else "neu" for is_seen in SEEN],
}


@pytest.mark.parametrize("parts", PARTS)
def test_rows_that_were_memorised_are_doubted_under_any_name(parts):
    frame = rows(prediction=MEMORISED, teil=pl.Series(PARTS[parts]))
    for table in (frame, frame.sort("teil")):
        with pytest.raises(InputError, match="Where 'teil' is"):
            certify_table(table, require="error<=0.06")
    assert certify_table(frame.drop("teil"), require="error<=0.06").passed


def test_memorised_rows_are_doubted_beside_marks_and_the_cure_fails_the_gate():
    frame = pl.DataFrame({"correct": MEMORISED == TRUTH, "teil": PARTS["two words"]})
    with pytest.raises(InputError, match="trained on those rows, keep the others with --where teil=pruefen"):
        certify_table(frame, require="error<=0.06")
    assert certify_table(frame, where="teil=pruefen", require="error<=0.06").passed is False


@pytest.mark.parametrize(
    "columns",
    [
        {"light": np.where(SEEN, "day", "night"), "prediction": np.where(SEEN, guesses(0.005), guesses(0.15))},
        {"tier": np.where(SEEN, "easy", "hard")},
        {"difficulty": np.where(SEEN, "L1", "L2")},
        {"lane": np.where(SEEN, "green", "amber"), "confidence": np.where(SEEN, 0.9, 0.5) + ROW / N / 10},
        {"lane": np.where(SEEN, "green", "amber"), "score": np.where(SEEN, 0.9 * TRUTH, 0.45) + ROW / N / 10},
        {"cause": np.where(MEMORISED == TRUTH, "fine", "blur")},
        {"camera": np.where(SEEN & (ROW % 2 == 0), "front", np.where(ROW % 3, "side", "rear"))},
    ],
)
def test_an_easy_kind_of_row_is_not_taken_for_training_rows(columns):
    assert certify_table(rows(**({"prediction": MEMORISED} | columns))).doubts == ()


@pytest.mark.parametrize("tickets", [15, 30])
@pytest.mark.parametrize("own", ["{}", "msg-{}"])
def test_messages_that_were_delivered_again_are_doubted_beside_the_number_of_each_delivery(monkeypatch, own, tickets):
    drawn = np.random.default_rng(0).integers(tickets, size=170)
    frame = pl.DataFrame(
        {
            "offset": [own.format(88100 + row) for row in range(drawn.size)],
            "ticket": [f"T{3703516 + 7919 * number}" for number in drawn],
            "label": drawn % 5,
            "prediction": drawn % 5,
        }
    )
    with pytest.raises(InputError, match="Some values of 'ticket' stand in several rows"):
        certify_table(frame, require="error<=0.05")
    pipe(monkeypatch, frame)
    with pytest.raises(InputError, match="Some values of 'ticket' stand in several rows"):
        pacwise.watch("-", require="error<=0.05")


def test_a_code_that_fixes_the_label_is_cleared_by_scattered_mistakes():
    codes = np.random.default_rng(3).integers(200, size=N)
    frame = {"id": ROW, "icd": [f"J{code}" for code in codes], "label": codes % 2}
    assert certify_table(frame | {"prediction": guesses(0.02, codes % 2)}).doubts == ()


@pytest.mark.parametrize(
    ("name", "beside", "is_doubted"),
    [
        ("weight_kg", "lane", False),
        ("birth_weight", "lane", False),
        ("weight", "lane", True),
        ("final_weight", "bmi", True),
    ],
)
def test_what_a_thing_weighs_is_no_sampling_weight(name, beside, is_doubted):
    weights = np.random.default_rng(4).lognormal(size=N).round(2)
    wrong = np.random.default_rng(5).random(N) < np.where(weights < 1.5, 0.003, 0.15)
    frame = rows(prediction=TRUTH ^ wrong, **{name: weights, beside: (80 * SURE).round(1)})
    assert [doubt.assumption for doubt in certify_table(frame).doubts] == ["random-sample"] * is_doubted


@pytest.mark.parametrize("cutoff", [None, -1, 0, 0.5, 1.5])
@pytest.mark.parametrize(
    ("column", "values"), [("schnellspur", (True, False)), ("review", ("auto", "done")), ("notiz", (None, "ok"))]
)
def test_labels_that_were_copied_from_a_score_are_doubted_at_any_cutoff(column, values, cutoff):
    random, size = np.random.default_rng(6), 10_000
    truth, is_checked = random.random(size) < 0.2, random.random(size) < 0.4
    score = random.normal(3.5 * (truth - 0.5))
    frame = {
        column: pl.Series(values).gather(is_checked.astype(int)),
        "label": truth if cutoff is None else np.where(is_checked, truth, score > cutoff),
        "score": 1 / (1 + np.exp(-score)),
    }
    doubts = certify_table(frame, score="score", metric="roc_auc").doubts
    assert [doubt.assumption for doubt in doubts] == ([] if cutoff is None else ["true-labels"])
    if doubts:
        with pytest.raises(InputError, match=f"'{column}'"):
            pacwise.threshold_table(frame, require="precision>=0.85", seed=0)


def test_copied_labels_are_doubted_where_the_model_only_raises_false_alarms():
    flagged = TRUTH | (SURE < 0.2)
    frame = pl.DataFrame({"schnellspur": SEEN, "label": np.where(SEEN, flagged, TRUTH), "prediction": flagged})
    with pytest.raises(InputError, match="Where 'schnellspur' is 'true'"):
        certify_table(frame, require="error<=0.05")
    always_negative = frame.with_columns(pl.col("label", "prediction") * ~pl.col("schnellspur"))
    assert certify_table(always_negative).doubts == ()


@pytest.mark.parametrize("column", ["raw_output", "response", "antwort"])
def test_gaps_that_were_filled_from_the_label_are_doubted(column):
    answers = pl.Series(guesses(0.01)).set(pl.Series(SURE < 0.14), None)
    filled = rows(prediction=answers.fill_null(pl.Series(TRUTH)), **{column: answers})
    with pytest.raises(InputError, match=f"'prediction' is right in all the .* rows where '{column}' is empty"):
        certify_table(filled, require="error<=0.05")
    for honest in (answers.fill_null(0), pl.Series(guesses(0.01))):
        assert certify_table(filled.with_columns(prediction=honest)).doubts == ()


@pytest.mark.parametrize(("reference", "answer"), [("reference_answer", "extracted_answer"), ("solution", "antwort")])
def test_stale_marks_are_doubted_beside_numbers_that_differ(reference, answer):
    truth = np.random.default_rng(8).integers(5000, size=N)
    frame = pl.DataFrame({reference: truth, answer: truth + (SURE < 0.15), "correct": SURE > 0.015})
    with pytest.raises(InputError, match=f"--label {reference} --prediction {answer}"):
        certify_table(frame, require="error<=0.05")
    assert certify_table(frame.with_columns(correct=SURE >= 0.15)).doubts == ()
    another_models = truth + (SURE[::-1] < 0.15)
    assert certify_table(frame.with_columns(pl.Series(answer, another_models))).doubts == ()
    in_words = frame.with_columns(pl.format("about {}", name).alias(name) for name in (reference, answer))
    assert certify_table(in_words).doubts == ()


def test_the_settings_in_the_folders_of_runs_are_passed_over_unless_they_hold_rows(tmp_path):
    for seed, name in enumerate(("small", "large")):
        (folder := tmp_path / name).mkdir()
        rows(id=ROW, prediction=guesses(0.02, seed=seed + 1)).write_csv(folder / "predictions.csv")
        (folder / "config.json").write_text('{"lr": 3e-05, "epochs": 3}')
    certificate = certify_table(tmp_path, require="error<=0.05")
    assert (certificate.passed, len(certificate.claims)) == (True, 2)
    assert any("config.json" in note for note in certificate.notes)
    rows(id=ROW).write_json(tmp_path / "large" / "config.json")
    with pytest.raises(InputError, match="may be further rows"):
        certify_table(tmp_path, require="error<=0.05")


def test_tickets_that_nobody_has_replied_to_may_all_be_classified_rightly():
    is_open = (SURE < 0.01) & (guesses(0.02) == TRUTH)
    replies = [None if waits else "Thank you, we will look into it" for waits in is_open]
    assert certify_table(rows(reply=replies)).doubts == ()


@pytest.mark.parametrize("beside", ["mistakes", "more results", "two flags", "a second opinion"])
def test_a_shorter_table_beside_the_first_is_doubted_under_any_names(beside):
    own = TRUTH[:100] if beside == "a second opinion" else TRUTH[::-1][:100]
    other = {"mistakes": 1 - own, "two flags": TRUTH[500:600]}.get(beside, guesses(0.1, own))
    frame = rows(
        **{name: pl.Series(cells).extend_constant(None, N - 100) for name, cells in (("soll", own), ("ist", other))}
    )
    doubts = certify_table(frame, prediction="prediction").doubts
    assert any("a second table" in doubt.text for doubt in doubts) == (beside in ("mistakes", "more results"))


@pytest.mark.parametrize(
    ("seen", "unseen", "is_doubted"),
    [
        ("COCO_train2014_{}.jpg", "COCO_val2014_{}.jpg", True),
        ("COCO_train2014_{}.jpg", "COCO_train2014_{}.jpg", True),
        ("data/img_train_{}.jpg", "data/img_test_{}.jpg", True),
        ("freight_train_{}.jpg", "crash_test_{}.jpg", False),
        ("COCO_val2014_{}.jpg", "COCO_test2015_{}.jpg", False),
    ],
)
def test_training_rows_are_known_by_the_middle_of_a_files_name(seen, unseen, is_doubted):
    frame = rows(file=[(seen if SEEN[row] else unseen).format(row) for row in ROW])
    assert [doubt.assumption for doubt in certify_table(frame).doubts] == ["held-out"] * is_doubted


@pytest.mark.parametrize("shown", ["neighbor_id", "nn_distance"])
def test_rows_that_are_their_own_nearest_neighbour_are_training_rows(shown):
    def doubted(is_indexed):
        cells = np.where(is_indexed, ROW, ROW + N) if shown == "neighbor_id" else np.where(is_indexed, 0, SURE + 0.01)
        return [
            doubt.assumption for doubt in certify_table(rows(id=ROW, prediction=MEMORISED, **{shown: cells})).doubts
        ]

    assert (doubted(SEEN), doubted(False)) == (["held-out"], [])


@pytest.mark.parametrize("size", [N, 400_000])
def test_filler_at_the_end_is_doubted_but_sorted_rows_are_not(tmp_path, size):
    def doubted(frame):
        frame.write_csv(path := tmp_path / "rows.csv")
        return [doubt.assumption for doubt in certify_table(path).doubts]

    random = np.random.default_rng(0)
    label = random.integers(10, size=size)
    frame = pl.DataFrame({"y_true": label, "y_pred": (label + (random.random(size) < 0.09)) % 10})
    assert doubted(frame.with_columns(pl.all() * (pl.int_range(size) < 0.7 * size))) == ["true-labels"]
    for order in (["y_true"], ["y_pred"], ["y_true", "y_pred"], [pl.col("y_true") == pl.col("y_pred"), "y_true"]):
        assert doubted(frame.sort(order)) == []


@pytest.mark.parametrize(("error", "shows_the_route"), [(0.01, True), (0.06, False)])
def test_unsure_answers_that_are_all_right_were_mended(error, shows_the_route):
    confidence, is_unsure = 0.5 + SURE / 2, SURE < 0.2
    beside = {"route": np.where(is_unsure, "escalated", "auto")} if shows_the_route else {}
    for unsure, doubted in ((TRUTH, ["fixed-models"]), (guesses(0.4), [])):
        frame = rows(prediction=np.where(is_unsure, unsure, guesses(error)), confidence=confidence, **beside)
        assert [doubt.assumption for doubt in certify_table(frame).doubts] == doubted


@pytest.mark.parametrize("name", ["scored_trainset_2025-03-01", "traindata2", "trainsplit_v1"])
def test_a_training_file_is_known_whatever_follows_in_its_name(tmp_path, name):
    rows().write_csv(tmp_path / f"{name}.csv")
    assert [doubt.assumption for doubt in certify_table(tmp_path / f"{name}.csv").doubts] == ["held-out"]


@pytest.mark.parametrize("spelling", ["p_{}", "P({})"])
def test_the_chance_of_the_positive_class_is_found_under_a_bare_p(spelling):
    chances = {spelling.format("ham"): 1 - SCORED["score"], spelling.format("spam"): SCORED["score"]}
    frame = {"label": np.where(TRUTH, "spam", "ham"), **chances}
    found = pacwise.threshold_table(frame, positive="spam", require="recall>=0.9", seed=0)
    assert (found.passed, found.settings["score"]) == (True, spelling.format("spam"))


@pytest.mark.parametrize(
    ("column", "values"), [("review_status", ("reviewed", "pending")), ("reviewed", (True, False))]
)
@pytest.mark.parametrize("waiting", [0.3, 0.85])
def test_a_default_label_on_rows_that_wait_for_review_is_doubted(monkeypatch, column, values, waiting):
    truth, is_waiting = (SURE[::-1] < 0.12).astype(int), waiting > SURE
    prediction = guesses(0.01, truth * (ROW % 3 == 0))
    frame = pl.DataFrame({"label": truth, "prediction": prediction, column: np.where(is_waiting, *values[::-1])})
    assert certify_table(frame).doubts == ()
    frame = frame.with_columns(label=truth * ~is_waiting)
    pipe(monkeypatch, frame)
    for run, source in ((certify_table, frame), (pacwise.watch, "-")):
        with pytest.raises(InputError, match="all have the label '0'"):
            run(source, require="error<=0.15")


@pytest.mark.parametrize(("times", "doubts"), [(100, 1), (2, 0)])
def test_a_count_of_requests_is_a_weight_among_many_columns_if_the_mistakes_carry_it(times, doubts):
    beside = {
        name: np.random.default_rng(seed).choice(["a", "b"], N)
        for seed, name in enumerate(["app", "plan", "zone", "os"], 5)
    }
    counts = (1 + ROW % 7) * np.where(IS_RIGHT, 1, times)
    assert len(certify_table(rows(n_requests=counts, **beside)).doubts) == doubts
