"""Rows are never dropped or doubled to a model's advantage, and options say what a file is."""

import numpy as np
import polars as pl
import pytest

import pacwise
from pacwise import InputError, certify_table, compare_table

N = 200
TRUTH = np.random.default_rng(0).integers(2, size=N)
NAMES = [f"img_{number}.png" for number in range(N)]


def model(mistakes, **more):
    return pl.DataFrame(
        {"picture": NAMES, "label": TRUTH, "prediction": np.where(np.arange(N) < mistakes, 1 - TRUTH, TRUTH), **more}
    )


def counts(certificate):
    return {claim.model: (claim.count, claim.n) for claim in certificate.claims if claim.group is None}


@pytest.fixture
def save(tmp_path):
    def saved(**frames):
        for name, frame in frames.items():
            frame.write_csv(tmp_path / f"{name}.csv")
        return [tmp_path / f"{name}.csv" for name in frames]

    return saved


def test_files_that_are_declared_models_are_joined_by_a_key_of_any_name(save):
    files = save(old=model(30), new=model(4).reverse())
    for options in ({"id": "picture"}, {}):
        certificate = certify_table(files, files="models", require="error<=0.1", **options)
        assert counts(certificate) == {"new/prediction": (4, N), "old/prediction": (30, N)}
        assert pacwise.verify(certificate, data=files).problems == ()
    with pytest.raises(InputError, match="--files models --id picture"):
        certify_table(files, require="error<=0.2")
    with pytest.raises(InputError, match="several rows"):
        certify_table(files, files="parts", require="error<=0.2")


@pytest.mark.long
def test_the_extra_rows_of_the_longer_file_count(save):
    files = save(old=model(30, site=["a"] * 30 + ["b"] * 170), new=model(0, site=["b"] * N)[30:])
    certificate = certify_table(files, id="picture", by="site")
    assert counts(certificate) == {"new/prediction": (0, 170), "old/prediction": (30, N)}
    assert pacwise.verify(certificate, data=files).problems == ()
    for gate in (certify_table, compare_table):
        with pytest.raises(InputError, match="'new' lacks 30"):
            gate(files, id="picture", require="error<=0.1" if gate is certify_table else "error_difference<=0.1")
    with pytest.raises(InputError, match="different rows"):
        certify_table(files, id="picture", population=N)


def test_models_on_different_examples_are_each_certified_on_their_own(save):
    files = save(old=model(30)[:120], new=model(125)[120:])
    certificate = certify_table(files, files="models", id="picture", require="error<=0.2")
    assert counts(certificate) == {"new/prediction": (5, 80), "old/prediction": (30, 120)}
    with pytest.raises(InputError, match="No example was put to all"):
        compare_table(files, files="models", id="picture")


def test_files_that_disagree_on_a_label_are_neither_joined_nor_pooled_in_silence(save):
    relabelled = model(4).with_columns(
        label=pl.when(pl.col("picture") == NAMES[9]).then(1 - pl.col("label")).otherwise("label")
    )
    files = save(old=model(30).rename({"picture": "id"}), new=relabelled.rename({"picture": "id"}))
    with pytest.raises(InputError, match="in different files"):
        certify_table(files, require="error<=0.2")
    with pytest.raises(InputError, match=r"disagree on the label of 1 example: 'img_9.png'"):
        certify_table(files, files="models")


@pytest.mark.parametrize("kept", [["id", "correct"], ["correct"], ["label", "prediction"]])
def test_files_that_could_be_parts_or_models_stop_a_gate_until_declared(save, kept):
    frames = (model(wrong, id=range(N), correct=np.arange(N) >= wrong).select(kept) for wrong in (2, 40))
    files = save(first=next(frames), second=next(frames).reverse())
    with pytest.raises(InputError, match="--files parts"):
        certify_table(files, require="error<=0.15")
    assert list(counts(certify_table(files, files="parts", require="error<=0.15")).values()) == [(42, 2 * N)]


def test_parts_whose_ids_start_over_need_no_option(save):
    files = save(a=model(4, id=range(N)).drop("picture")[:100], b=model(4)[100:].with_row_index("id").drop("picture"))
    assert counts(certify_table(files, require="error<=0.1")) == {"prediction": (4, N)}


LONG = pl.concat([model(30, system=["old"] * N), model(4, system=["new"] * N).reverse()])


@pytest.mark.parametrize("form", [pl.DataFrame.clone, pl.DataFrame.lazy])
def test_long_format_gives_the_same_as_a_column_for_each_model(form):
    options = {"model_column": "system", "id": "picture"}
    certificate = certify_table(form(LONG), require="error<=0.1", **options)
    assert (counts(certificate), certificate.selected) == ({"new": (4, N), "old": (30, N)}, "new")
    comparison = compare_table(form(LONG), models=["old", "new"], **options)
    assert (comparison.claims[0].count, comparison.selected) == (26, "new")
    assert all(pacwise.verify(each, data=LONG).problems == () for each in (certificate, comparison))


def test_an_id_that_repeats_is_one_observation():
    repeated = pl.concat([LONG, LONG, LONG.filter(system="new")[:50]])
    certificate = certify_table(repeated, model_column="system", id="picture", require="error<=0.1")
    assert [(claim.n, claim.estimate) for claim in certificate.claims] == [(N, 0.02), (N, 0.15)]
    assert pacwise.verify(certificate, data=repeated).problems == ()
    assert certify_table(pl.concat([model(4)] * 3), id="picture").claims[0].n == N


