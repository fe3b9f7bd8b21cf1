"""An option, or its default, that makes the claim about something easier than was meant does not pass a gate."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import ROW, SURE, TRUTH, guesses, pipe, rows

import pacwise
from pacwise import InputError, certify_table, compare_table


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


def test_a_percentage_of_a_rating_is_refused():
    frame, scale = {"a": 10 * SURE, "b": 9 * SURE}, {"reward": ["a", "b"], "loss_range": (0, 10)}
    with pytest.raises(InputError, match="run from 0 to 10"):
        certify_table(frame, require="reward>=80%", **scale)
    with pytest.raises(InputError, match="run from 0 to 10"):
        compare_table(frame, require="reward_difference>=10%", **scale)
    assert certify_table(frame, require="reward>=4", **scale).passed
    assert certify_table({"a": SURE}, reward="a", require="reward>=40%").passed


@pytest.mark.parametrize(("names", "is_doubted"), [(["malignant", "benign"], True), (["benign", "malignant"], False)])
def test_a_guessed_positive_class_that_is_called_harmless_is_doubted(names, is_doubted):
    frame = rows(target_name=np.array(names)[TRUTH])
    assert bool(certify_table(frame, metric="recall").doubts) == is_doubted
    assert not certify_table(frame, metric="recall", positive=1).doubts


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


def test_swapped_options_stop_a_gate():
    frame = {"ground_truth": TRUTH, "model_output": TRUTH * (SURE < 0.6)}
    with pytest.raises(InputError, match="are swapped"):
        certify_table(frame, label="model_output", prediction="ground_truth", require="recall>=0.9")


def test_a_word_error_rate_is_no_reward():
    rows = {"wer_large": np.random.default_rng(0).random(100)}
    assert "says the opposite" in certify_table(rows, reward="wer_large").doubts[0].text


@pytest.mark.parametrize(
    ("frame", "options", "sign"),
    [
        (pl.DataFrame({"is_wrong": ROW % 99 > 0}), {"correct": "is_wrong"}, "its name says the opposite"),
        (rows().rename({"prediction": "oof_pred"}), {}, "cross-validated"),
        (rows(label=pl.Series(TRUTH).set(pl.Series(guesses(0.02) == 0), None)), {}, "of the rows have a label"),
        (rows(ok=guesses(0.02) == TRUTH), {"where": "ok=true"}, "--where"),
    ],
)
def test_a_pipe_is_doubted_for_its_options_and_for_the_rows_that_it_skips(monkeypatch, frame, options, sign):
    pipe(monkeypatch, frame)
    with pytest.raises(InputError, match=sign):
        pacwise.watch("-", require="error<=0.1", **options)


@pytest.mark.parametrize(("yes", "no"), [("Yes", "No"), ("Y", "N"), ("TRUE", "FALSE"), ("1", "0")])
def test_the_cure_for_a_flag_of_training_rows_spells_its_value_as_the_file_does(yes, no):
    frame = rows(used_for_training=np.where(np.arange(TRUTH.size) % 2, yes, no))
    with pytest.raises(InputError, match=f"--where used_for_training={no}\\."):
        certify_table(frame, require="error<=0.1")
    assert certify_table(frame, where=f"used_for_training={no}", require="error<=0.1").passed
