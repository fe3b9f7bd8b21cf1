"""What an export did to the results shows in the file."""

import json

import numpy as np
import polars as pl
import pytest
from doubt_samples import FAILED, IS_RIGHT, ROW, SURE, TRUTH, N, guesses, pipe, rows

from pacwise import InputError, certify_table, compare_table, threshold_table, watch

SCORES = (guesses(0.15) + SURE) / 2


def assumptions(result):
    return [doubt.assumption for doubt in result.doubts]


@pytest.mark.parametrize("command", [certify_table, threshold_table])
@pytest.mark.parametrize(
    ("beside", "is_doubted"),
    [
        ({"is_toxic": TRUTH}, True),
        ({"moderator": np.where(TRUTH, "remove", "keep")}, True),
        ({"is_mobile": ROW % 2}, False),
        ({"is_toxic": SCORES > 0.5}, False),
    ],
    ids=["the truth", "the truth in other words", "a feature", "a copy"],
)
def test_a_guessed_label_may_be_the_models_own_cut_off(command, beside, is_doubted):
    table = pl.DataFrame({**beside, "label": (SCORES > 0.5).astype(int), "score": SCORES})
    options = {"require": "precision>=0.6", "assume": "true-labels"} if command is threshold_table else {}
    assert assumptions(command(table, score="score", **options)) == ["true-labels"] * is_doubted
    assert assumptions(command(table, score="score", label="label", **options)) == []


@pytest.mark.parametrize("suffix", ["json", "jsonl"])
@pytest.mark.parametrize(
    ("summary", "is_doubted"),
    [
        ({"metrics": {"accuracy": 0.8}}, True),
        ({"accuracy": 80}, True),
        ({"metrics": {"accuracy": 0.98}}, False),
        ({"baseline": {"accuracy": 0.8}, "train_accuracy": 0.8, "min_accuracy": 0.8}, False),
    ],
)
def test_rows_may_be_far_better_than_the_accuracy_beside_them(tmp_path, suffix, summary, is_doubted):
    records = rows(id=ROW).to_dicts()
    lines = [summary | {"rows": records}] if suffix == "json" else [*records, summary]
    (path := tmp_path / f"run.{suffix}").write_text("\n".join(map(json.dumps, lines)))
    assert assumptions(certify_table(path)) == ["random-sample"] * is_doubted


def test_each_model_has_its_own_stated_accuracy(tmp_path):
    for name, error in (("old", 0.2), ("new", 0.02)):
        records = rows(id=ROW, prediction=guesses(error)).to_dicts()
        (tmp_path / f"{name}.json").write_text(json.dumps({"accuracy": 1 - error, "rows": records}))
    assert assumptions(compare_table([tmp_path / "old.json", tmp_path / "new.json"])) == []


@pytest.mark.parametrize("marked", [False, True])
@pytest.mark.parametrize("dots", ["...", "…"])
@pytest.mark.parametrize("is_cut", [False, True])
def test_texts_that_were_cut_short_hide_mistakes(is_cut, dots, marked):
    def spelled(classes):
        texts = (
            f"Home > Garden > Tools > {row % 7} > {'Spades' if own else f'Hoes{dots}'}"
            for row, own in enumerate(classes)
        )
        return [f"{text[:25]}{dots}" if is_cut else f"{text} etc" if text.endswith("s") else text for text in texts]

    table = pl.DataFrame({"label": spelled(TRUTH), "prediction": spelled(guesses(0.3)), "id": ROW})
    table = table.with_columns(correct=pl.col("label") == pl.col("prediction")) if marked else table
    found = certify_table(table, **({"correct": "correct"} if marked else {}))
    assert assumptions(found) == ["true-labels"] * is_cut


@pytest.mark.parametrize(
    ("state", "unlabelled", "passes"),
    [("awaiting_review", None, True), ("pending", "", True), ("pending", None, False), ("error", "", False)],
)
def test_where_may_drop_the_rows_that_wait_for_their_marks(monkeypatch, state, unlabelled, passes):
    table = pl.DataFrame({"id": ROW, "correct": IS_RIGHT, "status": np.where(FAILED, state, "graded")})
    table = table.with_columns(correct=pl.when(pl.Series(~FAILED)).then("correct"))
    assert (certify_table(table, where="status=graded", unlabelled=unlabelled).doubts == ()) == passes
    if passes:
        pipe(monkeypatch, table)
        assert watch("-", require="error<=5%", where="status=graded", unlabelled=unlabelled).passed


def test_a_comparison_asks_only_whether_running_numbers_pair_the_rows(tmp_path):
    for name in ("old", "new"):
        marks = guesses(0.1, seed=len(name) + (name == "new")) == TRUTH
        pl.DataFrame({"id": np.arange(N), "correct": marks}).write_csv(tmp_path / f"{name}.csv")
    with pytest.raises(InputError, match="same example in every file, give --files models"):
        compare_table([tmp_path / "old.csv", tmp_path / "new.csv"], require="error_difference>=-5%")


@pytest.mark.parametrize("shape", ["plain", "lazy", "piped", "long"])
@pytest.mark.parametrize(
    ("column", "cells"), [("confidence", 0.5 + SURE / 2), ("error", np.where(FAILED, "timeout", None).tolist())]
)
def test_the_rows_that_wait_may_be_the_hard_ones(monkeypatch, shape, column, cells):
    table = pl.DataFrame({"id": ROW, column: cells, "status": np.where(FAILED, "awaiting_review", "graded")})
    table = table.with_columns(correct=pl.when(pl.Series(~FAILED)).then(pl.Series(IS_RIGHT)))
    options = {"where": "status=graded", "require": "error<=5%"}
    if shape == "long":
        table = pl.concat(table.with_columns(model=pl.lit(name)) for name in ("old", "new"))
        options |= {"model_column": "model", "id": "id"}
    pipe(monkeypatch, table)
    with pytest.raises(InputError, match="--assume random-sample"):
        watch("-", **options) if shape == "piped" else certify_table(
            table.lazy() if shape == "lazy" else table, **options
        )


