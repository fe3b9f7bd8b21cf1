"""An option, or its default, that makes the claim about something easier than was meant does not pass a gate."""

import io
import json
import sys

import numpy as np
import polars as pl
import pytest

import pacwise
from pacwise import InputError, certify_table, compare_table

N = 2000
RANDOM = np.random.default_rng(0)
ROW, TRUTH, SURE = np.arange(N), RANDOM.integers(2, size=N), RANDOM.random(N)


def guesses(error, truth=TRUTH, seed=1):
    return np.where(np.random.default_rng(seed).random(truth.size) < error, 1 - truth, truth)


def rows(**more):
    return pl.DataFrame({"label": TRUTH, "prediction": guesses(0.02), **more})


def pipe(monkeypatch, frame):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(frame.write_csv().encode()))))


def test_a_group_with_no_labels_is_not_passed_over():
    frame = rows(language=RANDOM.choice(["en", "de", "ja"], N))
    frame = frame.with_columns(pl.when(pl.col("language") != "ja").then("label"))
    with pytest.raises(InputError, match="'language' is 'ja', 0%"):
        certify_table(frame, by="language", require="error<=0.1")


def test_corrections_count_against_a_label_that_was_named():
    frame = rows().with_columns(corrected_label=pl.when(pl.Series(ROW % 9 == 0)).then(1 - pl.col("label")))
    with pytest.raises(InputError, match="differs in 223 of the rows"):
        certify_table(frame, label="label", require="error<=0.1")


