import functools
import json
from pathlib import Path

import numpy as np
import pytest
from flint import arb, ctx
from hypothesis import example, given, settings
from hypothesis import strategies as st

import pacwise
from pacwise import Claim
from pacwise._budget import Budget
from pacwise.bounds._difference import lower_limit, plausible_rates
from pacwise.verification._methods import _difference

ROW = np.arange(700)
MARKS = {"old": ROW >= 40, "new": (ROW < 30) | (ROW >= 52), "poor": ROW >= 90}
SCORES = {"label": (ROW >= 400) ^ (ROW % 40 == 0), "score": ROW / 7}
DATA = {"compare": MARKS, "rank": MARKS, "threshold": SCORES, "watch": MARKS}


@functools.cache
def made(kind):
    make = {
        "compare": lambda: pacwise.compare_table(MARKS, correct=["old", "new"], require="error_difference>=0.01"),
        "rank": lambda: pacwise.compare_table(MARKS, correct="*"),
        "threshold": lambda: pacwise.threshold_table(SCORES, require=["precision>=0.9", "recall>=0.8"]),
        "watch": lambda: pacwise.watch(MARKS, correct="new", require="error<=0.06", expected=0.03),
    }
    return make[kind]().to_json()


def edited(kind, changes):
    document = json.loads(made(kind))
    for path, value in changes.items():
        *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
        functools.reduce(lambda node, key: node[key], parents, document)[last] = value
    return document


@pytest.mark.parametrize("kind", DATA)
def test_todays_certificates_and_those_of_the_first_format_verify_with_their_data(kind):
    frozen = Path(__file__).parents[1] / "frozen" / f"{kind}-certificate-1.json"
    for certificate in (json.loads(made(kind)), frozen):
        assert pacwise.verify(certificate, data=DATA[kind]).problems == ()


@pytest.mark.long
@settings(max_examples=20)
@given(
    st.integers(0, 60), st.integers(0, 60), st.sampled_from([0, 1, 50, 10**7]), st.sampled_from([-0.1, -3, -15, -99])
)
@example(3000, 5, 10**4, -3)
@example(0, 400, 0, -99)
def test_a_limit_on_the_difference_is_proven_and_a_tighter_one_is_not(a, b, rest, log_delta):
    n, side = max(1, a + b + rest), Budget(log_delta).split(2)
    lower = lower_limit(a, b, n, side)
    parameters = {"only_a": a, "only_b": b, "range": [-1, 1], "plausible": plausible_rates(a, b, n, side).tolist()}
    fields = {"model": "m", "metric": "error_difference", "side": "both", "method": "difference", "upper": 1}
    claim = Claim(
        **fields, n=n, count=a - b, estimate=(a - b) / n, lower=lower, log_delta=log_delta, parameters=parameters
    )
    with ctx.workprec(192):
        share = arb(log_delta) - arb.const_log2()
        assert _difference.check(claim, "lower", lower, share)
        assert not _difference.check(claim, "lower", lower + 0.1 * (1 + (a + b) ** 0.5) / n, share)


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("compare", {"claims.0.lower": 0.0085}),
        ("compare", {"claims.0.upper": 0.044}),
        ("compare", {"claims.0.parameters.plausible": [[0.04, 0.05], [0.01, 0.02], [0.05, 0.07]]}),
        ("compare", {"claims.0.parameters.only_b": 2}),
        ("compare", {"claims.0.parameters.only_b": "12"}),
        ("compare", {"claims.0.side": "lower", "claims.0.upper": 1}),
        ("compare", {"claims.0.model": "new - old"}),
        ("compare", {"selected": "old"}),
        ("compare", {"requirements.0.status": "proven"}),
        ("compare", {"requirements": []}),
        ("compare", {"settings.candidates": 20}),
        ("compare", {"settings.cluster": "patient"}),
        ("compare", {"details.errors.new": 0.001}),
        ("compare", {"delta": 0.01}),
        ("rank", {"claims.1.lower": 0.01}),
        ("rank", {"claims.0.log_delta": -4.0}),
        ("rank", {"claims.0.parameters.only_a": 300, "claims.0.parameters.only_b": 282}),
        ("rank", {"details.worse": ["poor"]}),
        ("rank", {"selected": "old"}),
        ("rank", {"settings.models": ["old", "new", "poor", "hidden"]}),
        ("threshold", {"threshold": 10.0}),
        ("threshold", {"threshold": None}),
        ("threshold", {"details.operator": ">="}),
        ("threshold", {"claims.1.lower": 0.81}),
        ("threshold", {"claims.1.count": 200, "claims.1.estimate": 200 / 302}),
        ("threshold", {"claims": []}),
        ("threshold", {"details.observed.precision": 1.0}),
        ("threshold", {"settings.candidates": 2}),
        ("watch", {"claims.0.upper": 0.059}),
        ("watch", {"claims.0.count": 35, "claims.0.estimate": 0.05}),
        ("watch", {"claims.0.parameters.expected": 0.031}),
        ("watch", {"claims.0.method": "binomial"}),
        ("watch", {"requirements.0.status": "refuted"}),
        ("watch", {"delta": 1e-9, "claims.0.log_delta": -21}),
    ],
)
def test_an_edited_certificate_fails(kind, changes):
    assert not pacwise.verify(edited(kind, changes)).valid


@pytest.mark.parametrize(
    ("kind", "changes"),
    [
        ("rank", {"claims.1.parameters.only_a": 69, "claims.1.parameters.only_b": 1}),
        ("threshold", {"threshold": 9.0, "claims.0.parameters.threshold": 9.0, "claims.1.parameters.threshold": 9.0}),
        ("watch", {"claims.0.count": 7, "claims.0.estimate": 0.01}),
    ],
)
def test_a_consistent_forgery_fails_against_the_data(kind, changes):
    assert pacwise.verify(edited(kind, changes)).valid
    assert not pacwise.verify(edited(kind, changes), data=DATA[kind]).valid
