"""A sign stands if its column is a field of a nested cell, or if the model gives scores."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import ANSWERS, FAILED, ROW, SURE, TRUTH, N, guesses, rows

from pacwise import InputError, certify_table, threshold_table

DRAWN = np.random.default_rng(2).integers(N // 2, size=N)
USER = np.random.default_rng(4).integers(100, size=N)


def labelled_unless_failed(frame):
    return frame.with_columns(label=pl.when(pl.Series(~FAILED)).then("label"))


CASES = {
    "plain": (None, rows(topic=np.where(FAILED, "tax", "travel"), ticket=np.char.add("t", ANSWERS))),
    "ids that start over": (None, rows(subject=np.where(ROW < N / 2, "law", "art"), doc_id=ROW % (N // 2))),
    "pages in a sorted file": (None, rows().sort("label").with_columns(page=ROW // 50)),
    "users who recur by chance": (None, rows(id=ROW, user_id=USER)),
    "mistakes of a few users": (
        "independent-rows",
        rows(id=ROW, user_id=USER, prediction=np.where((USER < 8) & (SURE < 0.6), 1 - TRUTH, TRUTH)),
    ),
    "a hash": ("independent-rows", rows(prompt_hash=np.char.add("f", ANSWERS))[DRAWN].with_columns(id=ROW)),
    "altered copies": (
        "independent-rows",
        rows()[ROW // 4].with_columns(file=pl.Series([f"img{row // 4}_aug{row % 4}.jpg" for row in ROW])),
    ),
    "a reason for no label": (
        "random-sample",
        labelled_unless_failed(rows(prediction=TRUTH, reaction=np.where(FAILED, "not helpful", "helpful"))),
    ),
    "labels that are awaited": (
        None,
        labelled_unless_failed(rows(prediction=TRUTH, status=np.where(FAILED, "pending", "done"))),
    ),
    "crashes": (
        "random-sample",
        rows().with_columns(pl.when(pl.Series(~FAILED)).then(pl.all()), id=ROW, topic=pl.lit("tax")),
    ),
    "corrections": (
        "true-labels",
        rows(prediction=guesses(0.1), corrected_label=pl.Series(1 - TRUTH).set(pl.Series(SURE > 0.1), None)),
    ),
}


def assumptions(certificate):
    return {doubt.assumption for doubt in certificate.doubts}


@pytest.mark.parametrize("case", CASES)
def test_fields_raise_the_doubts_that_columns_do(tmp_path, case):
    assumption, frame = CASES[case]
    fields = [name for name in frame.columns if name not in ("label", "prediction", "id")]
    frame.select(pl.exclude(fields), meta=pl.struct(fields)).write_ndjson(path := tmp_path / "results.jsonl")
    assert assumptions(certify_table(frame)) == assumptions(certify_table(path)) == {assumption} - {None}


@pytest.mark.parametrize("case", CASES)
def test_scores_raise_the_doubts_that_predictions_do(case):
    assumption, frame = CASES[case]
    noise = pl.Series(np.random.default_rng(6).beta(2, 2, N))
    scored = frame.with_columns(score=(pl.col("prediction") + noise) / 2).drop("prediction")
    assert assumptions(certify_table(scored, score="score", cutoff=0.5)) == {assumption} - {None}
    if assumption is None:
        assert threshold_table(scored, require="recall>=50%")
    else:
        with pytest.raises(InputError, match=f"--assume {assumption}"):
            threshold_table(scored, require="recall>=50%")


def test_marks_that_may_be_models_or_checks_are_asked_about():
    frame = {"task_id": ROW, "small_passed": SURE < 0.7, "large_passed": SURE < 0.9}
    with pytest.raises(InputError, match="'small_passed', 'large_passed' are several models or checks on one"):
        certify_table(frame)


def test_a_broken_cell_is_an_error_only_if_its_field_is_named():
    cells = [f'{{"ticket": "t{answer}", "lang": "en"}}' for answer in ANSWERS]
    frame = rows(meta=[*cells[:-1], cells[-1][:9]])
    assert not certify_table(frame).doubts
    with pytest.raises(InputError, match="not valid JSON"):
        certify_table(frame, by="meta.lang")


def test_a_health_check_is_known_inside_a_list_of_messages():
    texts = np.where(SURE < 0.7, "ping", np.char.add("Order ", ANSWERS))
    truth = np.where(SURE < 0.7, 0, TRUTH)
    request = [f'{{"messages": [{{"content": "{text}"}}]}}' for text in texts]
    frame = rows(label=truth, prediction=np.where(SURE < 0.7, 0, guesses(0.11)), request=request)
    assert "only a test message" in certify_table(frame).doubts[0].text


@pytest.mark.parametrize("case", CASES)
def test_long_format_raises_the_doubts_that_one_model_does(case):
    assumption, frame = CASES[case]
    frame = frame.drop("id", strict=False).with_columns(id=np.char.add("e", ANSWERS))
    long = pl.concat(frame.with_columns(model=pl.lit(name)) for name in ("rf", "xgb"))
    assert assumptions(certify_table(long, model_column="model", id="id")) == {assumption} - {None}


@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.parametrize("is_delivered_again", [True, False])
@pytest.mark.parametrize("is_long", [False, True])
def test_an_id_that_is_named_or_joins_models_clears_no_other_key(is_nested, is_delivered_again, is_long):
    frame = rows(message=np.char.add("m", ANSWERS))[DRAWN if is_delivered_again else ROW].with_columns(id=ROW)
    frame = frame.select(pl.exclude("message"), meta=pl.struct("message")) if is_nested else frame
    long = pl.concat(frame.with_columns(model=pl.lit(name)) for name in ("rf", "xgb"))
    certificate = certify_table(long, model_column="model") if is_long else certify_table(frame, id="id")
    assert assumptions(certificate) == ({"independent-rows"} if is_delivered_again else set())


@pytest.mark.parametrize(("lowest", "doubts"), [(0.5, {"random-sample"}), (0.13, set())])
def test_a_queue_of_alerts_may_keep_its_score_in_a_field(lowest, doubts):
    frame = rows(prediction=1 + 0 * ROW).with_columns(meta=pl.struct(score=pl.Series(lowest + (1 - lowest) * SURE)))
    assert assumptions(certify_table(frame, metric="recall")) == doubts


@pytest.mark.parametrize(
    ("metric", "doubts"),
    [("error", 0), ("precision", 1), ("f1", 1), ("kappa", 1), ("f1_macro", 1), ("recall_macro", 0), ("cut-off", 1)],
)
def test_scans_with_one_label_each_matter_to_precision_however_the_mistakes_fall(metric, doubts):
    scan = np.random.default_rng(7).integers(300, size=N)
    frame = rows(id=ROW, scan=np.char.add("s", ANSWERS[scan]), label=TRUTH[scan], prediction=guesses(0.1, TRUTH[scan]))
    if metric == "cut-off":
        scored = frame.with_columns(score=(pl.col("prediction") + pl.Series(SURE)) / 2).drop("prediction")
        found = certify_table(scored, score="score", cutoff=0.5, metric="precision").doubts
    else:
        found = certify_table(frame, metric=metric).doubts
    assert ["'scan' stand in several rows" in doubt.text for doubt in found] == [True] * doubts


def test_keys_of_punctuation_stop_nothing(tmp_path):
    rows(meta=[{"*": f"a{row}", "?": row % 3, "^a$": row} for row in ROW]).write_ndjson(path := tmp_path / "r.jsonl")
    assert not certify_table(path).doubts


@pytest.mark.parametrize(("metric", "doubts"), [("kappa", 1), ("precision_macro", 1), ("balanced_accuracy", 0)])
def test_a_rebalanced_file_proves_no_metric_that_depends_on_the_shares_of_the_classes(tmp_path, metric, doubts):
    truth = np.random.default_rng(8).permutation(ROW % 2)
    rows(label=truth, prediction=guesses(0.05, truth)).write_csv(path := tmp_path / "test_balanced.csv")
    assert len(certify_table(path, metric=metric).doubts) == doubts


@pytest.mark.parametrize(
    ("beside", "doubts"),
    [
        ({"failed_id": [f"T-{row}" for row in range(5000, 5200)]}, 1),
        ({"error_id": [f"E{row}x" for row in range(200)]}, 0),
        ({"missed label": TRUTH[-200:], "missed prediction": 1 - TRUTH[-200:]}, 1),
    ],
)
def test_sorting_a_sheet_hides_no_list_beside_its_rows(beside, doubts):
    lists = (cells.extend_constant(None, N - 200) for cells in pl.DataFrame(beside))
    frame = rows(id=[f"T-{row}" for row in ROW]).with_columns(lists).sample(fraction=1, shuffle=True, seed=0)
    assert len(certify_table(frame).doubts) == doubts


@pytest.mark.parametrize("field", ["is_train?", "[is_train]"])
def test_a_field_whose_name_reads_like_a_pattern_is_examined_too(field):
    meta = [{"is_trainx": 1, field: bool(sure < 0.7)} for sure in SURE]
    assert assumptions(certify_table(rows(prediction=np.where(SURE < 0.7, TRUTH, guesses(0.2)), meta=meta))) == {
        "held-out"
    }


def test_mistakes_may_pile_up_on_web_domains():
    _, frame = CASES["mistakes of a few users"]
    frame = frame.with_columns(prediction=np.where((USER < 8) & (SURE < 0.3), 1 - TRUTH, TRUTH))
    assert assumptions(certify_table(frame.rename({"user_id": "domain_id"}))) == {"independent-rows"}


def test_a_negative_without_a_score_hides_no_reason_for_missing_labels():
    _, frame = CASES["a reason for no label"]
    scores = (TRUTH + np.random.default_rng(6).beta(2, 2, N)) / 2
    scores[np.flatnonzero(~FAILED & (TRUTH == 0))[0]] = np.nan
    with pytest.raises(InputError, match="'reaction' is 'not helpful'"):
        threshold_table(frame.drop("prediction").with_columns(score=scores), require="recall>=50%")
