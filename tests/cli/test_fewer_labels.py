"""The command that `sample` prints works on the filled-in file as it is."""

import shlex
from pathlib import Path

import polars as pl
import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.long
@pytest.mark.parametrize(
    ("options", "filled", "suffix"),
    [
        ("--prediction new --judge svm", "label", "xlsx"),
        ("--judge verdict", "correct", "csv"),
        ("--prediction new --strata old", "label", "csv"),
        ("--disagree new old", "label", "csv"),
    ],
)
def test_the_whole_path(cli, tmp_path, monkeypatch, options, filled, suffix):
    monkeypatch.chdir(tmp_path)
    rows = pl.read_csv(EXAMPLES / "digits.csv").join(pl.read_csv(EXAMPLES / "digits-labels.csv"), on="id")
    rows = rows.with_columns(correct=pl.col("new") == pl.col("label"), verdict=pl.col("new") == pl.col("svm"))
    rows.drop("label", "correct").write_csv("pool.csv")
    drawn = f"drawn.{suffix}"
    printed = cli("sample", "pool.csv", "--n", 80, "--seed", 3, "--out", drawn, *options.split()).out
    (command,) = (shlex.split(line)[1:] for line in printed.splitlines() if line.startswith("  pacwise "))

    sample = (pl.read_csv if suffix == "csv" else pl.read_excel)(drawn).with_columns(pl.col("id").cast(pl.Int64))
    sample = sample.drop(filled, strict=False).join(rows.select("id", filled), on="id")
    (sample.write_csv if suffix == "csv" else sample.write_excel)(drawn)
    run = cli(*command, "--json", "--out", "certificate.json")

    assert run.status == 0, run.err
    (claim,), truth = run.json["claims"], 1 - rows["correct"].mean()
    if command[0] == "compare":
        truth -= (rows["old"] != rows["label"]).mean()
    assert claim["lower"] <= truth <= claim["upper"] < 0.3
    assert (claim["n"], run.json["doubts"]) == (80, [])
    assert cli("verify", "certificate.json", "--data", drawn).status == 0


def test_compare_says_what_to_do_with_a_judge(cli):
    run = cli("compare", "answers.csv", "--judge", "judge")
    assert run.status == 2
    assert "`pacwise certify --judge` on each, with --candidates 2" in run.err
