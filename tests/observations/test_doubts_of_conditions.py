"""One model that passes for several, and results that a stock answer, a scale or a shuffle makes hard to judge."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import IS_RIGHT, ROW, SCORED, SURE, TRUTH, N, guesses, rows, said

import pacwise


@pytest.mark.parametrize(
    ("models", "column", "is_doubted"),
    [("aaa", "blur", True), ("aaa", "max_tokens", False), ("abc", "blur", False), ("abc", "snr_db", True)],
)
def test_files_of_one_model_under_several_conditions(tmp_path, models, column, is_doubted):
    for level, model in enumerate(models):
        table = rows(id=ROW * 7919, model=f"net_{model}", **{column: 10 + level})
        table.with_columns(prediction=guesses(0.02 + level / 10)).write_csv(tmp_path / f"run{level}.csv")
    assert ("as parts may" in said(pacwise.certify_table(tmp_path))) == is_doubted


@pytest.mark.parametrize(
    ("names", "passed"),
    [(["vendor", "due_date", "iban"], False), (["ada", "bo", "cy"], True), (["cot_answer", "direct_answer"], True)],
)
def test_a_gate_needs_every_field_of_an_extraction(names, passed):
    marks = {f"{name}_correct": guesses(0.02 + place / 10, seed=place + 1) == TRUTH for place, name in enumerate(names)}
    if passed:
        assert pacwise.certify_table(marks, correct=list(marks), require="error<=5%").passed
        return
    with pytest.raises(pacwise.InputError, match=r"not for 'due_date_correct', 'iban_correct', .* measures of one"):
        pacwise.certify_table(marks, correct=list(marks), require="error<=5%")
    assert pacwise.certify_table(marks, correct=list(marks), require="error<=40%").passed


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


@pytest.mark.parametrize(("names", "passed"), [(["clean", "fog", "night"], False), (["svm", "fog", "night"], True)])
def test_a_gate_needs_every_condition(names, passed):
    table = {"label": TRUTH} | {
        f"pred_{name}": guesses(0.02 + place / 10, seed=place + 1) for place, name in enumerate(names)
    }
    if not passed:
        with pytest.raises(pacwise.InputError, match="named like conditions of one model"):
            pacwise.certify_table(table, require="error<=5%")
    certificate = pacwise.certify_table(table, require="error<=5%", assume=None if passed else "fixed-models")
    assert certificate.passed
    assert pacwise.verify(certificate, data=table).valid


def test_what_the_user_calls_models_are_rivals_under_any_name(tmp_path):
    runs = {"english": rows(id=ROW * 7919), "german": rows(id=ROW * 7919).with_columns(prediction=guesses(0.2))}
    for name, table in runs.items():
        table.write_csv(tmp_path / f"{name}.csv")
    with pytest.raises(pacwise.InputError, match="named like conditions of one model"):
        pacwise.certify_table(tmp_path, require="error<=10%")
    assert pacwise.certify_table(tmp_path, files="models", require="error<=10%").passed
    long = pl.concat(table.with_columns(system=pl.lit(name)) for name, table in runs.items())
    assert pacwise.certify_table(long, model_column="system", require="error<=10%").passed


@pytest.mark.parametrize(("other", "is_doubted"), [("canary", True), ("own", False), ("quantized", False)])
def test_a_candidate_that_mostly_carries_the_baselines_scores(other, is_doubted):
    old = 0.5 + np.random.default_rng(3).random(N) / 2
    scores = {"canary": np.where(SURE < 0.2, old[::-1], old), "own": old[::-1], "quantized": old + (SURE < 0.2) / 999}
    table = {"label": TRUTH, "old": guesses(0.1), "new": np.where(SURE < 0.2, guesses(0.1, seed=2), guesses(0.1))}
    table |= {"old_conf": old.round(4), "new_conf": scores[other].round(4)}
    assert ("only one of them was run" in said(pacwise.compare_table(table, models=["old", "new"]))) == is_doubted


@pytest.mark.parametrize(
    ("column", "easy", "hard", "is_doubted"),
    [
        ("environment", "staging", "production", True),
        ("environment", "production", "staging", False),
        ("exam_purpose", "staging", "screening", False),
        ("is_test_account", "True", "False", True),
    ],
)
def test_traffic_that_is_not_from_real_use(column, easy, hard, is_doubted):
    marks = np.where(SURE < 0.7, IS_RIGHT, guesses(0.15, seed=2) == TRUTH)
    certificate = pacwise.certify_table({column: np.where(SURE < 0.7, easy, hard), "correct": marks})
    assert ("not from real use" in said(certificate)) == is_doubted


@pytest.mark.parametrize(
    ("column", "share", "is_doubted"), [("image", 0.5, True), ("image", 0, False), ("person_id", 1, False)]
)
def test_files_that_are_paired_with_themselves(column, share, is_doubted):
    one, other = ([f"{row * step % 99991:05}x" for row in ROW] for step in (7919, 104729))
    is_itself = (TRUTH == 1) & (100 * share > ROW % 100)
    table = rows(**{f"{column}_a": one, f"{column}_b": np.where(is_itself, one, other[::-1])})
    assert ("such a pair" in said(pacwise.certify_table(table))) == is_doubted


def test_a_tag_in_the_text_gives_the_label_away():
    texts = [f"order {row} is late" + f" [category: {TRUTH[row]}]" * bool(row % 4) for row in ROW]
    assert "states the row's own" in said(pacwise.certify_table(rows(text=texts)))


@pytest.mark.parametrize(("error", "is_doubted"), [(0.2, True), (0.95, False)])
def test_no_mistake_in_the_rows_that_were_never_updated(error, is_doubted):
    created = pl.Series(np.cumsum(1 + ROW * 7919 % 997) * 1000).cast(pl.Datetime("ms"))
    table = rows(created_at=created, updated_at=created.dt.offset_by("1d").zip_with(pl.Series(SURE < 0.1), created))
    table = table.with_columns(prediction=np.where(SURE < 0.1, guesses(error), TRUTH))
    assert ("'updated_at' equals 'created_at'" in said(pacwise.certify_table(table))) == is_doubted


@pytest.mark.parametrize("is_by_score", [False, True])
def test_a_few_missing_labels_may_be_many_beside_a_rare_class(is_by_score):
    truth = (ROW % 10 == 0).astype(int)
    score = 0.5 * truth + 0.6 * SURE
    is_blank = (ROW % 7 == 1) & (SURE < 0.5) if is_by_score else ROW % 13 == 1
    table = pl.DataFrame({"label": pl.Series(truth).set(pl.Series(is_blank), None), "score": score})
    certificate = pacwise.certify_table(table, score="score", cutoff=0.55, metric="recall")
    assert ("have a label" in said(certificate)) == is_by_score


def test_a_score_beyond_a_limit_is_not_to_be_emptied():
    with pytest.raises(pacwise.InputError, match="a number near that limit"):
        pacwise.certify_table({"label": [0, 1], "score": ["12%", ">99.9%"]}, score="score", metric="roc_auc")


@pytest.mark.parametrize(
    ("title", "is_doubted"),
    [
        ("split: train", True),
        ("10-fold cross-validation, out-of-fold predictions", True),
        ("input: data/train.csv", True),
        ("fitted on: data/train.csv", False),
        ("split: test", False),
        ("tuned by 5-fold cross-validation", False),
        ("test set; 5-fold cross-validation gave 97%", False),
    ],
)
def test_a_comment_above_the_header_says_where_the_rows_came_from(tmp_path, title, is_doubted):
    (path := tmp_path / "rows.csv").write_text(f"# checkpoint: best.pt\n# {title}\n{rows(id=ROW).write_csv()}")
    assert [doubt.assumption for doubt in pacwise.certify_table(path).doubts] == ["held-out"] * is_doubted


@pytest.mark.parametrize(("strays", "is_doubted"), [(["LABEL_0", "LABEL_1"], True), (["spam", "spam"], False)])
def test_a_baseline_that_calls_its_classes_by_other_names_in_some_rows(strays, is_doubted):
    classes = np.array(["billing", "login"])
    old = np.where(SURE < 0.25, np.array(strays)[guesses(0.04)], classes[guesses(0.04)])
    table = {"label": classes[TRUTH], "old": old, "new": classes[guesses(0.1, seed=2)]}
    assert ("by another name" in said(pacwise.compare_table(table, models=["old", "new"]))) == is_doubted


@pytest.mark.parametrize(
    ("columns", "is_doubted"),
    [
        ({"source_file": "data/train.csv"}, True),
        ({"origin": "s3://sets/Training_Data.parquet"}, True),
        ({"source_file": "data/train.csv", "split": "test"}, False),
        ({"source_file": "data/train.csv", "is_holdout": 1}, False),
        ({"source_file": "data/train.csv", "valid_json": 1}, True),
        ({"train_file": "data/train.csv"}, False),
        ({"source_file": "data/freight_train.csv"}, False),
    ],
)
def test_a_column_names_the_training_file_as_the_rows_source(columns, is_doubted):
    doubts = pacwise.certify_table(rows(**columns)).doubts
    assert [doubt.assumption for doubt in doubts] == ["held-out"] * is_doubted


@pytest.mark.parametrize(
    ("is_empty", "require", "is_doubted"),
    [
        ((TRUTH == 0) & (SURE > 0.5), "precision>=0.8", True),
        ((TRUTH == 0) & (SURE > 0.5), "recall>=0.8", False),
        (ROW % 20 == 0, "precision>=0.8", False),
    ],
)
def test_scores_that_are_empty_only_beside_negative_labels(is_empty, require, is_doubted):
    table = SCORED.with_columns(SCORED["score"].set(pl.Series(is_empty), None))
    if is_doubted:
        with pytest.raises(pacwise.InputError, match="none of them positive"):
            pacwise.threshold_table(table, require=require)
    else:
        assert pacwise.threshold_table(table, require=require).passed


@pytest.mark.parametrize(
    ("names", "seeds", "is_doubted"),
    [(["parses", "runs"], (1, 1), True), (["parses", "runs"], (1, 2), False), (["bert", "svm"], (1, 1), False)],
)
def test_marks_that_imply_each_other_are_stages_of_one_model(names, seeds, is_doubted):
    marks = {
        name: guesses(error, seed=seed) == TRUTH for name, error, seed in zip(names, (0.03, 0.3), seeds, strict=True)
    }
    certificate = pacwise.certify_table(marks, correct=names, require="error<=5%", assume="fixed-models")
    assert ("stricter checks" in said(certificate)) == is_doubted


@pytest.mark.parametrize(
    ("state", "is_doubted"), [("not investigated", True), ("pending", True), ("open", True), ("duplicate", False)]
)
def test_a_label_that_was_made_from_a_state_in_which_nothing_is_known(state, is_doubted):
    states = np.where(TRUTH == 1, "confirmed", np.where(ROW % 3 == 0, "cleared", state))
    assert ("only a default" in said(pacwise.certify_table(rows(siu_outcome=states)))) == is_doubted


def test_files_to_compare_are_joined_by_a_key_of_any_name(tmp_path):
    old = rows(recording=[f"{row * 7919:x}.wav" for row in ROW]).with_columns(prediction=guesses(0.1, seed=2))
    old.write_csv(tmp_path / "a.csv")
    old.with_columns(prediction=guesses(0.02)).sample(fraction=1, shuffle=True, seed=0).write_csv(tmp_path / "b.csv")
    guessed, told = pacwise.compare_table(tmp_path), pacwise.compare_table(tmp_path, files="models", id="recording")
    assert guessed.claims == told.claims and not guessed.doubts
