"""A pass under --verdict-only is about the groups and classes that appear, and must hold when rare ones fail."""

import itertools
import math

import polars as pl
import pytest

import pacwise

DELTA = 0.05
LABELS = list("abc") * 40
ROWS = pl.DataFrame({"y": LABELS, "p": LABELS, "sex": list("fm") * 60, "age": list("yyoo") * 30})


def gate(require, **options):
    return pacwise.certify_table(ROWS, label="y", prediction="p", require=require, verdict_only=True, **options)


def chance_of_a_false_pass(rows, n, passes):
    """`rows` maps each kind of row to its chance, and whether it is in a group or class that fails."""
    total = 0.0
    for sample in itertools.combinations_with_replacement(rows, n):
        if any(rows[row][1] for row in sample) and passes(sample):
            orders = math.factorial(n) / math.prod(math.factorial(sample.count(row)) for row in set(sample))
            total += orders * math.prod(rows[row][0] for row in sample)
    return total


@pytest.mark.long
@pytest.mark.parametrize("rate", [0.0499, 0.0249])
def test_rare_groups_of_several_columns_do_not_each_get_a_chance_to_pass(rate):
    # The rare groups share their mistakes, so each is right at `rate` and together they are right more often.
    right = 0.5 / (1 / rate + 3)
    rows = {(1, *("rare" if place == own else "usual" for place in range(4))): (right, True) for own in range(4)}
    rows[0, *["rare"] * 4] = (right * (1 / rate - 1), True)
    rows[1, *["usual"] * 4] = (0.5, False)

    def passes(sample):
        frame = pl.DataFrame(sample, schema=["ok", *"abcd"], orient="row")
        require = f"accuracy>{rate}"
        return pacwise.certify_table(frame, correct="ok", by=list("abcd"), require=require, verdict_only=True).passed

    assert chance_of_a_false_pass(rows, 2, passes) <= DELTA


@pytest.mark.parametrize("jaccard", [0.0499, 0.0249])
def test_two_classes_that_are_taken_for_each_other_do_not_each_get_a_chance_to_pass(jaccard):
    hit = jaccard / (1 + jaccard)
    rows = {"aa": (hit, True), "bb": (hit, True), "ab": (1 - 2 * hit, True)}

    def passes(sample):
        labels, predictions = map(list, zip(*sample, strict=True))
        options = {"require": f"jaccard>{jaccard}", "per_class": True, "verdict_only": True}
        return labels == predictions and pacwise.certify(labels, predictions, **options).passed

    assert chance_of_a_false_pass(rows, 1, passes) <= DELTA


@pytest.mark.long
@pytest.mark.parametrize(
    ("require", "options", "parts"),
    [
        (["accuracy>=0.5"], {"by": "sex"}, {1}),
        (["accuracy>=0.5", "f1_macro>=0.3"], {}, {1}),
        (["accuracy>=0.5"], {"by": ["sex", "age"]}, {1, 2}),
        (["error_gap<=0.5"], {"by": ["sex", "age"]}, {2}),
        (["recall>=0.5"], {"per_class": True}, {1}),
        (["recall>=0.5", "precision>=0.5"], {"per_class": True}, {2}),
        (["f1>=0.5"], {"per_class": True}, {2}),
        (["f1>=0.5", "recall>=0.5"], {"per_class": True, "classes": "a,b,c"}, {1}),
        (["f1_macro>=0.3"], {"by": "sex"}, {2, 4}),
        (["f1_macro>=0.3"], {"by": "sex", "classes": "a,b,c"}, {1}),
    ],
)
def test_delta_is_divided_only_among_the_families_that_the_sample_chooses(require, options, parts):
    certificate = gate(require, **options)
    assert certificate.passed
    assert {round(DELTA / math.exp(claim.log_delta)) for claim in certificate.claims} == parts
    assert pacwise.verify(certificate, data=ROWS).problems == ()
    edited = certificate.to_dict()
    edited["claims"][-1]["log_delta"] += 0.01
    assert any("its share of delta" in problem for problem in pacwise.verify(edited).problems)


@pytest.mark.parametrize(
    ("options", "ending"),
    [
        ({}, "%."),
        ({"metric": ["recall", "error"], "positive": "a"}, "% for the recall."),
        ({"by": "sex"}, "% for the error on all rows."),
    ],
)
def test_the_textbook_figure_says_which_claim_it_is_for(options, ending):
    text = str(pacwise.certify_table(ROWS, label="y", prediction="p", **options))
    (line,) = (line for line in text.splitlines() if "would give" in line)
    assert line.endswith(ending)
