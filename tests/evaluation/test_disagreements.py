"""`compare --pool`: labels on the rows where two models differ, scaled to all rows."""

import functools
import itertools
import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats

import pacwise
from pacwise import InputError
from pacwise._budget import Budget
from pacwise.bounds import pool_difference, scaled_difference

FROZEN = Path(__file__).parents[1] / "frozen" / "strata-1"
PAIR = {"models": ["a", "b"], "match": "loose"}


def pool():
    """A alone is wrong on 70 of 2,000 rows, B alone on 20, both in different ways on 10, and both alike on 100."""
    rows = {("x", "y", "x"): 70, ("x", "x", "z"): 20, ("y", "x", "z"): 10, ("z", "x", "X"): 100, ("y", "y", "y"): 1800}
    frame = pl.DataFrame([row for row, n in rows.items() for _ in range(n)], schema=["label", "a", "b"], orient="row")
    return frame.sample(fraction=1, shuffle=True, seed=0).with_row_index("id")


def drawn(n=40):
    return pool().filter(pl.col("a") != pl.col("b").str.to_lowercase()).head(n)


def outcomes(n):
    return [(a, b) for a, b in itertools.product(range(n + 1), repeat=2) if a + b <= n]


def test_every_pool_of_twelve_disagreements_is_covered():
    limits = {seen: pool_difference(*seen, 7, 12, Budget.of(0.3)) for seen in outcomes(7)}
    worst = {0: 0, 2: 0}
    for a, b in outcomes(12):
        chances = stats.multivariate_hypergeom.pmf([(*seen, 7 - sum(seen)) for seen in limits], [a, b, 12 - a - b], 7)
        for shave in worst:
            worst[shave] = max(worst[shave], chances @ [low + shave > a - b for low, _ in limits.values()])
    assert worst[0] <= 0.15 < worst[2]


@pytest.mark.long
def test_new_examples_are_covered_at_all_rates():
    """Of eight rows, up to three disagreements are labelled."""
    lower = functools.cache(lambda *counts: scaled_difference(*counts, 8, Budget.of(0.6)).limits[0])
    steps = np.linspace(0, 1, 21)
    differ, either, against_a = np.meshgrid(steps, steps, steps, indexing="ij")
    truth, failures = differ * either * (2 * against_a - 1), {0: 0, 0.2: 0}
    for differing in range(9):
        n = min(differing, 3)
        for a, b in outcomes(n):
            chance = stats.binom.pmf(differing, 8, differ) * stats.binom.pmf(a + b, n, either)
            chance *= stats.binom.pmf(a, a + b, against_a)
            for shave in failures:
                failures[shave] += chance * (lower(a, b, n, differing) + shave > truth)
    assert failures[0].max() <= 0.3 < failures[0.2].max()


@pytest.mark.parametrize("population", [None, 2000])
def test_the_difference_is_scaled_to_all_rows(population):
    found = pacwise.compare_table(drawn(), pool=pool().drop("label"), population=population, **PAIR)
    (claim,), wrong = found.claims, {model: (drawn()[model] != drawn()["label"]).sum() for model in "ab"}
    assert claim.estimate == pytest.approx((wrong["a"] - wrong["b"]) / 40 * 100 / 2000)
    assert 0 < claim.lower < 50 / 2000 < claim.upper < (100 if population else 125) / 2000
    assert found.selected == "b"
    assert "100 of the pool's 2,000 rows" in " ".join(str(found).split())
    assert pacwise.verify(found, data=drawn(), pool=pool().drop("label")).problems == ()
    assert any("other values" in text for text in pacwise.verify(found, data=drawn(), pool=other_pool()).problems)


def other_pool():
    return pool().with_columns(b=pl.when(pl.col("b") == "X").then(pl.lit("y")).otherwise("b"))


def test_labelling_every_disagreement_gives_the_pools_exact_difference():
    (claim,) = pacwise.compare_table(drawn(100), pool=pool(), population=2000, **PAIR).claims
    assert claim.lower == claim.upper == 0.025


