"""Macro averages, single classes and gaps between groups, from vectors to `verify`."""

import copy
import itertools
import math
import re

import numpy as np
import pytest
from oracles import fails_too_often
from scipy import stats
from sklearn import metrics as peer

import pacwise
import pacwise.report
from pacwise import InputError
from pacwise._budget import Budget
from pacwise.bounds import binomial_lower
from pacwise.certificate import Settings
from pacwise.designs import GroupRates, Independent
from pacwise.methods import Question, claims_for
from pacwise.metrics import METRICS

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.choice(["cat", "dog", "fox"], 600, p=[0.5, 0.3, 0.2])
GUESS = np.where(RANDOM.random(600) < 0.85, TRUTH, RANDOM.choice(["cat", "dog", "fox"], 600))
STRAY = np.where(np.arange(600) < 5, "owl", GUESS)
SEX, SITE = RANDOM.choice(["f", "m"], 600), RANDOM.integers(0, 12, 600)
SICK, FLAGGED = TRUTH == "dog", GUESS == "dog"
SCORERS = {"recall": peer.recall_score, "precision": peer.precision_score, "f1": peer.f1_score}


def verified(certificate):
    assert pacwise.verify(certificate).problems == ()
    return certificate


@pytest.mark.long
@pytest.mark.parametrize("classes", [None, ["cat", "dog", "fox", "yak"]])
@pytest.mark.parametrize("name", SCORERS)
def test_macro_estimates_are_scikit_learns_for_each_model_and_group(name, classes):
    models = {"stray": STRAY, "no fox": np.where(GUESS == "fox", "cat", GUESS)}
    certificate = verified(pacwise.certify(TRUTH, models, metric=f"{name}_macro", classes=classes, by=SEX))
    assert len(certificate.claims) == 6
    for claim in certificate.claims:
        rows, labels = (claim.group == SEX) | (claim.group is None), classes or sorted({*TRUTH, *models[claim.model]})
        expected = SCORERS[name](
            TRUTH[rows], models[claim.model][rows], labels=labels, average="macro", zero_division=0
        )
        assert claim.lower < claim.estimate == pytest.approx(expected)


def test_balanced_accuracy_is_over_the_labels_alone():
    (claim,) = verified(pacwise.certify(TRUTH, STRAY, metric="balanced_accuracy")).claims
    assert claim.estimate == pytest.approx(
        peer.recall_score(TRUTH, STRAY, labels=["cat", "dog", "fox"], average="macro")
    )


def test_a_gate_says_which_classes_it_averaged():
    assert "proven (over the 3 classes seen)." in str(pacwise.certify(TRUTH, GUESS, require="f1_macro>=0.7"))
    declared = pacwise.certify(TRUTH, GUESS, require="f1_macro>=0.7", classes="cat,dog,fox,yak")
    assert not declared.passed
    assert "(over the 4 classes)" in str(declared)


def test_a_sample_of_one_class_proves_no_balanced_accuracy():
    with pytest.raises(InputError, match="--classes"):
        pacwise.certify([0] * 500, [0] * 500, metric="balanced_accuracy")
    (claim,) = verified(
        pacwise.certify([0] * 500, [0] * 500, metric="balanced_accuracy", classes=[0, 1], two_sided=True)
    ).claims
    assert (claim.lower < 0.5, claim.upper) == (True, 1)


@pytest.mark.parametrize("options", [{"metric": "precision_macro"}, {"metric": "precision", "per_class": True}])
def test_leaving_the_hard_rows_unanswered_does_not_raise_precision(options):
    timid = [guess if guess == truth else None for truth, guess in zip(TRUTH, GUESS, strict=True)]
    assert all(claim.estimate < 0.95 for claim in verified(pacwise.certify(TRUTH, timid, **options)).claims)


@pytest.mark.parametrize("name", SCORERS)
def test_per_class_adds_each_classs_own_rate(name):
    certificate = verified(pacwise.certify(TRUTH, GUESS, metric=f"{name}_macro", per_class=True))
    assert [(claim.metric, claim.group) for claim in certificate.claims[1:]] == [
        (name, key) for key in ("cat", "dog", "fox")
    ]
    assert [claim.estimate for claim in certificate.claims[1:]] == pytest.approx(
        SCORERS[name](TRUTH, GUESS, average=None)
    )
    assert certificate.details["confusion"]["counts"] == [
        [*row, 0] for row in peer.confusion_matrix(TRUTH, GUESS).tolist()
    ]


