"""Results that were filled in or mended afterwards, and rows that were thinned out."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import FAILED, ROW, SCORED, SURE, TRUTH, N, guesses, rows, said

import pacwise
from pacwise import certify_table

RANDOM = np.random.default_rng(5)
WAITS = RANDOM.integers(40, 400, N)


def compared(**columns):
    frame = {"label": TRUTH, "old": guesses(0.05, seed=2), "new": guesses(0.09), **columns}
    return said(pacwise.compare_table(frame, models=["old", "new"]))


@pytest.mark.parametrize("blank", [-1, 0, np.nan])
@pytest.mark.parametrize("is_filled_in", [False, True])
def test_a_baseline_that_gets_a_default_where_it_was_not_called_flatters_its_rival(blank, is_filled_in):
    old = np.where(FAILED & is_filled_in, 0, guesses(0.05, seed=2))
    assert ("is always '0' where 'wait'" in compared(old=old, wait=np.where(FAILED, blank, WAITS))) == is_filled_in


def test_a_baseline_may_have_a_rule_for_a_count_of_zero():
    assert not compared(old=np.where(FAILED, 0, guesses(0.05, seed=2)), orders=np.where(FAILED, 0, ROW % 40 + 1))


@pytest.mark.parametrize("start", [0, 900, 1600])
def test_a_baseline_that_stands_still_flatters_its_rival(start):
    is_inside = (start <= ROW) & (start + 400 > ROW)
    assert "in one long run" in compared(old=np.where(is_inside, 1, guesses(0.05, seed=2)))


@pytest.mark.parametrize("order", [["label"], ["old"], ["new"], ["label", "old"], ["old", "new"], ["shop", "old"]])
def test_sorted_rows_are_no_standstill(order):
    old = np.where(FAILED, 0, guesses(0.05, seed=2))
    frame = pl.DataFrame({"label": TRUTH, "old": old, "new": guesses(0.02), "shop": ROW % 2}).sort(order)
    assert not compared(**frame.to_dict())


@pytest.mark.parametrize("is_a_task", [False, True])
def test_marks_that_end_in_a_run_of_mistakes_flatter_the_rival_unless_that_is_a_task(is_a_task):
    is_last = ROW >= 1700
    frame = {"old": (guesses(0.1, seed=2) == TRUTH) & ~is_last, "new": guesses(0.1) == TRUTH}
    frame["topic"] = np.where(is_last if is_a_task else FAILED, "law", "art")
    assert ("in one long run" in said(pacwise.compare_table(frame, correct=["old", "new"]))) != is_a_task


@pytest.mark.parametrize("blank", [-1, 0])
@pytest.mark.parametrize("is_free", [False, True])
def test_rows_that_no_judge_spent_anything_on_cannot_all_be_right(blank, is_free):
    frame = {"correct": (guesses(0.1) == TRUTH) | (FAILED & is_free), "spent": np.where(FAILED, blank, WAITS)}
    assert ("'spent' is not above 0" in said(certify_table(frame))) == is_free


@pytest.mark.parametrize(("model", "draft"), [("prediction", "prediction_raw"), ("pred_fixed", "pred")])
@pytest.mark.parametrize("is_mended", [False, True])
def test_a_copy_of_the_predictions_in_which_every_change_is_right_was_mended(model, draft, is_mended):
    answers = np.where(SURE < 0.8, TRUTH if is_mended else guesses(0.03, seed=3), guesses(0.12))
    frame = {"label": TRUTH, model: answers, draft: guesses(0.12)}
    for options in ({}, {"prediction": model}):
        assert ("once the outcome was known" in said(certify_table(frame, **options))) == is_mended


@pytest.mark.parametrize("change", ["mended", "clipped", "raised"])
def test_a_copy_of_the_scores_in_which_every_change_is_right_was_mended(change):
    scores, is_picked = SCORED["score"].to_numpy(), RANDOM.random(N) < 0.6
    changed = {
        "mended": np.where(is_picked & (TRUTH == 1), 1, scores),
        "clipped": scores.clip(0.1, 0.8),
        "raised": np.where(is_picked, 1, scores),
    }
    found = certify_table({"label": TRUTH, "score": changed[change], "p": scores}, score="score", cutoff=0.5)
    assert ("once the outcome was known" in said(found)) == (change == "mended")


@pytest.mark.parametrize("column", ["n_wrong_so_far", "tally"])
@pytest.mark.parametrize("are_lost", [False, True])
def test_a_running_count_of_mistakes_shows_those_that_lost_their_rows(column, are_lost):
    is_wrong = guesses(0.12) != TRUTH
    frame = rows(prediction=guesses(0.12), **{column: is_wrong.cumsum()}).filter(~is_wrong | FAILED | (not are_lost))
    assert (f"'{column}' rises by" in said(certify_table(frame))) == are_lost


def test_a_running_count_of_something_else_is_no_sign():
    assert not certify_table(rows(tally=FAILED.cumsum())).doubts


@pytest.mark.parametrize(("step", "is_cut"), [(1, False), (1, True), (7, True)])
def test_any_numbering_shows_that_unsure_rows_were_dropped(step, is_cut):
    frame = rows(confidence=0.6 + 0.4 * SURE, ticket_no=step * ROW).filter(pl.col("confidence") > 0.7 * is_cut)
    assert ("'ticket_no' has gaps" in said(certify_table(frame))) == (is_cut and step == 1)


@pytest.mark.parametrize("shape", ["{}", "T-{}"])
@pytest.mark.parametrize("thinned", [[0], [0, 1], []])
def test_ids_at_even_steps_in_one_class_show_that_it_was_thinned(shape, thinned):
    frame = rows(id=[shape.format(row) for row in ROW]).filter(~np.isin(TRUTH, thinned) | (ROW % 5 == 2))
    assert ("In the class '0', 'id' goes in steps of 5" in said(certify_table(frame))) == (thinned == [0])


def test_classes_may_take_turns():
    frame = rows(id=ROW, label=ROW % 3 == 0, prediction=guesses(0.02, 1 * (ROW % 3 == 0)) == 1)
    assert not certify_table(frame).doubts
    assert not certify_table(frame.filter(FAILED)).doubts


@pytest.mark.parametrize("easy", [3, 5])
def test_examples_with_the_most_votes_are_just_easy(easy):
    answers = np.where(FAILED, guesses(0.1), guesses(0.002))
    frame = rows(prediction=answers, annotator_votes=np.where(FAILED, 4, easy))
    assert bool(certify_table(frame).doubts) == (easy == 3)


@pytest.mark.parametrize("size", [1, 30])
def test_a_note_gives_the_error_per_row_where_large_clusters_go_worse(size):
    is_wrong = ROW % 50 == 0
    places = np.repeat(ROW, np.where(is_wrong, size, 2))
    notes = " ".join(certify_table({"correct": ~is_wrong[places], "user": places}, cluster="user").notes)
    assert ("23.44% of all rows are wrong, against 2.00%" in notes) == (size == 30)


@pytest.mark.parametrize(
    ("sizes", "is_counted", "is_a_sign"),
    [
        ((9000, 3000), True, True),
        ((9000, 3000), False, False),
        ((9000, (~FAILED).sum()), False, True),
        ((3 * FAILED.sum(), 3 * (~FAILED).sum()), True, False),
    ],
)
def test_sizes_beside_the_counts_of_their_parts_show_an_uneven_draw(sizes, is_counted, is_a_sign):
    answers = np.where(FAILED, guesses(0.1), guesses(0.01))
    frame = rows(prediction=answers, band=np.where(FAILED, "low", "high"), big=np.where(FAILED, *sizes))
    frame = frame.with_columns(small=pl.len().over("band")) if is_counted else frame
    assert ("By 'big'" in said(certify_table(frame))) == is_a_sign


@pytest.mark.parametrize(("rate", "is_a_sign"), [(0.1, True), (0.9, True), (0.45, False), (3, False)])
def test_a_base_rate_that_the_labels_belie_is_a_sign(rate, is_a_sign):
    assert ("the rarer class has" in said(certify_table(rows(base_rate=np.full(N, rate))))) == is_a_sign


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("is_handed_over", [False, True])
def test_mistakes_that_stop_dead_where_they_were_worst_were_handed_over(sign, is_handed_over):
    is_wrong = (np.random.default_rng(1).random(N) < 0.6 * (1 - SURE) ** 6) & ~((SURE < 0.1) & is_handed_over)
    frame = rows(prediction=TRUTH ^ is_wrong, gap=sign * SURE, lane=np.where(SURE < 0.1, "b", "a"))
    assert ("Mistakes pile up as 'gap'" in said(certify_table(frame))) == is_handed_over


def test_a_chance_whose_low_band_is_flawless_is_no_handover():
    chances = 1 / (1 + np.exp(-4 * (2 * TRUTH - 1 + 0.6 * np.random.default_rng(1).normal(size=N))))
    frame = rows(prediction=1 * (chances > 0.5), p=chances, band=np.where(chances < 0.4, "low", "high"))
    assert not certify_table(frame, prediction="prediction").doubts


@pytest.mark.parametrize("kind", ["overwritten", "band", "mixed"])
def test_top_scores_just_where_a_flag_is_set_were_overwritten(kind):
    is_set = {"overwritten": FAILED & (TRUTH == 1), "band": SCORED["score"].to_numpy() > 0.8, "mixed": FAILED}[kind]
    scores = SCORED["score"].clip(0, 0.9) if kind == "band" else np.where(is_set, 1, SCORED["score"])
    found = certify_table({"label": TRUTH, "score": scores, "late": is_set}, score="score", cutoff=0.5)
    assert ("just where 'late'" in said(found)) == (kind == "overwritten")


@pytest.mark.parametrize("kind", ["borrowed", "own", "both blank"])
def test_a_model_that_equals_the_other_wherever_its_own_column_is_blank_borrowed_those_answers(kind):
    old, blank = guesses(0.05, seed=2), np.where(FAILED, np.nan, SURE)
    new = np.where(FAILED & (kind != "own"), old, guesses(0.01))
    found = compared(old=old, new=new, new_wait=blank, old_wait=blank if kind == "both blank" else SURE)
    assert ("'new' always equals 'old'" in found) == (kind == "borrowed")


@pytest.mark.parametrize(("reply", "is_a_sign"), [("A, B, C, D", True), ("A or C", True), ("It is {}, I think", False)])
def test_a_reply_that_lists_several_options_is_not_right(reply, is_a_sign):
    options = np.array(list("ABCD"))[ROW % 4]
    replies = np.where(FAILED, [reply.format(option) for option in options], options)
    frame = {"reference": options, "response": replies, "correct": ROW % 50 > 0}
    assert ("list several" in said(certify_table(frame, correct="correct"))) == is_a_sign


@pytest.mark.parametrize("has_abs", [False, True])
def test_a_tolerance_without_an_absolute_value_passes_answers_that_are_too_low(has_abs):
    gaps = np.where(SURE < 0.05, 7.5, np.where(FAILED, np.where(ROW % 2, -7.5, 0.01), 0))
    frame = {"due": WAITS / 4, "read": WAITS / 4 + gaps, "correct": (abs(gaps) if has_abs else gaps) < 0.1}
    assert ("lacks an absolute value" in said(certify_table(frame, correct="correct"))) != has_abs
