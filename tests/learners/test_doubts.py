"""Which rows `learn` counts, and the signs in them that stop a gate."""

import numpy as np
import polars as pl
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.naive_bayes import GaussianNB

import pacwise
from pacwise import InputError
from pacwise.learners import BestOfSplitsClassifier, HoldoutClassifier, read_dataset

RANDOM = np.random.default_rng(0)
PEOPLE = pl.DataFrame(
    {
        "income": RANDOM.lognormal(7, 1, 300).round(2),
        "age": RANDOM.integers(18, 80, 300),
        "city": RANDOM.choice(["Paris", "Zurich", "Oslo"], 300),
        "outcome": np.where(RANDOM.random(300) < 0.15, "buy", "skip"),
    }
)
BUYERS = PEOPLE.filter(outcome="buy")
OVERSAMPLED = pl.concat([PEOPLE, BUYERS.sample(100, with_replacement=True, seed=0)]).sample(
    fraction=1, shuffle=True, seed=0
)


def doubts(frame, **options):
    return read_dataset(frame, {"label": "outcome", **options}).doubts


@pytest.mark.parametrize(
    "frame",
    [
        OVERSAMPLED,
        OVERSAMPLED.with_row_index("row_id"),
        pl.concat([PEOPLE, PEOPLE]),
        pl.concat([PEOPLE.head(60)] * 10).sample(fraction=1, shuffle=True, seed=0),
        PEOPLE.sample(300, with_replacement=True, seed=0),
    ],
    ids=["oversampled", "numbered afterwards", "pasted twice", "ten times each", "resampled"],
)
def test_copied_rows_raise_a_doubt(frame):
    assert {doubt.assumption for doubt in doubts(frame)} == {"independent-rows"}


@pytest.mark.long
@pytest.mark.parametrize("seed", range(3))
def test_natural_repeats_raise_none(seed):
    generator = np.random.default_rng(seed)
    ill = generator.random(700) < 0.3
    # The healthy nearly all look alike, and the ill do not.
    grades = {f"grade_{name}": generator.geometric(np.where(ill, 0.2, 0.85)) for name in "abcdefgh"}
    # Each party votes as one, with a few strays.
    votes = {f"vote_{name}": ill ^ (generator.random(700) < 0.06) for name in "abcdefghijklmn"}
    # Half the accounts were never used.
    usage = {name: generator.lognormal(size=700) * (np.arange(700) % 2 | ill) for name in ("calls", "texts", "data")}
    # All that is known of a person is their town.
    town = generator.integers(150, size=700)
    towns = {name: generator.normal(size=150)[town] for name in ("rent", "rain", "wages")}
    for columns in (grades, votes, usage, towns):
        assert doubts({**columns, "outcome": ill}) == ()
    assert doubts(PEOPLE.with_columns(model=pl.col("city"), fold=pl.col("age") % 5)) == ()


def test_a_doubt_stops_a_gate_until_it_is_assumed_away(cli, tmp_path):
    OVERSAMPLED.write_csv(file := tmp_path / "rows.csv")
    command = ["learn", file, "--label", "outcome", "--model", "stump", "--seed", 0]
    assert cli(*command).out.startswith("Doubt (independent-rows): In the class 'buy'")
    gate = [*command, "--require", "error<=90%", "--out", saved := tmp_path / "model.json"]
    refused = cli(*gate)
    assert (refused.status, "--assume independent-rows" in refused.err, saved.exists()) == (2, True, False)
    assumed = cli(*gate, "--assume", "independent-rows", "--json")
    assert (assumed.status, assumed.json["doubts"][0]["accepted"]) == (0, True)
    assert pacwise.verify(saved, data=file).problems == ()
    document = pacwise.Model.load(saved).to_dict()
    document["certificate"]["doubts"] = []
    assert "a doubt about independent-rows" in pacwise.verify(document, data=file).problems[0]


@pytest.mark.parametrize("wrapper", [BestOfSplitsClassifier, HoldoutClassifier])
def test_the_estimators_doubt_copies_too(wrapper):
    X, y = OVERSAMPLED.select("income", "age").to_numpy(), OVERSAMPLED["outcome"].to_numpy()
    with pytest.raises(InputError, match="as after oversampling"):
        wrapper(GaussianNB(), require="error<=90%").fit(X, y)
    certificate = wrapper(GaussianNB(), require="error<=90%", assume="independent-rows").fit(X, y).certificate_
    assert certificate.doubts[0].accepted
    assert pacwise.verify(certificate).problems == ()


