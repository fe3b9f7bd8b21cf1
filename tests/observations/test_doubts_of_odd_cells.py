"""Looking for a doubt never fails, whatever a column with a telling name holds."""

import datetime

import numpy as np
import polars as pl
import pytest

from pacwise import certify_table, compare_table

N = 120
ROW = np.arange(N)
TRUTH = np.random.default_rng(0).integers(2, size=N)
GUESS = np.where(ROW % 7 == 0, 1 - TRUTH, TRUTH)
NAMES = ["x", "count", "keep_rate", "confidence", "time", "dist_to_train", "train_end", "status", "response", "item_id"]
CELLS = {
    "infinite": np.full(N, np.inf),
    "some infinite": np.where(ROW % 3, ROW + 1.0, np.where(ROW % 2, np.inf, -np.inf)),
    "one infinite": np.where(ROW == 5, np.inf, ROW + 1.0),
    "huge": np.where(ROW % 2, 1e308, -1e308) / (1 + ROW % 5 / 9),
    "huge and positive": 1.7e308 / (1 + ROW / 999),
    "tiny": np.where(ROW % 2, 5e-324, 1.0),
    "not a number": np.full(N, np.nan),
    "empty": pl.Series([None] * N),
    "lists": [[row] for row in range(N)],
    "durations": [datetime.timedelta(seconds=row) for row in range(N)],
    "days that do not exist": [f"2026-{row:02}-31"[:10] for row in range(N)],
}


@pytest.mark.long
@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("kind", CELLS)
def test_the_count_stands_beside_any_cells(kind, name):
    mistakes, beside = int((GUESS != TRUTH).sum()), {name: CELLS[kind]}
    some_labels = pl.Series(TRUTH).scatter([1, 2], None)
    labelled = pl.DataFrame({"label": some_labels, "prediction": GUESS, **beside})
    assert certify_table(labelled).claims[0].estimate == pytest.approx(mistakes / (N - 2))
    assert certify_table(pl.DataFrame({"correct": GUESS == TRUTH, **beside}), correct="correct").claims[
        0
    ].estimate == pytest.approx(mistakes / N)
    rivals = labelled.with_columns(other=pl.Series(TRUTH))
    assert compare_table(rivals, prediction=["prediction", "other"]).data.rows_used == N - 2


@pytest.mark.parametrize(
    "endless",
    [
        pl.Series([0, 2**31 - 1, 1 - 2**31, 5] * 50, dtype=pl.Int32).cast(pl.Date),
        *(pl.Series([0, 2**63 - 1, 1 - 2**63, 5] * 50).cast(pl.Datetime(unit, "UTC")) for unit in ("ms", "us", "ns")),
    ],
    ids=["days", "ms", "us", "ns"],
)
def test_a_databases_endless_date_blocks_nothing(endless):
    labels = np.random.default_rng(0).integers(2, size=200)
    rows = pl.DataFrame({"label": labels, "prediction": labels, "valid_to": endless})
    assert certify_table(rows, require="error<=5%").passed
