"""`certify` with a judge, with strata and at a stated prevalence."""

import copy
import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from oracles import fails_too_often
from scipy import stats

import pacwise
from pacwise import InputError
from pacwise.bounds import Count, binomial_lower, judged_upper, population_lower

FROZEN = Path(__file__).parents[1] / "frozen" / "strata-1"
MARKED = {"correct": "human", "judge": "judge"}
WEIGHTED = {"strata": "stratum", "weight": "weight"}


def answers(rows=600, labelled=40, seed=0):
    """A model that is wrong on 10%, a judge that is right on 95%, and labels on a random few."""
    random = np.random.default_rng(seed)
    right = random.random(rows) > 0.1
    frame = pl.DataFrame(
        {
            "id": range(rows),
            "topic": random.choice(["law", "maths"], rows),
            "length": random.integers(1, 900, rows),
            "judge": right ^ (random.random(rows) > 0.95),
            "truth": right,
        }
    )
    return frame.with_columns(human=pl.when(pl.Series(random.permutation(rows) < labelled)).then("truth")).drop("truth")


def fraud(counts=(30, 10, 2, 38), weights=(5, 100)):
    """True and false positives drawn from the flagged rows, and false and true negatives from the others."""
    cells = np.repeat(np.arange(4), counts)
    flagged = cells < 2
    columns = {"label": 1 - cells % 2, "prediction": flagged.astype(int), "weight": np.where(flagged, *weights)}
    return pl.DataFrame({**columns, "stratum": np.where(flagged, "flagged", "passed")}).sample(
        fraction=1, shuffle=True, seed=0
    )


def bound_of(source, **options):
    return pacwise.certify_table(source, **options).claims[0].upper


def test_a_judge_gives_one_answer_from_a_file_a_pool_or_vectors():
    frame = answers()
    labelled, options = frame.drop_nulls("human"), {**MARKED, "population": 600}
    expected = bound_of(frame, **options)
    assert bound_of(labelled, pool=frame.drop("human"), **options) == expected
    assert bound_of(labelled, pool=frame.filter(pl.col("human").is_null()), **options) == expected
    assert bound_of(frame.with_columns(pl.col("human").cast(pl.String).fill_null("NA")), **options) == expected
    human = frame["human"].cast(pl.Float64).to_numpy()
    assert pacwise.certify(correct=human, judge=frame["judge"], population=600).claims[0].upper == expected
    found = pacwise.certify(correct=labelled["human"], judge=labelled["judge"], pool=frame["judge"], population=600)
    assert found.claims[0].upper == expected


def test_a_stand_in_label_is_a_mark_where_it_agrees_with_the_prediction():
    frame = answers()
    as_label = {True: "Cat", False: "dog"}
    classes = frame.select(
        prediction=pl.lit("cat"),
        label=pl.col("human").replace_strict(as_label, default="?"),
        second=pl.col("judge").replace_strict(as_label),
    )
    found = pacwise.certify_table(classes, judge="second", unlabelled="?", population=600)
    assert found.claims[0].upper == bound_of(frame, **MARKED, population=600)
    assert (found.data.rows_used, found.data.rows_skipped) == (40, 560)


def test_the_answer_says_what_the_judge_said_how_it_errs_and_what_it_was_worth(cli, tmp_path):
    rows = {
        (True, True): 57,
        (True, False): 3,
        (False, False): 16,
        (False, True): 4,
        (True, None): 840,
        (False, None): 80,
    }
    frame = pl.DataFrame(
        [row for row, n in rows.items() for _ in range(n)],
        schema=["judge", "human"],
        orient="row",
        infer_schema_length=None,
    )
    frame.sample(fraction=1, shuffle=True, seed=1).write_csv(path := tmp_path / "answers.csv")
    run = cli("certify", path, "--correct", "human", "--judge", "judge", "--report", tmp_path / "page.html")
    said = " ".join(run.out.split())
    upper = judged_upper(Count(3, 60, 900), Count(16, 20, 100), np.log(0.05))
    assert f"the model is wrong on at most {np.ceil(upper * 1e4) / 100}% of new examples" in said
    assert "The estimated error is 12.50%" in said
    assert "The judge alone would have put the error at 10.00%" in said
    assert "Of 60 labelled rows that it called right, 3 were wrong" in said
    assert "Of 20 labelled rows that it called wrong, 4 were right" in said
    worth = int(said.partition("80 labels were worth about ")[2].split()[0])
    assert stats.beta.isf(0.05, worth / 8 + 1, worth * 7 / 8) == pytest.approx(upper, abs=0.002)
    assert "The judge gave a verdict on all 1,000 rows" in (tmp_path / "page.html").read_text()


