"""Examples that come again under ids in another spelling are not new, and those that only share a number are."""

import hashlib
import itertools

import numpy as np
import polars as pl
import pytest
from doubt_samples import pipe

import pacwise
from pacwise import InputError, certify_table

SPELLINGS = [
    ("/mnt/data/val/img_{}.jpg", "/home/val/img_{}.jpg"),
    ("val/{}.jpg", r"C:\data\val\{}.PNG"),
    ("https://example.org/i/{}.jpg?signature=a1", "https://example.org/i/{}.jpg?signature=b2"),
    ("run1-ex{}", "run2-ex{}"),
]
CODES = {
    "dense": np.arange(60),
    "sparse": np.random.default_rng(0).choice(90_000, 60, replace=False),
    "digests": [hashlib.sha256(bytes([row])).hexdigest()[:12] for row in range(60)],
}


def flawless(spelling, codes, *, labels, order):
    """`labels` is their seed, or None for marks alone."""
    label = np.random.default_rng(labels).integers(4, size=len(codes))
    results = {"correct": [True] * len(codes)} if labels is None else {"label": label, "prediction": label}
    frame = pl.DataFrame({"path": [spelling.format(code) for code in codes], **results})
    return frame.sample(fraction=1, shuffle=True, seed=order)


def watch_both(days, are_piped, folder, monkeypatch):
    for day, (frame, is_piped) in enumerate(zip(days, are_piped, strict=True)):
        pipe(monkeypatch, frame)
        frame.write_csv(path := folder / f"day-{day}.csv")
        certificate = pacwise.watch("-" if is_piped else path, require="error<=1%", state=folder / "state.json")
    return certificate.claims[0].n


@pytest.mark.parametrize("spellings", SPELLINGS)
@pytest.mark.parametrize(("codes", "labels"), [("dense", 0), ("sparse", 0), ("sparse", None), ("digests", None)])
def test_one_table_does_not_hold_an_example_under_two_spellings(spellings, codes, labels):
    both = pl.concat(flawless(text, CODES[codes], labels=labels, order=day) for day, text in enumerate(spellings))
    with pytest.raises(InputError, match="end in the same code"):
        certify_table(both, require="error<=3%")


@pytest.mark.parametrize("are_piped", [(True, True), (True, False), (False, True), (False, False)])
@pytest.mark.parametrize(
    ("spellings", "codes", "labels"),
    [
        (SPELLINGS[0], "dense", 0),
        (SPELLINGS[1], "sparse", None),
        (SPELLINGS[2], "digests", None),
        (SPELLINGS[3], "dense", 0),
    ],
)
def test_a_state_knows_an_example_under_another_spelling(tmp_path, monkeypatch, are_piped, spellings, codes, labels):
    days = [flawless(text, CODES[codes], labels=labels, order=day) for day, text in enumerate(spellings)]
    with pytest.raises(InputError, match="--new-rows"):
        watch_both(days, are_piped, tmp_path, monkeypatch)


def numbered_anew(day, results):
    frame = flawless(f"camera{day}/img_{{}}.jpg", range(60), labels=None if results == "marks" else day, order=day)
    in_rounds = frame["path"].str.extract(r"_(\d+)").cast(pl.Int64) % 3
    if results == "rounds":
        return (
            frame.with_columns(label=in_rounds, prediction=in_rounds, n=frame["path"].str.zfill(30)).sort("n").drop("n")
        )
    return frame


@pytest.mark.parametrize("is_piped", [True, False])
@pytest.mark.parametrize("results", ["labels", "marks", "rounds"])
def test_each_folder_may_number_its_own_examples(tmp_path, monkeypatch, results, is_piped):
    days = [numbered_anew(day, results) for day in range(2)]
    assert certify_table(pl.concat(days), require="error<=3%").passed
    assert watch_both(days, [is_piped] * 2, tmp_path, monkeypatch) == 120


def test_renamed_copies_are_seen_in_a_long_table():
    days = [flawless(text, range(150_000), labels=0, order=day) for day, text in enumerate(SPELLINGS[0])]
    assert [doubt.assumption for doubt in certify_table(pl.concat(days)).doubts] == ["independent-rows"]


@pytest.mark.parametrize(
    "codes",
    [
        [300 * row for row in range(60)],
        [*range(59), 999_999],
        [f"sample{row:04}x" for row in range(60)],
        [100_000 * (row % 3) + row for row in range(60)],
    ],
)
def test_regular_numbers_are_no_sign_however_far_apart(tmp_path, monkeypatch, codes):
    days = [flawless(f"camera{day}_{{}}.jpg", codes, labels=None, order=day) for day in range(2)]
    assert certify_table(pl.concat(days), require="error<=3%").passed
    assert watch_both(days, [False, True], tmp_path, monkeypatch) == 120


def test_digests_that_read_as_huge_numbers_stay_apart(tmp_path):
    frame = flawless("{}", ["48482e584976", "9e3712715771", *CODES["digests"]], labels=0, order=0).rename(
        {"path": "id"}
    )
    options = {"require": "error<=1%", "state": tmp_path / "state.json"}
    frame.filter(pl.col("id").str.contains("e")).write_csv(path := tmp_path / "sheet.csv")
    pacwise.watch(path, **options)
    frame.reverse().write_csv(path)
    assert pacwise.watch(path, **options).claims[0].n == 62


@pytest.mark.parametrize("are_piped", [(True, True), (False, False)])
@pytest.mark.parametrize("is_replay", [True, False])
@pytest.mark.parametrize("spelling", ["What is {} + {}?", "refund_{}_{}"])
def test_short_questions_and_names_are_known_again_under_new_ids(tmp_path, monkeypatch, are_piped, is_replay, spelling):
    def night(day):
        questions = [
            spelling.format(*pair) for pair in itertools.product("abcdef", "ghijk" if is_replay or day else "lmnop")
        ]
        return pl.DataFrame({"request_id": CODES["digests"][30 * day :][:30], "text": questions, "correct": True})

    if is_replay:
        with pytest.raises(InputError, match="--new-rows"):
            watch_both([night(0), night(1)], are_piped, tmp_path, monkeypatch)
    else:
        assert watch_both([night(0), night(1)], are_piped, tmp_path, monkeypatch) == 60


@pytest.mark.parametrize("names", [("id", "ticket"), ("ticket", "id")])
@pytest.mark.parametrize("labels", [0, None])
@pytest.mark.parametrize("is_replay", [True, False])
def test_piped_numbers_are_known_again_under_another_name(tmp_path, monkeypatch, names, labels, is_replay):
    days = [
        flawless("{}", 10_000 + CODES["sparse"] + (0 if is_replay else day), labels=labels, order=day).rename(
            {"path": name}
        )
        for day, name in enumerate(names)
    ]
    if is_replay:
        with pytest.raises(InputError, match="--new-rows"):
            watch_both(days, [True, True], tmp_path, monkeypatch)
    elif labels is None:
        assert watch_both(days, [True, True], tmp_path, monkeypatch) == 120
    else:
        days[1] = days[1].with_columns(pl.col("label", "prediction").reverse())
        assert watch_both(days, [True, True], tmp_path, monkeypatch) == 120
