import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import pacwise
from pacwise import InputError, compare, compare_table
from pacwise._budget import Budget
from pacwise.bounds import difference_interval
from pacwise.bounds._difference import sign_test


def marks(only_a, only_b, n, both=5):
    a, b = np.ones((2, n), dtype=int)
    a[: only_a + both] = b[only_a : only_a + both + only_b] = 0
    return {"old": a, "new": b}


def ends(certificate):
    return certificate.claims[0].lower, certificate.claims[0].upper


@pytest.mark.parametrize(
    ("only_a", "only_b", "winner"), [(30, 12, "new"), (12, 30, "old"), (20, 15, None), (0, 0, None)]
)
def test_the_verdict_comes_from_the_interval(only_a, only_b, winner):
    certificate = compare_table(marks(only_a, only_b, 1000), correct="*")
    (claim,) = certificate.claims
    assert (claim.metric, claim.side, claim.estimate) == ("error_difference", "both", (only_a - only_b) / 1000)
    assert ends(certificate) == pytest.approx(difference_interval(only_a, only_b, 1000))
    assert certificate.selected == winner
    assert (claim.lower < 0 < claim.upper) == (winner is None)
    assert ("cannot tell" if winner is None else f"{winner} is better") in str(certificate)


def test_two_different_wrong_answers_are_no_disagreement_and_a_missing_one_is_wrong():
    certificate = compare(
        ["x", "x", "x", None, "y", "z"], ["y", None, "x", "x", "y", "z"], ["z", "x", "x", "y", "y", "z"]
    )
    claim = certificate.claims[0]
    assert (claim.parameters["only_a"], claim.parameters["only_b"], claim.n) == (1, 0, 5)
    assert certificate.data.rows_skipped == 1


@pytest.mark.parametrize(("limit", "status"), [("-1%", "undecided"), ("-2%", "proven"), ("2%", "refuted")])
def test_the_gate_is_on_a_minus_b(limit, status):
    certificate = compare_table(marks(20, 20, 1000), correct="*", require=f"error_difference>={limit}")
    assert (certificate.requirements[0].status, certificate.passed) == (status, status == "proven")


def test_candidates_pay_for_every_pair():
    certificate = compare_table(marks(30, 12, 1000), correct="*", candidates=5)
    assert ends(certificate) == pytest.approx(difference_interval(30, 12, 1000, 0.005))


def test_models_are_taken_in_the_order_given_and_the_rest_are_pointed_out():
    table = marks(30, 12, 1000) | {"third": np.ones(1000, dtype=int)}
    for options in ({"correct": "*"}, {"label": "label"}):
        certificate = compare_table(table | {"label": np.ones(1000, dtype=int)}, models=["new", "OLD"], **options)
        assert (certificate.claims[0].model, certificate.claims[0].count) == ("new - old", -18)
        assert "--candidates 3" in certificate.notes[-1]


def test_copies_of_a_row_add_nothing_once_they_are_clustered():
    once = marks(30, 12, 300) | {"question": np.arange(300)}
    copied = {name: np.tile(column, 5) for name, column in once.items()}
    first, second = (compare_table(table, correct=["old", "new"], cluster="question") for table in (once, copied))
    assert (ends(first), second.claims[0].n) == (ends(second), 300)
    assert pacwise.verify(second, data=copied).problems == ()


@pytest.mark.long
def test_the_interval_for_losses_covers_a_rare_large_loss():
    random, misses, naive_misses = np.random.default_rng(0), 0, 0
    for _ in range(60):
        a = 1 + 9 * (random.random(80) < 0.02) + random.random(80) * 1e-9
        a = np.minimum(a, 10)
        lower, upper = ends(compare_table({"a": a, "b": np.full(80, 1.1)}, loss="*", loss_range=(0, 10)))
        misses += not lower <= 0.08 <= upper
        naive_misses += abs(a.mean() - 1.18) > 1.99 * stats.sem(a)
    assert stats.binom.sf(naive_misses - 1, 60, 0.05) < 0.01 < stats.binom.sf(misses - 1, 60, 0.05)


def test_a_tiny_delta_switches_to_the_bound_for_losses_whatever_the_outcome():
    certificate = compare_table(marks(900, 10, 1000), correct="*", candidates=2**100)
    claim = certificate.claims[0]
    assert (claim.method, certificate.selected) == ("gaffke", "new")
    assert ends(certificate) == difference_interval(900, 10, 1000, log_delta=claim.log_delta)
    assert pacwise.verify(certificate).problems == ()


