"""The settings beside two models' rows may show that the runs are not what they are called, or not comparable."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import FAILED, ROW, TRUTH, guesses, said

from pacwise import InputError, certify_table, compare_table, verify

MARKS = {"old": guesses(0.1, seed=2) == TRUTH, "new": guesses(0.05) == TRUTH}


def compared(folder, column, values):
    for (model, marks), value in zip(MARKS.items(), values, strict=True):
        pl.DataFrame({"id": 7 * ROW, "correct": marks, column: value}).write_csv(folder / f"{model}.csv")
    return compare_table([folder / "old.csv", folder / "new.csv"], models=["old", "new"])


@pytest.mark.parametrize(("names", "is_bad"), [(["new", "old"], True), (["old", "new"], False), (["a", "b"], False)])
def test_files_that_name_each_other(tmp_path, names, is_bad):
    assert ("files were swapped" in said(compared(tmp_path, "model", names))) == is_bad


@pytest.mark.parametrize(
    ("column", "values", "is_bad"),
    [
        ("pass_threshold", [4, 3], True),
        ("judge_model", ["large", "small"], True),
        ("pass_threshold", [4, 4], False),
        ("temperature", [0.2, 0.7], False),
    ],
)
def test_models_that_were_graded_differently(tmp_path, column, values, is_bad):
    certificate = compared(tmp_path, column, values)
    assert ("graded with different values" in said(certificate)) == is_bad
    assert certificate.claims[0].estimate == pytest.approx(MARKS["new"].mean() - MARKS["old"].mean())


def test_judges_in_columns_that_are_named_for_the_models():
    frame = pl.DataFrame({**MARKS, "old_judge": "large", "new_judge": "small"})
    assert "graded with different values of 'judge'" in said(compare_table(frame, correct=["old", "new"]))


@pytest.mark.parametrize("is_shared", [False, True])
def test_a_cache_that_holds_the_other_models_answers(is_shared):
    old = guesses(0.05, seed=2)
    frame = {
        "label": TRUTH,
        "old": old,
        "new": np.where(is_shared & ~FAILED, old, guesses(0.1)),
        "new_cache_hit": ~FAILED,
    }
    assert ("'new' always equals 'old'" in said(compare_table(frame, models=["old", "new"]))) == is_shared


def test_marks_beside_labels_are_not_compared_with_them(tmp_path):
    difference = pytest.approx(MARKS["new"].mean() - MARKS["old"].mean())
    assert compared(tmp_path, "label", [TRUTH, TRUTH]).claims[0].estimate == difference
    frame, models = pl.DataFrame(MARKS).select(pl.all().name.suffix("_correct")), ["old_correct", "new_correct"]
    for options in ({}, {"label": "label"}):
        with pytest.raises(InputError, match="give each to --correct if they are marks"):
            compare_table(frame.with_columns(label=TRUTH), models=models, **options)
    assert (
        compare_table(frame.with_columns(label=TRUTH), models=models, correct=models).claims[0].estimate == difference
    )


@pytest.mark.parametrize("is_long", [False, True])
def test_a_models_name_selects_its_predictions_beside_a_label_of_any_name(tmp_path, is_long):
    base = pl.DataFrame({"id": 7 * ROW, "is_fraud": TRUTH})
    frames = {
        model: base.with_columns(prediction=np.where(marks, TRUTH, 1 - TRUTH), correct=1 * marks, model=pl.lit(model))
        for model, marks in MARKS.items()
    }
    for model, frame in frames.items():
        frame.write_csv(tmp_path / f"{model}.csv")
    source = pl.concat(frames.values()) if is_long else [tmp_path / "old.csv", tmp_path / "new.csv"]
    options = {"model_column": "model", "id": "id"} if is_long else {}
    found = compare_table(source, models=["old", "new"], label="is_fraud", **options)
    assert found.doubts == ()
    assert found.claims[0].estimate == pytest.approx(MARKS["new"].mean() - MARKS["old"].mean())


@pytest.mark.parametrize("spelling", ["correct_{}", "{}_passed", "{}_pred_correct"])
def test_marks_under_other_names_are_not_compared_with_labels_either(spelling):
    frame = {spelling.format(model): marks for model, marks in MARKS.items()}
    with pytest.raises(InputError, match="give each to --correct if they are marks"):
        compare_table({**frame, "label": TRUTH}, models=list(frame))


def test_graders_in_long_format_are_compared_with_the_verdicts_of_people():
    frames = (
        pl.DataFrame({"id": ROW, "model": model, "human_correct": TRUTH, "correct": np.where(marks, TRUTH, 1 - TRUTH)})
        for model, marks in MARKS.items()
    )
    found = compare_table(pl.concat(frames), model_column="model", id="id", models=list(MARKS), label="human_correct")
    assert found.claims[0].estimate == pytest.approx(MARKS["new"].mean() - MARKS["old"].mean())


def test_a_models_marks_that_were_given_as_its_predictions(tmp_path):
    compared(tmp_path, "label", [TRUTH, TRUTH])
    found = certify_table([tmp_path / "old.csv", tmp_path / "new.csv"], prediction="new")
    assert "'new/correct' is named like right/wrong marks" in said(found)


def test_marks_that_were_guessed_to_be_predictions():
    frame = {"label": 1 * (ROW % 50 > 0), "model_correct": 1 * MARKS["new"]}
    assert "'model_correct' is named like right/wrong marks" in said(certify_table(frame))
    assert "named like right/wrong marks" not in said(certify_table(frame, prediction="model_correct"))


def test_marks_beside_predictions_in_long_format_are_no_further_models():
    frame = pl.concat(
        pl.DataFrame({"id": ROW, "model": model, "label": TRUTH, "prediction": TRUTH ^ ~marks, "correct": 1 * marks})
        for model, marks in MARKS.items()
    )
    certificate = certify_table(frame, model_column="model", id="id")
    assert {claim.model: claim.count for claim in certificate.claims} == {
        name: (~own).sum() for name, own in MARKS.items()
    }
    assert verify(certificate, data=frame)
    for own in (frame, frame.drop("correct")):
        assert verify(certify_table(own, model_column="model", id="id", prediction="new"), data=own)


def test_marks_that_are_named_for_predictions_need_no_label():
    frame = {f"{model}_pred_correct": marks for model, marks in MARKS.items()}
    found = compare_table(frame, models=list(frame))
    assert found.claims[0].estimate == pytest.approx(MARKS["new"].mean() - MARKS["old"].mean())


def test_a_slash_in_a_name_does_not_make_marks_another_models():
    frame = {"label": TRUTH, "prediction": TRUTH, "eval/correct": ~FAILED}
    assert "'eval/correct' marks" in said(certify_table(frame, label="label", prediction="prediction"))
