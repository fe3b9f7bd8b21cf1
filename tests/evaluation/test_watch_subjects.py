"""Examples and subjects that come to a state again under new ids, with one row in each batch."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import pipe

from pacwise import InputError, watch

CLASSES = np.array(["billing", "shipping", "returns", "account"])


def people(seed, size):
    random = np.random.default_rng(seed)
    labels = random.integers(4, size=size)
    return pl.DataFrame(
        {
            "patient_id": 100_000 + np.random.default_rng(0).permutation(900_000)[:size],
            "age": random.integers(18, 80, size),
            "chars": random.integers(40, 900, size),
            "country": random.choice(["DE", "FR", "US"], size),
            "slot": np.arange(size) % 8,
            "label": CLASSES[labels],
            "prediction": CLASSES[(labels + (np.arange(size) % 20 == seed)) % 4],
        }
    )


@pytest.fixture(params=["file", "pipe"])
def add(request, tmp_path, monkeypatch):
    def add(frame, run, **options):
        ids = [f"r{run}-{number}x" for number in np.random.default_rng(run).integers(10**9, size=frame.height)]
        frame = frame.with_columns(request_id=pl.Series(ids))
        if request.param == "pipe":
            pipe(monkeypatch, frame)
        source = "-" if request.param == "pipe" else frame
        return watch(source, require="error<=5%", state=tmp_path / "state.json", **options).claims[0].n

    return add


@pytest.mark.parametrize("size", [70, 260])
@pytest.mark.parametrize("options", [{}, {"id": "request_id"}])
@pytest.mark.parametrize("columns", [["patient_id"], ["age", "chars", "country"]])
def test_the_same_people_are_not_counted_again(add, columns, options, size):
    everyone = people(1, size).select(*columns, "label", "prediction")
    assert add(everyone.sample(fraction=0.8, shuffle=True, seed=1), 1, **options) == size * 4 // 5
    with pytest.raises(InputError, match=r"examples or subjects|repeat rows"):
        add(everyone.sample(fraction=0.8, shuffle=True, seed=2), 2, **options)


@pytest.mark.parametrize("columns", [["patient_id"], ["age", "chars", "country"], ["slot", "country"]])
def test_other_people_or_unrelated_outcomes_are_added(add, columns):
    for run in range(1, 5):
        assert add(people(run, 120).select(*columns, "label", "prediction"), run, id="request_id") == 120 * run


def test_every_plate_has_the_same_wells(add):
    for run in range(1, 4):
        wells = np.random.default_rng(run).permutation(96)
        frame = people(run, 96).select("label", "prediction", well_row=wells // 12, well_column=wells % 12)
        assert add(frame, run, id="request_id") == 96 * run


@pytest.mark.parametrize("shape", ["img_{}.jpg", "https://example.org/{}.jpg?Expires=1&Signature={run}"])
@pytest.mark.parametrize("are_the_same", [False, True])
def test_a_named_id_does_not_hide_the_same_files(add, shape, are_the_same):
    def batch(run):
        files = [shape.format(number, run=run) for number in people(0, 100)["patient_id"]]
        frame = people(1 if are_the_same else run, 100).select("label", "prediction", image=pl.Series(files))
        return frame.sample(fraction=1, shuffle=True, seed=run)

    add(batch(1), 1, id="request_id")
    if are_the_same:
        with pytest.raises(InputError, match=r"examples or subjects|repeat rows"):
            add(batch(2), 2, id="request_id")
    else:
        assert add(batch(2), 2, id="request_id") == 200
