"""Examples that stand on both sides of a split, and subjects that hide behind texts of their own."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import ROW, SCORED, SURE, TRUTH, N, guesses, rows, said

import pacwise

IS_TEST = ROW >= N // 2
SPLIT = np.where(IS_TEST, "test", "train")
KINDS = {
    "text": lambda numbers: [f"please tell me about order {number} today" for number in numbers],
    "id": lambda numbers: [f"{number * 2654435761 % 2**32:08x}-a" for number in numbers],
    "row_id": lambda numbers: numbers,
}


def split_rows(column, share, *, seen_error):
    """This share of the test rows are copies of training rows."""
    is_copy = IS_TEST & (share > SURE)
    numbers = np.where(is_copy, ROW - N // 2, ROW)
    truth = TRUTH[numbers]
    prediction = np.where(is_copy, guesses(seen_error, truth), guesses(0.15, truth))
    return pl.DataFrame({column: KINDS[column](numbers), "split": SPLIT, "label": truth, "prediction": prediction})


@pytest.mark.parametrize("column", KINDS)
@pytest.mark.parametrize(("share", "is_doubted"), [(0, False), (0.01, False), (0.4, True), (1, True)])
def test_test_rows_that_are_also_training_rows(column, share, is_doubted):
    certificate = pacwise.certify_table(split_rows(column, share, seen_error=0), where="split=test")
    assert (f"'{column}' also stands in a training row" in said(certificate)) == is_doubted
    assert bool(certificate.doubts) == is_doubted


@pytest.mark.parametrize(("column", "is_doubted"), [("text", False), ("id", True)])
def test_some_texts_recur_by_chance_but_ids_do_not(column, is_doubted):
    certificate = pacwise.certify_table(split_rows(column, 0.2, seen_error=0.15), where="split=test")
    assert bool(certificate.doubts) == is_doubted


@pytest.mark.parametrize("ids", [ROW % (N // 2), [f"q_{number % (N // 2)}" for number in ROW]])
def test_ids_may_start_over_in_each_split(ids):
    frame = rows(id=ids, split=SPLIT)
    marks = frame.select("id", "split", correct=pl.col("label") == pl.col("prediction"))
    assert not any(pacwise.certify_table(each, where="split=test").doubts for each in (frame, marks))


@pytest.mark.parametrize("has_texts", [True, False])
def test_only_their_texts_show_that_splits_which_are_numbered_class_by_class_differ(has_texts):
    truth = ROW % (N // 2) // (N // 4)
    frame = pl.DataFrame({"id": ROW % (N // 2), "split": SPLIT, "label": truth, "prediction": guesses(0.1, truth)})
    frame = frame.with_columns(text=pl.Series(KINDS["text"](ROW))) if has_texts else frame
    assert ("training row" in said(pacwise.certify_table(frame, where="split=test"))) != has_texts


def test_the_first_clusters_may_be_tested_again_or_numbered_afresh():
    frame = rows(patient=ROW % 1600 // 8, split=np.where(ROW < 1600, "train", "test"))
    assert "numbered afresh" in said(pacwise.certify_table(frame, where="split=test", cluster="patient"))


def test_a_flag_marks_training_rows_too():
    frame = split_rows("id", 0.4, seen_error=0).drop("split").with_columns(is_train=~IS_TEST)
    assert "training row" in said(pacwise.certify_table(frame, where="is_train=false"))
    other = frame.rename({"is_train": "is_mobile"})
    assert not pacwise.certify_table(other, where="is_mobile=false").doubts


@pytest.mark.parametrize(("patients", "is_doubted"), [(ROW // 4, False), (ROW % 300, True)])
def test_clusters_must_not_span_the_split(patients, is_doubted):
    certificate = pacwise.certify_table(rows(patient=patients, split=SPLIT), where="split=test", cluster="patient")
    assert ("training row" in said(certificate)) == is_doubted


@pytest.mark.parametrize("go_together", [True, False])
def test_translations_of_a_question_show_although_every_text_is_new(go_together):
    question = ROW // 10
    marks = SURE[question if go_together else ROW] < 0.7
    frame = pl.DataFrame({"item": question, "prompt": KINDS["text"](ROW), "correct": marks})
    assert ("'item' stand in several rows" in said(pacwise.certify_table(frame))) == go_together


@pytest.mark.parametrize(
    ("column", "label", "is_doubted"),
    [
        ("expert", "label", True),
        ("appeal_outcome", "label", True),
        ("pathologist", "gold", False),
        ("expert_model", "label", False),
        ("needs_second_review", "label", False),
    ],
)
def test_an_experts_verdict_could_be_the_label(column, label, is_doubted):
    frame = rows(**{column: guesses(0.1, seed=5)}).rename({"label": label})
    assert ("could hold them too" in said(pacwise.certify_table(frame, prediction="prediction"))) == is_doubted
    assert not pacwise.certify_table(frame, label=label, prediction="prediction").doubts


def test_a_verdict_that_follows_the_model_is_no_second_label():
    assert not pacwise.certify_table(rows(final_decision=guesses(0.02)), prediction="prediction").doubts


def test_an_experts_verdict_counts_beside_scores_too():
    frame = SCORED.with_columns(score=0.45 * TRUTH + 0.55 * SURE, expert=guesses(0.2, seed=5))
    with pytest.raises(pacwise.InputError, match="'expert' could hold them too"):
        pacwise.threshold_table(frame, require="precision>=80%")


def test_a_query_engine_shows_the_overlap_too():
    lazy = split_rows("id", 0.4, seen_error=0).lazy()
    assert "training row" in said(pacwise.certify_table(lazy, where="split=test"))


@pytest.mark.parametrize(("cluster", "is_doubted"), [(None, True), ("name", True), ("speaker", False)])
def test_clusters_of_one_row_each_hide_no_repeats(cluster, is_doubted):
    speaker = ROW // 40
    truth = TRUTH[speaker]
    names = [f"s{own:02}_take{row % 40}.wav" for row, own in zip(ROW, speaker, strict=True)]
    frame = pl.DataFrame({"name": names, "label": truth, "prediction": guesses(0.1)[speaker]})
    frame = frame.with_columns(speaker=speaker) if cluster == "speaker" else frame
    assert ("The start of 'name' repeats" in said(pacwise.certify_table(frame, cluster=cluster))) == is_doubted
