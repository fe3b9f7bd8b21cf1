"""A model does not pass a gate on another's results, or by a rival's mishap."""

import io
import shlex
import sys

import numpy as np
import polars as pl
import pytest
from doubt_samples import FAILED, ROW, SURE, TRUTH, N, Trickle, guesses, pipe, rows
from log_samples import inspect, promptfoo, save

import pacwise
from pacwise import InputError, certify_table, compare_table


def test_checkpoints_can_be_models_and_picking_one_brings_a_note():
    frame = pl.concat(rows(id=ROW, prediction=guesses(0.02, seed=k), checkpoint=[f"step-{k}"] * N) for k in range(7))
    assert certify_table(frame, model_column="checkpoint", id="id", require="error<=0.05").passed
    assert "needs --candidates 7" in " ".join(certify_table(frame, where="checkpoint=step-3").notes)
    picked = certify_table(frame, model_column="checkpoint", id="id", where="checkpoint=step-3")
    assert "--where picks among the models" in " ".join(picked.notes)
    assert "--candidates" not in " ".join(certify_table(frame, where="checkpoint=step-3", candidates=7).notes)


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
    assert asked in str(compare_table(frame, models=["old", "new"], require=rule, assume="fixed-models"))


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


@pytest.mark.long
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


@pytest.mark.parametrize(("status", "is_doubted"), [(429, True), (201, False)])
def test_a_rival_whose_calls_failed_is_not_beaten(status, is_doubted):
    failed = ROW % 5 == 0
    old = np.where(failed, 0, guesses(0.02, seed=2))
    frame = pl.DataFrame(
        {"label": TRUTH, "new": guesses(0.03), "old": old, "old_status": np.where(failed, status, 200)}
    )
    doubts = compare_table(frame, prediction=["new", "old"]).doubts
    assert ["'old_status' tells of a failure" in doubt.text for doubt in doubts] == [True] * is_doubted


def test_files_of_two_models_under_an_unknown_key_are_told_the_cure(tmp_path):
    for name, seed in (("old", 1), ("new", 2)):
        frame = rows(ref=ROW * 7, prediction=guesses(0.1, seed=seed))  # numbers, which may as well be a feature
        frame.sample(fraction=1, shuffle=True, seed=seed).write_csv(tmp_path / f"{name}.csv")
    with pytest.raises(InputError, match="--files models, and --id"):
        compare_table(tmp_path)
    assert compare_table(tmp_path, files="models", id="ref").data.rows_used == N


@pytest.mark.long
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


@pytest.mark.long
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


def test_answers_that_a_fallback_gave_are_not_the_models_own():
    old, own = guesses(0.04), guesses(0.04, seed=2)
    served = np.where(SURE < 0.15, "fallback_old", "new")
    frame = pl.DataFrame({"label": TRUTH, "old": old, "new": own, "served_by": served})
    assert certify_table(frame, prediction="new", require="error<=0.07").passed
    with pytest.raises(InputError, match="'new' always equals 'old'"):
        certify_table(frame.with_columns(new=np.where(SURE < 0.15, old, own)), prediction="new", require="error<=0.07")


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


def test_a_file_that_is_a_copy_down_to_its_scores_proves_no_model_as_good_as_another(tmp_path):
    rows(id=ROW, confidence=SURE).write_csv(tmp_path / "old.csv")
    rows(id=ROW, confidence=SURE**2).write_csv(tmp_path / "new.csv")
    gate = {"files": "models", "require": "error_difference>=-0.01"}
    assert compare_table(tmp_path, **gate).passed
    rows(id=ROW, confidence=SURE, run="b").write_csv(tmp_path / "new.csv")
    with pytest.raises(InputError, match="a copy or a cache"):
        compare_table(tmp_path, **gate)


@pytest.mark.long
@pytest.mark.parametrize("column", ["checkpoint", "model_version"])
def test_two_runs_of_one_checkpoint_prove_no_model_as_good_as_another(tmp_path, column):
    def gate(old, new):
        rows(id=ROW, **old).write_csv(tmp_path / "old.csv")
        rows(id=ROW, **new).reverse().write_csv(tmp_path / "new.csv")
        return compare_table(tmp_path, files="models", require="error_difference>=-0.01")

    assert gate({column: "v1"}, {column: "v2"}).passed
    assert gate({column: "v1", "backend": "torch"}, {column: "v1", "backend": "onnx"}).passed
    for one, other in [({}, {}), ({"run_id": "a", "day": "2026-01-01"}, {"run_id": "b", "day": "2026-01-02"})]:
        with pytest.raises(InputError, match=f"and so does their '{column}'"):
            gate({column: "v1", **one}, {column: "v1", **other})


def test_predictions_that_only_the_other_models_score_gives_stop_a_gate():
    old, new = TRUTH / 2 + SURE * 0.55, TRUTH / 4 + SURE[::-1] * 0.75
    frame = {"label": TRUTH, "old_prob": old, "new_prob": new, "old_pred": 1 * (old > 0.5), "new_pred": 1 * (old > 0.5)}
    gate = {"models": ["old_pred", "new_pred"], "require": "error_difference>=-0.01"}
    assert compare_table(frame | {"new_prob": old**2}, **gate).passed
    with pytest.raises(InputError, match="no cut-off on 'new_prob'"):
        compare_table(frame, **gate)


def test_a_file_is_named_as_a_model_although_it_has_a_version_of_its_own(tmp_path):
    for name, error in (("v1", 0.07), ("v2", 0.02)):
        rows(id=ROW, prediction=guesses(error), model_version=name).write_csv(tmp_path / f"{name}.csv")
    assert compare_table(tmp_path, models=["v1", "v2"], require="error_difference>=0").passed


