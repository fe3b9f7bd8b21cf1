"""Rows that a join multiplied, calls that failed without a label, and resampling that only a value tells of."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import ROW, SCORED, SURE, TRUTH, N, guesses, rows, said

import pacwise


def payments(seed=0):
    random = np.random.default_rng(seed)
    sizes = {"merchant": 40, "day": 300, "amount": 60}
    truth = (random.random(N) < 0.2).astype(int)
    columns = {name: random.integers(size, size=N) for name, size in sizes.items()}
    return pl.DataFrame({**columns, "label": truth, "prediction": guesses(0.1, truth)})


def joined(table, which):
    is_multiplied = table.select(which).to_series()
    copies = np.where(is_multiplied, np.random.default_rng(1).integers(2, 7, size=table.height), 1)
    lines = np.concatenate([np.arange(count) for count in copies])
    return table[np.repeat(ROW, copies)].with_columns(line=lines)


WHICH = {"positives": pl.col("label") == 1, "right": pl.col("label") == pl.col("prediction"), "all": pl.col("day") >= 0}


@pytest.mark.parametrize("is_shuffled", [False, True])
@pytest.mark.parametrize("which", WHICH)
def test_rows_that_a_join_multiplied_and_numbered(which, is_shuffled):
    table = joined(payments(), WHICH[which]).sample(fraction=1, shuffle=is_shuffled, seed=0)
    assert "a join that multiplies rows" in said(pacwise.certify_table(table, prediction="prediction"))


@pytest.mark.parametrize(("which", "is_shuffled"), [*((which, False) for which in WHICH), ("positives", True)])
def test_rows_that_a_join_multiplied_and_gave_a_detail(which, is_shuffled):
    steps = dict(enumerate(["opened", "evidence", "review", "appeal", "ruling", "closed"]))
    table = joined(payments(), WHICH[which]).with_columns(pl.col("line").replace_strict(steps))
    table = table.sample(fraction=1, shuffle=is_shuffled, seed=0)
    assert "a join that multiplies rows" in said(pacwise.certify_table(table, prediction="prediction"))


@pytest.mark.parametrize("seed", range(3))
def test_columns_that_go_together_make_no_copies(seed):
    random = np.random.default_rng(seed)
    town, truth = random.zipf(1.3, size=N) % 900, (random.random(N) < 0.1).astype(int)
    table = pl.DataFrame({"town": town, "altitude": town * 37 % 1000, "persons": random.integers(1, 4, size=N)})
    table = table.with_columns(label=truth, prediction=guesses(0.03, truth))
    assert not pacwise.certify_table(table, prediction="prediction").doubts


@pytest.mark.parametrize("order", [[], ["merchant", "day"], ["day", "amount"], ["label", "merchant"], ["amount"]])
@pytest.mark.parametrize("seed", range(3))
def test_independent_rows_in_any_order_are_no_join(order, seed):
    table = payments(seed).with_columns(weekday=pl.col("day") % 7, fee=pl.col("amount") * 3)
    assert not pacwise.certify_table(table.sort(order) if order else table, prediction="prediction").doubts


@pytest.mark.parametrize("seed", range(3))
def test_sorted_answers_to_a_questionnaire_recur_by_chance(seed):
    answers = np.random.default_rng(seed).integers(3, size=(N, 6))
    truth = answers.sum(axis=1) > 6
    table = pl.DataFrame(answers + 2).with_columns(label=truth, prediction=truth ^ (answers[:, :3].sum(axis=1) == 0))
    assert not pacwise.certify_table(table.sort(table.columns), prediction="prediction").doubts


@pytest.mark.parametrize(
    ("message", "is_doubted"),
    [("context length exceeded", True), ("No completion", True), ("not run yet", False), (None, False)],
)
def test_rows_at_the_end_with_only_a_message(message, is_doubted):
    done = rows(id=ROW * 7919)
    rest = pl.DataFrame({"id": ROW[:300] * 7919 + 1, "message": pl.Series([message] * 300, dtype=pl.String)})
    certificate = pacwise.certify_table(pl.concat([done, rest], how="diagonal"))
    assert ("If the model failed on them" in said(certificate)) == bool(certificate.doubts) == is_doubted


@pytest.mark.parametrize(("column", "done", "planned"), [("status", "done", "planned"), ("quarter", "Q1", "Q2")])
def test_rows_that_are_still_to_run_may_differ_in_other_columns(column, done, planned):
    rest = pl.DataFrame({"id": ROW[:300] * 7919 + 1, column: planned})
    assert not pacwise.certify_table(pl.concat([rows(id=ROW * 7919, **{column: done}), rest], how="diagonal")).doubts


def test_overruling_a_join_hides_no_training_rows():
    table = payments().with_columns(site=np.where(SURE < 0.6, "b", "a"))
    table = table.with_columns(prediction=np.where(SURE < 0.6, table["label"], guesses(0.2, table["label"].to_numpy())))
    certificate = pacwise.certify_table(joined(table, WHICH["positives"]), assume="independent-rows")
    assert "held-out" in [doubt.assumption for doubt in certificate.doubts]


def test_a_join_shows_in_one_fine_column_beside_coarse_ones():
    table = payments().with_columns(pl.col("merchant") % 3, pl.col("day") % 4, confidence=SURE.round(2))
    table = joined(table, WHICH["all"]).drop("line", "amount")
    assert "a join that multiplies rows" in said(pacwise.certify_table(table, prediction="prediction"))


def test_a_few_products_may_bring_most_positives():
    truth = (SURE[:500] < 0.25).astype(int)
    product = np.where(truth, ROW[:500] % 40, 40 + ROW[:500] * 7 % 1000)
    table = pl.DataFrame({"product": product, "price": product * 37 % 991, "shelf": product % 12, "label": truth})
    assert "a join" not in said(pacwise.certify_table(table.with_columns(prediction=guesses(0.02, truth))))


def test_a_class_that_was_saved_as_empty_cells_is_to_be_filled_in():
    truth = np.array(["None", "dent", "scratch"])[ROW % 3]
    table = pl.DataFrame({"label": truth, "prediction": truth}).with_columns(pl.col("label").replace("None", None))
    assert "fill those in" in said(pacwise.certify_table(table))


@pytest.mark.parametrize(
    ("column", "value", "is_doubted"),
    [
        ("resampling_id", "cv", True),
        ("how", "10-fold CV", True),
        ("validation", "LOO", True),
        ("model_validation", "leave-one-subject-out cross-validation", True),
        ("eval_method", "cv", True),
        ("resampling", "holdout", False),
        ("tuning", "5-fold CV", False),
        ("document", "CV", False),
        ("department", "boot", False),
        ("eval_domain", "cv", False),
        ("threshold_method", "cross_validation", False),
    ],
)
def test_a_value_that_tells_of_cross_validation(column, value, is_doubted):
    assert ("cross-validated" in said(pacwise.certify_table(rows(**{column: value})))) == is_doubted


def test_clusters_do_not_cure_bootstrapped_models():
    table = rows(id=[f"Bootstrap{row % 25:02}" for row in ROW], example=ROW // 4)
    assert "cross-validated" in said(pacwise.certify_table(table, cluster="example"))


def test_a_few_true_clusters_hide_no_other_copies():
    positives = np.flatnonzero(TRUTH == 1)
    source = np.where(TRUTH == 1, positives[ROW % 150], ROW)
    table = rows(score=SURE[source], visit=np.maximum(ROW, 5) * 7919)
    assert "after oversampling" in said(pacwise.certify_table(table, cluster="visit"))


@pytest.mark.long
@pytest.mark.parametrize(("cluster", "is_doubted"), [("each", True), ("nearly_each", True), ("oil", False)])
def test_only_the_subject_as_a_cluster_cures_replicates(cluster, is_doubted):
    random = np.random.default_rng(0)
    oil = np.repeat(np.arange(80), 5)
    spectra = random.normal(size=(80, 8))[oil] + random.normal(scale=0.01, size=(400, 8))
    clusters = {"each": np.arange(400), "nearly_each": np.maximum(np.arange(400), 1), "oil": oil}
    table = pl.DataFrame(spectra).with_columns(label=random.integers(2, size=80)[oil], sample=clusters[cluster])
    model = pacwise.learn(table, label="label", cluster="sample", model="tree", seed=1)
    assert ("right beside another" in said(model.certificate)) == is_doubted


def test_one_stray_copy_makes_no_column_a_list_of_models():
    table = rows(id=np.maximum(ROW, 1) * 7919, shift=np.where(ROW % 2, "day", "night"))
    text = said(pacwise.certify_table(table.with_columns(label=np.where(ROW > 1, TRUTH, 0))))
    assert "stand in several rows" in text and "--model-column" not in text


def snapshots():
    """A case that was answered wrongly is closed at once, and the others stand in the export for days."""
    is_wrong = ROW[:150] % 5 == 0
    days = np.where(is_wrong, 1, 4 + ROW[:150] * 7 % 11)
    case, truth = np.repeat(ROW[:150], days), np.repeat(TRUTH[:150], days)
    dates = [f"2025-05-{day + 1:02}" for count in days for day in range(count)]
    table = {"snapshot": dates, "store": case % 7 + 10, "case_no": case // 7 + 10, "label": truth}
    return pl.DataFrame(table).with_columns(prediction=truth ^ is_wrong[case]).sort("snapshot")


def test_daily_snapshots_repeat_the_cases_that_stay_open():
    assert "'snapshot' counts off rows" in said(pacwise.certify_table(snapshots()))
    one_key = snapshots().with_columns(case=pl.format("{}-{}", "store", "case_no")).drop("store", "case_no")
    assert "'case' stand in several rows" in said(pacwise.certify_table(one_key))
    certificate = pacwise.certify_table(one_key, cluster="case", require="error<=5%")
    assert (certificate.passed, certificate.claims[0].n) == (False, 150)


def test_ties_in_a_file_that_is_sorted_by_its_loss_are_no_copies():
    score = np.clip(np.abs(TRUTH - 0.3 * SURE**2 - 0.6 * (ROW % 70 == 0)), 1e-3, 0.999).round(3)
    table = rows(id=ROW * 7919, score=score, loss=-np.log(np.where(TRUTH, score, 1 - score)).round(4))
    table = table.with_columns(prediction=(score > 0.5).astype(int)).sort("loss", descending=True)
    assert not pacwise.certify_table(table).doubts


@pytest.mark.parametrize(("how", "is_doubted"), [("redrawn", True), ("fresh", False), ("popular", False)])
def test_scores_that_were_drawn_with_replacement(how, is_doubted):
    random = np.random.default_rng(0)
    places = {"redrawn": random.integers(120, size=N), "fresh": ROW, "popular": random.zipf(1.2, size=N) % N}[how]
    certificate = pacwise.threshold_table(SCORED[places], require="recall>=50%", assume="independent-rows")
    assert ("a draw with replacement" in said(certificate)) == is_doubted


@pytest.mark.parametrize(
    ("things", "is_mirrored", "is_doubted"), [(5000, True, True), (5000, False, False), (30, False, False)]
)
def test_pairs_in_both_orders(things, is_mirrored, is_doubted):
    left, right = (np.char.add("r", own.astype(str)) for own in np.random.default_rng(0).integers(things, size=(2, N)))
    table = rows(left=left, right=right)[:600]
    if is_mirrored:
        table = pl.concat([table, table.with_columns(left="right", right="left")]).sample(
            fraction=1, shuffle=True, seed=0
        )
    assert ("in both orders" in said(pacwise.certify_table(table))) == is_doubted


def test_labels_under_a_renamed_key_are_to_be_merged():
    is_late = pl.Series(ROW >= 1200)
    table = rows(label=pl.Series(TRUTH).set(is_late, None), verdict=pl.Series(TRUTH).set(~is_late, None))
    assert "merge the two columns" in said(pacwise.certify_table(table, label="label", prediction="prediction"))


def test_an_edit_is_charged_to_the_model_that_it_names():
    before = guesses(0.2, seed=2)
    table = {"label": TRUTH, "old": guesses(0.1), "new": np.where(SURE < 0.8, TRUTH, before), "new_before_edit": before}
    assert "'new' is mostly right" in said(pacwise.compare_table(table, models=["old", "new"]))


@pytest.mark.parametrize("seed", range(4))
def test_times_that_hardly_recur_count_nothing_off(seed):
    random = np.random.default_rng(seed)
    times = pl.Series(np.sort(random.integers(500_000, size=N)) * 1000).cast(pl.Datetime("ms")).cast(pl.String)
    score = np.abs(TRUTH - random.beta(1, 12, size=N)).round(2)
    table = pl.DataFrame({"received": times, "domain": random.choice(list("abcd"), N), "label": TRUTH, "score": score})
    assert not pacwise.threshold_table(table, require="precision>=90%").doubts


@pytest.mark.parametrize("descending", [False, True])
def test_sorting_either_way_hides_no_join(descending):
    table = joined(payments().with_columns(confidence=SURE.round(3)), WHICH["all"]).drop("line")
    table = table.sort("confidence", descending=descending, maintain_order=True)
    assert "independent-rows" in [doubt.assumption for doubt in pacwise.certify_table(table).doubts]
