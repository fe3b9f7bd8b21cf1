"""Signs that go by what a column holds, whatever it is called and however many stand beside it."""

import json

import numpy as np
import polars as pl
import pytest
from doubt_samples import ANSWERS, FAILED, IS_RIGHT, ROW, SURE, TRUTH, N, guesses, rows

import pacwise
from pacwise import InputError, certify_table

IDS = np.char.add("e", ANSWERS)
TRAITS = {f"trait_{size}": (ROW % size).astype(str) for size in range(11, 16)}


def assumptions(result):
    return [doubt.assumption for doubt in result.doubts]


def marks_unless(is_empty, **beside):
    return pl.DataFrame({"correct": pl.Series(IS_RIGHT).set(pl.Series(is_empty), None), **beside})


@pytest.mark.parametrize("is_sorted", [False, True])
@pytest.mark.parametrize("ids", [{}, {"id": IDS}])
@pytest.mark.parametrize(
    ("column", "bad", "good"), [("unit_check", "red", "green"), ("compiles", 0, 1), ("x", "b", "a")]
)
def test_a_kind_of_row_that_never_has_a_mark_may_have_gone_badly(column, bad, good, ids, is_sorted):
    table = marks_unless(FAILED, **ids, **{column: np.where(FAILED, bad, good)})
    table = table.sort(column, maintain_order=True) if is_sorted else table
    options = {"correct": "correct", "unlabelled": "", "require": "error<=5%"}
    with pytest.raises(InputError, match=f"'{column}' is '{bad}', .* have no result"):
        certify_table(table, **options)
    assert certify_table(table, assume="random-sample", **options)


