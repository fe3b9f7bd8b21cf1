"""Mistakes that lack a label, or that a --where drops, for a reason that a column shows."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import ANSWERS, FAILED, ROW, SURE, TRUTH, N, guesses, pipe, rows

import pacwise
from pacwise import InputError, certify_table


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
        ("status", "undone", "kept", True),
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


def test_rows_that_await_review_hide_no_gap_among_the_reviewed():
    is_done, is_wrong = np.random.default_rng(3).random(N) < 0.3, guesses(0.1) != TRUTH
    resolution = pl.Series(np.where(is_wrong, "disputed", "agreed")).set(pl.Series(~is_done), None)
    more = {"review_status": np.where(is_done, "done", "pending"), "resolution": resolution}
    frame = labelled_unless(~is_done | (is_wrong & (SURE < 0.75)), prediction=guesses(0.1), **more)
    assert "'resolution' is 'disputed'" in certify_table(frame, where="review_status=done").doubts[0].text


def test_texts_that_are_all_different_give_no_reason_for_a_missing_label():
    frame = labelled_unless(SURE > 0.1, prediction=TRUTH, reasoning=np.char.add("Because of clause ", ANSWERS))
    assert not certify_table(frame).doubts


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


def test_each_missing_label_may_have_a_reason_of_its_own():
    frame = labelled_unless(
        FAILED, prediction=TRUTH, status=np.where(FAILED, np.char.add("moved to ", ANSWERS), "done")
    )
    assert "'status' is 'moved to" in certify_table(frame).doubts[0].text


def test_a_product_named_auto_is_no_unchecked_row():
    frame = rows(product=np.where(SURE < 0.3 + 0.3 * TRUTH, "mortgage", "auto_loan"))
    assert not certify_table(frame, where="product=mortgage").doubts


@pytest.mark.parametrize("beside", [{"match": np.where(FAILED, "unmatched", "matched")}, {"iou": SURE * ~FAILED}])
def test_detections_of_nothing_have_no_label(beside):
    doubts = certify_table(labelled_unless(FAILED, **beside), metric="precision").doubts
    assert [doubt.assumption for doubt in doubts] == ["random-sample"]


def test_marks_that_are_missing_where_a_user_undid_the_answer():
    frame = {"correct": np.where(FAILED, "", "yes"), "status": np.where(FAILED, "undone", "kept")}
    assert "'status' is 'undone'" in certify_table(frame, unlabelled="").doubts[0].text


@pytest.mark.parametrize(("reason", "doubts"), [("sent to tier 2", 1), ("pending", 0)])
def test_sorting_by_the_label_hides_no_reason_for_a_missing_one(reason, doubts):
    frame = labelled_unless(FAILED, prediction=TRUTH, status=np.where(FAILED, reason, "closed"))
    assert len(certify_table(frame).doubts) == len(certify_table(frame.sort("label")).doubts) == doubts


def test_sorting_by_the_label_hides_no_examples_that_crashed():
    frame = rows().with_columns(pl.when(pl.Series(~FAILED)).then(pl.all()), id=ROW)
    assert "'prediction' is empty" in certify_table(frame.sort("label", nulls_last=True)).doubts[0].text
    assert not certify_table(frame.sort(pl.col("label").is_null(), maintain_order=True)).doubts


@pytest.mark.parametrize(
    ("command", "is_appended"), [("certify", False), ("certify", True), ("threshold", False), ("piped", False)]
)
@pytest.mark.parametrize(
    ("column", "value", "usual", "are_missed", "is_doubted"),
    [
        ("chargeback", "1", "0", True, True),
        ("status", "chargeback", "settled", True, True),
        ("chargeback_date", "day {}", "", True, True),
        ("status", "pending", "settled", True, False),
        ("queued_at", "day {}", "", True, False),
        ("status", "refunded", "settled", False, False),
    ],
)
def test_a_few_unflagged_rows_that_lack_a_label_for_a_reason_may_be_the_misses(
    monkeypatch, command, is_appended, column, value, usual, are_missed, is_doubted
):
    predicted = guesses(0.02)
    is_blank = (SURE < 0.06) & ((predicted == 0) | (not are_missed))
    cells = [value.format(row) if blank else usual or None for row, blank in enumerate(is_blank)]
    frame = labelled_unless(is_blank, **{column: cells})
    frame = frame.sort(pl.col("label").is_null(), maintain_order=True) if is_appended else frame
    scored = frame.with_columns(score=(pl.col("prediction") + pl.Series(np.random.default_rng(6).random(N))) / 2)
    pipe(monkeypatch, frame)
    gate = {
        "certify": lambda: certify_table(frame, require="recall>=90%"),
        "threshold": lambda: pacwise.threshold_table(scored.drop("prediction"), require="recall>=90%"),
        "piped": lambda: pacwise.watch("-", require="recall>=95%"),
    }[command]
    if not is_doubted:
        assert gate()
    else:
        with pytest.raises(InputError, match=f"The rows where '{column}' is"):
            gate()


@pytest.mark.parametrize("is_long", [True, False])
@pytest.mark.parametrize(("column", "doubts"), [("review_status", 1), ("delivery", 0)])
def test_checked_rows_are_not_kept_unseen_before_models_are_joined(tmp_path, is_long, column, doubts):
    beside = {"id": np.char.add("e", ANSWERS), column: np.where(FAILED, "pending", "done")}
    runs = {name: rows(prediction=guesses(0.02, seed=seed), **beside) for seed, name in enumerate(["rf", "xgb"], 1)}
    if is_long:
        source = pl.concat(frame.with_columns(model=pl.lit(name)) for name, frame in runs.items())
    else:
        source = [tmp_path / f"{name}.csv" for name in runs]
        for path, frame in zip(source, runs.values(), strict=True):
            frame.write_csv(path)
    found = certify_table(source, where=f"{column}=done", id="id", model_column="model" if is_long else None).doubts
    assert ["keeps the rows that were checked" in doubt.text for doubt in found] == [True] * doubts
