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