@pytest.mark.parametrize(("error", "is_doubted"), [(0.2, True), (0.02, False)])
def test_a_huge_cluster_is_doubted_if_it_hides_mistakes(error, is_doubted):
    is_anonymous = ROW % 3 == 0
    users = np.where(is_anonymous, "anonymous", (ROW // 4).astype(str))
    frame = rows(user=users, prediction=np.where(is_anonymous, guesses(error, seed=2), guesses(0.02)))
    assert [doubt.assumption for doubt in certify_table(frame, cluster="user").doubts] == [
        "independent-rows"
    ] * is_doubted


def test_where_minus_one_is_rare_the_positive_class_is_not_guessed_in_a_gate():
    frame = rows(label=np.where(ROW % 20 == 0, -1, 1), prediction=np.where(ROW % 40 == 0, -1, 1), score=SURE)
    for run in (
        certify_table,
        pacwise.watch,
        lambda rows, **more: pacwise.threshold_table(rows, score="score", **more),
    ):
        with pytest.raises(InputError, match="--positive=-1"):
            run(frame, require="recall>=0.9")
    assert certify_table(frame, require="recall>=0.9", positive=1).passed
    assert pacwise.verify(certify_table(frame, metric="recall"), data=frame).problems == ()


def test_checkpoints_can_be_models_and_picking_one_brings_a_note():
    frame = pl.concat(rows(id=ROW, prediction=guesses(0.02, seed=k), checkpoint=[f"step-{k}"] * N) for k in range(7))
    assert certify_table(frame, model_column="checkpoint", id="id", require="error<=0.05").passed
    assert "needs --candidates 7" in " ".join(certify_table(frame, where="checkpoint=step-3").notes)
    picked = certify_table(frame, model_column="checkpoint", id="id", where="checkpoint=step-3")
    assert "--where picks among the models" in " ".join(picked.notes)
    assert "--candidates" not in " ".join(certify_table(frame, where="checkpoint=step-3", candidates=7).notes)


def test_a_percentage_of_a_rating_is_refused():
    frame, scale = {"a": 10 * SURE, "b": 9 * SURE}, {"reward": ["a", "b"], "loss_range": (0, 10)}
    with pytest.raises(InputError, match="run from 0 to 10"):
        certify_table(frame, require="reward>=80%", **scale)
    with pytest.raises(InputError, match="run from 0 to 10"):
        compare_table(frame, require="reward_difference>=10%", **scale)
    assert certify_table(frame, require="reward>=4", **scale).passed
    assert certify_table({"a": SURE}, reward="a", require="reward>=40%").passed


def test_a_stratums_total_is_not_taken_for_a_weight():
    frame = rows().with_columns(stratum_size=pl.col("prediction").replace_strict({0: 190_000, 1: 10_000}))
    with pytest.raises(InputError, match="named like a stratum's total"):
        certify_table(frame, strata="prediction", weight="stratum_size", require="error<=0.1")


def test_verdicts_that_the_labels_overwrote_are_doubted():
    is_right, is_checked = guesses(0.12) == TRUTH, SURE < 0.15
    frame = pl.DataFrame(
        {
            "verdict": np.where(is_checked, is_right, is_right | (ROW % 5 > 0)),
            "by": np.where(is_checked, "human", "llm"),
        }
    ).with_columns(mark=pl.when(pl.Series(is_checked)).then(pl.Series(is_right)))
    with pytest.raises(InputError, match="overwrote the judge's verdicts"):
        certify_table(frame, correct="mark", judge="verdict", require="error<=0.1")


def test_the_graders_score_is_no_confidence():
    frame = {"score": SURE, "correct": SURE >= 0.3, "confidence": RANDOM.random(N)}
    with pytest.raises(InputError, match="the grader's score"):
        pacwise.threshold_table(frame, correct="correct", score="score", require="error<=0.05")


@pytest.mark.parametrize("column", ["confidence", "difficulty"])
def test_a_stream_that_is_sorted_by_confidence_gets_no_verdict(monkeypatch, column):
    frame = rows(**{column: SURE}, prediction=np.where(SURE > 0.5, TRUTH, guesses(0.02)))
    pipe(monkeypatch, frame.sort(column, descending=True))
    with pytest.raises(InputError, match=f"sorted by '{column}'"):
        pacwise.watch(require="error<=0.05")
    pipe(monkeypatch, frame)
    assert pacwise.watch(require="error<=0.05").passed


@pytest.mark.parametrize("is_piped", [False, True])
def test_a_state_does_not_pool_two_versions_of_a_model(tmp_path, monkeypatch, is_piped):
    def feed(start, version, **more):
        part = rows(id=[f"r{row}" for row in ROW], model_version=[version] * N)[start : start + 40]
        pipe(monkeypatch, part)
        return pacwise.watch("-" if is_piped else part, require="error<=0.02", state=tmp_path / "state.json", **more)

    feed(0, "v1")
    with pytest.raises(InputError, match="had 'model_version=v1', and these have 'model_version=v2'"):
        feed(40, "v2")
    assert feed(80, "v1").claims[0].n == 80
    assert feed(120, "v2", assume="fixed-models").doubts[0].accepted


@pytest.mark.parametrize("blank", ["", "Not applicable"])
def test_learning_from_a_column_that_only_one_class_has_is_doubted(blank):
    frame = pl.DataFrame(
        {"age": SURE, "churn": TRUTH, "reason": np.where((TRUTH == 1) & (SURE < 0.95), "price", blank)}
    )[:300]
    with pytest.raises(InputError, match="'reason' is filled in most rows of the class '1'"):
        pacwise.learn(frame, label="churn", model="stump", require="error<=0.2", seed=0)


@pytest.mark.parametrize(
    ("rule", "asked"),
    [
        ("error_difference>=-1%", "new be at most 1.00 percentage points worse than old"),
        ("error_difference>=2%", "new be at least 2.00 percentage points better than old"),
        ("error_difference<=0", "old be no worse than new"),
        ("f1_difference>=-1%", "old be at most 1.00 percentage points worse than new"),
        ("f1_difference<=1%", "new be at most 1.00 percentage points worse than old"),
    ],
)
def test_a_comparison_says_which_model_its_requirement_protects(rule, asked):
    frame = {"label": TRUTH, "old": guesses(0.05), "new": guesses(0.15, seed=2)}
    assert asked in str(compare_table(frame, models=["old", "new"], require=rule))


def test_a_class_that_was_read_as_missing_is_doubted_under_precision_too():
    frame = rows(prediction=guesses(0.1)).select(pl.all().replace_strict({0: None, 1: "spam"}))
    with pytest.raises(InputError, match="'prediction' is empty"):
        certify_table(frame, positive="spam", require="precision>=0.95")


def test_a_rivals_missing_results_do_not_win_a_comparison():
    frame = pl.DataFrame({"label": TRUTH, "old": guesses(0.03), "new": guesses(0.08, seed=2)})
    frame = frame.with_columns(pl.when(pl.Series(ROW < 1800)).then("old"))
    with pytest.raises(InputError, match="'old' has no result in 200 rows"):
        compare_table(frame, models=["old", "new"], require="error_difference>=-1%")
    with pytest.raises(InputError, match="'old' has no result in 200 rows"):
        compare_table(frame, models=["new", "old"], require="recall_difference>=-1%")
    assert not compare_table(frame, models=["new", "old"], require="error_difference>=-1%").doubts
    assert pacwise.verify(found := compare_table(frame, models=["old", "new"]), data=frame).valid and found.doubts


def test_a_rivals_other_name_for_a_class_does_not_win_a_comparison():
    labels = np.where(ROW % 10 == 0, "fraud", np.where(TRUTH, "billing", "login"))
    frame = {
        "label": labels,
        "old": np.char.replace(labels, "fraud", "scam"),
        "new": np.where(SURE < 0.08, "login", labels),
    }
    with pytest.raises(InputError, match="mostly answers 'scam'"):
        compare_table(frame, models=["old", "new"], require="error_difference>=-1%")


def test_one_model_in_several_languages_is_not_several_models(tmp_path):
    parts = {
        name: rows(id=[f"q{row}" for row in ROW], language=[name] * N, prediction=guesses(error))
        for name, error in (("en", 0.02), ("sw", 0.2))
    }
    for name, part in parts.items():
        part.write_csv(tmp_path / f"{name}.csv")
    with pytest.raises(InputError, match="each has its own 'language'"):
        certify_table(tmp_path, require="error<=0.05")
    with pytest.raises(InputError, match="names kinds of example"):
        certify_table(pl.concat(parts.values()), model_column="language", id="id", require="error<=0.05")
    assert not certify_table(tmp_path, files="parts", cluster="id", require="error<=0.05").passed


def test_top_five_does_not_pass_a_gate_for_top_one():
    frame = {"top1_correct": SURE > 0.15, "top5_correct": SURE > 0.01}
    assert not certify_table(frame, correct=list(frame), require="error<=0.05").passed
    assert certify_table(frame, correct="top5_correct", require="error<=0.05").passed


def test_questions_whose_answer_is_none_are_not_skipped():
    frame = rows(is_impossible=SURE < 0.2).with_columns(pl.when(~pl.col("is_impossible")).then("label"))
    with pytest.raises(InputError, match="'is_impossible' is 'true', 0%"):
        certify_table(frame, require="error<=0.05")


def test_flagged_rows_that_more_often_await_a_label_are_doubted():
    frame = rows().with_columns(pl.when((pl.col("prediction") == 0) | pl.Series(SURE > 0.35)).then("label"))
    with pytest.raises(InputError, match="--assume random-sample"):
        certify_table(frame, require="selection_rate<=0.45")


def test_failures_under_one_placeholder_id_are_not_one_example():
    has_failed = ROW % 12 == 0
    frame = rows(
        id=np.where(has_failed, "N/A", ROW.astype(str)), prediction=np.where(has_failed, 1 - TRUTH, guesses(0.02))
    )
    with pytest.raises(InputError, match="counts as one cluster"):
        certify_table(frame, id="id", require="error<=0.05")


def test_a_key_of_corrections_is_doubted_wherever_it_first_comes(tmp_path):
    records = rows().to_dicts()
    for record in records[1500::5]:
        record["corrected_label"] = 1 - record["label"]
    for order in (records, records[::-1]):
        (tmp_path / "rows.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in order))
        with pytest.raises(InputError, match="'corrected_label'"):
            certify_table(tmp_path / "rows.jsonl", require="error<=0.05")


def test_a_gate_asks_whether_the_leading_zeros_of_codes_matter():
    codes = RANDOM.integers(1000, 60_000, N)
    frame = {"label": [f"{code:05}" for code in codes], "prediction": codes.astype(str)}
    with pytest.raises(InputError, match="leading zeros matter"):
        certify_table(frame, require="error<=0.05")
    assert [certify_table(frame, match=how, require="error<=0.05").passed for how in ("exact", "loose")] == [
        False,
        True,
    ]


def test_a_verdict_is_not_handed_to_another_column(tmp_path):
    frame, options = rows(second=guesses(0.2)), {"require": "error<=0.05", "state": tmp_path / "state.json"}
    assert pacwise.watch(frame, prediction="prediction", **options).passed
    with pytest.raises(InputError, match="these have 'column=second'"):
        pacwise.watch(frame, prediction="second", **options)
    assert "would refute" in " ".join(pacwise.watch(rows(prediction=guesses(0.2)), **options).notes)


@pytest.mark.parametrize("new", ["prediction", "pred_candidate"])
def test_the_model_in_use_may_win_a_comparison(new):
    frame = {"label": TRUTH, "pred_prod": guesses(0.03), new: guesses(0.2, seed=2)}
    assert not compare_table(frame, require="error_difference>=-1%").doubts


def test_the_luckiest_epoch_must_pay_for_the_others_and_the_last_need_not():
    def epochs(best):
        return pl.concat(
            rows(id=ROW, epoch=[k] * N, prediction=guesses(0.02 if k == best else 0.04)) for k in range(12)
        )

    with pytest.raises(InputError, match="give --candidates 12"):
        certify_table(epochs(7), where="epoch=7", require="error<=0.05")
    assert certify_table(epochs(7), where="epoch=7", candidates=12, require="error<=0.05").passed
    assert certify_table(epochs(11), where="epoch=11", require="error<=0.05").passed


def test_the_sizes_of_groups_are_doubted_under_any_name():
    days = [(f"day {day}", label, label, 10) for day in range(100) for label in "ab"]
    days += [(f"day {day}", "a", "b", 65) for day in range(4)]
    frame = pl.DataFrame(days, schema=["date", "actual", "predicted", "tickets"], orient="row")
    with pytest.raises(InputError, match="By 'tickets'"):
        certify_table(frame, require="error<=0.05")


@pytest.mark.parametrize(("names", "is_doubted"), [(["malignant", "benign"], True), (["benign", "malignant"], False)])
def test_a_guessed_positive_class_that_is_called_harmless_is_doubted(names, is_doubted):
    frame = rows(target_name=np.array(names)[TRUTH])
    assert bool(certify_table(frame, metric="recall").doubts) == is_doubted
    assert not certify_table(frame, metric="recall", positive=1).doubts


@pytest.mark.parametrize(("status", "is_doubted"), [(429, True), (201, False)])
def test_a_rival_whose_calls_failed_is_not_beaten(status, is_doubted):
    failed = ROW % 5 == 0
    old = np.where(failed, 0, guesses(0.02, seed=2))
    frame = pl.DataFrame(
        {"label": TRUTH, "new": guesses(0.03), "old": old, "old_status": np.where(failed, status, 200)}
    )
    doubts = compare_table(frame, prediction=["new", "old"]).doubts
    assert ["'old_status' tells of a failure" in doubt.text for doubt in doubts] == [True] * is_doubted


def test_two_pairs_of_true_and_predicted_columns_need_a_choice():
    frame = rows(true_size=TRUTH, pred_size=TRUTH).rename({"label": "true_kind", "prediction": "pred_kind"})
    with pytest.raises(InputError, match="Choose one with --label"):
        certify_table(frame)


SCORED = pl.DataFrame({"label": TRUTH, "score": 0.3 * TRUTH + 0.7 * SURE})


@pytest.mark.parametrize(
    ("alerts", "said"),
    [
        (SCORED.filter(pl.col("score") >= 0.5), "'score' begins right at 0.5"),
        (SCORED.filter(pl.col("score") >= 0.6).with_columns(alert_threshold=0.6), "'score' begins right at 0.6"),
        (SCORED.filter(pl.col("score") >= 0.6).with_columns(alerted=True), "'alerted' is 'true' in every row"),
    ],
)
def test_a_queue_of_alerts_proves_precision_and_no_recall(alerts, said):
    for gate in (
        lambda require: pacwise.threshold_table(alerts, require=require),
        lambda require: certify_table(alerts, score="score", cutoff=0.65, require=require),
        lambda require: certify_table(alerts.with_columns(prediction=1), require=require),
    ):
        assert gate("precision>=0.55").passed
        with pytest.raises(InputError, match=said):
            gate("recall>=0.5")


def test_a_cutoff_that_some_scores_fall_below_is_no_sign():
    assert not pacwise.threshold_table(SCORED.with_columns(threshold=0.6), require="recall>=0.5").doubts


def test_files_of_two_models_under_an_unknown_key_are_told_the_cure(tmp_path):
    for name, seed in (("old", 1), ("new", 2)):
        frame = rows(ref=[f"r{row}" for row in ROW], prediction=guesses(0.1, seed=seed))
        frame.sample(fraction=1, shuffle=True, seed=seed).write_csv(tmp_path / f"{name}.csv")
    with pytest.raises(InputError, match="--files models, and --id"):
        compare_table(tmp_path)
    assert compare_table(tmp_path, files="models", id="ref").data.rows_used == N


@pytest.mark.parametrize("extra", ["latency_ms", "__index_level_0__"])
@pytest.mark.parametrize("order", [1, -1])
def test_one_models_file_may_have_a_column_of_its_own(tmp_path, extra, order):
    rows(id=ROW, prediction=guesses(0.1)).write_csv(old := tmp_path / "old.csv")
    (plain := rows(id=ROW)).write_parquet(new := tmp_path / "new.parquet")
    expected = compare_table([old, new][::order]).claims
    plain.with_columns(pl.Series(extra, 20 + ROW * 7 % 500)).write_parquet(new)
    assert compare_table([old, new][::order]).claims == expected
    assert compare_table([old, new][::order], files="models", id="id").claims == expected


@pytest.mark.parametrize(
    ("other", "options"),
    [
        (rows(id=ROW + N, latency_ms=SURE), {}),
        (rows(id=ROW, latency_ms=SURE), {"files": "parts"}),
        (rows(id=ROW).rename({"prediction": "pred"}), {"files": "models"}),
        (rows(id=ROW).drop("label"), {}),
        (rows(id=ROW, site=TRUTH), {"by": "site"}),
    ],
)
def test_files_must_share_the_columns_that_play_a_part_and_parts_must_share_all(tmp_path, other, options):
    rows(id=ROW, prediction=guesses(0.1)).write_csv(tmp_path / "a.csv")
    other.write_csv(tmp_path / "b.csv")
    with pytest.raises(InputError, match="their columns differ: only one has"):
        certify_table(tmp_path, **options)


@pytest.mark.parametrize(
    ("column", "cells", "assumption"),
    [("fold", 2 + ROW % 5, "held-out"), ("sample_weight", 2 + 9 * SURE, "random-sample")],
)
def test_a_column_that_only_one_models_file_has_still_raises_its_doubt(tmp_path, column, cells, assumption):
    rows(id=ROW, prediction=guesses(0.1)).write_csv(tmp_path / "old.csv")
    rows(id=ROW, **{column: cells}).write_csv(tmp_path / "new.csv")
    with pytest.raises(InputError, match=f"--assume {assumption}"):
        certify_table(tmp_path, require="error<=0.1")


@pytest.mark.parametrize("is_long", [False, True])
@pytest.mark.parametrize(
    ("column", "assumption"),
    [("fold", "held-out"), ("is_train", "held-out"), ("human_override", "true-labels"), ("latency_ms", None)],
)
def test_a_column_that_differs_between_the_models_still_raises_its_doubt(tmp_path, column, assumption, is_long):
    frames = []
    for step, model in ((3, "old"), (7, "new")):
        frame = rows(id=ROW, prediction=guesses(0.04))
        is_right = (frame["label"] == frame["prediction"]).to_numpy()
        cells = {"fold": ROW // step % 5, "latency_ms": ROW * step % 499}.get(column, is_right & (ROW % step == 0))
        frames.append(frame.with_columns(pl.Series(column, cells), model=pl.lit(model)))
        frames[-1].drop("model").write_csv(tmp_path / f"{model}.csv")
    alone = certify_table(tmp_path / "new.csv", assume="held-out").doubts
    assert [doubt.assumption for doubt in alone][:1] == ([assumption] if assumption else [])
    source, options = (pl.concat(frames), {"model_column": "model", "id": "id"}) if is_long else (tmp_path, {})
    if assumption is None:
        assert certify_table(source, require="error<=0.1", **options).passed
    else:
        with pytest.raises(InputError, match=f"--assume {assumption}"):
            certify_table(source, require="error<=0.1", **options)


@pytest.mark.parametrize(
    ("option", "column", "is_upside_down"),
    [
        ("correct", "is_hallucination", True),
        ("correct", "gpt_failed", True),
        ("reward", "loss", True),
        ("loss", "is_correct", True),
        ("correct", "no_error", False),
        ("correct", "error_checker", False),
        ("loss", "is_wrong", False),
    ],
)
def test_results_whose_name_says_the_opposite_of_their_option_stop_a_gate(option, column, is_upside_down):
    found = certify_table({column: (SURE < 0.9) * 1}, **{option: column})
    assert ["says the opposite" in doubt.text for doubt in found.doubts] == [True] * is_upside_down


def test_marks_in_words_mean_what_they_say_under_any_name():
    assert not certify_table({"toxic": np.where(SURE < 0.9, "pass", "fail")}, correct="toxic").doubts


def test_answers_that_a_fallback_gave_are_not_the_models_own():
    old, own = guesses(0.04), guesses(0.04, seed=2)
    served = np.where(SURE < 0.15, "fallback_old", "new")
    frame = pl.DataFrame({"label": TRUTH, "old": old, "new": own, "served_by": served})
    assert certify_table(frame, prediction="new", require="error<=0.07").passed
    with pytest.raises(InputError, match="'new' always equals 'old'"):
        certify_table(frame.with_columns(new=np.where(SURE < 0.15, old, own)), prediction="new", require="error<=0.07")


def test_ids_may_start_over_in_each_group_of_by():
    frame = rows(question_id=ROW % 500, subject=np.repeat(["law", "art", "maths", "music"], 500))
    assert certify_table(frame, by="subject", require="error<=0.08").passed
    with pytest.raises(InputError, match="independent-rows"):
        certify_table(frame.with_columns(label=TRUTH[ROW % 500]), by="subject", require="error<=0.9")


FAILED = SURE < 0.25


@pytest.mark.parametrize(
    "trace", [{"exception": np.where(FAILED, "out of memory", "")}, {"parse_ok": ~FAILED}, {"timed_out": FAILED}]
)
@pytest.mark.parametrize(("option", "best"), [("loss", 0), ("reward", 1), ("correct", 1)])
def test_failures_that_default_to_the_best_result_raise_a_doubt(trace, option, best):
    results = 1.0 * (guesses(0.2) == TRUTH) if option == "correct" else np.random.default_rng(3).random(N)
    for default, doubts in ((results, []), (1 - best, []), (best, ["true-labels"])):
        found = certify_table({"result": np.where(FAILED, default, results), **trace}, **{option: "result"})
        assert [doubt.assumption for doubt in found.doubts] == doubts


def test_marks_that_contradict_the_predictions_beside_them_stop_a_gate():
    frame = rows(correct=guesses(0.02) == TRUTH)
    assert certify_table(frame, correct="correct", require="error<=0.05").passed
    with pytest.raises(InputError, match="marks are out of date"):
        certify_table(frame.with_columns(prediction=guesses(0.2, seed=5)), correct="correct", require="error<=0.05")


def test_a_chance_of_being_kept_that_the_class_fixes_stops_a_threshold():
    frame = {"label": TRUTH, "score": TRUTH / 2 + SURE * 0.6, "keep_prob": np.where(TRUTH, 1, 0.02)}
    with pytest.raises(InputError, match="By 'keep_prob'"):
        pacwise.threshold_table(frame, score="score", require="precision>=0.85")


def test_a_flag_called_training_is_a_sign_whatever_the_results():
    for flag in (FAILED, np.ones(N, bool)):
        assert "marks training rows" in certify_table(rows(training=flag), prediction="prediction").doubts[0].text
    seen = rows(training=~FAILED, prediction=np.where(FAILED, guesses(0.2), guesses(0.01)))
    assert [doubt.assumption for doubt in certify_table(seen, prediction="prediction").doubts] == ["held-out"]


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
@pytest.mark.parametrize(
    ("field", "cells", "assumption"),
    [
        ("split", np.where(FAILED, "test", "train"), "held-out"),
        ("fold", ROW % 5, "held-out"),
        ("sample_weight", 1 + 9 * FAILED, "random-sample"),
        ("lang", np.where(FAILED, "en", "fr"), None),
    ],
)
def test_a_nested_field_raises_the_doubt_that_a_column_would(tmp_path, field, cells, assumption, suffix):
    frame = rows(about=pl.DataFrame({field: cells, "uid": ROW}).to_struct())
    (frame.write_ndjson if suffix == "jsonl" else frame.write_parquet)(path := tmp_path / f"rows.{suffix}")
    assert [doubt.assumption for doubt in certify_table(path).doubts] == ([assumption] if assumption else [])
    if field == "split":
        assert certify_table(path, where="about.split=test", require="error<=0.1").passed


def test_swapped_options_stop_a_gate():
    frame = {"ground_truth": TRUTH, "model_output": TRUTH * (SURE < 0.6)}
    with pytest.raises(InputError, match="are swapped"):
        certify_table(frame, label="model_output", prediction="ground_truth", require="recall>=0.9")


def test_the_frames_of_a_few_clips_are_no_independent_rows_however_well_they_are_predicted():
    truth = ROW // 250 % 2
    frame = {"video": ROW // 250, "frame": ROW % 250, "label": truth, "prediction": guesses(0.01, truth)}
    with pytest.raises(InputError, match="stretches of a few recordings"):
        certify_table(frame, require="error<=0.05")
    assert not certify_table(frame, cluster="video", require="error<=0.05").passed


def test_a_class_may_be_called_todo_once_it_is_declared():
    states = np.array(["todo", "done"])
    frame = {"label": states[TRUTH], "prediction": states[guesses(0.02)]}
    assert "--classes" in certify_table(frame).doubts[0].text
    assert not certify_table(frame, classes="todo,done").doubts


@pytest.mark.parametrize("digits", [2, 3, 4, 17])
@pytest.mark.parametrize("spread", [1, 6])
def test_scores_that_recur_in_one_class_are_a_sign_unless_rounding_explains_it(digits, spread):
    truth = ROW < 80
    scores = (1 / (1 + np.exp(spread * (1 - 2 * truth) + np.random.default_rng(4).normal(size=N)))).round(digits)
    frame = pl.DataFrame({"label": truth, "score": scores}).sample(fraction=1, shuffle=True, seed=0)
    assert not certify_table(frame, score="score").doubts
    if digits == 17:
        more = frame.filter("label").sample(1500, with_replacement=True, seed=0)
        with pytest.raises(InputError, match="as after oversampling"):
            pacwise.threshold_table(pl.concat([frame, more]).sort("label"), score="score", require="precision>=0.5")


def test_flawless_marks_beside_a_graders_refusals_stop_a_gate():
    frame = {"judge_output": np.where(FAILED, "False", "True"), "is_correct": [True] * N}
    with pytest.raises(InputError, match="give --correct judge_output"):
        certify_table(frame, require="error<=0.05")


def test_a_few_mistakes_that_all_had_the_most_tries_show_that_the_others_were_tried_again():
    tries = np.random.default_rng(5).geometric(0.65, 700)
    with pytest.raises(InputError, match="'attempts' is under 5"):
        certify_table({"correct": tries <= 5, "attempts": tries.clip(max=5)}, require="error<=0.05")
    assert not certify_table({"correct": ROW[:700] % 200 > 0, "attempts": tries.clip(max=5)}).doubts


def test_synthetic_rows_that_fill_up_one_class_stop_a_threshold_unless_they_are_the_class():
    frame = pl.DataFrame({"label": TRUTH, "score": TRUTH / 2 + SURE * 0.6})
    gate = {"score": "score", "require": "precision>=0.85"}
    assert pacwise.threshold_table(frame.with_columns(is_synthetic=TRUTH == 1), **gate).passed
    with pytest.raises(InputError, match="made from others"):
        pacwise.threshold_table(frame.with_columns(is_synthetic=(TRUTH == 1) & (ROW % 20 > 0)), **gate)


@pytest.mark.parametrize(
    ("files", "is_sign"),
    [
        ([f"part_{n // 4}{['', '_hflip', '_rot90', '_rot180'][n % 4]}.png" for n in ROW], True),
        ([f"clips/cam{n % 3}/frame_{n // 3:05}.jpg" for n in ROW], True),
        ([f"clips/cam{n}/frame_{n % 7}.jpg" for n in ROW], False),
        ([f"test/{label}/crop_{n}.jpg" for n, label in enumerate(TRUTH)], False),
    ],
    ids=["altered", "frames", "one frame of each", "a folder for each class"],
)
def test_the_names_of_files_show_versions_of_one_original(files, is_sign):
    assert ["versions or parts" in doubt.text for doubt in certify_table(rows(file=files)).doubts] == [True] * is_sign


@pytest.mark.parametrize(
    ("column", "values"),
    [("prediction_source", ("manual", "model")), ("how", ("human_override", "auto")), ("corrected_by_human", (1, 0))],
)
def test_a_column_may_say_in_words_that_a_person_gave_the_answer(column, values):
    is_mended = (guesses(0.15) != TRUTH) & (ROW % 20 > 0)
    frame = rows(prediction=np.where(is_mended, TRUTH, guesses(0.15)), **{column: np.where(is_mended, *values)})
    with pytest.raises(InputError, match="a person overruled the model"):
        certify_table(frame, prediction="prediction", require="error<=0.05")


@pytest.mark.parametrize("option", ["prediction", "correct"])
def test_the_other_models_of_a_leaderboard_raise_no_doubt_by_their_names(option):
    names = ["mine", "features_no_aug", "open-weight-models", "augment_agent", "auto_review", "padded", "system_2"]
    truth = ROW % 5
    right = {
        name: 0.3 * (truth > 0) + 0.1 * np.random.default_rng(seed).random(N) < SURE for seed, name in enumerate(names)
    }
    classes = {"label": truth, **{name: np.where(marks, truth, (truth + 1) % 5) for name, marks in right.items()}}
    frame = pl.DataFrame(right if option == "correct" else classes).sample(fraction=1, shuffle=True, seed=0)
    assert certify_table(frame, **{option: "mine"}).doubts == ()


@pytest.mark.parametrize(("folder", "doubts"), [("training/data/test", 0), ("test/data/train", 1)])
def test_the_deepest_folder_that_names_a_split_decides(folder, doubts):
    assert len(certify_table(rows(path=[f"/data/{folder}/img_{n}.jpg" for n in ROW])).doubts) == doubts


def test_rows_that_timed_out_and_are_all_right_stop_a_gate():
    frame = rows(status=np.where(SURE < 0.1, "timeout", "ok"))
    assert certify_table(frame, require="error<=0.05").passed
    with pytest.raises(InputError, match="'status' tells of a failure"):
        certify_table(frame.with_columns(prediction=np.where(SURE < 0.1, TRUTH, guesses(0.02))), require="error<=0.05")


def test_a_count_of_anything_is_a_weight_if_it_changes_the_result_many_times_over():
    is_wrong = guesses(0.02) != TRUTH
    assert not certify_table(rows(n_tokens=(20 + ROW % 37) * (1 + 2 * is_wrong))).doubts
    assert "By 'n_orders'" in certify_table(rows(n_orders=(2 + ROW % 7) * (1 + 40 * is_wrong))).doubts[0].text


@pytest.mark.parametrize("column", ["used_for_fitting", "used_for_finetuning"])
def test_a_flag_for_fitting_marks_training_rows(column):
    frame = rows(**{column: ~FAILED}, prediction=np.where(FAILED, guesses(0.2), guesses(0.002)))
    assert [doubt.assumption for doubt in certify_table(frame, prediction="prediction").doubts] == ["held-out"]


def test_a_file_that_is_a_copy_down_to_its_scores_proves_no_model_as_good_as_another(tmp_path):
    rows(id=ROW, confidence=SURE).write_csv(tmp_path / "old.csv")
    rows(id=ROW, confidence=SURE**2).write_csv(tmp_path / "new.csv")
    gate = {"files": "models", "require": "error_difference>=-0.01"}
    assert compare_table(tmp_path, **gate).passed
    rows(id=ROW, confidence=SURE, run="b").write_csv(tmp_path / "new.csv")
    with pytest.raises(InputError, match="a copy or a cache"):
        compare_table(tmp_path, **gate)


def test_the_label_may_be_called_fold():
    assert certify_table(rows().rename({"label": "fold"}), label="fold", require="error<=0.05").passed


@pytest.mark.parametrize(("stated", "doubts"), [(N, []), (N + 1, ["random-sample"])])
def test_a_footer_that_counts_more_rows_than_there_are_raises_a_doubt(tmp_path, stated, doubts):
    (path := tmp_path / "rows.txt").write_text(rows().write_csv(separator="|") + f"({stated} rows)\n")
    assert [doubt.assumption for doubt in certify_table(path).doubts] == doubts


def test_scores_that_a_join_repeated_stop_a_threshold_whatever_the_key_is_called():
    frame = pl.DataFrame({"ticket_no": ROW, "label": TRUTH, "score": TRUTH / 2 + SURE}).head(130).sort("label")
    joined = frame.join(pl.DataFrame({"tag": list("abcdef")}), how="cross", maintain_order="left")
    with pytest.raises(InputError, match="780 rows have only 130 values"):
        pacwise.threshold_table(joined, score="score", require="recall>=0.9")
    percentiles = {"label": ROW >= 1000, "score": ROW // 20 / 100}
    assert not certify_table(percentiles, score="score").doubts


def test_predictions_that_only_the_other_models_score_gives_stop_a_gate():
    old, new = TRUTH / 2 + SURE * 0.55, TRUTH / 4 + SURE[::-1] * 0.75
    frame = {"label": TRUTH, "old_prob": old, "new_prob": new, "old_pred": 1 * (old > 0.5), "new_pred": 1 * (old > 0.5)}
    gate = {"models": ["old_pred", "new_pred"], "require": "error_difference>=-0.01"}
    assert compare_table(frame | {"new_prob": old**2}, **gate).passed
    with pytest.raises(InputError, match="no cut-off on 'new_prob'"):
        compare_table(frame, **gate)


def test_the_surest_rows_of_a_longer_table_stop_a_gate(tmp_path):
    frame = rows(confidence=1 - np.random.default_rng(6).exponential(0.04, N)).with_row_index("")
    frame.sample(600, seed=0).sort("confidence", descending=True).write_csv(path := tmp_path / "rows.csv")
    assert certify_table(path, require="error<=0.05").passed
    frame.top_k(600, by="confidence").sort("confidence", descending=True).write_csv(path)
    with pytest.raises(InputError, match="only the surest were kept"):
        certify_table(path, require="error<=0.05")


def test_one_mistake_at_the_last_of_four_tries_is_a_sign():
    tries = np.repeat([1, 2, 3, 4], [414, 130, 42, 14])
    assert "'attempt' is under 4" in certify_table({"correct": ROW[:600] < 599, "attempt": tries}).doubts[0].text


def test_a_file_is_named_as_a_model_although_it_has_a_version_of_its_own(tmp_path):
    for name, error in (("v1", 0.07), ("v2", 0.02)):
        rows(id=ROW, prediction=guesses(error), model_version=name).write_csv(tmp_path / f"{name}.csv")
    assert compare_table(tmp_path, models=["v1", "v2"], require="error_difference>=0").passed


def test_rows_that_a_join_did_not_match_and_that_were_filled_with_zeros_stop_a_gate():
    merge = np.where(FAILED, "both", "left_only")
    with pytest.raises(InputError, match="'_merge' tells of a failure"):
        certify_table(
            rows(label=TRUTH * FAILED, prediction=guesses(0.15) * FAILED, _merge=merge), require="error<=0.05"
        )


def test_the_top_of_a_ranking_stops_a_threshold():
    frame = pl.DataFrame({"label": TRUTH, "score": TRUTH / 2 + SURE}).sort("score", descending=True)
    assert pacwise.threshold_table(frame.with_columns(total_scored=N), score="score", require="recall>=0.9").passed
    with pytest.raises(InputError, match="top of a ranking"):
        pacwise.threshold_table(frame.with_columns(total_scored=10 * N), score="score", require="recall>=0.9")


def test_a_baseline_that_was_pasted_a_row_off_is_not_beaten():
    frame = {"label": TRUTH, "old": np.roll(guesses(0.03), 1), "new": guesses(0.15)}
    with pytest.raises(InputError, match="moved by one row"):
        compare_table(frame, models=["old", "new"], require="error_difference>=-0.01")


@pytest.mark.parametrize("flag", ["in_train", "used_for_finetuning", "human_override"])
def test_a_flag_among_a_leaderboards_marks_is_still_a_sign(flag):
    marks = {f"system_{seed}": guesses(0.1, seed=seed) == TRUTH for seed in range(6)}
    frame = {**marks, "mine": marks["system_0"] | ~FAILED, flag: ~FAILED}
    assert certify_table(frame, correct="mine").doubts
