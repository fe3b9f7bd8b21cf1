"""Files and columns that are a model each, and those that only pass for it."""

import polars as pl
import pytest
from doubt_samples import IS_RIGHT, ROW, SURE, TRUTH, N, guesses, rows, said

import pacwise


@pytest.fixture
def two_models_on_different_examples(tmp_path):
    for name, error, size in (("a", 0.01, N), ("b", 0.2, N // 10)):
        table = pl.DataFrame({"id": [f"{name}{row * 7919}" for row in ROW], "label": TRUTH, "ranger": guesses(error)})
        table.with_columns(score=pl.col("ranger") / 2 + SURE / 2).head(size).write_csv(tmp_path / f"{name}.csv")
    return tmp_path


def test_files_that_are_called_models_are_never_pooled(two_models_on_different_examples):
    folder = two_models_on_different_examples
    with pytest.raises(pacwise.InputError, match="'ranger' would pool their results"):
        pacwise.certify_table(folder, files="models")
    with pytest.raises(pacwise.InputError, match="'score' would pool their results"):
        pacwise.certify_table(folder, files="models", metric="roc_auc")
    with pytest.raises(pacwise.InputError, match="'score' would pool their results"):
        pacwise.threshold_table(folder, files="models", score="score", require="precision>=0.8")
    named = pacwise.certify_table(folder, files="models", prediction="ranger")
    assert [claim.n for claim in named.claims] == [N, N // 10]


@pytest.mark.parametrize(
    ("names", "beside", "is_doubted"),
    [
        (["kind", "sound"], {"model": "rag"}, True),
        (["checks.kind", "checks.sound"], {}, True),
        (["kind", "sound"], {}, False),
        (["bert", "svm"], {"model": "rag"}, False),
    ],
)
def test_marks_beside_the_name_of_one_model_are_its_measures(names, beside, is_doubted):
    marks = {name: guesses(0.02 + place / 5, seed=place + 1) == TRUTH for place, name in enumerate(names)}
    table = pl.DataFrame(marks | beside)
    certificate = pacwise.certify_table(table, correct=names, require="error<=5%", assume="fixed-models")
    assert ("measures of one model" in said(certificate)) == is_doubted


def test_models_are_joined_although_one_file_lost_its_leading_zeros(tmp_path):
    rows(meter=[f"{row * 7:08}" for row in ROW]).write_csv(tmp_path / "a.csv")
    rows(meter=ROW * 7, prediction=guesses(0.1, seed=2)).write_csv(tmp_path / "b.csv")
    assert pacwise.compare_table(tmp_path, files="models", id="meter").data.rows_used == N


@pytest.mark.parametrize(
    "options",
    [
        {"model_column": "run", "id": "run"},
        {"model_column": "run", "id": "prediction"},
        {"prediction": "run", "id": "run"},
    ],
)
def test_an_id_plays_no_other_part(options):
    with pytest.raises(pacwise.InputError, match="Give another --id"):
        pacwise.certify_table(rows(run=ROW % 2), **options)


def test_files_of_marks_to_compare_are_joined_by_long_codes(tmp_path):
    old = pl.DataFrame({"case_ref": [f"c-{row * 7919:08x}" for row in ROW], "correct": guesses(0.1, seed=2) == TRUTH})
    old.write_csv(tmp_path / "a.csv")
    old.with_columns(correct=IS_RIGHT).reverse().write_csv(tmp_path / "b.csv")
    assert (
        pacwise.compare_table(tmp_path).claims == pacwise.compare_table(tmp_path, files="models", id="case_ref").claims
    )


@pytest.mark.parametrize(
    ("start", "names", "is_doubted"),
    [
        ("pass_", ["style", "rows"], True),
        ("pass_", ["bert", "zephyr"], False),
        ("m_", ["orca", "zephyr"], False),
        ("llama3_", ["style", "facts"], True),
        ("bert_", ["base", "large"], False),
    ],
)
def test_a_pattern_alone_does_not_make_rivals_of_marks(start, names, is_doubted):
    marks = {start + name: guesses(0.02 + place / 20, seed=place + 1) == TRUTH for place, name in enumerate(names)}
    options = {"require": "error<=5%", "assume": "fixed-models"}
    by_pattern = pacwise.certify_table(marks, correct=f"{start}*", **options)
    assert ("nothing says that they are rivals" in said(by_pattern)) == is_doubted
    assert pacwise.verify(by_pattern, data=marks).valid
    assert not pacwise.certify_table(marks, correct=list(marks), **options).doubts
