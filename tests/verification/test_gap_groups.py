"""A gap in a rate of all rows must account for every row."""

import pytest

import pacwise


@pytest.mark.long
@pytest.mark.parametrize("metric", ["selection_rate_gap", "error_gap"])
def test_a_group_cannot_be_left_out_of_a_gap(metric):
    labels = [0, 1] * 60
    edited = pacwise.certify(labels, labels, by=list("aabbcc") * 20, metric=metric).to_dict()
    assert pacwise.verify(edited).problems == ()
    (claim,) = edited["claims"]
    claim["n"] = 80
    for key in ("groups", "hits", "sizes"):
        claim["parameters"][key].pop()
    assert any("120 rows were used" in problem for problem in pacwise.verify(edited).problems)