def test_many_models_are_ranked_against_the_best():
    table = {name: np.arange(1000) >= wrong for name, wrong in [("poor", 80), ("best", 50), ("twin", 50), ("near", 57)]}
    certificate = compare_table(table, correct="*")
    assert (certificate.kind, certificate.selected) == ("rank", "best")
    # 7 to 0 would pass one sign test, but not one of twelve.
    assert (certificate.details["worse"], certificate.details["undecided"]) == (["poor"], ["twin", "near"])
    assert pacwise.verify(certificate, data=table).problems == ()


@pytest.mark.long
def test_equally_good_models_are_seldom_called_worse():
    random, wrongly, uncorrected = np.random.default_rng(0), 0, 0
    for _ in range(30):
        right = random.random((8, 200)) < 0.7
        certificate = compare_table({f"m{place}": row for place, row in enumerate(right)}, correct="*", delta=0.1)
        counts = [(claim.parameters["only_a"], claim.parameters["only_b"]) for claim in certificate.claims]
        wrongly += bool(certificate.details["worse"])
        uncorrected += any(sign_test(*pair, Budget.of(0.1)) for pair in counts)
    assert stats.binom.sf(uncorrected - 1, 30, 0.1) < 0.01 < stats.binom.sf(wrongly - 1, 30, 0.1)


def test_losses_are_ranked_by_their_means_and_not_by_their_signs():
    rare = np.arange(2000) % 100 == 0
    table = {"best": np.where(rare, 1, 0.1), "often": np.full(2000, 0.11), "poor": np.full(2000, 0.3)}
    certificate = compare_table(table, loss="*")
    assert (certificate.details["worse"], certificate.details["undecided"]) == (["poor"], ["often"])
    assert pacwise.verify(certificate, data=table).problems == ()


def test_logs_are_compared_question_by_question_on_one_measure(tmp_path):
    for model, wrong in (("small", 40), ("large", 10)):
        samples = [
            {
                "doc_id": doc,
                "filter": "none",
                "metrics": ["acc", "acc_norm"],
                "acc": float(doc >= wrong),
                "acc_norm": 1.0,
            }
            | {"doc": {}, "target": 0, "resps": [], "filtered_resps": [], "doc_hash": str(doc)}
            for doc in range(100)
        ]
        (tmp_path / f"{model}.jsonl").write_text("\n".join(map(json.dumps, samples[:: 1 if wrong == 10 else -1])))
    files = [tmp_path / "small.jsonl", tmp_path / "large.jsonl"]
    certificate = compare_table(files)
    assert certificate.claims[0].estimate == pytest.approx(0.3)
    assert "large" in certificate.selected
    assert any("acc_norm" in note for note in certificate.notes)
    assert compare_table(files, correct="acc_norm").claims[0].estimate == 0
    assert pacwise.verify(certificate, data=files).problems == ()
    assert compare_table(files[0], models=["acc", "acc_norm"]).claims[0].estimate == pytest.approx(0.4)
    watched = pacwise.watch(files[1], correct="acc", require="error<=0.3")
    moved = [file.rename(tmp_path / f"moved-{file.name}") for file in files]
    assert pacwise.verify(certificate, data=moved[::-1]).problems == ()
    assert pacwise.verify(watched, data=moved[1]).problems == ()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"models": ["old", "old"]}, "twice"),
        ({"models": "old"}, "two or more"),
        ({"models": ["old", "absent"]}, "no column"),
        ({"correct": "old"}, "needs two"),
        ({"correct": ["old", "third"], "models": ["old", "new"]}, "not among"),
        ({"require": "error_difference>=0"}, "Name two"),
        ({"require": "error<=0.1"}, "certify"),
        ({"models": ["old", "new"], "require": "error_difference>=-1"}, "-1%"),
        ({"candidates": 2}, "at least 3"),
    ],
)
def test_mistaken_requests_name_their_cure(options, message):
    with pytest.raises(InputError, match=message):
        compare_table(marks(3, 2, 20) | {"third": [1] * 20}, **{"correct": "*"} | options)


@pytest.mark.long
@given(st.lists(st.tuples(*[st.sampled_from(["cat", "Cat ", "dog", "", None])] * 3), max_size=30))
@settings(max_examples=25)
def test_every_row_is_counted_however_its_cells_are_spelled(rows):
    rows = [("cat", "cat", "cat"), ("dog", "dog", "dog"), *rows]
    keys = [[(cell or "").strip().lower() for cell in row] for row in rows]
    wrong = [(a != label, b != label) for label, a, b in keys if label]
    certificate = pacwise.compare(*map(list, zip(*rows, strict=True)))
    (claim,) = certificate.claims
    found = claim.n, claim.parameters["only_a"], claim.parameters["only_b"]
    assert found == (len(wrong), wrong.count((True, False)), wrong.count((False, True)))
    assert certificate.details["errors"]["a"] == pytest.approx(sum(a for a, _ in wrong) / len(wrong))
