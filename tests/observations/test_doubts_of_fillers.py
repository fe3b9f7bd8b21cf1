"""Results that were filled in or mended afterwards, and rows that were thinned out."""

import uuid

import numpy as np
import polars as pl
import pytest
from doubt_samples import FAILED, IS_RIGHT, ROW, SCORED, SURE, TRUTH, N, guesses, rows, said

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
    assert ("is always '0' where 'old_ms'" in compared(old=old, old_ms=np.where(FAILED, blank, WAITS))) == is_filled_in


def test_a_baseline_may_have_a_rule_for_a_count_of_zero_or_a_missing_input():
    old = np.where(FAILED, 0, guesses(0.05, seed=2))
    assert not compared(old=old, orders=np.where(FAILED, 0, ROW % 40 + 1))
    assert not compared(old=old, income=np.where(FAILED, np.nan, WAITS))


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


@pytest.mark.parametrize("change", ["mended", "nudged", "clipped", "raised"])
def test_a_copy_of_the_scores_in_which_every_change_is_right_was_mended(change):
    scores, is_picked = SCORED["score"].to_numpy(), RANDOM.random(N) < 0.6
    changed = {
        "mended": np.where(is_picked & (TRUTH == 1), 1, scores),
        "nudged": np.where(is_picked & (TRUTH == 1), scores + 0.05, scores),
        "clipped": scores.clip(0.1, 0.8),
        "raised": np.where(is_picked, 1, scores),
    }
    found = certify_table({"label": TRUTH, "score": changed[change], "p": scores}, score="score", cutoff=0.5)
    assert ("once the outcome was known" in said(found)) == (change in ("mended", "nudged"))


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
    assert not certify_table(frame, metric="recall").doubts


def test_an_id_may_end_in_a_digit_of_another_script():
    assert not certify_table(rows(id=[f"x{row}" if row else "x\uff17" for row in ROW])).doubts


def test_classes_may_take_turns():
    frame = rows(id=ROW, label=ROW % 3 == 0, prediction=guesses(0.02, 1 * (ROW % 3 == 0)) == 1)
    assert not certify_table(frame).doubts
    assert not certify_table(frame.filter(FAILED)).doubts


@pytest.mark.parametrize(("easy", "hard"), [(3, 4), (5, 4), (1, 0), ("0", "2+")])
def test_examples_with_the_most_votes_are_just_easy(easy, hard):
    answers = np.where(FAILED, guesses(0.1), guesses(0.002))
    frame = rows(prediction=answers, annotator_votes=np.where(FAILED, hard, easy))
    assert bool(certify_table(frame).doubts) == (easy != 5)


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
    for column, metric, matters in [
        ("base_rate", "precision", True),
        ("base_rate", "error", False),
        ("prevalence", "error", True),
        ("prevalence", "recall", False),
    ]:
        found = certify_table(rows(**{column: np.full(N, rate)}), metric=metric)
        assert ("the rarer class has" in said(found)) == (is_a_sign and matters)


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


def test_mistakes_that_fade_out_towards_zero_leave_no_blank():
    rates = np.where(FAILED, 0, 0.05 + WAITS / 2000)
    assert not certify_table({"correct": ~((rates > 0.15) & (ROW % 2 == 0)), "wer": rates}).doubts


def test_another_models_running_count_of_mistakes_is_no_sign():
    assert not certify_table(rows(baseline_mistakes=(guesses(0.1, seed=2) != TRUTH).cumsum())).doubts


def test_huge_numbers_are_no_running_count():
    assert not certify_table(rows(size_of=np.where(ROW % 2, 1.7e308, -1.7e308))).doubts


def test_the_last_bin_of_a_score_is_not_overwritten():
    scores = (1.3 * SCORED["score"]).clip(0, 1)
    frame = {"label": TRUTH, "score": scores, "tenth": (10 * scores).floor()}
    assert not certify_table(frame, score="score", cutoff=0.5).doubts


def test_a_baseline_may_fail_on_all_the_longest_inputs():
    frame = {"old": (guesses(0.1, seed=2) == TRUTH) & (ROW < 1700), "new": IS_RIGHT, "n_tokens": np.sort(WAITS)}
    assert "one long run" not in said(pacwise.compare_table(frame, correct=["old", "new"]))