def test_a_baseline_that_was_pasted_a_row_off_is_not_beaten():
    frame = {"label": TRUTH, "old": np.roll(guesses(0.03), 1), "new": guesses(0.15)}
    with pytest.raises(InputError, match="moved by one row"):
        compare_table(frame, models=["old", "new"], require="error_difference>=-0.01")


@pytest.mark.parametrize("flag", ["in_train", "used_for_finetuning", "human_override"])
def test_a_flag_among_a_leaderboards_marks_is_still_a_sign(flag):
    marks = {f"system_{seed}": guesses(0.1, seed=seed) == TRUTH for seed in range(6)}
    frame = {**marks, "mine": marks["system_0"] | ~FAILED, flag: ~FAILED}
    assert certify_table(frame, correct="mine").doubts


@pytest.mark.parametrize(
    ("answer", "is_doubted"), [("ERROR: 429", True), ("timeout", True), ("RateLimitError", True), ("maybe", False)]
)
def test_a_rivals_error_messages_do_not_win_a_comparison(answer, is_doubted):
    old, new = np.where(ROW % 8 == 0, answer, guesses(0.03).astype(str)), guesses(0.1, seed=2)
    doubts = compare_table({"label": TRUTH, "old": old, "new": new}, models=["old", "new"]).doubts
    assert ["flatters the other" in doubt.text for doubt in doubts] == [True] * is_doubted


def test_the_name_of_who_overruled_the_model_is_a_sign():
    frame = rows(overridden_by=["jsmith" if row % 7 == 0 else None for row in ROW])
    assert "overruled the model" in certify_table(frame).doubts[0].text


@pytest.mark.parametrize(
    ("name", "old", "doubts"),
    [
        ("old", guesses(0.02)[::-1], 1),
        ("random_baseline", guesses(0.02)[::-1], 0),
        ("old", 0 * TRUTH, 0),
        ("old", guesses(0.4), 0),
    ],
)
def test_a_rival_whose_rows_are_in_another_order_is_not_beaten(name, old, doubts):
    found = compare_table({"label": TRUTH, name: old, "new": guesses(0.12, seed=2)}, models=[name, "new"])
    assert ["no better than guessing" in doubt.text for doubt in found.doubts] == [True] * doubts


@pytest.mark.long
@pytest.mark.parametrize("names", [("model_v10", "model_v9"), ("new", "old"), ("candidate", "prod")])
def test_the_order_of_a_folder_does_not_turn_a_gate_around(tmp_path, names):
    paths = [tmp_path / f"{name}.csv" for name in names]
    for path, error in zip(paths, (0.12, 0.03), strict=True):
        rows(id=ROW, prediction=guesses(error)).write_csv(path)
    gate = {"files": "models", "id": "id", "require": "error_difference>=-1%"}
    with pytest.raises(InputError, match="--models OLD NEW"):
        compare_table(paths, **gate)
    assert not compare_table(paths[::-1], **gate).passed
    with pytest.raises(InputError, match="--models OLD NEW"):
        compare_table(paths, models=names, **gate)
    assert compare_table(paths, models=names, assume="fixed-models", **gate).passed


def test_a_smaller_model_may_be_held_against_a_larger_one():
    frame = {"label": TRUTH, "resnet50": guesses(0.03), "resnet18": guesses(0.035)}
    assert compare_table(frame, require="error_difference>=-2%").passed


@pytest.mark.parametrize(
    ("column", "cells"), [("used_fallback", [False, True]), ("status", ["ok", "timeout_fallback"])]
)
@pytest.mark.parametrize("is_borrowed", [True, False])
def test_a_fallback_need_not_name_the_model_whose_answers_it_gives(column, cells, is_borrowed):
    old, fell_back = guesses(0.03), SURE < 0.5
    new = np.where(fell_back & is_borrowed, old, guesses(0.15, seed=2))
    frame = {"label": TRUTH, "old": old, "new": new, column: np.array(cells)[1 * fell_back]}
    assert (
        any("always equals" in doubt.text for doubt in compare_table(frame, models=["old", "new"]).doubts)
        == is_borrowed
    )


def test_a_fallback_that_names_its_model_is_a_sign_whatever_else_it_says():
    old, fell_back = guesses(0.03), SURE < 0.5
    frame = {"label": TRUTH, "old": old, "new": np.where(fell_back, old, guesses(0.15, seed=2))}
    frame["route"] = np.where(fell_back, "no_answer_fallback_old", "ok")
    assert any("always equals" in doubt.text for doubt in compare_table(frame, models=["old", "new"]).doubts)


def misses_more_positives():
    """'new' makes fewer mistakes than 'old', but all of them on positives."""
    return {"label": TRUTH, "old": np.where(SURE < 0.3, 1, TRUTH), "new": np.where(SURE < 0.15, 0, TRUTH)}


@pytest.mark.parametrize("rules", [["recall_difference>=-1%"], ["recall_difference>=-1%", "error_difference>=-1%"]])
def test_a_reversed_gate_is_judged_by_its_own_metric(rules):
    with pytest.raises(InputError, match="--models OLD NEW"):
        compare_table(misses_more_positives(), models=["old", "new"], require=rules)


def test_a_gate_that_protects_the_successor_in_each_metric_raises_no_doubt():
    rules = ["recall_difference<=20%", "error_difference>=-1%"]
    assert compare_table(misses_more_positives(), models=["old", "new"], require=rules).passed


