"""Pools and weights that are not what the labelled rows were drawn from."""

import itertools

import numpy as np
import polars as pl
import pytest
from scipy import special, stats

import pacwise
from pacwise import InputError

MARKED = {"correct": "human", "judge": "judge"}
ROWS = 1000


def answers():
    """A fifth of the answers are wrong, and the judge knows which."""
    random = np.random.default_rng(0)
    right = random.random(ROWS) > 0.2
    questions = [f"What is question number {row} about?" for row in range(ROWS)]
    columns = {"id": range(ROWS), "text": questions, "confidence": random.random(ROWS)}
    return pl.DataFrame({**columns, "judge": right, "human": right})


def drawn_from(frame):
    """Half of the labels go to the rows that the judge calls wrong."""
    parts = [frame.filter(judge=verdict).sample(60, seed=1) for verdict in (True, False)]
    return pl.concat(parts).sample(fraction=1, shuffle=True, seed=1)


POOL, SAMPLE = answers().drop("human"), drawn_from(answers())
REST = POOL.join(SAMPLE, on="id", how="anti")


def doubts(sample, pool, **options):
    return " ".join(doubt.text for doubt in pacwise.certify_table(sample, pool=pool, **MARKED, **options).doubts)


@pytest.mark.long
def test_a_pool_without_ids_that_lacks_the_labelled_rows_proves_nothing():
    sample, rest, gate = SAMPLE.drop("id"), REST.drop("id"), {**MARKED, "require": "error<=19%"}
    assert (~answers()["human"]).mean() > 0.19
    assert pacwise.certify_table(sample, pool=rest, population=rest.height, assume="random-sample", **gate).passed
    for population in (rest.height, None):
        with pytest.raises(InputError, match=r"120 of the 120 rows .* are not in"):
            pacwise.certify_table(sample, pool=rest, population=population, **gate)
    found = pacwise.certify_table(sample, pool=rest, population=ROWS, **gate)
    assert not found.passed
    assert not found.doubts


def test_cells_show_that_a_pool_holds_the_labelled_rows_however_a_spreadsheet_spells_them():
    saved = SAMPLE.drop("id").with_columns(
        pl.col("judge").cast(pl.String).str.to_uppercase(), pl.col("confidence").round(14)
    )
    assert not doubts(saved, POOL.drop("id"))
    with pytest.raises(InputError, match="holds the labelled rows too"):
        doubts(saved, POOL.drop("id"), population=ROWS + 120)


def test_verdicts_alone_cannot_show_it_which_matters_only_for_an_uneven_draw():
    uneven, plain = (rows.select("judge", "human") for rows in (SAMPLE, answers().sample(120, seed=2)))
    assert "Nothing shows whether" in doubts(uneven, REST.select("judge"))
    assert not doubts(uneven, POOL.select("judge"), population=ROWS)
    assert not doubts(plain, POOL.select("judge"))


def test_a_sample_is_not_its_own_pool():
    with pytest.raises(InputError, match="no more rows than the sample"):
        doubts(SAMPLE, SAMPLE)
    differing = {"label": [0, 1] * 20, "a": [0, 1] * 20, "b": [1, 0] * 20}
    with pytest.raises(InputError, match="no more rows than the sample"):
        pacwise.compare_table(differing, models=["a", "b"], pool=differing)


def test_ids_show_what_only_the_pool_knows_of_the_labelled_rows():
    bare = ["id", "judge", "human"]
    assert not doubts(SAMPLE.select(bare), POOL, population=ROWS)
    sure = drawn_from(answers().filter(pl.col("confidence") > 0.5))
    assert "'confidence' is" in doubts(sure.select(bare), POOL, population=ROWS)
    ordered = answers().sort(pl.col("confidence") + pl.col("judge") / 4).select(bare)
    first = pl.concat([ordered.filter(judge=verdict).head(40) for verdict in (True, False)])
    assert "not in random order" in doubts(first, ordered.drop("human"), population=ROWS)


