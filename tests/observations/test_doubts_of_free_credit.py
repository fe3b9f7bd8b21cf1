"""Rows that count as right although nothing showed them to be."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import ANSWERS, FAILED, IS_RIGHT, ROW, SURE, TRUTH, N, guesses, rows

from pacwise import certify_table


@pytest.mark.parametrize(
    ("reference", "reply", "is_doubted"),
    [
        (ANSWERS, np.where(FAILED, "I don't know", ANSWERS), True),
        (ANSWERS, np.where(FAILED, "Service unavailable", np.char.add("It is ", ANSWERS)), True),
        (np.where(FAILED, "unanswerable", ANSWERS), np.where(FAILED, "I don't know", ANSWERS), False),
        (ANSWERS, np.array(list("ABCD"))[ROW % 4], False),
    ],
    ids=["gives up", "in sentences", "nothing to know", "letters of choices"],
)
def test_one_reply_cannot_meet_many_references(reference, reply, is_doubted):
    frame = {"reference": reference, "response": np.where(IS_RIGHT, reply, "-1"), "is_correct": IS_RIGHT}
    doubts = certify_table(frame, correct="is_correct").doubts
    assert ["whatever 'reference' is" in doubt.text for doubt in doubts] == [True] * is_doubted


@pytest.mark.parametrize(
    ("counts", "seen"),
    [
        ({"tests_run": np.where(FAILED, 0, 3 + ROW % 9)}, "'tests_run' is 0"),
        ({"n_assertions": np.where(FAILED, 0, 2)}, "'n_assertions' is 0"),
        ({"checks": np.where(FAILED, "[]", '["sums"]')}, "'checks' is 0"),
        ({"tests_failed": np.where(FAILED | ~IS_RIGHT, 1, 0)}, "'tests_failed' is over 0"),
        ({"tests_total": [5] * N, "tests_passed": np.where(FAILED | ~IS_RIGHT, 4, 5)}, "is under 'tests_total'"),
        ({"tests_total": [5] * N, "tests_passed": np.where(IS_RIGHT, 5, 0), "tests_failed": 5 * ~IS_RIGHT}, None),
        ({"summary": np.where(FAILED, "no tests ran in 0.01s", "4 passed")}, "'summary' says 'no tests ran'"),
        ({"log": np.where(FAILED, "== 1 failed, 3 passed in 2s ==", "4 passed")}, "1 failed"),
        ({"pytest_exit": np.where(FAILED, 5, 1 * ~IS_RIGHT)}, "'pytest_exit' is over 0"),
        ({"summary": np.where(IS_RIGHT, "10 passed, 1 skipped", "1 failed, 9 passed")}, None),
        ({"topic": np.where(FAILED, "Why does CI say no tests ran?", "Sort a list")}, None),
        ({"tests_total": [5] * N, "tests_passed": IS_RIGHT * (5 - FAILED), "tests_skipped": 1 * FAILED}, None),
        ({"tests_total": [9] * N, "tests_passed": 9 - 8 * FAILED - ~IS_RIGHT, "tests_skipped": 8 * FAILED}, "is under"),
        ({"tool_errors": np.where(FAILED, 0, 2)}, None),
    ],
)
def test_a_task_passes_only_if_its_tests_ran_and_passed(counts, seen):
    doubts = certify_table({"task_id": ROW, "passed": IS_RIGHT, **counts}, correct="passed").doubts
    assert [seen in doubt.text for doubt in doubts] == [True] * bool(seen)


@pytest.mark.parametrize(
    ("agent", "error", "doubts"),
    [("healthcheck/1.0", 0, 1), ("kube-probe/1.29", 0, 1), ("healthcheck/1.0", 0.1, 0), ("curl/8", 0, 0)],
)
def test_rows_from_a_monitor_show_before_any_mistake_does(agent, error, doubts):
    frame = rows(prediction=guesses(error), client=np.where(SURE < 0.9, agent, "Mozilla/5.0"))[:44]
    assert ["test messages" in doubt.text for doubt in certify_table(frame).doubts] == [True] * doubts


def test_a_name_in_every_row_does_not_show_that_the_rows_without_a_comment_were_checked():
    comments = pl.Series(np.where(IS_RIGHT, "ok", "wrong")).set(pl.Series(IS_RIGHT & ~FAILED), None)
    frame = {"Correct": IS_RIGHT, "Comment": comments, "Checked by": np.where(ROW % 2, "JM", "PK")}
    assert "Where 'Comment' is empty" in certify_table(frame).doubts[0].text


@pytest.mark.parametrize(("marks", "fewest", "doubts"), [("correct", 1, 1), ("correct", 3, 0), ("pass@5", 1, 0)])
def test_one_right_try_among_several_is_not_a_right_answer(marks, fewest, doubts):
    right_tries = np.random.default_rng(0).binomial(5, 0.6, N)
    frame = {"task_id": ROW, "samples_correct": right_tries, marks: right_tries >= fewest}
    assert len(certify_table(frame, correct=marks).doubts) == doubts


@pytest.mark.parametrize(("outcome", "doubts"), [("xfailed", 1), ("oom", 1), ("passed", 0)])
def test_an_outcome_that_tells_of_a_failure_is_no_pass(outcome, doubts):
    frame = {"outcome": np.where(FAILED, outcome, np.where(IS_RIGHT, "passed", "failed")), "passed": IS_RIGHT | FAILED}
    assert len(certify_table(frame, correct="passed").doubts) == doubts


@pytest.mark.parametrize(("value", "doubts"), [("no_verdict_default", 1), ("no errors", 0)])
def test_only_a_failure_that_is_denied_is_none(value, doubts):
    frame = {"correct": (guesses(0.07) == TRUTH) | FAILED, "grading": np.where(FAILED, value, "graded")}
    assert len(certify_table(frame).doubts) == doubts


def test_a_note_on_right_and_wrong_rows_alike_is_no_comment_on_the_result():
    notes = pl.Series(["added later"] * N).set(pl.Series(~FAILED), None)
    frame = rows(
        prediction=np.where(FAILED, guesses(0.12), TRUTH), notes=notes, verified_by=np.where(ROW % 2, "JM", "PK")
    )
    assert certify_table(frame).doubts


def test_a_patient_may_have_had_no_tests():
    assert not certify_table({"correct": IS_RIGHT, "num_tests": ROW % 4}).doubts


def test_one_mistake_does_not_excuse_the_tasks_that_had_no_tests():
    is_right = ((guesses(0.08) == TRUTH) | FAILED) & (FAILED.argmax() != ROW)
    frame = {"resolved": is_right, "tests_run": np.where(FAILED, 0, 3 + ROW % 9)}
    assert "'tests_run' is 0" in certify_table(frame, correct="resolved").doubts[0].text


@pytest.mark.parametrize(("column", "doubts"), [("stderr", 0), ("stdout", 1)])
def test_a_run_that_went_well_has_nothing_to_complain_of(column, doubts):
    output = pl.Series(np.where(IS_RIGHT, "deprecated", "AssertionError")).set(pl.Series(IS_RIGHT & ~FAILED), None)
    assert len(certify_table({"task_id": ROW, "passed": IS_RIGHT, column: output}).doubts) == doubts


@pytest.mark.parametrize(("remark", "doubts"), [("known regression, marked as pass", 1), ("passed at once", 0)])
def test_a_failure_that_was_waived_is_no_pass(remark, doubts):
    frame = {"correct": IS_RIGHT | FAILED, "memo": np.where(FAILED, remark, "-")}
    assert ["If the model failed there" in doubt.text for doubt in certify_table(frame).doubts] == [True] * doubts