@pytest.mark.parametrize("rule", ["recall>=95%", "error<=7%"])
def test_the_model_in_use_does_not_pass_in_place_of_a_successor_that_fails(rule):
    frame = (
        misses_more_positives() if "recall" in rule else {"label": TRUTH, "old": guesses(0.05), "new": guesses(0.065)}
    )
    with pytest.raises(InputError, match="'new' is to replace"):
        certify_table(frame, require=rule)
    assert certify_table(frame, prediction="old", require=rule).passed


@pytest.mark.parametrize(("kind", "rule"), [("loss", "loss_difference>=0"), ("reward", "reward_difference<=0")])
def test_a_rivals_missing_losses_do_not_win_a_comparison(kind, rule):
    old, new = (0.1 * SURE, 0.2 * SURE) if kind == "loss" else (1 - 0.1 * SURE, 1 - 0.2 * SURE)
    frame = {"old": np.where(ROW < 300, np.nan, old), "new": new}
    with pytest.raises(InputError, match="'old' has no result in 300 rows"):
        compare_table(frame, require=rule, **{kind: ["old", "new"]})


@pytest.mark.parametrize("tool", ["inspect", "promptfoo"])
@pytest.mark.parametrize("has_crashed", [True, False])
def test_a_rivals_crashes_in_a_log_do_not_win_a_comparison(tmp_path, monkeypatch, tool, has_crashed):
    monkeypatch.chdir(tmp_path)
    old, new = [*["!" if has_crashed else "I"] * 60, *["C"] * 140], [*["C"] * 190, *["I"] * 10]
    if tool == "inspect":
        logs = [save("old.json", inspect(old, model="old")), save("new.json", inspect(new, model="new"))]
    else:
        runs = enumerate({"old": old, "new": new}.items())
        entries = [
            (n, at, name, f"q{n}", "CI!".index(grade)) for at, (name, run) in runs for n, grade in enumerate(run)
        ]
        logs = save("results.json", promptfoo(*entries))
    doubts = compare_table(logs).doubts
    assert ["'old' has no result in 60 rows" in doubt.text for doubt in doubts] == [True] * has_crashed


def test_a_flag_that_a_pattern_takes_for_losses_does_not_pass_a_gate():
    frame = {"bert": 0.4 * SURE, "gpt": 0.3 * SURE, "is_cached": 1.0 * (SURE > 0.98)}
    with pytest.raises(InputError, match="'is_cached' was only guessed to be a model"):
        certify_table(frame, loss="*", require="loss<=0.1")
    assert not certify_table({"bert": 0.4 * SURE, "gpt": 0.05 * SURE}, loss="*").doubts


@pytest.mark.parametrize("column", ["new_served_by", "New Served By"])
def test_answers_served_by_the_rival_are_doubted_however_the_column_is_spelled(column):
    old = guesses(0.03)
    frame = {"label": TRUTH, "old": old, "new": np.where(FAILED, guesses(0.1, seed=2), old)}
    (doubt,) = compare_table(frame | {column: np.where(FAILED, "new", "old")}, models=["old", "new"]).doubts
    assert "'new' always equals 'old'" in doubt.text


def test_a_fallback_that_is_spelled_out_needs_no_differences_elsewhere():
    old = guesses(0.05)
    frame = {"label": TRUTH, "old": old, "new": old, "status": np.where(FAILED, "timeout_fallback_to_old", "ok")}
    with pytest.raises(InputError, match="'new' always equals 'old'"):
        compare_table(frame, models=["old", "new"], require="error_difference>=-2%")


@pytest.mark.parametrize(("worst", "doubts"), [(0.03, 0), (0.5, 1)])
def test_a_successor_that_is_worse_in_one_group_is_told_from_chance(worst, doubts):
    new = np.where(ROW % 20 == 0, guesses(worst, seed=2), guesses(0.03, seed=2))
    frame = {"label": TRUTH, "new": new, "old": guesses(0.07), "group": ROW % 20}
    gate = {"by": "group", "require": "error_difference>=-0.3", "assume": "fixed-models"}
    assert len(compare_table(frame, models=["new", "old"], **gate).doubts) == doubts


@pytest.mark.parametrize("key", ["Order No", "driver's id", "id (export)"])
def test_a_cure_can_be_pasted_into_a_shell(key):
    frame = pl.concat([rows().with_columns(pl.Series(key, ROW))] * 2)
    (doubt,) = certify_table(frame).doubts
    pasted = shlex.split(doubt.text.partition("give --cluster ")[2].removesuffix("."))
    assert pasted == [key]
    assert certify_table(frame, cluster=key).doubts == ()


def test_labels_that_were_copied_from_the_gated_model_are_doubted_though_its_rival_is_better():
    is_checked = SURE < 0.15
    new = np.where(is_checked, guesses(0.3), TRUTH)
    frame = rows(old=guesses(0.03, seed=2), new=new, tester=np.where(is_checked, "kim", "")).drop("prediction")
    gate = {"models": ["old", "new"], "require": "error_difference>=-0.04"}
    assert compare_table(frame.with_columns(new=guesses(0.045)), **gate).passed
    with pytest.raises(InputError, match="Where 'tester' is empty, 0% of the rows are wrong"):
        compare_table(frame, **gate)


def test_weights_may_follow_the_predictions_of_any_of_the_models():
    frame = rows(pred_b=guesses(0.05, seed=2), stands_for=np.where(guesses(0.05, seed=2), 2.5, 80.0))
    with pytest.raises(InputError, match="By 'stands_for'"):
        compare_table(frame, require="error_difference>=-0.1")


