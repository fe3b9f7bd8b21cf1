import itertools
import zipfile
from collections import Counter
from xml.etree import ElementTree

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import pacwise
from pacwise import InputError, _seeds
from pacwise.planning._allocation import allocate
from pacwise.planning._sample._draw import draw
from pacwise.tables import open_table

ROW = np.arange(1000)
POOL = pl.DataFrame(
    {
        "id": ROW,
        "text": [f"note {row}" for row in ROW],
        "prediction": np.where(ROW % 3 == 0, "cat, wild", "dog"),
        "second": np.where((ROW % 3 == 0) ^ (ROW % 10 == 0), "Cat, wild", "dog"),
        "verdict": np.where(ROW % 10 == 0, "wrong", "right"),
        "score": ROW / 1000,
        "site": np.repeat(["a", "b", "c"], [900, 99, 1]),
    }
)


def false_claims(trials, **options):
    """In a sorted pool whose mistakes stand just where the seed 0 does not look."""
    seen = pacwise.sample({"id": ROW}, 59, seed=0).rows["id"].to_numpy()
    wrong = np.isin(ROW, np.setdiff1d(ROW, seen)[-80:])
    count = 0
    for _ in range(trials):
        rows = pacwise.sample({"id": ROW}, 59, **options).rows["id"].to_numpy()
        count += pacwise.bounds.population_upper(int(wrong[rows].sum()), 59, 1000) < 0.08
    return count


def test_without_a_seed_the_claim_about_a_sorted_pool_holds_and_with_a_fixed_one_it_need_not(monkeypatch):
    random = np.random.default_rng(0)
    monkeypatch.setattr(_seeds.secrets, "randbelow", lambda limit: int(random.integers(limit)))
    assert stats.binom.sf(false_claims(150) - 1, 150, 0.05) > 0.01
    assert false_claims(5, seed=0) == 5


def test_a_drawn_seed_is_new_each_time_and_is_reported_so_that_it_repeats_the_draw():
    first, second = pacwise.sample(POOL, 20), pacwise.sample(POOL, 20)
    assert first.seed != second.seed
    assert f"(seed {first.seed})" in str(first)
    assert pacwise.sample(POOL, 20, seed=first.to_dict()["seed"]).rows.equals(first.rows)


def drawn_ids(strata, quotas, size, seed):
    frame = pl.DataFrame({"id": range(len(strata)), "stratum": strata})
    batches = ((batch, batch["stratum"].to_numpy()) for batch in frame.iter_slices(size))
    return tuple(draw(batches, quotas, seed)[0]["id"])


def test_every_choice_from_each_stratum_is_equally_likely_and_so_is_every_order():
    drawn = Counter(drawn_ids([0, 1, 0, 2, 0, 1], [1, 1, 0], 2, seed) for seed in range(500))
    pairs = set(itertools.product([0, 2, 4], [1, 5]))
    assert set(drawn) == pairs | {pair[::-1] for pair in pairs}
    assert stats.chisquare(list(drawn.values())).pvalue > 0.001


def test_a_stratified_draw_does_not_depend_on_the_batches():
    assert drawn_ids(ROW % 7 // 3, [9, 2, 30], 13, 5) == drawn_ids(ROW % 7 // 3, [9, 2, 30], 1000, 5)


@given(st.lists(st.integers(1, 10**6), min_size=1, max_size=8), st.floats(0, 1))
def test_labels_are_spread_in_full_with_some_for_each_stratum(sizes, share):
    n = len(sizes) + round(share**4 * (sum(sizes) - len(sizes)))
    counts = allocate(n, sizes)
    assert sum(counts) == n
    assert all(1 <= count <= size for count, size in zip(counts, sizes, strict=True))


@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({"judge": "verdict"}, "--correct correct --judge verdict"),
        ({"judge": "verdict", "correct": "human"}, "--correct human --judge verdict"),
        ({"judge": "second"}, "--label label --prediction prediction --judge second"),
    ],
)
def test_a_judges_verdicts_get_labels_by_the_square_root_of_their_number(options, flags):
    drawn = pacwise.sample(POOL, 100, **options)
    assert [(stratum.population, stratum.n) for stratum in drawn.strata] == [(900, 75), (100, 25)]
    assert ((drawn.rows["id"] % 10 == 0).sum(), drawn.rows["id"].n_unique()) == (25, 100)
    assert drawn.command == f"pacwise certify FILE {flags} --pool POOL --population 1000"


