"""Choosing which rows to answer, and what a cut-off owes to chance."""

from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import pacwise
from pacwise import InputError, threshold, threshold_table, verify

FROZEN = Path(__file__).parents[1] / "frozen"
ROW = np.arange(700)
ANSWERS = {"correct": (ROW % 40 > 0) & ((ROW >= 200) | (ROW % 2 == 0)), "confidence": ROW / 700}


@pytest.mark.long
def test_the_error_among_answered_rows_is_kept_where_the_plain_reading_of_the_curve_breaks_it():
    random, broken, answered = np.random.default_rng(0), np.zeros(2), 0
    for _ in range(60):
        confidence = random.random(400)  # wrong with a chance of 0.6(1 - confidence), so 10% wrong above 2/3
        right = random.random(400) > 0.6 * (1 - confidence)
        found = threshold_table({"ok": right, "confidence": confidence}, correct="ok", require="error<=10%", delta=0.2)
        order = np.argsort(-confidence)
        plain = confidence[order][np.flatnonzero(np.cumsum(~right[order]) <= 0.1 * np.arange(1, 401))[-1]]
        broken += (found.threshold or 1) < 2 / 3, plain < 2 / 3
        answered += found.passed
    assert stats.binom.sf(broken[0] - 1, 60, 0.2) > 0.01 > stats.binom.sf(broken[1] - 1, 60, 0.2)
    assert answered > 30


def test_the_command_reports_the_share_answered_and_verifies(cli, tmp_path):
    rows = zip(ANSWERS["correct"], ANSWERS["confidence"], strict=True)
    (path := tmp_path / "answers.csv").write_text("ok,confidence\n" + "".join(f"{ok},{sure}\n" for ok, sure in rows))
    options = "--correct", "ok", "--score", "confidence", "--require", "error<=10%"
    run = cli("threshold", path, *options, "--out", tmp_path / "c.json", "--report", tmp_path / "page.html")
    certificate = pacwise.Certificate.load(tmp_path / "c.json")
    answered = ANSWERS["confidence"] > certificate.threshold
    assert (certificate.claims[0].count, certificate.claims[0].n) == (
        (~ANSWERS["correct"][answered]).sum(),
        answered.sum(),
    )
    assert f"answers {answered.mean():.2%} of the rows" in run.out
    assert verify(certificate, data=path).problems == ()


def test_predictions_are_marked_against_the_labels_and_a_missing_one_is_wrong():
    labels = [None if row % 9 == 0 else "a" for row in ROW]
    guesses = ["a" if right else None if row % 80 == 0 else "b" for row, right in enumerate(ANSWERS["correct"])]
    table = {"label": labels, "guess": guesses, "confidence": ANSWERS["confidence"]}
    found = threshold_table(table, prediction="guess", require=["accuracy>=0.9", "selection_rate>=0.5"])
    marked = {name: values[ROW % 9 > 0] for name, values in ANSWERS.items()}
    assert found.claims == threshold_table(marked, correct="correct", require=found.settings["require"]).claims != ()
    assert verify(found, data=table).problems == ()


@pytest.mark.parametrize(
    ("edit", "problem"),
    [
        (lambda document: document["details"]["observed"].update(share_answered=0.99), "observed rates"),
        (lambda document: document["settings"].update(seed=1), "not a test"),
        (lambda document: document["settings"].pop("correct"), "cannot be checked"),
    ],
)
def test_a_frozen_certificate_verifies_and_an_edited_one_does_not(edit, problem):
    document = pacwise.Certificate.load(FROZEN / "threshold-certificate-ladder.json").to_dict()
    assert verify(document, data=ANSWERS).problems == ()
    edit(document)
    assert problem in " ".join(verify(document).problems)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"require": "recall>=0.9"}, "error or the accuracy"),
        ({"require": "error>=0.1"}, "error or the accuracy"),
        ({"positive": 1}, "--positive"),
        ({"score": "correct"}, "cannot be the score"),
    ],
)
def test_a_mistaken_request_names_its_cure(options, cause):
    with pytest.raises(InputError, match=cause):
        threshold_table(ANSWERS, **{"correct": "correct", "require": "error<=0.1"} | options)


def test_without_a_seed_the_order_of_the_rows_does_not_matter_and_with_one_the_certificate_assumes_it():
    y, scores, order = ANSWERS["correct"], ANSWERS["confidence"], np.random.default_rng(0).permutation(700)
    plain, seeded = (
        threshold(y, scores, require="precision>=0.9"),
        threshold(y, scores, require="precision>=0.9", seed=3),
    )
    assert plain.claims == threshold(y[order], scores[order], require="precision>=0.9").claims
    assert (plain.claims[0].method, plain.settings["seed"]) == ("cutoff-ladder", None)
    assert (seeded.claims[0].method, seeded.assumptions[:-1]) == ("cutoff", plain.assumptions)
    assert verify(seeded).problems == ()
    assert "left out" in verify(seeded.to_dict() | {"assumptions": plain.assumptions}).problems[0]


def test_a_seed_gives_what_it_gave_in_the_first_release():
    frozen = pacwise.Certificate.load(FROZEN / "threshold-certificate-1.json")
    found = threshold((ROW >= 400) ^ (ROW % 40 == 0), ROW / 7, require=frozen.settings["require"], seed=0)
    assert found.claims == frozen.claims


def test_a_perfect_scorer_with_110_positives_in_500_proves_a_precision_of_95_percent():
    found = threshold(np.arange(500) >= 390, range(500), require="precision>=0.95")
    assert found.details["observed"]["recall"] == 1


def test_an_open_doubt_stops_the_search():
    twice = {"id": [f"q-{row % 350}" for row in ROW], **ANSWERS}
    with pytest.raises(InputError, match="--assume independent-rows"):
        threshold_table(twice, correct="correct", require="error<=0.1")
    found = threshold_table(twice, correct="correct", require="error<=0.1", assume="independent-rows")
    assert ([doubt.accepted for doubt in found.doubts], verify(found, data=twice).problems) == ([True], ())
