"""Counted rows are known again in an export that spells their ids or their times in another way."""

import contextlib
import uuid

import numpy as np
import polars as pl
import pytest
from doubt_samples import pipe, said

import pacwise
from pacwise import InputError

SIZE = 150


def marks(seed):
    return pl.DataFrame({"correct": np.random.default_rng(seed).permutation(SIZE) > 1})


def with_new_ids(rows, seed):
    random = np.random.default_rng(seed)
    ids = [str(uuid.UUID(bytes=random.bytes(16))) for _ in range(rows.height)]
    return rows.with_columns(id=pl.Series(ids))


@pytest.fixture(params=["file", "pipe"])
def counted(request, tmp_path, monkeypatch):
    """How many rows a state has after both tables, the second in another order. None if that is refused."""

    def feed(first, second):
        options = {"require": "error<=0.1%", "delta": 1e-9, "state": tmp_path / "state.json"}
        first.write_csv(tmp_path / "first.csv")
        pacwise.watch(tmp_path / "first.csv", **options)
        pipe(monkeypatch, second := second.sample(fraction=1, shuffle=True, seed=0))
        second.write_csv(path := tmp_path / "second.csv")
        try:
            return pacwise.watch("-" if request.param == "pipe" else path, **options).claims[0].n
        except InputError:
            return None

    return feed


@pytest.mark.parametrize("separator", [",", ".", " ", "'", "\u202f"])
@pytest.mark.parametrize("step", [1, 7919])
@pytest.mark.parametrize("are_new", [False, True])
def test_ids_may_gain_separators_of_thousands(counted, separator, step, are_new):
    ids = 5000 + step * np.arange(SIZE)
    spelled = [f"{number:,}".replace(",", separator) for number in ids + are_new * step * SIZE]
    n = counted(marks(0).with_columns(id=ids), marks(int(are_new)).with_columns(id=pl.Series(spelled)))
    assert n == 2 * SIZE if are_new else n in (None, SIZE)


@pytest.mark.parametrize("are_new", [False, True])
def test_a_fine_measurement_shows_a_row_under_a_new_id(counted, are_new):
    def export(seed):
        return marks(seed).with_columns(amount=np.random.default_rng(seed).lognormal(4, 1, SIZE).round(2))

    n = counted(with_new_ids(export(0), 0), with_new_ids(export(int(are_new)), 1))
    assert n == (2 * SIZE if are_new else None)


@pytest.mark.parametrize("cells", [np.arange(SIZE) / 8, 1 / np.arange(1, SIZE + 1)], ids=["grid", "decay"])
def test_the_steps_of_a_run_are_no_measurements(counted, cells):
    first, second = (with_new_ids(marks(seed).with_columns(rate=cells), seed) for seed in range(2))
    assert counted(first, second) == 2 * SIZE


@pytest.mark.parametrize("first_zone", ["UTC", "Asia/Kolkata"])
@pytest.mark.parametrize("are_new", [False, True])
def test_a_time_may_gain_a_zone(counted, first_zone, are_new):
    def export(seed, zone, shape):
        seconds = np.random.default_rng(seed).choice(10**6, SIZE, replace=False) + 1_740_000_000
        times = pl.from_epoch(pl.Series(seconds)).dt.replace_time_zone("UTC").dt.convert_time_zone(zone)
        return marks(seed).with_columns(received=times.dt.to_string(shape))

    first = export(0, first_zone, "%Y-%m-%d %H:%M:%S")
    second = export(int(are_new), "Asia/Kolkata", "%Y-%m-%dT%H:%M:%S%:z")
    assert counted(with_new_ids(first, 0), with_new_ids(second, 1)) == (2 * SIZE if are_new else None)


@pytest.mark.parametrize(("steps", "seed", "is_a_copy"), [([1, 2, 3], 0, True), ([1, 2, 3], 1, False), ([5], 0, False)])
def test_flawless_rows_are_known_by_the_rhythm_of_their_times(counted, steps, seed, is_a_copy):
    def export(seed):
        times = np.datetime64("2025-03-03T10:00:00") + np.random.default_rng(seed).choice(steps, SIZE).cumsum()
        return pl.DataFrame({"correct": [True] * SIZE, "received": times.astype(str)})

    assert counted(with_new_ids(export(0), 0), with_new_ids(export(seed), 1)) == (None if is_a_copy else 2 * SIZE)


@pytest.mark.parametrize("are_new", [False, True])
def test_a_number_may_come_again_within_an_address(counted, are_new):
    numbers = np.random.default_rng(0).choice(10**6, 2 * SIZE, replace=False)
    addresses = [f"https://help.example/tickets/{number}" for number in numbers[are_new * SIZE :][:SIZE]]
    first, second = marks(0).with_columns(id=numbers[:SIZE]), marks(int(are_new)).with_columns(id=pl.Series(addresses))
    assert counted(first, second) == (2 * SIZE if are_new else None)
    assert bool(pacwise.certify_table(pl.concat([first, second], how="vertical_relaxed"), id="id").doubts) != are_new


