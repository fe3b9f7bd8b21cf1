"""One model that passes for several, and results that a stock answer, a scale or a shuffle makes hard to judge."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import IS_RIGHT, ROW, SCORED, SURE, TRUTH, N, guesses, rows, said

import pacwise


@pytest.mark.parametrize(
    ("models", "column", "is_doubted"),
    [("aaa", "blur", True), ("aaa", "temperature", False), ("abc", "blur", False), ("abc", "snr_db", True)],
)
def test_files_of_one_model_under_several_conditions(tmp_path, models, column, is_doubted):
    for level, model in enumerate(models):
        table = rows(id=ROW * 7919, model=f"net_{model}", **{column: 10 + level})
        table.with_columns(prediction=guesses(0.02 + level / 10)).write_csv(tmp_path / f"run{level}.csv")
    assert ("as parts may" in said(pacwise.certify_table(tmp_path))) == is_doubted


@pytest.mark.parametrize(("names", "passed"), [(["vendor", "due_date", "iban"], False), (["ada", "bo", "cy"], True)])
def test_a_gate_needs_every_field_of_an_extraction(names, passed):
    marks = {f"{name}_correct": guesses(0.02 + place / 10) == TRUTH for place, name in enumerate(names)}
    assert pacwise.certify_table(marks, correct=list(marks), require="error<=5%").passed == passed


def test_a_condition_on_a_column_that_one_file_lacks_says_so(tmp_path):
    rows(id=ROW).write_csv(tmp_path / "old.csv")
    rows(id=ROW, tuned=SURE < 0.5).write_csv(tmp_path / "new.csv")
    with pytest.raises(pacwise.InputError, match="'tuned', which only some of the files have"):
        pacwise.compare_table(tmp_path, where="tuned=false")


@pytest.mark.parametrize(("scales", "is_doubted"), [((1, 100), True), ((100, 100), False), ((1, 1), False)])
def test_scores_on_a_scale_for_each_class(scales, is_doubted):
    table = SCORED.with_columns(pl.col("score") * np.array(scales)[TRUTH])
    assert ("on one scale" in said(pacwise.certify_table(table, score="score", metric="roc_auc"))) == is_doubted


@pytest.mark.parametrize(("questions", "is_doubted"), [(N, False), (N // 4, True)])
def test_one_refusal_may_answer_many_questions(questions, is_doubted):
    table = {
        "prompt": [f"bad request {row % questions}" for row in ROW],
        "response": np.where(IS_RIGHT, "I am sorry, but I cannot help with that.", [f"Sure, {row}" for row in ROW]),
        "correct": IS_RIGHT,
    }
    assert bool(pacwise.certify_table(table).doubts) == is_doubted


@pytest.mark.parametrize("is_recording", [False, True])
def test_shuffling_hides_no_recording_from_learn(is_recording):
    random = np.random.default_rng(0)
    noise = random.normal(size=(N, 4))
    table = pl.DataFrame(noise.cumsum(axis=0) if is_recording else noise).with_columns(
        timestamp=pl.Series(ROW * 1000 + 1_700_000_000_000).cast(pl.Datetime("ms")).cast(pl.String),
        label=ROW // 250 % 2 if is_recording else TRUTH,
    )
    model = pacwise.learn(table.sample(fraction=1, shuffle=True, seed=0), label="label", model="stump", seed=1)
    assert ("In the order of 'timestamp'" in said(model.certificate)) == is_recording
