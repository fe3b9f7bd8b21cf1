import json

import numpy as np
import polars as pl
import pytest
from oracles import fails_too_often
from scipy import stats
from sklearn import metrics as peer

import pacwise
from pacwise import InputError, compare_table, verify

RANDOM = np.random.default_rng(0)
TRUTH = (RANDOM.random(500) < 0.4).astype(int)
GUESSES = {
    name: TRUTH ^ (RANDOM.random(500) < wrong) for name, wrong in zip("abcd", (0.3, 0.05, 0.07, 0.15), strict=True)
}
ROWS = pl.DataFrame({"label": TRUTH, **GUESSES, "part": RANDOM.choice(["x", "y"], 500)})
RATINGS = pl.DataFrame(
    {name: RANDOM.integers(least, most, 300) for name, least, most in [("poor", 1, 4), ("good", 3, 6), ("fine", 3, 6)]}
)
VALUES = {
    "accuracy": peer.accuracy_score,
    "recall": peer.recall_score,
    "specificity": lambda y, p: peer.recall_score(y, p, pos_label=0),
    "precision": peer.precision_score,
    "npv": lambda y, p: peer.precision_score(y, p, pos_label=0),
    "f1": peer.f1_score,
}


def two(rows=ROWS, **options):
    return compare_table(rows, label="label", models=["a", "b"], **options)


def many(rows=ROWS, **options):
    return compare_table(rows, label="label", prediction=list("abcd"), **options)


def ranks(certificate):
    return {claim.model: (claim.lower, claim.upper) for claim in certificate.claims}


@pytest.mark.long
@pytest.mark.parametrize("name", VALUES)
def test_a_difference_has_the_estimate_of_scikit_learn_in_every_group_and_names_the_better(name):
    certificate = two(metric=name, by="part")
    assert [claim.group for claim in certificate.claims] == [None, "x", "y"]
    for claim in certificate.claims:
        rows = ROWS if claim.group is None else ROWS.filter(part=claim.group)
        values = [VALUES[name](rows["label"], rows[model]) for model in "ab"]
        assert (claim.metric, claim.parameters["observed"]) == (f"{name}_difference", pytest.approx(values))
        assert claim.lower < claim.estimate == pytest.approx(values[0] - values[1])
    assert certificate.selected == "b"
    assert "b is better than a in" in str(certificate)


@pytest.mark.long
def test_several_metrics_and_groupings_share_delta_and_verify():
    rows = ROWS.with_columns(half=pl.int_range(500) % 2)
    certificate = two(rows, metric="fbeta", beta=2, require="recall_difference<=0", by=["part", "half"])
    assert len(certificate.claims) == 10
    assert sum(np.exp(claim.log_delta) for claim in certificate.claims) == pytest.approx(0.05)
    assert certificate.claims[0].parameters["observed"][0] == pytest.approx(
        peer.fbeta_score(TRUTH, GUESSES["a"], beta=2)
    )
    assert verify(certificate, data=rows).problems == ()


def test_recall_is_the_exact_interval_on_the_positives():
    (claim,), positives = two(metric="recall").claims, ROWS.filter(label=1)
    found = [int((positives[first] > positives[second]).sum()) for first, second in ("ab", "ba")]
    assert (claim.lower, claim.upper) == pytest.approx(pacwise.bounds.difference_interval(*found, positives.height))


def test_a_group_without_positives_leaves_the_requirement_undecided():
    rows = ROWS.with_columns(part="label")
    certificate = two(rows, require=["recall_difference<=0.5", "precision_difference<=0.5"], by="part")
    assert [verdict.status for verdict in certificate.requirements] == ["undecided", "proven"]
    assert "No row counts towards" in str(certificate)
    assert verify(certificate).problems == ()


def test_a_missing_prediction_is_the_wrong_answer_and_an_unlabelled_row_is_skipped():
    rows = {"label": ["y", "n", "y", "n", None] * 9, "a": [None, None, "y", "n", "y"] * 9, "b": ["y", "n"] * 2 + ["y"]}
    rows["b"] *= 9
    observed = [
        claim.parameters["observed"] for claim in two(rows, metric=["recall", "specificity", "precision"]).claims
    ]
    assert observed == [[0.5, 1.0]] * 3


def test_a_prediction_that_no_label_has_needs_the_classes():
    rows = {"label": ["y", "n"] * 30, "a": ["y", "unsure"] + ["y", "n"] * 29, "b": ["y", "n"] * 30}
    with pytest.raises(InputError, match="--classes"):
        two(rows, metric="f1")
    assert two(rows, metric="recall").claims[0].estimate == 0
    assert two(rows, metric="precision", classes="y,n").claims[0].parameters["observed"] == [30 / 31, 1]
    assert two(rows, metric="precision", classes="y,n,unsure", positive="y").claims[0].estimate == 0


@pytest.mark.parametrize(
    ("make", "options", "message"),
    [
        (two, {"metric": "kappa"}, "no sound bound on the difference in kappa"),
        (two, {"require": "jaccard_difference>=0"}, "no sound bound on the difference"),
        (two, {"require": "recall>=0.9"}, "recall_difference>=-0.01"),
        (two, {"metric": "f1", "cluster": "part"}, "--cluster"),
        (two, {"positive": 1}, "--metric"),
        (two, {"metric": "reward"}, "--reward"),
        (two, {"metric": "fbeta"}, "--beta"),
        (many, {"by": "part"}, "--models A B"),
        (many, {"metric": ["recall", "f1"]}, "one metric"),
        (many, {"metric": "selection_rate"}, "no ranking"),
        (many, {"metric": "f1", "ranks": True}, "Leave out --ranks"),
        (many, {"require": "error_difference>=0", "ranks": True}, "does not go with --ranks"),
    ],
)
def test_what_cannot_be_compared_is_refused(make, options, message):
    with pytest.raises(InputError, match=message):
        make(**options)


