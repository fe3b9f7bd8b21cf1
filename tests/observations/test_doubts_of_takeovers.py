"""Answers that a person or another model gave in the model's place."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import FAILED, ROW, SURE, TRUTH, guesses, rows

import pacwise
from pacwise import InputError, certify_table


@pytest.mark.parametrize("spelling", ["small_{}", "{}_small"])
@pytest.mark.parametrize(("other", "doubts"), [("human_agent", 1), ("model", 0)])
def test_a_models_name_in_a_column_hides_no_sign(spelling, other, doubts):
    frame = {
        "label": TRUTH,
        "pred_small": np.where(FAILED, TRUTH, guesses(0.01)),
        "pred_large": guesses(0.05, seed=2),
        spelling.format("answered_by"): np.where(FAILED, other, "model"),
    }
    assert ["named for 'small'" in doubt.text for doubt in certify_table(frame).doubts] == [True] * doubts


def test_an_agent_may_have_answered_in_a_bots_place():
    frame = rows(prediction=np.where(FAILED, TRUTH, guesses(0.05)), handled_by=np.where(FAILED, "agent", "bot"))
    assert ["a person answered" in doubt.text for doubt in certify_table(frame).doubts] == [True]


def test_answers_after_a_quality_check_are_no_models_although_a_pattern_takes_them():
    frame = {"label": TRUTH, "pred_raw": guesses(0.2), "pred_after_qa": guesses(0.01, seed=2)}
    assert ["people had corrected" in doubt.text for doubt in certify_table(frame, prediction="pred_*").doubts] == [
        True
    ]


@pytest.mark.parametrize(("column", "failed", "fine"), [("new_http_status", 504, 200), ("new_timed_out", True, False)])
@pytest.mark.parametrize("is_copied", [True, False])
def test_the_old_models_answers_may_fill_in_for_failed_requests(column, failed, fine, is_copied):
    old, new = guesses(0.04), guesses(0.03, seed=2)
    frame = {
        "label": TRUTH,
        "old": old,
        "new": np.where(FAILED & is_copied, old, new),
        column: np.where(FAILED, failed, fine),
    }
    doubts = pacwise.compare_table(frame, prediction=["old", "new"]).doubts
    assert ["'new' always equals 'old'" in doubt.text for doubt in doubts] == [True] * is_copied


@pytest.mark.parametrize(("is_replaced", "doubts"), [(True, 1), (False, 0)])
@pytest.mark.parametrize(
    "beside",
    [
        {"handled_by": np.where(FAILED, "support_agent", "bot")},
        {"last_modified_by": np.where(FAILED, np.char.add("u", (ROW % 40).astype(str)), "classifier")},
        {"handled_by": np.where(FAILED, "j.smith", "bot")},
        {"lane": np.where(FAILED, "b", "a"), "draft": np.where(FAILED, guesses(0.5, seed=2), guesses(0.004))},
    ],
    ids=["by role", "by who modified", "by user name", "by values"],
)
def test_people_may_have_answered_where_a_good_model_gave_up(beside, is_replaced, doubts):
    frame = rows(prediction=np.where(FAILED, TRUTH if is_replaced else guesses(0.02), guesses(0.004)), **beside)
    assert ["a person answered" in doubt.text for doubt in certify_table(frame).doubts] == [True] * doubts


@pytest.mark.parametrize("is_sparse", [True, False])
@pytest.mark.parametrize(("column", "doubts"), [("prediction_before_edit", 1), ("prediction_v1", 0)])
def test_a_column_may_keep_the_answers_that_people_edited(column, doubts, is_sparse):
    own, edited = guesses(0.2), guesses(0.02)
    frame = rows(**{column: pl.Series(own).set(pl.Series((own == edited) & is_sparse), None)})
    assert ["a person answered" in doubt.text for doubt in certify_table(frame).doubts] == [True] * doubts


def test_a_few_rows_that_agents_handled_may_be_flawless_by_chance():
    is_theirs = SURE < 0.04
    frame = rows(prediction=np.where(is_theirs, TRUTH, guesses(0.005)), handled_by=np.where(is_theirs, "agent", "bot"))
    assert not certify_table(frame).doubts


def test_an_analyst_may_have_scored_what_the_model_missed():
    is_theirs = (TRUTH == 1) & (ROW % 2 == 0)
    scores = np.where(is_theirs, 1, 0.3 * TRUTH + 0.7 * SURE)
    frame = {"label": TRUTH, "score": scores, "scored_by": np.where(is_theirs, "analyst", "model")}
    with pytest.raises(InputError, match="a person answered"):
        pacwise.threshold_table(frame, require="recall>=50%")