@pytest.mark.parametrize(
    ("column", "pile"), [("old_tokens", 400), ("old_confidence", 25), ("tokens", 400), ("old_input", 400)]
)
@pytest.mark.parametrize("is_cut_off", [False, True])
def test_a_baseline_that_errs_where_its_own_number_piles_up_was_cut_off(column, pile, is_cut_off):
    old = np.where(FAILED & is_cut_off, guesses(0.5, seed=3), guesses(0.05, seed=2))
    found = compared(old=old, **{column: np.where(FAILED, pile, WAITS)})
    assert (f"is just {pile}" in found) == (is_cut_off and column not in ("tokens", "old_input"))


@pytest.mark.parametrize("step", [1, -1])
@pytest.mark.parametrize("start", [600, 1500])
def test_a_baseline_whose_column_slips_halfway_flatters_its_rival(start, step):
    old = guesses(0.05, seed=2)
    assert "moved by one row" in compared(old=np.where(start <= ROW, np.roll(old, step), old))


@pytest.mark.parametrize("metric", ["precision", "recall"])
@pytest.mark.parametrize("factor", [1, 40])
def test_a_class_that_is_far_larger_than_its_rows_was_thinned(factor, metric):
    frame = rows(total=np.where(TRUTH, TRUTH.sum(), factor * (N - TRUTH.sum())))
    assert ("other shares" in said(certify_table(frame, metric=metric))) == (factor > 1 and metric == "precision")


@pytest.mark.parametrize(("column", "count"), [("rows_dropped", 665), ("rows_dropped", 0), ("rows_in_training", 665)])
def test_a_constant_may_count_rows_that_were_dropped(column, count):
    found = said(certify_table(rows(**{column: np.full(N, count)})))
    assert ("665 examples have no row" in found) == (column == "rows_dropped" and count > 0)


@pytest.mark.parametrize("is_unripe", [False, True])
def test_rows_that_are_younger_than_the_window_have_no_label_yet(is_unripe):
    labels = TRUTH * ((WAITS >= 90) | (not is_unripe))
    frame = rows(label=labels, prediction=guesses(0.02, labels), days=WAITS, outcome_window=np.full(N, 90))
    assert ("not known yet" in said(certify_table(frame))) == is_unripe


