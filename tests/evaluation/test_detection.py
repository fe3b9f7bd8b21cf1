import numpy as np
import polars as pl
import pytest

from pacwise import InputError, certify_table
from pacwise.observations import read_predictions, row_outcomes

ROWS = 200
RANDOM = np.random.default_rng(0)
TRUTH = np.arange(ROWS) % 2
IDS, SCORES = np.arange(ROWS), RANDOM.random(ROWS)


def model(mistakes):
    return np.where(np.arange(ROWS) < mistakes, 1 - TRUTH, TRUTH)


def words(values):
    return np.array(["cat", "dog"])[values]


def chosen(columns, **options):
    return {claim.model: claim.count for claim in certify_table(columns, **options).claims}


@pytest.mark.parametrize("label", ["label", "y_true", "Target", " ACTUAL ", "obs"])
@pytest.mark.parametrize("prediction", ["prediction", "y_pred", "Pred"])
def test_usual_names_are_found_among_features(label, prediction):
    certificate = certify_table({"age": IDS % 7, label: TRUTH, prediction: model(9)})
    assert certificate.claims[0].count == 9
    assert f"Took {prediction!r} for the predictions." in certificate.notes


def test_columns_in_the_labels_values_are_models_beside_ids_scores_and_text():
    text = [f"review number {i}" for i in IDS]
    assert chosen({"n": IDS, "p": SCORES, "t": text, "label": TRUTH, "a": model(9), "b": model(4)}) == {"a": 9, "b": 4}


def test_a_group_column_is_no_obstacle_when_the_classes_are_words():
    assert chosen({"site": IDS % 3, "label": words(TRUTH), "a": words(model(9)), "b": words(model(4))}) == {
        "a": 9,
        "b": 4,
    }


def test_a_sorted_file_is_read_as_a_shuffled_one():
    truth = np.repeat(np.arange(3), 1500)
    assert chosen({"label": truth, "a": np.roll(truth, 10), "b": np.roll(truth, -20)}) == {"a": 30, "b": 60}


@pytest.mark.parametrize(
    "features",
    [
        {"age": IDS % 50 + 20, "smoker": model(30)},
        {"height": 150 + 40 * SCORES, "smoker": model(30)},
        {name: RANDOM.integers(2, size=ROWS) for name in ("fever", "cough", "rash")},
        {"x1": model(20), "x2": model(40)},
        {"colour": words(IDS % 2)},
    ],
)
def test_features_are_not_taken_for_predictions(features):
    with pytest.raises(InputError, match=r"Its columns are .*--prediction"):
        certify_table({**features, "label": TRUTH})


def test_a_model_with_many_stray_answers_is_not_left_out_in_silence():
    strays = np.where(IDS < 150, "unsure", words(TRUTH))
    with pytest.raises(InputError, match="--prediction"):
        certify_table({"label": words(TRUTH), "a": words(model(9)), "b": strays})


def test_without_a_label_the_message_offers_right_or_wrong_columns():
    table = {"instance_id": IDS, "a": IDS >= 9, "b": (IDS >= 4).astype(int), "cost": SCORES}
    with pytest.raises(InputError, match=r"--correct '\*'"):
        certify_table(table)
    assert chosen(table, correct="*") == {"a": 9, "b": 4}
    assert chosen({"id": IDS, "is_correct": IDS >= 9}) == {"is_correct": 9}


def test_two_possible_labels_are_an_error():
    with pytest.raises(InputError, match="Choose one with --label"):
        certify_table({"label": TRUTH, "target": TRUTH, "prediction": TRUTH})


def test_one_column_of_many_warns_of_the_choice_until_it_is_paid_for():
    table = {"label": TRUTH, "a": model(9), "b": model(4), "c": model(5)}
    assert "--candidates 3" in certify_table(table, prediction="b").notes[-1]
    assert "--candidates" not in " ".join(certify_table(table, prediction="b", candidates=3).notes)
    with pytest.raises(InputError, match="no column 'z'"):
        certify_table(table, prediction="z")


@pytest.mark.parametrize("name", ["fold", "Resample", "cv_fold", "Fold ID"])
def test_cross_validated_predictions_are_refused(name):
    with pytest.raises(InputError, match=r"cross-validated.*hold-out"):
        certify_table({"label": TRUTH, "pred": model(3), name: IDS % 5})
    assert chosen({"label": TRUTH, "pred": model(3), name: ["test"] * ROWS}) == {"pred": 3}


