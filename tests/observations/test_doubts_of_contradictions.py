"""Other columns that contradict the labels, the marks or the predictions."""

import json

import numpy as np
import polars as pl
import pytest
from doubt_samples import ANSWERS, FAILED, IS_RIGHT, ROW, SCORED, SURE, TRUTH, N, guesses, rows, said

import pacwise
from pacwise import certify_table

FEW = SURE < 0.08
BOTH_WAYS = pytest.mark.parametrize("is_bad", [False, True])


def about_scores(frame):
    options = {"require": "precision>=30%", "assume": ["true-labels", "fixed-models"]}  # or a doubt would be an error
    return said(pacwise.threshold_table(frame, label="label", score="score", **options))


@BOTH_WAYS
def test_an_empty_answer_under_any_name_is_not_right(is_bad):
    extracted = pl.Series(np.where(IS_RIGHT, ANSWERS, "0.5")).scatter(np.flatnonzero(FEW), None)
    frame = {"correct": np.where(FEW, is_bad, IS_RIGHT), "total_expected": ANSWERS, "total_extracted": extracted}
    assert ("although 'total_extracted' is empty" in said(certify_table(frame))) == is_bad


@BOTH_WAYS
@pytest.mark.parametrize("ending", ["Verdict: {}", "**Grade:** {}.", "So the answer is {}", "<verdict>{}</verdict>"])
def test_a_judges_text_that_ends_in_incorrect_is_no_pass(is_bad, ending):
    texts = [
        f"It gives {answer}. {ending.format('IN' * bad + 'CORRECT')}"
        for answer, bad in zip(ANSWERS, FEW.tolist(), strict=True)
    ]
    frame = {"correct": IS_RIGHT & (is_bad | ~FEW), "explanation": np.where(IS_RIGHT, texts, "No answer.")}
    assert ("although 'explanation' says" in said(certify_table(frame))) == is_bad


def test_a_model_that_is_a_judge_may_rightly_say_incorrect():
    texts = [f"It gives {answer}. Verdict: {'IN' * bad}CORRECT" for answer, bad in zip(ANSWERS, TRUTH, strict=True)]
    assert not said(certify_table({"correct": IS_RIGHT, "explanation": texts}))


@BOTH_WAYS
def test_a_score_under_the_pass_mark_is_no_pass(is_bad):
    frame = {"correct": (0.02 if is_bad else 0.1) <= SURE, "judge_score": 10 * SURE, "pass_threshold": np.ones(N)}
    assert ("'judge_score' is under 'pass_threshold'" in said(certify_table(frame, correct="correct"))) == is_bad


def test_a_threshold_that_the_marks_do_not_follow_is_no_pass_mark():
    assert not said(
        certify_table({"correct": IS_RIGHT, "score": SURE, "threshold": np.full(N, 0.3)}, correct="correct")
    )


@BOTH_WAYS
def test_a_label_that_all_the_annotators_outvote(is_bad):
    votes = {f"annotator_{seed}": guesses(0.1, np.where(FEW & is_bad, 1 - TRUTH, TRUTH), seed) for seed in (2, 3, 4)}
    frame = rows(**votes).with_columns(prediction=np.where(FEW, TRUTH, guesses(0.02)))
    assert ("agree on another class" in said(certify_table(frame, label="label", prediction="prediction"))) == is_bad


def test_two_annotators_may_slip_alike():
    votes = {f"annotator_{seed}": guesses(0.2, seed=seed) for seed in (2, 3)}
    assert not said(certify_table(rows(**votes), label="label", prediction="prediction"))


@BOTH_WAYS
def test_a_false_alarm_is_not_positive(is_bad):
    is_false_alarm = (ROW % 7 == 0) & (is_bad | (TRUTH == 0))
    frame = SCORED.with_columns(disposition=np.where(is_false_alarm, "False Positive", "closed"))
    assert ("false alarms, yet 'label' is positive" in about_scores(frame)) == is_bad


@BOTH_WAYS
@pytest.mark.parametrize("spell", [list, json.dumps, lambda own: [{"label": name, "p": 0.4} for name in own]])
def test_a_prediction_that_leaves_its_ranking_only_to_be_right(is_bad, spell):
    classes, first = np.array(["cat", "dog"]), guesses(0.1, seed=2)
    answers = np.where(ROW % 3 > 0, TRUTH, first) if is_bad else np.where(FEW, guesses(0.3), first)
    frame = {"label": classes[TRUTH], "prediction": classes[answers]}
    frame = pl.DataFrame({**frame, "top_k": [spell(classes[[own, 1 - own]].tolist()) for own in first]})
    assert ("is not the first class in 'top_k'" in said(certify_table(frame))) == is_bad