def test_whole_runs_with_a_judge_that_is_always_wrong_and_labels_far_from_proportional():
    right = np.arange(120) >= 30
    judge, false_claims, pooled_false_claims = ~right, 0, 0
    judge[:6] = False
    for seed in range(10):
        random = np.random.default_rng(seed)
        drawn = np.r_[random.choice(np.flatnonzero(judge), 2, False), random.choice(np.flatnonzero(~judge), 40, False)]
        found = pacwise.certify(correct=right[drawn], judge=judge[drawn], pool=judge, population=120, delta=0.2)
        false_claims += found.claims[0].upper < 0.25
        pooled_false_claims += pacwise.certify_counts(int((~right[drawn]).sum()), 42, delta=0.2).claims[0].upper < 0.25
    assert not fails_too_often(false_claims, 10, 0.2)
    assert fails_too_often(pooled_false_claims, 10, 0.2)


def test_weights_undo_the_oversampling_of_flagged_rows():
    metrics = ["recall", "precision", "f1", "error", "npv"]
    truths = [150 / 350, 0.75, 300 / 550, 250 / 4200, 0.95]
    options = {"metric": metrics, "two_sided": True, "population": 4200}
    by_name = pacwise.certify_table(fraud(), **options, **WEIGHTED)
    by_prediction = pacwise.certify_table(fraud(), **options, strata="prediction", weight="weight")
    assert [claim.method for claim in by_name.claims].count("two-strata") == 1
    for loose, tight, truth in zip(by_name.claims, by_prediction.claims, truths, strict=True):
        assert loose.estimate == tight.estimate == pytest.approx(truth)
        assert loose.lower <= tight.lower < truth < tight.upper <= loose.upper
        assert tight.method == "two-strata"
    precision = by_prediction.claims[1]
    assert precision.lower == population_lower(30, 40, 200, log_delta=precision.log_delta - np.log(2))
    assert "pool's 4,200 rows" in str(by_name)
    assert pacwise.verify(by_name, data=fraud()).problems == pacwise.verify(by_prediction, data=fraud()).problems == ()


def test_vectors_say_that_the_strata_are_the_predictions_by_giving_the_same_one():
    label, prediction, weight = fraud().select("label", "prediction", "weight")
    for strata, method in ((prediction, "two-strata"), (prediction.clone(), "stratified-betting")):
        assert (
            pacwise.certify(label, prediction, strata=strata, weight=weight, metric="recall").claims[0].method == method
        )


def test_a_pool_gives_the_sizes_that_weights_do_however_a_spreadsheet_spells_the_strata():
    sample = fraud().with_columns(stratum=pl.col("stratum").replace({"flagged": "TRUE", "passed": "FALSE"}))
    pool = pl.DataFrame({"stratum": [True] * 200 + [False] * 4000})
    confirmed = bound_of(sample, population=4200, **WEIGHTED)
    assert bound_of(sample.drop("weight"), strata="stratum", pool=pool) == confirmed < bound_of(sample, **WEIGHTED)


def test_strata_serve_many_models_and_many_strata():
    sample = fraud().with_columns(
        stratum=pl.col("stratum") + (pl.int_range(80) % 3).cast(pl.String), other=pl.col("label")
    )
    found = pacwise.certify_table(sample, prediction=["prediction", "other"], **WEIGHTED)
    assert (found.selected, found.claims[0].method) == ("other", "stratified-betting")
    assert len(found.claims[0].parameters["strata"]) == 6
    assert pacwise.verify(found, data=sample).problems == ()


def test_a_prevalence_turns_a_balanced_test_set_into_the_real_precision():
    sample = fraud((45, 5, 5, 45)).select("label", "prediction")
    found = pacwise.certify_table(sample, prevalence=0.01, metric=["precision", "error", "recall", "f1"])
    precision, error, recall, f1 = found.claims
    assert precision.lower < precision.estimate == pytest.approx(0.009 / (0.009 + 0.099))
    assert error.upper > error.estimate == pytest.approx(0.1)
    assert recall.lower == pytest.approx(binomial_lower(45, 50, 0.05 / 4))
    assert f1.lower < f1.estimate == pytest.approx(0.018 / (0.018 + 0.001 + 0.099))
    assert "of which 1% are positive" in str(found)
    assert pacwise.verify(found, data=sample).problems == ()


