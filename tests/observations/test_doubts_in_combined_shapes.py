"""A sign stands when models are joined, columns are nested, or scores and marks take the place of predictions."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import ANSWERS, FAILED, ROW, SURE, TRUTH, N, guesses, rows

from pacwise import certify_table, compare_table, threshold_table

IDS = np.char.add("e", ANSWERS)
IS_RIGHT = pl.col("label") == pl.col("prediction")


def assumptions(result):
    return [doubt.assumption for doubt in getattr(result, "certificate", result).doubts]


def in_long_format(table):
    worse = table.with_columns(prediction=guesses(0.2, table["label"].to_numpy(), seed=7))
    return pl.concat([worse.with_columns(model=pl.lit("rf")), table.with_columns(model=pl.lit("xgb"))])


def nested(table, *names):
    return table.select(pl.exclude(names), meta=pl.struct(names))


def as_scores(predictions, seed=5):
    return (predictions + np.random.default_rng(seed).random(len(predictions))) / 2


SHAPES = {
    "plain": certify_table,
    "lazy": lambda table: certify_table(table.lazy()),
    "long": lambda table: certify_table(in_long_format(table), model_column="model", id="id"),
    "compared": lambda table: compare_table(in_long_format(table), model_column="model", id="id"),
    "nested": lambda table: certify_table(nested(table, "confidence")),
}


def with_an_index(size):
    random = np.random.default_rng(3)
    truth = random.integers(2, size=size)
    table = pl.DataFrame({"label": truth, "prediction": guesses(0.02, truth), "confidence": random.beta(8, 1.5, size)})
    return table.with_row_index("Unnamed: 0").with_columns(id=pl.format("e{}", "Unnamed: 0"))


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [N, 90_000])
@pytest.mark.parametrize("floor", [0, 0.8])
def test_an_index_shows_that_unsure_rows_were_dropped(shape, size, floor):
    table = with_an_index(size).filter(pl.col("confidence") >= floor)
    assert assumptions(SHAPES[shape](table)) == ["random-sample"] * bool(floor)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("size", [N, 150_000])
@pytest.mark.parametrize("is_cut", [False, True])
def test_an_index_shows_that_only_the_surest_rows_were_kept(shape, size, is_cut):
    table = with_an_index(size).sort("confidence", descending=True).head(size // 2 if is_cut else size)
    if not is_cut:  # as abrupt an end as the cut's, but with no row missing
        table = table.with_columns(confidence=np.linspace(1, 0.71, size))
    assert assumptions(SHAPES[shape](table)) == ["random-sample"] * is_cut


def test_an_index_that_counts_the_rows_of_all_models_has_no_gaps():
    table = with_an_index(N).drop("Unnamed: 0").with_columns(confidence=0.8 + SURE / 5)
    table = in_long_format(table).sort("id", maintain_order=True).with_row_index("Unnamed: 0")
    assert assumptions(certify_table(table, model_column="model", id="id")) == []


@pytest.mark.parametrize("mistakes_carry_them", [False, True])
def test_counts_are_weights_however_many_columns_the_models_have(mistakes_carry_them):
    table = rows(id=IDS).with_columns(
        n_orders=pl.when(~IS_RIGHT if mistakes_carry_them else pl.Series(SURE < 0.02)).then(1500).otherwise(3)
    )
    table = in_long_format(table).with_columns(correct=IS_RIGHT)
    found = certify_table(table, model_column="model", id="id", correct="correct")
    assert assumptions(found) == ["random-sample"] * mistakes_carry_them


@pytest.mark.parametrize("mistakes_are_rarer", [False, True])
def test_a_chance_of_being_kept_may_differ_in_every_row(mistakes_are_rarer):
    is_rare = guesses(0.02) != TRUTH if mistakes_are_rarer else SURE < 0.02
    table = rows(keep_prob=np.where(is_rare, 0.01, 0.5) + SURE / 100)
    assert assumptions(certify_table(table)) == ["random-sample"] * mistakes_are_rarer


@pytest.mark.parametrize("column", ["animal", "n_tokens", "weight"])
@pytest.mark.parametrize("is_a_name", [False, True])
def test_numbers_that_fix_the_label_but_say_nothing_of_the_next_are_names(column, is_a_name):
    numbers = np.random.default_rng(4).integers(1, 600, size=N)
    truth = TRUTH[numbers] if is_a_name else (numbers > 300).astype(int)
    table = pl.DataFrame({"id": IDS, column: numbers, "label": truth, "prediction": guesses(0.001, truth)})
    assert assumptions(certify_table(table)) == ["independent-rows"] * is_a_name


@pytest.mark.parametrize("copies", [1, 8])
def test_the_stems_of_files_are_seen_whole_in_a_query_engine(copies):
    stems = ROW // copies
    files = [f"test/class{TRUTH[stem]}/IMG_{stem}_{row}.jpg" for row, stem in enumerate(stems)]
    table = pl.DataFrame({"file": files, "label": TRUTH[stems], "prediction": guesses(0.04, TRUTH[stems])})
    shuffled = table.sample(fraction=1, shuffle=True, seed=0).lazy()
    assert assumptions(certify_table(shuffled)) == ["independent-rows"] * (copies > 1)


@pytest.mark.parametrize("digits", [2, 3, 8])
@pytest.mark.parametrize("is_nested", [False, True])
@pytest.mark.parametrize("is_resampled", [False, True])
def test_measurements_show_rows_that_were_drawn_with_replacement(digits, is_nested, is_resampled):
    random = np.random.default_rng(2)
    table = rows(rms=random.normal(size=N).round(digits), peak=random.normal(size=N).round(digits))
    table = table.sample(fraction=1, with_replacement=is_resampled, shuffle=True, seed=0)
    table = nested(table, "rms", "peak") if is_nested else table
    assert assumptions(certify_table(table)) == ["independent-rows"] * is_resampled


@pytest.mark.parametrize("is_filler", [False, True])
def test_filler_is_seen_beside_scores(is_filler):
    tail = pl.DataFrame({"label": [0] * 600, "score": np.zeros(600) if is_filler else SURE[:600] / 2})
    table = pl.concat([pl.DataFrame({"label": TRUTH, "score": as_scores(guesses(0.05))}), tail])
    assert assumptions(certify_table(table, score="score", cutoff=0.5)) == ["true-labels"] * is_filler


@pytest.mark.parametrize("is_filled", [False, True])
def test_scores_may_have_been_filled_from_the_label(is_filled):
    scores = as_scores(guesses(0.02))
    table = pl.DataFrame({"label": TRUTH, "score": np.where(FAILED & is_filled, TRUTH, scores)})
    table = table.with_columns(raw_output=pl.when(pl.Series(~FAILED)).then(pl.Series(scores).round(3).cast(str)))
    assert assumptions(certify_table(table, score="score", cutoff=0.5)) == ["true-labels"] * is_filled


@pytest.mark.parametrize("label_chose", [False, True])
def test_tries_that_follow_the_label_are_seen_beside_scores(label_chose):
    first = np.where(FAILED, 1 - TRUTH, TRUTH) if label_chose else guesses(0.25, seed=3)
    table = pl.DataFrame(
        {"label": TRUTH, "score": as_scores(guesses(0.03)), "first_prediction": first, "n_tries": 1 + FAILED}
    )
    assert assumptions(certify_table(table, score="score", cutoff=0.5)) == ["fixed-models"] * label_chose


def logged_twice(first):
    early = rows(id=IDS, prediction=first, event=["served"] * N).with_columns(label=pl.lit(None, pl.Int64))
    return pl.concat([early, rows(id=IDS, event=["labelled"] * N)]).sort("id", maintain_order=True)


@pytest.mark.parametrize(
    "certify",
    [
        lambda log: certify_table(log, cluster="id"),
        lambda log: certify_table(log, where="event=labelled"),
        lambda log: certify_table(log.with_columns(correct=IS_RIGHT), correct="correct", unlabelled=""),
        lambda log: certify_table(
            log.with_columns(score=(pl.col("prediction") + SURE.repeat(2)) / 2), score="score", cutoff=0.5, cluster="id"
        ),
    ],
    ids=["clusters", "where", "marks", "scores"],
)
@pytest.mark.parametrize("is_mended", [False, True])
def test_no_option_hides_that_the_answer_changed_when_the_label_came(certify, is_mended):
    found = certify(logged_twice(guesses(0.2 if is_mended else 0.02)))
    assert ("fixed-models" in assumptions(found)) == is_mended


def test_a_users_other_example_is_no_earlier_answer():
    truth = (SURE < 0.1).astype(int)
    table = pl.DataFrame({"user_id": ROW // 2, "label": truth, "prediction": guesses(0.005, truth)})
    table = table.with_columns(label=pl.when(pl.Series(ROW % 2 == 0)).then("label"))
    assert assumptions(certify_table(table, cluster="user_id")) == []


RUNS = {f"lr{seed}": guesses(0.04, seed=seed) for seed in range(1, 9)}
BEST, *_, WORST = sorted(RUNS, key=lambda name: (RUNS[name] != TRUTH).sum())


@pytest.mark.parametrize(
    "certify",
    [
        lambda table: certify_table(table.with_columns(correct=IS_RIGHT), correct="correct"),
        lambda table: certify_table(nested(table, *RUNS)),
    ],
    ids=["marks", "nested"],
)
@pytest.mark.parametrize("run", [BEST, WORST])
def test_the_best_run_of_a_sweep_is_seen_behind_marks_and_in_fields(certify, run):
    assert assumptions(certify(rows(prediction=RUNS[run], **RUNS))) == ["fixed-models"] * (run == BEST)


@pytest.mark.parametrize("run", [BEST, WORST])
@pytest.mark.parametrize("candidates", [None, 8])
def test_the_best_scores_of_a_sweep_are_not_free_in_threshold(run, candidates):
    scores = {name: as_scores(own, seed=place) for place, (name, own) in enumerate(RUNS.items())}
    table = pl.DataFrame({"label": TRUTH, "score": scores[run], **scores})
    options = {"candidates": candidates} if candidates else {}
    found = threshold_table(table, score="score", require="recall>=0.5", assume="fixed-models", **options)
    assert assumptions(found) == ["fixed-models"] * (run == BEST and not candidates)


@pytest.mark.parametrize(
    ("paid", "doubts"), [({"candidates": 7}, 1), ({"candidates": 8}, 0), ({"bits": 2}, 1), ({"bits": 3}, 0)]
)
def test_only_enough_candidates_pay_for_a_sweep(paid, doubts):
    assert len(certify_table(rows(prediction=RUNS[BEST], **RUNS), **paid).doubts) == doubts


@pytest.mark.parametrize("is_the_rivals", [False, True])
def test_a_confidence_that_finds_missed_positives_is_the_score_of_a_rivals_alerts(is_the_rivals):
    answers = guesses(0.1)
    is_high = TRUTH == 1 if is_the_rivals else answers == TRUTH
    confidence = 0.5 + SURE ** np.where(is_high, 0.7, 2) / 2
    table = pl.DataFrame({"label": TRUTH, "pred_rules": 1 + 0 * ROW, "pred_xgb": answers, "confidence": confidence})
    assert assumptions(certify_table(table)) == ["random-sample"] * is_the_rivals


OWN_SCORES = as_scores(guesses(0.1))


@pytest.mark.parametrize("command", [certify_table, threshold_table])
@pytest.mark.parametrize(
    "beside",
    [
        {"score_before_edit": OWN_SCORES},
        {"model_score": OWN_SCORES, "lane": np.where(FAILED, "b", "a")},
        {"confidence": 0.3 + 0.7 * SURE},
    ],
    ids=lambda beside: next(iter(beside)),
)
@pytest.mark.parametrize("is_overwritten", [False, True])
def test_a_person_may_have_overwritten_the_scores(command, beside, is_overwritten):
    scores = np.where(FAILED & is_overwritten & (guesses(0.1) != TRUTH), TRUTH, OWN_SCORES)
    options = {"require": "recall>=0.5", "assume": "fixed-models"} if command is threshold_table else {}
    found = command(pl.DataFrame({"label": TRUTH, "score": scores, **beside}), score="score", **options)
    assert assumptions(found) == ["fixed-models"] * is_overwritten


def test_scores_that_were_all_rescaled_were_not_edited():
    scores = np.where(ROW % 9 == 0, OWN_SCORES, OWN_SCORES**2)
    table = pl.DataFrame({"label": TRUTH, "score": scores, "score_before_correction": OWN_SCORES})
    assert assumptions(certify_table(table, score="score")) == []


@pytest.mark.parametrize("is_mended", [False, True])
def test_an_answer_that_changed_with_the_label_is_seen_beside_another_model(is_mended):
    log = logged_twice(guesses(0.2 if is_mended else 0.02)).rename({"prediction": "pred_xgb"})
    log = log.with_columns(pred_rf=guesses(0.3, seed=4).repeat(2))
    assert ("fixed-models" in assumptions(certify_table(log, where="event=labelled"))) == is_mended


@pytest.mark.parametrize("name", ["column0", "_c0"])
def test_a_query_engine_has_its_own_name_for_an_index(name):
    table = with_an_index(N).filter(pl.col("confidence") >= 0.8).rename({"Unnamed: 0": name})
    assert assumptions(certify_table(table.lazy())) == ["random-sample"]


def test_losses_of_0_and_1_are_no_further_models_to_pick_from():
    best = np.where((TRUTH == 0) & (ROW < 10), 1, TRUTH)
    worse = np.where(FAILED, 1 - TRUTH, best)
    runs = (rows(id=IDS, prediction=own, model=[name] * N) for name, own in (("rf", best), ("xgb", worse)))
    table = pl.concat(runs).with_columns(loss=1.0 - IS_RIGHT)
    assert assumptions(certify_table(table, model_column="model", id="id", loss="loss")) == []


@pytest.mark.parametrize("shape", ["plain", "long", "nested"])
@pytest.mark.parametrize("index", ["", "Unnamed: 0"])
def test_ids_show_the_cut_that_a_fresh_index_hides(shape, index):
    surest = with_an_index(N).sort("confidence", descending=True).head(N // 2)
    table = surest.with_columns(id="Unnamed: 0").drop("Unnamed: 0").with_row_index(index)
    assert assumptions(SHAPES[shape](table)) == ["random-sample"]


def test_a_first_column_without_a_name_may_be_a_subject():
    speaker = ROW // 10
    table = pl.DataFrame({"column0": speaker + 7000, "label": TRUTH, "prediction": TRUTH ^ (SURE[speaker] < 0.05)})
    assert assumptions(certify_table(table.lazy())) == ["independent-rows"]


def test_filler_may_be_spelled_in_two_ways():
    tail = pl.DataFrame({"label": ["0"] * 600, "prediction": ["0", "0.0", "0"] * 200})
    assert assumptions(certify_table(pl.concat([rows().cast(pl.String), tail]))) == ["true-labels"]


def noisy(seed):
    return TRUTH + np.random.default_rng(seed).normal(size=N)


KINDS = ["hate", "abuse", "insult", "obscene", "violence"]
CHANCES = 1 / (1 + np.exp(3 - 6 * TRUTH + 2 * np.random.default_rng(8).normal(size=N)))


@pytest.mark.parametrize(
    "beside",
    [
        {"confidence": CHANCES},
        {"prob_1": CHANCES, **{f"feature_{seed}": noisy(seed) for seed in range(6)}},
        {"score": CHANCES.clip(0.02, 0.98), "score_before_correction": CHANCES},
        {"score": CHANCES**0.1, "confidence": np.maximum(CHANCES**0.1, 1 - CHANCES**0.1)},
        {"toxicity": CHANCES, **{kind: 1 / (1 + np.exp(3 - 4 * noisy(len(kind)))) for kind in KINDS}},
        {"*": noisy(1), "^x$": noisy(2)},
    ],
    ids=["the chance of one class", "features", "clipped", "the chance of the likelier", "other classes", "odd names"],
)
def test_ordinary_columns_beside_scores_raise_no_doubt(beside):
    table = pl.DataFrame({"label": TRUTH, "score": CHANCES, **beside})
    assert assumptions(threshold_table(table, score="score", require="recall>=0.5")) == []


def test_empty_fields_of_a_reply_are_no_runs_of_a_sweep():
    empty = dict.fromkeys(["refusal", "audio", "tool_calls", "function_call"], pl.lit(None, pl.String))
    assert assumptions(certify_table(rows().with_columns(message=pl.struct(content="prediction", **empty)))) == []


@pytest.mark.parametrize("kind", ["zeros", "derived"])
def test_measurements_may_recur_together_in_independent_rows(kind):
    prices = np.random.default_rng(2).integers(1, 1500, size=N) / 100
    first, second = (TRUTH * noisy(1), TRUTH * noisy(2)) if kind == "zeros" else (prices, prices / 5)
    truth = TRUTH if kind == "zeros" else (prices > 7).astype(int)
    table = pl.DataFrame({"id": IDS, "a": first, "b": second, "label": truth, "prediction": guesses(0.002, truth)})
    assert assumptions(certify_table(table)) == []


def test_the_logarithm_of_ten_pays_for_ten_runs():
    runs = RUNS | {"lr9": guesses(0.1), "lr10": guesses(0.2)}
    assert certify_table(rows(prediction=RUNS[BEST], **runs), bits=np.log2(10)).doubts == ()


@pytest.mark.parametrize("grouped_by", [["label", "prediction", "correct"], ["correct"]])
def test_grouped_counts_are_no_examples_beside_marks_either(grouped_by):
    table = rows(day=[f"day {row % 60}" for row in ROW], correct=guesses(0.02) == TRUTH)
    counts = table.group_by("day", *grouped_by, maintain_order=True).len("count")
    assert "random-sample" in assumptions(certify_table(counts, correct="correct"))


@pytest.mark.parametrize("name", ["size", "len"])
@pytest.mark.parametrize("mistakes_carry_them", [False, True])
def test_the_size_of_a_group_is_a_weight_in_a_wide_table_too(name, mistakes_carry_them):
    is_large = guesses(0.02) != TRUTH if mistakes_carry_them else SURE < 0.02
    traits = {f"trait_{kinds}": (ROW % kinds).astype(str) for kinds in range(11, 16)}
    table = rows(id=IDS, **traits, **{name: np.where(is_large, 1500, 3)})
    assert assumptions(certify_table(table)) == ["random-sample"] * mistakes_carry_them


def test_a_count_beside_each_question_and_its_mark_groups_nothing():
    table = {"question": IDS, "correct": guesses(0.02) == TRUTH, "n": 1 + ROW % 4}
    assert assumptions(certify_table(table)) == []
