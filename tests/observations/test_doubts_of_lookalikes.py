"""Columns and values whose names alone would mislead."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import ANSWERS, FAILED, IS_RIGHT, ROW, SURE, TRUTH, N, guesses, rows

import pacwise
from pacwise import InputError, certify_table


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


def test_a_status_that_is_always_ok_is_no_model_that_was_left_out():
    notes = certify_table({"correct": IS_RIGHT, "status": ["ok"] * N}).notes
    assert not any("--candidates" in note for note in notes)


@pytest.mark.parametrize(("third", "passes"), [("coder_34b_compiled", False), ("coder_70b_correct", True)])
def test_another_mark_of_one_model_is_no_rival(third, passes):
    poor = {f"coder_{size}b_correct": guesses(0.25, seed=size) == TRUTH for size in (7, 34)}
    frame = {"task_id": ROW, **poor, third: IS_RIGHT}
    assert certify_table(frame, correct="coder_*", require="error<=5%").passed == passes


@pytest.mark.parametrize(("easy", "doubts"), [("invalid", 0), ("fitted", 1)])
def test_valid_beside_invalid_is_no_split(easy, doubts):
    frame = rows(prediction=np.where(FAILED, guesses(0.1), guesses(0.01)), form=np.where(FAILED, "valid", easy))
    assert len(certify_table(frame).doubts) == doubts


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


@pytest.mark.parametrize(
    ("name", "doubts"), [("pred_human_feedback_tuned", 0), ("pred_human_feedback", 1), ("pred_human_trained", 1)]
)
def test_a_model_may_be_named_for_the_people_it_was_tuned_by(name, doubts):
    frame = {"label": TRUTH, "pred_zero_shot": guesses(0.1, seed=2), name: guesses(0.04)}
    assert len(certify_table(frame).doubts) == doubts


@pytest.mark.parametrize(("heavy_mistakes", "doubts"), [(3, 0), (6, 1)])
def test_a_few_mistakes_may_fall_on_heavy_parcels_by_chance(heavy_mistakes, doubts):
    weights = np.sort(np.random.default_rng(0).gamma(2, 3, 900).round(1))
    is_wrong = np.isin(np.arange(900), [*range(300, 700, 50), *range(896 - heavy_mistakes, 896)])
    frame = pl.DataFrame({"weight": weights, "label": TRUTH[:900], "prediction": TRUTH[:900] ^ is_wrong})
    assert len(certify_table(frame.sample(fraction=1, shuffle=True, seed=0)).doubts) == doubts


@pytest.mark.parametrize("are_marks", [False, True])
def test_a_stock_refusal_or_a_long_input_may_always_be_wrong(are_marks):
    tokens = np.random.default_rng(3).integers(1, 5300, N)
    replies = np.where(
        tokens > 5000, "I am sorry, but I cannot help with that.", np.char.add("It follows from the clause ", ANSWERS)
    )
    beside = {"id": ROW, "n_tokens": tokens, "response": replies}
    results = {"correct": tokens <= 5000} if are_marks else {"label": TRUTH, "prediction": TRUTH ^ (tokens > 5000)}
    assert not certify_table({**beside, **results}, id="id").doubts