@pytest.mark.parametrize("form", [pl.DataFrame.clone, pl.DataFrame.lazy])
@pytest.mark.parametrize("where", [["phase=test", "year=2024", "year=2025"], {"phase": "TEST", "year": [2024.0, 2025]}])
def test_where_keeps_any_of_a_columns_values_in_every_column(form, where):
    frame = model(20, phase=["test", "train"] * 100, year=[2023] * 10 + [2024] * 90 + [2025] * 100)
    certificate = certify_table(form(frame), where=where, require="error<=0.2")
    assert (counts(certificate), certificate.data.rows_skipped) == ({"prediction": (5, 95)}, 105)
    assert "only about the kind of rows kept" in certificate.assumptions[1]
    assert pacwise.verify(certificate, data=frame).problems == ()


@pytest.mark.parametrize(
    ("where", "message"),
    [("label=7", "no row in which"), ("label", "COL=VALUE"), ("label!=1", "COL=VALUE"), ("x=1", "no column")],
)
def test_a_bad_where_says_why(where, message):
    with pytest.raises(InputError, match=message):
        certify_table(model(3), where=where)


@pytest.mark.parametrize("form", [pl.DataFrame.clone, pl.DataFrame.lazy])
def test_a_row_is_unlabelled_only_if_no_model_has_a_mark_in_it(form):
    frame = pl.DataFrame({"a": ["1", "0", "skip", None, "skip"], "b": ["1", "1", "0", None, "skip"]})
    assert counts(certify_table(form(frame), correct=["a", "b"], unlabelled=["skip", ""])) == {"b": (1, 3), "a": (2, 3)}
    labels = pl.DataFrame({"label": [0, 1, -100, -100], "pred": [0, 0, -100, 1]})
    assert counts(certify_table(form(labels), unlabelled=-100)) == {"pred": (1, 2)}


@pytest.mark.parametrize("blank", [",", "NA,NA", '"",""', " , "])
def test_a_row_of_missing_marks_is_a_mistake(tmp_path, blank):
    (path := tmp_path / "marks.csv").write_text("a,b\n" + "1,1\n" * 30 + f"{blank}\n" * 10)
    assert counts(certify_table(path, correct="a")) == {"a": (10, 40)}
    assert certify_table(path, loss="a").claims[0].n == 40


def test_each_grouping_is_bounded_and_they_share_delta():
    frame = model(20, sex=["F"] * 40 + ["M"] * 160, region=["north", "south", "east", "west"] * 50)
    certificate = certify_table(frame, by=["sex", "region"], require="error<=0.3")
    shares = {claim.group: np.exp(claim.log_delta) for claim in certificate.claims}
    assert (shares[None], shares["sex=F"], shares["region=east"]) == pytest.approx((0.025, 0.00625, 0.003125))
    assert not certificate.passed
    assert pacwise.verify(certificate, data=frame).problems == ()
    assert "in each of the 6 groups seen" in str(certify_table(frame, by=["sex", "region"], require="error<=0.9"))


@pytest.mark.parametrize(("first", "second", "status"), [("5%", "0.05", 0), ("5%", "10%", 2)])
def test_an_option_given_twice_must_agree_with_itself(cli, first, second, status):
    assert cli("certify", "--errors", 1, "--n", 100, "--delta", first, f"--delta={second}").status == status
    assert cli("plan", "test", "--epsilon", first, "--epsilon", second).status == status


def test_a_gate_needs_every_measure_of_a_model():
    frame = pl.DataFrame({"system": ["a"] * N, "id": NAMES, "exact": np.arange(N) >= 80, "lenient": np.arange(N) >= 2})
    options = {"model_column": "system", "require": "accuracy>=0.9"}
    both = certify_table(frame, correct=["exact", "lenient"], **options)
    assert (both.passed, both.selected, both.claims[0].model) == (False, None, "a/exact")
    assert certify_table(frame, correct="lenient", **options).passed
    forged = both.to_dict()
    forged.update(selected="a/lenient", claims=forged["claims"][::-1], details={})
    assert "several measures" in pacwise.verify(forged, data=frame).problems[0]


def test_a_version_that_a_workbook_keeps_as_a_whole_number_can_be_named_with_its_decimal():
    long = {"id": [*range(50)] * 2, "version": ["1.9"] * 50 + ["2"] * 50, "correct": [False] * 50 + [True] * 50}
    found = pacwise.compare_table(long, model_column="version", id="id", models=["1.9", "2.0"])
    assert found.claims[0].estimate == 1


@pytest.mark.parametrize("classes", [3, 6000])
def test_coded_text_is_counted_as_plain_text_is(tmp_path, classes):
    """Values come late, some cells are empty, and with many classes the codes are given up halfway."""
    random, n = np.random.default_rng(0), 60_000
    names = pl.Series([f"class {number}" for number in range(classes)])
    label = np.sort(random.integers(classes, size=n))
    guess = names.gather(np.where(random.random(n) < 0.1, random.integers(classes, size=n), label))
    frame = pl.DataFrame({"label": names.gather(label), "pred": guess.scatter([5, n - 5], None).scatter(n - 9, "late")})
    frame.write_parquet(tmp_path / "rows.parquet", row_group_size=5000)
    (claim,) = certify_table(tmp_path / "rows.parquet").claims
    assert (claim.count, claim.n) == (frame["label"].ne_missing(frame["pred"]).sum(), n)


def test_a_count_of_batches_is_no_model_that_was_left_out():
    label = [row * 7 % 10 for row in range(300)]
    frame = {"label": label, "prediction": label, "batch": [row // 64 for row in range(300)]}
    assert not any("--candidates" in note for note in certify_table(frame, prediction="prediction").notes)


def test_the_rows_may_be_grouped_by_a_label_that_was_not_named():
    frame = {"label": ["cat", "cat", "dog", "dog"] * 25, "prediction": ["cat", "dog", "dog", "dog"] * 25}
    counts = {claim.group: claim.count for claim in certify_table(frame, by="label").claims}
    assert counts == {None: 25, "cat": 25, "dog": 0}