def test_a_per_class_gate_needs_every_class():
    models = {"no fox": np.where(GUESS == "fox", "cat", TRUTH), "fair": GUESS}
    certificate = verified(pacwise.certify(TRUTH, models, require="recall>=0.7", per_class=True))
    assert certificate.selected == "fair"
    assert "proven in each of the 3 classes seen." in str(certificate)
    assert [verdict.status for verdict in certificate.requirements] == ["proven", "refuted"]


def test_per_class_precision_pays_for_the_predicted_classes_that_no_label_has():
    certificate = verified(pacwise.certify(TRUTH, STRAY, metric="precision", per_class=True))
    assert [math.exp(claim.log_delta) for claim in certificate.claims] == pytest.approx([0.05 / 4] * 4)


def test_the_confusion_table_is_on_the_page_only():
    certificate = pacwise.certify(TRUTH, STRAY, metric="f1_macro")
    assert "confusion table" in pacwise.report.to_html(certificate)
    assert "(other)" in pacwise.report.to_html(certificate)
    assert "(other)" not in str(certificate)


@pytest.mark.parametrize(("by", "population"), [(SEX, None), (SITE, None), (SEX, 5000), (SEX, 600)])
@pytest.mark.parametrize("name", ["recall", "f1"])
def test_gaps_and_ratios_are_those_of_scikit_learns_rates(name, by, population):
    asked = {"metric": [f"{name}_gap", f"{name}_ratio"], "two_sided": True, "population": population}
    gap, ratio = verified(pacwise.certify(SICK, FLAGGED, by=by, **asked)).claims
    rates = [SCORERS[name](SICK[by == group], FLAGGED[by == group]) for group in set(by)]
    assert gap.lower <= gap.estimate == pytest.approx(max(rates) - min(rates))
    assert ratio.upper >= ratio.estimate == pytest.approx(min(rates) / max(rates))
    assert (gap.upper - gap.lower < 1e-9) == (population == 600)


@pytest.mark.parametrize("rule", ["recall_gap<=10%", "f1_gap<=10%", "selection_rate_ratio>=0.8", "f1_ratio>=0.9"])
def test_an_unfair_model_is_refuted(rule):
    unfair = FLAGGED & ((SEX == "m") | (np.arange(600) % 3 == 0))
    assert verified(pacwise.certify(SICK, unfair, by=SEX, require=rule)).requirements[0].status == "refuted"


def test_each_grouping_has_a_gap_of_its_own():
    rows = {"label": SICK, "prediction": FLAGGED, "sex": SEX, "site": SITE % 3}
    certificate = verified(pacwise.certify_table(rows, by=["sex", "site"], metric="recall", require="error_gap<=20%"))
    assert [claim.group for claim in certificate.claims if claim.metric == "error_gap"] == ["sex", "site"]
    assert "between the 3 groups seen in site" in str(certificate)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "average_precision"}, "roc_auc"),
        ({"metric": "ece"}, "brier"),
        ({"metric": "f1_weighted"}, "f1_macro"),
        ({"metric": "roc_auc_gap"}, "--metric roc_auc --by"),
        ({"require": "f1_macro<=0.9"}, "no sound upper bound"),
        ({"metric": "f1_macro", "cluster": SITE}, "cluster"),
        ({"metric": "recall_macro", "method": "textbook"}, "textbook"),
        ({"metric": "recall_gap"}, "--by"),
        ({"metric": "recall_gap", "by": ["f"] * 600}, "every row has the same"),
        ({"metric": "specificity", "per_class": True}, "--classes"),
        ({"metric": "kappa", "per_class": True}, "not for kappa"),
        ({"per_class": True, "by": SEX}, "--by"),
    ],
)
def test_what_has_no_sound_bound_is_refused_with_a_cure(options, message):
    with pytest.raises(InputError, match=message):
        pacwise.certify(SICK, FLAGGED, **options)


def edited(certificate, change):
    document = copy.deepcopy(certificate.to_dict())
    change(document, document["claims"][0])
    return " ".join(pacwise.verify(document).problems)


