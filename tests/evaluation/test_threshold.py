import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

from pacwise import InputError, threshold, threshold_table, verify


def draw(n, seed):
    random = np.random.default_rng(seed)
    y = random.random(n) < 0.3
    return y, random.normal(size=n) + 2.5 * y


def flagged(certificate, scores):
    return scores > certificate.threshold if certificate.details["operator"] == ">" else scores >= certificate.threshold


@pytest.mark.long
@pytest.mark.parametrize(("n", "least_recall"), [(500, 0.13), (2000, 0.68)])
def test_precision_is_kept_and_recall_is_high(n, least_recall):
    cuts = [threshold(*draw(n, seed), require="precision>=0.9").threshold for seed in range(80)]
    found = np.array([cut for cut in cuts if cut is not None])
    recall, alarms = special.ndtr(2.5 - found), special.ndtr(-found)
    broken = (0.3 * recall / (0.3 * recall + 0.7 * alarms) < 0.9).sum()
    assert stats.binom.sf(broken - 1, 80, 0.05) > 0.01
    assert recall.sum() / 80 >= least_recall


@pytest.mark.long
def test_the_right_operator_keeps_the_promise_on_tied_scores_and_the_other_would_not():
    random, levels, broken = np.random.default_rng(0), np.arange(10), np.zeros((2, 2))
    for _ in range(50):
        y, scores = np.arange(400) < 200, random.integers(10, size=400)
        recall, alarms = threshold(y, scores, require="recall>=0.85"), threshold(y, scores, require="fpr<=0.15")
        assert (recall.details["operator"], alarms.details["operator"]) == (">=", ">")
        broken[0] += flagged(recall, levels).mean() < 0.85, flagged(alarms, levels).mean() > 0.15
        broken[1] += (levels > recall.threshold).mean() < 0.85, (levels >= alarms.threshold).mean() > 0.15
    assert broken[0].max() <= 5
    assert broken[1].min() > 20


REQUIREMENTS = ["precision>=0.8", "recall>0.5", "specificity>=0.8", "fnr<=0.4", "fpr<0.3"]


@pytest.mark.long
@settings(max_examples=25)
@given(
    st.integers(0, 99),
    st.sampled_from([150, 900]),
    st.integers(0, 2),
    st.sets(st.sampled_from(REQUIREMENTS), min_size=1),
)
def test_the_printed_rule_is_the_one_that_was_counted(seed, n, decimals, require):
    y, x = draw(n, seed)
    scores = np.where(np.arange(n) % 50 == 7, np.nan, np.round(x, decimals) / 3)
    certificate = threshold(y, scores, require=sorted(require))
    assert verify(certificate, data={"label": y, "score": scores}).problems == ()
    assert certificate.passed == (certificate.threshold is not None)
    if certificate.passed:
        operator, printed = str(certificate).split("flagging score ")[1].split()[:2]
        assert (operator, float(printed)) == (certificate.details["operator"], certificate.threshold)
        rule = flagged(certificate, scores)
        rates = {"precision": y[rule].mean(), "recall": rule[y].mean(), "false_positive_rate": rule[~y].mean()}
        assert certificate.details["observed"] == pytest.approx(rates)
        assert sum(np.exp(claim.log_delta) for claim in certificate.claims) == pytest.approx(0.05)


@pytest.mark.parametrize("require", ["precision>=0.9", "recall>=0.9", "fpr<=0.05"])
def test_the_scale_of_the_scores_does_not_matter(require):
    y, x = draw(1500, 1)
    rules = [flagged(threshold(y, scores, require=require), scores) for scores in (x, special.expit(x), 1e9 * x - 1e10)]
    assert (rules[0] == rules[1]).all()
    assert (rules[0] == rules[2]).all()


def test_recall_alone_takes_the_highest_cut_off_and_an_alarm_rate_the_lowest():
    y, scores = np.arange(200) % 2, np.arange(200)
    allowed = int(stats.binom.ppf(0.05, 100, 0.1)) - 1
    assert threshold(y, scores, require="recall>=0.9").threshold == 1 + 2 * allowed
    assert threshold(y, scores, require="fpr<=0.1").threshold == 198 - 2 * allowed


def test_strong_evidence_is_found_even_when_the_pilot_misleads():
    y = (np.arange(700) >= 400) ^ (np.arange(700) % 40 == 0)
    found = [threshold(y, range(700), require=["precision>=0.9", "recall>=0.8"], seed=seed) for seed in range(12)]
    assert all(certificate.passed for certificate in found)


@pytest.mark.parametrize("seed", range(5))
def test_a_few_well_separated_positives_are_enough_whatever_the_pilot_holds(seed):
    scores = np.random.default_rng(seed).permutation(20_000)
    assert threshold(scores >= 19_910, scores, require="precision>=0.9").details["observed"]["recall"] > 0.8


