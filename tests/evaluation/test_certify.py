import math
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from oracles import fails_too_often
from scipy import stats
from sklearn.metrics import confusion_matrix

import pacwise
from pacwise import InputError, certify, certify_counts
from pacwise.bounds import mean_upper


def exact_upper(k, n, delta):
    return pytest.approx(stats.beta.ppf(1 - delta, k + 1, n - k), rel=1e-9)


def spent(certificate):
    return math.fsum(math.exp(claim.log_delta) for claim in certificate.claims)


def test_published_benchmarks_from_their_counts():
    assert certify_counts(289, 10_000, candidates=30).claims[0].upper == pytest.approx(0.0341607988, abs=1e-10)
    assert certify_counts(106, 500, candidates=121).claims[0].upper == pytest.approx(0.2783751362, abs=1e-10)


def test_bits_and_candidates_are_the_same_charge():
    by_bits, by_count = certify_counts(100, 10**6, bits=10_000), certify_counts(100, 10**6, candidates=2**10_000)
    assert by_bits.claims[0].upper == pytest.approx(0.0074351015489145, rel=1e-9) == by_count.claims[0].upper


def test_the_best_of_200_fails_the_plain_bound_and_keeps_ours():
    n, truth, trials = 500, 0.2, 2000
    fewest = np.random.default_rng(0).binomial(n, truth, (trials, 200)).min(axis=1)

    def failures(**options):
        uppers = {k: certify_counts(k, n, **options).claims[0].upper for k in set(fewest)}
        return sum(uppers[k] < truth for k in fewest)

    assert failures() > 0.9 * trials
    assert not fails_too_often(failures(candidates=200), trials, 0.05)


@pytest.mark.parametrize("vector", [list, tuple, np.array, pd.Series, pd.Categorical, pl.Series])
def test_every_kind_of_vector_gives_the_same_claim(vector):
    claim = certify(vector(["a1", "b2"] * 50), vector(["a1", "b2"] * 45 + ["b2", "b2"] * 5)).claims[0]
    assert (claim.count, claim.n, claim.upper) == (5, 100, exact_upper(5, 100, 0.05))


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame])
def test_many_models_share_delta_and_the_best_comes_first(frame):
    certificate = certify([0, 1] * 50, frame({"label": [0] * 100, "*": [0, 1] * 49 + [1, 1]}))
    assert [(claim.model, claim.count) for claim in certificate.claims] == [("*", 1), ("label", 50)]
    assert (certificate.selected, certificate.claims[0].upper) == ("*", exact_upper(1, 100, 0.025))


@pytest.mark.long
@given(st.lists(st.tuples(*[st.sampled_from("xyz")] * 3), min_size=3, max_size=40), st.randoms())
@settings(max_examples=15)
def test_metrics_agree_with_scikit_learn_in_any_row_order(rows, random):
    rows = [*((name, name, "x") for name in "xyz"), *rows]
    metrics = ["error", "accuracy", "precision", "recall", "specificity", "fpr", "fnr"]

    def run(rows):
        truth, predicted, group = zip(*rows, strict=True)
        return certify(truth, predicted, by=group, metric=metrics, positive="x")

    certificate = run(rows)
    assert certificate == run(random.sample(rows, len(rows)))
    # Error and accuracy fail together, and so do recall and fnr, and specificity and fpr: each pair has one share.
    twins = ("accuracy", "false_negative_rate", "false_positive_rate")
    once = [claim for claim in certificate.claims if claim.metric not in twins]
    assert spent(replace(certificate, claims=once)) == pytest.approx(0.05)
    assert pacwise.verify(certificate)
    for group in {None, *(row[2] for row in rows)}:
        truth, predicted, _ = np.array([row for row in rows if group in (None, row[2])]).T
        (tn, fp), (fn, tp) = confusion_matrix(truth == "x", predicted == "x", labels=[False, True])
        wrong, n = (truth != predicted).sum(), truth.size
        expected = [
            (wrong, n),
            (n - wrong, n),
            (tp, tp + fp),
            (tp, tp + fn),
            (tn, tn + fp),
            (fp, tn + fp),
            (fn, tp + fn),
        ]
        assert [(claim.count, claim.n) for claim in certificate.claims if claim.group == group] == expected


