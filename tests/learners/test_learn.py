"""`learn`, `predict` and the model file, in the library and on the command line."""

import copy
import csv
import io
import json
import math
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats

import pacwise
from pacwise import InputError, Model
from pacwise._budget import Budget
from pacwise.bounds import binomial_upper
from pacwise.learners._holdout._candidates import fit_holdout
from pacwise.learners._model._dataset import read_dataset
from pacwise.learners._rows import _split
from pacwise.learners._rows._split import split_rows
from pacwise.models._cells import Rows
from pacwise.models._forms._predictor import Predictor

FROZEN = Path(__file__).parents[1] / "frozen" / "model-1"


def loans(n=240, seed=0):
    generator = np.random.default_rng(seed)
    income, job = generator.integers(10, 90, n), generator.choice(["clerk", "chef", "pilot"], n)
    repaid = ((income > 50) | (job == "pilot")) ^ (generator.random(n) < 0.05)
    debt = pl.Series(generator.integers(0, 50, n) / 4).scatter(range(0, n, 9), None)
    return pl.DataFrame({"income": income, "job": job, "debt": debt, "repaid": np.where(repaid, "yes", "no")})


LOANS = loans()


@pytest.fixture
def file(tmp_path):
    LOANS.write_csv(tmp_path / "loans.csv")
    return tmp_path / "loans.csv"


@pytest.fixture(scope="module")
def auto():
    return pacwise.learn(LOANS, label="repaid", seed=0)


def test_auto_saves_the_tightest_under_shares_that_add_up(auto):
    claims = auto.certificate.claims
    assert len(claims) == 4
    assert [claim.upper for claim in claims] == sorted(claim.upper for claim in claims)
    spent = sum(math.exp(claim.log_delta) * 2 ** claim.parameters.get("bits", 0) for claim in claims)
    assert 0.0499 < spent <= 0.05
    fresh = loans(4000, seed=1)
    assert np.mean(auto.predict(fresh) != fresh["repaid"].to_numpy()) < claims[0].upper < 0.25
    assert all(text in str(auto) for text in ("averaged model", "always guess yes", "income"))


@pytest.mark.long
@pytest.mark.parametrize("kind", ["readable", "holdout", "scorecard", "rules", "tree", "stump", "box", "halfspace"])
def test_every_kind_is_saved_verified_and_applied(cli, file, kind):
    saved = file.with_name("model")
    certificate = cli("learn", file, "--label", "repaid", "--model", kind, "--out", saved, "--json").json
    claim, seed = certificate["claims"][0], certificate["settings"]["seed"]
    assert cli("verify", saved, "--data", file, "--json").json["problems"] == []
    wrong = np.array(cli("predict", saved, file, "--json").json["predictions"]) != LOANS["repaid"].to_numpy()
    split = split_rows(
        (LOANS["repaid"] == "yes").to_numpy() * 1, None, seed, test_size=0.5 if kind == "holdout" else None
    )
    assert (claim["count"], claim["n"]) == (wrong[split.scored].sum(), split.n)