@pytest.mark.parametrize(
    ("is_empty", "beside"),
    [
        (FAILED, {"status": np.where(FAILED, "pending", "done")}),
        (FAILED, {"in_sample": ~FAILED}),
        (FAILED, {"compiles": ROW % 2}),
        (ROW >= 1500, {"batch": ROW // 500}),
    ],
)
def test_rows_that_have_not_had_their_turn_may_lack_a_mark(is_empty, beside):
    assert certify_table(marks_unless(is_empty, id=IDS, **beside), correct="correct", unlabelled="").doubts == ()


CLASSES, PLACES = np.array(["cat", "dog", "owl", "fox"]), np.random.default_rng(2).integers(4, size=N)
LABELS, OTHERS, MISTAKES = (CLASSES[(PLACES + shift) % 4] for shift in range(3))


def with_lists(column, lists, write, is_right=IS_RIGHT):
    lists = [list(map(str, own)) for own in lists]
    cells = lists if write is None else list(map(write, lists))
    return pl.DataFrame({"label": LABELS, "prediction": np.where(is_right, LABELS, MISTAKES), column: cells})


@pytest.mark.parametrize("write", [None, json.dumps, repr])
@pytest.mark.parametrize("ends_in_the_answer", [False, True])
def test_lists_of_wrong_classes_are_earlier_tries_under_any_name(write, ends_in_the_answer):
    answers = np.where(IS_RIGHT, LABELS, MISTAKES)
    lists = [[OTHERS[row]] * int(FAILED[row]) + [answers[row]] * ends_in_the_answer for row in ROW]
    with pytest.raises(InputError, match="'history' lists wrong classes"):
        certify_table(with_lists("history", lists, write), require="error<=5%")


@pytest.mark.parametrize(
    ("column", "of_row"),
    [
        ("secondary_labels", lambda row: [OTHERS[row]] * int(FAILED[row])),
        ("history", lambda row: ["viewed"] * int(FAILED[row])),
        ("wrong_answers", lambda row: [OTHERS[row]]),
        ("close_calls", lambda row: [OTHERS[row] if IS_RIGHT[row] else LABELS[row]] * int(FAILED[row])),
    ],
)
def test_other_lists_are_no_tries(column, of_row):
    assert certify_table(with_lists(column, map(of_row, ROW), json.dumps)).doubts == ()


def test_further_labels_are_tries_if_only_their_rows_are_ever_wrong():
    table = with_lists("other_labels", [[OTHERS[row]] * int(FAILED[row]) for row in ROW], None, SURE > 0.02)
    assert assumptions(certify_table(table)) == ["fixed-models"]


@pytest.mark.parametrize("beside", [{}, TRAITS])
def test_a_count_that_is_huge_on_the_mistakes_is_a_sign_among_many_columns_too(beside):
    with pytest.raises(InputError, match="By 'seen'"):
        certify_table(rows(id=IDS, **beside, seen=np.where(IS_RIGHT, 3, 1500)), require="error<=5%")


def test_one_of_many_features_may_have_its_largest_value_in_a_mistake():
    followers = 1 + (100 * SURE).astype(int)
    followers[np.flatnonzero(~IS_RIGHT)[0]] = 10**7
    assert certify_table(rows(id=IDS, **TRAITS, followers=followers)).doubts == ()


def sweep(column, values, best, *, ids=True, seed=0):
    return pl.concat(
        rows(
            prediction=guesses(0.02 if value == best else 0.035, seed=seed + place + 1), **({"id": IDS} if ids else {})
        ).with_columns(pl.lit(value).alias(column))
        for place, value in enumerate(values)
    )


@pytest.mark.parametrize("ids", [False, True])
@pytest.mark.parametrize("column", ["lr", "prompt", "seed", "x"])
@pytest.mark.parametrize("best", [2, 5])
def test_the_best_value_of_any_setting_is_paid_for(column, best, ids):
    table, where = sweep(column, range(6), best, ids=ids), f"{column}={best}"
    with pytest.raises(InputError, match=r"does best on these rows, of 6.*--candidates 6"):
        certify_table(table, where=where, require="error<=5%")
    assert certify_table(table, where=where, candidates=6, require="error<=5%")
    assert certify_table(table, where=f"{column}=0").doubts == ()


def test_the_easiest_language_or_task_was_not_picked_from_a_sweep():
    assert certify_table(sweep("language", "abcdef", "c"), where="language=c").doubts == ()
    truths = [np.random.default_rng(seed).integers(2, size=N) for seed in range(10, 16)]
    tasks = pl.concat(
        rows(id=ROW, label=truth, prediction=guesses(0.02 if task == 2 else 0.035, truth), task=[task] * N)
        for task, truth in enumerate(truths)
    )
    assert certify_table(tasks, where="task=2").doubts == ()


def test_the_best_epoch_may_tie_with_another():
    table = sweep("epoch", range(6), 2)
    table = pl.concat([table.filter(epoch=2).with_columns(epoch=pl.lit(-1)), table])
    assert assumptions(certify_table(table, where="epoch=2")) == ["fixed-models"]


def test_two_choices_by_where_multiply():
    table = pl.concat(
        sweep("epoch", range(4), 1 if seed == 0 else None, seed=10 * seed).with_columns(seed=seed) for seed in range(3)
    )
    where = ["epoch=1", "seed=0"]
    assert "--candidates 12" in certify_table(table, where=where, candidates=4).doubts[0].text
    assert certify_table(table, where=where, candidates=12).doubts == ()
    assert any("--candidates 12" in note for note in certify_table(table, where=where).notes)


@pytest.mark.parametrize("command", [certify_table, pacwise.threshold_table])
def test_a_choice_of_rows_and_one_of_columns_multiply(command):
    table = sweep("epoch", range(6), 2)
    runs = {f"lr{seed}": np.tile(guesses(0.04, seed=seed), 6) for seed in range(20, 27)}
    table = table.with_columns(lr0="prediction", **runs)
    options = {"where": "epoch=2", "require": "error<=5%"}
    if command is pacwise.threshold_table:
        table = table.with_columns((pl.col("prediction", "^lr.*$") + pl.Series(np.tile(SURE, 6))) / 2)
        table, options = table.rename({"prediction": "score"}), {**options, "score": "score", "require": "recall>=80%"}
    with pytest.raises(InputError, match=r"of 6.*the best of 8 columns.*--candidates 48"):
        command(table, candidates=8, **options)
    assert command(table, candidates=48, **options)


def test_the_models_in_the_table_multiply_a_choice_of_rows_and_of_columns():
    table = sweep("epoch", range(6), 2)
    others = {f"pred_{seed}": np.tile(guesses(0.05, seed=seed), 6) for seed in range(20, 31)}
    table = table.rename({"prediction": "pred_best"}).with_columns(lr0="pred_best", lr1=others["pred_20"], **others)
    (doubt,) = certify_table(table, where="epoch=2", prediction="pred_*", candidates=72).doubts
    assert "--candidates 78" in doubt.text


@pytest.mark.parametrize("second", ["model_version", "weight_decay"])
def test_two_columns_that_name_one_run_count_it_once(second):
    table = sweep("lr", range(6), 2).with_columns((7 * pl.col("lr") % 6 + 1).alias(second))
    (doubt,) = certify_table(table, where=["lr=2", f"{second}=3"]).doubts
    assert "--candidates 6" in doubt.text


@pytest.mark.parametrize("key", ["prompt", "*", None])
def test_a_sweep_of_marks_shows_by_any_key_or_by_its_sizes(key):
    table = sweep("lr", range(6), 2).select("lr", "id", correct=pl.col("label") == pl.col("prediction"))
    table = table.drop("id") if key is None else pl.DataFrame([table["lr"], table["id"].alias(key), table["correct"]])
    assert assumptions(certify_table(table, where="lr=2", correct="correct")) == ["fixed-models"]


def test_the_last_name_in_the_alphabet_is_no_last_checkpoint():
    table = sweep("model", ["bert", "knn", "logreg", "svm", "resnet50"], "resnet50")
    assert assumptions(certify_table(table, where="model=resnet50")) == ["fixed-models"]


def test_a_plain_setting_or_one_that_is_far_ahead_was_no_lucky_pick():
    attacks = ["none", "fgsm", "pgd", "cw", "square"]
    assert certify_table(sweep("attack", attacks, "none"), where="attack=none").doubts == ()
    table = pl.concat(
        rows(id=IDS, prediction=guesses(0.02 if run == 2 else 0.1, seed=run + 1), lr=[run] * N) for run in range(6)
    )
    assert certify_table(table, where="lr=2").doubts == ()


@pytest.mark.parametrize(
    ("column", "value", "usual", "is_doubted"),
    [
        ("status", "no_answer", "done", True),
        ("tests", "skipped", "ran", True),
        ("file_compiles", "0", "1", True),
        ("label_parsed", "0", "1", True),
        ("status", "not_evaluated", "done", False),
        ("status", "skipped", "done", False),
        ("judged", "0", "1", False),
        ("grader", "b", "a", False),
    ],
)
def test_a_word_for_waiting_must_be_about_the_mark(column, value, usual, is_doubted):
    table = marks_unless(FAILED & (ROW > 10), id=IDS, **{column: np.where(FAILED, value, usual)})
    assert assumptions(certify_table(table, correct="correct", unlabelled="")) == ["random-sample"] * is_doubted


@pytest.mark.parametrize("write", [lambda own: repr(tuple(own)), lambda own: ";".join(own * 2).upper() or None])
def test_tries_show_in_any_spelling_where_only_their_rows_are_wrong(write):
    table = with_lists("x", [[OTHERS[row]] * int(FAILED[row]) for row in ROW], write, SURE > 0.02)
    assert "fixed-models" in assumptions(certify_table(table))


@pytest.mark.parametrize(("column", "is_right"), [("mentions", IS_RIGHT), ("runner_ups", ROW >= 0)])
def test_lists_of_other_things_in_an_example_are_no_tries(column, is_right):
    table = with_lists(column, [[OTHERS[row]] * int(FAILED[row]) for row in ROW], None, is_right)
    assert certify_table(table).doubts == ()


@pytest.mark.parametrize(("error", "doubts"), [(0.002, ["held-out"]), (0.02, [])])
def test_a_flag_of_any_name_on_rows_that_are_all_but_flawless_may_mark_training_rows(error, doubts):
    table = rows(prediction=np.where(FAILED, guesses(0.15), guesses(error, seed=2)), x=~FAILED)
    assert assumptions(certify_table(table)) == doubts


@pytest.mark.parametrize("column", ["used_as_few_shot", "few_shot"])
def test_the_worked_examples_of_a_prompt_are_training_rows(column):
    table = rows(prediction=np.where(FAILED, guesses(0.15), guesses(0.02, seed=2)), **{column: ~FAILED})
    assert assumptions(certify_table(table)) == ["held-out"]


@pytest.mark.parametrize(
    ("column", "values", "best", "doubts"),
    [
        ("model", ["claude-3", "gemini-1.5", "gpt-4", "llama-2", "phi-3"], "gpt-4", 1),
        (
            "checkpoint",
            [f"epoch={epoch}-acc=0.{96 if epoch == 3 else 90}" for epoch in range(6)],
            "epoch=3-acc=0.96",
            1,
        ),
        ("model", [f"v1.{minor}" for minor in range(6, 12)], "v1.9", 1),
        ("model", [f"v1.{minor}" for minor in range(6, 12)], "v1.11", 0),
        ("run_date", [f"2024-0{month}-{30 - month}" for month in range(1, 7)], "2024-06-24", 0),
        ("model_version", [f"1.{minor}" for minor in range(6, 12)], "1.9", 1),
        ("batch_size", [8, 16, 32, 64, 128], 128, 1),
    ],
)
def test_only_the_end_of_a_series_is_the_best_as_a_matter_of_course(column, values, best, doubts):
    assert len(certify_table(sweep(column, values, best), where=f"{column}={best}").doubts) == doubts


def test_the_marks_of_several_customers_are_no_sweep_for_being_numbered_alike():
    table = sweep("customer", "abcdef", "c").select("customer", correct=pl.col("label") == pl.col("prediction"))
    assert certify_table(table.with_columns(id=np.tile(ROW, 6)), where="customer=c").doubts == ()


def test_marks_that_share_their_mistakes_are_runs_under_any_name():
    noise = np.random.default_rng(7).random((6, N))
    table = pl.concat(
        pl.DataFrame({"id": ROW, "correct": IS_RIGHT & (noise[run] > 0.01 * (run != 2)), "x": run}) for run in range(6)
    )
    assert assumptions(certify_table(table, where="x=2")) == ["fixed-models"]


def test_a_run_that_broke_off_does_not_hide_the_choice():
    table = pl.concat([sweep("seed", range(6), 2), rows(id=IDS, prediction=TRUTH).with_columns(seed=6)[:20]])
    assert assumptions(certify_table(table, where="seed=2")) == ["fixed-models"]


@pytest.mark.parametrize("run", range(6))
def test_the_best_run_of_a_long_table_is_found_among_all_its_rows(run):
    places = np.random.default_rng(8).random((6, 30_000)).argsort()
    table = {"seed": np.arange(6).repeat(30_000), "correct": (places >= 1500 - (np.arange(6) == 2)[:, None]).ravel()}
    assert len(certify_table(table, where=f"seed={run}").doubts) == (run == 2)


def test_fractions_are_settings_under_any_name():
    table = sweep("dropout", [0.1, 0.2, 0.3, 0.4, 0.5, 0.6], 0.3)
    marks = table.select("dropout", correct=pl.col("label") == pl.col("prediction"))
    assert assumptions(certify_table(marks, where="dropout=0.3")) == ["fixed-models"]


def test_a_second_target_is_pointed_out():
    table = rows(priority_label=np.where(ROW % 3, "low", "high"), priority_prediction=np.where(ROW % 7, "low", "high"))
    note = "The claim is not about 'priority_label'. For that, give --label and --prediction."
    assert note in certify_table(table).notes
    assert note not in certify_table(table, label="label").notes
