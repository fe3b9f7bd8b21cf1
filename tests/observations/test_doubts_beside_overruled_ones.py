"""Overruling one doubt hides none about another assumption."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import FAILED, ROW, SURE, TRUTH, guesses

import pacwise
from pacwise import InputError, certify_table

COPIED = {"label": TRUTH, "prediction": np.where(FAILED, guesses(0.15), TRUTH)}  # flawless in most rows


def open_doubts(certificate):
    return {doubt.assumption for doubt in certificate.doubts if not doubt.accepted}


def test_a_column_that_was_doubted_for_its_name_is_still_doubted_for_its_results():
    frame = {**COPIED, "model_version": np.where(FAILED, "v1", "v2")}
    assert open_doubts(certify_table(frame)) == {"fixed-models"}
    with pytest.raises(InputError, match="Where 'model_version' is 'v2', there is no mistake"):
        certify_table(frame, assume="fixed-models", require="error<=10%")


def test_overruling_the_name_is_enough_where_the_results_are_even():
    frame = {"label": TRUTH, "prediction": guesses(0.04), "model_version": np.where(FAILED, "v1", "v2")}
    assert certify_table(frame, assume="fixed-models", require="error<=10%")


def test_evidence_that_was_shown_and_overruled_does_not_come_back_under_another_assumption():
    frame = {**COPIED, "label_source": np.where(FAILED, "human", "prefill")}
    assert open_doubts(certify_table(frame)) == {"true-labels"}
    assert certify_table(frame, assume="true-labels", require="error<=10%")


def test_an_overruled_doubt_about_one_column_hides_none_about_the_next():
    frame = {**COPIED, "reviewed_at": pl.Series(np.where(FAILED, "monday", "")).replace("", None)}
    frame["human_override"] = SURE > 0.9
    assert open_doubts(certify_table(frame, assume="true-labels")) == {"fixed-models"}
    assert open_doubts(certify_table(frame, assume="fixed-models")) == {"true-labels"}


def test_a_verdict_is_doubted_beside_an_overruled_split():
    is_wrong = FAILED & (ROW % 10 == 0)
    frame = {"correct": ~is_wrong, "grade": np.where(FAILED, "Grade: bad", "Grade: pass"), "fold": ROW % 5}
    assert open_doubts(certify_table(frame, assume="held-out")) == {"true-labels"}


def test_mined_mistakes_are_doubted_beside_an_overruled_name():
    old = np.where(FAILED, 1 - TRUTH, guesses(0.05, seed=2))
    frame = {"label": TRUTH, "old": old, "new": guesses(0.08), "checkpoint": np.where(FAILED, "a", "b")}
    assert "random-sample" in open_doubts(pacwise.compare_table(frame, models=["old", "new"], assume="fixed-models"))


@pytest.mark.parametrize("assume", [None, "fixed-models"])
def test_the_doubts_that_verify_finds_are_those_under_the_certificates_own_assumptions(assume):
    old = np.where(FAILED, 1 - TRUTH, guesses(0.05, seed=2))
    frame = pl.DataFrame({"label": TRUTH, "old": old, "new": guesses(0.08), "checkpoint": np.where(FAILED, "a", "b")})
    assert pacwise.verify(pacwise.compare_table(frame, models=["old", "new"], assume=assume), data=frame)


def test_verify_finds_a_doubt_that_was_left_out_behind_an_overruled_one():
    frame = pl.DataFrame({**COPIED, "model_version": np.where(FAILED, "v1", "v2")})
    harmless = frame.with_columns(model_version=np.where(ROW % 2, "v1", "v2"))
    certificate = certify_table(harmless, assume="fixed-models", require="error<=10%")
    assert any("a doubt about held-out" in problem for problem in pacwise.verify(certificate, data=frame).problems)