@pytest.mark.long
def test_files_sorted_by_label_keep_the_guarantee_on_average_under_a_fixed_seed(monkeypatch):
    """By enumeration, for a model that misses the rarer class. One fixed shuffle would fail at some sizes."""

    def failure_chance(n, seed=0):
        counts = np.arange(n // 5, 2 * n // 5)
        splits = [(y := (np.arange(n) >= n - k) * 1, split_rows(y, None, seed, test_size=0.5)) for k in counts]
        uppers = binomial_upper([y[split.scored].sum() for y, split in splits], [split.n for _, split in splits])
        return stats.binom.pmf(counts, n, 0.3)[uppers < 0.3].sum()

    sizes = range(200, 1200, 50)
    assert np.mean([failure_chance(n) for n in sizes]) <= 0.05
    monkeypatch.setattr(_split, "_digest", lambda labels: [])
    assert max(failure_chance(300, seed) for seed in range(20)) > 0.2


def test_nothing_but_the_counts_depends_on_the_scored_rows(monkeypatch):
    """Given the shuffle, types, categories, fills and classes all come from the rows that are set aside."""
    monkeypatch.setattr(_split, "_digest", lambda labels: [])
    scored = split_rows((LOANS["repaid"] == "yes").to_numpy() * 1, None, 0, test_size=0.5).scored
    texts = LOANS.cast(pl.String)
    spoiled = pl.DataFrame([column.clone().scatter(np.sort(scored), "other") for column in texts])

    def fitted(frame):
        examples = read_dataset(frame, {"label": "repaid"}).examples
        return [found.model for found in fit_holdout(examples, Budget.of(0.05), 0)]

    assert fitted(spoiled) == fitted(texts)


def test_predict_matches_columns_by_name_and_keeps_the_order(cli, auto, tmp_path):
    auto.save(saved := tmp_path / "model.json")
    shuffled = LOANS.reverse().select("debt", "job", Income="income", id=pl.int_range(240))
    run = cli("predict", saved, "-", "--keep", "id", stdin=shuffled.write_csv(separator=";"))
    header, *rows = csv.reader(io.StringIO(run.out))
    assert header == ["id", "prediction"]
    assert rows == [[str(place), label] for place, label in enumerate(auto.predict(LOANS)[::-1])]


def test_predict_says_what_it_cannot_read(cli, file, tmp_path):
    saved = FROZEN / "scorecard.json"
    lacking = cli("predict", saved, "-", stdin="job,debt\nchef,1\n")
    assert (lacking.status, "needs the column 'income'" in lacking.err) == (2, True)
    assert "only text there" in cli("predict", saved, "-", stdin="income,job\n$5,chef\n$6,chef\n").err
    assert "counts as missing: 1 cell" in cli("predict", saved, "-", stdin="income,job\n5,chef\nlots,chef\n").err
    assert "not count as the model's category 'pilot'" in cli("predict", saved, "-", stdin="income,job\n5,Pilot\n").err
    assert "Every cell of 'job'" in cli("predict", saved, "-", stdin="income,job\n5,\n6,\n").err
    assert "also an input" in cli("predict", saved, file, "--out", file).err
    assert cli("predict", saved, file, "--out", tmp_path / "out.parquet").out == ""
    assert pl.read_parquet(tmp_path / "out.parquet").height == 240


def test_kept_json_numbers_stay_numbers(cli, tmp_path):
    (tmp_path / "new.jsonl").write_text('{"id": 7, "income": 80, "job": "chef"}\n')
    cli("predict", FROZEN / "scorecard.json", tmp_path / "new.jsonl", "--keep", "id", "--out", tmp_path / "out.jsonl")
    assert json.loads((tmp_path / "out.jsonl").read_text()) == {"id": 7, "prediction": "yes"}


@pytest.mark.long
def test_predict_needs_neither_scikit_learn_nor_numba():
    script = (
        "import sys; sys.modules.update(sklearn=None, numba=None); from pacwise.cli import main; main(sys.argv[1:])"
    )
    command = [sys.executable, "-c", script, "predict", FROZEN / "holdout.json", FROZEN / "loans.csv"]
    assert len(subprocess.run(command, capture_output=True, check=True).stdout.splitlines()) == 241


@pytest.mark.parametrize("path", sorted(FROZEN.glob("*.json")), ids=lambda path: path.stem)
def test_files_of_the_first_format_still_open_and_verify(path):
    assert pacwise.verify(path, data=FROZEN / "loans.csv").problems == ()
    assert Model.load(path).to_dict() == json.loads(path.read_text())


@pytest.mark.parametrize("path", sorted(FROZEN.with_name("model-2").glob("*.json")), ids=lambda path: path.stem)
def test_files_of_the_averaged_model_and_of_the_best_split_still_open_and_verify(path):
    is_model = "certificate" not in path.stem
    assert pacwise.verify(path, data=FROZEN / "loans.csv" if is_model else None).problems == ()
    assert (Model if is_model else pacwise.Certificate).load(path).to_dict() == json.loads(path.read_text())


def test_with_no_seed_one_is_drawn_printed_and_stored_and_a_given_one_is_assumed_random(cli, file):
    command = ["learn", file, "--label", "repaid", "--model", "stump"]
    first, second = (cli(*command, "--json").json for _ in range(2))
    assert first["settings"]["seed"] != second["settings"]["seed"]
    assert f"with the seed {first['settings']['seed']}" in str(pacwise.Certificate.from_dict(first))
    again = cli(*command, "--seed", first["settings"]["seed"], "--json").json
    assert again["claims"] == first["claims"]
    assert again["assumptions"] == [
        *first["assumptions"],
        "the seed was drawn at random, once, without regard to these rows",
    ]


@pytest.mark.parametrize("name", ["stump", "rules"])
def test_a_given_seed_gives_the_model_of_the_first_release(name):
    stored = frozen(name)
    options = {key: stored["certificate"]["settings"][key] for key in ("label", "model", "seed")}
    assert pacwise.learn(FROZEN / "loans.csv", **options).to_dict()["predictor"] == stored["predictor"]


def test_typed_labels_come_back_typed(tmp_path):
    frame = LOANS.with_columns(repaid=(pl.col("repaid") == "yes").cast(pl.Int8))
    pacwise.learn(frame.to_pandas(), label="repaid", model="stump").save(tmp_path / "model")
    assert set(Model.load(tmp_path / "model").predict(frame).tolist()) == {0, 1}


def test_single_precision_labels_come_back_as_they_are_written():
    frame = LOANS.with_columns(repaid=((pl.col("repaid") == "yes") * 0.1).cast(pl.Float32))
    assert Model.from_dict(pacwise.learn(frame, label="repaid", model="stump").to_dict()).classes == (0, 0.1)


@pytest.mark.long
def test_many_classes_go_to_the_averaged_model_or_to_positive():
    model = pacwise.learn(LOANS, label="job")
    assert [claim.model for claim in model.certificate.claims] == ["averaged model"]
    assert sum(math.exp(claim.log_delta) for claim in model.certificate.claims) == pytest.approx(0.05 * 31 / 32)
    assert pacwise.verify(model, data=LOANS)
    pilot = pacwise.learn(LOANS, label="job", model="tree", positive="Pilot")
    assert pilot.classes == ("not pilot", "pilot")
    assert pacwise.verify(pilot, data=LOANS)


def test_ids_and_leaks_are_pointed_out_and_ignoring_them_saves_no_bits():
    frame = LOANS.with_columns(ref=pl.int_range(240), paid=(pl.col("repaid") == "yes") * pl.col("income"))
    notes = " ".join(pacwise.learn(frame, label="repaid", model="stump").certificate.notes)
    assert "'ref' looks like an id" in notes
    assert "'paid' seems to give the label away" in notes
    ignoring = pacwise.learn(frame, label="repaid", model="rules", ignore=["ref", "pa*"]).certificate
    assert ignoring.notes == ()
    assert ignoring.details["readable"]["rules"]["codebook"]["columns"] == 5


@pytest.mark.long
def test_columns_whose_values_never_repeat_are_pointed_out_and_do_no_harm():
    places = range(LOANS.height)
    frame = LOANS.with_columns(
        ref=pl.Series([f"note {place:x} on file" if place % 20 else "1,000" for place in places]),
        day=pl.date_range(pl.date(2024, 1, 1), pl.date(2024, 8, 27), eager=True),
        fee=pl.Series([f"${place}.50" for place in places]),
    )
    model = pacwise.learn(frame, label="repaid", seed=0)
    assert model.certificate.claims[0].upper < 0.25
    assert "'day', 'fee' each seem to hold dates or amounts" in model.certificate.notes[0].replace(" and ", ", ")
    assert "'ref' looks like an id" in model.certificate.notes[1]
    assert pacwise.verify(model, data=frame).problems == ()


@pytest.mark.long
def test_clusters_count_once_and_verify():
    frame = pl.concat([LOANS.head(100).with_row_index("patient_id")] * 3)
    assert "--cluster patient_id" in str(pacwise.learn(frame, label="repaid", model="stump"))
    model = pacwise.learn(frame, label="repaid", cluster="patient_id", seed=0, require="error<=0.001")
    assert {(claim.method, claim.n) for claim in model.certificate.claims} == {("gaffke", 90), ("gaffke", 50)}
    assert pacwise.verify(model, data=frame).problems == ()
    assert "new cluster" in str(model)


@pytest.mark.parametrize(
    ("rule", "status"), [("accuracy>=70%", "proven"), ("error<=0.06", "undecided"), ("error<1e-9", "refuted")]
)
def test_a_requirement_sets_the_exit_status(cli, file, rule, status):
    saved, page = file.with_name("model"), file.with_name("page.html")
    extra = ["--report", page] * (status == "proven")
    run = cli(
        "learn",
        file,
        "--label",
        "repaid",
        "--model",
        "rules",
        "--require",
        rule,
        "--seed",
        0,
        "--json",
        "--out",
        saved,
        *extra,
    )
    assert (run.status, run.json["requirements"][0]["status"]) == (int(status != "proven"), status)
    assert run.json["selected"] == ("rules" if status == "proven" else None)
    assert pacwise.verify(saved)
    assert not extra or "image/svg+xml" in page.read_text()


def test_rows_without_a_label_are_counted():
    frame = LOANS.with_columns(LOANS["repaid"].clone().scatter([1, 2], None))
    certificate = pacwise.learn(frame, label="repaid", model="stump").certificate
    assert (certificate.data.rows_used, certificate.data.rows_skipped) == (238, 2)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (LOANS.filter(repaid="yes"), {}, "only one class"),
        (LOANS.unique("repaid"), {}, "Too few rows"),
        (LOANS.head(0), {}, "Too few rows"),
        (LOANS, {"label": "paid"}, "no column 'paid'"),
        (LOANS, {"label": "job", "model": "rules"}, "--positive"),
        (LOANS.with_row_index(), {"label": "index"}, "classes, not quantities"),
        (LOANS, {"ignore": "*"}, "No column"),
        (LOANS, {"model": "forest"}, "one of auto"),
        (LOANS, {"cluster": "debt"}, "empty in 27 rows"),
        (LOANS, {"cluster": "job", "model": "box"}, "independent rows"),
        (LOANS, {"require": "recall>=0.9", "model": "rules"}, "pacwise certify"),
        (LOANS, {"require": "loss<=0.9"}, "pacwise certify"),
        (LOANS, {"require": "recall<=0.9"}, "Turn the sign"),
        (LOANS, {"metric": "f1", "cluster": "job"}, "no sound bound on F1"),
        (LOANS, {"metric": "f1", "label": "job"}, "Which class is positive"),
        (LOANS, {"label": None}, "--label"),
        (LOANS, {"model": 3}, "classifiers and pipelines"),
        (LOANS, {"positive": "maybe"}, "not among the labels"),
    ],
)
def test_bad_input_is_named(frame, options, message):
    with pytest.raises(InputError, match=message):
        pacwise.learn(frame, **{"label": "repaid", **options})