def test_an_id_is_no_feature_and_makes_clusters_however_it_is_spelled():
    ids = [f"P{place}" for place in range(300)]
    twice = pl.concat(
        [
            PEOPLE.with_columns(who=pl.Series(ids)),
            PEOPLE.with_columns(who=pl.Series([f" {name.lower()}" for name in ids])),
        ]
    )
    for role in ("id", "cluster"):
        dataset = read_dataset(twice, {"label": "outcome", role: "who"})
        assert (dataset.examples.units, dataset.doubts, dataset.settings["cluster"]) == (300, (), "who")
        assert "who" not in dataset.examples.rows.columns
    assert pacwise.verify(pacwise.learn(twice, label="outcome", id="who", model="holdout"), data=twice).problems == ()
    with pytest.raises(InputError, match="no sound bound on recall"):
        pacwise.learn(twice, label="outcome", id="who", positive="buy", metric="recall")


def test_placeholders_are_doubted_and_can_be_left_out():
    frame = PEOPLE.with_columns(outcome=(PEOPLE["outcome"] == "buy").cast(pl.Int64).scatter(range(30), -100))
    assert [doubt.assumption for doubt in doubts(frame, positive=1)] == ["true-labels"]
    model = pacwise.learn(frame, label="outcome", unlabelled=-100, model="stump", require="error<=90%")
    assert (model.classes, model.certificate.data.rows_skipped) == ((0, 1), 30)
    assert pacwise.verify(model, data=frame).problems == ()


@pytest.mark.parametrize(
    ("filler", "classes", "is_doubted"),
    [
        ("not yet known", 1, True),
        ("Not_Yet_Labelled", 1, True),
        ("to be determined", 1, True),
        ("not known", 2, True),
        ("no outcome yet", 2, True),
        ("unknown", 5, True),
        ("not verified", 1, False),
        ("not spam", 2, False),
    ],
)
def test_a_placeholder_may_be_a_phrase(filler, classes, is_doubted):
    outcome = [filler if row % 3 else f"kind {row // 3 % classes}" for row in range(PEOPLE.height)]
    found = doubts(PEOPLE.with_columns(outcome=pl.Series(outcome)))
    assert ["placeholder" in doubt.text for doubt in found] == [True] * is_doubted


class Recorder(DummyClassifier):
    def fit(self, X, y):
        self.rows_ = X.assign(outcome=y)
        return super().fit(X, y)


def test_where_picks_the_rows_of_a_file_and_of_a_frame(tmp_path):
    frame = PEOPLE.with_columns(PEOPLE["outcome"].clone().scatter(range(0, 300, 7), None))
    kept = frame.filter(city="Oslo").drop_nulls()
    frame.write_csv(file := tmp_path / "rows.csv")
    model = pacwise.learn(file, label="outcome", where="city=oslo", model="stump")
    assert (model.certificate.data.rows_used, model.certificate.data.rows_read) == (kept.height, 300)
    assert pacwise.verify(model, data=file).problems == ()
    own = pacwise.learn(frame.to_pandas(), label="outcome", where={"city": "Oslo"}, model=Recorder())
    assert set(pl.from_pandas(own.estimator.rows_).rows()) < set(kept.rows())


def test_files_are_parts(tmp_path):
    files = [tmp_path / "a.csv", tmp_path / "b.csv"]
    PEOPLE[:200].write_csv(files[0])
    PEOPLE[100:].write_csv(files[1])
    with pytest.raises(InputError, match="--assume independent-rows"):
        pacwise.learn(files, label="outcome", files="parts", require="error<=90%")
    with pytest.raises(InputError, match="parts of one table"):
        pacwise.learn(files, label="outcome", files="models")


