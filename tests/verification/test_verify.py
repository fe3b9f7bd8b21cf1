import copy
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from flint import arb, ctx
from hypothesis import given
from hypothesis import strategies as st
from oracles import binomial_cdf, mp
from scipy import stats

from pacwise import Certificate, InputError, certify, certify_counts, certify_table, verify
from pacwise.verification._methods import _tails

FROZEN = Path(__file__).parents[1] / "frozen"
LOSSES = np.random.default_rng(0).random(50)
KINDS = {
    "plain": lambda: certify_counts(30, 1000),
    "huge": lambda: certify_counts(4 * 10**11, 10**12, two_sided=True),
    "bits": lambda: certify_counts(100, 10**6, bits=10_000, metric="accuracy"),
    "lenient": lambda: certify_counts(30, 1000, delta=0.9),
    "pool": lambda: certify_counts(3, 500, population=2000, two_sided=True),
    "large pool": lambda: certify_counts(10**5, 10**7, population=10**8),
    "pool recall": lambda: certify([1] * 30, [1] * 25 + [0] * 5, metric="recall", population=100),
    "hoeffding": lambda: certify_counts(300, 1000, method="textbook", two_sided=True),
    "consistent": lambda: certify_counts(0, 1000, method="textbook", require="error<=0.01"),
    "vc": lambda: certify_counts(100, 1000, vc_dim=10, two_sided=True),
    "vc textbook": lambda: certify_counts(100, 10**5, vc_dim=10, method="textbook"),
    "losses": lambda: certify(loss=5 * LOSSES - 1, loss_range=(-1, 4), two_sided=True),
    "textbook losses": lambda: certify(loss=LOSSES, method="textbook", two_sided=True),
    "clusters": lambda: certify(correct=LOSSES > 0.2, cluster=np.arange(50) // 2, metric="accuracy"),
}


@pytest.mark.long
@pytest.mark.parametrize("kind", KINDS)
def test_a_certificate_verifies_and_a_bound_a_hair_tighter_does_not(kind):
    document = KINDS[kind]().to_dict()
    assert verify(document).problems == ()
    claim = document["claims"][0]
    for side, direction in (("upper", -1), ("lower", 1)):
        if claim["side"] in (side, "both"):
            edited = {**document, "claims": [{**claim, side: claim[side] + direction * abs(claim[side]) * 1e-7}]}
            assert "tighter than the evidence" in verify(edited).problems[0]


@pytest.fixture
def rows(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("label,a,b\n" + "1,1,1\n0,0,1\n" * 10 + "1,0,0\n" * 3 + "0,0,0\n" * 77)
    return path


EDITS = {
    "delta": lambda c: c.update(delta=0.01),
    "share": lambda c: c["claims"][0].update(log_delta=-3.0),
    "estimate": lambda c: c["claims"][0].update(estimate=0.01),
    "count": lambda c: c["claims"][0].update(count=1),
    "n": lambda c: c["claims"][0].update(n=1000, estimate=0.003),
    "unclaimed side": lambda c: c["claims"][0].update(lower=0.01),
    "side": lambda c: c["claims"][0].update(side="both"),
    "opposite": lambda c: c["claims"][0].update(opposite=0.029),
    "method": lambda c: c["claims"][0].update(method="trust me"),
    "pool": lambda c: c["claims"][0].update(method="hypergeometric", parameters={"population": 100}, upper=0.03),
    "candidates": lambda c: c["settings"].update(candidates=1000),
    "status": lambda c: c["requirements"][0].update(status="proven"),
    "dropped verdicts": lambda c: c.update(requirements=[]),
    "selected": lambda c: c.update(selected="a"),
    "rows": lambda c: c["data"].update(rows_used=1000),
    "no assumptions": lambda c: c.update(assumptions=[]),
    "no claims": lambda c: c.update(claims=[]),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_that_flatters_fails(rows, edit):
    document = certify_table(rows, require="error<=0.05").to_dict()
    assert verify(document)
    EDITS[edit](document)
    assert not verify(document)


def _restate(document, settings=None, **claim):
    document["settings"].update(settings or {})
    document["claims"][0].update(claim)


SUBTLE = {
    "a pool that the assumptions do not mention": (
        lambda: certify_counts(30, 1000),
        lambda c: _restate(
            c, {"population": 1000}, method="hypergeometric", parameters={"population": 1000}, upper=0.03
        ),
    ),
    "fewer candidates than the assumptions": (
        lambda: certify_counts(30, 1000, candidates=1000),
        lambda c: _restate(c, {"candidates": 1}, log_delta=-3.0, upper=0.041),
    ),
    "a rate with a narrow range": (
        lambda: certify_counts(30, 1000, method="textbook"),
        lambda c: _restate(c, {"loss_range": [0, 0.001]}, parameters={"range": [0, 0.001]}, upper=0.001),
    ),
    "a mean below its histogram": (
        lambda: certify(loss=LOSSES, method="textbook"),
        lambda c: _restate(c, estimate=0.1, upper=0.4),
    ),
    "delta moved between claims": (
        lambda: certify(correct=LOSSES > 0.2, by=LOSSES > 0.5),
        lambda c: [
            claim.update(log_delta=log, upper=1.0) for claim, log in zip(c["claims"], [-30, -3.1, -30], strict=True)
        ],
    ),
    "a group left out": (lambda: certify(correct=LOSSES > 0.2, by=LOSSES > 0.5), lambda c: c["claims"].pop()),
    "all groups left out": (
        lambda: certify(correct=LOSSES > 0.2, by=LOSSES > 0.5),
        lambda c: c.update(claims=c["claims"][:1]),
    ),
}


@pytest.mark.parametrize("edit", SUBTLE)
def test_edits_that_keep_the_arithmetic_right_fail_too(edit):
    make, change = SUBTLE[edit]
    change(document := make().to_dict())
    assert not verify(document)


def test_a_consistent_forgery_is_caught_only_by_the_data(rows):
    honest = certify_table(rows)
    assert verify(honest, data=rows).recounted
    assert verify(honest, data=rows).valid
    forged = honest.to_dict()
    forged["claims"][0].update(count=0, estimate=0.0)
    assert verify(forged)
    assert "rests on 0 of 100, but the data has 3 of 100" in verify(forged, data=rows).problems[0]
    rows.write_text(rows.read_text().replace("\n", "\r\n"))
    assert "SHA-256" in verify(honest, data=rows).problems[0]


def test_the_command_exits_0_1_or_2(cli, rows, tmp_path):
    path = tmp_path / "certificate.json"
    assert cli("certify", rows, "--out", path).status == 0
    assert cli("verify", path, "--data", rows, "--json").json["valid"]
    path.write_text(path.read_text().replace('"delta": 0.05', '"delta": 0.001'))
    assert cli("verify", path).status == 1
    assert cli("verify", rows).status == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not JSON"),
        ("[1]", "not a JSON object"),
        ("[" * 100_000, "nested too deeply"),
        ('{"format": "pacwise-certificate/2"}', "Upgrade"),
        ('{"format": "pacwise-certificate/1"}', "has no 'kind'"),
        ('{"delta": NaN}', "finite"),
        ('{"delta": 0.05, "delta": 0.5}', "twice"),
    ],
    ids=lambda value: value[:20],
)
def test_a_damaged_file_gets_our_own_error(tmp_path, text, message):
    (path := tmp_path / "certificate.json").write_text(text)
    with pytest.raises(InputError, match=message):
        Certificate.load(path)


@pytest.mark.long
def test_any_value_anywhere_gives_a_verdict_or_our_own_error():
    random = np.random.default_rng(0)
    junk = [None, True, -1, 0, 10**30, 1e308, -1e308, 0.5, "", "x", [], [None], {}, {"a": 1}]
    documents = [KINDS[kind]().to_dict() for kind in ("pool", "losses", "vc", "consistent")]
    outcomes = set()
    for trial in range(400):
        node = document = copy.deepcopy(documents[trial % len(documents)])
        while True:
            keys = list(node) if isinstance(node, dict) else range(len(node))
            key = "claims" if node is document and trial % 3 else keys[random.integers(len(keys))]
            if not (isinstance(node[key], dict | list) and node[key] and random.random() < 0.9):
                break
            node = node[key]
        node[key] = junk[random.integers(len(junk))]
        try:
            outcomes.add(verify(document).valid)
        except InputError:
            outcomes.add("refused")
    assert outcomes == {True, False, "refused"}


def test_the_frozen_certificate_opens_whole_and_verifies():
    path = FROZEN / "certificate-1-certify.json"
    assert Certificate.load(path).to_dict() == json.loads(path.read_text())
    assert verify(path).valid


def test_verifying_loads_none_of_the_code_that_computes_bounds():
    code = (
        "import sys, pacwise; assert pacwise.verify(sys.argv[1]);"
        "assert not [name for name in sys.modules if name.startswith(('pacwise.bounds', 'pacwise.evaluation'))]"
    )
    subprocess.run([sys.executable, "-c", code, FROZEN / "certificate-1-certify.json"], check=True)


@given(st.integers(1, 400), st.floats(0, 1), st.floats(0.001, 0.999), st.integers(0, 400))
def test_the_balls_hold_the_true_tails(n, share, p, spare):
    k, pool = round(n * share), n + spare
    with ctx.workprec(128):
        assert _tails.binomial_cdf(k, n, arb(p)).overlaps(arb(mp.nstr(binomial_cdf(k, n, p), 50)) * arb(1, 1e-30))
        tail = _tails.hypergeometric_cdf(k, n, round(p * pool), pool)
    assert float(tail) == pytest.approx(stats.hypergeom.cdf(k, pool, round(p * pool), n), rel=1e-9)


def test_blocks_of_terms_enclose_the_sum_of_single_terms(monkeypatch):
    with ctx.workprec(128):
        single = _tails.binomial_cdf(39_700, 10**5, arb(0.4))
        monkeypatch.setattr(_tails, "_block", lambda *_: 16)
        blocked = _tails.binomial_cdf(39_700, 10**5, arb(0.4))
    assert blocked.contains(single)
    assert blocked.rad() < 0.01 * single