def frozen(name):
    folder = FROZEN.with_name("model-2") if name == "average" else FROZEN
    return json.loads((folder / f"{name}.json").read_text())


def edited(document, path, value):
    document = copy.deepcopy(document)
    parent = document
    for key in path[:-1]:
        parent = parent[key]
    parent[path[-1]] = value
    return document


@pytest.mark.parametrize(
    ("name", "path", "value", "message"),
    [
        ("rules", ["format"], "pacwise-model/2", "newer"),
        ("rules", ["format"], "pacwise-certificate/1", "not a pacwise model"),
        ("rules", ["classes"], ["yes", "no"], "not the one that was certified"),
        ("scorecard", ["predictor", "cutoff"], 99, "not the one that was certified"),
        ("scorecard", ["predictor", "fills"], {}, "missing number"),
        ("scorecard", ["predictor", "terms", 0, "points"], 1e300, "too large"),
        ("tree", ["predictor", "nodes"], [], "lacks a branch"),
        ("holdout", ["predictor", "trees", 0, "left", 0], 0, "do not form a tree"),
        ("holdout", ["predictor", "trees", 0, "number"], [0.5], "differ in length"),
        ("holdout", ["predictor", "trees", 0, "feature", 0], 10**30, "not there"),
        ("average", ["predictor", "network", "centres"], [], "one input for each feature"),
        ("average", ["predictor", "network", "hidden", "weights", 0], [1], "differ in length"),
        ("average", ["predictor", "intercepts"], [0, 0, 0], "number of classes"),
    ],
)
def test_a_damaged_model_is_refused(name, path, value, message):
    with pytest.raises(InputError, match=message):
        Model.from_dict(edited(frozen(name), path, value))


def paths_in(value, path=()):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 4)):
            yield (*path, key)
            yield from paths_in(value[key], (*path, key))


ODD_VALUES = [None, True, -1, 0, 2, 10**400, -1e308, 0.5, "", "value", "in", [], [[]], [0], {}, {"a": 1}, "\ud800"]


@pytest.mark.long
@pytest.mark.parametrize("name", ["rules", "scorecard", "tree", "holdout", "linear", "average"])
def test_any_damage_gives_our_own_error_or_a_model_that_works(name):
    document, generator, rows = frozen(name), random.Random(0), Rows.of(LOANS.head(20))
    paths, refused = list(paths_in(document)), 0
    for path in generator.choices(paths, k=100):
        damaged = edited(document, path, generator.choice(ODD_VALUES))
        try:
            refused += not pacwise.verify(damaged)
            predictor = Predictor.from_dict(damaged["predictor"])
            if set(predictor.columns) <= set(rows.columns):
                assert set(predictor.decide(rows)) <= set(range(len(predictor.classes)))
            assert str(Model.from_dict(damaged))
        except InputError:
            refused += 1
    assert refused > 50
