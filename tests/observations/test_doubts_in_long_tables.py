"""A sign shows wherever its rows stand, and a clean file is read once."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import guesses
from hypothesis import given, settings
from hypothesis import strategies as st

from pacwise import certify_table
from pacwise.observations._doubts import _first_pass, _key_samples
from pacwise.observations._doubts._spread import Spread
from pacwise.observations._tally import _repeated
from pacwise.tables.delimited._reader import DelimitedTable

N = 12_000
RANDOM = np.random.default_rng(3)
ROW, TRUTH, CHANCE = np.arange(N), RANDOM.integers(2, size=N), RANDOM.random(N)
FREE, WORDS = CHANCE < 0.7, np.array(["cat", "dog"])
FLATTERED = np.where(FREE, TRUTH, guesses(0.1, TRUTH))
ORIGINAL = ROW // 15


def table(prediction=FLATTERED, **more):
    return pl.DataFrame({"label": TRUTH, "prediction": prediction, **more})


def only_where(is_filled, cells):
    return pl.Series(cells).set(pl.Series(~is_filled), None)


SPOILED = {
    "labels from the model": (table(label_source=np.where(FREE, "model", "human")), "true-labels"),
    "rows that nobody opened": (table(opened=only_where(~FREE, [f"09:{row}" for row in ROW])), "true-labels"),
    "a second label": (table(TRUTH, expert_label=guesses(0.1, TRUTH)), "true-labels"),
    "corrections": (
        table(TRUTH, should_be=only_where(CHANCE > 0.9, WORDS[1 - TRUTH])).with_columns(
            label=WORDS[TRUTH], prediction=WORDS[TRUTH]
        ),
        "true-labels",
    ),
    "padding": (table(token=np.where(FREE, "[PAD]", [f"w{row}" for row in ROW])), "true-labels"),
    "a chance for each class": (table(keep_prob=np.where(TRUTH, 1, 0.05)), "random-sample"),
    "a training flag with gaps": (table(is_train=np.where(CHANCE > 0.99, "NA", np.where(FREE, "1", "0"))), "held-out"),
    "altered copies": (
        table(guesses(0.02, TRUTH))[ORIGINAL].with_columns(
            file=pl.Series([f"im{row // 15}_x{row}.jpg" for row in ROW])
        ),
        "independent-rows",
    ),
}


@pytest.mark.long
@pytest.mark.parametrize("name", SPOILED)
def test_no_order_of_the_rows_hides_a_sign(name):
    frame, assumption = SPOILED[name]
    orders = [
        frame.sort(column, descending=down, nulls_last=down) for column in frame.columns for down in (False, True)
    ]
    for rows in [frame.sample(fraction=1, shuffle=True, seed=0), *orders]:
        assert assumption in [doubt.assumption for doubt in certify_table(rows, prediction="prediction").doubts]


def test_no_order_of_honest_rows_raises_a_doubt():
    frame = table(
        guesses(0.03, TRUTH), id=[f"r{row}" for row in ROW], score=CHANCE.round(3), is_mobile=FREE, lang=WORDS[ROW % 2]
    )
    for column in frame.columns:
        assert not certify_table(frame.sort(column)).doubts


def test_models_that_take_turns_are_both_seen():
    row = np.arange(140_000)
    is_right = np.random.default_rng(0).random(row.size) > np.where(row % 2, 0.08, 0.01)
    (doubt,) = certify_table({"correct": is_right, "variant": np.where(row % 2, "b", "a")}).doubts
    assert "The results differ with 'variant'" in doubt.text


@pytest.mark.long
@settings(max_examples=15)
@given(st.lists(st.integers(0, 150_000), min_size=1, max_size=6))
def test_the_spread_rows_do_not_depend_on_the_batches(sizes):
    rows, whole, in_batches = pl.DataFrame({"row": np.arange(sum(sizes))}), Spread(), Spread()
    whole.add(rows)
    for start, size in zip(np.cumsum([0, *sizes]), sizes, strict=False):
        in_batches.add(rows.slice(start, size))
    kept = whole.rows()["row"].to_list()
    assert kept == in_batches.rows()["row"].to_list() == in_batches.places.tolist()
    assert min(rows.height, 32_000) <= len(kept) <= 2**16 + 1
    (few := Spread(2**12)).add(rows)
    assert in_batches.thinned(2**12).rows()["row"].to_list() == few.rows()["row"].to_list()


@pytest.mark.long
@settings(max_examples=40)
@given(st.lists(st.lists(st.integers(0, 60), max_size=20), max_size=8))
def test_repeats_are_counted_exactly_when_they_do_not_fit_in_memory(batches):
    ids = [each for batch in batches for each in batch]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_repeated, "_KEPT_IN_MEMORY", 10)
        patch.setattr(_repeated, "_RUN", 4)
        finder = _repeated.RepeatFinder()
        for batch in batches:
            finder.add(_repeated.id_hashes(pl.Series(batch, dtype=pl.Int64)))
        found = finder.repeated()
    assert found.extra_rows == len(ids) - len(set(ids))
    counts = sorted((ids.count(each) for each in set(ids) if ids.count(each) > 1), reverse=True)
    assert found.rows.tolist() == counts[:5]
    assert finder.repeated().extra_rows == found.extra_rows


@settings(max_examples=60)
@given(st.lists(st.tuples(st.none() | st.integers(0, 30), st.integers(0, 9)), max_size=5), st.booleans())
def test_a_numbering_that_starts_again_or_jumps_is_compared_like_any_ids(stretches, are_text):
    ids, finder = [], _repeated.RepeatFinder()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(_repeated, "_RUN", 4)
        for start, length in stretches:
            start = (ids[-1] + 1 if ids else 1) if start is None else start
            ids += (batch := list(range(start, start + length)))
            finder.add_ids(pl.Series(batch, dtype=pl.Int32).cast(pl.String if are_text else pl.Int32))
        assert finder.repeated().extra_rows == len(ids) - len(set(ids))


@pytest.mark.parametrize("slots", [4, 2**23])
def test_repeats_are_counted_exactly_when_different_hashes_claim_one_slot(slots, monkeypatch):
    monkeypatch.setattr(_repeated, "_MOST_SLOTS", slots)
    ids, finder = np.random.default_rng(0).integers(10**8, size=700_000), _repeated.RepeatFinder()
    for batch in np.array_split(ids, 7):
        finder.add(_repeated.id_hashes(pl.Series(batch)))
    assert finder.repeated().extra_rows == ids.size - len(set(ids.tolist())) > 0


def test_an_id_is_the_same_however_a_spreadsheet_spells_it():
    spellings = [[7], [7.0], ["7"], ["007", "a"], ["7.0"], [" 7,0 ", None]]
    assert len({_repeated.id_hashes(pl.Series(cells))[0] for cells in spellings}) == 1
    assert _repeated.id_hashes(pl.Series(["a7", "a7 ", "A7", " ", None])).unique_counts().to_list() == [2, 1, 2]


@pytest.mark.parametrize("seed", range(6))
def test_one_example_that_was_written_thousands_of_times_is_found_among_many(monkeypatch, seed):
    monkeypatch.setattr(_key_samples, "_MOST_SAMPLED", 500)
    frame = table(guesses(0.055, TRUTH), id=[f"r{row}" for row in ROW])
    copied = frame.filter(pl.col("label") == pl.col("prediction"))[[5000 + seed] * 4000]
    found = certify_table(pl.concat([frame, copied]))
    assert [doubt.assumption for doubt in found.doubts] == ["independent-rows"]
    assert not certify_table(pl.concat([frame, copied]), id="id", require="error<=5%").passed


def large_table():
    random, rows = np.random.default_rng(1), 60_000
    truth = random.integers(2, size=rows)
    return pl.DataFrame(
        {
            "id": [f"r{row}" for row in random.permutation(rows)],
            "label": truth,
            "prediction": guesses(0.03, truth, seed=2),
            "confidence": random.beta(8, 1, rows).round(4),
            "lang": WORDS[random.integers(2, size=rows)],
            "priority": random.integers(1, 6, rows),
            "split": ["test"] * rows,
            "model_version": ["v3"] * rows,
        }
    )


@pytest.fixture
def passes(monkeypatch):
    """The columns of each pass over a CSV file."""
    begun, own_batches = [], DelimitedTable.own_batches
    monkeypatch.setattr(
        DelimitedTable, "own_batches", lambda self, names: begun.append(names) or own_batches(self, names)
    )
    return begun


def test_a_clean_file_is_read_once(tmp_path, passes):
    large_table().write_csv(path := tmp_path / "rows.csv")
    assert not certify_table(path).doubts
    assert len(passes) == 1


@pytest.mark.parametrize("is_numbered", [True, False])
def test_rows_that_were_pasted_twice_are_found_in_one_pass(tmp_path, monkeypatch, passes, is_numbered):
    monkeypatch.setattr(_first_pass, "_LARGE", 2**16)
    rows = pl.concat([large_table()[["label", "prediction"]]] * 2)
    (rows.with_row_index("id") if is_numbered else rows).write_csv(path := tmp_path / "rows.csv")
    (doubt,) = certify_table(path).doubts
    assert ("From row 60,001 on" in doubt.text, len(passes)) == (True, 1)


@pytest.mark.parametrize("more", [{}, {"id": range(100_000)}])
def test_the_columns_of_several_clean_models_are_read_once(tmp_path, passes, more):
    random = np.random.default_rng(0)
    label = random.integers(10, size=100_000)
    answers = {f"net{number}": (label + (random.random(label.size) < 0.1)) % 10 for number in range(4)}
    pl.DataFrame({**more, "label": label, **answers}).write_csv(path := tmp_path / "rows.csv")
    assert not certify_table(path).doubts
    assert sum(not answers.keys().isdisjoint(names) for names in passes) == 1


LAST = pl.int_range(pl.len()) > 59_000
CHANGES = {
    "a second version": pl.when(LAST).then(pl.lit("v4")).otherwise("model_version").alias("model_version"),
    "training rows": pl.when(LAST).then(pl.lit("trn")).otherwise("split").alias("split"),
    "copies": pl.all().gather(pl.int_range(pl.len()) % 59_990),
    "copies under new ids": pl.exclude("id").gather(pl.int_range(pl.len()) // 30),
}


@pytest.mark.long
@pytest.mark.parametrize("parts", [1, 2])
@pytest.mark.parametrize("change", CHANGES)
def test_what_is_gathered_while_counting_raises_the_doubts_that_more_passes_would(tmp_path, monkeypatch, change, parts):
    for number, part in enumerate(large_table().with_columns(CHANGES[change]).iter_slices(60_000 // parts)):
        part.write_csv(tmp_path / f"part-{number}.csv")
    gathered = certify_table(tmp_path, files="parts").doubts
    monkeypatch.setattr(_first_pass, "_LARGE", 2**40)
    assert gathered
    assert gathered == certify_table(tmp_path, files="parts").doubts


def doubted(frame, **options):
    return [doubt.assumption for doubt in certify_table(frame, **options).doubts]


def test_a_few_large_groups_are_seen_although_a_sample_holds_only_some_of_them(monkeypatch):
    monkeypatch.setattr(_key_samples, "_MOST_SAMPLED", 10_000)
    random = np.random.default_rng(0)
    site = random.integers(40, size=80_000)
    frame = {"correct": random.random(site.size) > np.where(site < 4, 0.6, 0.01), "site": [f"s{n}" for n in site]}
    assert doubted(frame) == ["independent-rows"]


def test_an_id_that_repeats_by_chance_in_a_long_table_is_no_design(monkeypatch):
    monkeypatch.setattr(_key_samples, "_MOST_SAMPLED", 10_000)
    random, rows = np.random.default_rng(0), 100_000
    ids = {"request_id": np.arange(rows), "user_id": random.integers(5 * 10**6, size=rows)}
    assert not doubted({"correct": random.random(rows) > 0.05, **ids})


LONG = np.arange(200_000)


@pytest.mark.parametrize(
    ("values", "is_searched"),
    [(LONG * 7919 % 887, False), (LONG // 2, True), (np.where(LONG % 2, 0, LONG // 4), True)],
    ids=["a feature", "pairs", "pairs beside a common value"],
)
def test_a_feature_is_not_searched_for_repeats(tmp_path, monkeypatch, passes, values, is_searched):
    sampled, add = [], _key_samples._Sample.add
    monkeypatch.setattr(_key_samples._Sample, "add", lambda *given: sampled.append(1) or add(*given))
    truth = np.random.default_rng(0).integers(2, size=LONG.size)
    frame = pl.DataFrame({"id": LONG, "label": truth, "prediction": guesses(0.05, truth), "size": values})
    frame.sample(fraction=1, shuffle=True, seed=0).write_csv(path := tmp_path / "rows.csv")
    assert (doubted(path), bool(sampled)) == ([], is_searched)
    assert is_searched or len(passes) == 1


def test_a_column_that_starts_like_a_feature_may_still_name_copies(tmp_path):
    source = np.where(LONG < 2000, LONG, LONG // 4 + 2000)
    truth = np.random.default_rng(0).integers(2, size=LONG.size)
    codes = [f"c{number}" for number in np.where(LONG < 2000, LONG % 300, source)]
    frame = pl.DataFrame({"label": truth, "prediction": guesses(0.05, truth)})[source].with_columns(lot=np.array(codes))
    frame.write_csv(path := tmp_path / "rows.csv")
    assert "'lot' stand in several rows" in certify_table(path).doubts[0].text


def test_a_row_for_each_of_many_classes_is_no_feature():
    example, place = np.divmod(LONG, 200)
    truth = np.random.default_rng(0).integers(200, size=1000)
    answers = {"label": place == truth[example], "prediction": place == (truth + (truth % 3 == 0))[example] % 200}
    doubts = certify_table({"photo": [f"p{number}" for number in example], **answers}).doubts
    assert any("a row for each class" in doubt.text for doubt in doubts)


def test_two_remarks_do_not_give_each_row_a_text_of_its_own():
    prompts = table(guesses(0.05, TRUTH), prompt=[f"What is the answer to question {row} here?" for row in ROW])[
        ROW // 5
    ]
    remarks = only_where(np.isin(ROW, [3, 8]), [f"Someone should look at row {row} again" for row in ROW])
    assert doubted(prompts.with_columns(note=remarks)) == ["independent-rows"]


def test_frames_of_videos_are_seen_among_more_single_photos():
    source = np.where(ROW < 3000, ROW // 10, ROW)
    frame = table(guesses(0.05, TRUTH))[source].with_columns(
        file=pl.Series([f"v{n}_{row}.jpg" for row, n in enumerate(source)])
    )
    assert doubted(frame) == ["independent-rows"]


@pytest.mark.parametrize("is_shuffled", [True, False])
def test_names_of_breeds_are_no_versions_of_one_picture(is_shuffled):
    breed = ROW // 300
    frame = pl.DataFrame({"label": breed % 2, "prediction": guesses(0.05, breed % 2)}).with_columns(
        file=pl.Series([f"breed{n}_{row}.jpg" for row, n in enumerate(breed)])
    )
    assert not doubted(frame.sample(fraction=1, shuffle=is_shuffled, seed=0))


@pytest.mark.parametrize(
    ("column", "values"),
    [("part", ["Fold1", "Fold2", "Fold3"]), ("is_train", ["1", "0", "0"]), ("phase", ["train", "test", "test"])],
)
def test_a_stray_value_does_not_hide_what_a_column_is(column, values):
    cells = pl.Series(values).gather(ROW % 3).scatter(500, "extra")
    assert doubted(table(guesses(0.03, TRUTH), **{column: cells}), prediction="prediction") == ["held-out"]


def test_tries_are_seen_in_a_lazy_frame_too_long_for_a_random_sample_to_show_them(monkeypatch):
    monkeypatch.setattr("pacwise.observations._doubts._engine_samples._SPREAD_ROWS", 60)
    frame = pl.LazyFrame({"id": [f"q{row // 2}_{row % 2}" for row in ROW], "correct": (CHANCE > 0.1)[ROW // 2]})
    assert doubted(frame) == ["independent-rows"]


@pytest.mark.long
@pytest.mark.parametrize("name", ["(file)", "(hash)", "^a.*$", "*"])
@pytest.mark.parametrize("kind", [pl.DataFrame, pl.LazyFrame])
def test_no_name_of_a_column_is_in_the_way(name, kind):
    for cells in (CHANCE, ROW % 2, np.round(50 * CHANCE)):
        frame = kind(
            {"label": TRUTH, "prediction": guesses(0.03, TRUTH), name: cells, "age": np.round(40 * CHANCE[::-1])}
        )
        assert not doubted(frame)