@pytest.mark.parametrize("name", ["specificity", "f1"])
def test_many_models_are_tested_against_the_best_by_any_metric(name):
    certificate = many(metric=name)
    values = {model: VALUES[name](TRUTH, guesses) for model, guesses in GUESSES.items()}
    assert certificate.details["observed"] == pytest.approx(values)
    assert certificate.selected == max(values, key=values.get)
    assert certificate.details["worse"] == ["d", "a"]
    assert verify(certificate, data=ROWS).problems == ()


def test_the_higher_rated_model_is_the_better_one():
    options = {"loss_range": (1, 5), "reward": ["poor", "good"]}
    certificate = compare_table(RATINGS, **options)
    assert (certificate.selected, certificate.details["rewards"]["good"]) == (
        "good",
        pytest.approx(RATINGS["good"].mean()),
    )
    single = pacwise.certify_table(RATINGS, require="reward>=3.5", **options)
    assert (single.selected, single.claims[0].side) == ("good", "lower")
    for each in (certificate, single):
        assert verify(each, data=RATINGS).problems == ()
    with pytest.raises(InputError, match="metric 'reward'"):
        pacwise.certify_table(RATINGS, metric="loss", **options)


def test_a_missing_reward_is_the_least_possible():
    rows = {"a": [5.0, None] + [5.0] * 98, "b": [5.0] * 100}
    assert pacwise.certify(reward=rows["a"], loss_range=(1, 5)).claims[0].estimate == pytest.approx(4.96)
    assert compare_table(rows, reward=["a", "b"], loss_range=(1, 5)).claims[0].estimate == pytest.approx(-0.04)


@pytest.mark.parametrize("metric", ["error", "recall"])
def test_ranks_count_the_sign_tests_that_reject(metric):
    wrong = np.random.default_rng(1).random((12, 500)) < np.linspace(0.02, 0.4, 12)[:, None]
    rows = {"label": TRUTH, **{f"m{place}": TRUTH ^ own for place, own in enumerate(wrong)}}
    certificate = compare_table(rows, label="label", prediction="m*", ranks=True, metric=metric)
    wrong = wrong[:, (metric == "recall") <= TRUTH]
    lost = (wrong[:, None] & ~wrong).sum(axis=2)
    is_worse = stats.binom.cdf(lost.T, lost + lost.T, 0.5) <= 0.05 / (12 * 11)
    assert ranks(certificate) == {f"m{i}": (1 + is_worse[i].sum(), 12 - is_worse[:, i].sum()) for i in range(12)}
    assert verify(certificate, data=rows).problems == ()


def test_ranks_by_rewards_and_by_clusters():
    certificate = compare_table(RATINGS, reward="*", loss_range=(1, 5), ranks=True)
    assert ranks(certificate) == {"good": (1, 2), "fine": (1, 2), "poor": (3, 3)}
    assert verify(certificate, data=RATINGS).problems == ()
    rows = ROWS.with_columns(pair=pl.int_range(500) // 2)
    certificate = many(rows, cluster="pair", ranks=True)
    assert ranks(certificate) == {"b": (1, 2), "c": (1, 2), "d": (3, 3), "a": (4, 4)}
    assert verify(certificate, data=rows).problems == ()


@pytest.mark.long
@pytest.mark.parametrize("kind", ["correct", "loss"])
def test_equal_models_are_seldom_given_different_ranks(kind):
    def failures(delta):
        random = np.random.default_rng(2)
        samples = ({f"m{place}": random.integers(0, 2, 60) for place in range(4)} for _ in range(30))
        found = (compare_table(rows, **{kind: "*"}, ranks=True, delta=delta) for rows in samples)
        return sum(any(claim.lower > 1 for claim in certificate.claims) for certificate in found)

    assert not fails_too_often(failures(0.05), 30, 0.05)
    assert fails_too_often(failures(0.99), 30, 0.05)


@pytest.mark.long
@pytest.mark.parametrize(
    ("make", "edit", "problem"),
    [
        (lambda: many(ranks=True), lambda c: c["claims"][1].update(lower=2), "tighter"),
        (lambda: many(ranks=True), lambda c: c["claims"][1].update(upper=1), "tighter"),
        (
            lambda: many(ranks=True),
            lambda c: c["claims"][0]["parameters"]["ahead"]["won"].__setitem__(0, 99),
            "tighter",
        ),
        (lambda: many(ranks=True), lambda c: c["claims"][1].update(log_delta=-2.5), "more than its share"),
        (lambda: many(ranks=True), lambda c: c["claims"].pop(), "one for each model"),
        (lambda: many(ranks=True), lambda c: c["settings"].update(candidates=9), "more than its share"),
        (lambda: two(metric="f1"), lambda c: c["claims"][0].update(upper=c["claims"][0]["upper"] - 1e-4), "tighter"),
        (lambda: two(metric="f1"), lambda c: c["claims"][0].update(metric="precision_difference"), "does not apply"),
        (lambda: two(metric="recall"), lambda c: c.update(selected="a"), "selected model"),
        (lambda: two(by="part"), lambda c: c["claims"].pop(), "sum of its groups"),
    ],
)
def test_an_edited_certificate_is_caught(make, edit, problem):
    document = json.loads(make().to_json())
    edit(document)
    assert problem in " ".join(verify(document).problems)


def test_models_named_like_marks_need_no_label():
    frame = {"old_correct": np.arange(500) % 5 > 0, "new_correct": np.arange(500) % 25 > 0}
    named = compare_table(frame, models=list(frame))
    assert named.claims == compare_table(frame, correct=list(frame)).claims
    assert verify(named, data=frame).problems == ()