@pytest.mark.parametrize(
    ("options", "change", "problem"),
    [
        ({"metric": "f1_macro"}, lambda _, claim: claim["parameters"].update(declared=True), "does not apply"),
        ({"metric": "f1_macro"}, lambda all_, _: all_["settings"].update(classes=["0", "1", "2"]), "does not apply"),
        ({"metric": "balanced_accuracy"}, lambda _, claim: claim.update(lower=claim["lower"] + 0.001), "tighter"),
        ({"metric": "recall", "per_class": True}, lambda all_, _: all_["claims"].pop(), "each class"),
        ({"metric": "f1", "per_class": True}, lambda _, claim: claim.update(log_delta=-3.7), "its share"),
        ({"metric": "recall_gap", "by": SEX}, lambda _, claim: claim.update(upper=claim["upper"] - 0.003), "tighter"),
        ({"metric": "recall_ratio", "by": SEX}, lambda _, claim: claim.update(lower=claim["lower"] + 0.003), "tighter"),
        ({"metric": "f1_gap", "by": SEX}, lambda _, claim: claim["parameters"].update(within=[0.8, 0.8]), "tighter"),
        ({"metric": "f1_gap", "by": SEX}, lambda _, claim: claim.update(method="group-pairs"), "does not apply"),
    ],
)
def test_verify_finds_an_edit(options, change, problem):
    assert problem in edited(pacwise.certify(SICK, FLAGGED, **options), change)


def test_missing_predictions_cannot_even_out_selection_rates():
    passed_over = [None if sex == "f" else flag for sex, flag in zip(SEX, FLAGGED.tolist(), strict=True)]
    with pytest.raises(InputError, match="Fill them in"):
        pacwise.certify(SICK, passed_over, by=SEX, metric="selection_rate_ratio")


@pytest.mark.parametrize("name", ["f1_gap", "f1_ratio"])
@pytest.mark.parametrize("side", ["lower", "upper"])
def test_coverage_by_the_extreme_groups_by_enumeration(name, side):
    sizes, delta = (5, 8), 0.2
    outcomes = list(itertools.product(*(range(size + 1) for size in sizes)))
    asked = {"model": "m", "metric": METRICS[name], "side": side, "design": Independent(), "settings": Settings()}
    evidence = (GroupRates(rows=13, groups=("a", "b"), hits=hits, sizes=sizes) for hits in outcomes)
    claims = claims_for([Question(evidence=rates, budget=Budget.of(delta), **asked) for rates in evidence])
    assert {claim.method for claim in claims} == {"group-extremes"}
    jaccards = np.array(list(itertools.product([*np.linspace(0.01, 0.99, 15), 1], repeat=2)))
    low, high = np.sort(2 * jaccards / (1 + jaccards)).T
    truths, sign = high - low if name == "f1_gap" else low / high, 1 if side == "upper" else -1
    chances = stats.binom.pmf(outcomes, sizes, jaccards[:, None]).prod(axis=2)

    def worst(limits):
        return (chances * (sign * limits < sign * truths[:, None])).sum(axis=1).max()

    found, estimates = np.array([(getattr(claim, side), claim.estimate or 0) for claim in claims]).T
    assert worst(found) <= delta < worst(0.2 * found + 0.8 * estimates)


def test_per_class_precision_holds_for_the_rare_classes_that_were_lucky():
    random, precision, ours, naive = np.random.default_rng(2), 0.004, 0, 0
    for _ in range(8):
        guess = np.append(random.integers(1, 5000, 400), 0)
        truth = np.where(random.random(401) < precision, guess, 0)
        claims = pacwise.certify(truth, guess, metric="precision", per_class=True).claims
        rare = [claim for claim in claims if claim.group != "0"]
        ours += any(claim.lower > precision for claim in rare)
        among_labels = 0.05 / np.unique(truth).size
        naive += any(binomial_lower(claim.count, claim.n, among_labels) > precision for claim in rare if claim.count)
    assert not fails_too_often(ours, 8, 0.05)
    assert fails_too_often(naive, 8, 0.05)


@pytest.mark.parametrize("groups", [4, 40])
def test_the_tables_behind_two_gaps_list_their_groups_in_one_order(groups):
    random = np.random.default_rng(0)
    truth, guess, site = (
        random.integers(2, size=4000),
        random.integers(2, size=4000),
        random.integers(groups, size=4000),
    )
    names = [f"site{number:02}" for number in site]
    text = str(pacwise.certify(truth, guess, by=names, metric=["recall_gap", "selection_rate_gap"]))
    tables = [re.findall(r"site\d\d", part) for part in text.split("out of")[-2:]]
    assert all(len(table) >= 4 and table == sorted(table) for table in tables)