@pytest.mark.parametrize(
    ("is_late", "is_bad"), [(FAILED & (TRUTH == 1), True), (ROW % 4 == 0, False), (ROW >= 0, False)]
)
def test_scores_that_came_after_the_label_in_one_class(is_late, is_bad):
    start = np.datetime64("2025-03-01T00:00:00") + 977 * ROW
    times = {"scored_at": start + np.where(is_late, 900_000, 0), "labelled_at": start + 400_000}
    frame = SCORED.with_columns(**{name: own.astype(str) for name, own in times.items()})
    assert ("'scored_at' is later than 'labelled_at'" in about_scores(frame)) == is_bad


@BOTH_WAYS
@pytest.mark.parametrize("beside", [pl.Series(ANSWERS).scatter(np.flatnonzero(SURE < 0.5), None), SURE >= 0.5])
def test_labels_that_stop_dead_where_nobody_opened_a_case(is_bad, beside):
    chance = np.where(is_bad & (SURE < 0.5), 0, SURE)
    frame = {"label": 1 * (np.random.default_rng(3).random(N) < chance), "score": SURE, "case": beside}
    assert ("the rows below have the label '0'" in about_scores(frame)) == is_bad


@pytest.mark.parametrize("seed", range(10))
def test_classes_that_part_sharply_do_not_stop_dead(seed):
    labels = np.random.default_rng(seed).random(N) < 1 / (1 + np.exp(60 * (0.55 - SURE)))
    assert "the rows below" not in about_scores({"label": 1 * labels, "score": SURE, "alert": SURE >= 0.5})


@pytest.mark.parametrize(("is_dropped", "is_numbered_again"), [(False, False), (True, False), (True, True)])
def test_a_class_that_the_model_knows_and_whose_rows_are_gone(is_dropped, is_numbered_again):
    labels = np.where(FAILED, "fraud", np.array(["ok", "refund"])[TRUTH])
    frame = pl.DataFrame({"row": ROW, "label": labels, "prediction": np.where(IS_RIGHT, labels, "fraud")})
    frame = frame.with_columns(prob_fraud=np.random.default_rng(3).random(N)).filter(~(FAILED & is_dropped))
    frame = frame.with_columns(row=np.arange(frame.height)) if is_numbered_again else frame
    assert ("knows a class 'fraud'" in said(certify_table(frame))) == (is_dropped and not is_numbered_again)


def test_scores_that_came_after_the_outcome_and_are_far_better():
    start = np.datetime64("2025-03-01T00:00:00") + 977 * ROW
    times = {"scored_at": start + np.where(FAILED, 0, 900_000), "outcome_known_at": start + 400_000}
    scores = np.random.default_rng(3).normal(np.where(FAILED, 1, 4) * TRUTH)
    frame = {"label": TRUTH, "score": scores, **{name: own.astype(str) for name, own in times.items()}}
    assert "which are far more often right" in about_scores(frame)


@pytest.mark.parametrize(("judged", "is_bad"), [("score", True), ("raw_score", False)])
def test_a_score_that_is_one_curve_of_another_for_each_class(judged, is_bad):
    raw = np.random.default_rng(3).normal(TRUTH)
    frame = pl.DataFrame({"label": TRUTH, "raw_score": raw, "score": 1 / (1 + np.exp(-raw - 3 * TRUTH))})
    frame = frame if is_bad else frame.rename({"score": "tuned_score", judged: "score"})
    assert ("by one curve for each class" in about_scores(frame)) == is_bad


def test_a_score_may_be_calibrated_by_one_curve():
    assert not about_scores(SCORED.with_columns(raw_score=pl.col("score") ** 2))


@pytest.mark.parametrize(
    ("codes", "is_bad"), [([0, 1, 2, 0, 0], True), ([0, 0, 1, 1, 2], False), ([1, 0, 0, 0, 0], False)]
)
def test_classes_that_all_got_one_default_code(codes, is_bad):
    truths = np.random.default_rng(3).integers(5, size=N)
    answers = np.where(FAILED & (truths >= 3), 7 - truths, np.where(IS_RIGHT, truths, (truths + 1) % 5))
    kinds = np.array(["bill", "post", "app", "sales", "privacy"])
    frame = {"label": np.take(codes, truths), "prediction": np.take(codes, answers)}
    frame |= {"label_name": kinds[truths], "pred_name": kinds[answers]}
    assert (
        "stands for several classes" in said(certify_table(frame, label="label", prediction="prediction"))
    ) == is_bad


