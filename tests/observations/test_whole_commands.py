"""The guarantee from the file to the verdict: files are drawn from a known truth, and false claims are counted."""

import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import fails_too_often
from scipy import sparse, stats

import pacwise
from pacwise import InputError, certify, certify_table
from pacwise.bounds import binomial_upper


@pytest.mark.long
def test_thirty_models_near_one_half_on_open_ended_answers():
    random, n, trials = np.random.default_rng(0), 100, 60
    truth, ours, among_the_lucky = 0.56, 0, 0
    answers = np.array([f"answer {row}" for row in range(n)])
    for _ in range(trials):
        wrong = random.random((30, n)) < truth
        models = {
            f"llm{place}": np.where(row, np.char.add("not ", answers), answers) for place, row in enumerate(wrong)
        }
        certificate = certify_table({"label": answers, **models})
        assert certificate.claims[0].log_delta <= np.log(0.05 / 30)
        ours += any(claim.upper < truth for claim in certificate.claims)
        lucky = wrong.sum(axis=1)[wrong.sum(axis=1) <= n / 2]
        among_the_lucky += bool(lucky.size) and binomial_upper(lucky.min(), n, 0.05 / lucky.size) < truth
    assert not fails_too_often(ours, trials, 0.05)
    assert fails_too_often(among_the_lucky, trials, 0.05)


def test_a_column_that_is_set_aside_for_its_values_keeps_its_share():
    answers = [f"answer {row}" for row in range(100)]
    table = {"label": answers, "llm": answers[:60] + ["no"] * 40, "other": [f"guess {row}" for row in range(100)]}
    certificate = certify_table(table)
    assert ([claim.model for claim in certificate.claims], np.exp(certificate.claims[0].log_delta)) == (
        ["llm"],
        pytest.approx(0.025),
    )
    assert pacwise.verify(certificate, data=table).problems == ()
    marks = {"m_a": [1] * 100, "m_b": ["timeout"] * 100, "other": [1] * 100}
    assert np.exp(certify_table(marks, correct="m_*").claims[0].log_delta) == pytest.approx(0.025)


@pytest.mark.parametrize("rule", ["fpr>=0.15", "precision<=0.8", "specificity<=0.85"])
def test_the_sample_does_not_decide_whether_a_third_value_is_a_class(rule):
    truth, predicted = ["spam"] * 100 + ["ham"] * 200, ["spam"] * 100 + ["news"] * 60 + ["ham"] * 140
    unsure = certify(truth, predicted, positive="spam", require=rule)
    assert unsure.requirements[0].status == "undecided"
    assert pacwise.verify(unsure).problems == ()
    assert certify(truth, predicted, positive="spam", require="fpr<=0.1").requirements[0].status == "undecided"
    assert certify(truth, predicted, positive="spam", require=rule, classes=["spam", "ham"]).passed
    assert certify(truth, predicted, positive="spam", require="fpr<=0.1", classes="spam, ham, news").passed
    edited = unsure.to_dict()
    edited["claims"][0].update(lower=0.2) if rule.startswith("fpr") else edited["claims"][0].update(upper=0.79)
    assert "tighter than the evidence" in pacwise.verify(edited).problems[0]


def passes(source, **options):
    try:
        return certify_table(source, require="error<=0.1", **options).passed
    except InputError:
        return False


@pytest.mark.long
@settings(max_examples=40)
@given(
    mistakes=st.integers(15, 24),
    key=st.sampled_from([None, "id", "clip", "Record No"]),
    names=st.sampled_from([("label", "prediction"), ("y_true", "y_pred"), ("Target", "bert"), ("gold", "maria")]),
    order=st.sampled_from(["shuffled", "by label", "right first"]),
    cuts=st.lists(st.integers(1, 199), max_size=3, unique=True),
    renumber=st.booleans(),
    saved_as=st.sampled_from(["csv", "parquet", "ndjson"]),
    seed=st.integers(0, 9),
)
def test_reordering_renaming_splitting_or_saving_never_turns_not_proven_into_proven(
    tmp_path_factory, mistakes, key, names, order, cuts, renumber, saved_as, seed
):
    truth = np.random.default_rng(seed).integers(2, size=200)
    frame = pl.DataFrame({"label": truth, "prediction": np.where(np.arange(200) < mistakes, 1 - truth, truth)})
    assert not passes(frame)
    frame = frame.with_row_index("key").sample(fraction=1, shuffle=True, seed=seed)
    frame = {"shuffled": frame, "by label": frame.sort("label"), "right first": frame.sort("key", descending=True)}[
        order
    ]
    folder = tmp_path_factory.mktemp("parts")
    for number, (start, end) in enumerate(itertools.pairwise([0, *sorted(cuts), 200])):
        part = frame[start:end].with_columns(key=pl.int_range(pl.len()) if renumber else "key")
        part = part.rename(dict(zip(("label", "prediction"), names, strict=True)))
        part = part.drop("key") if key is None else part.rename({"key": key})
        getattr(part, f"write_{saved_as}")(folder / f"day{number}.{saved_as.replace('ndjson', 'jsonl')}")
    assert not passes(sorted(folder.iterdir()))