def test_every_stratum_is_drawn_from():
    drawn = pacwise.sample(POOL, 41, strata="site")
    assert Counter(drawn.rows["site"]) == {stratum.name: stratum.n for stratum in drawn.strata}
    assert Counter(drawn.rows["site"]) == {"a": 30, "b": 10, "c": 1}


def test_only_rows_on_which_two_models_differ_are_drawn():
    assert (pacwise.sample(POOL, 100, disagree=["prediction", "second"]).rows["id"] % 10 == 0).all()
    gaps = {"a": ["x", None, None, "1.0"], "b": ["x", None, "y", "1"]}
    assert pacwise.sample(gaps, 1, disagree=["a", "b"]).rows["b"].to_list() == ["y"]
    assert pacwise.sample(gaps, 2, disagree=["a", "b"], match="exact").strata[1].population == 2


@pytest.mark.parametrize(
    ("changes", "options", "cause"),
    [
        ({"verdict": ["right", None] * 500}, {"judge": "verdict"}, "gap in row 2"),
        ({"second": ["dog", None] * 500}, {"judge": "second"}, "gap in row 2"),
        ({"site": ["a", None] * 500}, {"strata": "site"}, "gap in row 2"),
        ({"verdict": ["right"] * 1000}, {"judge": "verdict"}, "saves no labels"),
        ({"prediction": ROW % 2, "verdict": ROW % 3 % 2}, {"judge": "verdict"}, "marks or labels"),
        ({}, {"judge": "second", "correct": "human"}, "neither right"),
        ({}, {"judge": "verdict", "correct": "verdict"}, "cannot serve twice"),
        ({}, {"judge": "prediction"}, "--prediction"),
        ({}, {"judge": "verdict", "strata": "site"}, "do not go together"),
        ({}, {"strata": "id"}, "more than 101 strata"),
        ({}, {"disagree": ["prediction", "second"]}, "--n 100"),
        ({}, {"disagree": ["second", "second"]}, "two different models"),
        ({}, {"classes": "a,b"}, "workbook"),
    ],
)
def test_a_design_that_cannot_be_drawn_says_why(changes, options, cause):
    with pytest.raises(InputError, match=cause):
        pacwise.sample(POOL.with_columns(pl.Series(*item) for item in changes.items()), 101, **options)


@pytest.mark.parametrize(
    ("options", "hidden", "choices"),
    [
        ({"judge": "second"}, {"prediction", "second", "score", "stratum"}, ["Cat, wild", "dog"]),
        ({"judge": "verdict"}, {"verdict", "score", "stratum"}, ["right", "wrong"]),
        ({"classes": ["=1+1", "dog,eel"]}, {"prediction", "second", "score"}, ["=1+1", "dog", "eel"]),
    ],
)
def test_the_workbook_is_fit_for_labelling(tmp_path, options, hidden, choices):
    drawn = pacwise.sample(POOL, 30, out=(path := tmp_path / "out.xlsx"), **options)
    with zipfile.ZipFile(path) as book:
        sheet, lists = (book.read(f"xl/worksheets/sheet{number}.xml") for number in (1, 2))
    found = {element.tag.partition("}")[2]: element for element in ElementTree.fromstring(sheet).iter()}
    last = "ABCDEFGHI"[drawn.rows.columns.index(drawn.label)]
    spans = [range(int(each.get("min")) - 1, int(each.get("max"))) for each in found["cols"] if each.get("hidden")]
    assert {drawn.rows.columns[place] for span in spans for place in span} == hidden
    assert (found["pane"].get("state"), found["dataValidation"].get("sqref")) == ("frozen", f"{last}2:{last}31")
    assert b"<f>" not in sheet + lists
    assert pl.read_excel(path, sheet_name="choices", has_header=False).to_series().to_list() == choices
    assert open_table(path).collect().shape == drawn.rows.shape
