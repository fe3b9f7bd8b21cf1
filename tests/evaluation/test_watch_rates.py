"""Watching a metric that has a positive class, and the doubts about what is watched."""

import io
import json
import shutil
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from scipy import stats
from sklearn import metrics as peer

import pacwise
from pacwise import InputError, Monitor, watch

FROZEN = Path(__file__).parents[1] / "frozen"
ROW = np.arange(300)
TRUTH, GUESS = ROW % 3 == 0, (ROW % 3 == 0) ^ (ROW % 7 == 0)
ROWS = pl.DataFrame({"id": [f"mail-{row}" for row in ROW], "label": TRUTH, "prediction": GUESS}).with_columns(
    pl.col("label", "prediction").replace_strict({True: "spam", False: "ham"})
)
VALUES = {
    "precision": peer.precision_score(TRUTH, GUESS),
    "recall": peer.recall_score(TRUTH, GUESS),
    "false_positive_rate": GUESS[~TRUTH].mean(),
    "npv": peer.precision_score(~TRUTH, ~GUESS),
    "selection_rate": GUESS.mean(),
    "f1": peer.f1_score(TRUTH, GUESS),
}


@pytest.fixture
def piped(monkeypatch):
    def run(text, require, **options):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(text.encode()))))
        return watch(require=require, **options)

    return run


@pytest.mark.long
@pytest.mark.parametrize("name", VALUES)
def test_a_stream_a_file_and_a_state_count_alike_and_verify(piped, tmp_path, name):
    options = {"require": f"{name}>={VALUES[name]:.2f}", "positive": "spam", "delta": 1e-6}
    whole, state = watch(ROWS, **options), tmp_path / "state.json"
    piped(ROWS[:100].write_csv(), state=state, **options)
    watch(ROWS[100:200], state=state)
    for certificate in (whole, piped(ROWS.write_csv(), **options), watch(ROWS[100:], state=state)):
        assert certificate.claims[0].estimate == pytest.approx(VALUES[name])
        assert (certificate.claims, certificate.data.rows_used) == (whole.claims, 300)
        assert pacwise.verify(certificate).problems == ()
        assert "spam as the positive class" in str(certificate)
    assert pacwise.verify(whole, data=ROWS).problems == ()