@pytest.mark.long
def test_labels_that_differ_from_the_rest_of_their_stratum_raise_a_doubt():
    frame = answers(labelled=200)
    assert not pacwise.certify_table(frame, **MARKED, population=600).doubts
    for column, kept in (("topic", pl.col("topic") == "law"), ("length", pl.col("length") < 400)):
        picked = frame.with_columns(pl.when(kept).then("human"))
        (doubt,) = pacwise.certify_table(picked.drop_nulls("human"), pool=frame, **MARKED, population=600).doubts
        assert doubt.assumption == "random-sample"
        assert f"'{column}' is" in doubt.text
        with pytest.raises(InputError, match="--assume random-sample"):
            pacwise.certify_table(picked, **MARKED, require="error<=50%")
    assert pacwise.certify_table(picked, **MARKED, population=600, require="error<=50%", assume="random-sample").passed


def test_the_first_rows_of_a_file_are_doubted_only_if_it_is_ordered():
    def first_labelled(judge):
        human = [*judge[:100].tolist(), *[None] * 1900]
        return pacwise.certify(correct=human, judge=judge, population=2000)

    random = np.random.default_rng(0)
    shuffled, ordered = (first_labelled(random.random(2000) > rate) for rate in (0.2, np.linspace(0.1, 0.5, 2000)))
    assert not shuffled.doubts
    assert any("stand together" in note for note in shuffled.notes)
    assert any("not in random order" in doubt.text for doubt in ordered.doubts)


def test_drawn_rows_without_labels_and_relative_weights_raise_doubts():
    frame = answers()
    unfinished = frame.filter(pl.col("human").is_not_null() | (pl.col("id") < 5))
    (doubt,) = pacwise.certify_table(unfinished, pool=frame, **MARKED, population=600).doubts
    assert "that were drawn have no label" in doubt.text
    (doubt,) = pacwise.certify_table(unfinished, **MARKED).doubts
    assert "may be a sample with a few gaps" in doubt.text
    (doubt,) = pacwise.certify_table(fraud(weights=(1, 20)), **WEIGHTED).doubts
    assert "A weight of 1" in doubt.text
    assert not pacwise.certify_table(fraud(weights=(1, 20)), **WEIGHTED, population=840).doubts