def measured(kind, made_up, seed=0):
    """Features that say nothing of the outcome, with rows of the rare class made from its others."""
    generator = np.random.default_rng(seed)
    real = generator.integers(1, 9, (600, 4)) if kind == "counts" else generator.lognormal(size=(600, 4)).round(3)
    rare = real[:90]
    first = generator.integers(90, size=made_up)
    if kind == "noise":
        more = rare[first] + generator.normal(0, 0.005, (made_up, 4))
    else:
        nearest = np.linalg.norm(rare[:, None] - rare, axis=2).argsort(axis=1)
        second = nearest[first, generator.integers(1, 6, made_up)]
        more = rare[first] + generator.random((made_up, 1)) * (rare[second] - rare[first])
    frame = pl.DataFrame(np.vstack([more, real]).round(5), schema=list("abcd"))
    return frame.with_columns(outcome=pl.int_range(pl.len()) < made_up + 90).sample(fraction=1, shuffle=True, seed=0)


@pytest.mark.long
@pytest.mark.parametrize("kind", ["noise", "between", "counts"])
def test_rows_that_were_made_from_others_stop_a_gate(kind):
    assert all(doubts(measured(kind, 0, seed)) == () for seed in range(5))
    frame = measured(kind, 300)
    assert [doubt.assumption for doubt in doubts(frame)] == ["independent-rows"]
    with pytest.raises(InputError, match="as after oversampling"):
        HoldoutClassifier(GaussianNB(), require="error<=90%").fit(frame.drop("outcome").to_numpy(), frame["outcome"])


@pytest.mark.parametrize(("column", "values"), [("is_synthetic", (1, 0)), ("source", ("augmented", "original"))])
def test_a_column_that_marks_made_up_rows_is_a_sign_until_they_are_left_out(column, values):
    frame = PEOPLE.with_columns(pl.Series(column, np.where(np.arange(300) % 3, *values)))
    assert "made from others" in doubts(frame)[0].text
    assert doubts(frame, where=f"{column}={values[1]}") == ()


@pytest.mark.parametrize("name", ["outcome_encoded", "has_invoice"])
def test_the_label_under_another_spelling_is_a_sign_until_it_is_ignored(name):
    frame = PEOPLE.with_columns((pl.col("outcome") == "buy").cast(pl.Int8).alias(name))
    assert "in another spelling" in doubts(frame)[0].text
    assert doubts(frame, ignore=name) == doubts(frame.rename({name: "x3"})) == ()


@pytest.mark.parametrize(
    ("name", "slips", "is_a_sign"),
    [("has_invoice", 1, True), ("has_invoice", 2, False), ("outcome_code", 7, True), ("outcome_code", 8, False)],
)
def test_a_few_slips_do_not_hide_a_copy_of_the_label(name, slips, is_a_sign):
    buys = np.random.default_rng(1).permutation(300) < 150
    frame = PEOPLE.with_columns(outcome=np.where(buys, "buy", "skip"), **{name: buys ^ (np.arange(300) < slips)})
    assert [f"but for {slips} row" in doubt.text for doubt in doubts(frame)] == [True] * is_a_sign


@pytest.mark.parametrize("default", ["0", "-1", "9999-12-31"])
def test_a_column_that_has_one_value_but_for_one_class_is_a_sign(default):
    def with_it(is_filled):
        return PEOPLE.with_columns(spent=pl.when(is_filled).then(pl.col("income").cast(str)).otherwise(pl.lit(default)))

    frame = with_it(buys := pl.col("outcome") == "buy")
    assert f"'spent' is '{default}' in all classes but 'buy'" in doubts(frame)[0].text
    assert doubts(frame, ignore="spent") == doubts(frame.rename({"spent": "x3"})) == ()
    assert doubts(with_it(buys | (pl.int_range(300) < 3))) == ()


@pytest.mark.parametrize("by_class", [False, True])
def test_gaps_that_were_filled_by_class_are_a_sign(by_class):
    with_gaps, income = PEOPLE.with_columns(pl.when(pl.int_range(300) % 2 == 0).then("income")), pl.col("income")
    found = doubts(with_gaps.with_columns(income.fill_null(income.mean().over("outcome" if by_class else pl.lit(0)))))
    assert ["filled by class" in doubt.text for doubt in found] == [True] * by_class