def test_labels_that_were_copied_from_the_winner_in_recall_are_doubted_though_another_errs_less():
    is_checked = SURE < 0.2
    eager = np.where(is_checked, np.where(TRUTH, guesses(0.1), guesses(0.6)), TRUTH)
    frame = rows(prediction=guesses(0.05, seed=2), pred_b=eager, tester=np.where(is_checked, "kim", ""))
    with pytest.raises(InputError, match="Where 'tester' is empty, 0% of the rows are wrong"):
        certify_table(frame, require="recall>=0.96")


def test_training_rows_raise_no_doubt_about_a_winner_whose_bound_pays_for_fitting():
    frame = rows(prediction=np.where(FAILED, guesses(0.2), TRUTH), pred_b=guesses(0.2, seed=2))
    frame = frame.with_columns(phase=np.where(FAILED, "test", "train"))
    assert [doubt.assumption for doubt in certify_table(frame).doubts] == ["held-out"]
    assert certify_table(frame, vc_dim=3).doubts == ()


def test_columns_named_as_predictions_are_found_among_flags_which_keep_their_share_of_delta():
    frame = rows(pred_int8=guesses(0.03, seed=2), is_mobile=1 * FAILED).rename({"prediction": "pred_fp32"})
    certificate = certify_table(frame)
    assert {claim.model for claim in certificate.claims} == {"pred_fp32", "pred_int8"}
    assert certificate.claims[0].upper == certify_table(frame, prediction="pred_fp32", candidates=3).claims[0].upper
    for other in ({"candidate": guesses(0.5, seed=3)}, {"is_overdue": guesses(0.2, seed=3)}):
        with pytest.raises(InputError, match="Cannot tell which columns hold predictions"):
            certify_table(frame.with_columns(**other))


@pytest.mark.parametrize("flag", ["used_for_fit", "train", "held_out"])
def test_a_flag_that_was_taken_for_a_model_is_still_a_sign(flag):
    frame = rows(rf_pred=np.where(FAILED, guesses(0.15), TRUTH), lr_pred=guesses(0.2, seed=2)).drop("prediction")
    frame = frame.with_columns(pl.Series(flag, FAILED if flag == "held_out" else ~FAILED))
    with pytest.raises(InputError, match="--assume held-out"):
        certify_table(frame, require="error<=0.06")


def test_the_best_of_the_models_answers_is_no_model_but_their_vote_is():
    answers = {f"pred_{seed}": guesses(0.25, seed=seed) for seed in (1, 2, 3)}
    right = sum(answer == TRUTH for answer in answers.values())

    def with_ensemble(needed):
        return {"label": TRUTH, **answers, "pred_ensemble": np.where(right >= needed, TRUTH, 1 - TRUTH)}

    assert certify_table(with_ensemble(2)).doubts == ()
    with pytest.raises(InputError, match="'pred_ensemble' is right just where one of the other models is"):
        certify_table(with_ensemble(1), require="error<=0.05")


def test_the_best_of_the_models_answers_shows_in_sorted_rows_and_in_other_spellings():
    truth = np.random.default_rng(0).integers(2, size=30_000)
    answers = {f"pred_{seed}": guesses(0.25, truth, seed) for seed in (1, 2, 3)}
    right = sum(answer == truth for answer in answers.values())
    best = np.where(right > 0, truth, 1 - truth).astype(float)
    frame = pl.DataFrame({"label": truth, **answers, "pred_ensemble": best})[np.argsort(-right, kind="stable")]
    with pytest.raises(InputError, match="'pred_ensemble' is right just where one of the other models is"):
        certify_table(frame, require="error<=0.05")


def test_a_weight_that_a_poor_guessed_model_fixes_is_still_a_sign():
    legacy = guesses(0.3, seed=2)
    frame = rows(legacy=legacy, prediction=guesses(0.02), factor=np.where(legacy, 1.5, 12.5))
    frame = frame.with_columns(pl.col("label", "prediction", "legacy").replace_strict({0: "ham", 1: "spam"}))
    with pytest.raises(InputError, match="By 'factor'"):
        certify_table(frame.rename({"prediction": "bert"}), require="error<=0.1")


def test_every_sign_goes_by_the_model_that_a_gate_protects():
    is_heavy = SURE < 0.1
    frame = rows(old=guesses(0.01, seed=2), new=np.where(is_heavy, guesses(0.3), TRUTH), hits=np.where(is_heavy, 90, 1))
    with pytest.raises(InputError, match="By 'hits'"):
        compare_table(frame.drop("prediction"), prediction=["new", "old"], require="error_difference<=0.05")


def test_labels_that_follow_a_poor_guessed_model_are_still_a_sign():
    legacy = guesses(0.3, seed=2)
    label = pl.Series(TRUTH).set(pl.Series((legacy == 0) & (SURE < 0.8)), None)
    frame = rows(label=label, legacy=legacy, prediction=guesses(0.02)).rename({"prediction": "bert"})
    with pytest.raises(InputError, match="Where 'legacy' is"):
        certify_table(frame, require="error<=0.05")


def test_marks_for_any_of_the_models_are_no_model_in_long_format_either():
    marks = {name: guesses(0.25, seed=seed) == TRUTH for seed, name in enumerate(["gpt", "llama", "qwen"], 1)}
    marks["upper_bound"] = np.any(list(marks.values()), axis=0)
    frame = pl.concat(pl.DataFrame({"id": ROW, "model": name, "correct": own}) for name, own in marks.items())
    with pytest.raises(InputError, match="'upper_bound' is right just where one of the other models is"):
        certify_table(frame, model_column="model", id="id", require="error<=0.05")
    assert certify_table(marks, correct="upper_bound", require="error<=0.05").passed