def chance_of_proof(require, hit, miss, horizon=70):
    """Summed over every path of rows that are a true positive, a false alarm or miss, or a true negative."""
    alive, proven = np.zeros((horizon + 2, horizon + 2)), 0.0
    alive[0, 0] = 1
    status = np.full(alive.shape, "undecided")
    for misses in range(horizon // 2):
        monitor = Monitor(require, delta=0.3)
        monitor.add_confusion(false_positive=misses // 2, false_negative=misses - misses // 2)
        for hits in range(horizon + 1):
            status[hits, misses] = monitor.status
            monitor.observe(True, True)
    for _ in range(horizon):
        alive = alive * (1 - hit - miss) + np.roll(alive, 1, 0) * hit + np.roll(alive, 1, 1) * miss
        proven += alive[status == "proven"].sum()
        alive[status != "undecided"] = 0
    return proven


def test_a_model_whose_f1_is_at_the_limit_is_proven_with_a_chance_of_at_most_delta():
    hit, miss = 0.6, 0.3  # F1 is 2 hit/(2 hit + miss) = 0.8
    assert 0.1 < chance_of_proof("f1>=0.8", hit, miss) <= 0.3 < chance_of_proof("f1>=0.7", hit, miss)


def test_a_model_whose_recall_is_at_the_limit_is_seldom_proven_however_easy_the_negatives():
    random, proofs = np.random.default_rng(0), 0
    for _ in range(60):
        monitor, actual = Monitor("recall>=0.7", delta=0.1), random.random(200) < 0.3
        for row in zip(actual, actual & (random.random(200) < 0.7), strict=True):
            monitor.observe(*row)
        proofs += monitor.status == "proven"
    assert stats.binom.sf(proofs - 1, 60, 0.1) > 0.01


@pytest.mark.parametrize("expected", [None, 0.95, 0.5])
@pytest.mark.parametrize("require", ["f1>=0.8", "f1>0.8", "f1<0.8", "f1>0.999"])
@pytest.mark.parametrize("misses", [10, 900])
def test_a_verdict_on_f1_verifies_and_one_on_its_rate_does_not(require, expected, misses):
    monitor = Monitor(require, expected=expected)
    assert monitor.add_confusion(true_positive=900, false_negative=misses, true_negative=5000) != "undecided"
    document = monitor.certificate().to_dict()
    assert pacwise.verify(document).problems == ()
    document["claims"][0]["parameters"]["limit"] = float(require.lstrip("f1<>="))
    assert "not the test" in " ".join(pacwise.verify(document).problems)


def test_right_and_wrong_are_never_taken_for_recall(piped):
    for run in (
        lambda: Monitor("recall>=0.9").update(True),
        lambda: Monitor("recall>=0.9").add_batch(0, 100),
        lambda: piped("right\n" * 100, "recall>=0.9"),
        lambda: watch({"correct": [1] * 100}, require="recall>=0.9"),
    ):
        with pytest.raises(InputError, match=r"observe|--label"):
            run()


@pytest.mark.parametrize(
    ("lines", "options", "outcome"),
    [
        ("ham,ham spam,spam ham,", {"positive": "spam"}, (1, 2)),
        ("ham,ham ham,spam", {"positive": "Spam"}, (1, 2)),
        ("0,0 1,1 0,1", {}, (1, 2)),
        ("ham,ham spam,spam ham,?!", {"positive": "spam", "classes": "ham,spam"}, (1, 2)),
        ("ham,ham spam,spam ham,news", {"positive": "spam", "classes": "ham,spam,news"}, (0, 2)),
        ("ham,ham spam,spam TODO,ham", {"positive": "spam", "unlabelled": "TODO"}, (0, 1)),
        ("ham,ham spam,spam ham,news", {"positive": "spam"}, "--classes"),
        ("ham,ham spam,spam ham,spam", {"positive": "spma"}, "not among the labels"),
        ("ham,ham ham,ham ham,spam", {"positive": "spma"}, "--classes"),
        ("ham,ham spam,spam", {}, "--positive"),
        ("ham,ham spam,spam TODO,ham", {"positive": "spam"}, "--unlabelled"),
    ],
)
def test_the_sample_does_not_decide_what_a_false_alarm_is(piped, tmp_path, lines, options, outcome):
    (path := tmp_path / "rows.csv").write_text(text := "\n".join(["label,prediction", *lines.split(), ""]))
    for run in (lambda: piped(text, "fpr<=0.1", **options), lambda: watch(path, require="fpr<=0.1", **options)):
        if isinstance(outcome, str):
            with pytest.raises(InputError, match=outcome):
                run()
        else:
            (claim,) = run().claims
            assert (claim.count, claim.n) == outcome


def test_max_labels_counts_every_label(piped):
    certificate = piped(ROWS.write_csv(), "recall>=0.85", positive="spam", max_labels=30)
    assert (certificate.claims[0].n, certificate.data.rows_used, certificate.details["out_of_labels"]) == (10, 30, True)


def test_a_frozen_state_goes_on_and_keeps_its_positive_class(tmp_path):
    state = shutil.copy(FROZEN / "watch-state-2-f1.json", tmp_path / "state.json")
    with pytest.raises(InputError, match="cannot be changed"):
        watch(ROWS, state=state, positive="ham")
    assert watch(ROWS, state=state).claims[0].estimate == pytest.approx(VALUES["f1"])
    assert pacwise.verify(FROZEN / "watch-certificate-f1.json", data=ROWS).problems == ()


def test_examples_that_come_twice_stop_a_stream_before_its_verdict_unless_that_is_assumed_away(piped, tmp_path):
    text, state = "id,correct\n" + "".join(f"q-{row % 30},1\n" for row in range(120)), tmp_path / "state.json"
    with pytest.raises(InputError, match="--assume independent-rows"):
        piped(text, "error<=0.05", state=state)
    assert not state.exists()
    assert piped(text, "error<=0.05", state=state, assume="independent-rows").passed
    later = piped("", None, state=state)
    assert ([doubt.accepted for doubt in later.doubts], later.settings["assume"]) == ([True], ["independent-rows"])
    assert pacwise.verify(json.loads(later.to_json())).problems == ()


def test_a_column_that_is_mostly_still_to_be_marked_raises_no_doubt():
    assert watch({"id": list("abcdef"), "correct": [1, 0, *[None] * 4]}, require="error<=0.1").claims[0].n == 2


MIXED = ROWS[np.argsort(ROW**3 * 7919 % 10_007, kind="stable")]
SCORED = MIXED.drop("id").with_columns(score=ROW * 7919 % 10_007 / 10_007)


def test_a_frozen_state_knows_its_piped_lines_and_its_rows_without_ids_again(piped, tmp_path):
    """It was fed `SCORED[:150]` as a file, and `MIXED[150:]` through a pipe."""
    state = shutil.copy(FROZEN / "watch-state-2-piped.json", tmp_path / "state.json")
    with pytest.raises(InputError, match="repeat rows"):
        piped(MIXED[150:].write_csv(), None, state=state)
    claim = piped("", None, state=state).claims[0]
    assert (claim.n, claim.count) == (300, (TRUTH != GUESS).sum())
    assert watch(SCORED[:160].sample(fraction=1, shuffle=True, seed=0), state=state).claims[0].n == 310


def numbered(night):
    rows = MIXED[:60].drop("id").with_row_index("question_no", 1).sample(fraction=1, shuffle=True, seed=night)
    return rows.select(pl.format(f"r{night}-{{}}", pl.int_range(60)).alias("request_id"), pl.all())


def test_a_frozen_state_knows_numbered_rows_again(piped, tmp_path):
    """It was fed `numbered(0)` through a pipe."""
    state = shutil.copy(FROZEN / "watch-state-2-numbered.json", tmp_path / "state.json")
    with pytest.raises(InputError, match="repeat rows"):
        piped(numbered(1).write_csv(), None, state=state)
    assert piped("", None, state=state).claims[0].n == 60
