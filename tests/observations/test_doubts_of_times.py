"""An event that is logged again under a new id keeps its time."""

import uuid

import numpy as np
import polars as pl
import pytest
from doubt_samples import pipe

import pacwise
from pacwise import InputError, certify_table


def events(seed, size=30, *, seconds=86_400):
    random = np.random.default_rng(seed)
    times = np.datetime64("2025-03-03T00:00:00") + np.sort(random.choice(seconds, size, replace=False))
    labels = random.choice(["spam", "ham", "promo"], size)
    return pl.DataFrame({"received": times.astype(str), "label": labels, "prediction": labels})


def exported(rows, seed):
    random = np.random.default_rng(seed)
    ids = [str(uuid.UUID(bytes=random.bytes(16))) for _ in range(rows.height)]
    return rows.sample(fraction=1, shuffle=True, seed=seed).with_columns(id=pl.Series(ids))


@pytest.mark.parametrize("as_times", [False, True])
@pytest.mark.parametrize("size", [30, 40_000])
def test_copies_with_new_ids_show_in_their_times(size, as_times):
    table = pl.concat(exported(events(0, size, seconds=10**8), seed) for seed in range(3))
    table = table.with_columns(pl.col("received").str.to_datetime()) if as_times else table
    with pytest.raises(InputError, match="share a value of 'received'"):
        certify_table(table, require="error<=5%")
    assert certify_table(table, cluster="received").doubts == ()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("shape", ["mixed", "class by class", "rare class", "two classes"])
@pytest.mark.parametrize("batch", [2, 4, 32, 128])
def test_the_rows_of_a_batch_share_a_time_too(shape, seed, batch):
    table = events(seed, 2000)
    labels = {
        "mixed": table["label"],
        "class by class": table["label"].sort(),
        "rare class": pl.Series(np.random.default_rng(seed).random(2000) < 0.01),
        "two classes": table["label"] == "spam",
    }[shape]
    table = table.with_columns(
        label=labels, prediction=labels, received=table["received"].gather(np.arange(2000) // batch)
    )
    assert certify_table(exported(table, seed)).doubts == ()


@pytest.mark.parametrize("given_id", [None, "id"])
@pytest.mark.parametrize("is_piped", [False, True])
@pytest.mark.parametrize("are_new", [False, True])
def test_watch_knows_counted_events_by_their_times(monkeypatch, tmp_path, given_id, is_piped, are_new):
    def feed(hour):
        # New events that come at the very same times, as those of two sensors do, have other labels.
        rows = events(hour if are_new else 0).with_columns(events(0)["received"])
        pipe(monkeypatch, rows := exported(rows, hour))
        rows.write_csv(path := tmp_path / f"{hour}.csv")
        return pacwise.watch("-" if is_piped else path, id=given_id, require="error<=1%", state=tmp_path / "state.json")

    feed(0)
    if are_new:
        assert feed(1).claims[0].n == 60
    else:
        with pytest.raises(InputError, match="counted"):
            feed(1)


def test_copies_may_stand_next_to_each_other_in_a_long_table():
    table = pl.concat(exported(events(0, 35_000, seconds=10**8), seed) for seed in range(2)).sort("received")
    with pytest.raises(InputError, match="share a value of 'received'"):
        certify_table(table, require="error<=5%")


def test_rows_of_one_class_may_be_labelled_with_one_click():
    table = events(0, 600).with_columns(labelled_at=pl.first("received").over("label", pl.int_range(600) // 24))
    assert certify_table(exported(table, 0)).doubts == ()


def test_a_time_is_known_in_another_format(tmp_path):
    options = {"require": "error<=1%", "state": tmp_path / "state.json"}
    exported(events(0), 0).write_csv(tmp_path / "first.csv")
    exported(events(0), 1).with_columns(pl.col("received").str.to_datetime()).write_parquet(tmp_path / "next.parquet")
    pacwise.watch(tmp_path / "first.csv", **options)
    with pytest.raises(InputError, match="counted"):
        pacwise.watch(tmp_path / "next.parquet", **options)


@pytest.mark.parametrize(("column", "by_class"), [("review_time", False), ("captured", True)])
def test_copied_mistakes_show_where_equal_labels_show_nothing(column, by_class):
    table = events(0, 200).with_columns(pl.col("label").sort() if by_class else "label")
    table = table.with_columns(prediction=pl.when(pl.int_range(200) % 29 > 0).then("label").otherwise(pl.lit("other")))
    with pytest.raises(InputError, match=f"share a value of '{column}'"):
        certify_table(exported(pl.concat([table] * 10), 0).rename({"received": column}), require="error<=5%")


def test_events_may_be_less_than_a_second_apart(tmp_path):
    times = np.datetime64("2025-03-03T00:00:00.000") + 50 * np.arange(300)
    table, options = events(0, 300), {"require": "error<=0.1%", "state": tmp_path / "state.json"}
    exported(table.with_columns(received=times.astype(str)), 0).write_csv(tmp_path / "first.csv")
    exported(table.with_columns(received=times.astype("M8[us]")), 1).write_parquet(tmp_path / "next.parquet")
    pacwise.watch(tmp_path / "first.csv", **options)
    with pytest.raises(InputError, match="counted"):
        pacwise.watch(tmp_path / "next.parquet", **options)