@pytest.mark.parametrize(
    "require", [["precision>=0.999"], ["recall>=0.999"], ["fpr<=0"], ["recall>=0.99", "fpr<=0.001"]]
)
def test_when_nothing_is_proven_the_advice_would_have_passed_and_is_not_a_claim(require):
    y, x = draw(700, 0)
    certificate = threshold(y, x, require=require)
    assert (certificate.threshold, certificate.claims, certificate.passed) == (None, (), False)
    assert "not a guarantee" in str(certificate)
    assert certificate.details["advice"]
    assert all(threshold(y, x, require=choice).passed for choice in certificate.details["advice"])


@pytest.mark.parametrize("metric", ["precision", "recall", "false_positive_rate"])
def test_an_edited_observed_rate_fails_without_the_data(metric):
    document = threshold(*draw(1000, 0), require="precision>=0.8").to_dict()
    assert verify(document).problems == ()
    document["details"]["observed"][metric] += 0.01
    assert "observed rates" in verify(document).problems[0]


def test_an_edited_curve_fails_with_the_data():
    table = dict(zip(("label", "score"), draw(300, 0), strict=True))
    document = threshold_table(table, require="recall>=0.8").to_dict()
    assert verify(document, data=table).problems == ()
    document["details"]["curve"]["false_positive"][-1] -= 1
    assert not verify(document, data=table).valid


def test_candidates_share_delta():
    y, x = draw(500, 0)
    paid = threshold(y, x, require="recall>=0.8", candidates=10)
    assert paid.threshold == threshold(y, x, require="recall>=0.8", delta=0.005).threshold
    assert paid.threshold < threshold(y, x, require="recall>=0.8").threshold


def test_scores_that_run_the_other_way_are_pointed_out():
    y, x = draw(300, 0)
    assert "negate" in threshold(y, -x, require="precision>=0.9").notes[-1]


def test_one_class_alone_proves_only_what_it_can():
    assert not threshold([0] * 100, range(100), require="recall>=0.5").passed
    assert threshold([0] * 100, range(100), require="fpr<=0.1").details["observed"]["recall"] is None


def test_a_file_is_read_as_people_save_it(tmp_path):
    y, x = draw(300, 0)
    rows = [f"{'spam' if spam else 'ham'};{score:.3f}".replace(".", ",") for spam, score in zip(y, x, strict=True)]
    (tmp_path / "mail.csv").write_text("\n".join(["Label;Score", *rows, ";0,5"]))
    certificate = threshold_table(tmp_path / "mail.csv", positive="Spam", require="recall>=0.8")
    assert certificate.threshold == threshold(y, x.round(3), require="recall>=0.8").threshold
    assert (certificate.data.rows_used, certificate.data.rows_skipped) == (300, 1)


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({}, {"require": "error<=0.1"}, "floor on precision"),
        ({}, {"require": "recall<=0.9"}, "floor on precision"),
        ({}, {"require": []}, "Say what"),
        ({}, {"require": ["recall>=0.9", "tpr>=0.8"]}, "same metric"),
        ({}, {"score": "label", "label": "label"}, "cannot be the score"),
        ({"label": ["a", "b"]}, {}, "--positive"),
        ({"label": [None, None]}, {}, "no rows with a label"),
        ({"score": [None, None]}, {}, "no scores"),
        ({"score": [0.1, np.inf]}, {}, "infinit"),
        ({"score": ["low", "high"]}, {}, "low|high"),
        ({"score_2": [1, 2]}, {}, "--score"),
        ({"fold": [1, 2]}, {}, "cross-validated"),
    ],
)
def test_mistaken_requests_name_their_cure(table, options, message):
    with pytest.raises(InputError, match=message):
        threshold_table({"label": [0, 1], "score": [0.1, 0.9]} | table, **{"require": "recall>=0.9"} | options)


@pytest.mark.parametrize(
    ("columns", "classes", "positive"),
    [
        (["proba_0", "proba_1"], [0, 1], None),
        (["prob0", "prob1"], [0, 1], None),
        (["prob_ham", "prob_spam"], ["ham", "spam"], "spam"),
    ],
)
def test_of_a_chance_for_each_class_that_of_the_positive_one_is_the_score(columns, classes, positive):
    chances = np.random.default_rng(0).random(400)
    label = np.array(classes)[1 * (np.random.default_rng(1).random(400) < chances)]
    frame = {"label": label, columns[0]: 1 - chances, columns[1]: chances}
    assert threshold_table(frame, positive=positive, require="recall>=0.8").settings["score"] == columns[1]
    with pytest.raises(InputError, match="Name it with --score"):
        threshold_table(frame | {columns[0]: chances**2}, positive=positive, require="recall>=0.8")


def test_a_column_of_words_is_no_second_score(tmp_path):
    lines = (f"{row % 2},{0.6 * (row % 2) + row / 1000},model\n" for row in range(300))
    (path := tmp_path / "scores.csv").write_text("label,score,score_source\n" + "".join(lines))
    assert "Took 'score' for the scores." in threshold_table(path, require="precision>=80%").notes