def test_the_overall_share_does_not_depend_on_how_many_groups_appear():
    few, many = (certify(correct=[1] * 60, by=np.arange(60) % groups) for groups in (2, 30))
    assert few.claims[0].log_delta == many.claims[0].log_delta == pytest.approx(math.log(0.025))


def test_a_missing_prediction_is_a_mistake_and_a_row_without_a_label_is_skipped():
    certificate = certify([1, 0, 1, None, np.nan, 0], [1, None, np.nan, 1, 0, 0], metric=["error", "precision"])
    assert [(claim.count, claim.n) for claim in certificate.claims] == [(2, 4), (1, 2)]
    assert (certificate.data.rows_used, certificate.data.rows_skipped) == (4, 2)
    assert "2 missing predictions" in str(certificate)
    assert "2 rows with no label" in str(certificate)


@pytest.mark.parametrize(
    ("label", "prediction"),
    [("1", "1.0"), ("True", "true"), ("Cat", " cat "), ("café", "cafe\u0301"), ("TRUE", "1"), ("10", "1e1")],
)
def test_spellings_match_with_a_note_unless_matching_is_exact(label, prediction):
    truth, predicted = [label, "NA", "None"], [prediction, "NA", "None"]
    certificate = certify(truth, predicted)
    assert (certificate.claims[0].count, certificate.claims[0].n) == (0, 3)
    assert any("spelled otherwise" in note for note in certificate.notes)
    assert certify(truth, predicted, match="exact").claims[0].count == 1


def test_long_numbers_that_are_one_float_stay_apart():
    assert certify([2**60, 2**60 + 1, 5], ["1152921504606846977", "1152921504606846977", "5"]).claims[0].count == 1


@pytest.mark.parametrize("classes", [("1.1", "1.10"), ("a", "A"), ("1", "01"), ("x2", "x²")])
def test_labels_that_may_be_two_classes_need_a_choice(classes):
    with pytest.raises(InputError, match="--match"):
        certify(classes, classes[::-1])
    assert [certify(classes, classes[::-1], match=match).claims[0].count for match in ("exact", "loose")] == [2, 0]


@pytest.mark.parametrize(
    ("truth", "predicted", "options"),
    [
        (["0", "0", "1"], ["0", "NA", "1"], {}),
        (["no", "no", "yes"], ["no", "Yes.", "yes"], {}),
        ([False, False], [False, True], {"match": "exact"}),
        (["No", "No"], ["No", "Yes"], {"match": "exact"}),
    ],
)
def test_with_two_classes_only_the_negative_class_clears_a_row(truth, predicted, options):
    claim = certify(truth, predicted, metric="fpr", **options).claims[0]
    assert (claim.count, claim.n) == (1, 2)


def test_a_census_settles_every_rate():
    certificate = certify([0, 1] * 50, [0, 1] * 49 + [0, 0], population=100, require="recall>=0.98")
    assert (certificate.claims[0].lower, certificate.passed, pacwise.verify(certificate).valid) == (0.98, True, True)
    assert "whole pool" in certify([0, 1] * 50, [0, 1] * 50, population=120, require="recall>=0.97").notes[0]


def test_a_model_that_is_always_wrong_is_not_a_mismatch():
    assert certify([1, 1], [0, 0]).claims[0].count == certify(["ab", "cd"], ["cd", "ab"]).claims[0].count == 2


def test_losses_get_the_order_free_bound_in_their_own_units():
    losses = np.random.default_rng(0).uniform(-2, 3, 300)
    claim = certify(loss=losses, loss_range=(-2, 8), two_sided=True).claims[0]
    assert claim.estimate == pytest.approx(losses.mean(), abs=1e-9)
    assert claim.lower < losses.mean() < claim.upper == pytest.approx(mean_upper(losses, 0.025, loss_range=(-2, 8)))
    assert certify(loss=[0.0, None]).claims[0].estimate == 0.5


def test_a_cluster_is_one_observation_however_it_is_spelled():
    clusters = ["p1", "P1 ", "p1", "p2"]
    for certificate in (
        certify(correct=[1, 1, 0, 0], cluster=clusters),
        certify(loss=[0.2, 0.3, 0.5, 1], cluster=clusters),
    ):
        assert (certificate.claims[0].n, certificate.claims[0].estimate) == (2, pytest.approx(2 / 3))
        assert "not the rate per row" in certificate.assumptions[0]


