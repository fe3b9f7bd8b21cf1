import json
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from oracles import fails_too_often
from sklearn import metrics as peer

import pacwise
from pacwise import InputError

TRUTH, GUESS = np.repeat([[1, 0, 1, 0], [1, 1, 0, 0]], [32, 12, 8, 148], axis=1)
ROWS = pl.DataFrame({"label": TRUTH, "a": GUESS, "b": np.roll(GUESS, 3), "part": np.arange(200) % 2})
CASES = {
    "fbeta": ({"beta": 2}, lambda y, p: peer.fbeta_score(y, p, beta=2)),
    "cost": (
        {"cost": "fn=100, fp=5,tp=-1"},
        lambda y, p: (peer.confusion_matrix(y, p) * [[0, 5], [100, -1]]).sum() / len(y),
    ),
    "kappa": ({}, peer.cohen_kappa_score),
    "mcc": ({}, peer.matthews_corrcoef),
}


def made(name, **more):
    return pacwise.certify(TRUTH, GUESS, metric=name, **CASES[name][0], **more)


@pytest.mark.long
@pytest.mark.parametrize("name", CASES)
def test_every_model_and_group_has_the_estimate_of_scikit_learn_and_verifies(name):
    options, value = CASES[name]
    certificate = pacwise.certify_table(ROWS, label="label", prediction=["a", "b"], by="part", metric=name, **options)
    assert len(certificate.claims) == 6
    for claim in certificate.claims:
        rows = ROWS if claim.group is None else ROWS.filter(part=int(claim.group))
        assert claim.estimate == pytest.approx(value(rows["label"], rows[claim.model]))
        assert claim.lower < claim.estimate < claim.upper
    assert pacwise.verify(certificate, data=ROWS).problems == ()
    in_engine = pacwise.certify_table(ROWS.lazy(), **certificate.settings)
    assert in_engine.claims == certificate.claims


def test_fbeta_at_one_is_f1():
    claims = pacwise.certify(TRUTH, GUESS, metric=["f1", "fbeta"], beta=1).claims
    assert claims[1].lower == pytest.approx(claims[0].lower, abs=1e-6)


@pytest.mark.long
@pytest.mark.parametrize(
    ("rule", "options", "status"),
    [
        ("kappa>=0.55", {}, "proven"),
        ("kappa>=0.6", {}, "undecided"),
        ("kappa>=0.85", {}, "refuted"),
        ("mcc>=0.55", {}, "proven"),
        ("mcc>=0.99", {}, "undecided"),
        ("fbeta>=95%", {"beta": 2}, "refuted"),
        ("cost<=8", {"cost": {"fn": 100, "fp": 5}}, "proven"),
        ("cost<=2", {"cost": {"fn": 100, "fp": 5}}, "refuted"),
    ],
)
def test_a_gate_is_judged(rule, options, status):
    certificate = pacwise.certify(TRUTH, GUESS, require=rule, **options)
    assert certificate.requirements[0].status == status
    assert pacwise.verify(certificate).problems == ()


@pytest.mark.parametrize("name", CASES)
def test_rows_of_one_class_prove_little_and_give_no_nan(name):
    certificate = pacwise.certify([0] * 9, [0] * 9, metric=name, **CASES[name][0])
    assert "nan" not in str(certificate).lower()
    assert name == "cost" or "vacuous" in str(certificate)
    assert pacwise.verify(certificate).problems == ()


