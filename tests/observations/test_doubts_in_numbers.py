"""A number beside the results can tell of a fault as a word does: a zero, a time limit, a rate."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import FAILED, IS_RIGHT, ROW, SURE, TRUTH, N, guesses, rows, said

import pacwise
from pacwise import InputError, certify_table

WAITS = np.random.default_rng(7).lognormal(5, 0.4, N).round()


@pytest.mark.parametrize("column", ["neg_keep_rate", "kept_negatives", "majority_downsampled_by"])
@pytest.mark.parametrize(("value", "is_a_sign"), [("0.04", True), ("1%", True), ("1.0", False), ("false", False)])
def test_a_constant_may_say_that_one_class_was_thinned(column, value, is_a_sign):
    assert (f"By '{column}'" in said(certify_table(rows(**{column: [value] * N})))) == is_a_sign


@pytest.mark.parametrize("column", ["review_seconds", "n_annotators"])
@pytest.mark.parametrize("were_copied", [False, True])
def test_labels_that_took_no_effort_may_be_copies(column, were_copied):
    predictions = np.where(FAILED | (not were_copied), guesses(0.1), TRUTH)
    frame = rows(prediction=predictions, **{column: FAILED * (2 + ROW % 30)})
    assert (f"'{column}' is not above 0" in said(certify_table(frame))) == were_copied


@pytest.mark.parametrize(("error", "is_a_sign"), [(0.003, True), (0.05, False)])
def test_a_count_with_two_values_marks_training_rows_as_a_flag_does(error, is_a_sign):
    frame = rows(prediction=np.where(FAILED, guesses(0.2), guesses(error)), passes=3 * ~FAILED)
    assert ("trained on those rows" in said(certify_table(frame))) == is_a_sign


@pytest.mark.parametrize("slack", [0, 20])
@pytest.mark.parametrize("are_credited", [False, True])
def test_rows_at_a_time_limit_are_hardly_all_right(slack, are_credited):
    is_late = SURE < 0.08
    waits = np.where(is_late, 30_000 + ROW % (slack + 1), WAITS)
    frame = pl.DataFrame({"correct": np.where(is_late, are_credited, IS_RIGHT), "latency_ms": waits})
    assert ("time limit" in said(certify_table(frame))) == are_credited


def test_slow_rows_and_long_clips_are_at_no_time_limit():
    for waits in (np.where(SURE < 0.08, 20 * WAITS, WAITS), np.minimum(WAITS, 240)):
        assert not certify_table(
            pl.DataFrame({"correct": IS_RIGHT | (waits >= np.quantile(waits, 0.9)), "seconds": waits})
        ).doubts


@pytest.mark.parametrize("has_answered", [False, True])
def test_a_baseline_that_ran_out_of_time_flatters_its_rival(has_answered):
    is_late = SURE < 0.2
    old = np.where(is_late & (not has_answered), 0, guesses(0.05, seed=2))
    frame = pl.DataFrame({"label": TRUTH, "old": old, "new": guesses(0.08), "old_ms": np.where(is_late, 30_000, WAITS)})
    assert ("'old_ms' tells of a failure" in said(pacwise.compare_table(frame, models=["old", "new"]))) != has_answered


@pytest.mark.parametrize("is_one_sided", [False, True])
def test_labels_may_have_been_changed_only_in_favour_of_one_model(is_one_sided):
    old, new = guesses(0.06, seed=2), guesses(0.1, seed=3)
    labels, earlier = (np.where(SURE < 0.5, new, TRUTH), TRUTH) if is_one_sided else (TRUTH, guesses(0.05, seed=4))
    frame = pl.DataFrame({"label": labels, "old": old, "new": new, "label_v1": earlier})
    certificate = pacwise.compare_table(frame, label="label", models=["old", "new"])
    assert ("it equals 'new'" in said(certificate)) == is_one_sided


@pytest.mark.parametrize("column", ["running_accuracy", "error_so_far"])
@pytest.mark.parametrize("scale", [1, 100])
def test_a_running_rate_shows_the_mistakes_that_have_no_row(column, scale):
    is_wrong = guesses(0.08) != TRUTH
    errors = is_wrong.cumsum() / (ROW + 1)
    frame = rows(prediction=guesses(0.08), **{column: scale * (errors if "error" in column else 1 - errors)})
    assert not certify_table(frame).doubts
    assert not certify_table(frame.sample(fraction=1, shuffle=True, seed=0)).doubts
    with pytest.raises(InputError, match=f"By '{column}'"):
        certify_table(frame.filter(~is_wrong | (SURE < 0.1)), require="error<=5%")


def test_a_count_of_the_trouble_that_mistakes_cause_is_no_weight():
    transfers = np.where(IS_RIGHT, (SURE < 0.08) * (1 + ROW % 2), 1 + ROW % 4)
    assert not certify_table(rows(transfer_count=transfers)).doubts
    assert "By 'n_duplicates'" in said(certify_table(rows(n_duplicates=transfers * np.where(IS_RIGHT, 1, 50))))


def test_a_count_of_any_name_may_be_one_of_tries():
    tries = np.where(FAILED, 2 + ROW % 2, 1)
    frame = pl.DataFrame({"correct": (tries < 3) | (SURE > 0.08), "n_generations": tries})
    assert "give the first try" in said(certify_table(frame))


@pytest.mark.parametrize("column", ["review_seconds", "lead_time"])
def test_labels_that_took_a_moment_may_be_copies(column):
    spread = np.random.default_rng(8).lognormal(0, 0.4, N)
    frame = rows(prediction=np.where(FAILED, guesses(0.15), TRUTH), **{column: spread * np.where(FAILED, 20, 0.6)})
    assert f"'{column}' is not above" in said(certify_table(frame))
    assert not certify_table(frame.with_columns(**{column: spread * np.where(FAILED, 20, 8)})).doubts


@pytest.mark.parametrize("column", ["Handling minutes", "hours_to_close", "seconds"])
def test_the_time_that_a_mistake_costs_is_no_weight(column):
    assert not certify_table(rows(**{column: np.where(IS_RIGHT, 1 + ROW % 3, 10 + ROW % 35)})).doubts


@pytest.mark.parametrize("column", ["model_fitted_on", "snapshot"])
@pytest.mark.parametrize(("error", "is_a_sign"), [(0.02, True), (0.2, False)])
def test_the_date_of_a_model_may_be_the_end_of_training(column, error, is_a_sign):
    days = (np.datetime64("2025-03-01") + ROW // 10).astype(str)
    frame = rows(prediction=np.where(ROW < 1500, guesses(error), guesses(0.2)), day=days, **{column: [days[1499]] * N})
    assert ("look like training rows" in said(certify_table(frame))) == is_a_sign


@pytest.mark.parametrize("filler", [0.0, None])
@pytest.mark.parametrize("has_answered", [False, True])
def test_a_baseline_whose_run_broke_off_flatters_its_rival(filler, has_answered):
    is_left = (ROW >= 1700) & (not has_answered)
    sure = pl.Series(0.5 + SURE / 2).scatter(np.arange(1700, N), filler)
    frame = {"label": TRUTH, "old": guesses(0.05, seed=2) * ~is_left, "new": guesses(0.09), "old_conf": sure}
    assert ("'old_conf' tells of" in said(pacwise.compare_table(frame, models=["old", "new"]))) != has_answered


def test_one_class_may_have_been_thinned_at_several_rates():
    assert "By 'mult'" in said(certify_table(rows(mult=np.where(TRUTH, 1, np.take([20, 50, 100], ROW % 3)))))
    assert not certify_table(rows(mult=np.take([1, 20, 50], ROW % 3))).doubts


def test_the_date_of_fitting_does_not_hide_the_end_of_the_training_rows():
    days = (np.datetime64("2025-03-01") + ROW // 10).astype(str)
    dates = {"trained_at": ["2026-01-01"] * N, "train_end_date": [days[1499]] * N, "day": days}
    frame = rows(prediction=np.where(ROW < 1500, guesses(0.02), guesses(0.2)), **dates)
    assert "not after 'train_end_date'" in said(certify_table(frame))
    assert not certify_table(frame.rename({"train_end_date": "campaign_start"})).doubts


@pytest.mark.parametrize("column", ["n_suppressed", "extra_count", "seen_last_30_days"])
def test_a_few_rows_may_stand_for_many(column):
    counts = np.where(SURE < 0.1, 20 + ROW % 180, column.startswith("seen"))
    frame = rows(prediction=np.where(SURE < 0.1, guesses(0.35), guesses(0.005)), **{column: counts})
    assert f"By '{column}'" in said(certify_table(frame))


@pytest.mark.parametrize(
    "beside",
    [
        {"label_nll": FAILED * SURE},
        {"amount_spent": FAILED * (1 + ROW % 50)},
        {"keep_negatives": [True] * N},
        {"num_sampled_negatives": [99] * N},
        {"review_seconds": (1 + ROW % 7) * 2.5e307},
        {"doc_type": np.where(FAILED, np.take(["scan", "fax", "photo"], ROW % 3), "digital")},
        {"duration_s": np.where(SURE > 0.9, 30, WAITS / 40)},
    ],
    ids=min,
)
def test_ordinary_columns_go_with_easy_rows(beside):
    assert not certify_table(rows(prediction=np.where(FAILED, guesses(0.1), TRUTH), **beside)).doubts


def test_a_running_error_in_percent_may_stay_under_one():
    is_wrong = guesses(0.005) != TRUTH
    is_wrong[:300] = False
    assert not certify_table({"correct": ~is_wrong, "running_error": 100 * is_wrong.cumsum() / (ROW + 1)}).doubts


def test_ids_may_need_all_of_64_bits():
    frame = rows(id=np.random.default_rng(9).integers(2**64, size=N, dtype=np.uint64))
    assert not certify_table(frame).doubts
    assert "'id' stand in several rows" in said(certify_table(pl.concat([frame, frame])))
    assert certify_table(pl.concat([frame, frame]), id="id").claims[0].n == N


def test_a_running_number_names_examples():
    frame = rows(running_number=ROW + 1)
    twice = pl.concat([frame, frame]).sample(fraction=1, shuffle=True, seed=0)
    assert "'running_number' stand in several rows" in said(certify_table(twice))


def test_the_rows_own_date_may_stand_still_in_the_first_rows():
    is_early = np.arange(6000) < 4500
    later = (np.datetime64("2025-06-01") + np.arange(6000) // 10).astype(str)
    frame = pl.DataFrame({"correct": np.random.default_rng(0).random(6000) > np.where(is_early, 0.01, 0.2)})
    frame = frame.with_columns(snapshot=np.where(is_early, "2025-01-01", later), train_end=pl.lit("2025-03-01"))
    assert "'snapshot' is not after 'train_end'" in said(certify_table(frame))


@pytest.mark.parametrize(("regulars", "others"), [(12, 1500), (20, 100)])
def test_a_dozen_subjects_with_many_rows_are_no_common_values(regulars, others):
    random = np.random.default_rng(0)
    numbers, labels = (
        random.choice(90_000, regulars + others, replace=False),
        random.integers(3, size=regulars + others),
    )
    sizes = np.r_[random.integers(55, 200, regulars), np.ones(others, int)]
    who = random.permutation(np.repeat(np.arange(sizes.size), sizes))
    frame = {"member": numbers[who], "label": labels[who], "prediction": labels[who]}
    assert "'member' stand in several rows" in said(certify_table(frame))
