"""Rows, labels and answers that were chosen or filled in to a model's advantage."""

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from doubt_samples import FAILED, IS_RIGHT, ROW, SURE, TRUTH, N, guesses, rows, said

import pacwise
from pacwise import certify_table

CLASSES = np.array(["billing", "shipping", "returns", "account"])


@pytest.mark.parametrize("has_copied", [False, True])
def test_one_of_several_people_may_have_accepted_every_prediction(has_copied):
    people = np.where(SURE < 0.6, "wei", np.array(["sam", "jon", "ada", "eva"])[ROW % 4])
    frame = rows(prediction=np.where((SURE < 0.6) & has_copied, TRUTH, guesses(0.09)), assignee=people)
    assert ("labels were copied from it" in said(certify_table(frame))) == has_copied


def test_a_grade_that_is_not_correct_is_not_blamed_on_training():
    grades = np.where(FAILED, np.where(SURE < 0.06, "INCORRECT", "NOT_ATTEMPTED"), "CORRECT")
    frame = pl.DataFrame({"correct": grades != "INCORRECT", "grade": grades})
    assert "although 'grade' is not 'CORRECT'" in said(certify_table(frame, correct="correct"))


@pytest.mark.parametrize("column", ["outcome_observed", "is_matured", "has_label"])
def test_an_outcome_that_is_not_known_yet_is_no_label(column):
    frame = rows(label=TRUTH * FAILED, prediction=guesses(0.02, TRUTH * FAILED), **{column: FAILED})
    assert "all have the label '0'" in said(certify_table(frame))
    assert not certify_table(frame, where=f"{column}=true").doubts


@pytest.mark.parametrize("shape", ["{}.", "'{}'", "**{}**"])
@pytest.mark.parametrize("are_right", [False, True])
def test_punctuation_in_a_baselines_answers_flatters_its_rival(shape, are_right):
    labels = CLASSES[ROW % 4]
    dressed = np.array([shape.format(name) for name in CLASSES])[(ROW + (not are_right)) % 4]
    frame = {"label": labels, "old": np.where(SURE < 0.1, dressed, labels), "new": CLASSES[(ROW + ~IS_RIGHT) % 4]}
    assert ("only in punctuation" in said(pacwise.compare_table(frame, models=["old", "new"]))) == are_right


@pytest.mark.parametrize("picker", ["label", "first", "vote"])
def test_the_label_may_have_picked_among_candidates(picker):
    labels, random = CLASSES[ROW % 4], np.random.default_rng(4)
    tries = CLASSES[(ROW[:, None] + (random.random((N, 3)) < 0.25) * random.integers(1, 4, (N, 3))) % 4]
    picks = {
        "label": np.where((tries == labels[:, None]).any(axis=1), labels, tries[:, 0]),
        "first": tries[:, 0],
        "vote": np.where(tries[:, 1] == tries[:, 2], tries[:, 1], tries[:, 0]),
    }
    frame = {"label": labels, "prediction": picks[picker], "candidates": ["|".join(own) for own in tries]}
    assert ("holds the label" in said(certify_table(frame))) == (picker == "label")


@pytest.mark.parametrize(
    ("remark", "is_a_sign"),
    [
        ("All fraud cases from Q2 plus a 1% random sample of legitimate transactions.", True),
        ("Every positive and 1 in 50 of the rest", True),
        ("Negatives were downsampled to save space.", True),
        ("A 1% random sample of all transactions.", False),
        ("Results for all products and regions (2% random sample)", False),
        ("Every ticket had the same chance, and 1 in 50 was sampled", False),
        ("Natural class balance, not downsampled", False),
        ("All clips were downsampled to 16 kHz.", False),
        ("For training, negatives were downsampled.", False),
        ("All models were scored with 95% confidence.", False),
    ],
)
def test_a_remark_may_say_that_one_class_was_thinned(tmp_path, remark, is_a_sign):
    with xlsxwriter.Workbook(path := tmp_path / "rows.xlsx") as book:
        rows().write_excel(book, "rows")
        book.add_worksheet("README").write_column(0, 0, ["Notes", remark])
    assert ("drawn more often" in said(certify_table(path, sheet="rows"))) == is_a_sign
    assert not certify_table(path, sheet="rows", prevalence=0.01, metric="precision").doubts


@pytest.mark.parametrize("has_gaps", [False, True])
def test_only_the_approved_rows_may_have_been_exported(has_gaps):
    frame = rows(prediction=TRUTH, id=ROW, review_result=["approved"] * N).filter(IS_RIGHT | (not has_gaps))
    assert ("approves of every one" in said(certify_table(frame))) == has_gaps


@pytest.mark.parametrize("size", [6, 40])
def test_the_best_of_a_series_of_columns_must_be_paid_for(size):
    trials = {f"trial_{number}": guesses(0.15, seed=number + 10) for number in range(size)}
    frame = pl.DataFrame({"label": TRUTH, "baseline": guesses(0.15), **trials})
    frame = frame.with_columns(trial_3=guesses(0.12, seed=5))
    assert f"--candidates {size}" in said(certify_table(frame, prediction="trial_3"))
    with pytest.raises(pacwise.InputError, match=f"--candidates {size + 1}"):
        pacwise.compare_table(frame, models=["baseline", "trial_3"], require="error_difference>=0")
    assert not certify_table(frame, prediction="trial_3", candidates=size).doubts
    assert not certify_table(frame, prediction="trial_2").doubts
    last = frame.rename({"trial_3": "trial_99"})
    assert "does best on these rows" in said(certify_table(last, prediction="trial_99"))
    assert not certify_table(last.rename(lambda name: name.replace("trial", "epoch")), prediction="epoch_99").doubts


def test_rows_of_a_retraining_are_training_rows():
    batch = np.where(FAILED, "2024-07", "2024-05 retrain")
    frame = rows(prediction=np.where(FAILED, guesses(0.15), guesses(0.01)), added_in=batch)
    assert [doubt.assumption for doubt in certify_table(frame).doubts] == ["held-out"]


def test_a_models_first_guess_was_not_picked_for_being_the_best():
    ranks = {f"top{rank + 1}": (ROW + rank - ~IS_RIGHT) % 10 for rank in range(5)}
    assert not certify_table({"label": ROW % 10, **ranks}, prediction="top1").doubts


def test_a_tie_for_the_best_of_a_series_was_picked_all_the_same():
    wrong = {f"trial_{number}": (ROW + 200 * number) % N < 250 + 10 * max(number, 1) for number in range(8)}
    frame = {"label": TRUTH, **{name: TRUTH ^ own for name, own in wrong.items()}}
    assert "--candidates 8" in said(certify_table(frame, prediction="trial_1"))