@pytest.mark.parametrize(
    ("name", "error", "is_doubted"), [("after_qa", 0.01, True), ("ours", 0.01, False), ("kite", 0.1, False)]
)
def test_a_far_better_column_among_known_models_needs_a_name_of_its_own(name, error, is_doubted):
    answers = {"pred_bert": guesses(0.15), "pred_svm": guesses(0.18, seed=2), f"pred_{name}": guesses(error, seed=3)}
    assert bool(certify_table({"label": TRUTH, **answers}).doubts) == is_doubted


@pytest.mark.parametrize("column", ["model_output", "prediction"])
def test_piped_marks_are_taken_beside_open_answers_but_not_beside_their_own_words(monkeypatch, tmp_path, column):
    pipe(monkeypatch, pl.DataFrame({column: [f"It is {row}." for row in ROW], "correct": guesses(0.02) == TRUTH}))
    assert pacwise.watch(require="error<=0.1").passed
    lines = pl.DataFrame({column: guesses(0.4), "correct": TRUTH}).write_csv()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Trickle(lines, 1))))
    with pytest.raises(InputError, match="Cannot tell which column holds the true labels"):
        pacwise.watch(require="error<=0.1", state=tmp_path / "state.json")


@pytest.mark.parametrize("is_set_where_they_differ", [True, False])
def test_labels_that_were_copied_where_two_models_agree_prove_their_difference_in_error_alone(is_set_where_they_differ):
    old, new = guesses(0.1), guesses(0.04, seed=2)
    frame = {"label": np.where(old == new, new, TRUTH), "old_pred": old, "new_pred": new}
    frame["marker"] = (old != new) == is_set_where_they_differ
    models = ["old_pred", "new_pred"]
    assert compare_table(frame, prediction=models, require="error_difference>=0").passed
    for run, options in [
        (compare_table, {"prediction": models, "require": "f1_difference>=0"}),
        (certify_table, {"prediction": models, "require": "error<=0.1"}),
        (certify_table, {"prediction": "new_pred", "require": "error<=0.1"}),
    ]:
        with pytest.raises(InputError, match="where they agree no row is wrong"):
            run(frame, **options)


@pytest.mark.parametrize("is_long", [True, False])
@pytest.mark.parametrize("only_failures", [True, False])
def test_the_order_of_rows_does_not_choose_among_a_models_answers_in_a_comparison(tmp_path, is_long, only_failures):
    old, first, again = (pl.DataFrame({"id": ROW, "correct": guesses(0.15, seed=seed) == TRUTH}) for seed in (1, 2, 3))
    new = pl.concat([first, again.filter(~first["correct"]) if only_failures else again]).sort(
        "correct", descending=True
    )

    def compare(old):
        frames = {"old": old, "new": new}
        if is_long:
            long = pl.concat(frame.with_columns(model=pl.lit(name)) for name, frame in frames.items())
            return compare_table(long, model_column="model", id="id")
        for name, frame in frames.items():
            frame.write_csv(tmp_path / f"{name}.csv")
        return compare_table([tmp_path / f"{name}.csv" for name in frames], files="models", id="id")

    with pytest.raises(InputError, match="different numbers of rows"):
        compare(old)
    if not only_failures:
        difference = old["correct"].mean() - new["correct"].mean()
        assert compare(pl.concat([old, old])).claims[0].estimate == pytest.approx(-difference)


@pytest.mark.parametrize(("other", "doubts"), [("epoch1", 0), ("bert", 1)])
def test_final_is_a_model_beside_checkpoints_only(other, doubts):
    frame = {"label": TRUTH, f"pred_{other}": guesses(0.1), "pred_final": guesses(0.01, seed=2)}
    assert len(certify_table(frame).doubts) == doubts


@pytest.mark.parametrize(
    ("plain", "lenient"), [("{}_correct", "{}_top5_correct"), ("is_correct_{}", "{}_top5"), ("{}", "{}_pass@10")]
)
def test_a_lenient_measure_passes_no_gate_for_the_plain_one_beside_it(plain, lenient):
    frame = {}
    for seed, model in enumerate(["resnet", "vit"]):
        frame[plain.format(model)] = guesses(0.16, seed=seed + 1) == TRUTH
        frame[lenient.format(model)] = guesses(0.02, seed=seed + 1) == TRUTH
    assert not certify_table(frame, correct="*", require="error<=0.05").passed
    assert certify_table(frame, correct=lenient.format("vit"), require="error<=0.05").passed


def test_stale_marks_of_one_of_two_models_stop_a_gate():
    old, new = guesses(0.05), guesses(0.2, seed=2)
    frame = {"gold": TRUTH, "old_answer": old, "new_answer": new, "old_correct": old == TRUTH}
    options = {"correct": ["old_correct", "new_correct"], "require": "error_difference>=-0.2"}
    assert compare_table(frame | {"new_correct": new == TRUTH}, **options).passed
    with pytest.raises(InputError, match="If the marks are out of date"):
        compare_table(frame | {"new_correct": old == TRUTH}, **options)


def test_the_other_models_answers_after_a_timeout_stop_a_gate():
    old, new = guesses(0.05), guesses(0.12, seed=2)
    frame = {"label": TRUTH, "old": old, "new_status": np.where(FAILED, "timeout", "ok")}
    options = {"models": ["old", "new"], "require": "error_difference>=-0.2"}
    assert compare_table(frame | {"new": new}, **options).passed
    with pytest.raises(InputError, match="'new' always equals 'old'"):
        compare_table(frame | {"new": np.where(FAILED, old, new)}, **options)