@pytest.mark.parametrize("are_new", [False, True])
def test_short_inputs_are_known_again_whatever_id_is_given(tmp_path, are_new):
    def feed(night):
        rows = marks(night).with_columns(input=pl.format("order {}", pl.int_range(SIZE) + are_new * night * SIZE))
        with_new_ids(rows, night).write_csv(path := tmp_path / f"{night}.csv")
        return pacwise.watch(path, id="id", require="error<=0.1%", delta=1e-9, state=tmp_path / "state.json")

    feed(0)
    with contextlib.nullcontext() if are_new else pytest.raises(InputError, match="Cannot tell which rows"):
        assert feed(1).claims[0].n == 2 * SIZE


def sentences(seed, size=SIZE):
    vocabulary = ["refund", "order", "late", "card", "broken", "plan", "reset", "twice", "invoice", "size", "help"]
    return pl.Series([" ".join(row) for row in np.random.default_rng(seed).choice(vocabulary, (size, 12))])


@pytest.mark.parametrize("are_new", [False, True])
def test_a_text_may_come_again_as_a_reply(counted, are_new):
    second = marks(int(are_new)).with_columns(subject="RE: " + sentences(int(are_new)).str.to_titlecase())
    n = counted(with_new_ids(marks(0).with_columns(subject=sentences(0)), 0), with_new_ids(second, 1))
    assert n == (2 * SIZE if are_new else None)


@pytest.mark.parametrize("shape", ["Message {}: {}", "{1} (message {0})"])
@pytest.mark.parametrize("are_copies", [False, True])
def test_texts_may_be_one_example_with_other_openings_or_endings(shape, are_copies):
    random = np.random.default_rng(0)
    source = np.arange(480) % 40 if are_copies else random.integers(40, size=480)
    labels = np.array(["a", "b", "c", "d"])[source % 4]
    is_wrong = source == 0 if are_copies else random.random(480) < 0.03
    texts = [shape.format(row, text) for row, text in enumerate(sentences(0, 40).gather(source))]
    table = {"text": texts, "label": labels, "prediction": np.where(is_wrong, "e", labels)}
    assert ("versions of one example" in said(pacwise.certify_table(table))) == are_copies


@pytest.mark.parametrize("are_new", [False, True])
@pytest.mark.parametrize("kind", ["html", "dollars", "euros", "seconds", "milliseconds"])
def test_a_cell_may_come_again_as_a_program_shows_it(counted, kind, are_new):
    def spellings(seed):
        random = np.random.default_rng(seed)
        amounts, seconds = random.lognormal(6, 1, SIZE).round(2), 1_740_000_000 + random.choice(10**6, SIZE, False)
        dates = seconds.astype("M8[s]").astype(str)
        return {
            "html": (sentences(seed), "<p>" + sentences(seed).str.to_titlecase() + "&nbsp;</p>"),
            "dollars": (amounts, [f"${amount:,.2f}" for amount in amounts]),
            "euros": (amounts, [f"{amount:_.2f} €".replace(".", ",").replace("_", ".") for amount in amounts]),
            "seconds": (dates, seconds),
            "milliseconds": (dates, 1000 * seconds),
        }[kind]

    first = marks(0).with_columns(cell=pl.Series(spellings(0)[0]))
    second = marks(int(are_new)).with_columns(cell=pl.Series(spellings(int(are_new))[1]))
    assert counted(with_new_ids(first, 0), with_new_ids(second, 1)) == (2 * SIZE if are_new else None)


def test_fractions_that_look_like_thousands_are_known_with_either_decimal_mark(counted):
    amounts = pl.Series("amount", [f"{amount:.3f}" for amount in np.random.default_rng(0).uniform(1, 999, SIZE)])
    first, second = (
        pl.DataFrame([own]).hstack(marks(0)) for own in (amounts.str.replace(".", ",", literal=True), amounts)
    )
    assert counted(first, second) in (None, SIZE)


@pytest.mark.parametrize("cells", [[f"img_{row:04}.jpg" for row in range(SIZE)], 10**6 + 7919 * np.arange(SIZE) ** 2])
def test_beside_a_named_id_the_same_codes_may_come_with_new_examples(tmp_path, cells):
    for night in range(2):
        rows = marks(night).with_columns(code=pl.Series(cells))
        with_new_ids(rows, night).write_csv(path := tmp_path / f"{night}.csv")
        certificate = pacwise.watch(path, id="id", require="error<=0.1%", delta=1e-9, state=tmp_path / "state.json")
    assert certificate.claims[0].n == 2 * SIZE


def test_long_numbers_do_not_crowd_out_the_time(counted):
    def export(seed):
        numbers = np.random.default_rng(seed).integers(10**9, 3 * 10**9, (2, SIZE))
        times = np.datetime64("2025-03-03T10:00:00") + np.random.default_rng(9).integers(1, 900, SIZE).cumsum()
        return with_new_ids(marks(0).with_columns(job=numbers[0], call=numbers[1], received=times.astype(str)), seed)

    assert counted(export(0), export(1)) is None
