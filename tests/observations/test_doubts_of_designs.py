"""Sources that only several columns name together, and the last rows of a file that failed and wait for nothing."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import IS_RIGHT, ROW, SURE, TRUTH, N, guesses, rows, said

import pacwise


@pytest.mark.parametrize("is_one_source", [True, False])
@pytest.mark.parametrize("size", [5, 20])
def test_a_plate_a_row_and_a_column_name_a_well(size, is_one_source):
    well = ROW // size
    truth = TRUTH[well] if is_one_source or size > 10 else TRUTH
    answers = guesses(0.05)[well] if is_one_source else guesses(0.05, truth)
    table = rows(plate=7 + well // 50, line=well // 10 % 5, place=well % 10, cells=(SURE * 300).astype(int))
    table = table.with_columns(label=truth, prediction=answers).sample(fraction=1, shuffle=True, seed=0)
    assert ("columns together make groups" in said(pacwise.certify_table(table))) == is_one_source


def test_a_few_stock_texts_are_neighbours_by_chance():
    is_button = SURE < 0.3
    buttons = np.random.default_rng(5).integers(5, size=N)
    truth = np.where(is_button, buttons % 2, TRUTH)
    table = {
        "text": np.where(is_button, buttons.astype(str), [f"{row * 7919 % 10007} typed" for row in ROW]),
        "input": np.where(is_button, "button", "typed"),
        "label": truth,
        "prediction": np.where(is_button, truth, guesses(0.04, truth)),
    }
    assert "as after a join" not in said(pacwise.certify_table(table))


@pytest.mark.parametrize(
    ("column", "usual", "last", "are_counted"),
    [
        ("end", "done", "timeout", True),
        ("exit_code", 0, 137, True),
        ("wall_s", SURE * 30, 120.0, True),
        ("end", "done", "queued", False),
        ("topic", np.where(SURE < 0.5, "error", "login"), "error", False),
        ("wall_s", SURE * 30, SURE * 30, False),
    ],
)
def test_the_last_rows_have_no_mark_because_they_failed(tmp_path, column, usual, last, are_counted):
    is_last = ROW >= 0.9 * N
    marks = pl.Series(IS_RIGHT).set(pl.Series(is_last), None)
    pl.DataFrame({column: np.where(is_last, last, usual), "correct": marks}).write_csv(path := tmp_path / "runs.csv")
    certificate = pacwise.watch(path, require="error<=5%")
    assert (certificate.claims[0].n, certificate.passed) == ((N, False) if are_counted else (0.9 * N, True))


def test_a_cure_names_a_nested_field_as_an_option_must():
    is_seen = SURE < 0.7
    marks = np.where(is_seen, IS_RIGHT, guesses(0.15, seed=2) == TRUTH)
    table = pl.DataFrame({"meta": [{"in_sft_mix": bool(seen)} for seen in is_seen], "correct": marks})
    assert "--where meta.in_sft_mix=false" in said(pacwise.certify_table(table))
    assert pacwise.certify_table(table, where="meta.in_sft_mix=false").data.rows_used == (~is_seen).sum()


@pytest.mark.parametrize("column", ["histopathology", "pcr_result"])
def test_a_laboratory_outranks_a_guessed_label(column):
    table = rows(**{column: np.where(guesses(0.12, seed=2) == 1, "malignant", "benign")})
    assert f"'{column}' could hold them too" in said(pacwise.certify_table(table))
