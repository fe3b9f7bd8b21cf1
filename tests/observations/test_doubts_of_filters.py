"""What a --where drops is judged however the models' rows are stored."""

import numpy as np
import polars as pl
import pytest
from doubt_samples import ANSWERS, ROW, SURE, TRUTH, guesses, pipe, rows

import pacwise
from pacwise import InputError, certify_table, compare_table

PREDICTED = guesses(0.2)
SHAPES = ["wide", "lazy", "long", "lazy and long", "files"]


def saved_as(shape, runs, folder):
    """The source, and the options that say what it is."""
    if shape == "files":
        for name, frame in runs.items():
            frame.write_csv(folder / f"{name}.csv")
        return [folder / f"{name}.csv" for name in runs], {}
    if shape.endswith("long"):
        table = pl.concat(frame.with_columns(model=pl.lit(name)) for name, frame in runs.items())
        options = {"model_column": "model"}
    else:
        results = {f"pred_{name}": frame["prediction"] for name, frame in runs.items()}
        table, options = next(iter(runs.values())).drop("prediction").with_columns(**results), {}
    return table.lazy() if shape.startswith("lazy") else table, options


def two_runs(**beside):
    results = {"rf": PREDICTED, "xgb": guesses(0.01, PREDICTED, seed=2)}
    return {name: rows(prediction=cells, id=np.char.add("e", ANSWERS), **beside) for name, cells in results.items()}


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("command", [certify_table, compare_table])
@pytest.mark.parametrize("is_by_prediction", [True, False])
@pytest.mark.parametrize(("column", "dropped"), [("review_status", "pending"), ("case_outcome", "not_investigated")])
def test_checked_rows_must_not_be_chosen_by_a_prediction(tmp_path, shape, command, is_by_prediction, column, dropped):
    is_checked = (SURE < 0.3) | (is_by_prediction & (PREDICTED == 1))
    source, options = saved_as(shape, two_runs(**{column: np.where(is_checked, "done", dropped)}), tmp_path)
    doubts = command(source, where=f"{column}=done", **options).doubts
    is_doubted = is_by_prediction or shape not in ("wide", "lazy")  # the dropped rows of joined models are not paired
    assert [f"--where on '{column}' keeps" in doubt.text for doubt in doubts] == [True] * is_doubted


@pytest.mark.parametrize("shape", SHAPES)
def test_checked_rows_must_not_be_those_on_which_the_models_agree(tmp_path, shape):
    one, other = guesses(0.15), guesses(0.15, seed=2)
    beside = {"id": np.char.add("e", ANSWERS), "review_status": np.where(one == other, "done", "pending")}
    source, options = saved_as(
        shape, {"rf": rows(prediction=one, **beside), "xgb": rows(prediction=other, **beside)}, tmp_path
    )
    with pytest.raises(InputError, match="--where on 'review_status' keeps"):
        certify_table(source, where="review_status=done", require="error<=5%", **options)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("drops_mistakes", [True, False])
def test_no_filter_may_drop_just_the_mistakes(tmp_path, shape, drops_mistakes):
    is_dropped = PREDICTED != TRUTH if drops_mistakes else SURE < 0.2
    source, options = saved_as(shape, two_runs(bucket=np.where(is_dropped, "b", "a")), tmp_path)
    if drops_mistakes:
        with pytest.raises(InputError, match="--where on 'bucket' drops the mistakes"):
            certify_table(source, where="bucket=a", require="error<=30%", **options)
    else:
        assert certify_table(source, where="bucket=a", require="error<=30%", **options)


def epochs(best, error=0.05):
    errors = [error if epoch == best else 2 * error for epoch in range(6)]
    return pl.concat(
        rows(id=np.char.add("e", ANSWERS), epoch=0 * ROW + epoch, prediction=guesses(own, seed=epoch + 1))
        for epoch, own in enumerate(errors)
    )


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("command", [certify_table, compare_table])
@pytest.mark.parametrize(("best", "candidates", "doubts"), [(3, None, 1), (3, 12, 0), (5, None, 0)])
def test_the_best_of_many_epochs_is_paid_for_unless_it_is_the_last(tmp_path, shape, command, best, candidates, doubts):
    source, options = saved_as(shape, {"rf": epochs(5, 0.15), "xgb": epochs(best)}, tmp_path)
    options |= {"files": "models"} if shape == "files" else {}
    found = command(source, where=f"epoch={best}", candidates=candidates, **options).doubts
    assert ["--candidates 12" in doubt.text for doubt in found] == [True] * doubts


@pytest.mark.parametrize("command", ["watch", "piped", "threshold", "threshold for answers"])
def test_no_other_gate_passes_the_best_epoch_for_free(monkeypatch, tmp_path, command):
    def gate(best):
        table = epochs(best).with_columns(score=(pl.col("prediction") + np.tile(SURE, 6)) / 2)
        table.write_csv(path := tmp_path / "epochs.csv")
        pipe(monkeypatch, table.sort("id"))
        if command in ("watch", "piped"):
            return pacwise.watch(path if command == "watch" else "-", where=f"epoch={best}", require="error<=9%")
        if command == "threshold":
            return pacwise.threshold_table(table.drop("prediction"), where=f"epoch={best}", require="recall>=80%")
        return pacwise.threshold_table(table, prediction="prediction", where=f"epoch={best}", require="error<=9%")

    assert gate(5)
    with pytest.raises(InputError, match="'epoch' that does best on these rows, of 6"):
        gate(3)


def test_each_model_may_have_an_answer_key_of_its_own(tmp_path):
    keys = {"rf": TRUTH, "xgb": TRUTH[::-1]}
    runs = {
        name: pl.DataFrame({"id": ROW, "answer_key": key, "output": guesses(0.05, key)}) for name, key in keys.items()
    }
    more = {"correct": pl.col("answer_key") == pl.col("output"), "lang": np.where(SURE < 0.2, "de", "en")}
    source, options = saved_as("long", {name: run.with_columns(**more) for name, run in runs.items()}, tmp_path)
    assert not certify_table(source, correct="correct", where="lang=en", **options).doubts