def test_marks_beside_open_answers_are_taken_in_long_format_too():
    answers = {"id": ROW, "prediction": [f"It is {row}." for row in ROW]}
    marks = {"v1": guesses(0.1) == TRUTH, "v2": guesses(0.02, seed=2) == TRUTH}
    frame = pl.concat(pl.DataFrame({**answers, "model": name, "correct": own}) for name, own in marks.items())
    result = compare_table(frame, model_column="model", models=["v1", "v2"], require="error_difference>=0")
    assert result.passed
    assert result.claims[0].estimate == pytest.approx(marks["v2"].mean() - marks["v1"].mean())
    assert pacwise.verify(result, data=frame)


@pytest.mark.parametrize(("models", "notes"), [(["a", "b"], []), (["a", "b", "org/c"], ["There seem to be 3 models"])])
def test_a_flag_of_each_model_in_long_format_is_no_further_model(models, notes):
    size, random = 200 * len(models), np.random.default_rng(0)
    frame = {"id": np.arange(size) % 200, "model": np.repeat(models, 200), "correct": random.random(size) < 0.8}
    frame["retries"] = 1 * (random.random(size) < 0.1)
    found = compare_table(frame, model_column="model", models=["a", "b"])
    assert [note.partition(".")[0] for note in found.notes if "seem to be" in note] == notes


@pytest.mark.parametrize(
    ("best", "error", "is_doubted"),
    [
        ("reference_solution", 0, True),
        ("gold", 0.005, True),
        ("musterloesung", 0, True),
        ("reference", 0.03, False),
        ("falcon", 0.005, False),
        ("gpt-5", 0, False),
    ],
)
def test_the_answer_key_does_not_win_among_models_that_the_rows_or_files_name(tmp_path, best, error, is_doubted):
    random, runs = np.random.default_rng(0), []
    for model, own in {"gpt-4o-mini": 0.15, "llama-3-8b": 0.17, best: error}.items():
        run = pl.DataFrame({"id": [f"q{row}" for row in range(400)], "correct": random.random(400) >= own})
        run.write_csv(tmp_path / f"{model}.csv")
        runs.append(run.with_columns(model=pl.lit(model)))
    for source, options in ((pl.concat(runs), {"model_column": "model"}), (tmp_path, {"files": "models"})):
        doubts = certify_table(source, id="id", correct="correct", **options).doubts
        assert [doubt.assumption for doubt in doubts] == ["fixed-models"] * is_doubted


def with_mined_rows():
    """The new model is worse, but looks better once some of the old one's mistakes from elsewhere are added."""
    is_mined = ROW < 150
    old = np.where(is_mined, 1 - TRUTH, guesses(0.04, seed=2))
    return pl.DataFrame({"label": TRUTH, "old": old, "new": guesses(0.08, seed=3)}), is_mined


def compared(source, **options):
    return pacwise.compare_table(source, models=["old", "new"], require="error_difference>=0", **options)


@pytest.mark.parametrize("values", [("random_sample", "prod_failures"), (None, "x"), (False, True), (1, 2)])
@pytest.mark.parametrize("as_marks", [False, True])
def test_the_old_models_mistakes_that_were_added_to_a_comparison_are_doubted(values, as_marks):
    frame, is_mined = with_mined_rows()
    options = {"correct": ["old", "new"]} if as_marks else {}
    frame = frame.select(pl.col("old", "new") == pl.col("label")) if as_marks else frame
    assert compared(frame, **options).passed
    with pytest.raises(InputError, match="'old' is wrong in nearly all the 150 rows where 'quelle' is"):
        compared(frame.with_columns(quelle=pl.Series(values).gather(is_mined.astype(int))), **options)


def test_a_file_of_the_old_models_mistakes_is_doubted(tmp_path):
    frame, is_mined = with_mined_rows()
    frame.filter(is_mined).write_csv(tmp_path / "bugs.csv")
    frame.filter(~is_mined).write_csv(tmp_path / "drawn.csv")
    with pytest.raises(InputError, match=r"nearly all the 150 rows of \S*bugs.csv"):
        compared(tmp_path, files="parts")


def test_a_column_that_tells_how_rows_turned_out_or_names_new_classes_is_no_mined_set():
    frame, is_new = with_mined_rows()
    old, new = (frame[name] == frame["label"] for name in ("old", "new"))
    outcome = np.where(old == new, "same", np.where(new, "fixed", "regressed"))
    assert compared(frame.with_columns(change=outcome)).passed
    assert compared(frame.with_columns(language=np.where(is_new, "ja", "en"))).passed
    renamed = [
        pl.when(pl.Series(is_new)).then(pl.col(name) + 2).otherwise(name).alias(name) for name in ("label", "new")
    ]
    assert compared(frame.with_columns(*renamed, line=np.where(is_new, "crypto", "cards"))).passed


@pytest.mark.parametrize(
    ("column", "value"), [("prediction_source", "model"), ("predicted_at", "2025-05-06"), ("predicted_by", "model")]
)
def test_a_piped_column_that_tells_of_the_prediction_is_no_second_model(monkeypatch, column, value):
    pipe(monkeypatch, rows(**{column: [value] * N}))
    assert pacwise.watch("-", require="error<=0.05").passed