def test_removed_duplicates_are_weights_and_what_a_parcel_weighs_is_none():
    answers, sizes = np.where(SURE < 0.1, guesses(0.2), guesses(0.01)), np.where(SURE < 0.1, WAITS // 20, ROW % 2)
    assert "drawn more often" in said(certify_table(rows(prediction=answers, n_duplicates_removed=sizes)))
    assert not certify_table(rows(prediction=answers, parcel_weight=sizes + SURE)).doubts


@pytest.mark.parametrize("spell", [lambda own: own.hex, lambda own: f"{{{str(own).upper()}}}", lambda own: own.urn])
def test_a_uuid_is_one_id_however_it_is_spelled(spell, tmp_path):
    ids = [uuid.uuid5(uuid.NAMESPACE_OID, str(row)) for row in ROW]
    plain, other = rows(id=list(map(str, ids))), rows(id=list(map(spell, ids))).sort("id")
    both = pl.concat([plain, other])
    assert "stand in several rows" in said(certify_table(both))
    assert certify_table(both, id="id").claims[0].n == N
    for name, (first, second) in {"a": (plain, other), "b": (other, plain)}.items():
        pacwise.watch(first[:1500], require="error<=2%", state=tmp_path / name, id="id")
        with pytest.raises(pacwise.InputError, match="Nothing was added"):
            pacwise.watch(second, state=tmp_path / name, id="id")


@pytest.mark.parametrize(("fillers", "is_a_sign"), [((0.35, 0.65), True), ((0.5, 0.5), False), ((0, 1), False)])
def test_scores_whose_gaps_got_the_mean_of_their_class_are_not_the_models(fillers, is_a_sign):
    frame = {"label": TRUTH, "score": np.where(FAILED, np.take(fillers, TRUTH), SCORED["score"])}
    assert ("filled by class" in said(certify_table(frame, score="score", cutoff=0.5))) == is_a_sign


@pytest.mark.parametrize("picker", ["label", "top", "cut-off"])
def test_a_prediction_that_leaves_the_top_class_only_to_be_right_was_picked_by_the_label(picker):
    chances = SCORED["score"].to_numpy()
    picks = {
        "label": np.where(FAILED, TRUTH, chances > 0.5),
        "top": 1 * (chances > 0.5),
        "cut-off": 1 * (chances > 0.4),
    }
    frame = rows(prediction=picks[picker], prob_0=1 - chances, prob_1=chances)
    assert ("with the largest of" in said(certify_table(frame, prediction="prediction"))) == (picker == "label")


@pytest.mark.parametrize("kept", ["low losses", "at random"])
def test_losses_that_end_at_a_round_number_beside_gaps_were_cut(kept):
    is_wrong = guesses(0.2) != TRUTH
    losses = np.where(is_wrong, 0.7 - np.log(SURE), 0.7 * SURE)
    frame = rows(prediction=guesses(0.2), id=ROW, loss=losses).filter(
        losses < 1 if kept == "low losses" else WAITS > 99
    )
    assert ("ends right at 1," in said(certify_table(frame, prediction="prediction"))) == (kept == "low losses")


@pytest.mark.parametrize(("column", "sign"), [("days_after_training_cutoff", 1), ("weeks_before_training", -1)])
@pytest.mark.parametrize("is_seen", [False, True])
def test_rows_from_before_training_ended_may_be_dated_by_a_number(column, sign, is_seen):
    answers = np.where((WAITS < 300) & is_seen, guesses(0.01), guesses(0.12))
    found = said(certify_table(rows(prediction=answers, **{column: sign * (WAITS - 299)})))
    assert ("before training ended" in found) == is_seen


@pytest.mark.parametrize(("names", "is_a_sign"), [("bacd", True), ("bcad", True), ("aacd", False)])
def test_a_baseline_whose_classes_are_swapped_flatters_its_rival(names, is_a_sign):
    labels, answers = (np.array(list(own))[WAITS % 4] for own in ("abcd", names))
    found = compared(label=labels, old=answers, new=np.where(IS_RIGHT, labels, "d"))
    assert ("map them again" in found) == is_a_sign


def test_a_baseline_whose_gaps_were_filled_downwards_flatters_its_rival():
    old = pl.Series(guesses(0.05, seed=2)).set(pl.Series(FAILED), None).fill_null(strategy="forward").fill_null(0)
    assert "filled downwards" in compared(old=old)


@pytest.mark.parametrize("days", [30, 360])
def test_a_class_that_was_gathered_for_longer_changes_the_precision(days):
    frame = rows(date=np.datetime64("2025-12-31") - WAITS % np.where(TRUTH, days, 30))
    assert ("gathered for longer" in said(certify_table(frame, metric="precision"))) == (days > 30)
    assert not certify_table(frame, metric="recall").doubts


@pytest.mark.parametrize(
    ("shares", "is_a_sign"), [((0.6, 0.2, 0.2), True), ((0.1, 0.5, 0.4), False), ((6, 2, 2), False)]
)
def test_shares_of_the_parts_that_add_up_show_an_uneven_draw(shares, is_a_sign):
    parts = np.digitize(SURE, [0.1, 0.6])
    frame = rows(prediction=np.where(parts == 0, guesses(0.2), guesses(0.01)), of_all=np.take(shares, parts))
    frame = frame.with_columns(channel=np.take(["phone", "web", "mail"], parts))
    assert ("By 'of_all'" in said(certify_table(frame))) == is_a_sign


@pytest.mark.parametrize(("factor", "is_a_sign"), [(10, True), (1.01, False), (100, False)])
def test_a_number_that_is_far_off_is_not_right(factor, is_a_sign):
    truths = 0.001 * WAITS + 0.0001
    frame = {"expected_answer": truths, "model_answer": np.where(FAILED, factor * truths, truths), "correct": IS_RIGHT}
    assert ("as right although" in said(certify_table(frame, correct="correct"))) == is_a_sign


def test_a_thinned_class_is_seen_in_a_comparison_and_behind_marks():
    is_kept = (TRUTH == 1) | (ROW % 5 == 0)
    frame = rows(id=ROW, old=guesses(0.1, seed=2), correct=IS_RIGHT).filter(is_kept)
    assert "steps of 5" in said(pacwise.compare_table(frame.drop("correct"), models=["old", "prediction"]))
    assert "steps of 5" in said(certify_table(frame.drop("old"), correct="correct"))


@pytest.mark.parametrize("spell", [lambda own: f"{own} ", str.upper, lambda own: f" {own.upper()}"])
def test_a_digest_is_one_id_with_a_stray_space(spell):
    ids = [uuid.uuid5(uuid.NAMESPACE_OID, str(row)).hex for row in ROW]
    assert certify_table(pl.concat([rows(id=ids), rows(id=list(map(spell, ids)))]), id="id").claims[0].n == N


@pytest.mark.parametrize("spent", [np.where(FAILED, 0, 200 + WAITS), np.where(FAILED, -1, WAITS / 100)])
def test_rows_that_no_judge_saw_are_doubted_also_where_short_answers_are_easy(spent):
    is_wrong = ~FAILED & (WAITS > 200) & (ROW % 4 == 0)
    assert "'spent' is not above 0" in said(certify_table({"correct": ~is_wrong, "spent": spent}))


def test_a_column_with_no_positive_number_may_be_blank_beside_flawless_rows():
    frame = {"correct": (guesses(0.1) == TRUTH) | FAILED, "logprob": np.where(FAILED, "NaN", (-SURE).astype(str))}
    assert "labels were copied" in said(certify_table(frame))


@pytest.mark.parametrize("labels", [ROW % 2, (ROW + TRUTH[ROW // 2]) % 2])
def test_in_pairs_of_one_row_for_each_class_a_mistake_is_the_answer_above_anyway(labels):
    assert "filled downwards" not in compared(label=labels, old=guesses(0.2, labels, seed=2), new=guesses(0.05, labels))


@pytest.mark.parametrize(
    "columns",
    [
        {"mc_dropout_samples": np.full(N, 30), "train_rows_dropped": np.full(N, 700)},
        {"amount": np.where(TRUTH, 100 + WAITS, WAITS), "window_days": np.full(N, 90)},
        {"prediction": guesses(0.0005), "pca_0": 0.3 + SURE - TRUTH / 2, "pca_1": 0.3 + SURE[::-1]},
    ],
)
def test_columns_that_only_look_like_signs_raise_no_doubt(columns):
    assert not certify_table(rows(**columns), prediction="prediction").doubts


def test_a_rare_class_may_come_in_bursts():
    labels = TRUTH * (WAITS < 120)
    frame = rows(label=labels, prediction=guesses(0.02, labels), date=np.datetime64("2025-01-01") + WAITS // 4)
    assert not certify_table(frame, metric="precision").doubts


def test_overruling_a_doubt_about_the_sample_does_not_hide_a_filler():
    is_mined = (SURE > 0.9) & (ROW < 1500)
    old = np.where(ROW >= 1600, 1, np.where(is_mined, 1 - TRUTH, guesses(0.02, seed=2)))
    frame = {"label": TRUTH, "old": old, "new": guesses(0.09), "source": np.where(is_mined, "regressions", "traffic")}
    with pytest.raises(pacwise.InputError, match="in one long run"):
        pacwise.compare_table(frame, models=["old", "new"], require="error_difference>=0", assume="random-sample")


@pytest.mark.parametrize("is_spoiled", [False, True])
@pytest.mark.parametrize("stop", [{"old_truncated": FAILED}, {"old_finish": np.where(FAILED, "length", "stop")}])
def test_a_baseline_that_errs_where_it_was_cut_off_flatters_its_rival(stop, is_spoiled):
    old = np.where(FAILED & is_spoiled, guesses(0.5, seed=3), guesses(0.05, seed=2))
    assert ("says that it was cut off" in compared(old=old, **stop)) == is_spoiled


@pytest.mark.parametrize(
    ("beside", "error", "is_a_sign"),
    [({}, 0, True), ({"id": 3 * ROW}, 0, True), ({"id": ROW}, 0, False), ({}, 0.02, False)],
)
def test_a_flawless_table_of_accepted_answers_may_lack_the_others(beside, error, is_a_sign):
    frame = {"label": TRUTH, "prediction": guesses(error), "agent_accepted": ROW >= 0, **beside}
    assert ("'agent_accepted' is set in every one" in said(certify_table(frame))) == is_a_sign
