"""Counted rows that come back to a state in another spelling, and new ones that look like them."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import IS_RIGHT, ROW, N

import pacwise


@pytest.mark.parametrize("spelling", ["%d.%m.%Y %H:%M", "%-m/%-d/%Y %-I:%M %p", "%d/%m/%y %H:%M"])
@pytest.mark.parametrize("is_new", [False, True])
def test_a_counted_file_comes_back_sorted_with_its_times_as_a_spreadsheet_spells_them(tmp_path, spelling, is_new):
    seconds = np.random.default_rng(0).integers(250_000, size=N) + 1_741_000_000
    table = pl.DataFrame({"at": pl.from_epoch(pl.Series(seconds)), "correct": IS_RIGHT})
    table[:130].write_csv(first := tmp_path / "monday.csv")
    later = (table[130:280] if is_new else table[:150]).sort("at")
    later.with_columns(pl.col("at").dt.to_string(spelling)).write_csv(second := tmp_path / "tuesday.csv")
    options = {"require": "error<=2%", "state": tmp_path / "state.json"}
    pacwise.watch(first, **options)
    if is_new:
        assert pacwise.watch(second, **options).claims[0].n == 280
    else:
        with pytest.raises(pacwise.InputError, match="Cannot tell"):
            pacwise.watch(second, **options)


def test_two_logs_of_a_quiet_night_and_a_busy_morning_are_both_new(tmp_path):
    random, options = np.random.default_rng(0), {"require": "error<=0.0205", "state": tmp_path / "state.json"}
    for machine, busy in (("a", 6000), ("b", 7000)):
        seconds = np.append(random.integers(28_800, size=1000), random.integers(28_800, 39_600, size=busy))
        times = pl.from_epoch(pl.Series(np.sort(seconds) + 1_741_046_400))
        table = pl.DataFrame({"correct": random.random(times.len()) > 0.02, "lane": machine, "at": times})
        table.write_csv(path := tmp_path / f"{machine}.csv")
        certificate = pacwise.watch(path, **options)
    assert certificate.claims[0].n == 15_000


@pytest.mark.parametrize("is_new", [False, True])
def test_counted_ids_come_back_as_bare_numbers_in_another_column(tmp_path, is_new):
    serials = np.random.default_rng(0).choice(np.arange(100_000, 999_999), N, replace=False)
    table = pl.DataFrame({"route": ROW * 7 % 5, "serial": serials, "correct": IS_RIGHT})
    table[:160].select(pl.format("GB-{}", "serial").alias("meter"), "route", "correct").write_csv(tmp_path / "a.csv")
    (table[160:400] if is_new else table[:200]).sort("serial").write_csv(tmp_path / "b.csv")
    options = {"require": "error<=2%", "state": tmp_path / "state.json"}
    pacwise.watch(tmp_path / "a.csv", **options)
    if is_new:
        assert pacwise.watch(tmp_path / "b.csv", **options).claims[0].n == 400
    else:
        with pytest.raises(pacwise.InputError, match="Cannot tell"):
            pacwise.watch(tmp_path / "b.csv", **options)
