"""Every metric, through every command, gives the right estimate or a clear refusal."""

import inspect

import numpy as np
import polars as pl
import pytest
from sklearn import metrics as peer

import pacwise
from pacwise.designs import DESIGNS
from pacwise.methods import METHOD_NAMES
from pacwise.metrics import METRICS
from pacwise.verification._designs import AUDITS
from pacwise.verification._methods import CHECKS, check_of

RANDOM = np.random.default_rng(0)
TRUTH = (RANDOM.random(400) < 0.3).astype(int)
SCORES = np.round(0.3 * TRUTH + 0.7 * RANDOM.random(400), 3)
GUESS, RIVAL = (SCORES >= 0.55).astype(int), (SCORES >= 0.4).astype(int)

# A metric that a command answers for must be listed here, with its value by scikit-learn.
VALUES = {
    "accuracy": peer.accuracy_score,
    "balanced_accuracy": peer.balanced_accuracy_score,
    "brier": lambda y, p: peer.brier_score_loss(y, SCORES),
    "error": peer.zero_one_loss,
    "f1": peer.f1_score,
    "f1_macro": lambda y, p: peer.f1_score(y, p, average="macro"),
    "false_negative_rate": lambda y, p: 1 - peer.recall_score(y, p),
    "false_positive_rate": lambda y, p: 1 - peer.recall_score(y, p, pos_label=0),
    "jaccard": peer.jaccard_score,
    "kappa": peer.cohen_kappa_score,
    "mcc": peer.matthews_corrcoef,
    "loss": peer.zero_one_loss,
    "npv": lambda y, p: peer.precision_score(y, p, pos_label=0),
    "precision": peer.precision_score,
    "precision_macro": lambda y, p: peer.precision_score(y, p, average="macro"),
    "recall": peer.recall_score,
    "recall_macro": lambda y, p: peer.recall_score(y, p, average="macro"),
    "roc_auc": lambda y, p: peer.roc_auc_score(y, SCORES),
    "selection_rate": lambda y, p: p.mean(),
    "specificity": lambda y, p: peer.recall_score(y, p, pos_label=0),
}
COMMANDS = {
    "certify": ["certify", "rows.csv", "--prediction", "a"],
    "scores": ["certify", "rows.csv", "--score", "score"],
    "cutoff": ["certify", "rows.csv", "--score", "score", "--cutoff", 0.55],
    "pool": ["certify", "rows.csv", "--prediction", "a", "--population", 1000],
    "census": ["certify", "rows.csv", "--prediction", "a", "--population", 400],
    "textbook": ["certify", "rows.csv", "--prediction", "a", "--method", "textbook"],
    "vc": ["certify", "rows.csv", "--prediction", "a", "--vc-dim", 1],
    "clusters": ["certify", "rows.csv", "--prediction", "a", "--cluster", "id"],
    "compare": ["compare", "rows.csv", "--models", "a", "b"],
    "threshold": ["threshold", "rows.csv", "--score", "score"],
    "watch": ["watch", "rows.csv", "--prediction", "a"],
}


@pytest.fixture(autouse=True)
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pl.DataFrame({"id": range(400), "label": TRUTH, "a": GUESS, "b": RIVAL, "score": SCORES}).write_csv("rows.csv")


def true_estimate(name, certificate):
    if certificate["kind"] == "compare":
        value = VALUES[name.removesuffix("_difference")]
        return value(TRUTH, GUESS) - value(TRUTH, RIVAL)
    if certificate["kind"] == "threshold":
        cut = certificate["threshold"]
        flagged = cut <= SCORES if certificate["details"]["operator"] == ">=" else cut < SCORES
        return VALUES[name](TRUTH, flagged.astype(int))
    return VALUES[name](TRUTH, GUESS)


@pytest.mark.long
@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("name", METRICS)
def test_a_metric_is_estimated_rightly_or_refused(cli, name, command):
    rule = f"{name}>=0.4" if METRICS[name].higher_is_better else f"{name}<=0.6"
    run = cli(*COMMANDS[command], "--require", rule, "--json", "--out", "c.json")
    if run.status == 2:
        assert run.err.startswith("Error: ")
        assert any(word in run.err for word in (name, METRICS[name].words, "--")), "it names the metric or an option"
        return
    for claim in run.json["claims"]:
        if not claim["parameters"].get("set_aside"):
            assert claim["estimate"] == pytest.approx(true_estimate(name, run.json))
        assert claim["lower"] <= claim["estimate"] <= claim["upper"]
    assert pacwise.verify("c.json", data="rows.csv").problems == ()


@pytest.mark.parametrize("name", ["npv", "f1", "jaccard", "selection_rate"])
def test_certify_answers_for_the_metrics_that_rest_on_one_rate(cli, name):
    run = cli(*COMMANDS["certify"], "--metric", name, "--markdown")
    assert run.status == 0
    assert METRICS[name].words in run.out
    assert f"{100 * VALUES[name](TRUTH, GUESS):.2f}%" in run.out


def test_every_method_has_its_check_and_every_design_its_audit():
    assert CHECKS.keys() == METHOD_NAMES
    assert all(callable(check_of(name).check) for name in CHECKS)
    assert AUDITS.keys() == {design.__name__ for design in DESIGNS}


@pytest.mark.parametrize(("key", "problem"), [("metric", "unknown metric"), ("method", "unknown method")])
def test_verify_refuses_a_name_that_it_does_not_know(key, problem):
    document = pacwise.certify_counts(3, 1000).to_dict()
    document["claims"][0][key] = "novel"
    assert problem in pacwise.verify(document).problems[0]
    with pytest.raises(pacwise.InputError, match="kind"):
        pacwise.verify({**document, "kind": "novel"})


@pytest.mark.parametrize("function", [pacwise.certify_table, pacwise.compare_table])
def test_shared_options_show_in_the_signature_and_the_help(function):
    assert {"label", "delta", "cluster"} <= inspect.signature(function).parameters.keys()
    assert "label: The column of true labels." in function.__doc__
    with pytest.raises(TypeError, match="lable"):
        function("rows.csv", lable="label")