@pytest.mark.parametrize(
    ("values", "is_doubted"), [(("prod-v7", "canary-v8"), True), (("prod-v7", "canary-v7"), False)]
)
def test_two_releases_are_doubted_before_their_results_differ(values, is_doubted):
    doubts = certify_table(rows(deployment=np.where(SURE < 0.9, *values)).head(175)).doubts
    assert [doubt.assumption for doubt in doubts] == ["fixed-models"] * is_doubted


def test_overruling_another_doubt_about_the_old_model_does_not_hide_its_mined_mistakes():
    frame, is_mined = with_mined_rows()
    frame = frame.with_columns(old=frame["old"].set(pl.Series(ROW >= 1800), None), quelle=np.where(is_mined, "x", "y"))
    with pytest.raises(InputError, match="nearly all the 150 rows"):
        compared(frame, assume="true-labels")


def test_a_prediction_that_repeats_the_best_run_of_a_sweep_pays_for_the_sweep():
    runs = {f"lr{seed}": guesses(0.04, seed=seed) for seed in range(1, 9)}
    best, *_, worst = sorted(runs.values(), key=lambda run: (run != TRUTH).sum())
    with pytest.raises(InputError, match=r"the best of 8 columns on these rows.*--candidates 8"):
        certify_table(rows(prediction=best, **runs), require="error<=0.05")
    assert certify_table(rows(prediction=best, **runs), candidates=8).doubts == ()
    assert certify_table(rows(prediction=worst, **runs)).doubts == ()


def test_it_does_not_matter_which_model_leads_if_the_successor_passes_too():
    frame = {"label": TRUTH, "pred_teacher": guesses(0.002), "pred_student": guesses(0.03)}
    assert certify_table(frame, require="error<=5%").passed
    with pytest.raises(InputError, match="'pred_student' is to replace"):
        certify_table(frame, require="error<=2%")


@pytest.mark.parametrize("named", [{}, {"prediction": "prediction"}])
@pytest.mark.parametrize("first", ["wrong", "sometimes wrong", "unreadable"])
def test_tries_that_follow_the_label_do_not_pass_for_a_few_mistakes(first, named):
    is_retried, final = SURE < 0.3, guesses(0.004)
    at_first = {"wrong": 1 - TRUTH, "sometimes wrong": guesses(0.5, seed=2), "unreadable": np.full(TRUTH.size, -1)}[
        first
    ]
    frame = {
        "label": TRUTH,
        "prediction": final,
        "first_prediction": np.where(is_retried, at_first, final),
        "n_tries": 1 + is_retried,
    }
    doubts = certify_table(frame, **named).doubts
    assert ["further tries just where" in doubt.text for doubt in doubts] == [True] * (first == "wrong")


@pytest.mark.parametrize(("rows_kept", "right_too"), [(40, 0), (N, 0), (N, 0.02)])
@pytest.mark.parametrize("has_labels", [True, False])
def test_a_table_of_one_models_mistakes_does_not_prove_another_better(rows_kept, right_too, has_labels):
    frame = pl.DataFrame({"label": TRUTH, "old": guesses(0.2), "new": guesses(0.3, seed=2)})
    frame = frame.filter((pl.col("old") != pl.col("label")) | (right_too > SURE))[:rows_kept]
    if not has_labels:
        frame = frame.select(pl.col("old", "new") == pl.col("label"))
    options = {"require": "error_difference>=0", **({} if has_labels else {"correct": ["old", "new"]})}
    if has_labels or not right_too:
        with pytest.raises(InputError, match="picked for being its mistakes"):
            compare_table(frame, **options)
    else:  # on hard questions a weak model may well be right only now and then
        assert compare_table(frame, **options).passed


@pytest.mark.parametrize("has_labels", [True, False])
def test_rows_that_either_model_got_wrong_do_not_prove_a_large_difference(has_labels):
    label, old, new = (cells + 2 * (ROW % 5) for cells in (TRUTH, guesses(0.2), guesses(0.15, seed=2)))
    frame = pl.DataFrame({"label": label, "old": old, "new": new})
    frame = frame.filter((pl.col("old") != pl.col("label")) | (pl.col("new") != pl.col("label")))
    named = {"prediction" if has_labels else "correct": ["old", "new"]}
    if not has_labels:
        frame = frame.select(pl.col("old", "new") == pl.col("label"))
    with pytest.raises(InputError, match="never both right"):
        compare_table(frame, require="error_difference>=8%", **named)


@pytest.mark.parametrize("name", ["pred_best_of_5", "pred_top5", "pred_top_k"])
def test_the_best_of_several_guesses_does_not_pass_for_a_model(name):
    frame = {"label": TRUTH, "pred_top1": guesses(0.2), name: guesses(0.01, seed=2)}
    with pytest.raises(InputError, match="one of several guesses"):
        certify_table(frame, require="error<=5%")
    assert certify_table({**frame, "pred_top1": guesses(0.001)}, require="error<=5%").passed


@pytest.mark.parametrize(("name", "doubts"), [("attempts", 1), ("self_repair_attempts", 1), ("login_attempts", 0)])
def test_only_a_models_own_tries_speak_against_flawless_results(name, doubts):
    assert len(certify_table(rows(prediction=TRUTH, **{name: 1 + FAILED})).doubts) == doubts


@pytest.mark.parametrize("lines_at_a_time", [3, 1000])
@pytest.mark.parametrize("ever_errs", [True, False])
def test_a_pipe_with_retries_waits_for_its_first_mistake(monkeypatch, lines_at_a_time, ever_errs):
    frame = rows(prediction=TRUTH ^ (ever_errs & ~FAILED & (ROW % 50 == 7) & (ROW > 130)), retries=1 * FAILED)[:300]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Trickle(frame.write_csv(), lines_at_a_time))))
    if ever_errs:
        assert pacwise.watch("-", require="error<=5%").passed
    else:
        with pytest.raises(InputError, match="whatever 'retries' is"):
            pacwise.watch("-", require="error<=5%")