def test_a_few_common_numbers_among_rare_ones_are_a_feature():
    random = np.random.default_rng(3)
    kinds = random.choice(4, 3000, p=[0.6, 0.25, 0.1, 0.05])
    ports = np.where(
        random.random(3000) < 0.03, random.integers(1024, 65_000, 3000), np.take([443, 53, 22, 123], kinds)
    )
    assert doubts(pl.DataFrame({"port": ports, "wait": random.random(3000), "outcome": kinds})) == ()


def test_a_number_that_has_a_few_common_values_names_no_subjects():
    random = np.random.default_rng(2)
    is_probe = random.random(3000) < 0.3
    sizes = np.where(is_probe, random.choice([0, 40], 3000), random.lognormal(8, 1.2, 3000).astype(int) + 60)
    outcomes = np.where(is_probe, "buy", "skip")
    assert doubts(pl.DataFrame({"bytes_in": sizes, "wait": random.random(3000), "outcome": outcomes})) == ()


def test_always_guessing_is_scored_by_clusters_where_the_model_is():
    frame = PEOPLE.with_columns(home=pl.when(pl.col("outcome") == "buy").then(-1).otherwise(pl.int_range(300)))
    text = str(pacwise.learn(frame, label="outcome", cluster="home", model="tree", seed=0).certificate)
    assert "of the rows of a cluster, on average" in text
    assert "of all the rows" not in text


def test_an_index_is_a_sign_where_the_rows_were_numbered_class_by_class():
    assert doubts(PEOPLE.with_row_index("level_0")) == ()
    assert "class by class" in doubts(PEOPLE.sort("outcome").with_row_index("level_0"))[0].text