def test_a_cost_in_a_pool_has_the_betting_bound_and_holds():
    random, truth = np.random.default_rng(0), (8 * 100 + 12 * 5) / 200
    drawn = [random.permutation(200)[:60] for _ in range(25)]
    found = [pacwise.certify(TRUTH[rows], GUESS[rows], cost="fn=100,fp=5", population=200) for rows in drawn]
    assert found[0].claims[0].method == "betting"
    assert pacwise.verify(found[0]).problems == ()
    assert not fails_too_often(sum(each.claims[0].upper < truth for each in found), 25, 0.05)
    assert fails_too_often(sum(each.claims[0].estimate < truth for each in found), 25, 0.05)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metric": "fbeta"}, "--beta 2"),
        ({"metric": "cost"}, "--cost fn=100,fp=5"),
        ({"metric": "f1", "beta": 2}, "--beta is for the metric fbeta"),
        ({"beta": 0}, "ask for precision"),
        ({"cost": "fn=100"}, "both a missed positive and a false alarm"),
        ({"cost": "fn=1,000,fp=5"}, "no comma in a number"),
        ({"cost": "fn=1,fp=5,fn=2"}, "at most once"),
        ({"cost": "fn=-100,fp=-5"}, "cannot cost less"),
        ({"cost": "fn=0,fp=0"}, "costs the same"),
        ({"cost": {"fn": float("nan"), "fp": 1}}, "finite"),
        ({"require": "mcc<=0.9"}, "or for kappa"),
        ({"metric": "kappa", "population": 1000}, "finite pool"),
        ({"beta": 2, "population": 1000}, "finite pool"),
        ({"metric": "kappa", "cluster": np.arange(200) // 2}, "--cluster"),
        ({"metric": "kappa", "vc_dim": 3}, "--vc-dim"),
    ],
)
def test_what_has_no_sound_bound_or_no_meaning_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        pacwise.certify(TRUTH, GUESS, **options)


def test_kappa_of_three_classes_is_refused():
    with pytest.raises(InputError, match="only for two"):
        pacwise.certify([0, 1, 2] * 9, [0, 1, 2] * 9, metric="kappa", positive=1)


@pytest.mark.parametrize(
    ("name", "edit", "problem"),
    [
        *(
            (name, lambda claim: claim.update(lower=claim["lower"] + 1e-4), "tighter")
            for name in ("fbeta", "kappa", "mcc")
        ),
        ("cost", lambda claim: claim.update(upper=claim["upper"] - 1e-3), "tighter"),
        ("kappa", lambda claim: claim.update(estimate=0.9), "estimate does not follow"),
        ("kappa", lambda claim: claim["parameters"]["confusion"].update(tn=1000), "n rows"),
        ("mcc", lambda claim: claim.update(lower=-0.5), "tighter"),
        ("mcc", lambda claim: claim.update(opposite=0.99), "tighter"),
        ("fbeta", lambda claim: claim["parameters"].update(beta=3), "does not apply"),
        ("cost", lambda claim: claim["parameters"].update(range=[-1, 50]), "does not apply"),
    ],
)
def test_an_edited_claim_is_caught(name, edit, problem):
    document = json.loads(json.dumps(made(name).to_dict()))
    edit(document["claims"][0])
    assert problem in " ".join(pacwise.verify(document).problems)


def test_losses_of_0_and_1_get_the_binomial_bound_and_a_pool_keeps_betting():
    losses = [1.0] * 3 + [0.0] * 997
    (claim,) = pacwise.certify(loss=losses).claims
    assert (claim.method, claim.upper) == ("gaffke", pytest.approx(pacwise.bounds.binomial_upper(3, 1000), rel=1e-13))
    in_pool = pacwise.certify(loss=losses, population=5000).to_dict()
    assert in_pool["claims"][0]["method"] == "betting"
    in_pool["claims"][0]["method"] = "gaffke"
    assert "does not apply" in pacwise.verify(in_pool).problems[0]


@pytest.mark.parametrize(
    "path", sorted((Path(__file__).parents[1] / "frozen" / "gaffke").iterdir()), ids=lambda path: path.stem
)
def test_frozen_certificates_verify(path):
    assert pacwise.verify(path).problems == ()


def test_kappa_and_mcc_fail_together_and_so_share_one_part_of_delta():
    both = pacwise.certify(TRUTH, GUESS, metric=["kappa", "mcc"])
    assert [claim.lower for claim in both.claims] == pytest.approx([made("kappa").claims[0].lower] * 2)
    assert pacwise.verify(both).problems == ()