def test_a_crash_does_not_count_as_no_loss():
    frame = {
        "old": 0.28 * SURE[::-1],
        "new": np.where(ROW % 4 == 0, 0, 0.32 * SURE),
        "status_new": np.where(ROW % 4 == 0, "crashed", "ok"),
    }
    with pytest.raises(InputError, match="'status_new' tells of a failure"):
        compare_table(frame, loss=["old", "new"], require="loss_difference>=0")


def test_scores_that_a_person_filled_in_are_not_the_models():
    by_hand = FAILED & (TRUTH == 1)
    frame = {
        "label": TRUTH,
        "score": np.where(by_hand, 1, 0.6 * TRUTH + 0.39 * SURE),
        "score_source": np.where(by_hand, "manual_backfill", "model"),
    }
    with pytest.raises(InputError, match="a person overruled"):
        pacwise.threshold_table(frame, require="recall>=90%")


def test_the_marks_of_other_weak_systems_name_no_source_of_rows():
    weak = {f"2023_system_{name}": 1 * (np.roll(SURE, place) < 0.01) for place, name in enumerate("abcdef")}
    weak["2023_system_b"] = 1 * (weak["2023_system_a"] | (ROW % 200 == 0))
    frame = {**weak, "2025_system": 1 * (guesses(0.3) == TRUTH)}
    assert compare_table(frame, correct=["2023_system_a", "2025_system"], require="error_difference>=0").passed
    is_mined = ROW % 4 == 0
    frame |= {"2023_system_a": 1 * ((guesses(0.1, seed=2) == TRUTH) & ~is_mined), "regression_set": 1 * is_mined}
    with pytest.raises(InputError, match="'regression_set' is '1'"):
        compare_table(frame, correct=["2023_system_a", "2025_system"], require="error_difference>=0")


def test_a_few_timeouts_of_the_baseline_are_no_added_rows():
    has_timed_out = ROW % 45 == 0
    frame = pl.DataFrame({"old": guesses(0.2) == TRUTH, "new": guesses(0.05, seed=2) == TRUTH})
    frame = frame.with_columns(
        old=pl.when(pl.Series(~has_timed_out)).then("old"), old_status=np.where(has_timed_out, "timeout", "ok")
    )
    assert compare_table(frame, correct=["old", "new"], require="error_difference>=0").passed


@pytest.mark.parametrize(("name", "doubts"), [("pred_vote", 0), ("pred_human_vote", 1)])
def test_a_vote_of_the_models_is_a_model(name, doubts):
    models = {f"pred_{family}": guesses(0.1, seed=seed) for seed, family in enumerate(["lr", "rf", "svm"], 1)}
    assert len(certify_table({"label": TRUTH, **models, name: 1 * (sum(models.values()) > 1)}).doubts) == doubts


@pytest.mark.parametrize("text", ["not run", "NOT_RUN", "(no output)", "unscored"])
def test_rows_on_which_the_baseline_was_not_run_are_not_its_mistakes(text):
    frame = {
        "label": TRUTH.astype(str),
        "old": np.where(FAILED, text, guesses(0.04)),
        "new": guesses(0.11, seed=2).astype(str),
    }
    with pytest.raises(InputError, match="'old' has no result"):
        compare_table(frame, prediction=["old", "new"], require="error_difference>=0")


def test_a_vote_that_is_not_the_models_own_may_be_that_of_people():
    models = {f"pred_{family}": guesses(0.3, seed=seed) for seed, family in enumerate(["lr", "rf", "svm"], 1)}
    with pytest.raises(InputError, match="'pred_vote' was only guessed"):
        certify_table({"label": TRUTH, **models, "pred_vote": guesses(0.01, seed=9)}, require="error<=5%")


def test_added_rows_on_which_the_baseline_has_no_result_are_a_sign():
    is_added = ROW % 45 == 0
    frame = pl.DataFrame({"old": guesses(0.2) == TRUTH, "new": guesses(0.2, seed=2) == TRUTH})
    frame = frame.with_columns(
        old=pl.when(pl.Series(~is_added)).then("old"), source=np.where(is_added, "extra", "random")
    )
    with pytest.raises(InputError, match="'source' is 'extra'"):
        compare_table(frame, correct=["old", "new"], require="error_difference>=0")


def test_early_retries_are_not_forgotten_while_a_pipe_waits_for_a_mistake(monkeypatch):
    monkeypatch.setattr("pacwise.observations._live_doubts._MOST_ROWS", 300)
    frame = rows(prediction=TRUTH, retries=1 * (FAILED & (ROW < 200)))[:900]
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(Trickle(frame.write_csv(), 50))))
    with pytest.raises(InputError, match="whatever 'retries' is"):
        pacwise.watch("-", require="error<=5%")


@pytest.mark.parametrize(("chosen", "is_noted"), [(["human_a", "human_b"], False), (["judge_a", "judge_b"], True)])
def test_a_judge_is_no_further_model_unless_judges_are_compared(chosen, is_noted):
    columns = ["human_a", "human_b", "judge_a", "judge_b"]
    frame = {name: guesses(0.1, seed=seed) == TRUTH for seed, name in enumerate(columns, 1)}
    assert any("There seem to be" in note for note in compare_table(frame, correct=chosen).notes) == is_noted
