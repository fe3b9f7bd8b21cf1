"""What a command tells its user to do next can be done, and reaches the place where they look."""

import subprocess
import sys

import polars as pl
import pytest
from doubt_samples import ROW, SURE, TRUTH, guesses, rows

import pacwise


@pytest.fixture
def twice(tmp_path):
    pl.concat([rows(**{"<b>id": ROW})] * 2).write_csv(path := tmp_path / "twice.csv")
    return path


def test_a_summary_says_why_its_gate_stopped(cli, twice):
    stopped = cli("certify", twice, "--require", "error<=5%", "--markdown")
    assert stopped.status == 2
    assert stopped.out.startswith("> Some values of '&lt;b&gt;id' stand in several rows.")
    assert stopped.out.endswith("**No verdict: a doubt is open.**\n")
    assert cli("certify", twice, "--require", "error<=5%").out == ""
    assert cli("certify", twice, "--label", "nothing", "--markdown").out == ""


@pytest.mark.parametrize("stderr", [subprocess.STDOUT, subprocess.PIPE])
def test_each_log_has_a_doubt_once(twice, stderr):
    command = [sys.executable, "-m", "pacwise", "certify", twice]
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=stderr, text=True, check=True)
    assert {log.count("Doubt (") for log in (done.stdout, done.stderr) if log is not None} == {1}


@pytest.mark.parametrize("by", [None, "site"])
def test_watch_is_suggested_only_where_it_can_follow_the_claim(by):
    notes = " ".join(pacwise.certify_table(rows(site=ROW % 2), by=by, require="error<=2%").notes)
    assert "Topping up" in notes
    assert ("pacwise watch" in notes) == (by is None)


@pytest.mark.parametrize(("command", "cure"), [("watch --by site", "--where"), ("plan test --bits 9", "2^K")])
def test_an_option_of_another_command_gets_its_counterpart(cli, command, cure):
    assert cure in cli(*command.split()).err


def test_a_sample_of_disagreements_is_sent_to_compare_with_its_pool():
    pool = pl.DataFrame({"label": TRUTH, "old": guesses(0.2, seed=2), "new": guesses(0.1)})
    drawn = pacwise.sample(pool, 100, disagree=["old", "new"], seed=5).rows
    doubts = pacwise.compare_table(drawn, models=["old", "new"]).doubts
    assert doubts
    assert all("--pool" in doubt.text and "certify" not in doubt.text for doubt in doubts)


@pytest.mark.parametrize(
    ("options", "hidden"),
    [
        ({"label": "verdict", "prediction": "forest"}, "'forest', 'svm'"),
        ({"correct": "human"}, "'judge_a'"),
    ],
)
def test_a_workbook_hides_other_models_and_judges_and_says_so(tmp_path, options, hidden):
    columns = {"forest": guesses(0.1), "svm": guesses(0.1, seed=2), "smoker": ROW % 2, "judge_a": SURE < 0.5}
    drawn = pacwise.sample(pl.DataFrame(columns), 50, out=tmp_path / "out.xlsx", seed=1, **options)
    assert any(note.startswith(f"Hid {hidden} from") for note in drawn.notes)


def test_watch_names_the_model_that_it_followed(tmp_path):
    rows(forest=guesses(0.01)).write_csv(path := tmp_path / "rows.csv")
    assert "confidence, forest has error" in str(pacwise.watch(path, prediction="forest", require="error<=5%"))


@pytest.mark.parametrize("models", [None, ["old", "new"]])
def test_models_in_long_format_are_sent_to_the_model_column(models):
    table = pl.concat(pl.DataFrame({"id": ROW, "model": name, "correct": SURE > 0.1}) for name in ("old", "new"))
    with pytest.raises(pacwise.InputError, match=r"'model'.* as --model-column"):
        pacwise.compare_table(table, models=models)


@pytest.mark.parametrize(("column", "is_noted"), [("country_id", False), ("store_id", True)])
def test_nobody_is_told_to_cluster_by_country(column, is_noted):
    notes = pacwise.certify_table(rows(id=ROW, **{column: (29 * SURE).astype(int)})).notes
    assert any("--cluster" in note for note in notes) == is_noted


@pytest.mark.parametrize("closed", ["stdout", "stderr"])
def test_a_gate_passes_with_nowhere_to_write(cli, tmp_path, monkeypatch, closed):
    rows().write_csv(path := tmp_path / "rows.csv")
    with (tmp_path / "log").open("w") as log:
        monkeypatch.setattr(sys, "stdout", log)
        monkeypatch.setattr(sys, closed, None)
        assert cli("certify", path, "--require", "error<=5%").status == 0


def test_a_workbook_shows_an_input_that_the_answer_mostly_repeats(tmp_path):
    texts = [f"line {row}" for row in ROW]
    pool = pl.DataFrame({"ocr_text": texts, "prediction": ["mended", *texts[1:]]})
    notes = pacwise.sample(pool, 50, out=tmp_path / "out.xlsx", seed=1).notes
    assert any(note.startswith("Hid 'prediction' from") for note in notes)


def test_predictions_that_are_objects_are_sent_to_their_field(tmp_path):
    rows(prediction=[{"label": int(own), "score": 0.9} for own in guesses(0.02)]).write_ndjson(
        path := tmp_path / "a.jsonl"
    )
    with pytest.raises(pacwise.InputError, match=r"--prediction prediction\.FIELD"):
        pacwise.certify_table(path)
    assert pacwise.certify_table(path, prediction="prediction.label").claims[0].count == (guesses(0.02) != TRUTH).sum()


@pytest.mark.parametrize("unit", ["%", ""])
def test_a_cut_off_on_percentages_says_its_scale(unit):
    table = {"correct": guesses(0.02) == TRUTH, "confidence": [f"{50 + 50 * own:.0f}{unit}" for own in SURE]}
    notes = pacwise.threshold_table(table, correct="correct", score="confidence", require="error<=5%").notes
    assert any("0.8 means 80%" in note for note in notes) == bool(unit)