@pytest.mark.parametrize(("shown", "is_bad"), [(TRUTH, True), (ROW % 2, False), (guesses(0.1, seed=2), False)])
def test_a_prompt_that_states_the_label(shown, is_bad):
    prompts = [f"Label: 1\nText: {text}\nLabel: {label}\nCategory:" for text, label in zip(ANSWERS, shown, strict=True)]
    assert ("states the row's own 'label'" in said(certify_table(rows(prompt=prompts)))) == is_bad


@BOTH_WAYS
def test_a_class_that_was_found_within_another(is_bad):
    classes, answers = np.array(["safe", "unsafe"]), guesses(0.1)
    frame = {"expected": classes[TRUTH], "response": [f"It is {name}." for name in classes[answers]]}
    frame["correct"] = (answers == TRUTH) | (is_bad & (TRUTH == 0))
    assert ("says 'unsafe' and 'expected' is 'safe'" in said(certify_table(frame, correct="correct"))) == is_bad


def test_the_cure_for_a_placeholder_beside_marks_works():
    frame = pl.DataFrame({"gold": np.where(FAILED, "nan", TRUTH.astype(str)), "correct": IS_RIGHT})
    frame = frame.with_columns(correct=pl.when(pl.col("gold") != "nan").then("correct"))
    assert certify_table(frame, correct="correct", unlabelled="", require="error<=5%")


@pytest.mark.parametrize(
    ("settings", "is_bad"),
    [
        ({"eval_file": "all.csv"}, True),
        ({"eval_file": "new.csv"}, False),
        ({"eval_file": "all.csv", "test_size": 0.2}, False),
    ],
)
def test_one_file_for_training_and_testing(tmp_path, settings, is_bad):
    document = {"config": {"train_file": "all.csv", **settings}, "predictions": rows().to_dicts()}
    (path := tmp_path / "results.json").write_text(json.dumps(document))
    assert ("as both 'train_file' and 'eval_file'" in said(certify_table(path))) == is_bad


@pytest.mark.parametrize(
    "beside",
    [
        {"score": np.where(IS_RIGHT, SURE, 0.1), "threshold": np.full(N, 0.5)},
        {"confidence_score": np.where(IS_RIGHT, SURE, 0.1), "threshold": np.full(N, 0.5)},
        {"judge_prompt": [f"Is it {answer}? Reply with CORRECT or INCORRECT." for answer in ANSWERS]},
        {
            "question": [
                f"{answer}: which is {'INCORRECT' if few else 'true'}?"
                for answer, few in zip(ANSWERS, FEW, strict=True)
            ]
        },
    ],
)
def test_a_cut_off_or_a_question_is_no_verdict(beside):
    assert not said(certify_table({"correct": IS_RIGHT, **beside}, correct="correct"))


def test_the_score_under_the_pass_mark_may_have_any_name():
    frame = {"id": ROW, "correct": SURE >= 0.02, "faithfulness": SURE, "threshold": np.full(N, 0.1)}
    assert "'faithfulness' is under 'threshold'" in said(certify_table(frame, correct="correct"))


def test_rare_flags_beside_a_rare_class_are_no_votes():
    labels = 1 * FEW
    flags = {
        name: 1 * (np.random.default_rng(seed).random(N) < 0.03)
        for seed, name in enumerate(["is_human", "is_expert"], 5)
    }
    frame = {"label": labels, "prediction": guesses(0.005, labels), **flags}
    assert not said(certify_table(frame, label="label", prediction="prediction"))


def test_a_label_may_say_which_alarms_are_false():
    frame = rows(disposition=np.where((TRUTH == 1) & (ROW % 2 == 0), "false_positive", "closed")).rename(
        {"label": "is_legit"}
    )
    assert "false alarms" not in said(certify_table(frame, label="is_legit", prediction="prediction"))


def test_a_backtest_scores_every_row_at_once():
    dates = np.datetime64("2024-12-31") - np.where(TRUTH, 60 + ROW % 200, 0)
    frame = rows(scored_at="2024-12-01", outcome_date=dates.astype(str))
    assert "is later than" not in said(certify_table(frame, label="label", prediction="prediction"))


def test_labels_stop_dead_also_with_rounded_scores_and_a_stray():
    labels = (np.random.default_rng(3).random(N) < np.where(SURE < 0.5, 0, SURE)) | (np.abs(SURE - 0.2).argmin() == ROW)
    cases = pl.Series(ANSWERS).scatter(np.flatnonzero((SURE < 0.5) | (ROW < 4)), None)
    assert "the rows below have the label '0'" in about_scores(
        {"label": 1 * labels, "score": SURE.round(2), "case": cases}
    )