@pytest.mark.parametrize("options", [{"where": "status=checked"}, {"unlabelled": ""}], ids=["where", "unlabelled"])
@pytest.mark.parametrize("waiting_failed", [False, True])
@pytest.mark.parametrize(
    ("column", "bad", "good"),
    [
        ("response", None, "Paris"),
        ("exact_match", "0", "1"),
        ("auto_grade", "fail", "pass"),
        ("user_feedback", "thumbs_down", "thumbs_up"),
        ("finish_reason", "length", "stop"),
        ("exit_code", "137", "0"),
    ],
)
def test_the_rows_without_a_mark_may_be_those_that_went_badly(options, waiting_failed, column, bad, good):
    went_badly = FAILED if waiting_failed else ~IS_RIGHT
    table = pl.DataFrame(
        {
            "id": ROW,
            "correct": pl.Series(IS_RIGHT).set(pl.Series(FAILED), None),
            "status": np.where(FAILED, "pending_review", "checked"),
            column: [bad if own else good for own in went_badly],
        }
    )
    assert assumptions(certify_table(table, correct="correct", **options)) == ["random-sample"] * waiting_failed


def test_where_may_not_drop_known_mistakes_among_the_rows_that_wait():
    marks = pl.Series(IS_RIGHT & ~FAILED).set(pl.Series(FAILED & (ROW % 5 > 0)), None)
    table = pl.DataFrame({"id": ROW, "correct": marks, "status": np.where(FAILED, "pending_review", "checked")})
    assert "random-sample" in assumptions(certify_table(table, where="status=checked"))


@pytest.mark.parametrize(
    ("summary", "options"),
    [({"accuracy": 0.7}, {"correct": "safe"}), ({"pass_rate": 0.7, "accuracy": 0.98}, {"prediction": "prediction"})],
)
def test_a_stated_rate_may_be_of_something_else(tmp_path, summary, options):
    (path := tmp_path / "run.json").write_text(json.dumps(summary | {"rows": rows(safe=IS_RIGHT).to_dicts()}))
    assert assumptions(certify_table(path, **options)) == []


def test_one_class_may_end_in_dots():
    classes = np.array(["Billing", "None of the above..."])
    assert assumptions(certify_table({"label": classes[TRUTH], "prediction": classes[guesses(0.02)]})) == []


def test_labels_that_were_copied_from_an_unsure_score_are_too_right():
    sure = np.maximum(SCORES, 1 - SCORES)
    table = {"label": np.where(sure < 0.7, SCORES > 0.5, TRUTH).astype(int), "score": SCORES, "confidence": sure}
    assert assumptions(certify_table(table, score="score", cutoff=0.5)) == ["fixed-models"]


@pytest.mark.parametrize("order", ["label", "score"])
def test_sorting_hides_no_sweep_of_scores(order):
    random = np.random.default_rng(1)
    truth = random.integers(2, size=20_000)
    runs = {f"run{run}": truth + random.normal(size=truth.size) * (0.5 + run / 50) for run in range(6)}
    table = pl.DataFrame({"label": truth, "score": runs["run0"], **runs}).sort(order)
    with pytest.raises(InputError, match="the best of 6"):
        threshold_table(table, score="score", require="recall>=0.5")


def test_runs_of_any_name_do_about_equally_well():
    names = ["adam", "lion", "sgd", "muon", "shampoo", "soap"]
    runs = {
        name: (guesses(0.03 if name == "adam" else 0.05, seed=seed + 1) + SURE) / 2 for seed, name in enumerate(names)
    }
    with pytest.raises(InputError, match="the best of 6"):
        threshold_table({"label": TRUTH, "score": runs["adam"], **runs}, score="score", require="recall>=0.5")


@pytest.mark.parametrize("are_stale", [False, True])
def test_marks_may_be_those_of_an_earlier_run(are_stale):
    answers = ROW + np.where(FAILED if are_stale else ~IS_RIGHT, 3, 0)
    table = {"expected_answer": ROW * 1, "model_answer": answers, "is_correct": guesses(0.02, seed=1) == TRUTH}
    assert assumptions(certify_table(table)) == ["true-labels"] * are_stale


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
@pytest.mark.parametrize("filled", ["some", "none", "all"])
def test_a_list_of_wrong_guesses_shows_second_tries(tmp_path, suffix, filled):
    is_filled = {"some": FAILED, "none": ROW < 0, "all": ROW >= 0}[filled]
    earlier = pl.Series(
        [[int(1 - label)] * int(own) for label, own in zip(TRUTH, is_filled, strict=True)], dtype=pl.List(int)
    )
    table, path = rows(previous_wrong_guesses=earlier, prediction=guesses(0.15)), tmp_path / f"rows.{suffix}"
    (table.write_ndjson if suffix == "jsonl" else table.write_parquet)(path)
    assert assumptions(certify_table(path)) == ["fixed-models"] * (filled == "some")


@pytest.mark.parametrize(("name", "doubts"), [("failed_ids.txt", 1), ("errors.txt", 0)])
def test_a_folder_may_list_the_examples_that_failed(tmp_path, name, doubts):
    rows().write_csv(tmp_path / "rows.csv")
    (tmp_path / name).write_text("e17\ne90\n")
    assert len(certify_table(tmp_path).doubts) == doubts