@pytest.mark.long
def test_clustered_rows_break_the_plain_bound_and_not_the_clustered_one():
    cluster = np.repeat(np.arange(20), 30)

    def failure_chance(clusters):
        marks = (np.repeat(np.arange(20) >= k, 30) for k in range(21))
        uppers = np.array([certify(correct=correct, cluster=clusters).claims[0].upper for correct in marks])
        return stats.binom.pmf(np.arange(21), 20, 0.3)[uppers < 0.3].sum()

    assert failure_chance(cluster) <= 0.05 < 0.3 < failure_chance(None)


@pytest.mark.parametrize("delta", [0.05, 0.6])
def test_recall_in_a_pool_holds_whatever_the_number_of_positives_in_it(delta):
    n, k = 6, np.arange(7)
    found = ([1] * hits + [0] * (n - hits) for hits in k)
    lowers = np.array(
        [certify([1] * n, y, metric="recall", population=100, delta=delta).claims[0].lower for y in found]
    )
    for positives in (6, 7, 10, 30, 100):
        for hits in range(positives + 1):
            assert stats.hypergeom.pmf(k, positives, hits, n)[lowers > hits / positives].sum() <= delta


def test_a_pool_claim_says_what_it_is_about():
    certificate = certify_counts(0, 100, population=1000, require="error<=0.028")
    assert (certificate.claims[0].upper, certificate.passed) == (0.028, True)
    assert "not about new examples" in certificate.assumptions[0]


def test_textbook_method_gives_the_lectures_figures():
    assert certify_counts(3, 1000, method="textbook").claims[0].upper == pytest.approx(0.0417023, abs=1e-7)
    assert certify_counts(0, 1000, candidates=100, method="textbook").claims[0].upper == pytest.approx(
        0.0076009, abs=1e-7
    )


def test_a_vc_bound_is_used_when_asked_for_and_called_vacuous_when_it_is():
    assert certify_counts(100, 1000, vc_dim=10).claims[0].upper == pytest.approx(pacwise.bounds.vc_upper(100, 1000, 10))
    assert str(certify_counts(5, 20, vc_dim=50)).startswith("The bound is vacuous")


@pytest.mark.parametrize(
    ("errors", "rule", "status"),
    [
        (31, "error<=5%", "proven"),
        (32, "error<=0.05", "undecided"),
        (80, "error<0.05", "refuted"),
        (31, "accuracy>=0.95", "proven"),
        (80, "accuracy>=0.95", "refuted"),
        (80, "error>=0.05", "proven"),
    ],
)
def test_verdicts(errors, rule, status):
    certificate = certify_counts(errors, 832, require=rule)
    assert certificate.requirements[0].status == status
    assert certificate.passed == (status == "proven") == (certificate.selected is not None)


def test_one_model_must_meet_every_requirement():
    truth = [1] * 200 + [0] * 200
    models = {"eager": [1] * 300 + [0] * 100, "shy": [1] * 100 + [0] * 300}
    rules = ["recall>=0.9", "precision>=0.9"]
    assert not certify(truth, models, require=rules).passed
    assert certify(truth, {**models, "good": truth}, require=rules).selected == "good"


@pytest.mark.parametrize(
    "options", [{}, {"candidates": 50}, {"population": 2000}, {"vc_dim": 2}, {"method": "textbook"}]
)
def test_a_failed_gate_says_how_many_more_labels_would_meet_it(options):
    advice, warning = certify_counts(12, 400, require="error<=0.04", **options).notes
    more = int(advice.split("about ")[1].split()[0].replace(",", ""))

    def passes(n):
        return certify_counts(round(0.03 * n), n, require="error<=0.04", **options).passed

    assert passes(400 + int(1.1 * more))
    assert not passes(400 + int(0.7 * more))
    assert "pacwise watch" in warning


