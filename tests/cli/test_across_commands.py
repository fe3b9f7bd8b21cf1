"""What must work alike in every command."""

import numpy as np
import polars as pl
import pytest

from pacwise import learners

IDS = np.arange(500)
TRUTH = np.random.default_rng(0).integers(2, size=500)


def guesses(mistakes):
    return np.where(mistakes > IDS, 1 - TRUTH, TRUTH)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    old = pl.DataFrame({"id": IDS, "y_true": TRUTH, "y_pred": guesses(54), "score": IDS / 500})
    old.write_csv("old.csv")
    old.with_columns(y_pred=guesses(15), score=IDS / 501).reverse().write_csv("new.csv")


def rewrite(change, names=("old.csv", "new.csv")):
    for name in names:
        change(pl.read_csv(name)).write_csv(name)


def counts(run):
    return {claim["model"]: (claim["count"], claim["n"]) for claim in run.json["claims"]}


@pytest.mark.long
def test_files_with_the_same_examples_are_models_and_not_more_rows(cli):
    run = cli("certify", "old.csv", "new.csv", "--json", "--out", "c.json")
    assert counts(run) == {"new/y_pred": (15, 500), "old/y_pred": (54, 500)}
    assert cli("verify", "c.json", "--data", "new.csv", "old.csv").status == 0
    assert counts(cli("certify", "old.csv", "new.csv", "--prediction", "y_pred", "--json")) == counts(run)
    claim = cli("compare", "old.csv", "new.csv", "--models", "new", "old", "--json", "--out", "c.json").json["claims"][
        0
    ]
    assert claim["estimate"] == pytest.approx(-39 / 500)
    assert cli("verify", "c.json", "--data", "old.csv", "new.csv").status == 0


@pytest.mark.parametrize("name", ["old.csv", "new.csv"])
def test_a_blank_label_in_one_file_does_not_pool_the_models(cli, name):
    rewrite(lambda frame: frame.with_columns(y_true=pl.when(pl.col("id") != 3).then("y_true")), [name])
    assert counts(cli("certify", "old.csv", "new.csv", "--json")) == {"new/y_pred": (15, 500), "old/y_pred": (54, 500)}


def test_ids_that_do_not_line_up_are_counted_and_reported(cli):
    rewrite(lambda frame: frame.filter(pl.col("id") >= 10), ["new.csv"])
    run = cli("certify", "old.csv", "new.csv", "--json")
    assert (counts(run)["old/y_pred"], run.json["data"]["rows_skipped"]) == ((54, 500), 0)
    assert cli("compare", "old.csv", "new.csv", "--json").json["data"]["rows_skipped"] == 10
    assert "do not line up" in run.err


@pytest.mark.parametrize(
    "change", [{"id": pl.col("id") + 500}, {"id": 499 - pl.col("id")}], ids=["new ids", "other labels"]
)
def test_files_with_other_examples_are_parts(cli, change):
    rewrite(lambda frame: frame.with_columns(**change), ["new.csv"])
    assert counts(cli("certify", "old.csv", "new.csv", "--json")) == {"y_pred": (69, 1000)}


def test_without_ids_compare_joins_by_position_and_certify_warns(cli):
    rewrite(lambda frame: frame.sort("id").drop("id"))
    assert cli("compare", "old.csv", "new.csv", "--json").json["selected"] == "new/y_pred"
    assert "row for row" in cli("certify", "old.csv", "new.csv").err


def test_marks_in_a_file_for_each_model(cli):
    rewrite(lambda frame: frame.select("id", correct=pl.col("y_true") == pl.col("y_pred")))
    assert cli("compare", "old.csv", "new.csv", "--correct", "correct", "--json").json["selected"] == "new/correct"
    assert counts(cli("certify", "old.csv", "new.csv", "--json")) == {
        "new/correct": (15, 500),
        "old/correct": (54, 500),
    }


@pytest.mark.parametrize("name", ["model", "a"])
def test_the_one_other_column_is_the_prediction_in_a_file_and_in_a_pipe(cli, name):
    text = pl.DataFrame({"label": TRUTH, name: TRUTH}).write_csv()
    assert counts(cli("certify", "-", "--json", stdin=text)) == {name: (0, 500)}
    assert cli("watch", "--require", "error<=0.1", stdin=text).status == 0


def test_compare_finds_the_rival_of_a_usual_name_and_no_group(cli):
    text = pl.DataFrame(
        {"label": TRUTH, "baseline": guesses(54), "prediction": guesses(15), "group": IDS % 2}
    ).write_csv()
    assert cli("compare", "-", "--json", stdin=text).json["claims"][0]["model"] == "baseline - prediction"


def test_a_pattern_that_matches_one_column_names_it(cli):
    assert cli("certify", "old.csv", "--label", "*true").status == 0
    assert "could mean" in cli("certify", "old.csv", "--label", "y_*").err


def test_a_mean_of_fractional_losses_is_not_called_a_share_of_examples(cli):
    assert "has error at most" in cli("certify", "old.csv", "--loss", "score", "--metric", "error").out


@pytest.mark.parametrize("option", ["--out", "--report"])
def test_a_dash_is_never_written_as_a_file(cli, option, tmp_path):
    assert (cli("certify", "old.csv", option, "-").status, (tmp_path / "-").exists()) == (2, False)


def test_an_option_that_cannot_apply_says_why(cli):
    run = cli("watch", "old.csv", "--require", "error<=0.1", "--cluster=id")
    assert (run.status, "one random row of each cluster" in run.err) == (2, True)


def test_plan_compare_takes_the_expected_disagreement_by_either_name(cli):
    plans = [
        cli("plan", "compare", "--epsilon", 0.2, flag, 0.4, "--json").json for flag in ("--expected", "--disagreement")
    ]
    assert plans[0] == plans[1]


@pytest.mark.long
@pytest.mark.parametrize("kind", ["RuleSet", "Stump", "Box", "Halfspace", "Tree", "Scorecard", "Holdout", "Interval"])
def test_learners_are_built_alike(kind):
    x = np.linspace(0, 1, 200)[:, None]
    model = getattr(learners, f"{kind}Classifier")(delta=0.1, random_state=0).fit(x, x[:, 0] > 0.5)
    assert (model.certificate_.delta, model.certificate_.claims[0].upper < 0.2) == (0.1, True)


def test_true_parts_are_never_held_whole_whatever_their_ids(cli, monkeypatch):
    monkeypatch.delattr("pacwise.tables._parts.PartsTable.each")
    for number, rows in enumerate(pl.read_csv("old.csv").with_columns(uuid=pl.lit(b"x")).iter_slices(250)):
        rows.write_parquet(f"part-{number}.parquet")
    assert counts(cli("certify", "part-*.parquet", "--json")) == {"y_pred": (54, 500)}