ROW = pl.int_range(pl.len())


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (answers().with_columns(pl.when(ROW != 6).then("judge")), MARKED, "gap in row 7"),
        (answers().with_columns(judge=pl.lit("maybe")), MARKED, "neither right .* If the judge gives classes"),
        (fraud(), {"prediction": "prediction", "judge": "prediction"}, "its own judge"),
        (answers().with_columns(pl.when("judge").then("human").alias("human")), MARKED, "'judged wrong' is empty"),
        (answers().with_columns(human=None), MARKED, "No row .* is labelled"),
        (answers().drop_nulls(), MARKED, "Every row .* is labelled"),
        (answers().drop_nulls(), {**MARKED, "pool": answers().head(300)}, "cannot be found in"),
        (answers().drop_nulls().drop("id"), {**MARKED, "pool": answers().head(9)}, "not all in the pool"),
        (answers(), {**MARKED, "population": 500}, "the pool has 600 rows"),
        (answers().with_columns(other="human"), {**MARKED, "correct": ["human", "other"]}, "one model's answers"),
        (answers(), {**MARKED, "by": "topic"}, "does not go with --by"),
        (answers(), {**MARKED, "strata": "topic"}, "each say how"),
        (answers(), {**MARKED, "method": "textbook"}, "no bound for --judge"),
        (answers(), {"correct": "human", "pool": answers()}, "goes with --judge or --strata"),
        (fraud(), {"strata": "stratum"}, "Give --pool or --weight"),
        (fraud(), {"weight": "weight"}, "needs --strata"),
        (fraud(), {"strata": "label", "label": "label", "weight": "weight"}, "give --prevalence"),
        (fraud(), {**WEIGHTED, "where": "label=1"}, "--where keeps"),
        (fraud(), {**WEIGHTED, "metric": "kappa"}, "no sound bound"),
        (fraud(), {"strata": "stratum", "pool": {"stratum": ["flagged", "passed", "lost"] * 50}}, "'lost' is empty"),
        (fraud().with_columns(pl.col("weight") + ROW % 2), WEIGHTED, "weights vary within"),
        (fraud(weights=(0.1, 1.9)), WEIGHTED, "at least 1"),
        (fraud().with_columns(pl.when(ROW != 3).then("weight")), WEIGHTED, "holds a gap"),
        (fraud().with_columns(pl.col("prediction").replace(0, 7)), {**WEIGHTED, "metric": "precision"}, "--classes"),
        (fraud().drop("weight"), {"prevalence": 0}, "prevalence must be above 0"),
        (fraud().filter(label=1).drop("weight"), {"prevalence": 0.1}, "no row is negative"),
        (answers().drop_nulls(), {"correct": "human", "prevalence": 0.1}, "needs labels and predictions"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause(source, options, message):
    with pytest.raises(InputError, match=message):
        pacwise.certify_table(source, **options)


@pytest.mark.long
def test_verify_recounts_the_pool_too(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answers().drop("human").write_csv("pool.csv")
    answers().drop_nulls().write_csv("rows.csv")
    command = "certify", "rows.csv", "--correct", "human", "--judge", "judge", "--pool", "pool.csv", "--population", 600
    assert "would be overwritten" in cli(*command, "--out", "pool.csv").err
    assert cli(*command, "--out", "c.json").status == 0
    assert cli("verify", "c.json", "--data", "rows.csv").status == 0
    assert cli("verify", "c.json", "--data", "pool.csv", "rows.csv").status == 0
    Path("pool.csv").rename("moved.csv")
    assert "Give it with --pool" in cli("verify", "c.json", "--data", "rows.csv").err
    assert cli("verify", "c.json", "--data", "rows.csv", "--pool", "moved.csv").status == 0
    unlabelled = pl.col("human").is_null() & (pl.col("id") < 9)
    answers().with_columns(judge=pl.col("judge") ^ unlabelled).drop("human").write_csv("moved.csv")
    run = cli("verify", "c.json", "--data", "rows.csv", "--pool", "moved.csv")
    assert run.status == 1
    assert "The pool is not what was certified" in run.out
    assert "rests on other values" in run.out


def frozen(name):
    return json.loads((FROZEN / f"{name}.json").read_text())


@pytest.mark.parametrize("name", ["judged", "judged-pool", "by-prediction", "betting", "prevalence"])
def test_frozen_certificates_verify_and_tighter_ones_do_not(name):
    document = frozen(name)
    assert pacwise.verify(document).problems == ()
    for claim in document["claims"]:
        claim[claim["side"]] += 0.06 * (claim["estimate"] - claim[claim["side"]])
    problems = pacwise.verify(document).problems
    assert sum("tighter than the evidence" in problem for problem in problems) == len(document["claims"])


@pytest.mark.parametrize(
    ("name", "edit", "problem"),
    [
        ("judged-pool", lambda c: c["settings"].pop("population"), "does not apply"),
        ("judged-pool", lambda c: c["claims"][0]["parameters"]["strata"][0].update(size=100), "the population"),
        ("judged-pool", lambda c: c["claims"][0].update(estimate=0.01), "the estimate"),
        ("judged-pool", lambda c: c["details"]["judge"].update(judged_right_but_wrong=9), "the judge's mistakes"),
        ("judged-pool", lambda c: c["assumptions"].pop(0), "left out or changed"),
        ("betting", lambda c: c["claims"][0]["parameters"]["strata"][0]["cells"].pop("false_negative"), "kind of row"),
        ("betting", lambda c: c["claims"][0].update(method="two-strata"), "does not apply"),
        ("by-prediction", lambda c: c["settings"].update(strata="stratum"), "kind of row"),
        ("prevalence", lambda c: c["settings"].update(prevalence=0.001), "the prevalence"),
    ],
)
def test_verify_finds_an_edited_design(name, edit, problem):
    document = copy.deepcopy(frozen(name))
    edit(document)
    assert any(problem in found for found in pacwise.verify(document).problems)
