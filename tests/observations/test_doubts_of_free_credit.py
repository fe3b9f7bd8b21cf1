"""Rows that count as right for nothing, and mistakes that lack a label for a reason that a column shows."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import FAILED, ROW, SURE, TRUTH, N, guesses, pipe, rows

import pacwise
from pacwise import InputError, certify_table

IS_RIGHT = guesses(0.02) == TRUTH
ANSWERS = (ROW * 7919 % 10007).astype(str)


def labelled_unless(is_blank, **more):
    return rows(**more).with_columns(label=pl.when(pl.Series(~is_blank)).then("label"))


@pytest.mark.parametrize("is_piped", [False, True])
@pytest.mark.parametrize(
    ("column", "blank", "filled", "is_doubted"),
    [
        ("thumbs", "down", "up", True),
        ("reaction", "not helpful", "helpful", True),
        ("liked", False, True, True),
        ("stars", 1, 5, True),
        ("emoji", "👎", "👍", True),
        ("status", "unconfirmed", "done", True),
        ("sampled", False, True, False),
        ("audited", 0, 1, False),
        ("stage", "not reviewed yet", "done", False),
        ("reaction", "no feedback", "seen", False),
    ],
)
def test_a_flawless_model_whose_unlabelled_rows_stand_apart(monkeypatch, column, blank, filled, is_doubted, is_piped):
    frame = labelled_unless(FAILED, prediction=TRUTH, **{column: np.where(FAILED, blank, filled)})
    pipe(monkeypatch, frame)

    def gate():
        return pacwise.watch("-", require="error<=8%") if is_piped else certify_table(frame, require="error<=8%")

    if is_doubted:
        with pytest.raises(InputError, match=f"'{column}' is"):
            gate()
    else:
        assert gate().passed


def test_a_rare_value_may_miss_a_small_sample_by_chance():
    frame = labelled_unless(SURE > 0.05, prediction=TRUTH, colour=np.where(SURE > 0.99, "teal", "red"))
    assert not certify_table(frame).doubts


@pytest.mark.parametrize(("down", "up"), [("down", "up"), ("👎", "👍")])
def test_thumbs_that_point_down_tell_of_a_mistake(down, up):
    (doubt,) = certify_table(labelled_unless(FAILED, thumbs=np.where(FAILED, down, up))).doubts
    assert f"'thumbs' is '{down}'" in doubt.text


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


def test_passed_is_the_mark_beside_counts_of_tests_but_not_beside_another_mark():
    frame = {"task_id": ROW, "passed": IS_RIGHT, "tests_passed": np.where(IS_RIGHT, 5, 2)}
    assert certify_table({**frame, "tests_total": [5] * N}).claims[0].estimate == pytest.approx(1 - IS_RIGHT.mean())
    with pytest.raises(InputError, match="Cannot tell"):
        certify_table({**frame, "tests_passed": ~FAILED})


@pytest.mark.parametrize(("name", "doubts"), [("coder70b", 0), ("starcoder2", 0), ("coder2", 1), ("medical_coder", 1)])
def test_a_coder_may_be_a_model_or_a_person(name, doubts):
    frame = {"task_id": ROW, "old_passed": guesses(0.04, seed=2) == TRUTH, f"{name}_passed": IS_RIGHT}
    assert len(certify_table(frame, correct="*_passed").doubts) == doubts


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


@pytest.mark.parametrize(
    ("column", "spelling", "doubts"),
    [
        ("page", "https://shop.example/p/{}", 1),
        ("chunk", "The passage that was found under number {}", 1),
        ("thread", "{}-re-invoice", 1),
        ("page", "{}", 0),
        ("chunk", "chunk_{}", 0),
    ],
)
def test_a_page_or_a_chunk_may_be_the_example_itself(column, spelling, doubts):
    once = rows(**{column: [spelling.format(number) for number in ANSWERS]})[:100]
    frame = pl.concat([once] * 3).sample(fraction=1, shuffle=True, seed=0)
    frame = frame.with_columns(event_id=pl.Series([f"e{row}" for row in range(300)]))
    assert len(certify_table(frame).doubts) == doubts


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


@pytest.mark.parametrize(("marks", "fewest", "doubts"), [("correct", 1, 1), ("correct", 3, 0), ("pass@5", 1, 0)])
def test_one_right_try_among_several_is_not_a_right_answer(marks, fewest, doubts):
    right_tries = np.random.default_rng(0).binomial(5, 0.6, N)
    frame = {"task_id": ROW, "samples_correct": right_tries, marks: right_tries >= fewest}
    assert len(certify_table(frame, correct=marks).doubts) == doubts


@pytest.mark.parametrize(("outcome", "doubts"), [("xfailed", 1), ("oom", 1), ("passed", 0)])
def test_an_outcome_that_tells_of_a_failure_is_no_pass(outcome, doubts):
    frame = {"outcome": np.where(FAILED, outcome, np.where(IS_RIGHT, "passed", "failed")), "passed": IS_RIGHT | FAILED}
    assert len(certify_table(frame, correct="passed").doubts) == doubts


def test_a_third_label_beside_scores_may_be_positive():
    labels = np.where(FAILED & (TRUTH == 1), "missed", TRUTH.astype(str))
    with pytest.raises(InputError, match="if those rows are positive, label them so") as refusal:
        pacwise.threshold_table(
            {"label": labels, "score": 0.3 * TRUTH + 0.7 * SURE}, positive="1", require="recall>=50%"
        )
    assert "--classes" not in str(refusal.value)


def test_a_chance_of_being_kept_is_no_rival_of_the_score():
    frame = {"label": TRUTH, "score": 0.3 * TRUTH + 0.7 * SURE, "keep_prob": np.where(TRUTH, 1, 0.02)}
    with pytest.raises(InputError, match="drawn more often than others"):
        pacwise.threshold_table(frame, require="precision>=50%")


def test_an_agent_may_have_answered_in_a_bots_place():
    frame = rows(prediction=np.where(FAILED, TRUTH, guesses(0.05)), handled_by=np.where(FAILED, "agent", "bot"))
    assert ["a person answered" in doubt.text for doubt in certify_table(frame).doubts] == [True]


@pytest.mark.parametrize("command", ["certify", "threshold", "watch"])
@pytest.mark.parametrize(
    ("column", "kept", "by_score", "is_doubted"),
    [
        ("case_outcome", "closed", True, True),
        ("review_status", "done", True, True),
        ("source", "human", True, True),
        ("review_status", "done", False, False),
        ("country", "fr", True, False),
        ("account_type", "checking", True, False),
        ("verified_purchase", "yes", True, False),
        ("transmission", "manual", True, False),
    ],
)
def test_keeping_the_checked_rows_makes_no_random_sample(monkeypatch, command, column, kept, by_score, is_doubted):
    scores = 0.3 * TRUTH + 0.7 * SURE
    is_kept = (np.random.default_rng(3).random(N) < 0.3) | (by_score & (scores > 0.5))
    dropped = "not investigated" if column == "case_outcome" else "other"
    frame = pl.DataFrame({"label": TRUTH, "score": scores, column: np.where(is_kept, kept, dropped)})
    flagged = frame.with_columns(prediction=1 * (scores > 0.5))
    pipe(monkeypatch, flagged)
    options = {"where": f"{column}={kept}", "require": "recall>=50%"}
    gate = {
        "certify": lambda: certify_table(flagged, **options),
        "threshold": lambda: pacwise.threshold_table(frame, **options),
        "watch": lambda: pacwise.watch("-", **options),
    }[command]
    if is_doubted:
        with pytest.raises(InputError, match=f"--where on '{column}' keeps"):
            gate()
    else:
        assert gate().passed


def test_answers_after_a_quality_check_are_no_models_although_a_pattern_takes_them():
    frame = {"label": TRUTH, "pred_raw": guesses(0.2), "pred_after_qa": guesses(0.01, seed=2)}
    assert ["people had corrected" in doubt.text for doubt in certify_table(frame, prediction="pred_*").doubts] == [
        True
    ]


def test_a_status_that_is_always_ok_is_no_model_that_was_left_out():
    notes = certify_table({"correct": IS_RIGHT, "status": ["ok"] * N}).notes
    assert not any("--candidates" in note for note in notes)


def test_rows_that_await_review_hide_no_gap_among_the_reviewed():
    is_done, is_wrong = np.random.default_rng(3).random(N) < 0.3, guesses(0.1) != TRUTH
    resolution = pl.Series(np.where(is_wrong, "disputed", "agreed")).set(pl.Series(~is_done), None)
    more = {"review_status": np.where(is_done, "done", "pending"), "resolution": resolution}
    frame = labelled_unless(~is_done | (is_wrong & (SURE < 0.75)), prediction=guesses(0.1), **more)
    assert "'resolution' is 'disputed'" in certify_table(frame, where="review_status=done").doubts[0].text


def test_texts_that_are_all_different_give_no_reason_for_a_missing_label():
    frame = labelled_unless(SURE > 0.1, prediction=TRUTH, reasoning=np.char.add("Because of clause ", ANSWERS))
    assert not certify_table(frame).doubts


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


@pytest.mark.parametrize(("third", "passes"), [("coder_34b_compiled", False), ("coder_70b_correct", True)])
def test_another_mark_of_one_model_is_no_rival(third, passes):
    poor = {f"coder_{size}b_correct": guesses(0.25, seed=size) == TRUTH for size in (7, 34)}
    frame = {"task_id": ROW, **poor, third: IS_RIGHT}
    assert certify_table(frame, correct="coder_*", require="error<=5%").passed == passes


@pytest.mark.parametrize(("is_replaced", "doubts"), [(True, 1), (False, 0)])
@pytest.mark.parametrize(
    "beside",
    [
        {"handled_by": np.where(FAILED, "support_agent", "bot")},
        {"lane": np.where(FAILED, "b", "a"), "draft": np.where(FAILED, guesses(0.5, seed=2), guesses(0.004))},
    ],
    ids=["by name", "by values"],
)
def test_people_may_have_answered_where_a_good_model_gave_up(beside, is_replaced, doubts):
    frame = rows(prediction=np.where(FAILED, TRUTH if is_replaced else guesses(0.02), guesses(0.004)), **beside)
    assert ["a person answered" in doubt.text for doubt in certify_table(frame).doubts] == [True] * doubts


@pytest.mark.parametrize(
    ("message", "doubts"),
    [("progress, 0 errors", 0), ("done: errors=0", 0), ("10 errors", 1), ("0 errors, 1 timeout", 1)],
)
def test_a_log_line_that_denies_a_failure_tells_of_none(message, doubts):
    examples = pl.DataFrame({"id": ROW, "msg": ["scored"] * N}).hstack(rows())
    frame = examples.with_columns(pl.when(pl.Series(ROW % 25 > 0)).then(pl.all()))
    assert len(certify_table(frame.with_columns(pl.col("msg").fill_null(message))).doubts) == doubts


def test_a_random_share_of_the_cases_may_have_been_investigated():
    outcomes = np.where(FAILED, np.where(TRUTH, "confirmed", "cleared"), "not investigated")
    assert not certify_table(rows(outcome_code=outcomes), where={"outcome_code": ["confirmed", "cleared"]}).doubts


@pytest.mark.parametrize(("easy", "doubts"), [("invalid", 0), ("fitted", 1)])
def test_valid_beside_invalid_is_no_split(easy, doubts):
    frame = rows(prediction=np.where(FAILED, guesses(0.1), guesses(0.01)), form=np.where(FAILED, "valid", easy))
    assert len(certify_table(frame).doubts) == doubts


@pytest.mark.parametrize("is_sparse", [True, False])
@pytest.mark.parametrize(("column", "doubts"), [("prediction_before_edit", 1), ("prediction_v1", 0)])
def test_a_column_may_keep_the_answers_that_people_edited(column, doubts, is_sparse):
    own, edited = guesses(0.2), guesses(0.02)
    frame = rows(**{column: pl.Series(own).set(pl.Series((own == edited) & is_sparse), None)})
    assert ["a person answered" in doubt.text for doubt in certify_table(frame).doubts] == [True] * doubts


@pytest.mark.parametrize("recordings", [4, 12])
@pytest.mark.parametrize(("spelling", "doubts"), [("{}.wav#t={},4", 1), ("{}.mp4?from={}", 1), ("{}_{}", 0)])
def test_windows_of_a_few_recordings(spelling, doubts, recordings):
    source = np.random.default_rng(0).integers(recordings, size=N)
    uris = [spelling.format(f"kind{own}", row) for row, own in enumerate(source)]
    frame = {"uri": uris, "label": source % 3, "prediction": (source + ~IS_RIGHT) % 3}
    assert len(certify_table(frame).doubts) == doubts


def test_a_flag_of_agreement_is_no_third_model_of_ten_classes():
    digits = np.random.default_rng(0).integers(10, size=N)
    one, other = ((digits + (guesses(0.02, seed=seed) != TRUTH)) % 10 for seed in (1, 2))
    frame = {"y_true": digits, "pred_fp32": one, "pred_int8": other, "match": one == other}
    assert pacwise.compare_table(frame, require="error_difference>=-3%").passed


def test_one_mistake_does_not_excuse_the_tasks_that_had_no_tests():
    is_right = ((guesses(0.08) == TRUTH) | FAILED) & (FAILED.argmax() != ROW)
    frame = {"resolved": is_right, "tests_run": np.where(FAILED, 0, 3 + ROW % 9)}
    assert "'tests_run' is 0" in certify_table(frame, correct="resolved").doubts[0].text


def test_each_missing_label_may_have_a_reason_of_its_own():
    frame = labelled_unless(
        FAILED, prediction=TRUTH, status=np.where(FAILED, np.char.add("moved to ", ANSWERS), "done")
    )
    assert "'status' is 'moved to" in certify_table(frame).doubts[0].text


def test_a_product_named_auto_is_no_unchecked_row():
    frame = rows(product=np.where(SURE < 0.3 + 0.3 * TRUTH, "mortgage", "auto_loan"))
    assert not certify_table(frame, where="product=mortgage").doubts


def test_a_few_rows_that_agents_handled_may_be_flawless_by_chance():
    is_theirs = SURE < 0.04
    frame = rows(prediction=np.where(is_theirs, TRUTH, guesses(0.005)), handled_by=np.where(is_theirs, "agent", "bot"))
    assert not certify_table(frame).doubts


@pytest.mark.parametrize("beside", [{"match": np.where(FAILED, "unmatched", "matched")}, {"iou": SURE * ~FAILED}])
def test_detections_of_nothing_have_no_label(beside):
    doubts = certify_table(labelled_unless(FAILED, **beside), metric="precision").doubts
    assert [doubt.assumption for doubt in doubts] == ["random-sample"]


def test_an_analyst_may_have_scored_what_the_model_missed():
    is_theirs = (TRUTH == 1) & (ROW % 2 == 0)
    scores = np.where(is_theirs, 1, 0.3 * TRUTH + 0.7 * SURE)
    frame = {"label": TRUTH, "score": scores, "scored_by": np.where(is_theirs, "analyst", "model")}
    with pytest.raises(InputError, match="a person answered"):
        pacwise.threshold_table(frame, require="recall>=50%")


def test_a_flag_of_changed_answers_marks_no_training_rows():
    old, new = guesses(0.05), np.where(guesses(0.05) == TRUTH, guesses(0.02, seed=2), TRUTH)
    frame = {"label": TRUTH, "pred_old": old, "pred_new": new, "changed": old != new}
    assert pacwise.compare_table(frame, prediction=["pred_old", "pred_new"], require="error_difference>=0").passed


@pytest.mark.parametrize(("column", "doubts"), [("weight_g", 0), ("animal", 1)])
def test_equal_sizes_may_mean_equal_labels(column, doubts):
    sizes = np.random.default_rng(4).integers(900, size=N) + 1000 * TRUTH
    assert len(certify_table(rows(**{column: sizes})).doubts) == doubts


def test_passed_is_the_mark_in_each_models_file(tmp_path):
    for name, error in (("old", 0.1), ("new", 0.02)):
        tasks = {"task_id": np.char.add("t", ANSWERS), "passed": guesses(error) == TRUTH, "seconds": SURE + error}
        pl.DataFrame(tasks).write_ndjson(tmp_path / f"{name}.jsonl")
    files = [tmp_path / "old.jsonl", tmp_path / "new.jsonl"]
    assert pacwise.compare_table(files, require="error_difference>=5%").passed