def test_models_that_never_differ_are_close():
    same = pool().with_columns(b="a")
    found = pacwise.compare_table(same.head(5), pool=same, require="error_difference>=-1%", **PAIR)
    assert found.passed
    assert pacwise.verify(found).problems == ()


def test_disagreements_without_their_pool_raise_a_doubt():
    with pytest.raises(InputError, match="give the rows that they came from with --pool"):
        pacwise.compare_table(drawn(), require="error_difference>=10%", **PAIR)
    assert not pacwise.compare_table(pool(), **PAIR).doubts


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (drawn(), {"metric": "recall"}, "only of the difference in their error"),
        (drawn(), {"cluster": "id"}, "only of the difference in their error"),
        (drawn(), {"require": "error_difference>=-1"}, "Write it like"),
        (drawn(), {"population": 100}, "the pool has 2,000 rows"),
        (drawn(), {"pool": None, "population": 100}, "goes with --pool"),
        (drawn(), {"pool": pool().head(500)}, "cannot be found in"),
        (drawn(), {"models": ["a", "a"]}, "compares two models"),
        (pool().filter(a="y", b="y").head(9), {}, "none of those is labelled"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause(source, options, message):
    with pytest.raises(InputError, match=message):
        pacwise.compare_table(source, **{**PAIR, "pool": pool(), **options})


@pytest.mark.parametrize("name", ["disagreements", "disagreements-pool"])
@pytest.mark.parametrize("side", ["lower", "upper"])
def test_frozen_certificates_verify_and_tighter_ones_do_not(name, side):
    document = json.loads((FROZEN / f"{name}.json").read_text())
    assert pacwise.verify(document).problems == ()
    (claim,) = document["claims"]
    claim[side] += 0.05 * (claim["estimate"] - claim[side])
    assert any(f"the {side} bound" in problem for problem in pacwise.verify(document).problems)


@pytest.mark.parametrize(("key", "place", "factor"), [("among", 0, 1.3), ("share", 0, 1.1), ("share", 1, 0.9)])
def test_each_factor_is_proven_again(key, place, factor):
    document = json.loads((FROZEN / "disagreements.json").read_text())
    document["claims"][0]["parameters"][key][place] *= factor
    assert any("tighter than the evidence" in problem for problem in pacwise.verify(document).problems)


def three_models(rows=3000):
    random = np.random.default_rng(0)
    truth = random.integers(2, size=rows)
    errors = {"old": 0.15, "new": 0.01, "third": 0.15}
    guesses = {name: np.where(random.random(rows) < error, 1 - truth, truth) for name, error in errors.items()}
    return pl.DataFrame({"id": np.arange(rows), **guesses}), pl.Series("label", truth)


def labelled_disagreements(unlabelled, truth):
    rows = pacwise.sample(unlabelled, 200, disagree=["old", "new"], seed=1).rows
    return rows.with_columns(truth.gather(rows["id"]))


def test_a_sample_of_disagreements_serves_its_own_pair_in_either_order_and_no_other():
    unlabelled, truth = three_models()
    rows = labelled_disagreements(unlabelled, truth)
    for pair in (["old", "new"], ["new", "old"]):
        assert not pacwise.compare_table(rows, models=pair, pool=unlabelled).doubts
    doubts = pacwise.compare_table(rows, models=["old", "third"], pool=unlabelled).doubts
    assert any("differently by new and old" in doubt.text for doubt in doubts)


def test_a_pool_of_nothing_but_disagreements_says_nothing_of_new_examples():
    unlabelled, truth = three_models()
    differing = unlabelled.filter(pl.col("old") != pl.col("new"))
    rows, options = labelled_disagreements(differing, truth), {"models": ["old", "new"], "pool": differing}
    assert "differ on every row of the pool" in pacwise.compare_table(rows, **options).doubts[0].text
    assert not pacwise.compare_table(rows, population=differing.height, **options).doubts


def test_predictions_that_may_be_two_classes_are_not_taken_for_alike():
    unlabelled = pl.DataFrame({"old": ["1.1", "1.10", "2.1"] * 50, "new": ["1.1", "1.1", "1.2"] * 50})
    with pytest.raises(InputError, match=r"'old' holds '1.1', '1.10'"):
        pacwise.sample(unlabelled, 20, disagree=["old", "new"])
    rows = unlabelled.filter(pl.col("old") == "2.1").head(20).with_columns(label=pl.col("new"))
    with pytest.raises(InputError, match=r"'old' holds '1.1', '1.10'"):
        pacwise.compare_table(rows, models=["old", "new"], pool=unlabelled)
    assert pacwise.sample(unlabelled, 20, disagree=["old", "new"], match="exact").strata[1].population == 100


def test_a_sample_of_disagreements_is_no_sample_of_anything_else_however_it_is_saved():
    unlabelled, truth = three_models()
    rows = labelled_disagreements(unlabelled, truth)
    merged = unlabelled.join(rows.select("id", "label", "stratum"), on="id", how="left")
    judged = {"prediction": "new", "judge": "third"}
    for source, options in [
        (rows, {"prediction": "new"}),
        (merged, judged),
        (rows, {**judged, "pool": merged, "population": merged.height}),
    ]:
        assert any("'stratum'" in doubt.text for doubt in pacwise.certify_table(source, **options).doubts)


def test_the_samples_predictions_must_be_the_pools():
    unlabelled, truth = three_models()
    rows, swapped = labelled_disagreements(unlabelled, truth), unlabelled.rename({"old": "new", "new": "old"})
    doubts = pacwise.compare_table(rows, models=["old", "new"], pool=swapped).doubts
    assert any("On 200 labelled rows" in doubt.text for doubt in doubts)


def test_a_judged_sample_may_be_merged_into_its_pool_for_its_own_model():
    unlabelled, truth = three_models()
    rows = pacwise.sample(unlabelled, 200, judge="third", prediction="old", seed=1).rows
    merged = unlabelled.join(rows.select("id", "stratum", truth.gather(rows["id"])), on="id", how="left")
    assert not pacwise.certify_table(merged, prediction="old", judge="third").doubts
    assert any(
        "'stratum'" in each.text for each in pacwise.certify_table(merged, prediction="new", judge="third").doubts
    )


@pytest.mark.parametrize("olds_word", ["ham", "fine"])
def test_a_model_may_lose_every_disagreement_unless_it_has_its_own_name_for_a_class(olds_word):
    scores = np.random.default_rng(0).random(2000)
    guesses = {"old": np.where(scores > 0.7, "spam", olds_word), "new": np.where(scores > 0.6, "spam", "ham")}
    unlabelled = pl.DataFrame({"id": np.arange(2000), **guesses})
    rows = pacwise.sample(unlabelled, 50, disagree=["old", "new"], seed=1).rows.with_columns(label="new")
    if olds_word == "ham":
        assert pacwise.compare_table(rows, models=["old", "new"], pool=unlabelled).selected == "new"
    else:
        with pytest.raises(InputError, match="no value in common"):
            pacwise.compare_table(rows, models=["old", "new"], pool=unlabelled)


def test_labels_in_another_vocabulary_do_not_make_two_models_equal():
    unlabelled, truth = three_models()
    rows = labelled_disagreements(unlabelled, truth.replace_strict({0: "cat", 1: "dog"}))
    with pytest.raises(InputError, match="no value in common"):
        pacwise.compare_table(rows, models=["old", "new"], pool=unlabelled)


def test_rows_that_a_rival_was_never_run_on_are_no_disagreements_that_it_lost():
    unlabelled, truth = three_models()
    unlabelled = unlabelled.with_columns(old=pl.when(pl.col("id") % 3 > 0).then("new"), new="third")
    with pytest.raises(InputError, match="'old' has no result"):
        pacwise.compare_table(
            labelled_disagreements(unlabelled, truth),
            models=["old", "new"],
            pool=unlabelled,
            require="error_difference>=0",
        )