def test_a_confidence_is_compared_however_many_columns_come_before_it():
    wide = answers().select(*(pl.lit(1).alias(f"x{place}") for place in range(20)), pl.exclude("id"))
    sure = drawn_from(wide.filter(pl.col("confidence") > 0.5))
    assert "'confidence' is" in doubts(sure, wide.drop("human"), population=ROWS)


def test_copies_in_the_pool_are_no_evidence_about_new_examples():
    copies = pl.concat([POOL] * 5)
    assert "In the pool" in doubts(SAMPLE, copies)
    assert not doubts(SAMPLE, copies, population=5 * ROWS)
    one_file = pl.concat([SAMPLE, *[REST] * 5], how="diagonal").sample(fraction=1, shuffle=True, seed=0)
    assert "stand in several rows" in doubts(one_file, None)


def test_training_rows_are_found_in_a_column_that_only_the_pool_has():
    pool = POOL.with_columns(split=pl.Series(["train", "test"] * (ROWS // 2)))
    assert "marks training rows" in doubts(SAMPLE, pool, population=ROWS)


@pytest.mark.parametrize(
    ("weights", "sign"),
    [((1.2, 30), "A weight of 1.2"), ((20, 80), "add up to 100"), ((8.3719, 41.0), "no number"), ((8.33, 41.0), None)],
)
def test_weights_that_do_not_look_like_counts_raise_a_doubt(weights, sign):
    sample = SAMPLE.select("human", stratum="judge", weight=pl.when("judge").then(weights[1]).otherwise(weights[0]))
    options = {"correct": "human", "strata": "stratum", "weight": "weight"}
    found = pacwise.certify_table(sample, **options)
    assert [sign in doubt.text for doubt in found.doubts] == ([True] if sign else [])
    assert not pacwise.certify_table(sample, **options, population=found.settings["population"]).doubts


def test_ids_that_were_rewritten_do_not_make_the_sample_count_twice():
    with pytest.raises(InputError, match="Make their 'id' agree"):
        doubts(SAMPLE.with_columns(id=pl.format("row {}", "id")), POOL)


def test_labels_on_disagreements_alone_are_doubted_in_a_file_of_all_the_rows():
    label = np.random.default_rng(0).integers(0, 2, ROWS)
    rows = pl.DataFrame({"label": label, "a": label ^ (np.arange(ROWS) % 20 == 0), "b": label})
    rows = rows.with_columns(pl.when(pl.col("a") != pl.col("b")).then("label"))
    options = {"models": ["a", "b"], "label": "label"}
    with pytest.raises(InputError, match="differ on each of the first 50 labelled rows"):
        pacwise.compare_table(rows, **options, require="error_difference>=50%")
    (doubt,) = pacwise.compare_table(rows.with_columns(c="b"), models=["a", "b", "c"], label="label").doubts
    assert "differ on each" in doubt.text
    found = pacwise.compare_table(rows, **options, pool=rows)
    assert found.claims[0].lower < 0.05 < found.claims[0].upper < 0.1
    assert not found.doubts


def test_weights_that_vary_within_a_stratum_show_another_design():
    assert "varies within a stratum" in doubts(SAMPLE.with_columns(sample_weight=pl.col("id") % 2 * 9 + 5), POOL)
    assert not doubts(SAMPLE.with_columns(sample_weight=pl.col("judge") * 9 + 5), POOL)
    rows = SAMPLE.select(label=pl.col("id") % 2, prediction=pl.col("judge").cast(int))
    for stratum, is_doubted in (("prediction", True), ("label", False)):
        found = pacwise.certify_table(rows.with_columns(stratum=stratum), prediction="prediction", prevalence=0.1)
        assert bool(found.doubts) == is_doubted


def test_a_column_made_with_a_usual_seed_is_no_sign():
    pool = pl.DataFrame({"confidence": np.random.default_rng(0).random(40_000), "judge": np.arange(40_000) % 9 > 0})
    assert not doubts(pool.sample(200, seed=1).with_columns(human="judge"), pool, population=40_000)


def test_a_row_of_units_is_not_a_labelled_row_of_the_pool():
    units = pl.DataFrame({"text": ["-"], "judge": [True], "human": [True]})
    sample = pl.concat([units, SAMPLE], how="diagonal")
    with pytest.raises(InputError, match="have no 'id'"):
        doubts(sample, POOL, population=ROWS)
    found = pacwise.certify_table(sample.drop("id"), pool=POOL, **MARKED, population=ROWS)
    assert any("1 of them cannot be found" in note for note in found.notes)


def weighted(mistakes, weights, **options):
    marks = [row >= count for count in mistakes for row in range(12)]
    rows = {"human": marks, "stratum": np.repeat(["a", "b"], 12), "weight": np.repeat(weights, 12)}
    return pacwise.certify_table(rows, correct="human", strata="stratum", weight="weight", **options)


@pytest.mark.long
def test_weights_that_are_only_relative_give_a_bound_that_holds_for_the_real_pool():
    outcomes = np.array(list(itertools.product(range(5), repeat=2)))
    rates = np.array(list(itertools.product(np.linspace(0, 0.6, 61), repeat=2)))

    def worst_failure_chance(uppers, scale):
        sizes = np.array([60, 120]) * scale
        wrong = np.round(rates * sizes)
        ways = special.comb(wrong[:, None], outcomes) * special.comb(sizes - wrong[:, None], 12 - outcomes)
        chances = (ways / special.comb(sizes, 12)).prod(axis=2)
        return (chances * (uppers < wrong.sum(axis=1)[:, None] / sizes.sum() - 1e-12)).sum(axis=1).max()

    uppers, as_counts = (
        np.array([weighted(mistakes, (5, 10), **options).claims[0].upper for mistakes in outcomes])
        for options in ({}, {"population": 180})
    )
    assert max(worst_failure_chance(uppers, scale) for scale in (1, 2, 5, 1000)) <= 0.05
    assert worst_failure_chance(as_counts, 1) <= 0.05 < worst_failure_chance(as_counts, 1000)
    assert pacwise.verify(weighted((1, 2), (5, 10)))


def in_one_file(skipped, rows=ROWS):
    """200 rows were drawn, and the labeller passed over some of them."""
    random = np.random.default_rng(1)
    right, turn = random.random(rows) > 0.2, random.permutation(rows)
    frame = pl.DataFrame({"judge": right, "drawn": turn < 200, "skipped": turn < skipped})
    mark = pl.when("drawn", ~pl.col("skipped")).then(pl.col("judge").cast(pl.Int8).cast(pl.String))
    return frame.with_columns(human=mark)


TRACES = {
    "a name": {"reviewer_id": pl.when("drawn").then(pl.lit("r7"))},
    "a time": {"opened_at": pl.when("drawn").then(pl.int_range(pl.len()).cast(pl.String) + " s")},
    "a status": {"status": pl.when("skipped").then(pl.lit("skipped")).when("drawn").then(pl.lit("done"))},
    "a name, from R": {"by": pl.when("drawn").then(pl.int_range(pl.len()) % 2).cast(pl.String).fill_null("NA")},
    "seconds": {"seconds": pl.when("drawn").then(pl.int_range(pl.len()) % 50 + 1).otherwise(0)},
    "a flag": {"in_audit": pl.col("drawn")},
    "a mark": {"human": pl.when("skipped").then(pl.lit("N/A")).otherwise("human")},
}


@pytest.mark.long
@pytest.mark.parametrize("rows", [ROWS, 300_000])
@pytest.mark.parametrize("trace", TRACES.values(), ids=TRACES)
def test_a_few_rows_that_were_drawn_and_passed_over_stop_a_gate(trace, rows):
    honest, unfinished = (in_one_file(count, rows).with_columns(**trace).drop("drawn", "skipped") for count in (0, 3))
    assert pacwise.certify_table(honest, require="error<=30%", **MARKED).passed
    with pytest.raises(InputError, match=r"random draw"):
        pacwise.certify_table(unfinished, require="error<=30%", **MARKED)


def test_a_column_that_only_one_verdict_fills_is_no_trace_of_a_labeller():
    reason = pl.when(~pl.col("judge")).then(pl.lit("off topic"))
    rows = answers().with_columns(
        reason=reason, human=pl.when(pl.col("id").is_in(SAMPLE["id"].implode())).then("human")
    )
    assert not pacwise.certify_table(rows, **MARKED).doubts


def test_two_exports_may_spell_an_unlabelled_row_differently():
    blank = pl.when(pl.int_range(pl.len()) < ROWS / 2).then(pl.lit("NA"))
    assert not pacwise.certify_table(in_one_file(0).select("judge", pl.col("human").fill_null(blank)), **MARKED).doubts


def test_the_shares_of_an_endless_pool_are_those_of_the_weights_unrounded():
    rows = {"human": [False] * 8 + [True] * 1000, "stratum": ["a"] * 8 + ["b"] * 1000, "weight": [5.3] * 8 + [5] * 1000}
    upper = pacwise.certify_table(rows, correct="human", strata="stratum", weight="weight").claims[0].upper
    share = 42.4 / 5042.4
    assert (1 - (upper - share) / (1 - share)) ** 1000 <= 0.05


@pytest.mark.parametrize("population", [None, ROWS])
def test_a_judged_claim_verifies_at_a_tiny_share_of_delta(population):
    rows = in_one_file(0).select("judge", "human")
    assert pacwise.verify(pacwise.certify_table(rows, bits=100, population=population, **MARKED)).problems == ()


def test_labels_on_just_the_rows_with_complaints_are_no_random_draw():
    complaints = pl.when("drawn").then(pl.int_range(pl.len()) % 3 + 1).otherwise(0)
    rows = in_one_file(0).select("judge", "human", complaints=complaints)
    assert "random draw" in pacwise.certify_table(rows, **MARKED).doubts[0].text


def test_a_value_called_none_counts_when_a_sample_is_held_against_its_pool():
    pool = POOL.drop("id").with_columns(severity=pl.Series(["none", "none", "low", "high"] * (ROWS // 4)))
    sample = drawn_from(pool.with_columns(human="judge").filter(pl.col("severity") != "none"))
    assert "'severity' is 'none'" in doubts(sample, pool)


def test_no_tail_in_a_pool_or_a_larger_one_exceeds_the_binomial_one_by_more_than_the_stated_ratio():
    def greatest_ratio(n, pool):
        marked, k = np.arange(1, pool)[:, None], np.arange(n)
        return (stats.hypergeom.cdf(k, pool, marked, n) / stats.binom.cdf(k, n, marked / pool)).max()

    for n in (1, 2, 3, 5, 8, 13):
        pools = range(max(n, 2), 4 * n + 2)
        ratios = [greatest_ratio(n, pool) for pool in pools]
        for place, pool in enumerate(pools):
            assert max(ratios[place:]) <= np.exp(pacwise.bounds.Count(0, n, pool).log_tail_ratio) * (1 + 1e-9)
    assert greatest_ratio(13, 53) > 1.1  # so the binomial tail alone would not do


@pytest.mark.long
def test_recall_from_relative_weights_holds_for_pools_between_the_stated_one_and_an_endless_one():
    def lower(found, missed):
        labels = [1] * found + [0] * (8 - found) + [1] * missed + [0] * (6 - missed)
        rows = {"prediction": [1] * 8 + [0] * 6, "label": labels, "weight": [5] * 14}
        options = {"strata": "prediction", "weight": "weight", "classes": [0, 1], "positive": 1}
        return pacwise.certify_table(rows, prediction="prediction", metric="recall", **options).claims[0].lower

    def worst_failure_chance(lowers, scale):
        found, missed = np.arange(1, 40 * scale + 1), np.arange(30 * scale + 1)
        first = stats.hypergeom.pmf(np.arange(9)[:, None], 40 * scale, found, 8)
        second = stats.hypergeom.pmf(np.arange(7)[:, None], 30 * scale, missed, 6)
        fails = found[:, None] / (found[:, None] + missed) < lowers[:, :, None, None] - 1e-12
        return np.einsum("ai,bj,abij->ij", first, second, fails).max()

    lowers = np.array([[lower(found, missed) for missed in range(7)] for found in range(9)])
    assert max(worst_failure_chance(lowers, scale) for scale in (1, 2, 3, 4, 10)) <= 0.05
    assert worst_failure_chance(1.15 * lowers, 3) > 0.05


def test_a_prevalence_does_not_say_how_several_negative_classes_mix():
    labels = ["fraud", "normal", "refund"] * 100
    rows = pl.DataFrame({"label": labels, "prediction": [*labels[1:31], *labels[30:]]})
    options = {"prevalence": 0.02, "positive": "fraud", "require": "precision>=1%"}
    with pytest.raises(InputError, match="negative classes 'normal', 'refund'"):
        pacwise.certify_table(rows, **options)
    assert pacwise.certify_table(rows.select(pl.all().replace("refund", "normal")), **options).passed


@pytest.mark.parametrize("is_drawn_by_prediction", [True, False])
def test_a_prevalence_does_not_stand_in_for_weights(is_drawn_by_prediction):
    labels = np.repeat([1, 0, 1, 0], [170, 80, 2, 248])
    weights = np.repeat([8, 40], 250) if is_drawn_by_prediction else 50 + np.arange(500) * 37 % 41
    rows = {"label": labels, "prediction": np.repeat([1, 0], 250), "weight": weights}
    doubts = pacwise.certify_table(rows, prevalence=0.12, metric="recall").doubts
    assert any("'weight' varies" in doubt.text for doubt in doubts) == is_drawn_by_prediction


def with_traits():
    random = np.random.default_rng(2)
    size = 6000
    return pl.DataFrame(
        {
            "id": np.arange(size),
            "language": [f"l{number}" for number in random.integers(40, size=size)],
            "day": (np.datetime64("2025-01-01") + random.integers(90, size=size)).astype(str),
            "rating": [int(stars) or None for stars in random.integers(3, size=size)],
            "judge": (marks := random.random(size) > 0.2),
            "human": marks,
        }
    )


@pytest.mark.long
@pytest.mark.parametrize(
    ("picked", "column"),
    [
        (pl.col("language").is_in(["l1", "l2", "l3"]), "language"),
        (pl.col("day") < "2025-01-08", "day"),
        (pl.col("rating").is_not_null(), "rating"),
        (pl.col("rating").is_null(), "rating"),
        (pl.lit(True), None),
    ],
)
@pytest.mark.parametrize("has_ids", [True, False])
def test_rows_that_were_picked_by_a_text_a_date_or_a_gap_are_no_random_draw(picked, column, has_ids):
    rows = with_traits().drop([] if has_ids else ["id"])
    found = doubts(rows.filter(picked).sample(300, seed=0), rows.drop("human"), population=rows.height)
    assert f"'{column}' is" in found if column else not found


def test_copies_of_the_labelled_rows_do_not_swell_their_strata():
    rows = with_traits()
    sample, pool = rows.sample(300, seed=0), rows.drop("human")
    options = {"correct": "human", "strata": "judge"}
    overlapping = pacwise.certify_table(sample, pool=pl.concat([pool, pool.filter("judge")]), **options)
    appended = pacwise.certify_table(pl.concat([pool, sample], how="diagonal").sort("id"), **options)
    for found in (overlapping, appended):
        assert any("copies of labelled rows" in doubt.text for doubt in found.doubts)


def test_a_pool_with_weights_of_its_own_is_no_sample_of_new_examples():
    rows = with_traits().with_columns(sample_weight=pl.when("judge").then(1).otherwise(10))
    assert "By 'sample_weight'" in doubts(rows.sample(300, seed=0), rows.drop("human"))
    assert not doubts(rows.sample(300, seed=0), rows.drop("human"), population=rows.height)


@pytest.mark.parametrize("kept", [300, 280])
def test_weights_show_that_drawn_rows_were_removed(kept):
    rows = with_traits()
    sample = rows.sample(300, seed=0).with_columns(sample_weight=20).head(kept)
    assert ("have been removed" in doubts(sample, rows.drop("human"))) == (kept < 300)


def test_weights_do_not_hide_finer_strata():
    sample = with_traits().head(300).with_columns(weight=20, stratum=pl.col("id") % 2)
    found = pacwise.certify_table(sample, correct="human", strata="judge", weight="weight")
    assert "'stratum' varies" in found.doubts[0].text


def test_a_draw_by_another_judge_shows_although_the_labelled_rows_come_first():
    is_drawn = pl.col("id") < 1100
    other = pl.when(pl.col("id") % 2 == 0).then(pl.lit("judged right")).otherwise(pl.lit("judged wrong"))
    rows = with_traits().with_columns(pl.when(is_drawn).then("human"), stratum=pl.when(is_drawn).then(other))
    assert any("'stratum' varies" in doubt.text for doubt in pacwise.certify_table(rows, **MARKED).doubts)


@pytest.mark.long
def test_a_pool_in_several_files_is_found_again_and_must_be_drawn_from_as_a_whole(tmp_path):
    rows, paths = with_traits(), [tmp_path / folder / "pool.csv" for folder in "ab"]
    for path, part in zip(paths, rows.drop("human").iter_slices(3000), strict=True):
        path.parent.mkdir()
        part.write_csv(path)
    assert "stand together" in doubts(rows.head(3000).sample(300, seed=0), paths)
    rows.sample(300, seed=0).write_csv(sample := tmp_path / "pool.csv")
    assert pacwise.verify(pacwise.certify_table(sample, pool=paths, **MARKED), data=sample).problems == ()


def test_a_pool_of_stand_in_labels_alone_is_told_what_it_lacks():
    with pytest.raises(InputError, match=r"pool=\{'judge': \.\.\., 'model': \.\.\.\}"):
        pacwise.certify([0, 1], [0, 1], judge=[0, 1], pool=[0, 1, 1])


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "is_in_pool", "is_doubted"),
    [("final_weight", False, True), ("weight", True, True), ("class_weight", False, False), ("weight_kg", True, False)],
)
def test_weights_that_vary_within_a_verdict_are_a_sign_in_the_sample_and_in_the_pool(name, is_in_pool, is_doubted):
    rows = with_traits().with_columns((1 + 9 * (pl.col("id") % 2)).alias(name))
    found = doubts(rows.sample(300, seed=0), rows.drop("human", *([] if is_in_pool else [name])))
    assert f"'{name}' varies" in found if is_doubted else not found


def test_what_follows_from_the_verdict_is_no_weight_of_the_pool():
    rows = with_traits().with_columns(
        sla_hours=pl.when("judge").then(48).otherwise(4),
        stratum=pl.when("judge").then(pl.lit("judged right")).otherwise(pl.lit("judged wrong")),
    )
    assert not doubts(rows.sample(300, seed=0), rows.drop("human"))


def test_the_labelled_rows_may_have_a_file_of_their_own_and_nested_cells(tmp_path):
    rows = with_traits().with_columns(pl.when(pl.col("id") < 300).then("human"), tags=pl.concat_list("language"))
    paths = [tmp_path / "labelled.parquet", tmp_path / "rest.parquet"]
    for path, part in zip(paths, (rows[:300], rows[300:]), strict=True):
        part.write_parquet(path)
    assert not pacwise.certify_table(paths, files="parts", **MARKED).doubts


def test_numbers_beside_marks_may_be_rounded_on_the_way_to_the_labeller():
    rows = with_traits().with_columns(prediction=pl.col("id") * 37 % 101 / 7)
    assert not doubts(rows.sample(300, seed=0).with_columns(pl.col("prediction").round(2)), rows.drop("human"))


def test_the_id_of_a_product_review_finds_the_labelled_rows_in_the_pool():
    rows = with_traits().rename({"id": "review_id"})
    with pytest.raises(InputError, match="cannot be found in"):
        doubts(rows.sample(300, seed=0), rows.drop("human").head(3000), population=3000)