def test_the_verdict_alone_needs_fewer_rows_and_still_holds():
    def passing(n, mistakes=0, **options):
        correct = np.arange(10 * n) >= mistakes
        return certify(correct=correct, by=np.arange(10 * n) // n, require="error<=0.05", **options)

    assert [passing(n).passed for n in (116, 117)] == [False, True]
    assert [passing(n, verdict_only=True).passed for n in (58, 59)] == [False, True]
    assert "--verdict-only" in passing(59).notes[-1]
    # One group at the limit and the others flawless is the hardest case.
    chance = sum(stats.binom.pmf(k, 150, 0.05) for k in range(8) if passing(150, k, verdict_only=True).passed)
    assert 0.01 < chance <= 0.05
    refuted = passing(150, 30, verdict_only=True)
    assert (refuted.requirements[0].status, np.exp(refuted.claims[1].log_delta)) == ("refuted", pytest.approx(0.0025))
    assert all(pacwise.verify(each).problems == () for each in (refuted, passing(59, verdict_only=True)))
    joint = passing(59, verdict_only=True).to_dict()
    del joint["settings"]["verdict_only"]
    assert "more than" in pacwise.verify(joint).problems[0]


def test_a_pass_that_is_no_better_than_the_commonest_class_says_so():
    truth = ["fraud"] * 20 + ["fine"] * 980
    assert "no better than always guessing fine" in str(certify(truth, ["fine"] * 1000, require="error<=0.03"))
    assert "requirement on the error too" in str(
        certify(truth, ["fraud"] * 1000, positive="fraud", require="recall>=0.8")
    )
    assert "no better" not in str(certify(truth, truth, require="error<=0.03"))


@pytest.mark.parametrize(
    ("make", "change", "problem"),
    [
        (lambda: certify(correct=[1] * 50), lambda c: c.update(assumptions=["none"]), "left out or changed"),
        (
            lambda: certify(correct=[1] * 50, cluster=np.arange(50) // 2),
            lambda c: c.update(assumptions=list(certify(correct=[1]).assumptions)),
            "left out or changed",
        ),
        (
            lambda: pacwise.compare([1] * 50, [1] * 50, [0] * 50),
            lambda c: c["assumptions"].append("at most 1,000,000 models were tried on these rows"),
            "does not follow from the settings",
        ),
    ],
)
def test_verify_rebuilds_the_assumptions(make, change, problem):
    change(document := make().to_dict())
    assert problem in pacwise.verify(document).problems[0]


def test_needlessly_wide_nuisance_ranges_are_refused_without_a_search(monkeypatch):
    document = pacwise.compare([1] * 1000, [0] * 30 + [1] * 970, [1] * 988 + [0] * 12).to_dict()
    document["claims"][0].update(n=10**8, estimate=18e-8)
    document["claims"][0]["parameters"]["plausible"] = [[0, 1]] * 3
    monkeypatch.delattr("pacwise.verification._methods._difference._Test")
    assert "tighter than the evidence" in pacwise.verify(document).problems[0]


def test_a_certificate_is_false_unless_its_requirements_are_proven():
    failed = certify([1] * 100, [0] * 100, require="error<=0.05")
    assert not failed
    assert certify([1] * 100, [1] * 100, require="error<=0.05")
    with pytest.raises(AssertionError, match=r"The requirement error<=0\.05 is refuted"):
        failed.assert_passed()
    with pytest.raises(InputError, match="no requirement"):
        certify([1], [0]).assert_passed()


def test_a_column_vector_keeps_its_mask_and_its_index():
    assert certify([1, 1], np.ma.array([[1], [1]], mask=[[False], [True]])).claims[0].count == 1
    labels, reversed_order = pd.Series([0, 1]), pd.Series([1, 0], index=[1, 0])
    with pytest.raises(InputError, match="different orders"):
        certify(labels.to_frame(), reversed_order)
    with pytest.raises(InputError, match="different orders"):
        certify_table({"id": pd.Series([7, 8], index=[7, 8]), "label": labels, "prediction": reversed_order})


def test_a_frame_of_models_that_holds_the_label_does_not_certify_it():
    frame = pd.DataFrame({"diagnosis": [0, 1] * 50, "forest": [0, 0] * 50})
    with pytest.raises(InputError, match="holds the true labels"):
        certify(frame["diagnosis"], frame)
    with pytest.raises(InputError, match="copy of the label"):
        certify(frame["diagnosis"].to_numpy(), frame, require="error<=0.1")


@pytest.mark.parametrize("kind", [sparse.csr_matrix, sparse.coo_array, sparse.dok_matrix])
def test_sparse_input_gets_our_own_error(kind):
    for arguments in ((kind([[1], [0]]), [1, 0]), ([1, 0], kind([[1], [0]]))):
        with pytest.raises(InputError, match="sparse"):
            certify(*arguments)


@pytest.mark.long
@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from(["certify", "compare"]), st.booleans(), st.booleans())
def test_models_with_gaps_and_repeats_get_their_own_means_in_any_order(seed, command, is_even, is_sorted):
    random = np.random.default_rng(seed)
    sizes = {"a": random.integers(3, size=40)}
    sizes["b"] = sizes["a"] * random.integers(2, size=40) if is_even else random.integers(3, size=40)
    frame = pd.concat(pd.DataFrame({"id": np.repeat(range(40), own), "model": name}) for name, own in sizes.items())
    frame["correct"] = random.random(len(frame)) < 0.7
    means = 1 - frame.groupby(["id", "model"])["correct"].mean().unstack()
    frame = (frame.sort_values("correct") if is_sorted else frame).reset_index(drop=True)
    options = {"model_column": "model", "id": "id"}
    if command == "certify":
        estimates = {claim.model: claim.estimate for claim in certify_table(frame, **options).claims}
        assert estimates == pytest.approx(means.mean().to_dict())
    elif ((sizes["a"] != sizes["b"]) & (sizes["a"] * sizes["b"] > 0)).any():
        with pytest.raises(InputError, match="different numbers of rows"):
            pacwise.compare_table(frame, models=["a", "b"], **options)
    else:
        (claim,) = pacwise.compare_table(frame, models=["a", "b"], **options).claims
        assert claim.estimate == pytest.approx((means["a"] - means["b"]).mean(), abs=1e-9)