def test_repeated_ids_are_pointed_out_and_repeated_rows_are_kept():
    table = {"patient_id": IDS // 2, "label": TRUTH, "pred": model(3)}
    assert "--cluster patient_id" in certify_table(table).notes[-1]
    assert certify_table(table).claims[0].n == ROWS
    for quiet in (certify_table(table, cluster="patient_id"), certify_table({**table, "patient_id": IDS})):
        assert "--cluster" not in " ".join(quiet.notes)


def test_repeats_are_found_among_more_ids_than_are_kept():
    ids = np.arange(700_000)
    for column, repeated in ((ids, False), (ids % 699_000, True)):
        notes = certify_table({"id": column, "correct": ids > 9}).notes
        assert any("--cluster" in note for note in notes) == repeated


def test_training_rows_among_test_rows_are_refused():
    with pytest.raises(InputError, match="training rows"):
        certify_table({"split": ["train", "test"] * 100, "label": TRUTH, "pred": TRUTH})
    assert "training rows" in certify_table({"split": ["train"] * ROWS, "label": TRUTH, "pred": TRUTH}).notes[-1]


@pytest.mark.parametrize("name", ["model", "epoch", "seed"])
def test_stacked_runs_are_pointed_out(name):
    assert "pooled" in certify_table({name: IDS % 2, "label": TRUTH, "pred": TRUTH}).notes[-1]


@pytest.mark.parametrize("models", [["prediction"], ["rf", "svm"]])
@pytest.mark.parametrize(
    "other", ["original_label", "annotator_2", "label_name", "y", "class", "model_version", "correct"]
)
def test_second_labels_and_metadata_are_never_the_best_model(models, other):
    table = {"label": TRUTH, **dict.fromkeys(models, model(30)), other: TRUTH, "model_name": ["v1"] * ROWS}
    assert chosen(table) == dict.fromkeys(models, 30)


def test_a_usual_name_is_joined_only_by_models_that_hold_the_labels_values():
    table = {"truth": TRUTH, ".pred_class": model(9), ".pred_1": SCORES, "pred_b": model(4), "sex": model(50)}
    assert chosen(table) == {".pred_class": 9, "pred_b": 4}


def test_a_flawless_column_with_no_telling_name_is_questioned():
    assert "copy of the label" in certify_table({"label": TRUTH, "rf": model(9), "z": TRUTH}).notes[-1]


@pytest.mark.parametrize("table", [{"correct": TRUTH, "predicted": model(9)}, {"hours": IDS % 9, "passed": TRUTH}])
def test_labels_are_not_taken_for_marks(table):
    with pytest.raises(InputError, match="--label"):
        certify_table(table)


def test_columns_of_odd_types_matter_only_when_used():
    odd = {"took": pl.Series(IDS).cast(pl.Duration("ms")), "image": [b"x"] * ROWS, "tags": [[1]] * ROWS}
    frame = pl.DataFrame({"label": TRUTH, "pred": model(9), "ok": IDS >= 4, **odd})
    assert (chosen(frame), chosen(frame, correct=np.array(["*"]))["ok"]) == ({"pred": 9}, 4)
    for name in odd:
        with pytest.raises(InputError, match=name):
            certify_table(frame, prediction=name)


@pytest.mark.parametrize(
    ("table", "options", "expected"),
    [
        ({"label": ["1", "0", None, "1"], "pred": [1.0, 1.0, 1.0, None]}, {}, [0, 1, 1]),
        ({"a": ["yes", "0", None]}, {"correct": "a"}, [0, 1, 1]),
        ({"a": [1.0, 4.0, None]}, {"loss": "a", "loss_range": (0, 4)}, [0.25, 1, 1]),
        ({"a": [1, 0, 0], "c": [1, 1, 2]}, {"correct": "a", "cluster": "c"}, [0.5, 1]),
    ],
)
def test_losses_row_by_row_follow_the_same_rules_as_the_counts(table, options, expected):
    found = read_predictions(pl.DataFrame(table), **options)
    batches = [np.repeat(rows.losses[:, 0], rows.counts) for rows in row_outcomes(found, found.models)]
    assert sorted(np.concatenate(batches)) == expected


def test_a_column_of_a_few_of_many_classes_is_set_aside_and_keeps_its_share():
    label = np.arange(6000) % 1000
    frame = {"label": label, "pred_a": label, "pred_b": label + (label % 9 == 0), "width": 224 + 288 * (label % 2)}
    claims = certify_table(frame).claims
    assert [claim.model for claim in claims] == ["pred_a", "pred_b"]
    assert claims[0].upper == certify_table(frame, prediction="pred_*", candidates=3).claims[0].upper


def test_passed_holds_the_marks_if_nothing_else_could():
    frame = pl.DataFrame({"task_id": range(200), "temperature": 0.2, "passed": np.arange(200) % 10 > 0})
    long = pl.concat(frame.with_columns(model=pl.lit(name)) for name in "ab")
    assert certify_table(frame).claims[0].count == certify_table(long, model_column="model").claims[0].count == 20
    for other in ("hidden_tests_passed", "resolved", "prediction"):
        with pytest.raises(InputError, match="Cannot tell"):
            certify_table(frame.with_columns(pl.lit(False).alias(other)))


def test_a_label_is_found_by_its_pair_also_when_that_is_named():
    table = {"true_mode": TRUTH, "predicted_mode": model(9), "previous_mode": model(50)}
    assert chosen(table, prediction="predicted_mode") == {"predicted_mode": 9}


def test_well_known_models_are_found_beside_a_flag_which_keeps_its_share():
    rest = {"label": TRUTH, "is_weekend": (IDS % 7 > 4).astype(int), "amount": IDS % 13 * 5}
    models = {"xgboost": model(4), "logreg": model(9)}
    found, named = certify_table(rest | models), certify_table(rest | models, prediction=list(models))
    assert {claim.model: claim.count for claim in found.claims} == {"xgboost": 4, "logreg": 9}
    assert found.claims[0].upper > named.claims[0].upper
    for features in ({"forest": model(4)}, models | {"smoke": model(2)}):
        with pytest.raises(InputError, match="which columns hold predictions"):
            certify_table(rest | features)


@pytest.mark.parametrize(("options", "has_cure"), [({}, True), ({"unlabelled": "skipped"}, False)])
def test_the_note_on_missing_marks_names_a_cure_unless_it_was_taken(options, has_cure):
    marks = {"a": [None if has_cure else "skipped"] + ["1"] * 50, "b": ["1"] * 51}
    (note,) = (note for note in certify_table(marks, correct="*", **options).notes if "missing mark" in note)
    assert ("--unlabelled ''" in note) == has_cure