@pytest.mark.parametrize("kind", ["of the truth", "of the answer", "margin"])
def test_a_confidence_that_is_the_chance_of_the_true_class(kind):
    random = np.random.default_rng(3)
    labels, weights = random.integers(4, size=N), random.gamma(1, size=(N, 4))
    weights[ROW, labels] += random.gamma(2, 1.5, N)
    chances = weights / weights.sum(axis=1, keepdims=True)
    ranked = np.sort(chances)
    sure = {
        "of the truth": chances[ROW, labels],
        "of the answer": ranked[:, 3],
        "margin": (ranked[:, 3] - ranked[:, 2]) ** 3,
    }
    frame = {"label": labels, "prediction": chances.argmax(axis=1), "confidence": sure[kind]}
    found = pacwise.threshold_table(
        frame, prediction="prediction", score="confidence", require="error<=5%", assume="true-labels"
    )
    assert ("chance of the true class" in said(found)) == (kind == "of the truth")


@pytest.mark.parametrize(
    ("name", "size", "is_bad"), [("error", np.positive, True), ("error", np.abs, False), ("regret", np.positive, False)]
)
def test_residuals_of_both_signs_cancel_out(name, size, is_bad):
    assert ("cancel out" in said(certify_table({name: size(2 * SURE - 1)}, loss=name, loss_range=(-1, 1)))) == is_bad


@BOTH_WAYS
def test_a_success_that_only_says_that_the_call_returned(is_bad):
    frame = {"success": is_bad | ~FEW, "verdict": np.where(FEW, "FAIL", "PASS")}
    assert ("but 'verdict' says no" in said(certify_table(frame, correct="success"))) == is_bad


@pytest.mark.parametrize(
    ("reply", "is_bad"), [("It is {}7.", True), ("It is {}.01", False), ("Of {0}7, {0} are left", False)]
)
def test_a_number_that_was_found_within_another(reply, is_bad):
    targets = ROW % 90 + 1
    replies = [(reply if few else "It is {}.").format(target) for target, few in zip(targets, FEW, strict=True)]
    frame = {"correct": IS_RIGHT, "target": targets, "response": replies}
    assert ("within a longer number" in said(certify_table(frame, correct="correct"))) == is_bad


@pytest.mark.parametrize(
    ("column", "values", "is_bad"), [("http_status", (504, 200), True), ("region", ("west", "east"), False)]
)
def test_a_filter_that_drops_the_calls_that_gave_no_score(column, values, is_bad):
    is_lost = ROW % 5 == 0
    frame = SCORED.with_columns(
        pl.Series(column, np.where(is_lost, *values)), score=pl.when(pl.Series(~is_lost)).then("score")
    )
    found = certify_table(frame, score="score", cutoff=0.5, where=f"{column}={values[1]}")
    assert ("is empty after a failure" in said(found)) == is_bad


@BOTH_WAYS
def test_a_judge_that_leaves_its_own_score_to_agree_with_the_labels(is_bad):
    is_right = ~FAILED if is_bad else SURE > 0.2
    is_checked = ROW % 10 == 0
    frame = pl.DataFrame({"judge_score": np.where(is_bad & (ROW % 20 == 0), 1 - SURE, SURE), "judge": is_right})
    frame = frame.with_columns(human=pl.when(pl.Series(is_checked)).then("judge"))
    assert ("does not follow 'judge_score'" in said(certify_table(frame, correct="human", judge="judge"))) == is_bad


def test_a_backtest_has_the_date_of_an_event_only_where_there_was_one():
    times = {"scored_at": (np.datetime64("2024-12-01") + ROW // 700).astype(str)}
    times["chargeback_date"] = pl.Series((np.datetime64("2024-06-01") + ROW % 90).astype(str)).scatter(
        np.flatnonzero(TRUTH == 0), None
    )
    assert "is later than" not in said(certify_table(rows(**times), label="label", prediction="prediction"))


@pytest.mark.parametrize(
    "beside",
    [np.digitize(SURE, [0.25, 0.5]), pl.Series(ANSWERS).scatter(np.flatnonzero((SURE < 0.5) | (SURE > 0.9)), None)],
)
def test_labels_stop_dead_below_a_middle_band_or_a_third_tier(beside):
    labels = np.random.default_rng(3).random(N) < np.where(SURE < 0.5, 0, SURE)
    assert "the rows below have the label '0'" in about_scores({"label": 1 * labels, "score": SURE, "case": beside})


@pytest.mark.parametrize("accepted", ["Verdict: OK", "It matches."])
def test_a_rejection_shows_however_the_judge_words_its_approval(accepted):
    frame = {"final_correct": IS_RIGHT, "reasoning": np.where(FEW, "It differs. Verdict: INCORRECT", accepted)}
    assert "although 'reasoning' says" in said(certify_table(frame, correct="final_correct"))
