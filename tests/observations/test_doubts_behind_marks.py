"""Naming a column of marks or losses hides nothing that the labels and predictions beside it show."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import ANSWERS, FAILED, ROW, SURE, TRUTH, N, guesses, pipe, rows

from pacwise import InputError, certify_table, watch


def marked(frame, kind="correct"):
    is_right = pl.when(pl.col("label").is_not_null()).then(pl.col("label").eq_missing(pl.col("prediction")))
    results = {"correct": is_right, "reward": 1.0 * is_right, "loss": 1.0 - is_right}
    return frame.with_columns(results[kind].alias(kind))


def answers(placeholder, is_lost, error=0.2):
    predictions = np.where(guesses(error) == TRUTH, ANSWERS, np.char.add(ANSWERS, "1"))
    cells = {"Expected": ANSWERS, "Predicted": predictions}
    frame = pl.DataFrame({name: np.where(is_lost, placeholder, own) for name, own in cells.items()})
    return frame.with_columns(Correct=pl.col("Expected") == pl.col("Predicted"))


@pytest.mark.parametrize("placeholder", ["#REF!", "TODO", "ERROR", "N/A"])
@pytest.mark.parametrize("command", ["certify", "unlabelled", "piped"])
def test_a_placeholder_that_meets_itself_is_no_right_answer(monkeypatch, placeholder, command):
    frame, gate = answers(placeholder, SURE < 0.85), {"correct": "Correct", "require": "error<=5%"}
    pipe(monkeypatch, frame)
    with pytest.raises(InputError, match="looks like a placeholder"):
        watch("-", **gate) if command == "piped" else certify_table(
            frame, unlabelled=placeholder if command == "unlabelled" else None, **gate
        )
    cured = frame.with_columns(Correct=pl.when(pl.col("Expected") != placeholder).then("Correct"))
    assert not certify_table(cured, unlabelled="", **gate)


@pytest.mark.parametrize("answer", ["N/A", "unknown", "-100"])
def test_a_question_may_have_an_answer_that_reads_like_a_placeholder(answer):
    assert not certify_table(answers(answer, SURE < 0.03, error=0.02), correct="Correct").doubts


SPOILED = {
    "corrections": ("true-labels", rows(corrected_label=pl.Series(1 - TRUTH).set(pl.Series(SURE > 0.1), None))),
    "a default class": ("true-labels", rows().with_columns(pl.when(pl.Series(SURE < 0.3)).then(pl.all()).otherwise(2))),
    "labels by prediction": (
        "random-sample",
        rows().with_columns(label=pl.when(pl.Series(FAILED) | (pl.col("prediction") == 0)).then("label")),
    ),
    "disputes": (
        "random-sample",
        rows(status=np.where(FAILED, "disputed", "closed")).with_columns(
            label=pl.when(pl.Series(~FAILED)).then("label")
        ),
    ),
    "deliveries": (
        "independent-rows",
        rows(prediction=TRUTH, message=np.char.add("m", ANSWERS))[np.random.default_rng(2).integers(N, size=N)],
    ),
}


@pytest.mark.parametrize("kind", ["correct", "loss", "reward"])
@pytest.mark.parametrize("case", SPOILED)
def test_results_that_restate_the_labels_raise_their_doubts(case, kind):
    assumption, frame = SPOILED[case]
    for certificate in (certify_table(frame), certify_table(marked(frame, kind), unlabelled="", **{kind: kind})):
        assert {doubt.assumption for doubt in certificate.doubts} == {assumption}


@pytest.mark.parametrize("kind", ["correct", "loss"])
@pytest.mark.parametrize(
    "frame",
    [
        rows(),
        rows(prediction=np.where(SURE < 0.2, 0, TRUTH)),
        rows(task=np.where(ROW < N / 2, "sums", "riddles"), idx=ROW % (N // 2)),
    ],
    ids=["plain", "a flawless class", "ids that start over"],
)
def test_labels_clear_marks_as_they_clear_predictions(frame, kind):
    assert not certify_table(marked(frame, kind), **{kind: kind}).doubts


@pytest.mark.parametrize("kind", ["loss", "reward"])
@pytest.mark.parametrize(("share", "doubts"), [(0.6, 1), (0.1, 0)])
def test_a_huge_cluster_may_hide_losses_too(kind, share, doubts):
    losses = np.random.default_rng(5).random(N) * np.where(FAILED, share, 0.1)
    frame = {"user": np.where(FAILED, "anonymous", ANSWERS), kind: losses if kind == "loss" else 1 - losses}
    found = certify_table(frame, cluster="user", **{kind: kind}).doubts
    assert ["counts as one cluster" in doubt.text for doubt in found] == [True] * doubts


@pytest.mark.parametrize("options", [{}, {"correct": "correct"}])
@pytest.mark.parametrize("key", ["What is the answer to question number {}?", "spk{}"])
def test_labels_that_differ_do_not_clear_a_key_whose_mistakes_go_together(options, key):
    keys = [key.format(row // 4) for row in ROW]
    frame = rows(prediction=np.where(SURE[ROW // 4] < 0.04, 1 - TRUTH, TRUTH), question=keys)
    assert "--cluster question" in certify_table(marked(frame), **options).doubts[0].text


def test_to_do_is_a_class_beside_marks_too():
    states = np.array(["To Do", "In Progress", "Done"])
    frame = pl.DataFrame({"label": states[(SURE * 3).astype(int)]})
    frame = frame.with_columns(prediction=np.where(guesses(0.05) == TRUTH, frame["label"], states[ROW % 3]))
    assert not certify_table(marked(frame), correct="correct").doubts


@pytest.mark.parametrize("is_long", [False, True])
def test_marks_hide_no_prediction_that_chose_the_checked_rows(is_long):
    is_checked = (SURE < 0.3) | (guesses(0.02) == 1)
    frame = marked(rows(id=ROW, review_status=np.where(is_checked, "done", "pending")))
    long = pl.concat(frame.with_columns(model=pl.lit(name)) for name in ("rf", "xgb"))
    options = {"correct": "correct", "where": "review_status=done", "model_column": "model" if is_long else None}
    assert "--where on 'review_status' keeps" in certify_table(long if is_long else frame, **options).doubts[0].text


def test_an_audit_that_overturns_marks_is_no_flag_of_checked_rows():
    frame = {"id": ROW, "correct": 1 * (SURE > 0.015), "correct_after_audit": 1 * (SURE > 0.15)}
    (doubt,) = certify_table(frame, correct="correct").doubts
    assert "If it overrules the results" in doubt.text


@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.parametrize(("lane", "doubts"), [("too hard", ["random-sample"]), ("pending", [])])
def test_the_marks_of_joined_models_restate_their_own_outputs(is_nested, lane, doubts):
    def run(name, predictions):
        frame = rows(id=ROW, prediction=predictions, lane=np.where(FAILED, lane, "closed"))
        frame = marked(frame.with_columns(label=pl.when(pl.Series(~FAILED)).then("label"), model=pl.lit(name)))
        frame = frame.select(pl.exclude("lane"), meta=pl.struct("lane")) if is_nested else frame
        return frame.rename({"label": "answer_key", "prediction": "output"})

    long = pl.concat([run("rf", guesses(0.001)), run("xgb", guesses(0.1))])
    found = certify_table(long, model_column="model", correct="correct", unlabelled="").doubts
    assert [doubt.assumption for doubt in found] == doubts