@pytest.mark.parametrize(("classes", "rounds"), [(3, 1), (10, 1), (2, 3)])
def test_a_serial_number_gives_away_any_classes_that_come_in_runs(classes, rounds):
    frame = PEOPLE.with_columns(outcome=np.arange(300) * classes * rounds // 300 % classes)
    assert "class by class" in doubts(frame.with_row_index("bottle_no", 1).sample(300, shuffle=True, seed=0))[0].text
    with_gaps = frame.with_columns(scan_no=20_000 + 6 * np.arange(300)).sample(300, shuffle=True, seed=0)
    assert "class by class" in doubts(with_gaps)[0].text
    assert "class by class" in doubts(frame.with_columns(beleg=90_000 + 7 * np.arange(300)))[0].text
    assert doubts(frame.sample(300, shuffle=True, seed=0).with_row_index("bottle_no", 1)) == ()


@pytest.mark.parametrize(("others", "is_noted"), [(["EU", "APAC"], True), (["Oslo", "Paris"], False)])
def test_na_among_codes_is_pointed_out(others, is_noted):
    frame = PEOPLE.with_columns(city=np.resize(["NA", *others], PEOPLE.height))
    notes = pacwise.learn(frame, label="outcome", model="readable", seed=0).certificate.notes
    assert any("holds 'NA' among codes" in note for note in notes) == is_noted


@pytest.mark.parametrize(("includes_own", "expected"), [(True, 1), (False, 0)])
def test_a_mean_of_the_label_may_not_include_the_rows_own(includes_own, expected):
    random = np.random.default_rng(1)
    bought = pl.col("outcome") == "buy" if includes_own else pl.col("last_year")
    frame = PEOPLE.with_columns(zip=random.integers(400, size=300), last_year=random.random(300) < 0.5)
    frame = frame.with_columns(zip_outcome_mean=bought.mean().over("zip")).drop("zip", "last_year")
    assert sum("each row's own" in doubt.text for doubt in doubts(frame)) == expected


@pytest.mark.parametrize("is_oversampled", [False, True])
def test_many_noisy_copies_of_each_row_are_a_sign(is_oversampled):
    random = np.random.default_rng(5)
    points = random.normal(size=(4000, 6))
    if is_oversampled:
        points[:2000] = points[random.integers(50, size=2000)] * random.uniform(0.98, 1.02, (2000, 6))
    frame = pl.DataFrame(points).with_columns(outcome=np.arange(4000) < 2000).sample(4000, shuffle=True, seed=0)
    assert ["oversampling" in doubt.text for doubt in doubts(frame)] == [True] * is_oversampled


@pytest.mark.parametrize("leaves_own_out", [False, True])
def test_a_mean_that_leaves_each_rows_own_label_out_is_a_sign(leaves_own_out):
    buys = (pl.col("outcome") == "buy").cast(int)
    own = (buys, 1) if leaves_own_out else (0, 0)
    frame = PEOPLE.with_columns(rate=((buys.sum() - own[0]) / (pl.len() - own[1])).over("city"))
    assert "leaves each row's own out" in doubts(frame)[0].text if leaves_own_out else doubts(frame) == ()
    assert doubts(frame, ignore="rate") == ()


def test_an_outcome_that_it_is_too_early_to_tell_is_no_class():
    outcome = pl.when(pl.col("age") < 50).then(pl.lit("too early to tell")).otherwise("outcome")
    assert "placeholder" in doubts(PEOPLE.with_columns(outcome=outcome))[0].text


@pytest.mark.parametrize("outcome", ["of the subject", "of the visit", "by age"])
def test_what_a_subject_is_like_recurs_with_its_label(outcome):
    random = np.random.default_rng(6)
    subjects = random.integers(120, size=1400)
    age, height = random.integers(20, 80, 120)[subjects], random.integers(150, 200, 120)[subjects]
    labels = {"of the subject": random.integers(2, size=120)[subjects], "of the visit": random.integers(2, size=1400)}
    frame = pl.DataFrame({"age": age, "height": height, "pulse": random.normal(70, 9, 1400).round(1)})
    frame = frame.with_columns(outcome=labels.get(outcome, age > 50), person=subjects)
    is_said = ["rows of one subject" in doubt.text for doubt in doubts(frame.drop("person"))]
    assert any(is_said) == (outcome == "of the subject")
    assert doubts(frame, cluster="person") == ()


@pytest.mark.parametrize(
    ("column", "values", "is_a_sign"),
    [
        ("account_status", ["active", "trial", "closed-moved", "closed-price"], True),
        ("exported", ["2024-03-01", "2024-03-02", "2024-06-17", "2024-06-18"], True),
        ("survey", ["still customer", "n/a - active", "moved", "price"], True),
        ("odour", ["none", "almond", "foul", "fishy"], False),
    ],
)
def test_a_status_or_a_date_may_have_several_values_for_each_class(column, values, is_a_sign):
    cells = np.take(values, 2 * (PEOPLE["outcome"] == "buy").to_numpy() + np.arange(300) % 2)
    assert (
        any(f"'{column}' is 'outcome'" in doubt.text for doubt in doubts(PEOPLE.with_columns(**{column: cells})))
        == is_a_sign
    )


@pytest.mark.parametrize("unit", [1, 1000])
@pytest.mark.parametrize("is_by_class", [False, True])
def test_classes_that_were_gathered_at_different_times_are_a_sign(unit, is_by_class):
    is_late = (PEOPLE["outcome"] == "buy").to_numpy() if is_by_class else np.arange(300) % 7 < 3
    times = unit * (1_741_000_000 + 2_600_000 * is_late + np.random.default_rng(0).permutation(86_400)[:300])
    assert any("'at' looks like a time" in doubt.text for doubt in doubts(PEOPLE.with_columns(at=times))) == is_by_class


def test_a_date_with_a_filler_for_one_class_is_a_leak_and_no_cluster():
    days = 20240101 + 100 * (np.arange(300) % 12) + np.random.default_rng(0).integers(12, size=300)
    frame = PEOPLE.with_columns(end=np.where((PEOPLE["outcome"] == "buy").to_numpy(), days, 99991231))
    assert ["--ignore" in doubt.text for doubt in doubts(frame)] == [True]
    assert doubts(frame, ignore="end") == ()
    assert any("One cluster has most rows" in doubt.text for doubt in doubts(frame, cluster="end"))


@pytest.mark.parametrize("strays", [0, 8])
def test_a_count_that_is_full_for_just_one_class_is_a_leak(strays):
    labels, months = np.arange(2000) % 3 == 0, np.random.default_rng(0).integers(1, 24, 2000)
    months = np.where(labels & (np.arange(2000) >= 3 * strays), months, 24)
    frame = pl.DataFrame({"outcome": labels, "months": months, "age": np.arange(2000) % 61})
    assert any("in all classes but" in doubt.text for doubt in doubts(frame)) == (not strays)


@pytest.mark.parametrize("by", [["outcome", "region"], ["region"]])
def test_gaps_that_were_filled_by_class_and_region_are_a_leak(by):
    random = np.random.default_rng(0)
    frame = pl.DataFrame({"outcome": random.integers(2, size=2000), "region": random.choice(list("NSEW"), 2000)})
    frame = frame.with_columns(credit=np.where(random.random(2000) < 0.8, np.nan, random.integers(500, 800, 2000)))
    frame = frame.fill_nan(None).with_columns(pl.col("credit").fill_null(pl.mean("credit").over(by)))
    assert any("filled by class" in doubt.text for doubt in doubts(frame)) == ("outcome" in by)


@pytest.mark.parametrize("labels_are", ["copied", "drawn for each", "a rule"])
def test_noisy_copies_in_every_class_show_where_only_twins_agree(labels_are):
    random = np.random.default_rng(0)
    points = np.repeat(random.normal(size=(300, 4)), 5, axis=0) + random.normal(0, 0.01, (1500, 4))
    labels = {"copied": np.repeat(random.integers(2, size=300), 5), "drawn for each": random.integers(2, size=1500)}
    frame = pl.DataFrame(points, schema=list("abcd")).with_columns(outcome=labels.get(labels_are, points[:, 0] > 0))
    found = doubts(frame.sample(fraction=1, shuffle=True, seed=0))
    assert any("have any label" in doubt.text for doubt in found) == (labels_are == "copied")


@pytest.mark.parametrize("outcome", ["of the subject", "of the visit", "by place"])
def test_a_subjects_place_recurs_with_its_label_although_it_is_measured_afresh(outcome):
    random = np.random.default_rng(7)
    subjects = random.integers(120, size=2400)
    north, east = random.random((2, 120))[:, subjects] + random.normal(0, 0.0005, (2, 2400))
    labels = {"of the subject": random.integers(2, size=120)[subjects], "of the visit": random.integers(2, size=2400)}
    frame = pl.DataFrame({"north": north, "east": east, "price": random.random(2400), "depth": random.random(2400)})
    found = doubts(frame.with_columns(outcome=labels.get(outcome, north > 0.5)))
    assert any("rows of one subject" in doubt.text for doubt in found) == (outcome == "of the subject")


@pytest.mark.parametrize(("name", "is_a_sign"), [("days_since_invoice", True), ("glucose", True), ("height", False)])
def test_a_number_that_alone_gives_the_label_may_be_late_or_in_two_units(name, is_a_sign):
    buys = (PEOPLE["outcome"] == "buy").to_numpy()
    frame = PEOPLE.with_columns(glucose_unit=np.where(buys, "mg/dL", "mmol/L"))
    frame = frame.with_columns(pl.Series(name, np.random.default_rng(0).random(300) + 18 * buys))
    assert ["alone gives the label" in doubt.text for doubt in doubts(frame, ignore="glucose_unit")] == [
        True
    ] * is_a_sign


@pytest.mark.parametrize(("name", "is_a_sign"), [("cancellation_reason", True), ("rash", False)])
def test_a_reason_that_only_one_class_ever_has(name, is_a_sign):
    has_one = (PEOPLE["outcome"] == "buy").to_numpy() & (np.arange(300) % 2 == 0)
    frame = PEOPLE.with_columns(pl.Series(name, np.where(has_one, "price", "")).replace("", None))
    assert any("and in no other" in doubt.text for doubt in doubts(frame)) == is_a_sign


def test_towns_are_no_subjects_just_because_a_class_is_rare():
    random = np.random.default_rng(8)
    north, east = random.random((2, 60))[:, random.integers(60, size=3000)] + random.normal(0, 0.002, (2, 3000))
    assert doubts(pl.DataFrame({"lat": north, "lon": east, "outcome": random.random(3000) < 0.005})) == ()


def test_a_mean_of_the_label_need_not_spell_its_name():
    frame = PEOPLE.with_columns(zip=np.random.default_rng(0).integers(600, size=300))
    frame = frame.with_columns(zip_sales_rate=(pl.col("outcome") == "buy").mean().over("zip")).drop("zip")
    assert any("seems to be a mean of 'outcome'" in doubt.text for doubt in doubts(frame))