def test_a_gate_beyond_the_observed_rate_says_that_labels_will_not_help():
    assert "no number of further labels" in certify_counts(20, 400, require="error<=0.05").notes[0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: certify_counts(11, 10), "more errors"),
        (lambda: certify_counts(0, 0), "at least 1"),
        (lambda: certify_counts(0.03, 100), "looks like a rate"),
        (lambda: certify_counts(math.nan, 100), "finite"),
        (lambda: certify_counts(1, 10, delta=95), "give delta 0.05"),
        (lambda: certify_counts(1, 10, delta=0.1, confidence=0.9), "not both"),
        (lambda: certify_counts(1, 10, candidates=2, bits=3), "only one"),
        (lambda: certify_counts(1, 10, population=5), "smaller than the sample"),
        (lambda: certify_counts(1, 10, metric="recall"), "labels and predictions"),
        (lambda: certify_counts(1, 10, metric="recal"), "Did you mean 'recall'"),
        (lambda: certify_counts(1, 10, require="error<=5"), "write 0.05"),
        (lambda: certify_counts(1, 10, require="error"), "in quotes"),
        (lambda: certify([1, 0], [1]), "lengths differ"),
        (lambda: certify_counts(1, 10, require=0.05), "Cannot read the requirement"),
        (lambda: certify([1], pl.LazyFrame({"a": [1]})), "lazy frame"),
        (lambda: certify([], []), "no rows"),
        (lambda: certify([None], [1]), "no labels"),
        (lambda: certify([1, 0]), "y_pred"),
        (lambda: certify([1, 0], np.eye(2)), "one value a row"),
        (lambda: certify(["yes", "no"], [1, 0]), "no value in common"),
        (lambda: certify([1, 0, 1], [1.0, 0.0, 0.7]), "probabilities"),
        (lambda: certify([1, 0], {"a": [1, 0], "b": [1, 1]}, candidates=1), "at least 2"),
        (lambda: certify([1, 0], {"a": [1, 0], "b": [1, 1]}, bits=0.5), "cannot tell 2 models apart"),
        (lambda: certify(["cat", "dog"], ["cat", "dog"], metric="recall"), "--positive"),
        (lambda: certify(["cat", "dog"], ["cat", "dog"], metric="recall", positive="cow"), "not among the labels"),
        (lambda: certify([1, 0], [1, 0], metric="recall", cluster=[1, 2]), "one observation"),
        (lambda: certify([1, 0], [1, 0], cluster=[1, None]), "empty in 1 row"),
        (lambda: certify([1, 0], [1, 0], cluster=[1, 1], by=["a", "b"]), "several groups"),
        (lambda: certify([0, 1, 2], [0, 1, 2], vc_dim=2), "two classes"),
        (lambda: certify([0, 1], [0, 1], vc_dim=2, metric="precision"), "cannot bound precision"),
        (lambda: certify(correct=[1, 0.5]), "neither right"),
        (lambda: certify(loss=[0.5, 1.5]), "outside the range"),
        (lambda: certify(pd.Series([0, 1]), pd.Series([1, 0], index=[1, 0])), "different orders"),
    ],
)
def test_bad_input_names_the_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


def test_further_clusters_are_counted_on_with_their_share_of_mistakes():
    def certified(mistakes, n):
        frame = {"correct": np.arange(n) >= mistakes, "user": np.arange(n)}
        return pacwise.certify_table(frame, cluster="user", require="error<=5%")

    more = int(re.search(r"about (\d+) more", " ".join(certified(13, 400).notes))[1])
    assert certified(math.ceil(13 * (400 + more) / 400), 400 + more).passed


def test_columns_are_detected_and_counted_alike_beside_clusters():
    random = np.random.default_rng(0)
    label = random.choice(["cat", "dog", "eel"], 600)
    models = {name: np.where(random.random(600) < 0.2, "cat", label) for name in ("net_a", "net_b")}
    frame = pl.DataFrame({"age": random.integers(90, size=600), "label": label, **models, "ward": np.arange(600) // 3})
    detected = pacwise.certify_table(frame, cluster="ward")
    named = pacwise.certify_table(frame, cluster="ward", label="label", prediction=list(models))
    assert detected.claims == named.claims
    assert [claim.estimate for claim in detected.claims] == pytest.approx(
        [(models[claim.model] != label).mean() for claim in detected.claims]
    )
